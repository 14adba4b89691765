/* Commands on strings. */
#include "world/virtual/redis/expiry.h"

typedef struct {
    bool nx, xx, get;
    bool keep_ttl, persist;
    const Word *time; /* NULL if none is given */
    int time_form;
} SetOptions;

static int time_form_of(Word option)
{
    return word_is(option, "px")     ? 0
           : word_is(option, "ex")   ? IN_SECONDS
           : word_is(option, "pxat") ? SINCE_1970
           : word_is(option, "exat") ? SINCE_1970 | IN_SECONDS
                                     : -1;
}

static bool read_options(const Call *call, int first, SetOptions *options)
{
    for (int i = first; i < call->count; i++) {
        Word option = call->words[i];
        if (word_is(option, "nx")) {
            options->nx = true;
            continue;
        }
        int form = time_form_of(option);
        if (form >= 0 && i + 1 < call->count && (!options->time || form == options->time_form)) {
            options->time = &call->words[++i];
            options->time_form = form;
        } else if (word_is(option, "xx")) {
            options->xx = true;
        } else if (word_is(option, "get")) {
            options->get = true;
        } else if (word_is(option, "keepttl")) {
            options->keep_ttl = true;
        } else if (word_is(option, "persist")) {
            options->persist = true;
        } else {
            return false;
        }
    }
    return !(options->nx && options->xx) &&
           !(options->time && (options->keep_ttl || options->persist));
}

static bool read_expiry(Call *call, const SetOptions *options, int64_t *expires_ms, Reply *error)
{
    int64_t time;
    *expires_ms = NO_EXPIRY;
    if (!options->time)
        return true;
    if (!word_to_integer(*options->time, &time))
        *error = answer_error(NOT_AN_INTEGER);
    else if (time <= 0 || !expiry_moment(call->db, time, options->time_form, expires_ms))
        *error = answer_invalid_expiry(call);
    else
        return true;
    return false;
}

/* Puts a string in place of `key`, which may be missing or of any type. */
static void store(Db *db, Key *key, Word name, Word value, int64_t expires_ms)
{
    if (key && key->type != KEY_STRING)
        db_remove(db, g_steal_pointer(&key));
    if (!key)
        key = db_add(db, name, KEY_STRING);
    db_set_value(db, &key->item, value);
    db_set_expiry(db, key, expires_ms);
}

static Reply get(Call *call)
{
    return answer_value(call, (Item *)call->key);
}

static Reply set_with(Call *call, Word value, const SetOptions *options)
{
    Reply error;
    int64_t expires_ms;
    if (!read_expiry(call, options, &expires_ms, &error))
        return error;
    Key *key = call->key;
    if (options->get && key && key->type != KEY_STRING)
        return answer_error(WRONG_TYPE);
    Reply old = options->get ? get(call) : answer_nil();
    if (key ? options->nx : options->xx)
        return old;
    store(call->db, key, call->words[1], value,
          key && options->keep_ttl ? key->expires_ms : expires_ms);
    if (options->get)
        return old;
    return answer_ok();
}

static Reply set(Call *call)
{
    SetOptions options = {0};
    if (!read_options(call, 3, &options) || options.persist)
        return answer_error(BAD_SYNTAX);
    return set_with(call, call->words[2], &options);
}

static Reply setnx(Call *call)
{
    Reply reply = set_with(call, call->words[2], &(SetOptions){.nx = true});
    return answer_integer(reply.type != REPLY_NIL);
}

static Reply setex(Call *call)
{
    SetOptions options = {.time = &call->words[2], .time_form = call->operation->variant};
    return set_with(call, call->words[3], &options);
}

static Reply getset(Call *call)
{
    return set_with(call, call->words[2], &(SetOptions){.get = true});
}

static Reply getdel(Call *call)
{
    Reply reply = get(call);
    if (call->key)
        db_remove(call->db, call->key);
    return reply;
}

static Reply getex(Call *call)
{
    SetOptions options = {0};
    if (!read_options(call, 2, &options) || options.nx || options.xx || options.get ||
        options.keep_ttl)
        return answer_error(BAD_SYNTAX);
    Reply reply = get(call);
    int64_t expires_ms;
    if (call->key && call->count > 2 && read_expiry(call, &options, &expires_ms, &reply))
        db_set_expiry(call->db, call->key, expires_ms);
    return reply;
}

