#include "world/virtual/redis/digest.h"

#include "base/list.h"
#include <math.h>

static void add_word(Digest *digest, Word word)
{
    digest_add_text(digest, word.text, word.text ? word.length : 0);
}

static void add_score(Digest *digest, double score)
{
    double whole = floor(CLAMP(score, -0x1p62, 0x1p62));
    digest_add_number(digest, (int64_t)whole);
    digest_add(digest, (int64_t)(CLAMP(score - whole, 0, 1) * 0x1p52));
}

static void add_expiry(Digest *digest, int64_t expires_ms, Micros now)
{
    int64_t left_ms = MIN(expires_ms, FOREVER / MILLISECOND) + 1;
    digest_add_moment(digest, digest->now + left_ms * MILLISECOND - now);
}

static void add_members(Digest *digest, const Item *tree)
{
    if (!tree)
        return;
    add_members(digest, tree->left);
    add_word(digest, tree->name);
    add_word(digest, tree->value);
    add_score(digest, tree->score);
    add_members(digest, tree->right);
}

static void add_key(Digest *digest, const Key *key, int64_t expires_ms, Micros now)
{
    add_word(digest, key->item.name);
    digest_add(digest, key->type);
    add_expiry(digest, expires_ms, now);
    add_word(digest, key->item.value);
    add_members(digest, key->members.root);
}

void db_digest(const Db *db, int server, Micros now, Digest *digest)
{
    for (uint32_t i = 0; i < db->keys.bucket_count; i++) {
        for (const Item *item = db->keys.buckets[i]; item; item = item->next_in_bucket) {
            const Key *key = (const Key *)item;
            if (key->expires_ms < now / MILLISECOND)
                continue;
            digest_add(digest, server);
            add_key(digest, key, key->expires_ms, now);
            digest_end_item(digest);
        }
    }
}

/* Undoing an earlier change decides what becomes of the thing that this one changed. */
static bool is_overruled(const Change *first, const Change *change)
{
    const Item *changed = change->key ? &change->key->item : change->item;
    for (const Change *earlier = first; earlier < change; earlier++) {
        if (earlier->kind == ADDED_KEY && &earlier->key->item == changed)
            return true;
        if (earlier->kind == change->kind && earlier->key == change->key &&
            earlier->item == change->item &&
            (change->kind == SET_EXPIRY || change->kind == SET_VALUE))
            return true;
    }
    return false;
}

static void add_change(Digest *digest, const Change *change, Micros now)
{
    digest_add(digest, change->kind);
    if (change->kind == REMOVED_KEY)
        add_key(digest, change->key, change->expires_ms, now);
    else if (change->key)
        add_word(digest, change->key->item.name);
    if (change->item)
        add_word(digest, change->item->name);
    if (change->kind == SET_EXPIRY)
        add_expiry(digest, change->expires_ms, now);
    else if (change->kind == SET_VALUE || change->kind == RENAMED_KEY)
        add_word(digest, change->word);
    else if (change->kind == SET_SCORE)
        add_score(digest, change->score);
}

void db_digest_changes(const Db *db, uint64_t version, Micros now, Digest *digest)
{
    const Change *first = NULL;
    list_each(const Change, change, db->journal) {
        if (change->version < version)
            continue;
        first = first ? first : change;
        bool is_gone = change->kind == REMOVED_KEY && change->expires_ms < now / MILLISECOND;
        if (!is_gone && !is_overruled(first, change))
            add_change(digest, change, now);
    }
}
