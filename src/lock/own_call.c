#include "lock/own_call.h"

#include "base/digest.h"
#include "lock/steps.h"

#include <string.h>

static const char *const placeholders[PLACEHOLDER_COUNT + 1] = {
    "{key}", "{owner}", "{ttl_ms}", "{ttl_s}", "{now_ms}", "{now_s}",
};
static const char *const default_args[] = {"{owner}", "{ttl_ms}", NULL};

const CallKind own_call_kinds[OWN_SCRIPT_COUNT] = {
    [OWN_ACQUIRE] = {.name = "acquire", placeholders, default_args},
    [OWN_RELEASE] = {.name = "release", placeholders, default_args},
    [OWN_RENEW] = {.name = "renew", placeholders, default_args},
};

bool own_lock_tells_time(const OwnLock *own)
{
    return own_lock_uses(own, PLACEHOLDER_NOW_MS) || own_lock_uses(own, PLACEHOLDER_NOW_S);
}

bool own_lock_uses(const OwnLock *own, Placeholder placeholder)
{
    unsigned uses = 0;
    for (OwnScript which = 0; which < OWN_SCRIPT_COUNT; which++)
        uses |= own->calls[which].uses;
    return uses >> placeholder & 1;
}

/* "buyer-1.1" is not in "buyer-1.10". */
static bool starts_with_owner(const char *text, const char *owner)
{
    size_t size = strlen(owner);
    return size > 0 && strncmp(text, owner, size) == 0 && !g_ascii_isdigit(text[size]);
}

static const char *find(const Reply *part, const char *from, const char *wanted)
{
    return memmem(from, part->length - (size_t)(from - part->text), wanted, strlen(wanted));
}

bool sight_names_only(const Sight *sight, const char *owner)
{
    const Reply *content = sight->content;
    bool is_array = content->type == REPLY_ARRAY;
    for (size_t i = 0; i < (is_array ? content->length : content->type == REPLY_STRING); i++) {
        const Reply *part = is_array ? &content->items[i] : content;
        for (const char *at = part->text; (at = find(part, at, OWNER_PREFIX)); at++)
            if (!starts_with_owner(at, owner))
                return false;
    }
    return true;
}

static void take_in(Sight *sight, const Reply *part, const char *owner)
{
    sight->exists = true;
    for (const char *at = part->text; !sight->has_owner && (at = find(part, at, owner)); at++)
        sight->has_owner = starts_with_owner(at, owner);
    sight->hash += g_str_hash(part->text); /* A sum, since a set's members come in any order. */
}

/* `content` is the reply that read the key. If there are two replies, PTTL's follows it. */
static Sight sight_of(const Reply *content, int reply_count, const char *owner)
{
    Sight sight = {.exists = content->type == REPLY_INTEGER && content->integer,
                   .content = content};
    if (content->type == REPLY_STRING)
        take_in(&sight, content, owner);
    for (size_t i = 0; content->type == REPLY_ARRAY && i < content->length; i++)
        take_in(&sight, &content->items[i], owner);
    if (reply_count > 1 && sight.exists)
        sight.expires_in =
            content[1].integer < 0 ? FOREVER : MAX(content[1].integer, 1) * MILLISECOND;
    return sight;
}

CallResult own_call(const OwnLock *own, OwnScript which, const CallValues *values,
                    CommandRunner *run, void *context)
{
    static const struct {
        const char *name;
        int word_count;
    } readers[] = {
        [HELD_IN_UNKNOWN] = {"EXISTS", 2}, [HELD_IN_STRING] = {"GET", 2},
        [HELD_IN_HASH] = {"HGETALL", 2},   [HELD_IN_SET] = {"SMEMBERS", 2},
        [HELD_IN_LIST] = {"LRANGE", 4},    [HELD_IN_SORTED_SET] = {"ZRANGE", 5},
    };
    const ScriptCall *call = &own->calls[which];
    /* Each shift also keeps the bits of the later placeholders: {now_s} follows {now_ms}. */
    bool tells_time = call->uses >> PLACEHOLDER_NOW_MS;
    Label ttl_s = {""}, now_ms = {""}, now_s = {""};
    if (call->uses >> PLACEHOLDER_TTL_S) {
        ttl_s = integer_text(values->ttl / SECOND);
        now_ms = integer_text(values->now / MILLISECOND);
        now_s = integer_text(values->now / SECOND);
    }
    g_auto(CallWords) words = {0};
    call_fill(call,
              (const char *const[]){values->key, values->owner, values->ttl_ms, ttl_s.text,
                                    now_ms.text, now_s.text},
              &words);

    Command script = {.words = words.words,
                      .word_count = call->word_count,
                      .script = &own->scripts[which],
                      .key_count = call->key_count};
    const char *reading[] = {readers[own->held_in].name, values->key, "0", "-1", "WITHSCORES"};
    Command look = {.words = reading, .word_count = readers[own->held_in].word_count};
    Command pttl = {.words = (const char *[]){"PTTL", values->key}, .word_count = 2};
    /* TIME tells a virtual world that a later call may get another answer. */
    const Command *time = COMMAND("TIME"), *steps[6];
    bool reads_expiry = own->has_other_lease ||
                        (own->proof.kind == PROOF_WHILE_KEY_EXPIRES && which == OWN_ACQUIRE);
    int count = 0, look_length = reads_expiry && which != OWN_RELEASE ? 2 : 1;
    const Command *looks[] = {&look, &pttl};
    for (int i = 0; which != OWN_ACQUIRE && i < look_length; i++)
        steps[count++] = looks[i];
    int script_at = count;
    steps[count++] = &script;
    for (int i = 0; i < look_length; i++)
        steps[count++] = looks[i];
    steps[count] = time;
    const Reply *reply = run(context, &(Command){.steps = steps, .step_count = count + tells_time});
    if (reply->type != REPLY_ARRAY)
        return (CallResult){.reply = reply};
    const Reply *answer = &reply->items[script_at];
    return (CallResult){answer,
                        script_at ? sight_of(reply->items, look_length, values->owner) : (Sight){0},
                        sight_of(answer + 1, look_length, values->owner)};
}

bool call_says_yes(const ScriptCall *call, const Reply *reply)
{
    if (!call->yes)
        return reply_says_yes(reply);
    Label number = integer_text(reply->integer);
    const char *text = reply->type == REPLY_NIL       ? NULL
                       : reply->type == REPLY_INTEGER ? number.text
                                                      : reply->text;
    for (guint i = 0; reply->type != REPLY_ARRAY && i < call->yes->len; i++)
        if (g_strcmp0(call->yes->pdata[i], text) == 0)
            return true;
    return false;
}
