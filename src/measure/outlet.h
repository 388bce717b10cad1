/* Events on their way from the measuring thread to the main one. */
#ifndef WIRELAG_MEASURE_OUTLET_H
#define WIRELAG_MEASURE_OUTLET_H

#include <stdatomic.h>

#include "wirelag/event.h"
#include "wirelag/ring.h"

#define WL_OUTLET_BYTES ((size_t)4 << 20)

struct wl_outlet {
    struct wl_ring *ring;
    atomic_uint_least64_t dropped;
};

/* Copies the event, or counts it as dropped. Bulk text and bytes give way long before samples. */
void wl_outlet_put(struct wl_outlet *outlet, const struct wl_event *event);

void wl_outlet_drain(struct wl_outlet *outlet, struct wl_sink sink);

#endif
