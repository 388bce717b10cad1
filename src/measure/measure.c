/* The main thread's side of the measuring thread: starting it, orders, events and stopping. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "thread.h"
#include "wirelag/worker.h"

enum { ORDER_RING_BYTES = 64 * 1024 };

static int start_thread(struct wl_measure *measure)
{
    const int error = wl_worker_start(&measure->thread, wl_thread_run, measure);
    measure->started = error == 0;
    return error;
}

enum wl_status wl_measure_start(const struct wl_measure_config *config, struct wl_link *link,
                                struct wl_measure **started, struct wl_error *err)
{
    struct wl_measure *measure = calloc(1, sizeof *measure);
    if (measure == NULL)
        return wl_fail(err, WL_ERR_LINK, "out of memory");
    measure->config = *config;
    measure->link = link;
    measure->wake_pipe[0] = measure->wake_pipe[1] = -1;
    measure->relay.ring = wl_ring_new(WL_RELAY_BYTES);
    measure->orders = wl_ring_new(ORDER_RING_BYTES);
    measure->probe = wl_probe_new(&measure->config, wl_thread_io(measure));
    int error = ENOMEM;
    if (measure->relay.ring != NULL && measure->orders != NULL && measure->probe != NULL)
        error =
            pipe2(measure->wake_pipe, O_CLOEXEC | O_NONBLOCK) == 0 ? start_thread(measure) : errno;
    if (!measure->started) {
        wl_measure_free(measure);
        return wl_fail(err, WL_ERR_LINK, "cannot start measuring: %s", strerror(error));
    }
    *started = measure;
    return WL_OK;
}

/* One byte is in the pipe, or about to be, exactly while `woken` is set. */
static void wake(struct wl_measure *measure)
{
    if (!atomic_exchange(&measure->woken, true) && write(measure->wake_pipe[1], "", 1) != 1)
        atomic_store(&measure->woken, false);
}

bool wl_measure_order(struct wl_measure *measure, const struct wl_order *order)
{
    struct wl_order *slot = wl_ring_reserve(measure->orders, sizeof *order);
    if (slot == NULL)
        return false;
    *slot = *order;
    wl_ring_publish(measure->orders);
    wake(measure);
    return true;
}

struct wl_gauges wl_measure_drain(struct wl_measure *measure, struct wl_sink sink)
{
    const struct wl_gauges gauges = wl_thread_gauges(measure);
    wl_relay_drain(&measure->relay, sink);
    return gauges;
}

uint64_t wl_measure_dropped(const struct wl_measure *measure)
{
    return atomic_load_explicit(&measure->relay.dropped, memory_order_relaxed);
}

void wl_measure_stop(struct wl_measure *measure, bool at_once)
{
    atomic_store(&measure->stop, at_once ? WL_STOP_AT_ONCE : WL_STOP_TIDILY);
    wake(measure);
}

void wl_measure_free(struct wl_measure *measure)
{
    if (measure == NULL)
        return;
    if (measure->started) {
        wl_measure_stop(measure, true);
        pthread_join(measure->thread, NULL);
    }
    for (size_t i = 0; i < WL_COUNT(measure->wake_pipe); i++)
        if (measure->wake_pipe[i] >= 0)
            close(measure->wake_pipe[i]);
    wl_probe_free(measure->probe);
    wl_ring_free(measure->orders);
    wl_ring_free(measure->relay.ring);
    free(measure);
}
