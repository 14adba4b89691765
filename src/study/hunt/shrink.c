#include "study/hunt/shrink.h"

#include <string.h>

enum { SEEDS = 3, SEEDS_FOR_DRAWN_TIMES = 200, LONGEST_IN_TTLS = 8, MOST_PASSES = 3 };

typedef struct {
    Runner *runner;
    Case *best;
    Verdict verdict;
    bool stays_sturdy; /* it takes nothing away that a real run would need */
} Shrinker;

static bool fails_alike(const Shrinker *shrinker, const Scenario *scenario)
{
    Verdict verdict = shrinker->verdict;
    if (!runner_scenario_fails(shrinker->runner, scenario))
        return false;
    /* A smaller sale that fails the expectation may have a milder verdict, but not a worse one. */
    return shrinker->runner->judge
               ? shrinker->runner->outcome.verdict <= MAX(verdict, VERDICT_AT_RISK)
               : shrinker->runner->outcome.verdict == verdict;
}

static bool case_fails(const Shrinker *shrinker, Case *sale)
{
    Scenario scenario = case_scenario(shrinker->runner->space, sale);
    return fails_alike(shrinker, &scenario);
}

/* Whether the seed decides the sale's times or its carts, and not merely its ties. */
static bool needs_its_seed(const Shrinker *shrinker, const Case *sale)
{
    const Scenario *scenario = &shrinker->runner->space->plan.scenario;
    return shape_is_dealt(&sale->shape) ||
           (!sale->arrival_count && scenario->arrivals_per_second > 0) ||
           (!sale->work_count && scenario->work.kind != DISTRIBUTION_FIXED &&
            scenario->work.kind != DISTRIBUTION_LIST);
}

/* The nearest value that the space allows for this time of the sale. */
static Micros allowed(const SearchSpace *space, const Case *sale, size_t index, Micros time)
{
    if (index < sale->arrival_count)
        return CLAMP(time, 0, LONGEST_DURATION);
    if (index < sale->arrival_count + sale->work_count)
        return CLAMP(time, space->least_work, space->most_work);
    return CLAMP(time, 1, LONGEST_DURATION);
}

/* ---- Would a real run fail too? ---- */

/* On a real server a fault takes a while, and the other buyers go on meanwhile. */
static Case with_late_fault(Case sale, size_t index)
{
    Fault *fault = &sale.faults[index];
    memmove(fault + 1, fault, (sale.fault_count++ - index) * sizeof *fault);
    *fault = (Fault){FAULT_PAUSE, fault->at, fault->hold, .length = STURDY_MARGIN};
    return sale;
}

/* A buyer who sees the last item go, before the release fails, leaves and is never refused. */
static Case with_late_release(Case sale, size_t index)
{
    sale = with_late_fault(sale, index);
    sale.faults[index].at = AT_BEFORE_RELEASE;
    return sale;
}

/*
 * How many small changes, of the kind that a real machine makes, would hide the failure. It counts
 * no further than `enough`.
 */
static int frailty(const Shrinker *shrinker, Case sale, int enough)
{
    int misses = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        for (size_t i = 0; i < case_time_count(&sale) && misses < enough; i++) {
            Case shifted = sale;
            Micros *time = case_time(&shifted, i);
            if (!time)
                continue;
            *time = MAX(*time + sign * STURDY_MARGIN, i >= sale.arrival_count);
            misses += !case_fails(shrinker, &shifted);
        }
        Scenario scenario = case_scenario(shrinker->runner->space, &sale);
        scenario.ttl = MAX(scenario.ttl + sign * STURDY_MARGIN, MILLISECOND);
        misses += misses < enough && !fails_alike(shrinker, &scenario);
    }
    for (size_t i = 0; i < sale.fault_count && sale.fault_count < MOST_DEPTH && misses < enough;
         i++) {
        Case late = with_late_fault(sale, i);
        misses += fault_hits_server(sale.faults[i].kind) && !case_fails(shrinker, &late);
        late = with_late_release(sale, i);
        misses += shrinker->verdict == VERDICT_STUCK && !case_fails(shrinker, &late);
    }
    for (sale.seed = 1; sale.seed <= SEEDS && !needs_its_seed(shrinker, &sale); sale.seed++)
        misses += misses < enough && !case_fails(shrinker, &sale);
    return misses;
}

