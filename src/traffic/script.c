#include "traffic/script.h"

#include "traffic/acquire.h"
#include "traffic/holding.h"
#include "traffic/holds.h"
#include "traffic/keys.h"
#include "traffic/sender.h"

/* Redisson renews a hundred locks in one call. */
enum { MOST_KEYS = 256, MOST_ARGUMENTS = 256, MOST_ROLES = 10000, SHORTEST_OWNER = 4 };

typedef enum { WRITE_NONE, WRITE_IF_ABSENT, WRITE_VALUE, WRITE_MEMBER } Write;

/* All that the script did to one key. */
typedef struct {
    uint64_t id;
    int db;
    size_t name_at, name_length; /* in the run's `names` */
    bool was_probed;             /* before any change */
    Write write;
    Claim claim;
    bool has_real_owner; /* it is long enough to be one, and the caller gave it */
    bool is_counted;     /* the member is a field with a count of entries */
    Micros lease;        /* from a call of its own, or 0 */
    bool is_deleted, lost_member, is_altered;
    bool is_uncounted;
} KeyChange;

struct ScriptRun {
    bool is_running;
    Caller caller;
    ScriptRole role; /* its id and shape; and its role too, if the table of roles is full */
    uint64_t arguments[MOST_ARGUMENTS];
    bool is_short[MOST_ARGUMENTS];
    int change_count;
    KeyChange changes[MOST_KEYS];
    GString *names;
};

ScriptRun *script_run_new(void)
{
    ScriptRun *run = g_new0(ScriptRun, 1);
    run->names = g_string_new(NULL);
    return run;
}

void script_run_free(ScriptRun *run)
{
    g_string_free(run->names, TRUE);
    g_free(run);
}

static bool is_word(Bytes bytes)
{
    for (size_t i = 0; i < bytes.length; i++)
        if (!g_ascii_isalpha(bytes.text[i]))
            return false;
    return true;
}

void script_begin(Traffic *traffic, const TrafficCommand *command)
{
    enum { FIRST_KEY = 3, LONGEST_TIME = 8 };
    ScriptRun *run = traffic->run;
    int64_t key_count = 0, time = 0;
    if (command->count < FIRST_KEY || !bytes_to_integer(command->words[2], &key_count) ||
        key_count < 0 || key_count > command->count - FIRST_KEY)
        return;
    /* Some scripts take their owner as a key, and have no arguments. */
    int first = FIRST_KEY + (int)(key_count < command->count - FIRST_KEY ? key_count : 1);
    const Bytes *arguments = command->words + MIN(first, command->count);
    int count = CLAMP(command->count - first, 0, MOST_ARGUMENTS);

    run->role =
        (ScriptRole){.id = bytes_hash(command->words[1], 0), .takes_no_time = true, .owner_at = -1};
    /* One script may do several jobs, of which its first argument names one. */
    if (count > 2 && is_word(arguments[0]))
        run->role.id = bytes_hash(arguments[0], run->role.id);
    for (int i = 0; i < count; i++) {
        Claim claim = claim_of(arguments[i], 0);
        run->arguments[i] = claim.owner;
        run->is_short[i] = claim.is_short;
        if (count > 1 && arguments[i].length <= LONGEST_TIME &&
            bytes_to_integer(arguments[i], &time))
            run->role.takes_no_time = false;
    }
    run->caller = (Caller){.spot = {command->at, command->line},
                           .client = traffic_client(command->client),
                           .names = run->arguments,
                           .name_count = count};
    run->is_running = true;
    run->change_count = 0;
    g_string_truncate(run->names, 0);
}

const Caller *script_caller(const Traffic *traffic)
{
    return traffic->run->is_running ? &traffic->run->caller : NULL;
}

static KeyChange *change_of(ScriptRun *run, int db, Bytes key)
{
    uint64_t id = key_id(db, key);
    for (int i = run->change_count - 1; i >= 0; i--)
        if (run->changes[i].id == id)
            return &run->changes[i];
    if (run->change_count == MOST_KEYS)
        return NULL;
    KeyChange *change = &run->changes[run->change_count++];
    *change =
        (KeyChange){.id = id, .db = db, .name_at = run->names->len, .name_length = key.length};
    g_string_append_len(run->names, key.text, (gssize)key.length + 1);
    return change;
}

