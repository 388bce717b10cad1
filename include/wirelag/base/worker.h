/* Threads other than the main one. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* pthread_create, with every signal blocked but the thread's own faults. Signals are the main
 * thread's, whose wait they have to end, and a broken pipe or a size limit is then only an error.
 * Returns 0 or an errno. */
int wl_worker_start(pthread_t *thread, void *(*run)(void *context), void *context);

/* The deadline is on wl_now_ns's clock. False once it has passed. */
bool wl_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline_ns);
