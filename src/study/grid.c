/* The cells of the table, and the one timing of each hazard that its sampled sales have. */
#include "study/grid.h"

#include "lock/lock.h"

static const char *const small_sale[][2] = {
    {"stock", "10"}, {"buyers", "20"}, {"work", "10ms..50ms"}, {"ttl", "500ms"}};

/* The fewest on which a majority means anything, since a search grows with them. */
#define SEARCHED_NODES "3"

typedef struct {
    const char *name;
    const char *fault; /* LONG stands for two TTLs, here and in the work */
    const char *work;
    bool on_real_servers;
} Hazard;

/* Each strikes the first hold, which always comes. A lost renewal matters only to a slow one. */
#define SLOW_HOLD "LONG,30ms,30ms,30ms,30ms,30ms,30ms,30ms,30ms,30ms"

static const Hazard hazards[] = {
    {"none", NULL, NULL, true},
    {"slow", NULL, SLOW_HOLD, true},
    {"pause", "kind=pause,hold=1,at=before-write,for=LONG", NULL, true},
    {"crash", "kind=crash,hold=1", NULL, true},
    {"slowdown", "kind=slowdown,hold=1,for=LONG,times=15", NULL, false},
    {"release-error", "kind=release-error,hold=1", NULL, false},
    {"renew-error", "kind=renew-error,hold=1", SLOW_HOLD, false},
    {"lost-reply", "kind=lost-reply,hold=1", NULL, false},
    {"late-reply", "kind=late-reply,hold=1,by=LONG", NULL, false},
    {"partition", "kind=partition,hold=1,for=LONG", SLOW_HOLD, false},
    {"disconnect", "kind=disconnect,hold=1,for=LONG", SLOW_HOLD, false},
    {"evict", "kind=evict,hold=1", NULL, false},
    {"restart", "kind=restart,hold=1", NULL, false},
    {"failover", "kind=failover,hold=1", NULL, false},
    {"clock-jump", "kind=clock-jump,hold=1,by=LONG", NULL, false},
    {"repeat", "kind=repeat,hold=1", NULL, true},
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

static bool add_line(GArray *variants, const Draft *draft, const char *lock, Update update,
                     Engine engine, GError **error)
{
    g_autoptr(Draft) calm = draft_copy(draft);
    g_autoptr(Scenario) sale = draft_resolve(calm, error);
    const LockType *type = lock_type_named(lock);
    if (!sale || !draft_set(calm, "lock", lock, error) ||
        !draft_set(calm, "update", update_names[update], error))
        return false;
    bool is_adapter = sale->own_lock && sale->own_lock->command;
    if (engine == ENGINE_VIRTUAL && type && type->redis.many_nodes &&
        !scenario_gives(sale, "nodes"))
        draft_set(calm, "nodes", SEARCHED_NODES, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(hazards); i++) {
        /* Every lock on real servers would take too long, but an adapter is the only line. */
        if (engine == ENGINE_REAL && !hazards[i].on_real_servers && !is_adapter)
            continue;
        /* As in hunt, only a sale that guards against repeats asks what one does. */
        if (g_str_equal(hazards[i].name, "repeat") && sale->dedupe == DEDUPE_NONE)
            continue;
        g_autoptr(Draft) faulty = draft_copy(calm);
        if (!add_hazard(faulty, &hazards[i], sale->ttl, error))
            return false;
        cJSON *vary = cJSON_CreateObject();
        cJSON_AddStringToObject(vary, "lock", lock);
        cJSON_AddStringToObject(vary, "update", update_names[update]);
        if (!variants_add(variants, faulty, hazards[i].name, vary, error))
            return false;
        g_array_index(variants, Variant, variants->len - 1).calm = draft_copy(calm);
    }
    return true;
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

bool grid_add_variants(GArray *variants, const Draft *draft, Engine engine, GError **error)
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
