/* run --like: a saved session's settings, keys and timing, to be sent to a board again. */
#ifndef WIRELAG_RERUN_H
#define WIRELAG_RERUN_H

#include "wirelag/headless.h"

struct wl_rerun;

/* Gives `args` the file's settings wherever the command line is silent. The file never picks the
 * target, a profile file or a command to run. Fails with WL_ERR_FILE or WL_ERR_USAGE. */
enum wl_status wl_rerun_load(const char *path, struct wl_args *args, struct wl_rerun **rerun,
                             struct wl_error *err);

/* Sends its blocks in turn, with the knobs as they stood for each. */
enum wl_status wl_rerun_play(const struct wl_rerun *rerun, struct wl_headless *headless,
                             struct wl_error *err);

/* The blocks point into it, so free it after the run has stopped. Accepts NULL. */
void wl_rerun_free(struct wl_rerun *rerun);

#endif
