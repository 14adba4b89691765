#include "world/choice.h"

#include "world/driver.h"

void world_steer(Task *supervisor, Chooser *chooser)
{
    supervisor->world->chooser = supervisor->world->driver->moves ? chooser : NULL;
}

Chooser *world_chooser(const Task *task)
{
    return task->world->chooser;
}

const Move *world_moves(Task *supervisor, int *count)
{
    return supervisor->world->driver->moves(supervisor->world, count);
}

bool world_digest(Task *supervisor, Digest *digest)
{
    bool holds_clock_reading = supervisor->world->driver->digest(supervisor->world, digest);
    network_digest(supervisor, digest);
    return holds_clock_reading;
}
