/* Everything that is a number or a sentence rather than a picture; and the two panels of the large
 * overview that show part of it. */
#include <inttypes.h>
#include <math.h>

#include "view.h"
#include "wirelag/diagnosis/sentences.h"
#include "wirelag/stats/causes.h"

#define FULL_LEGEND_COLUMNS 72 /* for four parts of the split, with the doubt in one */
#define NAME_WIDTH 18
#define COUNTER_WIDTH 26
#define SLOW_KEY_WIDTH 38

/* Cells that are filled down as many columns as fit. */
struct grid {
    struct wl_pen corner;
    int column_width;
    int rows;
    int filled;
};

/* Moves the pen past it. */
static struct grid start_grid(struct wl_pen *pen, int count, int column_width)
{
    const int columns = wl_clamp(pen->area.width / column_width, 1, 3);
    const struct grid grid = {*pen, column_width, (count + columns - 1) / columns, 0};
    pen->y += grid.rows;
    return grid;
}

static void add_cell(struct grid *grid, const char *name, enum wl_role role, const char *value)
{
    struct wl_pen cell = {grid->corner.area, grid->filled / grid->rows * grid->column_width + 1,
                          grid->corner.y + grid->filled % grid->rows};
    wl_write_as(&cell, WL_ROLE_FAINT, 0, name);
    wl_write_flush(&cell, grid->column_width - 2 - wl_text_width(cell.area, name), role, value);
    grid->filled++;
}

static void add_counter(struct grid *grid, const char *name, uint64_t value, enum wl_role unless_0)
{
    add_cell(grid, name, value > 0 ? unless_0 : WL_ROLE_TEXT, wl_phrase("%" PRIu64, value).text);
}

static void write_key_counters(const struct wl_scene *scene, struct wl_pen *pen, int column_width)
{
    const struct wl_counts *counts = &scene->summary.counts;
    const bool budgeted = wl_model_budget_ns(scene->model) != WL_NO_TIME;
    const int counters = WL_OUTCOME_COUNT + (budgeted ? 6 : 4);
    struct grid grid = start_grid(pen, counters, column_width);
    add_counter(&grid, "sent", counts->sent, WL_ROLE_TEXT);
    add_counter(&grid, "received", counts->received, WL_ROLE_TEXT);
    add_counter(&grid, "order errors", counts->order_errors, WL_ROLE_BAD);
    add_counter(&grid, "payload errors", counts->payload_errors, WL_ROLE_BAD);
    if (budgeted) {
        add_counter(&grid, "slow", wl_summary_slow_count(&scene->summary), WL_ROLE_WARNING);
        add_counter(&grid, "outliers", counts->outliers, WL_ROLE_WARNING);
    }
    add_counter(&grid, "warm-up", counts->warmup, WL_ROLE_TEXT);
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
        if (outcome != WL_OUTCOME_WARMUP)
            add_counter(&grid, wl_outcome_name(outcome), counts->status[outcome],
                        wl_outcome_role(outcome));
}

void wl_draw_counters_panel(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_panel panel = wl_panel(area, "counters");
    write_key_counters(scene, &(struct wl_pen){panel.inside, 0, 0},
                       wl_max(panel.inside.width / 2, 1));
    if (wl_model_budget_ns(scene->model) != WL_NO_TIME)
        wl_write(&panel.bottom, WL_ROLE_FAINT, " a slow key takes over %s ",
                 wl_time_words((double)wl_model_budget_ns(scene->model)).text);
}

