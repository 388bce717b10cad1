/* What the board last showed or said, for a run that has failed. */
#pragma once

#include "wirelag/model/event.h"
#include "wirelag/screen/screen.h"

/* Starts zeroed. */
struct wl_evidence {
    char tail[1024];
    size_t len;
};

void wl_evidence_add(struct wl_evidence *evidence, const uint8_t *bytes, size_t len);

/* Emits a log event a line, named WL_LOG_LAST_SCREEN or WL_LOG_LAST_OUTPUT. */
void wl_evidence_emit(const struct wl_evidence *evidence, struct wl_screen *screen, bool is_command,
                      struct wl_sink sink);
