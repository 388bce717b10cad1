/* Says why no typed key shows, from what has come back meanwhile. */
#pragma once

#include "steps/step.h"

struct wl_line_evidence {
    struct wl_byte_counts before; /* the receiver's, when the first key was due */
    uint64_t bytes_before_keys;
    bool letters_have_shown;
};

/* Returns `out` or a constant. */
const char *wl_line_fault(const struct wl_line_evidence *evidence, const struct wl_context *cx,
                          char *out, size_t size);
