#include "world/virtual/inspect.h"

#include "base/list.h"
#include "world/virtual/redis/db.h"
#include "world/virtual/simulator.h"

enum { LONGEST_VALUE = 200, MOST_KEYS = 100 };

static void key_view_clear(void *data)
{
    KeyView *view = data;
    g_free(view->name);
    g_free(view->value);
}

static char *value_of(const Key *key)
{
    GString *text = g_string_new(key->item.value.text);
    for (int64_t rank = 0; rank < member_count(key) && text->len <= LONGEST_VALUE; rank++) {
        const Item *member = member_at(key, rank);
        g_string_append_printf(text, "%s%s", rank ? ", " : "", member->name.text);
        if (member->value.text)
            g_string_append_printf(text, ": %s", member->value.text);
    }
    if (text->len > LONGEST_VALUE)
        g_string_append(g_string_truncate(text, LONGEST_VALUE), "...");
    return g_string_free(text, FALSE);
}

static void add_keys(GArray *views, Simulator *sim, int role)
{
    const Server *server = server_for(sim, role);
    const Dict *keys = &model_db(server->model)->keys;
    int64_t now_ms = (sim->now + server->clock_ahead) / MILLISECOND;
    for (uint32_t i = 0; i < keys->bucket_count && views->len < MOST_KEYS; i++) {
        for (const Item *item = keys->buckets[i]; item; item = item->next_in_bucket) {
            const Key *key = (const Key *)item;
            if (key->expires_ms < now_ms)
                continue;
            int64_t left_ms = key->expires_ms - now_ms;
            KeyView view = {role, g_strndup(item->name.text, LONGEST_VALUE), value_of(key),
                            left_ms > LONGEST_SALE / MILLISECOND ? FOREVER : left_ms * MILLISECOND};
            g_array_append_val(views, view);
        }
    }
}

static int by_server_and_name(const void *first, const void *second)
{
    const KeyView *one = first, *other = second;
    if (one->role == other->role)
        return strcmp(one->name, other->name);
    return (unsigned)one->role < (unsigned)other->role ? -1 : 1; /* the stock's is negative */
}

GArray *virtual_world_keys(World *world)
{
    GArray *views = list_new(sizeof(KeyView), key_view_clear);
    add_keys(views, (Simulator *)world, ROLE_STOCK);
    for (int node = 0; node < world->needs.lock_nodes; node++)
        add_keys(views, (Simulator *)world, node);
    g_array_sort(views, by_server_and_name);
    return views;
}
