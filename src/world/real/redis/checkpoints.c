#include "world/real/redis/checkpoints.h"

extern const Script world_real_redis_copy_keys_lua, world_real_redis_restore_keys_lua;

#define NO_KEYS "[]"

typedef struct {
    char *digest;
    int64_t expiry_ms;  /* 0 for never */
    GRefString *before; /* the last copy without this value */
    KeyChange change;   /* since the copy before the latest */
} KeyState;

struct Checkpoints {
    Connection *connection;
    char *glob;
    GRefString *latest;
    int64_t taken_ms;
    GHashTable *keys, *earlier_keys; /* a KeyState for each name in the last two copies */
};

static void key_state_free(void *context)
{
    KeyState *state = context;
    g_free(state->digest);
    g_ref_string_release(state->before);
    g_free(state);
}

static GHashTable *key_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, key_state_free);
}

Checkpoints *checkpoints_new(Connection *connection, const char *glob)
{
    Checkpoints *checkpoints = g_new(Checkpoints, 1);
    *checkpoints = (Checkpoints){connection, g_strdup(glob),  g_ref_string_new(NO_KEYS),
                                 0,          key_table_new(), key_table_new()};
    return checkpoints;
}

void checkpoints_free(Checkpoints *checkpoints)
{
    g_hash_table_unref(checkpoints->keys);
    g_hash_table_unref(checkpoints->earlier_keys);
    g_ref_string_release(checkpoints->latest);
    g_free(checkpoints->glob);
    g_free(checkpoints);
}

static bool has_expired(const KeyState *state, int64_t now_ms)
{
    return state->expiry_ms && state->expiry_ms <= now_ms;
}

/* A key that has expired and been set again has a later expiry, even if its value is the same. */
static KeyState *key_state_new(const Checkpoints *checkpoints, const Reply *fields, int64_t now_ms)
{
    const KeyState *old = g_hash_table_lookup(checkpoints->keys, fields[0].text);
    const char *digest = fields[1].text;
    int64_t expiry_ms = fields[2].integer;
    bool ends_later = old && old->expiry_ms && old->expiry_ms + 1 < expiry_ms;
    bool is_new = !old || (has_expired(old, now_ms) && ends_later);
    bool has_changed = is_new || !g_str_equal(old->digest, digest);
    KeyChange change = is_new ? KEY_CREATED : ends_later && !has_changed ? KEY_EXTENDED : KEY_KEPT;
    KeyState *state = g_new(KeyState, 1);
    *state =
        (KeyState){g_strdup(digest), expiry_ms,
                   g_ref_string_acquire(has_changed ? checkpoints->latest : old->before), change};
    return state;
}

/* Redis reads every ready connection before it answers any, so a PING waits for them all. */
LinkStatus checkpoints_take(Checkpoints *checkpoints)
{
    Connection *connection = checkpoints->connection;
    LinkStatus status = connection_ask(connection, COMMAND("PING"));
    if (status == LINK_OK)
        status =
            connection_ask(connection, EVAL(&world_real_redis_copy_keys_lua, 0, checkpoints->glob));
    if (status != LINK_OK)
        return status;

    const Reply *now = &connection->reply.items[0], *copy = now + 1, *listed = now + 2;
    GHashTable *keys = key_table_new();
    for (size_t i = 0; i < listed->length; i++) {
        const Reply *fields = listed->items[i].items;
        g_hash_table_insert(keys, g_strdup(fields[0].text),
                            key_state_new(checkpoints, fields, now->integer));
    }
    g_hash_table_unref(checkpoints->earlier_keys);
    checkpoints->earlier_keys = checkpoints->keys;
    checkpoints->keys = keys;
    checkpoints->taken_ms = now->integer;
    g_ref_string_release(checkpoints->latest);
    checkpoints->latest = g_ref_string_new(copy->text);
    return LINK_OK;
}

static gboolean has_name(void *key, G_GNUC_UNUSED void *state, void *name)
{
    return g_str_has_suffix(key, name);
}

KeyChange checkpoints_last_change(const Checkpoints *checkpoints, const char *name)
{
    const KeyState *now = g_hash_table_find(checkpoints->keys, has_name, (void *)name);
    if (now)
        return now->change;
    const KeyState *old = g_hash_table_find(checkpoints->earlier_keys, has_name, (void *)name);
    return old && !has_expired(old, checkpoints->taken_ms + 1) ? KEY_REMOVED : KEY_ABSENT;
}

char *checkpoints_before_value(const Checkpoints *checkpoints, const char *name)
{
    const KeyState *state = g_hash_table_find(checkpoints->keys, has_name, (void *)name);
    return g_strdup(state ? state->before : checkpoints->latest);
}

LinkStatus checkpoints_fail_over(Connection *connection, const char *glob, const char *copy)
{
    LinkStatus status = connection_ask(
        connection,
        TRANSACTION(COMMAND("CLIENT", "KILL", "TYPE", "normal"),
                    COMMAND("CLIENT", "KILL", "TYPE", "pubsub"),
                    EVAL(&world_real_redis_restore_keys_lua, 0, glob, copy ? copy : NO_KEYS),
                    COMMAND("SCRIPT", "FLUSH")));
    for (size_t i = 0; status == LINK_OK && i < connection->reply.length; i++) {
        const Reply *step = &connection->reply.items[i];
        if (step->type == REPLY_ERROR)
            return link_break(&connection->link, "cannot fail over: %s", step->text);
    }
    return status;
}
