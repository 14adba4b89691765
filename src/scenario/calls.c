#include "scenario/calls.h"

#include "scenario/document.h"

#include <math.h>
#include <string.h>

#define SECRET "{env:"

cJSON *calls_load(const char *path, const char *const *names, GError **error)
{
    static const DocumentKind kind = {1 << 20, 10000, "save it beside the scripts",
                                      "check that it describes a few calls"};
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return cJSON_CreateObject();
    g_autoptr(cJSON) calls = document_load(path, &kind, error);
    if (calls && !cJSON_IsObject(calls))
        bad_input(error, "it must be an object, like {\"%s\": {\"yes\": [null]}}", names[0]);
    else if (calls && value_members(calls, names, "a script", error))
        return g_steal_pointer(&calls);
    return NULL;
}

/* The length of the "{name}" at the start of the text, or 0. Any other brace is just a brace. */
static size_t placeholder_length(const char *text)
{
    if (*text != '{')
        return 0;
    size_t length = 1;
    while (g_ascii_isalpha(text[length]) || text[length] == '_' || text[length] == '-')
        length++;
    return length > 1 && text[length] == '}' ? length + 1 : 0;
}

/* The NAME of an "{env:NAME}" at the start of the text, as a new string; or NULL. */
static char *secret_name(const CallKind *kind, const char *text)
{
    if (!kind->takes_secrets || !g_str_has_prefix(text, SECRET))
        return NULL;
    const char *name = text + strlen(SECRET), *end = strchr(name, '}');
    return end ? g_strndup(name, (gsize)(end - name)) : NULL;
}

/* -1 if the kind has no such placeholder. */
static int placeholder_index(const CallKind *kind, const char *text, size_t length)
{
    for (int i = 0; kind->placeholders[i]; i++)
        if (strlen(kind->placeholders[i]) == length && !memcmp(kind->placeholders[i], text, length))
            return i;
    return -1;
}

static bool add_word(ScriptCall *call, const char *word, GError **error)
{
    if (call->word_count == MOST_CALL_WORDS)
        return bad_input(error, "a call can have at most %d keys and args in all", MOST_CALL_WORDS);
    for (const char *at = strchr(word, '{'); at; at = strchr(at + 1, '{')) {
        size_t length = placeholder_length(at);
        int index = placeholder_index(call->kind, at, length);
        if (length && index < 0) {
            g_autofree char *unknown = g_strndup(at, length);
            return value_unknown(unknown, call->kind->placeholders, "a placeholder", error);
        }
        if (length)
            call->word_uses[call->word_count] |= 1U << index;
        g_autofree char *name = secret_name(call->kind, at);
        if (name && !g_getenv(name))
            return bad_input(error, "{env:%s} is not in the environment; set %s", name, name);
    }
    call->uses |= call->word_uses[call->word_count];
    call->whole[call->word_count] = placeholder_index(call->kind, word, strlen(word)) + 1;
    call->words[call->word_count++] = g_strdup(word);
    return true;
}

static bool is_list(const cJSON *list, const char *example, GError **error)
{
    return cJSON_IsArray(list) || bad_input(error, "it must be a list, like %s", example);
}

static bool read_words(ScriptCall *call, const cJSON *list, const char *const *defaults,
                       GError **error)
{
    for (; !list && *defaults; defaults++)
        if (!add_word(call, *defaults, error))
            return false;
    if (list && !is_list(list, "[\"{key}\"]", error))
        return false;
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        if (!cJSON_IsString(item) && !cJSON_IsNumber(item))
            return bad_input(error, "each entry must be a text or a number, like \"{owner}\" or 0");
        Label number = value_number_text(item->valuedouble);
        if (!add_word(call, cJSON_IsString(item) ? item->valuestring : number.text, error))
            return false;
    }
    return true;
}

static bool read_keys(ScriptCall *call, const cJSON *list, GError **error)
{
    const char *key = call->kind->placeholders[0];
    if (!read_words(call, list, (const char *const[]){key, NULL}, error))
        return false;
    call->key_count = call->word_count;
    for (int i = 0; i < call->key_count; i++) {
        if (call_word_is_secret(call, i))
            return bad_input(error, "a key's name is not hidden, so it cannot have a secret; put "
                                    "{env:NAME} in the args");
        if (!strstr(call->words[i], key))
            return bad_input(error,
                             "\"%s\" must contain %s, so that flashlock touches only its own keys; "
                             "write \"%s:%s\"",
                             call->words[i], key, key, call->words[i]);
    }
    return true;
}

