#include "shop/crowd.h"

#include "base/interrupt.h"
#include "scenario/arrivals.h"
#include "scenario/cart.h"
#include "shop/http.h"

#define RECALL_EVERY (50 * MILLISECOND)
#define HANDSHAKE_TURN (50 * MILLISECOND)
#define LONGEST_HANDSHAKE (2 * SECOND)

/* A buyer, or a repeat of its request. */
typedef struct Visitor {
    HttpClient *client;
    int buyer, instance;
    bool is_repeat;
    int64_t resends;        /* that may still follow its request */
    struct Visitor *resend; /* which an answer calls off, unless it has been sent; or NULL */
    struct Visitor *resend_of;
    int64_t purchases_begun;
    Purchase *purchase; /* or NULL */
    Micros due;         /* from the start */
    Micros sent;        /* on the monotonic clock; 0 unless it waits for an answer */
} Visitor;

struct HttpCrowd {
    const ShopFile *file;
    const Service *service;
    const Scenario *scenario;
    ShopBooks *books;
    Answers *answers;

    CURLM *multi;
    GHashTable *visitors;
    GQueue coming, repeating, resending; /* of Visitor, the first due first */
    GQueue turned_away;
    GQueue held; /* their requests are made, and wait for the sale to open */
    double *popularity;
    Label stock;
    int64_t first_id; /* new for each sale, since a reset may leave old ids in the shop */
    int64_t recalls, answered;
    Micros began, last_recall;
    int waiting, waiting_on[MOST_INSTANCES];
};

const char *product_text(const Scenario *scenario, int product, Label *room)
{
    *room = integer_text(product + 1);
    return scenario->products == 1 && scenario_gives(scenario, "product") ? scenario->product
                                                                          : room->text;
}

static Visitor *visitor_new(HttpCrowd *crowd, int buyer, int instance, Micros due)
{
    Visitor *visitor = g_new(Visitor, 1);
    *visitor = (Visitor){.client = http_client_new(visitor),
                         .buyer = buyer,
                         .instance = instance % crowd->file->instances,
                         .due = due};
    g_hash_table_add(crowd->visitors, visitor);
    return visitor;
}

static void visitor_free(void *item)
{
    Visitor *visitor = item;
    http_client_free(visitor->client);
    g_free(visitor);
}

/* ---- Purchases ---- */

static const Fault *repeat_of(const Scenario *scenario, int64_t request)
{
    for (size_t i = 0; i < scenario->fault_count; i++) {
        const Fault *fault = &scenario->faults[i];
        Random random =
            random_stream((uint64_t)scenario->seed + i, RANDOM_FAULT, (uint64_t)request);
        if (fault->kind == FAULT_REPEAT &&
            (fault->hold ? fault->hold == request : random_fraction(&random) < fault->chance))
            return fault;
    }
    return NULL;
}

/* A repeat goes to another instance, as it may behind a load balancer. */
static Visitor *plan_repeat(HttpCrowd *crowd, const Visitor *visitor, Micros after, GQueue *queue)
{
    Micros now = crowd->began ? g_get_monotonic_time() - crowd->began : 0;
    Visitor *twin = visitor_new(crowd, visitor->buyer, visitor->instance + 1, now + after);
    twin->is_repeat = true;
    twin->purchase = visitor->purchase;
    twin->purchase->open++;
    g_queue_push_tail(queue, twin);
    return twin;
}

static void begin_purchase(HttpCrowd *crowd, Visitor *visitor)
{
    const Scenario *scenario = crowd->scenario;
    Purchase *purchase = visitor->purchase = g_new0(Purchase, 1);
    purchase->open = 1;
    purchase->number = visitor->purchases_begun < scenario->purchases
                           ? request_number(scenario, visitor->buyer, ++visitor->purchases_begun)
                           : scenario->buyers * scenario->purchases + ++crowd->recalls;
    cart_draw(scenario, crowd->popularity, scenario->seed, purchase->number, &purchase->item);
    const Fault *repeat = repeat_of(scenario, purchase->number);
    if (repeat)
        plan_repeat(crowd, visitor, repeat->length, &crowd->repeating);
    visitor->resends = scenario->client_timeout == FOREVER ? 0 : scenario->resends;
}

static void leave_purchase(ShopBooks *books, Visitor *visitor, PurchaseResult result)
{
    Purchase *purchase = g_steal_pointer(&visitor->purchase);
    purchase->result = MAX(purchase->result, result);
    purchase->not_refused += result != RESULT_REFUSED;
    if (--purchase->open)
        return;
    books_add(books, purchase);
    g_free(purchase);
}

/* The customer sends the request again at the time-out, unless the answer comes first. */
static void plan_resend(HttpCrowd *crowd, Visitor *visitor)
{
    if (visitor->resend_of)
        visitor->resend_of->resend = NULL;
    if (!visitor->resends)
        return;
    visitor->resend =
        plan_repeat(crowd, visitor, crowd->scenario->client_timeout, &crowd->resending);
    visitor->resend->resends = visitor->resends - 1;
    visitor->resend->resend_of = visitor;
}

