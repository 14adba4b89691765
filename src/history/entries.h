/*
 * An entry for each hold, by number. After a sell-out, buyers may come by the million to find
 * nothing; of a page of such holds, only their two times are kept.
 */
#pragma once

#include "history/event.h"

/* The events of a hold whose place in the history's order is kept. */
typedef enum {
    MARK_BEGIN,
    MARK_READ,
    MARK_FINISH,
    MARK_END,
    MARK_GONE,  /* see Entry.gone */
    MARK_TAKEN, /* the event that took its lock */
    MARK_COUNT,
} Mark;

typedef enum { TAKER_NONE, TAKER_FAULT, TAKER_RELEASE, TAKER_RENEWAL } Taker;

typedef struct {
    Hold hold;
    Micros lease; /* its length, or 0 */
    Micros ended; /* by a release or otherwise; NEVER while it is live */
    Micros gone; /* when it freed its lock, or the server first showed that it had none; or NEVER */
    int32_t key;
    int32_t previous, next;     /* the grants of its key before and after its own, or 0 */
    int32_t section;            /* its critical section, from 1; 0 if it found no stock */
    int32_t latest_grant;       /* of its key, when its release was sent */
    int32_t victim;             /* the hold whose lock its release or its renewal took */
    int32_t taken_by;           /* the hold whose release, renewal or fault took its lock */
    int32_t overlapping;        /* a hold that was at work when this one began */
    int32_t orders_before;      /* of its key, when it began */
    uint32_t order[MARK_COUNT]; /* 0 for what has not happened */
    Taker taker : 2;
    FaultKind taker_fault : 5;
    Effect removal : 4;   /* what its release did */
    Answer told : 2;      /* and what its buyer was told of that */
    bool is_granted : 1;  /* or else it was only told so */
    bool is_freed : 1;    /* its own release freed its lock */
    bool is_extended : 1; /* since the answer to its last renewal */
    bool was_misled : 1;  /* a renewal said yes, and left its lease as it was */
    bool was_regained : 1, latest_was_out : 1, has_written : 1, is_compensating : 1;
    bool has_waited : 1; /* for its cart's next lock */
    bool is_returned_twice : 1;
} Entry;

enum { PAGE_ENTRIES = 256 };

typedef struct {
    Entry entries[PAGE_ENTRIES];
    int uneventful; /* how many have been retired */
} EntryPage;

typedef struct {
    int32_t count;
    GPtrArray *pages;
    EntryPage
        *blank; /* stands in for a page that is dropped or not yet used; its holds have number 0 */
    GArray *dropped_waits, *dropped_lengths; /* of Micros */
} Entries;

void entries_init(Entries *entries);
void entries_clear(Entries *entries);
void entries_empty(Entries *entries);

/* The entry of this hold, to be filled in. Any holds before it that have not come get empty ones.
 */
Entry *entries_add(Entries *entries, int32_t hold);

/* This hold found no stock and released, and follows no troubled hold, so no finding will name it.
 */
void entries_retire(Entries *entries, int32_t hold);

static inline Entry *entries_at(const Entries *entries, int32_t hold)
{
    EntryPage *page = entries->pages->pdata[(uint32_t)(hold - 1) / PAGE_ENTRIES];
    return &page->entries[(uint32_t)(hold - 1) % PAGE_ENTRIES];
}
