#include "study/audit/verdict.h"

static Verdict verdict_of(FindingKind kind)
{
    switch (kind) {
    case FINDING_LOST_UPDATE:
    case FINDING_BELOW_ZERO:
        return VERDICT_CORRUPT;
    case FINDING_STUCK:
        return VERDICT_STUCK;
    case FINDING_UNRELEASED:
    case FINDING_NO_EXPIRY:
        return VERDICT_SAFE;
    default:
        return VERDICT_AT_RISK;
    }
}

static void say_finding(GString *cause, const Finding *finding)
{
    g_string_append_printf(cause, "%sOn %s, %s.", cause->len ? " " : "",
                           finding->key ? finding->key : "a lock", finding->text);
}

/* The first of the worst findings, after the lapse that led to it. */
static char *cause_of(const Story *story, const Finding *worst)
{
    GString *cause = g_string_new(NULL);
    for (guint i = 0; verdict_of(worst->kind) == VERDICT_CORRUPT && i < story->findings->len; i++) {
        const Finding *finding = &g_array_index(story->findings, Finding, i);
        int32_t hold = finding->holds[0];
        bool is_lapse = finding->kind == FINDING_OVERRUN || finding->kind == FINDING_LOCK_LOST ||
                        finding->kind == FINDING_UNRELEASED;
        if (is_lapse && hold && (hold == worst->holds[0] || hold == worst->holds[1])) {
            say_finding(cause, finding);
            break;
        }
    }
    say_finding(cause, worst);
    return g_string_free(cause, FALSE);
}

static char *cause_of_safety(const int64_t *totals)
{
    int64_t released = totals[AUDIT_HOLDS] - totals[AUDIT_UNRELEASED];
    GString *cause = g_string_new(NULL);
    g_string_printf(cause, "%s hold%s ended with a release of its own lock.",
                    count_text(released).text, released == 1 ? "" : "s each");
    if (totals[AUDIT_UNRELEASED] || totals[AUDIT_UNCERTAIN])
        g_string_append_printf(cause, " The capture does not show how long %s more worked.",
                               count_text(totals[AUDIT_UNRELEASED] + totals[AUDIT_UNCERTAIN]).text);
    g_string_append(cause, totals[AUDIT_LOST_UPDATES] < 0
                               ? " The stock was not checked; --stock-key does that."
                               : " It shows no lost update.");
    return g_string_free(cause, FALSE);
}

static void conclude(Story *story, const int64_t *totals)
{
    const Finding *worst = NULL;
    Verdict verdict = VERDICT_SAFE;
    list_each(const Finding, finding, story->findings) {
        if (verdict_of(finding->kind) > verdict) {
            verdict = verdict_of(finding->kind);
            worst = finding;
        }
    }
    if (totals[AUDIT_OVERRUNS] || totals[AUDIT_LOST_LOCKS])
        verdict = MAX(verdict, VERDICT_AT_RISK);
    if (totals[AUDIT_HOLDS] == totals[AUDIT_UNRELEASED])
        verdict = MAX(verdict, VERDICT_INCONCLUSIVE);
    story->outcome.verdict = verdict;
    g_free(story->cause);
    story->cause = worst                     ? cause_of(story, worst)
                   : verdict == VERDICT_SAFE ? cause_of_safety(totals)
                                             : NULL;
}

