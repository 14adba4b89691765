#include "study/hunt/walker.h"

#include "base/list.h"
#include "sale/schedule.h"

/* A longer run of steps with no choice may be a cycle, which only a look at the state can end. */
enum { MOST_FORCED_STEPS = 24 };

struct Walker {
    Chooser chooser; /* first, so that its functions can find the walker */
    Runner runner;
    Plan *plans; /* for each opening, with every fault that may strike */
    bool can_inject_at[FAILPOINT_COUNT];
    const Onlooker *onlooker; /* or NULL */
    KnownTest *is_known;      /* may be NULL */
    const void *known_context;

    /* This walk. */
    const Path *path;
    guint steps_taken;
    Course course;
    Visit *visit;
    bool has_let_go;
    Transcript *transcript; /* NULL unless one is wanted */
    ScheduleWriter schedule;
    GArray *works; /* of the Moves that ended work, each due when it was made */
};

/* ---- Following the path ---- */

/* Whether a step may end it at any time. */
static bool is_open_ended(const Fault *fault, const Scenario *scenario)
{
    if (fault->kind == FAULT_LATE_REPLY)
        return fault->length < scenario->command_timeout;
    return fault->length && fault->kind != FAULT_SLOWDOWN && fault->kind != FAULT_CLOCK_JUMP;
}

static const Fault *apply_fault(Walker *walker, Decision step, int buyer, int32_t hold)
{
    Course *course = &walker->course;
    Injected *injected = &course->injected[course->faults];
    *injected = (Injected){g_array_index(course->space->faults, Fault, step.index), buyer, step.at,
                           FOREVER};
    injected->fault.hold = hold;
    if (injected->fault.kind == FAULT_REPEAT) /* Two may be sent at one moment. */
        injected->fault.length += course->faults;
    if (is_open_ended(&injected->fault, &course->space->plan.scenario))
        injected->due = step.at + injected->fault.length;
    if (injected->fault.kind == FAULT_SLOWDOWN)
        course->slowdown_since = MIN(course->slowdown_since, step.at);
    course->has_only_sent = false;
    course->faults++;
    return &injected->fault;
}

/* A disconnect is ended by a helper. Its buyer may merely be asleep until then. */
static void transcribe_fault_end(Walker *walker, const Move *move, Micros at)
{
    int ended = course_fault_ended_by(&walker->course, move);
    Injected *injected = ended < 0 ? NULL : &walker->course.injected[ended];
    if (injected &&
        ((move->is_helper && !move->follow_up) || injected->fault.kind != FAULT_DISCONNECT))
        injected->fault.length = at - injected->since;
}

static void transcribe_move(Walker *walker, const Junction *junction, Decision step)
{
    const Move *move = &junction->moves[step.index];
    Transcript *transcript = walker->transcript;
    schedule_append(&walker->schedule, junction->moves, step.index, step.at);
    if (move->kind == MOVE_ARRIVE)
        transcript->sale.arrivals[transcript->sale.arrival_count++] = step.at;
    if (move->kind == MOVE_ARRIVE || (move->kind == MOVE_RETRY && !move->follow_up))
        transcript->last_tries[move->buyer - 1] = step.at;
    if (move->kind == MOVE_END_WORK) {
        Move work = *move;
        work.due = step.at;
        g_array_append_val(walker->works, work);
    }
    transcribe_fault_end(walker, move, step.at);
}

static bool only_sends(const Course *course, const Move *move)
{
    int ended = move->follow_up ? course_fault_ended_by(course, move) : -1;
    bool is_repeat = ended >= 0 && course->injected[ended].fault.kind == FAULT_REPEAT;
    /* A cancellation updates its order first. */
    bool sends_request = is_repeat && course->injected[ended].fault.at != AT_RETURN;
    return move->kind == MOVE_ARRIVE || move->kind == MOVE_RETRY ||
           ((move->kind == MOVE_END_WORK || sends_request) && course->space->plan.store->on_redis);
}

