/* The board's settings, as its own command line reaches them. */
#pragma once

#include "wirelag/sim.h"

/* Carries out a line such as "cap 60". `reply` is left empty if it worked. */
void wl_sim_command(struct wl_sim_config *config, const char *line, char *reply, size_t size);
