/* The latest keys in order, with where segments began and where keys were lost. */
#include <math.h>
#include <stdlib.h>

#include "view.h"
#include "wirelag/base/round.h"

#define COLUMNS_MAX 512
#define KEYS_A_COLUMN_MAX 4
#define OUTLIER_RATIO 4 /* over the upper quartile, beyond which a bar is cut short */

struct column {
    bool is_mark; /* the start of a segment, with no keys of its own */
    size_t segment;
    int64_t rtt_ns; /* the worst of its keys, or 0 */
    int64_t last_ns;
    enum wl_figure last; /* which that is drawn as */
    bool lost;
    bool doubtful;
};

struct strip {
    struct column columns[COLUMNS_MAX]; /* the newest first */
    int count;
    size_t keys_a_column;
};

static void add_times(struct column *column, const struct wl_sample *key)
{
    const bool overlaps = wl_workload_has_phrases(key->workload);
    if (!overlaps)
        column->rtt_ns = wl_max_ns(column->rtt_ns, wl_sample_figure_ns(key, WL_FIGURE_RTT));
    const enum wl_figure last = overlaps ? WL_FIGURE_VISIBLE : wl_sample_last_figure(key);
    column->last_ns = wl_max_ns(column->last_ns, wl_sample_figure_ns(key, last));
    column->last = overlaps ? WL_FIGURE_VISIBLE : WL_FIGURE_SETTLE;
}

/* Columns hold fixed runs of samples, so that a bar keeps its height as it moves along. */
static void gather(const struct wl_model *model, int width, struct strip *strip)
{
    size_t index = wl_model_sample_count(model);
    strip->keys_a_column = 1;
    while (strip->keys_a_column < KEYS_A_COLUMN_MAX && index > strip->keys_a_column * (size_t)width)
        strip->keys_a_column *= 2;
    strip->count = 0;
    while (index > 0 && strip->count < width) {
        struct column *column = &strip->columns[strip->count++];
        struct wl_record record = wl_model_sample(model, index - 1);
        *column = (struct column){.segment = record.segment};
        do {
            add_times(column, &record.sample);
            column->lost |= record.sample.outcome == WL_OUTCOME_LOST;
            column->doubtful |= wl_outcome_role(record.sample.outcome) != WL_ROLE_TEXT;
            if (--index > 0)
                record = wl_model_sample(model, index - 1);
        } while (index % strip->keys_a_column != 0 && record.segment == column->segment);
        if (record.segment != column->segment && strip->count < width)
            strip->columns[strip->count++] = (struct column){true, .segment = column->segment};
    }
}

static int compare_times(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* 0 if no column has a time. A key over the budget is never cut short. */
static double top_ns(const struct strip *strip, int64_t budget_ns)
{
    int64_t heights_ns[COLUMNS_MAX];
    size_t count = 0;
    for (int i = 0; i < strip->count; i++) {
        const int64_t ns = wl_max_ns(strip->columns[i].rtt_ns, strip->columns[i].last_ns);
        if (ns > 0)
            heights_ns[count++] = ns;
    }
    if (count == 0)
        return 0;
    qsort(heights_ns, count, sizeof *heights_ns, compare_times);
    const size_t quartile = count * 3 / 4;
    while (count > quartile + 1 &&
           (budget_ns == WL_NO_TIME || heights_ns[count - 1] <= budget_ns) &&
           (double)heights_ns[count - 1] > OUTLIER_RATIO * (double)heights_ns[quartile])
        count--;
    return wl_round_up((double)heights_ns[count - 1]);
}

static void draw_column(const struct column *column, struct wl_area plot, int x, double top)
{
    if (column->is_mark) {
        wl_fill(wl_area_part(plot, x, 0, 1, plot.height), WL_ROLE_ACCENT, U'│');
        return;
    }
    const int last = wl_bar_eighths(plot, (double)column->last_ns / fmax(top, 1));
    const int rtt = wl_bar_eighths(plot, (double)column->rtt_ns / fmax(top, 1));
    wl_draw_bar(plot, x, last, column->last, 0);
    wl_draw_bar(plot, x, rtt, WL_FIGURE_RTT, last);
    if (last == 0 && !column->doubtful) /* warm-up keys, or idle listening */
        wl_put(plot, x, plot.height - 1, WL_ROLE_FAINT, '.');
    else if (column->lost)
        wl_put(plot, x, 0, WL_ROLE_BAD, U'×');
    else if (column->doubtful)
        wl_put(plot, x, 0, WL_ROLE_WARNING, '?');
    else if ((double)wl_max_ns(column->rtt_ns, column->last_ns) > top)
        wl_put(plot, x, 0, WL_ROLE_WARNING, U'▲');
}

static void write_labels(const struct wl_model *model, const struct strip *strip,
                         struct wl_area edge)
{
    int until = edge.width;
    for (int i = 0; i < strip->count; i++) {
        const struct column *column = &strip->columns[i];
        if (!column->is_mark && i + 1 < strip->count)
            continue;
        const int x = strip->count - 1 - i;
        const char *label = wl_model_segment_label(model, column->segment);
        struct wl_pen pen = {wl_area_part(edge, x, 0, until - x, 1), 0, 0};
        if (column->is_mark)
            wl_write(&pen, WL_ROLE_ACCENT, "┴");
        if (pen.area.width > 4 && *label != '\0')
            wl_write(&pen, WL_ROLE_TEXT, " %s ", label);
        until = x;
    }
}

struct wl_phrase wl_draw_latest_keys(const struct wl_scene *scene, struct wl_area plot,
                                     struct wl_area labels)
{
    struct strip strip;
    gather(scene->model, wl_min(plot.width, COLUMNS_MAX), &strip);
    const double top = top_ns(&strip, wl_model_budget_ns(scene->model));
    for (int i = 0; i < strip.count; i++)
        draw_column(&strip.columns[i], plot, strip.count - 1 - i, top);
    write_labels(scene->model, &strip, labels);
    const struct wl_unit unit = wl_column_unit(top);
    return top > 0 ? wl_phrase("0–%g %s", top / unit.ns, unit.name) : wl_phrase("%s", "");
}

void wl_draw_timeline(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_panel panel = wl_panel(area, "latest keys");
    const bool has_legend =
        area.width >= 60 && wl_figure_speaks_for(scene->workload, WL_FIGURE_SETTLE);
    for (enum wl_figure figure = 0; has_legend && figure < WL_FIGURE_COUNT;
         figure += WL_FIGURE_SETTLE) {
        wl_put(panel.top.area, panel.top.x++, 0, WL_ROLE_TEXT, ' ');
        wl_put(panel.top.area, panel.top.x++, 0, wl_figure_role(figure),
               wl_bar_glyph(area, figure));
        wl_write(&panel.top, WL_ROLE_FAINT, " %s ", wl_figure_name(figure));
    }
    wl_edge_note(&panel.top, WL_ROLE_FAINT,
                 wl_draw_latest_keys(scene, panel.inside, panel.bottom.area).text);
}
