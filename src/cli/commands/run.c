#include "cli/command.h"
#include "cli/job.h"
#include "cli/shop.h"

static bool run(Request *request, GError **error)
{
    if (shop_is_asked_for(request))
        return shop_perform(request, false, error);
    g_autoptr(Scenario) scenario = request_scenario(request, error);
    g_autoptr(Job) job = scenario ? job_begin(request, ENGINE_REAL, error) : NULL;
    if (job && request_value(request, "trace")) {
        if (job->options.runs > 1)
            return bad_input(error, "--trace follows a single sale; leave out --runs, and choose "
                                    "the sale with --seed");
        job->options.watcher = live_tracer(job->live);
    }
    return job && job_end(job, study_run(scenario, &job->options, error), error);
}

// clang-format off
static const Option options[] = {
    {"trace", NULL, .help = "also print each command and its reply; repeated polls are only counted"},
    {0},
};

const Subcommand command_run = {
    .name = "run",
    .operands = "[SCENARIO]",
    .most_operands = 1,
    .summary = "run a sale, and say what happened and why",
    .about = "Runs one sale, or --runs of them, prints what happened and why, and writes a JSON "
             "report. SCENARIO is a JSON file or a built-in scenario; an option overrides any of "
             "its keys. The engine is real unless --engine says otherwise, and starts a private "
             "Redis unless --redis names yours.",
    .examples = {
        {"iphone-oversell", "see a sale of 20 phones oversell, on a real Redis"},
        {"iphone-oversell --update atomic", "the same sale, fixed by an atomic update"},
        {"--ttl 500ms --work 0ms..1s --engine virtual --runs 1000",
         "see how often a sale breaks, over a thousand of them in virtual time"},
        {"--lock watchdog --work 20ms --fault kind=pause,hold=3,for=2s",
         "freeze a holder, and its renewal with it"},
        {"sale.json --expect 'oversold=0' --junit sale.xml", "check a scenario of your own in CI"},
    },
    .options = options,
    .sets = OPTIONS_KEYS | OPTIONS_RUNS | OPTIONS_SERVERS | OPTIONS_REPORT | OPTIONS_TABLES |
            OPTIONS_SHOP,
    .perform = run,
};
// clang-format on
