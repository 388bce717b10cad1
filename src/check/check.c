/* The --check option, applied to every segment and workload. */
#include "wirelag/check/check.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "condition.h"
#include "wirelag/base/output_queue.h"
#include "wirelag/stats/summary.h"

static const struct wl_option options[] = {
    {"check", 0, WL_OPTION_TEXT, "CONDITION",
     .help =
         "exit 1 unless every segment meets it: 'rtt.p95<20ms', 'slow==0', 'ok>=99%', 'complete'",
     .repeats = true},
    {"junit", 0, WL_OPTION_PATH, "FILE", .help = "write each check to FILE as a JUnit test case",
     .command_line_only = true},
    {0},
};

const struct wl_option_group wl_check_options = {"Checks", options};

enum wl_status wl_checks_validate(const struct wl_args *args, struct wl_error *err)
{
    const char *text = NULL;
    for (size_t i = 0; (text = wl_arg_nth(args, "check", i)) != NULL; i++) {
        struct wl_check check;
        if (wl_check_parse(text, &check, err) != WL_OK)
            return WL_ERR_USAGE;
    }
    if (wl_output_is_printed(args, "junit"))
        return wl_fail(err, WL_ERR_USAGE,
                       "--junit needs a file, as the figures go to standard output");
    if (wl_arg_text(args, "junit") != NULL && wl_arg_nth(args, "check", 0) == NULL &&
        wl_arg_text(args, "fail-if-slower") == NULL)
        return wl_fail(
            err, WL_ERR_USAGE,
            "--junit would hold no tests; add --check, or to compare add --fail-if-slower");
    return wl_outputs_validate(args, err);
}

/* Empty unless over a tenth of the keys are missing from the figure. */
static struct wl_phrase partial_note(const struct wl_group *group, const char *text,
                                     const struct wl_check *check)
{
    const struct wl_counts *counts = &wl_group_summary(group, WL_WHOLE)->counts;
    const bool is_slow = check->subject == WL_CHECK_SLOW;
    const uint64_t unsettled =
        is_slow || check->figure == WL_FIGURE_SETTLE ? counts->status[WL_OUTCOME_UNSETTLED] : 0;
    const uint64_t missing = wl_counts_left_out(counts) + unsettled;
    if ((!is_slow && check->subject != WL_CHECK_LATENCY) || missing * 10 <= counts->sent)
        return (struct wl_phrase){""};
    return wl_phrase("check '%s' passed without %" PRIu64 " of the %" PRIu64
                     " keys in %.200s, which were wrong, overlapped%s or unknown",
                     text, missing, counts->sent, wl_label_or_none(wl_group_label(group)),
                     unsettled > 0 ? ", unsettled" : "");
}

/* To three digits, or as many more as it takes to tell it from the limit. */
static struct wl_phrase value_phrase(const struct wl_check *check, double value)
{
    const bool is_time = check->subject == WL_CHECK_LATENCY;
    const double unit = is_time ? (double)WL_MS : 1;
    const double limit = check->limit / unit;
    value /= unit;
    int digits = (int)fmax(3, log10(value + 0.5) + 1);
    for (; digits < DBL_DIG; digits++) {
        const double shown = strtod(wl_phrase("%.*g", digits, value).text, NULL);
        if ((shown > limit) == (value > limit) && (shown < limit) == (value < limit))
            break;
    }
    return wl_phrase("is %.*g%s", digits, value, is_time ? " ms" : check->in_percent ? "%" : "");
}

static void check_group(const struct wl_model *model, const struct wl_group *group,
                        const char *text, const struct wl_check *check, struct wl_results *results)
{
    const struct wl_phrase place = wl_phrase("in %s", wl_group_title(group).text);
    const struct wl_phrase name = wl_phrase("%s %s", text, place.text);
    const bool lacks_budget =
        wl_model_budget_ns(model) == WL_NO_TIME &&
        (check->subject == WL_CHECK_OUTLIERS || check->subject == WL_CHECK_SLOW);
    double value = 0;
    const bool has_data = wl_check_figure(check, wl_group_summary(group, WL_WHOLE), &value);
    if (has_data && wl_check_passes(check, value)) {
        wl_results_add(results, WL_RESULT_PASSED, name, "%s",
                       partial_note(group, text, check).text);
        return;
    }
    const struct wl_stalls *stalls = &wl_group_summary(group, WL_WHOLE)->stalls;
    struct wl_phrase found =
        !has_data ? wl_phrase("has no data%s", lacks_budget ? " (the session has no budget)" : "")
                  : value_phrase(check, value);
    if (check->subject == WL_CHECK_SLOW && stalls->count > 0)
        wl_phrase_add(&found, " (with %s)", wl_count_words(stalls->count, "stall").text);
    wl_results_add(results, WL_RESULT_FAILED, name, "check '%s' failed: %s %s %s", text,
                   check->name, found.text, place.text);
}

