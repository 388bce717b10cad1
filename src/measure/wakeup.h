/* Keeps the processor lightly awake at the moments when the last key's output came, since waking
 * from a deep sleep would be added to the next key's times. Spinning throughout would cost a third
 * of a core, and on a busy machine it starves whatever delivers the byte. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WL_WAKEUP_BURSTS = 4 };

/* When each burst of a response began, counted from the send. */
struct wl_arrivals {
    int64_t offsets_ns[WL_WAKEUP_BURSTS];
    size_t count;
};

/* Starts zeroed. */
struct wl_wakeup {
    int64_t sent_ns;
    int64_t heard_ns;
    struct wl_arrivals expected;
    struct wl_arrivals arrived;
    unsigned keys_without_spin;
};

void wl_wakeup_sent(struct wl_wakeup *wakeup, int64_t now_ns);
void wl_wakeup_heard(struct wl_wakeup *wakeup, int64_t now_ns);

/* When to look for bytes next, or WL_NEVER. `now_ns` itself means: yield, then look at once. */
int64_t wl_wakeup_wake_ns(const struct wl_wakeup *wakeup, int64_t now_ns, bool may_spin);

/* Yielding took this long. On a busy machine it can take a whole time slice. */
void wl_wakeup_yielded(struct wl_wakeup *wakeup, int64_t duration_ns);
