#include "study/own_proof.h"

#include "lock/own_call.h"
#include "world/virtual/lua/syntax.h"

#include <string.h>

extern const Script study_own_watch_lua, study_own_proof_lua;

/* The Lua types whose every value means no. */
static const char *always_no(const ScriptCall *call)
{
    if (!call->yes)
        return "";
    const char *types = "number string";
    for (guint i = 0; i < call->yes->len; i++) {
        const char *yes = call->yes->pdata[i];
        if (yes && g_ascii_string_to_signed(yes, 10, INT64_MIN, INT64_MAX, NULL, NULL))
            return "";
        if (yes)
            types = "number";
    }
    return types;
}

OwnProof own_prove(const OwnLock *own, const char *key_type, Model *model)
{
    enum { SETTINGS = 5, LOOKS_FOR_NAME = 2 };
    static const char *const cases[] = {
        [PROOF_WHILE_KEY_EXISTS] = "exists",
        [PROOF_WHILE_KEY_EXPIRES] = "expires",
        [PROOF_OF_IDLE_REFUSALS] = "any",
    };
    /* A buyer who is woken from parking would read its clock too late. */
    if (own_lock_tells_time(own))
        return (OwnProof){.kind = PROOF_NONE};
    ModelClient client = {0};
    const char *source = script_body(&own->scripts[OWN_ACQUIRE]);
    const Reply *reply = model_run(model, &client, EVAL(&study_own_watch_lua, 0, source), 0);
    g_autofree char *watched = reply->type == REPLY_STRING ? g_strdup(reply->text) : NULL;

    const ScriptCall *call = &own->calls[OWN_ACQUIRE];
    Label key_count = integer_text(call->key_count);
    for (ProofKind kind = PROOF_NONE + 1; watched && kind < G_N_ELEMENTS(cases); kind++) {
        const char *words[SETTINGS + MOST_CALL_WORDS] = {watched, key_type, cases[kind],
                                                         always_no(call), key_count.text};
        memcpy(words + SETTINGS, call->words, sizeof call->words);
        Command proof = {words, SETTINGS + call->word_count, &study_own_proof_lua,
                         .key_count = SETTINGS};
        reply = model_run(model, &client, &proof, 0);
        if (reply->type == REPLY_INTEGER)
            return (OwnProof){kind, reply->integer == LOOKS_FOR_NAME};
    }
    return (OwnProof){.kind = PROOF_NONE};
}
