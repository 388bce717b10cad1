/* Knowing a board again after it went away. Names are handed out afresh, and typing into whatever
 * took the old one could do harm. */
#pragma once

#include "claim.h"
#include "wirelag/ports.h"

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
