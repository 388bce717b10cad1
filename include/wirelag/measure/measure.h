/* The measuring thread. It owns the link, and meets the thread that started it only at two rings,
 * commands in and events out, and an atomic status word. While the link is up it never allocates,
 * locks, prints or touches a file. */
#pragma once

#include "wirelag/probe/probe.h"

struct wl_measure;

/* Starts the thread, which sends nothing before its first command. It uses the link until it is
 * joined. Fails with WL_ERR_LINK. */
enum wl_status wl_measure_start(const struct wl_probe_config *config, struct wl_link *link,
                                struct wl_measure **started, struct wl_error *err);

/* False if too many commands are waiting. */
bool wl_measure_command(struct wl_measure *measure, const struct wl_probe_command *command);

/* Delivers the waiting events, then returns a status that is no newer than those events. */
struct wl_probe_status wl_measure_drain(struct wl_measure *measure, struct wl_sink sink);

/* Events that found the ring full. */
uint64_t wl_measure_dropped(const struct wl_measure *measure);

/* Asks it to stop, after tidying the editor unless `at_once`. Drain until the phase says so. */
void wl_measure_stop(struct wl_measure *measure, bool at_once);

/* Stops at once if it has not stopped, joins and frees. Accepts NULL. */
void wl_measure_free(struct wl_measure *measure);
