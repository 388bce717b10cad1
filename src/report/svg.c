/* The histograms as a picture: a panel for each group, rtt above the line and settle below it, all
 * on one time axis. It has a background of its own, so it reads the same on dark and light pages.
 */
#include <math.h>

#include "markup.h"
#include "wirelag/round.h"

enum {
    WIDTH = 860,
    MARGIN = 24,
    PLOT_LEFT = 190,
    PLOT_WIDTH = WIDTH - PLOT_LEFT - 40,
    BAR_HEIGHT = 52,
    HEAD_HEIGHT = 64,
    PANEL_HEIGHT = 2 * BAR_HEIGHT + 72,
    BINS_MAX = 105,
    PANELS_MAX = 32,
    TITLE_CHARACTERS = 48,
};

struct axis {
    bool logarithmic;
    double from_ns;
    double to_ns;
    size_t bins;
};

static const struct {
    enum wl_figure figure;
    const char *colour;
    int direction; /* of the bars, in the picture's downward y */
} halves[] = {{WL_FIGURE_RTT, "#0072b2", -1}, {WL_FIGURE_SETTLE, "#c45500", 1}};

static void put_escaped(FILE *out, const char *text, size_t most_characters)
{
    for (size_t characters = 0; *text != '\0' && characters < most_characters; characters++)
        wl_put_xml_character(out, wl_next_character(&text));
    fputs(*text != '\0' ? "..." : "", out);
}

static const struct wl_group *next_panel(const struct wl_model *model, const struct wl_group *group)
{
    do
        group = wl_model_next_group(model, group);
    while (group != NULL && wl_group_summary(group, WL_WHOLE)->counts.sent == 0);
    return group;
}

/* Logarithmic where a linear axis would squeeze some histogram into its first few bins. */
static struct axis fit_axis(const struct wl_model *model, size_t panels)
{
    double min_ns = INFINITY;
    double max_ns = 0;
    double least_p95_ns = INFINITY;
    double most_samples = 0;
    const struct wl_group *group = NULL;
    for (size_t i = 0; i < panels && (group = next_panel(model, group)) != NULL; i++) {
        for (size_t half = 0; half < WL_COUNT(halves); half++) {
            const struct wl_stats *stats =
                &wl_group_summary(group, WL_WHOLE)->figures[halves[half].figure];
            if (stats->count == 0)
                continue;
            min_ns = fmin(min_ns, (double)stats->min_ns);
            max_ns = fmax(max_ns, (double)stats->max_ns);
            least_p95_ns = fmin(least_p95_ns, fmin(stats->p95.ns, 3 * stats->median.ns));
            most_samples = fmax(most_samples, (double)stats->count);
        }
    }
    const size_t bins = most_samples > 400 ? BINS_MAX : 63;
    if (max_ns <= (double)WL_US)
        return (struct axis){false, 0, (double)WL_MS, bins};
    if (max_ns > 12 * least_p95_ns)
        return (struct axis){true, fmax(min_ns, (double)WL_US) / 1.25, max_ns * 1.25, bins};
    const double step_ns = wl_round_step(max_ns / 8);
    return (struct axis){false, 0, step_ns * (floor(max_ns / step_ns) + 1), bins};
}

static double x_of(const struct axis *axis, double ns)
{
    const double share = axis->logarithmic
                             ? log(fmax(ns, 1) / axis->from_ns) / log(axis->to_ns / axis->from_ns)
                             : ns / axis->to_ns;
    return PLOT_LEFT + PLOT_WIDTH * fmin(1, fmax(0, share));
}

static void put_tick(FILE *out, const struct axis *axis, double ns, int middle)
{
    const struct wl_unit unit = wl_unit_for(ns);
    fprintf(out,
            "<path d=\"M%.1f %dv%d\" stroke=\"#e3e6ea\"/>"
            "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\" font-size=\"11\" fill=\"#57606a\">"
            "%g %s</text>\n",
            x_of(axis, ns), middle - BAR_HEIGHT - 2, 2 * BAR_HEIGHT + 6, x_of(axis, ns),
            middle + BAR_HEIGHT + 17, ns / unit.ns, ns == 0 ? "" : unit.name);
}

static void put_ticks(FILE *out, const struct axis *axis, int middle)
{
    if (!axis->logarithmic) {
        const double step_ns = wl_round_step(axis->to_ns / 9);
        for (int i = 0; i * step_ns <= axis->to_ns; i++)
            put_tick(out, axis, i * step_ns, middle);
        return;
    }
    static const double leads[] = {1, 2, 5};
    const size_t lead_count = axis->to_ns > 1e4 * axis->from_ns ? 1 : WL_COUNT(leads);
    for (int decade = 3; decade < 19; decade++) {
        for (size_t i = 0; i < lead_count; i++) {
            const double ns = leads[i] * pow(10, decade);
            if (ns >= axis->from_ns && ns <= axis->to_ns)
                put_tick(out, axis, ns, middle);
        }
    }
}

static void put_bars(FILE *out, const struct wl_group *group, const struct axis *axis, size_t half,
                     int middle)
{
    double edges_ns[BINS_MAX + 1];
    for (size_t i = 0; i <= axis->bins; i++) {
        const double share = (double)i / (double)axis->bins;
        edges_ns[i] = axis->logarithmic ? axis->from_ns * pow(axis->to_ns / axis->from_ns, share)
                                        : axis->to_ns * share;
    }
    uint64_t counts[BINS_MAX];
    wl_group_exact_histogram(group, halves[half].figure, (struct wl_bins){edges_ns, axis->bins},
                             counts);
    double tallest = 1;
    for (size_t i = 0; i < axis->bins; i++)
        tallest = fmax(tallest, (double)counts[i]);
    const int pitch = PLOT_WIDTH / (int)axis->bins;
    fprintf(out, "<path fill=\"%s\" d=\"", halves[half].colour);
    for (size_t i = 0; i < axis->bins; i++) {
        const double height = fmax(2, BAR_HEIGHT * (double)counts[i] / tallest);
        if (counts[i] > 0)
            fprintf(out, "M%d %dh%dv%.1fh%dz", PLOT_LEFT + (int)i * pitch, middle, pitch - 1,
                    halves[half].direction * height, 1 - pitch);
    }
    fputs("\"/>\n", out);
}

