/* Finds a terminal device and makes sure that it is free, with a message for each way to fail. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "wirelag/link.h"
#include "wirelag/ports.h"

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

/* Knowing a board again after it went away. Names are handed out afresh, and typing into whatever
 * took the old one could do harm. */
struct wl_identity {
    struct wl_port port;
    bool has_twin; /* another USB adapter differs from it only in its socket */
    bool is_pty;
    int64_t node_ns;  /* when the device file was made */
    int64_t links_ns; /* when the newest symlink to it was, or WL_NO_TIME if there is none */
};

/* `path` is what the user gave, and `device` where it led. */
void wl_identity_take(struct wl_identity *identity, const char *path,
                      const struct wl_device *device);

/* Looks for the board at `path`, and then among the USB adapters. Opens nothing. */
enum wl_status wl_identity_find(const struct wl_identity *identity, const char *path,
                                struct wl_device *device, struct wl_error *err);
