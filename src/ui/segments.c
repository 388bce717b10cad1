/* Segments against the baseline, with their verdicts: the overview's panel, and the full view. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "view.h"

#define WORKLOAD_WIDTH 12
#define LISTED_MAX 256

static const char *label_of(const struct wl_group *group)
{
    return wl_label_or_none(wl_group_label(group));
}

/* The user may stop at any frame, so the verdicts must hold under repeated looks. */
static struct wl_summary watched(const struct wl_group *group)
{
    struct wl_summary summary = *wl_group_summary(group, WL_WHOLE);
    summary.watched = true;
    return summary;
}

static enum wl_role role_of(const struct wl_verdict *verdict)
{
    return verdict->call == WL_CALL_BETTER  ? WL_ROLE_GOOD
           : verdict->call == WL_CALL_WORSE ? WL_ROLE_BAD
                                            : WL_ROLE_FAINT;
}

/* One side of a verdict. */
static struct wl_phrase value_words(const struct wl_verdict *verdict, double value,
                                    struct wl_unit unit)
{
    if (verdict->subject == WL_SUBJECT_BYTES)
        return wl_phrase("%.0f", value);
    return wl_verdict_is_time(verdict) ? wl_number(value, unit) : wl_percent_phrase(value);
}

/* "-8.40" for a latency, "+2.0" for percentage points. */
static struct wl_phrase change_words(const struct wl_verdict *verdict, double value,
                                     struct wl_unit unit)
{
    if (!wl_verdict_is_time(verdict))
        return wl_phrase("%+.*f", verdict->subject != WL_SUBJECT_BYTES, value);
    return wl_phrase("%s%s", signbit(value) ? "" : "+", wl_number(value, unit).text);
}

static struct wl_phrase bound_words(const struct wl_verdict *verdict, double value,
                                    struct wl_unit unit, int digits)
{
    if (!wl_verdict_is_time(verdict))
        return wl_bound_phrase(value, 2);
    return wl_bound_phrase(value / unit.ns, digits);
}

/* The difference, its interval if there is room, and the call in as many words as fit. */
static void write_brief_verdict(struct wl_pen *pen, const struct wl_verdict *verdict,
                                struct wl_unit unit)
{
    if (!wl_verdict_has_interval(verdict)) {
        wl_write(pen, WL_ROLE_FAINT, "  %s", wl_verdict_name(verdict));
        return;
    }
    wl_write_flush(pen, 6, WL_ROLE_TEXT, change_words(verdict, verdict->difference, unit).text);
    const struct wl_phrase interval =
        wl_phrase("[%s,%s]", bound_words(verdict, verdict->low, unit, 2).text,
                  bound_words(verdict, verdict->high, unit, 2).text);
    const int call_width = wl_max(wl_text_width(pen->area, wl_verdict_name(verdict)), 7);
    if (pen->x + wl_max(wl_text_width(pen->area, interval.text), 11) + 2 + call_width <=
        pen->area.width)
        wl_write(pen, WL_ROLE_FAINT, " %-11s", interval.text);
    pen->x++;
    const bool fits =
        pen->x + wl_text_width(pen->area, wl_verdict_name(verdict)) <= pen->area.width;
    wl_write(pen, role_of(verdict), "%s",
             fits || verdict->call != WL_CALL_NOT_SHOWN ? wl_verdict_name(verdict) : "unclear");
}

static void write_verdict(struct wl_pen *pen, const struct wl_verdict *verdict, struct wl_unit unit)
{
    const uint64_t more = verdict->call != WL_CALL_NO_DATA ? verdict->more_samples : 0;
    if (verdict->call != WL_CALL_NO_DATA) {
        wl_write_flush(pen, 7, WL_ROLE_TEXT, value_words(verdict, verdict->baseline, unit).text);
        wl_write_flush(pen, 7, WL_ROLE_TEXT, value_words(verdict, verdict->candidate, unit).text);
        wl_write_flush(pen, 8, WL_ROLE_TITLE,
                       change_words(verdict, verdict->difference, unit).text);
    }
    if (wl_verdict_has_interval(verdict))
        wl_write_right(pen, 16, WL_ROLE_FAINT, "%s to %s",
                       bound_words(verdict, verdict->low, unit, 3).text,
                       bound_words(verdict, verdict->high, unit, 3).text);
    pen->x = wl_max(pen->x + 2, 52);
    wl_write(pen, role_of(verdict), "%s", wl_verdict_name(verdict));
    if (more > 0)
        wl_write(pen, WL_ROLE_FAINT, " +%" PRIu64 "%s", more < 10000 ? more : more / 1000,
                 more < 10000 ? "" : "k");
}

