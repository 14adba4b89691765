#include "shop/shop.h"

#include "shop/address.h"
#include "shop/http.h"

static bool check_options(const ShopOptions *options, GError **error)
{
    const ShopFile *file = options->file;
    if (file->start && options->redis_url)
        return bad_input(error, "a shop with \"start\" always gets a private Redis; leave out "
                                "--redis, or give \"url\" instead");
    if (!file->start && !options->allows_remote && !address_is_loopback(file->url))
        return bad_input(error, "%s: url: the service is not on this machine. " IF_REMOTE,
                         file->path);
    if (!file->start && !options->redis_url &&
        (file->reset.redis_key || file->stock.redis_key || file->orders.redis_key))
        return bad_input(error, "%s: \"redis_key\" needs the service's Redis; add --redis URL",
                         file->path);
    return true;
}

Shop *shop_open(const ShopOptions *options, GPtrArray *notes, GError **error)
{
    const ShopFile *file = options->file;
    if (!check_options(options, error))
        return NULL;
    curl_global_init(CURL_GLOBAL_DEFAULT);
    g_autoptr(Shop) shop = g_new(Shop, 1);
    *shop = (Shop){.file = file, .notes = notes, .service = service_new(file, shop->access)};
    if (file->start)
        shop->redis = shop_redis_start(file, shop->access, error);
    else if (options->redis_url)
        shop->redis = shop_redis_join(file, options->redis_url, options->redis_ca,
                                      options->allows_remote, error);
    return shop->redis || (!file->start && !options->redis_url) ? g_steal_pointer(&shop) : NULL;
}

void shop_close(Shop *shop)
{
    service_free(shop->service);
    g_clear_pointer(&shop->redis, shop_redis_free);
    g_free(shop->profile.family);
    g_free(shop->unsettled.products);
    g_free(shop);
    curl_global_cleanup();
}
