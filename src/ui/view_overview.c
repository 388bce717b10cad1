/* The first view: which panels it has at each size, and where. */
#include "view.h"
#include "format.h"

#define SIDE_MIN_COLUMNS 72 /* for the profiler and the segments beside the histograms */
#define KINDS_MIN_COLUMNS 56
#define ROOMY_COLUMNS 110
#define ROOMY_ROWS 30
#define HISTOGRAM_MIN_ROWS 13
#define STRIP_MIN_ROWS 4

static bool roomy(struct wl_area area)
{
    return area.canvas->width >= ROOMY_COLUMNS && area.canvas->height >= ROOMY_ROWS + 4;
}

bool wl_overview_shows_split(const struct wl_scene *scene, struct wl_area area)
{
    return scene->ui->view == WL_VIEW_OVERVIEW && roomy(area);
}

/* Takes its rows off the top. */
static void draw_kinds(const struct wl_scene *scene, const struct wl_kinds *kinds,
                       struct wl_area *area)
{
    if (kinds->count > 0)
        wl_draw_kinds(scene, kinds,
                      wl_area_take_top(area, wl_min((int)kinds->count + 4, area->height)));
}

static void draw_roomy(const struct wl_scene *scene, const struct wl_kinds *kinds,
                       struct wl_area area)
{
    struct wl_area side = wl_area_take_right(&area, area.width >= 140 ? 50 : 42);
    draw_kinds(scene, kinds, &area);
    if (kinds->count == 0 || area.height >= HISTOGRAM_MIN_ROWS + 11)
        wl_draw_split_panel(scene, wl_area_take_bottom(&area, area.width >= 82 ? 5 : 6));
    wl_draw_timeline(scene, wl_area_take_bottom(&area, wl_clamp(area.height / 4, 6, 12)));
    wl_draw_histograms(scene, area);

    wl_draw_spark_panel(scene, wl_area_take_top(&side, wl_spark_panel_rows(scene)));
    if (side.height >= 18)
        wl_draw_counters_panel(scene, wl_area_take_bottom(&side, 9));
    wl_draw_segments_panel(scene, side);
}

static void draw_strip(const struct wl_scene *scene, struct wl_area strip)
{
    if (strip.width >= SIDE_MIN_COLUMNS)
        wl_draw_segments_panel(scene, wl_area_take_right(&strip, wl_min(50, strip.width / 2 + 4)));
    wl_draw_timeline(scene, strip);
}

/* Too small for a chart, so only the medians. */
static void draw_figures(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_pen pen = {area, 0, 0};
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const struct wl_stats *stats = &scene->summary.figures[figure];
        if (figure == WL_FIGURE_VISIBLE && area.height < 4)
            continue;
        wl_write(&pen, wl_figure_role(figure), "%s %s", wl_figure_name(figure),
                 area.width >= 20 ? "p50 " : "");
        wl_write(&pen, WL_ROLE_TEXT, "%s  ",
                 stats->count > 0 ? wl_time_words(stats->median.ns).text : "–");
        if (pen.y + 1 < area.height)
            wl_new_line(&pen);
    }
    const uint64_t lost = scene->summary.counts.status[WL_OUTCOME_LOST];
    wl_write(&pen, lost > 0 ? WL_ROLE_BAD : WL_ROLE_TEXT, "%llu lost", (unsigned long long)lost);
}

void wl_draw_overview(const struct wl_scene *scene, struct wl_area area)
{
    scene->ui->scrolls[WL_VIEW_OVERVIEW].page = 1;
    if (area.width < 24 || area.height < 8) {
        draw_figures(scene, area);
        return;
    }
    const bool shows_kinds = wl_workload_is_kind(scene->workload) && !scene->ui->pinned.set &&
                             area.width >= KINDS_MIN_COLUMNS;
    const struct wl_kinds kinds = wl_model_kinds(
        scene->model, shows_kinds ? wl_model_current_segment(scene->model) : WL_NO_SEGMENT);
    if (area.height > 10 && kinds.count == 0)
        wl_draw_slow_keys(scene, &area);
    const bool table_fits = area.width >= 120 && area.height >= (int)kinds.count + 22;
    if (roomy(area) && (kinds.count == 0 || table_fits)) {
        draw_roomy(scene, &kinds, area);
        return;
    }
    draw_kinds(scene, &kinds, &area);
    if (kinds.count > 0 && area.height < HISTOGRAM_MIN_ROWS + STRIP_MIN_ROWS) {
        if (area.height >= STRIP_MIN_ROWS)
            draw_strip(scene, area);
        return;
    }
    if (area.height >= HISTOGRAM_MIN_ROWS + STRIP_MIN_ROWS) {
        const int spare = area.height - wl_spark_panel_rows(scene);
        draw_strip(scene, wl_area_take_bottom(&area, wl_clamp(spare, STRIP_MIN_ROWS,
                                                              wl_clamp(area.height / 3, 5, 12))));
    }
    if (area.width >= SIDE_MIN_COLUMNS)
        wl_draw_spark_panel(scene, wl_area_take_right(&area, area.width >= 100 ? 38 : 32));
    wl_draw_histograms(scene, area);
}
