/* What the kinds of link have in common: their first fields, and the use of their descriptor. */
#pragma once

#include "wirelag/base/clock.h"
#include "wirelag/link/link.h"

/* Of the pulse that resets a board: how long DTR is on before it, and how long it lasts. */
#define WL_RESET_EDGE_NS (5 * WL_MS)
#define WL_RESET_HOLD_NS (100 * WL_MS)

/* Waits for `events` on the link; with none it waits only for the rest. False at the deadline. */
bool wl_link_poll(struct wl_link *link, short events, int wake_fd, int64_t deadline_ns);

/* Like wl_link_read and wl_link_write on a terminal, but the caller sets `down_reason`. */
ssize_t wl_terminal_link_read(struct wl_link *link, uint8_t *bytes, size_t size);
ssize_t wl_terminal_link_write(struct wl_link *link, const uint8_t *bytes, size_t len);

/* Sets `down_reason` to the link's device and then `what`. Returns WL_LINK_DOWN. */
ssize_t wl_link_down(struct wl_link *link, const char *what);

/* Whether a port that was asked for one rate may run at the other. Any will do for 0. */
bool wl_baud_will_do(uint32_t asked, uint32_t actual);

/* How long an adapter may still be sending when its driver says that all was sent. */
int64_t wl_adapter_drain_ns(const struct wl_line *line);

/* Fails with WL_ERR_USAGE if the pins to set contradict the line. */
enum wl_status wl_check_pins(const struct wl_link_config *config, struct wl_error *err);
