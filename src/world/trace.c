/*
 * A buyer's first refusal is shown. A later poll that gets the same answers is only counted, and
 * the count is shown before the buyer's next line.
 */
#include "world/driver.h"

#include <string.h>

enum {
    LINES_TO_WAKE_READER = 4096,
    MOST_LINES_WAITING = 500000,
    MOST_STEPS_IN_POLL = 3 * MOST_NODES,
    LONGEST_TEXT = 400,
};

typedef struct QueuedLine {
    TraceLine line;
    struct QueuedLine *next;
} QueuedLine;

struct Trace {
    _Atomic(QueuedLine *) newest;
    atomic_int_fast64_t waiting, dropped;
    atomic_bool doors_are_open;
    Task *supervisor;
    char *key_prefix;
    /* Only the supervisor uses these. */
    GQueue unread;
    TraceReader *reader;
    void *context;
};

struct Folding {
    guint answers[MOST_STEPS_IN_POLL]; /* a hash for each step of the last poll */
    int steps;                         /* of this poll, so far */
    bool is_retry, in_attempt;
    bool is_repeat; /* this poll has been the same as the last, so far */
    int64_t futile_polls;
};

/* ---- The queue ---- */

static void enqueue(Task *task, TraceLine line)
{
    Trace *trace = task->world->trace;
    if (trace->waiting >= MOST_LINES_WAITING) {
        trace->dropped++;
        g_free(line.request);
        g_free(line.reply);
        return;
    }
    line.at = trace->doors_are_open ? task_now(task) : 0;
    line.buyer = task->buyer;
    line.is_supervisor = task->is_supervisor;
    QueuedLine *queued = g_new(QueuedLine, 1);
    *queued = (QueuedLine){line, trace->newest};
    while (!atomic_compare_exchange_weak(&trace->newest, &queued->next, queued))
        continue;
    if (++trace->waiting % LINES_TO_WAKE_READER == 0 && !task->is_supervisor)
        task->world->driver->wake(trace->supervisor);
}

void trace_start(Task *supervisor, TraceReader *reader, void *context)
{
    Trace *trace = g_new0(Trace, 1);
    trace->supervisor = supervisor;
    trace->reader = reader;
    trace->context = context;
    supervisor->world->trace = trace;
}

void trace_doors_open(Task *supervisor)
{
    supervisor->world->trace->doors_are_open = true;
}

void trace_read(Task *supervisor, Micros until)
{
    Trace *trace = supervisor->world->trace;
    if (!trace)
        return;
    GList *last_unread = trace->unread.tail;
    for (QueuedLine *queued = atomic_exchange(&trace->newest, NULL); queued; queued = queued->next)
        g_queue_insert_after(&trace->unread, last_unread, queued);

    for (QueuedLine *queued;
         (queued = g_queue_peek_head(&trace->unread)) && queued->line.at <= until;) {
        trace->reader(trace->context, &queued->line);
        g_free(queued->line.request);
        g_free(queued->line.reply);
        g_free(g_queue_pop_head(&trace->unread));
        trace->waiting--;
    }
    int64_t dropped = g_queue_is_empty(&trace->unread) ? atomic_exchange(&trace->dropped, 0) : 0;
    if (dropped)
        trace->reader(trace->context, &(TraceLine){.lines_dropped = dropped});
}

void trace_end(Task *supervisor)
{
    trace_read(supervisor, FOREVER);
    Trace *trace = g_steal_pointer(&supervisor->world->trace);
    if (trace)
        g_free(trace->key_prefix);
    g_free(trace);
}

/* ---- Futile polls ---- */

static void unfold(Task *task)
{
    Folding *folding = task->folding;
    if (folding && folding->futile_polls) {
        enqueue(task, (TraceLine){.futile_polls = folding->futile_polls});
        folding->futile_polls = 0;
    }
}

/* Whether this step of a poll tells nothing new. */
static bool folds(Task *task, guint answer, bool sees_stock_left)
{
    Folding *folding = task->folding;
    if (!folding)
        return false;
    if (!folding->in_attempt)
        return folding->is_repeat && sees_stock_left;
    guint *last = &folding->answers[folding->steps++ % MOST_STEPS_IN_POLL];
    folding->is_repeat &= *last == answer;
    *last = answer;
    return folding->is_repeat;
}

void trace_attempt_begins(Task *task)
{
    if (!task->folding)
        task->folding = g_new0(Folding, 1);
    Folding *folding = task->folding;
    /* A poll that a chooser asked for is a step of its schedule, and is shown. */
    folding->is_repeat = folding->is_retry && !task->world->chooser;
    folding->is_retry = false;
    folding->in_attempt = true;
    folding->steps = 0;
}

