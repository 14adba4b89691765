#include "study/own_trial.h"

#include "lock/own_call.h"
#include "study/own_proof.h"

#include <string.h>

#define TRIAL_KEY "lock"
#define FIRST_OWNER "buyer-1.1"
#define SECOND_OWNER "buyer-2.1"
enum { TRIAL_TTL_MS = 10000 };

typedef struct {
    OwnLock *own;
    Model *model;
    ModelClient client;
    Micros now;
} Trial;

/* A script's reply, kept past the next command. */
typedef struct {
    bool arrived, is_yes;
    int64_t number;
    Label json; /* as calls.json would list it; empty if it cannot */
    Sight before, after;
} Result;

static const Reply *run(void *context, const Command *command)
{
    Trial *trial = context;
    return model_run(trial->model, &trial->client, command, trial->now);
}

static Label json_of(const Reply *reply)
{
    if (reply->type == REPLY_NIL)
        return (Label){"null"};
    if (reply->type == REPLY_INTEGER)
        return integer_text(reply->integer);
    bool is_plain = reply->type != REPLY_ARRAY && reply->length < sizeof(Label) - 2 &&
                    !reply->text[strcspn(reply->text, "\"\\")];
    return is_plain ? label_printf("\"%s\"", reply->text) : (Label){""};
}

static Result call(Trial *trial, OwnScript which, const char *owner)
{
    Label ttl = integer_text(TRIAL_TTL_MS);
    CallValues values = {TRIAL_KEY, owner, ttl.text, (Micros)TRIAL_TTL_MS * MILLISECOND,
                         trial->now};
    CallResult result = own_call(trial->own, which, &values, run, trial);
    if (!reply_arrived(result.reply))
        return (Result){0};
    return (Result){true,
                    call_says_yes(&trial->own->calls[which], result.reply),
                    reply_number(result.reply),
                    json_of(result.reply),
                    result.before,
                    result.after};
}

/* -1 if the key has no expiry. */
static int64_t expiry_ms(Trial *trial)
{
    return reply_number(run(trial, COMMAND("PTTL", TRIAL_KEY)));
}

static bool refuse_no(const Trial *trial, OwnScript which, const char *job, const Result *result,
                      GError **error)
{
    const OwnLock *own = trial->own;
    const char *path = own->scripts[which].path, *reply = result->json.text;
    if (!*reply)
        return bad_input(error,
                         "%s %s, but %s does not list its reply under \"yes\"; leave "
                         "\"yes\" out, and any reply but nil and 0 means yes",
                         path, job, own->calls_path);
    return bad_input(error,
                     "%s %s, but returned %s, which counts as no. If that reply means yes, put "
                     "this in %s: {\"%s\": {\"yes\": [%s]}}",
                     path, job, g_str_equal(reply, "null") ? "nil" : reply, own->calls_path,
                     own_call_kinds[which].name, reply);
}

static const char *const types[] = {
    [HELD_IN_UNKNOWN] = "", [HELD_IN_STRING] = "string", [HELD_IN_HASH] = "hash",
    [HELD_IN_SET] = "set",  [HELD_IN_LIST] = "list",     [HELD_IN_SORTED_SET] = "zset",
};

static HeldIn type_of_key(Trial *trial)
{
    const Reply *type = run(trial, COMMAND("TYPE", TRIAL_KEY));
    for (HeldIn held_in = HELD_IN_STRING; held_in < G_N_ELEMENTS(types); held_in++)
        if (g_str_equal(type->text, types[held_in]))
            return held_in;
    return HELD_IN_UNKNOWN;
}

/* An acquire that says no has still taken the lock if it made the key and a rival gets another
 * reply. */
static bool check_acquire(Trial *trial, const Result *first, GError **error)
{
    if (first->is_yes || !first->after.exists)
        return true;
    Result rival = call(trial, OWN_ACQUIRE, SECOND_OWNER);
    if (rival.arrived && (!*first->json.text || !g_str_equal(rival.json.text, first->json.text)))
        return refuse_no(trial, OWN_ACQUIRE, "took a free lock", first, error);
    /* A fair lock may only queue a buyer at its first attempt. */
    if (!rival.arrived || call(trial, OWN_ACQUIRE, FIRST_OWNER).is_yes)
        return true;
    return bad_input(error,
                     "%s sets the lock's key, but answers no whether the lock was free or not; "
                     "have it return 1 when it takes the lock, or list its yes in %s",
                     trial->own->scripts[OWN_ACQUIRE].path, trial->own->calls_path);
}

