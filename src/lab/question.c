#include "lab/question.h"

#include "scenario/document.h"
#include "scenario/key.h"

#include <string.h>

enum { MOST_FAULTS_ASKED = 20 };

/* A key that is not listed here is refused, so a new key cannot get past the lab's bounds. */
// clang-format off
const Knob knobs[] = {
    {"lock", 0}, {"update", 0}, {"ttl", 0}, {"work", 0}, {"stock", 1000}, {"buyers", 1000},
    {"renew", 0}, {"on_lost_lock", 0}, {"owner", 0}, {"arrival", 0}, {"purchases", 100},
    {"retry", 0}, {"tries", 0}, {"wait", 0}, {"timeout", 0}, {"hosts", 1000}, {"nodes", 0},
    {"rtt", 0}, {"command_timeout", 0}, {"lock_order", 0}, {"segments", 100}, {"dedupe", 0},
    {"restock", 0}, {"schedule", 0}, {"seed", 0},
    {0},
};
// clang-format on

static const Knob *knob_named(const char *name)
{
    for (const Knob *knob = knobs; knob->key; knob++)
        if (strcmp(name, knob->key) == 0)
            return knob;
    return NULL;
}

static bool check_text(const cJSON *value, const char *name, GError **error)
{
    return cJSON_IsString(value) || bad_input(error, "%s: it is not text; put it in quotes", name);
}

static bool read_lesson(Question *question, const Lab *lab, const cJSON *lesson, GError **error)
{
    if (!lesson) {
        question->draft = draft_copy(lab->start);
        return true;
    }
    if (!check_text(lesson, "lesson", error))
        return false;
    question->draft = draft_load_builtin(lesson->valuestring, error);
    if (!question->draft)
        g_prefix_error(error, "lesson: ");
    else if (lab->own_lock)
        draft_use_own_lock(question->draft, lab->own_lock);
    return question->draft != NULL;
}

static bool turn_knob(Draft *draft, const cJSON *value, GError **error)
{
    const char *name = value->string, *text = value->valuestring;
    const Knob *knob = knob_named(name);
    if (!knob)
        return bad_input(error, "the page cannot set \"%s\"; give it on the command line", name);
    if (!check_text(value, name, error))
        return false;
    const Key *key = key_find(name, NULL);
    if (key->type != &key_text && strchr(text, '@'))
        return bad_input(error, "%s: the page cannot name a file; give it on the command line",
                         name);
    int64_t count = 0;
    if (knob->most && !value_count(text, key->least, knob->most, &count, error)) {
        g_prefix_error(error, "%s: ", name);
        return false;
    }
    return draft_set(draft, name, text, error);
}

static bool read_keys(Draft *draft, const cJSON *object, GError **error)
{
    if (object && !cJSON_IsObject(object))
        return bad_input(error, "keys: it is not an object; write one like {\"ttl\": \"2s\"}");
    for (const cJSON *value = object ? object->child : NULL; value; value = value->next)
        if (!turn_knob(draft, value, error))
            return false;
    return true;
}

static bool check_list(const cJSON *list, const char *name, int most, GError **error)
{
    return (cJSON_IsArray(list) && cJSON_GetArraySize(list) <= most) ||
           bad_input(error, "%s: the lab takes a list of up to %d", name, most);
}

/* They replace the lesson's own. */
static bool read_faults(Draft *draft, const cJSON *list, GError **error)
{
    if (!list)
        return true;
    draft_forget_faults(draft);
    if (!check_list(list, "faults", MOST_FAULTS_ASKED, error) ||
        !draft_set(draft, "faults", "none", error))
        return false;
    for (const cJSON *fault = list->child; fault; fault = fault->next)
        if (!check_text(fault, "faults", error) ||
            !draft_add_fault(draft, fault->valuestring, error))
            return false;
    return true;
}

static bool read_game(Question *question, const cJSON *hazards, const cJSON *moves, GError **error)
{
    if ((hazards && !check_text(hazards, "hazards", error)) ||
        (moves && !check_list(moves, "moves", MOST_MOVES, error)))
        return false;
    question->hazards = g_strdup(hazards ? hazards->valuestring : "none");
    for (const cJSON *move = moves ? moves->child : NULL; move; move = move->next) {
        if (!cJSON_IsNumber(move) || move->valuedouble != move->valueint)
            return bad_input(error, "moves: each must be a whole number");
        question->moves[question->move_count++] = move->valueint;
    }
    return true;
}

bool question_read(Question *question, const Lab *lab, const char *text, GError **error)
{
    static const char *const names[] = {"lesson", "keys", "faults", "hazards", "moves", NULL};
    *question = (Question){0};
    g_autoptr(cJSON) root = document_parse(text, NULL, error);
    if (!root)
        return false;
    if (!cJSON_IsObject(root))
        return bad_input(error, "a question is one JSON object, like {\"lesson\": \"fencing\"}");
    return value_members(root, names, "a part of a question", error) &&
           read_lesson(question, lab, cJSON_GetObjectItem(root, "lesson"), error) &&
           read_keys(question->draft, cJSON_GetObjectItem(root, "keys"), error) &&
           read_faults(question->draft, cJSON_GetObjectItem(root, "faults"), error) &&
           read_game(question, cJSON_GetObjectItem(root, "hazards"),
                     cJSON_GetObjectItem(root, "moves"), error);
}

void question_clear(Question *question)
{
    draft_free(question->draft);
    g_free(question->hazards);
}

Scenario *question_scenario(const Question *question, GError **error)
{
    Scenario *scenario = draft_resolve(question->draft, error);
    if (!scenario)
        return NULL;
    if (!scenario_gives(scenario, "seed"))
        scenario->seed = 1;
    g_clear_pointer(&scenario->expect, cJSON_Delete);
    g_clear_pointer(&scenario->expect_note, g_free);
    return scenario;
}

/* A message about a key begins with the key's name, or with its option. */
cJSON *refusal_to_json(const char *message)
{
    message += g_str_has_prefix(message, "--") ? 2 : 0;
    g_autofree char *word = g_strdelimit(g_strndup(message, strcspn(message, ": ")), "-", '_');
    cJSON *refusal = cJSON_CreateObject();
    cJSON_AddStringToObject(refusal, "error", message);
    if (g_str_has_prefix(word, "fault"))
        cJSON_AddStringToObject(refusal, "field", "faults");
    else if (knob_named(word))
        cJSON_AddStringToObject(refusal, "field", word);
    return refusal;
}
