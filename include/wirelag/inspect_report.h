/* Single keys, written out. Both fail with WL_ERR_FILE if `out` cannot be written, and flush it. */
#ifndef WIRELAG_INSPECT_REPORT_H
#define WIRELAG_INSPECT_REPORT_H

#include <stdio.h>

#include "wirelag/model.h"

/* What the console's inspector shows. Fails with WL_ERR_USAGE if no key has that number. */
enum wl_status wl_report_key(FILE *out, const struct wl_model *model, uint64_t seq,
                             struct wl_error *err);

/* Every key, response and stage as trace-event JSON. */
enum wl_status wl_report_perfetto(FILE *out, const struct wl_model *model, struct wl_error *err);

#endif
