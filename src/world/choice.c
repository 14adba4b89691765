#include "world/choice.h"

#include "world/driver.h"

void world_steer(Task *supervisor, Chooser *chooser)
{
    if (supervisor->world->driver->moves)
        supervisor->world->chooser = chooser;
}

void world_show_deadline(Task *task, Micros deadline)
{
    task->deadline = deadline;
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
