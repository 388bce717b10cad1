/* Intervals for percentiles under a frame clock. A key is as likely at any phase of the frame, so
 * its RTT modulo the period is even, whatever the work. Each key can therefore stand for the arc
 * around its own phase (post-stratification). What chance is left shows in how often neighbours in
 * phase fall on different sides of a percentile (the successive-difference variance). */
#include <math.h>
#include <stdlib.h>

#include "pacing.h"

#define Z_95 1.959964
#define LEAST_VARIANCE 0.4 /* keys squared, for a rare stall that has not been seen yet */
#define MARGIN 3           /* changes of side are so few that they may well understate it */
#define TAIL_MARGIN \
    1.4 /* a stall at any phase falls beyond a p95, but only half of them move a median */

enum { FEWEST_KEYS = 12 };

struct key {
    double phase; /* a share of the period */
    double ns;
    double before; /* the halves of its arc */
    double after;
    size_t place; /* in order of phase */
};

/* The share of all keys that take up to `ns`, and its standard error. */
struct point {
    double ns;
    double share;
    double error;
};

static int by_phase(const void *a, const void *b)
{
    const struct key *x = a, *y = b;
    return (x->phase > y->phase) - (x->phase < y->phase);
}

static int by_time(const void *a, const void *b)
{
    const struct key *x = a, *y = b;
    return x->ns != y->ns ? (x->ns > y->ns) - (x->ns < y->ns) : by_phase(a, b);
}

static void trace(struct key *keys, size_t count, double unevenness, struct point *curve)
{
    double arcs[WL_LATTICE_MAX];
    bool below[WL_LATTICE_MAX] = {0};
    qsort(keys, count, sizeof *keys, by_phase);
    for (size_t i = 0; i < count; i++) {
        struct key *next = &keys[(i + 1) % count];
        keys[i].after = next->before = (next->phase - keys[i].phase + (next == keys)) / 2;
        keys[i].place = i;
    }
    for (size_t i = 0; i < count; i++)
        arcs[i] = keys[i].before + keys[i].after;
    qsort(keys, count, sizeof *keys, by_time);
    const double least =
        (LEAST_VARIANCE + (double)count * unevenness / 5) / (double)(count * count);
    double share = 0, sum = 0;
    int changes = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t place = keys[i].place;
        const size_t neighbours[] = {(place + 1) % count, (place + count - 1) % count};
        below[place] = true;
        for (size_t side = 0; side < 2; side++) {
            const int change = below[neighbours[side]] ? -1 : 1;
            changes += change;
            sum += change * (pow(arcs[place], 2) + pow(arcs[neighbours[side]], 2)) / 4;
        }
        /* Two changes come of the band's shape, and only their place within an arc is chance. */
        const double variance =
            changes > 0 ? fmax(sum, 0) / changes * (1.0 / 3 + MARGIN * (changes - 2)) : 0;
        curve[i] = (struct point){keys[i].ns, share + keys[i].before, sqrt(variance + least)};
        share += arcs[place];
    }
}

/* Where the curve, moved by so many errors, meets `fraction`: first if it is moved up, and last if
 * down. NAN if that is beyond the keys. */
static double crossing_ns(const struct point *curve, size_t count, double fraction, double errors)
{
    double found_ns = NAN;
    for (size_t i = 0; i < count; i++) {
        const double short_by = fraction - curve[i].share - errors * curve[i].error;
        if (short_by <= 0 && errors > 0)
            break;
        if (short_by > 0 && i + 1 == count)
            return NAN;
        if (short_by > 0) {
            const double over_by = curve[i + 1].share + errors * curve[i + 1].error - fraction;
            found_ns = curve[i].ns +
                       (curve[i + 1].ns - curve[i].ns) * short_by / (short_by + fmax(over_by, 0));
        }
    }
    return found_ns;
}

static void narrow(struct wl_quantile *quantile, const struct point *curve, size_t count,
                   double fraction, const struct wl_pacing *pacing)
{
    /* A wrong period stretches the band about its middle. */
    const double stretch_ns = (fraction - 0.5) * (pacing->high_ns - pacing->period_ns);
    const double errors = Z_95 * (fraction > 0.5 ? TAIL_MARGIN : 1);
    const double low_ns = crossing_ns(curve, count, fraction, errors) - stretch_ns;
    const double high_ns = crossing_ns(curve, count, fraction, -errors) + stretch_ns;
    if (quantile->bounded && high_ns - low_ns < quantile->high_ns - quantile->low_ns)
        *quantile = (struct wl_quantile){quantile->ns, true, low_ns, high_ns,
                                         crossing_ns(curve, count, fraction, 0) - quantile->ns};
}

void wl_narrow_by_phase(const struct wl_picks *picks, struct wl_summary *summary)
{
    const struct wl_pacing *pacing = &summary->pacing;
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT && wl_pacing_has_phase(pacing);
         figure++) {
        struct key keys[WL_LATTICE_MAX];
        struct point curve[WL_LATTICE_MAX];
        size_t count = 0;
        for (size_t i = 0; i < picks->count; i++) {
            keys[count] = (struct key){
                fmod((double)picks->figures_ns[WL_FIGURE_RTT][i] / pacing->period_ns, 1),
                .ns = (double)picks->figures_ns[figure][i]};
            count += picks->figures_ns[figure][i] != WL_NO_TIME;
        }
        if (count < FEWEST_KEYS)
            continue;
        trace(keys, count, pacing->unevenness, curve);
        narrow(&summary->figures[figure].median, curve, count, 0.5, pacing);
        narrow(&summary->figures[figure].p95, curve, count, 0.95, pacing);
    }
}
