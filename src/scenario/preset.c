#include "scenario/preset.h"

#include "scenario/key.h"
#include "scenario/value.h"

#include <math.h>

static const char renewal_before_3_44[] =
    "Here a failed renewal is tried again, as in Redisson 3.44 and later. Before 3.44, one "
    "failure ended the watchdog; the renew-error fault shows that.";
static const char renewal_since_3_44[] =
    "A renew-error ends the watchdog, as one failed renewal did before Redisson 3.44. Later "
    "versions try again; the disconnect fault shows that.";
static const char wait_since_3_17[] =
    "Since 3.17, Redisson sends WAIT after a grant, unless it is set up for a single server. A "
    "failover then loses the grant only if the promoted replica did not acknowledge it.";

// clang-format off
const Preset presets[] = {
    {"redisson", "Redisson's RLock (Java)",
     .values = {{"lock", "watchdog"}, {"ttl", "30s"}, {"command_timeout", "3s"}},
     .fault_notes = {[FAULT_PARTITION] = renewal_before_3_44,
                     [FAULT_DISCONNECT] = renewal_before_3_44,
                     [FAULT_RENEW_ERROR] = renewal_since_3_44,
                     [FAULT_FAILOVER] = wait_since_3_17}},
    {"redisson-lease", "Redisson's RLock with a lease time (Java)",
     .values = {{"lock", "watchdog"}, {"renew", "off"}, {"command_timeout", "3s"}},
     .fault_notes = {[FAULT_FAILOVER] = wait_since_3_17}},
    {"redis-py", "redis-py's Lock (Python)",
     .values = {{"lock", "set-lua"}, {"ttl", "none"}, {"retry", "100ms"},
                {"command_timeout", "5s"}}},
    {"laravel", "Laravel's Cache::lock (PHP)", .takes_whole_seconds = true,
     .values = {{"lock", "set-lua"}, {"ttl", "none"}, {"retry", "250ms"},
                {"command_timeout", "60s"}}},
    {"spring", "Spring's RedisLockRegistry (Java)",
     .values = {{"lock", "set-lua"}, {"ttl", "60s"}, {"retry", "100ms"}, {"local_lock", "true"},
                {"command_timeout", "60s"}}},
    {"redis-semaphore", "redis-semaphore's Mutex (Node.js)", .renews_after = 0.8,
     .values = {{"lock", "set-lua"}, {"ttl", "10s"}, {"retry", "10ms"}, {"wait", "10s"},
                {"command_timeout", "none"}}},
    {"redsync", "Redsync (Go)", .times_out_after = 0.05,
     .values = {{"lock", "redlock"}, {"nodes", "1"}, {"ttl", "8s"}, {"retry", "50ms..250ms"},
                {"tries", "32"}, {"redlock_style", "redsync"}}},
    {"node-redlock", "node-redlock (Node.js)",
     .values = {{"lock", "redlock"}, {"nodes", "1"}, {"retry", "100ms..300ms"}, {"tries", "11"},
                {"redlock_style", "node-redlock"}, {"command_timeout", "none"}}},
    {0},
};
// clang-format on

const Preset *preset_find(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(presets)];
    for (size_t i = 0; i < G_N_ELEMENTS(presets); i++)
        names[i] = presets[i].name;
    int index = 0;
    return value_choice(name, names, "a preset", &index, error) ? &presets[index] : NULL;
}

/* NULL if the library has no default for it. */
static const char *value_of(const Preset *preset, const char *key)
{
    const PresetValue *value = preset->values;
    while (value->key && !g_str_equal(value->key, key))
        value++;
    return value->value;
}

/*
 * A saved scenario gives every key that existed when it was saved. If its preset set the keys that
 * have been added since, it would become another sale.
 */
static bool was_saved(const Scenario *scenario)
{
    static const char *const always_saved[] = {"lock",  "ttl",   "retry", "tries", "wait", "renew",
                                               "owner", "hosts", "nodes", "pool",  "limit"};
    for (size_t i = 0; i < G_N_ELEMENTS(always_saved); i++)
        if (!scenario_gives(scenario, always_saved[i]))
            return false;
    return true;
}

static void set_keys(const Preset *preset, Scenario *scenario)
{
    for (const PresetValue *value = preset->values; value->key; value++)
        if (!scenario_gives(scenario, value->key))
            key_read_text(key_find(value->key, NULL), value->value, scenario, NULL);
    /* Another lock may not be able to do without a TTL. */
    if (!scenario_gives(scenario, "ttl") && !g_str_equal(scenario->lock, value_of(preset, "lock")))
        scenario->no_ttl = false;
    if (preset->renews_after > 0 && !scenario_gives(scenario, "renew"))
        scenario->renew = llround(preset->renews_after * (double)scenario->ttl);
    if (preset->times_out_after > 0 && !scenario_gives(scenario, "command_timeout"))
        scenario->command_timeout =
            MAX(llround(preset->times_out_after * (double)scenario->ttl), MILLISECOND);
}

static char *note_on_ttl(const Preset *preset, const Scenario *scenario)
{
    Label ttl = duration_text(scenario->ttl);
    const char *usual = value_of(preset, "ttl");
    if (preset->takes_whole_seconds && scenario->ttl % SECOND != 0)
        return g_strdup_printf("%s takes a TTL in whole seconds, so it cannot be given %s.",
                               preset->name, ttl.text);
    if (scenario_gives(scenario, "ttl") || (usual && !g_str_equal(usual, "none")))
        return NULL;
    if (scenario->no_ttl)
        return g_strdup_printf("%s sets no TTL unless it is given one; give yours with --ttl.",
                               preset->name);
    return g_strdup_printf(
        "%s has no default TTL, so flashlock's %s applies; give yours with --ttl.", preset->name,
        ttl.text);
}

void preset_note_faults(const Scenario *scenario, GPtrArray *notes)
{
    const Preset *preset = scenario->like ? preset_find(scenario->like, NULL) : NULL;
    if (!preset || !g_str_equal(scenario->lock, value_of(preset, "lock")))
        return;
    for (size_t i = 0; i < scenario->fault_count; i++) {
        const char *note = preset->fault_notes[scenario->faults[i].kind];
        if (note)
            note_add(notes, "%s", note);
    }
}

void preset_apply(Scenario *scenario)
{
    const Preset *preset = preset_find(scenario->like, NULL);
    if (!was_saved(scenario))
        set_keys(preset, scenario);

    const char *usual_lock = value_of(preset, "lock");
    if (!g_str_equal(scenario->lock, usual_lock))
        note_add(scenario->notes, "The lock is %s, as given, though %s uses %s.", scenario->lock,
                 preset->name, usual_lock);
    char *ttl_note = note_on_ttl(preset, scenario);
    if (ttl_note)
        g_ptr_array_add(scenario->notes, ttl_note);
    preset_note_faults(scenario, scenario->notes);
}
