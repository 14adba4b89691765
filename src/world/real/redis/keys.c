#include "world/real/redis/keys.h"

#include "world/real/unique.h"

#include <string.h>

char *keys_new_prefix(void)
{
    return g_strdup_printf("flashlock:{%s}:", unique_id().text);
}

void keys_init(Keys *keys)
{
    *keys = (Keys){keys_new_prefix(), g_ptr_array_new_with_free_func(g_free)};
}

void keys_clear(Keys *keys)
{
    g_clear_pointer(&keys->prefix, g_free);
    g_clear_pointer(&keys->named, g_ptr_array_unref);
}

const char *keys_name(Keys *keys, const char *name)
{
    char *key = g_strconcat(keys->prefix, name, NULL);
    g_ptr_array_add(keys->named, key);
    return key;
}

static bool delete_all(Connection *connection, const GPtrArray *keys)
{
    if (!keys->len)
        return true;
    g_autofree const char **words = g_new(const char *, 1 + keys->len);
    words[0] = "DEL";
    for (guint i = 0; i < keys->len; i++)
        words[1 + i] = keys->pdata[i];
    Command command = {.words = words, .word_count = 1 + (int)keys->len};
    return connection_ask(connection, &command) == LINK_OK;
}

bool keys_delete(const Keys *keys, Connection *connection)
{
    return delete_all(connection, keys->named);
}

/* Deletes what one SCAN finds, and moves the cursor on. */
static bool sweep_page(const Keys *keys, Connection *connection, Label *cursor)
{
    g_autofree char *pattern = g_strconcat("*", keys->prefix, "*", NULL);
    const Reply *page = &connection->reply;
    if (connection_ask(connection, COMMAND("SCAN", cursor->text, "MATCH", pattern, "COUNT",
                                           "2000")) != LINK_OK ||
        page->type != REPLY_ARRAY || page->length != 2 || page->items[0].type != REPLY_STRING)
        return false;
    *cursor = label_printf("%s", page->items[0].text);

    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    const Reply *names = &page->items[1];
    for (size_t i = 0; names->items && i < names->length; i++) {
        if (names->items[i].text && strstr(names->items[i].text, keys->prefix))
            g_ptr_array_add(found, g_strdup(names->items[i].text));
    }
    return delete_all(connection, found);
}

bool keys_sweep(const Keys *keys, Connection *connection)
{
    Label cursor = {"0"};
    while (sweep_page(keys, connection, &cursor)) {
        if (g_str_equal(cursor.text, "0"))
            return true;
    }
    return false;
}
