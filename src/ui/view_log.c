/* Marks, link events, warnings and the board's own log lines, the newest at the bottom. */
#include <string.h>

#include "view.h"

#define HEADING_WIDTH 10
#define TEXT_COLUMN 21

void wl_draw_log(const struct wl_scene *scene, struct wl_area area)
{
    const struct wl_area inside = wl_panel(area, "event log").inside;
    struct wl_scroll *scroll = &scene->ui->scrolls[WL_VIEW_LOG];
    const int count = (int)wl_model_log_count(scene->model);
    if (count == 0) {
        wl_write_notice(
            inside, WL_ROLE_TITLE, "Nothing has happened yet",
            "Handshakes, segments, outages, warnings and the board's log lines go here.");
        return;
    }
    const int end = count - wl_min(scroll->offset, count - 1);
    int first = end;
    int rows = 0;
    while (first > 0 && rows < inside.height)
        rows += wl_wrapped_rows(inside, inside.width - TEXT_COLUMN,
                                wl_model_log_at(scene->model, (size_t)--first)->text);
    struct wl_pen pen = {inside, 0, wl_min(0, inside.height - rows)};
    const bool more_above = first > 0 || pen.y < 0;
    for (int i = first; i < end; i++) {
        const struct wl_log_entry *entry = wl_model_log_at(scene->model, (size_t)i);
        wl_write_right(&pen, 9, WL_ROLE_FAINT, "%s.%d", wl_clock_words(entry->time_ns).text,
                       (int)(wl_max_ns(entry->time_ns, 0) % WL_S / (WL_S / 10)));
        pen.x = TEXT_COLUMN - HEADING_WIDTH;
        const struct wl_event event = wl_event_text(entry->kind, 0, entry->name, "");
        const enum wl_link_event what = wl_link_event_of(&event);
        const bool bad = what == WL_LINK_EVENT_DOWN || what == WL_LINK_EVENT_FAILED ||
                         what == WL_LINK_EVENT_OVERFLOW;
        if (entry->kind == WL_EVENT_MARK)
            wl_write_left(&pen, HEADING_WIDTH, WL_ROLE_ACCENT, "segment");
        else if (entry->kind == WL_EVENT_WARNING)
            wl_write_left(&pen, HEADING_WIDTH, WL_ROLE_WARNING, "warning");
        else if (entry->kind == WL_EVENT_LOG && strcmp(entry->name, WL_LOG_COMMAND) == 0)
            wl_write_left(&pen, HEADING_WIDTH, WL_ROLE_FAINT, "command");
        else /* a log line has a name unless it is the board's */
            wl_write_left(&pen, HEADING_WIDTH, bad ? WL_ROLE_BAD : WL_ROLE_FAINT,
                          *entry->name != '\0' ? entry->name : "board");
        wl_write_wrapped(&pen, WL_ROLE_TEXT, entry->text);
    }
    scroll->limit = count - end + (more_above ? wl_max(first, 1) : 0);
    scroll->page = wl_max(1, wl_min(end - first - 1, first));
    wl_scroll_marks(area, more_above, end < count);
}
