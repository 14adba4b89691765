/*
 * A ZooKeeper session, through the single-threaded C client. That client speaks only while we pump
 * it, so a buyer that does not call here sends no heartbeat. No call waits for ever.
 */
#pragma once

#include "world/driver.h"
#include "world/real/io_timeout.h"

/* The far end of sessions. */
typedef struct {
    char *hosts;    /* "a:2181,b:2181/chroot" */
    char *login;    /* "user:password". Our nodes are closed to every other */
    Micros timeout; /* to ask for */
    Liveness liveness;
} ZkPeer;

/* False, with the package to install, if flashlock was built without the client. */
bool zk_is_built_in(GError **error);

typedef struct ZkSession ZkSession;

/* The session connects when it is first used, and again once it has expired. */
ZkSession *zk_session_new(ZkPeer *peer, bool is_interruptible);

/* With no goodbye, the session and its nodes stay until they expire. */
void zk_session_free(ZkSession *session, bool says_goodbye);

/*
 * The request's node is a full path, and its deadline is on the monotonic clock. A connection that
 * drops is made again. ZK_FAILED is trouble that no fault caused.
 */
ZkStatus zk_session_ask(ZkSession *session, ZkRequest request);

/* After ZK_FAILED: what the server did, and the fix. The text follows the server's name. */
const char *zk_session_trouble(const ZkSession *session);

/* What the server granted. The session must have been answered. */
Micros zk_session_timeout(const ZkSession *session);
