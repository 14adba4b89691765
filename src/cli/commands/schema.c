/* A JSON Schema for scenarios, made from the tables of keys, faults and totals. */
#include "cli/command.h"
#include "cli/destination.h"
#include "scenario/distribution_text.h"
#include "scenario/fault_text.h"

#define TIME_PATTERN "^(0|[0-9]*[.]?[0-9]+ ?(us|ms|s|m|h))$"

/* JSON written with ' for ", to spare the backslashes. */
static cJSON *literal(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return cJSON_Parse(json);
}

static void merge(cJSON *schema, const char *text)
{
    g_autoptr(cJSON) more = literal(text);
    while (more->child) {
        cJSON *member = cJSON_DetachItemViaPointer(more, more->child);
        cJSON_AddItemToObject(schema, member->string, member);
    }
}

static cJSON *names_array(const char *const *names, size_t most)
{
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < most && names[i]; i++)
        cJSON_AddItemToArray(array, cJSON_CreateString(names[i]));
    return array;
}

static cJSON *enum_of(const char *const *names, size_t most)
{
    cJSON *schema = cJSON_CreateObject();
    cJSON_AddItemToObject(schema, "enum", names_array(names, most));
    return schema;
}

static cJSON *count_schema(int64_t least, int64_t most)
{
    cJSON *schema = literal("{'type': 'integer'}");
    cJSON_AddNumberToObject(schema, "minimum", (double)least);
    cJSON_AddNumberToObject(schema, "maximum", (double)most);
    return schema;
}

static cJSON *time_schema(void)
{
    return literal("{'type': ['string', 'integer'], 'pattern': '" TIME_PATTERN "', "
                   "'minimum': 0, 'maximum': 0}");
}

/* What one kind of fault must have, and must not. */
static cJSON *kind_rule(FaultKind kind, const cJSON *fields)
{
    cJSON *rule = cJSON_CreateObject();
    cJSON *kind_is = cJSON_AddObjectToObject(cJSON_AddObjectToObject(rule, "if"), "properties");
    cJSON_AddItemToObject(kind_is, "kind", enum_of(&fault_kind_names[kind], 1));
    cJSON *then = cJSON_AddObjectToObject(rule, "then");
    cJSON_AddItemToObject(then, "required", names_array(fault_kinds[kind].needs, SIZE_MAX));
    cJSON *forbidden = cJSON_AddObjectToObject(then, "properties");
    for (const cJSON *field = fields->child; field; field = field->next)
        if (!fault_takes(kind, field->string))
            cJSON_AddFalseToObject(forbidden, field->string);
    return rule;
}

static cJSON *faults_schema(void)
{
    cJSON *fault = literal("{'type': 'object', 'additionalProperties': false, 'required': ['kind'],"
                           " 'oneOf': [{'required': ['hold']}, {'required': ['chance']}]}");
    cJSON *fields = cJSON_AddObjectToObject(fault, "properties");
    cJSON_AddItemToObject(fields, "kind", enum_of(fault_kind_names, FAULT_KIND_COUNT));
    cJSON_AddItemToObject(fields, "hold", count_schema(1, INT32_MAX));
    cJSON_AddItemToObject(fields, "at", enum_of(failpoint_names, AT_GRANT));
    cJSON_AddItemToObject(fields, "for", time_schema());
    cJSON_AddItemToObject(fields, "by", time_schema());
    cJSON_AddItemToObject(fields, "after", time_schema());
    cJSON_AddItemToObject(fields, "nodes", count_schema(1, MOST_NODES));
    merge(fields, "{'chance': {'type': ['number', 'string'], 'minimum': 0, 'maximum': 1},"
                  " 'times': {'type': ['number', 'string'], 'exclusiveMinimum': 0}}");
    cJSON *rules = cJSON_AddArrayToObject(fault, "allOf");
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        cJSON_AddItemToArray(rules, kind_rule(kind, fields));

    cJSON *schema = literal("{'type': 'array'}");
    cJSON_AddNumberToObject(schema, "maxItems", MOST_FAULTS);
    cJSON_AddItemToObject(schema, "items", fault);
    return schema;
}