/* Links are a little faster or slower from one moment to the next, so this runs the races anew. */
static bool needs_no_race(const Shrinker *shrinker, Case sale)
{
    enum { LATER_STARTS = 12 };
    const Scenario *scenario = &shrinker->runner->space->plan.scenario;
    if (!sale.arrival_count && (scenario->arrivals_per_second > 0 || scenario->arrivals.count))
        return true;
    if (!sale.arrival_count) {
        /* Real threads that start together may yet be milliseconds apart. */
        Case spread = sale;
        for (; spread.arrival_count < CASE_TIMES; spread.arrival_count++)
            spread.arrivals[spread.arrival_count] = (Micros)spread.arrival_count * MILLISECOND;
        if (!case_fails(shrinker, &spread))
            return false;
        sale.arrivals[sale.arrival_count++] = 0;
    }
    for (int start = 0; start < LATER_STARTS; start++) {
        for (size_t i = 0; i < sale.arrival_count; i++)
            sale.arrivals[i]++;
        if (!case_fails(shrinker, &sale))
            return false;
    }
    return true;
}

static bool is_sturdy(const Shrinker *shrinker, Case sale)
{
    return frailty(shrinker, sale, 1) == 0 && needs_no_race(shrinker, sale);
}

/* ---- Fewer of everything ---- */

static bool adopt(const Shrinker *shrinker, Case sale)
{
    sale.arrival_count = MIN(sale.arrival_count, (size_t)sale.buyers);
    int seeds =
        needs_its_seed(shrinker, &sale) && sale.buyers <= 100 ? SEEDS_FOR_DRAWN_TIMES : SEEDS;
    for (int seed = 1; seed <= seeds; sale.seed = seed++) {
        if (!case_fails(shrinker, &sale))
            continue;
        if (shrinker->stays_sturdy && !is_sturdy(shrinker, sale))
            return false;
        *shrinker->best = sale;
        return true;
    }
    return false;
}

static Case without_fault(Case sale, size_t index)
{
    sale.fault_count--;
    memmove(&sale.faults[index], &sale.faults[index + 1],
            (sale.fault_count - index) * sizeof(Fault));
    return sale;
}

static void remove_time(Micros *times, size_t *count, size_t index)
{
    if (index<*count && * count> 1)
        memmove(&times[index], &times[index + 1], (--*count - index) * sizeof *times);
}

/* As if the hold of this number had never been. */
static Case without_hold(Case sale, size_t hold, bool keeps_size)
{
    remove_time(sale.work, &sale.work_count, hold - 1);
    if (!keeps_size && sale.buyers > 2)
        remove_time(sale.arrivals, &sale.arrival_count, hold - 1);
    for (size_t i = 0; i < sale.fault_count; i++)
        sale.faults[i].hold -= sale.faults[i].hold > (int64_t)hold;
    sale.stock -= !keeps_size && sale.stock > 1;
    sale.buyers -= !keeps_size && sale.buyers > 2;
    return sale;
}

/* 1, 2 and 3 first, and then ever smaller cuts. `count` is a member of `sale`. */
static bool lower(const Shrinker *shrinker, Case *sale, int64_t *count)
{
    *sale = *shrinker->best;
    for (int64_t now = *count, less = 1; less < now; less += less < 4 ? 1 : (now - less + 1) / 2) {
        *count = less;
        if (adopt(shrinker, *sale))
            return true;
    }
    return false;
}

static bool simplify_a_fault(const Shrinker *shrinker, size_t index)
{
    Case sale = *shrinker->best;
    Fault *fault = &sale.faults[index];
    if (adopt(shrinker, without_fault(sale, index)) || lower(shrinker, &sale, &fault->hold))
        return true;
    sale = *shrinker->best;
    if (fault->kind == FAULT_REPEAT && fault->length) {
        fault->length = 0;
        return adopt(shrinker, sale);
    }
    return fault->nodes-- > 1 && adopt(shrinker, sale);
}

/* The scenario's own arrivals; and its own work, unless slow work is the point. */
static bool use_own_times(const Shrinker *shrinker)
{
    Case sale = *shrinker->best;
    sale.arrival_count = 0;
    if (shrinker->best->arrival_count && adopt(shrinker, sale))
        return true;
    sale = *shrinker->best;
    sale.work_count = 0;
    return shrinker->best->work_count && !shrinker->runner->space->hazards.slow &&
           adopt(shrinker, sale);
}

