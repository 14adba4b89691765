#include "study/hunt/hunt.h"
#include "cli/command.h"
#include "cli/destination.h"
#include "cli/job.h"

/* The find is in the report too, so a file that cannot be written loses nothing. */
static void save_find(Report *report, const Scenario *scenario, const Request *request)
{
    g_autofree char *name = outputs_stem(request);
    g_autofree char *stem = g_strconcat(name, "-found", NULL);
    g_autofree char *text = json_to_lines(report->scenario);
    Destination place;
    if (destination_check_new(&place, "results", stem, NULL) &&
        destination_write(&place, text, NULL))
        hunt_note_saved(report, scenario, place.path);
    else
        note_add(report->notes, "The sale could not be saved under results/; it is the "
                                "\"scenario\" of the JSON report.");
    g_free(place.path);
}

static bool hunt(Request *request, GError **error)
{
    int64_t depth = USUAL_DEPTH;
    if (!request_count(request, "depth", 0, MOST_DEPTH, &depth, error))
        return false;
    g_autoptr(Scenario) scenario = request_scenario(request, error);
    g_autoptr(Job) job = scenario ? job_begin(request, ENGINE_VIRTUAL, error) : NULL;
    if (!job)
        return false;
    g_auto(GStrv) lists = request_values(request, "hazards");
    g_autofree char *hazards = lists ? g_strjoinv(",", lists) : NULL;
    HuntRequest asked = {hazards, depth, .is_judged = request_value(request, "expect") != NULL};
    Report *report = study_hunt(scenario, &asked, &job->options, error);
    if (report && report->story)
        save_find(report, scenario, request);
    return job_end(job, report, error);
}

// clang-format off
static const Option options[] = {
    {.name = "hazards", .placeholder = "LIST",
     .help = "what may go wrong, with commas between: kinds of fault, and slow for work that is longer than the TTL; or none (default: all but forgotten-release; repeat only if the sale has repeats or a dedupe)"},
    {"depth", "N", .help = "the most faults in one sale, up to 6 (default: 2)"},
    {"runs", "N", .set = OPTIONS_RUNS,
     .help = "the most schedules and random sales to try, with no time limit (default: "
             "schedules for up to 50s, and then 30,000 random sales)"},
    {0},
};

const Subcommand command_hunt = {
    .name = "hunt",
    .operands = "[SCENARIO]",
    .most_operands = 1,
    .summary = "search for a sale that breaks the lock, and shrink it",
    .about = "Tries every schedule of a small sale in virtual time, and then random larger sales, until one is corrupt or stuck, or fails --expect. It shrinks that sale to the fewest buyers and faults, prints its steps, and saves it under results/ to be replayed on a real Redis. It exits with 1 if it finds such a sale.",
    .examples = {
        {"--lock watchdog", "find the smallest sale that breaks Redisson's kind of lock"},
        {"--lock-script my-lock --hazards slow,crash",
         "test your own Lua with slow work and crashes"},
        {"--lock-script my-lock --update atomic --hazards pause --expect foreign_releases=0",
         "see whether it can ever delete another buyer's lock"},
        {"--lock queue --update fenced", "show that no two faults break a small sale"},
    },
    .sets = OPTIONS_KEYS | OPTIONS_RUNS | OPTIONS_REPORT,
    .options = options,
    .perform = hunt,
};
// clang-format on
