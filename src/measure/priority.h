/* What the calling thread asks of the scheduler. */
#pragma once

#include "wirelag/model/event.h"

/* Asks that timed waits end on time, for `cpu` unless it is -1, and with `realtime` for that
 * priority and locked memory. Emits a warning for each refusal. */
void wl_priority_ask(int cpu, bool realtime, struct wl_sink sink);

/* The part of that which differs between systems. Returns 0, or why `cpu` was refused. */
int wl_priority_system_ask(int cpu);
