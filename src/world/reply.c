#include "world/reply.h"

#include <string.h>

const Reply reply_timed_out = {.type = REPLY_TIMED_OUT};
const Reply reply_failed = {.type = REPLY_FAILED};
const Reply reply_stopped = {.type = REPLY_STOPPED};

size_t reply_size_beyond(const Reply *reply)
{
    enum { ALIGNMENT = _Alignof(Reply) };
    if (reply->type != REPLY_ARRAY)
        return reply->text ? (reply->length / ALIGNMENT + 1) * ALIGNMENT : 0;
    size_t size = reply->length * sizeof(Reply);
    for (size_t i = 0; i < reply->length; i++)
        size += reply_size_beyond(&reply->items[i]);
    return size;
}

char *reply_pack(Reply *reply, char *space)
{
    if (reply->type != REPLY_ARRAY) {
        if (!reply->text)
            return space;
        reply->text = memcpy(space, reply->text, reply->length + 1);
        return space + reply_size_beyond(reply);
    }
    if (!reply->length)
        return space;
    Reply *items = memcpy(space, reply->items, reply->length * sizeof(Reply));
    reply->items = items;
    space += reply->length * sizeof(Reply);
    for (size_t i = 0; i < reply->length; i++)
        space = reply_pack(&items[i], space);
    return space;
}

const Reply *reply_keep(KeptReply *kept, const Reply *reply)
{
    size_t size = reply_size_beyond(reply);
    if (size > kept->room) {
        kept->room = 2 * size;
        kept->space = g_realloc(kept->space, kept->room);
    }
    kept->reply = *reply;
    reply_pack(&kept->reply, kept->space);
    return &kept->reply;
}

void kept_reply_clear(KeptReply *kept)
{
    g_free(kept->space);
    *kept = (KeptReply){0};
}
