/* The pictures. Histograms have a panel for each group, rtt above the line and settle below it, all
 * on one time axis. Each has a background of its own, so it reads the same on any page. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "wirelag/stats/axis.h"
#include "wirelag/stats/bins.h"
#include "wirelag/stats/phrases.h"
#include "words.h"

enum {
    WIDTH = 860,
    MARGIN = 24,
    PLOT_LEFT = 190,
    PLOT_WIDTH = WIDTH - PLOT_LEFT - 40,
    BAR_HEIGHT = 52,
    HEAD_HEIGHT = 64,
    PANEL_HEIGHT = 2 * BAR_HEIGHT + 72,
    BINS_MIN = 63, /* both divide the plot's width */
    BINS_MAX = 105,
    KEYS_FOR_MOST_BINS = 400,
    TICK_CHARACTER_WIDTH = 8, /* with room around a label */
    PANELS_MAX = 32,
    TITLE_CHARACTERS = 48,
    DOT = 3, /* the side of a cell of the timeline */
    DOTS_ACROSS = 248,
    DOTS_DOWN = 60,
    TIMELINE_LEFT = PLOT_LEFT + PLOT_WIDTH - DOT * DOTS_ACROSS,
    TIMELINE_TOP = 36,
};

struct panels {
    size_t count;
    size_t wanted;
    struct wl_extent extent; /* also of those that found no room */
    const struct wl_group *groups[PANELS_MAX];
    struct wl_phrase titles[PANELS_MAX];
};

static const struct {
    enum wl_figure figure;
    const char *colour;
    int direction; /* of the bars, in the picture's downward y */
} halves[] = {{WL_FIGURE_RTT, "#0072b2", -1}, {WL_FIGURE_SETTLE, "#c45500", 1}};

/* In phrases, visible is the one time that every key has, so it takes the place of settle. */
static enum wl_figure figure_of(size_t half, enum wl_workload workload)
{
    const bool gives_way =
        halves[half].figure == WL_FIGURE_SETTLE && wl_workload_has_phrases(workload);
    return gives_way ? WL_FIGURE_VISIBLE : halves[half].figure;
}

#define GREY " fill=\"#57606a\""
#define BOLD " font-weight=\"bold\""
#define SMALL " font-size=\"11\"" GREY
#define AT_END " text-anchor=\"end\""

static void put_text(FILE *out, double x, double y, const char *attributes, const char *text)
{
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\"%s>", x, y, attributes);
    wl_put_xml(out, text);
    fputs("</text>\n", out);
}

static struct wl_phrase shortened(const char *text, size_t most_characters)
{
    const char *end = text;
    for (size_t characters = 0; *end != '\0' && characters < most_characters; characters++)
        wl_next_character(&end);
    return wl_phrase("%.*s%s", (int)(end - text), text, *end != '\0' ? "..." : "");
}

static void add_panel(struct panels *panels, const struct wl_group *group, struct wl_phrase title)
{
    for (size_t i = 0; i < panels->count; i++)
        if (panels->groups[i] == group)
            return;
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    for (size_t half = 0; half < WL_COUNT(halves); half++)
        wl_extent_add(&panels->extent,
                      &summary->figures[figure_of(half, wl_group_workload(group))]);
    if (summary->counts.sent == 0 || panels->wanted++ >= PANELS_MAX)
        return;
    panels->groups[panels->count] = group;
    panels->titles[panels->count++] = title;
}

static struct panels panels_of(const struct wl_model *model)
{
    struct panels panels = {.extent = WL_EMPTY_EXTENT};
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));)
        add_panel(&panels, group, wl_group_title(group));
    return panels;
}

static struct wl_axis fit_axis(const struct panels *panels)
{
    if (isinf(panels->extent.min_ns))
        return (struct wl_axis){false, 0, (double)WL_MS};
    return wl_axis_fit(panels->extent, WL_SCALE_AUTO);
}

static double share_of(const struct wl_axis *axis, double ns)
{
    return fmin(1, fmax(0, wl_axis_place(*axis, ns)));
}

static double x_of(const struct wl_axis *axis, double ns)
{
    return (double)PLOT_LEFT + (double)PLOT_WIDTH * share_of(axis, ns);
}

static struct wl_phrase tick_phrase(double ns)
{
    const struct wl_unit unit = wl_unit_for(ns);
    return wl_phrase("%g %s", ns / unit.ns, ns == 0 ? "" : unit.name);
}

