#include "cli/job.h"

#include "base/interrupt.h"
#include "cli/message.h"
#include "scenario/value.h"

enum { MOST_JOBS = 1024 };

void job_free(Job *job)
{
    if (!job)
        return;
    g_clear_pointer(&job->live, live_free);
    outputs_free(job->outputs);
    g_strfreev(job->options.servers.redis_urls);
    g_string_free(job->arguments, TRUE);
    g_free(job);
}

static bool read_engine(const Request *request, Engine *engine, GError **error)
{
    const char *name = request_value(request, "engine");
    int index = (int)*engine;
    if (name && !value_choice(name, engine_names, "an engine", &index, error))
        return blame_option("engine", error);
    *engine = (Engine)index;
    return true;
}

static void append_repeated_options(GString *line, const Request *request)
{
    list_each(const Given, given, request->given) {
        if (!given->option->is_repeated_in_advice)
            continue;
        g_autofree char *value = without_passwords(given->value);
        value_append_word(line, label_printf("--%s", given->option->name).text);
        if (given->option->placeholder)
            value_append_word(line, value);
    }
}

Job *job_begin(Request *request, Engine engine, GError **error)
{
    g_autoptr(Job) job = g_new0(Job, 1);
    job->request = request;
    job->arguments = g_string_new(NULL);
    append_repeated_options(job->arguments, request);

    /* An adapter runs only in real time, so that is the default wherever there is a choice. */
    if (request_value(request, "lock-command") && options_find(request->options, "engine"))
        engine = ENGINE_REAL;
    StudyOptions *options = &job->options;
    int64_t jobs = MIN(g_get_num_processors(), MOST_JOBS);
    if (!read_engine(request, &engine, error) ||
        !request_count(request, "runs", 1, MOST_RUNS, &options->runs, error) ||
        !request_count(request, "jobs", 1, MOST_JOBS, &jobs, error))
        return NULL;
    options->engine = engine;
    options->jobs = (int)jobs;
    options->arguments = job->arguments->str;
    options->servers.redis_urls = request_values(request, "redis");
    options->servers.redis_ca = request_value(request, "redis-ca");
    options->servers.postgres_url = request_value(request, "postgres");
    options->servers.zookeeper_hosts = request_value(request, "zookeeper");

    job->outputs = outputs_plan(request, true, error);
    if (!job->outputs)
        return NULL;
    interrupt_catch();
    job->live = live_new(outputs_screen(job->outputs));
    options->watcher = live_watcher(job->live);
    return g_steal_pointer(&job);
}

bool job_end(Job *job, Report *report, GError **error)
{
    g_autoptr(Report) owned = report;
    g_clear_pointer(&job->live, live_free);
    if (!owned)
        return false;
    job->request->exit_code = owned->exit_code;
    bool written = outputs_write(job->outputs, owned, error);
    /* Whoever sent the text to a file or a pipe should still see why there is no answer. */
    FILE *screen = outputs_screen(job->outputs);
    if (owned->cut_short && screen != stderr && !style_of(screen).is_terminal)
        message_print(&(GError){.message = owned->cut_short});
    return written;
}
