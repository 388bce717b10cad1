/* The folder that the console saves its sessions in: $XDG_STATE_HOME/wirelag, or else
 * ~/.local/state/wirelag. Files there with names of another form are left alone. */
#pragma once

#include <limits.h>

#include "wirelag/base/error.h"

#define WL_STORE_SESSIONS_MAX 50
#define WL_STORE_BYTES_MAX 500000000

/* Makes the folder and a new file in it, both for their owner alone. Returns a descriptor that
 * reads and appends, and keeps the file from being pruned while it is open; or -1, with `err`. */
int wl_store_create(char path[static PATH_MAX], struct wl_error *err);

/* Removes the oldest sessions until the rest are within both limits. The newest always stays. */
void wl_store_prune(void);

/* The session that was started last. Fails with WL_ERR_FILE if there is none. */
enum wl_status wl_store_newest(char path[static PATH_MAX], struct wl_error *err);

/* Gives the path of each session, newest first. */
void wl_store_each(void (*take)(void *context, const char *path), void *context);
