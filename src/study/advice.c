/* What to try next, given how the sales went. A cure is offered only where it is sure to work. */
#include "study/commands.h"

typedef struct {
    GArray *advice;
    const Plan *plan;
    const Scenario *scenario;
    const Summary *summary;
    const StudyOptions *options;
} Adviser;

static void suggest(const Adviser *adviser, const char *text, const char *options)
{
    char *command =
        command_to_cure(adviser->plan, adviser->summary->worst_seed, adviser->options, options);
    g_array_append_val(adviser->advice, ((Advice){g_strdup(text), command}));
}

static bool saw(const Adviser *adviser, Measure total)
{
    return adviser->summary->spreads[total].share > 0;
}

static bool is_ours(const Adviser *adviser)
{
    return !lock_is(adviser->plan->lock, LOCK_OPAQUE);
}

/* Whether renewal at a third of this lease would come in good time. */
static bool is_roomy(const Adviser *adviser, Micros ttl)
{
    Micros stall = adviser->plan->engine == ENGINE_REAL ? 100 * MILLISECOND : 10 * MILLISECOND;
    return ttl >= stall + 20 * adviser->scenario->rtt;
}

static bool crash_leaks_stock(const Scenario *scenario)
{
    return scenario->update == UPDATE_DECREMENT_FIRST && scenario_has_fault(scenario, FAULT_CRASH);
}

/* Whether a sound lock that renews is all that this sale needs: no fault can outwit renewal. */
static bool renewal_suffices(const Adviser *adviser)
{
    const Scenario *scenario = adviser->scenario;
    for (size_t i = 0; i < scenario->fault_count; i++) {
        FaultKind kind = scenario->faults[i].kind;
        if (kind != FAULT_CRASH && kind != FAULT_RELEASE_ERROR && kind != FAULT_LOST_REPLY &&
            kind != FAULT_SLOWDOWN)
            return false;
    }
    /* A cancellation writes to the stock without the lock. */
    bool cancels = scenario->on_lost_lock == ON_LOST_COMPENSATE &&
                   scenario_has_fault(scenario, FAULT_RELEASE_ERROR);
    bool is_lock_enough = scenario->update != UPDATE_STALE_READ && scenario->cart.most == 1 &&
                          (scenario->unpaid == 0 || scenario->restock == RESTOCK_LOCKED);
    return is_ours(adviser) && is_roomy(adviser, scenario->ttl) && !cancels && is_lock_enough &&
           !crash_leaks_stock(scenario) && scenario->update != UPDATE_RELEASE_FIRST;
}

static bool has_fault_at(const Scenario *scenario, Failpoint failpoint)
{
    for (size_t i = 0; i < scenario->fault_count; i++)
        if (scenario->faults[i].at == failpoint)
            return true;
    return false;
}

/* A fault at a place that only this lock has would be refused on any other. */
static bool can_change_lock(const Adviser *adviser)
{
    return is_ours(adviser) && !has_fault_at(adviser->scenario, AT_MID_ACQUIRE) &&
           !has_fault_at(adviser->scenario, AT_MID_RELEASE);
}

static bool renews(const Adviser *adviser)
{
    return adviser->scenario->renew == RENEW_AUTO;
}

/* Suggests `lock`, or the present one if that is NULL, renewed and with an owner of its own. */
static void suggest_renewed(const Adviser *adviser, const char *text, const LockType *lock,
                            const char *more)
{
    const Scenario *scenario = adviser->scenario;
    bool renews_already = !lock || scenario_gives(scenario, "renew")
                              ? renews(adviser)
                              : lock_is(lock, LOCK_RENEWS_BY_DEFAULT) && !scenario->like;
    Label ttl = label_printf(" --ttl %s", duration_text(scenario->ttl).text);
    g_autofree char *options = g_strconcat(
        lock ? " --lock " : "", lock ? lock->name : "", scenario->no_ttl ? ttl.text : "",
        scenario->owner == OWNER_SHARED ? " --owner unique" : "",
        renews_already ? "" : " --renew auto", *more ? " " : "", more, NULL);
    suggest(adviser, text, options + 1);
}

static void advise_on_lock(const Adviser *adviser)
{
    const LockType *lock = adviser->plan->lock;
    if (lock->leak)
        suggest_renewed(adviser, "Use a lock that every host shares", lock_type_picked(PICK_FAIR),
                        "");
    else if (lock->renew && adviser->scenario->owner == OWNER_SHARED)
        suggest_renewed(adviser,
                        renews(adviser)
                            ? "Give each purchase a unique lock value"
                            : "Give each purchase a unique lock value, and renew its lease",
                        NULL, "");
    else if (lock->renew && saw(adviser, TOTAL_OVERRUNS) && !renews(adviser))
        suggest_renewed(adviser, "Renew the lease during the work", NULL, "");
    else if (!lock->renew && saw(adviser, TOTAL_OVERRUNS) && can_change_lock(adviser))
        suggest_renewed(adviser, "Delete only your own key, and renew it during the work",
                        lock_type_picked(PICK_SIMPLE), "");
}

