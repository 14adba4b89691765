#include "traffic/operation.h"

#include <string.h>

// clang-format off
static const Verb verbs[] = {
    {"get", .kind = OP_GET},
    {"set", OP_SET, .value_at = 2, .options_at = 3},
    {"evalsha", .kind = OP_SCRIPT},
    {"del", OP_DELETE, .stride = 1},
    {"expire", OP_EXPIRE, .time_at = 2, .unit = SECOND, .options_at = 3},
    {"pexpire", OP_EXPIRE, .time_at = 2, .unit = MILLISECOND, .options_at = 3},
    {"hget", OP_GET, .member_at = 2},
    {"incr", OP_ADD, .sign = 1},
    {"setex", OP_SET, .value_at = 3, .time_at = 2, .unit = SECOND},
    {"hset", OP_SET_FIELD, .member_at = 2, .value_at = 3},
    {"exists", OP_PROBE, .stride = 1},
    {"eval", .kind = OP_SCRIPT},
    {"mget", OP_GET, .stride = 1},
    {"hgetall", .kind = OP_GET},
    {"hmget", .kind = OP_GET},
    {"hexists", OP_PROBE, .member_at = 2},
    {"hincrby", OP_ADD, .member_at = 2, .value_at = 3, .sign = 1},
    {"pttl", .kind = OP_PROBE},
    {"ttl", .kind = OP_PROBE},
    {"type", .kind = OP_PROBE},
    {"getrange", .kind = OP_PROBE},
    {"zscore", OP_PROBE, .member_at = 2},
    {"zcount", .kind = OP_PROBE},
    {"zcard", .kind = OP_PROBE},
    {"scard", .kind = OP_PROBE},
    {"hlen", .kind = OP_PROBE},
    {"sismember", OP_PROBE, .member_at = 2},
    {"setnx", OP_SET, .value_at = 2, .condition = IF_ABSENT},
    {"psetex", OP_SET, .value_at = 3, .time_at = 2, .unit = MILLISECOND},
    {"getset", OP_SET, .value_at = 2},
    {"mset", OP_SET, .stride = 2, .value_at = 2},
    {"msetnx", OP_SET, .stride = 2, .value_at = 2, .condition = IF_ABSENT},
    {"hmset", OP_SET_FIELD, .member_at = 2, .value_at = 3},
    {"hsetnx", OP_SET_FIELD, .member_at = 2, .value_at = 3, .condition = IF_ABSENT},
    {"decr", OP_ADD, .sign = -1},
    {"incrby", OP_ADD, .value_at = 2, .sign = 1},
    {"decrby", OP_ADD, .value_at = 2, .sign = -1},
    {"zadd", OP_ADD_MEMBER, .member_at = -1},
    {"sadd", OP_ADD_MEMBER, .member_at = -1},
    {"zrem", OP_REMOVE_MEMBER, .member_at = 2},
    {"srem", OP_REMOVE_MEMBER, .member_at = 2},
    {"hdel", OP_REMOVE_MEMBER, .member_at = 2},
    {"expireat", OP_EXPIRE, .time_at = 2, .unit = SECOND, .is_absolute = true, .options_at = 3},
    {"pexpireat", OP_EXPIRE, .time_at = 2, .unit = MILLISECOND, .is_absolute = true, .options_at = 3},
    {"persist", .kind = OP_EXPIRE},
    {"getex", OP_EXPIRE, .options_at = 2},
    {"unlink", OP_DELETE, .stride = 1},
    {"getdel", OP_DELETE, .reads_first = true},
    {"delex", OP_DELETE, .options_at = 2},
    {"delifeq", OP_DELETE, .value_at = 2, .condition = IF_EQUAL},
    {"append", .kind = OP_ALTER},
    {"setrange", .kind = OP_ALTER},
    {"incrbyfloat", .kind = OP_ALTER},
    {"zpopmin", .kind = OP_ALTER},
    {"restore", .kind = OP_ALTER},
    {"rename", OP_ALTER, .stride = 1},
    {"fcall", .kind = OP_SCRIPT},
    {"eval_ro", .kind = OP_SCRIPT},
    {"evalsha_ro", .kind = OP_SCRIPT},
    {"fcall_ro", .kind = OP_SCRIPT},
    {"flushdb", .kind = OP_FLUSH},
    {"flushall", OP_FLUSH, .sign = 1},
};

