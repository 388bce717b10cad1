/* wirelag report: a saved session's figures, for people, scripts or a pull request. */
#include <unistd.h>

#include "commands.h"
#include "selection.h"
#include "wirelag/base/output_queue.h"
#include "wirelag/check/check.h"
#include "wirelag/cli/cli.h"
#include "wirelag/report/compare.h"
#include "wirelag/report/report.h"
#include "wirelag/run/run.h"

static const struct wl_option options[] = {
    {"input-file", 'F', WL_OPTION_PATH, "FILE",
     .help = "the session, in place of the plain argument", .command_line_only = true},
    {"json", 0, WL_OPTION_FLAG, .help = "print the summary as JSON"},
    {"markdown", 0, WL_OPTION_FLAG, .help = "print an evidence page"},
    {"key", 0, WL_OPTION_COUNT, "SEQ", .help = "print one key in full: its time, bytes and screen",
     .min = 1, .max = 1e15, .command_line_only = true},
    {"what-if", 0, WL_OPTION_TEXT, "SETTINGS",
     .help =
         "predict the times at another frame-rate cap or baud rate, such as fps=120,baud=921600",
     .command_line_only = true},
    {"svg", 0, WL_OPTION_PATH, "FILE",
     .help = "also draw the histograms into FILE; with -, print only that",
     .command_line_only = true},
    {"html", 0, WL_OPTION_PATH, "FILE",
     .help = "also write a web page into FILE; with -, print only that", .command_line_only = true},
    {"perfetto", 0, WL_OPTION_PATH, "FILE",
     .help = "also write keys, responses and stages into FILE as a trace; with -, print only that",
     .command_line_only = true},
    {"force", 0, WL_OPTION_FLAG, .help = "replace output files that exist",
     .command_line_only = true},
    {"summary", 'm', WL_OPTION_FLAG, .help = "print a line for each metric, in nanoseconds"},
    {"printf-format", 'f', WL_OPTION_TEXT, "FORMAT",
     .help = "print this for each key, with %d, %u, %x, %T and C escapes",
     .command_line_only = true},
    {"printf-args", 'a', WL_OPTION_TEXT, "LETTERS",
     .help = "a variable for each code: q sequence, B start, C gap, S due, T sent, R first byte, "
             "V visible, a last byte, n bytes",
     .command_line_only = true},
    {"all", 0, WL_OPTION_FLAG, .help = "give rows to warm-up, wrong and overlapped keys too",
     .command_line_only = true},
    {0},
};

static const struct wl_option_group report_options = {"Output", options};

enum form { TEXT, JSON, MARKDOWN, SCRIPT, KEY, ONLY_A_FILE };

struct request {
    const char *path;
    enum form form;
    uint64_t key; /* or 0 */
    bool metrics;
    struct wl_row_format rows; /* its format may be NULL */
};

/* What is typed outranks what a config file asks for. */
static enum wl_status choose_form(const struct wl_args *args, struct request *request,
                                  struct wl_error *err)
{
    static const char *const flags[] = {
        [JSON] = "json", [MARKDOWN] = "markdown", [SCRIPT] = "summary"};
    enum form configured = TEXT;
    const int files_printed = wl_output_is_printed(args, "svg") +
                              wl_output_is_printed(args, "html") +
                              wl_output_is_printed(args, "perfetto");
    int typed = files_printed + (request->key > 0);
    request->form = files_printed > 0 ? ONLY_A_FILE : KEY;
    for (enum form form = JSON; form <= SCRIPT; form++) {
        const bool on = wl_arg_flag(args, flags[form]);
        const bool on_command_line = on && wl_arg_typed(args, flags[form]);
        if (on_command_line || (form == SCRIPT && request->rows.format != NULL)) {
            request->form = form;
            typed++;
        } else if (on) {
            configured = form;
        }
    }
    if (typed > 1)
        return wl_fail(
            err, WL_ERR_USAGE,
            "standard output takes one of --json, --markdown, --key, a FILE of - and -m or -f");
    if (typed == 0)
        request->form = configured;
    request->metrics =
        wl_arg_flag(args, "summary") && (typed == 0 || wl_arg_typed(args, "summary"));
    return WL_OK;
}

