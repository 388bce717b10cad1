/* Says why a handshake has failed, from what came back during it. */
#ifndef WIRELAG_PROBE_DIAGNOSIS_H
#define WIRELAG_PROBE_DIAGNOSIS_H

#include "steps/step.h"

struct wl_diagnosis {
    struct wl_byte_counts counts; /* the receiver's, when the handshake began */
    uint64_t editor_bytes;
    uint64_t noise_bytes;
    uint64_t total_bytes; /* when its first key was sent */
    bool letters_shown;
    char why[320];
};

const char *wl_diagnose(struct wl_diagnosis *diagnosis, const struct wl_context *cx);

#endif
