#include "wirelag/base/ring.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A record is a header, which holds its whole size, then its payload. One that would cross the end
 * of the buffer starts at the beginning instead, after a header of size WRAP. */
enum { HEADER_BYTES = alignof(max_align_t), CACHE_LINE_BYTES = 64, WRAP = 0 };

struct wl_ring {
    size_t capacity;
    alignas(CACHE_LINE_BYTES) _Atomic uint64_t written;
    uint64_t reserved;
    alignas(CACHE_LINE_BYTES) _Atomic uint64_t consumed;
    uint64_t peeked;
    alignas(CACHE_LINE_BYTES) uint8_t bytes[];
};

static size_t round_up(size_t len, size_t unit)
{
    return (len + unit - 1) / unit * unit;
}

struct wl_ring *wl_ring_new(size_t capacity_bytes)
{
    const size_t capacity = round_up(capacity_bytes, HEADER_BYTES);
    const size_t size = sizeof(struct wl_ring) + round_up(capacity, CACHE_LINE_BYTES);
    struct wl_ring *ring = aligned_alloc(CACHE_LINE_BYTES, size);
    if (ring == NULL)
        return NULL;
    /* Not zero, which the compiler could turn into a calloc that touches nothing. */
    memset(ring->bytes, 0xff, capacity);
    *ring = (struct wl_ring){.capacity = capacity};
    return ring;
}

void wl_ring_free(struct wl_ring *ring)
{
    free(ring);
}

static size_t *header_at(struct wl_ring *ring, uint64_t position)
{
    return (void *)(ring->bytes + position % ring->capacity);
}

void *wl_ring_reserve(struct wl_ring *ring, size_t len)
{
    uint64_t position = atomic_load_explicit(&ring->written, memory_order_relaxed);
    const size_t size = HEADER_BYTES + round_up(len, HEADER_BYTES);
    const size_t to_end = ring->capacity - (size_t)(position % ring->capacity);
    const size_t skipped = size > to_end ? to_end : 0;
    if (skipped + size > ring->capacity - wl_ring_used_bytes(ring))
        return NULL;
    if (skipped > 0)
        *header_at(ring, position) = WRAP;
    position += skipped;
    *header_at(ring, position) = size;
    ring->reserved = position + size;
    return (uint8_t *)header_at(ring, position) + HEADER_BYTES;
}

void wl_ring_publish(struct wl_ring *ring)
{
    atomic_store_explicit(&ring->written, ring->reserved, memory_order_release);
}

size_t wl_ring_used_bytes(const struct wl_ring *ring)
{
    return (size_t)(atomic_load_explicit(&ring->written, memory_order_relaxed) -
                    atomic_load_explicit(&ring->consumed, memory_order_acquire));
}

const void *wl_ring_peek(struct wl_ring *ring)
{
    uint64_t position = atomic_load_explicit(&ring->consumed, memory_order_relaxed);
    if (position == atomic_load_explicit(&ring->written, memory_order_acquire))
        return NULL;
    if (*header_at(ring, position) == WRAP)
        position += ring->capacity - position % ring->capacity;
    ring->peeked = position + *header_at(ring, position);
    return (const uint8_t *)header_at(ring, position) + HEADER_BYTES;
}

void wl_ring_release(struct wl_ring *ring)
{
    atomic_store_explicit(&ring->consumed, ring->peeked, memory_order_release);
}
