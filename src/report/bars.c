/* Histograms in plain text. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "wirelag/base/round.h"
#include "wirelag/stats/axis.h"
#include "wirelag/stats/bins.h"
#include "wirelag/stats/phrases.h"
#include "words.h"

enum {
    ROWS_AIM = 12,
    BODY_ROWS_MAX = 14,
    TAIL_ROWS = 5,
    ROWS_MAX = BODY_ROWS_MAX + TAIL_ROWS,
    BAR_COLUMNS = 18,
    CHART_COLUMNS = 39
};

struct chart {
    enum wl_figure figure;
    size_t rows;
    double edges_ns[ROWS_MAX + 1];
    uint64_t counts[ROWS_MAX];
    uint64_t tallest;
    double step_ns;   /* 0 on a logarithmic scale */
    size_t body_rows; /* any after these are the tail, where a row starts at its fastest key */
};

/* Rows of equal ratio, with edges rounded to two digits. */
static void scale_by_ratio(struct chart *chart, double min_ns, double max_ns)
{
    for (size_t i = 0; i < ROWS_AIM; i++) {
        const double edge_ns = min_ns * pow(max_ns / min_ns, (double)i / (double)ROWS_AIM);
        const double digit_ns = pow(10, floor(log10(edge_ns)) - 1);
        chart->edges_ns[i] = floor(edge_ns / digit_ns) * digit_ns;
    }
    chart->rows = chart->body_rows = ROWS_AIM;
    chart->edges_ns[ROWS_AIM] = max_ns + 1;
}

/* Covers the bulk of the keys, so that a few slow ones do not squeeze the rest into one row. */
static void scale_evenly(struct chart *chart, const struct wl_stats *stats)
{
    const double min_ns = (double)stats->min_ns;
    const double body_ns = stats->p95.ns - min_ns;
    const double max_ns = (double)stats->max_ns;
    const double top_ns = max_ns - min_ns > 2 * body_ns ? min_ns + 1.2 * body_ns : max_ns;
    const double rows = fmin(ROWS_AIM, 3 + sqrt((double)stats->count));
    chart->step_ns = wl_round_step(fmax((top_ns - min_ns) / rows, fmax(WL_US, top_ns / 1e5)));
    const double first = floor(min_ns / chart->step_ns);
    chart->rows = chart->body_rows =
        (size_t)fmin(floor(top_ns / chart->step_ns) - first + 1, BODY_ROWS_MAX);
    for (size_t i = 0; i <= chart->rows; i++)
        chart->edges_ns[i] = (first + (double)i) * chart->step_ns;
}

/* Adds rows for the keys past the last edge. They are spans of equal ratio, less the empty ones. */
static void add_tail(struct chart *chart, const struct wl_group *group, double max_ns)
{
    const double from_ns = chart->edges_ns[chart->rows];
    double least_ns[TAIL_ROWS] = {0};
    for (size_t i = 0; max_ns >= from_ns && i < wl_group_sample_count(group); i++) {
        const struct wl_sample sample = wl_group_sample(group, i).sample;
        const double ns = (double)wl_sample_figure_ns(&sample, chart->figure);
        if (ns < from_ns)
            continue;
        const size_t row =
            (size_t)((double)TAIL_ROWS * log(ns / from_ns) / log(fmax(1.01 * max_ns / from_ns, 2)));
        least_ns[row] = least_ns[row] > 0 ? fmin(least_ns[row], ns) : ns;
    }
    for (size_t row = 0; row < TAIL_ROWS; row++)
        if (least_ns[row] > 0)
            chart->edges_ns[chart->rows++] = least_ns[row];
    chart->edges_ns[chart->rows] = fmax(from_ns, max_ns + 1);
}

static struct chart chart_of(const struct wl_group *group, enum wl_figure figure)
{
    const struct wl_stats *stats = &wl_group_summary(group, WL_WHOLE)->figures[figure];
    struct chart chart = {.figure = figure};
    if (stats->count == 0)
        return chart;
    /* The keys beyond the p95 can have rows of their own. */
    const struct wl_extent body = {(double)stats->min_ns, stats->p95.ns, stats->median.ns};
    if (stats->min_ns >= WL_US && wl_extent_is_crowded(body))
        scale_by_ratio(&chart, (double)stats->min_ns, (double)stats->max_ns);
    else
        scale_evenly(&chart, stats);
    add_tail(&chart, group, (double)stats->max_ns);
    wl_group_exact_histogram(group, figure, (struct wl_bins){chart.edges_ns, chart.rows},
                             chart.counts);
    for (size_t i = 0; i < chart.rows; i++)
        chart.tallest = chart.counts[i] > chart.tallest ? chart.counts[i] : chart.tallest;
    return chart;
}

static struct wl_phrase edge_phrase(const struct chart *chart, size_t row)
{
    const double edge_ns = chart->edges_ns[row];
    if (chart->step_ns == 0 || row >= chart->body_rows)
        return wl_time_phrase(edge_ns);
    const bool in_ms = chart->edges_ns[chart->body_rows - 1] >= (double)WL_MS;
    const double unit_ns = (double)(in_ms ? WL_MS : WL_US);
    const int decimals = (int)fmax(0, ceil(log10(unit_ns / chart->step_ns) - 1e-9));
    return wl_phrase("%.*f %s", decimals, edge_ns / unit_ns, in_ms ? "ms" : "us");
}

/* Line 0 is the heading. */
static struct wl_phrase line_of(const struct chart *chart, size_t line)
{
    if (chart->rows == 0 || line > chart->rows)
        return (struct wl_phrase){""};
    if (line == 0)
        return wl_phrase("%11s   %s%s", "from", wl_figure_name(chart->figure),
                         chart->step_ns == 0 ? " (log scale)" : "");
    const uint64_t count = chart->counts[line - 1];
    struct wl_phrase text = wl_phrase("%11s %c", edge_phrase(chart, line - 1).text,
                                      line <= chart->body_rows ? '|' : ':');
    if (count > 0)
        wl_phrase_add(&text, " %s %" PRIu64,
                      wl_bar_phrase((double)(BAR_COLUMNS * count) / (double)chart->tallest,
                                    wl_locale_is_utf8())
                          .text,
                      count);
    return text;
}

void wl_put_bars(FILE *out, const struct wl_group *group)
{
    /* In phrases, visible is the one time that every key has. */
    const bool has_phrases = wl_workload_has_phrases(wl_group_workload(group));
    const struct chart left = chart_of(group, has_phrases ? WL_FIGURE_VISIBLE : WL_FIGURE_RTT);
    const bool ends_at_visible =
        wl_summary_last_figure(wl_group_summary(group, WL_WHOLE)) == WL_FIGURE_VISIBLE;
    const struct chart right =
        has_phrases ? (struct chart){0}
                    : chart_of(group, ends_at_visible ? WL_FIGURE_VISIBLE : WL_FIGURE_SETTLE);
    for (size_t line = 0; line <= left.rows || line <= right.rows; line++) {
        const struct wl_phrase texts[] = {line_of(&left, line), line_of(&right, line)};
        const int spare = CHART_COLUMNS - wl_columns(texts[0].text, strlen(texts[0].text), false);
        fprintf(out, "%s%*s%s\n", texts[0].text, *texts[1].text && spare > 0 ? spare : 0, "",
                texts[1].text);
    }
}
