/* wirelag compare: whether a change helped. */
#include <unistd.h>

#include "commands.h"
#include "selection.h"
#include "wirelag/base/output_queue.h"
#include "wirelag/check/check.h"

enum against { FIRST, PREVIOUS };

static const char *against_at(size_t index)
{
    return (const char *const[]){"first", "previous", NULL}[index <= PREVIOUS ? index : 2];
}

static const struct wl_option options[] = {
    {"baseline", 0, WL_OPTION_TEXT, "LABEL",
     .help = "compare everything with this segment of the first file", .command_line_only = true},
    {"against", 0, WL_OPTION_CHOICE, "BUILD", "first",
     .help = "what each file is compared with, also by the gate", .choices = against_at},
    {"json", 0, WL_OPTION_FLAG, .help = "print JSON"},
    {"markdown", 0, WL_OPTION_FLAG, .help = "print Markdown tables"},
    {"html", 0, WL_OPTION_PATH, "FILE",
     .help = "also write a web page into FILE; with -, print only that", .command_line_only = true},
    {"fail-if-slower", 0, WL_OPTION_TEXT, "LIMIT",
     .help = "exit 1 if a figure is shown to be slower, and by more than 10% or 2ms, say; or if "
             "more keys are lost, left out or unsettled, or stall, or queue"},
    {"junit", 0, WL_OPTION_PATH, "FILE",
     .help = "write each test of that gate to FILE as a JUnit test case",
     .command_line_only = true},
    {"force", 0, WL_OPTION_FLAG, .help = "replace output files that exist",
     .command_line_only = true},
    {0},
};

static const struct wl_option_group compare_options = {"Comparison", options};

static bool asks_for(const struct wl_args *args, const char *flag)
{
    return wl_arg_flag(args, flag) && wl_arg_typed(args, flag);
}

static enum wl_status print(const struct wl_args *args, const struct wl_comparison *comparison,
                            struct wl_error *err)
{
    if (wl_output_is_printed(args, "html"))
        return WL_OK;
    if (wl_arg_flag(args, "json") && !asks_for(args, "markdown"))
        return wl_report_write_json(stdout, wl_comparison_json(comparison), err);
    return wl_comparison_write(stdout, comparison, wl_arg_flag(args, "markdown"), err);
}

static enum wl_status require_pairs(const struct wl_comparison *comparison, struct wl_error *err)
{
    const struct wl_source *sources = comparison->sources;
    for (size_t i = 0; i < comparison->source_count; i++) {
        const enum wl_status status =
            wl_selection_require_samples(sources[i].model, sources[i].path, err);
        if (status != WL_OK)
            return status;
    }
    for (size_t i = 0; i < comparison->pair_count; i++)
        if (comparison->pairs[i].candidate.group != NULL)
            return WL_OK;
    if (comparison->source_count > 1)
        return wl_fail(err, WL_ERR_USAGE,
                       "nothing to compare: the files have no workload in common");
    return wl_fail(err, WL_ERR_USAGE,
                   "nothing to compare: %s has no two segments of one workload; name a second file",
                   sources->path);
}

/* With a gate, having nothing to compare is the gate's failure. */
static enum wl_status compare(const struct wl_args *args, const struct wl_source *sources,
                              size_t count, const struct wl_regression_gate *gate,
                              struct wl_results *results, struct wl_error *err)
{
    struct wl_comparison comparison;
    enum wl_status status =
        wl_comparison_make(sources, count, wl_arg_text(args, "baseline"),
                           wl_arg_choice(args, "against") == PREVIOUS, &comparison, err);
    if (status == WL_OK && gate->text == NULL)
        status = require_pairs(&comparison, err);
    for (size_t i = 0; status == WL_OK && i < comparison.warning_count; i++)
        wl_say("warning: %s", comparison.warnings[i].text);
    if (status == WL_OK && gate->text != NULL)
        wl_regression_apply(gate, &comparison, results);
    struct wl_output out;
    if (wl_output_open(&out, args, "html", &status, err))
        status =
            wl_output_close(&out, wl_comparison_html(out.file, &comparison, results, err), err);
    wl_checks_save(args, results, status, err);
    if (status == WL_OK)
        status = print(args, &comparison, err);
    wl_comparison_free(&comparison);
    return status;
}

static enum wl_status run_compare(struct wl_args *args, struct wl_error *err)
{
    const char *limit = wl_arg_text(args, "fail-if-slower");
    struct wl_regression_gate gate = {0};
    if (asks_for(args, "json") + asks_for(args, "markdown") + wl_output_is_printed(args, "html") >
        1)
        return wl_fail(err, WL_ERR_USAGE, "choose one of --json, --markdown and --html -");
    if (wl_arg_typed(args, "against") && wl_arg_operand(args, 1) == NULL)
        return wl_fail(err, WL_ERR_USAGE,
                       "--against picks among files; within one, use --baseline");
    enum wl_status status = limit != NULL ? wl_regression_parse(limit, &gate, err) : WL_OK;
    if (status != WL_OK || (status = wl_checks_validate(args, err)) != WL_OK)
        return status;

    wl_output_queue_open(STDERR_FILENO); /* so that no warning holds up a file */
    struct wl_results results = {0};
    struct wl_model *models[WL_BUILDS_MAX];
    struct wl_source sources[WL_BUILDS_MAX] = {0};
    size_t count = 0;
    for (; status == WL_OK && count < WL_BUILDS_MAX && wl_arg_operand(args, count) != NULL;
         count++) {
        status = wl_selection_load(args, wl_arg_operand(args, count), &models[count], err);
        sources[count] = (struct wl_source){wl_arg_operand(args, count), models[count]};
    }
    if (status == WL_OK)
        status = compare(args, sources, count, &gate, &results, err);
    while (count > 0)
        wl_model_free(models[--count]);
    return wl_checks_conclude(args, &results, status, err);
}

const struct wl_command wl_cmd_compare = {
    .name = "compare",
    .operands = "FILE [FILE...]",
    .min_operands = 1,
    .max_operands = WL_BUILDS_MAX,
    .summary = "tell whether a change made typing faster or slower",
    .description = "Gives the difference, its 95% interval and a verdict for the median and p95 of "
                   "rtt, visible and settle, and for loss. With one file, each segment is compared "
                   "with the first. With more, the first file is the baseline, and segments of the "
                   "same label are paired. Three or more, oldest first, get a row each, and the "
                   "builds at which things changed are marked.",
    .example = "wirelag compare before.csv after.csv\n"
               "wirelag compare sweep.csv --baseline fps=30 --markdown\n"
               "wirelag compare main.csv branch.csv --fail-if-slower 10% --junit gate.xml\n"
               "wirelag compare nightly/*.csv --against previous --html trend.html",
    .groups = {&compare_options, &wl_selection_options},
    .run = run_compare,
};
