/* A comparison as a document or as JSON. */
#include <inttypes.h>
#include <math.h>

#include "json_values.h"
#include "wirelag/stats/causes.h"
#include "words.h"

static const struct wl_summary *summary_of(const struct wl_side *side)
{
    return wl_group_summary(side->group, WL_WHOLE);
}

/* A figure that neither side has, such as visible under the raw profile, gets no key in JSON. */
static bool is_measured(const struct wl_pair *pair, const struct wl_verdict *verdict)
{
    if (!wl_verdict_is_time(verdict))
        return verdict->subject == WL_SUBJECT_LOST || verdict->call != WL_CALL_NO_DATA;
    return summary_of(&pair->baseline)->figures[verdict->subject].count > 0 ||
           summary_of(&pair->candidate)->figures[verdict->subject].count > 0;
}

static bool has_a_row(const struct wl_verdict *verdict)
{
    return verdict->call != WL_CALL_NO_DATA && (verdict->baseline > 0 || verdict->candidate > 0);
}

/* A slight cost falls now above and now below the line at which it is listed, so its coming or
 * going has to show in the times. Lost input, stalls and flicker move no median. */
static bool may_be_on_both_sides(const struct wl_finding *finding, const struct wl_side *side,
                                 const struct wl_side *other)
{
    if (finding->count > 0 || finding->cause == WL_FINDING_FLICKER)
        return false;
    const enum wl_figure figure = wl_summary_last_figure(summary_of(side));
    const struct wl_stats *with = &summary_of(side)->figures[figure];
    const struct wl_stats *without = &summary_of(other)->figures[figure];
    const double moved_ns =
        fmax(with->median.ns - without->median.ns, with->mean_ns - without->mean_ns);
    return moved_ns < finding->total_ns / (double)summary_of(side)->counts.sent / 2;
}

/* The findings of one side whose cause the other lacks. A side with no keys shows nothing. */
static void findings_only_in(const struct wl_side *side, const struct wl_side *other,
                             struct wl_findings *findings)
{
    struct wl_findings others;
    wl_group_findings(other->group, &others);
    wl_group_findings(other->group != NULL ? side->group : NULL, findings);
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++)
        if (wl_findings_find(&others, findings->items[i].cause) == NULL &&
            !may_be_on_both_sides(&findings->items[i], side, other))
            findings->items[kept++] = findings->items[i];
    findings->count = kept;
}

static void put_changed_findings(struct wl_doc *doc, const struct wl_pair *pair)
{
    struct wl_findings findings;
    findings_only_in(&pair->candidate, &pair->baseline, &findings);
    for (const struct wl_finding *at = findings.items; at < findings.items + findings.count; at++)
        wl_doc_put(doc, WL_DOC_ITEM, "New, %s: %.600s", wl_finding_cause_name(at->cause),
                   at->text.text);
    findings_only_in(&pair->baseline, &pair->candidate, &findings);
    for (const struct wl_finding *at = findings.items; at < findings.items + findings.count; at++)
        wl_doc_put(doc, WL_DOC_ITEM, "Gone, %s: %s.", wl_finding_cause_name(at->cause),
                   at->headline);
}

static struct wl_phrase row_name(const struct wl_pair *pair, const struct wl_verdict *verdict)
{
    char budget[WL_DURATION_TEXT_SIZE];
    if (verdict->subject == WL_SUBJECT_SLOW)
        return wl_phrase("slow (%s)",
                         wl_duration_format(summary_of(&pair->baseline)->budget_ns, budget));
    if (verdict->subject == WL_SUBJECT_LOST)
        return wl_phrase("lost");
    return wl_phrase("%s %s", wl_subject_name(verdict->subject),
                     wl_statistic_name(verdict->statistic));
}

/* A stage is judged as a figure is, so it stands in the place of one. */
static struct wl_verdict stage_verdict(const struct wl_stats *baseline,
                                       const struct wl_stats *candidate,
                                       enum wl_statistic statistic)
{
    return wl_verdict_latency(&(struct wl_summary){.figures = {*baseline}},
                              &(struct wl_summary){.figures = {*candidate}}, WL_FIGURE_RTT,
                              statistic);
}

/* A sentence for each stage whose median is shown to have moved, and one for the rest. */
static void put_stage_changes(struct wl_doc *doc, const struct wl_pair *pair)
{
    const struct wl_causes before = wl_group_causes(pair->baseline.group);
    const struct wl_causes after = wl_group_causes(pair->candidate.group);
    struct wl_phrase rest = {""};
    for (unsigned id = 0; id < WL_STAGE_NAMES && before.stage_count * after.stage_count > 0; id++) {
        const struct wl_verdict verdict =
            stage_verdict(&before.stages[id], &after.stages[id], WL_STATISTIC_MEDIAN);
        if (wl_verdict_is_shown(&verdict))
            wl_doc_put(doc, WL_DOC_PARAGRAPH,
                       "Stage %s is %s: a median of %s against %s (95%% interval %s).",
                       wl_stage_name(id), wl_verdict_name(&verdict),
                       wl_time_phrase(verdict.candidate).text,
                       wl_time_phrase(verdict.baseline).text, wl_interval_phrase(&verdict).text);
        else if (before.stages[id].count + after.stages[id].count > 0)
            wl_phrase_add(&rest, "%s%s%s", rest.text[0] != '\0' ? ", " : "", wl_stage_name(id),
                          verdict.call == WL_CALL_NO_DATA   ? " (on one side only)"
                          : verdict.call == WL_CALL_TOO_FEW ? " (too few samples)"
                                                            : "");
    }
    if (rest.text[0] != '\0')
        wl_doc_put(doc, WL_DOC_PARAGRAPH, "Stages with no difference shown: %.600s.", rest.text);
}

