#include "render/text/selection.h"

#include "result/words.h"

/* A sale of up to `whole` holds is drawn whole; of a longer one, the `part` where it went wrong. */
typedef struct {
    int whole, part, before_trouble;
} Room;

static const Room on_terminal = {6, 5, 1}, in_markdown = {MOST_HOLDS, 12, 2};

static bool went_wrong(const Hold *hold)
{
    return hold->overlapped || hold->oversold || hold->duplicate_of || hold->repeat_of ||
           hold->lost != NEVER || (hold->release != RELEASE_OK && hold->release != RELEASE_NONE) ||
           hold->ending == ENDING_CRASHED || hold->ending == ENDING_UNHEARD;
}

/* NULL if the story leaves that hold out. */
static const char *key_of(const Story *story, int32_t number)
{
    list_each(const Hold, hold, story->holds)
        if (hold->n == number)
            return hold->key;
    return NULL;
}

static const char *busiest_key(const Story *story)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    const char *busiest = NULL;
    int most = 0;
    list_each(const Hold, hold, story->holds) {
        int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, hold->key)) + 1;
        g_hash_table_insert(counts, (void *)hold->key, GINT_TO_POINTER(count));
        busiest = count > most ? hold->key : busiest;
        most = MAX(most, count);
    }
    return busiest;
}

/* Of several locks: that of the worst finding, or of the first fault, or else the busiest. */
static void choose_keys(Selection *shown, const Story *story)
{
    Tone worst = TONE_NEUTRAL;
    list_each(const Finding, finding, story->findings) {
        Tone tone = finding_words[finding->kind].tone;
        if (shown->key && tone <= worst)
            continue;
        const char *key = finding->key ? finding->key : key_of(story, finding->holds[0]);
        if (!key)
            continue;
        worst = tone;
        shown->key = key;
        shown->other_key =
            finding->kind == FINDING_DEADLOCK ? key_of(story, finding->holds[1]) : NULL;
    }
    if (!shown->key && story->injections->len)
        shown->key = key_of(story, g_array_index(story->injections, Injection, 0).hold);
    if (!shown->key)
        shown->key = busiest_key(story);
}

bool is_deadlocked(const Story *story, const Hold *hold)
{
    list_each(const Finding, finding, story->findings)
        if (finding->kind == FINDING_DEADLOCK &&
            (finding->holds[0] == hold->n || finding->holds[1] == hold->n))
            return true;
    return false;
}

static void choose_holds(Selection *shown, const Story *story, Room room)
{
    g_autoptr(GHashTable) faulted = g_hash_table_new(NULL, NULL);
    list_each(const Injection, fault, story->injections)
        g_hash_table_add(faulted, GINT_TO_POINTER(fault->hold));

    g_autoptr(GPtrArray) holds = g_ptr_array_new();
    int first_wrong = -1, first_faulted = -1;
    list_each(const Hold, hold, story->holds) {
        if (shown->key && hold->key != shown->key && hold->key != shown->other_key)
            continue;
        bool is_faulted = g_hash_table_contains(faulted, GINT_TO_POINTER(hold->n));
        if (first_wrong < 0 && (went_wrong(hold) || is_deadlocked(story, hold)))
            first_wrong = (int)holds->len;
        if (first_faulted < 0 && is_faulted)
            first_faulted = (int)holds->len;
        if (hold->ending == ENDING_SOLD_OUT && hold->stock_read < hold->units && !is_faulted &&
            !went_wrong(hold))
            shown->folded++;
        else
            g_ptr_array_add(holds, (void *)hold);
    }
    int all = (int)holds->len, trouble = first_wrong >= 0 ? first_wrong : first_faulted;
    shown->count = all <= room.whole ? all : room.part;
    int first = CLAMP(trouble - room.before_trouble, 0, all - shown->count);
    /* Past the holds that are all kept, the one before the trouble may be from long before. */
    if (trouble >= HOLDS_KEPT) {
        first = trouble;
        shown->count = MIN(shown->count, all - first);
    }
    for (int i = 0; i < shown->count; i++)
        shown->holds[i] = holds->pdata[first + i];
}

Selection select_holds(const Story *story, bool is_markdown)
{
    Selection shown = {0};
    choose_keys(&shown, story);
    choose_holds(&shown, story, is_markdown ? in_markdown : on_terminal);
    return shown;
}
