/* An array that grows a chunk at a time, so that nothing is moved and little is spare. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define WL_CHUNK_ITEMS 1024

/* Start it at zero, and give every call the same item size. `count` may be lowered. */
struct wl_chunks {
    char **chunks;
    size_t chunk_count;
    size_t count;
};

bool wl_chunks_grow(struct wl_chunks *array, size_t item_size);
void wl_chunks_free(struct wl_chunks *array);

static inline void *wl_chunks_at(const struct wl_chunks *array, size_t item_size, size_t index)
{
    return array->chunks[index / WL_CHUNK_ITEMS] + index % WL_CHUNK_ITEMS * item_size;
}

/* A new last item, not cleared. NULL when out of memory. */
static inline void *wl_chunks_append(struct wl_chunks *array, size_t item_size)
{
    if (array->count == array->chunk_count * WL_CHUNK_ITEMS && !wl_chunks_grow(array, item_size))
        return NULL;
    return wl_chunks_at(array, item_size, array->count++);
}
