/* The panel of histograms on one time axis, with the baseline behind them as an outline. */
#include <inttypes.h>
#include <math.h>

#include "view.h"
#include "wirelag/base/round.h"
#include "wirelag/diagnosis/sentences.h"
#include "wirelag/stats/bins.h"

#define SCALE_COLUMNS 5
#define ROWS_FOR_VISIBLE 20 /* inside the panel, for a third histogram */

/* What the histograms share. */
struct chart {
    const struct wl_scene *scene;
    struct wl_axis axis;
    struct wl_unit unit;
    int columns;
    int bin_columns;
    size_t bin_count;
    double edges_ns[WL_AXIS_BINS_MAX + 1];
};

/* The share of the keys in each bin, in percent. */
struct shape {
    double percent[WL_AXIS_BINS_MAX];
    double top;
    bool any_below; /* off the axis */
    bool any_above;
};

/* Narrow bins show a few samples as a comb. The usual cube-root rule sets how many the bulk of the
 * keys is spread over. */
static double columns_a_bin(const struct chart *chart, const struct wl_stats *rtt)
{
    if (rtt->count == 0)
        return 0;
    const double from_ns = fmax((double)rtt->min_ns, chart->axis.log ? rtt->median.ns / 4 : 0);
    const double bulk =
        wl_axis_place(chart->axis, rtt->p95.ns) - wl_axis_place(chart->axis, from_ns);
    return fmin(bulk * chart->columns / (2.2 * cbrt((double)rtt->count)), chart->columns);
}

/* The baseline has half a say in their width, and all of it while the segment has few keys. */
static void lay_bins(struct chart *chart)
{
    const enum wl_figure figure = wl_figure_speaks_for(chart->scene->workload, WL_FIGURE_RTT)
                                      ? WL_FIGURE_RTT
                                      : WL_FIGURE_VISIBLE;
    const struct wl_stats *shown = &chart->scene->summary.figures[figure];
    const struct wl_summary *baseline = wl_group_summary(chart->scene->baseline, WL_WHOLE);
    const double behind = columns_a_bin(chart, &baseline->figures[figure]);
    const double wanted =
        fmax(columns_a_bin(chart, shown), shown->count < 10 ? behind : behind / 2);
    const int least = (chart->columns + WL_AXIS_BINS_MAX - 1) / WL_AXIS_BINS_MAX;
    chart->bin_columns = wl_clamp((int)lround(wanted), least, chart->columns / 13);
    chart->bin_count = (size_t)((chart->columns + chart->bin_columns - 1) / chart->bin_columns);
    for (size_t i = 0; i <= chart->bin_count; i++) {
        const int column = wl_min((int)i * chart->bin_columns, chart->columns);
        chart->edges_ns[i] = wl_axis_time_ns(chart->axis, (double)column / chart->columns);
    }
}

static void take_shape(const struct chart *chart, const struct wl_group *group, size_t last,
                       enum wl_figure figure, struct shape *shape)
{
    const struct wl_stats stats = wl_group_summary(group, last)->figures[figure];
    uint64_t counts[WL_AXIS_BINS_MAX];
    wl_group_histogram(group, last, figure, (struct wl_bins){chart->edges_ns, chart->bin_count},
                       false, counts);
    shape->top = 0;
    for (size_t i = 0; i < chart->bin_count; i++) {
        shape->percent[i] = stats.count > 0 ? 100 * (double)counts[i] / (double)stats.count : 0;
        shape->top = fmax(shape->top, shape->percent[i]);
    }
    shape->any_below = stats.count > 0 && (double)stats.min_ns < chart->axis.low_ns;
    shape->any_above = stats.count > 0 && (double)stats.max_ns >= chart->axis.high_ns;
}

/* It passes behind the bars. */
static void put_outline(struct wl_area plot, int x, int level, uint32_t code, int bar_eighths)
{
    if (level >= 0 && bar_eighths <= level * 8)
        wl_put(plot, x, plot.height - 1 - level, WL_ROLE_BASELINE, code);
}

