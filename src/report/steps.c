/* Where a series of noisy estimates steps from one level to another. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "words.h"

#define LEAST_STEP 0.05
#define FALSE_ALARMS 0.01 /* the share of level series in which a step may be found */
#define MEDIAN_JUMP 0.954 /* between two normal values, in standard deviations */
#define SCATTER_FROM 6    /* estimates; with fewer, the steps themselves would pass for scatter */

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* An interval covers chance within a run. Runs of one build can differ by more than that. */
static void allow_for_scatter(struct wl_level *levels, size_t count)
{
    double jumps[WL_BUILDS_MAX];
    for (size_t i = 0; i + 1 < count; i++)
        jumps[i] = fabs(levels[i + 1].mean - levels[i].mean);
    qsort(jumps, count - 1, sizeof *jumps, by_value);
    const double deviation = jumps[(count - 2) / 2] / MEDIAN_JUMP;
    for (size_t i = 0; i < count; i++)
        levels[i].variance = fmax(levels[i].variance, deviation * deviation);
}

/* 1 or more if the step to the next level stands. */
static double strength(const struct wl_level *level, double z)
{
    const double step = fabs(level[1].mean - level->mean);
    const double least = fmax(z * sqrt(level->variance + level[1].variance),
                              LEAST_STEP * fmin(level->mean, level[1].mean));
    return step > 0 ? step / fmax(least, 1e-9) : 0;
}

size_t wl_join_levels(struct wl_level *levels, size_t count)
{
    if (count >= SCATTER_FROM)
        allow_for_scatter(levels, count);
    /* A normal value is beyond z less often than exp(-z * z / 2). */
    const double z = sqrt(2 * log((double)count / FALSE_ALARMS));
    for (; count > 1; count--) {
        struct wl_level *weakest = levels;
        for (size_t i = 1; i + 1 < count; i++)
            weakest = strength(&levels[i], z) < strength(weakest, z) ? &levels[i] : weakest;
        if (strength(weakest, z) >= 1)
            break;
        const struct wl_level next = weakest[1];
        weakest->count += next.count;
        const double share = (double)next.count / (double)weakest->count;
        weakest->mean += share * (next.mean - weakest->mean);
        weakest->variance = pow(1 - share, 2) * weakest->variance + pow(share, 2) * next.variance;
        memmove(weakest + 1, weakest + 2, (size_t)(levels + count - weakest - 2) * sizeof *levels);
    }
    return count;
}
