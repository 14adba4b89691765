/* The story of a sale: its findings, as many of its holds as a report keeps, and their steps. */
#include "history/account/explain.h"
#include "history/account/findings.h"
#include "history/account/spans.h"
#include "history/account/steps.h"

/* A flag for each hold: the first HOLDS_KEPT, and those that a finding names. */
static bool *choose_holds(const Checker *checker, const Story *story)
{
    bool *is_kept = g_new0(bool, (size_t)checker->entries.count + 1);
    for (int32_t n = 1; n <= MIN(checker->entries.count, HOLDS_KEPT); n++)
        is_kept[n] = true;
    list_each(const Finding, finding, story->findings)
        is_kept[finding->holds[0]] = is_kept[finding->holds[1]] = true;
    is_kept[0] = false;
    return is_kept;
}

static int by_key_and_token(const void *first, const void *second)
{
    const Hold *a = *(Hold *const *)first, *b = *(Hold *const *)second;
    int keys = g_strcmp0(a->key, b->key);
    return keys ? keys : (a->token > b->token) - (a->token < b->token);
}

/* A token may be a clock's reading of 16 digits, so people are shown its rank. */
static void rank_tokens(GArray *holds)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (guint i = 0; i < holds->len; i++)
        if (g_array_index(holds, Hold, i).token)
            g_ptr_array_add(sorted, &g_array_index(holds, Hold, i));
    g_ptr_array_sort(sorted, by_key_and_token);
    const Hold *last = NULL;
    for (guint i = 0; i < sorted->len; last = sorted->pdata[i++]) {
        Hold *hold = sorted->pdata[i];
        bool is_first = !last || last->key != hold->key;
        hold->token_rank = is_first ? 1 : last->token_rank + (hold->token != last->token);
    }
}

static void keep_holds(const Checker *checker, const bool *is_kept, Story *story)
{
    for (int32_t n = 1; n <= checker->entries.count; n++) {
        const Entry *entry = entry_of(checker, n);
        if (!is_kept[n] || !entry->hold.n)
            continue;
        Hold hold = entry->hold;
        hold.key = g_intern_string(key_state(checker, entry->key)->name);
        g_array_append_val(story->holds, hold);
    }
    story->holds_omitted = checker->entries.count - (int64_t)story->holds->len;
    rank_tokens(story->holds);
}

static void keep_details(const GArray *details, const bool *is_kept, Story *story)
{
    list_each(const Detail, it, details) {
        if (!is_kept[it->hold])
            continue;
        if (it->kind == STEP_FAULT)
            g_array_append_val(story->injections, ((Injection){it->at, it->hold, it->fault,
                                                               it->failpoint, it->length}));
        else if (it->kind == STEP_RENEWAL)
            g_array_append_val(story->renewals,
                               ((Renewal){it->at, it->hold, it->answer == ANSWER_YES}));
        else if (it->kind == STEP_WRITE || it->kind == STEP_CANCEL || it->kind == STEP_RETURN ||
                 it->kind == STEP_ROLLBACK)
            g_array_append_val(story->stock_changes, ((StockChange){it->at, it->hold, it->stock}));
    }
}

Story *checker_story(const Checker *checker, const Closing *closing, const Outcome *outcome)
{
    Story *story = story_new();
    story->outcome = *outcome;
    story->lease = checker->config.lease;
    story->lease_is_assumed = checker->config.lock_is_opaque;
    story->lock_scope = checker_lock_scope(&checker->config);
    story->cause = explain_verdict(checker, closing, outcome);
    findings_add(checker, closing, story);

    g_autofree bool *is_kept = choose_holds(checker, story);
    keep_holds(checker, is_kept, story);
    keep_details(checker->details, is_kept, story);
    keep_details(checker->faults, is_kept, story);
    spans_add(checker, closing, story);
    steps_add(checker, closing, story);
    return story;
}
