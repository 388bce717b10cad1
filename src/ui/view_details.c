/* Everything that is a number or a sentence rather than a picture; and the two panels of the large
 * overview that show part of it. */
#include <inttypes.h>
#include <math.h>

#include "format.h"
#include "view.h"

#define NAME_WIDTH 18
#define COUNTER_WIDTH 26
#define SLOW_KEY_WIDTH 38

struct counter {
    const char *name;
    uint64_t value;
    enum wl_role role; /* unless it is 0 */
};

/* Lays counters out down as many columns as fit. */
static void write_counters(struct wl_pen *pen, const struct counter *counters, size_t count,
                           int column_width)
{
    const size_t columns = (size_t)wl_clamp(pen->area.width / column_width, 1, 3);
    const size_t rows = (count + columns - 1) / columns;
    for (size_t i = 0; i < count; i++) {
        struct wl_pen cell = {pen->area, (int)(i / rows) * column_width + 1,
                              pen->y + (int)(i % rows)};
        wl_write(&cell, WL_ROLE_FAINT, "%s", counters[i].name);
        wl_write_right(&cell, column_width - 2 - wl_text_width(cell.area, counters[i].name),
                       counters[i].value > 0 ? counters[i].role : WL_ROLE_TEXT, "%" PRIu64,
                       counters[i].value);
    }
    pen->y += (int)rows;
}

static void write_key_counters(const struct wl_scene *scene, struct wl_pen *pen, int column_width)
{
    const struct wl_counts *counts = &scene->summary.counts;
    struct counter counters[WL_OUTCOME_COUNT + 6] = {
        {"sent", counts->sent, WL_ROLE_TEXT},
        {"received", counts->received, WL_ROLE_TEXT},
        {"order errors", counts->order_errors, WL_ROLE_BAD},
        {"payload errors", counts->payload_errors, WL_ROLE_BAD},
    };
    size_t count = 4;
    if (wl_model_budget_ns(scene->model) != WL_NO_TIME) {
        counters[count++] = (struct counter){"slow", counts->slow, WL_ROLE_WARNING};
        counters[count++] = (struct counter){"outliers", counts->outliers, WL_ROLE_WARNING};
    }
    counters[count++] = (struct counter){"warm-up", counts->warmup, WL_ROLE_TEXT};
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_WARMUP; outcome++)
        counters[count++] = (struct counter){wl_outcome_name(outcome), counts->status[outcome],
                                             wl_outcome_role(outcome)};
    write_counters(pen, counters, count, column_width);
}

void wl_draw_counters_panel(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_pen pen = {wl_panel(area, "counters"), 0, 0};
    write_key_counters(scene, &pen, wl_max(pen.area.width / 2, 1));
    struct wl_pen edge = wl_panel_edge(area, true);
    const int64_t budget_ns = wl_model_budget_ns(scene->model);
    if (budget_ns != WL_NO_TIME)
        wl_write(&edge, WL_ROLE_FAINT, " a slow key takes over %s ",
                 wl_time_words((double)budget_ns).text);
}

static void write_split(const struct wl_split *split, struct wl_pen *pen)
{
    const struct {
        const char *name;
        double ns;
        enum wl_role role;
        uint32_t glyph;
    } parts[] = {{"wire out", split->wire_out_ns, WL_ROLE_FAINT, U'░'},
                 {"board", split->board_ns, WL_ROLE_ACCENT, U'█'},
                 {"wire back", split->wire_back_ns, WL_ROLE_FAINT, U'▒'}};
    const double total_ns = fmax(parts[0].ns + parts[1].ns + parts[2].ns, 1);
    const struct wl_area bar = wl_area_part(pen->area, 1, pen->y, pen->area.width - 2, 1);
    double before_ns = 0;
    char sentence[WL_SENTENCE_SIZE];
    *pen = (struct wl_pen){pen->area, 1, pen->y + 1};
    wl_write_wrapped(pen, WL_ROLE_TEXT, wl_split_text(split, sentence));
    pen->x = 1;
    for (size_t i = 0; i < WL_COUNT(parts); i++) {
        const int x = (int)lround(fmin(fmax(before_ns / total_ns, 0), 1) * bar.width);
        wl_fill(wl_area_part(bar, x, 0, bar.width, 1), parts[i].role, parts[i].glyph);
        before_ns += parts[i].ns;
        wl_put(pen->area, pen->x++, pen->y, parts[i].role, parts[i].glyph);
        wl_write(pen, WL_ROLE_FAINT, " %s ", parts[i].name);
        wl_write(pen, WL_ROLE_TEXT, "%s   ", wl_time_words(parts[i].ns).text);
    }
    wl_new_line(pen);
}

