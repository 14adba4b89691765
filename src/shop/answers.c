#include "shop/answers.h"

#include <math.h>
#include <string.h>

enum { SAMPLES_KEPT = 2000, LONGEST_SAMPLE = 2000, SAMPLES_SHOWN = 3, LONGEST_QUOTE = 120 };

typedef struct {
    int status;
    char *body;
} Sample;

bool order_test_names_status(const OrderTest *test, int status)
{
    for (guint i = 0; i < test->statuses->len; i++)
        if (g_array_index(test->statuses, int, i) == status)
            return true;
    return false;
}

/* What a JSON Pointer (RFC 6901) names, or NULL. Debian's cJSON comes without its utilities. */
static const cJSON *pointed_at(const cJSON *value, const char *pointer)
{
    g_auto(GStrv) steps = g_strsplit(pointer, "/", -1);
    for (char **step = steps + 1; *step && value; step++) {
        g_autoptr(GString) name = g_string_new(*step);
        g_string_replace(name, "~1", "/", 0);
        g_string_replace(name, "~0", "~", 0);
        guint64 index = 0;
        value =
            cJSON_IsArray(value) && g_ascii_string_to_unsigned(*step, 10, 0, INT_MAX, &index, NULL)
                ? cJSON_GetArrayItem(value, (int)index)
                : cJSON_GetObjectItemCaseSensitive(value, name->str);
    }
    return value;
}

static bool has_value(const OrderTest *test, const char *body)
{
    g_autoptr(cJSON) json = cJSON_Parse(body);
    return cJSON_Compare(pointed_at(json, test->pointer), test->equals, true);
}

PurchaseResult answer_result(const OrderTest *test, int status, const char *body)
{
    if (status == 0 || status >= 500)
        return RESULT_UNKNOWN;
    bool is_order =
        (test->statuses->len ? order_test_names_status(test, status) : status / 100 == 2) &&
        (!test->contains || strstr(body, test->contains)) &&
        (!test->pointer || has_value(test, body));
    return is_order ? RESULT_ORDERED : RESULT_REFUSED;
}

bool answer_number(const char *text, const char *pointer, int64_t *number)
{
    g_autoptr(cJSON) json = cJSON_ParseWithOpts(text, NULL, true);
    const cJSON *value = pointer ? pointed_at(json, pointer) : json;
    double real = cJSON_IsNumber(value) ? value->valuedouble : NAN;
    if (cJSON_IsString(value) && !value_is_number(value->valuestring, &real))
        return false;
    if (real != floor(real) || fabs(real) > 1e15)
        return false;
    *number = (int64_t)real;
    return true;
}

static void sample_clear(void *sample)
{
    g_free(((Sample *)sample)->body);
}

void answers_init(Answers *answers)
{
    *answers = (Answers){.latencies = g_array_new(FALSE, FALSE, sizeof(Micros)),
                         .samples = list_new(sizeof(Sample), sample_clear)};
}

void answers_clear(Answers *answers)
{
    g_array_unref(answers->latencies);
    g_array_unref(answers->samples);
}

void answers_add(Answers *answers, int status, const char *body, Micros latency)
{
    answers->by_status[MIN(status, STATUS_LIMIT - 1)]++;
    if (status)
        g_array_append_val(answers->latencies, latency);
    if (answers->samples->len < SAMPLES_KEPT)
        g_array_append_vals(answers->samples, &(Sample){status, g_strndup(body, LONGEST_SAMPLE)},
                            1);
}

char *answers_sample(const Answers *answers, const Secrets *secrets)
{
    GString *text = g_string_new(NULL);
    int shown = 0;
    for (guint i = 0; i < answers->samples->len && shown < SAMPLES_SHOWN; i++) {
        const Sample *sample = &g_array_index(answers->samples, Sample, i);
        g_autofree char *body = secrets_quote(secrets, sample->body, LONGEST_QUOTE);
        g_autofree char *item = sample->status ? g_strdup_printf("%d `%s`", sample->status, body)
                                               : g_strdup_printf("none (%s)", body);
        if (!strstr(text->str, item))
            g_string_append_printf(text, "%s%s", shown++ ? ", " : "", item);
    }
    return g_string_free(text, FALSE);
}

/* ---- Guessing which answers are orders ---- */

typedef struct {
    GPtrArray *tests;   /* each a value for `ordered`, in the order first seen */
    GHashTable *counts; /* of the answers that pass each */
} Candidates;

/* Takes the test. */
static void count_candidate(Candidates *candidates, cJSON *test)
{
    char *printed = cJSON_PrintUnformatted(test), *text = g_strdup(printed);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(candidates->counts, text));
    if (!count)
        g_ptr_array_add(candidates->tests, text);
    g_hash_table_insert(candidates->counts, text, GINT_TO_POINTER(count + 1));
    cJSON_free(printed);
    cJSON_Delete(test);
}

static cJSON *test_with(const char *name, cJSON *value)
{
    cJSON *test = cJSON_CreateObject();
    cJSON_AddItemToObject(test, name, value);
    return test;
}

static void count_candidates(Candidates *candidates, const Sample *sample)
{
    count_candidate(candidates, test_with("status", cJSON_CreateNumber(sample->status)));
    g_autoptr(cJSON) json = cJSON_Parse(sample->body);
    if (!cJSON_IsObject(json)) {
        g_autofree char *words = g_strndup(sample->body, strcspn(sample->body, G_CSET_DIGITS "\n"));
        if (*g_strstrip(words))
            count_candidate(candidates, test_with("contains", cJSON_CreateString(words)));
        return;
    }
    for (const cJSON *field = json->child; field; field = field->next) {
        g_autofree char *pointer = g_strconcat("/", field->string, NULL);
        cJSON *test = test_with("json", cJSON_CreateString(pointer));
        cJSON_AddItemToObject(test, "equals", cJSON_Duplicate(field, true));
        count_candidate(candidates, test);
    }
}

char *answers_fitting_test(const Answers *answers, int64_t orders, int status_limit,
                           const Secrets *secrets)
{
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    list_each(const Sample, sample, answers->samples) {
        if (sample->status && sample->status < status_limit)
            count_candidates(&(Candidates){tests, counts}, sample);
    }
    /* Orders come before the refusals of a sale that has sold out, so the first that fits is best.
     */
    for (guint i = 0; i < tests->len && orders < answers->samples->len; i++)
        if (GPOINTER_TO_INT(g_hash_table_lookup(counts, tests->pdata[i])) == orders)
            return secrets_quote(secrets, tests->pdata[i], LONGEST_QUOTE);
    return NULL;
}