static void put_bars(FILE *out, const struct wl_group *group, const struct wl_axis *axis,
                     size_t half, int middle)
{
    const size_t bins = wl_group_sample_count(group) > KEYS_FOR_MOST_BINS ? BINS_MAX : BINS_MIN;
    const int pitch = PLOT_WIDTH / (int)bins;
    double edges_ns[BINS_MAX + 1];
    for (size_t i = 0; i <= bins; i++)
        edges_ns[i] = wl_axis_time_ns(*axis, (double)i / (double)bins);
    uint64_t counts[BINS_MAX];
    wl_group_exact_histogram(group, figure_of(half, wl_group_workload(group)),
                             (struct wl_bins){edges_ns, bins}, counts);
    double tallest = 1;
    for (size_t i = 0; i < bins; i++)
        tallest = fmax(tallest, (double)counts[i]);
    fprintf(out, "<path fill=\"%s\" d=\"", halves[half].colour);
    for (size_t i = 0; i < bins; i++) {
        const double height = fmax(2, (double)BAR_HEIGHT * (double)counts[i] / tallest);
        if (counts[i] > 0)
            fprintf(out, "M%d %dh%dv%.1fh%dz", PLOT_LEFT + (int)i * pitch, middle, pitch - 1,
                    halves[half].direction * height, 1 - pitch);
    }
    fputs("\"/>\n", out);
}

static void put_half(FILE *out, const struct wl_group *group, const struct wl_axis *axis,
                     size_t half, int middle)
{
    const struct wl_stats *stats =
        &wl_group_summary(group, WL_WHOLE)->figures[figure_of(half, wl_group_workload(group))];
    const int direction = halves[half].direction;
    const int top = direction < 0 ? middle - BAR_HEIGHT + 10 : middle + 16;
    if (stats->count == 0)
        return;
    put_text(out, MARGIN, top, wl_phrase(BOLD " fill=\"%s\"", halves[half].colour).text,
             wl_figure_name(figure_of(half, wl_group_workload(group))));
    put_bars(out, group, axis, half, middle);
    static const enum wl_statistic shown[] = {WL_STATISTIC_MEDIAN, WL_STATISTIC_P95,
                                              WL_STATISTIC_MAX};
    for (int i = 0; i < (int)WL_COUNT(shown); i++) {
        const double ns = wl_stats_ns(stats, shown[i]);
        put_text(out, MARGIN + 48, top + 15 * i, GREY, wl_statistic_name(shown[i]));
        put_text(out, PLOT_LEFT - 14, top + 15 * i, AT_END, wl_time_phrase(ns).text);
        if (shown[i] != WL_STATISTIC_MAX)
            fprintf(out, "<path d=\"M%.1f %dv%d\" stroke=\"#1f2328\"%s/>\n", x_of(axis, ns), middle,
                    direction * (BAR_HEIGHT + 3),
                    shown[i] == WL_STATISTIC_P95 ? " stroke-dasharray=\"3 2\"" : "");
    }
}

static void put_panel(FILE *out, const struct wl_group *group, const char *title,
                      const struct wl_axis *axis, int top)
{
    const int middle = top + 32 + BAR_HEIGHT;
    put_text(out, MARGIN, top + 18, BOLD " font-size=\"14\"",
             shortened(title, TITLE_CHARACTERS).text);
    put_text(out, PLOT_LEFT + PLOT_WIDTH, top + 18, AT_END GREY,
             wl_traffic_phrase(wl_group_summary(group, WL_WHOLE)).text);
    double ticks_ns[WL_TICKS_MAX];
    const size_t ticks = wl_axis_ticks(*axis, PLOT_WIDTH / TICK_CHARACTER_WIDTH, ticks_ns);
    for (size_t i = 0; i < ticks; i++) {
        const double ns = ticks_ns[i];
        fprintf(out, "<path d=\"M%.1f %dv%d\" stroke=\"#e3e6ea\"/>", x_of(axis, ns),
                middle - BAR_HEIGHT - 2, 2 * BAR_HEIGHT + 6);
        put_text(out, x_of(axis, ns), middle + BAR_HEIGHT + 17, SMALL " text-anchor=\"middle\"",
                 tick_phrase(ns).text);
    }
    for (size_t half = 0; half < WL_COUNT(halves); half++)
        put_half(out, group, axis, half, middle);
    fprintf(out, "<path d=\"M%d %dh%d\" stroke=\"#8c959f\"/>\n", PLOT_LEFT, middle, PLOT_WIDTH);
}

