/* The chunks behind a growing array. */
#include "chunks.h"

#include <stdlib.h>

bool wl_chunks_grow(struct wl_chunks *array, size_t item_size)
{
    const size_t count = array->chunk_count;
    char **list = reallocarray(array->chunks, count + 1, sizeof *list);
    if (list == NULL)
        return false;
    array->chunks = list;
    array->chunks[count] = malloc(WL_CHUNK_ITEMS * item_size);
    if (array->chunks[count] == NULL)
        return false;
    array->chunk_count++;
    return true;
}

void wl_chunks_free(struct wl_chunks *array)
{
    for (size_t i = 0; i < array->chunk_count; i++)
        free(array->chunks[i]);
    free(array->chunks);
    *array = (struct wl_chunks){0};
}
