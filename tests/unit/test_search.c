/* The search is trusted only as far as these hold it against plainer ways of finding the same. */
#include "sales.h"
#include "study/hunt/generator.h"
#include "study/hunt/search.h"
#include "study/hunt/shrink.h"
#include "support.h"

#include <inttypes.h>

typedef struct {
    const char *keys, *hazards;
    int depth;
} Setting;

static Shop *open_space(SearchSpace *space, const Setting *setting, const cJSON *expect)
{
    Shop *shop = shop_open(POLLS_PARKED, "seed=1 ttl=300ms work=10ms..50ms %s", setting->keys);
    Hazards hazards;
    assert_true(hazards_read(setting->hazards, &hazards, NULL));
    assert_true(space_init(space, shop->scenario, expect, hazards, setting->depth, NULL));
    return shop;
}

static Search search_all(const SearchSpace *space, SearchLimits limits)
{
    limits.most_schedules = UNLIMITED;
    limits.deadline = FOREVER;
    g_autoptr(GError) error = NULL;
    Search search;
    if (!search_run(space, &limits, &search, &error))
        fail_msg("%s", error->message);
    return search;
}

/* ---- Against a plain enumeration ---- */

/* The totals that no schedule can get past, so that the search finds nothing and goes on. */
static const char NEVER_FAILS[] =
    "{\"verdict\": [\"safe\", \"at-risk\", \"stuck\", \"corrupt\"],"
    " \"oversold\": {\"max\": 9}, \"duplicate_items\": {\"max\": 9}, \"overruns\": {\"max\": 9},"
    " \"overlaps\": {\"max\": 9}, \"failed_releases\": {\"max\": 9},"
    " \"foreign_releases\": {\"max\": 9}, \"rejected_writes\": {\"max\": 9},"
    " \"repeat_orders\": {\"max\": 9}, \"deadlocks\": {\"max\": 9},"
    " \"stock_drift\": {\"min\": -9, \"max\": 9}}";

typedef struct {
    const SearchSpace *space;
    GHashTable *endings;
} Collector;

static void collect_ending(void *context, const Visit *visit)
{
    Collector *collector = context;
    GString *ending = g_string_new(verdict_names[visit->outcome.verdict]);
    for (Measure measure = 0; measure < TOTAL_COUNT; measure++)
        if (collector->space->is_judged_by[measure])
            g_string_append_printf(ending, " %s=%" PRId64, measures[measure].name,
                                   visit->outcome.values[measure]);
    g_hash_table_add(collector->endings, g_string_free(ending, FALSE));
}

