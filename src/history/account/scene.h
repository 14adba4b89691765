/* How things stand at one key, moment by moment: who has the lock, who thinks so, who is at work.
 */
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
} Scene;

typedef struct {
    const Checker *checker;
    Scene *scenes;     /* by key */
    GHashTable *holds; /* by hold number */
    HoldState *all_holds;
} Scenes;

Scenes scenes_new(const Checker *checker, const Story *story);
void scenes_free(Scenes *scenes);

/* NULL if the story leaves that hold out. */
HoldState *hold_state(const Scenes *scenes, int32_t hold);

HoldList scene_list(const Scene *scene, StatePart list);
void scenes_advance(Scenes *scenes, const Moment *moment);
StepState scenes_state(const Scenes *scenes, int32_t key);
