/* run --like: a saved session's settings, keys and timing, to be sent to a board again. */
#ifndef WIRELAG_APP_LIKE_H
#define WIRELAG_APP_LIKE_H

#include "headless.h"

struct wl_like;

/* Gives `args` the file's settings wherever the command line is silent. The file never picks the
 * target, a profile file or a command to run. Fails with WL_ERR_FILE or WL_ERR_USAGE. */
enum wl_status wl_like_load(const char *path, struct wl_args *args, struct wl_like **like,
                            struct wl_error *err);

/* Sends its blocks in turn, with the knobs as they stood for each. */
enum wl_status wl_like_play(const struct wl_like *like, struct wl_headless *run,
                            struct wl_error *err);

/* The blocks point into it, so free it after the rig has stopped. Accepts NULL. */
void wl_like_free(struct wl_like *like);

#endif
