#include "study/hunt/space.h"

#include "base/digest.h"
#include "result/expectation.h"
#include "scenario/fault_text.h"

#include <math.h>
#include <string.h>

enum { REORDERINGS = 1, POLLS = 4 };

enum { HAZARD_SLOW = FAULT_KIND_COUNT, HAZARD_ALL, HAZARD_NONE, HAZARD_NAME_COUNT };

/* No lock can help against these, so they are tried only when they are named. */
static bool is_applications_doing(FaultKind kind)
{
    return kind == FAULT_FORGOTTEN_RELEASE || kind == FAULT_REPEAT;
}

bool hazards_read(const char *list, Hazards *hazards, GError **error)
{
    const char *names[HAZARD_NAME_COUNT + 1] = {
        [HAZARD_SLOW] = "slow", [HAZARD_ALL] = "all", [HAZARD_NONE] = "none"};
    memcpy(names, fault_kind_names, FAULT_KIND_COUNT * sizeof *names);
    g_auto(GStrv) words = g_strsplit_set(list ? list : "all", ",; ", -1);
    bool is_named[HAZARD_NAME_COUNT] = {0}, has_any = false;
    for (char **word = words; *word; word++) {
        int hazard = 0;
        if (!**word)
            continue;
        if (!value_choice(*word, names, "a hazard", &hazard, error)) {
            g_prefix_error(error, "--hazards: ");
            return false;
        }
        has_any = is_named[hazard] = true;
    }
    hazards->is_all = is_named[HAZARD_ALL];
    hazards->slow = is_named[HAZARD_SLOW] || hazards->is_all;
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        hazards->faults[kind] = is_named[kind] || (hazards->is_all && !is_applications_doing(kind));
    return has_any || bad_input(error, "--hazards: it names none; write it like slow,pause,crash");
}

/* ---- Work ---- */

static Micros slow_work(const SearchSpace *space)
{
    return MIN(SLOW_WORK_IN_TTLS * space->plan.scenario.ttl, LONGEST_DURATION);
}

static void choose_work(SearchSpace *space)
{
    const Scenario *scenario = &space->plan.scenario;
    TimeRange range = distribution_range(&scenario->work);
    if (range.most == FOREVER) /* a tail with no end is followed as far as slow work goes */
        range.most = MAX(MAX(range.least, slow_work(space)), range.longest_known);
    space->slowest_work = MAX(range.most, slow_work(space));
    space->least_work = space->hazards.slow ? 0 : range.least;
    space->most_work = space->hazards.slow ? space->slowest_work : range.most;
}

/* ---- Faults ---- */

/* A fault that only changes what comes later does the same at every earlier failpoint. */
static bool matters_at(FaultKind kind, Failpoint at)
{
    if (kind == FAULT_RELEASE_ERROR || kind == FAULT_FORGOTTEN_RELEASE)
        return at == AT_BEFORE_RELEASE || at == AT_MID_RELEASE;
    if (kind == FAULT_REPEAT)
        return at == AT_MID_ACQUIRE || at == AT_AFTER_READ || at == AT_RETURN;
    if (kind == FAULT_SLOWDOWN)
        return at == AT_AFTER_READ;
    return fault_takes(kind, "at") == (at != AT_GRANT);
}

/* Of many nodes, these counts are the ones that a majority tells apart. */
static bool matters_for(int hit, int nodes)
{
    return hit == 1 || hit == nodes / 2 || hit == nodes / 2 + 1 || hit == nodes;
}

static Fault usual_fault(const SearchSpace *space, FaultKind kind, Failpoint at)
{
    Fault fault = {kind, at, .times = 1, .nodes = 1};
    /* An odd length, by which the search tells the fault's end from the buyer's other timers. */
    if (fault_takes(kind, "for") || fault_takes(kind, "by"))
        fault.length = slow_work(space) - 499;
    if (kind == FAULT_REPEAT)
        fault.length = slow_work(space) - 299;
    if (kind == FAULT_LATE_REPLY)
        fault.length = MAX(MIN(fault.length, space->plan.scenario.command_timeout - 499), 1);
    if (kind == FAULT_SLOWDOWN) {
        fault.length = MIN(MOST_DEPTH * DIGEST_BUYERS * space->slowest_work, LONGEST_DURATION);
        fault.times = ceil((double)space->slowest_work / (double)MAX(space->most_work, 1));
        fault.times = CLAMP(fault.times, 2, 1e6);
    }
    return fault;
}

