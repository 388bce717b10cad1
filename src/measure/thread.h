/* What the measuring thread shares with the calls that the main thread makes on it. */
#ifndef WIRELAG_MEASURE_THREAD_H
#define WIRELAG_MEASURE_THREAD_H

#include <pthread.h>

#include "intake.h"
#include "probe.h"
#include "relay.h"
#include "vigil.h"

enum wl_stop { WL_STOP_NOT, WL_STOP_TIDILY, WL_STOP_AT_ONCE };

struct wl_measure {
    struct wl_measure_config config;
    struct wl_link *link;
    struct wl_probe *probe;
    pthread_t thread;
    bool started;
    int wake_pipe[2];

    struct wl_relay relay;
    struct wl_ring *orders;
    atomic_bool woken;
    atomic_int stop;
    atomic_uint_least64_t gauges;

    /* The thread's own. */
    bool link_open;
    bool write_failed;
    bool gave_up;
    int64_t give_up_ns; /* on a link that is down; 0 before the first try */
    int64_t stop_by_ns; /* 0 until it is asked to stop */
    uint64_t waits;     /* that ran to their deadline */
    uint64_t late_waits;
    int64_t latest_ns;
    int64_t counters_ns;
    struct wl_link_counters counters;
    struct wl_vigil vigil;
    uint8_t bytes[WL_READ_MAX_BYTES];
};

struct wl_probe_io wl_thread_io(struct wl_measure *measure);
void *wl_thread_run(void *context);

/* Any thread may ask. */
struct wl_gauges wl_thread_gauges(const struct wl_measure *measure);

#endif
