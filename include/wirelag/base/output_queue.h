/* Output to a terminal that may be stopped, or a pipe that nobody reads, by way of a thread that
 * does the waiting. The program has one such queue, and only the main thread calls these. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts copying to `target_fd`, unless the queue is already open. False if it cannot. */
bool wl_output_queue_open(int target_fd);

/* The non-blocking pipe to write to, which holds 64 KiB; -1 while the queue is closed. */
int wl_output_queue_fd(void);

/* About how many bytes the target has not taken; 0 only if there are none. */
size_t wl_output_queue_backlog(void);

/* Waits for there to be no backlog. False at the deadline, which may be WL_NEVER. */
bool wl_output_queue_drain(int64_t deadline_ns);

/* The same, and if that succeeds the queue is closed. */
void wl_output_queue_close(int64_t deadline_ns);
