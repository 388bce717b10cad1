/* Feeds a screen from the event stream. */
#include "board_screen.h"

#include <stdlib.h>

struct wl_screen *wl_board_screen_new(const char *size)
{
    char *end = NULL;
    const unsigned long columns = strtoul(size != NULL ? size : "", &end, 10);
    const unsigned long rows = *end == 'x' || *end == 'X' ? strtoul(end + 1, NULL, 10) : 0;
    if (columns < 2 || columns > WL_SCREEN_MAX_COLUMNS || rows < 1 || rows > WL_SCREEN_MAX_ROWS)
        return wl_screen_new(80, 24);
    return wl_screen_new((uint16_t)columns, (uint16_t)rows);
}

void wl_board_screen_add(struct wl_screen *screen, const struct wl_event *event)
{
    if (event->kind == WL_EVENT_RX)
        wl_screen_feed(screen, (const uint8_t *)event->value, event->value_len);
    else if (event->kind == WL_EVENT_LINK) /* an outage or a reset can cut a sequence in half */
        wl_screen_reset_parser(screen);
}