static void note_write(const ScriptRun *run, KeyChange *change, Write write, Bytes owner,
                       Micros lease)
{
    Claim claim = claim_of(owner, lease);
    bool is_real = owner.length >= SHORTEST_OWNER && name_place(&run->caller, claim.owner) >= 0;
    /* Beside its owner, a lock may keep a mark such as "mode" or "__write__". */
    if (write == WRITE_MEMBER && !is_real)
        return;
    change->write = write;
    change->claim = claim;
    change->has_real_owner = is_real;
    change->is_deleted = change->lost_member = false;
}

void script_call(Traffic *traffic, int db, const Operation *operation)
{
    ScriptRun *run = traffic->run;
    KeyChange *change = change_of(run, db, operation->key);
    if (!change)
        return;
    bool has_member = operation->member.text != NULL;
    OperationKind kind = operation->kind;
    if (kind == OP_GET || kind == OP_PROBE) {
        change->was_probed |= change->write <= WRITE_IF_ABSENT && !change->is_deleted;
    } else if (kind == OP_SET) {
        note_write(run, change, operation->condition == IF_ABSENT ? WRITE_IF_ABSENT : WRITE_VALUE,
                   operation->value, operation->lease);
    } else if (kind == OP_ADD && has_member && operation->change < 0) {
        change->is_uncounted = true;
    } else if (kind == OP_SET_FIELD || kind == OP_ADD_MEMBER || (kind == OP_ADD && has_member)) {
        note_write(run, change, WRITE_MEMBER, operation->member, 0);
        change->is_counted |= kind != OP_ADD_MEMBER;
    } else if (kind == OP_REMOVE_MEMBER) {
        change->lost_member |= name_place(&run->caller, bytes_hash(operation->member, 0)) >= 0;
    } else if (kind == OP_DELETE || (kind == OP_EXPIRE && operation->lease < 0)) {
        change->is_deleted = true;
    } else if (kind == OP_EXPIRE) {
        change->lease = operation->lease;
    } else {
        change->is_altered = true;
    }
}

/* Whether a key that is not yet followed was treated as a lock is. */
static bool looks_like_lock(const Traffic *traffic, const KeyChange *change, Bytes name)
{
    if (change->is_altered)
        return false;
    if (change->write == WRITE_IF_ABSENT)
        return true;
    if (change->write == WRITE_MEMBER)
        return change->was_probed && (change->lease || traffic->options.lock_keys);
    if (change->write == WRITE_VALUE)
        return change->was_probed && (change->has_real_owner || traffic->options.lock_keys);
    /* A hold that began before the traffic renews or releases. */
    bool has_effect = change->lease || change->is_deleted || change->lost_member;
    return change->was_probed && has_effect && traffic->run->caller.name_count &&
           !bytes_match(name, traffic->options.stock_keys);
}

static void apply_try(Traffic *traffic, LockKey *key, const KeyChange *change, const Caller *caller)
{
    ScriptRole *role = caller->script;
    Claim claim = change->claim;
    const OpenHold *holder = key->holder;
    bool is_held = holder && holder->seen.is_sure && caller->spot.at < holder->seen.expires - TIE;
    role->acquires = true;
    role->owner_at = name_place(caller, claim.owner);
    key->family->is_set_with_nx = true;
    if (change->lease && !is_held) {
        role->expires_on_grant = true;
        claim.lease = change->lease;
        acquire_grant(traffic, key, caller, claim);
    } else if (change->lease) {
        holding_extend(traffic, key, caller, GUARD_NONE, change->lease);
    } else if (role->expires_on_grant) {
        acquire_refuse(traffic, key, caller, claim);
    } else {
        acquire_try(traffic, key, caller, claim);
    }
}

