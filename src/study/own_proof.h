/* Proves, where it can, that one refusal by the user's acquire.lua stands for all the others. */
#pragma once

#include "scenario/own_lock.h"
#include "world/virtual/redis/model.h"

/* `key_type` is as TYPE names it; empty if unknown. The model only lends its Lua. */
OwnProof own_prove(const OwnLock *own, const char *key_type, Model *model);
