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

void world_show_follow_up(Task *task, int follow_up)
{
    task->follow_up = follow_up;
    task->is_holding = false;
}

void world_show_holding(Task *task, bool is_holding)
{
    task->is_holding = is_holding;
}

Chooser *world_chooser(const Task *task)
{
    return task->world->chooser;
}

const Move *world_moves(Task *supervisor, int *count)
{
    return supervisor->world->driver->moves(supervisor->world, count);
}

ClockUse world_digest(Task *supervisor, Digest *digest)
{
    ClockUse use = supervisor->world->driver->digest(supervisor->world, digest);
    network_digest(supervisor, digest);
    return use;
}