void trace_attempt_ends(Task *task)
{
    Folding *folding = task->folding;
    folding->in_attempt = false;
    /* With no steps, the lock is another program's, and we cannot see how it answered. */
    folding->is_repeat &= folding->steps > 0;
    folding->futile_polls += folding->is_repeat;
}

void trace_retried(Task *task, int64_t skipped)
{
    task->folding->is_retry = true;
    task->folding->futile_polls += skipped;
}

void trace_task_ends(Task *task)
{
    unfold(task);
    g_clear_pointer(&task->folding, g_free);
}

/* ---- Commands and replies as text ---- */

void trace_key(Task *supervisor, const char *full_name, const char *name)
{
    Trace *trace = supervisor->world->trace;
    if (!trace->key_prefix)
        trace->key_prefix = g_strndup(full_name, strlen(full_name) - strlen(name));
}

static void append_word(GString *text, const Trace *trace, const char *word, bool in_quotes)
{
    if (trace->key_prefix && g_str_has_prefix(word, trace->key_prefix))
        word += strlen(trace->key_prefix);
    const char *quote = in_quotes || !*word ? "\"" : "";
    g_string_append_printf(text, "%s%.*s%s%s", quote, LONGEST_TEXT, word,
                           strnlen(word, LONGEST_TEXT + 1) > LONGEST_TEXT ? "..." : "", quote);
}

static void append_command(GString *text, const Trace *trace, const Command *command)
{
    g_string_append(text, command->steps ? "MULTI; " : "");
    for (int i = 0; command->steps && i < command->step_count; i++) {
        append_command(text, trace, command->steps[i]);
        g_string_append(text, i + 1 < command->step_count ? "; " : "; EXEC");
    }
    if (command->script)
        g_string_append_printf(text, "EVAL %s %d", command->script->path, command->key_count);
    for (int i = 0; i < command->word_count; i++) {
        g_string_append(text, i || command->script ? " " : "");
        append_word(text, trace, (command->shown ? command->shown : command->words)[i], false);
    }
}

static void append_reply(GString *text, const Trace *trace, const Reply *reply)
{
    static const char *const fixed[REPLY_STOPPED + 1] = {
        [REPLY_NIL] = "nil",
        [REPLY_TIMED_OUT] = "(timed out)",
        [REPLY_FAILED] = "(no answer: the connection is cut)",
    };
    if (fixed[reply->type]) {
        g_string_append(text, fixed[reply->type]);
    } else if (reply->type == REPLY_INTEGER) {
        g_string_append(text, integer_text(reply->integer).text);
    } else if (reply->type == REPLY_ARRAY) {
        g_string_append_c(text, '[');
        size_t i = 0;
        for (; i < reply->length && text->len < LONGEST_TEXT; i++) {
            g_string_append(text, i ? ", " : "");
            append_reply(text, trace, &reply->items[i]);
        }
        g_string_append(text, i < reply->length ? "...]" : "]");
    } else {
        g_string_append(text, reply->type == REPLY_ERROR ? "(error) " : "");
        append_word(text, trace, reply->text, reply->type == REPLY_STRING);
    }
}

static char *reply_text(const Trace *trace, const Reply *reply)
{
    GString *text = g_string_new(NULL);
    append_reply(text, trace, reply);
    return g_string_free(text, FALSE);
}

void trace_command(Task *task, int role, const Command *command, const Reply *reply)
{
    if (reply && reply->type == REPLY_STOPPED)
        return;
    /* Servers refuse with nil or 0, so the type and the number tell a refusal from a grant. */
    int64_t number = reply ? reply_number(reply) : 0;
    guint answer = reply ? 1 + reply->type + 16 * (guint)(number != 0) + 32 * (guint)role : 0;
    if (folds(task, answer, role == ROLE_STOCK && number > 0))
        return;
    unfold(task);
    const Trace *trace = task->world->trace;
    GString *request = g_string_new(NULL);
    if (role >= ROLE_LOCK && task->world->needs.lock_nodes > 1)
        g_string_printf(request, "node %d: ", role + 1);
    append_command(request, trace, command);
    enqueue(task, (TraceLine){.request = g_string_free(request, FALSE),
                              .reply = reply ? reply_text(trace, reply) : NULL});
}

void trace_message(Task *task, const Reply *message)
{
    if (message->type != REPLY_STOPPED)
        enqueue(task, (TraceLine){.request = g_strdup("(listening)"),
                                  .reply = reply_text(task->world->trace, message)});
}

void trace_statement(Task *task, bool on_stock, const char *request, const char *reply)
{
    if (folds(task, g_str_hash(reply), on_stock && g_ascii_strtoll(reply, NULL, 10) > 0))
        return;
    unfold(task);
    enqueue(task, (TraceLine){.request = g_strdup(request), .reply = g_strdup(reply)});
}
