/* The probe with the timing behind it, as the measuring thread and its ring join them. */
#pragma once

#include "wirelag/probe/probe.h"

struct timed_probe {
    struct wl_probe *probe;
    struct wl_timing *timing;
    struct wl_probe_io io;
};

/* `io` gets the timing's events. `timed` must stay where it is until it is closed. */
struct wl_probe *timed_probe_open(struct timed_probe *timed, const struct wl_probe_config *config,
                                  struct wl_probe_io io);

/* Takes a zeroed one too. */
void timed_probe_close(struct timed_probe *timed);