/* Each of the WL_VERDICTS, on the lines after the pen's. */
static void write_verdicts(struct wl_pen pen, const struct wl_group *baseline,
                           const struct wl_group *group, struct wl_unit unit, bool brief)
{
    const struct wl_summary after = watched(group);
    for (size_t row = 0; row < WL_VERDICTS; row++) {
        const struct wl_verdict verdict =
            wl_verdict_at(wl_group_summary(baseline, WL_WHOLE), &after, row);
        const bool is_time = wl_verdict_is_time(&verdict);
        pen = (struct wl_pen){pen.area, 1, pen.y + 1};
        wl_write_left(&pen, 8,
                      is_time ? wl_figure_role((enum wl_figure)verdict.subject) : WL_ROLE_TEXT,
                      wl_subject_name(verdict.subject));
        wl_write_left(&pen, 3, WL_ROLE_FAINT,
                      !is_time && verdict.subject != WL_SUBJECT_BYTES
                          ? "%"
                          : wl_statistic_short_name(verdict.statistic));
        (brief ? write_brief_verdict : write_verdict)(&pen, &verdict, unit);
    }
}

/* A panel with both sides' figures. */
static void draw_verdicts(const struct wl_group *baseline, const struct wl_group *group,
                          struct wl_area area, struct wl_unit unit)
{
    struct wl_panel panel = wl_panel(area, wl_label_words(wl_group_label(group), 32).text);
    wl_write(&panel.top, WL_ROLE_TEXT, "against %s ", label_of(baseline));
    wl_edge_note(&panel.bottom, WL_ROLE_FAINT, "+N: about so many more keys would decide");
    struct wl_pen pen = {panel.inside, 1, 0};
    wl_write_left(&pen, 11, WL_ROLE_FAINT, unit.name);
    wl_write(&pen, WL_ROLE_FAINT, "%7s%7s%8s%16s  verdict", "base", "this", "change",
             "95% interval");
    write_verdicts(pen, baseline, group, unit, false);
}

/* The rows of a list that are on the screen. */
struct listing {
    const struct wl_scene *scene;
    const struct wl_group *groups[LISTED_MAX];
    int shown;
    int label_width;
    bool mixed; /* more than one workload is listed */
};

/* Scrolls so that `focus` is among the panel's rows, and marks the frame where there are more. */
static struct listing survey(const struct wl_scene *scene, const struct wl_panel *panel,
                             const struct wl_group *focus, bool all_workloads)
{
    struct listing list = {.scene = scene};
    const int rows = wl_min(panel->inside.height, LISTED_MAX);
    int before = 0;
    int after = -1; /* the focus, once that is listed */
    for (const struct wl_group *group = NULL;
         (group = wl_model_next_group(scene->model, group)) != NULL;) {
        if (!all_workloads && wl_group_workload(group) != scene->workload)
            continue;
        list.mixed |= wl_group_workload(group) != scene->workload;
        after += after >= 0 || group == focus;
        if (list.shown == rows && rows > 0 && after <= (rows - 1) / 2) {
            memmove(list.groups, list.groups + 1, (size_t)--list.shown * sizeof(struct wl_group *));
            before++;
        }
        if (list.shown < rows)
            list.groups[list.shown++] = group;
        else
            wl_scroll_marks(panel->frame, false, true);
    }
    wl_scroll_marks(panel->frame, before > 0, false);
    for (int i = 0; i < list.shown; i++)
        list.label_width =
            wl_max(list.label_width, wl_text_width(panel->inside, label_of(list.groups[i])));
    return list;
}

static const struct wl_group *baseline_of(const struct wl_scene *scene,
                                          const struct wl_group *group)
{
    return wl_model_group(scene->model, scene->baseline_segment, wl_group_workload(group));
}

static struct wl_unit unit_of(const struct wl_scene *scene)
{
    return wl_summary_unit(
        wl_group_summary(scene->baseline != NULL ? scene->baseline : scene->group, WL_WHOLE));
}

