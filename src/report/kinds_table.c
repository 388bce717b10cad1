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
    columns[WL_KIND_NOT_OK].width = -1;
    bool all_ok = true;
    for (size_t i = 0; i < kinds->count; i++) {
        const struct wl_counts *counts = &wl_group_summary(kinds->groups[i], WL_WHOLE)->counts;
        wl_column_fit(&columns[WL_KIND_NAME],
                      wl_workload_name(wl_group_workload(kinds->groups[i])));
        all_ok &= counts->status[WL_OUTCOME_OK] == counts->sent;
    }
    const enum wl_kind_column column_count = all_ok ? WL_KIND_NOT_OK : WL_KIND_COLUMNS;
    wl_doc_table(doc, "  ", columns, column_count);
    for (size_t i = 0; i < kinds->count; i++) {
        for (enum wl_kind_column column = 0; column < column_count; column++) {
            const struct wl_phrase cell = wl_kind_cell(kinds->groups[i], column, wl_time_phrase);
            wl_cell_if(doc, cell.text[0] != '\0', cell);
        }
    }
}

/* The frame clock is the board's, so one workload that shows it speaks for all. */
void wl_put_workloads(struct wl_doc *doc, const struct wl_kinds *rows)
{
    put_table(doc, rows);
    struct wl_pacing pacing = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const struct wl_summary *summary = wl_group_summary(rows->groups[i], WL_WHOLE);
        if (summary->pacing.period_ns > 0 && pacing.kind == WL_PACING_UNKNOWN)
            pacing = summary->pacing;
        if (summary->counts.idle > 0)
            wl_doc_put(doc, WL_DOC_ITEM, "idle: %s.", wl_traffic_phrase(summary).text);
    }
    wl_doc_text(doc, WL_DOC_ITEM, wl_pacing_text(&pacing).text);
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
        wl_doc_text(doc, WL_DOC_REMARK,
                    "Not tried: Enter, scrolling and paging. --workload edit times those.");
}
