/* wirelag run: measures without the console. */
#include "commands.h"
#include "wirelag/check/check.h"
#include "wirelag/run/headless.h"

static const struct wl_option options[] = {
    {"json", 0, WL_OPTION_FLAG, .help = "print the summary as JSON"},
    {"duration", 0, WL_OPTION_DURATION, "T", .help = "measure for this long, as in a soak test",
     .min = (double)WL_MS, .max = (double)WL_DURATION_MAX_NS},
    {"find-limit", 0, WL_OPTION_FLAG, .command_line_only = true,
     .help = "search for the fastest typing that keeps up, or under paste for the longest that "
             "arrives whole"},
    {"like", 0, WL_OPTION_PATH, "FILE", .command_line_only = true,
     .help = "send a saved session's keys again, with its settings and timing"},
    {"keys", 0, WL_OPTION_PATH, "FILE", .command_line_only = true,
     .help = "play the keys that were typed in a session or an asciicast, whatever they do"},
    {0},
};

static const struct wl_option_group group = {"Run", options};

static enum wl_status check_combinations(const struct wl_args *args, struct wl_error *err)
{
    static const char *const clashes[][2] = {
        {"find-limit", "like"}, {"find-limit", "rate"}, {"find-limit", "label"},
        {"like", "samples"},    {"like", "workload"},   {"keys", "like"},
        {"keys", "find-limit"}, {"keys", "samples"},    {"keys", "workload"},
        {"keys", "rate"},
    };
    for (size_t i = 0; i < WL_COUNT(clashes); i++)
        if (wl_arg_typed(args, clashes[i][0]) && wl_arg_typed(args, clashes[i][1]))
            return wl_fail(err, WL_ERR_USAGE, "--%s does not go with --%s", clashes[i][1],
                           clashes[i][0]);
    return WL_OK;
}

static enum wl_status measure(const struct wl_args *args, const struct wl_rerun *rerun,
                              const struct wl_key_file *keys, struct wl_error *err)
{
    struct wl_headless headless;
    enum wl_status status = wl_headless_open(&headless, args, err);
    if (status != WL_OK)
        return status;
    struct wl_block block = wl_run_first_block(headless.run);
    const bool searching = wl_arg_flag(args, "find-limit");
    if (headless.end_ns != WL_NEVER && !searching && !wl_arg_typed(args, "samples"))
        block.samples = 0;
    else
        block.samples = wl_block_samples(&block);
    if (searching)
        return wl_find_limit(&headless, block, err);
    if (rerun != NULL) {
        status = wl_rerun_play(rerun, &headless, err);
    } else if (keys != NULL) {
        status = wl_key_file_play(keys, &headless, err);
    } else {
        headless.expected_samples = wl_block_total(&block);
        status = wl_headless_measure(&headless, &block, err);
    }
    return wl_headless_finish(&headless, status, false, err);
}

static enum wl_status run_command(struct wl_args *args, struct wl_error *err)
{
    enum wl_status status = check_combinations(args, err);
    struct wl_rerun *rerun = NULL;
    if (status == WL_OK && wl_arg_text(args, "like") != NULL)
        status = wl_rerun_load(wl_arg_text(args, "like"), args, &rerun, err);
    struct wl_key_file *keys = NULL;
    if (status == WL_OK && wl_arg_text(args, "keys") != NULL)
        status = wl_key_file_load(wl_arg_text(args, "keys"), args, &keys, err);
    if (status == WL_OK)
        status = measure(args, rerun, keys, err);
    wl_key_file_free(keys);
    wl_rerun_free(rerun);
    return status;
}

const struct wl_command wl_cmd_run = {
    .name = "run",
    .summary = "measure without the console, and print a summary",
    .description = "Puts the editor into insert mode, times its answers to keys, erases what it "
                   "typed and prints a summary. Progress goes to standard error. Ctrl-C or SIGTERM "
                   "ends it early, with the summary of what was measured.",
    .example = "wirelag run --port /dev/ttyUSB0 --samples 200 --output before.csv\n"
               "wirelag run --exec 'busybox vi' --baud 115200 --profile vi --json\n"
               "wirelag run --sim --check 'rtt.p95<40ms' --check 'lost==0'",
    .groups = {&wl_target_options, &group, &wl_measure_options, &wl_line_options,
               &wl_record_options, &wl_check_options, &wl_telemetry_options},
    .run = run_command,
};
