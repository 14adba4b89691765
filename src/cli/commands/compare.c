#include "study/compare.h"
#include "cli/command.h"
#include "cli/job.h"
#include "cli/shop.h"

static bool compare(Request *request, GError **error)
{
    if (shop_is_asked_for(request))
        return shop_perform(request, true, error);
    g_auto(GStrv) varied = request_values(request, "vary");
    g_autoptr(GPtrArray) drafts = g_ptr_array_new_with_free_func((GDestroyNotify)draft_free);
    for (guint i = 0; i < MAX(g_strv_length(request->operands), 1); i++) {
        Draft *draft = request_draft(request, request->operands[i], error);
        if (!draft)
            return false;
        g_ptr_array_add(drafts, draft);
    }
    Comparison comparison = {
        .drafts = drafts,
        .is_grid = !request->operands[0] && !varied,
        .varied = varied,
        .is_judged = request_value(request, "expect") != NULL,
    };
    g_autoptr(Job) job = job_begin(request, ENGINE_VIRTUAL, error);
    return job && job_end(job, study_compare(&comparison, &job->options, error), error);
}

// clang-format off
static const Option options[] = {
    {.name = "vary", .placeholder = "KEY=A,B,...",
     .help = "try each of these values of a scenario key; repeat it to vary several keys"},
    {0},
};

const Subcommand command_compare = {
    .name = "compare",
    .operands = "[SCENARIO...]",
    .most_operands = 1000,
    .summary = "run many combinations, and put them in one table",
    .about = "Runs each SCENARIO with each combination of the varied keys, all on the same work "
             "times, and prints one table. With neither, it runs every lock against every hazard. "
             "By default a row has 1,000 virtual sales, and a hazard has 20 to 200. With --engine "
             "real, each has one sale.",
    .examples = {
        {"", "every lock against every hazard"},
        {"iphone-overrun --vary ttl=500ms,1s,2s,3s", "the same sale with four leases"},
        {"--vary lock=set-lua,watchdog,queue --vary update=read-write,fenced --ttl 500ms",
         "three locks, each with and without its fencing token"},
        {"--engine real", "the best locks of each family, on real servers"},
        {"--shop shop.json", "your own service against each hazard"},
    },
    .sets = OPTIONS_KEYS | OPTIONS_RUNS | OPTIONS_SERVERS | OPTIONS_REPORT | OPTIONS_TABLES |
            OPTIONS_SHOP,
    .options = options,
    .perform = compare,
};
// clang-format on
