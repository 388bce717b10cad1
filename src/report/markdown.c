/* The evidence page: what was measured, how, what came out, and what does not follow from it. */
#include <math.h>
#include <string.h>

#include "words.h"

void wl_put_page_conclusion(struct wl_doc *doc, const struct wl_model *model)
{
    size_t segment = WL_NO_SEGMENT;
    const size_t count = wl_measured_segments(model, &segment);
    if (count == 1)
        wl_put_conclusion(doc, model, segment, WL_FINDINGS_MAX);
    if (count <= 1)
        return;
    wl_put_best_setting(doc, model);
    wl_put_segments(doc, model);
}

void wl_put_environment(struct wl_doc *doc, const struct wl_model *model)
{
    static const char *const shown_elsewhere[] = {"format", "command", "started_unix_ns",
                                                  WL_META_SELECTION};
    static const struct wl_column columns[] = {{"Setting", -1}, {"Value", -1}};
    wl_doc_text(doc, WL_DOC_SECTION, "Environment");
    const struct wl_note *note = NULL;
    for (size_t i = 0; (note = wl_model_meta_at(model, i)) != NULL; i++) {
        bool shown = note->value[0] != '\0';
        for (size_t k = 0; k < WL_COUNT(shown_elsewhere); k++)
            shown &= strcmp(note->name, shown_elsewhere[k]) != 0;
        if (!shown)
            continue;
        if (doc->last != WL_DOC_TABLE)
            wl_doc_table(doc, "", columns, WL_COUNT(columns));
        wl_cell(doc, note->name);
        wl_cell(doc, note->value);
    }
    if (doc->last != WL_DOC_TABLE)
        wl_doc_text(doc, WL_DOC_PARAGRAPH, "The session records no settings.");
}

static void put_counts(struct wl_doc *doc, const struct wl_model *model)
{
    static const struct wl_column columns[] = {
        {"Segment", -1}, {"Workload", -1}, {"Warm-up", 1},      {"Sent", 1},
        {"Timed", 1},    {"Lost", 1},      {"Median bytes", 1}, {"Wire", 1}};
    wl_doc_text(doc, WL_DOC_SECTION, "Warm-up and counts");
    wl_doc_text(doc, WL_DOC_PARAGRAPH, "Warm-up keys are in no figure.");
    wl_doc_table(doc, "", columns, WL_COUNT(columns));
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
        double wire_percent = 0;
        const bool has_wire = wl_counts_wire_percent(&summary->counts, &wire_percent);
        wl_cell(doc, wl_label_or_none(wl_group_label(group)));
        wl_cell(doc, wl_workload_name(wl_group_workload(group)));
        wl_count_cell(doc, summary->counts.warmup);
        wl_count_cell(doc, summary->counts.sent);
        const uint64_t answered = summary->figures[WL_FIGURE_RTT].count;
        const uint64_t shown = summary->figures[WL_FIGURE_VISIBLE].count;
        wl_count_cell(doc, answered > shown ? answered : shown);
        wl_count_cell(doc, summary->counts.status[WL_OUTCOME_LOST]);
        wl_cell_if(doc, summary->has_median_bytes, wl_phrase("%.10g", summary->median_bytes));
        wl_cell_if(doc, has_wire, wl_percent_phrase(wire_percent));
    }
}

static void put_timings(struct wl_doc *doc, const struct wl_model *model)
{
    static const struct wl_column columns[] = {
        {"Segment", -1},         {"Workload", -1}, {"Figure", -1}, {"Median", 1},
        {"Its 95% interval", 1}, {"p95", 1},       {"Max", 1}};
    wl_doc_text(doc, WL_DOC_SECTION, "Timings");
    wl_doc_text(doc, WL_DOC_PARAGRAPH,
                "From the write of a key to the first byte of the response (rtt), to the byte "
                "that shows the key (visible), and to the last byte (settle). Keys on a schedule "
                "count from when they were due.");
    wl_doc_table(doc, "", columns, WL_COUNT(columns));
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
            const struct wl_stats *stats = &wl_group_summary(group, WL_WHOLE)->figures[figure];
            if (stats->count == 0)
                continue;
            const struct wl_phrase interval = wl_phrase(
                "%s to %s", wl_time_phrase(fmin(stats->median.low_ns, stats->median.ns)).text,
                wl_time_phrase(fmax(stats->median.high_ns, stats->median.ns)).text);
            wl_cell(doc, wl_label_or_none(wl_group_label(group)));
            wl_cell(doc, wl_workload_name(wl_group_workload(group)));
            wl_cell(doc, wl_figure_name(figure));
            wl_cell(doc, wl_time_phrase(stats->median.ns).text);
            wl_cell(doc, stats->median.bounded ? interval.text : "too few samples");
            wl_cell(doc, wl_time_phrase(stats->p95.ns).text);
            wl_cell(doc, wl_time_phrase((double)stats->max_ns).text);
        }
    }
}

