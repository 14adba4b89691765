#include "histories.h"

#include "support.h"

#include <stdlib.h>

typedef struct {
    Ledger *ledger;
    Micros now;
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

/* `words` is the verb, and then what follows it. */
static Event event_of(char **words)
{
    const char *verb = words[0], *first = words[1], *second = first ? words[2] : NULL;
    int32_t number = first ? (int32_t)strtol(first, NULL, 10) : 0;
    const struct {
        const char *verb;
        Event event;
    } verbs[] = {
        {"granted", {.kind = EVENT_GRANTED, .requested = millis(first)}},
        {"reads", {.kind = EVENT_READ, .stock = number, .work = millis(second)}},
        {"writes", {.kind = EVENT_WROTE, .stock = number}},
        {"orders",
         {.kind = EVENT_FINISHED,
          .ending = ENDING_ORDERED,
          .item = number,
          .work = millis(second)}},
        {"rejected", {.kind = EVENT_FINISHED, .ending = ENDING_REJECTED}},
        {"withheld", {.kind = EVENT_FINISHED, .ending = ENDING_WITHHELD}},
        {"renews", {.kind = EVENT_RENEWAL, .renewed = !first}},
        {"releasing", {.kind = EVENT_RELEASING}},
        {"released",
         {.kind = EVENT_RELEASED, .release = index_of(release_names, first), .freed = second}},
        {"loses-to",
         {.kind = EVENT_INJECTED,
          .fault = index_of(fault_kind_names, first),
          .length = millis(second),
          .takes_lock = true}},
        {"survives", {.kind = EVENT_INJECTED, .fault = index_of(fault_kind_names, first)}},
        {"crashes", {.kind = EVENT_ABANDONED, .ending = ENDING_CRASHED}},
        {"compensating", {.kind = EVENT_COMPENSATING}},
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

/* "enters", "frees" and "buys" each stand for several steps. */
static void tell_one(Teller *teller, char **words)
{
    const char *hold = words[0], *verb = words[1], *rest = words[2];
    g_autofree char *steps = NULL;
    if (g_str_equal(hold, "at")) {
        teller->now = millis(verb);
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
        event.hold = (int32_t)strtol(hold, NULL, 10);
        ledger_add(teller->ledger, &event);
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

void ledger_tell(Ledger *ledger, const char *steps)
{
    tell(&(Teller){.ledger = ledger}, steps);
}
