/* Output for scripts, in the manner of isochron's report: a formatted row for each key, and a line
 * for each metric. Times are nanoseconds. */
#pragma once

#include <stdio.h>

#include "wirelag/model.h"

#define WL_ROW_CODES_MAX 256

struct wl_row_format {
    const char *format;    /* text, C escapes, %% and the codes %d %u %x %T */
    const char *variables; /* a letter for each code */
    bool all;              /* also keys that have times but are not in the figures */
};

/* Fails with WL_ERR_USAGE. */
enum wl_status wl_row_format_check(const struct wl_row_format *format, struct wl_error *err);

/* Takes a format that passed that check. Keys that get no row are counted on `notes`. Fails with
 * WL_ERR_FILE if `out` cannot be written, or if the session lacks a setting that is asked for. */
enum wl_status wl_report_rows(FILE *out, FILE *notes, const struct wl_model *model,
                              const struct wl_row_format *format, struct wl_error *err);

enum wl_status wl_report_metrics(FILE *out, const struct wl_model *model, struct wl_error *err);
