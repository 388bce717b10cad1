/* Ranks for percentiles and their intervals, and selection in linear time. */
#include "order.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "wirelag/base/rng.h"
#include "wirelag/stats/lattice.h"
#include "wirelag/stats/times.h"

#define TAIL 0.025 /* the chance that each end of an interval is allowed to miss */

/* The greatest k for which fewer than k successes in n trials has a chance of at most TAIL. */
static size_t safe_rank(size_t trials, double chance)
{
    const double n = (double)trials;
    const double negligible = n * chance - 7 * sqrt(n * chance * (1 - chance)) - 10;
    size_t successes = negligible > 0 ? (size_t)negligible : 0;
    const double k = (double)successes;
    double term = exp(wl_log_choices(n, k) + k * log(chance) + (n - k) * log1p(-chance));
    const double odds = chance / (1 - chance);
    double sum = term;
    while (sum <= TAIL && successes < trials) {
        term *= odds * (double)(trials - successes) / (double)(successes + 1);
        sum += term;
        successes++;
    }
    return successes;
}

struct wl_ranks wl_ranks_of(double fraction, size_t count, size_t independent)
{
    const double position = fraction * (double)(count - 1);
    struct wl_ranks ranks = {.below = (size_t)position, .weight = position - floor(position)};
    ranks.above = ranks.below + 1 < count ? ranks.below + 1 : ranks.below;
    const size_t from_bottom = independent > 0 ? safe_rank(independent, fraction) : 0;
    const size_t from_top = independent > 0 ? safe_rank(independent, 1 - fraction) : 0;
    ranks.bounded = from_bottom > 0 && from_top > 0;
    ranks.high = count - 1;
    if (from_bottom > 0)
        ranks.low = (size_t)((uint64_t)(from_bottom - 1) * count / independent);
    if (from_top > 0)
        ranks.high -= (size_t)((uint64_t)(from_top - 1) * count / independent);
    return ranks;
}

uint64_t wl_ranks_needed(double fraction)
{
    return (uint64_t)ceil(log(TAIL) / log(fmax(fraction, 1 - fraction)));
}

struct span {
    size_t from;
    size_t to; /* one past the last */
};

/* Moves the values below `limit` to the front, without a branch that depends on them. */
static size_t partition(int64_t *values, struct span span, int64_t limit)
{
    size_t split = span.from;
    for (size_t i = span.from; i < span.to; i++) {
        const int64_t value = values[i];
        values[i] = values[split];
        values[split] = value;
        split += value < limit;
    }
    return split;
}

static bool is_wanted(struct span span, const size_t *ranks, size_t rank_count)
{
    for (size_t i = 0; i < rank_count; i++)
        if (ranks[i] >= span.from && ranks[i] < span.to)
            return true;
    return false;
}

/* A quicksort that leaves alone any part with no wanted rank. */
void wl_select(int64_t *values, size_t count, const size_t *ranks, size_t rank_count)
{
    struct wl_rng rng = {count};
    struct span pending[66] = {{0, count}}; /* the smaller half goes first, so this is enough */
    for (size_t depth = 1; depth > 0;) {
        const struct span span = pending[--depth];
        if (span.to - span.from < 2 || !is_wanted(span, ranks, rank_count))
            continue;
        /* At random, so that no order of input is slow. */
        const int64_t pivot = values[span.from + wl_rng_next(&rng) % (span.to - span.from)];
        const size_t split = partition(values, span, pivot);
        if (split == span.from) { /* the pivot is the least value: set aside all its copies */
            if (pivot < INT64_MAX)
                pending[depth++] = (struct span){partition(values, span, pivot + 1), span.to};
            continue;
        }
        const struct span halves[2] = {{span.from, split}, {split, span.to}};
        const bool first_is_smaller = split - span.from < span.to - split;
        pending[depth++] = halves[first_is_smaller];
        pending[depth++] = halves[!first_is_smaller];
    }
}

double wl_quantile_of(const int64_t *values, size_t count, double fraction)
{
    assert(count > 0 && count <= WL_LATTICE_MAX);
    int64_t copy[WL_LATTICE_MAX];
    memcpy(copy, values, count * sizeof *copy);
    const struct wl_ranks ranks = wl_ranks_of(fraction, count, 0);
    wl_select(copy, count, (size_t[]){ranks.below, ranks.above}, 2);
    return (double)copy[ranks.below] * (1 - ranks.weight) +
           (double)copy[ranks.above] * ranks.weight;
}

double wl_spread_of(const int64_t *values, size_t count, double fraction)
{
    return wl_quantile_of(values, count, 1 - fraction) - wl_quantile_of(values, count, fraction);
}
