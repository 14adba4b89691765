/* A list is a GArray of structs, which owns what its items point to. */
#pragma once

#include <glib.h>

/* `clear` frees what an item points to, and may be NULL. New items are all zeros. */
static inline GArray *list_new(size_t item_size, GDestroyNotify clear)
{
    GArray *list = g_array_new(FALSE, TRUE, (guint)item_size);
    g_array_set_clear_func(list, clear);
    return list;
}

/* From here on, NULL is an empty list. */
static inline guint list_length(const GArray *list)
{
    return list ? list->len : 0;
}

static inline void list_free(GArray *list)
{
    if (list)
        g_array_unref(list);
}

void *list_items(const GArray *list);

/* Points `item` at each in turn. The loop must not add to the list, or remove from it. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define list_each(Type, item, list)                                                                \
    for (Type *item = list_items(list); item && item < (Type *)(void *)(list)->data + (list)->len; \
         item++)
// NOLINTEND(bugprone-macro-parentheses)
