#include "cells.h"

#include <inttypes.h>

#include "wirelag/text.h"

#define TIME_MAX_NS (100 * WL_DURATION_MAX_NS)
#define COUNT_MAX INT64_C(999999999999999)

enum { SHOWN_BYTES_MAX = 40 };

/* Always false, so that a reader of one cell can return it. */
static bool refuse(const struct rows *rows, enum column column, const char *cause,
                   struct wl_error *err)
{
    const struct cell cell = cell_of(rows, column);
    char shown[SHOWN_BYTES_MAX];
    wl_text_printable(shown, sizeof shown, cell.text, cell.len);
    wl_error_set(err, "%s: line %" PRIu64 ": %s \"%s%s\" %s", rows->name, rows->row->line,
                 wl_session_column_name(column), shown, cell.len >= sizeof shown ? "..." : "",
                 cause);
    return false;
}

static bool refuse_number(const struct rows *rows, enum column column, enum number_result result,
                          struct wl_error *err)
{
    const char *cause = "is not a number";
    if (result == NUMBER_TOO_LARGE)
        cause = "is impossibly large";
    else if (result == NUMBER_AMBIGUOUS)
        cause = "is ambiguous: its mark may group thousands or start decimals; if a spreadsheet "
                "misread the decimal points, import the original again, and otherwise save the "
                "numbers with no thousands marks and four decimals";
    else if (result == NUMBER_OTHER_MARK)
        cause = "has another decimal mark than the rows before it; use one throughout";
    return refuse(rows, column, cause, err);
}

/* Gives WL_NO_TIME for an empty cell. */
static inline bool read_time(const struct rows *rows, enum column column, int64_t *ns,
                             struct wl_error *err)
{
    const enum number_result result = number_read(cell_of(rows, column), rows->notation, false, ns);
    if (result == NUMBER_ABSENT) {
        *ns = WL_NO_TIME;
        return true;
    }
    if (result != NUMBER_OK)
        return refuse_number(rows, column, result, err);
    if (*ns < 0 && column != COLUMN_TIME && column != COLUMN_LAG)
        return refuse(rows, column, "is negative; leave the cell empty where there is no time",
                      err);
    const int64_t most = column == COLUMN_TIME ? TIME_MAX_NS : WL_DURATION_MAX_NS;
    return (*ns <= most && *ns >= -most) || refuse_number(rows, column, NUMBER_TOO_LARGE, err);
}

/* Leaves `*value` alone for an empty cell. */
static inline bool read_count(const struct rows *rows, enum column column, int64_t most,
                              int64_t *value, struct wl_error *err)
{
    int64_t thousandths = 0;
    const enum number_result result =
        number_read(cell_of(rows, column), rows->notation, true, &thousandths);
    if (result != NUMBER_OK)
        return result == NUMBER_ABSENT || refuse_number(rows, column, result, err);
    if (thousandths < 0 || thousandths % 1000 != 0)
        return refuse(rows, column, thousandths < 0 ? "is negative" : "is not a whole number", err);
    *value = thousandths / 1000;
    return *value <= most || refuse_number(rows, column, NUMBER_TOO_LARGE, err);
}

const char *wl_cells_word(const struct rows *rows, enum column column, char word[WORD_SIZE])
{
    const struct cell cell = cell_of(rows, column);
    size_t len = 0;
    for (size_t i = 0; i < cell.len && len + 1 < WORD_SIZE; i++) {
        const char c = cell.text[i];
        if (c == '\xc2' && i + 1 < cell.len && cell.text[i + 1] == '\xa0')
            i++;
        else if (c != ' ')
            word[len++] = (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c != '\0' ? c : '?');
    }
    const bool may_be_absent = len > 0 && (word[0] == 'n' || word[0] == '#' || word[0] == '<');
    word[may_be_absent && wl_cell_is_absent((struct cell){word, len}) ? 0 : len] = '\0';
    return word;
}

