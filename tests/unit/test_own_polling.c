/* The user's own lock may answer each buyer differently, and parking must allow for that. */
#include "sales.h"
#include "support.h"

#include "lock/own_call.h"

#define TAKE "redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])"
#define NOW "local t = redis.call('TIME') local now = t[1] * 1000 + math.floor(t[2] / 1000) "
#define FREE "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end"

static const struct {
    const char *name, *acquire, *release;
} locks[] = {
    {"the usual lock", "return " TAKE, FREE},
    {"a release that frees nothing", "return " TAKE, "return 1"},
    {"an expiry that waiters extend",
     "local ok = redis.call('SETNX', KEYS[1], ARGV[1]) redis.call('PEXPIRE', KEYS[1], ARGV[2]) "
     "return ok",
     FREE},
    {"a deadline in the value",
     NOW "if tonumber(redis.call('GET', KEYS[1]) or 0) > now then return 0 end "
         "return redis.call('SET', KEYS[1], string.format('%.0f', now + ARGV[2]))",
     "return redis.call('DEL', KEYS[1])"},
    {"a lock that lets its last holder wait",
     "if redis.call('EXISTS', KEYS[1] .. ARGV[1]:match('[^.]+')) == 1 then return 0 end "
     "return " TAKE,
     "redis.call('SET', KEYS[1] .. ARGV[1]:match('[^.]+'), 1, 'PX', 70) " FREE},
    {"a lock that refuses some for good", "return ARGV[1]:sub(7, 7) ~= '2' and " TAKE, FREE},
};

static Shop *open_with(Polls polls, const OwnLock *own, const char *keys)
{
    Shop *shop = shop_open(polls,
                           "stock=8 buyers=6 purchases=2 arrival=300/s ttl=60ms work=0ms..90ms "
                           "store=memory retry=2ms..20ms %s",
                           keys);
    shop->scenario->own_lock = own;
    g_free(shop->scenario->lock);
    shop->scenario->lock = g_strdup("own");
    assert_true(plan_make(&shop->plan, shop->scenario, ENGINE_VIRTUAL, NULL));
    return shop;
}

static bool are_alike(Outcome first, Outcome second)
{
    return first.verdict == second.verdict &&
           first.values[TOTAL_LAST_ORDER] == second.values[TOTAL_LAST_ORDER] &&
           first.values[TOTAL_GAVE_UP] == second.values[TOTAL_GAVE_UP] &&
           first.values[TIMING_WAIT_MAX] == second.values[TIMING_WAIT_MAX];
}

TEST(the_same_buyers_win_at_the_same_moments)
{
    static const char *const cases[] = {"", "tries=9", "fault=kind=crash,chance=20%"};
    int runs = fewer_if_sanitized(100);
    for (size_t i = 0; i < G_N_ELEMENTS(locks); i++) {
        OwnLock own = {.scripts = {{"acquire", locks[i].acquire}, {"release", locks[i].release}}};
        for (OwnScript which = 0; which < OWN_SCRIPT_COUNT; which++)
            call_read(NULL, &own_call_kinds[which], &own.calls[which], NULL);
        for (size_t j = 0; j < G_N_ELEMENTS(cases); j++) {
            g_autoptr(Shop) parked = open_with(POLLS_PARKED, &own, cases[j]);
            g_autoptr(Shop) literal = open_with(POLLS_LITERAL, &own, cases[j]);
            int different = 0;
            for (int seed = 0; seed < runs; seed++)
                different += !are_alike(shop_sell(parked, seed), shop_sell(literal, seed));
            /* Two events at the very same microsecond may be taken in either order. */
            if (different > 1 + runs / 20)
                fail_msg("%s %s: %d of %d sales differ", locks[i].name, cases[j], different, runs);
        }
        for (OwnScript which = 0; which < OWN_SCRIPT_COUNT; which++)
            call_clear(&own.calls[which]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_buyers_win_at_the_same_moments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
