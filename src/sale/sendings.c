#include "sale/sendings.h"

#include "world/mutex.h"

#include <glib.h>

struct Sendings {
    Mutex mutex;
    GHashTable *counts;
};

Sendings *sendings_new(void)
{
    Sendings *sendings = g_new(Sendings, 1);
    sendings->mutex = MUTEX_UNLOCKED;
    sendings->counts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return sendings;
}

void sendings_free(Sendings *sendings)
{
    g_hash_table_unref(sendings->counts);
    g_free(sendings);
}

static int change_count(Sendings *sendings, int64_t request, int change)
{
    mutex_lock(&sendings->mutex);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(sendings->counts, &request)) + change;
    g_hash_table_insert(sendings->counts, g_memdup2(&request, sizeof request),
                        GINT_TO_POINTER(count));
    mutex_unlock(&sendings->mutex);
    return count;
}

void sendings_add(Sendings *sendings, int64_t request)
{
    change_count(sendings, request, 1);
}

bool sendings_remove(Sendings *sendings, int64_t request)
{
    return change_count(sendings, request, -1) > 0;
}
