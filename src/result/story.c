#include "result/story.h"

const char *const release_names[] = {"none", "ok", "lost", "foreign", "error", NULL};

const char *const ending_names[] = {
    "unfinished", "ordered", "sold-out",  "rejected",    "withheld",
    "cancelled",  "crashed", "unheard",   "rolled-back", "returned",
    "backed-out", "repeat",  "restocked", "declined",    NULL,
};

const char *const finding_kind_names[FINDING_KIND_COUNT + 1] = {
    [FINDING_OVERRUN] = "overrun",
    [FINDING_LOCK_LOST] = "lock-lost",
    [FINDING_FOREIGN_RELEASE] = "foreign-release",
    [FINDING_RELEASE_ERROR] = "release-error",
    [FINDING_OVERLAP] = "overlap",
    [FINDING_DUPLICATE] = "duplicate",
    [FINDING_OVERSOLD] = "oversold",
    [FINDING_DRIFT] = "drift",
    [FINDING_LOST_UPDATE] = "lost-update",
    [FINDING_BELOW_ZERO] = "below-zero",
    [FINDING_UNRELEASED] = "unreleased",
    [FINDING_NO_EXPIRY] = "no-expiry",
    [FINDING_STUCK] = "stuck",
    [FINDING_STALL] = "stall",
    [FINDING_REJECTED] = "rejected",
    [FINDING_CANCELLED] = "cancelled",
    [FINDING_REPEAT_ORDER] = "repeat-order",
    [FINDING_DOUBLE_RETURN] = "double-return",
    [FINDING_DEADLOCK] = "deadlock",
    [FINDING_GAVE_UP] = "gave-up",
};

const char *const span_kind_names[SPAN_KIND_COUNT + 1] = {
    "waiting", "lease", "held", "unlocked", "lapsed", "taken", "overlap", "left",
};

const char *const tone_names[] = {"neutral", "good", "warning", "stuck", "bad", NULL};

const char *const step_kind_names[STEP_KIND_COUNT + 1] = {
    "start",  "grant",    "admit",  "refused",  "gave-up", "read",   "check",   "fault",
    "wake",   "renewal",  "expiry", "loss",     "write",   "finish", "release", "leave",
    "cancel", "rollback", "return", "deadlock", "gap",     "end",
};

const char *const state_part_names[STATE_PART_COUNT + 1] = {
    "holders", "believers", "working", "frozen", "stock",
};

static void clear_hold(void *hold)
{
    list_free(((Hold *)hold)->spans);
}

static void clear_step(void *step)
{
    g_free(((Step *)step)->text);
}

static void clear_finding(void *finding)
{
    g_free(((Finding *)finding)->text);
    g_clear_pointer(&((Finding *)finding)->clients, g_ptr_array_unref);
}

Story *story_new(void)
{
    Story *story = g_new0(Story, 1);
    story->holds = list_new(sizeof(Hold), clear_hold);
    story->steps = list_new(sizeof(Step), clear_step);
    story->findings = list_new(sizeof(Finding), clear_finding);
    story->stock_changes = list_new(sizeof(StockChange), NULL);
    story->renewals = list_new(sizeof(Renewal), NULL);
    story->injections = list_new(sizeof(Injection), NULL);
    return story;
}

void story_free(Story *story)
{
    if (!story)
        return;
    g_free(story->cause);
    list_free(story->holds);
    list_free(story->steps);
    list_free(story->findings);
    list_free(story->stock_changes);
    list_free(story->renewals);
    list_free(story->injections);
    g_free(story);
}

static int by_time(const void *first, const void *second)
{
    Micros a = ((const Finding *)first)->at, b = ((const Finding *)second)->at;
    return (a > b) - (a < b);
}

void story_sort_findings(Story *story)
{
    g_array_sort(story->findings, by_time);
}
