/* Conditions on a session's figures and on a comparison, for a firmware's CI. */
#ifndef WIRELAG_CHECK_H
#define WIRELAG_CHECK_H

#include "wirelag/cli.h"
#include "wirelag/compare.h"

extern const struct wl_option_group wl_check_options;

/* Reads every --check, so that a mistake is found before a key is sent. Fails with WL_ERR_USAGE. */
enum wl_status wl_checks_validate(const struct wl_args *args, struct wl_error *err);

/* Applies every --check to every segment and workload. Fails with WL_CHECK_FAILED, naming the last
 * failing figure in `err` and any earlier ones on stderr. Silent when all pass or there is none. */
enum wl_status wl_checks_apply(const struct wl_args *args, const struct wl_model *model,
                               struct wl_error *err);

/* Makes `failure` the one that `err` names, after printing the one before it, if there was one. */
void wl_checks_fail(enum wl_status *status, struct wl_error *err, const struct wl_error *failure);

/* --fail-if-slower: whether a comparison should fail. */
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
