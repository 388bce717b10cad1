/* A timer keeps its phase over many keys. Under a sleep each frame shifts it, which shows twice: as
 * a shift for each key, and as drift, where the phase makes a random walk. */
#pragma once

#include "evidence.h"

/* WL_PACING_UNKNOWN if the keys cannot tell. For a timer it improves the lattice's period. */
enum wl_pacing_kind wl_timer_or_sleep(const struct wl_evidence *seen, struct wl_lattice *lattice);