/* Trouble that the traffic hints at, and can neither prove nor rule out; or NULL. */
static char *open_question(Collector *collector, const Traffic *traffic)
{
    const GPtrArray *families = traffic_families(traffic);
    for (guint i = 0; i < families->len; i++) {
        const Family *family = families->pdata[i];
        const FamilyTally *tally = collector_tally(collector, family);
        if (family_may_be_codes(family) &&
            tally->totals[AUDIT_OVERRUNS] + tally->totals[AUDIT_LOST_LOCKS]) {
            g_autofree char *name = family_guarded_name(family);
            return g_strdup_printf("the keys %s look like one-time codes, and one was used after "
                                   "it was gone. If they are locks, that is an overrun. Name your "
                                   "locks with --lock-key",
                                   name);
        }
        if (!family_is_lock(family))
            continue;
        if (tally->possible_overruns)
            return g_strdup_printf("a lease on %s ran out, and this traffic cannot show whether "
                                   "its holder had crashed or was still working; record for longer",
                                   family->name);
        if (family->overwritten_holds)
            return g_strdup_printf(
                "a key of %s was overwritten while it was held, so its holder may "
                "have lost it; look for a write to it with no NX",
                family->name);
        if (tally_is_far_longer(tally, tally->longest_jam))
            return g_strdup_printf(
                "a key of %s was requested for %s and never released, so it may be stuck since "
                "before the capture; check it with `redis-cli TTL`",
                family->name, duration_words(tally->longest_jam).text);
    }
    int32_t line = traffic_counts(traffic)->doubtful_write;
    return line ? g_strdup_printf("line %d sets a stock that had changed since its client read it, "
                                  "so it may be a lost update; check where that value comes from",
                                  line)
                : NULL;
}

static const char *why_no_answer(const Audit *audit, const TrafficCounts *counts,
                                 const AuditKeys *keys)
{
    enum { FEW_HOLDS = 20 };
    const int64_t *totals = audit->figures.totals;
    if (counts->has_too_many_held_locks)
        return "over 250,000 locks are held at once, which is the limit; name fewer with "
               "--lock-key";
    if (!audit->locks->len)
        return keys->lock_keys
                   ? "no key that --lock-key names is taken as a lock here; check the glob"
                   : "no lock is taken and released in this traffic; record while the locks are in "
                     "use, or name them with --lock-key";
    if (totals[AUDIT_HOLDS] == totals[AUDIT_UNRELEASED])
        return "this traffic has no complete hold; record for longer";
    if (totals[AUDIT_UNCERTAIN] > MAX(totals[AUDIT_HOLDS], FEW_HOLDS))
        return "most holds in this traffic are uncertain; record for longer, and with no gaps";
    if (counts->has_too_many_stock_keys)
        return "--stock-key names too many keys to follow them all; use a narrower glob";
    return NULL;
}

static char *why_glob_is_idle(const TrafficCounts *counts, const AuditKeys *keys)
{
    const char *lock = globs_first_outside(counts->lock_globs_met, keys->lock_keys);
    const char *stock = globs_first_outside(counts->stock_globs_met, keys->stock_keys);
    if (!lock && !stock)
        return NULL;
    g_autofree char *glob = text_printable(lock ? lock : stock);
    return g_strdup_printf("no key that --%s-key %s names is %s here; check the glob",
                           lock ? "lock" : "stock", glob,
                           lock ? "taken as a lock" : "read or written");
}

void judge_audit(Report *report, Collector *collector, const Traffic *traffic,
                 const AuditKeys *keys)
{
    conclude(report->story, report->audit->figures.totals);
    char *lack = g_strdup(why_no_answer(report->audit, traffic_counts(traffic), keys));
    lack = lack ? lack : why_glob_is_idle(traffic_counts(traffic), keys);
    if (lack && report->story->outcome.verdict > VERDICT_INCONCLUSIVE)
        note_add(report->notes, "There may be more trouble, because %s.", lack);
    report->no_answer = lack ? lack : open_question(collector, traffic);
}

/* What was found stands, but the lack of a finding needs the whole of the evidence. */
void set_audit_exit_code(Report *report)
{
    Story *story = report->story;
    bool has_found = story->outcome.verdict > VERDICT_INCONCLUSIVE;
    if (has_found)
        g_clear_pointer(&report->no_answer, g_free);
    bool is_unanswered = !has_found && (report->no_answer || report->cut_short);
    if (is_unanswered) {
        story->outcome.verdict = VERDICT_INCONCLUSIVE;
        g_clear_pointer(&story->cause, g_free);
    }
    report->exit_code = has_found ? EXIT_FAILED : is_unanswered ? EXIT_NO_ANSWER : EXIT_PASSED;
}
