#include "world/virtual/redis/journal.h"

static Change *change_at(const GArray *journal, guint index)
{
    return &g_array_index(journal, Change, index);
}

static void restore_member(Db *db, const Change *change)
{
    Key *key = change->key;
    treap_insert_at(&key->members, change->rank, change->item);
    if (key->type != KEY_LIST && key->type != KEY_STREAM)
        dict_add(&key->by_name, &db->pool, change->item);
}

static void undo(Db *db, const Change *change)
{
    switch (change->kind) {
    case ADDED_KEY:
        db_remove(db, change->key);
        break;
    case REMOVED_KEY:
        dict_add(&db->keys, &db->pool, &change->key->item);
        db_schedule_expiry(db, change->key, change->expires_ms);
        break;
    case RENAMED_KEY:
        db_rename(db, change->key, change->word);
        word_release(&db->pool, change->word);
        break;
    case SET_EXPIRY:
        db_schedule_expiry(db, change->key, change->expires_ms);
        break;
    case SET_VALUE:
        word_release(&db->pool, change->item->value);
        change->item->value = change->word;
        break;
    case ADDED_MEMBER:
        member_remove_at(db, change->key, change->rank, 1);
        break;
    case REMOVED_MEMBER:
        restore_member(db, change);
        break;
    case SET_SCORE:
        member_set_score(db, change->key, change->item, change->score);
        break;
    }
}

void journal_roll_back(Db *db, uint64_t version)
{
    GArray *journal = g_steal_pointer(&db->journal); /* undoing is not itself written down */
    guint kept = journal->len;
    for (; kept > 0 && change_at(journal, kept - 1)->version >= version; kept--)
        undo(db, change_at(journal, kept - 1));
    db->journal = g_array_set_size(journal, kept);
    db->activity.changes++;
}

void journal_forget_before(Db *db, uint64_t version)
{
    guint count = 0;
    for (; count < db->journal->len && change_at(db->journal, count)->version < version; count++) {
        const Change *change = change_at(db->journal, count);
        if (change->kind == REMOVED_KEY)
            db_free_key(db, change->key);
        else if (change->kind == REMOVED_MEMBER)
            item_free(&db->pool, sizeof(Item), change->item);
        else if (change->kind == RENAMED_KEY || change->kind == SET_VALUE)
            word_release(&db->pool, change->word);
    }
    if (count)
        g_array_remove_range(db->journal, 0, count);
}

uint64_t journal_version_before_write(const Db *db, Word key_name)
{
    for (guint i = db->journal->len; i-- > 0;) {
        const Change *change = change_at(db->journal, i);
        if (change->kind == SET_VALUE && word_equals(change->item->name, key_name))
            return change->version;
    }
    return db->activity.changes;
}
