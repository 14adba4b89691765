#include "shop/sale.h"

#include "base/interrupt.h"
#include "shop/account.h"
#include "shop/evidence.h"
#include "shop/queries.h"
#include "shop/report.h"

#define TICK (2 * MILLISECOND)
/* With no answer and no grant for this long, and for three leases, the sale is given up. */
#define LONGEST_SILENCE (30 * SECOND)
/* A shop may answer first, and release afterwards. */
#define LAST_RELEASE SECOND

enum { MOST_ROUNDS = 30 };

typedef struct {
    Shop *shop;
    SaleRecord record;
    HttpCrowd *crowd;
    int64_t progress, orders;
    int64_t rounds, orders_before_round;
    Micros last_progress;
    bool is_over, has_hung;
} Run;

static void on_command(void *context, const TrafficCommand *command)
{
    Run *run = context;
    lock_watch_add(&run->record.watch, command);
}

static bool on_caught_up(void *context, Sender sender)
{
    Run *run = context;
    traffic_flush(run->record.watch.traffic);
    return shop_faults_follow(&run->record.faults, sender);
}

/* A shop that is busy may refuse at once. Its buyers come back for as long as that sells more. */
static void begin_round(Run *run)
{
    const ShopBooks *books = &run->record.books;
    const Scenario *scenario = run->record.scenario;
    if (scenario->fault_count || run->rounds == MOST_ROUNDS ||
        books->purchases[RESULT_ORDERED] == run->orders_before_round ||
        books_may_be_sold_out(books, scenario->quantity.most))
        return;
    run->rounds++;
    run->orders_before_round = books->purchases[RESULT_ORDERED];
    while (http_crowd_recall(run->crowd, -1))
        continue;
}

static void look(void *context)
{
    Run *run = context;
    SaleRecord *record = &run->record;
    const LockWatch *watch = &record->watch;
    Micros now = g_get_monotonic_time();
    bool faults_go_on =
        record->scenario->fault_count && shop_faults_tick(&record->faults, run->crowd);
    int64_t progress = http_crowd_answered(run->crowd) + watch->grants;
    if (http_crowd_is_done(run->crowd))
        begin_round(run);
    bool is_done = http_crowd_is_done(run->crowd);
    if (progress != run->progress || record->faults.phase != PHASE_IDLE ||
        (!is_done && !http_crowd_waiting(run->crowd)))
        run->last_progress = now;
    if (record->books.purchases[RESULT_ORDERED] != run->orders)
        record->last_order = now - record->began;
    run->progress = progress;
    run->orders = record->books.purchases[RESULT_ORDERED];

    Micros quiet = now - run->last_progress;
    if (!is_done || !quiet)
        record->duration = now - record->began;
    run->has_hung = !is_done && quiet > MAX(LONGEST_SILENCE, 3 * watch->latest.lease);
    run->is_over = record->faults.is_stuck || run->has_hung ||
                   (is_done && !faults_go_on && (!watch->open_hold || quiet > LAST_RELEASE));
}

static void end_faults(void *faults)
{
    shop_faults_end(faults);
}

/* False if the sale is cut short. */
static bool step(Run *run, GError **error)
{
    Shop *shop = run->shop;
    http_crowd_advance(run->crowd, TICK);
    if (!shop->redis)
        look(run);
    else if (!shop_redis_call(shop->redis, look, run, error))
        return false;
    if (interrupt_requested())
        return no_answer(error, "interrupted");
    if (!run->is_over && run->record.duration >= run->record.scenario->limit)
        return no_answer(error, "the limit of %s was reached",
                         duration_text(run->record.scenario->limit).text);
    return service_tend(shop->service, shop->notes, error);
}

/* The last hold has no end and no expiry, and has turned a buyer away while there was stock. */
static bool is_jammed(const SaleRecord *record)
{
    const GArray *holds = record->watch.holds;
    const ShopBooks *books = &record->books;
    const TrafficHold *last =
        holds->len ? &g_array_index(holds, TrafficHold, holds->len - 1) : NULL;
    return last && last->end == END_OPEN && !last->lease && last->last_refusal.line &&
           (books->still_running || books->purchases[RESULT_ORDERED] < books_first_stock(books));
}

static void judge_ending(Run *run, GError **trouble)
{
    SaleRecord *record = &run->record;
    record->is_stuck = record->faults.is_stuck || (!*trouble && is_jammed(record));
    if (run->has_hung && !record->is_stuck && !*trouble) {
        error_set(trouble, EXIT_NO_ANSWER, "the service has stopped answering");
        service_add_output(run->shop->service, trouble);
    }
}