static Reply mget(Call *call)
{
    Reply *items;
    Reply values = answer_array(call, call->count - 1, &items);
    for (int i = 1; i < call->count; i++)
        items[i - 1] = call_choose_key(call, i, KEY_STRING) ? get(call) : answer_nil();
    return values;
}

enum { ALWAYS, ONLY_IF_ALL_FREE };

static Reply mset(Call *call)
{
    if (call->count % 2 == 0)
        return answer_wrong_arity(call);
    bool only_if_free = call->operation->variant == ONLY_IF_ALL_FREE;
    for (int i = 1; only_if_free && i < call->count; i += 2)
        if (db_find(call->db, call->words[i]))
            return answer_integer(0);
    for (int i = 1; i < call->count; i += 2)
        store(call->db, db_find(call->db, call->words[i]), call->words[i], call->words[i + 1],
              NO_EXPIRY);
    return only_if_free ? answer_integer(1) : answer_ok();
}

/* Its variant is the sign of the step. */
static Reply increment(Call *call)
{
    int64_t step = 1;
    if (call->count == 3 && !word_to_integer(call->words[2], &step))
        return answer_error(NOT_AN_INTEGER);
    if (__builtin_mul_overflow(step, call->operation->variant, &step))
        return answer_error("ERR decrement would overflow");
    return call_add(call, &call_make_key(call)->item, step, NOT_AN_INTEGER);
}

static Word value_or_empty(const Call *call)
{
    return call->key ? call->key->item.value : word_of("");
}

static Reply length(Call *call)
{
    return answer_integer((int64_t)value_or_empty(call).length);
}

static Reply append(Call *call)
{
    Word head = value_or_empty(call);
    Word tail = call->words[2];
    char *joined = pool_take(call->scratch, head.length + tail.length + 1);
    memcpy(mempcpy(joined, head.text, head.length), tail.text, tail.length + 1);
    db_set_value(call->db, &call_make_key(call)->item, (Word){joined, head.length + tail.length});
    return length(call);
}

static Reply getrange(Call *call)
{
    int64_t first;
    int64_t last;
    if (!word_to_integer(call->words[2], &first) || !word_to_integer(call->words[3], &last))
        return answer_error(NOT_AN_INTEGER);
    Word value = value_or_empty(call);
    int64_t size = (int64_t)value.length;
    /* Unlike a list's, a string's range that ends before its start keeps the first byte. */
    bool backwards = first < 0 && first > last;
    first = first < 0 ? MAX(first + size, 0) : first;
    last = MIN(last < 0 ? MAX(last + size, 0) : last, size - 1);
    if (backwards || first > last)
        return answer_string(call, word_of(""));
    return answer_string(call, (Word){value.text + first, (size_t)(last - first + 1)});
}

const Operation string_operations[] = {
    {"set", set, -3, ANY_KEY, 0},
    {"get", get, 2, KEY_STRING, 0},
    {"setnx", setnx, 3, ANY_KEY, 0},
    {"psetex", setex, 4, ANY_KEY, 0},
    {"setex", setex, 4, ANY_KEY, IN_SECONDS},
    {"getset", getset, 3, KEY_STRING, 0},
    {"getdel", getdel, 2, KEY_STRING, 0},
    {"getex", getex, -2, KEY_STRING, 0},
    {"mget", mget, -2, NO_KEY, 0},
    {"mset", mset, -3, NO_KEY, ALWAYS},
    {"msetnx", mset, -3, NO_KEY, ONLY_IF_ALL_FREE},
    {"incr", increment, 2, KEY_STRING, +1},
    {"incrby", increment, 3, KEY_STRING, +1},
    {"decr", increment, 2, KEY_STRING, -1},
    {"decrby", increment, 3, KEY_STRING, -1},
    {"strlen", length, 2, KEY_STRING, 0},
    {"append", append, 3, KEY_STRING, 0},
    {"getrange", getrange, 4, KEY_STRING, 0},
    {0},
};
