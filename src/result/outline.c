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

/* How many steps there are up to the last that does harm; all, if none does. */
static guint steps_until_harm(const Story *story)
{
    for (guint count = story->steps->len; count > 0; count--)
        if (g_array_index(story->steps, Step, count - 1).tone == TONE_BAD &&
            matters(&g_array_index(story->steps, Step, count - 1)))
            return count;
    return story->steps->len;
}

static bool belongs_in(Outline outline, const Step *step, bool is_first_of_kind)
{
    bool is_side_step =
        step->kind == STEP_RENEWAL || step->kind == STEP_EXPIRY || step->kind == STEP_RELEASE;
    if (outline >= OUTLINE_BRIEF && is_side_step && !is_first_of_kind && !step->other)
        return false;
    return outline < OUTLINE_BARE || step->kind != STEP_READ;
}

void story_outline(const Story *story, Outline outline, GPtrArray *sentences)
{
    bool is_told[STEP_KIND_COUNT] = {0};
    guint count = 0, end = outline == OUTLINE_WHOLE ? story->steps->len : steps_until_harm(story);
    for (guint i = 0; i < end; i++) {
        const Step *step = &g_array_index(story->steps, Step, i);
        if (!matters(step) || is_repeated(story, step, 0, i) ||
            !belongs_in(outline, step, !is_told[step->kind]) || ++count > MOST_SENTENCES)
            continue;
        is_told[step->kind] |= step->tone != TONE_NEUTRAL;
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
