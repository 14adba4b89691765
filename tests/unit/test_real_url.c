/* The URLs of a user's own Redis servers. */
#include "support.h"

#include "world/real/real.h"
#include "world/real/redis/url.h"

#include <string.h>

TEST(urls_are_read_as_people_write_them)
{
    static const struct {
        const char *text, *place, *user, *password;
        int database;
    } cases[] = {
        {"redis://db", "db:6379", NULL, NULL, 0},
        {" REDIS://DB:7000/\r\n", "db:7000", NULL, NULL, 0},
        {"rediss://ann:s3cret@db:1/15", "db:1", "ann", "s3cret", 15},
        {"redis://:s3cret@[::1]:7000", "[::1]:7000", NULL, "s3cret", 0},
        {"redis://s3cret@db", "db:6379", NULL, "s3cret", 0},
        {"redis://:@db", "db:6379", NULL, NULL, 0},
        {"redis://ann:@db", "db:6379", "ann", "", 0},
        {"redis://a%40b:p%2Fq%3A%25@db?db=2", "db:6379", "a@b", "p/q:%", 2},
        {"redis://:p@s:s@db", "db:6379", NULL, "p@s:s", 0},
        {"/run/redis/r.sock", "/run/redis/r.sock", NULL, NULL, 0},
        {"r.sock", "r.sock", NULL, NULL, 0},
        {"unix:///run/my%20r.sock?db=3", "/run/my r.sock", NULL, NULL, 3},
        {"unix://ann:s3cret@/run/r.sock", "/run/r.sock", "ann", "s3cret", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(RedisUrl) url = {0};
        g_autoptr(GError) error = NULL;
        if (!redis_url_parse(cases[i].text, &url, &error))
            fail_msg("%s: %s", cases[i].text, error->message);
        g_autofree char *place = redis_url_place(&url);
        assert_string_equal(place, cases[i].place);
        assert_int_equal(g_strcmp0(url.user, cases[i].user), 0);
        assert_int_equal(g_strcmp0(url.password, cases[i].password), 0);
        assert_int_equal(url.database, cases[i].database);
    }
}

static void assert_refused(WorldNeeds needs, const char *urls, const char *cause)
{
    g_auto(GStrv) split = g_strsplit(urls, " ", -1);
    g_autoptr(GError) error = NULL;
    if (real_world_check(&needs, &(Servers){.redis_urls = split}, &error))
        fail_msg("%s was accepted", urls);
    assert_int_equal(error->code, EXIT_BAD_INPUT);
    assert_contains(error->message, cause);
    assert_null(strstr(error->message, "s3c"));
}

TEST(a_bad_url_is_refused_and_never_quoted)
{
    static const char *const urls[] = {
        "db:6379",
        "ann:s3cret@db/0",
        "http://:s3cret@db",
        "redis://",
        "redis://:s3cret@",
        "redis://ann:s3c/ret@db",
        "redis://s3c:12/ret@db",
        "redis://s3c#ret@db",
        "redis://s3c?ret@db",
        "redis://d\023b",
        "redis://d%2Fb",
        "redis://db:0",
        "redis://db:65536",
        "redis://db/-1",
        "redis://db/99999999999",
        "redis://db?password=s3cret",
        "unix://run/r.sock",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(urls); i++)
        assert_refused((WorldNeeds){.lock_nodes = 1}, urls[i], "Write redis://");
}

TEST(servers_must_suit_the_sale)
{
    assert_refused((WorldNeeds){.lock_nodes = 3}, "redis://a redis://b", "uses 3 Redis servers");
    assert_refused((WorldNeeds){.stock_redis = true}, "redis://a redis://b", "uses 1 Redis server");
    assert_refused((WorldNeeds){.lock_nodes = 2}, "redis://:s3cret@a/1 redis://A:6379/2",
                   "are one server");
    assert_refused((WorldNeeds){.lock_nodes = 2}, "redis://a b", "--redis number 2");
    assert_refused((WorldNeeds){.lock_nodes = 1, .server_faults = true}, "redis://a",
                   "refused on your own server");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(urls_are_read_as_people_write_them),
        cmocka_unit_test(a_bad_url_is_refused_and_never_quoted),
        cmocka_unit_test(servers_must_suit_the_sale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
