/* One event of a sale as people are told it: a sentence, and how things stand after it. */
#pragma once

#include "base/duration.h"

typedef enum { TONE_NEUTRAL, TONE_GOOD, TONE_WARNING, TONE_STUCK, TONE_BAD } Tone;

typedef enum {
    STEP_START,
    STEP_GRANT,
    STEP_ADMIT, /* the buyer is told yes, but the server granted nothing */
    STEP_REFUSED,
    STEP_GAVE_UP,
    STEP_READ,
    STEP_CHECK, /* the holder asks whether the lock is still its own */
    STEP_FAULT,
    STEP_WAKE,
    STEP_RENEWAL,
    STEP_EXPIRY,
    STEP_LOSS,
    STEP_WRITE,
    STEP_FINISH,
    STEP_RELEASE,
    STEP_LEAVE, /* the hold ends with no release */
    STEP_CANCEL,
    STEP_ROLLBACK,
    STEP_RETURN, /* the units of an unpaid order go back */
    STEP_DEADLOCK,
    STEP_GAP, /* holds are left out here */
    STEP_END,
    STEP_KIND_COUNT,
} StepKind;

/* The parts of a step's state. Those before STATE_STOCK are lists of holds. */
typedef enum {
    STATE_HOLDERS,   /* the lock is theirs at the server */
    STATE_BELIEVERS, /* they act as if it were */
    STATE_WORKING,   /* between their read and the end of their update */
    STATE_FROZEN,
    STATE_STOCK,
    STATE_PART_COUNT,
    STATE_LIST_COUNT = STATE_STOCK,
} StatePart;

enum { HOLDS_LISTED = 4 };

typedef struct {
    int32_t count;
    int32_t first[HOLDS_LISTED];
} HoldList;

typedef struct {
    HoldList lists[STATE_LIST_COUNT];
    int32_t stock; /* NO_FIGURE if it is unknown */
    int32_t orders;
    bool in_doubt; /* the history does not show whether the holder still has the lock */
    bool is_wrong[STATE_PART_COUNT];
} StepState;

typedef struct {
    StepKind kind;
    Tone tone;
    Micros at;
    int32_t hold, other; /* 0 for none */
    int32_t line;        /* of a capture, or 0 */
    const char *key;     /* interned; NULL where there is one lock */
    char *text;          /* whole sentences */
    StepState state;
} Step;

/* As the report spells them. Each ends in NULL. */
extern const char *const tone_names[], *const step_kind_names[STEP_KIND_COUNT + 1];
extern const char *const state_part_names[STATE_PART_COUNT + 1];
