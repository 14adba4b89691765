#include "history/entries.h"

enum { PAGES_ALWAYS_KEPT = HOLDS_KEPT / PAGE_ENTRIES + 1 };

void entries_init(Entries *entries)
{
    *entries = (Entries){
        .pages = g_ptr_array_new(),
        .blank = g_new0(EntryPage, 1),
        .dropped_waits = g_array_new(FALSE, FALSE, sizeof(Micros)),
        .dropped_lengths = g_array_new(FALSE, FALSE, sizeof(Micros)),
    };
    for (int i = 0; i < PAGE_ENTRIES; i++)
        entries->blank->entries[i].hold = (Hold){.ending = ENDING_SOLD_OUT, .release = RELEASE_OK};
}

static void keep_pages(Entries *entries, guint count)
{
    while (entries->pages->len > count) {
        EntryPage *page = g_ptr_array_steal_index(entries->pages, entries->pages->len - 1);
        if (page != entries->blank)
            g_free(page);
    }
}

void entries_clear(Entries *entries)
{
    keep_pages(entries, 0);
    g_ptr_array_unref(entries->pages);
    g_free(entries->blank);
    g_array_unref(entries->dropped_waits);
    g_array_unref(entries->dropped_lengths);
}

void entries_empty(Entries *entries)
{
    entries->count = 0;
    keep_pages(entries, PAGES_ALWAYS_KEPT);
    if (entries->dropped_waits->len) {
        g_array_set_size(entries->dropped_waits, 0);
        g_array_set_size(entries->dropped_lengths, 0);
    }
}

Entry *entries_add(Entries *entries, int32_t hold)
{
    guint number = (guint)(hold - 1) / PAGE_ENTRIES;
    /* The pages that an earlier sale left must not show its holds. */
    int32_t stale = (int32_t)MIN(entries->pages->len, PAGES_ALWAYS_KEPT) * PAGE_ENTRIES;
    for (int32_t skipped = entries->count + 1; skipped < hold && skipped <= stale; skipped++)
        if (entries->pages->pdata[(skipped - 1) / PAGE_ENTRIES] != entries->blank)
            *entries_at(entries, skipped) = (Entry){0};
    while (entries->pages->len <= number)
        g_ptr_array_add(entries->pages, entries->blank);
    if (entries->pages->pdata[number] == entries->blank)
        entries->pages->pdata[number] = g_new0(EntryPage, 1);
    entries->count = MAX(entries->count, hold);
    return entries_at(entries, hold);
}

void entries_retire(Entries *entries, int32_t hold)
{
    guint number = (guint)(hold - 1) / PAGE_ENTRIES;
    EntryPage *page = entries->pages->pdata[number];
    if (number < PAGES_ALWAYS_KEPT || ++page->uneventful < PAGE_ENTRIES)
        return;
    for (const Entry *entry = page->entries; entry < page->entries + PAGE_ENTRIES; entry++) {
        Micros wait = entry->hold.acquired - entry->hold.requested;
        Micros length = entry->ended - entry->hold.acquired;
        g_array_append_val(entries->dropped_waits, wait);
        g_array_append_val(entries->dropped_lengths, length);
    }
    entries->pages->pdata[number] = entries->blank;
    g_free(page);
}
