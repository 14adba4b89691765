#include "study/audit/advice.h"

#include "scenario/value.h"

static void append_option(GString *command, const char *name, const char *value)
{
    value_append_word(command, label_printf("--%s", name).text);
    value_append_word(command, value);
}

static GString *command_with_lock(const char *verb, const cJSON *scenario, bool with_work)
{
    GString *command = g_string_new(g_get_prgname());
    value_append_word(command, verb);
    for (const cJSON *key = scenario->child; key; key = key->next)
        if (with_work || !g_str_equal(key->string, "work"))
            append_option(command, key->string, key->valuestring);
    return command;
}

static void add_advice(Report *report, GString *command, char *text)
{
    g_array_append_val(report->advice, ((Advice){text, g_string_free(command, FALSE)}));
}

void advise_on_lock(Report *report, const char *path, bool was_named)
{
    const GArray *locks = report->audit->locks;
    const AuditedLock *lock = locks->len ? &g_array_index(locks, AuditedLock, 0) : NULL;
    if (!lock || lock->figures.hold.max == NEVER)
        return;
    if (path) {
        GString *tune = command_with_lock("tune", lock->scenario, false);
        g_autofree char *file = g_strconcat("@", path, NULL);
        append_option(tune, "work", file);
        if (locks->len > 1 || was_named)
            append_option(tune, "work-metric", lock->name);
        add_advice(
            report, tune,
            g_strdup_printf("Find a TTL for %s from these times; add your --stock", lock->name));
    } else {
        note_add(report->notes, "`tune --work @FILE` finds a TTL from a capture. "
                                "With --redis, --save FILE keeps one.");
    }
    add_advice(report, command_with_lock("hunt", lock->scenario, true),
               g_strdup("Find the smallest sale that breaks such a lock"));
    GString *compare = command_with_lock("compare", lock->scenario, true);
    append_option(compare, "vary", "update=read-write,atomic");
    Label pause = duration_text(lock->ttl ? 2 * lock->ttl : SECOND);
    append_option(compare, "fault", label_printf("kind=pause,hold=1,for=%s", pause.text).text);
    add_advice(report, compare, g_strdup("See whether an atomic update would guard the stock"));
}