/* True if a row forecasts more samples. */
static bool put_pair(struct wl_doc *doc, const struct wl_comparison *comparison,
                     const struct wl_pair *pair)
{
    static const struct wl_column columns[] = {{"figure", -14},      {"baseline", 8},
                                               {"candidate", 9},     {"change", 9},
                                               {"95% interval", 17}, {"verdict", -1}};
    const struct wl_counts *before = &summary_of(&pair->baseline)->counts;
    const struct wl_counts *after = &summary_of(&pair->candidate)->counts;
    bool forecasts = false;
    wl_doc_put(doc, WL_DOC_TITLE, "%.575s: %" PRIu64 " and %" PRIu64 " keys",
               wl_pair_title(comparison, pair).text, after->sent, before->sent);
    put_changed_findings(doc, pair);
    struct wl_phrase lacking = {""};
    for (size_t index = 0; index < WL_VERDICTS; index++) {
        const struct wl_verdict verdict = wl_pair_verdict(pair, index);
        const bool is_one_sided = verdict.call == WL_CALL_NO_DATA && is_measured(pair, &verdict);
        if (is_one_sided && wl_verdict_is_time(&verdict) &&
            verdict.statistic == WL_STATISTIC_MEDIAN)
            wl_list_add(&lacking, ", ", wl_subject_name(verdict.subject));
        if (!has_a_row(&verdict))
            continue;
        if (doc->last != WL_DOC_TABLE)
            wl_doc_table(doc, "", columns, WL_COUNT(columns));
        wl_cell(doc, row_name(pair, &verdict).text);
        wl_cell(doc, wl_value_phrase(&verdict, verdict.baseline).text);
        wl_cell(doc, wl_value_phrase(&verdict, verdict.candidate).text);
        wl_cell(doc, wl_change_phrase(&verdict, verdict.difference).text);
        wl_cell(doc, wl_interval_phrase(&verdict).text);
        wl_cell(doc, wl_call_phrase(&verdict).text);
        forecasts |= verdict.more_samples > 0;
    }
    if (lacking.text[0] != '\0')
        wl_doc_put(doc, WL_DOC_PARAGRAPH, "One side has no data for %.100s.", lacking.text);
    /* Keys that are neither lost nor in the figures would otherwise not show at all. */
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
        if (wl_outcome_is_doubtful(outcome) &&
            (before->status[outcome] > 0 || after->status[outcome] > 0))
            wl_doc_put(doc, WL_DOC_PARAGRAPH,
                       "Keys marked %s: %" PRIu64 " in the baseline, %" PRIu64 " in the candidate.",
                       wl_outcome_name(outcome), before->status[outcome], after->status[outcome]);
    put_stage_changes(doc, pair);
    return forecasts;
}

void wl_put_outlooks(struct wl_doc *doc, const struct wl_comparison *comparison, const char *path)
{
    for (const struct wl_pair *pair = comparison->pairs;
         pair < comparison->pairs + comparison->pair_count; pair++) {
        const struct wl_verdict lead =
            wl_outlook_of(summary_of(&pair->baseline), summary_of(&pair->candidate)).lead;
        if (pair->candidate.path != path || lead.call == WL_CALL_NO_DATA)
            continue;
        wl_doc_put(doc, WL_DOC_PARAGRAPH, "%.300s: %s; %s from %s to %s.",
                   wl_group_title(pair->candidate.group).text, wl_verdict_name(&lead),
                   row_name(pair, &lead).text, wl_value_phrase(&lead, lead.baseline).text,
                   wl_value_phrase(&lead, lead.candidate).text);
        put_changed_findings(doc, pair);
    }
}

enum wl_status wl_put_comparison(struct wl_doc *doc, const struct wl_comparison *comparison,
                                 struct wl_error *err)
{
    const bool is_trend = comparison->source_count >= 3;
    bool forecasts = false;
    if (is_trend && wl_put_trend(doc, comparison, err) != WL_OK)
        return WL_ERR_FILE;
    for (size_t i = 0; !is_trend && i < comparison->pair_count; i++)
        forecasts |= put_pair(doc, comparison, &comparison->pairs[i]);
    if (forecasts)
        wl_doc_text(doc, WL_DOC_PARAGRAPH,
                    "\"~N more\" is about how many more samples on each side would decide a "
                    "difference of that size.");
    if (comparison->simulated)
        wl_doc_text(doc, WL_DOC_PARAGRAPH,
                    "Figures from the simulated board come from a model, not from hardware.");
    for (size_t i = 0; doc->form != WL_FORM_TEXT && i < comparison->warning_count; i++)
        wl_doc_put(doc, WL_DOC_PARAGRAPH, "Warning: %s.", comparison->warnings[i].text);
    return WL_OK;
}

