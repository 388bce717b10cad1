/* The readable summary. One segment fits a terminal, conclusion first; several get a line each. */
#include <stdlib.h>

#include "wirelag/diagnosis/sentences.h"
#include "wirelag/spark/spark.h"
#include "wirelag/stats/phrases.h"
#include "words.h"

enum { TERMINAL_LINES = 24 };

static void put_statistics(struct wl_doc *doc, const struct wl_summary *summary)
{
    struct wl_column columns[1 + WL_STATISTIC_COUNT] = {{"", -7}};
    for (enum wl_statistic statistic = 0; statistic < WL_STATISTIC_COUNT; statistic++)
        columns[1 + statistic] = (struct wl_column){wl_statistic_name(statistic), 9};
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const struct wl_stats *stats = &summary->figures[figure];
        if (stats->count == 0)
            continue;
        if (doc->last != WL_DOC_TABLE)
            wl_doc_table(doc, "  ", columns, WL_COUNT(columns));
        wl_cell(doc, wl_figure_name(figure));
        for (enum wl_statistic statistic = 0; statistic < WL_STATISTIC_COUNT; statistic++)
            wl_cell(doc, wl_time_phrase(wl_stats_ns(stats, statistic)).text);
    }
}

static void put_group(struct wl_doc *doc, const struct wl_group *group, bool in_detail)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    const bool has_phrases = wl_workload_has_phrases(wl_group_workload(group));
    wl_doc_put(doc, WL_DOC_TITLE, "%s: %s", wl_group_title(group).text,
               wl_traffic_phrase(summary).text);
    if (in_detail || !has_phrases)
        put_statistics(doc, summary);
    if (in_detail && doc->last == WL_DOC_TABLE)
        wl_put_bars(wl_doc_raw(doc), group);
    if (has_phrases)
        wl_put_key_kinds(doc, group);
    if (in_detail)
        wl_put_details(doc, group);
    else
        wl_put_notes(doc, group);
}

static size_t group_count(const struct wl_model *model)
{
    size_t count = 0;
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));)
        count++;
    return count;
}

static bool shows_detail(const struct wl_model *model)
{
    return wl_model_meta(model, WL_META_SELECTION) != NULL && group_count(model) == 1;
}

static void put_figures(struct wl_doc *doc, const struct wl_model *model, size_t segment)
{
    const struct wl_group *first = wl_model_next_group(model, NULL);
    if (group_count(model) == 1) {
        put_group(doc, first, shows_detail(model));
        return;
    }
    struct wl_kinds rows = wl_model_kinds(model, segment);
    for (const struct wl_group *group = first; group != NULL;
         group = wl_model_next_group(model, group))
        if (!wl_is_in_a_table(model, group))
            rows.groups[rows.count++] = group;
    wl_put_workloads(doc, &rows);
}

static void put_head(struct wl_doc *doc, const struct wl_model *model)
{
    const char *target = wl_model_meta(model, "target");
    const char *profile = wl_model_meta(model, "profile");
    const char *started = wl_model_meta(model, "started");
    if (target != NULL)
        wl_doc_put(doc, WL_DOC_CAVEAT, "Target: %.300s%s%.200s%s%.40s", target,
                   profile ? ", profile " : "", profile ? profile : "", started ? ", " : "",
                   started ? started : "");
    wl_put_caveats(doc, model);
}

static void put_foot(struct wl_doc *doc, const struct wl_model *model)
{
    wl_put_untried(doc, model);
    /* A lone group's notes already count the keys that this machine delayed. */
    wl_put_incidents(doc, model, group_count(model) == 1 ? "host" : NULL);
    if (wl_spark_run_count(wl_model_spark(model)) > 0)
        wl_doc_text(doc, WL_DOC_REMARK, "It has SPARK profiler results; see 'wirelag spark FILE'.");
}

static void put_summary(FILE *out, const struct wl_model *model, size_t findings_in_full)
{
    struct wl_doc doc = {out, .form = WL_FORM_TEXT};
    size_t segment = WL_NO_SEGMENT;
    const size_t segments = wl_measured_segments(model, &segment);
    put_head(&doc, model);
    if (segments == 0) {
        wl_doc_text(&doc, WL_DOC_PARAGRAPH, "No samples.");
    } else if (segments == 1) {
        wl_put_conclusion(&doc, model, segment, findings_in_full);
        put_figures(&doc, model, segment);
    } else {
        wl_put_segments(&doc, model);
        wl_doc_text(&doc, WL_DOC_REMARK, "For one in full: wirelag report FILE --segment LABEL");
    }
    put_foot(&doc, model);
}

/* Without memory to try it out, it is taken to fit. */
static bool fits_a_terminal(const struct wl_model *model, size_t findings_in_full)
{
    char *text = NULL;
    size_t len = 0;
    FILE *out = open_memstream(&text, &len);
    if (out == NULL)
        return true;
    put_summary(out, model, findings_in_full);
    fclose(out);
    size_t lines = 0;
    for (size_t i = 0; i < len; i++)
        lines += text[i] == '\n';
    free(text);
    return lines <= TERMINAL_LINES;
}

/* The lesser findings give way to their headlines. */
static size_t findings_that_fit(const struct wl_model *model)
{
    size_t segment = WL_NO_SEGMENT;
    if (wl_measured_segments(model, &segment) != 1 || shows_detail(model))
        return WL_FINDINGS_MAX;
    struct wl_findings findings;
    wl_segment_findings(model, segment, &findings);
    size_t in_full = findings.count;
    while (in_full > 1 && !fits_a_terminal(model, in_full))
        in_full--;
    return in_full;
}

enum wl_status wl_report_text(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    if (wl_model_refine(model, err) != WL_OK)
        return WL_ERR_FILE;
    put_summary(out, model, findings_that_fit(model));
    wl_put_predictions(&(struct wl_doc){out, .last = WL_DOC_RAW}, model);
    return wl_finish_output(out, err);
}