static void call_off_resend(HttpCrowd *crowd, Visitor *visitor)
{
    Visitor *resend = g_steal_pointer(&visitor->resend);
    if (!resend)
        return;
    g_queue_remove(&crowd->resending, resend);
    leave_purchase(crowd->books, resend, RESULT_REFUSED);
    g_hash_table_remove(crowd->visitors, resend);
}

/* Its own instance, or else the next that is up. False if none is. */
static bool send_request(HttpCrowd *crowd, Visitor *visitor)
{
    const char *address = NULL;
    for (int i = 0; i < crowd->file->instances && !address; i++) {
        visitor->instance = (visitor->instance + (i > 0)) % crowd->file->instances;
        address = service_address(crowd->service, visitor->instance);
    }
    if (!address)
        return false;
    if (!visitor->purchase)
        begin_purchase(crowd, visitor);
    Purchase *purchase = visitor->purchase;
    Label buyer = integer_text(visitor->buyer), quantity = integer_text(purchase->item.units);
    Label id = integer_text(crowd->first_id + purchase->number), product;
    SlotValues values = {{
        [SLOT_STOCK] = crowd->stock.text,
        [SLOT_BUYER] = buyer.text,
        [SLOT_REQUEST] = id.text,
        [SLOT_PRODUCT] = product_text(crowd->scenario, purchase->item.product, &product),
        [SLOT_QUANTITY] = quantity.text,
    }};
    http_prepare(visitor->client, address, crowd->file->buy, &values);
    curl_multi_add_handle(crowd->multi, visitor->client->curl);
    purchase->sent++;
    visitor->sent = g_get_monotonic_time();
    crowd->waiting++;
    crowd->waiting_on[visitor->instance]++;
    plan_resend(crowd, visitor);
    return true;
}

static void take_answer(HttpCrowd *crowd, Visitor *visitor, CURLcode code)
{
    HttpClient *client = visitor->client;
    curl_multi_remove_handle(crowd->multi, client->curl);
    http_finish(client, code);
    if (client->is_held) { /* Its handshake has failed. */
        g_queue_remove(&crowd->held, visitor);
        http_let_go(client);
    }
    if (!order_test_names_status(&crowd->file->ordered, client->status) &&
        http_follow_redirect(client)) {
        curl_multi_add_handle(crowd->multi, client->curl);
        return;
    }
    answers_add(crowd->answers, client->status,
                client->status ? client->answer->str : curl_easy_strerror(code),
                g_get_monotonic_time() - visitor->sent);
    PurchaseResult result =
        answer_result(&crowd->file->ordered, client->status, client->answer->str);
    const OrderTest *test = &crowd->file->ordered;
    /* What shows an order may be in the part of the answer that was not kept. */
    if (result == RESULT_REFUSED && client->answer->len == LONGEST_ANSWER &&
        (test->contains || test->pointer))
        result = RESULT_UNKNOWN;
    call_off_resend(crowd, visitor);
    leave_purchase(crowd->books, visitor, result);
    visitor->sent = 0;
    crowd->answered++;
    crowd->waiting--;
    crowd->waiting_on[visitor->instance]--;

    if (visitor->is_repeat)
        g_hash_table_remove(crowd->visitors, visitor);
    else if (visitor->purchases_begun < crowd->scenario->purchases)
        g_queue_push_head(&crowd->coming, visitor);
    else if (result != RESULT_ORDERED)
        g_queue_push_tail(&crowd->turned_away, visitor);
}

/* ---- The crowd ---- */

static void send_due(HttpCrowd *crowd, GQueue *queue)
{
    Micros now = g_get_monotonic_time() - crowd->began;
    for (Visitor *next; (next = g_queue_peek_head(queue)) && next->due <= now;) {
        if (!send_request(crowd, next))
            return;
        g_queue_pop_head(queue);
    }
}

static void take_answers(HttpCrowd *crowd, Micros longest_wait)
{
    curl_multi_poll(crowd->multi, NULL, 0, (int)(longest_wait / MILLISECOND), NULL);
    curl_multi_perform(crowd->multi, &(int){0});
    for (const CURLMsg *done; (done = curl_multi_info_read(crowd->multi, &(int){0}));) {
        char *visitor = NULL;
        curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &visitor);
        take_answer(crowd, (Visitor *)visitor, done->data.result);
    }
}

void http_crowd_advance(HttpCrowd *crowd, Micros longest_wait)
{
    if (!crowd->began)
        crowd->began = g_get_monotonic_time();
    for (Visitor *visitor; (visitor = g_queue_pop_head(&crowd->held));) {
        visitor->sent = crowd->began;
        http_let_go(visitor->client);
    }
    send_due(crowd, &crowd->coming);
    send_due(crowd, &crowd->repeating);
    send_due(crowd, &crowd->resending);
    take_answers(crowd, longest_wait);
}

