/* The real world's threads, clock and stop. */
#include "real_support.h"
#include "support.h"

#include <stdatomic.h>

enum { BUYERS = 300 };

typedef struct {
    Task *supervisor;
    _Atomic(Task *) buyers[BUYERS + 1];
    Micros next_arrival;
    atomic_int ready, early, as_expected;
} Scene;

static Micros every_100_us(void *context)
{
    return ((Scene *)context)->next_arrival += 100;
}

static void arrive(Task *task, void *context, int number)
{
    Scene *scene = context;
    scene->early += world_now(task) != 0;
    scene->ready++;
    Io io = world_await_start(task);
    scene->early += scene->ready != BUYERS || world_now(task) < number * 100;
    scene->as_expected += io == IO_OK;
}

static void supervise_arrivals(Task *task, void *context)
{
    Scene *scene = context;
    world_admit(task, &(Crowd){BUYERS, scene, every_100_us, arrive, NULL});
    assert_int_equal(scene->ready, BUYERS);
    Micros moment = world_now(task) + 20 * MILLISECOND;
    assert_int_equal(world_sleep_until(task, moment), IO_OK);
    assert_in_range(world_now(task), moment, moment + 10 * SECOND);
    world_join(task);
}

TEST(no_buyer_starts_before_all_are_ready_or_before_its_arrival)
{
    g_autoptr(World) world = private_world((WorldNeeds){.buyers = BUYERS});
    for (int sale = 0; sale < 2; sale++) {
        Scene scene = {0};
        run_soundly(world, supervise_arrivals, &scene);
        assert_int_equal(scene.early, 0);
        assert_int_equal(scene.as_expected, BUYERS);
    }
}

static void await_wake(Task *task, void *context, int number)
{
    Scene *scene = context;
    scene->buyers[number] = task;
    world_await_start(task);
    scene->as_expected += world_wait(task, FOREVER) == IO_OK;
    world_wake(scene->supervisor);
}

static void supervise_wakes(Task *task, void *context)
{
    Scene *scene = context;
    scene->supervisor = task;
    admit_at_once(task, BUYERS, await_wake, scene);
    assert_int_equal(world_wait(task, world_now(task) + MILLISECOND), IO_TIMED_OUT);
    /* The second round meets buyers who are returning, or have returned. */
    for (int i = 0; i < 2 * BUYERS; i++)
        world_wake(scene->buyers[1 + i % BUYERS]);
    world_join(task);
    assert_int_equal(world_sleep_until(task, world_now(task) + MILLISECOND), IO_OK);
    assert_int_equal(world_wait(task, FOREVER), IO_OK);
    assert_int_equal(world_wait(task, 0), IO_TIMED_OUT);
}

TEST(a_wake_is_remembered_once_and_is_safe_after_the_sleeper_returns)
{
    g_autoptr(World) world = private_world((WorldNeeds){.buyers = BUYERS});
    Scene scene = {0};
    run_soundly(world, supervise_wakes, &scene);
    assert_int_equal(scene.as_expected, BUYERS);
}

static void block_for_an_hour(Task *task, void *context, int number)
{
    Scene *scene = context;
    redis_connect(task, ROLE_LOCK);
    redis_call(task, ROLE_SUBSCRIBER, COMMAND("SUBSCRIBE", "silence"));
    world_await_start(task);
    bool stopped = false;
    if (number % 4 == 0)
        stopped = world_sleep_until(task, HOUR) == IO_STOPPED;
    else if (number % 4 == 1)
        stopped = world_wait(task, HOUR) == IO_STOPPED;
    else if (number % 4 == 2)
        stopped = redis_await_message(task, HOUR)->type == REPLY_STOPPED;
    else
        stopped = redis_call(task, ROLE_LOCK, BLOCKING(HOUR, "BLPOP", "nothing", "3600"))->type ==
                  REPLY_STOPPED;
    scene->as_expected += stopped;
}

static void supervise_stop(Task *task, void *context)
{
    admit_at_once(task, 40, block_for_an_hour, context);
    world_sleep_until(task, 50 * MILLISECOND);
    world_stop(task);
    world_join(task);
    assert_string_equal(redis_call(task, ROLE_LOCK, COMMAND("PING"))->text, "PONG");
}

TEST(a_stop_ends_every_kind_of_wait_and_spares_the_supervisor)
{
    g_autoptr(World) world =
        private_world((WorldNeeds){.buyers = 40, .lock_nodes = 1, .subscribes = true});
    for (int sale = 0; sale < 2; sale++) {
        Scene scene = {0};
        run_soundly(world, supervise_stop, &scene);
        assert_int_equal(scene.as_expected, 40);
    }
}

static void fail_before_the_barrier(Task *task, void *context, int number)
{
    if (number == 7)
        world_fail(task, "buyer %d fell", number);
    ((Scene *)context)->early += world_await_start(task) != IO_STOPPED;
}

static void supervise_false_start(Task *task, void *context)
{
    admit_at_once(task, BUYERS, fail_before_the_barrier, context);
    world_join(task);
}

TEST(a_failure_before_the_barrier_lets_no_buyer_start)
{
    g_autoptr(World) world = private_world((WorldNeeds){.buyers = BUYERS});
    Scene scene = {0};
    run_to_failure(world, supervise_false_start, &scene, "buyer 7 fell");
    assert_int_equal(scene.early, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_buyer_starts_before_all_are_ready_or_before_its_arrival),
        cmocka_unit_test(a_wake_is_remembered_once_and_is_safe_after_the_sleeper_returns),
        cmocka_unit_test(a_stop_ends_every_kind_of_wait_and_spares_the_supervisor),
        cmocka_unit_test(a_failure_before_the_barrier_lets_no_buyer_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
