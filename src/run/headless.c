#include "wirelag/run/headless.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "wirelag/base/output_queue.h"
#include "wirelag/check/check.h"
#include "wirelag/session/session.h"

#define PUMP_EVERY_NS (25 * WL_MS)
#define TERMINAL_PROGRESS_NS (200 * WL_MS)
#define LOG_PROGRESS_NS (5 * WL_S)

enum { MIXED_ROUND_KEYS = 250, REPEAT_SCROLL_ROUND_KEYS = 120 };

/* A round may be longer than was expected. Until its block ends, a key is still to come. */
static void outgrow_estimate(struct wl_headless *headless)
{
    if (headless->round_keys == 0 || headless->expected_samples == 0 ||
        headless->samples < headless->block_due)
        return;
    headless->block_due++;
    headless->expected_samples++;
}

static void watch(void *context, const struct wl_event *event)
{
    struct wl_headless *headless = context;
    if (event->kind == WL_EVENT_SAMPLE) {
        if (headless->first_sample_ns == 0)
            headless->first_sample_ns = event->time_ns;
        headless->samples += event->sample.outcome == WL_OUTCOME_WARMUP ? 0 : 1;
        outgrow_estimate(headless);
    }
    /* The summary has each topic's latest warning, so the first is enough here. */
    if (event->kind == WL_EVENT_WARNING &&
        strstr(headless->told_topics, wl_phrase("<%.45s>", event->name).text) == NULL) {
        wl_text_append(headless->told_topics, sizeof headless->told_topics, "<%.45s>", event->name);
        wl_say("warning: %s", event->value);
    }
    if (event->kind == WL_EVENT_LOG && (strcmp(event->name, WL_LOG_LAST_SCREEN) == 0 ||
                                        strcmp(event->name, WL_LOG_LAST_OUTPUT) == 0))
        wl_say("%s | %s", event->name, event->value);
    /* Before the first key, a link that goes down is the run's one cause of failure. */
    const enum wl_link_event what = wl_link_event_of(event);
    if (headless->first_sample_ns != 0 &&
        (what == WL_LINK_EVENT_DOWN || what == WL_LINK_EVENT_UP || what == WL_LINK_EVENT_RESET ||
         what == WL_LINK_EVENT_OVERFLOW))
        wl_say("%s: %s", event->name, event->value);
}

enum wl_status wl_headless_open(struct wl_headless *headless, const struct wl_args *args,
                                struct wl_error *err)
{
    const int64_t duration_ns = wl_arg_duration_ns(args, "duration");
    *headless = (struct wl_headless){
        .args = args,
        .end_ns = duration_ns == WL_NO_TIME ? WL_NEVER : duration_ns,
        .on_terminal = isatty(STDERR_FILENO) == 1,
    };
    enum wl_status status = wl_checks_validate(args, err);
    if (status != WL_OK)
        return status;
    wl_signals_catch();
    wl_output_queue_open(STDERR_FILENO);
    status = wl_run_open(&(struct wl_run_setup){.args = args, .tap = {watch, headless}},
                         &headless->run, err);
    return status == WL_OK ? WL_OK : wl_checks_conclude(args, &(struct wl_results){0}, status, err);
}

bool wl_headless_going(const struct wl_headless *headless)
{
    const struct wl_run_status *status = wl_run_status(headless->run);
    return wl_signals_count() == 0 && status->phase != WL_PHASE_STOPPED &&
           status->phase != WL_PHASE_STOPPING && status->elapsed_ns < headless->end_ns;
}

static int64_t time_left_ns(const struct wl_headless *headless, int64_t now_ns)
{
    int64_t left_ns = headless->end_ns == WL_NEVER ? WL_NEVER : headless->end_ns - now_ns;
    if (headless->samples >= 3 && headless->expected_samples >= headless->samples)
        left_ns =
            wl_min_ns(left_ns, (now_ns - headless->first_sample_ns) / (int64_t)headless->samples *
                                   (int64_t)(headless->expected_samples - headless->samples));
    return left_ns;
}

