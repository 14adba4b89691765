#include "scenario/key.h"

#include "scenario/value.h"

#include <string.h>

const char *const update_names[UPDATE_COUNT + 1] = {"decrement-first",
                                                    "read-write",
                                                    "check-decrement",
                                                    "work-first",
                                                    "release-first",
                                                    "atomic",
                                                    "fenced",
                                                    "versioned",
                                                    "stale-read",
                                                    "own",
                                                    NULL};

static const char *const on_lost_lock_names[] = {"ignore", "compensate", "abort", NULL};
static const char *const owner_names[] = {"unique", "shared", NULL};
static const char *const redlock_styles[] = {"standard", "redsync", "node-redlock", NULL};
static const char *const lock_orders[] = {"cart", "sorted", NULL};
static const char *const dedupe_names[] = {"none", "before-lock", "in-lock", "atomic", NULL};
static const char *const restock_names[] = {"increment", "locked", NULL};

static const KeyWord no_lease[] = {{"none", 0}, {0}};
static const KeyWord no_cut[] = {{"none", FOREVER}, {"unlimited", FOREVER}, {"off", FOREVER}, {0}};
static const KeyWord endless_wait[] = {{"unlimited", FOREVER}, {"none", FOREVER}, {0}};
static const KeyWord endless_tries[] = {{"unlimited", UNLIMITED}, {0}};
static const KeyWord renewals[] = {
    {"off", RENEW_OFF}, {"auto", RENEW_AUTO}, {"none", RENEW_OFF}, {0}};
static const KeyWord own_connections[] = {{"per-buyer", 0}, {0}};

#define FIELD(member) offsetof(Scenario, member)

