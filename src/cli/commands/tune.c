#include "study/tune/tune.h"
#include "cli/command.h"
#include "cli/job.h"
#include "scenario/value.h"

#define LEAST_RISK 1e-12

static bool read_risk(const Request *request, double *risk, GError **error)
{
    const char *text = request_value(request, "risk");
    if (!text || (value_share(text, risk, NULL) && *risk >= LEAST_RISK && *risk < 1))
        return true;
    return bad_input(error,
                     "--risk: \"%s\" is not a chance above 0%% and below 100%% (the least is %g); "
                     "write one like 1%% or 0.001%%",
                     text, LEAST_RISK);
}

static bool tune(Request *request, GError **error)
{
    TuneOptions asked = {.risk = 0.01, .check = NEVER, .pause = NEVER};
    if (!read_risk(request, &asked.risk, error) ||
        !request_duration(request, "check", MILLISECOND, &asked.check, error) ||
        !request_duration(request, "pause", 0, &asked.pause, error))
        return false;
    if (request_value(request, "expect"))
        return bad_input(error, "--expect: tune has no totals to check; use --check TTL");
    g_autoptr(Scenario) scenario = request_scenario(request, error);
    g_autoptr(Job) job = scenario ? job_begin(request, ENGINE_VIRTUAL, error) : NULL;
    if (job && job->options.engine != ENGINE_VIRTUAL)
        return bad_input(error, "--engine: tune always uses virtual time; it prints a command "
                                "that tries its answer on a real Redis");
    return job && job_end(job, study_tune(scenario, &asked, &job->options, error), error);
}

// clang-format off
static const Option own_options[] = {
    {"risk", "SHARE", .help = "the chance of an overrun in a sale that you accept (default: 1%)"},
    {"check", "TTL", .help = "test this TTL, for CI: exit 1 if it is too short"},
    {"pause", "TIME", .help = "the longest pause of a holder, such as garbage collection; a "
                              "lock that is renewed needs it"},
    {"engine", "NAME", .choices = (const char *const[]){"virtual", NULL},
     .help = "tune always uses virtual time"},
    {"runs", "N", .help = "how many virtual sales check the answer (default: as many as run in about 1s)"},
    {"jobs", "N", .help = "worker threads for virtual sales (default: all cores)"},
    {0},
};

const Subcommand command_tune = {
    .name = "tune",
    .operands = "[SCENARIO]",
    .most_operands = 1,
    .summary = "find the TTL to set, or check the one that you have",
    .about = "Computes the TTL from your hold times, the round trips and the longest pause. It "
             "checks that TTL with simulated sales, and shows what a crash then costs. It exits "
             "with 3 if it has no answer: for example, if there are too few measured times.",
    .examples = {
        {"--work 'lognormal(median=120ms, p99=900ms)' --stock 500 --risk 1%",
         "choose a TTL, from the median and the p99 of your work"},
        {"--work @times.csv --stock 500 --risk 1%", "the same from measured hold times"},
        {"--like redisson --pause 5s", "a lock that is renewed, and must survive a pause"},
        {"sale.json --check 10s", "fail a build if this TTL is too short"},
    },
    .sets = OPTIONS_KEYS | OPTIONS_REPORT | OPTIONS_TABLES,
    .options = own_options,
    .perform = tune,
};
// clang-format on
