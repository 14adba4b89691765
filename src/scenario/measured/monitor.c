/* A capture of Redis's MONITOR, as the times of the holds in it. */
#include "base/list.h"
#include "scenario/measured/formats.h"
#include "traffic/capture.h"

/* The holds of one family of keys. */
typedef struct {
    GArray *times; /* of Micros: those that ended */
    GArray *least; /* the same, of those that were never released: each took at least so long */
    Micros longest_open; /* of those that the end of the capture cut off */
    int64_t uncertain;
} FamilyHolds;

typedef struct {
    GArray *families; /* of FamilyHolds, by index */
    const Capture *capture;
} Holds;

static void clear_family(void *item)
{
    g_array_unref(((FamilyHolds *)item)->times);
    g_array_unref(((FamilyHolds *)item)->least);
}

static FamilyHolds *holds_of(Holds *holds, const Family *family)
{
    while (holds->families->len <= (guint)family->index) {
        FamilyHolds empty = {.times = g_array_new(FALSE, FALSE, sizeof(Micros)),
                             .least = g_array_new(FALSE, FALSE, sizeof(Micros))};
        g_array_append_val(holds->families, empty);
    }
    return &g_array_index(holds->families, FamilyHolds, family->index);
}

static void take_hold(void *context, const TrafficHold *hold)
{
    Holds *holds = context;
    FamilyHolds *family = holds_of(holds, hold->family);
    Micros time = MAX(MAX(hold->ended.at, hold->lost.at) - hold->granted.at, 0);
    if (hold->end == END_UNCERTAIN && hold->may_have_overrun)
        g_array_append_val(family->least, (Micros){hold->lost.at - hold->granted.at});
    else if (hold->end == END_UNCERTAIN)
        family->uncertain++;
    else if (hold->end == END_OPEN)
        family->longest_open = MAX(family->longest_open, holds->capture->last - hold->granted.at);
    else
        g_array_append_val(hold->never_released ? family->least : family->times, time);
}

/* The locks that --work-metric names, or else the only one. NULL on error. */
static GPtrArray *choose_families(Reading *reading, const Traffic *traffic, GError **error)
{
    const GPtrArray *all = traffic_families(traffic);
    g_autoptr(GPtrArray) locks = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        Family *family = all->pdata[i];
        if (!family_is_lock(family))
            continue;
        if (g_strcmp0(family->name, reading->metric) == 0) {
            g_ptr_array_set_size(locks, 0);
            g_ptr_array_add(locks, family);
            break;
        }
        g_ptr_array_add(locks, family);
        g_ptr_array_add(names, family->name);
    }
    if (!locks->len)
        error_set(error, EXIT_BAD_INPUT,
                  "no %slock is taken and released in it; `audit` shows what it holds, and "
                  "--work-metric GLOB names the lock's keys",
                  reading->metric ? "such " : "");
    else if (locks->len > 1 && !reading->metric)
        reading_must_choose("lock", names, error);
    else
        return g_steal_pointer(&locks);
    return NULL;
}

/* A hold with no known end goes in the open bucket, above every time that is known. */
static void add_open_bucket(Measured *measured, int64_t count, Micros least)
{
    size_t known = measured->point_count;
    measured->point_count += least > measured->longest_seen;
    measured->times = g_renew(Micros, measured->times, measured->point_count);
    measured->at_most = g_new(int64_t, measured->point_count);
    size_t points = 0;
    for (size_t i = 0; i < measured->point_count; i++) {
        Micros time = i < known ? measured->times[i] : least;
        points += !points || measured->times[points - 1] != time;
        measured->times[points - 1] = time;
        measured->at_most[points - 1] = (int64_t)MIN(i + 1, known);
    }
    measured->point_count = points;
    measured->count += count;
    measured->longest_seen = MAX(measured->longest_seen, least);
}

static bool add_times(Reading *reading, Holds *holds, const GPtrArray *families, GError **error)
{
    const TimeUnit *unit = time_unit_named("us");
    Micros least = 0, longest_open = 0;
    int64_t unended = 0, uncertain = 0;
    for (guint i = 0; i < families->len; i++) {
        const FamilyHolds *family = holds_of(holds, families->pdata[i]);
        for (guint at = 0; at < family->times->len; at++) {
            Number time = {.value = (double)g_array_index(family->times, Micros, at), .unit = unit};
            if (!samples_add(reading, time, holds->capture->line, error))
                return false;
        }
        for (guint at = 0; at < family->least->len; at++, unended++)
            least = MAX(least, g_array_index(family->least, Micros, at));
        longest_open = MAX(longest_open, family->longest_open);
        uncertain += family->uncertain;
    }
    if (!reading->measured->point_count)
        return bad_input(error, "it has no complete hold; record for longer");
    if (!samples_finish(reading, error))
        return false;
    if (longest_open > reading->measured->longest_seen) {
        least = MAX(least, longest_open);
        unended++;
    }
    if (unended) {
        add_open_bucket(reading->measured, unended, MIN(least, LONGEST_DURATION));
        reading_note(reading,
                     "%s of the holds had no known end, so each counts as longer than %s. The "
                     "capture does not say how much longer.",
                     count_text(unended).text,
                     duration_words(reading->measured->longest_seen).text);
    }
    if (uncertain)
        reading_note(reading,
                     "The capture does not show the length of %s more, which are left out.",
                     count_text(uncertain).text);
    return true;
}

bool read_monitor(Reading *reading, GError **error)
{
    const char *const globs[] = {reading->metric, NULL};
    g_autoptr(GArray) all = list_new(sizeof(FamilyHolds), clear_family);
    g_auto(Capture) capture;
    Holds holds = {all, &capture};
    TrafficOptions options = {.lock_keys = reading->metric ? globs : NULL,
                              .listener = {.settled = take_hold, .context = &holds}};
    capture_init(&capture, &options);
    if (!capture_read(&capture, reading->input, error))
        return false;
    g_autoptr(GPtrArray) families = choose_families(reading, capture.traffic, error);
    if (!families)
        return false;
    reading_name_metric(reading,
                        reading->metric ? reading->metric : ((Family *)families->pdata[0])->name);
    capture_note_limits(&capture, reading->measured->notes);
    return add_times(reading, &holds, families, error);
}
