#include "host_stalls.h"

enum { WAIT_PER_ERROR = 20 };

static size_t kept_count(const struct wl_host_stalls *stalls)
{
    return stalls->count < WL_HOST_STALLS_KEPT ? (size_t)stalls->count : WL_HOST_STALLS_KEPT;
}

void wl_host_stalls_add(struct wl_host_stalls *stalls, struct wl_host_stall stall)
{
    struct wl_host_stall *slot = &stalls->latest[stalls->count++ % WL_HOST_STALLS_KEPT];
    stalls->forgotten_ns = slot->to_ns;
    *slot = stall;
}

static bool touches(const struct wl_host_stall *stall, const struct wl_moments *key)
{
    if (stall->to_ns < key->origin_ns + WL_HOST_STALL_MIN_NS)
        return false;
    const bool sent_late =
        stall->from_ns <= key->origin_ns && key->sent_ns >= key->origin_ns + WL_HOST_STALL_MIN_NS;
    const bool began_in_time = stall->from_ns <= key->last_ns + key->quiet_ns;
    const bool hid_the_end = stall->to_ns >= key->last_ns && began_in_time;
    const bool hid_a_moment =
        stall->to_ns == key->first_ns || stall->to_ns == key->visible_ns || hid_the_end;
    return sent_late || (stall->held_line && began_in_time) || (stall->read_late && hid_a_moment);
}

bool wl_host_stalls_touch(const struct wl_host_stalls *stalls, const struct wl_moments *key)
{
    int64_t error_ns = 0;
    for (const struct wl_host_stall *stall = stalls->latest;
         stall < stalls->latest + kept_count(stalls); stall++)
        error_ns += touches(stall, key) ? stall->to_ns - stall->from_ns : 0;
    const int64_t harmless_ns = wl_max_ns(key->first_ns - key->origin_ns, 0) / WAIT_PER_ERROR;
    return error_ns > harmless_ns || stalls->forgotten_ns > key->origin_ns;
}

int64_t wl_host_away_ns(const struct wl_host_stalls *stalls, int64_t from_ns, int64_t to_ns)
{
    int64_t away_ns = 0;
    for (size_t i = 0; i < kept_count(stalls); i++) {
        const struct wl_host_stall *stall = &stalls->latest[i];
        away_ns +=
            wl_max_ns(wl_min_ns(stall->to_ns, to_ns) - wl_max_ns(stall->from_ns, from_ns), 0);
    }
    return away_ns;
}
