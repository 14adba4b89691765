#include "real_support.h"

#include "support.h"

World *private_world(WorldNeeds needs)
{
    g_autoptr(GError) error = NULL;
    World *world = real_world_new(&needs, &(Servers){0}, &error);
    if (!world)
        fail_msg("%s", error->message);
    return world;
}

void run_soundly(World *world, TaskMain *supervisor, void *context)
{
    g_autoptr(GError) error = NULL;
    if (!world_run(world, 1, supervisor, context, &error))
        fail_msg("%s", error->message);
}

void run_to_failure(World *world, TaskMain *supervisor, void *context, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_false(world_run(world, 1, supervisor, context, &error));
    assert_contains(error->message, cause);
}

static Micros at_once(G_GNUC_UNUSED void *context)
{
    return 0;
}

void admit_at_once(Task *supervisor, int count, void (*main)(Task *, void *, int), void *context)
{
    world_admit(supervisor, &(Crowd){count, context, at_once, main, NULL});
}
