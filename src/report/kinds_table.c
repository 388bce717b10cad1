/* The kinds of key as one table, in place of a block each. */
#include "wirelag/diagnosis/kinds_table.h"
#include "wirelag/diagnosis/sentences.h"
#include "words.h"

bool wl_is_in_a_table(const struct wl_model *model, const struct wl_group *group)
{
    return wl_workload_is_kind(wl_group_workload(group)) &&
           wl_model_kinds(model, wl_group_segment(group)).count > 0;
}

static void put_table(struct wl_doc *doc, const struct wl_kinds *kinds)
{
    struct wl_column columns[WL_KIND_COLUMNS];
    for (enum wl_kind_column column = 0; column < WL_KIND_COLUMNS; column++)
        columns[column] =
            (struct wl_column){wl_kind_headings[column].text, wl_kind_headings[column].width};
    columns[WL_KIND_NAME].width = -kinds->name_columns;
    columns[WL_KIND_NOT_OK].width = -1;
    wl_doc_table(doc, "  ", columns, WL_KIND_COLUMNS);
    for (size_t i = 0; i < kinds->count; i++) {
        for (enum wl_kind_column column = 0; column < WL_KIND_COLUMNS; column++) {
            const struct wl_phrase cell = wl_kind_cell(kinds->groups[i], column, wl_time_phrase);
            wl_cell_if(doc, cell.text[0] != '\0', cell);
        }
    }
}

static void put_about_kind(struct wl_doc *doc, const struct wl_group *group, struct wl_phrase text)
{
    if (text.text[0] != '\0')
        wl_doc_put(doc, WL_DOC_PARAGRAPH, "%s: %s", wl_workload_name(wl_group_workload(group)),
                   text.text);
}

/* What the table has no room for. Unasked output is the board's, so the worst kind speaks for all.
 */
static void put_mishaps(struct wl_doc *doc, const struct wl_kinds *kinds)
{
    for (size_t i = 0; i < kinds->count; i++) {
        const struct wl_group *group = kinds->groups[i];
        const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
        put_about_kind(doc, group, wl_stalls_phrase(&summary->stalls));
        for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
            if (wl_outcome_is_left_out(outcome))
                put_about_kind(doc, group, wl_status_phrase(&summary->counts, outcome));
        if (i == 0)
            put_about_kind(doc, group, wl_background_phrase(&summary->counts));
    }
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
        const bool waits = wl_split_waits_for_frame(split);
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
        put_table(doc, &kinds);
        wl_doc_text(doc, WL_DOC_PARAGRAPH, wl_worst_kind_phrase(&kinds).text);
        if (doc->form != WL_FORM_TEXT) /* the evidence page has the rest for every kind */
            continue;
        put_mishaps(doc, &kinds);
        put_diagnosis(doc, model, &kinds);
    }
}

static bool stays_on_one_line(enum wl_workload workload)
{
    static const bool stays[WL_WORKLOAD_COUNT] = {
        [WL_WORKLOAD_TYPING] = true,    [WL_WORKLOAD_ERASE] = true,
        [WL_WORKLOAD_IDLE] = true,      [WL_WORKLOAD_REPEAT] = true,
        [WL_WORKLOAD_BURST] = true,     [WL_WORKLOAD_PASTE] = true,
        [WL_WORKLOAD_IGNORED] = true,   [WL_WORKLOAD_MODES] = true,
        [WL_WORKLOAD_LINE_END] = true,  [WL_WORKLOAD_LINE_MIDDLE] = true,
        [WL_WORKLOAD_LONG_LINE] = true,
    };
    return stays[workload];
}

/* Without a screen there is no visible time, and `edit` cannot run. */
void wl_put_untried(struct wl_doc *doc, const struct wl_model *model)
{
    bool any_visible = false;
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        if (!stays_on_one_line(wl_group_workload(group)) || wl_is_in_a_table(model, group))
            return;
        any_visible |= wl_group_summary(group, WL_WHOLE)->figures[WL_FIGURE_VISIBLE].count > 0;
    }
    if (any_visible && wl_model_meta(model, WL_META_SELECTION) == NULL)
        wl_doc_text(doc, WL_DOC_PARAGRAPH,
                    "Not tried: Enter, scrolling and paging. --workload edit times those.");
}
