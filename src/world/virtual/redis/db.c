#include "world/virtual/redis/db.h"

/* A macro, so that a server with no journal does not build the Change. The rest are its fields. */
#define COUNT_CHANGE(db, ...)                                                                      \
    do {                                                                                           \
        (db)->activity.changes++;                                                                  \
        if ((db)->journal)                                                                         \
            g_array_append_vals((db)->journal, &(Change){__VA_ARGS__, .version = (db)->version},   \
                                1);                                                                \
    } while (0)

static int64_t expiry_at(const Db *db, int64_t rank)
{
    const Key *key = (Key *)treap_at(&db->expiring, rank);
    return key ? key->expires_ms : NO_EXPIRY;
}

int64_t db_next_expiry(const Db *db, int64_t from_ms)
{
    if (db->first_expiry_ms >= from_ms)
        return db->first_expiry_ms;
    return expiry_at(db, treap_rank(&db->expiring, (double)from_ms, word_of("")));
}

void db_schedule_expiry(Db *db, Key *key, int64_t expires_ms)
{
    if (key->expires_ms != NO_EXPIRY)
        treap_remove(&db->expiring, &key->item);
    key->expires_ms = expires_ms;
    key->item.score = (double)expires_ms;
    if (expires_ms != NO_EXPIRY)
        treap_insert(&db->expiring, &key->item);
    db->first_expiry_ms = expiry_at(db, 0);
}

void db_set_time(Db *db, Micros now)
{
    db->now = now;
    db->version = db->activity.changes;
    while (db_now_ms(db) > db->first_expiry_ms)
        db_remove(db, (Key *)treap_at(&db->expiring, 0));
}

void db_flush(Db *db)
{
    db->activity.changes += db->keys.count > 0;
    db->keys = (Dict){0};
    db->expiring = (Treap){0};
    db->first_expiry_ms = NO_EXPIRY;
    if (db->journal)
        g_array_set_size(db->journal, 0);
    pool_reset(&db->pool);
}

Key *db_add(Db *db, Word name, KeyType type)
{
    Key *key = item_new(&db->pool, sizeof *key, name);
    key->type = type;
    key->expires_ms = NO_EXPIRY;
    dict_add(&db->keys, &db->pool, &key->item);
    COUNT_CHANGE(db, ADDED_KEY, .key = key);
    return key;
}

static void free_members(Pool *pool, Item *tree)
{
    if (!tree)
        return;
    free_members(pool, tree->left);
    free_members(pool, tree->right);
    item_free(pool, sizeof *tree, tree);
}

void db_free_key(Db *db, Key *key)
{
    dict_release(&key->by_name, &db->pool);
    free_members(&db->pool, key->members.root);
    item_free(&db->pool, sizeof *key, &key->item);
}

void db_remove(Db *db, Key *key)
{
    COUNT_CHANGE(db, REMOVED_KEY, .key = key, .expires_ms = key->expires_ms);
    db_schedule_expiry(db, key, NO_EXPIRY);
    dict_remove(&db->keys, &key->item);
    if (!db->journal)
        db_free_key(db, key);
}

void db_rename(Db *db, Key *key, Word name)
{
    int64_t expires_ms = key->expires_ms;
    db_schedule_expiry(db, key, NO_EXPIRY);
    dict_remove(&db->keys, &key->item);
    COUNT_CHANGE(db, RENAMED_KEY, .key = key, .word = key->item.name);
    if (!db->journal)
        word_release(&db->pool, key->item.name);
    key->item.name = word_copy(&db->pool, name);
    dict_add(&db->keys, &db->pool, &key->item);
    db_schedule_expiry(db, key, expires_ms);
}

void db_set_expiry(Db *db, Key *key, int64_t expires_ms)
{
    if (expires_ms < db_now_ms(db)) {
        db_remove(db, key);
    } else if (expires_ms != key->expires_ms) {
        COUNT_CHANGE(db, SET_EXPIRY, .key = key, .expires_ms = key->expires_ms);
        db_schedule_expiry(db, key, expires_ms);
    } else if (expires_ms != NO_EXPIRY) {
        /* A millisecond later, the same command may well change it. */
        db->activity.clock_reads++;
    }
}

void db_set_value(Db *db, Item *item, Word value)
{
    if (item->value.text && word_equals(item->value, value)) {
        db->activity.clock_reads++; /* Another caller's value may well change it. */
        return;
    }
    COUNT_CHANGE(db, SET_VALUE, .item = item, .word = item->value);
    if (!db->journal)
        word_release(&db->pool, item->value);
    item->value = word_copy(&db->pool, value);
}

Item *member_insert_at(Db *db, Key *key, int64_t rank, Word name)
{
    Item *member = item_new(&db->pool, sizeof *member, name);
    treap_insert_at(&key->members, rank, member);
    COUNT_CHANGE(db, ADDED_MEMBER, .key = key, .rank = rank);
    return member;
}

Item *member_add(Db *db, Key *key, Word name, double score)
{
    Item *member = member_insert_at(db, key, member_rank(key, score, name), name);
    member->score = score;
    dict_add(&key->by_name, &db->pool, member);
    return member;
}

void member_set_score(Db *db, Key *key, Item *member, double score)
{
    if (score == member->score)
        return;
    COUNT_CHANGE(db, SET_SCORE, .key = key, .item = member, .score = member->score);
    treap_remove(&key->members, member);
    member->score = score;
    treap_insert(&key->members, member);
}

void member_remove_at(Db *db, Key *key, int64_t rank, int64_t count)
{
    for (; count > 0; count--) {
        Item *member = treap_remove_at(&key->members, rank);
        if (key->by_name.count > 0)
            dict_remove(&key->by_name, member);
        COUNT_CHANGE(db, REMOVED_MEMBER, .key = key, .item = member, .rank = rank);
        if (!db->journal)
            item_free(&db->pool, sizeof *member, member);
    }
}
