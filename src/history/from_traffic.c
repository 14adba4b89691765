#include "history/from_traffic.h"

#include "history/checker.h"

typedef struct {
    const GArray *holds, *injections;
    GHashTable *numbers; /* the traffic's numbers of those holds */
    Micros epoch;
    GArray *events;
    int32_t key, hold; /* whose events are being added */
} Translator;

int32_t story_number(const GArray *holds, int64_t number)
{
    for (guint i = 0; number && i < holds->len; i++)
        if (g_array_index(holds, TrafficHold, i).number == number)
            return (int32_t)i + 1;
    return 0;
}

const char *story_key_name(const TrafficHold *hold)
{
    g_autofree char *printable = text_printable(hold->key);
    g_autofree char *with_db = g_strdup_printf("%s (db %d)", printable, hold->db);
    return g_intern_string(hold->db ? with_db : printable);
}

/* One that no line shows comes after those of the same moment. */
static void add(Translator *translator, Spot spot, Event event)
{
    event.at = MAX(spot.at - translator->epoch, 0);
    event.line = spot.line ? spot.line : INT32_MAX;
    event.key = translator->key;
    event.hold = translator->hold;
    g_array_append_val(translator->events, event);
}

static int32_t figure_of(int64_t figure)
{
    return figure > NO_FIGURE && figure <= INT32_MAX ? (int32_t)figure : NO_FIGURE;
}

/* A read that no write followed shows no work on the stock, so it is left out. */
static void add_update(Translator *translator, const StockUpdate *update)
{
    int32_t read = figure_of(update->figure_read), written = figure_of(update->figure_written);
    bool is_sold_out = read != NO_FIGURE && read <= 0;
    if (update->read.line && (update->written.line || is_sold_out))
        add(translator, update->read, (Event){.kind = EVENT_READ, .stock = read, .work = NEVER});
    if (!update->written.line)
        return;
    if (written != NO_FIGURE)
        add(translator, update->written,
            (Event){.kind = EVENT_WROTE, .stock = written, .is_blind = update->is_blind});
    add(translator, update->written,
        (Event){
            .kind = EVENT_FINISHED, .ending = ENDING_ORDERED, .item = NO_FIGURE, .work = NEVER});
}

static void add_renewals(Translator *translator, const TrafficHold *hold)
{
    int count = MIN(hold->renewal_count, RENEWALS_REMEMBERED);
    for (int i = 0; i < count; i++) {
        add(translator, hold->renewals[i], (Event){.kind = EVENT_EXTENDED, .lease = hold->lease});
        add(translator, hold->renewals[i], (Event){.kind = EVENT_RENEWAL, .answer = ANSWER_YES});
    }
}

static bool is_told(const Translator *translator, int64_t number)
{
    return g_hash_table_contains(translator->numbers, &number);
}

static void add_release(Translator *translator, const TrafficHold *hold)
{
    Effect effect = hold->end == END_RELEASED           ? EFFECT_FREED_OWN
                    : is_told(translator, hold->victim) ? EFFECT_FREED_ANOTHERS
                                                        : EFFECT_NONE;
    add(translator, hold->ended, (Event){.kind = EVENT_RELEASING});
    add(translator, hold->ended, (Event){.kind = EVENT_REMOVAL, .effect = effect});
    add(translator, hold->ended,
        (Event){.kind = EVENT_RELEASED, .answer = effect == EFFECT_NONE ? ANSWER_NO : ANSWER_YES});
}

/* Gives the fault that struck this hold, or NULL. */
static const Injection *add_injection(Translator *translator)
{
    list_each(const Injection, it, translator->injections) {
        if (it->hold != translator->hold)
            continue;
        add(translator, (Spot){.at = translator->epoch + it->at},
            (Event){.kind = EVENT_INJECTED,
                    .fault = it->kind,
                    .failpoint = it->failpoint,
                    .length = it->length,
                    .takes_lock = fault_hits_server(it->kind)});
        return it;
    }
    return NULL;
}

