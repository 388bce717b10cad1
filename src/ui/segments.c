/* Segments against the baseline, with their verdicts: the overview's panel, and the full view. */
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "view.h"

#define WORKLOAD_WIDTH 14
#define LISTED_MAX 256
#define CLOSE_SHARE 0.1 /* a larger difference that is not shown yet is no "no change" */
#define LIST_MIN_ROWS 4
#define KEYS_WORTH_WAITING_FOR 2000 /* about five minutes */
#define CHANGE_COLUMNS 22           /* as for "settle 1.25 ms slower" */

static bool speaks_for(const struct wl_group *group, enum wl_figure figure)
{
    return wl_figure_speaks_for(wl_group_workload(group), figure);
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
                                    struct wl_unit unit)
{
    return wl_verdict_is_time(verdict) ? wl_bound_phrase(value / unit.ns, 3)
                                       : wl_bound_phrase(value, 2);
}

static void write_verdict(struct wl_pen *pen, const struct wl_verdict *verdict, struct wl_unit unit)
{
    const uint64_t more = verdict->more_samples;
    wl_write_flush(pen, 7, WL_ROLE_TEXT, value_words(verdict, verdict->baseline, unit).text);
    wl_write_flush(pen, 7, WL_ROLE_TEXT, value_words(verdict, verdict->candidate, unit).text);
    wl_write_flush(pen, 8, WL_ROLE_TITLE, change_words(verdict, verdict->difference, unit).text);
    if (wl_verdict_has_interval(verdict))
        wl_write_right(pen, 16, WL_ROLE_FAINT, "%s to %s",
                       bound_words(verdict, verdict->low, unit).text,
                       bound_words(verdict, verdict->high, unit).text);
    pen->x = wl_max(pen->x + 2, 52);
    if (more > 0 && more <= KEYS_WORTH_WAITING_FOR)
        wl_write(pen, WL_ROLE_FAINT, "needs %" PRIu64 " more key%s", more, wl_plural(more));
    else
        wl_write(pen, role_of(verdict), "%s", wl_verdict_name(verdict));
}

/* A verdict is left out where neither side has anything to show. */
static size_t find_verdicts(const struct wl_group *baseline, const struct wl_group *group,
                            struct wl_verdict verdicts[WL_VERDICTS])
{
    const struct wl_summary after = watched(group);
    size_t count = 0;
    for (size_t i = 0; i < WL_VERDICTS; i++) {
        const struct wl_verdict verdict =
            wl_verdict_at(wl_group_summary(baseline, WL_WHOLE), &after, i);
        const bool is_partial =
            wl_verdict_is_time(&verdict) && !speaks_for(group, (enum wl_figure)verdict.subject);
        const bool is_nothing =
            verdict.call == WL_CALL_NO_DATA || (verdict.baseline == 0 && verdict.candidate == 0);
        if (!is_partial && !is_nothing)
            verdicts[count++] = verdict;
    }
    return count;
}

static void write_subject(struct wl_pen *pen, const struct wl_verdict *verdict)
{
    const bool is_time = wl_verdict_is_time(verdict);
    const bool is_share = !is_time && verdict->subject != WL_SUBJECT_BYTES;
    wl_write_left(pen, 8, is_time ? wl_figure_role((enum wl_figure)verdict->subject) : WL_ROLE_TEXT,
                  wl_subject_name(verdict->subject));
    wl_write_left(pen, 3, WL_ROLE_FAINT,
                  is_share ? "%" : wl_statistic_short_name(verdict->statistic));
}

/* Takes a panel with both sides' figures off the bottom of `area`, if the list can spare it. */
static void draw_verdicts(const struct wl_scene *scene, const struct wl_group *baseline,
                          const struct wl_group *group, struct wl_area *area, struct wl_unit unit)
{
    struct wl_verdict verdicts[WL_VERDICTS];
    const int count = (int)find_verdicts(baseline, group, verdicts);
    if (area->height < count + 3 + LIST_MIN_ROWS)
        return;
    struct wl_panel panel = wl_panel(wl_area_take_bottom(area, count + 3),
                                     wl_label_words(wl_group_label(group), 32).text);
    wl_write(&panel.top, WL_ROLE_TEXT, "against %s ", wl_group_name(scene, baseline));
    struct wl_pen pen = {panel.inside, 1, 0};
    wl_write_left(&pen, 11, WL_ROLE_FAINT, unit.name);
    wl_write(&pen, WL_ROLE_FAINT, "%7s%7s%8s%16s  verdict", "before", "this", "change",
             "95% interval");
    for (int i = 0; i < count; i++) {
        pen = (struct wl_pen){pen.area, 1, i + 1};
        write_subject(&pen, &verdicts[i]);
        write_verdict(&pen, &verdicts[i], unit);
    }
}

