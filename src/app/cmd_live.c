/* wirelag live: the console on a board. */
#include "commands.h"
#include "wirelag/console.h"
#include "wirelag/run.h"

static enum wl_status watch(struct wl_console *console, struct wl_args *args, struct wl_error *err)
{
    if (!wl_terminal_at_hand())
        return wl_fail(err, WL_ERR_USAGE,
                       "live needs a terminal to draw on; 'wirelag run' measures without one");
    const bool has_target = wl_arg_given(args, "port") || wl_arg_given(args, "exec") ||
                            wl_arg_given(args, "tcp") || wl_arg_flag(args, "sim");
    return (has_target ? wl_live_run : wl_live_choose)(console, args, err);
}

static enum wl_status run(struct wl_args *args, struct wl_error *err)
{
    return wl_with_console(args, false, watch, err);
}

const struct wl_command wl_cmd_live = {
    .name = "live",
    .summary = "measure a board and watch it in the console",
    .description =
        "Puts the board's editor into insert mode, types into it, and draws round-trip and settle "
        "times as they come, beside any SPARK profiler output. With no target it offers the serial "
        "ports and the simulated board. Press ? for the keys; q quits and prints the summary. With "
        "--samples, measuring stops after so many keys and the console stays.",
    .example = "wirelag live --port /dev/ttyUSB0 --baud 115200 --output run.csv\n"
               "wirelag live --exec 'busybox vi' --baud 115200 --profile vi",
    .groups = {&wl_target_options, &wl_line_options, &wl_measure_options, &wl_record_options,
               &wl_console_options, &wl_spark_budget_options, &wl_telemetry_options},
    .run = run,
};
