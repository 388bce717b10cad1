/* A comparison fails on a slowdown that is both shown and over the limit, on more keys that are
 * slow, lost, left out or unsettled, and when it cannot be judged. A slowdown that chance could
 * explain only gets a note. */
#include <string.h>

#include "wirelag/check.h"
#include "wirelag/text.h"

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

enum finding { FINE, DOUBTFUL, FAILED };

/* These keys drop out of the latency figures, so a build that has more of them can look faster. */
static enum finding judge_shares(const struct wl_pair *pair, struct wl_error *reason)
{
    static const enum wl_outcome outcomes[] = {WL_OUTCOME_LOST, WL_OUTCOME_WRONG,
                                               WL_OUTCOME_OVERLAPPED, WL_OUTCOME_UNSETTLED,
                                               WL_OUTCOME_UNKNOWN};
    for (size_t i = 0; i < WL_COUNT(outcomes); i++) {
        const struct wl_verdict verdict =
            wl_verdict_share(wl_group_summary(pair->baseline.group, WL_WHOLE),
                             wl_group_summary(pair->candidate.group, WL_WHOLE), outcomes[i]);
        if (verdict.call == WL_CALL_WORSE) {
            wl_error_set(reason, "%s rose from %.3g%% to %.3g%%", wl_outcome_name(outcomes[i]),
                         verdict.baseline, verdict.candidate);
            return FAILED;
        }
    }
    return FINE;
}

/* A p95 of few samples has no upper bound, but its lower one may already clear the baseline's. */
static bool tail_is_clearly_worse(const struct wl_pair *pair, size_t figure)
{
    const struct wl_stats *before =
        &wl_group_summary(pair->baseline.group, WL_WHOLE)->figures[figure];
    const struct wl_stats *after =
        &wl_group_summary(pair->candidate.group, WL_WHOLE)->figures[figure];
    return before->p95.bounded && after->p95.low_ns > before->p95.high_ns;
}

static enum finding judge(const struct wl_regression_gate *gate, const struct wl_pair *pair,
                          size_t index, struct wl_error *reason)
{
    const struct wl_verdict found = wl_pair_verdict(pair, index);
    const struct wl_verdict *verdict = &found;
    const char *name = wl_subject_name(verdict->subject);
    if (verdict->subject == WL_SUBJECT_LOST)
        return judge_shares(pair, reason);
    if (verdict->subject == WL_SUBJECT_SLOW && verdict->difference > 0) {
        wl_error_set(reason, "slow keys rose from %.3g%% to %.3g%%", verdict->baseline,
                     verdict->candidate);
        return verdict->call == WL_CALL_WORSE ? FAILED : DOUBTFUL;
    }
    if (!wl_verdict_is_time(verdict))
        return FINE;
    const size_t figure = index / WL_STATISTIC_COUNT;
    const bool is_median = index % WL_STATISTIC_COUNT == WL_STATISTIC_MEDIAN;
    const bool in_baseline =
        wl_group_summary(pair->baseline.group, WL_WHOLE)->figures[figure].count > 0;
    if (verdict->call == WL_CALL_NO_DATA) {
        wl_error_set(reason, "%s has no data", name);
        return is_median && (in_baseline || figure == WL_FIGURE_RTT) ? FAILED : FINE;
    }
    if (verdict->call == WL_CALL_TOO_FEW && is_median) {
        wl_error_set(reason, "%s.median has too few samples to judge", name);
        return FAILED;
    }
    if (verdict->difference <= verdict->baseline * gate->percent / 100 + (double)gate->slack_ns)
        return FINE;
    char before[WL_TIME_TEXT_SIZE];
    char after[WL_TIME_TEXT_SIZE];
    wl_error_set(reason, "%s.%s rose from %s to %s", name, wl_statistic_name(verdict->statistic),
                 wl_time_text(verdict->baseline, before), wl_time_text(verdict->candidate, after));
    if (verdict->baseline > 0)
        wl_text_append(reason->text, sizeof reason->text, " (+%.1f%%)",
                       100 * verdict->difference / verdict->baseline);
    const bool shown = verdict->call == WL_CALL_TOO_FEW ? tail_is_clearly_worse(pair, figure)
                                                        : verdict->call == WL_CALL_WORSE;
    if (shown)
        return FAILED;
    const bool heavier_tail =
        !is_median && wl_tail_is_heavier(pair->baseline.group, pair->candidate.group,
                                         (enum wl_figure)figure, gate->percent, gate->slack_ns);
    return heavier_tail ? FAILED : DOUBTFUL;
}

enum wl_status wl_regression_apply(const struct wl_regression_gate *gate,
                                   const struct wl_comparison *comparison, struct wl_error *err)
{
    if (comparison->pair_count == 0)
        return wl_fail(err, WL_CHECK_FAILED, "--fail-if-slower %s: no data to compare", gate->text);
    enum wl_status status = WL_OK;
    for (size_t i = 0; i < comparison->pair_count; i++) {
        char title[400];
        wl_pair_title(comparison, &comparison->pairs[i], title, sizeof title);
        for (size_t index = 0; index < WL_VERDICTS; index++) {
            struct wl_error reason;
            struct wl_error message;
            const enum finding finding = judge(gate, &comparison->pairs[i], index, &reason);
            if (finding == FAILED) {
                wl_error_set(&message, "--fail-if-slower %s: %s in %s", gate->text, reason.text,
                             title);
                wl_checks_fail(&status, err, &message);
            } else if (finding == DOUBTFUL) {
                wl_say("note: %s in %s, but it takes more samples to tell from chance", reason.text,
                       title);
            }
        }
    }
    return status;
}
