/* Reads a saved session for a command, with its warnings on stderr, and progress there too when
 * that is a terminal and the file is long. */
#ifndef WIRELAG_APP_LOAD_H
#define WIRELAG_APP_LOAD_H

#include "wirelag/model.h"

/* Passes every event to `sink`. A path of "-" is standard input. Fails with WL_ERR_FILE. */
enum wl_status wl_load_events(const char *path, struct wl_sink sink, struct wl_error *err);

/* The same into `model`; also fails if the model could not take it all. */
enum wl_status wl_load_model(const char *path, struct wl_model *model, struct wl_error *err);

#endif
