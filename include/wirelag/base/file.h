/* Output files: telling whether two are one, and replacing one whole or not at all. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Whether both exist and are one file or pipe, not a device such as /dev/null. Takes NULL. */
bool wl_same_file(const char *path, const char *other);

/* Whether standard output or standard error is redirected to it. */
bool wl_is_standard_stream(const char *path);

struct wl_replacement {
    char target[PATH_MAX];     /* with no symbolic link in it */
    char draft[PATH_MAX + 32]; /* empty once it is committed or discarded */
};

/* Makes a file beside `path` to take its place, with its permissions if it exists. Returns the
 * descriptor, or -1 with errno set. */
int wl_replacement_open(struct wl_replacement *replacement, const char *path);

/* The caller has synchronised the draft. False with errno set, and the draft is then discarded. */
bool wl_replacement_commit(struct wl_replacement *replacement);
void wl_replacement_discard(struct wl_replacement *replacement);
