/* The overview's table of the kinds of key, worst first. */
#include <inttypes.h>

#include "view.h"
#include "wirelag/diagnosis/sentences.h"

static void write_kind(struct wl_pen *pen, const struct wl_group *group, int name_width,
                       bool current)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    const struct wl_counts *counts = &summary->counts;
    wl_write(pen, WL_ROLE_ACCENT, current ? "▸" : " ");
    wl_write_left(pen, name_width, current ? WL_ROLE_TITLE : WL_ROLE_TEXT,
                  wl_workload_name(wl_group_workload(group)));
    wl_write_right(pen, 5, WL_ROLE_TEXT, "%" PRIu64, counts->sent);
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const struct wl_stats *stats = &summary->figures[figure];
        wl_write_flush(pen, 9, WL_ROLE_TEXT,
                       stats->count > 0 ? wl_time_words(stats->median.ns).text : "–");
    }
    wl_write_flush(pen, 7, WL_ROLE_TEXT,
                   summary->has_median_bytes ? wl_phrase("%.0f", summary->median_bytes).text : "–");
    wl_write_flush(pen, 6, counts->slow > 0 ? WL_ROLE_WARNING : WL_ROLE_TEXT,
                   wl_summary_knows_slow(summary) ? wl_phrase("%" PRIu64, counts->slow).text : "–");
    wl_write(pen, counts->status[WL_OUTCOME_OK] < counts->sent ? WL_ROLE_WARNING : WL_ROLE_TEXT,
             "  %s", wl_not_ok_phrase(counts).text);
    wl_new_line(pen);
}

void wl_draw_kinds(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_kinds *kinds = &scene->kinds;
    const struct wl_panel panel = wl_panel(area, "kinds of key, worst first");
    wl_edge_note(&panel.top, WL_ROLE_FAINT, "medians");
    const int name_width = wl_clamp(kinds->name_columns, 4, panel.inside.width - 54);
    struct wl_pen pen = {panel.inside, 1, 0};
    wl_write(&pen, WL_ROLE_FAINT, "%-*s%5s", name_width, "kind", "n");
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
        wl_write_flush(&pen, 9, wl_figure_role(figure), wl_figure_name(figure));
    wl_write(&pen, WL_ROLE_FAINT, "%7s%6s  not ok", "bytes", "slow");
    wl_new_line(&pen);
    for (size_t i = 0; i < kinds->count; i++)
        write_kind(&pen, kinds->groups[i], name_width, kinds->groups[i] == scene->group);
    if (pen.y > pen.area.height)
        wl_edge_note(&panel.bottom, WL_ROLE_FAINT, "more in view 2");
}
