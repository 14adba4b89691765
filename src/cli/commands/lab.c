#include "cli/command.h"
#include "cli/destination.h"
#include "lab/server.h"
#include "sale/plan.h"

/* With nothing given, the page opens on a sale that is small enough to follow. */
#define FIRST_LESSON "lease-expires"

static bool read_start(Request *request, GError **error)
{
    if (request_value(request, "lock-command"))
        return bad_input(error, "--lock-command: an adapter needs real time, and the lab runs in "
                                "virtual time; use --lock-script, or `run`");
    if (request_value(request, "update-script"))
        return bad_input(
            error, "--update-script: the lab takes only the built-in updates; use `run` or `hunt`");
    const char *source = request->operands[0];
    request->draft = request_draft(request, source ? source : FIRST_LESSON, error);
    g_autoptr(Scenario) scenario = request->draft ? draft_resolve(request->draft, error) : NULL;
    Plan plan;
    return scenario && plan_make(&plan, scenario, ENGINE_VIRTUAL, error);
}

static bool serve(Request *request, GError **error)
{
    int64_t port = 0;
    if (!request_count(request, "port", 0, UINT16_MAX, &port, error) || !read_start(request, error))
        return false;
    Lab lab = {request->draft, request->own_lock};
    g_autoptr(LabServer) server = lab_server_new(&lab, (int)port, error);
    if (!server)
        return false;
    g_autofree char *address = lab_server_address(server);
    g_autofree char *line = g_strconcat(address, "\n", NULL);
    if (!stream_write(stdout, line, error))
        return false;
    stream_write(stderr, "Open that address in a browser. Ctrl-C ends the lab.\n", NULL);
    lab_server_run(server);
    return true;
}

// clang-format off
static const Option options[] = {
    {"port", "N", .help = "the port on 127.0.0.1 (default: any free one)"},
    {0},
};

const Subcommand command_lab = {
    .name = "lab",
    .operands = "[SCENARIO]",
    .most_operands = 1,
    .summary = "break a lock yourself, step by step, in a browser",
    .about = "Serves a page on 127.0.0.1, prints its address, and runs until Ctrl-C. On the page "
             "you change a sale and see its verdict follow, play the buyers step by step, and "
             "take challenges. Every sale runs in virtual time. The page opens on SCENARIO, which "
             "is " FIRST_LESSON " by default; an option overrides any of its keys.",
    .examples = {
        {"paused-holder", "open the lab on a lesson"},
        {"--lock-script examples/right", "try to break your own lock"},
    },
    .options = options,
    .sets = OPTIONS_KEYS,
    .perform = serve,
};
// clang-format on
