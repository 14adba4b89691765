#include "study/hunt/search.h"

#include "study/workers.h"

enum {
    BATCH = 4096, /* schedules that run side by side, before their results are merged */
    LEAST_FOR_THREADS = 64,
    MOST_REORDERINGS = 7,
    MOST_NODES_KEPT = 40000000, /* about 1 GB */
};

/* A step of the tree of paths. A root has no parent, and its step's index is the opening. */
typedef struct {
    Decision step;
    int32_t parent;
} Node;

/* A budget with which a state was reached, and the index of the next such. */
typedef struct {
    Budget budget;
    int32_t next;
} Arrival;

/* The nodes that have yet to run, and that use just so many faults and reorderings. */
typedef struct {
    GArray *nodes;
    guint first;
} Frontier;

typedef struct {
    const SearchSpace *space;
    const SearchLimits *limits;
    Search *search;
    GArray *nodes, *arrivals;
    GHashTable *states; /* from a state to 1 + the index of its last arrival */
    Frontier frontiers[MOST_DEPTH + 1][MOST_REORDERINGS + 1];
    Walker **walkers; /* one for each job, made when it is first needed */
    Progress progress;

    /* This batch. */
    int32_t batch[BATCH];
    Visit visits[BATCH];
    GError *errors[BATCH];
    atomic_int next_job, next, end; /* what comes after a failure is of no interest */
} Explorer;

/* ---- The tree ---- */

static int32_t add_node(Explorer *explorer, int32_t parent, Decision step)
{
    g_array_append_val(explorer->nodes, ((Node){step, parent}));
    return (int32_t)explorer->nodes->len - 1;
}

static void add_to_frontier(Frontier *frontier, int32_t node)
{
    if (!frontier->nodes)
        frontier->nodes = g_array_new(FALSE, FALSE, sizeof node);
    g_array_append_val(frontier->nodes, node);
}

static void add_start(Explorer *explorer, const Path *path)
{
    int32_t node = add_node(explorer, -1, (Decision){.index = (uint16_t)path->opening});
    for (guint i = 0; path->steps && i < path->steps->len; i++)
        node = add_node(explorer, node, g_array_index(path->steps, Decision, i));
    add_to_frontier(&explorer->frontiers[0][0], node);
}

static void trace_path(const Explorer *explorer, int32_t last, Path *path)
{
    const Node *nodes = (const Node *)(void *)explorer->nodes->data;
    guint length = 0;
    for (int32_t node = last; nodes[node].parent >= 0; node = nodes[node].parent)
        length++;
    g_array_set_size(path->steps, length);
    for (; length > 0; last = nodes[last].parent)
        g_array_index(path->steps, Decision, --length) = nodes[last].step;
    path->opening = nodes[last].step.index;
}

static int32_t last_arrival(const Explorer *explorer, uint64_t state)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(explorer->states, GSIZE_TO_POINTER(state))) - 1;
}

/* Whether an earlier visit makes this one needless. Any thread may ask during a batch. */
static bool is_known(const void *context, uint64_t state, const Budget *budget)
{
    const Explorer *explorer = context;
    for (int32_t i = last_arrival(explorer, state); i >= 0;
         i = g_array_index(explorer->arrivals, Arrival, i).next)
        if (budget_covers(&g_array_index(explorer->arrivals, Arrival, i).budget, budget))
            return true;
    return false;
}

/* Records the arrival, unless it is known. */
static bool is_new(Explorer *explorer, uint64_t state, const Budget *budget)
{
    if (explorer->limits->keeps_repeats)
        return true;
    if (is_known(explorer, state, budget))
        return false;
    Arrival arrival = {*budget, last_arrival(explorer, state)};
    g_array_append_val(explorer->arrivals, arrival);
    g_hash_table_insert(explorer->states, GSIZE_TO_POINTER(state),
                        GINT_TO_POINTER(explorer->arrivals->len));
    return true;
}

static void add_option(Explorer *explorer, int32_t node, const Budget *budget, Decision step)
{
    int faults = budget->faults + (step.kind == DECIDE_FAULT);
    add_to_frontier(&explorer->frontiers[faults][budget->reorderings + step.reorders],
                    add_node(explorer, node, step));
}

static int32_t add_forced(Explorer *explorer, int32_t node, const Visit *visit, guint first,
                          guint end)
{
    for (guint i = first; i < end; i++)
        node = add_node(explorer, node, g_array_index(visit->forced, Decision, i));
    return node;
}

