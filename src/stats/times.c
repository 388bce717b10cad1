#include "wirelag/stats/times.h"

#include <assert.h>
#include <math.h>

#include "order.h"

void wl_times_add(struct wl_times *times, int64_t ns)
{
    assert(times->count < WL_LATTICE_MAX);
    times->ns[times->count++] = ns;
}

double wl_times_quantile(const struct wl_times *times, double fraction)
{
    return times->count > 0 ? wl_quantile_of(times->ns, times->count, fraction) : 0;
}

double wl_times_median(const struct wl_times *times)
{
    return wl_times_quantile(times, 0.5);
}

double wl_times_sum(const struct wl_times *times)
{
    double sum_ns = 0;
    for (size_t i = 0; i < times->count; i++)
        sum_ns += (double)times->ns[i];
    return sum_ns;
}

/* The measuring thread comes here too, and plain lgamma writes its sign to a global. */
static double log_factorial(double count)
{
    int sign = 0;
    return lgamma_r(count + 1, &sign);
}

double wl_log_choices(double from, double taken)
{
    return log_factorial(from) - log_factorial(taken) - log_factorial(from - taken);
}

double wl_binomial_tail(size_t successes, size_t trials, double chance)
{
    if (successes == 0 || chance >= 1)
        return 1;
    const double n = (double)trials;
    double sum = 0;
    for (size_t count = successes; count <= trials; count++) {
        const double k = (double)count;
        sum += exp(wl_log_choices(n, k) + k * log(chance) + (n - k) * log1p(-chance));
    }
    return sum;
}
