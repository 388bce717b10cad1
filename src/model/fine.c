/* The fine histogram behind the live views of a large group. */
#include "wirelag/fine.h"

#include <math.h>
#include <stdlib.h>

static unsigned index_of(int64_t value)
{
    if (value < 2 * WL_FINE_BINS)
        return value < 0 ? 0 : (unsigned)value;
    const unsigned shift = 63U - (unsigned)__builtin_clzll((uint64_t)value) - WL_FINE_BITS;
    return shift * WL_FINE_BINS + (unsigned)(value >> shift);
}

static struct wl_fine_bin bounds_of(unsigned index)
{
    const unsigned page = index / WL_FINE_BINS;
    const unsigned shift = page < 2 ? 0 : page - 1;
    const int64_t low = (int64_t)(index - shift * WL_FINE_BINS) << shift;
    return (struct wl_fine_bin){.low = low, .high = low + ((INT64_C(1) << shift) - 1)};
}

bool wl_fine_add(struct wl_fine *fine, int64_t value)
{
    const unsigned index = index_of(value);
    struct wl_fine_page **page = &fine->pages[index / WL_FINE_BINS];
    if (*page == NULL && (*page = calloc(1, sizeof **page)) == NULL)
        return false;
    (*page)->total++;
    (*page)->rows[index % WL_FINE_BINS / WL_FINE_ROW]++;
    (*page)->bins[index % WL_FINE_BINS]++;
    return true;
}

void wl_fine_free(struct wl_fine *fine)
{
    for (size_t i = 0; i < WL_FINE_PAGES; i++) {
        free(fine->pages[i]);
        fine->pages[i] = NULL;
    }
}

struct wl_fine_bin wl_fine_find(const struct wl_fine *fine, uint64_t rank)
{
    uint64_t below = 0;
    for (unsigned at = 0; at < WL_FINE_PAGES; at++) {
        const struct wl_fine_page *page = fine->pages[at];
        if (page == NULL)
            continue;
        if (below + page->total <= rank) {
            below += page->total;
            continue;
        }
        unsigned bin = 0;
        for (; below + page->rows[bin / WL_FINE_ROW] <= rank; bin += WL_FINE_ROW)
            below += page->rows[bin / WL_FINE_ROW];
        for (; below + page->bins[bin] <= rank; bin++)
            below += page->bins[bin];
        struct wl_fine_bin found = bounds_of(at * WL_FINE_BINS + bin);
        found.below = below;
        found.count = page->bins[bin];
        return found;
    }
    return (struct wl_fine_bin){.below = below};
}

uint64_t wl_fine_below(const struct wl_fine *fine, double edge)
{
    const int64_t value = (int64_t)ceil(fmin(fmax(edge, 0), 9e18));
    const unsigned index = index_of(value);
    uint64_t below = 0;
    for (unsigned at = 0; at < index / WL_FINE_BINS; at++)
        below += fine->pages[at] != NULL ? fine->pages[at]->total : 0;
    const struct wl_fine_page *page = fine->pages[index / WL_FINE_BINS];
    if (page == NULL)
        return below;
    const unsigned bin = index % WL_FINE_BINS;
    for (unsigned row = 0; row < bin / WL_FINE_ROW; row++)
        below += page->rows[row];
    for (unsigned at = bin - bin % WL_FINE_ROW; at < bin; at++)
        below += page->bins[at];
    const struct wl_fine_bin bounds = bounds_of(index);
    const double share = (double)(value - bounds.low) / (double)(bounds.high - bounds.low + 1);
    return below + (uint64_t)llround(share * page->bins[bin]);
}
