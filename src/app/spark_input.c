/* Profiler text from a log, a saved session, or a board that runs only the profiler. */
#include "spark_input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wirelag/decode.h"
#include "wirelag/link.h"
#include "wirelag/output_queue.h"
#include "wirelag/phrase.h"
#include "wirelag/run.h"

#define SNIFF_BYTES ((size_t)64 << 10)
#define PIPED_SESSION_MAX ((size_t)1 << 30)
#define STEP_NS (100 * WL_MS)
#define LINGER_NS (300 * WL_MS) /* for the formulas, which follow the last constant */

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

enum wl_status wl_spark_read_file(const char *path, struct wl_spark *spark, struct wl_error *err)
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
        show(listener, wl_phrase("%3.0f%%  %s", run->progress * 100,
                                 wl_spark_describe(run, state, sizeof state))
                           .text);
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
    return ended >= listener->runs;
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

enum wl_status wl_spark_listen(const struct wl_args *args, const char *name, size_t runs,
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
