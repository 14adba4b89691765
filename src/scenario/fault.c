#include "scenario/fault_text.h"

#include "scenario/scenario.h"
#include "scenario/value.h"

#include <string.h>

#define MOST_TIMES 1e6

const char *const fault_kind_names[FAULT_KIND_COUNT + 1] = {"pause",       "crash",
                                                            "slowdown",    "release-error",
                                                            "renew-error", "forgotten-release",
                                                            "repeat",      "lost-reply",
                                                            "late-reply",  "partition",
                                                            "disconnect",  "evict",
                                                            "restart",     "failover",
                                                            "clock-jump",  NULL};

const char *const failpoint_names[FAILPOINT_COUNT + 1] = {
    "mid-acquire", "after-read", "before-write", "before-release",
    "mid-release", "return",     "grant",        NULL};

const FaultKindRow fault_kinds[FAULT_KIND_COUNT] = {
    [FAULT_PAUSE] = {{"for"}, "the buyer freezes, and so does its renewal"},
    [FAULT_CRASH] = {{NULL}, "the buyer dies, and releases nothing"},
    [FAULT_SLOWDOWN] = {{"for", "times"}, "all work that starts meanwhile takes longer"},
    [FAULT_RELEASE_ERROR] = {{NULL}, "the release never reaches the server"},
    [FAULT_RENEW_ERROR] = {{NULL}, "renewal stops and never restarts, and the holder is not told"},
    [FAULT_FORGOTTEN_RELEASE] = {{NULL}, "the holder never releases, and its renewal goes on"},
    [FAULT_REPEAT] = {{NULL}, "the request is sent again, as by a double click"},
    [FAULT_LOST_REPLY] = {{NULL}, "the server grants the lock, and the buyer sees an error"},
    [FAULT_LATE_REPLY] = {{"by"}, "the server grants the lock, and its reply arrives late"},
    [FAULT_PARTITION] = {{"for"}, "the buyer's lock commands are held, and delivered late"},
    [FAULT_DISCONNECT] = {{"for"}, "the buyer's lock commands fail at once, and never arrive"},
    [FAULT_EVICT] = {{NULL}, "the lock's key is deleted"},
    [FAULT_RESTART] = {{NULL}, "the lock's server is killed, and comes back empty"},
    [FAULT_FAILOVER] = {{NULL}, "a replica takes over, and all writes since the grant are lost"},
    [FAULT_CLOCK_JUMP] = {{"by"}, "the lock server's clock moves forward"},
};

static const char *const field_names[] = {"kind", "hold",  "chance", "at",    "for",
                                          "by",   "after", "times",  "nodes", NULL};

static bool is(const char *field, const char *name)
{
    return strcmp(field, name) == 0;
}

bool fault_takes(FaultKind kind, const char *field)
{
    if (is(field, "at"))
        return kind != FAULT_LOST_REPLY && kind != FAULT_LATE_REPLY;
    if (is(field, "after"))
        return kind == FAULT_REPEAT;
    if (is(field, "nodes"))
        return fault_hits_server(kind);
    return is(field, "kind") || is(field, "hold") || is(field, "chance") ||
           g_strv_contains(fault_kinds[kind].needs, field);
}

static bool read_place(const char *text, Fault *fault, GError **error)
{
    const char *names[AT_GRANT + 1] = {NULL};
    memcpy(names, failpoint_names, AT_GRANT * sizeof *names);
    int index = 0;
    if (!value_choice(text, names, "a place", &index, error))
        return false;
    fault->at = (Failpoint)index;
    return true;
}

static bool read_field(const cJSON *field, Fault *fault, GError **error)
{
    g_autofree char *text = value_text(field, error);
    const char *name = field->string;
    if (!text)
        return false;
    if (is(name, "kind")) {
        int kind = 0;
        bool known = value_choice(text, fault_kind_names, "a kind of fault", &kind, error);
        fault->kind = (FaultKind)kind;
        return known;
    }
    if (is(name, "nodes")) {
        int64_t nodes = 0;
        bool good = value_count(text, 1, MOST_NODES, &nodes, error);
        fault->nodes = (int)nodes;
        return good;
    }
    if (is(name, "times")) {
        if (value_is_number(text, &fault->times) && fault->times > 0 && fault->times <= MOST_TIMES)
            return true;
        return bad_input(error, "\"%s\" is not a factor; write a number above 0 and up to %s", text,
                         count_text((int64_t)MOST_TIMES).text);
    }
    if (is(name, "hold"))
        return value_count(text, 1, INT32_MAX, &fault->hold, error);
    if (is(name, "chance"))
        return value_share(text, &fault->chance, error);
    if (is(name, "at"))
        return read_place(text, fault, error);
    return value_duration(text, is(name, "after") ? 0 : 1, &fault->length, error);
}