static void draw_columns(const struct chart *chart, struct wl_area plot, enum wl_figure figure,
                         const struct shape shapes[2], double top)
{
    int before = -1;
    for (int x = 0; x < chart->columns; x++) {
        const int bin = x / chart->bin_columns;
        const int eighths = wl_bar_eighths(plot, shapes[0].percent[bin] / top);
        wl_draw_bar(plot, x, eighths, figure, 0);
        /* The row that the outline runs along, from 0 at the bottom; -1 where the bin is empty. */
        const double share = shapes[1].percent[bin] / top;
        const int level = share > 0 ? wl_clamp((int)(share * plot.height), 0, plot.height - 1) : -1;
        const bool rising = level > before;
        for (int row = wl_min(level, before) + 1; row < wl_max(level, before); row++)
            put_outline(plot, x, row, U'│', eighths);
        if (level != before)
            put_outline(plot, x, before, rising ? U'╯' : U'╮', eighths);
        put_outline(plot, x, level, level == before ? U'─' : rising ? U'╭' : U'╰', eighths);
        before = level;
    }
}

static void draw_plot(const struct chart *chart, struct wl_area area, enum wl_figure figure)
{
    struct shape shapes[2] = {0};
    take_shape(chart, chart->scene->group, chart->scene->last, figure, &shapes[0]);
    take_shape(chart, chart->scene->baseline, WL_WHOLE, figure, &shapes[1]);
    const double tallest = fmax(shapes[0].top, shapes[1].top);
    const double top = fmin(wl_round_up(fmax(tallest, 2)), 100);
    const struct wl_area plot = wl_area_part(area, SCALE_COLUMNS, 0, chart->columns, area.height);
    area.width = SCALE_COLUMNS;
    wl_draw_scale_line(area);
    if (tallest > 0)
        wl_draw_scale_label(area, 0, wl_phrase("%g%%", top).text);
    draw_columns(chart, plot, figure, shapes, top);
    if (shapes[0].any_below)
        wl_put(plot, 0, 0, WL_ROLE_ACCENT, U'«');
    static const char more[] = "more »";
    struct wl_pen corner = {plot, plot.width - wl_text_width(plot, more), 0};
    if (shapes[0].any_above)
        wl_write(&corner, WL_ROLE_WARNING, "%s", more);
}

static void write_figures(const struct chart *chart, struct wl_area line, enum wl_figure figure)
{
    const struct wl_stats *stats = &chart->scene->summary.figures[figure];
    const struct {
        const char *name;
        double ns;
        int needs_columns;
    } items[] = {{"min", (double)stats->min_ns, 70}, {"p50", stats->median.ns, 0},
                 {"p95", stats->p95.ns, 28},         {"p99", stats->p99_ns, 46},
                 {"max", (double)stats->max_ns, 37}, {"mean", stats->mean_ns, 82},
                 {"sd", stats->stddev_ns, 94}};
    struct wl_pen pen = {line, 0, 0};
    wl_write_as(&pen, wl_figure_role(figure), WL_BOLD, wl_figure_headings[figure]);
    pen.x = 7;
    if (stats->count == 0) {
        wl_write(&pen, WL_ROLE_FAINT, " no data");
        return;
    }
    bool fits = true;
    for (size_t i = 0; i < WL_COUNT(items); i++)
        fits &= wl_text_width(line, wl_number(items[i].ns, chart->unit).text) <= 4;
    /* Longer numbers take their room from the optional figures, never from the unit. */
    const int room = line.width - (fits ? 0 : 9);
    for (size_t i = 0; i < WL_COUNT(items); i++) {
        if (items[i].needs_columns > room)
            continue;
        wl_write(&pen, WL_ROLE_FAINT, "%s%s", line.width >= 70 ? "   " : " ", items[i].name);
        wl_write_flush(&pen, 5, i == 1 ? WL_ROLE_TITLE : WL_ROLE_TEXT,
                       wl_number(items[i].ns, chart->unit).text);
    }
    wl_write(&pen, WL_ROLE_FAINT, " %s", chart->unit.name);
}

