/* The chunks behind a growing array. */
#include "chunks.h"

#include <stdlib.h>

bool wl_chunks_grow(struct wl_chunks *array, size_t item_size)
{
    const size_t count = array->chunk_count;
    const bool list_is_full = (count & (count - 1)) == 0;
    if (list_is_full) {
        char **list = realloc(array->chunks, (count == 0 ? 1 : 2 * count) * sizeof *list);
        if (list == NULL)
            return false;
        array->chunks = list;
    }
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
