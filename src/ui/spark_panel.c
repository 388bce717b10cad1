/* The profiler's latest run beside the histograms: its rows, constants and budget. */
#include <limits.h>
#include <math.h>

#include "view.h"

/* Which formula goes under each column of times. Scenario 3's short slot has none. */
static const enum wl_spark_link links[WL_SPARK_SERIES_COUNT] = {
    WL_SPARK_TX, WL_SPARK_RX, WL_SPARK_LINK_COUNT, WL_SPARK_RX_TX};

void wl_draw_no_profiler(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_phrase advice = wl_phrase(
        "A board prints it once, at reset%s. Use --spark-port if it comes on a second UART.",
        scene->state->resettable ? ": R resets it" : "");
    wl_write_notice(area, WL_ROLE_FAINT, "No profiler output yet",
                    scene->state->replay != NULL ? "It shows here if the session has any."
                                                 : advice.text);
}

static void write_by_link(struct wl_pen *pen, const double us[WL_SPARK_LINK_COUNT], int cell_width,
                          enum wl_role role)
{
    for (size_t series = 0; series < WL_SPARK_SERIES_COUNT; series++)
        wl_write_flush(pen, cell_width, role,
                       links[series] == WL_SPARK_LINK_COUNT
                           ? ""
                           : wl_micros_words(us[links[series]], cell_width >= 8 ? 2 : 1).text);
    wl_new_line(pen);
}

static void write_fit(struct wl_pen *pen, const struct wl_spark_run *run,
                      const struct wl_spark_budget *budget, int label_width, int cell_width)
{
    const double slot_us = (double)budget->slot_ns / (double)WL_US;
    wl_write(pen, WL_ROLE_FAINT, "%g µs slot, ", slot_us);
    if (budget->air_ns > 0)
        wl_write(pen, WL_ROLE_FAINT, "%g on air", (double)budget->air_ns / (double)WL_US);
    else
        wl_write(pen, WL_ROLE_FAINT, "processing only");
    wl_new_line(pen);
    wl_write_right(pen, label_width, WL_ROLE_ACCENT, "fits B");
    for (size_t series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
        const int fit = links[series] != WL_SPARK_LINK_COUNT
                            ? wl_spark_fit(run, budget, links[series])
                            : INT_MIN;
        wl_write_flush(pen, cell_width, fit == WL_SPARK_FIT_NONE ? WL_ROLE_BAD : WL_ROLE_TITLE,
                       fit >= 0                   ? wl_phrase("%d", fit).text
                       : fit == WL_SPARK_FIT_NONE ? "none"
                       : fit == INT_MIN           ? ""
                                                  : "–");
    }
    wl_new_line(pen);
}

void wl_write_budget(struct wl_pen *pen, const struct wl_spark_run *run,
                     const struct wl_spark_budget *budget, int label_width, int cell_width)
{
    const struct wl_spark_estimate estimate = wl_spark_estimate(run, budget);
    if (budget->tx_bytes != budget->rx_bytes) {
        wl_write(pen, WL_ROLE_ACCENT, "%u B sent, %u B received", budget->tx_bytes,
                 budget->rx_bytes);
        wl_new_line(pen);
        wl_write_right(pen, label_width, WL_ROLE_ACCENT, "bare");
    } else {
        wl_write_right(pen, label_width, WL_ROLE_ACCENT, "%u B", budget->tx_bytes);
    }
    write_by_link(pen, estimate.bare_us, cell_width, WL_ROLE_TEXT);
    wl_write_right(pen, label_width, WL_ROLE_ACCENT, "+%g%%", budget->margin_percent);
    write_by_link(pen, estimate.with_margin_us, cell_width, WL_ROLE_TITLE);
    if (estimate.extrapolated)
        wl_write_wrapped(pen, WL_ROLE_WARNING, "larger than any row measured");
    if (budget->slot_ns > 0)
        write_fit(pen, run, budget, label_width, cell_width);
}

static void write_time(struct wl_pen *pen, const struct wl_spark_run *run, size_t row,
                       enum wl_spark_series series, int width, int decimals)
{
    const struct wl_spark_time *time = &run->rows[row].times[series];
    const bool measuring = run->state == WL_SPARK_RUNNING &&
                           run->scenario == wl_spark_series_scenario(series) &&
                           run->progress_payload == run->rows[row].payload;
    if (time->damaged)
        wl_write_flush(pen, width, WL_ROLE_BAD, width > 7 ? "damaged" : "×");
    else if (isnan(time->max_us))
        wl_write_flush(pen, width, measuring ? WL_ROLE_ACCENT : WL_ROLE_FAINT,
                       measuring ? "●" : "·");
    else
        wl_write_right(pen, width, WL_ROLE_TEXT, "%.*f", decimals, time->max_us);
}

