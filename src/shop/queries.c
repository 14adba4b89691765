#include "shop/queries.h"

#include "base/interrupt.h"
#include "shop/crowd.h"
#include "shop/http.h"

#define LONGEST_QUERY (30 * SECOND)
#define READ_EVERY (200 * MILLISECOND)
#define LONGEST_LAG (5 * SECOND)
#define LONGEST_CHANGING (25 * SECOND)

enum { LONGEST_QUOTE = 200 };

static char *ask_service(const Shop *shop, const HttpRequest *request, const SlotValues *values,
                         GError **error)
{
    g_autoptr(HttpClient) client = http_client_new(NULL);
    CURLcode code =
        http_ask(client, service_address(shop->service, 0), request, values, LONGEST_QUERY);
    if (client->status / 100 == 2)
        return g_strdup(client->answer->str);
    g_autofree char *body = secrets_quote(shop->file->secrets, client->answer->str, LONGEST_QUOTE);
    if (client->status)
        error_set(error, EXIT_NO_ANSWER, "the service answered %d `%s`", client->status, body);
    else if (code == CURLE_ABORTED_BY_CALLBACK)
        error_set(error, EXIT_NO_ANSWER, "interrupted");
    else
        error_set(error, EXIT_NO_ANSWER, "the service did not answer (%s)",
                  curl_easy_strerror(code));
    return NULL;
}

/* A count of orders that has no key yet is 0. */
static char *ask_redis(const Shop *shop, const Query *query, const SlotValues *values,
                       GError **error)
{
    g_autoptr(GString) key = g_string_new(NULL);
    template_append(query->redis_key, values, key);
    const Reply *reply = shop_redis_ask(shop->redis,
                                        query == &shop->file->reset
                                            ? COMMAND("SET", key->str, values->of[SLOT_STOCK])
                                            : COMMAND("GET", key->str),
                                        error);
    if (reply && (reply->text || query == &shop->file->orders))
        return g_strdup(reply->text ? reply->text : "0");
    if (reply)
        error_set(error, EXIT_NO_ANSWER, "Redis has no such key; check \"redis_key\"");
    return NULL;
}

static bool blame(const Shop *shop, const Query *query, GError **error)
{
    g_prefix_error(error, "%s: %s: ", shop->file->path, query->name);
    service_add_output(shop->service, error);
    return false;
}

/* `number` is NULL if the answer does not matter. */
static bool ask(const Shop *shop, const Query *query, const Scenario *scenario, int product,
                int64_t *number, GError **error)
{
    Label stock = integer_text(scenario->stock), room;
    SlotValues values = {
        {[SLOT_STOCK] = stock.text, [SLOT_PRODUCT] = product_text(scenario, product, &room)}};
    g_autofree char *answer =
        query->request   ? ask_service(shop, query->request, &values, error)
        : query->command ? service_run(shop->service, query->command, &values, LONGEST_QUERY, error)
                         : ask_redis(shop, query, &values, error);
    if (!answer)
        return blame(shop, query, error);
    if (!number || answer_number(answer, query->pointer, number))
        return true;
    g_autofree char *quote = secrets_quote(shop->file->secrets, answer, LONGEST_QUOTE);
    if (query->pointer)
        error_set(error, EXIT_NO_ANSWER, "there is no whole number at %s in `%s`; check \"json\"",
                  query->pointer, quote);
    else
        error_set(error, EXIT_NO_ANSWER,
                  "`%s` is not a whole number. If one is in it, point to that with \"json\", like "
                  "\"/data/left\"",
                  quote);
    return blame(shop, query, error);
}

/* A query that does not name the product is for all of them. */
static int times_to_ask(const Query *query, const Scenario *scenario)
{
    return !query_is_given(query)            ? 0
           : query_uses(query, SLOT_PRODUCT) ? (int)scenario->products
                                             : 1;
}

static bool count_orders(const Shop *shop, const Scenario *scenario, int64_t *sum, GError **error)
{
    *sum = 0;
    for (int i = 0; i < times_to_ask(&shop->file->orders, scenario); i++) {
        int64_t count = 0;
        if (!ask(shop, &shop->file->orders, scenario, i, &count, error))
            return false;
        *sum += count;
    }
    return true;
}

static bool read_once(Shop *shop, const Scenario *scenario, ShopBooks *books, GError **error)
{
    for (int i = 0; i < scenario->products; i++)
        if (!ask(shop, &shop->file->stock, scenario, i, &books->products[i].final_stock, error))
            return false;
    int64_t orders = 0;
    if (!count_orders(shop, scenario, &orders, error))
        return false;
    books->counted_orders =
        query_is_given(&shop->file->orders) ? orders - shop->orders_before : NOT_COUNTED;
    return true;
}

