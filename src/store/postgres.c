/* The stock as a row in PostgreSQL, with its fence and version, and a row for each order. */
#include "store/store.h"

#include "world/sql.h"

#define NUMBER(value) integer_text(value).text
#define ID(item) NUMBER((item)->shelf + 1)

extern const StoreType store_postgres_model;

static Rows call(Task *task, const Command *statement)
{
    return sql_call(task, ROLE_STOCK, statement);
}

/* For a statement whose WHERE may rightly match no row. */
static StoreAnswer answer_from(Rows rows, int64_t *number)
{
    *number = rows.first[0];
    if (rows.status != SQL_DONE)
        return STORE_STOPPED;
    return rows.count ? STORE_DONE : STORE_REFUSED;
}

static StoreAnswer number_from(Task *task, Rows rows, int64_t *number)
{
    StoreAnswer answer = answer_from(rows, number);
    if (answer != STORE_REFUSED)
        return answer;
    world_fail(task,
               "a row of the sale's has disappeared from PostgreSQL; did somebody delete it?");
    return STORE_STOPPED;
}

static StoreAnswer read_stock(G_GNUC_UNUSED Store *store, Task *task, StockItem *item)
{
    Rows rows =
        item->guard.kind == GUARD_FENCE
            ? call(task, SQL("UPDATE stock SET fence = greatest(fence, $2) WHERE id = $1 "
                             "RETURNING quantity, version",
                             ID(item), NUMBER(item->guard.token)))
            : call(task, SQL("SELECT quantity, version FROM stock WHERE id = $1", ID(item)));
    item->guard.version = rows.first[1];
    return number_from(task, rows, &item->read);
}

static StoreAnswer overwrite(G_GNUC_UNUSED Store *store, Task *task, StockItem *item)
{
    Rows rows = call(task, SQL("UPDATE stock SET quantity = $2 WHERE id = $1 RETURNING quantity",
                               ID(item), NUMBER(item->read - item->units)));
    return number_from(task, rows, &item->left);
}

static StoreAnswer decrement(G_GNUC_UNUSED Store *store, Task *task, StockItem *item)
{
    Rows rows = call(task, SQL("UPDATE stock SET quantity = quantity - $2 WHERE id = $1 "
                               "RETURNING quantity",
                               ID(item), NUMBER(item->units)));
    return number_from(task, rows, &item->left);
}

/* It waits in the row's queue, so the server may abort it when two carts deadlock there. */
static StoreAnswer put_back(G_GNUC_UNUSED Store *store, Task *task, StockItem *item)
{
    Rows rows = {.status = SQL_ABORTED};
    while (rows.status == SQL_ABORTED)
        rows = call(task, SQL("UPDATE stock SET quantity = quantity + $2, version = version + 1 "
                              "WHERE id = $1 RETURNING quantity",
                              ID(item), NUMBER(item->units)));
    return number_from(task, rows, &item->left);
}

/* Under a fence the version counts only what is put back, or it would hide a repeated token. */
static Rows write_row(Task *task, const StockItem *item)
{
    const Guard *guard = &item->guard;
    const char *update = "UPDATE stock SET quantity = $2, version = version + $5 "
                         "WHERE id = $1 AND version = $3 AND fence <= $4 RETURNING quantity";
    return call(task,
                SQL(update, ID(item), NUMBER(item->read - item->units), NUMBER(guard->version),
                    NUMBER(guard->kind == GUARD_FENCE ? guard->token : 0),
                    NUMBER(guard->kind == GUARD_VERSION)));
}

static Rows decrement_row(Task *task, const StockItem *item)
{
    return call(task, SQL("UPDATE stock SET quantity = quantity - $2 WHERE id = $1 AND "
                          "quantity >= $2 RETURNING quantity",
                          ID(item), NUMBER(item->units)));
}

/* NULL if there is none after that shelf. */
static StockItem *next_by_shelf(StockItem *items, int count, int after)
{
    StockItem *next = NULL;
    for (StockItem *item = items; item < items + count; item++)
        if (item->shelf > after && (!next || item->shelf < next->shelf))
            next = item;
    return next;
}

