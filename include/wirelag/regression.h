/* --fail-if-slower: whether a comparison should fail a firmware's CI. */
#ifndef WIRELAG_REGRESSION_H
#define WIRELAG_REGRESSION_H

#include "wirelag/compare.h"

struct wl_regression_gate {
    const char *text; /* as typed */
    double percent;   /* of the baseline; one of the two is 0 */
    int64_t slack_ns;
};

/* Reads "10%" or "2ms". Fails with WL_ERR_USAGE. */
enum wl_status wl_regression_parse(const char *text, struct wl_regression_gate *gate,
                                   struct wl_error *err);

/* Fails with WL_CHECK_FAILED, in the manner of wl_checks_apply. */
enum wl_status wl_regression_apply(const struct wl_regression_gate *gate,
                                   const struct wl_comparison *comparison, struct wl_error *err);

#endif
