/* The user's own lock may answer each buyer differently, and parking must allow for that. */
#include "sales.h"
#include "support.h"

#include "lock/own_call.h"
#include "study/own_trial.h"

#define TAKE "redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])"
#define SEIZE "redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])"
#define GET "redis.call('GET', KEYS[1])"
#define PTTL "redis.call('PTTL', KEYS[1])"
#define EXTEND "redis.call('PEXPIRE', KEYS[1], ARGV[2])"
#define NOW "local t = redis.call('TIME') local now = t[1] * 1000 + math.floor(t[2] / 1000) "
#define DELETE "return redis.call('DEL', KEYS[1])"
#define FREE "if " GET " == ARGV[1] then " DELETE " end"
#define SEIZE_IF(condition) "if " condition " then return " SEIZE " end return " TAKE
#define REENTER                                                                                    \
    "local holder = " GET " if not holder or holder == ARGV[1] then return " SEIZE " end"
#define USE "redis.call('SET', KEYS[1] .. ':used', 1) "
#define USED "redis.call('GET', KEYS[1] .. ':used')"
#define NIL_IS_YES "{\"acquire\": {\"yes\": [null]}}"

typedef struct {
    const char *name, *acquire, *release, *calls;
} Scripts;

/* While the key exists, each of these refuses every buyer whom it does not name. */
static const Scripts proven[] = {
    {.name = "the usual lock", "return " TAKE, FREE},
    {.name = "a release that frees nothing", "return " TAKE, "return 1"},
    {.name = "a release that frees any lock", "return " TAKE, DELETE},
    {.name = "a lock that its owner may enter again", REENTER, FREE},
    {.name = "a counted hash",
     "if redis.call('exists', KEYS[1]) == 0 or redis.call('hexists', KEYS[1], ARGV[1]) == 1 then "
     "redis.call('hincrby', KEYS[1], ARGV[1], 1) " EXTEND " return end return " PTTL,
     "if redis.call('hget', KEYS[1], ARGV[1]) then " DELETE " end",
     NIL_IS_YES},
    {.name = "a lock whose waiters set its expiry",
     "if redis.call('SETNX', KEYS[1], ARGV[1]) == 1 then return 1 end "
     "if " PTTL " == -1 then " EXTEND " end",
     FREE},
    {.name = "a lock that its owner may enter again near its end",
     SEIZE_IF(GET " == ARGV[1] and " PTTL " < 20"),
     FREE},
    {.name = "a free lock that refuses some",
     "if redis.call('EXISTS', KEYS[1]) == 1 or ARGV[1]:find('[246]%.') then return 0 end "
     "return " TAKE,
     FREE},
    {.name = "a free lock that rests",
     "if " GET " or redis.call('GET', KEYS[1] .. ':rest') then return 0 end return " TAKE,
     "redis.call('SET', KEYS[1] .. ':rest', 1, 'PX', 9) " FREE},
    {.name = "a release that hands the lock to buyer 5",
     REENTER,
     "if ARGV[1] == 'buyer-2.1' then return redis.call('SET', KEYS[1], 'buyer-5.1', 'PX', 50) "
     "end " FREE},
    {.name = "a release that frees the next product",
     "return " TAKE,
     "redis.call('DEL', (KEYS[1]:gsub('%d', function(n) return n % 3 + 1 end))) " FREE},
    /* These refuse all or none, whatever the keys hold. */
    {.name = "a lock in another key",
     "return redis.call('SET', KEYS[1] .. ':x', ARGV[1], 'NX', 'PX', ARGV[2])",
     "return redis.call('DEL', KEYS[1] .. ':x')"},
    {.name = "a lock that admits two",
     "if tonumber(" GET " or 0) >= 2 then return 0 end redis.call('INCR', KEYS[1]) return " EXTEND,
     "if " GET " then return redis.call('DECR', KEYS[1]) end"},
    {.name = "a used lock that admits buyer 5 after a write that changes nothing",
     "if " USED " then redis.call('SET', KEYS[1] .. ':used', 1) "
     "if ARGV[1] == 'buyer-5.1' then return " SEIZE " end end return " TAKE,
     USE FREE},
    {.name = "a used lock that admits every 7th try",
     SEIZE_IF(USED " and redis.call('INCR', KEYS[1] .. ':n') % 7 == 0"),
     USE FREE},
    {.name = "a used lock that admits near its end", SEIZE_IF(USED " and " PTTL " < 20"), USE FREE},
};

