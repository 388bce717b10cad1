#include "priority.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>

/* Below the kernel's interrupt threads, at 50, which deliver the bytes. */
enum { FIFO_PRIORITY = 40 };

void wl_priority_sharpen_timers(void)
{
    prctl(PR_SET_TIMERSLACK, 1UL);
    prctl(PR_SET_NAME, "wirelag-measure");
}

int wl_priority_realtime(void)
{
    const struct sched_param param = {.sched_priority = FIFO_PRIORITY};
    return pthread_setschedparam(pthread_self(), SCHED_FIFO, &param);
}

/* All that the thread uses exists by now. Locking future memory too would make a long session fail
 * at the limit on locked memory. */
int wl_priority_lock_memory(void)
{
    return mlockall(MCL_CURRENT) == 0 ? 0 : errno;
}

int wl_priority_pin(int cpu)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET((size_t)cpu, &cpus);
    return pthread_setaffinity_np(pthread_self(), sizeof cpus, &cpus);
}