static void show_progress(struct wl_headless *headless)
{
    const struct wl_run_status *status = wl_run_status(headless->run);
    const int64_t now_ns = status->elapsed_ns;
    /* A log gets fewer lines as a soak goes on. */
    const int64_t every_ns =
        headless->on_terminal ? TERMINAL_PROGRESS_NS : wl_max_ns(LOG_PROGRESS_NS, now_ns / 20);
    if ((headless->shown_ns != 0 && now_ns < headless->shown_ns + every_ns) ||
        (!headless->on_terminal && headless->samples == 0))
        return;
    headless->shown_ns = now_ns;

    char text[200];
    wl_text_printable(text, 32, status->block.label, strlen(status->block.label));
    wl_text_append(text, sizeof text, ": %" PRIu64, headless->samples);
    if (headless->expected_samples > 0)
        wl_text_append(text, sizeof text, " of %s%" PRIu64,
                       headless->round_keys > 0 ? "about " : "", headless->expected_samples);
    wl_text_append(text, sizeof text, ", %" PRIu64 " lost",
                   wl_model_counts(wl_run_model(headless->run))->status[WL_OUTCOME_LOST]);
    const int64_t left_ns = time_left_ns(headless, now_ns);
    if (status->phase == WL_PHASE_HANDSHAKE || status->phase == WL_PHASE_LINK_DOWN)
        wl_text_append(text, sizeof text, ", waiting for the board");
    else if (left_ns != WL_NEVER)
        wl_text_append(text, sizeof text, ", %" PRId64 ":%02" PRId64 " left", left_ns / WL_S / 60,
                       left_ns / WL_S % 60);
    wl_show_progress(text);
}

/* A soak must not wait until morning to say that its statistics go nowhere. */
static void tell_of_telemetry(struct wl_headless *headless, bool only_news)
{
    const struct wl_telemetry *telemetry = wl_run_telemetry(headless->run);
    for (int sink = 0; telemetry != NULL && sink < WL_TELEMETRY_SINK_COUNT; sink++) {
        const struct wl_telemetry_status status =
            wl_telemetry_status(telemetry, (enum wl_telemetry_sink)sink);
        const bool news =
            !status.connected && status.error[0] != '\0' && !headless->told_sinks[sink];
        if (status.enabled && (news || !only_news))
            wl_say("%s%s", only_news ? "warning: " : "", wl_telemetry_describe(&status).text);
        headless->told_sinks[sink] |= news;
    }
}

static void wait_for(struct wl_headless *headless, bool endless)
{
    do {
        wl_poll_until(NULL, 0, wl_now_ns() + PUMP_EVERY_NS);
        wl_run_pump(headless->run);
        show_progress(headless);
        tell_of_telemetry(headless, true);
        const struct wl_recorder *recorder = wl_run_recorder(headless->run);
        const char *problem = recorder != NULL ? wl_recorder_status(recorder)->problem : "";
        if (problem[0] != '\0' && !headless->told_disk)
            wl_say("warning: %s", problem);
        headless->told_disk = problem[0] != '\0';
    } while ((endless || wl_run_status(headless->run)->busy) && wl_headless_going(headless));
}

uint64_t wl_block_samples(const struct wl_block *block)
{
    if (block->samples > 0)
        return block->samples;
    if (wl_round_keys(block->workload) > 0)
        return 1; /* which the probe rounds up to one round */
    return block->workload == WL_WORKLOAD_EDIT ? WL_DEFAULT_EDIT_SAMPLES : WL_DEFAULT_SAMPLES;
}

uint64_t wl_round_keys(enum wl_workload workload)
{
    if (workload == WL_WORKLOAD_MIXED)
        return MIXED_ROUND_KEYS;
    return workload == WL_WORKLOAD_REPEAT_SCROLL ? REPEAT_SCROLL_ROUND_KEYS : 0;
}