static void put_limits(struct wl_doc *doc, const struct wl_model *model)
{
    static const char *const limits[] = {
        ("They are not finger-to-photon times. They start at the host's write and end at its read, "
         "so the keyboard and the display are outside them, and the host's driver and any adapter "
         "are inside."),
        ("They are round trips. With no clock on the board, nothing here is a measured one-way "
         "time; wire times are worked out from the baud rate."),
        "They are no bound on the worst case. A stall that is rare enough is in no sample.",
        ("They hold for these workloads and settings. An interval covers chance within this run, "
         "not drift between runs."),
    };
    wl_doc_text(doc, WL_DOC_SECTION, "What these figures do not claim");
    for (size_t i = 0; i < WL_COUNT(limits); i++)
        wl_doc_text(doc, WL_DOC_ITEM, limits[i]);
    if (wl_model_is_simulated(model))
        wl_doc_text(doc, WL_DOC_ITEM, "They say nothing about any real board.");
}

static void put_reproduction(struct wl_doc *doc, const struct wl_model *model)
{
    const char *command = wl_model_meta(model, "command");
    const bool has_command = command != NULL && *command != '\0';
    wl_doc_text(doc, WL_DOC_SECTION, "Repeating the run");
    wl_doc_text(doc, WL_DOC_PARAGRAPH,
                has_command ? "The session records this command:"
                            : "The session does not record its command.");
    if (has_command)
        wl_doc_text(doc, WL_DOC_CODE, command);
    fprintf(wl_doc_raw(doc),
            doc->form == WL_FORM_HTML ? "<p>%s <code>%s</code>.</p>\n" : "%s `%s`.\n",
            "To send the same keys with the same timing, give the session file to",
            "wirelag run TARGET --like FILE");
}

/* One segment has them in the page's conclusion. */
static void put_findings(struct wl_doc *doc, const struct wl_model *model)
{
    size_t last = WL_NO_SEGMENT;
    if (wl_measured_segments(model, &last) < 2)
        return;
    wl_doc_text(doc, WL_DOC_SECTION, "Findings");
    for (size_t segment = 0; segment <= last; segment++) {
        if (wl_leading_group(model, segment) == NULL)
            continue;
        wl_doc_text(doc, WL_DOC_TITLE, wl_label_or_none(wl_model_segment_label(model, segment)));
        wl_put_conclusion(doc, model, segment, WL_FINDINGS_MAX);
    }
}

void wl_put_evidence(struct wl_doc *doc, const struct wl_model *model)
{
    put_findings(doc, model);
    put_counts(doc, model);
    put_timings(doc, model);
    wl_doc_text(doc, WL_DOC_SECTION, "Notes");
    wl_put_incidents(doc, model, NULL);
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        wl_doc_text(doc, WL_DOC_TITLE, wl_group_title(group).text);
        wl_doc_put(doc, WL_DOC_ITEM, "%s.",
                   wl_traffic_phrase(wl_group_summary(group, WL_WHOLE)).text);
        wl_put_details(doc, group);
    }
    wl_put_predictions(doc, model);
    put_limits(doc, model);
    put_reproduction(doc, model);
}

enum wl_status wl_report_markdown(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    if (wl_model_refine(model, err) != WL_OK)
        return WL_ERR_FILE;
    struct wl_doc doc = {out, .form = WL_FORM_MARKDOWN};
    fputs("# Keystroke latency\n", wl_doc_raw(&doc));
    wl_put_caveats(&doc, model);
    wl_put_page_conclusion(&doc, model);
    wl_put_phrases(&doc, model);
    wl_put_environment(&doc, model);
    wl_put_evidence(&doc, model);
    return wl_finish_output(out, err);
}