static enum wl_status read_request(const struct wl_args *args, struct request *request,
                                   struct wl_error *err)
{
    const char *operand = wl_arg_operand(args, 0);
    const char *input_file = wl_arg_text(args, "input-file");
    const char *variables = wl_arg_text(args, "printf-args");
    *request = (struct request){
        .path = operand != NULL ? operand : input_file,
        .key = wl_arg_count(args, "key"),
        .rows = {wl_arg_text(args, "printf-format"), variables != NULL ? variables : "",
                 wl_arg_flag(args, "all")},
    };
    if (operand != NULL && input_file != NULL)
        return wl_fail(err, WL_ERR_USAGE, "report takes one session file: wirelag report FILE");
    if (request->rows.format == NULL && (variables != NULL || request->rows.all))
        return wl_fail(err, WL_ERR_USAGE, "%s goes with a format, as in -f '%%d,%%d\\n' -a TR",
                       variables != NULL ? "--printf-args" : "--all");
    if ((request->rows.format != NULL && wl_row_format_check(&request->rows, err) != WL_OK) ||
        choose_form(args, request, err) != WL_OK)
        return WL_ERR_USAGE;
    if (wl_arg_text(args, "what-if") != NULL && (request->form == SCRIPT || request->form == KEY))
        return wl_fail(
            err, WL_ERR_USAGE,
            "a prediction is part of the summary; --what-if does not go with --key, -m or -f");
    return wl_checks_validate(args, err);
}

static enum wl_status print(const struct request *request, const struct wl_model *model,
                            struct wl_error *err)
{
    switch (request->form) {
    case JSON:
        return wl_report_write_json(stdout, wl_report_json(model), err);
    case MARKDOWN:
        return wl_report_markdown(stdout, model, err);
    case KEY:
        return wl_report_key(stdout, model, request->key, err);
    case ONLY_A_FILE:
        return WL_OK;
    case SCRIPT:
        if (request->rows.format != NULL &&
            wl_report_rows(stdout, stderr, model, &request->rows, err) != WL_OK)
            return WL_ERR_FILE;
        return request->metrics ? wl_report_metrics(stdout, model, err) : WL_OK;
    default:
        return wl_report_text(stdout, model, err);
    }
}

static enum wl_status run_report(struct wl_args *args, struct wl_error *err)
{
    struct request request;
    struct wl_model *model = NULL;
    struct wl_results results = {0};
    char newest[PATH_MAX];
    enum wl_status status = read_request(args, &request, err);
    if (status != WL_OK)
        return status;
    wl_output_queue_open(STDERR_FILENO); /* so that no warning holds up a file */
    status = wl_load_default_path(&request.path, newest, err);
    if (status == WL_OK)
        status = wl_selection_load(args, request.path, &model, err);
    /* A session without samples has a report, as its run had; and a check has its own verdict. */
    if (status == WL_OK && wl_model_meta(model, WL_META_SELECTION) != NULL &&
        wl_arg_nth(args, "check", 0) == NULL)
        status = wl_selection_require_samples(model, request.path, err);
    if (status == WL_OK && wl_arg_text(args, "what-if") != NULL)
        status = wl_report_what_if(model, wl_arg_text(args, "what-if"), err);
    if (status == WL_OK)
        wl_checks_apply(args, model, true, &results);
    struct wl_output out;
    if (wl_output_open(&out, args, "svg", &status, err))
        status = wl_output_close(&out, wl_report_svg(out.file, model, err), err);
    if (wl_output_open(&out, args, "html", &status, err))
        status = wl_output_close(&out, wl_report_html(out.file, model, &results, err), err);
    if (wl_output_open(&out, args, "perfetto", &status, err))
        status = wl_output_close(&out, wl_report_perfetto(out.file, model, err), err);
    wl_checks_save(args, &results, status, err);
    if (status == WL_OK)
        status = print(&request, model, err);
    wl_model_free(model);
    return wl_checks_conclude(args, &results, status, err);
}

const struct wl_command wl_cmd_report = {
    .name = "report",
    .operands = "[FILE]",
    .max_operands = 1,
    .summary = "summarise a saved session",
    .description =
        "Prints the figures of each segment and workload in a session file, with exact "
        "percentiles: as text with histograms, as JSON, as a Markdown or web page, as a picture, "
        "or key by key for a script. A FILE of - is standard input. With no FILE, it reads the "
        "newest session that live saved.",
    .example = "wirelag report run.csv\n"
               "wirelag report run.csv --markdown --svg run.svg > evidence.md\n"
               "wirelag report run.csv --html run.html\n"
               "wirelag report run.csv --key 25\n"
               "wirelag report run.csv -f '%d,%d\\n' -a TR\n"
               "wirelag report run.csv --check 'rtt.p95<20ms' --check 'lost==0'",
    .groups = {&report_options, &wl_selection_options, &wl_check_options},
    .run = run_report,
};