static bool start_at_zero(const Shrinker *shrinker)
{
    Case sale = *shrinker->best;
    Micros first = sale.arrival_count ? sale.arrivals[0] : 0;
    for (size_t i = 0; i < sale.arrival_count; i++)
        sale.arrivals[i] -= first;
    return first > 0 && adopt(shrinker, sale);
}

/* Fewer products and units; and every order unpaid, so that no seed need choose one. */
static bool simplify_shape(const Shrinker *shrinker)
{
    Case sale;
    Shape *shape = &sale.shape;
    if (lower(shrinker, &sale, &shape->products) || lower(shrinker, &sale, &shape->segments))
        return true;
    CountRange *ranges[] = {&shape->cart, &shape->quantity};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        sale = *shrinker->best;
        for (CountRange was = *ranges[i], one = {was.least, was.least};
             was.least < was.most && one.most <= was.most; one.least = ++one.most) {
            *ranges[i] = one;
            if (adopt(shrinker, sale))
                return true;
        }
    }
    sale = *shrinker->best;
    bool some_are_paid = shape->unpaid > 0 && shape->unpaid < 1;
    shape->unpaid = 1;
    return some_are_paid && adopt(shrinker, sale);
}

static bool take_something_away(const Shrinker *shrinker)
{
    bool keeps_size = shrinker->runner->space->keeps_size;
    Case sale;
    if (use_own_times(shrinker) || start_at_zero(shrinker))
        return true;
    for (size_t i = 0; i < shrinker->best->fault_count; i++)
        if (simplify_a_fault(shrinker, i))
            return true;
    if (!keeps_size &&
        (lower(shrinker, &sale, &sale.buyers) || lower(shrinker, &sale, &sale.stock) ||
         lower(shrinker, &sale, &sale.purchases) || simplify_shape(shrinker)))
        return true;
    for (size_t hold = 1; hold <= CASE_TIMES; hold++) {
        const Case *best = shrinker->best;
        sale = without_hold(*best, hold, keeps_size);
        bool is_smaller = sale.work_count < best->work_count || sale.stock < best->stock ||
                          sale.buyers < best->buyers;
        if (is_smaller && adopt(shrinker, sale))
            return true;
    }
    return false;
}

/* ---- Round times, far apart ---- */

/* The times to put in place of `time`, best first: the short, and the round. */
static GArray *rounder_times(const SearchSpace *space, Micros time, bool may_be_zero)
{
    GArray *times = g_array_new(FALSE, FALSE, sizeof(Micros));
    Micros step = space_round_time(space), ttl = space->plan.scenario.ttl;
    Micros longest = MIN(LONGEST_IN_TTLS * MAX(ttl, step), LONGEST_DURATION);
    if (may_be_zero)
        g_array_append_val(times, (Micros){0});
    g_array_append_val(times, step);
    for (Micros next = 5 * step; next <= MIN(longest, 500 * step); next += 5 * step)
        g_array_append_val(times, next);
    for (Micros next = 2 * step; next <= MIN(longest, 30 * step); next += step)
        g_array_append_val(times, next);
    for (Micros unit = step; unit > 1; unit /= 10) {
        Micros rounded = MAX((time + unit / 2) / unit, 1) * unit;
        g_array_append_val(times, rounded);
    }
    g_array_append_val(times, time);
    return times;
}

/* Takes the time whose failure survives the most small changes. In a tie, the first wins. */
static void round_a_time(const Shrinker *shrinker, size_t index)
{
    const SearchSpace *space = shrinker->runner->space;
    Case given = *shrinker->best;
    Micros was = *case_time(&given, index);
    g_autoptr(GArray) times = rounder_times(space, was, index < given.arrival_count);
    int least = INT_MAX;
    for (guint i = 0; i < times->len && least > 0; i++) {
        Case sale = given;
        Micros time = *case_time(&sale, index) = g_array_index(times, Micros, i);
        if ((time != was && time != allowed(space, &sale, index, time)) ||
            !case_fails(shrinker, &sale))
            continue;
        int misses = frailty(shrinker, sale, least);
        misses += !misses && !needs_no_race(shrinker, sale);
        if (misses < least) {
            least = misses;
            *shrinker->best = sale;
        }
    }
}