/* The rows of a list that are on the screen. */
struct listing {
    const struct wl_scene *scene;
    const struct wl_group *groups[LISTED_MAX];
    int shown;
    int label_width;
    bool mixed; /* more than one workload is listed */
};

/* A saved baseline is listed before this session's groups. */
static const struct wl_group *next_listed(const struct wl_scene *scene,
                                          const struct wl_group *after)
{
    const struct wl_group *saved = scene->baseline_is_saved ? scene->baseline : NULL;
    if (after == NULL && saved != NULL)
        return saved;
    return wl_model_next_group(scene->model, after != saved ? after : NULL);
}

/* Scrolls so that `focus` is among the panel's rows, and marks the frame where there are more. */
static struct listing survey(const struct wl_scene *scene, const struct wl_panel *panel,
                             const struct wl_group *focus, bool all_workloads)
{
    struct listing list = {.scene = scene};
    const int rows = wl_min(panel->inside.height, LISTED_MAX);
    int before = 0;
    int after = -1; /* the focus, once that is listed */
    for (const struct wl_group *group = NULL; (group = next_listed(scene, group)) != NULL;) {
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
        list.label_width = wl_max(
            list.label_width, wl_text_width(panel->inside, wl_group_name(scene, list.groups[i])));
    return list;
}

static struct wl_unit unit_of(const struct wl_scene *scene)
{
    return wl_summary_unit(
        wl_group_summary(scene->baseline != NULL ? scene->baseline : scene->group, WL_WHOLE));
}

/* The figure that a list leads with. */
struct measure {
    enum wl_figure figure;
    enum wl_statistic statistic;
};

static struct wl_phrase time_of(const struct wl_group *group, struct measure measure)
{
    const struct wl_stats *stats = &wl_group_summary(group, WL_WHOLE)->figures[measure.figure];
    const bool known = stats->count > 0 && speaks_for(group, measure.figure);
    return known ? wl_time_words(wl_stats_ns(stats, measure.statistic)) : wl_phrase("–");
}

/* "17.1 ms faster", after the figure's name unless the list has given it. */
static void write_move(struct wl_pen *pen, const struct wl_verdict *verdict, bool named, bool sized)
{
    if (!wl_verdict_is_time(verdict)) {
        wl_write(pen, role_of(verdict), "%s keys", wl_verdict_name(verdict));
        return;
    }
    if (named)
        wl_write(pen, WL_ROLE_TEXT, "%s ", wl_subject_name(verdict->subject));
    if (sized)
        wl_write(pen, WL_ROLE_TEXT, "%s ", wl_time_words(fabs(verdict->difference)).text);
    wl_write_as(pen, role_of(verdict), WL_BOLD, wl_verdict_name(verdict));
}

/* Lost keys are in no latency figure, so a segment that loses more is never just "faster". */
static void write_against_baseline(struct wl_pen *pen, const struct wl_scene *scene,
                                   const struct wl_group *group, enum wl_figure listed)
{
    const struct wl_group *baseline = wl_baseline_group(scene, wl_group_workload(group));
    pen->x += 2;
    if (baseline == group)
        wl_write(pen, WL_ROLE_BASELINE, "baseline");
    if (baseline == group || baseline == NULL)
        return;
    const struct wl_summary *before = wl_group_summary(baseline, WL_WHOLE);
    const struct wl_summary after = watched(group);
    const struct wl_verdict loss = wl_verdict_loss(before, &after);
    const struct wl_outlook outlook = wl_outlook_of(before, &after);
    const struct wl_verdict *lead = &outlook.lead;
    const int room = pen->area.width - pen->x;
    if (loss.call == WL_CALL_WORSE) {
        wl_write(pen, WL_ROLE_BAD, "%s lost", wl_percent_phrase(loss.candidate).text);
    } else if (wl_verdict_is_shown(&outlook.against)) {
        /* The bad news first, since the rest may not fit. */
        const bool lead_is_worse = lead->call == WL_CALL_WORSE;
        write_move(pen, lead_is_worse ? lead : &outlook.against, true, false);
        wl_write(pen, WL_ROLE_TEXT, ", ");
        write_move(pen, lead_is_worse ? &outlook.against : lead, true, false);
    } else if (wl_verdict_is_shown(lead)) {
        const bool named = lead->subject != (enum wl_subject)listed;
        write_move(pen, lead, named, room >= CHANGE_COLUMNS - (named ? 0 : 8));
    } else {
        const bool is_close =
            wl_verdict_has_interval(lead) && fabs(lead->difference) <= CLOSE_SHARE * lead->baseline;
        wl_write(pen, WL_ROLE_FAINT, is_close ? "no clear change" : "not sure yet");
    }
}

/* The figure that moved; or among kinds of key, and under real use, the one that ranks them. */
static struct measure leading_measure(const struct wl_scene *scene)
{
    if (wl_workload_has_phrases(scene->workload))
        return (struct measure){WL_FIGURE_VISIBLE, WL_STATISTIC_P95};
    const struct wl_summary after = watched(scene->group);
    const struct wl_verdict lead =
        wl_outlook_of(wl_group_summary(scene->baseline, WL_WHOLE), &after).lead;
    struct measure measure = {WL_FIGURE_RTT, WL_STATISTIC_MEDIAN};
    if (scene->kinds.count > 0 && !wl_verdict_is_shown(&lead))
        measure.figure = WL_FIGURE_SETTLE;
    else if (wl_verdict_is_time(&lead))
        measure.figure = (enum wl_figure)lead.subject;
    return measure;
}

static const char *how_to_compare(const struct wl_ui_state *state)
{
    if (state->replay != NULL || state->phase == WL_UI_NO_EDITOR)
        return "";
    if (state->knob_count > 0)
        return "+ or - starts a segment to compare.";
    return state->can_flash ? "f flashes a build to compare." : "Flash another build to compare.";
}

/* Under the list, the figures of the segment on show against the baseline. */
static void write_changes(const struct wl_scene *scene, struct wl_area *area)
{
    struct wl_verdict verdicts[WL_VERDICTS];
    const int count = (int)find_verdicts(scene->baseline, scene->group, verdicts);
    const int listed = (int)wl_model_segment_count(scene->model) + scene->baseline_is_saved;
    if (count == 0 || area->height < wl_min(listed, LIST_MIN_ROWS) + count + 2)
        return;
    const struct wl_unit unit = unit_of(scene);
    area->height = wl_min(area->height, listed + count + 2);
    struct wl_pen pen = {wl_area_take_bottom(area, count + 2), 1, 1};
    wl_write_left(&pen, 11, WL_ROLE_FAINT, unit.name);
    wl_write(&pen, WL_ROLE_FAINT, "%9s%7s", "baseline", "this");
    for (const struct wl_verdict *verdict = verdicts; verdict < verdicts + count; verdict++) {
        pen = (struct wl_pen){pen.area, 1, pen.y + 1};
        write_subject(&pen, verdict);
        wl_write_flush(&pen, 9, WL_ROLE_TEXT, value_words(verdict, verdict->baseline, unit).text);
        wl_write_flush(&pen, 7, WL_ROLE_TEXT, value_words(verdict, verdict->candidate, unit).text);
        if (wl_verdict_is_shown(verdict))
            wl_write(&pen, role_of(verdict), "  %s", wl_verdict_name(verdict));
    }
}

void wl_draw_segments_panel(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_panel panel = wl_panel(area, "segments");
    const struct measure measure = leading_measure(scene);
    wl_edge_note(&panel.top, WL_ROLE_FAINT,
                 wl_phrase("%s %s", wl_figure_name(measure.figure),
                           wl_statistic_short_name(measure.statistic))
                     .text);
    wl_edge_note(&panel.bottom, WL_ROLE_TEXT,
                 scene->kinds.count > 0 ? wl_workload_name(scene->workload) : "");
    if (scene->baseline != NULL && scene->group != NULL)
        write_changes(scene, &panel.inside);

    const struct listing list = survey(scene, &panel, scene->group, false);
    const int label_width = wl_clamp(list.label_width, 6, panel.inside.width - 27);
    struct wl_pen pen = {panel.inside, 0, 0};
    for (; pen.y < list.shown; wl_new_line(&pen)) {
        const struct wl_group *group = list.groups[pen.y];
        wl_write(&pen, WL_ROLE_ACCENT, group == scene->group ? "▸" : " ");
        wl_write_left(&pen, label_width, group == scene->group ? WL_ROLE_TITLE : WL_ROLE_TEXT,
                      wl_group_name(scene, group));
        wl_write_flush(&pen, 9, WL_ROLE_TEXT, time_of(group, measure).text);
        write_against_baseline(&pen, scene, group, measure.figure);
    }
    if (list.shown < 2)
        wl_write_paragraph(&pen, WL_ROLE_FAINT, how_to_compare(scene->state));
}

enum { KEYS_COLUMNS = 7, TIME_COLUMNS = 13 };

/* As many as there is room for. Under real use, only the visible times speak for all keys. */
static size_t find_measures(const struct listing *list, int width, struct measure *measures)
{
    /* In the order of the columns, each with its turn at the room. */
    static const struct {
        struct measure measure;
        int turn;
        int turn_under_real_use;
    } columns[] = {
        {{WL_FIGURE_RTT, WL_STATISTIC_MEDIAN}, 0, INT_MAX},
        {{WL_FIGURE_RTT, WL_STATISTIC_P95}, 5, INT_MAX},
        {{WL_FIGURE_VISIBLE, WL_STATISTIC_MEDIAN}, 3, 1},
        {{WL_FIGURE_VISIBLE, WL_STATISTIC_P95}, 2, 0},
        {{WL_FIGURE_SETTLE, WL_STATISTIC_MEDIAN}, 1, INT_MAX},
        {{WL_FIGURE_SETTLE, WL_STATISTIC_P95}, 4, INT_MAX},
    };
    const bool real_use = wl_workload_has_phrases(list->scene->workload);
    const int room = width - list->label_width - (list->mixed ? WORKLOAD_WIDTH : 0) - KEYS_COLUMNS -
                     CHANGE_COLUMNS - 3;
    const int most = wl_max(room / TIME_COLUMNS, 1);
    size_t count = 0;
    for (size_t i = 0; i < WL_COUNT(columns); i++)
        if ((real_use ? columns[i].turn_under_real_use : columns[i].turn) < most)
            measures[count++] = columns[i].measure;
    return count;
}

/* A NULL group gives the heading. */
static void write_row(struct wl_pen *pen, const struct listing *list, const struct wl_group *group)
{
    struct measure measures[WL_TIME_VERDICTS] = {0};
    const size_t count = find_measures(list, pen->area.width, measures);
    const enum wl_role role = group != NULL ? WL_ROLE_TEXT : WL_ROLE_FAINT;
    wl_write_left(pen, list->label_width + 1, role,
                  group != NULL ? wl_group_name(list->scene, group) : "segment");
    if (list->mixed)
        wl_write_left(pen, WORKLOAD_WIDTH, WL_ROLE_FAINT,
                      group != NULL ? wl_workload_name(wl_group_workload(group)) : "workload");
    if (group == NULL) {
        wl_write_flush(pen, KEYS_COLUMNS, role, "keys");
        for (size_t i = 0; i < count; i++)
            wl_write_right(pen, TIME_COLUMNS, wl_figure_role(measures[i].figure), "%s %s",
                           wl_figure_name(measures[i].figure),
                           wl_statistic_short_name(measures[i].statistic));
    } else {
        const struct wl_counts *counts = &wl_group_summary(group, WL_WHOLE)->counts;
        wl_write_right(pen, KEYS_COLUMNS, role, "%" PRIu64, counts->sent);
        for (size_t i = 0; i < count; i++)
            wl_write_flush(pen, TIME_COLUMNS, role, time_of(group, measures[i]).text);
        write_against_baseline(pen, list->scene, group, WL_FIGURE_COUNT);
    }
    wl_new_line(pen);
}

void wl_draw_segments(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_group *cursor = wl_cursor_group(scene);
    if (cursor == NULL) {
        wl_draw_empty(scene, wl_panel(area, "segments").inside);
        return;
    }
    const struct wl_group *baseline = wl_baseline_group(scene, wl_group_workload(cursor));
    if (baseline != NULL && baseline != cursor)
        draw_verdicts(scene, baseline, cursor, &area, unit_of(scene));
    struct wl_panel panel = wl_panel(area, "segments");
    if (baseline == cursor || baseline == NULL)
        wl_edge_note(&panel.bottom, WL_ROLE_FAINT,
                     baseline != NULL ? "the baseline: select another for its verdicts"
                                      : "the baseline lacks this workload");

    struct wl_pen pen = {wl_area_take_top(&panel.inside, 1), 1, 0};
    struct listing list = survey(scene, &panel, cursor, true);
    const int others = KEYS_COLUMNS + TIME_COLUMNS + CHANGE_COLUMNS + 3;
    list.label_width =
        wl_clamp(list.label_width, 7, pen.area.width - others - (list.mixed ? WORKLOAD_WIDTH : 0));
    scene->ui->scrolls[WL_VIEW_SEGMENTS].page = wl_max(1, panel.inside.height);
    write_row(&pen, &list, NULL);
    pen = (struct wl_pen){panel.inside, 0, 0};
    for (int i = 0; i < list.shown; i++) {
        wl_write(&pen, WL_ROLE_ACCENT, list.groups[i] == cursor ? "▸" : " ");
        write_row(&pen, &list, list.groups[i]);
        if (list.groups[i] == cursor)
            wl_restyle(wl_area_part(pen.area, 0, i, pen.area.width, 1), WL_ROLE_SELECTED);
    }
}
