#include "priority.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#include "wirelag/base/phrase.h"

/* Below the kernel's interrupt threads, at 50, which deliver the bytes. */
enum { FIFO_PRIORITY = 40 };

static void warn_if_refused(struct wl_sink sink, int error, const char *topic, const char *what)
{
    const struct wl_phrase text =
        wl_phrase("%s was refused (%s); measuring without it", what, strerror(error));
    const struct wl_event event = wl_event_text(WL_EVENT_WARNING, 0, topic, text.text);
    if (error != 0)
        sink.emit(sink.context, &event);
}

void wl_priority_ask(int cpu, bool realtime, struct wl_sink sink)
{
    warn_if_refused(sink, wl_priority_system_ask(cpu), "cpu", "pinning to that --cpu");
    if (!realtime)
        return;
    const struct sched_param param = {.sched_priority = FIFO_PRIORITY};
    warn_if_refused(sink, pthread_setschedparam(pthread_self(), SCHED_FIFO, &param), "realtime",
                    "real-time priority, which needs CAP_SYS_NICE or an rtprio limit,");
    /* All that the thread uses exists by now. Locking future memory too would make a long session
     * fail at the limit on locked memory. */
    warn_if_refused(sink, mlockall(MCL_CURRENT) == 0 ? 0 : errno, "memlock",
                    "locking memory, which needs a higher memlock limit,");
}
