/* wirelag spark: the SPARK profiler's results, a timeslot budget, and two runs compared. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "wirelag/base/decode.h"
#include "wirelag/base/output_queue.h"
#include "wirelag/link/link.h"
#include "wirelag/report/report.h"
#include "wirelag/run/run.h"

#define SNIFF_BYTES ((size_t)64 << 10)
#define PIPED_SESSION_MAX ((size_t)1 << 30)
#define STEP_NS (100 * WL_MS)
#define LINGER_NS (300 * WL_MS) /* for the formulas, which follow the last constant */

static const struct wl_option port_options[] = {
    {"port", 'p', WL_OPTION_PATH, "PATH",
     .help = "listen to a board on this serial port; nothing is sent"},
    {"baud", 'b', WL_OPTION_COUNT, "N", "115200", "the port's baud rate", .min = WL_BAUD_MIN,
     .max = WL_BAUD_MAX},
    {"wait", 0, WL_OPTION_DURATION, "TIME",
     .help = "give up if the profiler has not finished by then", .min = (double)WL_MS,
     .max = (double)WL_DURATION_MAX_NS, .command_line_only = true},
    {"output", 'o', WL_OPTION_PATH, "FILE", .help = "also save the port's lines as a session",
     .command_line_only = true},
    {"force", 0, WL_OPTION_FLAG, .help = "let --output replace a file", .command_line_only = true},
    {0},
};

static const struct wl_option output_options[] = {
    {"run", 0, WL_OPTION_COUNT, "N",
     .help = "only this run, counted from 1; give it twice to compare two", .min = 1, .max = 1e15,
     .repeats = true, .command_line_only = true},
    {"compare", 0, WL_OPTION_FLAG, .help = "compare the last two runs; on a port, wait for two",
     .command_line_only = true},
    {"json", 0, WL_OPTION_FLAG, .help = "print JSON"},
    {"csv", 0, WL_OPTION_FLAG, .help = "print CSV, one line a time"},
    {0},
};

static const struct wl_option_group port_group = {"Listening", port_options};
static const struct wl_option_group output_group = {"Output", output_options};

static void take_event(void *spark, const struct wl_event *event)
{
    if (event->kind == WL_EVENT_PROFILER)
        wl_spark_line(spark, event->value, event->value_len);
}

static void start_again(void *spark)
{
    wl_spark_clear(spark);
}

static enum wl_status read_text(const char *path, struct wl_decoder *decoder, char **text,
                                struct wl_spark *spark, struct wl_error *err)
{
    const struct wl_session_reader reader =
        wl_load_reader((struct wl_sink){take_event, spark}, NULL);
    size_t len = 0;
    if (wl_decoder_read(decoder, SNIFF_BYTES, text, &len, err) != WL_OK)
        return WL_ERR_FILE;
    if (!wl_session_sniff(*text, len)) {
        const char *piece = *text;
        for (size_t count = len; count > 0;) {
            wl_spark_feed(spark, (const uint8_t *)piece, count);
            if (wl_decoder_next(decoder, &piece, &count, err) != WL_OK)
                return WL_ERR_FILE;
        }
        if (wl_spark_run_count(spark) == 0 && wl_looks_binary(*text, len))
            return wl_fail(err, WL_ERR_FILE, WL_NOT_TEXT, wl_decoder_name(decoder));
        return WL_OK;
    }
    if (strcmp(path, "-") != 0 && wl_decoder_size(decoder) > 0)
        return wl_load_stream(path, reader.sink, start_again, err);
    if (wl_decoder_read(decoder, PIPED_SESSION_MAX, text, &len, err) != WL_OK)
        return WL_ERR_FILE;
    if (len >= PIPED_SESSION_MAX)
        return wl_fail(err, WL_ERR_FILE, "a piped session may be up to 1 GiB: give a file's name");
    return wl_session_read_memory(wl_decoder_name(decoder), *text, len, &reader, err);
}

/* A log or a saved session; "-" is standard input. A signal ends a wait as the end of the input
 * would. Fails with WL_ERR_FILE. */
