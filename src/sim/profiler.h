/* One run of the SPARK profiler, as the messages that the board prints. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define WL_SIM_PROFILER_MESSAGES 13

/* When a message is due, counted from the board's start. */
int64_t wl_sim_profiler_due_ns(size_t message);

/* Writes a message and returns its length. 2 KiB holds the longest. */
size_t wl_sim_profiler_message(uint32_t seed, size_t message, char *out, size_t size);