static void advise_on_danger(const Adviser *adviser)
{
    const LockType *lock = adviser->plan->lock;
    const Scenario *scenario = adviser->scenario;
    if (scenario->update == UPDATE_RELEASE_FIRST && !lock->leak && !scenario->fault_count &&
        !saw(adviser, TOTAL_FAILED_RELEASES) && scenario->owner == OWNER_UNIQUE) {
        suggest(adviser, "Finish the write before the release", "--update read-write");
        return;
    }
    if (adviser->summary->verdict == VERDICT_AT_RISK && scenario->update == UPDATE_DECREMENT_FIRST)
        suggest(adviser, "See what the same overruns do to a shop that writes after its work",
                "--update read-write");
    if (renewal_suffices(adviser))
        advise_on_lock(adviser);
    if (crash_leaks_stock(scenario) && saw(adviser, TOTAL_STOCK_DRIFT))
        suggest(adviser, "Take the item only when the work is done, so that a crash loses no item",
                "--update atomic");
    else if (lock_is(lock, LOCK_FENCES) && is_ours(adviser) && scenario->fault_count &&
             scenario->owner == OWNER_UNIQUE)
        suggest(adviser, "Make the store reject a write with an old fencing token",
                "--update fenced");
    else
        suggest(adviser, "Make the update safe by itself, with one conditional decrement",
                "--update atomic");
}

/* Whether a sale that was not stuck could be, if its holds went a little differently. */
static bool could_jam(const Adviser *adviser)
{
    const Scenario *scenario = adviser->scenario;
    const LockType *lock = adviser->plan->lock;
    for (size_t i = 0; i < scenario->fault_count; i++) {
        const Fault *fault = &scenario->faults[i];
        bool has_no_expiry = fault->at == AT_MID_ACQUIRE ||
                             (lock->backend == BACKEND_REDIS && !lock_is(lock, LOCK_EXPIRES));
        if ((has_no_expiry && fault->kind != FAULT_PAUSE && fault->kind != FAULT_SLOWDOWN) ||
            (lock_is(lock, LOCK_PER_HOST) && fault->kind == FAULT_CRASH))
            return true;
    }
    return false;
}

/* Renewal, like a mutex, would keep a forgotten lock for ever. */
static void advise_on_forgotten_release(const Adviser *adviser)
{
    const Scenario *scenario = adviser->scenario;
    if (!can_change_lock(adviser))
        return;
    g_autofree char *options = g_strdup_printf(
        "--lock %s --ttl %s --renew off%s --update atomic", lock_type_picked(PICK_SIMPLE)->name,
        duration_text(scenario->ttl).text, scenario->local_lock ? " --local-lock=false" : "");
    suggest(adviser,
            "Release in a finally block. Until then, use a lease that runs out, and an update that "
            "is safe by itself",
            options);
}

static void advise_on_jam(const Adviser *adviser)
{
    if (has_fault_at(adviser->scenario, AT_MID_ACQUIRE)) {
        Advice advice = {g_strdup("Set the key and its expiry in one command, as this sale does"),
                         g_strdup_printf("%s run holder-killed", g_get_prgname())};
        g_array_append_val(adviser->advice, advice);
    } else if (scenario_has_fault(adviser->scenario, FAULT_FORGOTTEN_RELEASE)) {
        advise_on_forgotten_release(adviser);
    } else if (can_change_lock(adviser)) {
        bool is_enough = renewal_suffices(adviser);
        bool hosts_collide =
            lock_is(adviser->plan->lock, LOCK_PER_HOST) && adviser->scenario->hosts > 1;
        g_autofree char *text =
            g_strconcat("Use a lock that ", hosts_collide ? "every host shares and that " : "",
                        "expires", is_enough ? "" : ", and an update that is safe by itself", NULL);
        const LockType *simple = lock_type_picked(PICK_SIMPLE);
        suggest_renewed(adviser, text, adviser->plan->lock == simple->without_ttl ? NULL : simple,
                        is_enough ? "" : "--update atomic");
    }
}