static void apply_write(Traffic *traffic, LockKey *key, const KeyChange *change,
                        const Caller *caller)
{
    Claim claim = change->claim;
    claim.lease = change->lease ? change->lease : claim.lease;
    OpenHold *holder = key->holder;
    if (holder && holder->owner == claim.owner && caller->spot.at < dead_at(holder->seen.expires)) {
        holder->entries += change->is_counted;
        holding_extend(traffic, key, caller, GUARD_PASSED, claim.lease);
        return;
    }
    OpenHold *own = sender_by_name(key, caller);
    bool is_handed_over = name_place(caller, claim.owner) < 0;
    bool is_revived =
        own && own->owner == claim.owner && caller->script->renews && !caller->script->acquires;
    if (own && is_handed_over && own->owner != claim.owner && !caller->script->acquires) {
        holding_remove(traffic, key, caller, GUARD_PASSED, false);
    } else if (is_revived) {
        holding_idle_call(traffic, key, caller);
    } else if (!is_handed_over) {
        caller->script->acquires = true;
        caller->script->owner_at = name_place(caller, claim.owner);
    }
    key->family->is_hash |= change->is_counted;
    /* It may be the renewal of a hold that began before the traffic. */
    bool may_be_older = (key->doubt_at || (key->holder && !key->holder->owner)) &&
                        caller->script->renews && !change->is_counted;
    acquire_grant(traffic, key, caller, claim)->is_uncertain = may_be_older;
}

static void apply_idle_call(Traffic *traffic, LockKey *key, const Caller *caller)
{
    const ScriptRole *role = caller->script;
    int place = role->owner_at;
    if (role->acquires && !role->releases && place >= 0 && place < caller->name_count)
        acquire_refuse(
            traffic, key, caller,
            (Claim){caller->names[place], traffic->run->is_short[place], FOREVER, false});
    else
        holding_idle_call(traffic, key, caller);
}

static void apply(Traffic *traffic, LockKey *key, const KeyChange *change, const Caller *caller,
                  bool may_be_cut)
{
    Guard guard = change->was_probed ? GUARD_PASSED : GUARD_NONE;
    if (change->is_altered || (change->write == WRITE_VALUE && !change->was_probed &&
                               !change->lease && name_place(caller, change->claim.owner) < 0)) {
        holding_overwrite(traffic, key, caller->spot.at);
    } else if (change->is_deleted || change->lost_member) {
        holding_remove(traffic, key, caller, guard, !change->is_deleted);
    } else if (change->write == WRITE_IF_ABSENT) {
        apply_try(traffic, key, change, caller);
    } else if (change->write) {
        apply_write(traffic, key, change, caller);
    } else if (change->lease || change->is_uncounted) {
        if (change->lease)
            holding_extend(traffic, key, caller, guard, change->lease);
        /* It leaves an entry that was never seen, so the hold is older than its grant seemed. */
        if (change->is_uncounted && key->holder && !may_be_cut && --key->holder->entries < 1)
            key->holder->is_uncertain = true;
    } else if (!may_be_cut || !key->holder || name_place(caller, key->holder->owner) < 0) {
        apply_idle_call(traffic, key, caller);
    }
}

static ScriptRole *role_of(Traffic *traffic)
{
    const ScriptRole *shape = &traffic->run->role;
    ScriptRole *role = g_hash_table_lookup(traffic->roles, &shape->id);
    if (!role && g_hash_table_size(traffic->roles) < MOST_ROLES) {
        role = g_memdup2(shape, sizeof *shape);
        g_hash_table_add(traffic->roles, role);
    }
    return role ? role : &traffic->run->role;
}

void script_end(Traffic *traffic, bool may_be_cut)
{
    ScriptRun *run = traffic->run;
    if (!run->is_running)
        return;
    run->is_running = false;
    Caller *caller = &run->caller;
    for (const KeyChange *change = run->changes; change < run->changes + run->change_count;
         change++) {
        LockKey *key = keys_find(traffic, change->id, caller->spot);
        Bytes name = {run->names->str + change->name_at, change->name_length};
        if (!key && looks_like_lock(traffic, change, name))
            key = keys_add(traffic, change->db, name, caller->spot);
        if (!key)
            continue;
        caller->script = caller->script ? caller->script : role_of(traffic);
        apply(traffic, key, change, caller, may_be_cut);
    }
}
