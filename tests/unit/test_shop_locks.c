/* The shop's watch of its lock reads the traffic as an audit does. */
#include "support.h"

#include "base/list.h"
#include "shop/locks.h"
#include "traffic/monitor_line.h"

static void issue(LockWatch *watch, int ms, int port, const char *words)
{
    g_autofree char *line = g_strdup_printf("%d.%03d000 [0 10.0.0.1:%d] %s", 1700000000 + ms / 1000,
                                            ms % 1000, port, words);
    g_autoptr(GArray) room = g_array_new(FALSE, FALSE, sizeof(Bytes));
    TrafficCommand command = {0};
    assert_true(monitor_line_parse(line, room, &command));
    command.line = (int32_t)watch->commands + 1;
    lock_watch_add(watch, &command);
}

static void take(LockWatch *watch, int ms, int port)
{
    g_autofree char *words =
        g_strdup_printf("\"SET\" \"lock\" \"owner-%08d\" \"NX\" \"PX\" \"100\"", ms);
    issue(watch, ms, port, words);
}

/* A DEL comes on the connection of a lapsed hold. Later holds may release on another's. */
static int foreign_releases(bool is_pooled)
{
    ShopProfile profile = {0};
    LockWatch watch;
    lock_watch_init(&watch, &profile, true);
    take(&watch, 0, 1);
    take(&watch, 200, 2);
    issue(&watch, 210, 1, "\"DEL\" \"lock\"");
    issue(&watch, 220, 2, "\"DEL\" \"lock\"");
    for (int ms = 300; ms < 400; ms += 10) {
        take(&watch, ms, 1);
        issue(&watch, ms + 5, 1 + is_pooled, "\"DEL\" \"lock\"");
    }
    lock_watch_finish(&watch, 12, &profile, NULL);
    int count = 0;
    list_each(const TrafficHold, hold, watch.holds)
        count += hold->victim != 0;
    lock_watch_clear(&watch);
    g_free(profile.family);
    return count;
}

static void a_pool_that_shows_late_withdraws_a_foreign_release(G_GNUC_UNUSED void **state)
{
    assert_int_equal(foreign_releases(false), 1);
    assert_int_equal(foreign_releases(true), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_that_shows_late_withdraws_a_foreign_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
