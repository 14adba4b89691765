/*
 * A model of one Redis server: the commands that locks use, with Redis's own replies. It has no
 * clock and no sockets. The caller says what time it is, and does any waiting.
 */
#pragma once

#include "base/digest.h"
#include "world/redis.h"

typedef struct Model Model;
typedef struct ModelSession ModelSession;

/* The interpreter of scripts, with their compiled forms. One thread's models share one. */
typedef struct ModelLua ModelLua;

/* A connection. Zeroed, it is ready; it takes memory only to block, subscribe or open a MULTI. */
typedef struct {
    ModelSession *session;
} ModelClient;

/* What a model has done since it was made. The counts only rise. */
typedef struct {
    uint64_t changes; /* to a value or an expiry, a key's expiring included */
    uint64_t
        clock_reads; /* replies that depend on time or chance, and writes that changed nothing */
    uint64_t free_inputs; /* of those, the ones that no key explains: TIME and math.random */
} ModelActivity;

/* Says that model_take now has a reply for this client. It must not call the model. */
typedef void ModelReady(ModelClient *client, void *context);

/* Says that a command has found this key, and may change it. It must not call the model. */
typedef void ModelFinds(const char *key, void *context);

ModelLua *model_lua_new(void);
void model_lua_free(ModelLua *lua);
/* Forgets what scripts left behind, so that no sale depends on an earlier one. */
void model_lua_reset(ModelLua *lua);

Model *model_new(ModelLua *lua, ModelReady *ready, void *context);
void model_free(Model *model);

/* From now on. NULL ends that. */
void model_watch_keys(Model *model, ModelFinds *finds, void *context);

/* Removes every key, keeping the memory for the next sale. */
void model_flush(Model *model);

/*
 * Runs a command at `now`, in microseconds since 1970. The reply is borrowed until the next call on
 * this model. It is NULL if the client must block: then await ModelReady, or model_deadline.
 */
const Reply *model_run(Model *model, ModelClient *client, const Command *command, Micros now);

/* When a blocked client's time-out fires; FOREVER if it has none. */
Micros model_deadline(const ModelClient *client);

/* Ends a block that timed out, and gives its reply. */
const Reply *model_time_out(Model *model, ModelClient *client);

/* The reply that ended a client's block, or its next message; NULL if there is none. Borrowed. */
const Reply *model_take(Model *model, ModelClient *client);

/* Ends any block and subscription, and leaves the client zeroed. */
void model_disconnect(Model *model, ModelClient *client);

/* The first moment after `now` at which a key will be gone; FOREVER if none will. */
Micros model_next_expiry(Model *model, Micros now);

/* The same for one key. */
Micros model_key_expiry(Model *model, const char *name, Micros now);

/* The address stays the same for the model's life. */
const ModelActivity *model_activity(const Model *model);

/* Adds an item for each key that lives at `now`. `server` tells this model's from another's. */
void model_digest(const Model *model, int server, Micros now, Digest *digest);

/* Adds to the present item what the client waits for, and has yet to take. */
void model_digest_client(const ModelClient *client, Digest *digest);

/* ---- Going back, as a failover does. A version is a value that activity's `changes` had. ---- */

/* For an empty model: whether it writes down its changes, which the calls below need. */
void model_keep_journal(Model *model, bool keeps);

/* Undoes every command that began at that version or later. A flush cannot be undone. */
void model_roll_back(Model *model, uint64_t version);

/* Frees the memory that only an earlier version would need. */
void model_forget_before(Model *model, uint64_t version);

/* The version before the last command that set this string; the present one if none did. */
uint64_t model_version_before_write(const Model *model, const char *key);

/* Adds to the present item what going back to that version would restore. */
void model_digest_changes(const Model *model, uint64_t version, Micros now, Digest *digest);
