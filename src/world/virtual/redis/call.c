#include "world/virtual/redis/call.h"

#include "world/virtual/redis/session.h"

#include <pthread.h>

enum { INDEX_SIZE = 1024, MOST_KEY_MEGABYTES = 512 };

/* Open addressing, and nearly empty. It is written once. */
static const Operation *operation_index[INDEX_SIZE];

static unsigned slot_of(Word name)
{
    const unsigned char *letters = (const unsigned char *)name.text;
    if (name.length < 2)
        return 0;
    /* The low five bits of a letter are the same in both cases. */
    unsigned mix = (letters[0] & 31U) * 149 + (letters[1] & 31U) * 37 +
                   (letters[name.length - 1] & 31U) * 11 + (unsigned)name.length;
    return mix % INDEX_SIZE;
}

static const Operation **find_slot(Word name)
{
    unsigned slot = slot_of(name);
    while (operation_index[slot] && !word_is(name, operation_index[slot]->name))
        slot = (slot + 1) % INDEX_SIZE;
    return &operation_index[slot];
}

static void build_index(void)
{
    const Operation *tables[] = {string_operations, key_operations,   hash_operations,
                                 list_operations,   set_operations,   sorted_set_operations,
                                 stream_operations, pubsub_operations};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Operation *operation = tables[i]; operation->name; operation++)
            *find_slot(word_of(operation->name)) = operation;
}

void call_index_operations(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_index);
}

bool call_prepare(Call *call, Reply *error)
{
    const Operation *operation = call->operation = *find_slot(call->words[0]);
    if (!operation)
        *error = answer_lacking(call, "command", call->words[0].text);
    else if (operation->arity > 0 ? call->count != operation->arity
                                  : call->count < -operation->arity)
        *error = call->from_script
                     ? answer_error("ERR Wrong number of args calling Redis command from script")
                     : answer_wrong_arity(call);
    else
        return true;
    return false;
}

Reply call_run(Call *call)
{
    Reply reply;
    if (!call_prepare(call, &reply))
        return reply;
    if (call->db->pool.held + call->sessions->pool.held > (size_t)MOST_KEY_MEGABYTES << 20) {
        call->fatal = true;
        return answer_errorf(call,
                             "ERR keys and messages use more than the virtual engine's %d MB; look "
                             "for a script that adds data without end",
                             MOST_KEY_MEGABYTES);
    }
    int wanted = call->operation->first_key;
    call->key = wanted == NO_KEY ? NULL : db_find(call->db, call->words[1]);
    if (call->key && wanted != ANY_KEY && (int)call->key->type != wanted)
        return answer_error(WRONG_TYPE);
    return call->operation->handler(call);
}

Key *call_make_key(Call *call)
{
    if (!call->key)
        call->key = db_add(call->db, call->words[1], (KeyType)call->operation->first_key);
    return call->key;
}

bool call_choose_key(Call *call, int word, KeyType type)
{
    bool wanted = !call->ready_key || word_equals(*call->ready_key, call->words[word]);
    call->key = wanted ? db_find(call->db, call->words[word]) : NULL;
    return !call->key || call->key->type == type;
}

void call_drop_empty_key(Call *call)
{
    if (call->key && member_count(call->key) == 0)
        db_remove(call->db, g_steal_pointer(&call->key));
}

bool call_span(const Call *call, int64_t length, Span *span)
{
    int64_t first;
    int64_t last;
    if (!word_to_integer(call->words[2], &first) || !word_to_integer(call->words[3], &last))
        return false;
    first = first < 0 ? MAX(first + length, 0) : first;
    last = last < 0 ? last + length : MIN(last, length - 1);
    *span = first <= last ? (Span){first, last - first + 1} : (Span){0, 0};
    return true;
}

Reply call_add(Call *call, Item *item, int64_t step, const char *not_a_number)
{
    int64_t number = 0;
    if (item->value.text && !word_to_integer(item->value, &number))
        return answer_error(not_a_number);
    if (__builtin_add_overflow(number, step, &number))
        return answer_error("ERR increment or decrement would overflow");
    db_set_value(call->db, item, word_of(integer_text(number).text));
    return answer_integer(number);
}

Reply call_count_members(Call *call)
{
    return answer_integer(member_count(call->key));
}

Reply call_has_member(Call *call)
{
    return answer_integer(member_named(call->key, call->words[2]) != NULL);
}

Reply call_remove_members(Call *call)
{
    int64_t before = member_count(call->key);
    for (int i = 2; i < call->count; i++) {
        const Item *member = member_named(call->key, call->words[i]);
        if (member)
            member_remove_at(call->db, call->key,
                             member_rank(call->key, member->score, member->name), 1);
    }
    int64_t removed = before - member_count(call->key);
    call_drop_empty_key(call);
    return answer_integer(removed);
}

Reply answer_array(Call *call, int64_t count, Reply **items)
{
    *items = pool_take(call->scratch, (size_t)MAX(count, 1) * sizeof(Reply));
    return (Reply){.type = REPLY_ARRAY, .length = (size_t)count, .items = *items};
}

Reply answer_pair(Call *call, Reply first, Reply second)
{
    Reply *items;
    Reply pair = answer_array(call, 2, &items);
    items[0] = first;
    items[1] = second;
    return pair;
}

Reply answer_names(Call *call, Span span)
{
    Reply *items;
    Reply names = answer_array(call, span.count, &items);
    for (int64_t i = 0; i < span.count; i++)
        items[i] = answer_string(call, member_at(call->key, span.first + i)->name);
    return names;
}

Reply answer_errorf(Call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return answer_text(REPLY_ERROR,
                       word_copy(call->scratch, word_of(g_strdelimit(text, "\r\n", ' '))));
}

Reply answer_wrong_arity(Call *call)
{
    return answer_errorf(call, "ERR wrong number of arguments for '%s' command",
                         call->operation->name);
}

Reply answer_lacking(Call *call, const char *kind, const char *name)
{
    call->fatal = true;
    return answer_errorf(call,
                         "ERR the virtual engine's Redis has no %s '%.64s'; if it is spelled "
                         "right, use --engine real",
                         kind, name);
}