/* A cart is a transaction. It takes its rows in order, so two cannot deadlock in the database. */
static StoreAnswer update_all(const Store *store, Task *task, StockItem *items, int count,
                              Rows (*update)(Task *, const StockItem *))
{
    if (count == 1)
        return answer_from(update(task, items), &items->left);
    bool borrows = !store->lock_has_connection, is_nested = store->lock_has_transaction;
    if ((borrows && !sql_borrow(task, FOREVER)) ||
        call(task, SQL(is_nested ? "SAVEPOINT cart" : "BEGIN")).status != SQL_DONE)
        return STORE_STOPPED;
    StoreAnswer answer = STORE_DONE;
    for (StockItem *item = next_by_shelf(items, count, -1); item && answer == STORE_DONE;
         item = next_by_shelf(items, count, item->shelf))
        answer = answer_from(update(task, item), &item->left);
    const char *keep = is_nested ? "RELEASE cart" : "COMMIT";
    const char *undo = is_nested ? "ROLLBACK TO cart" : "ROLLBACK";
    if (call(task, SQL(answer == STORE_DONE ? keep : undo)).status != SQL_DONE)
        return STORE_STOPPED;
    if (borrows)
        sql_give_back(task);
    return answer;
}

static StoreAnswer write_if_guarded(Store *store, Task *task, StockItem *items, int count)
{
    return update_all(store, task, items, count, write_row);
}

static StoreAnswer decrement_if_enough(Store *store, Task *task, StockItem *items, int count)
{
    return update_all(store, task, items, count, decrement_row);
}

static StoreAnswer look_for_mark(G_GNUC_UNUSED Store *store, Task *task, int64_t request)
{
    Rows rows = call(task, SQL("SELECT 1 WHERE NOT EXISTS (SELECT FROM requests WHERE id = $1)",
                               NUMBER(request)));
    return answer_from(rows, &(int64_t){0});
}

static StoreAnswer mark(G_GNUC_UNUSED Store *store, Task *task, int64_t request)
{
    Rows rows =
        call(task, SQL("INSERT INTO requests VALUES ($1) ON CONFLICT DO NOTHING", NUMBER(request)));
    return answer_from(rows, &(int64_t){0});
}

static StoreAnswer count(Store *store, Task *supervisor, int64_t *stocks)
{
    for (int shelf = 0; shelf < shelf_count(store->scenario); shelf++)
        if (store_look(store, supervisor, shelf, &stocks[shelf]) != STORE_DONE)
            return STORE_STOPPED;
    return STORE_DONE;
}

static bool add_order(Task *task, int32_t hold, int64_t item)
{
    return call(task, SQL("INSERT INTO orders VALUES ($1, $2)", NUMBER(hold), NUMBER(item))).count;
}

static bool remove_order(Task *task, int32_t hold)
{
    return call(task, SQL("DELETE FROM orders WHERE hold = $1", NUMBER(hold))).status == SQL_DONE;
}

static StoreAnswer count_orders(Task *supervisor, int64_t *orders)
{
    return answer_from(call(supervisor, SQL("SELECT count(*) FROM orders")), orders);
}

static void set_up(Store *store, Task *supervisor)
{
    const Scenario *scenario = store->scenario;
    call(supervisor, SQL("CREATE TABLE orders (hold integer PRIMARY KEY, item integer)"));
    call(supervisor, SQL("CREATE TABLE stock (id integer PRIMARY KEY, quantity integer, "
                         "version bigint, fence bigint)"));
    const char *fill = "INSERT INTO stock SELECT id, $4, 0, 0 FROM "
                       "generate_series($1::integer, $2, $3) id";
    for (int segment = 0; segment < scenario->segments; segment++)
        call(supervisor,
             SQL(fill, NUMBER(segment + 1), NUMBER(shelf_count(scenario)),
                 NUMBER(scenario->segments), NUMBER(shelf_first_stock(scenario, segment))));
    if (scenario->dedupe != DEDUPE_NONE)
        call(supervisor, SQL("CREATE TABLE requests (id bigint PRIMARY KEY)"));
}

const StoreType store_postgres = {
    .name = "postgres",
    .summary = "a row in PostgreSQL, and a row for each order",
    .on_postgres = true,
    .model = &store_postgres_model,
    .set_up = set_up,
    .read = read_stock,
    .overwrite = overwrite,
    .write_if_guarded = write_if_guarded,
    .decrement = decrement,
    .decrement_if_enough = decrement_if_enough,
    .put_back = put_back,
    .look_for_mark = look_for_mark,
    .mark = mark,
    .count = count,
    .add_order = add_order,
    .remove_order = remove_order,
    .count_orders = count_orders,
};
