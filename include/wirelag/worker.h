/* Threads other than the main one. */
#ifndef WIRELAG_WORKER_H
#define WIRELAG_WORKER_H

#include <pthread.h>

/* pthread_create, with every signal blocked but the thread's own faults. Signals are the main
 * thread's, whose wait they have to end, and a broken pipe or a size limit is then only an error.
 * Returns 0 or an errno. */
int wl_worker_start(pthread_t *thread, void *(*run)(void *context), void *context);

#endif