static GHashTable *endings_of(const SearchSpace *space, bool keeps_repeats, int64_t *tried)
{
    Collector collector = {space, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_auto(Search) search = search_all(space, (SearchLimits){.keeps_repeats = keeps_repeats,
                                                             .visited = collect_ending,
                                                             .context = &collector});
    assert_true(search.is_exhausted);
    *tried = search.tried;
    return collector.endings;
}

TEST(pruning_loses_no_way_for_a_sale_to_end)
{
    static const Setting settings[] = {
        {"lock=setnx-expire buyers=2 stock=2", "crash,pause,lost-reply", 1},
        {"lock=set-get-del buyers=2 stock=2 update=work-first", "slow", 0},
        {"lock=set-del buyers=3 stock=2 tries=1 store=memory", "partition", 1},
        {"lock=set-lua buyers=2 stock=2 update=fenced tries=2", "failover,pause", 2},
        {"lock=redlock nodes=3 buyers=2 stock=1 tries=1 store=memory", "evict", 1},
        {"lock=watchdog buyers=2 stock=1 wait=400ms store=memory", "restart,crash,renew-error", 1},
        {"lock=queue buyers=2 stock=2 update=fenced store=memory", "failover,clock-jump,pause", 1},
        {"lock=local hosts=1 buyers=2 stock=1 products=2 cart=1..2 store=memory", "crash", 1},
        {"lock=set-lua buyers=2 stock=1 products=2 cart=2 tries=1 store=memory", "evict", 1},
        {"lock=none buyers=2 stock=3 quantity=1..2 update=check-decrement", "none", 0},
        {"lock=set-del buyers=2 stock=2 segments=2 tries=1 store=memory", "pause", 1},
        {"lock=queue buyers=1 stock=2 dedupe=before-lock store=memory", "repeat,crash", 2},
        {"lock=none buyers=2 stock=2 client_timeout=30ms dedupe=in-lock store=memory", "none", 0},
        {"lock=none buyers=2 stock=2 unpaid=100% return_after=20ms store=memory", "repeat", 1},
    };
    g_autoptr(cJSON) expect = cJSON_Parse(NEVER_FAILS);
    for (size_t i = 0; i < (is_sanitized() ? 1 : G_N_ELEMENTS(settings)); i++) {
        g_auto(SearchSpace) space = {0};
        G_GNUC_UNUSED g_autoptr(Shop) shop = open_space(&space, &settings[i], expect);
        space.bounds.polls = 1;
        int64_t few = 0, many = 0;
        g_autoptr(GHashTable) pruned = endings_of(&space, false, &few);
        g_autoptr(GHashTable) plain = endings_of(&space, true, &many);
        print_message("%s: %" PRId64 " schedules for %" PRId64 ", %u endings\n", settings[i].keys,
                      few, many, g_hash_table_size(plain));
        assert_true(few < many && g_hash_table_size(plain) > 1);
        GHashTableIter each;
        g_hash_table_iter_init(&each, plain);
        for (void *ending; g_hash_table_iter_next(&each, &ending, NULL);)
            if (!g_hash_table_contains(pruned, ending))
                fail_msg("%s: pruning lost: %s", settings[i].keys, (char *)ending);
    }
}

static void collect_states(void *context, const Visit *visit)
{
    for (guint i = 0; visit->turns && i < visit->turns->len; i++)
        g_hash_table_add(context, GSIZE_TO_POINTER(g_array_index(visit->turns, SideTurn, i).state));
    g_hash_table_add(context, GSIZE_TO_POINTER(visit->state));
}

static GHashTable *states_of(const SearchSpace *space, SearchLimits limits, int64_t *tried)
{
    limits.visited = collect_states;
    limits.context = g_hash_table_new(NULL, NULL);
    g_auto(Search) search = search_all(space, limits);
    assert_true(search.is_exhausted);
    *tried = search.tried;
    return limits.context;
}

/* A search from a given path ends each walk at its first choice. */
TEST(walks_that_go_on_past_a_choice_lose_no_state)
{
    const Setting setting = {"lock=queue update=fenced buyers=2 store=memory", "pause,evict", 1};
    g_auto(SearchSpace) space = {0};
    G_GNUC_UNUSED g_autoptr(Shop) shop = open_space(&space, &setting, NULL);
    int64_t few = 0, many = 0;
    g_autoptr(GHashTable) fast = states_of(&space, (SearchLimits){.keeps_repeats = true}, &few);
    g_autoptr(GHashTable) slow =
        states_of(&space, (SearchLimits){.keeps_repeats = true, .from = &(Path){0}}, &many);
    assert_true(few < many);
    GHashTableIter each;
    g_hash_table_iter_init(&each, slow);
    for (void *hash; g_hash_table_iter_next(&each, &hash, NULL);)
        assert_true(g_hash_table_contains(fast, hash));
}

/* A search with an expectation lets every sale run to its end. */
TEST(stopping_read_write_at_known_states_changes_no_find)
{
    static const Setting settings[] = {
        {"lock=setnx buyers=2", "slow,pause", 1},
        {"lock=set-del buyers=2", "late-reply", 1},
        {"lock=set-lua buyers=2 on_lost_lock=abort", "failover", 1},
        {"lock=watchdog buyers=2", "lost-reply,evict", 1},
    };
    g_autoptr(cJSON) expect = cJSON_Parse("{\"verdict\": [\"safe\", \"at-risk\"]}");
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_auto(SearchSpace) stopping = {0};
        g_auto(SearchSpace) whole = {0};
        G_GNUC_UNUSED g_autoptr(Shop) one = open_space(&stopping, &settings[i], NULL);
        G_GNUC_UNUSED g_autoptr(Shop) other = open_space(&whole, &settings[i], expect);
        g_auto(Search) fast = search_all(&stopping, (SearchLimits){0});
        g_auto(Search) slow = search_all(&whole, (SearchLimits){0});
        assert_int_equal(fast.tried, slow.tried);
        assert_int_equal(fast.verdict, slow.verdict);
    }
}

