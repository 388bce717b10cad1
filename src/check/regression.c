/* A comparison fails on a slowdown that is both shown and over the limit, on more keys that are
 * slow, lost, left out or unsettled, on more stalls, on a new backlog, and when it cannot be
 * judged. A slowdown that chance could explain only gets a note. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "wirelag/check/check.h"
#include "wirelag/diagnosis/findings.h"
#include "wirelag/stats/times.h"

#define FALSE_ALARM_CHANCE 0.05 /* for the whole gate, shared out among its tests */
#define GRAVE_STALL_NS WL_S     /* nothing that the host does passes for one so long */

enum {
    /* Two statistics of three figures, the tail, and the counts. Those of a pair mostly fail
     * together, so this errs towards passing. */
    TESTS_A_PAIR = 8,
    MISHAPS_TO_TELL = 2, /* against none; a single one may be the host's or the cable's doing */
};

enum wl_status wl_regression_parse(const char *text, struct wl_regression_gate *gate,
                                   struct wl_error *err)
{
    *gate = (struct wl_regression_gate){.text = text};
    char number[32] = "";
    const size_t len = strlen(text);
    if (len > 1 && len < sizeof number && text[len - 1] == '%')
        memcpy(number, text, len - 1);
    if ((wl_parse_double(number, &gate->percent) && gate->percent >= 0) ||
        wl_duration_parse(text, &gate->slack_ns, err) == WL_OK)
        return WL_OK;
    return wl_fail(err, WL_ERR_USAGE,
                   "--fail-if-slower takes a percentage or a time, such as 10%% or 2ms, not '%s'",
                   text);
}

enum gate_answer { NOT_TESTED, FINE, DOUBTFUL, FAILED };

struct standard {
    const struct wl_regression_gate *gate;
    double chance;   /* that one test may fail equal builds */
    double widening; /* of a 95% interval, to that end */
};

static struct standard standard_for(const struct wl_regression_gate *gate, size_t pair_count)
{
    const double chance = FALSE_ALARM_CHANCE / (double)(TESTS_A_PAIR * pair_count);
    double deviations = WL_Z_95;
    while (erfc(deviations / M_SQRT2) / 2 > chance)
        deviations += 0.01;
    return (struct standard){gate, chance, deviations / WL_Z_95};
}

static bool is_surely_worse(const struct standard *standard, const struct wl_verdict *verdict)
{
    const double least =
        verdict->difference - standard->widening * (verdict->difference - verdict->low);
    return verdict->call == WL_CALL_WORSE &&
           least > (wl_verdict_is_time(verdict) ? WL_HOST_DRIFT_NS : 0);
}

static const struct wl_summary *summary_of(const struct wl_side *side)
{
    return wl_group_summary(side->group, WL_WHOLE);
}

/* Between equal builds, each mishap is as likely to fall on any key as on any other. */
static enum gate_answer judge_mishaps(const struct standard *standard, const struct wl_pair *pair,
                                      uint64_t before, uint64_t after)
{
    const double keys_before = (double)summary_of(&pair->baseline)->counts.sent;
    const double keys_after = (double)summary_of(&pair->candidate)->counts.sent;
    if (keys_after == 0)
        return NOT_TESTED;
    const double share = keys_after / (keys_before + keys_after);
    if ((double)after <= share * (double)(before + after))
        return FINE;
    const bool are_new =
        before == 0 && (double)after >= MISHAPS_TO_TELL * fmax(keys_after / keys_before, 1);
    return are_new || wl_binomial_tail(after, before + after, share) < standard->chance ? FAILED
                                                                                        : DOUBTFUL;
}

/* An older session shows only those that fell on samples. */
static uint64_t stall_count(const struct wl_side *side)
{
    if (side->group == NULL || wl_model_settings(wl_group_model(side->group))->records_stalls)
        return summary_of(side)->stalls.count;
    struct wl_findings findings;
    wl_group_findings(side->group, &findings);
    const struct wl_finding *stall = wl_findings_find(&findings, WL_FINDING_STALL);
    return stall != NULL ? stall->count : 0;
}

