/* The keys of one server, with their expiries and their members. Every change is counted here. */
#pragma once

#include "world/virtual/redis/dict.h"
#include "world/virtual/redis/model.h"
#include "world/virtual/redis/treap.h"

#define NO_EXPIRY INT64_MAX

typedef enum { KEY_STRING = 1, KEY_HASH, KEY_LIST, KEY_SET, KEY_SORTED_SET, KEY_STREAM } KeyType;

typedef struct {
    uint64_t ms, sequence;
} StreamId;

typedef struct {
    Item item; /* its value is a string's */
    KeyType type;
    int64_t expires_ms; /* the last millisecond in which it lives */
    Treap members;      /* of any other type */
    Dict by_name;       /* the same members, of a hash or of either kind of set */
    StreamId last_id;
} Key;

/* One change, with what journal.c needs to undo it. */
typedef struct {
    enum {
        ADDED_KEY,
        REMOVED_KEY,
        RENAMED_KEY,
        SET_EXPIRY,
        SET_VALUE,
        ADDED_MEMBER,
        REMOVED_MEMBER,
        SET_SCORE,
    } kind;
    uint64_t version; /* the count of changes before the command that made this one */
    Key *key;
    Item *item;
    union { /* as they were before */
        Word word;
        int64_t expires_ms, rank;
        double score;
    };
} Change;

typedef struct {
    Pool pool;
    Dict keys;
    Treap expiring;
    int64_t first_expiry_ms;
    Micros now;
    ModelActivity activity;
    uint64_t version;  /* activity.changes when the present command began */
    GArray *journal;   /* of Changes; NULL unless they may have to be undone */
    ModelFinds *finds; /* or NULL */
    void *finds_context;
} Db;

const Db *model_db(const Model *model);

static inline int64_t db_now_ms(const Db *db)
{
    return db->now / MILLISECOND;
}

/* Removes the keys whose time is up, so that commands never meet one. */
void db_set_time(Db *db, Micros now);
void db_flush(Db *db);

/* The earliest expiry that is not before `from_ms`; NO_EXPIRY if there is none. */
int64_t db_next_expiry(const Db *db, int64_t from_ms);

static inline Key *db_find(const Db *db, Word name)
{
    Key *key = (Key *)dict_find(&db->keys, name);
    if (G_UNLIKELY(db->finds) && key)
        db->finds(name.text, db->finds_context);
    return key;
}

Key *db_add(Db *db, Word name, KeyType type);
void db_remove(Db *db, Key *key);
void db_rename(Db *db, Key *key, Word name);

/* A moment that has passed removes the key. */
void db_set_expiry(Db *db, Key *key, int64_t expires_ms);
void db_set_value(Db *db, Item *item, Word value);

/* For journal.c. Neither counts as a change. */
void db_schedule_expiry(Db *db, Key *key, int64_t expires_ms);
void db_free_key(Db *db, Key *key);

/* ---- Members. A missing key, NULL, has none. ---- */

static inline int64_t member_count(const Key *key)
{
    return key ? treap_count(&key->members) : 0;
}

static inline Item *member_at(const Key *key, int64_t rank)
{
    return key ? treap_at(&key->members, rank) : NULL;
}

static inline Item *member_named(const Key *key, Word name)
{
    return key ? dict_find(&key->by_name, name) : NULL;
}

static inline int64_t member_rank(const Key *key, double score, Word name)
{
    return key ? treap_rank(&key->members, score, name) : 0;
}

/* In order of score and name, and to be found by name. */
Item *member_add(Db *db, Key *key, Word name, double score);
void member_set_score(Db *db, Key *key, Item *member, double score);

/* For lists and streams, whose members are found by rank alone. */
Item *member_insert_at(Db *db, Key *key, int64_t rank, Word name);

/* `count` members from a rank on. An emptied key stays until its command ends. */
void member_remove_at(Db *db, Key *key, int64_t rank, int64_t count);
