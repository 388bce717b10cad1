/* What the kinds of link have in common: their first fields, and the use of their descriptor. */
#pragma once

#include "wirelag/link/link.h"

/* Waits for `events` on the link; with none it waits only for the rest. False at the deadline. */
bool wl_link_poll(struct wl_link *link, short events, int wake_fd, int64_t deadline_ns);

/* Like wl_link_read and wl_link_write on a terminal, but the caller sets `down_reason`. */
ssize_t wl_terminal_link_read(struct wl_link *link, uint8_t *bytes, size_t size);
ssize_t wl_terminal_link_write(struct wl_link *link, const uint8_t *bytes, size_t len);

/* Sets `down_reason` to the link's device and then `what`. Returns WL_LINK_DOWN. */
ssize_t wl_link_down(struct wl_link *link, const char *what);
