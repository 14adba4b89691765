/* Sends each command to the part that replays it. */
#include "traffic/acquire.h"
#include "traffic/holding.h"
#include "traffic/holds.h"
#include "traffic/keys.h"
#include "traffic/script.h"
#include "traffic/stock.h"

Traffic *traffic_new(const TrafficOptions *options)
{
    Traffic *traffic = g_new0(Traffic, 1);
    traffic->options = *options;
    traffic->is_in_gap = true;
    families_init(&traffic->families);
    /* Each of these structs begins with its id. */
    traffic->keys = g_hash_table_new(g_int64_hash, g_int64_equal);
    traffic->roles = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    traffic->stocks = g_hash_table_new_full(g_int64_hash, g_int64_equal, stock_free, NULL);
    traffic->run = script_run_new();
    return traffic;
}

void traffic_free(Traffic *traffic)
{
    if (!traffic)
        return;
    traffic->options.listener = (TrafficListener){0};
    keys_finish(traffic);
    g_hash_table_unref(traffic->keys);
    g_hash_table_unref(traffic->roles);
    g_hash_table_unref(traffic->stocks);
    attempts_clear(&traffic->attempts);
    attempts_clear(&traffic->stock_reads);
    families_clear(&traffic->families);
    script_run_free(traffic->run);
    g_free(traffic);
}

static void apply_set(Traffic *traffic, LockKey *key, const Operation *operation, Caller caller)
{
    Claim claim = claim_of(operation->value, operation->lease);
    bool keeps_owner = key->holder && key->holder->owner == claim.owner;
    caller.names = &claim.owner;
    caller.name_count = 1;
    if (operation->condition == IF_ABSENT)
        acquire_try(traffic, key, &caller, claim);
    else if (keeps_owner && operation->lease)
        holding_extend(traffic, key, &caller, GUARD_NONE, operation->lease);
    else if (!keeps_owner && (operation->condition == IF_ANY || operation->condition == IF_OTHER ||
                              (operation->condition == IF_PRESENT && key->holder)))
        holding_overwrite(traffic, key, caller.spot.at);
}

static void apply_removal(Traffic *traffic, LockKey *key, const Operation *operation, Caller caller)
{
    bool is_member = operation->kind == OP_REMOVE_MEMBER;
    bool names_owner = is_member || operation->condition == IF_EQUAL;
    uint64_t owner =
        names_owner ? bytes_hash(is_member ? operation->member : operation->expected, 0) : 0;
    caller.names = &owner;
    caller.name_count = names_owner;
    if (operation->reads_first)
        holding_check(key, &caller);
    const OpenHold *holder = key->holder;
    if (operation->condition == IF_OTHER) {
        holding_overwrite(traffic, key, caller.spot.at);
    } else if (operation->is_one_of_many &&
               (!holder || holder->seen.client.id != caller.client.id)) {
        /* A clean-up, and no release. */
        if (holder)
            hold_lose(traffic, key->holder, caller.spot);
        key->doubt_at = 0;
    } else {
        holding_remove(traffic, key, &caller, names_owner ? GUARD_UNSEEN : GUARD_NONE, is_member);
    }
}

static void apply_to_lock(Traffic *traffic, const TrafficCommand *command,
                          const Operation *operation)
{
    OperationKind kind = operation->kind;
    if (kind == OP_PROBE || kind == OP_SET_FIELD || kind == OP_ADD_MEMBER)
        return;
    uint64_t id = key_id(command->db, operation->key), *miss = &traffic->misses[id % MISSES_KEPT];
    LockKey *key = keys_find(traffic, id, traffic->now);
    if (!key && kind == OP_GET)
        *miss = id;
    if (!key && kind == OP_SET && operation->condition == IF_ABSENT) {
        key = keys_add(traffic, command->db, operation->key, traffic->now);
        if (key && *miss == id)
            key->missed_by = traffic_client(command->client).id;
    }
    if (!key)
        return;
    Caller caller = {.spot = traffic->now, .client = traffic_client(command->client)};
    if (kind == OP_GET)
        holding_check(key, &caller);
    else if (kind == OP_SET)
        apply_set(traffic, key, operation, caller);
    else if (kind == OP_DELETE || kind == OP_REMOVE_MEMBER || operation->lease < 0)
        apply_removal(traffic, key, operation, caller);
    else if (kind != OP_EXPIRE || operation->condition == IF_OTHER)
        holding_overwrite(traffic, key, command->at);
    else if (operation->lease &&
             !(operation->condition == IF_ABSENT && key->holder && key->holder->seen.lease))
        holding_extend(traffic, key, &caller, GUARD_NONE, operation->lease);
}

