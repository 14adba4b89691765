/* When the supervisor calls a sale stuck, given a history, a clock and what it finds of the lock.
 */
#include "histories.h"
#include "support.h"

#include "sale/stuck/stuck.h"
#include "world/driver.h"

static Micros now;
static Inspection found;
static int inspections;
static LockType type;
static Sale *sale;
static SaleWatch watch;

static Micros read_clock(G_GNUC_UNUSED const Task *task)
{
    return now;
}

static Inspection inspect(G_GNUC_UNUSED Lock *lock)
{
    inspections++;
    return found;
}

static void tell(const char *steps)
{
    checker_tell(sale->checker, steps);
    const LockStatus *status = checker_lock_status(sale->checker, 0);
    sale->shelves->last_hold = (int)(status->live_holds + status->ended_holds);
}

/* A lock with a lease of 1 s, and one buyer who is trying for it. */
static void begin(LockFlags flags, const char *steps, Inspection lock)
{
    static const Driver driver = {.now = read_clock};
    static World world = {.driver = &driver};
    static Task supervisor = {.world = &world};
    static const Plan plan = {.scenario.cart = {1, 1}, .lock = &type};
    type = (LockType){.flags = flags, .inspect = inspect};
    sale->plan = &plan;
    sale->scenario = &plan.scenario;
    sale->shelves = sale->shelves ? sale->shelves : g_new0(Shelf, 1);
    sale->shelf_count = 1;
    sale->lock = &sale->shelves->lock;
    sale->shelves->lock.type = &type;
    sale->supervisor = &supervisor;
    sale->shelves->contenders = 1;
    sale->shelves->lock.lease = SECOND;
    checker_open(sale->checker, &(CheckerConfig){.lease = SECOND});
    checker_add_key(sale->checker, NULL);
    tell(steps);
    g_free(watch.of_shelf);
    watch = sale_watch_start(sale);
    now = inspections = 0;
    found = lock;
}

static Stuckness look(void)
{
    return sale_watch_look(&watch, sale, sale->shelves->contenders == 0);
}

/* Looks whenever it is asked to, for a minute. Gives the ms at which it was stuck, or NEVER. */
static int64_t stuck_at(void)
{
    for (Micros end = now + MINUTE; now < end; now = watch.next_look) {
        Stuckness stuckness = look();
        if (stuckness != MAYBE_STUCK)
            return stuckness == STUCK ? now / MILLISECOND : NEVER;
        assert_true(watch.next_look > now);
    }
    return NEVER;
}

static void suspect_for(int looks)
{
    for (int i = 0; i < looks; i++, now = watch.next_look)
        assert_int_equal(look(), MAYBE_STUCK);
}

#define CRASH "1 granted; 1 crashes"

TEST(a_lock_with_no_expiry_and_no_live_holder_is_stuck)
{
    begin(0, CRASH, FOUND_JAMMED);
    assert_int_equal(stuck_at(), 500);
    begin(0, "1 granted; 1 frees error", FOUND_JAMMED);
    assert_int_equal(stuck_at(), 500);
    begin(0, CRASH "; 2 granted", FOUND_JAMMED);
    assert_int_equal(stuck_at(), NEVER);
    begin(0, "1 granted; 1 frees ok", FOUND_JAMMED);
    assert_int_equal(stuck_at(), NEVER);
}

TEST(a_lock_that_expires_gets_three_ttls_from_the_last_end)
{
    begin(0, "1 granted; at 2000; 1 crashes", FOUND_TAKEN);
    assert_int_equal(stuck_at(), 5500);
    begin(0, CRASH, FOUND_TAKEN);
    sale->shelves->lock.lease = 0;
    assert_int_equal(stuck_at(), NEVER);
    begin(0, CRASH, FOUND_FREE);
    assert_int_equal(look(), NOT_STUCK);
    found = FOUND_JAMMED; /* by a live buyer, whose grant is not on record yet */
    assert_int_equal(stuck_at(), NEVER);
}

