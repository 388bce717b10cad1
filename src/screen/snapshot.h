/* libtsm cannot copy its state, and hides much of it. So a snapshot is the output that rebuilds the
 * state, which is found out by trying things on the screen. */
#pragma once

#include <stdio.h>

#include "vt.h"

/* Writes output that brings back all but `vt->layout`, and leaves `vt` in need of it. */
void wl_snapshot_write(FILE *out, struct wl_vt *vt);