/* ---- Against random sales ---- */

/* The worst verdict of any schedule. The sale that shows it must do so again. */
static Verdict worst_schedule(SearchSpace *space)
{
    for (Verdict worst = VERDICT_SAFE;;) {
        space->least_verdict = MAX(worst + 1, VERDICT_AT_RISK);
        g_auto(Search) search = search_all(space, (SearchLimits){0});
        if (!search.found) {
            assert_true(search_is_complete(&search));
            return worst;
        }
        g_auto(Runner) runner = runner_open(space);
        if (!runner_case_fails(&runner, &search.transcript.sale) ||
            runner.outcome.verdict != search.verdict)
            fail_msg("this is not %s again: %s", verdict_names[search.verdict],
                     cJSON_PrintUnformatted(scenario_to_json(&runner.plan.scenario)));
        worst = search.verdict;
        if (worst == VERDICT_CORRUPT)
            return worst;
    }
}

static void hold_against_random_sales(const char *keys, const char *hazards, int depth)
{
    g_autofree char *small = g_strdup_printf("buyers=3 stock=3 nodes=3 %s", keys);
    g_auto(SearchSpace) space = {0};
    G_GNUC_UNUSED g_autoptr(Shop) shop =
        open_space(&space, &(Setting){small, hazards, depth}, NULL);
    space_hit_one_node(&space);
    if (space.refusals->len || worst_schedule(&space) == VERDICT_CORRUPT)
        return;
    g_auto(Runner) runner = runner_open(&space);
    for (int i = 0; i < fewer_if_sanitized(1500); i++) {
        Case sale = generate_case(&space, i);
        if (runner_case_fails(&runner, &sale))
            fail_msg("the search missed that this is %s: %s", verdict_names[runner.outcome.verdict],
                     cJSON_PrintUnformatted(scenario_to_json(&runner.plan.scenario)));
    }
    assert_null(runner.error);
}

TEST(no_random_sale_is_worse_than_the_worst_schedule)
{
    static const char *const settings[][2] = {
        {"lock=setnx", "slow"},
        {"lock=set-del", "none"},
        {"lock=setnx-expire", "none"},
        {"lock=set-lua update=fenced", "slow"},
        {"lock=set-get-del update=work-first", "none"},
        {"lock=watchdog", "slow"},
        {"lock=queue", "slow"},
        {"lock=redlock", "none"},
    };
    for (size_t i = 0; i < (is_sanitized() ? 2 : G_N_ELEMENTS(settings)); i++) {
        for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
            Label hazards = label_printf("%s,%s", settings[i][1], fault_kind_names[kind]);
            hold_against_random_sales(settings[i][0], hazards.text, 1);
        }
    }
}

/* A fault that leaves a mark only in the buyer is lost unless the digest has that mark. */
TEST(no_random_sale_with_two_faults_is_worse_either)
{
    for (FaultKind first = 0; first < (is_sanitized() ? 1 : FAULT_KIND_COUNT); first++) {
        for (FaultKind second = first; second < FAULT_KIND_COUNT; second++) {
            Label hazards =
                label_printf("%s,%s", fault_kind_names[first], fault_kind_names[second]);
            hold_against_random_sales("lock=setnx-expire buyers=2", hazards.text, 2);
            hold_against_random_sales("lock=watchdog buyers=2 work=150ms", hazards.text, 2);
        }
    }
}

TEST(nor_is_a_random_sale_of_carts_repeats_or_returns)
{
    static const char *const settings[][2] = {
        {"products=2 cart=2 lock=watchdog lock_order=sorted", "crash,disconnect"},
        {"products=3 cart=1..2 lock=set-lua wait=100ms", "crash,lost-reply"},
        {"products=2 cart=2 lock=set-lua update=fenced tries=2", "failover"},
        {"quantity=1..2 lock=set-lua update=work-first", "crash,release-error"},
        {"segments=2 lock=setnx-expire update=atomic", "crash"},
        {"dedupe=in-lock lock=set-lua update=atomic", "repeat,crash"},
        {"dedupe=in-lock lock=local client_timeout=70ms hosts=1", "crash"},
        {"dedupe=atomic lock=queue client_timeout=20ms", "crash"},
        {"unpaid=50% return_after=20ms restock=locked dedupe=in-lock lock=queue", "repeat"},
        {"unpaid=100% return_after=70ms update=versioned lock=none", "pause"},
    };
    for (size_t i = 0; i < (is_sanitized() ? 1 : G_N_ELEMENTS(settings)); i++) {
        g_autofree char *keys = g_strconcat("buyers=2 ", settings[i][0], NULL);
        hold_against_random_sales(keys, settings[i][1], 1);
    }
}