bool http_crowd_recall(HttpCrowd *crowd, int instance_to_avoid)
{
    Micros now = g_get_monotonic_time();
    bool is_too_soon = instance_to_avoid >= 0 && now - crowd->last_recall < RECALL_EVERY;
    if (is_too_soon || g_queue_is_empty(&crowd->turned_away))
        return false;
    Visitor *visitor = g_queue_pop_head(&crowd->turned_away);
    if (visitor->instance == instance_to_avoid)
        visitor->instance = (visitor->instance + 1) % crowd->file->instances;
    g_queue_push_head(&crowd->coming, visitor);
    crowd->last_recall = now;
    return true;
}

static int by_due(const void *first, const void *second, G_GNUC_UNUSED void *nothing)
{
    const Visitor *a = first, *b = second;
    return (a->due > b->due) - (a->due < b->due);
}

/* A server that takes no more connections until it has had a request gets the rest later. */
static bool connect_first_comers(HttpCrowd *crowd, GQueue *queue)
{
    for (GList *link = queue->head, *next; link; link = next) {
        Visitor *visitor = link->data;
        next = link->next;
        if (visitor->due)
            continue;
        if (!http_connect_ahead(visitor->client,
                                service_address(crowd->service, visitor->instance)))
            return false;
        if (!visitor->purchase)
            begin_purchase(crowd, visitor);
        if (!shop_speaks_tls(crowd->file))
            continue;
        http_hold(visitor->client);
        send_request(crowd, visitor);
        g_queue_delete_link(queue, link);
        g_queue_push_tail(&crowd->held, visitor);
    }
    return true;
}

/*
 * Handshakes after the start would spread the buyers, and hide their races. The time is counted in
 * turns, since the first alone may take long. A server that does one at a time runs them out.
 */
static void shake_hands(HttpCrowd *crowd)
{
    guint left = crowd->held.length;
    for (Micros idle = 0; left && idle < LONGEST_HANDSHAKE && !interrupt_requested();) {
        Micros began = g_get_monotonic_time();
        take_answers(crowd, HANDSHAKE_TURN);
        guint before = left;
        left = 0;
        for (const GList *link = crowd->held.head; link; link = link->next)
            left += !((Visitor *)link->data)->client->gate.is_shut;
        idle = left < before ? 0 : idle + MIN(g_get_monotonic_time() - began, HANDSHAKE_TURN);
    }
}

static void gather(HttpCrowd *crowd)
{
    const Scenario *scenario = crowd->scenario;
    Arrivals arrivals = arrivals_start(scenario, scenario->seed);
    for (int buyer = 1; buyer <= scenario->buyers; buyer++)
        g_queue_push_tail(&crowd->coming,
                          visitor_new(crowd, buyer, buyer - 1, arrivals_next(&arrivals)));
    g_queue_sort(&crowd->coming, by_due, NULL);
    if (connect_first_comers(crowd, &crowd->coming))
        connect_first_comers(crowd, &crowd->repeating);
    shake_hands(crowd);
}

HttpCrowd *http_crowd_new(const ShopFile *file, const Service *service, const Scenario *scenario,
                          ShopBooks *books, Answers *answers)
{
    enum { IDS_IN_A_SALE = 100000000, FIRST_SALE = 10000000, LAST_SALE = 90000000 };
    HttpCrowd *crowd = g_new(HttpCrowd, 1);
    *crowd = (HttpCrowd){
        file,
        service,
        scenario,
        books,
        answers,
        .multi = curl_multi_init(),
        .visitors = g_hash_table_new_full(NULL, NULL, visitor_free, NULL),
        .popularity = popularity_table(scenario),
        .stock = integer_text(scenario->stock),
        .first_id = (int64_t)g_random_int_range(FIRST_SALE, LAST_SALE) * IDS_IN_A_SALE,
    };
    curl_multi_setopt(crowd->multi, CURLMOPT_MAXCONNECTS, (long)scenario->buyers);
    gather(crowd);
    return crowd;
}

void http_crowd_free(HttpCrowd *crowd)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, crowd->visitors);
    for (void *item; g_hash_table_iter_next(&all, &item, NULL);) {
        Visitor *visitor = item;
        if (visitor->sent) {
            curl_multi_remove_handle(crowd->multi, visitor->client->curl);
            answers_add(crowd->answers, 0, "the sale ended first", 0);
            crowd->books->still_running++;
        }
        if (visitor->purchase)
            leave_purchase(crowd->books, visitor, visitor->sent ? RESULT_UNKNOWN : RESULT_REFUSED);
    }
    curl_multi_cleanup(crowd->multi);
    g_hash_table_unref(crowd->visitors);
    g_queue_clear(&crowd->coming);
    g_queue_clear(&crowd->repeating);
    g_queue_clear(&crowd->resending);
    g_queue_clear(&crowd->turned_away);
    g_queue_clear(&crowd->held);
    g_free(crowd->popularity);
    g_free(crowd);
}

bool http_crowd_is_done(const HttpCrowd *crowd)
{
    return !crowd->waiting && !crowd->coming.length && !crowd->repeating.length;
}

int64_t http_crowd_answered(const HttpCrowd *crowd)
{
    return crowd->answered;
}

int http_crowd_waiting(const HttpCrowd *crowd)
{
    return crowd->waiting;
}

int http_crowd_waiting_on(const HttpCrowd *crowd, int instance)
{
    return crowd->waiting_on[instance];
}