static bool has(const cJSON *object, const char *field)
{
    return cJSON_GetObjectItemCaseSensitive(object, field) != NULL;
}

static bool fields_suit_kind(const cJSON *object, FaultKind kind, GError **error)
{
    const char *name = fault_kind_names[kind];
    for (const char *const *need = fault_kinds[kind].needs; *need; need++)
        if (!has(object, *need))
            return bad_input(error, "%s needs \"%s\"; add it, with a value like %s", name, *need,
                             is(*need, "times") ? "5" : "2s");
    for (const cJSON *field = object->child; field; field = field->next)
        if (!fault_takes(kind, field->string))
            return bad_input(error, "%s takes no \"%s\"; remove it", name, field->string);
    if (has(object, "hold") && has(object, "chance"))
        return bad_input(error, "it has both \"hold\" and \"chance\"; keep one of them");
    if (!has(object, "hold") && !has(object, "chance"))
        return bad_input(error, "it does not say which hold gets it; add \"hold\" with a hold's "
                                "number, or \"chance\" with a share like 5%%");
    return true;
}

static bool read_object(const cJSON *object, Fault *fault, GError **error)
{
    if (!value_members(object, field_names, "a field of a fault", error))
        return false;
    if (!has(object, "kind")) {
        g_autofree char *kinds = value_list_text(fault_kind_names, "or");
        return bad_input(error, "it has no \"kind\"; add one of %s", kinds);
    }
    *fault = (Fault){.at = AT_AFTER_READ, .times = 1, .nodes = 1};
    for (const cJSON *field = object->child; field; field = field->next) {
        if (!read_field(field, fault, error)) {
            g_prefix_error(error, "%s: ", field->string);
            return false;
        }
    }
    if (!fault_takes(fault->kind, "at"))
        fault->at = AT_GRANT;
    return fields_suit_kind(object, fault->kind, error);
}

static bool read_text(const char *text, Fault *fault, GError **error)
{
    g_autoptr(cJSON) object = cJSON_CreateObject();
    g_auto(GStrv) parts = g_strsplit(text, ",", G_N_ELEMENTS(field_names));
    for (size_t i = 0; parts[i]; i++) {
        g_auto(GStrv) pair = g_strsplit(parts[i], "=", 2);
        if (g_strv_length(pair) == 2) {
            g_autofree char *name = value_name(pair[0]);
            cJSON_AddStringToObject(object, name, pair[1]);
        } else if (i == 0) {
            cJSON_AddStringToObject(object, "kind", parts[i]);
        } else {
            return bad_input(error,
                             "\"%s\" is not NAME=VALUE; write a fault like "
                             "kind=pause,hold=3,for=2s",
                             parts[i]);
        }
    }
    return read_object(object, fault, error);
}

bool fault_from_json(const cJSON *value, Fault *fault, GError **error)
{
    if (cJSON_IsString(value))
        return read_text(value->valuestring, fault, error);
    if (cJSON_IsObject(value))
        return read_object(value, fault, error);
    return bad_input(error, "it is not an object; write one like "
                            "{\"kind\": \"pause\", \"hold\": 3, \"for\": \"2s\"}");
}

cJSON *fault_to_json(const Fault *fault)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "kind", fault_kind_names[fault->kind]);
    if (fault->hold)
        cJSON_AddNumberToObject(object, "hold", (double)fault->hold);
    else
        cJSON_AddItemToObject(object, "chance", value_exact_number(fault->chance));
    if (fault_takes(fault->kind, "at"))
        cJSON_AddStringToObject(object, "at", failpoint_names[fault->at]);
    if (fault_takes(fault->kind, "for"))
        cJSON_AddStringToObject(object, "for", duration_text(fault->length).text);
    if (fault_takes(fault->kind, "by"))
        cJSON_AddStringToObject(object, "by", duration_text(fault->length).text);
    if (fault_takes(fault->kind, "after"))
        cJSON_AddStringToObject(object, "after", duration_text(fault->length).text);
    if (fault_takes(fault->kind, "times"))
        cJSON_AddItemToObject(object, "times", value_exact_number(fault->times));
    if (fault_takes(fault->kind, "nodes"))
        cJSON_AddNumberToObject(object, "nodes", fault->nodes);
    return object;
}
