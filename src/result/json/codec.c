#include "result/json/codec.h"

#include "scenario/value.h"

#include <math.h>

static cJSON *member(const Codec *codec, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(codec->object, key);
}

void codec_put(const Codec *codec, const char *key, const char *json)
{
    if (!codec->stream) {
        cJSON_AddRawToObject(codec->object, key, json);
        return;
    }
    stream_key(codec->stream, codec->depth, key);
    g_string_append(codec->stream->text, json);
}

static void put_text(const Codec *codec, const char *key, const char *text)
{
    if (!codec->stream) {
        cJSON_AddStringToObject(codec->object, key, text);
        return;
    }
    stream_key(codec->stream, codec->depth, key);
    json_append_string(codec->stream->text, text);
}

/* Takes `tree`. */
static void put_tree(const Codec *codec, const char *key, cJSON *tree)
{
    if (!codec->stream) {
        cJSON_AddItemToObject(codec->object, key, tree);
        return;
    }
    stream_key(codec->stream, codec->depth, key);
    json_append_tree(codec->stream->text, tree);
    cJSON_Delete(tree);
}

static void append_path(GString *path, const Codec *codec)
{
    if (!codec->parent)
        return;
    append_path(path, codec->parent);
    g_string_append(path, codec->key);
    g_string_append_printf(path, codec->index < 0 ? "." : "[%d].", codec->index);
}

void codec_refuse(const Codec *codec, const char *key, const char *must_be)
{
    if (!codec->is_reading || *codec->error)
        return;
    g_autoptr(GString) path = g_string_new(NULL);
    append_path(path, codec);
    error_set(codec->error, EXIT_BAD_INPUT,
              "%s%s %s %s; the report was changed after it was written, so run its command again",
              path->str, key, member(codec, key) ? "must be" : "is missing, and must be", must_be);
}

bool codec_has(const Codec *codec, const char *key, bool is_there)
{
    return codec->is_reading ? member(codec, key) && !cJSON_IsNull(member(codec, key)) : is_there;
}

bool codec_unless_null(const Codec *codec, const char *key, bool is_there)
{
    if (!codec->is_reading && !is_there)
        codec_put(codec, key, "null");
    return codec_has(codec, key, is_there);
}

static Codec inside(const Codec *codec, const char *key, int index, cJSON *object)
{
    return (Codec){object, codec->is_reading, codec->error, codec, key, .index = index};
}

Codec codec_enter(const Codec *codec, const char *key)
{
    if (codec->stream) {
        stream_enter(codec->stream, codec->depth, key);
        return (Codec){.stream = codec->stream, .depth = codec->depth + 1};
    }
    if (!codec->is_reading && !member(codec, key))
        cJSON_AddObjectToObject(codec->object, key);
    if (cJSON_IsObject(member(codec, key)))
        return inside(codec, key, -1, member(codec, key));
    codec_refuse(codec, key, "an object");
    return inside(codec, key, -1, NULL);
}

static bool is_between(const cJSON *value, double least, double most)
{
    return cJSON_IsNumber(value) && value->valuedouble >= least && value->valuedouble <= most;
}

static double read_number(const Codec *codec, const char *key, double least, double most)
{
    if (is_between(member(codec, key), least, most))
        return member(codec, key)->valuedouble;
    g_autofree char *range = least == most
                                 ? g_strdup_printf("the number %g", least)
                                 : g_strdup_printf("a number from %.10g to %.10g", least, most);
    codec_refuse(codec, key, range);
    return MAX(least, 0);
}

int64_t codec_between(const Codec *codec, const char *key, int64_t value, int64_t least,
                      int64_t most)
{
    if (!codec->is_reading) {
        /* As text, because cJSON rounds integers of more than 15 digits. */
        codec_put(codec, key, integer_text(value).text);
        return value;
    }
    double number = read_number(codec, key, (double)least, (double)most);
    if (number != floor(number))
        codec_refuse(codec, key, "a whole number");
    return (int64_t)number;
}

int64_t codec_count(const Codec *codec, const char *key, int64_t value)
{
    return codec_between(codec, key, value, 0, FOREVER);
}

bool codec_flag(const Codec *codec, const char *key, bool value)
{
    if (!codec->is_reading) {
        codec_put(codec, key, value ? "true" : "false");
        return value;
    }
    if (!cJSON_IsBool(member(codec, key)))
        codec_refuse(codec, key, "true or false");
    return cJSON_IsTrue(member(codec, key));
}

/* A large report has a million of these, and printf would take most of its time. */
Label codec_time_text(Micros value)
{
    Label text = {"-"};
    Micros size = ABS(value);
    char *end = integer_write(text.text + (value < 0), size / MILLISECOND);
    if (size % MILLISECOND == 0)
        return text;
    char *last = integer_write(end, MILLISECOND + size % MILLISECOND) - 1;
    *end = '.'; /* in place of the leading 1 */
    while (*last == '0')
        *last-- = '\0';
    return text;
}

Micros codec_time(const Codec *codec, const char *key, Micros value)
{
    if (codec->is_reading)
        return llround(read_number(codec, key, 0, duration_in_ms(FOREVER)) * MILLISECOND);
    codec_put(codec, key, codec_time_text(value).text);
    return value;
}

Micros codec_time_or(const Codec *codec, const char *key, Micros value, Micros none)
{
    return codec_unless_null(codec, key, value != none) ? codec_time(codec, key, value) : none;
}

static Label real_text(double value)
{
    bool is_whole = value >= 1 && value < 1e12 && value == floor(value);
    return is_whole ? integer_text((int64_t)value) : label_printf("%.12g", value);
}

