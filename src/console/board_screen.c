/* Feeds a screen from the event stream. */
#include "board_screen.h"

struct wl_screen *wl_board_screen_new(const char *size)
{
    uint16_t columns = 80;
    uint16_t rows = 24;
    if (size != NULL)
        wl_screen_parse_size(size, &columns, &rows);
    return wl_screen_new(columns, rows);
}

void wl_board_screen_add(struct wl_screen *screen, const struct wl_event *event)
{
    if (event->kind == WL_EVENT_RX)
        wl_screen_feed(screen, (const uint8_t *)event->value, event->value_len);
    else if (event->kind == WL_EVENT_LINK) /* an outage or a reset can cut a sequence in half */
        wl_screen_recover(screen, false);
}
