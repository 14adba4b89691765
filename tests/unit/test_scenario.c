#include "support.h"

#include "scenario/builtin.h"
#include "scenario/draft.h"
#include "scenario/fault_text.h"
#include "scenario/key.h"
#include "scenario/preset.h"
#include "scenario/value.h"

#include <math.h>
#include <unistd.h>

#define WITH(source, ...) resolved(source, (const char *[]){__VA_ARGS__, NULL})

static void set(Draft *draft, const char *key, const char *value)
{
    g_autoptr(GError) error = NULL;
    if (!draft_set(draft, key, value, &error))
        fail_msg("%s", error->message);
}

static Scenario *resolved(const char *source, const char *const *pairs)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Draft) draft = draft_load(source, &error);
    for (; draft && *pairs; pairs += 2)
        set(draft, pairs[0], pairs[1]);
    Scenario *scenario = draft ? draft_resolve(draft, &error) : NULL;
    if (!scenario)
        fail_msg("%s", error->message);
    return scenario;
}

static char *temporary_file(const char *text)
{
    char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    assert_true(g_file_set_contents_full(path, text, -1, 0, 0600, NULL));
    return path;
}

static Scenario *saved_and_loaded(const Scenario *scenario)
{
    g_autoptr(cJSON) json = scenario_to_json(scenario);
    g_autofree char *text = cJSON_Print(json);
    g_autofree char *path = temporary_file(text);
    Scenario *loaded = WITH(path, NULL);
    unlink(path);
    return loaded;
}

static void assert_json(const cJSON *json, const char *expected)
{
    g_autofree char *text = cJSON_PrintUnformatted(json);
    assert_string_equal(g_strdelimit(text, "\"", '\''), expected);
}

TEST(the_defaults_are_echoed_in_full)
{
    g_autoptr(Scenario) scenario = WITH(NULL, "seed", "7");
    g_autoptr(cJSON) json = scenario_to_json(scenario);
    assert_json(
        json,
        "{'product':'iphone','stock':20,'buyers':100,'purchases':1,'arrival':'at-once',"
        "'work':'0ms..800ms','timeout':'none','lock':'set-lua','ttl':'1s','retry':'10ms',"
        "'tries':'unlimited','wait':'unlimited','owner':'unique','precheck':false,"
        "'update':'read-write','store':'redis','on_lost_lock':'ignore',"
        "'products':1,'popularity':'even','cart':1,'quantity':1,'lock_order':'cart','segments':1,"
        "'client_timeout':'none','resends':1,'dedupe':'none','unpaid':0,'return_after':'1s',"
        "'restock':'increment','hosts':2,'local_"
        "lock':false,'nodes':5,'redlock_style':'standard',"
        "'pool':'per-buyer','command_timeout':'2s','faults':[],'seed':7,'limit':'none'}");
    assert_int_equal(scenario->renew, RENEW_AS_LOCK_DOES);
    assert_int_equal(scenario->rtt, RTT_AS_ENGINE_DOES);
    assert_string_equal(scenario->arguments, "");
}

/* Spread evenly over the orders of magnitude. */
static int64_t any_figure(Random *random, int64_t least, int64_t most)
{
    return least + (int64_t)pow((double)(most - least + 1), random_fraction(random)) - 1;
}

static Label any_time(Random *random, Micros least)
{
    return label_printf("%sus", integer_text(any_figure(random, least, LONGEST_DURATION)).text);
}

static void append_any_form(GString *text, Random *random, int depth)
{
    Label low = any_time(random, 1);
    double share = random_fraction(random) * 100;
    switch (random_below(random, depth < 3 ? 5 : 4)) {
    case 0:
        g_string_append(text, low.text);
        break;
    case 1:
        g_string_append_printf(text, "%s .. 1000h", low.text);
        break;
    case 2:
        g_string_append_printf(text, "EXP(%s)", low.text);
        break;
    case 3:
        g_string_append_printf(text, "lognormal(p99=1000h,median=%s)", low.text);
        break;
    default:
        g_string_append_printf(text, "mix(%.17g%% ", share);
        append_any_form(text, random, depth + 1);
        g_string_append_printf(text, ",%.17g%% ", 100 - share);
        append_any_form(text, random, depth + 1);
        g_string_append_c(text, ')');
    }
}

