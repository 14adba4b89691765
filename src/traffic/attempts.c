#include "traffic/attempts.h"

enum { SETS = 1 << 14, WAYS = 4 };

void attempts_clear(Attempts *attempts)
{
    g_clear_pointer(&attempts->slots, g_free);
}

static uint64_t tag_of(uint64_t key, uint64_t who)
{
    return key * 31 + who;
}

Attempted *attempts_find(const Attempts *attempts, uint64_t key, uint64_t who)
{
    uint64_t tag = tag_of(key, who);
    for (size_t way = 0; attempts->slots && way < WAYS; way++)
        if (attempts->slots[tag % SETS * WAYS + way].tag == tag)
            return &attempts->slots[tag % SETS * WAYS + way];
    return NULL;
}

Attempted *attempts_enter(Attempts *attempts, uint64_t key, uint64_t who)
{
    if (!attempts->slots)
        attempts->slots = g_new0(Attempted, (size_t)SETS * WAYS);
    uint64_t tag = tag_of(key, who);
    Attempted *set = &attempts->slots[tag % SETS * WAYS], *oldest = set;
    for (Attempted *slot = set; slot < set + WAYS; slot++) {
        if (slot->tag == tag)
            return slot;
        if (slot->last.line < oldest->last.line)
            oldest = slot;
    }
    *oldest = (Attempted){.tag = tag};
    return oldest;
}