/* ---- Openings ---- */

static guint count_openings(const char *keys)
{
    g_auto(SearchSpace) space = {0};
    G_GNUC_UNUSED g_autoptr(Shop) shop = open_space(&space, &(Setting){keys, "none", 0}, NULL);
    return space.openings->len;
}

TEST(there_is_an_opening_for_each_deal_but_not_for_each_name_of_a_product)
{
    assert_int_equal(count_openings("stock=1 products=100 popularity=zipf(5)"), 2);
    assert_int_equal(count_openings("stock=1 products=2 cart=2"), 2);
    assert_int_equal(count_openings("stock=1 products=2 cart=2 lock_order=sorted"), 1);
    assert_int_equal(count_openings("stock=1 products=9 cart=5"), 6);
    assert_int_equal(count_openings("stock=1 unpaid=0.1%"), 4);
    assert_int_equal(count_openings("stock=9 quantity=3"), 3);          /* 3, 4 and 6 units */
    assert_int_equal(count_openings("stock=9 quantity=1..9"), 4 * 4);   /* 1 to 4 units */
    assert_int_equal(count_openings("stock=2 segments=2"), 2 + 1);      /* or both start at one */
    assert_int_equal(count_openings("stock=2 segments=2 buyers=2"), 2); /* as these cannot */
}

/* ---- The digest ---- */

static uint64_t hash_of(const char *const texts[2], Micros now, Micros due)
{
    Digest digest;
    digest_open(&digest, now, 5 * MILLISECOND);
    digest.clock = INT64_C(1800000000000000);
    for (int i = 0; i < 2; i++) {
        digest_add(&digest, i);
        digest_add_text(&digest, texts[i], strlen(texts[i]));
        digest_add_moment(&digest, due);
        digest_end_item(&digest);
    }
    return digest_close(&digest);
}

#define HASH(first, second) hash_of((const char *const[]){first, second}, 0, SECOND)

TEST(a_digest_forgets_names_and_clocks_but_not_who_is_who_or_which_is_first)
{
    assert_true(HASH("buyer-1.1", "buyer-2.1") == HASH("buyer-3.1", "buyer-1.1"));
    assert_true(HASH("buyer-1.1", "buyer-2.1") != HASH("buyer-1.1", "buyer-1.1"));
    uint64_t rising = HASH("1800000000000001", "1800000000000002");
    assert_true(rising == HASH("1800000000000500", "1800000000090000"));
    assert_true(rising != HASH("1800000000000002", "1800000000000001"));
    assert_true(rising != HASH("1800000000000002", "1800000000000002"));
    assert_true(HASH("1", "2") != HASH("1", "3"));

    const char *const texts[] = {"a", "b"};
    assert_true(hash_of(texts, 0, SECOND) == hash_of(texts, HOUR, HOUR + SECOND + MILLISECOND));
    assert_true(hash_of(texts, 0, SECOND) != hash_of(texts, 0, SECOND + 5 * MILLISECOND));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_digest_forgets_names_and_clocks_but_not_who_is_who_or_which_is_first),
        cmocka_unit_test(pruning_loses_no_way_for_a_sale_to_end),
        cmocka_unit_test(walks_that_go_on_past_a_choice_lose_no_state),
        cmocka_unit_test(stopping_read_write_at_known_states_changes_no_find),
        cmocka_unit_test(no_random_sale_is_worse_than_the_worst_schedule),
        cmocka_unit_test(no_random_sale_with_two_faults_is_worse_either),
        cmocka_unit_test(nor_is_a_random_sale_of_carts_repeats_or_returns),
        cmocka_unit_test(there_is_an_opening_for_each_deal_but_not_for_each_name_of_a_product),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
