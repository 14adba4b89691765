#include "cli/shop.h"

#include "cli/job.h"
#include "shop/study.h"

static bool was_typed(const Request *request, const char *name)
{
    list_each(const Given, given, request->given)
        if (g_str_equal(given->option->name, name))
            return true;
    return false;
}

bool shop_is_asked_for(const Request *request)
{
    return was_typed(request, "shop") || was_typed(request, "allow-remote") ||
           was_typed(request, "hold-times");
}

static bool check_options(const Request *request, GError **error)
{
    static const char *const others[] = {"lock-script", "lock-command", "update-script", "postgres",
                                         "zookeeper",   "trace",        "vary"};
    if (!was_typed(request, "shop"))
        return bad_input(error, "--allow-remote and --hold-times are for a shop; add --shop FILE");
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (was_typed(request, others[i]))
            return bad_input(error, "--%s does not go with --shop; leave it out", others[i]);
    if (request->operands[0] && request->operands[1])
        return bad_input(error, "--shop takes one scenario, for its crowd; leave out the others");
    return true;
}

/* A sale in a shop places orders, so it never takes a server from the environment unasked. */
static bool read_redis(const Request *request, const char **url, GError **error)
{
    *url = was_typed(request, "redis") ? request_value(request, "redis") : NULL;
    return g_strcmp0(*url, "env") != 0 || (*url = g_getenv("FLASHLOCK_REDIS")) ||
           bad_input(error, "--redis env: FLASHLOCK_REDIS is not set");
}

bool shop_perform(Request *request, bool tries_each_hazard, GError **error)
{
    ShopOptions shop = {.redis_ca = request_value(request, "redis-ca"),
                        .allows_remote = was_typed(request, "allow-remote")};
    if (!check_options(request, error) || !read_redis(request, &shop.redis_url, error))
        return false;
    g_autoptr(ShopFile) file = shop_file_load(request_value(request, "shop"), error);
    g_autoptr(Scenario) scenario = file ? request_scenario(request, error) : NULL;
    if (!scenario)
        return false;
    shop.file = file;
    g_ptr_array_add(request->inputs, g_strdup(file->path));
    g_autoptr(Job) job = job_begin(request, ENGINE_REAL, error);
    if (!job)
        return false;
    if (job->options.engine != ENGINE_REAL)
        return bad_input(error, "--engine: a shop runs only in real time; leave it out");
    job->options.watcher.started(job->options.watcher.context, NULL, ENGINE_REAL, 0);
    return job_end(job,
                   tries_each_hazard
                       ? study_shop_hazards(&shop, request->draft, was_typed(request, "expect"),
                                            &job->options, error)
                       : study_shop_run(&shop, scenario, &job->options, error),
                   error);
}