static void write_split_or_why_not(const struct wl_scene *scene, struct wl_pen *pen)
{
    if (scene->summary.split.found) {
        write_split(&scene->summary.split, pen);
        return;
    }
    pen->x = 1;
    wl_write_wrapped(pen, WL_ROLE_FAINT, "This needs settled keys on a line with a baud rate.");
}

void wl_draw_split_panel(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_pen pen = {wl_panel(area, "where the median settle time goes"), 0, 0};
    write_split_or_why_not(scene, &pen);
}

static void write_heading(struct wl_pen *pen, const char *heading)
{
    wl_new_line(pen);
    pen->x = 1;
    wl_write_wrapped(pen, WL_ROLE_TITLE, heading);
}

static void write_fact(struct wl_pen *pen, const char *name, enum wl_role role, const char *value)
{
    if (value == NULL || *value == '\0')
        return;
    pen->x = 1;
    wl_write_left(pen, NAME_WIDTH - 1, WL_ROLE_FAINT, name);
    pen->x++;
    wl_write_wrapped(pen, role, value);
}

static void write_alert(void *context, enum wl_role role, const char *text)
{
    wl_write(context, role, " ! ");
    wl_write_wrapped(context, role, text);
}

static void write_figures(const struct wl_summary *summary, struct wl_pen *pen)
{
    const struct wl_stats *rtt = &summary->figures[WL_FIGURE_RTT];
    const struct wl_unit unit = wl_column_unit(rtt->count > 0 ? rtt->median.ns : (double)WL_MS);
    wl_write(pen, WL_ROLE_FAINT, " %s%16s%8s%8s%8s%8s%8s%8s%10s", unit.name, "min", "p50", "p95",
             "p99", "max", "mean", "stddev", "max at");
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const struct wl_stats *stats = &summary->figures[figure];
        const double values_ns[] = {(double)stats->min_ns, stats->median.ns,      stats->p95.ns,
                                    stats->p99_ns,         (double)stats->max_ns, stats->mean_ns,
                                    stats->stddev_ns};
        *pen = (struct wl_pen){pen->area, 1, pen->y + 1};
        wl_write_left(pen, 10, wl_figure_role(figure), wl_figure_name(figure));
        for (size_t i = 0; i < WL_COUNT(values_ns); i++)
            wl_write_right(pen, 8, WL_ROLE_TEXT, "%s",
                           stats->count > 0 ? wl_number(values_ns[i], unit).text : "–");
        if (stats->count > 0)
            wl_write_right(pen, 10, WL_ROLE_TEXT, "#%" PRIu64, stats->max_seq);
    }
    wl_new_line(pen);
}

static void write_slow_keys(const struct wl_summary *summary, struct wl_pen *pen)
{
    char sentence[WL_SENTENCE_SIZE];
    if (summary->slow.listed == 0)
        return;
    *pen = (struct wl_pen){pen->area, 1, pen->y + 1};
    wl_write_wrapped(pen, WL_ROLE_WARNING, wl_slow_text(summary, sentence));
    const size_t columns = (size_t)wl_clamp(pen->area.width / SLOW_KEY_WIDTH, 1, 2);
    const size_t rows = (summary->slow.listed + columns - 1) / columns;
    for (size_t i = 0; i < summary->slow.listed; i++) {
        const struct wl_slow_key *key = &summary->slow.slowest[i];
        struct wl_pen cell = {pen->area, (int)(i / rows) * SLOW_KEY_WIDTH + 1,
                              pen->y + (int)(i % rows)};
        wl_write_left(&cell, 9, WL_ROLE_TEXT, wl_phrase("#%" PRIu64, key->seq).text);
        wl_write_right(&cell, 8, WL_ROLE_SETTLE, "%s", wl_time_words((double)key->settle_ns).text);
        wl_write_right(&cell, 13, WL_ROLE_TEXT, "%s", wl_count_words(key->bytes, "byte").text);
    }
    pen->y += (int)rows;
}

