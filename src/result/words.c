#include "result/words.h"

#include "result/audit.h"

const Words verdict_words[VERDICT_COUNT] = {
    [VERDICT_SAFE] = {"Safe", TONE_GOOD, "nothing went wrong with the stock", "✓"},
    [VERDICT_INCONCLUSIVE] = {"Inconclusive", TONE_NEUTRAL, "there is no answer", "?"},
    [VERDICT_AT_RISK] = {"At risk", TONE_WARNING, "nothing was oversold, but the sale is not safe",
                         "▲"},
    [VERDICT_STUCK] = {"Stuck", TONE_STUCK, "nobody could get the lock any more", "■"},
    [VERDICT_CORRUPT] = {"Corrupt", TONE_BAD, "the orders and the stock do not add up", "✕"},
};

#define FINDING(title_, tone_, meaning_)                                                           \
    {                                                                                              \
        .title = (title_), .tone = (tone_), .meaning = (meaning_)                                  \
    }

const Words finding_words[FINDING_KIND_COUNT] = {
    [FINDING_OVERRUN] = FINDING("Overrun", TONE_WARNING, "a hold lasted longer than its lease"),
    [FINDING_LOCK_LOST] =
        FINDING("Lock lost", TONE_WARNING, "a hold was without its lock before its lease ended"),
    [FINDING_FOREIGN_RELEASE] =
        FINDING("Foreign release", TONE_WARNING, "a release freed the lock of another hold"),
    [FINDING_RELEASE_ERROR] =
        FINDING("Release error", TONE_WARNING, "a release left the lock in place"),
    [FINDING_OVERLAP] =
        FINDING("Overlap", TONE_WARNING, "two holds worked on the stock at the same time"),
    [FINDING_DUPLICATE] = FINDING("Duplicate", TONE_BAD, "one item was sold twice"),
    [FINDING_OVERSOLD] =
        FINDING("Oversold", TONE_BAD, "an order was placed after the stock was sold out"),
    [FINDING_DRIFT] = FINDING("Drift", TONE_BAD, "the final stock does not match the orders"),
    [FINDING_STUCK] = FINDING("Stuck", TONE_STUCK, "nothing will free the lock"),
    [FINDING_STALL] =
        FINDING("Stall", TONE_WARNING, "buyers waited for a lock that nobody was using"),
    [FINDING_REJECTED] = FINDING("Rejected", TONE_NEUTRAL, "a late write was stopped"),
    [FINDING_CANCELLED] = FINDING("Cancelled", TONE_NEUTRAL, "an order was taken back"),
    [FINDING_REPEAT_ORDER] = FINDING("Repeat order", TONE_BAD, "one request became two orders"),
    [FINDING_DOUBLE_RETURN] =
        FINDING("Double return", TONE_BAD, "an order's units went back twice"),
    [FINDING_DEADLOCK] = FINDING("Deadlock", TONE_STUCK, "buyers waited for each other's locks"),
    [FINDING_GAVE_UP] = FINDING("Gave up", TONE_NEUTRAL, "buyers stopped asking for the lock"),
    [FINDING_LOST_UPDATE] = FINDING("Lost update", TONE_BAD, "a write was based on an old read"),
    [FINDING_BELOW_ZERO] = FINDING("Below zero", TONE_BAD, "a stock went below 0, and stayed"),
    [FINDING_UNRELEASED] = FINDING("Unreleased", TONE_WARNING, "a hold never tried to release"),
    [FINDING_NO_EXPIRY] = FINDING("No expiry", TONE_WARNING, "a lock was taken with no lease"),
};

const Words span_words[SPAN_KIND_COUNT] = {
    [SPAN_WAITING] = {"waiting", TONE_NEUTRAL, "the buyer waits for the lock", NULL},
    [SPAN_LEASE] = {"unused lease", TONE_NEUTRAL, "the time for which the lock was given", "."},
    [SPAN_HELD] = {"holding", TONE_NEUTRAL, "the buyer has the lock", "="},
    [SPAN_UNLOCKED] = {"no lock", TONE_WARNING, "it works with no lock", "~"},
    [SPAN_LAPSED] = {"overrun", TONE_WARNING, "it is still working, but its lease has run out",
                     "!"},
    [SPAN_TAKEN] = {"lock taken", TONE_WARNING,
                    "it is still working, but a fault or another hold has taken its lock", "x"},
    [SPAN_OVERLAP] = {"overlap", TONE_BAD, "it works at the same time as an earlier hold", "#"},
    [SPAN_LEFT] = {"left locked", TONE_WARNING, "it has gone, and its lock still blocks everyone",
                   "-"},
};

static const char *const state_titles[STATE_PART_COUNT] = {
    [STATE_HOLDERS] = "Holds the lock",
    [STATE_BELIEVERS] = "Believes it does",
    [STATE_WORKING] = "Works on the stock",
    [STATE_FROZEN] = "Frozen",
    [STATE_STOCK] = "Stock",
};