void wl_write_spark_rows(struct wl_pen *pen, const struct wl_spark_run *run,
                         const struct wl_spark_run *before, int label_width, int cell_width,
                         int beside)
{
    /* The profiler's third scenario is a link that runs both ways. */
    pen->x = label_width;
    wl_write_flush(pen, 2 * cell_width + beside, WL_ROLE_FAINT, "one way");
    wl_write_flush(pen, 2 * (cell_width + beside), WL_ROLE_FAINT, "both ways");
    wl_new_line(pen);
    wl_write_flush(pen, label_width, WL_ROLE_FAINT, "bytes");
    for (enum wl_spark_series series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
        wl_write_flush(pen, cell_width, WL_ROLE_TITLE,
                       series == WL_SPARK_1_TX || series == WL_SPARK_3_TX ? "TX" : "RX");
        if (beside > 0)
            wl_write_flush(pen, beside, WL_ROLE_FAINT, before != NULL ? "change" : "off by");
    }
    wl_new_line(pen);
    for (size_t row = 0; row < run->row_count; row++, wl_new_line(pen)) {
        wl_write_right(pen, label_width, WL_ROLE_FAINT, "%u", run->rows[row].payload);
        for (enum wl_spark_series series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
            write_time(pen, run, row, series, cell_width, beside > 0 ? 3 : cell_width >= 8 ? 2 : 1);
            const double us = before != NULL
                                  ? run->rows[row].times[series].max_us -
                                        wl_spark_time_us(before, series, run->rows[row].payload)
                                  : wl_spark_residual_us(run, series, row);
            if (beside > 0 && !isnan(us))
                wl_write_right(pen, beside, before != NULL ? WL_ROLE_ACCENT : WL_ROLE_FAINT,
                               "%+.2f", fabs(us) < 0.005 ? 0 : us);
            else
                pen->x += beside;
        }
    }
}

static void write_constant(struct wl_pen *pen, const struct wl_spark_run *run,
                           enum wl_spark_constant constant, int decimals, const char *unit)
{
    wl_write(pen, run->disagrees[constant] ? WL_ROLE_WARNING : WL_ROLE_TEXT, "%s",
             wl_micros_words(run->constants[constant], decimals).text);
    wl_write(pen, WL_ROLE_FAINT, " %s", unit);
}

/* Where rows are short it is the last that have to be scrolled to, so the budget comes early. */
static void write_constants(struct wl_pen *pen, const struct wl_spark_run *run,
                            const struct wl_spark_budget *budget, int label_width, int cell_width)
{
    const double bases_us[WL_SPARK_LINK_COUNT] = {run->constants[WL_SPARK_TX_BASE_US],
                                                  run->constants[WL_SPARK_RX_BASE_US],
                                                  run->constants[WL_SPARK_RX_TX_BASE_US]};
    wl_write_right(pen, label_width, WL_ROLE_FAINT, "base");
    write_by_link(pen, bases_us, cell_width, WL_ROLE_TEXT);
    wl_write_budget(pen, run, budget, label_width, cell_width);
    wl_write_right(pen, label_width, WL_ROLE_FAINT, "SPI");
    pen->x += 2;
    write_constant(pen, run, WL_SPARK_SPI_MBPS, 1, "Mbps  ");
    write_constant(pen, run, WL_SPARK_SPI_US_PER_BYTE, 3, "µs/B");
    wl_new_line(pen);
    wl_write_right(pen, label_width, WL_ROLE_FAINT, "RX");
    wl_write(pen, WL_ROLE_FAINT, "  threshold ");
    write_constant(pen, run, WL_SPARK_RX_THRESHOLD_BYTES, 1, "B");
    wl_new_line(pen);
}

static void write_state(struct wl_pen *edge, const struct wl_spark_run *run,
                        const struct wl_spark_budget *budget, size_t run_count)
{
    if (run->state == WL_SPARK_RUNNING) {
        wl_write(edge, WL_ROLE_ACCENT, " %.0f%%", 100 * run->progress);
        if (run->scenario > 0)
            wl_write(edge, WL_ROLE_TEXT, " scenario %u", run->scenario);
        if (run->progress_payload > 0)
            wl_write(edge, WL_ROLE_TEXT, ", %u bytes", run->progress_payload);
        wl_write(edge, WL_ROLE_TEXT, " ");
        return;
    }
    char shortfall[WL_SPARK_SHORTFALL_SIZE];
    bool doubtful =
        run->note_count > 0 || run->dual_radio || wl_spark_shortfall(run, budget, shortfall);
    for (size_t i = 0; i < WL_SPARK_CONSTANT_COUNT; i++)
        doubtful |= run->disagrees[i];
    const enum wl_role role = run->state == WL_SPARK_FAILED ? WL_ROLE_BAD
                              : run->complete               ? WL_ROLE_FAINT
                                                            : WL_ROLE_WARNING;
    if (doubtful && run->state != WL_SPARK_FAILED)
        wl_write(edge, WL_ROLE_WARNING, " ! see the profiler view ");
    else
        wl_write(edge, role, " %s ", wl_spark_describe(run).text);
    if (run_count > 1)
        wl_edge_note(edge, WL_ROLE_FAINT, wl_phrase("run %zu", run_count).text);
}

void wl_draw_spark_panel(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_panel panel = wl_panel(area, "SPARK profiler");
    const struct wl_spark *spark = wl_model_spark(scene->model);
    const struct wl_spark_run *run = wl_spark_latest(spark);
    struct wl_scroll *scroll = &scene->ui->scrolls[WL_VIEW_OVERVIEW];
    if (run == NULL || area.height == 0) {
        wl_draw_no_profiler(scene, panel.inside);
        return;
    }
    wl_edge_note(&panel.top, WL_ROLE_TEXT, "max µs");
    write_state(&panel.bottom, run, &scene->ui->setup.budget, wl_spark_run_count(spark));
    const int cell_width = wl_clamp((panel.inside.width - 7) / WL_SPARK_SERIES_COUNT, 6, 10);
    const int label_width = panel.inside.width > 30 ? 6 : 5;
    struct wl_pen pen = {panel.inside, 0, -scroll->offset};
    wl_write_spark_rows(&pen, run, NULL, label_width, cell_width, 0);
    write_constants(&pen, run, &scene->ui->setup.budget, label_width, cell_width);
    wl_scroll_end(scroll, &pen, area);
}
