#include "result/outcome.h"

#include <math.h>

const char *const verdict_names[VERDICT_COUNT + 1] = {
    [VERDICT_SAFE] = "safe",       [VERDICT_INCONCLUSIVE] = "inconclusive",
    [VERDICT_AT_RISK] = "at-risk", [VERDICT_STUCK] = "stuck",
    [VERDICT_CORRUPT] = "corrupt",
};

const MeasureRow measures[MEASURE_COUNT] = {
    [TOTAL_ORDERS] = {"orders", false, .meaning = "orders that were not cancelled"},
    [TOTAL_FINAL_STOCK] = {"final_stock", false,
                           .meaning = "the stock as read back from the store"},
    [TOTAL_OVERSOLD] = {"oversold", false, .meaning = "units sold beyond the starting stock"},
    [TOTAL_UNSOLD] = {"unsold", false,
                      .meaning = "items that a buyer wanted, but that were not sold"},
    [TOTAL_DUPLICATE_ITEMS] = {"duplicate_items", false,
                               .meaning = "orders for an item already sold"},
    [TOTAL_STOCK_DRIFT] = {"stock_drift", false,
                           .meaning = "the final stock minus what the orders should leave"},
    [TOTAL_OVERRUNS] = {"overruns", false, .meaning = "holds that lasted longer than their lease"},
    [TOTAL_OVERLAPS] = {"overlaps", false,
                        .meaning = "holds that started work while another was working"},
    [TOTAL_FAILED_RELEASES] = {"failed_releases", false,
                               .meaning = "releases that were lost, foreign or an error"},
    [TOTAL_FOREIGN_RELEASES] = {"foreign_releases", false,
                                .meaning = "releases that deleted another hold's lock"},
    [TOTAL_REJECTED_WRITES] = {"rejected_writes", false,
                               .meaning = "writes stopped by fence, version or abort"},
    [TOTAL_CANCELLED_ORDERS] = {"cancelled_orders", false,
                                .meaning = "orders taken back by compensation"},
    [TOTAL_GAVE_UP] = {"gave_up", false, .meaning = "purchases ended by tries or wait"},
    [TOTAL_UNKNOWN_ORDERS] = {"unknown_orders", false,
                              .meaning = "requests to a shop with no answer, or a 5xx",
                              .is_newer = true},
    [TOTAL_UNITS_SOLD] = {"units_sold", false,
                          .meaning = "units in the orders that were not cancelled",
                          .is_newer = true},
    [TOTAL_REPEAT_ORDERS] = {"repeat_orders", false,
                             .meaning = "orders for a request that already had one",
                             .is_newer = true},
    [TOTAL_RETURNED_ORDERS] = {"returned_orders", false,
                               .meaning = "unpaid orders whose units went back", .is_newer = true},
    [TOTAL_DEADLOCKS] = {"deadlocks", false,
                         .meaning = "cycles of buyers who waited for each other's locks",
                         .is_newer = true},
    [TOTAL_DURATION] = {"duration_ms", true, .meaning = "from the start to the last buyer's end"},
    [TOTAL_LAST_ORDER] = {"last_order_ms", true, .meaning = "from the start to the last order"},
    [TOTAL_LOCK_ROUND_TRIPS] = {"lock_round_trips", false,
                                .meaning = "commands sent to the lock's servers"},
    [TIMING_HOLD_COUNT] = {"hold_ms.count", false, .meaning = "times that the lock was granted"},
    [TIMING_STALL_MAX] = {"stall_ms.max", true,
                          .meaning = "the longest wait for a lock that was never released"},
    [TIMING_WAIT_P50] = {"wait_ms.p50", true, .meaning = "the median wait for the lock"},
    [TIMING_WAIT_P99] = {"wait_ms.p99", true,
                         .meaning = "the 99th percentile of waits for the lock"},
    [TIMING_WAIT_MAX] = {"wait_ms.max", true, .meaning = "the longest wait for the lock"},
    [TIMING_HOLD_P50] = {"hold_ms.p50", true, .meaning = "the median hold"},
    [TIMING_HOLD_P99] = {"hold_ms.p99", true, .meaning = "the 99th percentile of holds"},
    [TIMING_HOLD_MAX] = {"hold_ms.max", true, .meaning = "the longest hold"},
};

Label measure_words(Measure measure, int64_t value)
{
    return measures[measure].is_time ? duration_words(value) : count_text(value);
}

Label measure_mean_words(Measure measure, double mean)
{
    if (measures[measure].is_time || fabs(mean) >= 100)
        return measure_words(measure, llround(mean));
    return label_printf(fabs(mean) >= 0.001 || mean == 0 ? "%.3g" : "%.6f", mean);
}
