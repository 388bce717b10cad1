/* Segments against the baseline, with their verdicts: the overview's panel, and the full view. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "format.h"
#include "view.h"
#include "wirelag/verdict.h"

#define WORKLOAD_WIDTH 11

/* Names one of the WL_VERDICTS at the start of the pen's line, and gives it. */
static struct wl_verdict start_row(struct wl_pen *pen, const struct wl_group *baseline,
                                   const struct wl_group *group, int row, const char *percent_sign)
{
    const struct wl_verdict verdict = wl_verdict_at(wl_group_summary(baseline, WL_WHOLE),
                                                    wl_group_summary(group, WL_WHOLE), (size_t)row);
    const bool is_time = wl_verdict_is_time(&verdict);
    pen->x = 1;
    wl_write_left(pen, 8, is_time ? wl_figure_role((enum wl_figure)verdict.subject) : WL_ROLE_TEXT,
                  wl_subject_name(verdict.subject));
    wl_write_left(pen, 3, WL_ROLE_FAINT,
                  !is_time && verdict.subject != WL_SUBJECT_BYTES ? percent_sign
                  : verdict.statistic == WL_STATISTIC_MEDIAN      ? "p50"
                                                                  : "p95");
    return verdict;
}

/* The difference, its interval if there is room, and the call in as many words as fit. */
static void write_brief_verdict(struct wl_pen *pen, const struct wl_verdict *verdict,
                                struct wl_unit unit)
{
    if (verdict->call == WL_CALL_NO_DATA || verdict->call == WL_CALL_TOO_FEW) {
        wl_write(pen, WL_ROLE_FAINT, "  %s", wl_verdict_name(verdict));
        return;
    }
    wl_write_right(pen, 6, WL_ROLE_TEXT, "%s",
                   wl_change_words(verdict, verdict->difference, unit).text);
    const double scale = wl_verdict_is_time(verdict) ? unit.ns : 1;
    const double low = verdict->low / scale;
    const double high = verdict->high / scale;
    char interval[64];
    snprintf(interval, sizeof interval, "[%+.*f,%+.*f]", fabs(low) < 9.95, low, fabs(high) < 9.95,
             high);
    const int call_width = wl_max(wl_text_width(pen->area, wl_verdict_name(verdict)), 7);
    if (pen->x + wl_max(wl_text_width(pen->area, interval), 11) + 2 + call_width <= pen->area.width)
        wl_write(pen, WL_ROLE_FAINT, " %-11s", interval);
    pen->x++;
    const bool fits =
        pen->x + wl_text_width(pen->area, wl_verdict_name(verdict)) <= pen->area.width;
    wl_write(pen, wl_verdict_role(verdict), "%s",
             fits || verdict->call != WL_CALL_NOT_SHOWN ? wl_verdict_name(verdict) : "unclear");
}

/* Each of them so, for the segment on show. */
static void draw_brief_verdicts(const struct wl_scene *scene, struct wl_area area,
                                struct wl_unit unit)
{
    struct wl_pen pen = {area, 1, 1};
    wl_write(&pen, WL_ROLE_FAINT, "%s against ",
             wl_cut_words(wl_label_or_none(scene->label), 18).text);
    wl_write(&pen, WL_ROLE_FAINT, "%s", wl_label_or_none(wl_group_label(scene->baseline)));
    for (int row = 0; row < WL_VERDICTS; row++) {
        pen.y++;
        const struct wl_verdict verdict = start_row(&pen, scene->baseline, scene->group, row, "%");
        write_brief_verdict(&pen, &verdict, unit);
    }
}

static void write_verdict(struct wl_pen *pen, const struct wl_verdict *verdict, struct wl_unit unit)
{
    const double values[] = {verdict->baseline, verdict->candidate};
    for (size_t i = 0; i < WL_COUNT(values) && verdict->call != WL_CALL_NO_DATA; i++)
        wl_write_right(pen, 7, WL_ROLE_TEXT, "%s", wl_value_words(verdict, values[i], unit).text);
    if (verdict->call != WL_CALL_NO_DATA)
        wl_write_right(pen, 8, WL_ROLE_TITLE, "%s",
                       wl_change_words(verdict, verdict->difference, unit).text);
    if (verdict->call != WL_CALL_NO_DATA && verdict->call != WL_CALL_TOO_FEW)
        wl_write_right(pen, 16, WL_ROLE_FAINT, "%s to %s",
                       wl_change_words(verdict, verdict->low, unit).text,
                       wl_change_words(verdict, verdict->high, unit).text);
    pen->x = wl_max(pen->x + 2, 52);
    wl_write(pen, wl_verdict_role(verdict), "%s", wl_verdict_name(verdict));
    if (verdict->call == WL_CALL_NO_DATA || verdict->more_samples == 0) {
        wl_new_line(pen);
        return;
    }
    if (pen->area.width >= 110)
        wl_write(pen, WL_ROLE_FAINT, "; about %s would decide",
                 wl_count_words(verdict->more_samples, "more key").text);
    else if (verdict->more_samples < 10000)
        wl_write(pen, WL_ROLE_FAINT, " +%" PRIu64, verdict->more_samples);
    else
        wl_write(pen, WL_ROLE_FAINT, " +%" PRIu64 "k", verdict->more_samples / 1000);
    wl_new_line(pen);
}