static cJSON *expect_schema(void)
{
    static const char *const endings[] = {"", ".share", ".mean"};
    cJSON *schema = literal("{'type': 'object', 'additionalProperties': false}");
    cJSON *names = cJSON_AddObjectToObject(schema, "properties");
    cJSON *verdict = cJSON_AddArrayToObject(cJSON_AddObjectToObject(names, "verdict"), "anyOf");
    cJSON *verdicts = literal("{'type': 'array', 'minItems': 1}");
    cJSON_AddItemToObject(verdicts, "items", enum_of(verdict_names, VERDICT_COUNT));
    cJSON_AddItemToArray(verdict, enum_of(verdict_names, VERDICT_COUNT));
    cJSON_AddItemToArray(verdict, verdicts);
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(endings); j++) {
            cJSON *figure = literal("{'allOf': [{'$ref': '#/definitions/figure'}]}");
            cJSON_AddStringToObject(figure, "description", measures[i].meaning);
            cJSON_AddItemToObject(names, label_printf("%s%s", measures[i].name, endings[j]).text,
                                  figure);
        }
    }
    return schema;
}

static cJSON *value_schema(const Option *option)
{
    const KeyType *type = option->key->type;
    g_auto(GStrv) choices = option_choices(option);
    if (choices)
        return enum_of((const char *const *)choices, SIZE_MAX);
    if (type == &key_count)
        return count_schema(option->key->least, option->key->most);
    if (type == &key_duration || type == &key_ttl)
        return time_schema();
    if (type == &key_range || type == &key_share)
        return literal("{'type': ['number', 'string']}");
    if (type == &key_faults)
        return faults_schema();
    if (type == &key_expect)
        return expect_schema();
    if (type == &key_work || type == &key_retry || type == &key_arrival) {
        cJSON *schema = literal("{'type': ['string', 'array', 'integer'], 'minimum': 0, "
                                "'maximum': 0, 'minItems': 1}");
        cJSON_AddNumberToObject(schema, "maxItems", LONGEST_LIST);
        cJSON_AddItemToObject(schema, "items", time_schema());
        return schema;
    }
    return literal(type == &key_truth ? "{'type': 'boolean'}" : "{'type': 'string'}");
}

static cJSON *key_schema(const Option *option, const Scenario *defaults)
{
    const Key *key = option->key;
    cJSON *schema = value_schema(option);
    if (key->words) {
        cJSON *figure = schema, *words = cJSON_CreateObject();
        cJSON *names = cJSON_AddArrayToObject(words, "enum");
        for (const KeyWord *word = key->words; word->word; word++)
            cJSON_AddItemToArray(names, cJSON_CreateString(word->word));
        schema = cJSON_CreateObject();
        cJSON *either = cJSON_AddArrayToObject(schema, "anyOf");
        cJSON_AddItemToArray(either, figure);
        cJSON_AddItemToArray(either, words);
    }
    cJSON_AddStringToObject(schema, "description", key->help);
    if (key->fallback)
        cJSON_AddItemToObject(schema, "default", key->type->write(key, defaults));
    return schema;
}

static bool print_schema(Request *request, GError **error)
{
    g_autoptr(Scenario) defaults = request_scenario(request, error);
    if (!defaults)
        return false;
    g_autoptr(cJSON) schema = literal(
        "{'$schema': 'http://json-schema.org/draft-07/schema#', 'title': 'flashlock scenario',"
        " 'type': 'object', 'additionalProperties': false,"
        " 'properties': {'$schema': {'type': 'string'}},"
        " 'definitions': {'figure': {'type': ['number', 'string', 'object'], 'minProperties': 1,"
        "  'additionalProperties': false, 'properties': {"
        "   'min': {'type': ['number', 'string']}, 'max': {'type': ['number', 'string']}}}}}");
    g_autoptr(GArray) options = options_gather(NULL, OPTIONS_KEYS);
    list_each(const Option, option, options)
        if (option->key)
            cJSON_AddItemToObject(cJSON_GetObjectItem(schema, "properties"), option->key->name,
                                  key_schema(option, defaults));
    g_autofree char *text = cJSON_Print(schema);
    return stream_write(stdout, text, error) && stream_write(stdout, "\n", error);
}

const Subcommand command_schema = {
    .name = "schema",
    .operands = "",
    .summary = "print a JSON Schema for scenario files",
    .about = "Prints a JSON Schema for scenario files. Name it in a scenario's \"$schema\" key, "
             "and an editor completes and checks the other keys.",
    .examples = {{"> scenario.schema.json", "save it beside your scenarios"}},
    .perform = print_schema,
};
