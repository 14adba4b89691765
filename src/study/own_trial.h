#pragma once

#include "scenario/own_lock.h"

/*
 * Takes, renews and releases the lock on a model of Redis, to learn how its key shows who has it,
 * and whether it gives tokens. False if a script does its job and yet answers no. Scripts that the
 * model cannot run are taken at their word.
 */
bool own_lock_try(OwnLock *own, GError **error);