static void add_any_fault(Draft *draft, Random *random)
{
    FaultKind kind = (FaultKind)random_below(random, FAULT_KIND_COUNT);
    g_autoptr(GString) text = g_string_new(fault_kind_names[kind]);
    if (random_below(random, 2))
        g_string_append_printf(text, ",hold=%d", (int)any_figure(random, 1, INT32_MAX));
    else
        g_string_append_printf(text, ",chance=%.17g", random_fraction(random));
    if (fault_takes(kind, "at"))
        g_string_append_printf(text, ",at=%s", failpoint_names[random_below(random, AT_GRANT)]);
    if (fault_takes(kind, "nodes"))
        g_string_append_printf(text, ",nodes=%d", (int)any_figure(random, 1, MOST_NODES));
    for (const char *const *need = fault_kinds[kind].needs; *need; need++)
        g_string_append_printf(text, ",%s=%s", *need,
                               **need == 't' ? value_number_text(1 + random_fraction(random)).text
                                             : any_time(random, 1).text);
    set(draft, "fault", text->str);
}

static void set_any(Draft *draft, const Key *key, Random *random)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (key->words && random_below(random, 3) == 0)
        g_string_assign(text, key->words->word);
    else if (key->type == &key_count)
        g_string_assign(text, integer_text(any_figure(random, key->least, key->most)).text);
    else if (key->type == &key_duration || key->type == &key_ttl)
        g_string_assign(text, any_time(random, key->least).text);
    else if (key->choices)
        g_string_assign(text, key->choices[random_below(random, 2)]);
    else if (key->type == &key_arrival)
        g_string_printf(text, "%d/m", (int)any_figure(random, 1, 1000000));
    else if (key->type == &key_work || key->type == &key_retry)
        append_any_form(text, random, 0);
    else if (key->type == &key_range)
        g_string_printf(text, "1..%d", (int)any_figure(random, 1, key->most));
    else if (key->type == &key_share)
        g_string_printf(text, "%.17g", random_fraction(random));
    else if (key->type == &key_popularity)
        g_string_printf(text, "zipf(%.17g)", 2 * random_fraction(random));
    else if (key->type == &key_preset)
        g_string_assign(text, presets[random_below(random, 8)].name);
    else if (key->type == &key_faults)
        add_any_fault(draft, random);
    if (text->len)
        set(draft, key->name, text->str);
}

static void assert_same_times(const Distribution *one, const Distribution *other)
{
    assert_int_equal(one->kind, other->kind);
    assert_int_equal(one->low, other->low);
    assert_int_equal(one->high, other->high);
    assert_int_equal(one->count, other->count);
    for (size_t i = 0; one->parts && i < one->count; i++) {
        assert_true(one->weights[i] == other->weights[i]);
        assert_same_times(&one->parts[i], &other->parts[i]);
    }
}

static void assert_same_fields(const Scenario *one, const Scenario *other)
{
    for (const Key *key = keys; key < keys + key_total; key++) {
        const void *mine = key_field(key, one), *theirs = key_field(key, other);
        if (key->type == &key_count || key->type == &key_duration || key->type == &key_arrival)
            assert_memory_equal(mine, theirs, sizeof(int64_t));
        else if (key->choices)
            assert_memory_equal(mine, theirs, sizeof(int));
    }
    assert_same_times(&one->work, &other->work);
    assert_same_times(&one->retry, &other->retry);
    assert_string_equal(one->lock, other->lock);
    assert_int_equal(one->fault_count, other->fault_count);
    for (size_t i = 0; i < one->fault_count; i++)
        assert_memory_equal(&one->faults[i], &other->faults[i],
                            offsetof(Fault, nodes) + sizeof(int));
}

