/* The kinds of key as one table, in place of a block each. */
#include <inttypes.h>

#include "causes.h"
#include "markup.h"
#include "prediction.h"
#include "wirelag/kinds.h"

bool wl_is_in_a_table(const struct wl_model *model, const struct wl_group *group)
{
    return wl_workload_is_kind(wl_group_workload(group)) &&
           wl_model_kinds(model, wl_model_find_segment(model, wl_group_label(group))).count > 0;
}

static void put_kind(FILE *out, const struct wl_table *table, const struct wl_group *group)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    struct wl_phrase medians[WL_FIGURE_COUNT];
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const struct wl_stats *stats = &summary->figures[figure];
        medians[figure] = stats->count > 0 ? wl_time_phrase(stats->median.ns) : wl_phrase("-");
    }
    const struct wl_phrase cells[] = {
        wl_phrase("%s", wl_workload_name(wl_group_workload(group))),
        wl_phrase("%" PRIu64, summary->counts.sent),
        medians[WL_FIGURE_RTT],
        medians[WL_FIGURE_VISIBLE],
        medians[WL_FIGURE_SETTLE],
        summary->has_median_bytes ? wl_phrase("%.0f", summary->median_bytes) : wl_phrase("-"),
        wl_summary_knows_slow(summary) ? wl_phrase("%" PRIu64, summary->counts.slow)
                                       : wl_phrase("-"),
        wl_not_ok_phrase(&summary->counts),
    };
    wl_put_row(out, table, cells, false);
}

static void put_item(FILE *out, const char *sentence)
{
    wl_put_indented(out, 2, sentence);
}

/* The frame clock is the board's, so the first kind that shows it speaks for all. */
static void put_diagnosis(FILE *out, const struct wl_model *model, const struct wl_kinds *kinds)
{
    for (size_t i = 0; i < kinds->count; i++) {
        const struct wl_pacing *pacing = &wl_group_summary(kinds->groups[i], WL_WHOLE)->pacing;
        if (pacing->kind != WL_PACING_UNKNOWN && pacing->kind != WL_PACING_NONE) {
            wl_put_note(out, wl_pacing_text(pacing).text);
            break;
        }
    }
    wl_put_kind_causes(out, model, kinds);
    for (size_t i = 0; wl_model_meta(model, "what_if") != NULL && i < kinds->count; i++) {
        fprintf(out, "%s%s:\n", i == 0 ? "\n" : "",
                wl_workload_name(wl_group_workload(kinds->groups[i])));
        wl_each_prediction(out, model, kinds->groups[i], put_item);
    }
}

void wl_put_kinds_as(FILE *out, const struct wl_model *model, bool markdown)
{
    for (size_t segment = 0; segment < wl_model_segment_count(model); segment++) {
        const struct wl_kinds kinds = wl_model_kinds(model, segment);
        const char *label = wl_model_segment_label(model, segment);
        char budget[WL_DURATION_TEXT_SIZE];
        if (kinds.count == 0)
            continue;
        struct wl_phrase title =
            wl_phrase("%.256s%smedians by kind of key", label, *label != '\0' ? ": " : "");
        if (wl_model_budget_ns(model) != WL_NO_TIME)
            wl_text_append(title.text, sizeof title.text, "; a slow key takes over %s to settle",
                           wl_duration_format(wl_model_budget_ns(model), budget));
        wl_put_sentence(out, markdown, title.text);
        const struct wl_column columns[] = {
            {"kind", kinds.name_columns > 4 ? -kinds.name_columns : -4},
            {"n", 4},
            {"rtt", 9},
            {"visible", 9},
            {"settle", 9},
            {"bytes", 6},
            {"slow", 5},
            {"not ok", -1}};
        const struct wl_table table = {columns, WL_COUNT(columns), markdown, "  "};
        wl_put_headings(out, &table);
        for (size_t i = 0; i < kinds.count; i++)
            put_kind(out, &table, kinds.groups[i]);
        wl_put_sentence(out, markdown, wl_worst_kind_phrase(&kinds).text);
        if (!markdown) /* the evidence page has these for every kind */
            put_diagnosis(out, model, &kinds);
    }
}

void wl_put_kinds(FILE *out, const struct wl_model *model)
{
    wl_put_kinds_as(out, model, false);
}

/* Without a screen there is no visible time, and `edit` cannot run. */
void wl_put_untried(FILE *out, const struct wl_model *model)
{
    bool any_visible = false;
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        if (wl_group_workload(group) > WL_WORKLOAD_LONG_LINE || wl_is_in_a_table(model, group))
            return;
        any_visible |= wl_group_summary(group, WL_WHOLE)->figures[WL_FIGURE_VISIBLE].count > 0;
    }
    if (any_visible && wl_model_meta(model, WL_META_SELECTION) == NULL)
        wl_put_note(out, "Not tried: Enter, scrolling and paging. --workload edit times those.");
}
