/* What came of each check and each test of the gate, for standard error, JUnit and the web page. */
#pragma once

#include "wirelag/base/phrase.h"

enum wl_result_kind { WL_RESULT_PASSED, WL_RESULT_SKIPPED, WL_RESULT_FAILED, WL_RESULT_ERROR };

struct wl_result {
    enum wl_result_kind kind;
    struct wl_phrase name;  /* with no measured value, so that it is the same in every run */
    struct wl_error reason; /* one that passed may have a note here, or nothing */
};

/* Start it at zero, and free `items`. */
struct wl_results {
    struct wl_result *items;
    size_t count;
    size_t counts[WL_RESULT_ERROR + 1];
    bool out_of_memory; /* some are missing */
};

/* The format gives the reason. */
void wl_results_add(struct wl_results *results, enum wl_result_kind result, struct wl_phrase name,
                    const char *format, ...) WL_PRINTF(4, 5);

/* `suite` is a word, such as the command's name. Fails with WL_ERR_FILE. */
enum wl_status wl_results_junit(FILE *out, const struct wl_results *results, const char *suite,
                                struct wl_error *err);
