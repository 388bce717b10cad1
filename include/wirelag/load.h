/* Reads a saved session for a command, with its warnings on stderr, and progress there too when
 * that is a terminal and the file is long. A path of "-" is standard input. All fail with
 * WL_ERR_FILE. */
#pragma once

#include "wirelag/session.h"

/* A reader with those warnings and that progress. */
struct wl_session_reader wl_load_reader(struct wl_sink sink, void (*restart)(void *context));

enum wl_status wl_load_stream(const char *path, struct wl_sink sink, void (*restart)(void *context),
                              struct wl_error *err);

enum wl_status wl_load_recording(const char *path, struct wl_recording **recording,
                                 struct wl_error *err);
