#include "study/audit/audit.h"
#include "cli/command.h"
#include "cli/destination.h"
#include "cli/job.h"

#include <string.h>
#include <unistd.h>

#define LONGEST_WATCH (24 * HOUR)

static bool check_source(const Request *request, GError **error)
{
    static const char *const live_options[] = {"for", "save", "redis-ca"};
    g_auto(GStrv) urls = request_values(request, "redis");
    const char *path = request->operands[0];
    if (!path == !urls)
        return bad_input(error,
                         "name %s: a capture, from `redis-cli MONITOR > capture.txt`, or a "
                         "server, with --redis URL",
                         path ? "only one source" : "a source");
    if (urls && urls[1])
        return bad_input(error,
                         "--redis is given twice; audit one server, or one cluster, at a time");
    for (size_t i = 0; path && i < G_N_ELEMENTS(live_options); i++)
        if (request_value(request, live_options[i]))
            return bad_input(error, "--%s is only for --redis; leave it out", live_options[i]);
    if (path && strstr(path, "://"))
        return bad_input(error, "that is a URL, not a file; write --redis before it");
    return true;
}

static void say_began(const char *place, Micros span)
{
    if (isatty(STDERR_FILENO))
        (void)fprintf(stderr, "Watching %s for %s. Ctrl-C ends it early.\n", place,
                      duration_text(span).text);
}

static bool read_server(const Request *request, MonitorRequest *server, GError **error)
{
    *server = (MonitorRequest){NULL, request_value(request, "redis-ca"), MINUTE, say_began};
    if (!request_redis(request, &server->url, error) ||
        !request_duration(request, "for", MILLISECOND, &server->span, error))
        return false;
    return server->span <= LONGEST_WATCH ||
           bad_input(error, "--for: the limit is %s", duration_text(LONGEST_WATCH).text);
}

/* Sets `path` to the file behind any links, or to NULL with no --save. */
static bool check_save(const Request *request, char **path, GError **error)
{
    const char *given = request_value(request, "save");
    Destination place = {0};
    bool is_usable =
        !given || (destination_check(&place, given, error) &&
                   (place.kind == DESTINATION_FILE ||
                    bad_input(error, "name a regular file, so that only you can read it")));
    *path = place.path;
    return is_usable || blame_option("save", error);
}

static bool audit(Request *request, GError **error)
{
    MonitorRequest server;
    g_autofree char *save = NULL;
    if (!check_source(request, error) || !read_server(request, &server, error) ||
        !check_save(request, &save, error))
        return false;
    const char *path = request->operands[0];
    if (path || save)
        g_ptr_array_add(request->inputs, g_strdup(path ? path : save));
    g_autoptr(Job) job = job_begin(request, ENGINE_REAL, error);
    if (!job)
        return false;
    g_auto(GStrv) lock_keys = request_values(request, "lock-key");
    g_auto(GStrv) stock_keys = request_values(request, "stock-key");
    AuditKeys named = {(const char *const *)lock_keys, (const char *const *)stock_keys};
    Report *report = path ? study_audit_file(path, &named, error)
                          : study_audit_server(&server, save, &named, error);
    return job_end(job, report, error);
}

// clang-format off
static const Option options[] = {
    {.name = "lock-key", .placeholder = "GLOB",
     .help = "only these keys are locks; it repeats (default: those that are taken and released)"},
    {.name = "stock-key", .placeholder = "GLOB",
     .help = "these keys hold stock, so look for lost updates too; it repeats"},
    {.name = "redis", .placeholder = "URL",
     .help = "watch this server, or its whole cluster, with MONITOR, which slows it; "
             "env takes the URL from $FLASHLOCK_REDIS"},
    {.name = "redis-ca", .placeholder = "FILE",
     .help = "for rediss://, trust the authorities in this PEM file instead of the system's"},
    {.name = "for", .placeholder = "TIME", .help = "how long to watch (default: 60s)"},
    {.name = "save", .placeholder = "FILE",
     .help = "keep the commands on locks and stock as a capture, with their owners hidden"},
    {0},
};

const Subcommand command_audit = {
    .name = "audit",
    .operands = "[FILE]",
    .most_operands = 1,
    .summary = "show what your locks really did, from Redis's traffic",
    .about = "Reads the output of `redis-cli MONITOR`, plain or gzipped (- is standard input), or watches a server. It finds the locks, measures their holds, and shows the lines and clients of each overrun, foreign release and lost update. It exits with 1 if a holder lost its lock or worse, and with 3 if it saw no complete hold.",
    .examples = {
        {"capture.txt --stock-key 'stock:*'", "find the two requests behind an oversell"},
        {"--redis redis://host --for 5m --save holds.txt",
         "measure real holds, for tune --work @holds.txt"},
    },
    .sets = OPTIONS_REPORT | OPTIONS_TABLES,
    .options = options,
    .perform = audit,
};
// clang-format on
