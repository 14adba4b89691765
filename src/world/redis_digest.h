/* Commands and replies as values of a digest's item. */
#pragma once

#include "base/digest.h"
#include "world/redis.h"

void digest_add_command(Digest *digest, const Command *command);
void digest_add_reply(Digest *digest, const Reply *reply);