static const Scripts unproven[] = {
    {.name = "an expiry that waiters extend",
     "local ok = redis.call('SETNX', KEYS[1], ARGV[1]) " EXTEND " return ok",
     FREE},
    {.name = "a deadline in the value",
     NOW "if tonumber(" GET " or 0) > now then return 0 end "
         "return redis.call('SET', KEYS[1], string.format('%.0f', now + ARGV[2]))",
     DELETE},
    {.name = "a lock that lets its last holder wait",
     "if redis.call('EXISTS', KEYS[1] .. ARGV[1]:match('[^.]+')) == 1 then return 0 end "
     "return " TAKE,
     "redis.call('SET', KEYS[1] .. ARGV[1]:match('[^.]+'), 1, 'PX', 70) " FREE},
    {.name = "a lock that refuses some for good",
     "return ARGV[1]:sub(7, 7) ~= '2' and " TAKE,
     FREE},
    {.name = "a lock that admits near its end", SEIZE_IF(PTTL " < 20"), FREE},
    {.name = "a lock that admits by chance", SEIZE_IF("math.random(7) == 1"), FREE},
    {.name = "a lock that admits buyer 5", SEIZE_IF("ARGV[1] == 'buyer-5.1'"), FREE},
    {.name = "a token from the buyer's clock",
     "return " TAKE " and ARGV[3]",
     FREE,
     "{\"acquire\": {\"args\": [\"{owner}\", \"{ttl_ms}\", \"{now_ms}\"]}}"},
};

static OwnLock load(const Scripts *scripts)
{
    OwnLock own = {.scripts = {{"acquire", scripts->acquire}, {"release", scripts->release}}};
    g_autoptr(cJSON) calls = cJSON_Parse(scripts->calls);
    for (OwnScript which = 0; which < OWN_SCRIPT_COUNT; which++)
        assert_true(call_read(calls, &own_call_kinds[which], &own.calls[which], NULL));
    assert_true(own_lock_try(&own, NULL));
    return own;
}

static void unload(OwnLock *own)
{
    for (OwnScript which = 0; which < OWN_SCRIPT_COUNT; which++)
        call_clear(&own->calls[which]);
}

static ProofKind proof_of(const char *acquire, const char *calls)
{
    OwnLock own = load(&(Scripts){.name = "", acquire, FREE, calls});
    unload(&own);
    return own.proof.kind;
}

TEST(ordinary_ways_to_refuse_are_proven)
{
    static const char *const acquires[] = {
        "for _, key in ipairs(KEYS) do if redis.call('exists', key) == 1 then return 0 end end "
        "for i = 1, #KEYS do redis.call('set', KEYS[i], ARGV[1], 'PX', ARGV[2]) end return #KEYS",
        "local words = {} table.insert(words, KEYS[1]) table.insert(words, ARGV[1]) "
        "if redis.call('msetnx', unpack(words)) ~= 1 and redis.call('getrange', KEYS[1], 0, 21) ~= "
        "string.sub(ARGV[1], 1, 22) then return false end return " SEIZE,
        "if tonumber(ARGV[2]) > 0 then return " TAKE " end "
        "return redis.call('SETNX', KEYS[1], ARGV[1])",
        "return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'EX', math.ceil(ARGV[2] / 1000))",
        NOW "return redis.call('SET', KEYS[1], ARGV[1] .. ':' .. now, 'NX', 'PX', ARGV[2])",
        "local me = 'host:' .. ARGV[1] local holder = redis.pcall('GET', KEYS[1]) "
        "if holder ~= false and holder ~= me then return 0 end "
        "return redis.call('SET', KEYS[1], me, 'PX', ARGV[2])",
        "if " PTTL " >= -1 then return 0 end return " SEIZE,
        "if redis.call('SCARD', KEYS[1]) > 0 then return 0 end "
        "redis.call('SADD', KEYS[1], ARGV[1]) return " EXTEND,
        "#!lua\n-- it's [a] <lock>\r--[==[ ]] \" ]==] local s = '\\'#[' .. [[==']] "
        "return #s == 6 and " TAKE " or 0",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(acquires); i++)
        if (proof_of(acquires[i], NULL) != PROOF_WHILE_KEY_EXISTS)
            fail_msg("not proven: %s", acquires[i]);
}

static void assert_seizing_has(ProofKind kind, const char *condition)
{
    g_autofree char *acquire = g_strdup_printf(
        "if redis.call('EXISTS', KEYS[1]) == 1 and (%s) then return %s end return %s", condition,
        SEIZE, TAKE);
    if (proof_of(acquire, NULL) != kind)
        fail_msg("the wrong proof for %s", condition);
}