/* Adds the kind at each failpoint where it can strike. If there is none, says why. */
static bool add_fault_kind(SearchSpace *space, FaultKind kind, GError **why)
{
    guint before = space->faults->len;
    int nodes = fault_hits_server(kind) ? MAX(space->plan.needs.lock_nodes, 1) : 1;
    for (Failpoint at = 0; at < FAILPOINT_COUNT; at++) {
        Fault fault = usual_fault(space, kind, at);
        Scenario faulty = space->plan.scenario;
        faulty.faults = &fault;
        faulty.fault_count = 1;
        Plan plan;
        if (!matters_at(kind, at) || !plan_make(&plan, &faulty, ENGINE_VIRTUAL, *why ? NULL : why))
            continue;
        for (; fault.nodes <= nodes; fault.nodes++)
            if (matters_for(fault.nodes, nodes))
                g_array_append_val(space->faults, fault);
        if (kind == FAULT_LATE_REPLY && faulty.command_timeout < FOREVER) {
            fault = (Fault){kind, at, .length = 2 * faulty.command_timeout, .times = 1, .nodes = 1};
            g_array_append_val(space->faults, fault);
        }
    }
    return space->faults->len > before;
}

static void choose_faults(SearchSpace *space)
{
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        g_autoptr(GError) why = NULL;
        bool is_slow_anyway = kind == FAULT_SLOWDOWN && space->hazards.slow;
        if (!space->hazards.faults[kind] || is_slow_anyway || add_fault_kind(space, kind, &why))
            continue;
        space->hazards.faults[kind] = false;
        if (!space->hazards.is_all)
            g_ptr_array_add(space->refusals, g_strdup(why->message));
    }
}

/* ---- What it seeks ---- */

static bool counts_trouble(Measure measure)
{
    return measure == TOTAL_OVERSOLD || measure == TOTAL_REPEAT_ORDERS ||
           measure == TOTAL_DEADLOCKS ||
           (measure >= TOTAL_DUPLICATE_ITEMS && measure <= TOTAL_CANCELLED_ORDERS);
}

bool expectation_is_searchable(const cJSON *entry)
{
    Expectation expectation;
    return expectation_read(entry, &expectation, NULL) &&
           (expectation.subject == OF_VERDICT ||
            (expectation.subject == OF_EACH_SALE && counts_trouble(expectation.measure) &&
             expectation.min <= 0));
}

static bool read_expect(SearchSpace *space, const cJSON *expect, GError **error)
{
    space->judge = judge_new(expect, error);
    for (const cJSON *entry = expect->child; space->judge && entry; entry = entry->next) {
        Expectation expectation;
        expectation_read(entry, &expectation, NULL);
        if (expectation.subject == OF_SHARE || expectation.subject == OF_MEAN)
            return bad_input(error,
                             "--expect: %s is about many sales, and hunt searches for one; use "
                             "`run --runs N` for it, or expect a total, like 'oversold=0'",
                             entry->string);
        space->is_searchable &= expectation_is_searchable(entry);
        if (expectation.subject != OF_EACH_SALE)
            continue;
        space->is_judged_by[expectation.measure] = true;
        /* "orders=20" is true of a stock of 20 alone, so a smaller sale would fail it unfairly. */
        space->keeps_size |= expectation.min > 0 || expectation.measure == TOTAL_FINAL_STOCK;
    }
    return space->judge != NULL;
}

/* ---- Bounds ---- */

/*
 * A 99th of the TTL, so that its thirds, when renewals are due, are never near a rounding's edge.
 * Redis counts in milliseconds, and a slow network's round trips must stay visible.
 */
static Micros resolution_for(const Scenario *scenario)
{
    Micros resolution = MIN(scenario->ttl, SECOND) / 99;
    if (scenario->rtt > MILLISECOND)
        resolution = MIN(resolution, scenario->rtt - 1);
    return MAX(resolution, 2 * MILLISECOND);
}

/* Such an update goes wrong on any item. The others can go wrong only on the last. */
static bool writes_what_it_read(Update update)
{
    return update == UPDATE_READ_WRITE || update == UPDATE_RELEASE_FIRST ||
           update == UPDATE_STALE_READ || update == UPDATE_FENCED || update == UPDATE_VERSIONED;
}