/* A panel with both sides' figures. `baseline` may be NULL, or `group` itself. */
static void draw_verdicts(const struct wl_group *baseline, const struct wl_group *group,
                          struct wl_area area, struct wl_unit unit)
{
    const struct wl_area inside = wl_panel(area, NULL);
    struct wl_pen edge = wl_panel_edge(area, false);
    if (baseline == group || baseline == NULL) {
        wl_write(&edge, WL_ROLE_TITLE, " verdicts ");
        wl_write_notice(inside, WL_ROLE_FAINT,
                        baseline != NULL ? "This is the baseline"
                                         : "The baseline lacks this workload",
                        "Select another segment for its verdicts, or press b on one to make it the "
                        "baseline.");
        return;
    }
    wl_write(&edge, WL_ROLE_TITLE, " %s",
             wl_cut_words(wl_label_or_none(wl_group_label(group)), 32).text);
    wl_write(&edge, WL_ROLE_TEXT, " against %s ", wl_label_or_none(wl_group_label(baseline)));
    edge = wl_panel_edge(area, true);
    if (inside.width < 110)
        wl_edge_note(&edge, WL_ROLE_FAINT, "+N: about so many more keys would decide");
    struct wl_pen pen = {inside, 1, 0};
    wl_write_left(&pen, 11, WL_ROLE_FAINT, unit.name);
    wl_write(&pen, WL_ROLE_FAINT, "%7s%7s%8s%16s  verdict", "base", "this", "change",
             "95% interval");
    wl_new_line(&pen);
    for (int row = 0; row < WL_VERDICTS; row++) {
        const struct wl_verdict verdict = start_row(&pen, baseline, group, row, "");
        write_verdict(&pen, &verdict, unit);
    }
}

/* The rows of a list that are on the screen. */
struct listing {
    const struct wl_scene *scene;
    bool all_workloads;
    int count;
    int first;
    int label_width;
    bool mixed; /* more than one workload is listed */
};

static const struct wl_group *next_listed(const struct listing *list, const struct wl_group *group)
{
    do
        group = wl_model_next_group(list->scene->model, group);
    while (group != NULL && !list->all_workloads &&
           wl_group_workload(group) != list->scene->workload);
    return group;
}

/* Scrolls so that `focus` is among the `area`'s rows, and returns the first group in them. */
static const struct wl_group *survey(struct listing *list, struct wl_area area,
                                     const struct wl_group *focus)
{
    int focus_at = -1;
    for (const struct wl_group *group = NULL; (group = next_listed(list, group)) != NULL;) {
        focus_at = group == focus ? list->count : focus_at;
        list->mixed |= wl_group_workload(group) != list->scene->workload;
        list->count++;
    }
    focus_at = focus_at >= 0 ? focus_at : list->count - 1;
    list->first = wl_clamp(focus_at - area.height / 2, 0, list->count - area.height);
    const struct wl_group *first = next_listed(list, NULL);
    for (int i = 0; i < list->first; i++)
        first = next_listed(list, first);
    const struct wl_group *group = first;
    for (int i = 0; i < area.height && group != NULL; i++, group = next_listed(list, group))
        list->label_width =
            wl_max(list->label_width, wl_text_width(area, wl_label_or_none(wl_group_label(group))));
    return first;
}

static const struct wl_group *baseline_of(const struct wl_scene *scene,
                                          const struct wl_group *group)
{
    return wl_model_group(scene->model, scene->baseline_segment, wl_group_workload(group));
}

static struct wl_unit unit_of(const struct wl_scene *scene)
{
    const struct wl_group *group = scene->baseline != NULL ? scene->baseline : scene->group;
    const struct wl_stats *figures = wl_group_summary(group, WL_WHOLE)->figures;
    const struct wl_stats *typical =
        &figures[figures[WL_FIGURE_SETTLE].count > 0 ? WL_FIGURE_SETTLE : WL_FIGURE_RTT];
    return wl_column_unit(typical->count > 0 ? typical->median.ns : (double)WL_MS);
}

static void write_quantile(struct wl_pen *pen, int width, const struct wl_stats *stats,
                           enum wl_statistic statistic, struct wl_unit unit)
{
    const double ns = statistic == WL_STATISTIC_MEDIAN ? stats->median.ns : stats->p95.ns;
    wl_write_right(pen, width, WL_ROLE_TEXT, "%s",
                   stats->count > 0 ? wl_number(ns, unit).text : "–");
}

