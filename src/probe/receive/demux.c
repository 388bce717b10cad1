#include "receive/demux.h"

#include <string.h>

#include "wirelag/base/text.h"
#include "wirelag/spark/spark.h"

enum {
    ESC = 0x1b,
    LONE_LINE_GLYPHS = 2,  /* make a log line of text that comes by itself */
    GLUED_LINE_GLYPHS = 8, /* the same for text next to an editor's drawing */
    HOLD_MAX_BYTES = 256,
};

/* A stretch of nothing but text, colours and line breaks. */
struct run {
    const uint8_t *bytes;
    size_t len;
    size_t lines_len; /* up to the end of its last line break; 0 if it has none */
    size_t glyphs;
    size_t last_glyphs; /* after the last line break */
    size_t colour_end;  /* of the last colour sequence */
    bool at_start;      /* of the burst, or after other text */
    bool at_end;        /* of the burst, or before profiler text */
};

static bool is_break(uint8_t byte)
{
    return byte == '\r' || byte == '\n';
}

static bool is_glyph(uint8_t byte)
{
    return byte > ' ' && byte != 0x7f;
}

/* Of the escape sequence that the bytes start with, or else 1. */
static size_t unit_len(const uint8_t *bytes, size_t len)
{
    return bytes[0] == ESC ? wl_escape_len((const char *)bytes, len) : 1;
}

static struct run scan_run(const uint8_t *bytes, size_t len, bool burst_ends)
{
    struct run run = {.bytes = bytes, .at_end = burst_ends};
    while (run.len < len) {
        const uint8_t byte = bytes[run.len];
        const size_t step = unit_len(bytes + run.len, len - run.len);
        const bool colour =
            step > 2 && bytes[run.len + 1] == '[' && bytes[run.len + step - 1] == 'm';
        bool text = byte >= ' ' || byte == '\t' || is_break(byte) || colour;
        /* A sequence that is still arriving may yet turn out to be a colour. */
        text |= byte == ESC && !burst_ends && run.len + step == len &&
                (step <= 2 || bytes[len - 1] < '@');
        size_t line_len = 0;
        if (!text || (run.len > 0 && is_break(byte) &&
                      wl_spark_match(bytes + run.len, len - run.len, &line_len) == WL_SPARK_LINE)) {
            run.at_end = text;
            break;
        }
        const bool closes_line = run.lines_len == run.len && run.len > 0 && byte < ' ';
        run.len += step;
        run.colour_end = byte == ESC ? run.len : run.colour_end;
        run.glyphs += is_glyph(byte) ? 1 : 0;
        run.last_glyphs = byte == '\n' ? 0 : run.last_glyphs + (is_glyph(byte) ? 1 : 0);
        if (byte == '\n' || (closes_line && byte != '\t'))
            run.lines_len = run.len;
    }
    return run;
}

/* A line's first four characters, without a timestamp's digits and padding; 0 if shorter. */
static uint32_t start_of(const uint8_t *bytes, size_t len)
{
    uint32_t start = 0;
    size_t taken = 0;
    for (size_t at = 0; at < len && taken < 4;) {
        const uint8_t byte = bytes[at];
        if (is_break(byte) && taken > 0)
            break;
        at += unit_len(bytes + at, len - at);
        if (is_glyph(byte) && (byte < '0' || byte > '9')) {
            start = start << 8 | byte;
            taken++;
        }
    }
    return taken == 4 ? start : 0;
}

static bool known_start(const struct wl_demux *demux, const uint8_t *bytes, size_t len)
{
    const uint32_t start = start_of(bytes, len);
    for (size_t i = 0; start != 0 && i < WL_COUNT(demux->log_starts); i++)
        if (demux->log_starts[i] == start)
            return true;
    return false;
}

static bool is_awaited(const struct wl_demux *demux, uint8_t byte)
{
    return byte < WL_COUNT(demux->awaited) && demux->awaited[byte];
}

