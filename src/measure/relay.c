#include "relay.h"

#include <string.h>

/* The event's strings point into `text`. */
struct record {
    struct wl_event event;
    char text[];
};

static char *copy_text(char *out, const char **text, size_t len)
{
    memcpy(out, *text, len);
    out[len] = '\0';
    *text = out;
    return out + len + 1;
}

void wl_relay_put(struct wl_relay *relay, const struct wl_event *event)
{
    const bool drawing = event->kind == WL_EVENT_DRAWN && event->drawn.kind == WL_DRAWN_BYTES;
    const bool bulk = drawing || event->kind == WL_EVENT_RX || event->kind == WL_EVENT_TX ||
                      event->kind == WL_EVENT_LOG;
    const size_t segment_len = strlen(event->segment);
    const size_t name_len = strlen(event->name);
    struct record *record = NULL;
    if (!bulk || wl_ring_used_bytes(relay->ring) < WL_RELAY_BYTES / 2)
        record = wl_ring_reserve(relay->ring,
                                 sizeof *record + segment_len + name_len + event->value_len + 3);
    if (record == NULL) {
        /* The timing sees for itself what it has missed, and leaves those keys out. */
        atomic_fetch_add_explicit(&relay->dropped, drawing ? 0 : 1, memory_order_relaxed);
        return;
    }
    record->event = *event;
    char *next = copy_text(record->text, &record->event.segment, segment_len);
    next = copy_text(next, &record->event.name, name_len);
    copy_text(next, &record->event.value, event->value_len);
    wl_ring_publish(relay->ring);
}

void wl_relay_drain(struct wl_relay *relay, struct wl_sink sink)
{
    /* No more than the ring can hold, so that a flood cannot keep the caller here. */
    const struct record *record = NULL;
    for (size_t left = WL_RELAY_BYTES / sizeof *record;
         left > 0 && (record = wl_ring_peek(relay->ring)) != NULL; left--) {
        sink.emit(sink.context, &record->event);
        wl_ring_release(relay->ring);
    }
}
