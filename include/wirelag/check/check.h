/* Conditions on a session's figures and on a comparison, for a firmware's CI. */
#pragma once

#include "wirelag/cli/cli.h"
#include "wirelag/report/compare.h"
#include "wirelag/report/results.h"

extern const struct wl_option_group wl_check_options;

/* Reads every --check and looks at the output files, so that a mistake is found before a key is
 * sent. Fails with WL_ERR_USAGE or WL_ERR_FILE. */
enum wl_status wl_checks_validate(const struct wl_args *args, struct wl_error *err);

/* Adds a outcome for every --check in every segment and workload. A saved session that is
 * incomplete gets a note; a run knows why it ended, and says so itself. */
void wl_checks_apply(const struct wl_args *args, const struct wl_model *model, bool is_saved,
                     struct wl_results *results);

/* Call it in place of wl_prepare_to_print, as printing may wait for the terminal: it first writes
 * --junit as things stand. A pipe or a device, which cannot be written twice, is left for later. */
void wl_checks_save(const struct wl_args *args, struct wl_results *results, enum wl_status status,
                    const struct wl_error *err);

/* Ends a command that has fared as `status` and `err` say: prints the notes and failures, writes
 * --junit and frees the results. If all else went well, a failure gives WL_CHECK_FAILED, with the
 * last one in `err`. */
enum wl_status wl_checks_conclude(const struct wl_args *args, struct wl_results *results,
                                  enum wl_status status, struct wl_error *err);

/* --fail-if-slower: whether a comparison should fail. */
struct wl_regression_gate {
    const char *text; /* as typed */
    double percent;   /* of the baseline; one of the two is 0 */
    int64_t slack_ns;
};

/* Reads "10%" or "2ms". Fails with WL_ERR_USAGE. */
enum wl_status wl_regression_parse(const char *text, struct wl_regression_gate *gate,
                                   struct wl_error *err);

/* Adds a outcome for each test of each pair, and a note for each incomplete session. */
void wl_regression_apply(const struct wl_regression_gate *gate,
                         const struct wl_comparison *comparison, struct wl_results *results);