static size_t read_text(const struct rows *rows, enum column column, char *out)
{
    const struct cell cell = cell_of(rows, column);
    /* R writes NA into empty cells. The recorder, which numbers its rows, never does. */
    const bool empty =
        cell.len == 2 && memcmp(cell.text, "NA", 2) == 0 && rows_have(rows, COLUMN_ROW);
    return wl_session_unescape(out, cell.text, empty ? 0 : cell.len);
}

static bool read_workload(struct rows *rows, enum wl_workload *workload, struct wl_error *err)
{
    char word[WORD_SIZE];
    if (recall(rows, COLUMN_WORKLOAD, &rows->workload)) {
        *workload = (enum wl_workload)rows->workload.meaning;
    } else if (wl_cells_word(rows, COLUMN_WORKLOAD, word)[0] != '\0') {
        if (!wl_workload_parse(word, workload))
            return refuse(rows, COLUMN_WORKLOAD,
                          "is not typing, erase, idle, repeat, burst, paste, ignored or modes",
                          err);
        remember(rows, COLUMN_WORKLOAD, &rows->workload, (int)*workload);
    }
    return true;
}

static bool read_status(struct rows *rows, struct wl_sample *sample, struct wl_error *err)
{
    char word[WORD_SIZE];
    if (recall(rows, COLUMN_STATUS, &rows->status)) {
        sample->outcome = (enum wl_outcome)rows->status.meaning;
    } else if (wl_cells_word(rows, COLUMN_STATUS, word)[0] != '\0') {
        if (!wl_outcome_parse(word, &sample->outcome))
            return refuse(
                rows, COLUMN_STATUS,
                "is not ok, merged, lost, wrong, overlapped, unsettled, unknown or warmup", err);
        remember(rows, COLUMN_STATUS, &rows->status, (int)sample->outcome);
    } else if (sample->rtt_ns == WL_NO_TIME && sample->visible_ns == WL_NO_TIME &&
               sample->settle_ns == WL_NO_TIME && sample->workload != WL_WORKLOAD_IDLE) {
        sample->outcome = WL_OUTCOME_LOST;
    }
    return true;
}

static bool read_timed_from(const struct rows *rows, bool *from_due, struct wl_error *err)
{
    char word[WORD_SIZE];
    if (cell_of(rows, COLUMN_TIMED_FROM).len == 0)
        return true;
    *from_due = strcmp(wl_cells_word(rows, COLUMN_TIMED_FROM, word), "due") == 0;
    return *from_due || word[0] == '\0' || strcmp(word, "sent") == 0 ||
           refuse(rows, COLUMN_TIMED_FROM, "is neither due nor empty", err);
}

static void warn_if_visible_is_astray(struct rows *rows, const struct wl_sample *sample)
{
    if (rows->warned_of_visible || sample->outcome != WL_OUTCOME_OK ||
        sample->visible_ns == WL_NO_TIME ||
        (sample->visible_ns >= sample->rtt_ns &&
         (sample->settle_ns == WL_NO_TIME || sample->visible_ns <= sample->settle_ns)))
        return;
    wl_rows_warn(
        rows,
        "line %" PRIu64
        ": visible_us is not between rtt_us and settle_us; was one column changed or sorted alone?",
        rows->row->line);
    rows->warned_of_visible = true;
}