Label measure_title(Measure measure)
{
    g_autoptr(GString) title = g_string_new(measures[measure].name);
    g_string_replace(title, "_ms", "", 1);
    return label_printf("%s", g_strdelimit(title->str, "_.", ' '));
}

Tone measure_tone(Measure measure)
{
    switch (measure) {
    case TOTAL_OVERSOLD:
    case TOTAL_DUPLICATE_ITEMS:
    case TOTAL_STOCK_DRIFT:
    case TOTAL_REPEAT_ORDERS:
        return TONE_BAD;
    case TOTAL_UNSOLD:
    case TOTAL_OVERRUNS:
    case TOTAL_OVERLAPS:
    case TOTAL_FAILED_RELEASES:
    case TOTAL_FOREIGN_RELEASES:
    case TOTAL_REJECTED_WRITES:
    case TOTAL_CANCELLED_ORDERS:
    case TOTAL_GAVE_UP:
    case TOTAL_DEADLOCKS:
    case TOTAL_UNKNOWN_ORDERS:
    case TIMING_STALL_MAX:
        return TONE_WARNING;
    default:
        return TONE_NEUTRAL;
    }
}

Label hold_outcome_words(const Hold *hold)
{
    if (hold->ending == ENDING_UNHEARD)
        return (Label){"reply lost"};
    if (hold->ending == ENDING_UNFINISHED && hold->key && hold->release != RELEASE_NONE)
        return hold->release == RELEASE_OK ? (Label){"released"} : (Label){"lock lost"};
    if (hold->ending != ENDING_ORDERED) {
        Label words = label_printf("%s", ending_names[hold->ending]);
        g_strdelimit(words.text, "-", ' ');
        return words;
    }
    if (hold->item == NO_FIGURE)
        return (Label){"ordered"};
    if (hold->item < 1)
        return (Label){"beyond the stock"};
    Label what = hold->units > 1 ? label_printf("%d units", hold->units)
                                 : label_printf("item %s", count_text(hold->item).text);
    return label_printf("%s%s%s%s", what.text, hold->duplicate_of ? " again" : "",
                        hold->oversold ? ", oversold" : "", hold->repeat_of ? ", a repeat" : "");
}

static void add_capitalised(cJSON *object, const char *key, const char *text)
{
    g_autofree char *copy = g_strdup(text);
    copy[0] = g_ascii_toupper(copy[0]);
    cJSON_AddStringToObject(object, key, copy);
}

static void add_words(cJSON *table, const char *name, const Words *words)
{
    cJSON *row = cJSON_AddObjectToObject(table, name);
    cJSON_AddStringToObject(row, "title", words->title);
    cJSON_AddStringToObject(row, "tone", tone_names[words->tone]);
    add_capitalised(row, "meaning", words->meaning);
    if (words->sign)
        cJSON_AddStringToObject(row, "sign", words->sign);
}

static void add_measure(cJSON *table, Measure measure)
{
    cJSON *row = cJSON_AddObjectToObject(table, measures[measure].name);
    add_capitalised(row, "title", measure_title(measure).text);
    if (measure_tone(measure) != TONE_NEUTRAL)
        cJSON_AddStringToObject(row, "tone", tone_names[measure_tone(measure)]);
    add_capitalised(row, "meaning", measures[measure].meaning);
    cJSON_AddBoolToObject(row, "is_time", measures[measure].is_time);
}

cJSON *words_to_json(void)
{
    cJSON *all = cJSON_CreateObject();
    cJSON *table = cJSON_AddObjectToObject(all, "verdicts");
    for (int verdict = VERDICT_COUNT - 1; verdict >= 0; verdict--)
        add_words(table, verdict_names[verdict], &verdict_words[verdict]);
    table = cJSON_AddObjectToObject(all, "findings");
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++)
        add_words(table, finding_kind_names[kind], &finding_words[kind]);
    table = cJSON_AddObjectToObject(all, "spans");
    for (int kind = 0; kind < SPAN_KIND_COUNT; kind++)
        add_words(table, span_kind_names[kind], &span_words[kind]);
    table = cJSON_AddObjectToObject(all, "measures");
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        add_measure(table, measure);
    table = cJSON_AddObjectToObject(all, "audit_totals");
    for (AuditTotal total = 0; total < AUDIT_TOTAL_COUNT; total++)
        add_words(table, audit_total_names[total], &audit_total_words[total]);
    table = cJSON_AddObjectToObject(all, "audit_verdicts");
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        add_capitalised(table, verdict_names[verdict], audit_verdict_meanings[verdict]);
    table = cJSON_AddObjectToObject(all, "state");
    for (int part = 0; part < STATE_PART_COUNT; part++)
        cJSON_AddStringToObject(cJSON_AddObjectToObject(table, state_part_names[part]), "title",
                                state_titles[part]);
    return all;
}
