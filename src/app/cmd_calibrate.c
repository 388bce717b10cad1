/* wirelag calibrate: the instrument's own floor, from a pty that echoes at once. */
#include <stdio.h>

#include "commands.h"
#include "wirelag/report/report.h"
#include "wirelag/run/run.h"
#include "wirelag/stats/summary.h"

static const struct wl_option options[] = {
    {"samples", 'n', WL_OPTION_COUNT, "N", "300", "round trips to time", .min = 1, .max = 1e6,
     .command_line_only = true},
    {"json", 0, WL_OPTION_FLAG, .help = "print the summary as JSON"},
    {0},
};

static const struct wl_option_group group = {"Calibration", options};

static void collect(void *model, const struct wl_event *event)
{
    if (event->kind == WL_EVENT_WARNING)
        wl_say("warning: %s", event->value);
    wl_model_add(model, event);
}

static enum wl_status time_echoes(const struct wl_args *args, struct wl_model *model,
                                  struct wl_error *err)
{
    static const struct wl_profile raw = {.name = "raw"};
    struct wl_probe_config config = {
        .profile = &raw,
        .start_ns = wl_now_ns(),
        .gap_ns = 10 * WL_MS,
        .quiet_ns = 4 * WL_MS,
        .timeout_ns = 2 * WL_S,
        .warmup = 10,
        .columns = 80,
        .rows = 24,
        .jitter = true,
    };
    wl_settings_read_priority(args, &config);
    wl_keys_parse("x", &config.stimulus, err);
    const struct wl_link_config echo = {WL_LINK_EXEC, "exec cat", WL_LINE_8N1(0), .columns = 80,
                                        .rows = 24};
    struct wl_link *link = NULL;
    struct wl_measure *measure = NULL;
    enum wl_status status = wl_link_open(&echo, &link, err);
    if (status == WL_OK)
        status = wl_measure_start(&config, link, &measure, err);
    if (status == WL_OK) {
        const struct wl_block block = {.label = "floor", .samples = wl_arg_count(args, "samples")};
        wl_measure_command(measure,
                           &(struct wl_probe_command){WL_COMMAND_MEASURE, 1, .block = block});
        struct wl_probe_status gauges = {0};
        while (gauges.done_id == 0 && !gauges.gave_up && wl_signals_count() == 0) {
            wl_poll_until(NULL, 0, wl_now_ns() + 50 * WL_MS);
            gauges = wl_measure_drain(measure, (struct wl_sink){collect, model});
        }
    }
    wl_measure_free(measure);
    wl_link_close(link);
    return status;
}

static void explain(const struct wl_stats *rtt)
{
    const struct wl_phrase median = wl_time_phrase(rtt->median.ns);
    const struct wl_phrase max = wl_time_phrase((double)rtt->max_ns);
    printf("The floor of this machine, from %llu round trips through a pty that echoes at once:\n\n"
           "  min %s   median %s   p95 %s   p99 %s   max %s\n\n",
           (unsigned long long)rtt->count, wl_time_phrase((double)rtt->min_ns).text, median.text,
           wl_time_phrase(rtt->p95.ns).text, wl_time_phrase(rtt->p99_ns).text, max.text);
    printf("A median measured here holds up to %s that is the host's and not the board's.\n"
           "Differences under %s, and single outliers under %s, may be the host's too.\n"
           "A USB adapter adds more: time it with a loopback plug and 'run --profile raw'.\n",
           median.text, wl_time_phrase(rtt->p95.ns - (double)rtt->min_ns).text, max.text);
}

static enum wl_status run_command(struct wl_args *args, struct wl_error *err)
{
    struct wl_model *model = wl_model_new();
    if (model == NULL)
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    wl_signals_catch();
    wl_signals_end_blocked_output();
    enum wl_status status = time_echoes(args, model, err);
    if (status == WL_OK)
        status = wl_model_refine(model, err);
    const struct wl_stats *rtt =
        &wl_group_summary(wl_model_next_group(model, NULL), WL_WHOLE)->figures[WL_FIGURE_RTT];
    if (status == WL_OK && rtt->count == 0)
        status = wl_fail(err, WL_ERR_LINK, "no round trip through 'cat' on a pty was timed");
    if (status == WL_OK && wl_arg_flag(args, "json"))
        status = wl_report_write_json(stdout, wl_report_json(model), err);
    else if (status == WL_OK)
        explain(rtt);
    wl_model_free(model);
    return status;
}

const struct wl_command wl_cmd_calibrate = {
    .name = "calibrate",
    .summary = "measure this machine's own floor",
    .description = "Times round trips through a pty that echoes at once, with the same thread that "
                   "measures boards. What it finds is the host's share of every figure, and so the "
                   "least that can be resolved here. It opens no serial port.",
    .example = "wirelag calibrate\nwirelag calibrate --realtime --cpu 1",
    .groups = {&group, &wl_priority_options},
    .run = run_command,
};
