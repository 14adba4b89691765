/* Commands on a key of any type, and on the server itself. */
#include "world/virtual/redis/expiry.h"
#include "world/virtual/redis/session.h"

static Reply del(Call *call)
{
    int64_t removed = 0;
    for (int i = 1; i < call->count; i++) {
        Key *key = db_find(call->db, call->words[i]);
        if (key)
            db_remove(call->db, key);
        removed += key != NULL;
    }
    return answer_integer(removed);
}

static Reply exists(Call *call)
{
    int64_t found = 0;
    for (int i = 1; i < call->count; i++)
        found += db_find(call->db, call->words[i]) != NULL;
    return answer_integer(found);
}

static Reply type(Call *call)
{
    static const char *const names[] = {"none", "string", "hash", "list", "set", "zset", "stream"};
    return answer_text(REPLY_STATUS, word_of(names[call->key ? call->key->type : 0]));
}

enum { REPLACES, ONLY_IF_FREE };

static Reply rename_key(Call *call)
{
    if (!call->key)
        return answer_error(NO_SUCH_KEY);
    bool only_if_free = call->operation->variant == ONLY_IF_FREE;
    Key *target = db_find(call->db, call->words[2]);
    bool moves = target != call->key && !(target && only_if_free);
    if (moves) {
        if (target)
            db_remove(call->db, target);
        db_rename(call->db, call->key, call->words[2]);
        sessions_signal(call->sessions, call->words[2]);
    }
    return only_if_free ? answer_integer(moves) : answer_ok();
}

static Reply expire(Call *call)
{
    bool nx = false;
    bool xx = false;
    bool gt = false;
    bool lt = false;
    for (int i = 3; i < call->count; i++) {
        Word option = call->words[i];
        bool *flag = word_is(option, "nx")   ? &nx
                     : word_is(option, "xx") ? &xx
                     : word_is(option, "gt") ? &gt
                     : word_is(option, "lt") ? &lt
                                             : NULL;
        if (!flag)
            return answer_errorf(call, "ERR Unsupported option %s", option.text);
        *flag = true;
    }
    if (nx && (xx || gt || lt))
        return answer_error("ERR NX and XX, GT or LT options at the same time are not compatible");
    if (gt && lt)
        return answer_error("ERR GT and LT options at the same time are not compatible");

    int64_t expires_ms;
    if (!word_to_integer(call->words[2], &expires_ms))
        return answer_error(NOT_AN_INTEGER);
    if (!expiry_moment(call->db, expires_ms, call->operation->variant, &expires_ms))
        return answer_invalid_expiry(call);
    Key *key = call->key;
    if (!key || (key->expires_ms == NO_EXPIRY ? xx : nx))
        return answer_integer(0);
    call->db->activity.clock_reads += gt || lt;
    if ((gt && expires_ms <= key->expires_ms) || (lt && expires_ms >= key->expires_ms))
        return answer_integer(0);
    if (expires_ms <= db_now_ms(call->db))
        db_remove(call->db, key);
    else
        db_set_expiry(call->db, key, expires_ms);
    return answer_integer(1);
}

static Reply persist(Call *call)
{
    bool expires = call->key && call->key->expires_ms != NO_EXPIRY;
    if (expires)
        db_set_expiry(call->db, call->key, NO_EXPIRY);
    return answer_integer(expires);
}

static Reply time_to_live(Call *call)
{
    if (!call->key || call->key->expires_ms == NO_EXPIRY)
        return answer_integer(call->key ? -1 : -2);
    int form = call->operation->variant;
    int64_t ms = call->key->expires_ms;
    if (!(form & SINCE_1970)) {
        ms -= db_now_ms(call->db);
        call->db->activity.clock_reads++;
    }
    return answer_integer(form & IN_SECONDS ? ms / 1000 + (ms % 1000 >= 500) : ms);
}

static Reply server_time(Call *call)
{
    call->db->activity.clock_reads++;
    call->db->activity.free_inputs++;
    Reply seconds = answer_string(call, word_of(integer_text(call->db->now / SECOND).text));
    Reply micros = answer_string(call, word_of(integer_text(call->db->now % SECOND).text));
    return answer_pair(call, seconds, micros);
}

static Reply ping(Call *call)
{
    if (call->count > 2)
        return answer_wrong_arity(call);
    return call->count == 2 ? answer_string(call, call->words[1])
                            : answer_text(REPLY_STATUS, word_of("PONG"));
}

const Operation key_operations[] = {
    {"del", del, -2, NO_KEY, 0},
    {"unlink", del, -2, NO_KEY, 0},
    {"exists", exists, -2, NO_KEY, 0},
    {"type", type, 2, ANY_KEY, 0},
    {"rename", rename_key, 3, ANY_KEY, REPLACES},
    {"renamenx", rename_key, 3, ANY_KEY, ONLY_IF_FREE},
    {"pexpire", expire, -3, ANY_KEY, 0},
    {"expire", expire, -3, ANY_KEY, IN_SECONDS},
    {"pexpireat", expire, -3, ANY_KEY, SINCE_1970},
    {"expireat", expire, -3, ANY_KEY, SINCE_1970 | IN_SECONDS},
    {"persist", persist, 2, ANY_KEY, 0},
    {"pttl", time_to_live, 2, ANY_KEY, 0},
    {"ttl", time_to_live, 2, ANY_KEY, IN_SECONDS},
    {"pexpiretime", time_to_live, 2, ANY_KEY, SINCE_1970},
    {"expiretime", time_to_live, 2, ANY_KEY, SINCE_1970 | IN_SECONDS},
    {"time", server_time, 1, NO_KEY, 0},
    {"ping", ping, -1, NO_KEY, 0},
    {"echo", ping, 2, NO_KEY, 0},
    {0},
};
