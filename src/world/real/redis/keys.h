/* The keys of one sale: named so that they meet no one else's, and removed when it ends. */
#pragma once

#include "world/real/redis/connection.h"

typedef struct {
    char *prefix;
    GPtrArray *named;
} Keys;

/* "flashlock:{unique}:", as a new string. The braces keep a sale in one slot of a cluster. */
char *keys_new_prefix(void);

void keys_init(Keys *keys);
void keys_clear(Keys *keys);

const char *keys_name(Keys *keys, const char *name);

/* Deletes the named keys from one server. */
bool keys_delete(const Keys *keys, Connection *connection);

/* Searches one server for any other key that has the prefix in its name, and deletes those. */
bool keys_sweep(const Keys *keys, Connection *connection);
