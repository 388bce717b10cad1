/* One web page that needs no script, no network and no other file. Both fail with WL_ERR_FILE. */
#pragma once

#include "wirelag/compare.h"
#include "wirelag/findings.h"

enum wl_status wl_report_html(FILE *out, const struct wl_model *model,
                              const struct wl_findings *findings, struct wl_error *err);
enum wl_status wl_comparison_html(FILE *out, const struct wl_comparison *comparison,
                                  const struct wl_findings *findings, struct wl_error *err);