static bool read_args(ScriptCall *call, const cJSON *list, GError **error)
{
    return read_words(call, list, call->kind->default_args, error);
}

/* Redis turns Lua's true into 1, and its false into nil. */
static bool read_yes(ScriptCall *call, const cJSON *list, GError **error)
{
    if (!list)
        return true;
    if (!is_list(list, "[1] or [null]", error))
        return false;
    if (!list->child)
        return bad_input(error, "it is empty, so no reply would mean yes; write one, like [1]");
    call->yes = g_ptr_array_new_with_free_func(g_free);
    for (const cJSON *item = list->child; item; item = item->next) {
        double number = cJSON_IsTrue(item) ? 1 : cJSON_GetNumberValue(item);
        if (cJSON_IsString(item))
            g_ptr_array_add(call->yes, g_strdup(item->valuestring));
        else if (cJSON_IsNull(item) || cJSON_IsFalse(item))
            g_ptr_array_add(call->yes, NULL);
        else if (number == floor(number) && fabs(number) <= 0x1p53)
            g_ptr_array_add(call->yes, g_strdup(integer_text((int64_t)number).text));
        else
            return bad_input(error, "each reply must be null, a whole number or a text");
    }
    return true;
}

bool call_read(const cJSON *calls, const CallKind *kind, ScriptCall *call, GError **error)
{
    static const char *const fields[] = {"keys", "args", "yes", NULL};
    static bool (*const readers[])(ScriptCall *, const cJSON *, GError **) = {read_keys, read_args,
                                                                              read_yes};
    *call = (ScriptCall){.kind = kind};
    const cJSON *object = cJSON_GetObjectItemCaseSensitive(calls, kind->name);
    if (object && !cJSON_IsObject(object))
        return bad_input(error, "%s: it must be an object, like {\"yes\": [1]}", kind->name);
    if (object && !value_members(object, fields, "a field of a call", error)) {
        g_prefix_error(error, "%s: ", kind->name);
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        if (!readers[i](call, cJSON_GetObjectItemCaseSensitive(object, fields[i]), error)) {
            g_prefix_error(error, "%s.%s: ", kind->name, fields[i]);
            return false;
        }
    }
    return true;
}

void call_clear(ScriptCall *call)
{
    for (int i = 0; i < call->word_count; i++)
        g_free(call->words[i]);
    g_clear_pointer(&call->yes, g_ptr_array_unref);
}

bool call_word_is_secret(const ScriptCall *call, int index)
{
    return call->kind->takes_secrets && strstr(call->words[index], SECRET);
}

static char *fill_word(const CallKind *kind, const char *word, const char *const *values)
{
    GString *text = g_string_new(NULL);
    while (*word) {
        size_t length = placeholder_length(word);
        g_autofree char *name = secret_name(kind, word);
        if (name)
            g_string_append(text, g_getenv(name));
        else if (length)
            g_string_append(text, values[placeholder_index(kind, word, length)]);
        else
            g_string_append_c(text, *word);
        word = name || length ? strchr(word, '}') + 1 : word + 1;
    }
    return g_string_free(text, FALSE);
}

void call_fill(const ScriptCall *call, const char *const *values, CallWords *words)
{
    words->built = NULL;
    for (int i = 0; i < call->word_count; i++) {
        words->words[i] = call->whole[i] ? values[call->whole[i] - 1] : call->words[i];
        if (call->whole[i] || !strchr(call->words[i], '{'))
            continue;
        if (!words->built)
            words->built = g_ptr_array_new_with_free_func(g_free);
        char *word = fill_word(call->kind, call->words[i], values);
        g_ptr_array_add(words->built, word);
        words->words[i] = word;
    }
}

void call_words_clear(CallWords *words)
{
    g_clear_pointer(&words->built, g_ptr_array_unref);
}
