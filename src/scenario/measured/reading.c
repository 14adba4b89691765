#include "scenario/measured/reading.h"

#include <math.h>

bool reading_open(Reading *reading, const char *path, const char *metric, const char *unit,
                  GError **error)
{
    reading->measured = measured_new(path);
    reading->choices = choices_new();
    reading->buckets = g_array_new(FALSE, FALSE, sizeof(Bucket));
    reading->rejected = choices_new();
    reading->metric = metric && *metric ? metric : NULL;
    const char *rest = selector_parse(metric ? metric : "", &reading->wanted);
    if (!rest || *rest) { /* only a name, such as the label "GET /items/{id}" */
        selector_clear(&reading->wanted);
        selector_parse("", &reading->wanted);
        g_free(reading->wanted.name);
        reading->wanted.name = g_strdup(metric);
    }
    if (unit && !(reading->asked_unit = time_unit_named(unit)))
        return bad_input(error, "--work-unit \"%s\" is not a unit; use ns, us, ms, s, m or h",
                         excerpt(unit).text);
    reading->input = input_open(path, error);
    return reading->input != NULL;
}

void reading_clear(Reading *reading)
{
    input_free(reading->input);
    selector_clear(&reading->wanted);
    g_clear_pointer(&reading->choices, g_ptr_array_unref);
    g_clear_pointer(&reading->rejected, g_ptr_array_unref);
    g_clear_pointer(&reading->buckets, g_array_unref);
    measured_unref(reading->measured);
}

Measured *reading_finish(Reading *reading, GError **error)
{
    Measured *measured = reading->measured;
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (int i = 0; reading->omissions[i].reason; i++) {
        const Omission *rows = &reading->omissions[i];
        g_autofree char *text =
            g_strdup_printf("%s row%s left out (%sline %s): %s", count_text(rows->count).text,
                            rows->count > 1 ? "s" : "", rows->count > 1 ? "from " : "",
                            integer_text(rows->first_line).text, rows->reason);
        g_ptr_array_insert(measured->notes, i, g_strconcat(text, ".", NULL));
        g_string_append_printf(reasons, "; %s", text);
    }
    if (measured->count == 0 && reading->rejected->len > 0) {
        reading_lacks("times for", reading->metric, reading->rejected, error);
        return NULL;
    }
    if (measured->point_count == 0) {
        error_set(error, EXIT_BAD_INPUT, "%s%s",
                  measured->count ? "all times are above its last bucket; add larger buckets"
                                  : "it holds no times",
                  reasons->str);
        return NULL;
    }
    if (!measured->unit)
        measured->unit = g_strdup(reading->unit ? reading->unit->name : "as written");
    measured->checksum = input_checksum(reading->input);
    return g_steal_pointer(&reading->measured);
}

void reading_name_metric(Reading *reading, const char *metric)
{
    g_free(reading->measured->metric);
    reading->measured->metric = text_printable(metric);
}

void reading_leave_out(Reading *reading, int64_t line, const char *reason)
{
    Omission *rows = reading->omissions;
    while (rows->reason && !g_str_equal(rows->reason, reason))
        rows++;
    g_assert(rows < reading->omissions + MOST_REASONS - 1);
    *rows = (Omission){reason, rows->count + 1, rows->reason ? rows->first_line : line};
}

bool reading_settle_unit(Reading *reading, const TimeUnit *stated, GError **error)
{
    if (stated && reading->asked_unit && stated != reading->asked_unit)
        return bad_input(error, "its times are in %s, but --work-unit says %s; remove --work-unit",
                         stated->name, reading->asked_unit->name);
    reading->unit = stated ? stated : reading->asked_unit;
    return true;
}

bool reading_convert(const Reading *reading, Number number, int64_t line, Micros *time,
                     GError **error)
{
    const TimeUnit *unit = number.unit ? number.unit : reading->unit;
    if (number.value < 0)
        return bad_line(error, line, "%g is negative; a time is 0 or more, so correct or remove it",
                        number.value);
    if (!unit && number.value != 0)
        return bad_line(error, line, "%.15g has no unit; add --work-unit with ns, us, ms or s",
                        number.value);
    double micros = unit ? number.value * unit->micros : 0;
    if (unit && !(micros <= (double)LONGEST_DURATION))
        return bad_line(error, line,
                        "%.15g%s is over the limit of %s; is it a timestamp, or in another unit?",
                        number.value, unit->name, duration_text(LONGEST_DURATION).text);
    *time = llround(micros);
    return true;
}

bool reading_wants(Reading *reading, const char *(*value_of)(void *row, const char *label),
                   void *row, int64_t line)
{
    const Selector *wanted = &reading->wanted;
    for (guint i = 0; i < wanted->labels->len; i++) {
        const char *label = wanted->labels->pdata[i], *value = value_of(row, label);
        if (names_match(value ? value : "", wanted->values->pdata[i]))
            continue;
        if (reading->measured->point_count == 0) {
            g_autofree char *pair = g_strdup_printf("{%s=\"%s\"}", label, value ? value : "");
            choices_add(reading->rejected, pair);
        }
        reading_leave_out(reading, line, "other labels");
        return false;
    }
    return true;
}

bool reading_must_choose(const char *kind, const GPtrArray *choices, GError **error)
{
    g_autofree char *names = choices_text(choices);
    if (choices->len == 1)
        return bad_input(error,
                         "its only %s is not a usual one for times; to take it, give "
                         "--work-metric %s",
                         kind, names);
    return bad_input(error, "it has more than one %s; choose with --work-metric: %s", kind, names);
}

bool reading_lacks(const char *kind, const char *name, const GPtrArray *choices, GError **error)
{
    g_autofree char *names = choices_text(choices);
    g_autofree char *printable = text_printable(name);
    return bad_input(error, "it has no %s %s; --work-metric can choose from: %s", kind, printable,
                     names);
}

void reading_note_choices(Reading *reading, const char *kinds)
{
    g_autofree char *names = choices_text(reading->choices);
    if (!reading->metric && reading->choices->len > 1)
        reading_note(reading, "The file has several %s. --work-metric picks one: %s.", kinds,
                     names);
}

void reading_note_load_test(Reading *reading)
{
    reading_note(reading, "A load test measures requests, not holds. Its times include waiting "
                          "for the lock, and quick refusals.");
}
