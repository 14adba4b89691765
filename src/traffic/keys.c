#include "traffic/keys.h"

#include "traffic/holds.h"

enum { LONGEST_KEY = 512 };

/* Of a hold with no end in sight, the end may lie in what was not seen. */
static void settle_all(Traffic *traffic, LockKey *key, bool is_end_unseen)
{
    while (key->lapsed.length || key->holder) {
        OpenHold *hold = key->lapsed.length ? g_queue_peek_head(&key->lapsed) : key->holder;
        hold->is_uncertain |= is_end_unseen && !hold->may_have_released && !hold->call_count;
        hold->is_uncertain |= is_end_unseen && hold == key->holder;
        hold_settle(traffic, hold);
    }
}

static void expire_by(Traffic *traffic, const LockKey *key, Micros at)
{
    if (key->holder && at > dead_at(key->holder->seen.expires) + TIE)
        hold_expire(traffic, key->holder);
}

/* Gaps, flushes and expiries are applied only when a key is next used. */
static void catch_up(Traffic *traffic, LockKey *key, Spot now)
{
    if (traffic->gap.line > key->last_line) {
        settle_all(traffic, key, true);
        key->doubt_at = traffic->gap.at;
    }
    Spot flush = traffic->flushes[key->db % DATABASES];
    if (flush.line > key->last_line && flush.line >= traffic->gap.line) {
        expire_by(traffic, key, flush.at);
        if (key->holder)
            hold_lose(traffic, key->holder, flush);
        key->doubt_at = 0;
    }
    expire_by(traffic, key, now.at);
    key->last_line = now.line;
}

static void touch(Traffic *traffic, LockKey *key)
{
    g_queue_unlink(&traffic->key_order, &key->in_traffic);
    g_queue_push_tail_link(&traffic->key_order, &key->in_traffic);
}

LockKey *keys_find(Traffic *traffic, uint64_t id, Spot now)
{
    LockKey *key = g_hash_table_lookup(traffic->keys, &id);
    if (key) {
        catch_up(traffic, key, now);
        touch(traffic, key);
    }
    return key;
}

static void forget(Traffic *traffic, LockKey *key, bool is_end_unseen)
{
    settle_all(traffic, key, is_end_unseen);
    g_hash_table_remove(traffic->keys, &key->id);
    g_queue_unlink(&traffic->key_order, &key->in_traffic);
    g_ref_string_release(key->name);
    g_free(key);
}

/* A lock that is held is the last to be forgotten, so a few keys are looked at for each that is
 * added. */
static void make_room(Traffic *traffic, Spot now)
{
    for (int tries = 0; tries < 4 && traffic->key_order.length >= MOST_IDLE_KEYS; tries++) {
        LockKey *key = g_queue_peek_head(&traffic->key_order);
        catch_up(traffic, key, now);
        bool is_held_lock = key->holder && family_is_lock(key->family);
        if (is_held_lock && traffic->key_order.length < MOST_KEYS_FOLLOWED) {
            touch(traffic, key);
            continue;
        }
        traffic->counts.has_too_many_held_locks |= is_held_lock;
        if (key->holder) {
            key->family->forgotten_at = key->holder->seen.granted.at;
            traffic->counts.forgotten_holds += !is_held_lock;
        }
        forget(traffic, key, key->holder != NULL);
    }
}

LockKey *keys_add(Traffic *traffic, int db, Bytes name, Spot now)
{
    const char *const *globs = traffic->options.lock_keys;
    if (globs && !bytes_match(name, globs))
        return NULL;
    globs_add_matching(&traffic->counts.lock_globs_met, globs, name);
    make_room(traffic, now);
    LockKey *key = g_new(LockKey, 1);
    *key = (LockKey){
        .id = key_id(db, name),
        .subject = traffic->options.stock_keys ? key_subject(name) : 0,
        .name = g_ref_string_new_len(name.text, (gssize)MIN(name.length, LONGEST_KEY)),
        .db = db,
        .family = families_find(&traffic->families, name),
        .last_line = now.line,
        .in_traffic.data = key,
    };
    for (size_t i = 0; i < MIN(name.length, LONGEST_KEY); i++)
        key->name[i] = (char)(name.text[i] ? name.text[i] : '?');
    bool was_empty = traffic->flushes[db % DATABASES].line >= traffic->gap.line ||
                     (traffic->options.starts_empty && !traffic->counts.gaps);
    key->doubt_at = MAX(was_empty ? 0 : traffic->gap.at, key->family->forgotten_at);
    key->family->keys++;
    key->family->was_asked_for = globs != NULL;
    g_hash_table_add(traffic->keys, key);
    g_queue_push_tail_link(&traffic->key_order, &key->in_traffic);
    return key;
}

void keys_finish(Traffic *traffic)
{
    traffic->has_ended = true;
    while (traffic->key_order.length) {
        LockKey *key = g_queue_peek_head(&traffic->key_order);
        catch_up(traffic, key, traffic->now);
        forget(traffic, key, false);
    }
}
