/* The --check option, applied to every segment and workload. */
#include "wirelag/check.h"

#include <inttypes.h>
#include <stdio.h>

#include "condition.h"

static const struct wl_option options[] = {
    {"check", 0, WL_OPTION_TEXT, "CONDITION",
     .help = "exit 1 unless every segment meets it: 'rtt.p95<20ms', 'slow==0', 'ok>=99%'",
     .repeats = true},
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
    return WL_OK;
}

void wl_checks_fail(enum wl_status *status, struct wl_error *err, const struct wl_error *failure)
{
    if (*status == WL_CHECK_FAILED)
        wl_say("%s", err->text);
    *status = WL_CHECK_FAILED;
    *err = *failure;
}

/* The idle workload has bytes but no keys. */
static bool applies_to(const struct wl_check *check, const struct wl_group *group)
{
    return wl_group_workload(group) != WL_WORKLOAD_IDLE || check->subject == WL_CHECK_WIRE ||
           check->subject == WL_CHECK_BYTES;
}

static void note_if_partial(const struct wl_group *group, const char *text, bool needs_settle)
{
    const struct wl_counts *counts = &wl_group_summary(group, WL_WHOLE)->counts;
    const uint64_t unsettled = needs_settle ? counts->status[WL_OUTCOME_UNSETTLED] : 0;
    const uint64_t missing = wl_counts_left_out(counts) + unsettled;
    if (missing * 10 > counts->sent)
        wl_say("note: check '%s' passed without %" PRIu64 " of the %" PRIu64
               " keys in %.200s, which were wrong, overlapped%s or unknown",
               text, missing, counts->sent, wl_label_or_none(wl_group_label(group)),
               unsettled > 0 ? ", unsettled" : "");
}

/* False, with the reason, if the group does not meet the check. */
static bool meets(const struct wl_model *model, const struct wl_group *group, const char *text,
                  const struct wl_check *check, struct wl_error *failure)
{
    const bool lacks_budget =
        wl_model_budget_ns(model) == WL_NO_TIME &&
        (check->subject == WL_CHECK_OUTLIERS || check->subject == WL_CHECK_SLOW);
    double value = 0;
    const bool has_data = wl_check_figure(check, wl_group_summary(group, WL_WHOLE), &value);
    if (has_data && wl_check_passes(check, value))
        return true;
    char finding[64];
    if (!has_data)
        snprintf(finding, sizeof finding, "has no data%s",
                 lacks_budget ? " (the session has no budget)" : "");
    else if (check->subject == WL_CHECK_LATENCY)
        snprintf(finding, sizeof finding, "is %.9g ms", value / (double)WL_MS);
    else
        snprintf(finding, sizeof finding, check->in_percent ? "is %.6g%%" : "is %.12g", value);
    const char *label = wl_group_label(group);
    wl_error_set(failure, "check '%s' failed: %s %s in %.200s%s%s", text, check->name, finding,
                 label, *label != '\0' ? ", " : "", wl_workload_name(wl_group_workload(group)));
    return false;
}

enum wl_status wl_checks_apply(const struct wl_args *args, const struct wl_model *model,
                               struct wl_error *err)
{
    enum wl_status status = wl_checks_validate(args, err);
    if (status == WL_OK && wl_arg_nth(args, "check", 0) != NULL)
        status = wl_model_refine(model, err);
    if (status != WL_OK)
        return status;
    const char *text = NULL;
    for (size_t i = 0; (text = wl_arg_nth(args, "check", i)) != NULL; i++) {
        struct wl_check check;
        struct wl_error failure;
        wl_check_parse(text, &check, &failure);
        size_t applied = 0;
        for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
            if (!applies_to(&check, group))
                continue;
            applied++;
            if (!meets(model, group, text, &check, &failure))
                wl_checks_fail(&status, err, &failure);
            else if (check.subject == WL_CHECK_LATENCY || check.subject == WL_CHECK_SLOW)
                note_if_partial(group, text,
                                check.subject == WL_CHECK_SLOW || check.figure == WL_FIGURE_SETTLE);
        }
        if (applied == 0) {
            wl_error_set(&failure, "check '%s' failed: no data, as no key was measured", text);
            wl_checks_fail(&status, err, &failure);
        }
    }
    return status;
}
