/* What a Redis command does to each key that it names, as far as a lock or a stock cares. */
#pragma once

#include "traffic/command.h"

typedef enum {
    OP_GET,           /* reads the value, or that of a field */
    OP_PROBE,         /* asks whether the key or a member is there */
    OP_SET,           /* of a string */
    OP_SET_FIELD,     /* of a hash */
    OP_ADD,           /* adds a number to the value, or to that of a field */
    OP_ADD_MEMBER,    /* to a set or a sorted set */
    OP_REMOVE_MEMBER, /* or a field */
    OP_EXPIRE,
    OP_DELETE,
    OP_ALTER, /* changes the value in a way that no lock does */
    OP_SCRIPT,
    OP_FLUSH,
} OperationKind;

typedef enum { IF_ANY, IF_ABSENT, IF_PRESENT, IF_EQUAL, IF_OTHER } Condition;

/* A row of the table of commands. Each `_at` is the place of a word, or 0. */
typedef struct {
    char name[16];
    OperationKind kind;
    int stride; /* it names a key every so many words; 0 if it names one */
    int value_at, member_at, time_at, options_at;
    Micros unit;
    bool is_absolute;
    Condition condition;
    int sign;
    bool reads_first;
} Verb;

typedef struct {
    OperationKind kind;
    Bytes key, value, member; /* the last two may have no text */
    Condition condition;
    Bytes expected; /* for IF_EQUAL */
    Micros lease;   /* from now; FOREVER if it takes the expiry away; 0 if it leaves it alone */
    int64_t change; /* of OP_ADD */
    bool is_one_of_many;
    bool reads_first; /* as GETDEL does */
} Operation;

/* NULL for the many commands that cannot matter, whose other words need not be read. */
const Verb *verb_named(Bytes name);

/* For its key number `index`, from 0. False if there is none, or Redis would refuse the command. */
bool operation_of(const TrafficCommand *command, const Verb *verb, int index, Operation *operation);
