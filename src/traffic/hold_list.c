#include "traffic/hold_list.h"

static void clear_hold(void *item)
{
    g_ref_string_release(((TrafficHold *)item)->key);
}

GArray *hold_list_new(void)
{
    return list_new(sizeof(TrafficHold), clear_hold);
}

void hold_list_add(GArray *holds, const TrafficHold *hold)
{
    g_ref_string_acquire(hold->key);
    g_array_append_vals(holds, hold, 1);
}

static int by_grant(const void *first, const void *second)
{
    const TrafficHold *a = first, *b = second;
    if (a->granted.at != b->granted.at)
        return a->granted.at < b->granted.at ? -1 : 1;
    return a->granted.line - b->granted.line;
}

void hold_list_sort(GArray *holds)
{
    g_array_sort(holds, by_grant);
}