static void start_picture(FILE *out, const char *title, int height)
{
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" "
            "font-size=\"12\" fill=\"#1f2328\">\n<title>Keystroke latency %s</title>\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n",
            WIDTH, height, WIDTH, height, title);
}

/* With a `model`, under a head that says what was measured. */
static void put_histograms(FILE *out, const struct panels *panels, const struct wl_model *model)
{
    const struct wl_axis axis = fit_axis(panels);
    const int top = model != NULL ? HEAD_HEIGHT : 0;
    const int foot = top + (int)panels->count * PANEL_HEIGHT + 12;
    start_picture(out, "histograms", foot + 20);
    if (model != NULL) {
        const char *target = wl_model_meta(model, "target");
        const char *selection = wl_model_meta(model, WL_META_SELECTION);
        struct wl_phrase what = wl_phrase("%s", selection != NULL ? selection : "");
        if (target != NULL)
            wl_list_add(&what, "; ", target);
        put_text(out, MARGIN, 32, BOLD " font-size=\"18\"",
                 wl_model_is_simulated(model)             ? "Keystroke latency of a simulated board"
                 : wl_model_settings(model)->over_network ? "Keystroke latency, network included"
                                                          : "Keystroke latency");
        put_text(out, MARGIN, 51, GREY, shortened(what.text, 110).text);
    }
    for (size_t i = 0; i < panels->count; i++)
        put_panel(out, panels->groups[i], panels->titles[i].text, &axis,
                  top + (int)i * PANEL_HEIGHT);
    struct wl_phrase note =
        wl_phrase("Solid line: median. Dashed: p95. Each histogram is scaled to its tallest bar.%s",
                  axis.log ? " The time axis is logarithmic." : "");
    if (panels->wanted > PANELS_MAX)
        wl_phrase_add(&note, " Only the first %d of %zu are shown.", PANELS_MAX, panels->wanted);
    put_text(out, MARGIN, foot, SMALL, panels->count > 0 ? note.text : "No keys.");
    fputs("</svg>\n", out);
}

enum wl_status wl_report_svg(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    if (wl_model_refine(model, err) != WL_OK)
        return WL_ERR_FILE;
    const struct panels panels = panels_of(model);
    put_histograms(out, &panels, model);
    return wl_finish_output(out, err);
}

void wl_svg_histograms(FILE *out, const struct wl_model *model)
{
    const struct panels panels = panels_of(model);
    put_histograms(out, &panels, NULL);
}

void wl_svg_leaders(FILE *out, const struct wl_model *model)
{
    struct panels panels = {.extent = WL_EMPTY_EXTENT};
    for (size_t segment = 0; segment < wl_model_segment_count(model); segment++) {
        const struct wl_group *group = wl_leading_group(model, segment);
        if (group != NULL)
            add_panel(&panels, group, wl_group_title(group));
    }
    put_histograms(out, &panels, NULL);
}

void wl_svg_pairs(FILE *out, const struct wl_comparison *comparison, const char *path)
{
    struct panels panels = {.extent = WL_EMPTY_EXTENT};
    for (const struct wl_pair *pair = comparison->pairs;
         pair < comparison->pairs + comparison->pair_count; pair++) {
        if (pair->candidate.path != path || pair->candidate.group == NULL)
            continue;
        add_panel(&panels, pair->baseline.group,
                  wl_phrase("Baseline: %s", wl_group_title(pair->baseline.group).text));
        add_panel(&panels, pair->candidate.group,
                  wl_phrase("Last: %s", wl_group_title(pair->candidate.group).text));
    }
    put_histograms(out, &panels, NULL);
}

static bool is_on_timeline(const struct wl_sample *sample)
{
    return sample->outcome != WL_OUTCOME_WARMUP && sample->workload != WL_WORKLOAD_IDLE;
}

/* Keys that fall into one cell share a dot, so the size does not grow with the session. */
static void put_dots(FILE *out, const struct wl_model *model, const struct wl_axis *axis,
                     size_t half)
{
    bool drawn[DOTS_ACROSS][DOTS_DOWN] = {{false}};
    const size_t count = wl_model_sample_count(model);
    fprintf(out, "<path fill=\"%s\" d=\"", halves[half].colour);
    for (size_t i = 0; i < count; i++) {
        const struct wl_sample sample = wl_model_sample(model, i).sample;
        const int64_t ns = wl_sample_figure_ns(&sample, figure_of(half, sample.workload));
        const int across = (int)(i * DOTS_ACROSS / count);
        const int down = (int)lround((DOTS_DOWN - 1) * (1 - share_of(axis, (double)ns)));
        if (!is_on_timeline(&sample) || ns == WL_NO_TIME || drawn[across][down])
            continue;
        drawn[across][down] = true;
        fprintf(out, "M%d %dh%dv%dh-%dz", TIMELINE_LEFT + DOT * across,
                TIMELINE_TOP + DOT * down - 1, DOT, DOT, DOT);
    }
    fputs("\"/>\n", out);
}