static enum wl_status read_log(const char *path, struct wl_spark *spark, struct wl_error *err)
{
    struct wl_decoder *decoder = NULL;
    char *text = NULL;
    if (wl_decoder_open(path, &decoder, err) != WL_OK)
        return WL_ERR_FILE;
    if (wl_decoder_size(decoder) == 0)
        wl_signals_catch();
    wl_decoder_end_when(decoder, wl_signals_count);
    const enum wl_status status = read_text(path, decoder, &text, spark, err);
    wl_spark_finish(spark);
    free(text);
    wl_decoder_close(decoder);
    return status;
}

struct listener {
    const char *name;
    size_t runs; /* to wait for */
    struct wl_spark *spark;
    struct wl_link *link;
    struct wl_recorder *recorder;
    struct wl_spark_splitter splitter;
    bool down;
    int64_t start_ns;
    int64_t last_line_ns;
    uint64_t bytes;
    char shown[320];
};

static void show(struct listener *listener, const char *progress)
{
    if (strcmp(progress, listener->shown) != 0)
        wl_show_progress(progress);
    wl_text_copy(listener->shown, sizeof listener->shown, progress);
}

static void take_line(void *context, const char *line, size_t len)
{
    struct listener *listener = context;
    const bool ours = wl_spark_resembles(line, len);
    wl_spark_line(listener->spark, line, len);
    if (ours)
        listener->last_line_ns = wl_now_ns();

    const struct wl_spark_run *run = wl_spark_latest(listener->spark);
    if (listener->recorder != NULL && (ours || run != NULL)) {
        const size_t indent = strspn(line, " \t");
        struct wl_event event =
            wl_event_text(WL_EVENT_PROFILER, wl_now_ns() - listener->start_ns, "", line + indent);
        event.value_len = len - indent;
        wl_recorder_event(listener->recorder, &event);
    }
    if (run != NULL)
        show(listener,
             wl_phrase("%3.0f%%  %s", run->progress * 100, wl_spark_describe(run).text).text);
}

static bool has_enough(const struct listener *listener)
{
    size_t ended = 0;
    for (size_t i = 0; i < wl_spark_run_count(listener->spark); i++) {
        const enum wl_spark_state state = wl_spark_run(listener->spark, i)->state;
        if (state == WL_SPARK_FAILED)
            return true;
        ended += state == WL_SPARK_FINISHED;
    }
    return ended >= listener->runs;
}

/* A board whose own USB port is the UART vanishes at the very reset that starts the profiler. */
static enum wl_status step(struct listener *listener, struct wl_error *err)
{
    uint8_t bytes[4096];
    if (listener->down) {
        wl_poll_until(NULL, 0, wl_now_ns() + STEP_NS / 4);
        listener->down = wl_link_reopen(listener->link, &(struct wl_error){""}) != WL_OK;
        return WL_OK;
    }
    wl_link_wait(listener->link, -1, wl_now_ns() + STEP_NS);
    const ssize_t count = wl_link_read(listener->link, bytes, sizeof bytes);
    if (count != WL_LINK_DOWN) {
        listener->bytes += (uint64_t)count;
        wl_spark_split(&listener->splitter, bytes, (size_t)count, take_line, listener);
        return WL_OK;
    }
    listener->down = true;
    wl_spark_split_flush(&listener->splitter, take_line, listener);
    if (has_enough(listener))
        return WL_OK;
    if (!listener->link->info.can_reopen)
        return wl_fail(err, WL_ERR_LINK, "%s went down before the profiler finished: %s",
                       listener->name, listener->link->down_reason);
    wl_link_release(listener->link);
    show(listener, "the port is gone; waiting for it to come back");
    return WL_OK;
}

static enum wl_status give_up(const struct listener *listener, struct wl_error *err)
{
    if (wl_spark_run_count(listener->spark) > 0)
        return wl_fail(err, WL_ERR_LINK, "the profiler on %s did not finish", listener->name);
    if (listener->bytes > 0)
        return wl_fail(err, WL_ERR_LINK,
                       "no profiler output among %" PRIu64 " bytes from %s: check --baud",
                       listener->bytes, listener->name);
    return wl_fail(err, WL_ERR_LINK,
                   "no profiler output from %s: it prints only once, so reset the board",
                   listener->name);
}

