#include "world/redis_digest.h"

#include <string.h>

void digest_add_command(Digest *digest, const Command *command)
{
    digest_add(digest, (int64_t)(intptr_t)command->script);
    /* The last word of a command that blocks is a time, which must be rounded as the others are. */
    bool has_timeout = command->blocks_for > 0 && command->blocks_for < FOREVER;
    if (has_timeout)
        digest_add_moment(digest, digest->now + command->blocks_for);
    for (int i = 0; i < command->word_count - has_timeout; i++)
        digest_add_text(digest, command->words[i], strlen(command->words[i]));
    for (int i = 0; i < command->step_count; i++)
        digest_add_command(digest, command->steps[i]);
}

void digest_add_reply(Digest *digest, const Reply *reply)
{
    digest_add(digest, reply->type);
    if (reply->type == REPLY_INTEGER)
        digest_add_number(digest, reply->integer);
    else if (reply->type == REPLY_STRING)
        digest_add_text(digest, reply->text, reply->length);
    for (size_t i = 0; reply->type == REPLY_ARRAY && i < reply->length; i++)
        digest_add_reply(digest, &reply->items[i]);
}