enum wl_status wl_comparison_write(FILE *out, const struct wl_comparison *comparison, bool markdown,
                                   struct wl_error *err)
{
    struct wl_doc doc = {out, .form = markdown ? WL_FORM_MARKDOWN : WL_FORM_TEXT};
    return wl_put_comparison(&doc, comparison, err) == WL_OK ? wl_finish_output(out, err)
                                                             : WL_ERR_FILE;
}

static json_t *verdict_json(struct wl_verdict verdict)
{
    json_t *(*number)(double) = wl_verdict_is_time(&verdict) ? wl_json_us : wl_json_number;
    const bool has_interval = verdict.call != WL_CALL_TOO_FEW;
    if (verdict.call == WL_CALL_NO_DATA)
        return json_pack("{ss}", "verdict", wl_verdict_name(&verdict));
    return WL_OBJECT(
        {"verdict", json_string(wl_verdict_name(&verdict))}, {"baseline", number(verdict.baseline)},
        {"candidate", number(verdict.candidate)}, {"difference", number(verdict.difference)},
        {"low", wl_json_if(has_interval, number(verdict.low))},
        {"high", wl_json_if(has_interval, number(verdict.high))},
        {"more_samples",
         wl_json_if(verdict.more_samples > 0, wl_json_count(verdict.more_samples))});
}

static json_t *side_json(const struct wl_side *side)
{
    const struct wl_counts *counts = &summary_of(side)->counts;
    return WL_OBJECT(
        {"file", wl_json_text(side->path)},
        {"label", side->group != NULL ? wl_json_text(wl_group_label(side->group)) : json_null()},
        {"sent", wl_json_count(counts->sent)}, {"status", wl_json_statuses(counts)});
}

static json_t *stages_json(const struct wl_pair *pair)
{
    const struct wl_causes before = wl_group_causes(pair->baseline.group);
    const struct wl_causes after = wl_group_causes(pair->candidate.group);
    json_t *stages = json_object();
    for (unsigned id = 0; id < WL_STAGE_NAMES; id++) {
        const struct wl_stats *a = &before.stages[id];
        const struct wl_stats *b = &after.stages[id];
        if (a->count + b->count > 0)
            stages = wl_json_with(
                stages, wl_stage_name(id),
                WL_OBJECT({"median", verdict_json(stage_verdict(a, b, WL_STATISTIC_MEDIAN))},
                          {"p95", verdict_json(stage_verdict(a, b, WL_STATISTIC_P95))}));
    }
    return wl_json_if(before.stage_count + after.stage_count > 0, stages);
}

static json_t *pair_json(const struct wl_pair *pair)
{
    json_t *object = json_pack("{so so ss}", "baseline", side_json(&pair->baseline), "candidate",
                               side_json(&pair->candidate), "workload",
                               wl_workload_name(wl_group_workload(pair->baseline.group)));
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const struct wl_verdict median =
            wl_pair_verdict(pair, wl_verdict_index(figure, WL_STATISTIC_MEDIAN));
        const struct wl_verdict p95 =
            wl_pair_verdict(pair, wl_verdict_index(figure, WL_STATISTIC_P95));
        if (is_measured(pair, &median))
            object = wl_json_with(
                object, wl_phrase("%s_us", wl_subject_name(median.subject)).text,
                json_pack("{so so}", "median", verdict_json(median), "p95", verdict_json(p95)));
    }
    static const char *const keys[] = {"lost_percent", "slow_percent", "median_bytes"};
    for (size_t i = 0; i < WL_COUNT(keys); i++) {
        const struct wl_verdict verdict = wl_pair_verdict(pair, WL_TIME_VERDICTS + i);
        if (is_measured(pair, &verdict))
            object = wl_json_with(object, keys[i], verdict_json(verdict));
    }
    struct wl_findings findings;
    findings_only_in(&pair->candidate, &pair->baseline, &findings);
    object = wl_json_with(object, "findings_new", wl_findings_json(&findings));
    findings_only_in(&pair->baseline, &pair->candidate, &findings);
    object = wl_json_with(object, "findings_gone", wl_findings_json(&findings));
    return wl_json_with(object, "stages_us", stages_json(pair));
}

json_t *wl_comparison_json(const struct wl_comparison *comparison)
{
    json_t *pairs = json_array();
    json_t *warnings = json_array();
    for (size_t i = 0; i < comparison->pair_count; i++)
        pairs = wl_json_append(pairs, pair_json(&comparison->pairs[i]));
    for (size_t i = 0; i < comparison->warning_count; i++)
        warnings = wl_json_append(warnings, wl_json_text(comparison->warnings[i].text));
    return json_pack("{so sb so}", "comparisons", pairs, "simulated", comparison->simulated,
                     "warnings", warnings);
}