/* The options of SET and its kin. One with a unit takes a time. */
static const Verb options[] = {
    {"nx", .condition = IF_ABSENT},
    {"px", .unit = MILLISECOND},
    {"ex", .unit = SECOND},
    {"xx", .condition = IF_PRESENT},
    {"pxat", .unit = MILLISECOND, .is_absolute = true},
    {"exat", .unit = SECOND, .is_absolute = true},
    {"ifeq", .condition = IF_EQUAL},
    {"keepttl", .sign = -1},
    {"persist", .sign = 1},
    {"get", .condition = IF_ANY},
};
// clang-format on

static const Verb *find(const Verb *rows, size_t count, Bytes name)
{
    char lower[sizeof rows->name] = {0};
    if (name.length >= sizeof lower)
        return NULL;
    for (size_t i = 0; i < name.length; i++)
        lower[i] = (char)(g_ascii_isupper(name.text[i]) ? name.text[i] - 'A' + 'a' : name.text[i]);
    for (const Verb *row = rows; row < rows + count; row++)
        if (memcmp(row->name, lower, sizeof lower) == 0)
            return row;
    return NULL;
}

const Verb *verb_named(Bytes name)
{
    return find(verbs, G_N_ELEMENTS(verbs), name);
}

/* A time that has passed gives a lease below 0. Redis counts from the last whole millisecond. */
static bool read_lease(const Verb *verb, Bytes word, const TrafficCommand *command, Micros *lease)
{
    Micros now = command->at - command->clock_shift;
    int64_t time = 0;
    if (!bytes_to_integer(word, &time))
        return false;
    time = CLAMP(time, -1, FOREVER / 2 / verb->unit) * verb->unit;
    *lease = verb->is_absolute ? time - (now - now % MILLISECOND) : time;
    *lease = *lease > 0 ? MIN(*lease, 100 * LONGEST_DURATION) : -1;
    return true;
}

static bool read_options(const TrafficCommand *command, int first, Operation *operation)
{
    for (int i = first; i < command->count; i++) {
        const Verb *option = find(options, G_N_ELEMENTS(options), command->words[i]);
        if (!option) {
            operation->condition = IF_OTHER;
            continue;
        }
        if ((option->unit || option->condition == IF_EQUAL) && ++i == command->count)
            return false;
        if (option->unit && !read_lease(option, command->words[i], command, &operation->lease))
            return false;
        if (option->sign)
            operation->lease = option->sign > 0 ? FOREVER : 0;
        if (option->condition)
            operation->condition = option->condition;
        if (option->condition == IF_EQUAL)
            operation->expected = command->words[i];
    }
    return true;
}

bool operation_of(const TrafficCommand *command, const Verb *verb, int index, Operation *operation)
{
    const Bytes *words = command->words;
    int skipped = index * verb->stride;
    int last_needed = MAX(MAX(1, verb->value_at), MAX(verb->member_at, verb->time_at));
    if ((index && !verb->stride) || skipped + last_needed >= command->count)
        return false;
    bool drops_expiry = verb->kind == OP_SET || (verb->kind == OP_EXPIRE && !verb->options_at);
    *operation = (Operation){
        .kind = verb->kind,
        .key = words[skipped + 1],
        .condition = verb->condition,
        .lease = drops_expiry ? FOREVER : 0,
        .change = 1,
        .reads_first = verb->reads_first,
        .is_one_of_many = verb->stride && command->count > 1 + verb->stride,
    };
    if (verb->value_at)
        operation->value = operation->expected = words[skipped + verb->value_at];
    if (verb->member_at)
        operation->member = words[verb->member_at > 0 ? verb->member_at : command->count - 1];
    if (verb->kind == OP_ADD && verb->value_at &&
        !bytes_to_integer(operation->value, &operation->change))
        return false;
    operation->change *= verb->sign;
    if (verb->time_at && !read_lease(verb, words[verb->time_at], command, &operation->lease))
        return false;
    if (verb->options_at && !read_options(command, verb->options_at, operation))
        return false;
    return verb->kind != OP_SET || operation->lease >= 0;
}