static void write_quantile(struct wl_pen *pen, int width, const struct wl_stats *stats,
                           enum wl_statistic statistic, struct wl_unit unit)
{
    const double ns = statistic == WL_STATISTIC_MEDIAN ? stats->median.ns : stats->p95.ns;
    wl_write_flush(pen, width, WL_ROLE_TEXT, stats->count > 0 ? wl_number(ns, unit).text : "–");
}

static struct wl_phrase move_words(const struct wl_verdict *verdict, struct wl_unit unit,
                                   bool brief)
{
    static const char *const short_names[WL_FIGURE_COUNT] = {"rtt", "vis", "stl"};
    const bool is_time = wl_verdict_is_time(verdict);
    return wl_phrase("%s %s%s",
                     brief && is_time ? short_names[verdict->subject]
                                      : wl_subject_name(verdict->subject),
                     change_words(verdict, verdict->difference, unit).text, is_time ? "" : "%");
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
    const struct wl_summary after = watched(group);
    const struct wl_verdict loss = wl_verdict_loss(before, &after);
    const struct wl_outlook outlook = wl_outlook_of(before, &after);
    const struct wl_verdict *lead = &outlook.lead;
    const struct wl_verdict headed =
        wl_verdict_latency(before, &after, heading, WL_STATISTIC_MEDIAN);
    const int room = pen->area.width - pen->x;
    if (loss.call == WL_CALL_WORSE) {
        wl_write(pen, WL_ROLE_BAD, "  %s lost", wl_percent_phrase(loss.candidate).text);
    } else if (wl_verdict_is_shown(&outlook.against)) {
        wl_write(pen, role_of(lead), " %s", move_words(lead, unit, room < 31).text);
        wl_write(pen, WL_ROLE_WARNING, " but ");
        wl_write(pen, role_of(&outlook.against), "%s",
                 move_words(&outlook.against, unit, room < 31).text);
    } else if (wl_verdict_is_shown(lead) && lead->subject != headed.subject) {
        wl_write(pen, WL_ROLE_TEXT, "  %s ", move_words(lead, unit, room < 21).text);
        wl_write(pen, role_of(lead), "%s", lead->call == WL_CALL_WORSE ? "slower" : "faster");
    } else {
        write_brief_verdict(pen, &headed, unit);
    }
}

/* Its figure is the one that moved, or among kinds of key the one that ranks them. */
void wl_draw_segments_panel(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_panel panel = wl_panel(area, "segments");
    const struct wl_unit unit = unit_of(scene);
    const struct wl_summary after = watched(scene->group);
    const struct wl_verdict lead =
        wl_outlook_of(wl_group_summary(scene->baseline, WL_WHOLE), &after).lead;
    enum wl_figure figure =
        wl_verdict_is_time(&lead) ? (enum wl_figure)lead.subject : WL_FIGURE_RTT;
    figure = scene->kinds.count > 0 && !wl_verdict_is_shown(&lead) ? WL_FIGURE_SETTLE : figure;
    wl_edge_note(&panel.top, WL_ROLE_FAINT,
                 wl_phrase("%s p50 and change, %s", wl_figure_name(figure), unit.name).text);
    wl_edge_note(&panel.bottom, WL_ROLE_TEXT,
                 scene->kinds.count > 0 ? wl_workload_name(scene->workload) : "");
    if (panel.inside.height >= WL_VERDICTS + 4 && scene->baseline != NULL) {
        struct wl_pen pen = {wl_area_take_bottom(&panel.inside, WL_VERDICTS + 2), 1, 1};
        wl_write(&pen, WL_ROLE_FAINT, "%s against %s", wl_label_words(scene->label, 18).text,
                 label_of(scene->baseline));
        write_verdicts(pen, scene->baseline, scene->group, unit, true);
    }

    const struct listing list = survey(scene, &panel, scene->group, false);
    const int label_width = wl_clamp(list.label_width, 7, panel.inside.width - 21);
    struct wl_pen pen = {panel.inside, 0, 0};
    for (; pen.y < list.shown; wl_new_line(&pen)) {
        const struct wl_group *group = list.groups[pen.y];
        wl_write(&pen, WL_ROLE_ACCENT, group == scene->group ? "▸" : " ");
        wl_write_left(&pen, label_width, group == scene->group ? WL_ROLE_TITLE : WL_ROLE_TEXT,
                      label_of(group));
        write_quantile(&pen, 6, &wl_group_summary(group, WL_WHOLE)->figures[figure],
                       WL_STATISTIC_MEDIAN, unit);
        write_against_baseline(&pen, scene, group, unit, figure);
    }
    if (list.shown < 2 && scene->state->replay == NULL && scene->state->phase != WL_UI_NO_EDITOR)
        wl_write_paragraph(&pen, WL_ROLE_FAINT,
                           scene->state->knob_count > 0 ? "+ or - starts a segment to compare."
                                                        : "Change the firmware, then press m.");
}