static size_t awaited_len(const struct wl_demux *demux, const uint8_t *bytes, size_t len)
{
    size_t count = 0;
    while (count < len && is_awaited(demux, bytes[count]))
        count++;
    return count;
}

/* How many letters at the start of a run are keys' echoes, with a log line close behind them. */
static size_t echo_len(const struct wl_demux *demux, const struct run *run)
{
    const size_t letters = awaited_len(demux, run->bytes, run->len);
    /* The blank with which a drawing ends. */
    const bool is_before_break = run->len > 1 && is_break(run->bytes[1]);
    if (run->bytes[0] == ' ' && !run->at_start && (letters > 0 || is_before_break))
        return 1;
    if (letters == 0 || known_start(demux, run->bytes, run->len))
        return 0;
    for (size_t len = 1; len <= letters; len++)
        if (is_break(run->bytes[len]) || known_start(demux, run->bytes + len, run->len - len))
            return len;
    return run->at_start ? 0 : 1;
}

static bool is_echo_from(const struct wl_demux *demux, const struct run *run, size_t at)
{
    return awaited_len(demux, run->bytes + at, run->len - at) == run->len - at;
}

/* How much of a run, from its start, is log lines. */
static size_t log_len(const struct wl_demux *demux, const struct run *run)
{
    /* Some loggers put the line break first, which leaves the last line open. */
    const bool breaks_first = is_break(run->bytes[0]) && known_start(demux, run->bytes, run->len);
    /* Within a drawing, a line feed only moves the cursor, even where a pause follows its text. */
    const bool ends_line = run->at_end && (run->at_start || run->glyphs > run->last_glyphs);
    const bool open_line = (ends_line || breaks_first) && run->last_glyphs >= LONE_LINE_GLYPHS &&
                           !is_echo_from(demux, run, run->lines_len);
    const size_t open_len = is_echo_from(demux, run, run->colour_end) ? run->colour_end : run->len;
    const size_t len = open_line ? open_len : run->lines_len;
    const size_t glyphs = run->glyphs - (open_line ? 0 : run->last_glyphs);
    const bool at_end = run->at_end && len == run->len;

    const bool lone_line =
        run->at_start && at_end && memchr(run->bytes, '\n', len) == run->bytes + len - 1;
    if (demux->text_awaited && !lone_line)
        return known_start(demux, run->bytes, len) ? len : 0;
    if (run->at_start && at_end && (glyphs >= LONE_LINE_GLYPHS || demux->after_text))
        return len;
    if ((run->at_start || at_end) && glyphs >= GLUED_LINE_GLYPHS)
        return len;
    return known_start(demux, run->bytes, len) ? len : 0;
}

/* Up to the end of the line that holds the marker; 0 if none does. */
static size_t marked_len(const struct wl_demux *demux, const struct run *run)
{
    const size_t marker_len = strlen(demux->marker);
    const uint8_t *marker =
        marker_len > 0 ? memmem(run->bytes, run->len, demux->marker, marker_len) : NULL;
    size_t len = marker != NULL ? (size_t)(marker - run->bytes) : 0;
    while (marker != NULL && len < run->len && !is_break(run->bytes[len]))
        len++;
    return len;
}

/* Whether a run starts with log lines that a shell has wiped its prompt for. What follows them is
 * the prompt again. */
static bool logs_after_wipe(const struct wl_demux *demux, const struct run *run)
{
    const uint8_t *first_break = memchr(run->bytes, '\n', run->len);
    const size_t first_len = (size_t)(first_break - run->bytes);
    const size_t marked = marked_len(demux, run);
    if (!demux->wiped || first_len < GLUED_LINE_GLYPHS || (marked > 0 && marked < run->lines_len))
        return false;
    return known_start(demux, run->bytes, run->len) ||
           (!demux->text_awaited && !is_awaited(demux, first_break[-1]) &&
            !is_awaited(demux, first_break[-2]));
}