static enum wl_status follow(struct listener *listener, int64_t wait_ns, struct wl_error *err)
{
    const bool queued = wl_output_queue_open(STDERR_FILENO);
    dprintf(queued ? wl_output_queue_fd() : STDERR_FILENO,
            "listening to %s at %" PRIu32 " baud; reset the board to start the profiler\n",
            listener->name, listener->link->info.line.baud);
    for (;;) {
        const int64_t now_ns = wl_now_ns();
        const bool stop = wl_signals_count() > 0 ||
                          (wait_ns != WL_NO_TIME && now_ns - listener->start_ns >= wait_ns);
        if (has_enough(listener) &&
            (stop || listener->down || now_ns - listener->last_line_ns >= LINGER_NS))
            return WL_OK;
        if (stop)
            return give_up(listener, err);
        if (step(listener, err) != WL_OK)
            return WL_ERR_LINK;
    }
}

/* Listens to --port, across resets and replugging, until so many runs have finished or one has
 * failed. Never writes to it. Fails with WL_ERR_LINK if the port cannot be opened or the runs do
 * not come in time; the parser then holds what did come. */
static enum wl_status listen_to_port(const struct wl_args *args, const char *name, size_t runs,
                                     struct wl_spark *spark, struct wl_error *err)
{
    const struct wl_link_config port = {WL_LINK_PORT, wl_arg_text(args, "port"),
                                        .line = WL_LINE_8N1((uint32_t)wl_arg_count(args, "baud"))};
    const struct wl_recorder_setup setup = {wl_arg_text(args, "output"),
                                            .force = wl_arg_flag(args, "force")};
    const struct wl_event facts[] = {wl_event_text(WL_EVENT_META, 0, "version", WIRELAG_VERSION),
                                     wl_event_text(WL_EVENT_META, 0, "target", name)};
    struct listener listener = {name, runs, spark, .start_ns = wl_now_ns()};
    wl_signals_catch();
    if (setup.path != NULL && wl_recorder_open(&setup, &listener.recorder, err) != WL_OK)
        return WL_ERR_FILE;
    for (size_t i = 0; setup.path != NULL && i < WL_COUNT(facts); i++)
        wl_recorder_event(listener.recorder, &facts[i]);
    enum wl_status status = wl_link_open(&port, &listener.link, err);
    if (status == WL_OK)
        status = follow(&listener, wl_arg_duration_ns(args, "wait"), err);
    wl_spark_split_flush(&listener.splitter, take_line, &listener);
    wl_spark_finish(spark);
    show(&listener, "");
    wl_link_close(listener.link);
    if (status == WL_OK && listener.recorder != NULL)
        status = wl_recorder_close(listener.recorder, err);
    wl_recorder_abandon(listener.recorder);
    return status;
}

struct source {
    struct wl_spark *spark;
    char name[256]; /* printable */
};

struct job {
    const struct wl_args *args;
    const char *port; /* or NULL */
    size_t file_count;
    size_t source_count;
    size_t pick_count;
    bool csv;
    struct source sources[2];
    struct wl_spark_entry entries[WL_SPARK_RUNS_MAX];
    struct wl_spark_report report;
};

static enum wl_status check_usage(struct job *job, struct wl_error *err)
{
    const struct wl_args *args = job->args;
    while (wl_arg_operand(args, job->file_count) != NULL)
        job->file_count++;
    while (wl_arg_nth(args, "run", job->pick_count) != NULL)
        job->pick_count++;
    /* A port in the config file is for when no file is named. */
    if (job->file_count == 0 || wl_arg_typed(args, "port"))
        job->port = wl_arg_text(args, "port");
    job->source_count = job->file_count + (job->port != NULL);
    job->csv =
        wl_arg_flag(args, "csv") && (wl_arg_typed(args, "csv") || !wl_arg_flag(args, "json"));

