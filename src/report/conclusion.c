/* What every report opens with: how the editor feels, and what to fix first. */
#include <inttypes.h>
#include <math.h>

#include "json_values.h"
#include "wirelag/diagnosis/sentences.h"
#include "wirelag/stats/phrases.h"
#include "words.h"

static const struct wl_summary *summary_of(const struct wl_group *group)
{
    return wl_group_summary(group, WL_WHOLE);
}

/* What the typist waits for. */
static enum wl_figure felt_figure(const struct wl_summary *summary)
{
    return summary->figures[WL_FIGURE_VISIBLE].count > 0 ? WL_FIGURE_VISIBLE : WL_FIGURE_RTT;
}

/* Real use speaks for a segment, and failing that its slowest keys do. */
static double claim_to_lead(const struct wl_group *group)
{
    const struct wl_summary *summary = summary_of(group);
    const struct wl_stats *stats = &summary->figures[wl_summary_last_figure(summary)];
    if (stats->count == 0)
        return summary->counts.sent > 0 ? -1 : -2;
    return wl_group_workload(group) == WL_WORKLOAD_MIXED ? INFINITY : stats->median.ns;
}

const struct wl_group *wl_leading_group(const struct wl_model *model, size_t segment)
{
    const struct wl_group *leader = NULL;
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++) {
        const struct wl_group *group = wl_model_group(model, segment, workload);
        if (group != NULL && (leader == NULL || claim_to_lead(group) > claim_to_lead(leader)))
            leader = group;
    }
    return leader;
}

size_t wl_measured_segments(const struct wl_model *model, size_t *last)
{
    size_t count = 0;
    *last = WL_NO_SEGMENT;
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        count += wl_group_segment(group) != *last;
        *last = wl_group_segment(group);
    }
    return count;
}

static struct wl_phrase feel_phrase(const struct wl_model *model, size_t segment)
{
    const struct wl_group *group = wl_leading_group(model, segment);
    const struct wl_summary *summary = summary_of(group);
    const enum wl_figure figure = felt_figure(summary);
    const struct wl_stats *stats = &summary->figures[figure];
    if (wl_is_in_a_table(model, group)) {
        const struct wl_kinds kinds = wl_model_kinds(model, segment);
        return wl_worst_kind_phrase(&kinds);
    }
    if (stats->count == 0)
        return wl_phrase("No key was timed.");
    if (wl_workload_has_phrases(wl_group_workload(group)) && figure == WL_FIGURE_VISIBLE)
        return wl_phrases_headline(group);
    struct wl_phrase text =
        wl_phrase("Keys %s in %s, and 19 in 20 within %s.",
                  figure == WL_FIGURE_VISIBLE ? "show" : "are answered",
                  wl_time_phrase(stats->median.ns).text, wl_time_phrase(stats->p95.ns).text);
    char slow[WL_SENTENCE_SIZE];
    if (summary->counts.slow > 0)
        wl_phrase_add(&text, " %s.", wl_slow_text(summary, slow));
    return text;
}

void wl_put_segment_findings(struct wl_doc *doc, const struct wl_model *model, size_t segment,
                             size_t in_full)
{
    struct wl_findings findings;
    wl_segment_findings(model, segment, &findings);
    if (findings.count == 0 && summary_of(wl_leading_group(model, segment))->counts.sent > 0)
        wl_doc_text(doc, WL_DOC_ITEM, wl_no_findings_phrase(model, segment).text);
    for (size_t i = 0; i < findings.count; i++) {
        const struct wl_finding *finding = &findings.items[i];
        const char *cause = wl_finding_cause_name(finding->cause);
        if (i < in_full)
            wl_doc_put(doc, WL_DOC_ITEM, "%s: %.600s", cause, finding->text.text);
        else
            wl_doc_put(doc, WL_DOC_ITEM, "%s: %s.", cause, finding->headline);
    }
}

void wl_put_conclusion(struct wl_doc *doc, const struct wl_model *model, size_t segment,
                       size_t in_full)
{
    if (summary_of(wl_leading_group(model, segment))->counts.sent > 0)
        wl_doc_text(doc, WL_DOC_PARAGRAPH, feel_phrase(model, segment).text);
    wl_put_segment_findings(doc, model, segment, in_full);
}

static struct wl_phrase first_finding(const struct wl_model *model, size_t segment)
{
    struct wl_findings findings;
    wl_segment_findings(model, segment, &findings);
    const struct wl_finding *first = findings.items;
    if (findings.count == 0)
        return wl_phrase("-");
    return wl_phrase("%s, %s", wl_finding_cause_name(first->cause),
                     wl_finding_loses_input(first) ? wl_count_words(first->count, "key").text
                                                   : wl_time_phrase(first->cost_ns).text);
}

void wl_put_segments(struct wl_doc *doc, const struct wl_model *model)
{
    struct wl_column columns[] = {{"segment", -7}, {"workload", -8}, {"keys", 5},
                                  {"median", 8},   {"p95", 8},       {"fix first", -1}};
    for (size_t segment = 0; segment < wl_model_segment_count(model); segment++) {
        const struct wl_group *group = wl_leading_group(model, segment);
        if (group == NULL)
            continue;
        wl_column_fit(&columns[0], wl_label_or_none(wl_group_label(group)));
        wl_column_fit(&columns[1], wl_workload_name(wl_group_workload(group)));
    }
    wl_doc_text(doc, WL_DOC_PARAGRAPH, "How soon keys show, in each segment:");
    wl_doc_table(doc, "  ", columns, WL_COUNT(columns));
    for (size_t segment = 0; segment < wl_model_segment_count(model); segment++) {
        const struct wl_group *group = wl_leading_group(model, segment);
        if (group == NULL)
            continue;
        const struct wl_summary *summary = summary_of(group);
        const struct wl_stats *stats = &summary->figures[felt_figure(summary)];
        wl_cell(doc, wl_label_or_none(wl_group_label(group)));
        wl_cell(doc, wl_workload_name(wl_group_workload(group)));
        wl_count_cell(doc, summary->counts.sent);
        wl_cell_if(doc, stats->count > 0, wl_time_phrase(stats->median.ns));
        wl_cell_if(doc, stats->count > 0, wl_time_phrase(stats->p95.ns));
        wl_cell(doc, first_finding(model, segment).text);
    }
}

static json_t *finding_json(const struct wl_finding *finding)
{
    return WL_OBJECT({"cause", json_string(wl_finding_cause_name(finding->cause))},
                     {"label", wl_json_text(finding->label)},
                     {"workload", json_string(wl_workload_name(finding->workload))},
                     {"cost_us", wl_json_if(!wl_finding_loses_input(finding),
                                            wl_json_us(round(finding->cost_ns)))},
                     {"text", wl_json_text(finding->text.text)});
}

json_t *wl_findings_json(const struct wl_findings *findings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < findings->count; i++)
        list = wl_json_append(list, finding_json(&findings->items[i]));
    return list;
}
