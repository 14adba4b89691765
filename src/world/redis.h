/* Commands to a Redis server, real or modelled, and their replies. */
#pragma once

#include "base/duration.h"
#include "base/embedded.h"

typedef struct Task Task; /* a thread, or a coroutine */

/* Lua text. Its address identifies it, so it must outlive every world that runs it. */
typedef TextFile Script;

typedef struct Command {
    const char *const *words; /* of a script: its KEYS, then its ARGV */
    int word_count;
    const Script *script;
    int key_count;
    const struct Command *const *steps; /* if any: sent as MULTI, the steps, EXEC, in one trip */
    int step_count;
    Micros blocks_for; /* how long the server may rightly hold the reply back, as BLPOP does */
    const char *const *shown; /* its words in a trace, if some may be secret; or NULL */
} Command;

#define COUNT_OF(type, ...) ((int)(sizeof(type[]){__VA_ARGS__} / sizeof(type)))
#define WORDS(...)                                                                                 \
    .words = (const char *const[]){__VA_ARGS__}, .word_count = COUNT_OF(const char *, __VA_ARGS__)

/* Each lives until the end of the enclosing block. */
#define COMMAND(...) (&(const Command){WORDS(__VA_ARGS__)})
#define BLOCKING(longest, ...) (&(const Command){WORDS(__VA_ARGS__), .blocks_for = (longest)})
#define EVAL(lua, keys, ...)                                                                       \
    (&(const Command){WORDS(__VA_ARGS__), .script = (lua), .key_count = (keys)})
#define TRANSACTION(...)                                                                           \
    (&(const Command){.steps = (const Command *const[]){__VA_ARGS__},                              \
                      .step_count = COUNT_OF(const Command *, __VA_ARGS__)})

typedef enum {
    REPLY_NIL,
    REPLY_INTEGER,
    REPLY_STRING,
    REPLY_STATUS,
    REPLY_ARRAY,
    REPLY_ERROR,     /* never reaches a buyer: it ends the sale, with its text as the cause */
    REPLY_TIMED_OUT, /* no message came by the deadline, or no reply by command_timeout */
    REPLY_FAILED,    /* a fault of the scenario cut the connection */
    REPLY_STOPPED,   /* the sale is ending */
} ReplyType;

typedef struct Reply {
    ReplyType type;
    int64_t integer;
    const char *text; /* ends in NUL, beyond its length */
    size_t length;    /* of text, or of items */
    const struct Reply *items;
} Reply;

static inline bool reply_arrived(const Reply *reply)
{
    return reply->type < REPLY_ERROR;
}

/* The number that an integer or a string holds; 0 for any other reply. */
static inline int64_t reply_number(const Reply *reply)
{
    if (reply->type == REPLY_STRING)
        return g_ascii_strtoll(reply->text, NULL, 10);
    return reply->type == REPLY_INTEGER ? reply->integer : 0;
}

/* ---- Calls. A role is one of world.h's. ---- */

/* Connects ahead of time; a command does so when it must. A task's connections end with it. */
void redis_connect(Task *task, int role);
void redis_disconnect(Task *task, int role);

/* A reply is never NULL, and is borrowed until the task's next blocking call. */
const Reply *redis_call(Task *task, int role, const Command *command);

/* The two halves of a call, to ask several servers at once. The command must outlive the reply. */
void redis_send(Task *task, int role, const Command *command);
const Reply *redis_receive(Task *task, int role);

/* The next message on ROLE_SUBSCRIBER. */
const Reply *redis_await_message(Task *task, Micros deadline);