/* False if it never opened. Otherwise an error says why it was cut short. */
static bool hold_sale(Run *run, GError **trouble)
{
    Shop *shop = run->shop;
    SaleRecord *record = &run->record;
    run->crowd = http_crowd_new(shop->file, shop->service, record->scenario, &record->books,
                                &record->answers);
    if (shop->redis)
        record->epoch =
            shop_redis_watch(shop->redis, (RedisWatcher){on_command, on_caught_up, run}, trouble);
    record->began = run->last_progress = g_get_monotonic_time();
    bool has_opened = !*trouble;
    while (has_opened && !run->is_over && step(run, trouble))
        continue;
    if (shop->redis) {
        shop_redis_call(shop->redis, end_faults, &record->faults, NULL);
        shop_redis_unwatch(shop->redis);
    }
    http_crowd_free(run->crowd);
    lock_watch_finish(&record->watch, record->books.purchases[RESULT_ORDERED], &shop->profile,
                      shop->notes);
    judge_ending(run, trouble);
    return has_opened;
}

/* Neither a request nor a lock of this sale may reach into the next. */
static void tidy_up(Shop *shop, const SaleRecord *record)
{
    if (record->books.still_running)
        service_stop(shop->service);
    for (guint i = 0; shop->file->start && i < record->watch.holds->len; i++) {
        const TrafficHold *hold = &g_array_index(record->watch.holds, TrafficHold, i);
        if (hold->end == END_OPEN || hold->end == END_UNCERTAIN)
            shop_redis_remove(shop->redis, hold->db, hold->key);
    }
    shop->profile.is_known = true;
    shop->profile.confirms_orders |=
        record->books.purchases[RESULT_ORDERED] > 0 && !record->is_miscounted;
    if (!shop->profile.family && !shop->profile.work && record->answers.latencies->len)
        shop->profile.work = g_array_index(record->answers.latencies, Micros, 0);
}

static void record_init(SaleRecord *record, Shop *shop, const Scenario *scenario, int tries)
{
    CountRange quantity = scenario->quantity;
    *record = (SaleRecord){
        .file = shop->file,
        .scenario = scenario,
        .books = {.stock = scenario->stock,
                  .quantity = quantity.least == quantity.most ? quantity.least : 0,
                  .demand = scenario->buyers * scenario->purchases * quantity.least,
                  .products = g_new0(ProductBooks, scenario->products),
                  .product_count = scenario->products,
                  .counted_orders = NOT_COUNTED},
        .faults = {scenario, &shop->profile, shop->redis, shop->service, &record->watch,
                   shop->file->instances, tries, g_array_new(FALSE, FALSE, sizeof(Strike)),
                   .random = random_stream((uint64_t)scenario->seed, RANDOM_FAULT, 0)},
    };
    answers_init(&record->answers);
    lock_watch_init(&record->watch, &shop->profile, shop->file->start != NULL);
}

static void record_clear(SaleRecord *record)
{
    g_free(record->books.products);
    g_array_unref(record->faults.strikes);
    answers_clear(&record->answers);
    lock_watch_clear(&record->watch);
}

static void conclude(Shop *shop, SaleRecord *record, GError *trouble, ShopSale *sale)
{
    record->stock_unknown =
        interrupt_requested() ||
        !shop_read_books(shop, record->scenario, &record->books, trouble ? NULL : &trouble);
    if (record->stock_unknown && !trouble)
        error_set(&trouble, EXIT_NO_ANSWER, "interrupted");
    record->is_cut_short = trouble != NULL;
    sale->cut_short = trouble ? g_strdup(trouble->message) : NULL;
    g_clear_error(&trouble);

    sale->untested = why_shop_is_miscounted(record);
    record->is_miscounted = sale->untested != NULL;
    sale->story = account_story(record);
    sale->figures = shop_figures(record, sale->story);
    if (!sale->untested)
        sale->untested = why_shop_is_untested(record, sale->story, &sale->is_bad_luck);
    tidy_up(shop, record);
}

bool shop_sell(Shop *shop, const Scenario *scenario, int tries, ShopSale *sale, GError **error)
{
    if (!shop_restock(shop, scenario, error))
        return false;
    Run run = {.shop = shop};
    record_init(&run.record, shop, scenario, tries);
    GError *trouble = NULL;
    bool has_opened = hold_sale(&run, &trouble);
    if (has_opened)
        conclude(shop, &run.record, trouble, sale);
    else
        g_propagate_error(error, trouble);
    sale->has_missed = run.record.faults.has_missed;
    record_clear(&run.record);
    return has_opened;
}

void shop_sale_clear(ShopSale *sale)
{
    story_free(sale->story);
    cJSON_Delete(sale->figures);
    g_free(sale->cut_short);
    g_free(sale->untested);
    *sale = (ShopSale){0};
}
