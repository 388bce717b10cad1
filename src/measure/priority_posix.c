#include "priority.h"

#include <errno.h>

/* POSIX has no timer slack to lower, and no way to choose a processor. */
int wl_priority_system_ask(int cpu)
{
    return cpu >= 0 ? ENOTSUP : 0;
}
