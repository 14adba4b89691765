#include "cli/option.h"

#include "lock/lock.h"
#include "render/render.h"
#include "scenario/preset.h"
#include "scenario/value.h"
#include "store/store.h"

#include <string.h>

// clang-format off
static const Option shared_options[] = {
    {"engine", "NAME", .set = OPTIONS_SERVERS, .choices = engine_names,
     .help = "real threads and servers, or virtual time"},
    {"runs", "N", .set = OPTIONS_RUNS,
     .help = "how many sales to run, with seeds seed, seed+1, ..."},
    {"jobs", "N", .set = OPTIONS_RUNS,
     .help = "worker threads for virtual sales (default: all cores)"},
    {"redis", "URL", .set = OPTIONS_SERVERS, .variable = "FLASHLOCK_REDIS",
     .is_repeated_in_advice = true,
     .help = "your own Redis instead of a private one: redis://[user:password@]host[:port][/db], "
             "rediss:// for TLS, or a socket's path; repeat it for each node of redlock"},
    {"redis-ca", "FILE", .set = OPTIONS_SERVERS, .is_repeated_in_advice = true,
     .help = "for rediss://, trust the authorities in this PEM file instead of the system's"},
    {"postgres", "URL", .set = OPTIONS_SERVERS, .variable = "FLASHLOCK_POSTGRES",
     .is_repeated_in_advice = true,
     .help = "your own PostgreSQL instead of a private one: "
             "postgresql://[user[:password]@]host[:port][/database]"},
    {"zookeeper", "HOSTS", .set = OPTIONS_SERVERS, .variable = "FLASHLOCK_ZOOKEEPER",
     .is_repeated_in_advice = true,
     .help = "your own ZooKeeper instead of a private one: "
             "[user:password@]host[:port][,host[:port]...][/chroot]"},
    {"lock-script", "DIR", .set = OPTIONS_OWN_LOCK,
     .help = "your own lock: a folder with acquire.lua, release.lua and, if it renews, renew.lua"},
    {"lock-command", "CMD", .set = OPTIONS_OWN_LOCK,
     .help = "your own lock: an adapter, started once for each buyer; the real engine only"},
    {"update-script", "DIR", .set = OPTIONS_OWN_LOCK,
     .help = "your own stock script, in place of the read and the update: a folder with buy.lua"},
    {"shop", "FILE", .set = OPTIONS_SHOP, .is_repeated_in_advice = true,
     .help = "send the buyers to your own service, which this file describes"},
    {"allow-remote", NULL, .set = OPTIONS_SHOP, .is_repeated_in_advice = true,
     .help = "let --shop use a service or a Redis on another machine; it resets the stock there, "
             "and places orders"},
    {"hold-times", "FILE", .set = OPTIONS_SHOP, .render = render_hold_times,
     .help = "with --shop, write how long the lock was held each time, for tune --work @FILE"},
    {"out", "FILE", .set = OPTIONS_REPORT, .render = report_to_json,
     .help = "write the JSON report here instead of a new file under results/; "
             "- is standard output"},
    {"html", "FILE", .set = OPTIONS_REPORT, .render = render_html,
     .help = "draw the result as a page, which works offline"},
    {"junit", "FILE", .set = OPTIONS_TABLES, .render = render_junit,
     .help = "write the result as JUnit XML, for CI"},
    {"markdown", "FILE", .set = OPTIONS_TABLES, .render = render_markdown,
     .help = "write the result as a Markdown table"},
};

static const Option fault_option = {
    "fault", "FAULT", .set = OPTIONS_KEYS,
    .help = "add a fault, like kind=pause,hold=3,for=2s or kind=crash,chance=1%; it repeats"};

static const Option help_option = {"help", NULL, .help = "show this help"};
// clang-format on

GArray *options_gather(const Option *own, OptionSets sets)
{
    GArray *options = g_array_new(FALSE, FALSE, sizeof(Option));
    sets |= sets & OPTIONS_KEYS ? OPTIONS_OWN_LOCK : 0;
    for (; own && own->name; own++)
        g_array_append_vals(options, own, 1);
    /* A command's own row replaces a shared one of the same name. */
    for (size_t i = 0; i < G_N_ELEMENTS(shared_options); i++)
        if (sets & shared_options[i].set && !options_find(options, shared_options[i].name))
            g_array_append_val(options, shared_options[i]);
    g_array_append_val(options, help_option);

    for (const Key *key = keys; sets & OPTIONS_KEYS && key < keys + key_total; key++) {
        Option option = {.name = g_intern_string(key_option(key).text),
                         .placeholder = key->type->placeholder,
                         .help = key->help,
                         .set = OPTIONS_KEYS,
                         .choices = key->choices,
                         .key = key};
        if (key->type == &key_faults)
            g_array_append_val(options, fault_option);
        g_array_append_val(options, option);
    }
    return options;
}

const Option *options_find(const GArray *options, const char *name)
{
    list_each(Option, option, options)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

static bool sets_field(const Option *option, size_t offset)
{
    return option->key && option->key->offset == offset;
}

GStrv option_choices(const Option *option)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        g_strv_builder_add(builder, option->choices[i]);
    for (size_t i = 0; sets_field(option, offsetof(Scenario, lock)) && lock_types[i]; i++)
        g_strv_builder_add(builder, lock_types[i]->name);
    for (size_t i = 0; sets_field(option, offsetof(Scenario, store)) && store_types[i]; i++)
        g_strv_builder_add(builder, store_types[i]->name);
    for (size_t i = 0; sets_field(option, offsetof(Scenario, like)) && presets[i].name; i++)
        g_strv_builder_add(builder, presets[i].name);
    g_auto(GStrv) choices = g_strv_builder_end(builder);
    return choices[0] ? g_steal_pointer(&choices) : NULL;
}

char *option_describe(const Option *option)
{
    GString *text = g_string_new(option->help);
    g_auto(GStrv) choices = option_choices(option);
    if (choices) {
        g_autofree char *list = value_list_text((const char *const *)choices, "or");
        g_string_append_printf(text, "; one of %s", list);
    }
    if (option->key && option->key->type == &key_expect)
        g_string_append(text, ", like 'oversold=0' or 'wait_ms.p99<=2s'; it repeats, and "
                              "replaces the scenario's own");
    if (option->key && option->key->fallback)
        g_string_append_printf(text, " (default: %s)", option->key->fallback);
    if (option->variable)
        g_string_append_printf(text, " (default: $%s)", option->variable);
    return g_string_free(text, FALSE);
}

Label option_synopsis(const Option *option)
{
    if (!option->placeholder)
        return label_printf("--%s", option->name);
    return label_printf("--%s %s", option->name, option->placeholder);
}
