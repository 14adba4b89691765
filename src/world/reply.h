/* The replies that no server sends, and copies of those that one does. */
#pragma once

#include "world/redis.h"

extern const Reply reply_timed_out, reply_failed, reply_stopped;

/* The bytes that a reply points to: its text, or its items and all that they point to. */
size_t reply_size_beyond(const Reply *reply);

/* Moves what a reply points to into `space`, and gives the space that is left. */
char *reply_pack(Reply *reply, char *space);

/* A reply that outlives the one it was copied from. Zeroed, it is ready. */
typedef struct {
    Reply reply;
    char *space;
    size_t room;
} KeptReply;

/* The copy is valid until `kept` is used again. */
const Reply *reply_keep(KeptReply *kept, const Reply *reply);
void kept_reply_clear(KeptReply *kept);
