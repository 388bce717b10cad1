/* One profiler run in full, or two row by row. */
#include <math.h>

#include "view.h"

#define LABEL_WIDTH 6
#define TIME_WIDTH 9
#define CHANGE_WIDTH 7
#define TABLE_ROWS 24
#define CURVES_MIN_ROWS 12
#define TABLE_WIDTH (LABEL_WIDTH + WL_SPARK_SERIES_COUNT * (TIME_WIDTH + CHANGE_WIDTH) + 3)

static void write_formulas(struct wl_pen *pen, const struct wl_spark_run *run,
                           const struct wl_spark_run *before, const struct wl_spark_budget *budget)
{
    wl_new_line(pen);
    wl_write_left(pen, 14, WL_ROLE_TITLE, " constants");
    wl_write(pen, WL_ROLE_FAINT, "%11s%11s%11s", "printed", "from rows",
             before != NULL ? "earlier" : "");
    wl_new_line(pen);
    for (enum wl_spark_constant constant = 0; constant < WL_SPARK_CONSTANT_COUNT; constant++) {
        const struct wl_spark_constant_info *info = wl_spark_constant_info(constant);
        const double values[] = {run->printed[constant], run->derived[constant],
                                 before != NULL ? before->constants[constant] : NAN};
        pen->x = 1;
        wl_write_left(pen, 13, WL_ROLE_FAINT, info->label);
        for (size_t i = 0; i < (before != NULL ? 3U : 2U); i++)
            wl_write_flush(pen, 11, WL_ROLE_TEXT, wl_micros_words(values[i], info->decimals).text);
        wl_write(pen, WL_ROLE_FAINT, " %s", info->unit);
        if (run->disagrees[constant])
            wl_write(pen, WL_ROLE_WARNING, "  ! they disagree");
        wl_new_line(pen);
    }
    wl_new_line(pen);
    wl_write_left(pen, 14, WL_ROLE_TITLE, " budget, µs");
    wl_write(pen, WL_ROLE_FAINT, "%8s%8s%16s   with a %u B MAC header", "TX", "RX", "RX-TX",
             budget->mac_header_bytes);
    wl_new_line(pen);
    wl_write_budget(pen, run, budget, 14, 8);
}

static void write_estimate(struct wl_pen edge, const struct wl_spark_run *run,
                           const struct wl_spark_budget *budget)
{
    const struct wl_spark_estimate estimate = wl_spark_estimate(run, budget);
    wl_write(&edge, WL_ROLE_ACCENT, " %u", budget->tx_bytes);
    if (budget->rx_bytes != budget->tx_bytes)
        wl_write(&edge, WL_ROLE_ACCENT, "/%u", budget->rx_bytes);
    wl_write(&edge, WL_ROLE_ACCENT, " B +%g%%:", budget->margin_percent);
    for (enum wl_spark_link link = 0; link < WL_SPARK_LINK_COUNT; link++) {
        wl_write(&edge, WL_ROLE_FAINT, "  %s ", wl_spark_link_name(link));
        wl_write(&edge, WL_ROLE_TEXT, "%s", wl_micros_words(estimate.with_margin_us[link], 1).text);
    }
    wl_write(&edge, WL_ROLE_FAINT, " µs ");
}

static void write_note(struct wl_pen *pen, const char *note)
{
    wl_write(pen, WL_ROLE_WARNING, " ! ");
    wl_write_wrapped(pen, WL_ROLE_WARNING, note);
}

static void write_notes(struct wl_pen *pen, const struct wl_spark_run *run,
                        const struct wl_spark_budget *budget)
{
    char shortfall[WL_SPARK_SHORTFALL_SIZE];
    if (wl_spark_shortfall(run, budget, shortfall))
        write_note(pen, shortfall);
    if (run->dual_radio)
        write_note(pen, "The board warned that it has two radios.");
    for (size_t i = 0; i < run->note_count && i < WL_SPARK_NOTES; i++)
        write_note(pen, run->notes[i]);
    if (run->note_count > WL_SPARK_NOTES)
        write_note(pen, wl_count_words(run->note_count - WL_SPARK_NOTES, "more note").text);
}

void wl_draw_profiler(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_spark *spark = wl_model_spark(scene->model);
    const size_t count = wl_spark_run_count(spark);
    struct wl_ui *ui = scene->ui;
    if (count == 0) {
        wl_draw_no_profiler(scene, wl_panel(area, "SPARK profiler").inside);
        return;
    }
    const size_t shown = ui->runs_back < count ? count - 1 - ui->runs_back : 0;
    const bool comparing = ui->compared_back > 0 && ui->compared_back <= shown;
    const struct wl_spark_run *run = wl_spark_run(spark, shown);
    const struct wl_spark_run *before =
        comparing ? wl_spark_run(spark, shown - ui->compared_back) : NULL;

    /* Where both do not fit, the first step down puts the curves away. */
    struct wl_scroll *scroll = &ui->scrolls[WL_VIEW_PROFILER];
    const bool side_by_side = area.width >= TABLE_WIDTH + 60;
    const bool tight = !side_by_side && area.height < TABLE_ROWS + CURVES_MIN_ROWS;
    const bool folded = tight && (scroll->offset > 0 || area.height < CURVES_MIN_ROWS + 4);
    const int rows = folded ? area.height : tight ? wl_max(5, area.height - 16) : TABLE_ROWS;
    const struct wl_area table = side_by_side ? wl_area_take_right(&area, TABLE_WIDTH + 2)
                                              : wl_area_take_bottom(&area, rows);
    struct wl_panel panel = wl_panel(area, "SPARK profiler: time against payload");
    wl_draw_curves(run, before, panel.inside);
    write_estimate(panel.bottom, run, &ui->setup.budget);

    panel = wl_panel(table, NULL);
    wl_write(&panel.top, WL_ROLE_TITLE, " run %zu of %zu", shown + 1, count);
    if (comparing)
        wl_write(&panel.top, WL_ROLE_ACCENT, " against run %zu", shown + 1 - ui->compared_back);
    wl_write(&panel.top, run->complete ? WL_ROLE_TEXT : WL_ROLE_WARNING, ": %s ",
             wl_spark_describe(run).text);
    wl_edge_note(&panel.top, WL_ROLE_FAINT, "µs, max of ~1000 frames");
    struct wl_pen pen = {panel.inside, 0, -scroll->offset};
    pen.y += folded && scroll->offset > 0 ? 1 : 0;
    write_notes(&pen, run, &ui->setup.budget);
    wl_write_spark_rows(&pen, run, before, LABEL_WIDTH, TIME_WIDTH, CHANGE_WIDTH);
    write_formulas(&pen, run, before, &ui->setup.budget);
    wl_scroll_end(scroll, &pen, table);
}