/* Adds the options of each state of the visit, as far as the first that is known. */
static void branch(Explorer *explorer, int32_t node, const Visit *visit)
{
    guint added = 0;
    for (guint i = 0; visit->turns && i < visit->turns->len; i++) {
        const SideTurn *turn = &g_array_index(visit->turns, SideTurn, i);
        if ((i == 0 || turn->forced > added) && !is_new(explorer, turn->state, &turn->budget))
            return;
        node = add_forced(explorer, node, visit, added, turn->forced);
        added = turn->forced;
        add_option(explorer, node, &turn->budget, turn->step);
    }
    if (!visit->options->len || !is_new(explorer, visit->state, &visit->budget))
        return;
    node = add_forced(explorer, node, visit, added, visit->forced->len);
    for (guint i = 0; i < visit->options->len; i++)
        add_option(explorer, node, &visit->budget, g_array_index(visit->options, Decision, i));
}

/* Of two that depart as far from the ordinary, a fault is easier to replay than a reordering. */
static Frontier *plainest_frontier(Explorer *explorer)
{
    for (int sum = 0; sum <= MOST_DEPTH + MOST_REORDERINGS; sum++) {
        for (int faults = MIN(sum, MOST_DEPTH); faults >= MAX(sum - MOST_REORDERINGS, 0);
             faults--) {
            Frontier *frontier = &explorer->frontiers[faults][sum - faults];
            if (frontier->nodes && frontier->first < frontier->nodes->len)
                return frontier;
        }
    }
    return NULL;
}

/* ---- Batches ---- */

/*
 * A known state has had its future tried. With a guarded write, the only trouble that the past can
 * hold is a lost update, which a stopped sale shows too. So it is with read-write, until the lock
 * fails; the walker stops no sale after that. A detailed state includes all of the past but its
 * risks, which a guarded update does not run.
 */
static bool may_stop_at_known_states(const SearchSpace *space)
{
    Update update = space->plan.scenario.update;
    if (space->judge || space->plan.checker.compensates)
        return false;
    return space->is_plain
               ? update == UPDATE_FENCED || update == UPDATE_VERSIONED ||
                     update == UPDATE_READ_WRITE
               : space->least_verdict >= VERDICT_STUCK || space->plan.checker.update_is_guarded;
}

/*
 * A game's hint asks where one move leads, so its sales run on from every state. So do those of
 * read-write, whose first find is then the one with the fewest steps.
 */
static bool may_pass_choices(const Explorer *explorer)
{
    const SearchSpace *space = explorer->space;
    return may_stop_at_known_states(space) && !explorer->limits->from &&
           !(space->is_plain && space->plan.scenario.update == UPDATE_READ_WRITE);
}

static Walker *walker_of(Explorer *explorer, int job)
{
    if (explorer->walkers[job])
        return explorer->walkers[job];
    Walker *walker = explorer->walkers[job] = walker_new(explorer->space);
    if (may_stop_at_known_states(explorer->space))
        walker_stop_where(walker, is_known, explorer);
    return walker;
}

static void visit_batch(void *context)
{
    Explorer *explorer = context;
    Walker *walker = walker_of(explorer, explorer->next_job++);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Decision));
    Path path = {.steps = steps};
    for (int i; (i = explorer->next++) < explorer->end;) {
        Visit *visit = &explorer->visits[i];
        trace_path(explorer, explorer->batch[i], &path);
        bool goes_on = walker_visit(walker, &path, visit, &explorer->errors[i]) && !visit->fails;
        if (!goes_on || g_get_monotonic_time() >= explorer->limits->deadline) {
            for (int end = explorer->end; i + 1 < end;)
                atomic_compare_exchange_weak(&explorer->end, &end, i + 1);
            return;
        }
    }
}

static void note_find(Explorer *explorer, int index)
{
    Search *search = explorer->search;
    search->path.steps = g_array_new(FALSE, FALSE, sizeof(Decision));
    trace_path(explorer, explorer->batch[index], &search->path);
    const Visit *visit = &explorer->visits[index];
    if (visit->turns && visit->turns->len)
        g_array_append_vals(search->path.steps, visit->forced->data, visit->forced->len);
    search->found = true;
    search->verdict = visit->outcome.verdict;
    walker_stop_where(walker_of(explorer, 0), NULL, NULL);
    search->transcript = walker_transcribe(walker_of(explorer, 0), &search->path);
}

