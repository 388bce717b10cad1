#include "waits.h"

#include <stdlib.h>

/* A sort of key that has not been seen yet may simply be dear, but no editor works this long. */
#define UNHEARD_OF_NS WL_S

/* Waits for a frame spread evenly, so the longest is a third above their upper quartile. Three
 * times that quartile leaves room for a missed frame. */
enum { STALL_FACTOR = 3, WAITS_TO_TELL = 3 };

void wl_waits_add(struct wl_waits *waits, struct wl_wait wait)
{
    waits->latest[waits->count++ % WL_WAITS_KEPT] = wait;
}

static int compare_ns(const void *first, const void *second)
{
    const int64_t a_ns = *(const int64_t *)first;
    const int64_t b_ns = *(const int64_t *)second;
    return (a_ns > b_ns) - (a_ns < b_ns);
}

static int64_t upper_quartile_ns(int64_t *silences_ns, size_t count)
{
    qsort(silences_ns, count, sizeof silences_ns[0], compare_ns);
    return count > 0 ? silences_ns[count * 3 / 4] : 0;
}

bool wl_is_stall(const struct wl_waits *waits, struct wl_wait wait, int64_t budget_ns)
{
    if (wait.silence_ns <= budget_ns)
        return false;
    int64_t all_ns[WL_WAITS_KEPT];
    int64_t alike_ns[WL_WAITS_KEPT];
    const size_t count = waits->count < WL_WAITS_KEPT ? waits->count : WL_WAITS_KEPT;
    size_t alike = 0;
    for (size_t i = 0; i < count; i++) {
        const struct wl_wait *other = &waits->latest[i];
        all_ns[i] = other->silence_ns;
        if (other->workload == wait.workload && other->effect == wait.effect)
            alike_ns[alike++] = other->silence_ns;
    }
    if (count < WAITS_TO_TELL || (alike < WAITS_TO_TELL && wait.silence_ns < UNHEARD_OF_NS))
        return false;
    const int64_t usual_ns =
        wl_max_ns(upper_quartile_ns(all_ns, count), upper_quartile_ns(alike_ns, alike));
    return wait.silence_ns > STALL_FACTOR * usual_ns;
}
