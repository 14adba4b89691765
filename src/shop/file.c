#include "shop/file.h"

#include "scenario/document.h"
#include "shop/address.h"

#include <string.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A member that is null counts as left out. */
static const cJSON *member(const cJSON *object, const char *name)
{
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNull(value) ? NULL : value;
}

/* Passes on a result. After a failure, it puts the field's name before the error. */
static bool in_field(const char *name, bool is_good, GError **error)
{
    if (!is_good)
        g_prefix_error(error, "%s: ", name);
    return is_good;
}

static bool check_object(const cJSON *value, const char *const *names, const char *example,
                         GError **error)
{
    if (!cJSON_IsObject(value))
        return bad_input(error, "it is %s; write one like %s", value ? "not an object" : "missing",
                         example);
    return value_members(value, names, "a field", error);
}

/* Leaves `text` NULL if the member is left out. */
static bool read_text(const cJSON *object, const char *name, char **text, GError **error)
{
    const cJSON *value = member(object, name);
    if (value && (!cJSON_IsString(value) || !*value->valuestring))
        return bad_input(error, "%s: it is %s; write some text, in quotes", name,
                         cJSON_IsString(value) ? "empty" : "not text");
    *text = value ? g_strdup(value->valuestring) : NULL;
    return true;
}

static bool read_template(ShopFile *file, const cJSON *object, const char *name, Syntax syntax,
                          Template **template, GError **error)
{
    g_autofree char *text = NULL;
    if (!read_text(object, name, &text, error))
        return false;
    return !text ||
           in_field(name, (*template = template_new(text, syntax, file->secrets, error)), error);
}

static bool read_pointer(const cJSON *object, char **pointer, GError **error)
{
    if (!read_text(object, "json", pointer, error))
        return false;
    return !*pointer || **pointer == '/' ||
           bad_input(error, "json: \"%s\" is not a JSON Pointer; write one like /data/left",
                     *pointer);
}

/* ---- Requests ---- */

static void request_free(HttpRequest *request)
{
    if (!request)
        return;
    g_free(request->method);
    template_free(request->path);
    template_free(request->body);
    g_ptr_array_unref(request->headers);
    g_free(request);
}

static bool read_request_line(ShopFile *file, const cJSON *object, HttpRequest *request,
                              GError **error)
{
    g_autofree char *line = NULL;
    if (!read_text(object, "request", &line, error))
        return false;
    if (!line)
        return bad_input(error, "it has no \"request\"; add one like \"POST /buy\"");
    size_t length = strspn(g_strstrip(line), G_CSET_a_2_z G_CSET_A_2_Z);
    const char *path = line + length + strspn(line + length, " \t");
    if (!length || path == line + length || *path != '/')
        return bad_input(error, "request: write a method and a path, like \"POST /buy\". The host "
                                "comes from \"url\" or \"start\"");
    request->method = g_ascii_strup(line, (gssize)length);
    g_autofree char *encoded = g_uri_escape_string(path, "!$&'()*+,;=:/?@[]%{}", FALSE);
    request->path = template_new(encoded, SYNTAX_URL, file->secrets, error);
    return in_field("request", request->path, error);
}

