/* A ZooKeeper server of our own: alone, on loopback, with no admin port and nothing synced. */
#pragma once

#include "base/duration.h"
#include "world/real/process/folder.h"

typedef struct PrivateZookeeper PrivateZookeeper;

/* False, with the package to install, if there is no server to start. */
bool private_zookeeper_is_installed(GError **error);

/* Starts one that grants exactly this time-out, and waits until it serves. */
PrivateZookeeper *private_zookeeper_new(Micros session_timeout, GError **error);

/* "127.0.0.1:40123" */
Label private_zookeeper_hosts(const PrivateZookeeper *server);

/* NULL if `server` is. */
const Folder *private_zookeeper_folder(const PrivateZookeeper *server);

void private_zookeeper_free(PrivateZookeeper *server);
