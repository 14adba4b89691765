/*
 * Renewal is a task beside the holder, on connections of its own, as a library's timer thread is.
 * So a renewal can be on its way when the release is sent, and land on either side of it.
 */
#pragma once

#include "lock/lock.h"
#include "sale/pool.h"

typedef struct Renewer Renewer;

void renewers_init(Sale *sale);

/* Renews this hold's lease a period from now, and a period after each answer. */
Renewer *renewal_start(Sale *sale, const Lock *lock, int32_t hold);

/* A renewal that has been sent still lands. Both do nothing if `renewer` is NULL. */
void renewal_freeze(Renewer *renewer, bool is_frozen);
void renewal_stop(Renewer *renewer);

/* When the next renewal will be sent, unless it is frozen then; FOREVER if none will be. */
Micros renewal_next_due(Renewer *renewer);
