/* wirelag report: a saved session's figures, for people, scripts or a pull request. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "selection.h"
#include "wirelag/check.h"
#include "wirelag/file.h"
#include "wirelag/printf_rows.h"
#include "wirelag/report.h"

static const struct wl_option options[] = {
    {"input-file", 'F', WL_OPTION_PATH, "FILE",
     .help = "the session, in place of the plain argument", .command_line_only = true},
    {"json", 0, WL_OPTION_FLAG, .help = "print the summary as JSON"},
    {"markdown", 0, WL_OPTION_FLAG, .help = "print an evidence page"},
    {"svg", 0, WL_OPTION_PATH, "FILE",
     .help = "also draw the histograms into FILE; with -, print only that",
     .command_line_only = true},
    {"force", 0, WL_OPTION_FLAG, .help = "replace the picture if it exists",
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

enum form { TEXT, JSON, MARKDOWN, SCRIPT, PICTURE };

struct request {
    const char *path;
    const char *svg_path; /* or NULL */
    bool force;
    enum form form;
    bool metrics;
    struct wl_row_format rows; /* its format may be NULL */
};

/* What is typed outranks what a config file asks for. */
static enum wl_status choose_form(const struct wl_args *args, struct request *request,
                                  struct wl_error *err)
{
    static const char *const flags[] = {
        [JSON] = "json", [MARKDOWN] = "markdown", [SCRIPT] = "summary"};
    const bool picture = request->svg_path != NULL && strcmp(request->svg_path, "-") == 0;
    enum form configured = TEXT;
    int typed = picture;
    request->form = picture ? PICTURE : TEXT;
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
        return wl_fail(err, WL_ERR_USAGE,
                       "standard output takes one of --json, --markdown, --svg - and -m or -f");
    if (typed == 0)
        request->form = configured;
    request->metrics =
        wl_arg_flag(args, "summary") && (typed == 0 || wl_arg_typed(args, "summary"));
    return WL_OK;
}

static enum wl_status check_svg_path(const struct request *request, struct wl_error *err)
{
    struct stat picture;

    if (request->svg_path == NULL || request->form == PICTURE ||
        stat(request->svg_path, &picture) != 0)
        return WL_OK;
    if (wl_is_standard_stream(request->svg_path))
        return wl_fail(err, WL_ERR_FILE, "the output is redirected to %s too; use --svg - for that",
                       request->svg_path);
    if (wl_same_file(request->svg_path,
                     strcmp(request->path, "-") == 0 ? "/dev/stdin" : request->path))
        return wl_fail(err, WL_ERR_FILE, "%s is the session itself; give the picture another name",
                       request->svg_path);
    if (S_ISREG(picture.st_mode) && !request->force)
        return wl_fail(err, WL_ERR_FILE, "%s exists; add --force to replace it", request->svg_path);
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
        .svg_path = wl_arg_text(args, "svg"),
        .force = wl_arg_flag(args, "force"),
        .rows = {wl_arg_text(args, "printf-format"), variables != NULL ? variables : "",
                 wl_arg_flag(args, "all")},
    };
    if ((operand != NULL) == (input_file != NULL))
        return wl_fail(err, WL_ERR_USAGE, "report takes one session file: wirelag report FILE");
    if (request->rows.format == NULL && (variables != NULL || request->rows.all))
        return wl_fail(err, WL_ERR_USAGE, "%s goes with a format, as in -f '%%d,%%d\\n' -a TR",
                       variables != NULL ? "--printf-args" : "--all");
    if ((request->rows.format != NULL && wl_row_format_check(&request->rows, err) != WL_OK) ||
        choose_form(args, request, err) != WL_OK || wl_checks_validate(args, err) != WL_OK)
        return WL_ERR_USAGE;
    return check_svg_path(request, err);
}

/* A pipe or a device is written to, and a file is replaced. */
static enum wl_status write_svg(const char *path, const struct wl_model *model,
                                struct wl_error *err)
{
    struct stat old;
    struct wl_replacement replacement = {0};
    const bool is_file = stat(path, &old) != 0 || S_ISREG(old.st_mode);
    const int fd =
        is_file ? wl_replacement_open(&replacement, path) : open(path, O_WRONLY | O_NOCTTY);
    FILE *out = fd >= 0 ? fdopen(fd, "w") : NULL;
    if (out == NULL) {
        wl_replacement_discard(&replacement);
        return wl_fail(err, WL_ERR_FILE, "cannot write %s: %s", path, strerror(errno));
    }
    struct wl_error cause;
    enum wl_status status = wl_report_svg(out, model, &cause);
    if (status == WL_OK && is_file && (fsync(fd) != 0 || !wl_replacement_commit(&replacement)))
        status = wl_fail(&cause, WL_ERR_FILE, "%s", strerror(errno));
    fclose(out);
    wl_replacement_discard(&replacement);
    if (status != WL_OK)
        wl_error_set(err, "%s: %s", path, cause.text);
    return status;
}

static enum wl_status print(const struct request *request, const struct wl_model *model,
                            struct wl_error *err)
{
    switch (request->form) {
    case JSON:
        return wl_report_write_json(stdout, wl_report_json(model), err);
    case MARKDOWN:
        return wl_report_markdown(stdout, model, err);
    case PICTURE:
        return wl_report_svg(stdout, model, err);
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
    enum wl_status status = read_request(args, &request, err);
    if (status == WL_OK)
        status = wl_selection_load(args, request.path, &model, err);
    /* A session without samples has a report, as its run had; and a check has its own verdict. */
    if (status == WL_OK && wl_model_meta(model, WL_META_SELECTION) != NULL &&
        wl_arg_nth(args, "check", 0) == NULL)
        status = wl_selection_require_samples(model, request.path, err);
    if (status == WL_OK && request.svg_path != NULL && request.form != PICTURE)
        status = write_svg(request.svg_path, model, err);
    if (status == WL_OK)
        status = print(&request, model, err);
    if (status == WL_OK)
        status = wl_checks_apply(args, model, err);
    wl_model_free(model);
    return status;
}

const struct wl_command wl_cmd_report = {
    .name = "report",
    .operands = "FILE",
    .max_operands = 1,
    .summary = "summarise a saved session",
    .description =
        "Prints the figures of each segment and workload in a session file, with exact "
        "percentiles: as text with histograms, as JSON, as a Markdown page, as a picture, "
        "or key by key for a script. A FILE of - is standard input.",
    .example = "wirelag report run.csv\n"
               "wirelag report run.csv --markdown --svg run.svg > evidence.md\n"
               "wirelag report run.csv -f '%d,%d\\n' -a TR\n"
               "wirelag report run.csv --check 'rtt.p95<20ms' --check 'lost==0'",
    .groups = {&report_options, &wl_selection_options, &wl_check_options},
    .run = run_report,
};
