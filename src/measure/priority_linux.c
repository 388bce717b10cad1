#include "priority.h"

#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>

int wl_priority_system_ask(int cpu)
{
    prctl(PR_SET_TIMERSLACK, 1UL);
    prctl(PR_SET_NAME, "wirelag-measure");
    if (cpu < 0)
        return 0;
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET((size_t)cpu, &cpus);
    return pthread_setaffinity_np(pthread_self(), sizeof cpus, &cpus);
}
