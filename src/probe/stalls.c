#include "stalls.h"

int64_t wl_stalls_add(struct wl_stalls *stalls, struct wl_stall stall)
{
    const int64_t known_ns = stalls->latest[(stalls->count - 1) % WL_STALLS_KEPT].to_ns;
    struct wl_stall *slot = &stalls->latest[stalls->count++ % WL_STALLS_KEPT];
    stalls->forgotten_ns = slot->to_ns;
    *slot = stall;
    return stall.to_ns - wl_max_ns(stall.from_ns, known_ns);
}

static bool touches(const struct wl_stall *stall, const struct wl_stamps *key)
{
    if (stall->to_ns < key->origin_ns + WL_STALL_MIN_NS)
        return false;
    if (stall->from_ns <= key->origin_ns && key->sent_ns >= key->origin_ns + WL_STALL_MIN_NS)
        return true;
    if (stall->held_line && stall->from_ns <= key->last_ns + key->quiet_ns)
        return true;
    return stall->read_late &&
           (stall->to_ns == key->first_ns || stall->to_ns == key->visible_ns ||
            (stall->to_ns >= key->last_ns && stall->from_ns <= key->last_ns + key->quiet_ns));
}

bool wl_stalls_touch(const struct wl_stalls *stalls, const struct wl_stamps *key)
{
    for (size_t i = 0; i < WL_STALLS_KEPT; i++)
        if (touches(&stalls->latest[i], key))
            return true;
    return stalls->forgotten_ns > key->origin_ns;
}
