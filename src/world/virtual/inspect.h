/* The keys of a virtual sale's servers, for a person to read. Looking changes nothing. */
#pragma once

#include "world/world.h"

/* Its texts are bytes from scripts, not yet safe to print. */
typedef struct {
    int role; /* the server */
    char *name;
    char *value;      /* of a hash, list or set: its members, on one line */
    Micros time_left; /* FOREVER if it does not expire */
} KeyView;

/* Of KeyView: the lock's nodes first, and each server's keys by name. */
GArray *virtual_world_keys(World *world);
