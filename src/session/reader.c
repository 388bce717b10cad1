/* Reads a session file: straight to the sink while its rows are in order, and through a recording
 * if they are not. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "rows.h"
#include "wirelag/base/decode.h"

/* The head is searched for the header and the decimal mark. */
enum { HEAD_BYTES = 1 << 20, PROGRESS_BYTES = 1 << 20 };

struct pass {
    const struct wl_session_reader *reader;
    struct wl_decoder *decoder;
    struct wl_recording *recording; /* NULL while streaming */
    bool disordered;
    bool has_times;
    uint64_t reported; /* as progress, in bytes */
    uint64_t repeats;  /* of the sample before */
    struct wl_sample previous;
    struct place last_sample;
    struct place last_mark;
    struct place last_other;
    struct rows rows;
};

static enum wl_status out_of_memory(const char *name, struct wl_error *err)
{
    return wl_fail(err, WL_ERR_FILE, "%s: out of memory", name);
}

/* Without row numbers there is only the time, and a sample is rightly written after other events
 * with later times. Among themselves, and against marks, samples are in order. */
static bool keeps_order(struct pass *pass)
{
    const struct place place = pass->rows.place;
    const enum wl_event_kind kind = pass->rows.event.kind;
    const bool numbered = rows_have(&pass->rows, COLUMN_ROW);
    struct place *last =
        kind == WL_EVENT_SAMPLE && !numbered ? &pass->last_sample : &pass->last_other;
    bool ordered = !place_before(place, *last);
    *last = place;
    if (kind == WL_EVENT_SAMPLE) {
        ordered = ordered && !place_before(place, pass->last_mark);
    } else if (kind == WL_EVENT_MARK) {
        ordered = ordered && !place_before(place, pass->last_sample);
        pass->last_mark = place;
    }
    return ordered;
}

/* Once the rows are in order, a sample that was pasted twice follows itself. */
static void deliver(void *context, const struct wl_event *event)
{
    struct pass *pass = context;
    const struct wl_sample *sample = &event->sample;
    if (event->kind == WL_EVENT_SAMPLE) {
        pass->repeats += sample->seq == pass->previous.seq && sample->rtt_ns > 0 &&
                         sample->rtt_ns == pass->previous.rtt_ns &&
                         sample->settle_ns == pass->previous.settle_ns;
        pass->previous = *sample;
    }
    pass->reader->sink.emit(pass->reader->sink.context, event);
}

static void warn_of_repeats(const struct pass *pass)
{
    struct wl_error warning;
    if (pass->repeats == 0 || pass->reader->warn == NULL)
        return;
    wl_error_set(&warning,
                 "%s: samples that repeat another's seq and times: %" PRIu64 "; remove rows that "
                 "were pasted twice, as they make a verdict look surer than it is",
                 wl_decoder_name(pass->decoder), pass->repeats);
    pass->reader->warn(pass->reader->sink.context, warning.text);
}

static enum wl_status take_row(void *context, const struct table_row *row, struct wl_error *err)
{
    struct pass *pass = context;
    const struct wl_event *event = &pass->rows.event;
    const uint64_t count = pass->rows.event_count;
    const enum wl_status status = wl_rows_read(&pass->rows, row, err);
    if (pass->rows.event_count == count)
        return status;
    pass->has_times |= event->kind == WL_EVENT_SAMPLE && event->time_ns != 0;
    if (pass->recording != NULL)
        return wl_recording_add(pass->recording, event, pass->rows.place)
                   ? WL_OK
                   : out_of_memory(pass->rows.name, err);
    pass->disordered = !keeps_order(pass);
    if (pass->disordered)
        return WL_ERR_FILE; /* only to stop this pass: another follows */
    deliver(pass, event);
    return WL_OK;
}

static enum wl_status read_more(void *context, const char **text, size_t *len, struct wl_error *err)
{
    struct pass *pass = context;
    const struct wl_session_reader *reader = pass->reader;
    const enum wl_status status = wl_decoder_next(pass->decoder, text, len, err);
    const uint64_t done = wl_decoder_bytes_read(pass->decoder);
    if (status == WL_OK && reader->progress != NULL && done - pass->reported >= PROGRESS_BYTES) {
        reader->progress(reader->sink.context, done, wl_decoder_size(pass->decoder));
        pass->reported = done;
    }
    return status;
}