/* How long the counts must stand still, if confirmed orders are not written. */
static Micros wait_for_queue(const ShopFile *file, const ShopBooks *books)
{
    Imbalance found = books_balance(books);
    if (found.drift <= 0 && found.miscount >= 0)
        return 0;
    return file->writes_within < FOREVER ? file->writes_within : LONGEST_LAG;
}

/* No later write mends an oversold stock. One is enough to show that the answers are orders. */
static Micros wait_for_verdict(const ShopFile *file, const ShopBooks *books)
{
    Imbalance found = books_balance(books);
    if (books->purchases[RESULT_ORDERED] > books_first_stock(books))
        return books_units_taken(books) ? 0 : wait_for_queue(file, books);
    if (!is_imbalanced(found))
        return 0;
    if (file->writes_within < FOREVER)
        return MAX(file->writes_within, SECOND);
    return only_lags(found) ? LONGEST_LAG : SECOND;
}

/* It ends the study, since writes that are still to come would spoil the next sale too. */
static bool cannot_tell_lag_from_loss(const ShopBooks *books, GError **error)
{
    g_autofree char *standing = books_explain(books);
    return no_answer(error,
                     "after %s, %s. These writes are lost, or they still wait in a queue. To find "
                     "out, say in the shop file how long a write can take, like "
                     "\"writes_within\": \"30s\", or \"0s\" if there is no queue",
                     duration_words(LONGEST_LAG).text, standing);
}

/* Reads the books again, until `patience` says that they have stood still for long enough. */
static bool await_writes(Shop *shop, const Scenario *scenario, ShopBooks *books,
                         Micros (*patience)(const ShopFile *, const ShopBooks *), GError **error)
{
    for (Micros waited = 0, still = 0; still < patience(shop->file, books); waited += READ_EVERY) {
        if (interrupt_requested())
            return no_answer(error, "interrupted");
        if (waited > LONGEST_CHANGING + patience(shop->file, books))
            return no_answer(error, "the stock still changes long after the sale. Is somebody "
                                    "else buying from this shop?");
        int64_t stock_before = books_final_stock(books), orders_before = books->counted_orders;
        g_usleep(READ_EVERY);
        if (!read_once(shop, scenario, books, error))
            return false;
        bool is_same =
            books_final_stock(books) == stock_before && books->counted_orders == orders_before;
        still = is_same ? still + READ_EVERY : 0;
    }
    return true;
}

/* A shop may answer first, and write a little later. */
bool shop_read_books(Shop *shop, const Scenario *scenario, ShopBooks *books, GError **error)
{
    if (!service_start(shop->service, error) || !read_once(shop, scenario, books, error) ||
        !await_writes(shop, scenario, books, wait_for_verdict, error))
        return false;
    if (shop->file->writes_within == FOREVER && only_lags(books_balance(books)))
        return cannot_tell_lag_from_loss(books, error);
    bool was_awaited = shop->file->writes_within < FOREVER && wait_for_verdict(shop->file, books);
    if (!shop->has_no_queue && !was_awaited && wait_for_queue(shop->file, books)) {
        shop->unsettled = *books;
        shop->unsettled.products =
            g_memdup2(books->products, (gsize)books->product_count * sizeof(ProductBooks));
    }
    return true;
}

/* A sale that was corrupt at once was not waited for. Its late writes must not hit the next. */
static bool settle_last_sale(Shop *shop, const Scenario *next, GError **error)
{
    ShopBooks *books = &shop->unsettled;
    if (!books->products)
        return true;
    Scenario last = *next;
    last.products = books->product_count;
    int64_t stock = books_final_stock(books), orders = books->counted_orders;
    bool is_settled = await_writes(shop, &last, books, wait_for_queue, error);
    shop->has_no_queue = shop->file->writes_within == FOREVER &&
                         wait_for_queue(shop->file, books) && books_final_stock(books) == stock &&
                         books->counted_orders == orders;
    g_clear_pointer(&books->products, g_free);
    return is_settled;
}

bool shop_restock(Shop *shop, const Scenario *scenario, GError **error)
{
    const ShopFile *file = shop->file;
    if (!service_start(shop->service, error)) {
        g_prefix_error(error, "%s: ", file->path);
        return false;
    }
    if (!settle_last_sale(shop, scenario, error))
        return false;
    for (int i = 0; i < times_to_ask(&file->reset, scenario); i++)
        if (!ask(shop, &file->reset, scenario, i, NULL, error))
            return false;
    for (int i = 0; i < scenario->products; i++) {
        int64_t stock = 0;
        if (!ask(shop, &file->stock, scenario, i, &stock, error))
            return false;
        if (stock == scenario->stock)
            continue;
        error_set(error, EXIT_NO_ANSWER,
                  "it left a stock of %s, and %s was asked for. Let it use {stock}, or give "
                  "--stock %s",
                  count_text(stock).text, count_text(scenario->stock).text,
                  integer_text(stock).text);
        return blame(shop, &file->reset, error);
    }
    return count_orders(shop, scenario, &shop->orders_before, error);
}
