/* The kinds of key as one table, in place of a block each. */
#include <inttypes.h>

#include "wirelag/kinds.h"
#include "words.h"

bool wl_is_in_a_table(const struct wl_model *model, const struct wl_group *group)
{
    return wl_workload_is_kind(wl_group_workload(group)) &&
           wl_model_kinds(model, wl_model_find_segment(model, wl_group_label(group))).count > 0;
}

static void put_kind(FILE *out, const struct wl_group *group, int name_columns)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    fprintf(out, "  %-*s %4" PRIu64, name_columns, wl_workload_name(wl_group_workload(group)),
            summary->counts.sent);
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const struct wl_stats *stats = &summary->figures[figure];
        fprintf(out, " %9s", stats->count > 0 ? wl_time_phrase(stats->median.ns).text : "-");
    }
    fprintf(out, " %6s %5s  %s\n",
            summary->has_median_bytes ? wl_phrase("%.0f", summary->median_bytes).text : "-",
            wl_summary_knows_slow(summary) ? wl_phrase("%" PRIu64, summary->counts.slow).text : "-",
            wl_not_ok_phrase(&summary->counts).text);
}

void wl_put_kinds(FILE *out, const struct wl_model *model)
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
        wl_put_note(out, title.text);
        const int name_columns = kinds.name_columns > 4 ? kinds.name_columns : 4;
        fprintf(out, "\n  %-*s %4s %9s %9s %9s %6s %5s  not ok\n", name_columns, "kind", "n", "rtt",
                "visible", "settle", "bytes", "slow");
        for (size_t i = 0; i < kinds.count; i++)
            put_kind(out, kinds.groups[i], name_columns);
        wl_put_note(out, wl_worst_kind_phrase(&kinds).text);
    }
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