static void put_half(FILE *out, const struct wl_group *group, const struct axis *axis, size_t half,
                     int middle)
{
    const struct wl_stats *stats = &wl_group_summary(group, WL_WHOLE)->figures[halves[half].figure];
    const int direction = halves[half].direction;
    const int top = direction < 0 ? middle - BAR_HEIGHT + 10 : middle + 16;
    fprintf(out, "<text x=\"%d\" y=\"%d\" font-weight=\"bold\" fill=\"%s\">%s</text>\n", MARGIN,
            top, halves[half].colour, wl_figure_name(halves[half].figure));
    if (stats->count == 0) {
        fprintf(out, "<text x=\"%d\" y=\"%d\">no data</text>\n", MARGIN + 48, top);
        return;
    }
    put_bars(out, group, axis, half, middle);
    const char *const names[] = {"median", "p95", "max"};
    const double values_ns[] = {stats->median.ns, stats->p95.ns, (double)stats->max_ns};
    for (int i = 0; i < 3; i++) {
        fprintf(out,
                "<text x=\"%d\" y=\"%d\" fill=\"#57606a\">%s</text>"
                "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n",
                MARGIN + 48, top + 15 * i, names[i], PLOT_LEFT - 14, top + 15 * i,
                wl_time_phrase(values_ns[i]).text);
        if (i < 2)
            fprintf(out, "<path d=\"M%.1f %dv%d\" stroke=\"#1f2328\"%s/>\n",
                    x_of(axis, values_ns[i]), middle, direction * (BAR_HEIGHT + 3),
                    i == 1 ? " stroke-dasharray=\"3 2\"" : "");
    }
}

static void put_panel(FILE *out, const struct wl_group *group, const struct axis *axis, int top)
{
    const int middle = top + 32 + BAR_HEIGHT;
    fprintf(out, "<text x=\"%d\" y=\"%d\" font-size=\"14\" font-weight=\"bold\">", MARGIN,
            top + 18);
    put_escaped(out, wl_group_title(group).text, TITLE_CHARACTERS);
    fprintf(out,
            "</text>\n<text x=\"%d\" y=\"%d\" text-anchor=\"end\" fill=\"#57606a\">%s</text>\n",
            PLOT_LEFT + PLOT_WIDTH, top + 18,
            wl_traffic_phrase(wl_group_summary(group, WL_WHOLE)).text);
    put_ticks(out, axis, middle);
    for (size_t half = 0; half < WL_COUNT(halves); half++)
        put_half(out, group, axis, half, middle);
    fprintf(out, "<path d=\"M%d %dh%d\" stroke=\"#8c959f\"/>\n", PLOT_LEFT, middle, PLOT_WIDTH);
}

static void put_head(FILE *out, const struct wl_model *model, int height)
{
    const char *target = wl_model_meta(model, "target");
    const char *selection = wl_model_meta(model, WL_META_SELECTION);
    fprintf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
        "viewBox=\"0 0 %d %d\" role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" "
        "font-size=\"12\" fill=\"#1f2328\">\n<title>Keystroke latency histograms</title>\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n"
        "<text x=\"%d\" y=\"32\" font-size=\"18\" font-weight=\"bold\">Keystroke latency%s</text>\n"
        "<text x=\"%d\" y=\"51\" fill=\"#57606a\">",
        WIDTH, height, WIDTH, height, MARGIN,
        wl_model_is_simulated(model) ? " of a simulated board"
        : wl_is_over_network(model)  ? ", network included"
                                     : "",
        MARGIN);
    put_escaped(out,
                wl_phrase("%s%s%s", selection != NULL ? selection : "",
                          selection != NULL && target != NULL ? "; " : "",
                          target != NULL ? target : "")
                    .text,
                110);
    fputs("</text>\n", out);
}

enum wl_status wl_report_svg(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    if (wl_model_refine(model, err) != WL_OK)
        return WL_ERR_FILE;
    size_t groups = 0;
    for (const struct wl_group *group = NULL; (group = next_panel(model, group));)
        groups++;
    const int panels = groups < PANELS_MAX ? (int)groups : PANELS_MAX;
    const struct axis axis = fit_axis(model, (size_t)panels);
    const int foot = HEAD_HEIGHT + panels * PANEL_HEIGHT + 12;
    put_head(out, model, foot + 20);
    const struct wl_group *group = NULL;
    for (int i = 0; i < panels && (group = next_panel(model, group)) != NULL; i++)
        put_panel(out, group, &axis, HEAD_HEIGHT + i * PANEL_HEIGHT);
    fprintf(out, "<text x=\"%d\" y=\"%d\" font-size=\"11\" fill=\"#57606a\">", MARGIN, foot);
    if (groups == 0)
        fputs("No keys.", out);
    else
        fprintf(out,
                "Solid line: median. Dashed: p95. Each histogram is scaled to its tallest bar.%s",
                axis.logarithmic ? " The time axis is logarithmic." : "");
    if (groups > PANELS_MAX)
        fprintf(out, " Only the first %d of %zu are shown.", PANELS_MAX, groups);
    fputs("</text>\n</svg>\n", out);
    return wl_finish_output(out, err);
}
