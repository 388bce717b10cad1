/* The kinds of key as one table, in place of a block each. */
#include <inttypes.h>

#include "wirelag/diagnosis/sentences.h"
#include "words.h"

bool wl_is_in_a_table(const struct wl_model *model, const struct wl_group *group)
{
    return wl_workload_is_kind(wl_group_workload(group)) &&
           wl_model_kinds(model, wl_model_find_segment(model, wl_group_label(group))).count > 0;
}

static void put_kind(struct wl_doc *doc, const struct wl_group *group)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    wl_cell(doc, wl_workload_name(wl_group_workload(group)));
    wl_count_cell(doc, summary->counts.sent);
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
        wl_cell_if(doc, summary->figures[figure].count > 0,
                   wl_time_phrase(summary->figures[figure].median.ns));
    wl_cell_if(doc, summary->has_median_bytes, wl_phrase("%.0f", summary->median_bytes));
    wl_cell_if(doc, wl_summary_knows_slow(summary), wl_phrase("%" PRIu64, summary->counts.slow));
    wl_cell(doc, wl_not_ok_phrase(&summary->counts).text);
}

/* The limit of the worst kind, and of the worst that mostly waits for a frame. The frame clock is
 * the board's, so one kind that shows it speaks for all. */
static void put_diagnosis(struct wl_doc *doc, const struct wl_model *model,
                          const struct wl_kinds *kinds)
{
    struct wl_pacing pacing = {0};
    for (size_t i = 0, waiting = 0; i < kinds->count; i++) {
        const struct wl_summary *summary = wl_group_summary(kinds->groups[i], WL_WHOLE);
        const struct wl_split *split = &summary->split;
        const bool waits = !split->link_is_limit && split->frame_wait_ns > split->work_ns;
        char text[WL_SENTENCE_SIZE];
        if ((waits && waiting++ == 0) || (i == 0 && split->found))
            wl_doc_put(doc, WL_DOC_PARAGRAPH, "%s: %s",
                       wl_workload_name(wl_group_workload(kinds->groups[i])),
                       wl_split_text(split, text));
        if (summary->pacing.period_ns > 0 && pacing.kind == WL_PACING_UNKNOWN)
            pacing = summary->pacing;
    }
    if (pacing.period_ns > 0)
        wl_doc_text(doc, WL_DOC_PARAGRAPH, wl_pacing_text(&pacing).text);
    wl_put_kind_causes(doc, model, kinds);
    for (size_t i = 0; wl_model_meta(model, "what_if") != NULL && i < kinds->count; i++) {
        wl_doc_put(doc, WL_DOC_TITLE, "%s:", wl_workload_name(wl_group_workload(kinds->groups[i])));
        wl_put_prediction(doc, model, kinds->groups[i]);
    }
}

void wl_put_kinds(struct wl_doc *doc, const struct wl_model *model)
{
    for (size_t segment = 0, tables = 0; segment < wl_model_segment_count(model); segment++) {
        const struct wl_kinds kinds = wl_model_kinds(model, segment);
        const char *label = wl_model_segment_label(model, segment);
        char budget[WL_DURATION_TEXT_SIZE];
        if (kinds.count == 0)
            continue;
        if (tables++ == 0 && doc->form != WL_FORM_TEXT)
            wl_doc_text(doc, WL_DOC_SECTION, "Kinds of key");
        struct wl_phrase title =
            wl_phrase("%.256s%smedians by kind of key", label, *label != '\0' ? ": " : "");
        if (wl_model_budget_ns(model) != WL_NO_TIME)
            wl_phrase_add(&title, "; a slow key takes over %s to settle",
                          wl_duration_format(wl_model_budget_ns(model), budget));
        wl_doc_text(doc, WL_DOC_PARAGRAPH, title.text);
        const struct wl_column columns[] = {{"kind", -kinds.name_columns},
                                            {"n", 4},
                                            {"rtt", 9},
                                            {"visible", 9},
                                            {"settle", 9},
                                            {"bytes", 6},
                                            {"slow", 5},
                                            {"not ok", -1}};
        wl_doc_table(doc, "  ", columns, WL_COUNT(columns));
        for (size_t i = 0; i < kinds.count; i++)
            put_kind(doc, kinds.groups[i]);
        wl_doc_text(doc, WL_DOC_PARAGRAPH, wl_worst_kind_phrase(&kinds).text);
        if (doc->form == WL_FORM_TEXT) /* the evidence page has these for every kind */
            put_diagnosis(doc, model, &kinds);
    }
}

/* Without a screen there is no visible time, and `edit` cannot run. */
void wl_put_untried(struct wl_doc *doc, const struct wl_model *model)
{
    bool any_visible = false;
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        if (wl_group_workload(group) > WL_WORKLOAD_LONG_LINE || wl_is_in_a_table(model, group))
            return;
        any_visible |= wl_group_summary(group, WL_WHOLE)->figures[WL_FIGURE_VISIBLE].count > 0;
    }
    if (any_visible && wl_model_meta(model, WL_META_SELECTION) == NULL)
        wl_doc_text(doc, WL_DOC_PARAGRAPH,
                    "Not tried: Enter, scrolling and paging. --workload edit times those.");
}
