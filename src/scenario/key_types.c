/* The kinds of value that keys have: how each is read, written back and freed. */
#include "scenario/distribution_text.h"
#include "scenario/expect.h"
#include "scenario/fault_text.h"
#include "scenario/key.h"
#include "scenario/preset.h"
#include "scenario/value.h"

#include <string.h>

#define LEAST_RATE 1e-6
#define MOST_RATE 1e9

static bool says(const cJSON *value, const char *word)
{
    g_autofree char *name = cJSON_IsString(value) ? value_name(value->valuestring) : NULL;
    return g_strcmp0(name, word) == 0;
}

static bool read_text(const Key *key, const cJSON *value, Scenario *scenario, GError **error)
{
    char *text = FIELD_AS(char *) = value_text(value, error);
    if (!text)
        return false;
    if (g_utf8_strlen(text, -1) < key->least)
        return bad_input(error, "it is empty; give it some text, or leave it out");
    if (g_utf8_strlen(text, -1) > key->most)
        return bad_input(error, "it is too long; the limit is %s characters",
                         count_text(key->most).text);
    return true;
}

static cJSON *write_text(const Key *key, const Scenario *scenario)
{
    return FIELD_AS(char *) ? cJSON_CreateString(FIELD_AS(char *)) : NULL;
}

static void clear_text(const Key *key, Scenario *scenario)
{
    g_clear_pointer(&FIELD_AS(char *), g_free);
}

static bool read_name(const Key *key, const cJSON *value, Scenario *scenario, GError **error)
{
    g_autofree char *text = value_text(value, error);
    if (text)
        FIELD_AS(char *) = value_name(text);
    return text != NULL;
}

static bool read_preset(const Key *key, const cJSON *value, Scenario *scenario, GError **error)
{
    return says(value, "none") ||
           (read_name(key, value, scenario, error) && preset_find(FIELD_AS(char *), error));
}

/* A count or a duration, or one of the key's words for one. */
static bool read_figure(const Key *key, const cJSON *value, Scenario *scenario, GError **error)
{
    for (const KeyWord *word = key->words; word && word->word; word++) {
        if (says(value, word->word)) {
            FIELD_AS(int64_t) = word->value;
            return true;
        }
    }
    g_autofree char *text = value_text(value, error);
    if (!text)
        return false;
    g_autoptr(GError) cause = NULL;
    if (key->type == &key_count
            ? value_count(text, key->least, key->most, &FIELD_AS(int64_t), &cause)
            : value_duration(text, key->least, &FIELD_AS(Micros), &cause))
        return true;
    g_autoptr(GString) message = g_string_new(cause->message);
    for (const KeyWord *word = key->words; word && word->word; word++)
        if (word == key->words || word->value != key->words->value)
            g_string_append_printf(message, ", or \"%s\"", word->word);
    return bad_input(error, "%s", message->str);
}

static cJSON *write_figure(const Key *key, const Scenario *scenario)
{
    int64_t figure = FIELD_AS(int64_t);
    for (const KeyWord *word = key->words; word && word->word; word++)
        if (word->value == figure)
            return cJSON_CreateString(word->word);
    if (key->absent && figure == key->absent)
        return NULL;
    if (key->type == &key_count)
        return cJSON_CreateNumber((double)figure);
    return cJSON_CreateString(duration_text(figure).text);
}

static bool read_ttl(const Key *key, const cJSON *value, Scenario *scenario, GError **error)
{
    if (!read_figure(key, value, scenario, error))
        return false;
    scenario->no_ttl = scenario->ttl == 0;
    return !scenario->no_ttl || value_duration(key->fallback, key->least, &scenario->ttl, error);
}

static cJSON *write_ttl(const Key *key, const Scenario *scenario)
{
    return scenario->no_ttl ? cJSON_CreateString(key->words->word) : write_figure(key, scenario);
}

static bool read_choice(const Key *key, const cJSON *value, Scenario *scenario, GError **error)
{
    g_autofree char *text = value_text(value, error);
    return text && value_choice(text, key->choices, "a choice here", &FIELD_AS(int), error);
}

static cJSON *write_choice(const Key *key, const Scenario *scenario)
{
    return cJSON_CreateString(key->choices[FIELD_AS(int)]);
}

static bool read_truth(const Key *key, const cJSON *value, Scenario *scenario, GError **error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    g_autofree char *text = value_text(value, error);
    int index = 0;
    if (!text)
        return false;
    if (!value_choice(text, words, "", &index, NULL))
        return bad_input(error, "\"%s\" is neither true nor false; write one of those", text);
    FIELD_AS(bool) = index % 2;
    return true;
}

static cJSON *write_truth(const Key *key, const Scenario *scenario)
{
    return cJSON_CreateBool(FIELD_AS(bool));
}

static bool read_rate(const char *text, double *rate, GError **error)
{
    g_auto(GStrv) halves = g_strsplit(text, "/", 2);
    Micros unit = g_strv_length(halves) == 2 ? duration_unit(g_strstrip(halves[1])) : 0;
    double number = 0;
    if (!unit || !value_is_number(halves[0], &number))
        return bad_input(error,
                         "\"%s\" is not a rate; write one like 200/s or 30/m, or at-once, or "
                         "each buyer's time, like 0ms,1500ms",
                         text);
    *rate = number * ((double)SECOND / (double)unit);
    if (*rate < LEAST_RATE || *rate > MOST_RATE)
        return bad_input(error, "\"%s\" is out of range; write a rate from %.6f/s to %.0f/s", text,
                         LEAST_RATE, MOST_RATE);
    return true;
}

