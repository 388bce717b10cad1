/* Profiler text from a log or a saved session, in a file or a pipe. */
#include <stdlib.h>
#include <string.h>

#include "spark_input.h"
#include "wirelag/cli.h"
#include "wirelag/decode.h"
#include "wirelag/load.h"
#include "wirelag/session.h"
#include "wirelag/signals.h"

#define SNIFF_BYTES ((size_t)64 << 10)
#define PIPED_SESSION_MAX ((size_t)1 << 30)

struct text {
    char *bytes;
    size_t len;
    size_t capacity;
};

static void take_event(void *spark, const struct wl_event *event)
{
    if (event->kind == WL_EVENT_PROFILER)
        wl_spark_line(spark, event->value, event->value_len);
}

static void start_again(void *spark)
{
    wl_spark_clear(spark);
}

static void show_warning(void *spark, const char *sentence)
{
    (void)spark;
    wl_say("warning: %s", sentence);
}

/* A terminal program's pipe may never end, so Ctrl-C has to. */
static enum wl_status next_piece(struct wl_decoder *decoder, const char **text, size_t *len,
                                 struct wl_error *err)
{
    struct pollfd input = {.fd = wl_decoder_fd(decoder), .events = POLLIN};
    *len = 0;
    while (wl_signals_count() == 0)
        if (wl_poll_until(&input, 1, wl_now_ns() + 200 * WL_MS) != 0)
            return wl_decoder_next(decoder, text, len, err);
    return WL_OK;
}

static enum wl_status gather(struct wl_decoder *decoder, size_t enough, struct text *text,
                             bool *ended, struct wl_error *err)
{
    while (!*ended && text->len < enough) {
        const char *piece = NULL;
        size_t len = 0;
        if (next_piece(decoder, &piece, &len, err) != WL_OK)
            return WL_ERR_FILE;
        *ended = len == 0;
        if (*ended)
            break;
        if (text->len + len > text->capacity) {
            char *grown = realloc(text->bytes, 2 * text->capacity + len);
            if (grown == NULL)
                return wl_fail(err, WL_ERR_FILE, "%s: out of memory", wl_decoder_name(decoder));
            text->bytes = grown;
            text->capacity = 2 * text->capacity + len;
        }
        memcpy(text->bytes + text->len, piece, len);
        text->len += len;
    }
    return WL_OK;
}

static enum wl_status read_log(struct wl_decoder *decoder, const struct text *head, bool ended,
                               struct wl_spark *spark, struct wl_error *err)
{
    const char *piece = head->bytes;
    for (size_t len = head->len; len > 0;) {
        wl_spark_feed(spark, (const uint8_t *)piece, len);
        if (ended)
            break;
        if (next_piece(decoder, &piece, &len, err) != WL_OK)
            return WL_ERR_FILE;
    }
    if (wl_spark_run_count(spark) == 0 && wl_looks_binary(head->bytes, head->len))
        return wl_fail(err, WL_ERR_FILE, WL_NOT_TEXT, wl_decoder_name(decoder));
    return WL_OK;
}

static enum wl_status read_text(const char *path, struct wl_decoder *decoder, struct text *text,
                                struct wl_spark *spark, struct wl_error *err)
{
    const struct wl_session_reader reader = {.sink = {take_event, spark}, .warn = show_warning};
    bool ended = false;
    if (gather(decoder, SNIFF_BYTES, text, &ended, err) != WL_OK)
        return WL_ERR_FILE;
    if (!wl_session_sniff(text->bytes, text->len))
        return read_log(decoder, text, ended, spark, err);
    if (strcmp(path, "-") != 0 && wl_decoder_size(decoder) > 0)
        return wl_load_stream(path, reader.sink, start_again, err);
    if (gather(decoder, PIPED_SESSION_MAX, text, &ended, err) != WL_OK)
        return WL_ERR_FILE;
    if (!ended)
        return wl_fail(err, WL_ERR_FILE, "a piped session may be up to 1 GiB: give a file's name");
    return wl_session_read_memory(wl_decoder_name(decoder), text->bytes, text->len, &reader, err);
}

enum wl_status wl_spark_read_file(const char *path, struct wl_spark *spark, struct wl_error *err)
{
    struct wl_decoder *decoder = NULL;
    struct text text = {0};
    if (wl_decoder_open(path, &decoder, err) != WL_OK)
        return WL_ERR_FILE;
    if (wl_decoder_size(decoder) == 0)
        wl_signals_catch();
    const enum wl_status status = read_text(path, decoder, &text, spark, err);
    wl_spark_finish(spark);
    free(text.bytes);
    wl_decoder_close(decoder);
    return status;
}
