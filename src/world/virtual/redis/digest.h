/* A server's keys as items of a digest. Those that have expired by `now` are left out. */
#pragma once

#include "base/digest.h"
#include "world/virtual/redis/db.h"

void db_digest(const Db *db, int server, Micros now, Digest *digest);

/* Adds to the present item what undoing the changes from that version on would restore. */
void db_digest_changes(const Db *db, uint64_t version, Micros now, Digest *digest);
