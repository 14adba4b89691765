/* The stock as a row in PostgreSQL, with its fence and version, and a row for each order. */
#include "store/store.h"

#include "world/sql.h"

#define NUMBER(value) integer_text(value).text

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
    world_fail(task, "a row of the sale's has vanished from PostgreSQL; did somebody delete it?");
    return STORE_STOPPED;
}

static StoreAnswer read_stock(G_GNUC_UNUSED Store *store, Task *task, Guard *guard, int64_t *stock)
{
    Rows rows = guard->kind == GUARD_FENCE
                    ? call(task, SQL("UPDATE stock SET fence = greatest(fence, $1) "
                                     "RETURNING quantity, version",
                                     NUMBER(guard->token)))
                    : call(task, SQL("SELECT quantity, version FROM stock"));
    guard->version = rows.first[1];
    return number_from(task, rows, stock);
}

static StoreAnswer write_stock(G_GNUC_UNUSED Store *store, Task *task, const Guard *guard,
                               int64_t stock)
{
    int64_t unused = 0;
    if (guard->kind == GUARD_NONE)
        return number_from(task, call(task, SQL("UPDATE stock SET quantity = $1", NUMBER(stock))),
                           &unused);
    int64_t token = guard->kind == GUARD_FENCE ? guard->token : 0;
    /* Under a fence the version counts only compensations, or it would hide a repeated token. */
    return answer_from(call(task, SQL("UPDATE stock SET quantity = $1, version = version + $4 "
                                      "WHERE version = $2 AND fence <= $3",
                                      NUMBER(stock), NUMBER(guard->version), NUMBER(token),
                                      NUMBER(guard->kind == GUARD_VERSION))),
                       &unused);
}

static StoreAnswer decrement(G_GNUC_UNUSED Store *store, Task *task, int64_t *stock)
{
    Rows rows = call(task, SQL("UPDATE stock SET quantity = quantity - 1 RETURNING quantity"));
    return number_from(task, rows, stock);
}

static StoreAnswer decrement_if_any(G_GNUC_UNUSED Store *store, Task *task, int64_t *stock)
{
    Rows rows = call(task, SQL("UPDATE stock SET quantity = quantity - 1 WHERE quantity > 0 "
                               "RETURNING quantity"));
    return answer_from(rows, stock);
}

static StoreAnswer put_back(G_GNUC_UNUSED Store *store, Task *task, int64_t *stock)
{
    Rows rows = call(task, SQL("UPDATE stock SET quantity = quantity + 1, version = version + 1 "
                               "RETURNING quantity"));
    return number_from(task, rows, stock);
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

static void set_up(G_GNUC_UNUSED Store *store, Task *supervisor, int64_t stock)
{
    call(supervisor, SQL("CREATE TABLE orders (hold integer PRIMARY KEY, item integer)"));
    call(supervisor, SQL("CREATE TABLE stock (id integer PRIMARY KEY, quantity integer, "
                         "version bigint, fence bigint)"));
    call(supervisor, SQL("INSERT INTO stock VALUES (1, $1, 0, 0)", NUMBER(stock)));
}

const StoreType store_postgres = {
    .name = "postgres",
    .summary = "a row in PostgreSQL, and a row for each order",
    .on_postgres = true,
    .model = &store_postgres_model,
    .set_up = set_up,
    .read = read_stock,
    .write = write_stock,
    .decrement = decrement,
    .decrement_if_any = decrement_if_any,
    .put_back = put_back,
    .count = store_look,
    .add_order = add_order,
    .remove_order = remove_order,
    .count_orders = count_orders,
};
