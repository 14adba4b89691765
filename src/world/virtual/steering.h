/* The events of a steered sale, as moves that a chooser picks from. See world/choice.h. */
#pragma once

#include "world/virtual/simulator.h"

/* They are valid until the next call. */
const Move *steering_moves(World *world, int *count);

/* The fiber whose task a move has named. */
static inline Fiber *fiber_of_move(const Simulator *sim, const Move *move)
{
    return sim->fibers.all->pdata[move->task - 1];
}

/* Ends the steering. All that is overdue is then due now, whenever it was due before. */
void steering_let_go(Simulator *sim);

ClockUse steering_digest(World *world, Digest *digest);
