#include "history/history.h"

#include <stdatomic.h>

/* Pages are added as the writers reach them, and removed as the reader leaves them. */
enum { PAGE_EVENTS = 1024, PAGE_RING = 1 << 18 };

typedef struct {
    Event event;
    bool ends_page;
    atomic_bool recorded;
} Slot;

struct History {
    atomic_uint_fast64_t next_to_record;
    uint64_t next_to_read;
    _Atomic(Slot *) spare; /* a page that has been read, kept to save clearing a new one */
    _Atomic(Slot *) pages[PAGE_RING];
};

History *history_new(void)
{
    return g_new0(History, 1);
}

static _Atomic(Slot *) *page_of(History *history, uint64_t position)
{
    return &history->pages[position / PAGE_EVENTS % PAGE_RING];
}

void history_free(History *history)
{
    for (Event unread; history_next(history, &unread);)
        continue;
    g_free(*page_of(history, history->next_to_read));
    g_free(history->spare);
    g_free(history);
}

/* Another writer may add it first. */
static Slot *add_page(History *history, uint64_t position)
{
    Slot *theirs = NULL, *ours = atomic_exchange(&history->spare, NULL);
    if (!ours)
        ours = g_new0(Slot, PAGE_EVENTS);
    if (atomic_compare_exchange_strong(page_of(history, position), &theirs, ours))
        return ours;
    g_free(ours);
    return theirs;
}

Event *history_claim(History *history)
{
    uint64_t position = atomic_fetch_add(&history->next_to_record, 1);
    Slot *page = *page_of(history, position);
    if (!page)
        page = add_page(history, position);
    Slot *slot = &page[position % PAGE_EVENTS];
    slot->ends_page = (position + 1) % PAGE_EVENTS == 0;
    return &slot->event;
}

bool history_publish(Event *claimed)
{
    Slot *slot = (Slot *)claimed;
    bool ends_page = slot->ends_page;
    atomic_store_explicit(&slot->recorded, true, memory_order_release);
    return ends_page;
}

bool history_next(History *history, Event *event)
{
    uint64_t position = history->next_to_read;
    Slot *page = *page_of(history, position);
    Slot *slot = page ? &page[position % PAGE_EVENTS] : NULL;
    if (!slot || !slot->recorded)
        return false;
    *event = slot->event;
    atomic_store_explicit(&slot->recorded, false, memory_order_relaxed);
    if (++history->next_to_read % PAGE_EVENTS == 0) {
        *page_of(history, position) = NULL;
        g_free(atomic_exchange(&history->spare, page));
    }
    return true;
}
