/* Times keys that wirelag does not choose: the user's, as they are typed or from a recording. They
 * can do anything and need not wait for each other, so what cannot be told is `unknown`. */
#pragma once

#include "steps/step.h"

/* Starts zeroed. */
struct wl_own_keys {
    struct wl_keys keys; /* the pending one's */
    bool behind;         /* an earlier key's answer may still come */
    bool warned;
};

void wl_own_keys_send(struct wl_own_keys *own, const struct wl_context *cx, const uint8_t *bytes,
                      size_t len, int64_t due_ns);
