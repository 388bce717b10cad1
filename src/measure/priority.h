/* What the calling thread asks of the scheduler. */
#ifndef WIRELAG_MEASURE_PRIORITY_H
#define WIRELAG_MEASURE_PRIORITY_H

#include <stdbool.h>

/* Asks that timed waits end on time. Needs no privilege. */
void wl_priority_sharpen_timers(void);

/* Each returns 0, or the errno of the refusal. */
int wl_priority_realtime(void);
int wl_priority_lock_memory(void);
int wl_priority_pin(int cpu);

#endif