static Bounds bounds_of(const SearchSpace *space, int depth)
{
    const Plan *plan = &space->plan;
    Micros work = space->hazards.faults[FAULT_SLOWDOWN] ? space->slowest_work : space->most_work;
    return (Bounds){
        .faults = space->faults->len ? depth : 0,
        .nodes = plan->needs.lock_nodes,
        .reorderings = REORDERINGS,
        .departures = MAX(depth, 1 + REORDERINGS),
        .polls = POLLS,
        .renewals = plan->renew ? MIN(work, plan->scenario.timeout) / plan->renew : 0,
        .resolution = resolution_for(&plan->scenario),
    };
}

/*
 * Three buyers, or as many purchases. A second lock, a repeat or a return multiplies the schedules
 * as a buyer does, so such a sale has two.
 */
static void choose_openings(SearchSpace *space)
{
    const Scenario *scenario = &space->plan.scenario;
    Bounds *bounds = &space->bounds;
    Shape shape = shape_for_search(scenario);
    int64_t requests = DIGEST_BUYERS - !space->is_plain;
    bounds->buyers = MIN(scenario->buyers, requests);
    space->purchases = MIN(scenario->purchases, requests + 1 - bounds->buyers);
    openings_list(scenario, bounds->buyers * space->purchases,
                  !space->is_plain && plan_has_host_mutexes(&space->plan), space->openings);
    list_each(const Opening, opening, space->openings)
        bounds->stock = MAX(bounds->stock, opening->stock);
    if (space->is_plain && writes_what_it_read(scenario->update))
        g_array_remove_range(space->openings, 0, space->openings->len - 1);
    if (space->is_plain)
        return;
    bounds->purchases = space->purchases;
    bounds->products = shape.products;
    bounds->segments = shape.segments;
    bounds->cart = shape.cart.most;
    bounds->quantity = shape.quantity.most;
    bounds->resends = scenario->client_timeout == FOREVER ? 0 : shape.resends;
}

/* With no guard, every repeat is a find. The one to tell is at the scenario's own place. */
static void keep_repeats_of_returns(SearchSpace *space, const Scenario *scenario)
{
    bool repeats_return = false;
    for (size_t i = 0; i < scenario->fault_count; i++)
        repeats_return |= scenario->faults[i].at == AT_RETURN;
    for (guint i = space->faults->len; repeats_return && i-- > 0;) {
        const Fault *fault = &g_array_index(space->faults, Fault, i);
        if (fault->kind == FAULT_REPEAT && fault->at != AT_RETURN)
            g_array_remove_index(space->faults, i);
    }
}

bool space_init(SearchSpace *space, const Scenario *scenario, const cJSON *expect, Hazards hazards,
                int depth, GError **error)
{
    *space = (SearchSpace){
        .hazards = hazards,
        .faults = list_new(sizeof(Fault), NULL),
        .openings = list_new(sizeof(Opening), NULL),
        .refusals = g_ptr_array_new_with_free_func(g_free),
        .least_verdict = VERDICT_STUCK,
        .is_searchable = true,
    };
    /* A sale that guards against repeats, or has one, asks what a repeat does. */
    if (scenario->dedupe != DEDUPE_NONE || scenario_has_fault(scenario, FAULT_REPEAT))
        space->hazards.faults[FAULT_REPEAT] |= hazards.is_all;
    Scenario calm = *scenario;
    calm.fault_count = 0;
    calm.schedule = NULL;
    calm.limit = FOREVER;
    calm.expect = (cJSON *)expect;
    if (!plan_make(&space->plan, &calm, ENGINE_VIRTUAL, error) ||
        (expect && !read_expect(space, expect, error)))
        return false;
    choose_work(space);
    choose_faults(space);
    if (scenario->dedupe == DEDUPE_NONE && scenario->unpaid > 0 && !hazards.faults[FAULT_REPEAT] &&
        !expect)
        keep_repeats_of_returns(space, scenario);
    space->is_plain = scenario_is_plain(&calm) && !space->hazards.faults[FAULT_REPEAT];
    space->bounds = bounds_of(space, depth);
    choose_openings(space);
    return true;
}

void space_clear(SearchSpace *space)
{
    judge_free(space->judge);
    list_free(space->faults);
    list_free(space->openings);
    g_clear_pointer(&space->refusals, g_ptr_array_unref);
}

void space_hit_one_node(SearchSpace *space)
{
    for (guint i = space->faults->len; i-- > 0;)
        if (g_array_index(space->faults, Fault, i).nodes > 1)
            g_array_remove_index(space->faults, i);
}

Micros space_round_time(const SearchSpace *space)
{
    Micros time = MILLISECOND;
    while (time * 50 <= space->plan.scenario.ttl)
        time *= 10;
    return time;
}
