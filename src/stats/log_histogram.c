/* The log histogram behind the live views of a large group. */
#include "wirelag/stats/log_histogram.h"

#include <math.h>
#include <stdlib.h>

static unsigned index_of(int64_t value)
{
    if (value < 2 * WL_LOG_BINS)
        return value < 0 ? 0 : (unsigned)value;
    const unsigned shift = 63U - (unsigned)__builtin_clzll((uint64_t)value) - WL_LOG_BITS;
    return shift * WL_LOG_BINS + (unsigned)(value >> shift);
}

static struct wl_log_bin bounds_of(unsigned index)
{
    const unsigned page = index / WL_LOG_BINS;
    const unsigned shift = page < 2 ? 0 : page - 1;
    const int64_t low = (int64_t)(index - shift * WL_LOG_BINS) << shift;
    return (struct wl_log_bin){.low = low, .high = low + ((INT64_C(1) << shift) - 1)};
}

bool wl_log_histogram_add(struct wl_log_histogram *histogram, int64_t value)
{
    const unsigned index = index_of(value);
    struct wl_log_page **page = &histogram->pages[index / WL_LOG_BINS];
    if (*page == NULL && (*page = calloc(1, sizeof **page)) == NULL)
        return false;
    (*page)->total++;
    (*page)->rows[index % WL_LOG_BINS / WL_LOG_ROW]++;
    (*page)->bins[index % WL_LOG_BINS]++;
    return true;
}

void wl_log_histogram_free(struct wl_log_histogram *histogram)
{
    for (size_t i = 0; i < WL_LOG_PAGES; i++) {
        free(histogram->pages[i]);
        histogram->pages[i] = NULL;
    }
}

struct wl_log_bin wl_log_histogram_find(const struct wl_log_histogram *histogram, uint64_t rank)
{
    uint64_t below = 0;
    for (unsigned at = 0; at < WL_LOG_PAGES; at++) {
        const struct wl_log_page *page = histogram->pages[at];
        if (page == NULL)
            continue;
        if (below + page->total <= rank) {
            below += page->total;
            continue;
        }
        unsigned bin = 0;
        for (; below + page->rows[bin / WL_LOG_ROW] <= rank; bin += WL_LOG_ROW)
            below += page->rows[bin / WL_LOG_ROW];
        for (; below + page->bins[bin] <= rank; bin++)
            below += page->bins[bin];
        struct wl_log_bin found = bounds_of(at * WL_LOG_BINS + bin);
        found.below = below;
        found.count = page->bins[bin];
        return found;
    }
    return (struct wl_log_bin){.below = below};
}

uint64_t wl_log_histogram_below(const struct wl_log_histogram *histogram, double edge)
{
    const int64_t value = (int64_t)ceil(fmin(fmax(edge, 0), 9e18));
    const unsigned index = index_of(value);
    uint64_t below = 0;
    for (unsigned at = 0; at < index / WL_LOG_BINS; at++)
        below += histogram->pages[at] != NULL ? histogram->pages[at]->total : 0;
    const struct wl_log_page *page = histogram->pages[index / WL_LOG_BINS];
    if (page == NULL)
        return below;
    const unsigned bin = index % WL_LOG_BINS;
    for (unsigned row = 0; row < bin / WL_LOG_ROW; row++)
        below += page->rows[row];
    for (unsigned at = bin - bin % WL_LOG_ROW; at < bin; at++)
        below += page->bins[at];
    const struct wl_log_bin bounds = bounds_of(index);
    const double share = (double)(value - bounds.low) / (double)(bounds.high - bounds.low + 1);
    return below + (uint64_t)llround(share * page->bins[bin]);
}
