/* The overview's tables of the kinds of key: those of `edit`, and those of real use. */
#include <inttypes.h>
#include <string.h>

#include "view.h"
#include "wirelag/diagnosis/kinds_table.h"

static void write_cell(struct wl_pen *pen, enum wl_kind_column column, int name_width,
                       enum wl_role role, const char *text)
{
    const struct wl_kind_heading *heading = &wl_kind_headings[column];
    const int gap = heading->figure == WL_FIGURE_COUNT; /* a time has its own room to spare */
    if ((column == WL_KIND_SLOW || column == WL_KIND_NOT_OK) && strcmp(text, "0") == 0)
        pen->x += heading->width + gap;
    else if (column == WL_KIND_NAME)
        wl_write_left(pen, name_width, role, text);
    else if (column == WL_KIND_NOT_OK)
        wl_write(pen, role, "  %s", text);
    else
        wl_write_flush(pen, heading->width + gap, role, *text != '\0' ? text : "–");
}

static enum wl_role role_of(const struct wl_summary *summary, enum wl_kind_column column,
                            bool current)
{
    if (column == WL_KIND_NAME && current)
        return WL_ROLE_TITLE;
    if (column == WL_KIND_SLOW && wl_summary_slow_count(summary) > 0)
        return WL_ROLE_WARNING;
    if (column == WL_KIND_NOT_OK && summary->counts.status[WL_OUTCOME_OK] < summary->counts.sent)
        return WL_ROLE_WARNING;
    return WL_ROLE_TEXT;
}

static void write_kind(struct wl_pen *pen, const struct wl_group *group, int name_width,
                       bool current)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    wl_write(pen, WL_ROLE_ACCENT, current ? "▸" : " ");
    for (enum wl_kind_column column = 0; column < WL_KIND_COLUMNS; column++)
        write_cell(pen, column, name_width, role_of(summary, column, current),
                   wl_kind_cell(group, column, wl_time_words).text);
    wl_new_line(pen);
}

static void write_headings(struct wl_pen *pen, int name_width)
{
    for (enum wl_kind_column column = 0; column < WL_KIND_COLUMNS; column++) {
        const enum wl_figure figure = wl_kind_headings[column].figure;
        write_cell(pen, column, name_width,
                   figure != WL_FIGURE_COUNT ? wl_figure_role(figure) : WL_ROLE_FAINT,
                   wl_kind_headings[column].text);
    }
    wl_new_line(pen);
}

void wl_draw_kinds(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_kinds *kinds = &scene->kinds;
    const struct wl_panel panel = wl_panel(area, "kinds of key, worst first");
    wl_edge_note(&panel.top, WL_ROLE_FAINT, "medians");
    const int name_width = wl_clamp(kinds->name_columns, 4, panel.inside.width - 54);
    struct wl_pen pen = {panel.inside, 1, 0};
    write_headings(&pen, name_width);
    for (size_t i = 0; i < kinds->count; i++)
        write_kind(&pen, kinds->groups[i], name_width, kinds->groups[i] == scene->group);
    if (pen.y > pen.area.height)
        wl_edge_note(&panel.bottom, WL_ROLE_FAINT, "more in segments");
}

void wl_write_key_kinds(const struct wl_scene *scene, struct wl_pen *pen)
{
    wl_write(pen, WL_ROLE_FAINT, " %-8s%7s%11s%11s", "visible", "keys", "p50", "p95");
    for (enum wl_key_kind kind = WL_KEY_KIND_NONE + 1; kind < WL_KEY_KIND_COUNT; kind++) {
        const struct wl_stats *visible = &scene->phrases.kinds[kind].visible;
        if (visible->count == 0)
            continue;
        wl_new_line(pen);
        wl_write(pen, WL_ROLE_TEXT, " %-8s%7" PRIu64, wl_key_kind_name(kind), visible->count);
        wl_write_flush(pen, 11, WL_ROLE_TEXT, wl_time_words(visible->median.ns).text);
        wl_write_flush(pen, 11, WL_ROLE_TEXT, wl_time_words(visible->p95.ns).text);
    }
    wl_new_line(pen);
}

void wl_draw_key_kinds(const struct wl_scene *scene, struct wl_area area)
{
    wl_write_key_kinds(scene, &(struct wl_pen){wl_panel(area, "kinds of key").inside, 0, 0});
}