static enum wl_status read_table(struct pass *pass, const char *head, size_t head_len,
                                 struct wl_error *err)
{
    const char *name = wl_decoder_name(pass->decoder);
    struct table_header header;
    if (head_len == 0)
        return wl_fail(err, WL_ERR_FILE, "%s is empty", name);
    if (!wl_table_find_header(head, head_len, &header))
        return wl_fail(
            err, WL_ERR_FILE,
            wl_looks_binary(head, head_len)
                ? WL_NOT_TEXT
                : "%s is not a session: no header with an rtt_us column in its first 100 lines",
            name);
    header.ends = head_len < HEAD_BYTES;
    pass->rows = (struct rows){.name = name,
                               .reader = pass->reader,
                               .quiet_through = pass->rows.line,
                               .notation.mark = header.delimiter == ';' ? ',' : '.'};
    /* Whatever is wrong with the rows is left for the real pass to find. */
    wl_table_read(name, &header, NULL, wl_rows_survey, &pass->rows, &(struct wl_error){""});
    pass->rows.width = 0;
    return wl_table_read(name, &header, read_more, take_row, pass, err);
}

/* Unless it `streams`, the events go into a recording. */
static enum wl_status run_pass(struct pass *pass, bool streams, struct wl_error *err)
{
    if (!streams && (pass->recording = wl_recording_new()) == NULL)
        return out_of_memory(wl_decoder_name(pass->decoder), err);
    char *head = NULL;
    size_t head_len = 0;
    enum wl_status status = wl_decoder_read(pass->decoder, HEAD_BYTES, &head, &head_len, err);
    if (status == WL_OK)
        status = read_table(pass, head, head_len, err);
    free(head);
    return status;
}

/* Streams the rows if they can be read again from `path`, as they must be if they turn out to have
 * been sorted. Otherwise it loads them first. Closes the decoder. With `kept`, the events go there
 * in place of the reader's sink. */
static enum wl_status read_session(struct wl_decoder *decoder, const char *path,
                                   const struct wl_session_reader *reader,
                                   struct wl_recording **kept, struct wl_error *err)
{
    const struct place start = {0, INT64_MIN, INT64_MIN};
    struct pass pass = {.reader = reader,
                        .decoder = decoder,
                        .last_sample = start,
                        .last_mark = start,
                        .last_other = start};
    enum wl_status status = run_pass(&pass, path != NULL, err);
    if (path != NULL && pass.disordered) {
        reader->restart(reader->sink.context);
        pass.repeats = pass.reported = 0;
        pass.previous = (struct wl_sample){0};
        wl_decoder_close(pass.decoder);
        status = wl_decoder_open(path, &pass.decoder, err);
        status = status == WL_OK ? run_pass(&pass, false, err) : status;
    }
    if (status == WL_OK && kept == NULL) {
        if (pass.recording != NULL)
            wl_recording_drain(pass.recording, (struct wl_sink){deliver, &pass});
        warn_of_repeats(&pass);
    } else if (status == WL_OK && !wl_recording_index(pass.recording, pass.has_times)) {
        status = out_of_memory(wl_decoder_name(pass.decoder), err);
    }
    if (status == WL_OK && kept != NULL)
        *kept = pass.recording;
    else
        wl_recording_free(pass.recording);
    wl_decoder_close(pass.decoder);
    return status;
}

enum wl_status wl_recording_load(const char *path, const struct wl_session_reader *reader,
                                 struct wl_recording **recording, struct wl_error *err)
{
    static const struct wl_session_reader silent = {0};
    struct wl_decoder *decoder = NULL;
    *recording = NULL;
    if (wl_decoder_open(path, &decoder, err) != WL_OK)
        return WL_ERR_FILE;
    return read_session(decoder, NULL, reader != NULL ? reader : &silent, recording, err);
}

enum wl_status wl_session_read(const char *path, const struct wl_session_reader *reader,
                               struct wl_error *err)
{
    struct wl_decoder *decoder = NULL;
    if (wl_decoder_open(path, &decoder, err) != WL_OK)
        return WL_ERR_FILE;
    const bool streams =
        strcmp(path, "-") != 0 && wl_decoder_size(decoder) > 0 && reader->restart != NULL;
    return read_session(decoder, streams ? path : NULL, reader, NULL, err);
}

enum wl_status wl_session_read_memory(const char *name, const void *bytes, size_t len,
                                      const struct wl_session_reader *reader, struct wl_error *err)
{
    struct wl_decoder *decoder = NULL;
    if (wl_decoder_open_memory(name, bytes, len, &decoder, err) != WL_OK)
        return WL_ERR_FILE;
    return read_session(decoder, NULL, reader, NULL, err);
}