static bool read_arrival_times(const cJSON *value, Distribution *list, GError **error)
{
    if (!distribution_from_json(value, list, error))
        return false;
    if (list->kind != DISTRIBUTION_LIST)
        return bad_input(error, "it is not a list of times; write one like 0ms,1500ms");
    for (size_t i = 1; i < list->count; i++)
        if (list->times[i] < list->times[i - 1])
            return bad_input(
                error, "time %zu of the list is earlier than the one before it; put them in order",
                i + 1);
    return true;
}

static bool read_arrival(const Key *key, const cJSON *value, Scenario *scenario, GError **error)
{
    FIELD_AS(double) = 0;
    if (says(value, "at-once"))
        return true;
    if (cJSON_IsArray(value))
        return read_arrival_times(value, &scenario->arrivals, error);
    g_autofree char *text = value_text(value, error);
    if (text && strchr(text, ',') && !strchr(text, '/'))
        return read_arrival_times(value, &scenario->arrivals, error);
    return text && read_rate(text, &FIELD_AS(double), error);
}

static void clear_arrival(G_GNUC_UNUSED const Key *key, Scenario *scenario)
{
    distribution_clear(&scenario->arrivals);
}

static cJSON *write_arrival(const Key *key, const Scenario *scenario)
{
    if (scenario->arrivals.count)
        return distribution_to_json(&scenario->arrivals);
    if (FIELD_AS(double) == 0)
        return cJSON_CreateString("at-once");
    return cJSON_CreateString(label_printf("%s/s", value_number_text(FIELD_AS(double)).text).text);
}

static bool read_times(const Key *key, const cJSON *value, Scenario *scenario, GError **error)
{
    if (!distribution_from_json(value, &FIELD_AS(Distribution), error))
        return false;
    if (key->type == &key_work && FIELD_AS(Distribution).kind == DISTRIBUTION_BACKOFF)
        return bad_input(error, "a backoff is for retry only; write a range like 1ms..128ms");
    return true;
}

static cJSON *write_times(const Key *key, const Scenario *scenario)
{
    return distribution_to_json(&FIELD_AS(Distribution));
}

static void clear_times(const Key *key, Scenario *scenario)
{
    distribution_clear(&FIELD_AS(Distribution));
}

static bool read_faults(G_GNUC_UNUSED const Key *key, const cJSON *value, Scenario *scenario,
                        GError **error)
{
    if (!cJSON_IsArray(value))
        return says(value, "none") || scenario_add_fault(scenario, value, error);
    size_t number = 1;
    for (const cJSON *item = value->child; item; item = item->next, number++) {
        if (!scenario_add_fault(scenario, item, error)) {
            g_prefix_error(error, "fault %zu: ", number);
            return false;
        }
    }
    return true;
}

static cJSON *write_faults(G_GNUC_UNUSED const Key *key, const Scenario *scenario)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < scenario->fault_count; i++)
        cJSON_AddItemToArray(list, fault_to_json(&scenario->faults[i]));
    return list;
}

static void clear_faults(G_GNUC_UNUSED const Key *key, Scenario *scenario)
{
    g_clear_pointer(&scenario->faults, g_free);
    scenario->fault_count = 0;
}

static bool read_expect(const Key *key, const cJSON *value, Scenario *scenario, GError **error)
{
    if (!expect_check_shape(value, error))
        return false;
    FIELD_AS(cJSON *) = value->child ? cJSON_Duplicate(value, true) : NULL;
    return true;
}

static cJSON *write_expect(const Key *key, const Scenario *scenario)
{
    return cJSON_Duplicate(FIELD_AS(cJSON *), true);
}

static void clear_expect(const Key *key, Scenario *scenario)
{
    g_clear_pointer(&FIELD_AS(cJSON *), cJSON_Delete);
}

const KeyType key_text = {"TEXT", read_text, write_text, clear_text};
const KeyType key_name = {"NAME", read_name, write_text, clear_text};
const KeyType key_preset = {"NAME", read_preset, write_text, clear_text};
const KeyType key_count = {"N", read_figure, write_figure, NULL};
const KeyType key_duration = {"TIME", read_figure, write_figure, NULL};
const KeyType key_ttl = {"TIME", read_ttl, write_ttl, NULL};
const KeyType key_choice = {"NAME", read_choice, write_choice, NULL};
const KeyType key_truth = {"BOOL", read_truth, write_truth, NULL};
const KeyType key_arrival = {"RATE", read_arrival, write_arrival, clear_arrival};
const KeyType key_work = {"TIMES", read_times, write_times, clear_times};
const KeyType key_retry = {"TIMES", read_times, write_times, clear_times};
const KeyType key_faults = {"LIST", read_faults, write_faults, clear_faults};
const KeyType key_expect = {"CHECK", read_expect, write_expect, clear_expect};
