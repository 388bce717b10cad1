/* Events on their way from the measuring thread to the main one. */
#pragma once

#include <stdatomic.h>

#include "wirelag/base/ring.h"
#include "wirelag/model/event.h"

#define WL_RELAY_BYTES ((size_t)4 << 20)

struct wl_relay {
    struct wl_ring *ring;
    atomic_uint_least64_t dropped;
};

/* Copies the event, or counts it as dropped. Bulk text and bytes give way long before samples. */
void wl_relay_put(struct wl_relay *relay, const struct wl_event *event);

void wl_relay_drain(struct wl_relay *relay, struct wl_sink sink);