static Choice take(Walker *walker, const Junction *junction, Decision step)
{
    Course *course = &walker->course;
    course->reorderings += step.reorders;
    g_assert(step.kind == DECIDE_MOVE && step.index < junction->count);
    const Move *move = &junction->moves[step.index];
    course->running_task = move->task;
    course->has_only_sent = only_sends(course, move);
    course->polls += move->kind == MOVE_RETRY;
    if (walker->transcript)
        transcribe_move(walker, junction, step);
    return (Choice){step.index, step.at};
}

static const Decision *next_of_path(Walker *walker)
{
    const GArray *steps = walker->path->steps;
    return walker->steps_taken < steps->len ? &g_array_index(steps, Decision, walker->steps_taken++)
                                            : NULL;
}

/* ---- At its end ---- */

/* What a chooser has held back happens as it lets go. */
static void transcribe_overdue(Walker *walker, const Junction *junction)
{
    Transcript *transcript = walker->transcript;
    while (transcript->sale.arrival_count < (size_t)transcript->sale.buyers) {
        transcript->last_tries[transcript->sale.arrival_count] = junction->now;
        transcript->sale.arrivals[transcript->sale.arrival_count++] = junction->now;
    }
    for (int i = 0; i < junction->count; i++)
        if (junction->moves[i].due < junction->now)
            transcribe_fault_end(walker, &junction->moves[i], junction->now);
}

/* Takes the first ordinary option and notes the others, which saves a replay of the whole path. */
static void pass_on(Visit *visit)
{
    guint forced = visit->forced->len;
    list_each(const Decision, step, visit->options) {
        if (visit->forced->len == forced && !step->reorders)
            g_array_append_vals(visit->forced, step, 1);
        else
            g_array_append_val(visit->turns,
                               ((SideTurn){visit->state, visit->budget, forced, *step}));
    }
    g_array_set_size(visit->options, 0);
}

/* Returns the step with which the walk goes on; or NULL, as it lets go. */
static const Decision *look(Walker *walker, Junction junction, const Target *target)
{
    Visit *visit = walker->visit;
    Digest digest;
    digest_open(&digest, junction.now, walker->course.space->bounds.resolution);
    digest.expects_faults = course_may_inject(&walker->course);
    digest.is_detailed = !walker->course.space->is_plain;
    visit->may_keep_time |= sale_digest(walker->runner.sale, &digest);
    digest_add(&digest, digest.is_detailed ? walker->path->opening : 0);
    digest_add(&digest, target->follow_up);
    digest_add_buyer(&digest, target->buyer);
    digest_add(&digest, target->at);
    digest_end_item(&digest);
    visit->state = course_digest(&walker->course, &junction, &digest, &visit->budget);
    visit->was_stopped =
        walker->is_known && walker->is_known(walker->known_context, visit->state, &visit->budget);
    if (visit->turns && !visit->was_stopped && visit->forced->len < MOST_FORCED_STEPS &&
        course_is_in_passing(&walker->course, &junction, visit->options)) {
        pass_on(visit);
        return &g_array_index(visit->forced, Decision, visit->forced->len - 1);
    }
    walker->has_let_go = true;
    if (walker->onlooker)
        walker->onlooker->look(walker->onlooker->observer.context,
                               &(PathEnd){&walker->runner, &walker->course, junction, target->buyer,
                                          target->at, visit->options});
    if (walker->transcript)
        transcribe_overdue(walker, &junction);
    return NULL;
}

/* Whether the only option can be taken in passing. A jump in time is always worth a look. */
static bool is_forced(const Walker *walker, Micros now)
{
    const Visit *visit = walker->visit;
    if (walker->onlooker || visit->options->len != 1 || visit->forced->len == MOST_FORCED_STEPS)
        return false;
    const Decision *step = &g_array_index(visit->options, Decision, 0);
    return !step->reorders && step->at <= now + walker->course.space->bounds.resolution;
}

static Choice let_go(const Walker *walker, Micros now)
{
    return (Choice){walker->visit->was_stopped ? CHOICE_STOP : CHOICE_LET_GO, now};
}

