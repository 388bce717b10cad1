#include "pace/frame_lock.h"

#include <complex.h>
#include <math.h>
#include <string.h>

#define CHANCE_OF_A_FALSE_LOCK 0.02 /* which spreads the keys no worse than chance does */

/* The best of a few random times is nearly the best of all, and falls into no rhythm that a board
 * with, say, a slow key in every four could keep step with. */
enum { CANDIDATES = 24 };
enum { SEARCH_EVERY = 8 }; /* keys, once there are enough */

static double complex phase_of(const struct wl_frame_lock *lock, double rtt_ns)
{
    return cexp(2 * M_PI * I * rtt_ns / lock->lattice.period_ns);
}

static void add_harmonics(double complex sums[WL_LOCK_HARMONICS], double complex phase)
{
    double complex harmonic = 1;
    for (size_t i = 0; i < WL_LOCK_HARMONICS; i++)
        sums[i] += harmonic *= phase;
}

/* Keys count where they fell, not where they were aimed, so later ones make up for those that were
 * sent before the lock, or after erasing had moved a sleep's phase. */
static void sum_phases(struct wl_frame_lock *lock)
{
    /* A change of a tenth is another period, and no mere refinement. */
    if (fabs(lock->lattice.period_ns - lock->summed_period_ns) > lock->summed_period_ns / 10) {
        memset(lock->sums, 0, sizeof lock->sums);
        lock->summed = 0;
        lock->summed_period_ns = lock->lattice.period_ns;
    }
    if (lock->summed + WL_LOCK_KEYS < lock->count)
        lock->summed = lock->count - WL_LOCK_KEYS;
    for (; lock->summed < lock->count; lock->summed++) {
        const size_t at = lock->summed % WL_LOCK_KEYS;
        if (lock->is_sample[at])
            add_harmonics(lock->sums[lock->is_join[at]], phase_of(lock, (double)lock->rtts_ns[at]));
    }
    memset(lock->misses, 0, sizeof lock->misses);
    for (size_t i = 0; i < lock->count && i < WL_LOCK_KEYS; i++)
        add_harmonics(lock->misses[lock->is_join[i]],
                      phase_of(lock, (double)lock->intervals_ns[i] - lock->lattice.shift_ns));
}

void wl_frame_lock_add(struct wl_frame_lock *lock, enum wl_key_role role, bool is_join,
                       int64_t sent_ns, int64_t first_ns)
{
    const int64_t before_ns = lock->interrupted ? 0 : lock->first_ns;
    lock->interrupted = false;
    lock->first_ns = first_ns;
    if (role == WL_KEY_SETUP || first_ns < sent_ns)
        return;
    const size_t at = lock->count++ % WL_LOCK_KEYS;
    lock->intervals_ns[at] = first_ns - before_ns; /* from 0, it counts as a pause */
    lock->rtts_ns[at] = first_ns - sent_ns;
    lock->is_sample[at] = role == WL_KEY_SAMPLE;
    lock->is_join[at] = is_join;
    const size_t kept = lock->count < WL_LOCK_KEYS ? lock->count : WL_LOCK_KEYS;
    const struct wl_clock_times times = {lock->intervals_ns, kept, lock->rtts_ns, kept};
    if (lock->count < WL_LOCK_KEYS || lock->count % SEARCH_EVERY == 0)
        lock->lattice = wl_lattice_find(times, 0, CHANCE_OF_A_FALSE_LOCK);
    if (lock->lattice.period_ns > 0)
        sum_phases(lock);
}

/* How much a key sent then would add to the phases' discrepancy (Watson's statistic), if it misses
 * as the latest did. Otherwise keys that all miss one gap would pile up beside it. */
static double crowding(const struct wl_frame_lock *lock, int64_t sent_ns)
{
    double complex key[WL_LOCK_HARMONICS] = {0};
    add_harmonics(key, phase_of(lock, (double)(lock->first_ns - sent_ns) + lock->lattice.shift_ns));
    double sum = 0;
    for (size_t i = 0; i < WL_LOCK_HARMONICS; i++)
        sum += creal(key[i] * lock->misses[lock->joining][i] * conj(lock->sums[lock->joining][i])) /
               (double)((i + 1) * (i + 1));
    return sum;
}

int64_t wl_frame_lock_aim_ns(const struct wl_frame_lock *lock, struct wl_rng *rng,
                             int64_t earliest_ns)
{
    int64_t best_ns = earliest_ns;
    double least = INFINITY;
    for (int i = 0; i < CANDIDATES && lock->lattice.period_ns > 0; i++) {
        const int64_t time_ns = earliest_ns + (int64_t)(wl_rng_unit(rng) * lock->lattice.period_ns);
        const double crowd = crowding(lock, time_ns);
        best_ns = crowd < least ? time_ns : best_ns;
        least = fmin(least, crowd);
    }
    return best_ns;
}