/* Returns whether any time changed. */
static bool round_times(const Shrinker *shrinker)
{
    Case before = *shrinker->best;
    bool has_changed = false;
    for (size_t i = 0; i < case_time_count(&before); i++)
        if (case_time(&before, i))
            round_a_time(shrinker, i);
    for (size_t i = 0; i < case_time_count(&before); i++)
        has_changed |=
            case_time(&before, i) && *case_time(&before, i) != *case_time(shrinker->best, i);
    return has_changed;
}

static bool make_least(const Shrinker *shrinker)
{
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        while (take_something_away(shrinker))
            continue;
        if (!round_times(shrinker))
            break;
    }
    return is_sturdy(shrinker, *shrinker->best);
}

bool shrink(Runner *runner, Case *sale)
{
    Case careful = *sale;
    runner_case_fails(runner, sale);
    Shrinker shrinker = {runner, sale, runner->outcome.verdict, false};
    if (make_least(&shrinker))
        return true;

    /* The least sale needs luck. A slightly larger one may not. */
    shrinker.best = &careful;
    for (int pass = 0; pass < MOST_PASSES && round_times(&shrinker); pass++)
        continue;
    shrinker.stays_sturdy = true;
    if (!is_sturdy(&shrinker, careful) || !make_least(&shrinker))
        return false;
    *sale = careful;
    return true;
}

/* ---- From a schedule to a sale that nobody steers ---- */

/*
 * A schedule packs its steps as tightly as it can, and its commands take no time. So move some of
 * its times: later by a good part of a lease, or either way by a few round trips. Leave
 * out some of its renewals too, since they may merely have passed the time. A fault may hit more
 * servers, and so need no split vote.
 */
static Case loosened(const SearchSpace *space, const Transcript *transcript, Random *random)
{
    const Scenario *scenario = &space->plan.scenario;
    Case sale = transcript->sale;
    sale.schedule = NULL;
    if (!shape_is_dealt(&sale.shape) || random_below(random, 2))
        sale.seed = 1 + random_below(random, SEEDS_FOR_DRAWN_TIMES);
    if (random_below(random, 2))
        memcpy(sale.arrivals, transcript->last_tries, sale.arrival_count * sizeof(Micros));
    for (size_t i = 0; i < sale.fault_count; i++) {
        Fault other = g_array_index(space->faults, Fault, random_below(random, space->faults->len));
        if (other.kind == sale.faults[i].kind)
            sale.faults[i].nodes = MAX(sale.faults[i].nodes, other.nodes);
    }
    bool is_coarse = random_below(random, 2);
    Micros spread = (random_below(random, 2) ? MILLISECOND : 0) + 4 * scenario->rtt;
    Micros skipped =
        random_below(random, 2) * random_below(random, space->bounds.renewals) * space->plan.renew;
    for (size_t i = 0; i < case_time_count(&sale); i++) {
        Micros *time = case_time(&sale, i);
        if (!time)
            continue;
        *time -= *time > skipped ? skipped : 0;
        Micros shift = is_coarse ? random_below(random, 12) * scenario->ttl / 10
                                 : random_below(random, 2 * spread + 1) - spread;
        *time = allowed(space, &sale, i, *time + (random_below(random, 2) ? shift : 0));
    }
    return sale;
}

bool shrink_schedule(Runner *runner, const Transcript *transcript, Verdict verdict,
                     ShrinkEffort effort, Case *sale)
{
    int tries = effort == SHRINK_FULLY ? 6000 : 300, most_finds = effort == SHRINK_FULLY ? 4 : 1;
    Shrinker shrinker = {runner, sale, .verdict = verdict};
    Random random = random_stream(0, RANDOM_SEARCH, 0);
    *sale = transcript->sale;
    for (int i = 0, finds = 0; i < tries && finds < most_finds && !runner->error; i++) {
        Case loose = loosened(runner->space, transcript, &random);
        if (!case_fails(&shrinker, &loose))
            continue;
        bool replays = shrink(runner, &loose);
        if (replays || finds++ == 0)
            *sale = loose;
        if (replays)
            return true;
    }
    return false;
}