/* A line where the segment or workload changes, with a name if there is room; and the lost keys. */
static void put_marks(FILE *out, const struct wl_model *model)
{
    enum { NAME_CHARACTERS = 24, CHARACTER_WIDTH = 6 };
    const size_t count = wl_model_sample_count(model);
    const struct wl_group *last = NULL;
    int line_x = 0;
    int free_x = 0;
    int lost_x = 0;
    for (size_t i = 0; i < count; i++) {
        const struct wl_record key = wl_model_sample(model, i);
        /* Each join takes out the line break before it, so the two are one stretch. */
        const bool joins = key.sample.workload == WL_WORKLOAD_JOIN && last != NULL &&
                           last == wl_model_group(model, key.segment, WL_WORKLOAD_ENTER);
        const struct wl_group *group = wl_model_group(model, key.segment, key.sample.workload);
        const int x = TIMELINE_LEFT + DOT * (int)(i * DOTS_ACROSS / count);
        if (key.sample.outcome == WL_OUTCOME_LOST && x > lost_x)
            fprintf(out, "<path d=\"M%d %dv8\" stroke=\"#cf222e\" stroke-width=\"2\"/>\n",
                    (lost_x = x) + 1, TIMELINE_TOP - 12);
        if (group == last || joins || !is_on_timeline(&key.sample))
            continue;
        last = group;
        if (x > line_x)
            fprintf(out, "<path d=\"M%d %dV%d\" stroke=\"#c4cad1\"/>\n", (line_x = x) - 1,
                    TIMELINE_TOP - 14, TIMELINE_TOP + DOT * DOTS_DOWN);
        char name[NAME_CHARACTERS];
        wl_text_copy(name, sizeof name,
                     wl_model_segment_count(model) > 1 ? wl_group_title(group).text
                                                       : wl_workload_name(key.sample.workload));
        if (key.sample.workload == WL_WORKLOAD_ENTER &&
            wl_model_group(model, key.segment, WL_WORKLOAD_JOIN) != NULL)
            wl_text_append(name, sizeof name, " and join");
        const int end_x = x + CHARACTER_WIDTH * (int)strlen(name);
        if (x >= free_x && end_x <= WIDTH) {
            put_text(out, x, TIMELINE_TOP - 18, SMALL, name);
            free_x = end_x;
        }
    }
}

void wl_svg_timeline(FILE *out, const struct wl_model *model)
{
    const struct panels panels = panels_of(model);
    const struct wl_axis axis = fit_axis(&panels);
    const int foot = TIMELINE_TOP + DOT * DOTS_DOWN + 22;
    start_picture(out, "key by key", foot + 12);
    double ticks_ns[WL_TICKS_MAX];
    const size_t ticks = wl_axis_ticks(axis, DOTS_DOWN, ticks_ns);
    for (size_t i = 0; i < ticks; i++) {
        const double ns = ticks_ns[i];
        const double y = (double)TIMELINE_TOP + DOT * (DOTS_DOWN - 1) * (1 - share_of(&axis, ns));
        fprintf(out, "<path d=\"M%d %.1fh%d\" stroke=\"#e3e6ea\"/>", TIMELINE_LEFT, y,
                DOT * DOTS_ACROSS);
        put_text(out, TIMELINE_LEFT - 6, y + 4, SMALL AT_END, tick_phrase(ns).text);
    }
    put_marks(out, model);
    for (size_t half = 0; half < WL_COUNT(halves); half++)
        put_dots(out, model, &axis, half);
    put_text(out, MARGIN, foot, SMALL,
             wl_phrase("%" PRIu64 " keys in the order of sending. Blue: rtt. Orange: settle "
                       "(visible, in phrases). Red, above: lost.%s",
                       wl_model_counts(model)->sent,
                       axis.log ? " The time axis is logarithmic." : "")
                 .text);
    fputs("</svg>\n", out);
}