static enum gate_answer judge_stalls(const struct standard *standard, const struct wl_pair *pair,
                                     struct wl_error *reason)
{
    const uint64_t before = stall_count(&pair->baseline);
    const uint64_t after = stall_count(&pair->candidate);
    wl_error_set(reason, "stalls rose from %" PRIu64 " to %" PRIu64, before, after);
    if (before == 0 && summary_of(&pair->candidate)->stalls.longest_ns >= GRAVE_STALL_NS)
        return FAILED;
    return judge_mishaps(standard, pair, before, after);
}

static int64_t longest_wait_ns(const struct wl_side *side)
{
    return summary_of(side)->figures[WL_FIGURE_VISIBLE].max_ns;
}

/* A build on the verge of a backlog shows one in some runs only, but waits as long in all. */
static enum gate_answer judge_backlog(const struct wl_pair *pair, struct wl_error *reason)
{
    struct wl_findings before, after;
    wl_group_findings(pair->baseline.group, &before);
    wl_group_findings(pair->candidate.group, &after);
    const struct wl_finding *backlog = wl_findings_find(&after, WL_FINDING_BACKLOG);
    if (backlog == NULL || wl_findings_find(&before, WL_FINDING_BACKLOG) != NULL)
        return FINE;
    wl_error_set(reason, "a backlog is new (%s)", backlog->headline);
    const int64_t added_ns = longest_wait_ns(&pair->candidate) - longest_wait_ns(&pair->baseline);
    return (double)added_ns > backlog->cost_ns / 2 ? FAILED : DOUBTFUL;
}

/* These keys drop out of the latency figures, so a build that has more of them can look faster. */
static enum gate_answer judge_share(const struct standard *standard, const struct wl_pair *pair,
                                    enum wl_outcome outcome, struct wl_error *reason)
{
    const struct wl_verdict verdict =
        wl_verdict_share(wl_group_summary(pair->baseline.group, WL_WHOLE),
                         wl_group_summary(pair->candidate.group, WL_WHOLE), outcome);
    wl_error_set(reason, "%s rose from %.3g%% to %.3g%%", wl_outcome_name(outcome),
                 verdict.baseline, verdict.candidate);
    if (verdict.call == WL_CALL_NO_DATA)
        return NOT_TESTED;
    if (is_surely_worse(standard, &verdict))
        return FAILED;
    const uint64_t lost_before = summary_of(&pair->baseline)->counts.status[WL_OUTCOME_LOST];
    const uint64_t lost_after = summary_of(&pair->candidate)->counts.status[WL_OUTCOME_LOST];
    const bool loss_is_new = outcome == WL_OUTCOME_LOST && lost_before == 0;
    return loss_is_new ? judge_mishaps(standard, pair, 0, lost_after) : FINE;
}