    const char *cause = NULL;
    if (job->source_count == 0)
        cause = "name a log or a session, - for standard input, or a board with --port PATH";
    else if (job->source_count > 2)
        cause = "two runs can be compared: name two files, or one file and a port";
    else if (job->pick_count > 2)
        cause = "--run can be given once, or twice to compare two runs";
    else if (job->pick_count == 1 && job->source_count == 1 && wl_arg_flag(args, "compare"))
        cause = "--compare needs two runs: give --run twice, or not at all";
    else if (job->csv && wl_arg_flag(args, "json") && wl_arg_typed(args, "json"))
        cause = "choose one of --json and --csv";
    else if (job->pick_count > 0 && job->file_count == 0)
        cause = "--run picks from a file; to compare two runs on a port, use --compare";
    else if (job->port == NULL && (wl_arg_given(args, "output") || wl_arg_given(args, "wait")))
        cause = "--output and --wait go with --port; to save a table, redirect standard output";
    return cause != NULL ? wl_fail(err, WL_ERR_USAGE, "%s", cause) : WL_OK;
}

static enum wl_status read_source(struct job *job, size_t index, struct wl_error *err)
{
    const struct wl_args *args = job->args;
    struct source *source = &job->sources[index];
    const bool is_file = index < job->file_count;
    const char *path = is_file ? wl_arg_operand(args, index) : job->port;
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    wl_text_printable(source->name, sizeof source->name, name, strlen(name));
    source->spark = wl_spark_new();
    if (source->spark == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    if (!is_file)
        return listen_to_port(args, source->name,
                              job->source_count == 1 && wl_arg_flag(args, "compare") ? 2 : 1,
                              source->spark, err);
    if (read_log(path, source->spark, err) != WL_OK)
        return WL_ERR_FILE;
    if (wl_spark_run_count(source->spark) == 0)
        return wl_fail(err, WL_ERR_FILE, "no profiler output in %s", source->name);
    if (wl_spark_forgotten_runs(source->spark) > 0)
        wl_say("warning: %s: only the last %d runs are kept", source->name, WL_SPARK_RUNS_MAX);
    return WL_OK;
}

static void add_entry(struct job *job, const struct source *source, size_t index)
{
    job->entries[job->report.count++] =
        (struct wl_spark_entry){wl_spark_run(source->spark, index), source->name,
                                wl_spark_forgotten_runs(source->spark) + index + 1};
}

/* The last that finished, or else the one with the most times. */
static size_t fullest_run(const struct wl_spark *spark)
{
    size_t best = 0;
    for (size_t i = 1; i < wl_spark_run_count(spark); i++)
        if (wl_spark_run(spark, i)->state == WL_SPARK_FINISHED ||
            (wl_spark_run(spark, best)->state != WL_SPARK_FINISHED &&
             wl_spark_run(spark, i)->time_count >= wl_spark_run(spark, best)->time_count))
            best = i;
    return best;
}

static enum wl_status choose_all(struct job *job, struct wl_error *err)
{
    struct wl_spark_report *report = &job->report;
    const bool asked = wl_arg_flag(job->args, "compare");
    for (size_t i = 0; i < wl_spark_run_count(job->sources[0].spark); i++) {
        add_entry(job, &job->sources[0], i);
        const struct wl_spark_run *run = job->entries[i].run;
        if (run->time_count > 0 && (asked || (!job->csv && run->state == WL_SPARK_FINISHED))) {
            report->before = report->after;
            report->after = &job->entries[i];
        }
    }
    if (report->before == NULL)
        report->after = NULL;
    if (asked && report->before == NULL)
        return wl_fail(err, WL_ERR_FILE, "%s has fewer than two runs with times to compare",
                       job->sources[0].name);
    return WL_OK;
}

static enum wl_status choose(struct job *job, struct wl_error *err)
{
    job->report.entries = job->entries;
    if (job->source_count == 1 && job->pick_count == 0)
        return choose_all(job, err);
    for (size_t i = 0; i < job->source_count || i < job->pick_count; i++) {
        const struct source *source = &job->sources[i < job->source_count ? i : 0];
        const char *pick = wl_arg_nth(job->args, "run", i < job->pick_count ? i : 0);
        const uint64_t first = wl_spark_forgotten_runs(source->spark) + 1;
        const uint64_t last = first + wl_spark_run_count(source->spark) - 1;
        uint64_t number = 0;
        if (pick == NULL)
            add_entry(job, source, fullest_run(source->spark));
        else if (wl_parse_u64(pick, &number) && number >= first && number <= last)
            add_entry(job, source, (size_t)(number - first));
        else
            return wl_fail(err, WL_ERR_USAGE, "--run %s: %s has runs %" PRIu64 " to %" PRIu64, pick,
                           source->name, first, last);
    }
    if (job->report.count == 2) {
        job->report.before = &job->entries[0];
        job->report.after = &job->entries[1];
    }
    return WL_OK;
}

static void warn(const struct wl_spark_entry *entry, const char *text)
{
    fprintf(stderr, "wirelag: warning: %s, run %" PRIu64 ": %s\n", entry->source, entry->number,
            text);
}

/* The table holds these itself; a script's user would not see them in JSON or CSV. */
static void show_warnings(const struct wl_spark_report *report)
{
    for (size_t i = 0; i < report->count; i++) {
        const struct wl_spark_entry *entry = &report->entries[i];
        char text[WL_SPARK_SHORTFALL_SIZE];
        if (!entry->run->complete)
            warn(entry, wl_spark_describe(entry->run).text);
        for (size_t k = 0; k < entry->run->note_count && k < WL_SPARK_NOTES; k++)
            warn(entry, entry->run->notes[k]);
        if (wl_spark_budget_is_asked(&report->budget) &&
            wl_spark_shortfall(entry->run, &report->budget, text))
            warn(entry, text);
    }
}

static enum wl_status print(struct job *job, struct wl_error *err)
{
    wl_prepare_to_print();
    const enum wl_status status = choose(job, err);
    if (status != WL_OK && job->report.count == 0)
        return status;
    if (job->csv || wl_arg_flag(job->args, "json"))
        show_warnings(&job->report);
    if (job->csv && wl_spark_budget_is_asked(&job->report.budget))
        wl_say("warning: CSV holds only the rows; the table and --json have the budget");
    if (job->csv)
        wl_spark_write_csv(stdout, &job->report);
    else if (!wl_arg_flag(job->args, "json"))
        wl_spark_write_table(stdout, &job->report);
    else if (wl_report_write_json(stdout, wl_spark_json(&job->report), err) != WL_OK)
        return WL_ERR_FILE;
    return status;
}

static enum wl_status do_job(struct job *job, struct wl_error *err)
{
    if (check_usage(job, err) != WL_OK ||
        wl_spark_budget_from_args(job->args, &job->report.budget, err) != WL_OK)
        return WL_ERR_USAGE;
    for (size_t i = 0; i < job->file_count; i++)
        if (read_source(job, i, err) != WL_OK)
            return WL_ERR_FILE;
    if (job->port == NULL)
        return print(job, err);