/* In the batch's own order, so that no thread's speed can change the result. */
static bool merge_batch(Explorer *explorer, GError **error)
{
    const SearchLimits *limits = explorer->limits;
    Search *search = explorer->search;
    for (int i = 0; i < explorer->end; i++) {
        const Visit *visit = &explorer->visits[i];
        g_assert(visit->forced && visit->options);
        if (explorer->errors[i]) {
            g_propagate_error(error, g_steal_pointer(&explorer->errors[i]));
            return false;
        }
        search->tried++;
        search->may_keep_time |= visit->may_keep_time;
        search->has_endless_sale |= visit->outcome.cut_short && !visit->was_stopped;
        if (limits->visited)
            limits->visited(limits->context, visit);
        if (visit->fails)
            note_find(explorer, i);
        else
            branch(explorer, explorer->batch[i], visit);
    }
    return true;
}

static bool run_batch(Explorer *explorer, Frontier *frontier, GError **error)
{
    const SearchLimits *limits = explorer->limits;
    int64_t room = MIN(BATCH, limits->most_schedules - explorer->search->tried);
    int count = (int)MIN(frontier->nodes->len - frontier->first, room);
    for (int i = 0; i < count; i++) {
        Visit *visit = &explorer->visits[i];
        explorer->batch[i] = g_array_index(frontier->nodes, int32_t, frontier->first + i);
        if (!visit->options) {
            visit->forced = g_array_new(FALSE, FALSE, sizeof(Decision));
            visit->options = g_array_new(FALSE, FALSE, sizeof(Decision));
            if (may_pass_choices(explorer))
                visit->turns = g_array_new(FALSE, FALSE, sizeof(SideTurn));
        }
    }
    explorer->next_job = explorer->next = 0;
    explorer->end = count;
    explorer->progress.done = explorer->search->tried;
    explorer->progress.total = MIN(limits->most_schedules, (int64_t)explorer->nodes->len);

    if (!limits->watcher || count < LEAST_FOR_THREADS)
        visit_batch(explorer);
    else if (!workers_run(MIN(limits->jobs, count), visit_batch, explorer, &explorer->progress,
                          limits->watcher, error))
        return false;
    frontier->first += (guint)explorer->end;
    return merge_batch(explorer, error);
}

/* ---- The whole search ---- */

static void explorer_free(Explorer *explorer)
{
    for (int i = 0; i < BATCH; i++) {
        g_clear_pointer(&explorer->visits[i].forced, g_array_unref);
        g_clear_pointer(&explorer->visits[i].options, g_array_unref);
        g_clear_pointer(&explorer->visits[i].turns, g_array_unref);
        g_clear_error(&explorer->errors[i]);
    }
    for (int faults = 0; faults <= MOST_DEPTH; faults++)
        for (int i = 0; i <= MOST_REORDERINGS; i++)
            g_clear_pointer(&explorer->frontiers[faults][i].nodes, g_array_unref);
    for (int job = 0; job < MAX(explorer->limits->jobs, 1); job++)
        g_clear_pointer(&explorer->walkers[job], walker_free);
    g_free(explorer->walkers);
    g_array_unref(explorer->nodes);
    g_array_unref(explorer->arrivals);
    g_hash_table_unref(explorer->states);
    g_free(explorer);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explorer, explorer_free)

bool search_run(const SearchSpace *space, const SearchLimits *limits, Search *search,
                GError **error)
{
    g_assert(space->bounds.faults <= MOST_DEPTH && space->bounds.reorderings <= MOST_REORDERINGS);
    g_autoptr(Explorer) explorer = g_new0(Explorer, 1);
    explorer->space = space;
    explorer->limits = limits;
    explorer->search = search;
    explorer->nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    explorer->arrivals = g_array_new(FALSE, FALSE, sizeof(Arrival));
    explorer->states = g_hash_table_new(NULL, NULL);
    explorer->walkers = g_new0(Walker *, MAX(limits->jobs, 1));
    if (limits->from)
        add_start(explorer, limits->from);
    for (int opening = 0; opening < (int)space->openings->len && !limits->from; opening++)
        add_start(explorer, &(Path){.opening = opening});

    *search = (Search){0};
    while (!search->found) {
        Frontier *frontier = plainest_frontier(explorer);
        search->is_exhausted = !frontier;
        if (!frontier || search->tried == limits->most_schedules ||
            explorer->nodes->len > MOST_NODES_KEPT || g_get_monotonic_time() >= limits->deadline)
            break;
        if (!run_batch(explorer, frontier, error))
            return false;
    }
    return true;
}

void search_clear(Search *search)
{
    g_clear_pointer(&search->transcript.sale.schedule, g_free);
    g_clear_pointer(&search->path.steps, g_array_unref);
}