/* A glob such as stock:* may match the lock too, as stock:42:lock. Its value is no figure. */
static bool is_of_stock(const Traffic *traffic, int db, const Operation *operation)
{
    enum { SHORTEST_UUID = 32 };
    if (!bytes_match(operation->key, traffic->options.stock_keys) ||
        bytes_match(operation->key, traffic->options.lock_keys) ||
        traffic_family_of(traffic, db, operation->key))
        return false;
    int64_t figure = 0;
    if (operation->kind != OP_SET)
        return operation->kind != OP_EXPIRE && operation->member.length < SHORTEST_UUID;
    bool is_figure = bytes_to_integer(operation->value, &figure);
    bool expires = operation->lease && operation->lease != FOREVER;
    return operation->condition == IF_ABSENT ? is_figure && !expires : is_figure || !expires;
}

static void apply(Traffic *traffic, const TrafficCommand *command, const Operation *operation)
{
    const Caller *script = script_caller(traffic);
    bool is_stock = is_of_stock(traffic, command->db, operation);
    if (is_stock) {
        Caller caller = {.spot = traffic->now, .client = traffic_client(command->client)};
        stock_apply(traffic, command->db, operation, script ? script : &caller, traffic->now);
    }
    if (script && (!is_stock || operation->kind == OP_GET || operation->kind == OP_PROBE))
        script_call(traffic, command->db, operation);
    else if (!is_stock)
        apply_to_lock(traffic, command, operation);
}

static void note_flush(Traffic *traffic, int db, bool is_of_all)
{
    for (int i = 0; i < DATABASES; i++)
        if (is_of_all || i == db % DATABASES)
            traffic->flushes[i] = traffic->now;
}

void traffic_add(Traffic *traffic, const TrafficCommand *command)
{
    if (!command->is_from_script)
        script_end(traffic, false);
    else if (!script_caller(traffic))
        traffic_gap(traffic);
    traffic->now = (Spot){command->at, command->line};
    traffic->counts.commands++;
    if (traffic->is_in_gap)
        traffic->gap = (Spot){MAX(command->at, 1), command->line};
    /* The calls of a script whose own line is missing are part of the gap. */
    traffic->is_in_gap &= command->is_from_script;

    const Verb *verb = traffic->is_in_gap ? NULL : verb_named(command->words[0]);
    Operation operation;
    if (verb && verb->kind == OP_SCRIPT)
        script_begin(traffic, command);
    else if (verb && verb->kind == OP_FLUSH)
        note_flush(traffic, command->db, verb->sign);
    else
        for (int i = 0; verb && operation_of(command, verb, i, &operation); i++)
            apply(traffic, command, &operation);
}

void traffic_flush(Traffic *traffic)
{
    script_end(traffic, false);
}

void traffic_gap(Traffic *traffic)
{
    script_end(traffic, true);
    traffic->counts.gaps += !traffic->is_in_gap;
    traffic->is_in_gap = true;
}

void traffic_finish(Traffic *traffic)
{
    script_end(traffic, true);
    keys_finish(traffic);
    stock_finish(traffic);
}

const GPtrArray *traffic_families(const Traffic *traffic)
{
    return traffic->families.all;
}

const Family *traffic_family_of(const Traffic *traffic, int db, Bytes key)
{
    const LockKey *found = g_hash_table_lookup(traffic->keys, &(uint64_t){key_id(db, key)});
    return found ? found->family : NULL;
}

const TrafficCounts *traffic_counts(const Traffic *traffic)
{
    return &traffic->counts;
}
