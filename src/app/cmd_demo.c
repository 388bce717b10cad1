/* wirelag demo: the console on the simulated board. */
#include "commands.h"
#include "wirelag/console/console.h"
#include "wirelag/run/run.h"

/* Long enough for the board's profiler run to finish. */
#define SAMPLES_WITHOUT_TERMINAL "70"

/* Under a held arrow key a high cap fills the send buffer, so the best cap is a middle one. */
static const char *const board_settings[] = {"stages=on", "buffer=4096"};

static enum wl_status watch(struct wl_console *console, struct wl_args *args, struct wl_error *err)
{
    const bool terminal = wl_terminal_present();
    enum wl_status status = wl_args_set(args, "sim", "yes", err);
    const bool sets_board = !wl_arg_given(args, "sim-set");
    for (size_t i = 0; sets_board && status == WL_OK && i < WL_COUNT(board_settings); i++)
        status = wl_args_set(args, "sim-set", board_settings[i], err);
    if (status == WL_OK && !terminal)
        status = wl_args_set(args, "samples", SAMPLES_WITHOUT_TERMINAL, err);
    return status == WL_OK ? wl_live_run(terminal ? console : NULL, args, err) : status;
}

static enum wl_status run(struct wl_args *args, struct wl_error *err)
{
    return wl_with_console(args, watch, err);
}

const struct wl_command wl_cmd_demo = {
    .name = "demo",
    .summary = "try the console on the simulated board",
    .description =
        "The same as 'live --sim', but the board has a send buffer and reports its stages. "
        "+ and - change the "
        "board's frame-rate cap and start a segment to "
        "compare; ? lists the other keys. With no "
        "terminal it measures for about ten seconds and prints the summary.",
    .example = "wirelag demo\nwirelag demo --theme dark --output demo.csv",
    .groups = {&wl_demo_target_options, &wl_line_options, &wl_measure_options,
               &wl_console_record_options, &wl_console_options, &wl_spark_budget_options,
               &wl_telemetry_options},
    .run = run,
};
