/* A mutex on each application server. Buyers are dealt across the hosts in turn. */
#pragma once

#include "base/digest.h"
#include "lock/lock.h"

typedef struct HostMutexes HostMutexes;

/* Free it with g_free. */
HostMutexes *host_mutexes_new(const Scenario *scenario);

/* Waits in line on this buyer's host. False at the deadline, or if the sale stops. */
bool host_mutex_lock(HostMutexes *mutexes, const Lock *buyer, Micros deadline);
void host_mutex_unlock(HostMutexes *mutexes, const Lock *buyer);

/* The worst of all hosts, while no live buyer holds any: jammed if a waiter was left behind. */
Inspection host_mutexes_inspect(HostMutexes *mutexes, Task *supervisor);

/* The buyer will never unlock it. */
void host_mutex_leave_behind(HostMutexes *mutexes, const Lock *buyer);

/* As host_mutexes_inspect, of those left behind alone. So live buyers may hold the others. */
Inspection host_mutexes_inspect_left_behind(HostMutexes *mutexes, Task *supervisor);

/* Adds an item for each mutex that is taken: who waits for it, in order. */
void host_mutexes_digest(const HostMutexes *mutexes, int name, Digest *digest);

/* The set_up and tear_down of a lock whose shared state is these mutexes. */
void host_mutexes_set_up(SharedLock *shared, Task *supervisor);
void host_mutexes_tear_down(SharedLock *shared, Task *supervisor);