TEST(somebody_must_have_been_refused)
{
    static const struct {
        const char *steps;
        int64_t stuck_at;
    } cases[] = {{CRASH, NEVER},
                 {"1 granted; 0 gives-up; 1 crashes", 500},
                 {"1 granted; 0 leaves; 1 crashes", NEVER},
                 {"1 granted; 0 gives-up; 1 frees ok; 2 granted; 2 crashes", NEVER},
                 {CRASH "; 0 gives-up", 500},
                 {CRASH "; 0 leaves", 500}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        begin(0, cases[i].steps, FOUND_JAMMED);
        sale->shelves->contenders = 0;
        assert_int_equal(stuck_at(), cases[i].stuck_at);
    }
    begin(0, "", FOUND_JAMMED); /* a grant on one host does not free another */
    checker_open(sale->checker, &(CheckerConfig){.is_per_host = true});
    checker_add_key(sale->checker, NULL);
    tell(CRASH "; 0 gives-up; 2 granted; 2 crashes");
    sale->shelves->contenders = 0;
    assert_int_equal(stuck_at(), 500);

    begin(0, CRASH "; 0 gives-up", FOUND_TAKEN);
    sale->shelves->contenders = 0;
    assert_int_equal(look(), NOT_STUCK);

    begin(0, CRASH, FOUND_JAMMED); /* while buyers are yet to arrive */
    sale->shelves->contenders = 0;
    for (; now < MINUTE; now = watch.next_look)
        assert_int_equal(sale_watch_look(&watch, sale, false), MAYBE_STUCK);
}

TEST(a_stall_of_the_whole_process_uses_up_no_grace)
{
    begin(0, CRASH, FOUND_JAMMED);
    suspect_for(1);
    now = MINUTE;
    assert_int_equal(stuck_at(), 60400);
    begin(0, CRASH, FOUND_JAMMED);
    for (int wakings = 0; wakings < 20; wakings++)
        assert_int_equal(look(), MAYBE_STUCK);
}

TEST(any_sign_of_life_starts_the_grace_again)
{
    begin(0, CRASH, FOUND_JAMMED);
    suspect_for(5);
    tell("2 granted; 2 frees ok");
    assert_int_equal(stuck_at(), 1000);

    begin(0, CRASH, FOUND_JAMMED);
    suspect_for(5);
    found = FOUND_TAKEN;
    suspect_for(1);
    found = FOUND_JAMMED;
    assert_int_equal(stuck_at(), 1250);

    begin(0, CRASH, FOUND_JAMMED);
    sale->shelves->last_hold = 2; /* numbered, but not yet on record */
    suspect_for(5);
    tell("2 granted");
    assert_int_equal(look(), NOT_STUCK);
    tell("2 frees ok");
    assert_int_equal(stuck_at(), 1000);
}

TEST(the_users_own_lock_is_suspect_after_any_release_and_seldom_probed)
{
    begin(LOCK_OPAQUE, "", FOUND_TAKEN);
    assert_int_equal(stuck_at(), 3500);
    assert_int_equal(inspections, 6);
    begin(LOCK_OPAQUE, "1 granted; 1 frees ok; 0 gives-up", FOUND_TAKEN);
    sale->shelves->contenders = 0;
    assert_int_equal(stuck_at(), 3800);
    begin(LOCK_OPAQUE, "1 granted; 0 gives-up; 1 crashes", FOUND_TAKEN);
    sale->shelves->contenders = 0;
    assert_int_equal(stuck_at(), 3800);
    begin(LOCK_OPAQUE, "1 granted; 0 gives-up; 1 frees ok", FOUND_TAKEN);
    sale->shelves->contenders = 0;
    assert_int_equal(look(), NOT_STUCK);

    begin(LOCK_OPAQUE, "1 granted; 1 frees ok", FOUND_TAKEN);
    suspect_for(1);
    watch.of_shelf->next_look = now = SECOND; /* still refused, but not for 3 TTLs yet */
    suspect_for(1);
    assert_int_equal(inspections, 0);

    begin(LOCK_OPAQUE, "1 granted; 1 frees ok", FOUND_TAKEN);
    now = MINUTE; /* a buyer who has only just come has not been refused yet */
    suspect_for(1);
    assert_int_equal(inspections, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lock_with_no_expiry_and_no_live_holder_is_stuck),
        cmocka_unit_test(a_lock_that_expires_gets_three_ttls_from_the_last_end),
        cmocka_unit_test(somebody_must_have_been_refused),
        cmocka_unit_test(a_stall_of_the_whole_process_uses_up_no_grace),
        cmocka_unit_test(any_sign_of_life_starts_the_grace_again),
        cmocka_unit_test(the_users_own_lock_is_suspect_after_any_release_and_seldom_probed),
    };
    sale = sale_new();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sale_free(sale);
    return failures;
}
