/* The user's own lock. Only an option can give one, so that a scenario file never runs code. */
#pragma once

#include "base/embedded.h"
#include "scenario/calls.h"

#define OWN_LOCK_NAME "own" /* what a scenario calls it */

typedef enum { OWN_ACQUIRE, OWN_RELEASE, OWN_RENEW, OWN_SCRIPT_COUNT } OwnScript;

/* The Redis type of the lock's key. It is unknown if a trial did not find the lock there. */
typedef enum {
    HELD_IN_UNKNOWN,
    HELD_IN_STRING,
    HELD_IN_HASH,
    HELD_IN_SET,
    HELD_IN_LIST,
    HELD_IN_SORTED_SET
} HeldIn;

/* When acquire.lua is proven to treat every buyer alike. study/own_proof.lua says how. */
typedef enum {
    PROOF_NONE,
    PROOF_WHILE_KEY_EXISTS,
    PROOF_WHILE_KEY_EXPIRES, /* it exists, and has an expiry */
    PROOF_OF_IDLE_REFUSALS,  /* from a refusal that wrote nothing and read no clock, until a change
                              */
} ProofKind;

typedef struct {
    ProofKind kind;
    bool looks_for_name; /* so the proof leaves out a buyer whom the key names */
} OwnProof;

typedef struct {
    char *command;                      /* of --lock-command; NULL for scripts */
    char *folder;                       /* of --lock-script; NULL for a command */
    TextFile scripts[OWN_SCRIPT_COUNT]; /* a missing one has no text */
    char *calls_path;
    ScriptCall calls[OWN_SCRIPT_COUNT];
    bool takes_whole_seconds; /* a call is given {ttl_s} */

    /* What a trial of the scripts showed. */
    HeldIn held_in;
    bool shows_owner;     /* the key holds its owner's name */
    bool has_other_lease; /* the key's expiry is the lease, and is not the TTL that was given */
    bool lacks_tokens;    /* acquire.lua gives no rising numbers */
    OwnProof proof;
} OwnLock;

static inline bool names_own_lock(const char *name)
{
    return g_ascii_strcasecmp(name, OWN_LOCK_NAME) == 0;
}
