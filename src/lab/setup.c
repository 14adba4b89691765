#include "lab/setup.h"

#include "lab/game.h"
#include "scenario/builtin.h"
#include "scenario/fault_text.h"
#include "scenario/key.h"

static void add_names(cJSON *object, const char *member, const char *const *names)
{
    cJSON *list = cJSON_AddArrayToObject(object, member);
    for (; *names; names++)
        cJSON_AddItemToArray(list, cJSON_CreateString(*names));
}

static void add_locks(cJSON *knob, const Lab *lab)
{
    cJSON *list = cJSON_AddArrayToObject(knob, "choices");
    for (const LockType *const *type = lock_types; *type; type++)
        if (names_own_lock((*type)->name) ? lab->own_lock != NULL : !lock_needs_real_server(*type))
            cJSON_AddItemToArray(list, cJSON_CreateString((*type)->name));
}

static void add_knobs(cJSON *table, const Lab *lab)
{
    for (const Knob *knob = knobs; knob->key; knob++) {
        const Key *key = key_find(knob->key, NULL);
        cJSON *row = cJSON_AddObjectToObject(table, key->name);
        cJSON_AddStringToObject(row, "help", key->help);
        if (key->choices)
            add_names(row, "choices", key->choices);
        else if (key->offset == offsetof(Scenario, lock))
            add_locks(row, lab);
    }
}

static void add_faults(cJSON *table)
{
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        cJSON *row = cJSON_AddObjectToObject(table, fault_kind_names[kind]);
        cJSON_AddStringToObject(row, "effect", fault_kinds[kind].effect);
        cJSON_AddBoolToObject(row, "takes_place", fault_takes(kind, "at"));
        add_names(row, "needs", fault_kinds[kind].needs);
    }
}

static void add_lessons(cJSON *topics)
{
    g_autoptr(GArray) builtins = builtin_list();
    list_each(const Builtin, builtin, builtins) {
        cJSON *names = cJSON_GetObjectItem(topics, builtin->topic);
        cJSON_AddItemToArray(names ? names : cJSON_AddArrayToObject(topics, builtin->topic),
                             cJSON_CreateString(builtin->name));
    }
}

cJSON *setup_to_json(const Lab *lab)
{
    cJSON *setup = cJSON_CreateObject();
    add_lessons(cJSON_AddObjectToObject(setup, "lessons"));
    add_knobs(cJSON_AddObjectToObject(setup, "knobs"), lab);
    add_faults(cJSON_AddObjectToObject(setup, "faults"));
    add_names(setup, "hazards", game_hazards);
    return setup;
}