TEST(any_scenario_reads_back_exactly_as_it_was_saved)
{
    for (uint64_t seed = 0; seed < 500; seed++) {
        Random random = {seed};
        g_autoptr(Draft) draft = draft_load(NULL, NULL);
        for (size_t i = 0; i < key_total; i++)
            if (random_below(&random, 4))
                set_any(draft, &keys[i], &random);
        g_autoptr(Scenario) scenario = draft_resolve(draft, NULL);
        g_autoptr(Scenario) again = saved_and_loaded(scenario);
        assert_same_fields(scenario, again);
    }
}

TEST(the_largest_seed_and_a_list_of_one_survive_saving)
{
    g_autoptr(Scenario) scenario = WITH(NULL, "seed", "999999999999999", "work", "[\"5ms\"]");
    g_autoptr(Scenario) again = saved_and_loaded(scenario);
    assert_int_equal(again->seed, SEED_LIMIT - 1);
    assert_int_equal(again->work.kind, DISTRIBUTION_LIST);
}

TEST(mangled_values_are_read_or_refused_with_their_option)
{
    static const char *const samples[] = {"mix(99% 20ms..80ms, 1% lognormal(median=1s, p99=2s))",
                                          "backoff(1ms..2s)",
                                          "1ms,2ms",
                                          "kind=slowdown,chance=5%,for=2s,times=3",
                                          "[\"1s\", {\"a\": \"\\u00e9\"}]",
                                          "wait_ms.p99<=2s",
                                          "verdict=safe,stuck",
                                          "200/s"};
    static const char marks[] = "(),.%=<>@[]{}\"\\/ -09e";
    Random random = {1};
    for (int i = 0; i < 5000; i++) {
        g_autoptr(GString) text = g_string_new(samples[i % G_N_ELEMENTS(samples)]);
        text->str[random_below(&random, (int64_t)text->len)] =
            marks[random_below(&random, sizeof marks)];
        g_string_erase(text, 0, random_below(&random, 2) * random_below(&random, 5));
        static const char *const names[] = {"retry", "fault", "faults", "expect", "arrival"};
        g_autoptr(Draft) draft = draft_load(NULL, NULL);
        g_autoptr(GError) error = NULL;
        if (!draft_set(draft, names[i % G_N_ELEMENTS(names)], text->str, &error))
            assert_contains(error->message, names[i % G_N_ELEMENTS(names)]);
    }
}

TEST(a_preset_fills_only_the_keys_not_given)
{
    g_autoptr(Scenario) redsync = WITH(NULL, "like", "Redsync", "tries", "3");
    assert_string_equal(redsync->lock, "redlock");
    assert_int_equal(redsync->nodes, 1);
    assert_int_equal(redsync->ttl, 8 * SECOND);
    assert_int_equal(redsync->tries, 3);
    assert_int_equal(redsync->notes->len, 0);

    g_autoptr(Scenario) semaphore = WITH(NULL, "like", "redis-semaphore", "ttl", "500ms");
    assert_int_equal(semaphore->renew, 400 * MILLISECOND);
    g_autoptr(Scenario) lease = WITH(NULL, "like", "redisson-lease");
    assert_int_equal(lease->renew, RENEW_OFF);
    assert_contains(lease->notes->pdata[0], "no default TTL");
    g_autoptr(Scenario) own_lock = WITH("try-once", "like", "redisson");
    assert_contains(own_lock->notes->pdata[0], "The lock is set-get-del");
}

TEST(every_value_of_every_preset_is_valid)
{
    for (const Preset *preset = presets; preset->name; preset++)
        for (const PresetValue *value = preset->values; value->key; value++)
            scenario_free(WITH(NULL, value->key, value->value));
}