/* The sale was safe, but buyers paid for it. */
static void advise_on_costs(const Adviser *adviser)
{
    enum { SHORT_LEASE = 600 * MILLISECOND };
    const Plan *plan = adviser->plan;
    const Scenario *scenario = adviser->scenario;
    if (!renewal_suffices(adviser))
        return;
    bool turned_away = saw(adviser, TOTAL_GAVE_UP) && saw(adviser, TOTAL_UNSOLD);
    bool left_behind = saw(adviser, TIMING_STALL_MAX) || (turned_away && scenario->fault_count);
    bool spins = lock_has_server(plan->lock) && !lock_is(plan->lock, LOCK_BLOCKS) &&
                 scenario->retry.kind == DISTRIBUTION_FIXED && scenario->retry.low == 0 &&
                 scenario->tries > 1 && scenario->buyers > 1;

    enum { SEGMENTS = 10 };
    int64_t most = scenario->quantity.most;
    bool splits_evenly =
        most == 1 || (most == scenario->quantity.least && scenario->stock % (SEGMENTS * most) == 0);
    bool has_hot_product = scenario->popularity > 0 && scenario->products > 1 &&
                           scenario->segments == 1 && scenario->stock >= SEGMENTS &&
                           splits_evenly && scenario->products <= 10000;
    if (has_hot_product && plan->renew && !scenario->fault_count && !scenario_has_repeats(scenario))
        suggest(adviser, "Split each stock over several locks, so that a hot product sells sooner",
                label_printf("--segments %d", SEGMENTS).text);
    else if (left_behind && plan->lock->renew && plan->checker.lease >= 3 * SHORT_LEASE &&
             is_roomy(adviser, SHORT_LEASE))
        suggest_renewed(
            adviser,
            "Use a short lease and renew it, so that a lock that is not released blocks others for "
            "less time",
            NULL, turned_away ? "--ttl 600ms --wait unlimited --tries unlimited" : "--ttl 600ms");
    else if (turned_away && !scenario->fault_count)
        suggest_renewed(adviser, "Let buyers wait until they get the lock",
                        lock_type_picked(PICK_FAIR), "--tries unlimited --wait unlimited");
    else if (spins && !scenario->fault_count)
        suggest_renewed(adviser, "Let waiters sleep until their turn, instead of polling",
                        lock_type_picked(PICK_FAIR), "");
}

/* Whether carts that did not deadlock only had luck. */
static bool could_deadlock(const Adviser *adviser)
{
    const Scenario *scenario = adviser->scenario;
    return scenario->cart.most > 1 && scenario->lock_order != LOCK_ORDER_SORTED &&
           scenario->buyers > 1 && scenario->tries > 1 && scenario->wait > 0 &&
           adviser->plan->checker.is_exclusive;
}

/* No lock cures these. Returns whether the sale showed any. */
static bool advise_on_orders(const Adviser *adviser)
{
    const Scenario *scenario = adviser->scenario;
    guint before = adviser->advice->len;
    bool is_corrupt = adviser->summary->verdict == VERDICT_CORRUPT;
    bool has_drift = is_corrupt && saw(adviser, TOTAL_STOCK_DRIFT);
    bool may_restock_twice = has_drift && has_fault_at(scenario, AT_RETURN);
    bool may_repeat = adviser->plan->checker.lock_stops_repeats && saw(adviser, TOTAL_OVERLAPS) &&
                      update_guards_itself(scenario->update);
    if (saw(adviser, TOTAL_DEADLOCKS))
        suggest(adviser, "Take every cart's locks in the same order, so that they cannot deadlock",
                "--lock-order sorted");
    if (scenario->dedupe != DEDUPE_ATOMIC &&
        (saw(adviser, TOTAL_REPEAT_ORDERS) || may_restock_twice || may_repeat))
        suggest(adviser, "Check and mark each request in one step, so that a repeat does nothing",
                "--dedupe atomic");
    if (adviser->advice->len > before || saw(adviser, TOTAL_OVERLAPS) || scenario->fault_count)
        return adviser->advice->len > before;
    if (has_drift && scenario->update == UPDATE_READ_WRITE && scenario->unpaid > 0 &&
        scenario->restock != RESTOCK_LOCKED)
        suggest(adviser, "Put unpaid units back under the lock", "--restock locked");
    if (is_corrupt && scenario->update == UPDATE_STALE_READ && scenario->unpaid == 0)
        suggest(adviser, "Read the stock under the lock", "--update read-write");
    return adviser->advice->len > before;
}

static void advise_on_runs(const Adviser *adviser)
{
    const Summary *summary = adviser->summary;
    int64_t needed = sales_needed(adviser->scenario);
    if (!summary->no_answer || summary->verdict == VERDICT_INCONCLUSIVE ||
        needed <= summary->runs || needed > MOST_RUNS)
        return;
    Advice advice = {g_strdup("Run enough sales for an answer"),
                     command_to_run_all(adviser->plan, needed, adviser->options)};
    g_array_append_val(adviser->advice, advice);
}

void advise(GArray *advice, const Plan *plan, const Summary *summary, const StudyOptions *options)
{
    Adviser adviser = {advice, plan, &plan->scenario, summary, options};
    /* No other update helps a sale in which grants lapse before their buyers hear of them. */
    if (summary->cut_short && plan->scenario.ttl <= 2 * plan->scenario.rtt)
        return;
    advise_on_runs(&adviser);
    /* The rest of the cures are for our own updates. */
    if (advise_on_orders(&adviser) || plan->scenario.update == UPDATE_OWN)
        return;
    bool in_danger = summary->verdict == VERDICT_CORRUPT || summary->verdict == VERDICT_AT_RISK;
    if (summary->verdicts[VERDICT_STUCK] || (in_danger && could_jam(&adviser)))
        advise_on_jam(&adviser);
    else if (in_danger)
        advise_on_danger(&adviser);
    else if (summary->verdict == VERDICT_SAFE && could_deadlock(&adviser))
        suggest(&adviser,
                "These carts did not deadlock, but they can. Take their locks in one order",
                "--lock-order sorted");
    else if (summary->verdict == VERDICT_SAFE)
        advise_on_costs(&adviser);
}
