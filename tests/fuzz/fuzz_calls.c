/* A calls.json. Each key of a call that is accepted must stay inside our own. */
#include "support.h"

#include "lock/own_call.h"

#include <string.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    return mutate_json(data, size, most, seed);
}

static void check_words(const ScriptCall *call)
{
    static const char *const values[PLACEHOLDER_COUNT] = {"OURS", "{key}", "1", "2", "3", "4"};
    g_auto(CallWords) words = {0};
    call_fill(call, values, &words);
    for (int i = 0; i < call->word_count; i++)
        g_assert(i < call->key_count ? strstr(words.words[i], "OURS") : words.words[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"acquire", "release", "renew", NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) calls = calls_load(file_of(data, size), names, &error);
    if (!check_answer(calls, &error))
        return 0;
    for (OwnScript which = 0; which < OWN_SCRIPT_COUNT; which++) {
        ScriptCall call;
        if (check_answer(call_read(calls, &own_call_kinds[which], &call, &error), &error))
            check_words(&call);
        call_clear(&call);
    }
    return 0;
}
