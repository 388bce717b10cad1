#include "gate_trials.h"

#include <stdlib.h>

#include "wirelag/check/check.h"

struct wl_phrase gate_failures(struct planted_board baseline, struct planted_board candidate,
                               const char *limit)
{
    struct wl_model *models[] = {wl_model_new(), wl_model_new()};
    const struct wl_source sources[] = {{"before", models[0]}, {"after", models[1]}};
    struct wl_regression_gate gate;
    struct wl_comparison comparison;
    struct wl_results results = {0};
    struct wl_error err;
    measure_board(models[0], baseline);
    measure_board(models[1], candidate);
    if (wl_regression_parse(limit, &gate, &err) != WL_OK ||
        wl_comparison_make(sources, WL_COUNT(sources), NULL, false, &comparison, &err) != WL_OK)
        abort();
    wl_regression_apply(&gate, &comparison, &results);
    struct wl_phrase failures = {""};
    for (const struct wl_result *at = results.items; at < results.items + results.count; at++)
        if (at->kind == WL_RESULT_FAILED)
            wl_list_add(&failures, ", ", at->name.text);
    free(results.items);
    wl_comparison_free(&comparison);
    wl_model_free(models[0]);
    wl_model_free(models[1]);
    return failures;
}

struct planted_board rerun_of(struct planted_board board)
{
    board.run++;
    board.faults.work_ns += 100 * WL_US;
    return board;
}
