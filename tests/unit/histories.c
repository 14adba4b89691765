#include "histories.h"

#include "support.h"

#include "history/state.h"

#include <stdlib.h>

typedef struct {
    Checker *checker;
    Micros now;
    int32_t key, line;
} Teller;

static int index_of(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (g_strcmp0(names[i], name) == 0)
            return i;
    return -1;
}

static Micros millis(const char *text)
{
    return text ? strtol(text, NULL, 10) * MILLISECOND : 0;
}

static const char *const effect_names[] = {"ok",      "lost",  "revives", "takes-over", "own",
                                           "foreign", "freed", "missed",  "unnested",   NULL};

/* `words` is the verb, and then what follows it. */
static Event event_of(char **words)
{
    const char *verb = words[0], *first = words[1], *second = first ? words[2] : NULL;
    int32_t number = first ? (int32_t)strtol(first, NULL, 10) : 0;
    const struct {
        const char *verb;
        Event event;
    } verbs[] = {
        {"granted", {.kind = EVENT_GRANTED, .requested = millis(first), .token = millis(second)}},
        {"admitted", {.kind = EVENT_ADMITTED}},
        {"extended", {.kind = EVENT_EXTENDED}},
        {"regains", {.kind = EVENT_REGAINED, .effect = index_of(effect_names, first)}},
        {"removal", {.kind = EVENT_REMOVAL, .effect = index_of(effect_names, first)}},
        {"refused", {.kind = EVENT_REFUSED, .buyer = number}},
        {"checks", {.kind = EVENT_CHECKED, .answer = first ? ANSWER_NO : ANSWER_YES}},
        {"reads", {.kind = EVENT_READ, .stock = number, .work = millis(second)}},
        {"writes", {.kind = EVENT_WROTE, .stock = number, .is_blind = true}},
        {"orders",
         {.kind = EVENT_FINISHED,
          .ending = ENDING_ORDERED,
          .item = number,
          .work = millis(second)}},
        {"rejected", {.kind = EVENT_FINISHED, .ending = ENDING_REJECTED}},
        {"withheld", {.kind = EVENT_FINISHED, .ending = ENDING_WITHHELD}},
        {"renewal", {.kind = EVENT_RENEWAL, .answer = first ? ANSWER_NONE : ANSWER_YES}},
        {"releasing", {.kind = EVENT_RELEASING}},
        {"answered", {.kind = EVENT_RELEASED, .answer = first ? ANSWER_NONE : ANSWER_YES}},
        {"loses-to",
         {.kind = EVENT_INJECTED,
          .fault = index_of(fault_kind_names, first),
          .length = millis(second),
          .takes_lock = true}},
        {"survives", {.kind = EVENT_INJECTED, .fault = index_of(fault_kind_names, first)}},
        {"crashes", {.kind = EVENT_ABANDONED, .ending = ENDING_CRASHED}},
        {"compensating", {.kind = EVENT_COMPENSATING}},
        {"returned", {.kind = EVENT_RETURNED, .stock = number}},
        {"cancelled", {.kind = EVENT_CANCELLED}},
        {"gives-up", {.kind = EVENT_TURNED_AWAY, .gave_up = true}},
        {"leaves", {.kind = EVENT_TURNED_AWAY}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        if (g_str_equal(verb, verbs[i].verb))
            return verbs[i].event;
    g_error("no such verb: %s", verb);
}

static void tell(Teller *teller, const char *steps);

/* Some verbs stand for several events. */
static void tell_one(Teller *teller, char **words)
{
    const char *hold = words[0], *verb = words[1], *rest = words[2];
    g_autofree char *steps = NULL;
    if (g_str_equal(hold, "at")) {
        teller->now = millis(verb);
    } else if (g_str_equal(hold, "key")) {
        teller->key = (int32_t)strtol(verb, NULL, 10);
    } else if (g_str_equal(hold, "line")) {
        teller->line = (int32_t)strtol(verb, NULL, 10);
    } else if (g_str_equal(verb, "renews")) {
        steps = rest ? g_strdup_printf("%s renewal not", hold)
                     : g_strdup_printf("%s extended; %s renewal", hold, hold);
    } else if (g_str_equal(verb, "released")) {
        steps = g_str_equal(rest, "error")
                    ? g_strdup_printf("%s answered not", hold)
                    : g_strdup_printf("%s removal %s; %s answered", hold, rest, hold);
    } else if (g_str_equal(verb, "enters")) {
        steps = g_strdup_printf("%s granted; %s reads %s", hold, hold, rest);
    } else if (g_str_equal(verb, "frees")) {
        steps = g_strdup_printf("%s releasing; %s released %s", hold, hold, rest);
    } else if (g_str_equal(verb, "buys")) {
        steps = g_strdup_printf("%s enters %s; %s orders %s; %s frees ok", hold, rest, hold, rest,
                                hold);
    } else {
        Event event = event_of(words + 1);
        event.at = teller->now;
        event.key = teller->key;
        event.line = teller->line;
        event.lease = teller->checker->config.lease;
        event.hold = (int32_t)strtol(hold, NULL, 10);
        checker_add(teller->checker, &event);
    }
    if (steps)
        tell(teller, steps);
}

static void tell(Teller *teller, const char *steps)
{
    g_auto(GStrv) all = g_strsplit(steps, ";", -1);
    for (char **step = all; *step; step++) {
        g_auto(GStrv) words = g_strsplit(g_strstrip(*step), " ", -1);
        if (words[0])
            tell_one(teller, words);
    }
}

void checker_tell(Checker *checker, const char *steps)
{
    tell(&(Teller){.checker = checker}, steps);
}