static struct wl_phrase move_words(const struct wl_verdict *verdict, struct wl_unit unit,
                                   bool brief)
{
    static const char *const short_names[WL_FIGURE_COUNT] = {"rtt", "vis", "stl"};
    const bool is_time = wl_verdict_is_time(verdict);
    return wl_phrase("%s %s%s",
                     brief && is_time ? short_names[verdict->subject]
                                      : wl_subject_name(verdict->subject),
                     wl_change_words(verdict, verdict->difference, unit).text, is_time ? "" : "%");
}

/* Says what moved, by name unless it is the figure in the `heading`. Lost keys are in no latency
 * figure, so a segment that loses more is never just "faster". */
static void write_against_baseline(struct wl_pen *pen, const struct wl_scene *scene,
                                   const struct wl_group *group, struct wl_unit unit,
                                   enum wl_figure heading)
{
    const struct wl_group *baseline = baseline_of(scene, group);
    if (baseline == group) {
        wl_write(pen, WL_ROLE_BASELINE, "  baseline");
        return;
    }
    const struct wl_summary *before = wl_group_summary(baseline, WL_WHOLE);
    const struct wl_summary *after = wl_group_summary(group, WL_WHOLE);
    const struct wl_verdict loss = wl_verdict_loss(before, after);
    const struct wl_outlook outlook = wl_outlook_of(before, after);
    const struct wl_verdict *lead = &outlook.lead;
    const struct wl_verdict headed =
        wl_verdict_latency(before, after, heading, WL_STATISTIC_MEDIAN);
    const int room = pen->area.width - pen->x;
    if (loss.call == WL_CALL_WORSE) {
        wl_write(pen, WL_ROLE_BAD, "  %s lost", wl_percent_words(loss.candidate).text);
    } else if (wl_verdict_is_shown(&outlook.against)) {
        wl_write(pen, wl_verdict_role(lead), " %s", move_words(lead, unit, room < 31).text);
        wl_write(pen, WL_ROLE_WARNING, " but ");
        wl_write(pen, wl_verdict_role(&outlook.against), "%s",
                 move_words(&outlook.against, unit, room < 31).text);
    } else if (wl_verdict_is_shown(lead) && lead->subject != headed.subject) {
        wl_write(pen, WL_ROLE_TEXT, "  %s ", move_words(lead, unit, room < 21).text);
        wl_write(pen, wl_verdict_role(lead), "%s",
                 lead->call == WL_CALL_WORSE ? "slower" : "faster");
    } else {
        write_brief_verdict(pen, &headed, unit);
    }
}

static void draw_no_segments(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_pen pen = {area, 1, 0};
    if (scene->state->replay == NULL && scene->state->phase != WL_UI_NO_EDITOR)
        wl_write_wrapped(&pen, WL_ROLE_FAINT,
                         scene->state->knob_count > 0 ? "+ or - starts a segment to compare."
                                                      : "Change the board, then press m.");
}

void wl_draw_segments_panel(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_area inside = wl_panel(area, "segments");
    const struct wl_unit unit = unit_of(scene);
    struct wl_pen edge = wl_panel_edge(area, false);
    const struct wl_verdict lead = wl_outlook_of(wl_group_summary(scene->baseline, WL_WHOLE),
                                                 wl_group_summary(scene->group, WL_WHOLE))
                                       .lead;
    const enum wl_figure figure =
        wl_verdict_is_time(&lead) ? (enum wl_figure)lead.subject : WL_FIGURE_RTT;

    edge.x = 10;
    wl_edge_note(&edge, WL_ROLE_FAINT,
                 wl_phrase("%s p50 and change, %s", wl_figure_name(figure), unit.name).text);
    if (inside.height >= WL_VERDICTS + 4 && scene->baseline != NULL)
        draw_brief_verdicts(scene, wl_area_take_bottom(&inside, WL_VERDICTS + 2), unit);

    struct listing list = {.scene = scene};
    const struct wl_group *group = survey(&list, inside, scene->group);
    const int label_width = wl_clamp(list.label_width, 7, inside.width - 21);
    struct wl_pen pen = {inside, 0, 0};
    for (; group != NULL && pen.y < inside.height; group = next_listed(&list, group)) {
        wl_write(&pen, WL_ROLE_ACCENT, group == scene->group ? "▸" : " ");
        wl_write_left(&pen, label_width, group == scene->group ? WL_ROLE_TITLE : WL_ROLE_TEXT,
                      wl_label_or_none(wl_group_label(group)));
        write_quantile(&pen, 6, &wl_group_summary(group, WL_WHOLE)->figures[figure],
                       WL_STATISTIC_MEDIAN, unit);
        write_against_baseline(&pen, scene, group, unit, figure);
        wl_new_line(&pen);
    }
    if (list.count < 2)
        draw_no_segments(scene, wl_area_part(inside, 0, pen.y, inside.width, inside.height));
    wl_scroll_marks(area, list.first > 0, group != NULL);
}

