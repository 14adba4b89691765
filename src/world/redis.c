/* A command's way to its server and back, as far as it is the same in both worlds. */
#include "world/driver.h"

void redis_connect(Task *task, int role)
{
    if (!task_is_stopped(task))
        task->world->driver->connect(task, role);
}

void redis_disconnect(Task *task, int role)
{
    task->world->driver->disconnect(task, role);
}

void redis_send(Task *task, int role, const Command *command)
{
    bool is_to_lock = role != ROLE_STOCK;
    bool fails = task_is_stopped(task) || (is_to_lock && task_is_out(task, OUTAGE_DISCONNECT));
    task->sent[role - ROLE_STOCK] = fails ? NULL : command;
    if (task->world->trace && (fails || command->blocks_for) && !task_is_stopped(task))
        trace_command(task, role, command, fails ? &reply_failed : NULL);
    if (fails)
        return;
    task->lock_round_trips += is_to_lock;
    if (is_to_lock && task_is_out(task, OUTAGE_PARTITION))
        task->held_roles |= 1U << (role - ROLE_STOCK);
    else
        task->world->driver->send(task, role, command);
}

/* Redis knows a script by its digest, or as "user_script"; its author knows it by its file. */
static void fail_in_script(Task *task, const Script *script, const char *cause)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "(?: script: [0-9a-f]{40}, on )?@?user_script:([0-9]+)(?:: |\\.)?", cause, G_REGEX_RAW, 0);
    g_autoptr(GString) rest = g_string_new(NULL);
    const char *line = NULL;
    for (int i = 0; parts[i]; i++) {
        if (i % 2)
            line = parts[i];
        else
            g_string_append(rest, parts[i]);
    }
    world_fail(task, "%s%s%s failed: %s", script->path, line ? ":" : "", line ? line : "",
               rest->str);
}

static void fail_on_error(Task *task, int role, const Command *command, const char *error_text)
{
    const Driver *driver = task->world->driver;
    g_autofree char *cause = driver->explain ? driver->explain(task, role, error_text) : NULL;
    /* What ends a whole transaction early is its script, if it has one. */
    const Script *script = command->script;
    for (int i = 0; i < command->step_count && !script; i++)
        script = command->steps[i]->script;
    if (script)
        fail_in_script(task, script, cause ? cause : error_text);
    else
        world_fail(task, "%s failed: %s", command->steps ? "MULTI" : command->words[0],
                   cause ? cause : error_text);
}

/* Looks at the lock's key on both sides of the command, in one step, to tell what it did. */
static LateEffect deliver_late(Task *task, int role, const Command *command, const char *key)
{
    int count = MAX(command->step_count, 1);
    g_autofree const Command **steps = g_new(const Command *, count + 2);
    steps[0] = steps[count + 1] = COMMAND("EXISTS", key);
    for (int i = 0; i < count; i++)
        steps[i + 1] = command->steps ? command->steps[i] : command;
    const Reply *reply =
        redis_call(task, role, &(Command){.steps = steps, .step_count = count + 2});
    if (reply->type != REPLY_ARRAY || reply->items[0].integer == reply->items[count + 1].integer)
        return LATE_OTHER;
    return reply->items[0].integer ? LATE_REMOVED_KEY : LATE_CREATED_KEY;
}

/* Commands that were sent together wait together. They go on when the partition ends. */
static void await_held_commands(Task *task)
{
    Io io = network_await_healing(task);
    for (int role = ROLE_SUBSCRIBER; role < task->world->needs.lock_nodes; role++) {
        const Command **command = &task->sent[role - ROLE_STOCK];
        if (!(task->held_roles >> (role - ROLE_STOCK) & 1))
            continue;
        if (io == IO_OK) {
            task->world->driver->send(task, role, *command);
            continue;
        }
        if (io == IO_TIMED_OUT && task->world->trace)
            trace_command(task, role, *command, &reply_timed_out);
        /* A subscription ends with its connection, so a late one does nothing. */
        if (io == IO_TIMED_OUT && role != ROLE_SUBSCRIBER)
            network_send_late(task, role, *command, deliver_late);
        *command = NULL;
    }
    task->held_roles = 0;
}

/* A partition that began while the command was on its way holds the reply. */
static const Reply *await_held_reply(Task *task, const Reply *reply)
{
    reply = reply_keep(&task->held_reply, reply);
    Io io = network_await_healing(task);
    return io == IO_OK ? reply : io == IO_STOPPED ? &reply_stopped : &reply_timed_out;
}

const Reply *redis_receive(Task *task, int role)
{
    if (task->held_roles >> (role - ROLE_STOCK) & 1)
        await_held_commands(task);
    const Command *command = task->sent[role - ROLE_STOCK];
    if (!command)
        return task_is_stopped(task) ? &reply_stopped : &reply_failed;

    const Reply *reply = task->world->driver->receive(task, role, command);
    if (role != ROLE_STOCK && task_is_out(task, OUTAGE_PARTITION))
        reply = await_held_reply(task, reply);
    if (task->world->trace)
        trace_command(task, role, command, reply);
    if (reply->type == REPLY_ERROR) {
        fail_on_error(task, role, command, reply->text);
        return &reply_stopped;
    }
    /* EXEC reports a step's error inside its own reply. */
    for (size_t i = 0; command->steps && reply->type == REPLY_ARRAY && i < reply->length; i++) {
        if (reply->items[i].type == REPLY_ERROR) {
            fail_on_error(task, role, command->steps[i], reply->items[i].text);
            return &reply_stopped;
        }
    }
    return reply;
}

const Reply *redis_call(Task *task, int role, const Command *command)
{
    redis_send(task, role, command);
    return redis_receive(task, role);
}

const Reply *redis_await_message(Task *task, Micros deadline)
{
    if (task_is_stopped(task))
        return &reply_stopped;
    const Reply *message = task->world->driver->await_message(task, deadline);
    if (task->world->trace)
        trace_message(task, message);
    return message;
}