static bool check_renewal(Trial *trial, GError **error)
{
    if (!trial->own->scripts[OWN_RENEW].text)
        return true;
    trial->now += 2 * SECOND;
    int64_t left = expiry_ms(trial);
    Result result = call(trial, OWN_RENEW, FIRST_OWNER);
    bool is_extended = expiry_ms(trial) > left || result.before.hash != result.after.hash;
    return !result.arrived || result.is_yes || !is_extended ||
           refuse_no(trial, OWN_RENEW, "extended its lease", &result, error);
}

/* Starts again, so that a renewal's bug does not hide what a plain hold looks like. */
static void learn_from_two_holds(Trial *trial)
{
    OwnLock *own = trial->own;
    model_flush(trial->model);
    Result first = call(trial, OWN_ACQUIRE, FIRST_OWNER);
    Result release = call(trial, OWN_RELEASE, FIRST_OWNER);
    trial->now += 10 * MILLISECOND;
    Result second = call(trial, OWN_ACQUIRE, SECOND_OWNER);

    own->shows_owner = first.after.has_owner;
    bool looks_held =
        own->shows_owner ? release.after.has_owner : release.after.hash == release.before.hash;
    bool was_taken = second.is_yes && (second.after.has_owner || !own->shows_owner);
    if (looks_held && was_taken) { /* The release frees it in some way that its content hides. */
        own->held_in = HELD_IN_UNKNOWN;
        own->shows_owner = false;
    }
    if (!second.is_yes) {
        trial->now += HOUR;
        second = call(trial, OWN_ACQUIRE, SECOND_OWNER);
    }
    own->lacks_tokens = first.number <= 0 || (second.arrived && second.number <= first.number);
}

/* A lock that keeps its lease in the key's content lets a rival in while the key is still there. */
static bool lease_is_the_expiry(Trial *trial)
{
    model_flush(trial->model);
    call(trial, OWN_ACQUIRE, FIRST_OWNER);
    int64_t left = expiry_ms(trial);
    trial->now += left < 0 ? 24 * HOUR : (left - 1) * MILLISECOND;
    Result rival = call(trial, OWN_ACQUIRE, SECOND_OWNER);
    return !rival.is_yes || (trial->own->shows_owner && !rival.after.has_owner);
}

static bool keeps_to_ttl(Trial *trial)
{
    model_flush(trial->model);
    call(trial, OWN_ACQUIRE, FIRST_OWNER);
    if (expiry_ms(trial) != TRIAL_TTL_MS)
        return false;
    if (!trial->own->scripts[OWN_RENEW].text)
        return true;
    trial->now += 2 * SECOND;
    call(trial, OWN_RENEW, FIRST_OWNER);
    return expiry_ms(trial) == TRIAL_TTL_MS;
}

/* A semaphore admits a few buyers first. */
static bool refusal_is_idle(Trial *trial)
{
    enum { MOST_BUYERS = 20 };
    const ModelActivity *activity = model_activity(trial->model);
    model_flush(trial->model);
    for (int buyer = 1; buyer <= MOST_BUYERS; buyer++) {
        ModelActivity before = *activity;
        Result result = call(trial, OWN_ACQUIRE, label_printf("buyer-%d.1", buyer).text);
        if (!result.is_yes)
            return activity->changes == before.changes &&
                   activity->clock_reads == before.clock_reads;
    }
    return false;
}

/* A proof of idle refusals saves nothing if the usual refusal is not one. */
static void prove(Trial *trial)
{
    OwnProof proof = own_prove(trial->own, types[trial->own->held_in], trial->model);
    if (proof.kind != PROOF_OF_IDLE_REFUSALS || refusal_is_idle(trial))
        trial->own->proof = proof;
}

static bool try_scripts(Trial *trial, GError **error)
{
    Result first = call(trial, OWN_ACQUIRE, FIRST_OWNER);
    if (!first.arrived)
        return true;
    trial->own->held_in = type_of_key(trial);
    if (!check_acquire(trial, &first, error) || (first.is_yes && !check_renewal(trial, error)))
        return false;
    learn_from_two_holds(trial);
    trial->own->has_other_lease = trial->own->held_in != HELD_IN_UNKNOWN && !keeps_to_ttl(trial) &&
                                  lease_is_the_expiry(trial);
    prove(trial);
    return true;
}

bool own_lock_try(OwnLock *own, GError **error)
{
    ModelLua *lua = model_lua_new();
    Trial trial = {.own = own, .model = model_new(lua, NULL, NULL), .now = 500000 * HOUR};
    bool is_sound = try_scripts(&trial, error);
    model_disconnect(trial.model, &trial.client);
    model_free(trial.model);
    model_lua_free(lua);
    return is_sound;
}
