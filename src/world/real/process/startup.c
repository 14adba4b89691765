#include "world/real/process/startup.h"

#include "base/interrupt.h"

bool startup_await(const Startup *startup, bool (*goal)(const void *server), const void *server,
                   GError **error)
{
    for (Micros began = g_get_monotonic_time();; g_usleep(startup->look_every)) {
        /* Time is checked before the goal, because the goal may be that the process ends. */
        bool is_too_late = process_has_ended(startup->process) ||
                           g_get_monotonic_time() - began > startup->longest;
        if (goal(server))
            return true;
        if (interrupt_requested())
            return no_answer(error, "interrupted");
        if (is_too_late)
            return startup_failed(startup, error);
    }
}

bool startup_failed(const Startup *startup, GError **error)
{
    g_autofree char *said = folder_last_log_line(startup->folder);
    return no_answer(error, "%s did not start (%s). Fix that, or name a server with %s",
                     startup->program, said, startup->option);
}