uint64_t wl_block_total(const struct wl_block *block)
{
    const uint64_t round_keys = wl_round_keys(block->workload);
    if (block->samples > 0 && block->samples < round_keys)
        return round_keys;
    return block->samples * (block->workload == WL_WORKLOAD_EDIT ? WL_EDIT_KINDS : 1);
}

enum wl_status wl_headless_measure(struct wl_headless *headless, const struct wl_block *block,
                                   struct wl_error *err)
{
    headless->block_due = headless->samples + wl_block_total(block);
    headless->round_keys = wl_round_keys(block->workload);
    const enum wl_status status = wl_run_measure(headless->run, block, err);
    if (status == WL_OK)
        wait_for(headless, block->samples == 0);
    /* What a finished block has skipped, or was wrongly expected to have, is not still to come. */
    const uint64_t due = headless->block_due;
    if (!wl_run_status(headless->run)->busy && headless->samples < due &&
        due <= headless->expected_samples)
        headless->expected_samples -= due - headless->samples;
    return status;
}

enum wl_status wl_headless_turn(struct wl_headless *headless, const struct wl_knob *knob,
                                const char *value, struct wl_error *err)
{
    const struct wl_run_status *status = wl_run_status(headless->run);
    const char *current = wl_run_knob_value(headless->run, knob);
    if (current != NULL && strcmp(current, value) == 0)
        return WL_OK;
    const uint32_t notices = status->notice_count;
    const enum wl_status refusal = wl_run_turn(headless->run, knob, value, false, err);
    if (refusal != WL_OK)
        return refusal;
    wait_for(headless, false);
    return status->notice_count == notices ? WL_OK
                                           : wl_fail(err, WL_ERR_LINK, "%s", status->notice);
}

static json_t *summary_json(const struct wl_headless *headless)
{
    const struct wl_model *model = wl_run_model(headless->run);
    return headless->ranks_in_json ? wl_report_ranking_json(model) : wl_report_json(model);
}

enum wl_status wl_headless_finish(struct wl_headless *headless, enum wl_status status, bool ranked,
                                  struct wl_error *err)
{
    const struct wl_model *model = wl_run_model(headless->run);
    struct wl_results results = {0};
    struct wl_error later;
    const uint64_t expected = headless->expected_samples;
    const bool cut_short = wl_signals_count() > 0 &&
                           wl_run_status(headless->run)->elapsed_ns < headless->end_ns &&
                           (expected == 0 || headless->samples < expected);
    if (cut_short && headless->samples > 0)
        wl_run_say(headless->run, WL_EVENT_WARNING, "unfinished", "a signal ended the run %s",
                   expected > 0 && headless->round_keys == 0
                       ? wl_phrase("before it had its %" PRIu64 " samples", expected).text
                       : "before it was done");
    wl_keep_first(&status, err, wl_run_stop(headless->run, status == WL_OK && !cut_short, &later),
                  &later);
    wl_run_tell_where_saved(headless->run);
    tell_of_telemetry(headless, false);
    const bool has_result = status == WL_OK || headless->samples > 0;
    if (has_result)
        wl_checks_apply(headless->args, model, false, &results);
    /* A job that is cancelled or times out must not pass on the keys that it got to. */
    if (cut_short && wl_arg_nth(headless->args, "check", 0) != NULL)
        wl_results_add(&results, WL_RESULT_FAILED, wl_phrase("the run was not cut short"),
                       "the checks failed: a signal ended the run before it was done");
    if (has_result) {
        wl_checks_save(headless->args, &results, status, err);
        const enum wl_status printed =
            wl_arg_flag(headless->args, "json")
                ? wl_report_write_json(stdout, summary_json(headless), &later)
                : (ranked ? wl_report_ranking : wl_report_text)(stdout, model, &later);
        wl_keep_first(&status, err, printed, &later);
    }
    wl_run_free(headless->run);
    headless->run = NULL;
    return wl_checks_conclude(headless->args, &results, status, err);
}