static bool add_header(ShopFile *file, const char *name, const char *value, HttpRequest *request,
                       GError **error)
{
    if (!*name || name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.")])
        return bad_input(error, "\"%s\" is not a header's name; write one like Content-Type", name);
    if (strpbrk(value, "\r\n"))
        return bad_input(error, "%s has a line break; keep it on one line", name);
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    Template *header = template_new(line, SYNTAX_HEADER, file->secrets, error);
    if (header)
        g_ptr_array_add(request->headers, header);
    return header;
}

static bool read_headers(ShopFile *file, const cJSON *headers, HttpRequest *request, GError **error)
{
    if (headers &&
        !check_object(headers, NULL, "{\"Authorization\": \"Bearer {env:TOKEN}\"}", error))
        return false;
    for (const cJSON *header = headers ? headers->child : NULL; header; header = header->next) {
        g_autofree char *value = value_text(header, error);
        if (!value || !add_header(file, header->string, value, request, error))
            return false;
    }
    return true;
}

static Syntax syntax_of(const char *content_type)
{
    return strcasestr(content_type, "json")         ? SYNTAX_JSON
           : strcasestr(content_type, "urlencoded") ? SYNTAX_URL
           : strcasestr(content_type, "xml")        ? SYNTAX_XML
                                                    : SYNTAX_PLAIN;
}

/* With no Content-Type, it is JSON if it begins as JSON does, and otherwise a form. */
static bool read_body(ShopFile *file, const cJSON *object, HttpRequest *request, GError **error)
{
    const cJSON *body = member(object, "body");
    if (!body)
        return true;
    char *printed = cJSON_IsString(body) ? NULL : cJSON_PrintUnformatted(body);
    g_autofree char *text = g_strdup(printed ? printed : body->valuestring);
    cJSON_free(printed);

    const char *type =
        cJSON_GetStringValue(cJSON_GetObjectItem(member(object, "headers"), "Content-Type"));
    if (!type) {
        bool is_json = g_regex_match_simple("^\\s*(\\[|\\{\\s*[\"}])", text, G_REGEX_RAW, 0);
        type = is_json ? "application/json" : "application/x-www-form-urlencoded";
        add_header(file, "Content-Type", type, request, NULL);
    }
    request->body = template_new(text, syntax_of(type), file->secrets, error);
    return request->body;
}

static bool read_request(ShopFile *file, const cJSON *object, HttpRequest **into, GError **error)
{
    HttpRequest *request = *into = g_new0(HttpRequest, 1);
    request->headers = g_ptr_array_new_with_free_func((GDestroyNotify)template_free);
    return read_request_line(file, object, request, error) &&
           in_field("headers", read_headers(file, member(object, "headers"), request, error),
                    error) &&
           in_field("body", read_body(file, object, request, error), error);
}

bool request_uses(const HttpRequest *request, Slot slot)
{
    for (guint i = 0; i < request->headers->len; i++)
        if (template_uses(request->headers->pdata[i], slot))
            return true;
    return template_uses(request->path, slot) || template_uses(request->body, slot);
}

/* ---- Queries ---- */

bool query_uses(const Query *query, Slot slot)
{
    return (query->request && request_uses(query->request, slot)) ||
           template_uses(query->command, slot) || template_uses(query->redis_key, slot);
}

static bool read_query_object(ShopFile *file, const cJSON *object, Query *query, GError **error)
{
    const char *example = query == &file->reset ? "{\"request\": \"POST /reset?n={stock}\"}"
                                                : "{\"request\": \"GET /stock\"}";
    if (!check_object(object, NAMES("request", "headers", "body", "command", "redis_key", "json"),
                      example, error))
        return false;
    bool is_request = member(object, "request");
    if (is_request + !!member(object, "command") + !!member(object, "redis_key") != 1)
        return bad_input(error,
                         "give it exactly one of \"request\", \"command\" and \"redis_key\"");
    if (!is_request && (member(object, "headers") || member(object, "body")))
        return bad_input(error, "only a \"request\" has headers and a body; remove them");
    if ((is_request && !read_request(file, object, &query->request, error)) ||
        !read_template(file, object, "command", SYNTAX_SHELL, &query->command, error) ||
        !read_template(file, object, "redis_key", SYNTAX_PLAIN, &query->redis_key, error) ||
        !read_pointer(object, &query->pointer, error))
        return false;
    if (query_uses(query, SLOT_BUYER) || query_uses(query, SLOT_REQUEST) ||
        query_uses(query, SLOT_QUANTITY))
        return bad_input(error,
                         "only \"buy\" has a {buyer}, {request} and {quantity}; use {stock}, "
                         "{product} or {env:NAME}");
    return true;
}

static bool read_query(ShopFile *file, const cJSON *root, const char *name, Query *query,
                       GError **error)
{
    query->name = name;
    if (query == &file->orders && !member(root, name))
        return true;
    return in_field(name, read_query_object(file, member(root, name), query, error), error);
}

static void query_clear(Query *query)
{
    request_free(query->request);
    template_free(query->command);
    template_free(query->redis_key);
    g_free(query->pointer);
}

/* ---- Buying ---- */

static bool read_count(const cJSON *value, int least, int most, int *count, GError **error)
{
    g_autofree char *text = value_text(value, error);
    int64_t wide = 0;
    bool is_good = text && value_count(text, least, most, &wide, error);
    *count = (int)wide;
    return is_good;
}

/* FOREVER if it is left out. */
static bool read_duration(const cJSON *value, Micros *duration, GError **error)
{
    *duration = FOREVER;
    g_autofree char *text = value ? value_text(value, error) : NULL;
    return !value || (text && value_duration(text, 0, duration, error));
}

/* One, or a list. */
static bool read_statuses(const cJSON *value, GArray *statuses, GError **error)
{
    bool is_list = cJSON_IsArray(value) && value->child;
    for (value = is_list ? value->child : value; value; value = is_list ? value->next : NULL) {
        int status = 0;
        if (!read_count(value, 200, 499, &status, error))
            return false;
        g_array_append_val(statuses, status);
    }
    return true;
}

static bool read_order_test(const cJSON *object, OrderTest *test, GError **error)
{
    if (!check_object(object, NAMES("status", "contains", "json", "equals"), "{\"status\": 201}",
                      error) ||
        !in_field("status", read_statuses(member(object, "status"), test->statuses, error),
                  error) ||
        !read_text(object, "contains", &test->contains, error) ||
        !read_pointer(object, &test->pointer, error))
        return false;
    test->is_given = true;
    test->equals = cJSON_Duplicate(cJSON_GetObjectItemCaseSensitive(object, "equals"), true);
    return !test->pointer == !test->equals ||
           bad_input(error, "\"json\" and \"equals\" go together; write them like "
                            "{\"json\": \"/code\", \"equals\": 0}");
}

static bool read_buy(ShopFile *file, const cJSON *object, GError **error)
{
    if (!check_object(object, NAMES("request", "headers", "body", "ordered"),
                      "{\"request\": \"POST /buy\"}", error) ||
        !read_request(file, object, &file->buy, error))
        return false;
    const cJSON *ordered = member(object, "ordered");
    return !ordered || in_field("ordered", read_order_test(ordered, &file->ordered, error), error);
}

/* ---- The service ---- */

/* A secret may be the whole address, so it is not escaped. */
static bool read_url(ShopFile *file, const cJSON *root, GError **error)
{
    Template *template = NULL;
    if (!read_template(file, root, "url", SYNTAX_PLAIN, &template, error))
        return false;
    g_autoptr(GString) url = g_string_new(NULL);
    template_append(template, &(SlotValues){0}, url);
    template_free(template);
    file->url = address_normalise(g_strstrip(url->str));
    file->instances = 1;
    return file->url || bad_input(error, "url: it is not the address of a service; write one like "
                                         "http://127.0.0.1:8000, with no ? or #");
}

static bool read_service(ShopFile *file, const cJSON *root, GError **error)
{
    const cJSON *instances = member(root, "instances");
    if (!member(root, "start") == !member(root, "url"))
        return bad_input(error, "give exactly one of \"start\", the command that starts the "
                                "service, and \"url\", the address of one that is running");
    if (member(root, "url") && instances)
        return bad_input(error,
                         "instances: it goes with \"start\", and not with \"url\"; remove it");
    if (member(root, "url"))
        return read_url(file, root, error);
    file->instances = 2;
    return read_template(file, root, "start", SYNTAX_SHELL, &file->start, error) &&
           (!instances ||
            in_field("instances", read_count(instances, 1, MOST_INSTANCES, &file->instances, error),
                     error));
}

static bool read_root(ShopFile *file, const cJSON *root, GError **error)
{
    if (!check_object(root,
                      NAMES("about", "start", "url", "instances", "reset", "buy", "stock", "orders",
                            "guarded", "writes_within"),
                      "examples/shops/right.json", error))
        return false;
    const cJSON *guarded = member(root, "guarded");
    if (guarded && !cJSON_IsBool(guarded))
        return bad_input(error, "guarded: write true or false, with no quotes");
    file->is_guarded = cJSON_IsTrue(guarded);
    return read_service(file, root, error) &&
           in_field("writes_within",
                    read_duration(member(root, "writes_within"), &file->writes_within, error),
                    error) &&
           read_query(file, root, "reset", &file->reset, error) &&
           in_field("buy", read_buy(file, member(root, "buy"), error), error) &&
           read_query(file, root, "stock", &file->stock, error) &&
           read_query(file, root, "orders", &file->orders, error);
}

ShopFile *shop_file_load(const char *path, GError **error)
{
    static const DocumentKind kind = {1 << 20, 10000, "name a shop file",
                                      "check that it is a shop file"};
    g_autoptr(ShopFile) file = g_new0(ShopFile, 1);
    file->path = g_strdup(path);
    file->folder = g_path_get_dirname(path);
    file->secrets = secrets_new();
    file->ordered.statuses = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(cJSON) root = document_load(path, &kind, error);
    return in_field(path, root && read_root(file, root, error), error) ? g_steal_pointer(&file)
                                                                       : NULL;
}

void shop_file_free(ShopFile *file)
{
    g_free(file->path);
    g_free(file->folder);
    template_free(file->start);
    g_free(file->url);
    query_clear(&file->reset);
    query_clear(&file->stock);
    query_clear(&file->orders);
    request_free(file->buy);
    g_array_unref(file->ordered.statuses);
    g_free(file->ordered.contains);
    g_free(file->ordered.pointer);
    cJSON_Delete(file->ordered.equals);
    secrets_free(file->secrets);
    g_free(file);
}
