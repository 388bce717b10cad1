#include "verdicts.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "format.h"

void wl_write_brief_verdict(struct wl_pen *pen, const struct wl_verdict *verdict,
                            struct wl_unit unit)
{
    if (verdict->call == WL_CALL_NO_DATA || verdict->call == WL_CALL_TOO_FEW) {
        wl_write(pen, WL_ROLE_FAINT, "  %s", wl_verdict_name(verdict));
        return;
    }
    wl_write_right(pen, 6, WL_ROLE_TEXT, "%s",
                   wl_change_words(verdict, verdict->difference, unit).text);
    const double scale = verdict->is_loss ? 1 : unit.ns;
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

void wl_draw_brief_verdicts(const struct wl_scene *scene, struct wl_area area, struct wl_unit unit)
{
    const struct wl_summary *before = wl_group_summary(scene->baseline, WL_WHOLE);
    const struct wl_summary *after = wl_group_summary(scene->group, WL_WHOLE);
    struct wl_pen pen = {area, 1, 1};
    wl_write(&pen, WL_ROLE_FAINT, "%s against ",
             wl_cut_words(wl_label_or_none(scene->label), 18).text);
    wl_write(&pen, WL_ROLE_FAINT, "%s", wl_label_or_none(wl_group_label(scene->baseline)));
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        for (enum wl_statistic statistic = 0; statistic < WL_STATISTIC_COUNT; statistic++) {
            const struct wl_verdict verdict = wl_verdict_latency(before, after, figure, statistic);
            pen = (struct wl_pen){area, 1, pen.y + 1};
            wl_write_left(&pen, 8, wl_figure_role(figure), wl_figure_name(figure));
            wl_write(&pen, WL_ROLE_FAINT, statistic == WL_STATISTIC_MEDIAN ? "p50" : "p95");
            wl_write_brief_verdict(&pen, &verdict, unit);
        }
    }
    const struct wl_verdict loss = wl_verdict_loss(before, after);
    pen = (struct wl_pen){area, 1, pen.y + 1};
    wl_write_left(&pen, 11, WL_ROLE_TEXT, "lost %");
    wl_write_brief_verdict(&pen, &loss, unit);
}

static void write_verdict(struct wl_pen *pen, const struct wl_verdict *verdict, struct wl_unit unit)
{
    const double values[] = {verdict->baseline, verdict->candidate};
    for (size_t i = 0; i < WL_COUNT(values) && verdict->call != WL_CALL_NO_DATA; i++)
        wl_write_right(pen, 7, WL_ROLE_TEXT, "%s",
                       verdict->is_loss ? wl_percent_words(values[i]).text
                                        : wl_number(values[i], unit).text);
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

void wl_draw_verdicts(const struct wl_group *baseline, const struct wl_group *group,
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
    const struct wl_summary *before = wl_group_summary(baseline, WL_WHOLE);
    const struct wl_summary *after = wl_group_summary(group, WL_WHOLE);
    struct wl_pen pen = {inside, 1, 0};
    wl_write_left(&pen, 11, WL_ROLE_FAINT, unit.name);
    wl_write(&pen, WL_ROLE_FAINT, "%7s%7s%8s%16s  verdict", "base", "this", "change",
             "95% interval");
    wl_new_line(&pen);
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        for (enum wl_statistic statistic = 0; statistic < WL_STATISTIC_COUNT; statistic++) {
            const struct wl_verdict verdict = wl_verdict_latency(before, after, figure, statistic);
            pen.x = 1;
            wl_write_left(&pen, 8, wl_figure_role(figure), wl_figure_name(figure));
            wl_write(&pen, WL_ROLE_FAINT, statistic == WL_STATISTIC_MEDIAN ? "p50" : "p95");
            write_verdict(&pen, &verdict, unit);
        }
    }
    const struct wl_verdict loss = wl_verdict_loss(before, after);
    wl_write_left(&pen, 12, WL_ROLE_TEXT, " lost");
    write_verdict(&pen, &loss, unit);
}
