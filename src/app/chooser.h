/* Asks which board to type into, when the command line does not say. */
#ifndef WIRELAG_APP_CHOOSER_H
#define WIRELAG_APP_CHOOSER_H

#include "console.h"

/* Offers the serial ports and the simulated board, and sets the choice in `args`. `*chosen` is
 * false if the user quit instead. */
enum wl_status wl_choose_target(struct wl_console *console, struct wl_args *args, bool *chosen,
                                struct wl_error *err);

#endif