static void write_traffic(const struct wl_scene *scene, struct wl_pen *pen)
{
    const struct wl_summary *summary = &scene->summary;
    const int64_t budget_ns = wl_model_budget_ns(scene->model);
    char sentence[WL_SENTENCE_SIZE];
    double percent = 0;
    write_fact(pen, "frame rate", WL_ROLE_TEXT, wl_frame_rate_text(&summary->frame_rate, sentence));
    if (summary->has_median_bytes)
        write_fact(pen, "median response", WL_ROLE_TEXT,
                   wl_count_words((uint64_t)llround(summary->median_bytes), "byte").text);
    if (wl_counts_wire_percent(&summary->counts, &percent))
        write_fact(pen, "wire use", WL_ROLE_TEXT, wl_percent_words(percent).text);
    if (budget_ns != WL_NO_TIME)
        write_fact(pen, "budget", WL_ROLE_TEXT, wl_time_words((double)budget_ns).text);
}

static void write_session(const struct wl_scene *scene, struct wl_pen *pen)
{
    const struct wl_ui_state *state = scene->state;
    const struct wl_link_history *link = wl_model_link(scene->model);
    const struct counter counters[] = {{"outages", link->outages, WL_ROLE_WARNING},
                                       {"resets", link->resets, WL_ROLE_WARNING},
                                       {"failed handshakes", link->failures, WL_ROLE_WARNING}};
    write_heading(pen, "Session");
    write_counters(pen, counters, WL_COUNT(counters), COUNTER_WIDTH);
    write_fact(pen, "driver", WL_ROLE_TEXT, link->counters);
    write_fact(pen, "overflow", WL_ROLE_WARNING, link->overflow);
    write_fact(pen, "recording to", WL_ROLE_TEXT, state->file);
    if (state->unsaved_samples > 0)
        write_fact(pen, "not saved", WL_ROLE_TEXT,
                   wl_count_words(state->unsaved_samples, "sample").text);
    for (size_t i = 0; i < WL_UI_SINKS; i++)
        write_fact(pen, "telemetry", state->sinks[i].trouble ? WL_ROLE_WARNING : WL_ROLE_TEXT,
                   state->sinks[i].text);
    const struct wl_note *meta = NULL;
    for (size_t i = 0; (meta = wl_model_meta_at(scene->model, i)) != NULL; i++)
        write_fact(pen, meta->name, WL_ROLE_TEXT, meta->value);
}

void wl_draw_details(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_scroll *scroll = &scene->ui->scrolls[WL_VIEW_DETAILS];
    struct wl_area side = area;
    const bool two_panels = area.width >= 140;
    if (two_panels)
        side = wl_area_take_right(&area, area.width - 82);
    struct wl_pen pen = wl_scroll_begin(scroll, wl_panel(area, NULL));
    struct wl_pen edge = wl_panel_edge(area, false);
    wl_write(&edge, WL_ROLE_TITLE, " %s, %s", wl_label_or_none(scene->label),
             wl_workload_name(scene->workload));
    if (scene->last != WL_WHOLE)
        wl_write(&edge, WL_ROLE_TITLE, ", last %zu", scene->last);
    wl_write(&edge, WL_ROLE_TEXT, " ");

    wl_each_alert(scene, write_alert, &pen);
    write_figures(&scene->summary, &pen);
    write_slow_keys(&scene->summary, &pen);
    wl_new_line(&pen);
    write_key_counters(scene, &pen, COUNTER_WIDTH);
    write_heading(&pen, "Where the median settle time goes");
    write_split_or_why_not(scene, &pen);
    write_traffic(scene, &pen);
    const int rows = pen.y;
    if (two_panels) {
        pen = wl_scroll_begin(scroll, wl_panel(side, NULL));
        pen.y--;
    }
    write_session(scene, &pen);
    pen.y = wl_max(pen.y, rows);
    wl_scroll_end(scroll, &pen, side);
}