TEST(nothing_that_tells_buyers_or_moments_apart_is_proven)
{
    static const char *const conditions[] = {
        "'buyer-7.1' == ARGV[1]",
        "not (ARGV[1] ~= 'buyer-' .. 7 .. '.1')",
        "ARGV[1] > 'buyer-7'",
        "#ARGV[1] == 10",
        "({['buyer-7.1'] = true})[ARGV[1]]",
        "({[ARGV[1]] = true}).x",
        "rawequal(ARGV[1], 'buyer-7.1')",
        "_G.ARGV[1] == 'buyer-7.1'",
        "loadstring('return ARGV[1]')() == 'buyer-7.1'",
        "select(2, pcall(string.sub, ARGV[1], 7)) == '7.1'",
        "tostring(ARGV[1]) == 'buyer-7.1'",
        "table.concat(ARGV) == 'buyer-7.160'",
        "('%s'):format(ARGV[1]) == 'buyer-7.1'",
        "string.format('%s', ARGV[1]) == 'buyer-7.1'",
        "redis.status_reply(ARGV[1]).ok == 'buyer-7.1'",
        "redis.sha1hex(ARGV[1]) < '1'",
        "ARGV[1] == 'buyer-7.1' == true",
        ("ARGV[1] .. '0' == " GET),
        "ARGV[1]:sub(1, 7) == redis.call('GETRANGE', KEYS[1], 0, 6)",
        "'a long prefix' .. ARGV[1] == redis.call('GETRANGE', KEYS[1], 0, 21)",
        (PTTL " == 500"),
        (PTTL " == 0"),
        ("0 >= " PTTL),
        "redis.call('TIME')[2] % 7 == 0",
        "math.random(7) == 1",
        "redis.call('EXISTS', KEYS[1] .. ARGV[1]) == 1",
        "not redis.call('SET', KEYS[1] .. ARGV[1], 1, 'NX')",
        "redis.call('ZREMRANGEBYSCORE', KEYS[1] .. ':z', 0, 1) and ARGV[1] > 'buyer-7'",
        "redis.pcall('SET', KEYS[1], 1, 'NX', 'PX', 0)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++)
        assert_seizing_has(PROOF_NONE, conditions[i]);
}

TEST(a_key_alone_proves_nothing_if_more_decides)
{
    static const char *const conditions[] = {
        GET " == 'free'",  "tonumber(" GET ")",   "redis.call('GET', KEYS[1] .. ':open')",
        "ARGV[2] == '60'", "KEYS[1] == 'lock:3'",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++)
        assert_seizing_has(PROOF_OF_IDLE_REFUSALS, conditions[i]);
    /* In the key's last millisecond the reply is 0. */
    assert_int_equal(
        proof_of("if " TAKE " then return 0 end return " PTTL, "{\"acquire\": {\"yes\": [0]}}"),
        PROOF_NONE);
    assert_int_equal(proof_of("return " TAKE " or " GET, "{\"acquire\": {\"yes\": [\"OK\"]}}"),
                     PROOF_OF_IDLE_REFUSALS);
}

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
    world_free(shop->world);
    shop->world = virtual_world_new(&shop->plan.needs, polls);
    return shop;
}

static bool are_alike(Outcome first, Outcome second)
{
    return first.verdict == second.verdict &&
           first.values[TOTAL_LAST_ORDER] == second.values[TOTAL_LAST_ORDER] &&
           first.values[TOTAL_GAVE_UP] == second.values[TOTAL_GAVE_UP] &&
           first.values[TIMING_WAIT_MAX] == second.values[TIMING_WAIT_MAX];
}

static void compare_sales(const Scripts *scripts, bool is_proven)
{
    static const char *const cases[] = {
        "",
        "tries=9",
        "retry=7ms store=redis",
        "owner=shared",
        "products=3 stock=3",
        "fault=kind=crash,chance=20%",
        "fault=kind=lost-reply,chance=30%",
        "fault=kind=late-reply,chance=30%,by=40ms",
        "fault=kind=failover,chance=30% rtt=2us", /* it cannot drop a skipped poll in flight */
        "fault=kind=partition,chance=30%,for=80ms command_timeout=30ms",
    };
    int runs = fewer_if_sanitized(6), different = 0;
    OwnLock own = load(scripts);
    if ((own.proof.kind != PROOF_NONE) != is_proven)
        fail_msg("%s is in the wrong list", scripts->name);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Shop) parked = open_with(POLLS_PARKED, &own, cases[i]);
        g_autoptr(Shop) literal = open_with(POLLS_LITERAL, &own, cases[i]);
        for (int seed = 0; seed < runs; seed++)
            different += !are_alike(shop_sell(parked, seed), shop_sell(literal, seed));
        /* Two events at the very same microsecond may be taken in either order. */
        if (different > 1)
            fail_msg("%s %s: %d sales differ", scripts->name, cases[i], different);
    }
    unload(&own);
}

TEST(the_same_buyers_win_at_the_same_moments)
{
    for (size_t i = 0; i < G_N_ELEMENTS(proven); i++)
        compare_sales(&proven[i], true);
    for (size_t i = 0; i < G_N_ELEMENTS(unproven); i++)
        compare_sales(&unproven[i], false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_ways_to_refuse_are_proven),
        cmocka_unit_test(nothing_that_tells_buyers_or_moments_apart_is_proven),
        cmocka_unit_test(a_key_alone_proves_nothing_if_more_decides),
        cmocka_unit_test(the_same_buyers_win_at_the_same_moments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