static void draw_chart(struct chart *chart, struct wl_area area)
{
    const struct wl_scene *scene = chart->scene;
    const bool visible_alone = !wl_figure_speaks_for(scene->workload, WL_FIGURE_RTT);
    const bool visible_too =
        scene->summary.figures[WL_FIGURE_VISIBLE].count > 0 && area.height >= ROWS_FOR_VISIBLE;
    enum wl_figure figures[WL_FIGURE_COUNT];
    int plots = 0;
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
        if (figure == WL_FIGURE_VISIBLE ? visible_alone || visible_too : !visible_alone)
            figures[plots++] = figure;
    const struct wl_stats *visible = &scene->summary.figures[WL_FIGURE_VISIBLE];
    chart->unit = visible_alone && visible->count > 0 ? wl_column_unit(visible->median.ns)
                                                      : wl_summary_unit(&scene->summary);
    chart->columns = area.width - SCALE_COLUMNS;
    lay_bins(chart);
    wl_draw_axis(chart->axis, wl_area_take_bottom(&area, 2), SCALE_COLUMNS);
    for (int i = 0; i < plots; i++) {
        const int left = plots - i;
        struct wl_area part = wl_area_take_top(&area, (area.height + left - 1) / left);
        write_figures(chart, wl_area_take_top(&part, 1), figures[i]);
        draw_plot(chart, part, figures[i]);
    }
}

static void write_count(struct wl_pen *edge, enum wl_role role, uint64_t count, const char *what)
{
    if (count == 0)
        return;
    wl_write(edge, WL_ROLE_BORDER, " · ");
    wl_write(edge, role, "%" PRIu64 " %s", count, what);
}

static void write_top_edge(const struct wl_scene *scene, struct wl_pen *edge)
{
    const struct wl_counts *counts = &scene->summary.counts;
    if (wl_picked_group(scene->model, &scene->ui->pinned) != NULL)
        wl_write(edge, WL_ROLE_WARNING, " %s:", wl_label_words(scene->label, 20).text);
    wl_write(edge, WL_ROLE_TITLE, " %s%s", scene->last != WL_WHOLE ? "last " : "",
             wl_count_words(counts->sent, "key").text);
    write_count(edge, WL_ROLE_BAD, counts->status[WL_OUTCOME_LOST], "lost");
    write_count(edge, WL_ROLE_WARNING, wl_counts_left_out(counts), "not timed");
    wl_write(edge, WL_ROLE_TEXT, " ");
    double percent = 0;
    if (wl_counts_wire_percent(counts, &percent))
        wl_edge_note(edge, WL_ROLE_TEXT,
                     wl_phrase("line %s busy", wl_percent_phrase(percent).text).text);
}

static void write_bottom_edge(const struct chart *chart, struct wl_pen *edge)
{
    const struct wl_scene *scene = chart->scene;
    char notes[WL_SENTENCE_SIZE] = "";
    if (scene->baseline != NULL)
        wl_text_append(notes, sizeof notes, ", outline: %s",
                       wl_label_words(wl_group_name(scene, scene->baseline), 20).text);
    if (chart->axis.log)
        wl_text_append(notes, sizeof notes, ", log axis");
    if (scene->ui->framing.zoom > 0)
        wl_text_append(notes, sizeof notes, ", zoom %d×", 1 << scene->ui->framing.zoom);
    wl_edge_note(edge, WL_ROLE_BASELINE, notes + 2);
}

void wl_draw_histograms(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_panel panel = wl_panel(area, NULL);
    write_top_edge(scene, &panel.top);
    area = panel.inside;
    struct chart chart = {.scene = scene};
    const bool failing = scene->state->problem != NULL && scene->summary.counts.sent == 0;
    if (failing || !wl_scene_axis(scene, &chart.axis) || area.width <= SCALE_COLUMNS) {
        wl_draw_empty(scene, area);
        return;
    }
    const int margin = area.width >= 50 ? 1 : 0;
    draw_chart(&chart, wl_area_part(area, margin, 0, area.width - 2 * margin, area.height));
    write_bottom_edge(&chart, &panel.bottom);
}
