/* A command that a Redis server ran, as MONITOR shows it: with its sender, and with no reply. */
#pragma once

#include "base/duration.h"

/* Any bytes. A zero byte follows them. */
typedef struct {
    const char *text;
    size_t length;
} Bytes;

typedef struct {
    Micros at;          /* Unix time, by the server's clock */
    Micros clock_shift; /* what was added to that, to join two captures */
    int32_t line;       /* from 1, and rising */
    int db;
    Bytes client;        /* "10.0.0.1:4001" */
    bool is_from_script; /* the script of the last command that was not from one called it */
    int count;
    const Bytes *words; /* the first is its name */
} TrafficCommand;

/* A moment of the traffic, and the line that shows it. Line 0 means that it never came. */
typedef struct {
    Micros at;
    int32_t line;
} Spot;

/* One connection. All connections through a unix socket look like one. */
typedef struct {
    uint64_t id, host;
    Label address;
} TrafficClient;

TrafficClient traffic_client(Bytes address);

/* Keys and owners are told apart by this, so that no owner's value is ever stored. Never 0. */
uint64_t bytes_hash(Bytes bytes, uint64_t seed);

/* Whether they are a whole number of up to 18 digits. */
bool bytes_to_integer(Bytes bytes, int64_t *value);

/* Whether any of the globs matches. They end in NULL, and NULL is none. */
bool bytes_match(Bytes bytes, const char *const *globs);

/* Some of the first 64 globs of a list, by their index. */
typedef uint64_t GlobSet;
void globs_add_matching(GlobSet *set, const char *const *globs, Bytes bytes);
const char *globs_first_outside(GlobSet set, const char *const *globs); /* or NULL */