static void write_split(const struct wl_split *split, struct wl_pen *pen)
{
    if (!split->found) {
        wl_write_paragraph(pen, WL_ROLE_FAINT,
                           "This needs settled keys on a line with a baud rate.");
        return;
    }
    const bool tight = split->knows_wait && pen->area.width < FULL_LEGEND_COLUMNS;
    const struct {
        const char *name;
        double ns;
        enum wl_role role;
        uint32_t glyph;
    } parts[] = {{tight ? "out" : "wire out", split->wire_out_ns, WL_ROLE_FAINT, U'░'},
                 {"wait", split->knows_wait ? split->frame_wait_ns : 0, WL_ROLE_WARNING, U'▓'},
                 {split->knows_wait ? "work" : "board",
                  split->knows_wait ? split->work_ns : split->board_ns, WL_ROLE_ACCENT, U'█'},
                 {tight ? "back" : "wire back", split->wire_back_ns, WL_ROLE_FAINT, U'▒'}};
    const double total_ns = fmax(split->wire_out_ns + split->board_ns + split->wire_back_ns, 1);
    const struct wl_area bar = wl_area_part(pen->area, 1, pen->y, pen->area.width - 2, 1);
    double before_ns = 0;
    *pen = (struct wl_pen){pen->area, 1, pen->y + 1};
    for (size_t i = 0; i < WL_COUNT(parts); i += i == 0 && !split->knows_wait ? 2 : 1) {
        const int x = (int)lround(fmin(fmax(before_ns / total_ns, 0), 1) * bar.width);
        wl_fill(wl_area_part(bar, x, 0, bar.width, 1), parts[i].role, parts[i].glyph);
        before_ns += parts[i].ns;
        wl_put(pen->area, pen->x++, pen->y, parts[i].role, parts[i].glyph);
        wl_write(pen, WL_ROLE_FAINT, " %s ", parts[i].name);
        wl_write(pen, WL_ROLE_TEXT, "%s", wl_number(parts[i].ns, wl_column_unit(total_ns)).text);
        if (parts[i].role == WL_ROLE_ACCENT && split->frame_wait_ns > 0)
            wl_write(pen, WL_ROLE_FAINT, "+/-%s",
                     wl_number(split->doubt_ns, wl_column_unit(total_ns)).text);
        pen->x += 2;
    }
    pen->x--;
    wl_write(pen, WL_ROLE_FAINT, "%s", wl_column_unit(total_ns).name);
    wl_new_line(pen);
}

void wl_draw_split_panel(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_pen pen = {wl_panel(area, "where the median settle time goes").inside, 0, 0};
    write_split(&scene->summary.split, &pen);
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

static void write_remarks(struct wl_pen *pen, const struct wl_remarks *remarks, const char *mark)
{
    for (int i = 0; i < remarks->count; i++) {
        wl_write(pen, remarks->items[i].role, "%s", mark);
        wl_write_wrapped(pen, remarks->items[i].role, remarks->items[i].text);
    }
    pen->y += remarks->count > 0;
}

static void write_figures(const struct wl_summary *summary, struct wl_pen *pen)
{
    const struct wl_unit unit = wl_summary_unit(summary);
    wl_write(pen, WL_ROLE_FAINT, " ");
    wl_write_left(pen, 10, WL_ROLE_FAINT, unit.name);
    for (enum wl_statistic statistic = 0; statistic < WL_STATISTIC_COUNT; statistic++)
        wl_write_flush(pen, 8, WL_ROLE_FAINT, wl_statistic_short_name(statistic));
    wl_write_flush(pen, 10, WL_ROLE_FAINT, "max at");
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const struct wl_stats *stats = &summary->figures[figure];
        *pen = (struct wl_pen){pen->area, 1, pen->y + 1};
        wl_write_left(pen, 10, wl_figure_role(figure), wl_figure_name(figure));
        for (enum wl_statistic statistic = 0; statistic < WL_STATISTIC_COUNT; statistic++)
            wl_write_flush(pen, 8, WL_ROLE_TEXT,
                           stats->count > 0 ? wl_number(wl_stats_ns(stats, statistic), unit).text
                                            : "–");
        if (stats->count > 0)
            wl_write_right(pen, 10, WL_ROLE_TEXT, "#%" PRIu64, stats->max_seq);
    }
    wl_new_line(pen);
}

static void write_slow_keys(const struct wl_summary *summary, struct wl_pen *pen)
{
    wl_write_paragraph(pen, WL_ROLE_TITLE, summary->slow.listed > 0 ? "The slowest keys" : "");
    struct grid grid = start_grid(pen, (int)summary->slow.listed, SLOW_KEY_WIDTH);
    for (const struct wl_slow_key *key = summary->slow.slowest;
         grid.filled < (int)summary->slow.listed; key++)
        add_cell(&grid, wl_phrase("%15s", wl_phrase("#%" PRIu64, key->seq).text).text,
                 wl_figure_role(key->figure),
                 wl_phrase("%s%13s", wl_time_words((double)key->ns).text,
                           wl_count_words(key->bytes, "byte").text)
                     .text);
}