const struct wl_group *wl_cursor_group(const struct wl_scene *scene)
{
    const struct wl_group *group = wl_picked_group(scene->model, &scene->ui->cursor);
    group = group != NULL ? group : scene->group;
    return group != NULL ? group : wl_model_next_group(scene->model, NULL);
}

/* The figures that the list has room for: the median RTT always, and up to all six. */
static bool has_column(const struct listing *list, int width, enum wl_figure figure,
                       enum wl_statistic statistic)
{
    static const int order[WL_FIGURE_COUNT][WL_STATISTIC_COUNT] = {{0, 2}, {3, 5}, {1, 4}};
    const int spare = width - list->label_width - (list->mixed ? WORKLOAD_WIDTH : 0) - 48;
    return order[figure][statistic] <= wl_max(0, spare / 9);
}

/* A NULL group gives the heading. */
static void write_row(struct wl_pen *pen, const struct listing *list, const struct wl_group *group,
                      struct wl_unit unit)
{
    static const char *const headings[WL_FIGURE_COUNT][WL_STATISTIC_COUNT] = {
        {"rtt p50", "rtt p95"}, {"vis p50", "vis p95"}, {"stl p50", "stl p95"}};
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    const uint64_t lost = summary->counts.status[WL_OUTCOME_LOST];
    wl_write_left(pen, list->label_width + 1, group != NULL ? WL_ROLE_TEXT : WL_ROLE_FAINT,
                  group != NULL ? wl_label_or_none(wl_group_label(group)) : "segment");
    if (list->mixed)
        wl_write_left(pen, WORKLOAD_WIDTH, WL_ROLE_FAINT,
                      group != NULL ? wl_workload_name(wl_group_workload(group)) : "workload");
    if (group != NULL) {
        wl_write_right(pen, 7, WL_ROLE_TEXT, "%" PRIu64, summary->counts.sent);
        wl_write_right(pen, 6, lost > 0 ? WL_ROLE_BAD : WL_ROLE_TEXT, "%" PRIu64, lost);
    } else {
        wl_write(pen, WL_ROLE_FAINT, "%7s%6s", "keys", "lost");
    }
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        for (enum wl_statistic statistic = 0; statistic < WL_STATISTIC_COUNT; statistic++) {
            if (!has_column(list, pen->area.width, figure, statistic))
                continue;
            if (group != NULL)
                write_quantile(pen, 9, &summary->figures[figure], statistic, unit);
            else
                wl_write_right(pen, 9, wl_figure_role(figure), "%s", headings[figure][statistic]);
        }
    }
    if (group != NULL)
        write_against_baseline(pen, list->scene, group, unit, WL_FIGURE_RTT);
    else
        wl_write(pen, WL_ROLE_FAINT, "  change (rtt unless named)");
    wl_new_line(pen);
}

void wl_draw_segments(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_group *cursor = wl_cursor_group(scene);
    if (cursor == NULL) {
        wl_draw_empty(scene, wl_panel(area, "segments"));
        return;
    }
    const struct wl_unit unit = unit_of(scene);
    if (area.height >= WL_VERDICTS + 7)
        draw_verdicts(baseline_of(scene, cursor), cursor,
                      wl_area_take_bottom(&area, WL_VERDICTS + 3), unit);
    struct wl_area inside = wl_panel(area, "segments");
    struct wl_pen pen = wl_panel_edge(area, false);
    pen.x = 10;
    wl_edge_note(&pen, WL_ROLE_FAINT, unit.name);

    pen = (struct wl_pen){wl_area_take_top(&inside, 1), 1, 0};
    struct listing list = {.scene = scene, .all_workloads = true};
    const struct wl_group *group = survey(&list, inside, cursor);
    list.label_width =
        wl_clamp(list.label_width, 7, inside.width - 46 - (list.mixed ? WORKLOAD_WIDTH : 0));
    scene->ui->scrolls[WL_VIEW_SEGMENTS].page = wl_max(1, inside.height);
    write_row(&pen, &list, NULL, unit);
    pen = (struct wl_pen){inside, 0, 0};
    for (; group != NULL && pen.y < inside.height; group = next_listed(&list, group)) {
        wl_write(&pen, WL_ROLE_ACCENT, group == cursor ? "▸" : " ");
        write_row(&pen, &list, group, unit);
        if (group == cursor)
            wl_restyle(wl_area_part(inside, 0, pen.y - 1, inside.width, 1), WL_ROLE_SELECTED);
    }
    wl_scroll_marks(area, list.first > 0, group != NULL);
}