static void add_end(Translator *translator, const TrafficHold *hold)
{
    const Injection *fault = add_injection(translator);
    /* Its lock went in a way that the checker is not told of, and so not by its lease. */
    if (hold->lost.line && !hold->has_expired && !is_told(translator, hold->taken_by) &&
        !(fault && fault_hits_server(fault->kind)))
        add(translator, hold->lost, (Event){.kind = EVENT_EXTENDED});
    if (hold->ended.line && !hold->never_released) {
        add_release(translator, hold);
        return;
    }
    if (fault && (fault->kind == FAULT_CRASH || fault->kind == FAULT_LOST_REPLY)) {
        add(translator, (Spot){.at = translator->epoch + fault->at},
            (Event){.kind = EVENT_ABANDONED,
                    .ending = fault->kind == FAULT_CRASH ? ENDING_CRASHED : ENDING_UNHEARD});
        return;
    }
    if (hold->ended.line)
        add(translator, hold->ended, (Event){.kind = EVENT_RENEWAL, .answer = ANSWER_NO});
    Micros last_act = MAX(MAX(hold->granted.at, hold->ended.at),
                          MAX(hold->update.read.at, hold->update.written.at));
    add(translator, (Spot){.at = MAX(last_act, hold->lost.at)},
        (Event){.kind = EVENT_ABANDONED, .ending = ENDING_UNFINISHED});
}

/* Numbers from 1, in the order in which they are first asked for. */
static int32_t number_of(GHashTable *numbers, const char *name)
{
    if (!g_hash_table_contains(numbers, name))
        g_hash_table_insert(numbers, (void *)name,
                            GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
    return GPOINTER_TO_INT(g_hash_table_lookup(numbers, name));
}

static void add_holds(Translator *translator, Checker *checker, Closing *closing,
                      GPtrArray *clients)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) buyers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < translator->holds->len; i++) {
        const TrafficHold *hold = &g_array_index(translator->holds, TrafficHold, i);
        const char *name = story_key_name(hold);
        if (!g_hash_table_contains(keys, name))
            checker_add_key(checker, name);
        int32_t buyer = number_of(buyers, hold->client.address.text);
        if ((guint)buyer > clients->len)
            g_ptr_array_add(clients, text_printable(hold->client.address.text));

        translator->key = number_of(keys, name) - 1;
        translator->hold = (int32_t)i + 1;
        add(translator, hold->granted,
            (Event){.kind = EVENT_GRANTED,
                    .buyer = buyer,
                    .requested = MAX(hold->requested - translator->epoch, 0),
                    .lease = hold->lease});
        add_renewals(translator, hold);
        add_update(translator, &hold->update);
        add_end(translator, hold);
        if (hold->end == END_OPEN && !closing->stuck) {
            closing->stuck = true;
            closing->stuck_key = translator->key;
        }
    }
    if (!translator->holds->len)
        checker_add_key(checker, NULL);
}

static int by_time_and_line(const void *first, const void *second)
{
    const Event *a = first, *b = second;
    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

/* The clocks of a cluster differ, so an event's time may lie before that of its own grant. */
static void keep_after_grants(GArray *events)
{
    const Event *grant = NULL;
    list_each(Event, event, events) {
        grant = event->kind == EVENT_GRANTED || !grant ? event : grant;
        event->at = MAX(event->at, grant->at);
        event->line = MAX(event->line, grant->line);
    }
}

Story *story_of_holds(const GArray *holds, const GArray *injections, Micros epoch, Micros duration,
                      GPtrArray *clients)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(Event));
    CheckerConfig config = {.stock = NO_FIGURE, .is_exclusive = true, .wants_story = true};
    list_each(TrafficHold, hold, holds) {
        g_hash_table_add(numbers, &hold->number);
        config.lease = MAX(config.lease, hold->lease);
    }
    g_autoptr(Checker) checker = checker_new();
    checker_open(checker, &config);
    Closing closing = {.stock_unknown = true, .duration = duration};
    add_holds(&(Translator){holds, injections, numbers, epoch, .events = events}, checker, &closing,
              clients);

    keep_after_grants(events);
    g_array_sort(events, by_time_and_line);
    int32_t line = 1;
    list_each(Event, event, events) {
        line = event->line = event->line == INT32_MAX ? line : MAX(line, event->line);
        checker_add(checker, event);
    }
    checker_close(checker);
    Outcome outcome = checker_outcome(checker, &closing);
    Story *story = checker_story(checker, &closing, &outcome);
    list_each(Step, step, story->steps)
        if (step->kind == STEP_LEAVE)
            step->line = 0;
    /* The checker is told no item, since after a restock it would take one as sold twice. */
    list_each(Hold, hold, story->holds)
        hold->item = hold->ending == ENDING_ORDERED ? hold->stock_read : NO_FIGURE;
    return story;
}
