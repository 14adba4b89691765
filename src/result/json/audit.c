/* The JSON report of `audit`. */
#include "result/json/sections.h"

static void code_percentiles(const Codec *outer, const char *key, Percentiles *times)
{
    Codec codec = codec_enter(outer, key);
    times->p50 = codec_time_or(&codec, "p50", times->p50, NEVER);
    times->p99 = codec_time_or(&codec, "p99", times->p99, NEVER);
    times->max = codec_time_or(&codec, "max", times->max, NEVER);
}

/* Returns the totals' object. Lost updates are left out if they are below 0. */
static Codec code_figures(const Codec *codec, AuditFigures *figures)
{
    Codec totals = codec_enter(codec, "totals");
    for (AuditTotal total = 0; total < AUDIT_TOTAL_COUNT; total++) {
        const char *name = audit_total_names[total];
        int64_t *value = &figures->totals[total];
        bool is_there = total != AUDIT_LOST_UPDATES || codec_has(&totals, name, *value >= 0);
        *value = is_there ? codec_count(&totals, name, *value) : -1;
    }
    Codec timing = codec_enter(codec, "timing");
    code_percentiles(&timing, "hold_ms", &figures->hold);
    code_percentiles(&timing, "wait_ms", &figures->wait);
    return totals;
}

static void code_lock(const Codec *codec, void *item)
{
    AuditedLock *lock = item;
    lock->name = codec_text(codec, "name", lock->name);
    lock->keys = codec_count(codec, "keys", lock->keys);
    lock->ttl = codec_time_or(codec, "ttl_ms", lock->ttl, 0);
    lock->renewals = codec_count(codec, "renewals", lock->renewals);
    Micros left = codec_time_or(codec, "least_left_ms", MAX(lock->least_left, 0), FOREVER);
    Micros over = codec_time(codec, "longest_overrun_ms", MAX(-lock->least_left, 0));
    lock->least_left = over ? -over : left;
    code_figures(codec, &lock->figures);
    lock->scenario = codec_tree(codec, "scenario", lock->scenario);
}

static void code_candidate(const Codec *codec, void *item)
{
    Candidate *candidate = item;
    candidate->name = codec_text(codec, "name", candidate->name);
    candidate->keys = codec_count(codec, "keys", candidate->keys);
}

void code_audit(const Codec *codec, Report *report)
{
    if (codec->is_reading) {
        report->audit = audit_new();
        report->story = story_new();
    }
    Audit *audit = report->audit;
    Story *story = report->story;
    audit->source = codec_text(codec, "source", audit->source);
    audit->epoch = codec_time(codec, "epoch_ms", audit->epoch);
    audit->commands = codec_count(codec, "commands", audit->commands);
    audit->unreadable_lines = codec_count(codec, "unreadable_lines", audit->unreadable_lines);
    code_verdict(codec, story);
    Codec totals = code_figures(codec, &audit->figures);
    story->outcome.values[TOTAL_DURATION] =
        codec_time(&totals, "duration_ms", story->outcome.values[TOTAL_DURATION]);
    codec_list(codec, "locks", audit->locks, code_lock);
    codec_list(codec, "candidates", audit->candidates, code_candidate);
    codec_texts(codec, "clients", audit->clients);
    code_account(codec, story);
    code_steps(codec, "steps", story);
}