static void follow_wipe(struct wl_demux *demux, const uint8_t *bytes, size_t len)
{
    const uint8_t last = bytes[len - 1];
    const bool sequence = bytes[0] == ESC && len > 2 && len == unit_len(bytes, len);
    demux->leftward &=
        sequence ? strchr("ADGJKm", last) != NULL : len == 1 && (last == '\r' || last == '\b');
    demux->wiped = demux->leftward && (demux->wiped || last == 'J' || last == 'K');
}

static void learn_start(struct wl_demux *demux, const uint8_t *bytes, size_t len)
{
    if (!known_start(demux, bytes, len))
        demux->log_starts[demux->log_start_count++ % WL_COUNT(demux->log_starts)] =
            start_of(bytes, len);
}

/* Sorts the start of a run, and returns how much of it. */
static size_t sort_run(struct wl_demux *demux, const struct run *run, enum wl_byte_source *source)
{
    *source = WL_FROM_EDITOR;
    if (run->at_start && run->at_end && run->lines_len == 0 &&
        wl_spark_resembles((const char *)run->bytes, run->len)) {
        *source = WL_FROM_PROFILER;
        return run->len;
    }
    if (!demux->finds_logs || run->lines_len == 0)
        return run->len;
    if (logs_after_wipe(demux, run)) {
        if (run->bytes[0] == '\r')
            return 1;
        *source = WL_FROM_LOG;
        demux->unfamiliar_lines += known_start(demux, run->bytes, run->lines_len) ? 0 : 1;
        learn_start(demux, run->bytes, run->lines_len);
        return run->lines_len;
    }
    const size_t marked = marked_len(demux, run);
    const size_t echo = marked > 0 ? marked : echo_len(demux, run);
    if (echo > 0)
        return echo;
    const size_t len = log_len(demux, run);
    if (len == 0)
        return run->len;

    *source = WL_FROM_LOG;
    demux->unfamiliar_lines += known_start(demux, run->bytes, len) ? 0 : 1;
    if (run->at_start && run->at_end)
        learn_start(demux, run->bytes, len);
    return len;
}

/* Whether a run that reaches the end of the bytes may be the first part of a line of text. */
static bool worth_holding(const struct wl_demux *demux, const struct wl_burst *burst,
                          const struct run *run)
{
    if (!burst->may_hold || run->len > HOLD_MAX_BYTES)
        return false;
    const uint8_t *next = burst->next;
    const bool may_go_on =
        next == NULL || (*next != ESC && *next != '\b' && !is_awaited(demux, *next));
    return !burst->ends || (may_go_on && run->at_start && run->last_glyphs >= GLUED_LINE_GLYPHS);
}

size_t wl_demux_sort(struct wl_demux *demux, struct wl_burst burst, uint8_t *sources)
{
    size_t at = 0;
    while (at < burst.len) {
        const uint8_t *bytes = burst.bytes + at;
        const size_t left = burst.len - at;
        const bool at_start = demux->after_text || (at == 0 && burst.starts);
        enum wl_byte_source source = WL_FROM_PROFILER;
        demux->leftward |= at_start;
        size_t len = 0;
        const enum wl_spark_match match =
            at_start || is_break(bytes[0]) ? wl_spark_match(bytes, left, &len) : WL_SPARK_NO;
        if (match == WL_SPARK_PARTIAL && burst.may_hold && (at_start || left > 2 || !burst.ends) &&
            !is_awaited(demux, bytes[0]))
            break;
        if (match != WL_SPARK_LINE) {
            struct run run = scan_run(bytes, left, burst.ends);
            run.at_start = at_start;
            if (run.len == left && worth_holding(demux, &burst, &run))
                break;
            source = WL_FROM_EDITOR;
            len = run.len > 0 ? sort_run(demux, &run, &source) : unit_len(bytes, left);
        }
        memset(sources + at, (int)source, len);
        demux->after_text = source != WL_FROM_EDITOR;
        if (source == WL_FROM_EDITOR)
            follow_wipe(demux, bytes, len);
        at += len;
    }
    return at;
}
