#include "wakeup.h"

#include "wirelag/base/clock.h"

#define SPIN_NS (500 * WL_US) /* for an answer as quick as this, sleeping is not worth it */
#define NAP_NS (100 * WL_US)
#define MARGIN_NS (600 * WL_US) /* of naps either side of an expected burst */
#define BURST_GAP_NS WL_MS

enum { BUSY_KEYS = 500 };

void wl_wakeup_sent(struct wl_wakeup *wakeup, int64_t now_ns)
{
    wakeup->sent_ns = now_ns;
    wakeup->expected = wakeup->arrived;
    wakeup->arrived.count = 0;
    wakeup->keys_without_spin -= wakeup->keys_without_spin > 0 ? 1 : 0;
}

void wl_wakeup_heard(struct wl_wakeup *wakeup, int64_t now_ns)
{
    struct wl_arrivals *arrived = &wakeup->arrived;
    if (arrived->count == 0 ||
        (arrived->count < WL_WAKEUP_BURSTS && now_ns > wakeup->heard_ns + BURST_GAP_NS))
        arrived->offsets_ns[arrived->count++] = now_ns - wakeup->sent_ns;
    wakeup->heard_ns = now_ns;
}

int64_t wl_wakeup_wake_ns(const struct wl_wakeup *wakeup, int64_t now_ns, bool may_spin)
{
    if (wakeup->arrived.count >= wakeup->expected.count)
        return WL_NEVER;
    const int64_t offset_ns = wakeup->expected.offsets_ns[wakeup->arrived.count];
    const int64_t due_ns = wakeup->sent_ns + offset_ns;
    if (may_spin && wakeup->keys_without_spin == 0 && offset_ns < SPIN_NS &&
        now_ns < wakeup->sent_ns + SPIN_NS)
        return now_ns;
    return now_ns < due_ns + MARGIN_NS ? wl_max_ns(due_ns - MARGIN_NS, now_ns + NAP_NS) : WL_NEVER;
}

void wl_wakeup_yielded(struct wl_wakeup *wakeup, int64_t duration_ns)
{
    if (duration_ns > SPIN_NS)
        wakeup->keys_without_spin = BUSY_KEYS;
}
