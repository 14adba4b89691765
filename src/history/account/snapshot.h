/* How things stand at one key, moment by moment: who has the lock, who thinks so, who works. */
#pragma once

#include "history/account/moments.h"

/* One of the story's holds, as it stands now. */
typedef struct {
    const Hold *hold;
    bool is_in[STATE_LIST_COUNT];
    bool has_left;
    bool lock_will_vanish; /* its lock goes at some time that the history does not show */
    int32_t writes_at_read;
    bool is_taken_back; /* its order was cancelled or returned */
} HoldState;

typedef struct {
    GArray *lists[STATE_LIST_COUNT]; /* of hold numbers; each NULL until it is used */
    int32_t stock, orders;
    int32_t writes, last_writer;
    int32_t highest_token; /* by rank, that the store has seen */
    int32_t units_sold;
} Snapshot;

typedef struct {
    const Checker *checker;
    Snapshot *of_key;
    GHashTable *holds; /* by hold number */
    HoldState *all_holds;
} Snapshots;

Snapshots snapshots_new(const Checker *checker, const Story *story);
void snapshots_free(Snapshots *snapshots);

/* NULL if the story leaves that hold out. */
HoldState *hold_state(const Snapshots *snapshots, int32_t hold);

HoldList snapshot_list(const Snapshot *snapshot, StatePart list);
void snapshots_advance(Snapshots *snapshots, const Moment *moment);
StepState snapshots_state(const Snapshots *snapshots, int32_t key);
