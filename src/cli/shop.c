#include "cli/shop.h"

#include "cli/job.h"
#include "shop/study.h"

bool shop_is_asked_for(const Request *request)
{
    return request_has(request, "shop") || request_has(request, "allow-remote") ||
           request_has(request, "hold-times");
}

static bool check_options(const Request *request, GError **error)
{
    static const char *const others[] = {"lock-script", "lock-command", "update-script", "postgres",
                                         "zookeeper",   "trace",        "vary"};
    if (!request_has(request, "shop"))
        return bad_input(error, "--allow-remote and --hold-times are for a shop; add --shop FILE");
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (request_has(request, others[i]))
            return bad_input(error, "--%s does not go with --shop; leave it out", others[i]);
    if (request->operands[0] && request->operands[1])
        return bad_input(error, "--shop takes one scenario, for its crowd; leave out the others");
    return true;
}

bool shop_perform(Request *request, bool tries_each_hazard, GError **error)
{
    ShopOptions shop = {.redis_ca = request_value(request, "redis-ca"),
                        .allows_remote = request_has(request, "allow-remote")};
    if (!check_options(request, error) || !request_redis(request, &shop.redis_url, error))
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
                       ? study_shop_hazards(&shop, request->draft, request_has(request, "expect"),
                                            &job->options, error)
                       : study_shop_run(&shop, scenario, &job->options, error),
                   error);
}
