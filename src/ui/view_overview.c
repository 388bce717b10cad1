/* The first view: which panels it has at each size, and where. */
#include "view.h"

#define SIDE_MIN_COLUMNS 72 /* for the profiler and the segments beside the histograms */
#define KINDS_MIN_COLUMNS 56
#define ROOMY_COLUMNS 110
#define ROOMY_ROWS 34
#define HISTOGRAM_MIN_ROWS 10
#define STRIP_MIN_ROWS 4
#define KEY_KINDS_ROWS (2 + WL_KEY_KIND_COUNT)
#define SPARK_ROWS (2 + 2 + WL_SPARK_ROWS + 3 + 2) /* frame, headings, times, constants, budget */

/* None until a profiler has spoken, unless a reset for one is all that there is left to try. */
static int spark_rows(const struct wl_scene *scene)
{
    const bool awaited = scene->state->phase == WL_UI_NO_EDITOR && scene->state->resettable;
    if (scene->ui->spark_hidden ||
        (wl_spark_latest(wl_model_spark(scene->model)) == NULL && !awaited))
        return 0;
    return SPARK_ROWS + (scene->ui->setup.budget.slot_ns > 0 ? 2 : 0);
}

static bool write_if_it_fits(struct wl_pen *pen, enum wl_role role, const char *text)
{
    const int rows = wl_wrapped_rows(pen->area, pen->area.width - 1, text);
    if (*text == '\0' || pen->y + rows > pen->area.height)
        return false;
    wl_write_paragraph(pen, role, text);
    return true;
}

/* Its rows are fixed, so that the panels keep still. The details view has every sentence. */
static void draw_diagnosis(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_remarks diagnosis;
    wl_find_diagnosis(scene, &diagnosis);
    struct wl_pen pen = {area, 0, 0};
    for (int i = 0; i < diagnosis.count; i++) {
        const struct wl_remark *remark = &diagnosis.items[i];
        /* How it feels leaves a row to the first finding. Those two are cut short if need be. */
        pen.area.height = i == 0 ? wl_max(area.height - 1, 1) : area.height;
        const bool written = write_if_it_fits(&pen, remark->role, remark->text) ||
                             write_if_it_fits(&pen, remark->role, remark->brief);
        if (!written && i < 2)
            wl_write_as(&(struct wl_pen){area, 1, pen.y++}, remark->role, 0,
                        *remark->brief != '\0' ? remark->brief : remark->text);
    }
}

static void draw_roomy(const struct wl_scene *scene, struct wl_area area, int kinds_rows)
{
    struct wl_area side = wl_area_take_right(&area, area.width >= 140 ? 52 : 46);
    wl_draw_kinds(scene, wl_area_take_top(&area, kinds_rows));
    wl_draw_timeline(scene, wl_area_take_bottom(&area, wl_clamp(area.height / 5, 5, 12)));
    wl_draw_histograms(scene, area);

    if (wl_workload_has_phrases(scene->workload))
        wl_draw_key_kinds(scene, wl_area_take_bottom(&side, KEY_KINDS_ROWS));
    const int spare_rows = side.height - STRIP_MIN_ROWS - 1;
    wl_draw_spark_panel(scene, wl_area_take_bottom(&side, wl_min(spark_rows(scene), spare_rows)));
    wl_draw_segments_panel(scene, side);
}

/* A row for each segment and for a saved baseline, as far as the histograms can spare them. */
static int strip_rows(const struct wl_scene *scene, struct wl_area area, bool under_kinds)
{
    if (area.height < HISTOGRAM_MIN_ROWS + STRIP_MIN_ROWS)
        return under_kinds && area.height >= STRIP_MIN_ROWS ? area.height : 0;
    const int wanted = 2 + (int)wl_model_segment_count(scene->model) + scene->baseline_is_saved;
    return wl_clamp(wanted, wl_max(STRIP_MIN_ROWS, area.height / 4), area.height / 3);
}

static void draw_compact(const struct wl_scene *scene, struct wl_area area, int kinds_rows)
{
    wl_draw_kinds(scene, wl_area_take_top(&area, kinds_rows));
    const bool has_histograms = kinds_rows == 0 || area.height >= HISTOGRAM_MIN_ROWS;
    if (has_histograms && area.width >= SIDE_MIN_COLUMNS && spark_rows(scene) > 0)
        wl_draw_spark_panel(scene, wl_area_take_right(&area, area.width >= 100 ? 38 : 32));
    struct wl_area strip = wl_area_take_bottom(&area, strip_rows(scene, area, kinds_rows > 0));
    const int segments_columns = strip.width >= SIDE_MIN_COLUMNS ? 48 : strip.width;
    wl_draw_segments_panel(scene, wl_area_take_right(&strip, segments_columns));
    if (strip.width > 0)
        wl_draw_timeline(scene, strip);
    if (has_histograms)
        wl_draw_histograms(scene, area);
}

/* Too small for a chart, so only the medians. */
static void draw_figures(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_pen pen = {area, 0, 0};
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const struct wl_stats *stats = &scene->summary.figures[figure];
        const bool is_spare = figure == WL_FIGURE_VISIBLE && area.height < 4 &&
                              !wl_workload_has_phrases(scene->workload);
        if (is_spare || !wl_figure_speaks_for(scene->workload, figure))
            continue;
        wl_write(&pen, wl_figure_role(figure), "%s %s", wl_figure_name(figure),
                 area.width >= 20 ? "p50 " : "");
        wl_write(&pen, WL_ROLE_TEXT, "%s  ",
                 stats->count > 0 ? wl_time_words(stats->median.ns).text : "–");
        if (pen.y + 1 < area.height)
            wl_new_line(&pen);
    }
    const uint64_t lost = scene->summary.counts.status[WL_OUTCOME_LOST];
    if (lost > 0)
        wl_write(&pen, WL_ROLE_BAD, "%llu lost", (unsigned long long)lost);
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
    /* A message takes its row from the sentences, so that the panels keep still. */
    const int panel_rows = area.canvas->height - 3 - wl_clamp(area.canvas->height / 6, 2, 7);
    const int diagnosis_rows = wl_max(area.height - panel_rows, wl_min(area.height / 5, 2));
    if (scene->summary.counts.sent > 0 || kinds_rows > 0 || scene->state->problem == NULL)
        draw_diagnosis(scene, wl_area_take_bottom(&area, diagnosis_rows));
    (roomy ? draw_roomy : draw_compact)(scene, area, kinds_rows);
}