static void check_complete(const struct wl_model *model, struct wl_results *results)
{
    const char *reason =
        wl_is_cut_off(model) ? "check 'complete' failed: the run was cut off, or is still going on"
        : wl_model_meta(model, WL_META_COMPLETE) == NULL
            ? "check 'complete' failed: the session does not say whether its run finished"
            : "";
    wl_results_add(results, *reason != '\0' ? WL_RESULT_FAILED : WL_RESULT_PASSED,
                   wl_phrase("complete"), "%s", reason);
}

/* The idle workload has bytes but no samples, though a setup key before it may have stalled. */
static bool applies_to(const struct wl_check *check, const struct wl_group *group)
{
    if (wl_group_workload(group) != WL_WORKLOAD_IDLE)
        return true;
    if (check->subject == WL_CHECK_SLOW)
        return wl_group_stall_count(group) > 0;
    return check->subject == WL_CHECK_WIRE || check->subject == WL_CHECK_BYTES;
}

void wl_checks_apply(const struct wl_args *args, const struct wl_model *model, bool is_saved,
                     struct wl_results *results)
{
    struct wl_error err;
    const char *text = wl_arg_nth(args, "check", 0);
    if (text == NULL)
        return;
    results->out_of_memory |= wl_model_refine(model, &err) != WL_OK;
    bool asks_complete = false;
    for (size_t i = 0; (text = wl_arg_nth(args, "check", i)) != NULL; i++) {
        struct wl_check check;
        wl_check_parse(text, &check, &err);
        const size_t before = results->count;
        asks_complete |= check.subject == WL_CHECK_COMPLETE;
        if (check.subject == WL_CHECK_COMPLETE) {
            check_complete(model, results);
            continue;
        }
        for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));)
            if (applies_to(&check, group))
                check_group(model, group, text, &check, results);
        if (results->count == before)
            wl_results_add(results, WL_RESULT_FAILED, wl_phrase("%s", text),
                           "check '%s' failed: no data, as no key was measured", text);
    }
    /* Scripts may check a soak while it runs, so this fails nothing unless it is asked to. */
    if (wl_is_cut_off(model) && !asks_complete && is_saved)
        wl_results_add(results, WL_RESULT_SKIPPED, wl_phrase("complete"),
                       "the checks saw only the %" PRIu64 " keys of an incomplete session; "
                       "add --check complete to make that a failure",
                       wl_model_counts(model)->sent);
}

static enum wl_status write_junit(const struct wl_args *args, struct wl_results *results,
                                  enum wl_status status, const char *reason, struct wl_error *err)
{
    const char *suite = wl_args_command(args)->name;
    /* A job that broke down must not leave a file in which everything passed. */
    if (status != WL_OK && results->counts[WL_RESULT_ERROR] == 0)
        wl_results_add(results, WL_RESULT_ERROR, wl_phrase("wirelag %s", suite), "%s", reason);
    struct wl_output out;
    enum wl_status written = WL_OK;
    if (!wl_output_open(&out, args, "junit", &written, err))
        return written;
    return wl_output_close(&out, wl_results_junit(out.file, results, suite, err), err);
}

void wl_checks_save(const struct wl_args *args, struct wl_results *results, enum wl_status status,
                    const struct wl_error *err)
{
    const char *path = wl_arg_text(args, "junit");
    struct wl_error ignored; /* wl_checks_conclude tries again, and tells */
    if (path != NULL && !wl_is_special_file(path) && !results->out_of_memory)
        write_junit(args, results, status, err->text, &ignored);
    wl_prepare_to_print();
}

static bool has_note(const struct wl_result *result)
{
    const bool is_harmless = result->kind == WL_RESULT_PASSED || result->kind == WL_RESULT_SKIPPED;
    return is_harmless && result->reason.text[0] != '\0';
}

enum wl_status wl_checks_conclude(const struct wl_args *args, struct wl_results *results,
                                  enum wl_status status, struct wl_error *err)
{
    if (status == WL_OK && results->out_of_memory)
        status = wl_fail(err, WL_ERR_FILE, "out of memory for the checks");
    struct wl_error cause;
    wl_keep_first(&status, err, write_junit(args, results, status, err->text, &cause), &cause);
    wl_prepare_to_print();
    wl_output_queue_close(WL_NEVER); /* which would drop some of a long list */

    for (size_t i = 0; i < results->count; i++)
        if (has_note(&results->items[i]))
            wl_say("note: %s", results->items[i].reason.text);
    size_t failures = results->counts[WL_RESULT_FAILED];
    for (size_t i = 0; i < results->count; i++) {
        const struct wl_result *result = &results->items[i];
        if (result->kind == WL_RESULT_FAILED && --failures == 0 && status == WL_OK)
            status = wl_fail(err, WL_CHECK_FAILED, "%s", result->reason.text);
        else if (result->kind == WL_RESULT_FAILED)
            wl_say("%s", result->reason.text);
    }
    free(results->items);
    *results = (struct wl_results){0};
    return status;
}
