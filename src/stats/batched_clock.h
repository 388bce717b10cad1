/* Finds a frame clock behind an adapter whose batches last a good part of a frame, as an FTDI's
 * 16 ms do. No single interval then shows how many frames it has. */
#pragma once

#include "evidence.h"

/* Only the period and its error are set; the period is 0 if there is none. */
struct wl_lattice wl_find_batched_clock(const struct wl_evidence *seen, double batch_ns,
                                        double chance);
