/* Parking must not change who wins, how long the lock lies idle, or who gives up. */
#include "sales.h"
#include "support.h"

#include <math.h>
#include <string.h>

enum { IDLE = MEASURE_COUNT, FIGURES };

typedef struct {
    double sum[FIGURES], squares[FIGURES];
} Moments;

/* The time from each release, or lapse, to the next grant, summed. */
static double idle_time(const Story *story)
{
    double idle = 0;
    for (guint i = 1; i < story->holds->len; i++) {
        const Hold *hold = &g_array_index(story->holds, Hold, i), *before = hold - 1;
        Micros freed = before->release == RELEASE_OK ? before->released : before->lease_end;
        if (hold->stock_read > 0 && freed != NEVER)
            idle += (double)MAX(hold->acquired - freed, 0);
    }
    return idle;
}

static Moments sell(Polls polls, const char *keys, int runs)
{
    g_autoptr(Shop) shop = shop_open(polls, "stock=6 buyers=12 ttl=60ms work=0ms..90ms %s", keys);
    Moments moments = {0};
    for (int seed = 0; seed < runs; seed++) {
        Outcome outcome = shop_sell(shop, seed);
        g_autoptr(Story) story = sale_story(shop->sale, &outcome);
        for (int i = 0; i < FIGURES; i++) {
            double value = i == IDLE ? idle_time(story) : (double)outcome.values[i];
            moments.sum[i] += value;
            moments.squares[i] += value * value;
        }
    }
    return moments;
}

static void assert_same_statistics(const char *keys)
{
    static const int compared[] = {
        TOTAL_ORDERS,     TOTAL_OVERSOLD,  TOTAL_OVERLAPS,  TOTAL_FAILED_RELEASES,  TOTAL_GAVE_UP,
        TOTAL_LAST_ORDER, TIMING_WAIT_P50, TIMING_WAIT_MAX, TOTAL_LOCK_ROUND_TRIPS, IDLE};
    int runs = fewer_if_sanitized(150);
    Moments parked = sell(POLLS_PARKED, keys, runs), literal = sell(POLLS_LITERAL, keys, runs);
    for (size_t n = 0; n < G_N_ELEMENTS(compared); n++) {
        int i = compared[n];
        double mean = literal.sum[i] / runs, got = parked.sum[i] / runs;
        double deviation = sqrt(MAX(literal.squares[i] / runs - mean * mean, 0));
        /* Both have the same work times, so this is far wider than their true difference. */
        double errors = 2;
        if (strstr(keys, "redlock")) /* Its two sales of a seed part at the first split vote. */
            errors = 5;
        double allowed = errors * deviation / sqrt(runs) +
                         mean * (i == TOTAL_LOCK_ROUND_TRIPS ? 0.25 : 0.01) +
                         (runs < 100 ? mean / 2 + 1 : 0);
        if (fabs(got - mean) > allowed)
            fail_msg("%s: %s is %g parked, but %g literal", keys,
                     i == IDLE ? "idle time" : measures[i].name, got, mean);
    }
}

TEST(every_retry_form_with_every_way_to_give_up)
{
    static const char *const retries[] = {"0",
                                          "3ms",
                                          "2ms..20ms",
                                          "exp(8ms)",
                                          "2ms,9ms,4ms",
                                          "backoff(1ms..16ms)",
                                          "lognormal(median=5ms,p99=30ms)"};
    static const char *const patience[] = {"", "tries=12", "wait=130ms",
                                           "purchases=2 arrival=80/s store=memory"};
    for (size_t i = 0; i < G_N_ELEMENTS(retries); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(patience); j++) {
            g_autofree char *keys = g_strdup_printf("retry=%s %s", retries[i], patience[j]);
            assert_same_statistics(keys);
        }
    }
}

TEST(every_polling_lock_and_its_faults)
{
    static const char *const cases[] = {
        "lock=setnx",
        "lock=setnx-expire fault=kind=pause,chance=20%,at=mid-acquire,for=30ms",
        "lock=set-del",
        "lock=set-get-del fault=kind=pause,chance=20%,at=mid-release,for=50ms",
        "update=fenced renew=auto fault=kind=crash,chance=20%",
        "fault=kind=lost-reply,chance=20% fault=kind=clock-jump,chance=20%,by=30ms",
        "purchases=3 fault=kind=disconnect,chance=20%,for=100ms",
        "purchases=3 tries=60 fault=kind=disconnect,chance=40%,for=400ms",
        "purchases=3 wait=200ms fault=kind=disconnect,chance=40%,for=2s",
        "purchases=3 command_timeout=30ms fault=kind=partition,chance=30%,for=100ms",
        "purchases=3 command_timeout=1ms fault=kind=partition,chance=10%,for=500ms",
        "on_lost_lock=compensate update=check-decrement",
        "lock=redlock",
        "lock=redlock nodes=3 redlock_style=redsync",
        "lock=redlock nodes=3 redlock_style=node-redlock tries=30 work=0ms..30ms",
        "local_lock=true hosts=3",
        "lock=redlock fault=kind=evict,chance=50%,nodes=2",
        "lock=redlock nodes=3 fault=kind=restart,chance=30%,nodes=2",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *fixed = g_strdup_printf("retry=4ms arrival=500/s %s", cases[i]);
        g_autofree char *random = g_strdup_printf("retry=1ms..9ms %s", cases[i]);
        assert_same_statistics(fixed);
        assert_same_statistics(random);
    }
}

/* With no two events at one moment, there is nothing left for parking to decide differently. */
TEST(the_same_buyers_win_at_the_same_moments)
{
    static const char *const retries[] = {
        "7ms", "2ms..20ms", "backoff(1ms..16ms)",
        "7ms renew=auto fault=kind=partition,chance=30%,for=80ms command_timeout=30ms",
        "300ms..900ms fault=kind=late-reply,chance=50%,by=70ms"};
    int runs = fewer_if_sanitized(200);
    for (size_t i = 0; i < G_N_ELEMENTS(retries); i++) {
        const char *keys = "stock=8 buyers=15 arrival=300/s ttl=60ms work=0ms..90ms store=memory";
        g_autoptr(Shop) parked = shop_open(POLLS_PARKED, "%s retry=%s", keys, retries[i]);
        g_autoptr(Shop) literal = shop_open(POLLS_LITERAL, "%s retry=%s", keys, retries[i]);
        int different = 0;
        for (int seed = 0; seed < runs; seed++) {
            Outcome first = shop_sell(parked, seed), second = shop_sell(literal, seed);
            different +=
                first.values[TOTAL_LAST_ORDER] != second.values[TOTAL_LAST_ORDER] ||
                first.values[TIMING_WAIT_MAX] != second.values[TIMING_WAIT_MAX] ||
                first.values[TOTAL_LOCK_ROUND_TRIPS] != second.values[TOTAL_LOCK_ROUND_TRIPS];
        }
        assert_in_range(different, 0, 1 + runs / 20);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_retry_form_with_every_way_to_give_up),
        cmocka_unit_test(every_polling_lock_and_its_faults),
        cmocka_unit_test(the_same_buyers_win_at_the_same_moments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
