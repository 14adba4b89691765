#include "shop/report.h"

#include "base/percentile.h"

static void add_latency(cJSON *object, GArray *times)
{
    static const char *const names[] = {"p50", "p99", "max"};
    static const double shares[] = {0.5, 0.99, 1};
    g_array_sort(times, compare_times);
    for (size_t i = 0; times->len && i < G_N_ELEMENTS(shares); i++) {
        Micros time = g_array_index(times, Micros, (guint)nearest_rank(times->len, shares[i]) - 1);
        cJSON_AddNumberToObject(object, names[i], duration_in_ms(time));
    }
}

cJSON *shop_figures(const SaleRecord *record, const Story *story)
{
    cJSON *figures = cJSON_CreateObject(), *answers = cJSON_AddObjectToObject(figures, "answers");
    for (int status = 0; status < STATUS_LIMIT; status++)
        if (record->answers.by_status[status])
            cJSON_AddNumberToObject(answers, status ? integer_text(status).text : "none",
                                    (double)record->answers.by_status[status]);
    add_latency(cJSON_AddObjectToObject(figures, "latency_ms"), record->answers.latencies);
    if (record->books.counted_orders != NOT_COUNTED)
        cJSON_AddNumberToObject(figures, "recorded_orders", (double)record->books.counted_orders);
    if (story->holds->len) {
        g_autofree char *lock = printable_key(record, record->watch.profile->family);
        cJSON_AddStringToObject(figures, "lock", lock);
    }

    cJSON *times = cJSON_AddArrayToObject(figures, "hold_ms");
    for (guint i = 0; i < MIN(record->watch.holds->len, HOLDS_KEPT); i++) {
        const TrafficHold *hold = &g_array_index(record->watch.holds, TrafficHold, i);
        if (hold->ended.line && hold->end != END_UNCERTAIN && !was_struck(record, hold->number))
            cJSON_AddItemToArray(
                times, cJSON_CreateNumber(duration_in_ms(hold->ended.at - hold->granted.at)));
    }
    return figures;
}

void note_answers(const cJSON *figures, GPtrArray *notes)
{
    const cJSON *answers = cJSON_GetObjectItem(figures, "answers");
    const cJSON *latency = cJSON_GetObjectItem(figures, "latency_ms");
    g_autoptr(GString) note = g_string_new("Answers:");
    for (const cJSON *item = answers->child; item; item = item->next)
        g_string_append_printf(note, " %s x %s%c", count_text((int64_t)item->valuedouble).text,
                               item->string, item->next ? ',' : '.');
    for (const cJSON *item = latency->child; item; item = item->next)
        g_string_append_printf(
            note, "%s %s %s%c", item == latency->child ? " Latency:" : "", item->string,
            duration_words((Micros)(item->valuedouble * MILLISECOND)).text, item->next ? ',' : '.');
    note_add(notes, "%s", note->str);
}

bool rests_on_unknown(const Summary *summary)
{
    return summary->verdict == VERDICT_SAFE && summary->spreads[TOTAL_UNKNOWN_ORDERS].max > 0;
}

void note_limits(const Shop *shop, bool has_failover, bool has_unknown)
{
    const ShopFile *file = shop->file;
    const char *notes[] = {
        has_unknown && !query_is_given(&file->orders)
            ? "Unknown orders can hide a lost update. Give \"orders\" in the shop file, so that "
              "flashlock can count them."
            : NULL,
        file->start && file->instances == 1
            ? "One instance cannot show that a lock works across processes."
            : NULL,
        !shop->redis ? "Only the orders and the stock were checked. With --redis URL, the locks "
                       "are watched too."
                     : NULL,
        has_failover && (file->stock.redis_key || shop->profile.keeps_more_in_redis)
            ? "This failover lost only the lock. If the stock is in that Redis too, a real "
              "failover can also lose its last changes."
            : NULL,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
        if (notes[i])
            note_add(shop->notes, "%s", notes[i]);
}

cJSON *shop_describe(const ShopFile *file, cJSON *figures)
{
    cJSON *shop = figures ? figures : cJSON_CreateObject();
    cJSON_AddStringToObject(shop, "file", file->path);
    cJSON_AddNumberToObject(shop, "instances", file->instances);
    cJSON_AddBoolToObject(shop, "guarded", file->is_guarded);
    return shop;
}
