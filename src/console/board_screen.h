/* The board's screen for the console, which is apart from the one that the measuring thread has. */
#ifndef WIRELAG_CONSOLE_BOARD_SCREEN_H
#define WIRELAG_CONSOLE_BOARD_SCREEN_H

#include "wirelag/event.h"
#include "wirelag/screen.h"

/* `size` is COLUMNSxROWS; anything else, NULL too, gives 80x24. NULL when out of memory. */
struct wl_screen *wl_board_screen_new(const char *size);

/* Takes any event. */
void wl_board_screen_add(struct wl_screen *screen, const struct wl_event *event);

#endif
