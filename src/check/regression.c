/* A comparison fails on a slowdown that is both shown and over the limit, on more keys that are
 * slow, lost, left out or unsettled, and when it cannot be judged. A slowdown that chance could
 * explain only gets a note. */
#include <string.h>

#include "wirelag/check/check.h"
#include "wirelag/stats/summary.h"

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

/* These keys drop out of the latency figures, so a build that has more of them can look faster. */
static enum gate_answer judge_share(const struct wl_pair *pair, enum wl_outcome outcome,
                                    struct wl_error *reason)
{
    const struct wl_verdict verdict =
        wl_verdict_share(wl_group_summary(pair->baseline.group, WL_WHOLE),
                         wl_group_summary(pair->candidate.group, WL_WHOLE), outcome);
    wl_error_set(reason, "%s rose from %.3g%% to %.3g%%", wl_outcome_name(outcome),
                 verdict.baseline, verdict.candidate);
    return verdict.call == WL_CALL_NO_DATA ? NOT_TESTED
           : verdict.call == WL_CALL_WORSE ? FAILED
                                           : FINE;
}

static enum gate_answer judge(const struct wl_regression_gate *gate, const struct wl_pair *pair,
                              const struct wl_verdict *verdict, struct wl_error *reason)
{
    const char *name = wl_subject_name(verdict->subject);
    if (verdict->subject == WL_SUBJECT_SLOW && verdict->call != WL_CALL_NO_DATA) {
        wl_error_set(reason, "slow keys rose from %.3g%% to %.3g%%", verdict->baseline,
                     verdict->candidate);
        return verdict->call == WL_CALL_WORSE ? FAILED : verdict->difference > 0 ? DOUBTFUL : FINE;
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
    if (verdict->difference <= verdict->baseline * gate->percent / 100 + (double)gate->slack_ns)
        return FINE;
    wl_error_set(reason, "%s.%s rose from %s to %s", name, wl_statistic_name(verdict->statistic),
                 wl_time_phrase(verdict->baseline).text, wl_time_phrase(verdict->candidate).text);
    if (verdict->baseline > 0)
        wl_text_append(reason->text, sizeof reason->text, " (+%.1f%%)",
                       100 * verdict->difference / verdict->baseline);
    /* A p95 of few samples has no upper bound, but its lower one may clear the baseline's. */
    const bool clears = before->p95.bounded && after->p95.low_ns > before->p95.high_ns;
    if (verdict->call == WL_CALL_WORSE || (verdict->call == WL_CALL_TOO_FEW && clears))
        return FAILED;
    const bool heavier_tail =
        !is_median && wl_tail_is_heavier(pair->baseline.group, pair->candidate.group, figure,
                                         gate->percent, gate->slack_ns);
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
        struct wl_error reason = {""};
        char title[400];
        wl_text_copy(title, sizeof title, wl_pair_title(comparison, pair).text);
        for (size_t index = 0; index < WL_VERDICTS; index++) {
            const struct wl_verdict verdict = wl_pair_verdict(pair, index);
            const struct wl_phrase test =
                wl_phrase(wl_verdict_is_time(&verdict) ? "%s.%s" : "%s%.0s",
                          wl_subject_name(verdict.subject), wl_statistic_name(verdict.statistic));
            add(results, gate, judge(gate, pair, &verdict, &reason), test.text, title, reason.text);
        }
        for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
            if (outcome == WL_OUTCOME_LOST || wl_outcome_is_doubtful(outcome))
                add(results, gate, judge_share(pair, outcome, &reason), wl_outcome_name(outcome),
                    title, reason.text);
    }
}
