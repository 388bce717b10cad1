/* The regression gate on two boards that are measured on a made-up clock. */
#pragma once

#include "fault_trials.h"

/* The reasons for which --fail-if-slower with that limit fails; empty if it passes. */
struct wl_phrase gate_failures(struct planted_board baseline, struct planted_board candidate,
                               const char *limit);

/* The same build on another day: other pauses between its keys, and a host that is 0.1 ms slower.
 */
struct planted_board rerun_of(struct planted_board board);