// clang-format off
const Key keys[] = {
    {"title", &key_text, FIELD(title), NULL, .most = 1000, .leaves_sale_alone = true,
     .help = "a line that names the sale"},
    {"about", &key_text, FIELD(about), NULL, .most = 100000, .leaves_sale_alone = true,
     .help = "a paragraph on what the scenario teaches"},
    {"product", &key_text, FIELD(product), "iphone", .least = 1, .most = 10000,
     .leaves_sale_alone = true,
     .help = "what is on sale: any text, in any script"},
    {"stock", &key_count, FIELD(stock), "20", .most = 10000000,
     .help = "how many items there are, of each product"},
    {"buyers", &key_count, FIELD(buyers), "100", .least = 1, .most = 1000000,
     .help = "how many buyers come; at most 10,000 on the real engine"},
    {"purchases", &key_count, FIELD(purchases), "1", .least = 1, .most = 10000000,
     .help = "how many purchases each buyer attempts, one after another"},
    {"arrival", &key_arrival, FIELD(arrivals_per_second), "at-once",
     .help = "at-once, a Poisson rate like 200/s, or each buyer's time, like 0ms,1500ms"},
    {"work", &key_work, FIELD(work), "0ms..800ms",
     .help = "business time under the lock: 50ms, 0ms..2s, exp(200ms), "
             "lognormal(median=120ms, p99=900ms), mix(99% 20ms..80ms, 1% 3s), "
             "a list like 530ms,443ms, or measured times in @FILE"},
    {"work_metric", &key_text, FIELD(work_metric), NULL, .least = 1, .most = 10000,
     .help = "the column, label or metric of @FILE to read"},
    {"work_unit", &key_text, FIELD(work_unit), NULL, .least = 1, .most = 100,
     .help = "the unit of the numbers in @FILE"},
    {"timeout", &key_duration, FIELD(timeout), "none", .least = 1, .words = no_cut,
     .help = "the application's own time-out: longer work is cut to this"},
    {"lock", &key_name, FIELD(lock), "set-lua",
     .help = "the lock that guards the stock"},
    {"like", &key_preset, FIELD(like), NULL,
     .help = "take a library's defaults for the keys that are not given"},
    {"ttl", &key_ttl, FIELD(ttl), "1s", .least = MILLISECOND, .words = no_lease,
     .help = "the lock's lease; or none, where the lock can do without"},
    {"retry", &key_retry, FIELD(retry), "10ms",
     .help = "the sleep between attempts: any form of work, or backoff(1ms..128ms); 0 retries at once"},
    {"tries", &key_count, FIELD(tries), "unlimited", .least = 1, .most = INT32_MAX,
     .words = endless_tries,
     .help = "the most attempts for one purchase"},
    {"wait", &key_duration, FIELD(wait), "unlimited", .words = endless_wait,
     .help = "the longest wait for one purchase"},
    {"renew", &key_duration, FIELD(renew), NULL, .words = renewals, .absent = RENEW_AS_LOCK_DOES,
     .help = "how often the holder renews its lease: off, auto (a third of ttl) or a time; "
             "by default, as the lock does"},
    {"owner", &key_choice, FIELD(owner), "unique", .choices = owner_names,
     .help = "the lock's value: new for each purchase, or one constant for all"},
    {"precheck", &key_truth, FIELD(precheck), "false",
     .help = "look at the stock before the first attempt, and leave if there is none"},
    {"update", &key_choice, FIELD(update), "read-write", .choices = update_names,
     .help = "how the holder changes the stock"},
    {"store", &key_name, FIELD(store), "redis",
     .help = "where the stock lives"},
    {"on_lost_lock", &key_choice, FIELD(on_lost_lock), "ignore", .choices = on_lost_lock_names,
     .help = "what a buyer does about a lock that it has lost"},
    {"products", &key_count, FIELD(products), "1", .least = 1, .most = 100000,
     .help = "how many products there are, each with its own stock and lock"},
    {"popularity", &key_popularity, FIELD(popularity), "even",
     .help = "how demand is spread over the products: even, or skewed, like zipf(1.1)"},
    {"cart", &key_range, FIELD(cart), "1", .least = 1, .most = MOST_CART_ITEMS,
     .help = "different products in one purchase, which orders all of them or none: 2, or 1..3"},
    {"quantity", &key_range, FIELD(quantity), "1", .least = 1, .most = 100,
     .help = "units of each product in a purchase: 2, or 1..3"},
    {"lock_order", &key_choice, FIELD(lock_order), "cart", .choices = lock_orders,
     .help = "the order in which a cart's locks are taken"},
    {"segments", &key_count, FIELD(segments), "1", .least = 1, .most = 1000,
     .help = "split each product's stock over this many keys and locks"},
    {"client_timeout", &key_duration, FIELD(client_timeout), "none", .least = 1, .words = no_cut,
     .help = "a customer with no answer by then sends the request again, while the first goes on"},
    {"resends", &key_count, FIELD(resends), "1", .least = 1, .most = MOST_RESENDS,
     .help = "how often a customer does so at most"},
    {"dedupe", &key_choice, FIELD(dedupe), "none", .choices = dedupe_names,
     .help = "where the shop looks for a repeated request or cancellation"},
    {"unpaid", &key_share, FIELD(unpaid), "0%",
     .help = "the share of orders that are never paid, so that their units go back"},
    {"return_after", &key_duration, FIELD(return_after), "1s",
     .help = "how long after an unpaid order it is cancelled"},
    {"restock", &key_choice, FIELD(restock), "increment", .choices = restock_names,
     .help = "how its units go back: by one increment with no lock, or under the lock"},
    {"hosts", &key_count, FIELD(hosts), "2", .least = 1, .most = 1000000,
     .help = "application servers that share the buyers"},
    {"local_lock", &key_truth, FIELD(local_lock), "false",
     .help = "take a mutex on the buyer's host before the lock"},
    {"nodes", &key_count, FIELD(nodes), "5", .least = 1, .most = MOST_NODES,
     .help = "Redis servers, for redlock"},
    {"redlock_style", &key_choice, FIELD(redlock_style), "standard", .choices = redlock_styles,
     .help = "the library whose redlock is used; it decides what happens after a failed or late attempt"},
    {"pool", &key_count, FIELD(pool), "per-buyer", .least = 1, .most = 1000000,
     .words = own_connections,
     .help = "PostgreSQL connections that the buyers share"},
    {"rtt", &key_duration, FIELD(rtt), NULL, .absent = RTT_AS_ENGINE_DOES,
     .help = "the network's round trip; by default 0.2ms in virtual time, and none added in real"},
    {"command_timeout", &key_duration, FIELD(command_timeout), "2s", .least = MILLISECOND,
     .words = no_cut,
     .help = "how long a buyer waits for a reply that a fault delays"},
    {"faults", &key_faults, FIELD(faults), "none",
     .help = "all the faults of the sale: a JSON list of them, or none"},
    {"schedule", &key_text, FIELD(schedule), NULL, .most = 1000000,
     .help = "the order and times of a virtual sale's first steps, as hunt writes them"},
    {"seed", &key_count, FIELD(seed), NULL, .most = SEED_LIMIT - 1, .leaves_sale_alone = true,
     .help = "decides every random draw; by default a new one, which is reported"},
    {"limit", &key_duration, FIELD(limit), "none", .least = 1, .words = no_cut,
     .help = "stop the sale after this much sale time"},
    {"expect", &key_expect, FIELD(expect), NULL, .leaves_sale_alone = true,
     .help = "what must be true for exit code 0: a verdict, and values or bounds of totals and timings"},
};
// clang-format on

const size_t key_total = G_N_ELEMENTS(keys);

const Key *key_find(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(keys) + 1] = {NULL};
    for (size_t i = 0; i < key_total; i++) {
        if (strcmp(name, keys[i].name) == 0)
            return &keys[i];
        names[i] = keys[i].name;
    }
    const char *nearest = text_nearest(name, names);
    if (nearest)
        error_set(error, EXIT_BAD_INPUT, "unknown key \"%s\"; did you mean \"%s\"?", name, nearest);
    else
        value_unknown(name, names, "a key", error);
    return NULL;
}

Label key_option(const Key *key)
{
    Label option = label_printf("%s", key->name);
    g_strdelimit(option.text, "_", '-');
    return option;
}

bool key_read(const Key *key, const cJSON *value, Scenario *scenario, GError **error)
{
    if (key->type->clear)
        key->type->clear(key, scenario);
    return key->type->read(key, value, scenario, error);
}

bool key_read_text(const Key *key, const char *text, Scenario *scenario, GError **error)
{
    g_autoptr(cJSON) value = cJSON_CreateString(text);
    return key_read(key, value, scenario, error);
}
