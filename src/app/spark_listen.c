/* Listens to a board that runs only the profiler, across resets and replugging. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "spark_input.h"
#include "wirelag/cli.h"
#include "wirelag/output_queue.h"
#include "wirelag/session.h"
#include "wirelag/signals.h"
#include "wirelag/text.h"

#define STEP_NS (100 * WL_MS)
#define LINGER_NS (300 * WL_MS) /* for the formulas, which follow the last constant */

struct listener {
    const struct wl_spark_listening *listening;
    struct wl_spark *spark;
    struct wl_link *link;
    struct wl_recorder *recorder;
    struct wl_spark_splitter splitter;
    bool down;
    int64_t start_ns;
    int64_t last_line_ns;
    uint64_t bytes;
    char name[256];
    char shown[320];
};

static void show(struct listener *listener, const char *progress)
{
    if (strcmp(progress, listener->shown) != 0)
        wl_progress(progress);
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
    if (run != NULL) {
        char state[64];
        char progress[80];
        snprintf(progress, sizeof progress, "%3.0f%%  %s", run->progress * 100,
                 wl_spark_describe(run, state, sizeof state));
        show(listener, progress);
    }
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
    return ended >= listener->listening->runs;
}

/* A board whose own USB port is the UART vanishes at the very reset that starts the profiler. */
static enum wl_status step(struct listener *listener, struct wl_error *err)
{
    struct wl_error ignored;
    uint8_t bytes[4096];
    if (listener->down) {
        wl_poll_until(NULL, 0, wl_now_ns() + STEP_NS / 4);
        listener->down = wl_link_reopen(listener->link, &ignored) != WL_OK;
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

static enum wl_status follow(struct listener *listener, struct wl_error *err)
{
    const int64_t wait_ns = listener->listening->wait_ns;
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

static enum wl_status start_recording(struct listener *listener, struct wl_error *err)
{
    const struct wl_recorder_setup setup = {.path = listener->listening->output,
                                            .force = listener->listening->force};
    if (setup.path == NULL)
        return WL_OK;
    if (wl_recorder_open(&setup, &listener->recorder, err) != WL_OK)
        return WL_ERR_FILE;
    const struct wl_event facts[] = {wl_event_text(WL_EVENT_META, 0, "version", WIRELAG_VERSION),
                                     wl_event_text(WL_EVENT_META, 0, "target", listener->name)};
    for (size_t i = 0; i < WL_COUNT(facts); i++)
        wl_recorder_event(listener->recorder, &facts[i]);
    return WL_OK;
}

enum wl_status wl_spark_listen(const struct wl_spark_listening *listening, struct wl_spark *spark,
                               struct wl_error *err)
{
    struct listener listener = {.listening = listening, .spark = spark, .start_ns = wl_now_ns()};
    wl_text_printable(listener.name, sizeof listener.name, listening->link.address,
                      strlen(listening->link.address));
    wl_signals_catch();
    enum wl_status status = start_recording(&listener, err);
    if (status == WL_OK)
        status = wl_link_open(&listening->link, &listener.link, err);
    if (status == WL_OK)
        status = follow(&listener, err);
    wl_spark_split_flush(&listener.splitter, take_line, &listener);
    wl_spark_finish(spark);
    show(&listener, "");
    wl_link_close(listener.link);
    if (status == WL_OK && listener.recorder != NULL)
        status = wl_recorder_close(listener.recorder, err);
    wl_recorder_abandon(listener.recorder);
    return status;
}