    /* What a board did print is shown even when it then failed. */
    const struct source *board = &job->sources[job->file_count];
    const enum wl_status status = read_source(job, job->file_count, err);
    const struct wl_spark_run *last = board->spark != NULL ? wl_spark_latest(board->spark) : NULL;
    if (last == NULL)
        return status;
    const enum wl_status printed = print(job, status == WL_OK ? err : &(struct wl_error){""});
    if (status == WL_OK && last->state == WL_SPARK_FAILED)
        return wl_fail(err, WL_ERR_LINK, "the profiler on %s stopped with SWC Error %d",
                       board->name, last->error_code);
    return status != WL_OK ? status : printed;
}

static enum wl_status run(struct wl_args *args, struct wl_error *err)
{
    struct job job = {.args = args};
    const enum wl_status status = do_job(&job, err);
    for (size_t i = 0; i < WL_COUNT(job.sources); i++)
        wl_spark_free(job.sources[i].spark);
    return status;
}

const struct wl_command wl_cmd_spark = {
    .name = "spark",
    .operands = "[FILE [FILE]]",
    .max_operands = 2,
    .summary = "SPARK profiler results and a timeslot budget",
    .description =
        "Reads the output of the SPARK Wireless Core profiler from a terminal log, a saved "
        "session, standard input (-) or a board, and shows its times, its constants and how far "
        "each row is "
        "from its formula. Rows that lost bytes are reported and left out. Two files, a file and a "
        "port, or two runs in one file are compared row by row.",
    .example = "wirelag spark profiler.log --payload 100\n"
               "wirelag spark --port /dev/ttyACM0 --slot 250us --air-time 140us\n"
               "wirelag spark before.log after.log",
    .groups = {&wl_spark_budget_options, &output_group, &port_group},
    .run = run,
};
