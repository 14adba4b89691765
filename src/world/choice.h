/*
 * Steering a virtual sale. Whenever every task waits, a chooser is shown all that could happen
 * next, and says which of it does, and when. Once it lets go, the sale runs to its end as any other
 * does, with the seed making the choices.
 */
#pragma once

#include "base/digest.h"
#include "world/world.h"

typedef enum {
    MOVE_ARRIVE,   /* the next buyer comes */
    MOVE_LAND,     /* a command reaches its server, and is answered */
    MOVE_WAKE,     /* a sleep or a time-out ends */
    MOVE_RETRY,    /* a refused buyer tries again */
    MOVE_END_WORK, /* a holder's work is done */
    MOVE_EXPIRE,   /* a key on one of the lock's servers expires, or a task's deadline passes */
} MoveKind;

/* Something that could happen next. */
typedef struct {
    MoveKind kind;
    int buyer;      /* that it is done for, or 0 */
    bool is_helper; /* it is done by another task, such as the buyer's renewal */
    int follow_up;  /* the buyer's repeat or return that it is for, or 0 */
    int lock;       /* see world_use_lock */
    int task;       /* a number for that task, which no other has meanwhile; 0 if there is none */
    int role;       /* the server, for a landing or an expiry */
    Micros since;   /* when the command was sent, or the wait began */
    Micros due;     /* when it would happen if nobody steered */
} Move;

enum {
    CHOICE_LET_GO = -1,
    CHOICE_STOP = -2, /* cuts the sale short */
};

typedef struct {
    int move;  /* its index, or one of the above */
    Micros at; /* not before now; a move may be made early or late */
} Choice;

/* Where a fault could strike. */
typedef struct {
    int buyer, follow_up;
    int32_t hold;
    Failpoint at;
} Target;

typedef struct Chooser {
    /* The order of the moves does not depend on when they are due. */
    Choice (*choose)(struct Chooser *self, const Move *moves, int count, Micros now);
    /*
     * The next fault that strikes there, or NULL for no more. The scenario must list a fault of its
     * kind. Without this function, the scenario's own faults strike.
     */
    const Fault *(*inject)(struct Chooser *self, const Target *target, Micros now);
} Chooser;

/*
 * For the supervisor, just before it admits the buyers. NULL ends the steering, and the real world
 * takes any chooser for NULL. The supervisor is woken when the chooser lets go.
 */
void world_steer(Task *supervisor, Chooser *chooser);

/* Tells a chooser of a moment that the task will compare with the clock; FOREVER takes it back. */
void world_show_deadline(Task *task, Micros deadline);

/* Tells a chooser which of its buyer's follow-ups the task works for, or 0. */
void world_show_follow_up(Task *task, int follow_up);

/* Tells the next digest whether a failover could still undo the task's grant. */
void world_show_holding(Task *task, bool is_holding);

/* NULL unless the sale is being steered. */
Chooser *world_chooser(const Task *task);

/* The moves that are pending, for a chooser that is asked about a fault. */
const Move *world_moves(Task *supervisor, int *count);

/* Which servers' scripts have used the clock or math.random. No state shows what those give next.
 */
typedef struct {
    bool by_lock;
    bool by_stock; /* or have set a key to expire; only a detailed digest says so */
} ClockUse;

/* Adds the servers' data, and what each task waits for, but not until when. */
ClockUse world_digest(Task *supervisor, Digest *digest);
