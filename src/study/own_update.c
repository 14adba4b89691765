#include "study/own_update.h"

#include "study/own_lock.h"

static const char *const placeholders[BUY_VALUE_COUNT + 1] = {
    [BUY_KEY] = "{key}",         [BUY_STOCK] = "{stock}",     [BUY_BUYER] = "{buyer}",
    [BUY_REQUEST] = "{request}", [BUY_PRODUCT] = "{product}", [BUY_QUANTITY] = "{quantity}",
    [BUY_CART] = "{cart}",
};
static const char *const default_args[] = {"{buyer}", "{quantity}", "{request}", NULL};
static const CallKind buy_call = {"buy", placeholders, default_args, .takes_secrets = true};

void own_update_free(OwnUpdate *own)
{
    g_free((char *)own->script.path);
    g_free((char *)own->script.text);
    call_clear(&own->call);
    g_free(own->stock_key);
    g_free(own->calls_path);
    g_free(own->folder);
    g_free(own);
}

static bool read_calls(OwnUpdate *own, GError **error)
{
    g_autoptr(cJSON) calls =
        calls_load(own->calls_path, (const char *const[]){"buy", "stock_key", NULL}, error);
    if (!calls || !call_read(calls, &buy_call, &own->call, error))
        return false;
    const cJSON *key = cJSON_GetObjectItemCaseSensitive(calls, "stock_key");
    if (key && !(cJSON_IsString(key) && *key->valuestring))
        return bad_input(error, "stock_key: it must be the name of a key, like \"deal:3:left\"");
    own->stock_key = key ? g_strdup(key->valuestring) : NULL;
    return key || own->call.uses >> BUY_KEY & 1 ||
           bad_input(error,
                     "buy: the script is not given the stock's key; add {key} to its keys, or "
                     "name the key that it has built in as stock_key");
}

OwnUpdate *own_update_load(const char *folder, GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        bad_input(error, "%s is not a folder; name the one that holds buy.lua", folder);
        return NULL;
    }
    g_autoptr(OwnUpdate) own = g_new0(OwnUpdate, 1);
    own->folder = g_strdup(folder);
    own->calls_path = g_build_filename(folder, CALLS_FILE, NULL);
    if (!own_script_read(folder, "buy.lua", &own->script, error) ||
        !own_check_file_name(folder, CALLS_FILE, error))
        return NULL;
    if (!own->script.text) {
        bad_input(error, "there is no %s; save your stock script there", own->script.path);
        return NULL;
    }
    if (read_calls(own, error))
        return g_steal_pointer(&own);
    g_prefix_error(error, "%s: ", own->calls_path);
    return NULL;
}