static bool read_sample(struct rows *rows, struct wl_error *err)
{
    struct wl_sample *sample = &rows->event.sample;
    int64_t seq = (int64_t)rows->last_seq + 1;
    int64_t bytes = 0;
    int64_t sent_bytes = 0;
    int64_t baud = 0;
    int64_t frame_bits = 0;
    if (!read_count(rows, COLUMN_SEQ, COUNT_MAX, &seq, err) ||
        !read_time(rows, COLUMN_RTT, &sample->rtt_ns, err) ||
        !read_time(rows, COLUMN_VISIBLE, &sample->visible_ns, err) ||
        !read_time(rows, COLUMN_SETTLE, &sample->settle_ns, err) ||
        !read_time(rows, COLUMN_LAG, &sample->lag_ns, err) ||
        !read_time(rows, COLUMN_SPAN, &sample->span_ns, err) ||
        !read_count(rows, COLUMN_BYTES, UINT32_MAX, &bytes, err) ||
        !read_count(rows, COLUMN_SENT_BYTES, UINT32_MAX, &sent_bytes, err) ||
        !read_count(rows, COLUMN_BAUD, UINT32_MAX, &baud, err) ||
        !read_count(rows, COLUMN_FRAME_BITS, UINT8_MAX, &frame_bits, err) ||
        !read_workload(rows, &sample->workload, err) || !read_status(rows, sample, err) ||
        !read_timed_from(rows, &sample->from_due, err))
        return false;
    if (sample->outcome == WL_OUTCOME_OK && sample->settle_ns != WL_NO_TIME &&
        sample->settle_ns < sample->rtt_ns)
        return refuse(rows, COLUMN_SETTLE,
                      "is less than rtt_us, but a response cannot end before it starts", err);
    warn_if_visible_is_astray(rows, sample);
    sample->seq = rows->last_seq = (uint64_t)seq;
    sample->bytes = (uint32_t)bytes;
    sample->sent_bytes = (uint32_t)sent_bytes;
    sample->baud = (uint32_t)baud;
    sample->frame_bits = (uint8_t)frame_bits;
    return true;
}

static bool read_format(struct rows *rows, struct wl_error *err)
{
    int64_t version = 0;
    if (!read_count(rows, COLUMN_VALUE, COUNT_MAX, &version, err) || version < 1)
        return refuse(rows, COLUMN_VALUE, "is not a format version that this wirelag knows", err);
    if (version > WL_SESSION_FORMAT) {
        wl_error_set(err,
                     "%s: line %" PRIu64 ": session format %" PRId64 " is newer than format %d, "
                     "which this wirelag reads; use a newer version of wirelag",
                     rows->name, rows->row->line, version, WL_SESSION_FORMAT);
        return false;
    }
    if (rows->seen_format) {
        if (rows->place.part == 0)
            wl_rows_warn(rows, "line %" PRIu64 " starts a second session; they are read as one",
                         rows->row->line);
        rows->place = (struct place){.part = rows->place.part + 1};
    }
    rows->seen_format = true;
    return true;
}

/* A row with nothing to place it by stays after the one before. */
static bool read_place(struct rows *rows, struct wl_error *err)
{
    if (rows_have(rows, COLUMN_ROW))
        return read_count(rows, COLUMN_ROW, COUNT_MAX, &rows->place.major, err);
    const bool moved = rows->place.major != rows->last_time_ns;
    rows->place.major = rows->last_time_ns;
    if (rows->event.kind == WL_EVENT_SAMPLE)
        rows->place.minor = (int64_t)rows->event.sample.seq;
    else if (moved)
        rows->place.minor = -1;
    return true;
}

bool wl_cells_event(struct rows *rows, enum wl_event_kind kind, struct wl_error *err)
{
    struct wl_event *event = &rows->event;
    const bool sample = kind == WL_EVENT_SAMPLE;
    *event = (struct wl_event){
        .kind = kind, .segment = rows->segment, .name = rows->event_name, .value = rows->value};
    if (!read_time(rows, COLUMN_TIME, &event->time_ns, err))
        return false;
    event->time_ns = rows->last_time_ns =
        event->time_ns != WL_NO_TIME ? event->time_ns : rows->last_time_ns;
    if (read_text(rows, COLUMN_SEGMENT, rows->segment) >= WL_LABEL_SIZE)
        return refuse(rows, COLUMN_SEGMENT, "is past the limit of 127 bytes", err);
    read_text(rows, COLUMN_NAME, rows->event_name);
    event->value_len = read_text(rows, sample ? COLUMN_STIMULUS : COLUMN_VALUE, rows->value);

    char word[WORD_SIZE];
    if (kind == WL_EVENT_META && strcmp(wl_cells_word(rows, COLUMN_NAME, word), "format") == 0 &&
        !read_format(rows, err))
        return false;
    return (!sample || read_sample(rows, err)) && read_place(rows, err);
}
