/* What the calling thread asks of the scheduler. */
#pragma once

#include "wirelag/model/event.h"

/* Asks that timed waits end on time, for `cpu` unless it is -1, and with `realtime` for that
 * priority and locked memory. Emits a warning for each refusal. */
void wl_priority_ask(int cpu, bool realtime, struct wl_sink sink);