static enum gate_answer judge(const struct standard *standard, const struct wl_pair *pair,
                              const struct wl_verdict *verdict, struct wl_error *reason)
{
    const struct wl_regression_gate *gate = standard->gate;
    const char *name = wl_subject_name(verdict->subject);
    if (verdict->subject == WL_SUBJECT_SLOW && verdict->call != WL_CALL_NO_DATA) {
        wl_error_set(reason, "slow keys rose from %.3g%% to %.3g%%", verdict->baseline,
                     verdict->candidate);
        if (is_surely_worse(standard, verdict))
            return FAILED;
        return verdict->difference > 0 ? DOUBTFUL : FINE;
    }
    if (!wl_verdict_is_time(verdict))
        return NOT_TESTED;
    const enum wl_figure figure = (enum wl_figure)verdict->subject;
    const bool is_median = verdict->statistic == WL_STATISTIC_MEDIAN;
    const struct wl_stats *before =
        &wl_group_summary(pair->baseline.group, WL_WHOLE)->figures[figure];
    const struct wl_stats *after =
        &wl_group_summary(pair->candidate.group, WL_WHOLE)->figures[figure];
    if (verdict->call == WL_CALL_NO_DATA) {
        wl_error_set(reason, "%s has no data", name);
        return is_median && (before->count > 0 || figure == WL_FIGURE_RTT) ? FAILED : NOT_TESTED;
    }
    if (verdict->call == WL_CALL_TOO_FEW && is_median) {
        wl_error_set(reason, "%s.median has too few samples to judge", name);
        return FAILED;
    }
    const double limit_ns = verdict->baseline * gate->percent / 100 + (double)gate->slack_ns;
    if (verdict->difference <= fmax(limit_ns, WL_HOST_DRIFT_NS))
        return FINE;
    wl_error_set(reason, "%s.%s rose from %s to %s", name, wl_statistic_name(verdict->statistic),
                 wl_time_phrase(verdict->baseline).text, wl_time_phrase(verdict->candidate).text);
    if (verdict->baseline > 0)
        wl_text_append(reason->text, sizeof reason->text, " (+%.1f%%)",
                       100 * verdict->difference / verdict->baseline);
    /* A p95 of few samples has no upper bound, but its lower one may clear the baseline's. */
    const bool clears =
        before->p95.bounded && after->p95.low_ns > before->p95.high_ns + WL_HOST_DRIFT_NS;
    if (is_surely_worse(standard, verdict) || (verdict->call == WL_CALL_TOO_FEW && clears))
        return FAILED;
    const bool heavier_tail =
        !is_median &&
        wl_tail_is_heavier(pair->baseline.group, pair->candidate.group, figure, gate->percent,
                           wl_max_ns(gate->slack_ns, (int64_t)WL_HOST_DRIFT_NS), standard->chance);
    return heavier_tail ? FAILED : DOUBTFUL;
}

static void add(struct wl_results *results, const struct wl_regression_gate *gate,
                enum gate_answer answer, const char *test, const char *title, const char *reason)
{
    const struct wl_phrase name = wl_phrase("%s in %s", test, title);
    if (answer == FAILED)
        wl_results_add(results, WL_RESULT_FAILED, name, "--fail-if-slower %s: %s in %s", gate->text,
                       reason, title);
    else if (answer == DOUBTFUL)
        wl_results_add(results, WL_RESULT_PASSED, name,
                       "%s in %s, but it takes more samples to tell from chance", reason, title);
    else if (answer == FINE)
        wl_results_add(results, WL_RESULT_PASSED, name, "%s", "");
}

void wl_regression_apply(const struct wl_regression_gate *gate,
                         const struct wl_comparison *comparison, struct wl_results *results)
{
    for (const struct wl_source *source = comparison->sources;
         source < comparison->sources + comparison->source_count; source++)
        if (wl_is_cut_off(source->model))
            wl_results_add(results, WL_RESULT_SKIPPED,
                           wl_phrase("%.400s is complete", source->path),
                           "the gate saw only part of a run in %.300s; "
                           "'wirelag report FILE --check complete' fails on that",
                           source->path);
    if (comparison->pair_count == 0)
        wl_results_add(results, WL_RESULT_FAILED, wl_phrase("data to compare"),
                       "--fail-if-slower %s: no data to compare", gate->text);
    for (size_t i = 0; i < comparison->pair_count; i++) {
        const struct wl_pair *pair = &comparison->pairs[i];
        const struct standard standard = standard_for(gate, comparison->pair_count);
        struct wl_error reason = {""};
        char title[400];
        wl_text_copy(title, sizeof title, wl_pair_title(comparison, pair).text);
        for (size_t index = 0; index < WL_VERDICTS; index++) {
            const struct wl_verdict verdict = wl_pair_verdict(pair, index);
            const struct wl_phrase test =
                wl_phrase(wl_verdict_is_time(&verdict) ? "%s.%s" : "%s%.0s",
                          wl_subject_name(verdict.subject), wl_statistic_name(verdict.statistic));
            add(results, gate, judge(&standard, pair, &verdict, &reason), test.text, title,
                reason.text);
        }
        for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
            if (outcome == WL_OUTCOME_LOST || wl_outcome_is_doubtful(outcome))
                add(results, gate, judge_share(&standard, pair, outcome, &reason),
                    wl_outcome_name(outcome), title, reason.text);
        add(results, gate, judge_stalls(&standard, pair, &reason), "stalls", title, reason.text);
        add(results, gate, judge_backlog(pair, &reason), "backlog", title, reason.text);
    }
}
