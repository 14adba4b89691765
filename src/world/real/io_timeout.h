/* How long to wait on a server's socket: what ends the wait, and when the server has hung. */
#pragma once

#include "base/duration.h"

#include <stdatomic.h>

/* The end of a sale, in a form that poll can see. Moments here are g_get_monotonic_time's. */
typedef struct {
    int descriptor;    /* readable from then on */
    _Atomic Micros at; /* 0 until then */
    /* A silent server has had all the time that Ctrl-C can spare; by Liveness.needs_clean_up. */
    atomic_bool grace_spent[2];
} StopSignal;

/* A server's signs of life, which all its connections share. */
typedef struct {
    StopSignal *stop;
    bool needs_clean_up; /* it is the user's, so what we leave there outlives us */
    _Atomic Micros last_heard;
    atomic_bool given_up; /* one client has waited in vain, so the others need not */
} Liveness;

typedef struct {
    Micros due;            /* when the server's answer is due, and its silence starts to count */
    bool ends_when_due;    /* no answer has to come, so the wait times out at `due` */
    bool is_interruptible; /* a stop ends the wait at once */
} Wait;

typedef enum { WAIT_READY, WAIT_TIMED_OUT, WAIT_STOPPED, WAIT_HUNG } WaitEnd;

/* How an exchange with a server ended. */
typedef enum { LINK_OK, LINK_TIMED_OUT, LINK_STOPPED, LINK_BROKEN } LinkStatus;

#define HUNG_AFTER (5 * SECOND)

/* Call it whenever the server has said something. */
void liveness_mark(Liveness *liveness);

/* Whether Ctrl-C ends the wait for a server that has been silent for this long. */
bool liveness_is_past_grace(Liveness *liveness, Micros silence);

/* Waits until `descriptor` is ready for poll's `events`. */
WaitEnd await_descriptor(int descriptor, short events, const Wait *wait, Liveness *liveness);
