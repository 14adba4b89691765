/* The shop file: how to start the user's service, buy from it, and read its books. */
#pragma once

#include "scenario/value.h"
#include "shop/template.h"

enum { MOST_INSTANCES = 64 };

typedef struct {
    char *method;
    Template *path, *body; /* `body` may be NULL */
    GPtrArray *headers;    /* of Template, each a whole line */
} HttpRequest;

/* How to reset the stock, or to read a number. It has one of the first three, or is absent. */
typedef struct {
    const char *name; /* its field */
    HttpRequest *request;
    Template *command, *redis_key;
    char *pointer; /* to the number in a JSON answer; or NULL */
} Query;

/* Which answers are orders. All that it gives must hold. */
typedef struct {
    bool is_given;
    GArray *statuses; /* of int; empty for any 2xx */
    char *contains, *pointer;
    cJSON *equals;
} OrderTest;

typedef struct {
    char *path, *folder;
    Template *start; /* or NULL, for a service that is running at `url` */
    char *url;       /* with no / at its end. It may hold a secret */
    int instances;
    Query reset, stock, orders;
    HttpRequest *buy;
    OrderTest ordered;
    bool is_guarded;
    Micros writes_within; /* of its answer, the shop has written an order; or FOREVER if unknown */
    Secrets *secrets;
} ShopFile;

ShopFile *shop_file_load(const char *path, GError **error);
void shop_file_free(ShopFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShopFile, shop_file_free)

bool request_uses(const HttpRequest *request, Slot slot);
bool query_uses(const Query *query, Slot slot);

static inline bool shop_speaks_tls(const ShopFile *file)
{
    return file->url && g_str_has_prefix(file->url, "https:");
}

static inline bool query_is_given(const Query *query)
{
    return query->request || query->command || query->redis_key;
}
