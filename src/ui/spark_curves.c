/* The profiler's times against payload: its rows as points, and its formulas as lines. */
#include <math.h>

#include "view.h"
#include "wirelag/base/round.h"

#define SCALE_COLUMNS 5

static const struct {
    enum wl_role role;
    uint32_t marker;
} looks[WL_SPARK_SERIES_COUNT] = {
    {WL_ROLE_RTT, U'●'}, {WL_ROLE_VISIBLE, U'■'}, {WL_ROLE_GOOD, U'▲'}, {WL_ROLE_SETTLE, U'◆'}};

struct graph {
    struct wl_area plot;
    double most_bytes;
    double low_us;
    double high_us;
};

static void cover(struct graph *graph, const struct wl_spark_run *run)
{
    for (size_t row = 0; run != NULL && row < run->row_count; row++) {
        graph->most_bytes = fmax(graph->most_bytes, run->rows[row].payload);
        for (size_t series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
            graph->low_us = fmin(graph->low_us, run->rows[row].times[series].max_us);
            graph->high_us = fmax(graph->high_us, run->rows[row].times[series].max_us);
        }
    }
}

/* Places are in braille dots, which are two across a cell and four down. Both ends of each range
 * lie in the middle of a cell, where its label is. */
static int dot_x(const struct graph *graph, double bytes)
{
    return (int)lround(bytes / graph->most_bytes * (graph->plot.width - 1) * 2);
}

static int dot_y(const struct graph *graph, double us)
{
    const double down = (graph->high_us - us) / (graph->high_us - graph->low_us);
    return (int)floor(fmin(fmax(down, -1), 2) * (graph->plot.height - 1) * 4 + 2);
}

static void put_dot(struct wl_area plot, int x, int y, enum wl_role role)
{
    static const uint8_t bits[2][4] = {{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}};
    if (y < 0 || y / 4 >= plot.height || x / 2 >= plot.width)
        return;
    const struct wl_canvas *canvas = plot.canvas;
    const uint32_t there =
        canvas->cells[(plot.top + y / 4) * canvas->width + plot.left + x / 2].code;
    const uint32_t dots = (there & ~0xffU) == 0x2800 ? there : 0x2800;
    wl_put(plot, x / 2, y / 4, role, dots | bits[x % 2][y % 4]);
}

static void draw_points(const struct graph *graph, const struct wl_spark_run *run, bool earlier)
{
    for (size_t row = 0; run != NULL && row < run->row_count; row++) {
        for (size_t series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
            const double us = run->rows[row].times[series].max_us;
            if (!isnan(us))
                wl_put(graph->plot, dot_x(graph, run->rows[row].payload) / 2, dot_y(graph, us) / 4,
                       looks[series].role, earlier ? U'○' : looks[series].marker);
        }
    }
}

/* First widens the range until a row is a round time. */
static void draw_scales(struct graph *graph, struct wl_area area)
{
    const int gaps = graph->plot.height - 1;
    const double grain_us = wl_round_step(fmax(graph->high_us - graph->low_us, 1) / 20);
    graph->low_us = floor(graph->low_us / grain_us) * grain_us;
    const double row_us = wl_round_up(fmax(graph->high_us - graph->low_us, 1) / (gaps + 0.4));
    graph->high_us = graph->low_us + row_us * gaps;
    const double step_us = row_us * (gaps >= 20 ? 5 : gaps >= 6 ? 2 : 1);
    const int rows = graph->plot.height;
    const struct wl_area scale = wl_area_part(area, 0, 0, SCALE_COLUMNS, rows);
    wl_draw_scale_line(scale);
    for (int i = 0; i <= (int)((graph->high_us - graph->low_us) / step_us + 1e-6); i++) {
        const double us = graph->low_us + i * step_us;
        wl_draw_scale_label(scale, dot_y(graph, us) / 4, wl_phrase("%g", us).text);
    }
    wl_fill(wl_area_part(area, SCALE_COLUMNS, rows, area.width, 1), WL_ROLE_BORDER, U'─');
    wl_put(area, SCALE_COLUMNS - 1, rows, WL_ROLE_BORDER, U'└');
    const int step_bytes = graph->plot.width >= 30 ? 50 : 100;
    for (int bytes = 0; bytes <= (int)graph->most_bytes; bytes += step_bytes) {
        const int x = SCALE_COLUMNS + dot_x(graph, bytes) / 2;
        struct wl_pen pen = {area, wl_min(x - (bytes > 0 ? 1 : 0), area.width - 5), rows + 1};
        wl_put(area, x, rows, WL_ROLE_BORDER, U'┬');
        wl_write(&pen, WL_ROLE_FAINT, "%d B", bytes);
    }
}

void wl_draw_curves(const struct wl_spark_run *run, const struct wl_spark_run *before,
                    struct wl_area area)
{
    static const char *const names[WL_SPARK_SERIES_COUNT] = {[WL_SPARK_1_TX] = "TX",
                                                             [WL_SPARK_2_RX] = "RX",
                                                             [WL_SPARK_3_TX] = "TX both ways",
                                                             [WL_SPARK_3_RX] = "RX both ways"};
    struct wl_pen legend = {wl_area_take_top(&area, 1), 0, 0};
    wl_write(&legend, WL_ROLE_FAINT, "max µs");
    for (enum wl_spark_series series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
        wl_put(legend.area, legend.x + 2, 0, looks[series].role, looks[series].marker);
        legend.x += 4;
        wl_write(&legend, WL_ROLE_TEXT, "%s", names[series]);
    }
    wl_write(&legend, WL_ROLE_FAINT, "  ⠒⠒ formula%s", before != NULL ? "  ○ earlier run" : "");

    struct graph graph = {wl_area_part(area, SCALE_COLUMNS, 0, area.width, area.height - 2), 1,
                          INFINITY, -INFINITY};
    cover(&graph, run);
    cover(&graph, before);
    if (isinf(graph.low_us))
        wl_write_notice(area, WL_ROLE_TITLE, "No times yet",
                        "The profiler prints them at the end of each scenario.");
    if (isinf(graph.low_us) || graph.plot.width < 2 || graph.plot.height < 2)
        return;
    draw_scales(&graph, area);
    const int dots = dot_x(&graph, graph.most_bytes);
    for (enum wl_spark_series series = 0; series < WL_SPARK_SERIES_COUNT; series++) {
        for (int x = 0; x <= dots; x++) {
            const double us = wl_spark_formula_us(run, series, graph.most_bytes * x / dots);
            if (!isnan(us))
                put_dot(graph.plot, x, dot_y(&graph, us), looks[series].role);
        }
    }
    draw_points(&graph, before, true);
    draw_points(&graph, run, false);
}
