/* A rig behind the console. */
#ifndef WIRELAG_APP_LIVE_H
#define WIRELAG_APP_LIVE_H

#include "console.h"

/* wl_target_options without --port, --exec and --tcp. */
extern const struct wl_option_group wl_demo_target_options;

/* Measures the target that `args` names until the user quits, and then prints the summary. With a
 * NULL console, it measures one block instead. */
enum wl_status wl_live_run(struct wl_console *console, const struct wl_args *args,
                           struct wl_error *err);

#endif
