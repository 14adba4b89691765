/* Some keys make a simulated sale shorter or faster than the real one, and so hide its risk. */
#include "study/tune/steps.h"

/*
 * A TTL for 500 items must last 500 holds. So our own buyers never give up, and there are more of
 * them than items: with none left over, no sale could oversell.
 */
static void use_default_crowd(Scenario *scenario, GString *options)
{
    enum { MOST_BUYERS = 10000 };
    int64_t units = scenario->stock * scenario->products;
    if (scenario->buyers * scenario->purchases <= units) {
        int64_t wanted = 2 * units;
        scenario->buyers =
            MIN((wanted + scenario->purchases - 1) / scenario->purchases, MOST_BUYERS);
        g_string_append_printf(options, " --buyers %s", integer_text(scenario->buyers).text);
        if (scenario->buyers * scenario->purchases < wanted) {
            scenario->purchases = (wanted + scenario->buyers - 1) / scenario->buyers;
            g_string_append_printf(options, " --purchases %s",
                                   integer_text(scenario->purchases).text);
        }
    }
    if (scenario->tries != UNLIMITED)
        g_string_append(options, " --tries unlimited");
    if (scenario->wait != FOREVER)
        g_string_append(options, " --wait unlimited");
    scenario->tries = UNLIMITED;
    scenario->wait = FOREVER;
}

/* A time-out may act a little late. A time more than a tenth above it shows that it did not act. */
static void check_timeout(Scenario *scenario, Changes *changes)
{
    const Measured *measured = scenario->work.measured;
    if (!measured || measured->longest_seen <= scenario->timeout)
        return;
    if (measured->longest_seen - scenario->timeout > scenario->timeout / 10) {
        changes->ignored_timeout = scenario->timeout;
        scenario->timeout = FOREVER;
        g_string_append(changes->options, " --timeout none");
    } else {
        scenario->timeout = measured->longest_seen;
    }
}

void tune_prepare(Scenario *scenario, Changes *changes, GPtrArray *notes)
{
    changes->had_no_ttl = scenario->no_ttl;
    scenario->no_ttl = false;
    changes->has_default_crowd = !scenario_gives(scenario, "buyers");
    if (changes->has_default_crowd)
        use_default_crowd(scenario, changes->options);
    changes->ignored_timeout = NEVER;
    check_timeout(scenario, changes);
    if (scenario->limit != FOREVER) {
        scenario->limit = FOREVER;
        g_string_append(changes->options, " --limit none");
        note_add(notes, "tune ignores `limit`: the TTL is for the whole sale.");
    }
}
