/* Finds a terminal device and makes sure that it is free, with a message for each way to fail. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "wirelag/link.h"

struct wl_device {
    char path[PATH_MAX]; /* with no symlink in it */
    char name[256];      /* for messages: the path as given, and where it leads */
    struct stat node;
    bool is_pty;
};

/* Opens nothing. */
enum wl_status wl_device_find(const char *path, struct wl_device *device, struct wl_error *err);

/* Opens it, non-blocking and with a flock. Changes no setting. Close it even after a failure. */
enum wl_status wl_device_claim(const struct wl_device *device, int *opened, struct wl_error *err);

/* Explains the error number of a failed open or flock. Returns WL_ERR_LINK. */
enum wl_status wl_device_refused(const struct wl_device *device, int error, struct wl_error *err);