static Choice choose(Chooser *chooser, const Move *moves, int count, Micros now)
{
    Walker *walker = (Walker *)chooser;
    Junction junction = {moves, count, now};
    if (walker->has_let_go)
        return let_go(walker, now);
    const Decision *step = next_of_path(walker);
    if (step)
        return take(walker, &junction, *step);

    Visit *visit = walker->visit;
    options_at_junction(&walker->course, &junction, visit->options);
    if (is_forced(walker, now)) {
        Decision only = g_array_index(visit->options, Decision, 0);
        g_array_append_val(visit->forced, only);
        g_array_set_size(visit->options, 0);
        return take(walker, &junction, only);
    }
    step = look(walker, junction, &(Target){.at = FAILPOINT_COUNT});
    return step ? take(walker, &junction, *step) : let_go(walker, now);
}

static const Fault *inject(Chooser *chooser, const Target *target, Micros now)
{
    Walker *walker = (Walker *)chooser;
    const Course *course = &walker->course;
    if (walker->has_let_go || !walker->can_inject_at[target->at] || !course_may_inject(course))
        return NULL;
    const Decision *step = next_of_path(walker);
    if (step)
        return step->kind == DECIDE_FAULT ? apply_fault(walker, *step, target->buyer, target->hold)
                                          : NULL;

    Junction junction = {.now = now};
    junction.moves = sale_moves(walker->runner.sale, &junction.count);
    options_at_failpoint(course, target, now, walker->visit->options);
    look(walker, junction, target); /* If the walk goes on, it is with no fault. */
    return NULL;
}

/* ---- Walks ---- */

static Case small_sale(const SearchSpace *space, int index)
{
    const Opening *opening = &g_array_index(space->openings, Opening, index);
    return (Case){opening->stock, space->bounds.buyers, space->purchases, opening->seed,
                  .shape = opening->shape};
}

/* Buyers come when they are chosen to, or else as the walker lets go. */
static void make_plan(Walker *walker, int opening)
{
    const SearchSpace *space = walker->runner.space;
    Case sale = small_sale(space, opening);
    sale.work[sale.work_count++] =
        CLAMP(space->plan.scenario.ttl / 10, space->least_work, space->most_work);
    Scenario scenario = case_scenario(space, &sale);
    scenario.arrivals_per_second = 0;
    scenario.arrivals = (Distribution){0};
    scenario.limit = FOREVER;
    scenario.faults = (Fault *)(void *)space->faults->data;
    scenario.fault_count = space->faults->len;
    g_assert(scenario.fault_count <= MOST_FAULTS);
    plan_make(&walker->plans[opening], &scenario, ENGINE_VIRTUAL, &walker->runner.error);
}

Walker *walker_new(const SearchSpace *space)
{
    Walker *walker = g_new0(Walker, 1);
    walker->chooser = (Chooser){choose, inject};
    walker->runner = runner_open(space);
    list_each(const Fault, fault, space->faults)
        walker->can_inject_at[fault->at] = true;

    walker->plans = g_new0(Plan, space->openings->len);
    for (int opening = 0; opening < (int)space->openings->len && !walker->runner.error; opening++)
        make_plan(walker, opening);
    return walker;
}

void walker_stop_where(Walker *walker, KnownTest *is_known, const void *context)
{
    walker->is_known = is_known;
    walker->known_context = context;
}

void walker_free(Walker *walker)
{
    runner_close(&walker->runner);
    g_free(walker->plans);
    g_free(walker);
}

void walker_show(Walker *walker, const Onlooker *onlooker)
{
    walker->onlooker = onlooker;
    walker->runner.observer = &onlooker->observer;
}

static void walk(Walker *walker, const Path *path, Visit *visit)
{
    walker->path = path;
    walker->steps_taken = 0;
    walker->course = (Course){.space = walker->runner.space, .slowdown_since = FOREVER};
    walker->has_let_go = false;
    walker->plans[path->opening].checker.wants_story = walker->transcript != NULL;
    walker->visit = visit;
    *visit = (Visit){.turns = visit->turns ? g_array_set_size(visit->turns, 0) : NULL,
                     .forced = g_array_set_size(visit->forced, 0),
                     .options = g_array_set_size(visit->options, 0)};
    visit->fails =
        runner_plan_fails(&walker->runner, &walker->plans[path->opening], &walker->chooser);
    visit->outcome = walker->runner.outcome;
}

