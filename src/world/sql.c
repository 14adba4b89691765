/* A statement's way to the driver. */
#include "world/driver.h"

static void trace(Task *task, Role role, const Command *statement, Rows rows)
{
    g_autoptr(GString) request = g_string_new(statement->words[0]);
    for (int i = 1; i < statement->word_count; i++)
        g_string_replace(request, label_printf("$%d", i).text, statement->words[i], 0);
    Label reply = rows.status == SQL_FAILED      ? (Label){"(no answer: the connection is cut)"}
                  : rows.status == SQL_TIMED_OUT ? (Label){"(timed out)"}
                  : rows.status == SQL_ABORTED   ? (Label){"(deadlock detected)"}
                  : rows.columns
                      ? integer_text(rows.first[0])
                      : label_printf("(%d row%s)", (int)rows.count, rows.count == 1 ? "" : "s");
    trace_statement(task, role == ROLE_STOCK, request->str, reply.text);
}

static LateEffect deliver_late(Task *task, int role, const Command *statement,
                               G_GNUC_UNUSED const char *key)
{
    sql_call(task, role, statement);
    return LATE_OTHER;
}

static Rows run(Task *task, Role role, const Command *statement, Micros deadline)
{
    if (task_is_stopped(task))
        return (Rows){.status = SQL_STOPPED};
    Rows rows = {.status = SQL_FAILED};
    if (role != ROLE_LOCK || !task_is_out(task, OUTAGE_DISCONNECT)) {
        task->lock_round_trips += role == ROLE_LOCK;
        Io io = role == ROLE_LOCK ? network_await_healing(task) : IO_OK;
        if (io == IO_OK)
            rows = task->world->driver->sql->run(task, statement, deadline);
        else if (io == IO_TIMED_OUT)
            network_send_late(task, role, statement, deliver_late);
        else
            rows.status = SQL_STOPPED;
    }
    if (task->world->trace && rows.status != SQL_STOPPED)
        trace(task, role, statement, rows);
    return rows;
}

void sql_connect(Task *buyer)
{
    if (!task_is_stopped(buyer))
        buyer->world->driver->sql->connect(buyer);
}

Rows sql_call(Task *task, Role role, const Command *statement)
{
    return run(task, role, statement, 0);
}

Rows sql_await(Task *buyer, const char *statement, Micros deadline)
{
    return run(buyer, ROLE_LOCK, SQL(statement), MAX(deadline, 1));
}

bool sql_borrow(Task *buyer, Micros deadline)
{
    sql_drop_connection(buyer);
    return buyer->world->driver->sql->borrow(buyer, deadline);
}

void sql_give_back(Task *buyer)
{
    buyer->world->driver->sql->give_back(buyer);
}

void sql_drop_connection(Task *buyer)
{
    buyer->world->driver->sql->drop_connection(buyer);
}
