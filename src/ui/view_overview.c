/* The first view: which panels it has at each size, and where. */
#include "view.h"

#define SIDE_MIN_COLUMNS 72 /* for the profiler and the segments beside the histograms */
#define KINDS_MIN_COLUMNS 56
#define ROOMY_COLUMNS 110
#define ROOMY_ROWS 34
#define HISTOGRAM_MIN_ROWS 13
#define STRIP_MIN_ROWS 4
#define SPARK_ROWS (2 + 1 + WL_SPARK_ROWS + 3 + 2) /* frame, heading, times, constants, budget */

/* None until a profiler has spoken, unless a reset for one is all that there is left to try. */
static int spark_rows(const struct wl_scene *scene)
{
    const bool awaited = scene->state->phase == WL_UI_NO_EDITOR && scene->state->resettable;
    if (scene->ui->spark_hidden ||
        (wl_spark_latest(wl_model_spark(scene->model)) == NULL && !awaited))
        return 0;
    return SPARK_ROWS + (scene->ui->setup.budget.slot_ns > 0 ? 2 : 0);
}

/* Its rows are fixed, so that the panels keep still. The details view has every sentence. */
static void draw_diagnosis(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_remarks diagnosis;
    wl_find_diagnosis(scene, &diagnosis);
    struct wl_pen pen = {area, 0, 0};
    for (int i = 0; i < diagnosis.count; i++) {
        const struct wl_remark *remark = &diagnosis.items[i];
        const bool fits =
            pen.y + wl_wrapped_rows(area, area.width - 1, remark->text) <= area.height;
        if (fits)
            wl_write_paragraph(&pen, remark->role, remark->text);
        else if (i < diagnosis.essential)
            wl_write_as(&(struct wl_pen){area, 1, pen.y++}, remark->role, 0, remark->text);
    }
}

static void draw_roomy(const struct wl_scene *scene, struct wl_area area, int kinds_rows)
{
    struct wl_area side = wl_area_take_right(&area, area.width >= 140 ? 50 : 42);
    wl_draw_kinds(scene, wl_area_take_top(&area, kinds_rows));
    if (area.height >= HISTOGRAM_MIN_ROWS + 10)
        wl_draw_split_panel(scene, wl_area_take_bottom(&area, 4));
    wl_draw_timeline(scene, wl_area_take_bottom(&area, wl_clamp(area.height / 4, 6, 12)));
    wl_draw_histograms(scene, area);

    wl_draw_spark_panel(scene, wl_area_take_top(&side, spark_rows(scene)));
    if (side.height >= 18)
        wl_draw_counters_panel(scene, wl_area_take_bottom(&side, 9));
    wl_draw_segments_panel(scene, side);
}

static void draw_compact(const struct wl_scene *scene, struct wl_area area, int kinds_rows)
{
    wl_draw_kinds(scene, wl_area_take_top(&area, kinds_rows));
    const int spare = area.height - wl_max(spark_rows(scene), SPARK_ROWS);
    int strip_rows = wl_clamp(spare, STRIP_MIN_ROWS, wl_clamp(area.height / 3, 5, 12));
    if (area.height < HISTOGRAM_MIN_ROWS + STRIP_MIN_ROWS)
        strip_rows = kinds_rows > 0 && area.height >= STRIP_MIN_ROWS ? area.height : 0;
    struct wl_area strip = wl_area_take_bottom(&area, strip_rows);
    if (strip.width >= SIDE_MIN_COLUMNS)
        wl_draw_segments_panel(scene, wl_area_take_right(&strip, wl_min(50, strip.width / 2 + 4)));
    wl_draw_timeline(scene, strip);
    if (kinds_rows > 0 && area.height < HISTOGRAM_MIN_ROWS)
        return;
    if (area.width >= SIDE_MIN_COLUMNS && spark_rows(scene) > 0)
        wl_draw_spark_panel(scene, wl_area_take_right(&area, area.width >= 100 ? 38 : 32));
    wl_draw_histograms(scene, area);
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
    struct wl_scroll *scroll = &scene->ui->scrolls[WL_VIEW_OVERVIEW];
    *scroll = (struct wl_scroll){scroll->offset, 0, 1};
    if (area.width < 24 || area.height < 8) {
        draw_figures(scene, area);
        return;
    }
    const int kinds_rows =
        scene->kinds.count > 0 && area.width >= KINDS_MIN_COLUMNS ? (int)scene->kinds.count + 3 : 0;
    const bool roomy = area.canvas->width >= ROOMY_COLUMNS && area.canvas->height >= ROOMY_ROWS &&
                       (kinds_rows == 0 || (area.width >= 120 && area.height >= kinds_rows + 23));
    /* At 24 rows it has a fourth until a message needs that. */
    const int spare = area.height - (kinds_rows > 0 ? 0 : HISTOGRAM_MIN_ROWS + STRIP_MIN_ROWS + 1);
    const int diagnosis_rows =
        wl_clamp(wl_min(spare, 4), wl_min(area.canvas->height / 8, 5), area.height / 4);
    if (scene->summary.counts.sent > 0 || kinds_rows > 0 || scene->state->problem == NULL)
        draw_diagnosis(scene, wl_area_take_bottom(&area, diagnosis_rows));
    (roomy ? draw_roomy : draw_compact)(scene, area, kinds_rows);
}
