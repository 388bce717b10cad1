/* The profiler's latest run beside the histograms: its rows, constants and budget. */
#include <math.h>

#include "format.h"
#include "view.h"

#define FIXED_ROWS (2 + 1 + WL_SPARK_ROWS + 3 + 2) /* frame, heading, times, constants, budget */

/* Which formula goes under each column of times. Scenario 3's short slot has none. */
static const enum wl_spark_link links[WL_SPARK_SERIES_COUNT] = {
    WL_SPARK_TX, WL_SPARK_RX, WL_SPARK_LINK_COUNT, WL_SPARK_RX_TX};

int wl_spark_panel_rows(const struct wl_scene *scene)
{
    return FIXED_ROWS + (scene->ui->setup.budget.slot_ns > 0 ? 2 : 0);
}

void wl_draw_no_profiler(const struct wl_scene *scene, struct wl_area area)
{
    wl_write_notice(area, WL_ROLE_FAINT, "No profiler output yet",
                    scene->state->replay != NULL
                        ? "It shows here if the session has any."
                        : "A board prints it once, at reset: R resets it. Use --spark-port if it "
                          "comes on a second UART.");
}

static int decimals_in(int cell_width)
{
    return cell_width >= 8 ? 2 : 1;
}

static void write_by_link(struct wl_pen *pen, const double us[WL_SPARK_LINK_COUNT], int cell_width,
                          enum wl_role role)
{
    for (size_t series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
        if (links[series] == WL_SPARK_LINK_COUNT)
            pen->x += cell_width;
        else
            wl_write_right(pen, cell_width, role, "%s",
                           wl_micros_words(us[links[series]], decimals_in(cell_width)).text);
    }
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
        const bool has_formula = links[series] != WL_SPARK_LINK_COUNT;
        const int fit = has_formula ? wl_spark_fit(run, budget, links[series]) : 0;
        if (!has_formula)
            pen->x += cell_width;
        else if (fit >= 0)
            wl_write_right(pen, cell_width, WL_ROLE_TITLE, "%d", fit);
        else if (fit == WL_SPARK_FIT_NONE)
            wl_write_right(pen, cell_width, WL_ROLE_BAD, "none");
        else
            wl_write_right(pen, cell_width, WL_ROLE_FAINT, "–");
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
                       enum wl_spark_series series, int cell_width)
{
    const struct wl_spark_time *time = &run->rows[row].times[series];
    const bool measuring = run->state == WL_SPARK_RUNNING &&
                           run->scenario == wl_spark_series_scenario(series) &&
                           run->progress_payload == run->rows[row].payload;
    if (time->damaged)
        wl_write_right(pen, cell_width, WL_ROLE_BAD, "×");
    else if (isnan(time->max_us))
        wl_write_right(pen, cell_width, measuring ? WL_ROLE_ACCENT : WL_ROLE_FAINT, "%s",
                       measuring ? "●" : "·");
    else
        wl_write_right(pen, cell_width, WL_ROLE_TEXT, "%.*f", decimals_in(cell_width),
                       time->max_us);
}

static void write_constant(struct wl_pen *pen, const struct wl_spark_run *run,
                           enum wl_spark_constant constant, int decimals, const char *unit)
{
    wl_write(pen, run->disagrees[constant] ? WL_ROLE_WARNING : WL_ROLE_TEXT, "%s",
             wl_micros_words(run->constants[constant], decimals).text);
    wl_write(pen, WL_ROLE_FAINT, " %s", unit);
}

static void write_constants(struct wl_pen *pen, const struct wl_spark_run *run, int label_width,
                            int cell_width)
{
    const double bases_us[WL_SPARK_LINK_COUNT] = {run->constants[WL_SPARK_TX_BASE_US],
                                                  run->constants[WL_SPARK_RX_BASE_US],
                                                  run->constants[WL_SPARK_RX_TX_BASE_US]};
    wl_write_right(pen, label_width, WL_ROLE_FAINT, "base");
    write_by_link(pen, bases_us, cell_width, WL_ROLE_TEXT);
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
    char text[WL_SPARK_NOTE_SIZE];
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
        wl_write(edge, WL_ROLE_WARNING, " ! see the notes in view 5 ");
    else
        wl_write(edge, role, " %s ", wl_spark_describe(run, text, sizeof text));

    if (run_count > 1)
        wl_edge_note(edge, WL_ROLE_FAINT, wl_phrase("run %zu", run_count).text);
}

void wl_draw_spark_panel(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_area inside = wl_panel(area, "SPARK profiler");
    const struct wl_spark *spark = wl_model_spark(scene->model);
    const struct wl_spark_run *run = wl_spark_latest(spark);
    struct wl_scroll *scroll = &scene->ui->scrolls[WL_VIEW_OVERVIEW];
    if (run == NULL) {
        *scroll = (struct wl_scroll){0};
        wl_draw_no_profiler(scene, inside);
        return;
    }
    struct wl_pen edge = wl_panel_edge(area, false);
    wl_edge_note(&edge, WL_ROLE_TEXT, "max µs");
    edge = wl_panel_edge(area, true);
    write_state(&edge, run, &scene->ui->setup.budget, wl_spark_run_count(spark));

    const int cell_width = wl_clamp((inside.width - 7) / WL_SPARK_SERIES_COUNT, 6, 10);
    const int label_width = inside.width > 30 ? 6 : 5;
    struct wl_pen pen = wl_scroll_begin(scroll, inside);
    wl_write_right(&pen, label_width, WL_ROLE_FAINT, "bytes");
    for (enum wl_spark_series series = 0; series < WL_SPARK_SERIES_COUNT; series++)
        wl_write_right(&pen, cell_width, WL_ROLE_TITLE, "%s", wl_spark_series_name(series));
    wl_new_line(&pen);
    for (size_t row = 0; row < run->row_count; row++) {
        wl_write_right(&pen, label_width, WL_ROLE_FAINT, "%u", run->rows[row].payload);
        for (enum wl_spark_series series = 0; series < WL_SPARK_SERIES_COUNT; series++)
            write_time(&pen, run, row, series, cell_width);
        wl_new_line(&pen);
    }
    write_constants(&pen, run, label_width, cell_width);
    wl_write_budget(&pen, run, &scene->ui->setup.budget, label_width, cell_width);
    wl_scroll_end(scroll, &pen, area);
}