double codec_real(const Codec *codec, const char *key, double value, double unit)
{
    if (!codec->is_reading) {
        codec_put(codec, key, real_text(value / unit).text);
        return value;
    }
    double most = (double)FOREVER / unit;
    /* Rounded again, so that 2.05 ms comes back as 2050 and not as 2049.9999999999998. */
    return g_ascii_strtod(real_text(read_number(codec, key, -most, most) * unit).text, NULL);
}

double codec_share(const Codec *codec, const char *key, double value)
{
    return codec->is_reading ? read_number(codec, key, 0, 1) : codec_real(codec, key, value, 1);
}

int codec_choice(const Codec *codec, const char *key, int value, const char *const *names)
{
    if (!codec->is_reading) {
        put_text(codec, key, names[value]);
        return value;
    }
    for (int i = 0; names[i]; i++)
        if (g_strcmp0(names[i], cJSON_GetStringValue(member(codec, key))) == 0)
            return i;
    g_autofree char *choices = value_list_text(names, "or");
    codec_refuse(codec, key, choices);
    return 0;
}

char *codec_text(const Codec *codec, const char *key, char *value)
{
    if (!codec->is_reading) {
        put_text(codec, key, value ? value : "");
        return value;
    }
    const char *text = cJSON_GetStringValue(member(codec, key));
    if (!text)
        codec_refuse(codec, key, "text");
    return g_strdup(text ? text : "");
}

char *codec_optional_text(const Codec *codec, const char *key, char *value)
{
    return codec_unless_null(codec, key, value) ? codec_text(codec, key, value) : NULL;
}

cJSON *codec_tree(const Codec *codec, const char *key, cJSON *object)
{
    if (!codec_unless_null(codec, key, object))
        return NULL;
    if (codec->is_reading)
        return cJSON_Duplicate(codec_enter(codec, key).object, true);
    put_tree(codec, key, cJSON_Duplicate(object, true));
    return object;
}

/* In reading, the first item of the array; NULL if it is empty, missing or something else. */
static cJSON *first_item(const Codec *codec, const char *key)
{
    if (cJSON_IsArray(member(codec, key)))
        return member(codec, key)->child;
    if (member(codec, key))
        codec_refuse(codec, key, "a list");
    return NULL;
}

/* The array, or NULL if it goes into a stream. */
static cJSON *begin_list(const Codec *codec, const char *key)
{
    if (!codec->stream)
        return cJSON_AddArrayToObject(codec->object, key);
    codec_put(codec, key, "[");
    return NULL;
}

static void put_item(const Codec *codec, cJSON *array, guint index, const char *json)
{
    if (!codec->stream) {
        cJSON_AddItemToArray(array, cJSON_CreateRaw(json));
        return;
    }
    if (index > 0)
        g_string_append_c(codec->stream->text, ',');
    g_string_append(codec->stream->text, json);
}

static void end_list(const Codec *codec)
{
    if (codec->stream)
        g_string_append_c(codec->stream->text, ']');
}

guint codec_numbers(const Codec *codec, const char *key, double *numbers, guint count, guint room,
                    double most)
{
    if (!codec->is_reading) {
        cJSON *array = begin_list(codec, key);
        for (guint i = 0; i < count; i++)
            put_item(codec, array, i, real_text(numbers[i]).text);
        end_list(codec);
        return count;
    }
    count = 0;
    const cJSON *item = first_item(codec, key);
    for (; item && count < room && is_between(item, 0, most); item = item->next)
        numbers[count++] = item->valuedouble;
    if (item)
        codec_refuse(codec, key, label_printf("up to %u numbers from 0 to %.15g", room, most).text);
    return count;
}

void codec_texts(const Codec *codec, const char *key, GPtrArray *texts)
{
    if (!codec->is_reading) {
        cJSON *array = cJSON_CreateArray();
        for (guint i = 0; i < texts->len; i++)
            cJSON_AddItemToArray(array, cJSON_CreateString(texts->pdata[i]));
        put_tree(codec, key, array);
        return;
    }
    for (const cJSON *item = first_item(codec, key); item; item = item->next) {
        if (cJSON_IsString(item))
            g_ptr_array_add(texts, g_strdup(item->valuestring));
        else
            codec_refuse(codec, key, "a list of texts");
    }
}

static void *item_at(GArray *list, guint index)
{
    return list->data + (size_t)index * g_array_get_element_size(list);
}

static void write_list(const Codec *codec, const char *key, GArray *list, ItemCoder *code_item)
{
    g_autoptr(GString) text = g_string_new(NULL);
    JsonStream stream = {.text = text};
    cJSON *array = begin_list(codec, key);
    for (guint i = 0; i < list->len; i++) {
        g_string_assign(text, "{");
        code_item(&(Codec){.stream = &stream}, item_at(list, i));
        stream_close(&stream, 0);
        put_item(codec, array, i, g_string_append_c(text, '}')->str);
    }
    end_list(codec);
}

void codec_list(const Codec *codec, const char *key, GArray *list, ItemCoder *code_item)
{
    if (!codec->is_reading) {
        write_list(codec, key, list, code_item);
        return;
    }
    for (cJSON *item = first_item(codec, key); item && !*codec->error; item = item->next) {
        if (!cJSON_IsObject(item))
            codec_refuse(codec, key, "a list of objects");
        g_array_set_size(list, list->len + 1);
        Codec inner = inside(codec, key, (int)list->len - 1, item);
        code_item(&inner, item_at(list, list->len - 1));
    }
}