/* A NULL group gives the heading. */
static void write_row(struct wl_pen *pen, const struct listing *list, const struct wl_group *group,
                      struct wl_unit unit)
{
    static const char *const headings[WL_FIGURE_COUNT][WL_VERDICTS_A_FIGURE] = {
        {"rtt p50", "rtt p95"}, {"vis p50", "vis p95"}, {"stl p50", "stl p95"}};
    /* The figures that the list has room for: the median RTT always, and up to all six. */
    static const int order[WL_FIGURE_COUNT][WL_VERDICTS_A_FIGURE] = {{0, 2}, {3, 5}, {1, 4}};
    const int spare = pen->area.width - list->label_width - (list->mixed ? WORKLOAD_WIDTH : 0) - 48;
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    const uint64_t lost = summary->counts.status[WL_OUTCOME_LOST];
    wl_write_left(pen, list->label_width + 1, group != NULL ? WL_ROLE_TEXT : WL_ROLE_FAINT,
                  group != NULL ? label_of(group) : "segment");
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
        for (size_t nth = 0; nth < WL_VERDICTS_A_FIGURE; nth++) {
            if (order[figure][nth] > wl_max(0, spare / 9))
                continue;
            if (group != NULL)
                write_quantile(pen, 9, &summary->figures[figure], wl_compared_statistics[nth],
                               unit);
            else
                wl_write_flush(pen, 9, wl_figure_role(figure), headings[figure][nth]);
        }
    }
    if (group != NULL)
        write_against_baseline(pen, list->scene, group, unit, WL_FIGURE_RTT);
    else
        wl_write(pen, WL_ROLE_FAINT, "  change (rtt if unnamed)");
    wl_new_line(pen);
}

void wl_draw_segments(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_group *cursor = wl_cursor_group(scene);
    if (cursor == NULL) {
        wl_draw_empty(scene, wl_panel(area, "segments").inside);
        return;
    }
    const struct wl_unit unit = unit_of(scene);
    const struct wl_group *baseline = baseline_of(scene, cursor);
    if (area.height >= WL_VERDICTS + 7 && baseline != NULL && baseline != cursor)
        draw_verdicts(baseline, cursor, wl_area_take_bottom(&area, WL_VERDICTS + 3), unit);
    struct wl_panel panel = wl_panel(area, "segments");
    wl_edge_note(&panel.top, WL_ROLE_FAINT, unit.name);
    if (baseline == cursor || baseline == NULL)
        wl_edge_note(&panel.bottom, WL_ROLE_FAINT,
                     baseline != NULL ? "the baseline: select another for its verdicts"
                                      : "the baseline lacks this workload");

    struct wl_pen pen = {wl_area_take_top(&panel.inside, 1), 1, 0};
    struct listing list = survey(scene, &panel, cursor, true);
    list.label_width =
        wl_clamp(list.label_width, 7, pen.area.width - 46 - (list.mixed ? WORKLOAD_WIDTH : 0));
    scene->ui->scrolls[WL_VIEW_SEGMENTS].page = wl_max(1, panel.inside.height);
    write_row(&pen, &list, NULL, unit);
    pen = (struct wl_pen){panel.inside, 0, 0};
    for (int i = 0; i < list.shown; i++) {
        wl_write(&pen, WL_ROLE_ACCENT, list.groups[i] == cursor ? "▸" : " ");
        write_row(&pen, &list, list.groups[i], unit);
        if (list.groups[i] == cursor)
            wl_restyle(wl_area_part(pen.area, 0, i, pen.area.width, 1), WL_ROLE_SELECTED);
    }
}
