#include "result/outline.h"

enum { MOST_SENTENCES = 16 };

static bool matters(const Step *step)
{
    bool is_routine = step->kind == STEP_RELEASE || step->kind == STEP_WAKE ||
                      step->kind == STEP_REFUSED || step->kind == STEP_GAVE_UP;
    return step->kind != STEP_START && step->kind != STEP_END &&
           (step->tone != TONE_NEUTRAL || !is_routine);
}

/* Whether one of the steps from `from` up to `to` is the same renewal as this one. */
static bool is_repeated(const Story *story, const Step *step, guint from, guint to)
{
    for (guint i = from; step->kind == STEP_RENEWAL && i < to; i++)
        if (g_str_equal(g_array_index(story->steps, Step, i).text, step->text))
            return true;
    return false;
}

void story_outline(const Story *story, GPtrArray *sentences)
{
    guint count = 0;
    for (guint i = 0; i < story->steps->len; i++) {
        const Step *step = &g_array_index(story->steps, Step, i);
        if (!matters(step) || is_repeated(story, step, 0, i) || ++count > MOST_SENTENCES)
            continue;
        Micros at = (step->at + MILLISECOND / 2) / MILLISECOND * MILLISECOND;
        const char *again =
            is_repeated(story, step, i + 1, story->steps->len) ? " This happens again." : "";
        g_ptr_array_add(sentences,
                        g_strdup_printf("At %s, %c%s%s", duration_words(at).text,
                                        g_ascii_tolower(step->text[0]), step->text + 1, again));
    }
    if (count > MOST_SENTENCES)
        g_ptr_array_add(sentences, g_strdup_printf("%u more steps follow; --html shows them.",
                                                   count - MOST_SENTENCES));
}
