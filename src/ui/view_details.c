/* Everything that is a number or a sentence rather than a picture. */
#include <inttypes.h>
#include <math.h>

#include "view.h"
#include "wirelag/diagnosis/sentences.h"
#include "wirelag/stats/causes.h"

#define NAME_WIDTH 18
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

static void write_fact(struct wl_pen *pen, const char *name, enum wl_role role, const char *value)
{
    if (value == NULL || *value == '\0')
        return;
    pen->x = 1;
    wl_write_left(pen, NAME_WIDTH - 1, WL_ROLE_FAINT, name);
    pen->x++;
    wl_write_wrapped(pen, role, value);
}

static void write_count(struct wl_pen *pen, const char *name, enum wl_role role, uint64_t count)
{
    if (count > 0)
        write_fact(pen, name, role, wl_phrase("%" PRIu64, count).text);
}

static void write_key_counts(const struct wl_scene *scene, struct wl_pen *pen)
{
    const struct wl_counts *counts = &scene->summary.counts;
    const uint64_t slow = wl_summary_slow_count(&scene->summary);
    write_count(pen, "keys sent", WL_ROLE_TEXT, counts->sent);
    write_count(pen, "lost", WL_ROLE_BAD, counts->status[WL_OUTCOME_LOST]);
    if (slow > 0 && scene->summary.budget_ns != WL_NO_TIME)
        write_fact(pen, "slow", WL_ROLE_WARNING,
                   wl_phrase("%" PRIu64 " took over %s", slow,
                             wl_time_words((double)scene->summary.budget_ns).text)
                       .text);
    write_count(pen, "shared a response", WL_ROLE_TEXT, counts->status[WL_OUTCOME_MERGED]);
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
        if (counts->status[outcome] > 0 && wl_outcome_is_doubtful(outcome))
            write_fact(pen, wl_outcome_name(outcome), wl_outcome_role(outcome),
                       wl_phrase("%" PRIu64 ": %s", counts->status[outcome],
                                 wl_reasons_phrase(counts, outcome).text)
                           .text);
    write_count(pen, "warm-up keys", WL_ROLE_TEXT, counts->warmup);
}

static void write_split(const struct wl_summary *summary, struct wl_pen *pen)
{
    const struct wl_split *split = &summary->split;
    if (!split->found)
        return;
    const struct wl_bar_part parts[] = {
        {"to the board", split->wire_out_ns, WL_ROLE_FAINT, U'░'},
        {"waiting for a frame", split->knows_wait ? split->frame_wait_ns : 0, WL_ROLE_WARNING,
         U'▓'},
        {"on the board", split->knows_wait ? split->work_ns : split->board_ns, WL_ROLE_ACCENT,
         U'█'},
        {"back", split->wire_back_ns, WL_ROLE_FAINT, U'▒'},
    };
    wl_write_paragraph(pen, WL_ROLE_TITLE, "Where the median settle time goes");
    wl_write_parts(pen, parts, WL_COUNT(parts));
    wl_write_paragraph(pen, WL_ROLE_TEXT, wl_work_text(split).text);
}

static void write_remarks(struct wl_pen *pen, const struct wl_remarks *remarks, const char *mark)
{
    for (int i = 0; i < remarks->count; i++) {
        wl_write(pen, remarks->items[i].role, "%s", mark);
        wl_write_wrapped(pen, remarks->items[i].role, remarks->items[i].text);
    }
    pen->y += remarks->count > 0;
}

static void write_figures(const struct wl_scene *scene, struct wl_pen *pen)
{
    const struct wl_summary *summary = &scene->summary;
    const struct wl_unit unit = wl_summary_unit(summary);
    wl_write(pen, WL_ROLE_FAINT, " ");
    wl_write_left(pen, 10, WL_ROLE_FAINT, unit.name);
    for (enum wl_statistic statistic = 0; statistic < WL_STATISTIC_COUNT; statistic++)
        wl_write_flush(pen, 8, WL_ROLE_FAINT, wl_statistic_short_name(statistic));
    wl_write_flush(pen, 10, WL_ROLE_FAINT, "max at");
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        const struct wl_stats *stats = &summary->figures[figure];
        if (!wl_figure_speaks_for(scene->workload, figure))
            continue;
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
        write_fact(pen, "line busy", WL_ROLE_TEXT, wl_percent_phrase(percent).text);
    if (wl_counts_background_percent(&summary->counts, &percent) && percent > 0)
        write_fact(pen, "unasked output", WL_ROLE_TEXT, wl_percent_phrase(percent).text);
}

static void write_session(const struct wl_scene *scene, struct wl_pen *pen)
{
    const struct wl_ui_state *state = scene->state;
    const struct wl_link_history *link = wl_model_link(scene->model);
    wl_write_paragraph(pen, WL_ROLE_TITLE, "Session");
    write_count(pen, "outages", WL_ROLE_WARNING, link->outages);
    write_count(pen, "restarts", WL_ROLE_WARNING, link->resets);
    write_count(pen, "failed handshakes", WL_ROLE_WARNING, link->failures);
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
    wl_find_alerts(scene, true, &remarks);
    write_remarks(&pen, &remarks, " ! ");
    wl_find_diagnosis(scene, &remarks);
    write_remarks(&pen, &remarks, " ");
    write_figures(scene, &pen);
    write_slow_keys(&scene->summary, &pen);
    wl_new_line(&pen);
    write_key_counts(scene, &pen);
    wl_new_line(&pen);
    if (wl_workload_has_phrases(scene->workload)) {
        wl_write_key_kinds(scene, &pen);
        wl_new_line(&pen);
    }
    write_split(&scene->summary, &pen);
    wl_write_paragraph(&pen, WL_ROLE_TEXT, wl_pacing_text(&scene->summary.pacing).text);
    write_traffic(scene, &pen);
    const int rows = pen.y++;
    if (beside)
        pen = (struct wl_pen){wl_panel(side, NULL).inside, 0, -scroll->offset};
    write_session(scene, &pen);
    pen.y = wl_max(pen.y, rows);
    wl_scroll_end(scroll, &pen, side);
}
