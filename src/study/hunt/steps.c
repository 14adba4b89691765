/* A small sale, told as a few things that happened one after another. */
#include "result/list.h"
#include "scenario/fault_text.h"
#include "study/hunt/case.h"

#define MS(duration) duration_words(duration).text

enum { MOST_STEPS = 12 };

typedef struct {
    Micros at;
    char *text;
} Sentence;

static void step_clear(void *step)
{
    g_free(((Sentence *)step)->text);
}

G_GNUC_PRINTF(3, 4) static void add(GArray *steps, Micros at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Sentence step = {at, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(steps, step);
}

/* When the next hold was granted; FOREVER if none was. */
static Micros next_grant(const Story *story, const Hold *hold)
{
    const Hold *last = &g_array_index(story->holds, Hold, story->holds->len - 1);
    return hold < last ? hold[1].acquired : FOREVER;
}

static void tell_grant(GArray *steps, const Hold *hold)
{
    const char *beside = hold->overlapped ? " too" : "";
    if (hold->stock_read > 0)
        add(steps, hold->acquired,
            "hold %d gets the lock%s, reads a stock of %d, and has %s of work to do", hold->n,
            beside, hold->stock_read, MS(hold->work));
    else
        add(steps, hold->acquired, "hold %d gets the lock%s", hold->n,
            hold->stock_read == NO_FIGURE ? "" : ", and finds no stock");
}

/* A hunt's faults all name their hold. */
static int nodes_hit(const Scenario *scenario, const Injection *injection)
{
    for (size_t i = 0; i < scenario->fault_count; i++) {
        const Fault *fault = &scenario->faults[i];
        if (fault->kind == injection->kind && fault->hold == injection->hold &&
            fault->at == injection->place)
            return fault->nodes;
    }
    return 1;
}

static void tell_injection(GArray *steps, const Plan *plan, const Injection *injection)
{
    static const char *const places[FAILPOINT_COUNT] = {
        [AT_MID_ACQUIRE] = " before it has set the expiry",
        [AT_AFTER_READ] = " just after its read",
        [AT_BEFORE_WRITE] = " just before its write",
        [AT_BEFORE_RELEASE] = " just before its release",
        [AT_MID_RELEASE] = " between its GET and its DEL",
        [AT_GRANT] = "",
    };
    g_autofree char *length =
        injection->length ? g_strdup_printf(", %s", MS(injection->length)) : NULL;
    const char *effect = injection->kind == FAULT_PAUSE && !plan->renew
                             ? "the buyer freezes"
                             : fault_kinds[injection->kind].effect;
    Label where = {""};
    if (fault_hits_server(injection->kind) && plan->needs.lock_nodes > 1)
        where = label_printf(", on %d of the %d nodes", nodes_hit(&plan->scenario, injection),
                             (int)plan->scenario.nodes);
    add(steps, injection->at, "a fault (%s%s) strikes hold %d%s: %s%s",
        fault_kind_names[injection->kind], length ? length : "", injection->hold,
        places[injection->place], effect, where.text);
}

/* The first renewal, and the first after another was let in. */
static void tell_renewals(GArray *steps, const Story *story, const Hold *hold)
{
    Micros from = 0;
    for (guint i = 0; i < story->renewals->len; i++) {
        const Renewal *renewal = &g_array_index(story->renewals, Renewal, i);
        if (renewal->hold != hold->n || renewal->at < from)
            continue;
        add(steps, renewal->at, "hold %d %s", hold->n,
            renewal->renewed ? "renews its lease, with success" : "fails to renew its lease");
        from = renewal->at < next_grant(story, hold) ? next_grant(story, hold) : FOREVER;
    }
}

static void tell_update(GArray *steps, const Hold *hold)
{
    if (hold->duplicate_of)
        add(steps, hold->finished, "hold %d sells item %d, which hold %d has already sold", hold->n,
            hold->item, hold->duplicate_of);
    else if (hold->item != NO_FIGURE)
        add(steps, hold->finished, "hold %d sells item %d%s%s", hold->n, hold->item,
            hold->oversold ? ", beyond the stock" : "",
            hold->ending == ENDING_CANCELLED ? ", but the order is later cancelled" : "");
    else if (hold->finished != NEVER)
        add(steps, hold->finished, "hold %d places no order: %s", hold->n,
            hold->ending == ENDING_SOLD_OUT   ? "the stock is gone"
            : hold->ending == ENDING_WITHHELD ? "it sees that its lock is gone"
                                              : "the store rejects its write");
}

static void tell_lapse_and_release(GArray *steps, const Story *story, const Hold *hold)
{
    Micros end = MAX(hold->finished, hold->released), next = next_grant(story, hold);
    if (hold->release != RELEASE_OK && hold->lost == NEVER && hold->lease_end != NEVER &&
        hold->lease_end < end && hold->lease_end <= next)
        add(steps, hold->lease_end, "hold %d's lease runs out", hold->n);

    const char *fate = hold->release == RELEASE_FOREIGN  ? "frees a lock that is another's"
                       : hold->release == RELEASE_LOST   ? "is told that the lock is not its own"
                       : hold->release == RELEASE_ERROR  ? "does not reach the server"
                       : hold->released < hold->finished ? "has yet to write"
                                                         : NULL;
    if (fate && hold->released != NEVER)
        add(steps, hold->released, "hold %d releases, and %s", hold->n, fate);
}

static int by_time(const void *first, const void *second)
{
    Micros a = ((const Sentence *)first)->at, b = ((const Sentence *)second)->at;
    return (a > b) - (a < b);
}

void steps_tell(const Plan *plan, const Story *story, GPtrArray *sentences)
{
    g_autoptr(GArray) steps = list_new(sizeof(Sentence), step_clear);
    for (guint i = 0; i < story->holds->len; i++) {
        const Hold *hold = &g_array_index(story->holds, Hold, i);
        tell_grant(steps, hold);
        tell_renewals(steps, story, hold);
        tell_update(steps, hold);
        tell_lapse_and_release(steps, story, hold);
    }
    for (guint i = 0; i < story->injections->len; i++)
        tell_injection(steps, plan, &g_array_index(story->injections, Injection, i));
    g_array_sort(steps, by_time);

    for (guint i = 0; i < MIN(steps->len, MOST_STEPS); i++) {
        const Sentence *step = &g_array_index(steps, Sentence, i);
        Micros at = (step->at + MILLISECOND / 2) / MILLISECOND * MILLISECOND;
        g_ptr_array_add(sentences, g_strdup_printf("At %s, %s.", MS(at), step->text));
    }
    if (steps->len > MOST_STEPS)
        g_ptr_array_add(sentences, g_strdup_printf("%u more steps follow; the timeline has them.",
                                                   steps->len - MOST_STEPS));
}