static void write_traffic(const struct wl_scene *scene, struct wl_pen *pen)
{
    const struct wl_summary *summary = &scene->summary;
    const int64_t budget_ns = wl_model_budget_ns(scene->model);
    double percent = 0;
    /* This goes over the samples, so a long segment leaves it to the inspector and the summary. */
    const bool short_enough = scene->last == WL_WHOLE && summary->counts.sent <= WL_EXACT_MAX;
    const struct wl_causes causes = wl_group_causes(short_enough ? scene->group : NULL);
    for (enum wl_cause cause = 0; cause < WL_CAUSE_COUNT; cause++)
        wl_write_paragraph(pen, WL_ROLE_TEXT, wl_cause_phrase(&causes, cause).text);
    if (summary->has_median_bytes)
        write_fact(pen, "median response", WL_ROLE_TEXT,
                   wl_count_words((uint64_t)llround(summary->median_bytes), "byte").text);
    if (wl_counts_wire_percent(&summary->counts, &percent))
        write_fact(pen, "wire use", WL_ROLE_TEXT, wl_percent_phrase(percent).text);
    if (wl_counts_background_percent(&summary->counts, &percent) && percent > 0)
        write_fact(pen, "unasked output", WL_ROLE_TEXT, wl_percent_phrase(percent).text);
    if (summary->counts.status[WL_OUTCOME_UNKNOWN] > 0)
        write_fact(pen, "unknown keys", WL_ROLE_TEXT,
                   wl_reasons_phrase(&summary->counts, WL_OUTCOME_UNKNOWN).text);
    if (budget_ns != WL_NO_TIME)
        write_fact(pen, "budget", WL_ROLE_TEXT, wl_time_words((double)budget_ns).text);
}

static void write_session(const struct wl_scene *scene, struct wl_pen *pen)
{
    const struct wl_ui_state *state = scene->state;
    const struct wl_link_history *link = wl_model_link(scene->model);
    wl_write_paragraph(pen, WL_ROLE_TITLE, "Session");
    struct grid grid = start_grid(pen, 3, COUNTER_WIDTH);
    add_counter(&grid, "outages", link->outages, WL_ROLE_WARNING);
    add_counter(&grid, "resets", link->resets, WL_ROLE_WARNING);
    add_counter(&grid, "failed handshakes", link->failures, WL_ROLE_WARNING);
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
    const bool beside = area.width >= 140;
    const struct wl_area side = beside ? wl_area_take_right(&area, area.width - 82) : area;
    const struct wl_phrase title =
        wl_phrase("%s, %s%s", wl_label_or_none(scene->label), wl_workload_name(scene->workload),
                  scene->last != WL_WHOLE ? wl_phrase(", last %zu", scene->last).text : "");
    struct wl_pen pen = {wl_panel(area, title.text).inside, 0, -scroll->offset};
    struct wl_remarks remarks;
    wl_find_alerts(scene, &remarks);
    write_remarks(&pen, &remarks, " ! ");
    wl_find_diagnosis(scene, &remarks);
    write_remarks(&pen, &remarks, " ");
    write_figures(&scene->summary, &pen);
    write_slow_keys(&scene->summary, &pen);
    wl_new_line(&pen);
    write_key_counters(scene, &pen, COUNTER_WIDTH);
    wl_new_line(&pen);
    wl_write_paragraph(&pen, WL_ROLE_TITLE, "Where the median settle time goes");
    write_split(&scene->summary.split, &pen);
    write_traffic(scene, &pen);
    const int rows = pen.y++;
    if (beside)
        pen = (struct wl_pen){wl_panel(side, NULL).inside, 0, -scroll->offset};
    write_session(scene, &pen);
    pen.y = wl_max(pen.y, rows);
    wl_scroll_end(scroll, &pen, side);
}