TEST(a_builtins_expect_goes_only_when_the_sale_changes)
{
    g_autoptr(Scenario) same =
        WITH("iphone", "seed", "1", "title", "t", "about", "a", "product", "茅台");
    assert_non_null(same->expect);
    g_autoptr(Scenario) changed = WITH("iphone", "ttl", "2s");
    assert_null(changed->expect);
    assert_contains(changed->expect_note, "--ttl");
    g_autoptr(Scenario) struck = WITH("iphone", "fault", "crash,hold=1");
    assert_null(struck->expect);

    g_autofree char *path = temporary_file("{\"expect\": {\"oversold\": 0}}");
    g_autoptr(Scenario) own = WITH(path, "ttl", "2s");
    unlink(path);
    assert_json(own->expect, "{'oversold':0}");
}

TEST(expect_options_replace_the_scenarios_and_join_each_other)
{
    g_autoptr(Scenario) scenario =
        WITH("iphone", "ttl", "2s", "expect", "Verdict = safe, at-risk", "expect", "orders>=1",
             "expect", "orders<=20", "expect", "oversold.share<=1%", "expect", "stock_drift=-1");
    assert_json(scenario->expect, "{'verdict':['safe','at-risk'],'orders':{'min':1,'max':20},"
                                  "'oversold.share':{'max':'1%'},'stock_drift':-1}");
    assert_int_equal(scenario->notes->len, 0);
}

TEST(arguments_are_quoted_only_where_a_shell_needs_it)
{
    g_autoptr(Scenario) scenario =
        WITH("iphone", "seed", "3", "ttl", "1s", "ttl", "2s", "work", "exp(1s)", "product", "it's",
             "on_lost_lock", "abort", "fault", "kind=crash,chance=1%", "expect", "oversold<=0");
    assert_string_equal(
        scenario->arguments,
        "iphone --product 'it'\\''s' --work 'exp(1s)' --ttl 2s --on-lost-lock abort "
        "--fault kind=crash,chance=1% --expect 'oversold<=0'");
}

TEST(copies_share_the_seed_and_measured_times_but_not_changes)
{
    g_autofree char *path = temporary_file("5ms\n7ms\n");
    g_autofree char *work = g_strconcat("@", path, NULL);
    g_autoptr(Draft) draft = draft_load(NULL, NULL);
    set(draft, "work", work);
    g_autoptr(Draft) copy = draft_copy(draft);
    set(copy, "stock", "3");
    g_autoptr(Scenario) changed = draft_resolve(copy, NULL);
    unlink(path);
    g_autoptr(Scenario) original = draft_resolve(draft, NULL);
    assert_ptr_equal(original->work.measured, changed->work.measured);
    assert_int_equal(original->seed, changed->seed);
    assert_int_equal(original->stock, 20);
    assert_int_equal(changed->stock, 3);
}

TEST(every_builtin_is_titled_explained_judged_and_placed)
{
    g_autoptr(GArray) builtins = builtin_list();
    assert_string_equal(g_array_index(builtins, Builtin, 0).name, "iphone");
    for (size_t i = 0; i < builtins->len; i++) {
        const Builtin *builtin = &g_array_index(builtins, Builtin, i);
        g_autoptr(Scenario) scenario = WITH(builtin->name, NULL);
        assert_true(scenario->title && scenario->about && scenario->expect);
        assert_string_not_equal(builtin->topic, "More");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_defaults_are_echoed_in_full),
        cmocka_unit_test(any_scenario_reads_back_exactly_as_it_was_saved),
        cmocka_unit_test(the_largest_seed_and_a_list_of_one_survive_saving),
        cmocka_unit_test(mangled_values_are_read_or_refused_with_their_option),
        cmocka_unit_test(a_preset_fills_only_the_keys_not_given),
        cmocka_unit_test(every_value_of_every_preset_is_valid),
        cmocka_unit_test(a_builtins_expect_goes_only_when_the_sale_changes),
        cmocka_unit_test(expect_options_replace_the_scenarios_and_join_each_other),
        cmocka_unit_test(arguments_are_quoted_only_where_a_shell_needs_it),
        cmocka_unit_test(copies_share_the_seed_and_measured_times_but_not_changes),
        cmocka_unit_test(every_builtin_is_titled_explained_judged_and_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
