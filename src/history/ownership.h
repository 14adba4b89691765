/* Who had a key's lock, and when and how each lost it. Nothing else in the program decides that. */
#pragma once

#include "history/state.h"

/* Each takes in one event, whose hold has begun. */
void ownership_grant(Checker *checker, Entry *entry, const Event *event);
void ownership_extend(Checker *checker, Entry *entry, const Event *event);
void ownership_regain(Checker *checker, Entry *entry, const Event *event);
void ownership_remove(Checker *checker, Entry *entry, const Event *event);
void ownership_inject(Checker *checker, Entry *entry, const Event *event);

/* The hold's release is on its way: it takes effect between now and its EVENT_REMOVAL. */
void ownership_release_sent(const Checker *checker, Entry *entry);

/* The server has shown that the lock is not this hold's. */
void ownership_seen_gone(const Checker *checker, Entry *entry, Micros at);

/* The hold has ended, and the lock may still be its own. */
void ownership_leave(const Checker *checker, const Entry *entry, Micros at);

/* A buyer is refused at this moment, which counts as a stall if the lock was left behind. */
void ownership_still_refuses(Checker *checker, int32_t number, Micros at);

/* A stall does not end because the buyers gave up. It lasts until the lease runs out. */
void ownership_count_last_stalls(Checker *checker);

/* After the last event: finds whose lock each foreign release freed. */
void ownership_close(Checker *checker);

bool ownership_overran(const Checker *checker, const Entry *entry);

/* How the lock stopped being a hold's. */
typedef enum {
    LOCK_NEVER_HAD,
    LOCK_KEPT, /* to the end of the history */
    LOCK_FREED,
    LOCK_EXPIRED,
    LOCK_TAKEN,    /* see Entry.taker */
    LOCK_VANISHED, /* it was gone by then, and the history does not show since when */
} LockFate;

typedef struct {
    LockFate fate;
    Micros at;
    uint32_t proof; /* the order of the first event that shows it gone, or UINT32_MAX */
} LockEnd;

LockEnd ownership_end(const Checker *checker, const Entry *entry, const Closing *closing);

/* The first moment by which the lock is known not to have been the hold's; FOREVER if none is. */
Micros ownership_gone_by(const Checker *checker, const Entry *entry);