bool walker_visit(Walker *walker, const Path *path, Visit *visit, GError **error)
{
    Runner *runner = &walker->runner;
    walk(walker, path, visit);
    /* A plain state leaves out past risks, so a sale that has run one must go on to its end. */
    if (visit->was_stopped && !visit->fails && visit->outcome.verdict >= VERDICT_AT_RISK &&
        runner->space->is_plain) {
        KnownTest *is_known = walker->is_known;
        walker->is_known = NULL;
        walk(walker, path, visit);
        walker->is_known = is_known;
    }
    if (runner->error) {
        g_propagate_error(error, g_error_copy(runner->error));
        return false;
    }
    /* The state leaves out what is past. Where that counts, it shows in the totals at the end. */
    for (Measure measure = 0; measure < TOTAL_COUNT; measure++)
        if (runner->space->is_judged_by[measure])
            visit->state = visit->state * 1000003 + (uint64_t)runner->outcome.values[measure];
    return true;
}

/* ---- Transcripts ---- */

static int by_read(const void *first, const void *second)
{
    const Hold *one = first, *other = second;
    return one->read != other->read ? (one->read > other->read) - (one->read < other->read)
                                    : one->n - other->n;
}

/* Before any slowdown. The story lacks the length of work that a crash followed. */
static Micros work_of(const Walker *walker, const Hold *hold)
{
    const Course *course = &walker->course;
    Micros work = hold->work, since = hold->finished == NEVER ? hold->read : hold->finished - work;
    const Move *first = NULL;
    list_each(const Move, move, walker->works)
        if (move->buyer == hold->buyer && move->since >= hold->read &&
            (!first || move->since < first->since))
            first = move;
    if (first) {
        since = first->since;
        work = first->due - since;
    }
    for (int i = 0; i < course->faults && since >= course->slowdown_since; i++)
        if (course->injected[i].fault.kind == FAULT_SLOWDOWN)
            return (Micros)((double)work / course->injected[i].fault.times);
    return work;
}

static bool draws_work(const GArray *holds, const Hold *hold)
{
    for (guint i = 0; i < holds->len; i++)
        if (g_array_index(holds, Hold, i).follows == hold->n)
            return false;
    return hold->read != NEVER && hold->work != NEVER;
}

/* The scenario gives work to the carts that find stock, in the order of their last reads. */
static void transcribe_work(const Walker *walker, Case *sale)
{
    g_autoptr(Story) story = sale_story(walker->runner.sale, &walker->runner.outcome);
    g_autoptr(GArray) holds = g_array_new(FALSE, FALSE, sizeof(Hold));
    g_array_append_vals(holds, story->holds->data, story->holds->len);
    g_array_sort(holds, by_read);
    for (guint i = 0; i < holds->len && sale->work_count < CASE_TIMES; i++)
        if (draws_work(holds, &g_array_index(holds, Hold, i)))
            sale->work[sale->work_count++] = work_of(walker, &g_array_index(holds, Hold, i));
}

Transcript walker_transcribe(Walker *walker, const Path *path)
{
    Transcript transcript = {.sale = small_sale(walker->runner.space, path->opening)};
    g_autoptr(GArray) forced = g_array_new(FALSE, FALSE, sizeof(Decision));
    g_autoptr(GArray) options = g_array_new(FALSE, FALSE, sizeof(Decision));
    Visit visit = {.forced = forced, .options = options};
    walker->works = g_array_new(FALSE, FALSE, sizeof(Move));
    walker->transcript = &transcript;
    walker->schedule = (ScheduleWriter){g_string_new(NULL), 0};
    walker_visit(walker, path, &visit, NULL);
    transcribe_work(walker, &transcript.sale);
    walker->transcript = NULL;
    g_array_unref(walker->works);

    Case *sale = &transcript.sale;
    sale->schedule = g_string_free(walker->schedule.text, FALSE);
    for (int i = 0; i < walker->course.faults; i++)
        sale->faults[sale->fault_count++] = walker->course.injected[i].fault;
    return transcript;
}
