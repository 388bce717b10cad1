/* A bounded queue of variable-sized records from one producer thread to one consumer thread.
 * Neither side waits, locks or allocates after wl_ring_new. */
#pragma once

#include <stddef.h>

struct wl_ring;

/* Touches all its memory, so that the producer meets no page fault. NULL when out of memory. */
struct wl_ring *wl_ring_new(size_t capacity_bytes);
void wl_ring_free(struct wl_ring *ring);

/* Producer: room for one record, aligned for any type, or NULL when full. Publish to send it. */
void *wl_ring_reserve(struct wl_ring *ring, size_t len);
void wl_ring_publish(struct wl_ring *ring);
size_t wl_ring_used_bytes(const struct wl_ring *ring);

/* Consumer: the oldest record, or NULL. It stays valid until released. */
const void *wl_ring_peek(struct wl_ring *ring);
void wl_ring_release(struct wl_ring *ring);
