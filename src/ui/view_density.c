/* RTT against settle. How far a key lies above the diagonal is how long it took to paint. */
#include <math.h>

#include "view.h"
#include "wirelag/stats/bins.h"

#define SCALE_COLUMNS 8
#define COLUMNS_MAX 80
#define ROWS_MAX 64

static const uint32_t shades[] = {U'░', U'▒', U'▓', U'█'};

static struct wl_bins lay_bins(struct wl_axis axis, int count, double *edges_ns)
{
    for (int i = 0; i <= count; i++)
        edges_ns[i + 1] = wl_axis_time_ns(axis, (double)i / count);
    /* A bin at each end takes what is off a zoomed axis, and is not drawn. */
    edges_ns[0] = fmin(edges_ns[1], 0) - 1;
    edges_ns[count + 2] = edges_ns[count + 1] * 2 + 1;
    return (struct wl_bins){edges_ns, (size_t)count + 2};
}

/* Shades step by equal ratios, so that one stray key shows beside a peak of thousands. */
static uint32_t shade(uint64_t count, uint64_t most)
{
    const int last = (int)WL_COUNT(shades) - 1;
    const double level = log((double)count) / log(fmax((double)most, last + 1)) * last;
    return shades[wl_clamp((int)ceil(level - 1e-9), 0, last)];
}

static uint64_t draw_cells(const struct wl_scene *scene, struct wl_axis axis, struct wl_area plot)
{
    const int columns = wl_clamp(plot.width / 2, 1, COLUMNS_MAX);
    const int rows = wl_clamp(plot.height, 1, ROWS_MAX);
    double rtt_edges_ns[COLUMNS_MAX + 3];
    double settle_edges_ns[ROWS_MAX + 3];
    uint64_t counts[(COLUMNS_MAX + 2) * (ROWS_MAX + 2)];
    wl_group_density(scene->group, scene->last, lay_bins(axis, columns, rtt_edges_ns),
                     lay_bins(axis, rows, settle_edges_ns), counts);
    uint64_t most = 0;
    for (int row = 1; row <= rows; row++) {
        for (int column = 1; column <= columns; column++) {
            const uint64_t count = counts[row * (columns + 2) + column];
            most = count > most ? count : most;
        }
    }
    for (int y = 0; y < plot.height; y++) {
        const int row = rows - y * rows / plot.height;
        const int diagonal = (int)((plot.height - y - 0.5) * plot.width / plot.height);
        wl_put(plot, diagonal, y, WL_ROLE_FAINT, plot.canvas->ascii ? U'.' : U'·');
        for (int x = 0; x < plot.width; x++) {
            const uint64_t count = counts[row * (columns + 2) + 1 + x * columns / plot.width];
            if (count > 0)
                wl_put(plot, x, y, WL_ROLE_RTT, shade(count, most));
        }
    }
    return most;
}

void wl_draw_density(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_panel panel = wl_panel(area, NULL);
    struct wl_area inside = panel.inside;
    wl_write_as(&panel.top, WL_ROLE_SETTLE, WL_BOLD, " SETTLE ↑");
    wl_write(&panel.top, WL_ROLE_TEXT, " against ");
    wl_write_as(&panel.top, WL_ROLE_RTT, WL_BOLD, "RTT → ");
    struct wl_axis axis;
    const uint64_t keys = scene->summary.figures[WL_FIGURE_SETTLE].count;
    if (!wl_figure_speaks_for(scene->workload, WL_FIGURE_SETTLE)) {
        wl_write_notice(inside, WL_ROLE_TITLE, "Not under real use",
                        "Keys that overlap have only the time until they show.");
        return;
    }
    if (scene->summary.figures[WL_FIGURE_RTT].count == 0 || !wl_scene_axis(scene, &axis)) {
        wl_draw_empty(scene, inside);
        return;
    }
    if (keys == 0) {
        wl_write_notice(inside, WL_ROLE_TITLE, "No settle times", "These keys have only an RTT.");
        return;
    }
    const struct wl_phrase note = wl_phrase(
        "%s: %s%s%s", wl_label_words(scene->label, 40).text, scene->last != WL_WHOLE ? "last " : "",
        wl_count_words(keys, "key").text, axis.log ? ", log axes" : "");
    wl_edge_note(&panel.top, WL_ROLE_TEXT, note.text);

    inside.width = wl_max(0, inside.width - 1);
    wl_draw_axis(axis, wl_area_take_bottom(&inside, 2), SCALE_COLUMNS);
    wl_draw_upright_axis(axis, wl_area_part(inside, 0, 0, SCALE_COLUMNS, inside.height));
    const uint64_t most = draw_cells(
        scene, axis, wl_area_part(inside, SCALE_COLUMNS, 0, inside.width, inside.height));

    wl_write(&panel.bottom, WL_ROLE_FAINT, " 1 ");
    wl_write(&panel.bottom, WL_ROLE_RTT, "░▒▓█");
    wl_write(&panel.bottom, WL_ROLE_FAINT, " %s ",
             wl_count_words(most > WL_COUNT(shades) ? most : WL_COUNT(shades), "key").text);
    wl_edge_note(&panel.bottom, WL_ROLE_FAINT, "height above the dots is time spent painting");
}
