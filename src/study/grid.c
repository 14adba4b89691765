/* Every lock against every hazard, on one small sale. Each hazard is scaled to the TTL. */
#include "study/variants.h"

#include "lock/lock.h"

static const char *const small_sale[][2] = {
    {"stock", "10"}, {"buyers", "20"}, {"work", "10ms..50ms"}, {"ttl", "500ms"}};

typedef struct {
    const char *name;
    const char *fault; /* LONG stands for two TTLs, here and in the work */
    const char *work;
    bool on_real_servers;
} Hazard;

/* A lost renewal matters only to a hold that needs one. */
#define SLOW_THIRD_HOLD "30ms,30ms,LONG,30ms,30ms,30ms,30ms,30ms,30ms,30ms"

static const Hazard hazards[] = {
    {"none", NULL, NULL, true},
    {"slow", NULL, SLOW_THIRD_HOLD, true},
    {"pause", "kind=pause,hold=3,at=before-write,for=LONG", NULL, true},
    {"crash", "kind=crash,hold=3", NULL, true},
    {"slowdown", "kind=slowdown,hold=3,for=LONG,times=15", NULL, false},
    {"release-error", "kind=release-error,hold=3", NULL, false},
    {"renew-error", "kind=renew-error,hold=3", SLOW_THIRD_HOLD, false},
    {"lost-reply", "kind=lost-reply,hold=3", NULL, false},
    {"partition", "kind=partition,hold=3,for=LONG", SLOW_THIRD_HOLD, false},
    {"evict", "kind=evict,hold=3", NULL, false},
    {"restart", "kind=restart,hold=3", NULL, false},
    {"failover", "kind=failover,hold=3", NULL, false},
    {"clock-jump", "kind=clock-jump,hold=3,by=LONG", NULL, false},
};

static bool add_hazard(Draft *draft, const Hazard *hazard, Micros ttl, GError **error)
{
    g_autoptr(GString) fault = g_string_new(hazard->fault);
    g_autoptr(GString) work = g_string_new(hazard->work);
    Label two_ttls = duration_text(MIN(2 * ttl, LONGEST_DURATION));
    g_string_replace(fault, "LONG", two_ttls.text, 0);
    g_string_replace(work, "LONG", two_ttls.text, 0);
    return (!hazard->fault || draft_add_fault(draft, fault->str, error)) &&
           (!hazard->work || draft_set(draft, "work", work->str, error));
}

static bool add_line(GArray *variants, Draft *draft, const char *lock, Update update, Engine engine,
                     GError **error)
{
    g_autoptr(Scenario) sale = draft_resolve(draft, error);
    for (size_t i = 0; sale && i < G_N_ELEMENTS(hazards); i++) {
        if (engine == ENGINE_REAL && !hazards[i].on_real_servers)
            continue;
        g_autoptr(Draft) struck = draft_copy(draft);
        if (!add_hazard(struck, &hazards[i], sale->ttl, error))
            return false;
        cJSON *vary = cJSON_CreateObject();
        cJSON_AddStringToObject(vary, "lock", lock);
        cJSON_AddStringToObject(vary, "update", update_names[update]);
        if (!variants_add(variants, struck, hazards[i].name, vary, error))
            return false;
    }
    return sale != NULL;
}

/* The lock with the given update, and then with its token too, unless an update was asked for. */
static bool add_lock(GArray *variants, Draft *draft, const Scenario *asked, const char *lock,
                     Engine engine, GError **error)
{
    const LockType *type = lock_type_named(lock);
    if (!add_line(variants, draft, lock, asked->update, engine, error))
        return false;
    return scenario_gives(asked, "update") || !type || !lock_is(type, LOCK_FENCES) ||
           add_line(variants, draft, lock, UPDATE_FENCED, engine, error);
}

bool variants_add_grid(GArray *variants, const Draft *draft, Engine engine, GError **error)
{
    g_autoptr(Draft) small = draft_copy(draft);
    g_autoptr(Scenario) asked = draft_resolve(small, error);
    if (!asked)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(small_sale); i++) {
        const char *key = small_sale[i][0];
        bool is_settled = scenario_gives(asked, key) || (asked->like && g_str_equal(key, "ttl"));
        if (!is_settled && !draft_set(small, key, small_sale[i][1], error))
            return false;
    }
    if (scenario_gives(asked, "lock") || asked->like)
        return add_lock(variants, small, asked, asked->lock, engine, error);

    /* Real sales take seconds each, so only the best of each family run. */
    for (const LockType *const *type = lock_types; *type; type++) {
        bool takes_part = engine == ENGINE_REAL
                              ? (*type)->opinion.is_fit_for_use
                              : !lock_is(*type, LOCK_OPAQUE) && !lock_needs_real_server(*type);
        if (takes_part && !add_lock(variants, small, asked, (*type)->name, engine, error))
            return false;
    }
    /* What all those locks must beat: no lock at all, and a safe update. */
    return scenario_gives(asked, "update") ||
           add_line(variants, small, lock_type_picked(PICK_NO_LOCK)->name, UPDATE_ATOMIC, engine,
                    error);
}
