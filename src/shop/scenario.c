#include "shop/scenario.h"

#include "result/judge.h"
#include "shop/faults.h"
#include "shop/gate.h"
#include "world/real/process/process.h"

enum { MOST_BUYERS = 10000, MOST_REQUESTS = 10000000, MOST_PRODUCTS = 1000 };

static const char *const crowd_keys[] = {
    "title",    "about",      "product",        "stock",   "buyers", "purchases",
    "products", "popularity", "quantity",       "arrival", "faults", "seed",
    "limit",    "expect",     "client_timeout", "resends", NULL};

static bool check_crowd(const Scenario *scenario, const ShopFile *file, GError **error)
{
    if (scenario->buyers > MOST_BUYERS || scenario->buyers * scenario->purchases > MOST_REQUESTS)
        return bad_input(error,
                         "buyers: a shop gets at most %s, and %s purchases in all; give fewer",
                         count_text(MOST_BUYERS).text, count_text(MOST_REQUESTS).text);
    if (scenario->products > MOST_PRODUCTS)
        return bad_input(error, "products: a shop has at most %s; give fewer",
                         count_text(MOST_PRODUCTS).text);
    if (scenario->stock == 0)
        return bad_input(error,
                         "stock: with none, a shop has nothing to oversell; give at least 1");
    if (scenario->cart.most > 1)
        return bad_input(error, "cart: a request to a shop is for one product; leave it out");
    if (scenario->unpaid > 0)
        return bad_input(error, "unpaid: flashlock cannot cancel a shop's orders; leave it out");
    if (scenario->products > 1 &&
        !(request_uses(file->buy, SLOT_PRODUCT) && query_uses(&file->stock, SLOT_PRODUCT)))
        return bad_input(error,
                         "products: %s must say which one; put {product} in \"buy\" and in "
                         "\"stock\"",
                         file->path);
    if (scenario->quantity.most > 1 && !request_uses(file->buy, SLOT_QUANTITY))
        return bad_input(error, "quantity: %s must say how many; put {quantity} in \"buy\"",
                         file->path);
    return true;
}

bool shop_check_scenario(const Scenario *scenario, const ShopFile *file, GError **error)
{
    g_autoptr(Judge) judge = judge_new(scenario->expect, error);
    int64_t sockets =
        scenario->buyers * (1 + scenario_has_fault(scenario, FAULT_REPEAT) +
                            (scenario->client_timeout == FOREVER ? 0 : scenario->resends));
    if (!judge || !check_crowd(scenario, file, error) || !shop_faults_check(scenario, file, error))
        return false;
    if (shop_speaks_tls(file))
        return open_files_reserve((1 + FILES_OF_A_GATE) * (int)sockets, error);
    /* The proxy needs two more for each buyer only if the service has a connection for each. */
    return open_files_reserve(3 * (int)sockets, NULL) || open_files_reserve((int)sockets, error);
}

void shop_note_unused_keys(const Scenario *scenario, GPtrArray *notes)
{
    g_autoptr(GPtrArray) unused = g_ptr_array_new();
    for (guint i = 0; i < scenario->given->len; i++) {
        const char *key = scenario->given->pdata[i];
        if (!g_strv_contains(crowd_keys, key) && !g_str_equal(key, "ttl"))
            g_ptr_array_add(unused, (char *)key);
    }
    if (!unused->len)
        return;
    g_ptr_array_add(unused, NULL);
    g_autofree char *list = value_list_text((const char *const *)unused->pdata, "and");
    note_add(notes, "Not used, because the shop decides these: %s.", list);
}

cJSON *shop_scenario_to_json(const Scenario *scenario)
{
    cJSON *keys = scenario_to_json(scenario);
    for (cJSON *key = keys->child, *next; key; key = next) {
        next = key->next;
        if (!g_strv_contains(crowd_keys, key->string))
            cJSON_Delete(cJSON_DetachItemViaPointer(keys, key));
    }
    if (!scenario_gives(scenario, "product"))
        cJSON_ReplaceItemInObject(keys, "product", cJSON_CreateString("item"));
    return keys;
}
