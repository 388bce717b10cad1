/* Gives each cell its meaning, and refuses what cannot be true. */
#include "rows.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "wirelag/text.h"

#define TIME_MAX_NS (100 * WL_DURATION_MAX_NS)
#define COUNT_MAX INT64_C(999999999999999)

enum { SHOWN_BYTES_MAX = 40, WORD_SIZE = 16 };

void wl_rows_start(struct rows *rows, const char *name, const struct wl_session_reader *reader,
                   char delimiter)
{
    memset(rows, 0, offsetof(struct rows, segment));
    rows->name = name;
    rows->reader = reader;
    rows->notation.mark = delimiter == ';' ? ',' : '.';
}

WL_PRINTF(2, 3) static void warn(const struct rows *rows, const char *format, ...)
{
    if (rows->line <= rows->quiet_through || rows->reader->warn == NULL)
        return;
    char sentence[256];
    va_list args;
    va_start(args, format);
    vsnprintf(sentence, sizeof sentence, format, args);
    va_end(args);
    struct wl_error warning;
    wl_error_set(&warning, "%s: %s", rows->name, sentence);
    rows->reader->warn(rows->reader->sink.context, warning.text);
}

static struct cell cell_of(const struct rows *rows, enum column column)
{
    const size_t index = rows->index[column];
    return index < rows->row->count ? rows->row->cells[index] : (struct cell){"", 0};
}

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

static enum wl_status read_header(struct rows *rows, struct wl_error *err)
{
    const struct table_row *row = rows->row;
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        rows->index[column] = SIZE_MAX;
    for (size_t i = 0; i < row->count; i++) {
        const enum column column = wl_session_column_of(row->cells[i].text, row->cells[i].len);
        if (column == COLUMN_COUNT)
            continue;
        if (rows_have(rows, column))
            return wl_fail(err, WL_ERR_FILE,
                           "%s: line %" PRIu64 ": two columns are named %s; rename or remove one",
                           rows->name, row->line, wl_session_column_name(column));
        rows->index[column] = i;
    }
    if (!rows_have(rows, COLUMN_RTT))
        return wl_fail(err, WL_ERR_FILE, "%s: line %" PRIu64 ": the header has no rtt_us column",
                       rows->name, row->line);
    rows->width = row->count;
    if (rows->width == 1 && !rows->notation.proven)
        rows->notation.mark = '.';
    return WL_OK;
}

enum wl_status wl_rows_survey(void *context, const struct table_row *row, struct wl_error *err)
{
    static const enum column times[] = {COLUMN_RTT,  COLUMN_VISIBLE, COLUMN_SETTLE,
                                        COLUMN_TIME, COLUMN_LAG,     COLUMN_SPAN};
    struct rows *rows = context;
    rows->row = row;
    if (rows->width == 0)
        return read_header(rows, err);
    for (size_t i = 0; i < WL_COUNT(times) && !rows->notation.proven; i++) {
        const char mark = wl_number_mark(cell_of(rows, times[i]));
        if (mark != 0)
            rows->notation = (struct notation){mark, true};
    }
    return WL_OK;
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

/* One of the format's own words, in lower case; empty if there is none, and cut if it is too long
 * to be one. */
static const char *read_word(const struct rows *rows, enum column column, char word[WORD_SIZE])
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

/* A column of words mostly repeats the row before, which saves looking the word up again. */
static bool recall(const struct rows *rows, enum column column, const struct memo *memo)
{
    const struct cell cell = cell_of(rows, column);
    return cell.len > 0 && cell.len == memo->len && memcmp(cell.text, memo->text, cell.len) == 0;
}

static void remember(const struct rows *rows, enum column column, struct memo *memo, int meaning)
{
    const struct cell cell = cell_of(rows, column);
    memo->len = cell.len <= sizeof memo->text ? cell.len : 0;
    memcpy(memo->text, cell.text, memo->len);
    memo->meaning = meaning;
}

static bool read_workload(struct rows *rows, enum wl_workload *workload, struct wl_error *err)
{
    char word[WORD_SIZE];
    if (recall(rows, COLUMN_WORKLOAD, &rows->workload)) {
        *workload = (enum wl_workload)rows->workload.meaning;
    } else if (read_word(rows, COLUMN_WORKLOAD, word)[0] != '\0') {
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
    } else if (read_word(rows, COLUMN_STATUS, word)[0] != '\0') {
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
    *from_due = strcmp(read_word(rows, COLUMN_TIMED_FROM, word), "due") == 0;
    return *from_due || word[0] == '\0' || strcmp(word, "sent") == 0 ||
           refuse(rows, COLUMN_TIMED_FROM, "is neither due nor empty", err);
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
            warn(rows, "line %" PRIu64 " starts a second session; they are read as one",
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

static bool read_event(struct rows *rows, enum wl_event_kind kind, struct wl_error *err)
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
    if (kind == WL_EVENT_META && strcmp(read_word(rows, COLUMN_NAME, word), "format") == 0 &&
        !read_format(rows, err))
        return false;
    return (!sample || read_sample(rows, err)) && read_place(rows, err);
}

static bool starts_with(struct cell cell, const char *prefix)
{
    return cell.len >= strlen(prefix) && memcmp(cell.text, prefix, strlen(prefix)) == 0;
}

/* A repeated header, a remark, a Markdown fence or an empty row. In a lone column, though, "" is
 * how pandas writes a missing value. */
static bool is_filler(const struct rows *rows)
{
    const struct table_row *row = rows->row;
    const struct cell rtt = cell_of(rows, COLUMN_RTT);
    if (rtt.len > 0 && rtt.text[0] > '9' && wl_session_column_of(rtt.text, rtt.len) == COLUMN_RTT)
        return true;
    if (row->count == 1 && (starts_with(row->cells[0], "# ") || starts_with(row->cells[0], "```")))
        return true;
    for (size_t i = 0; i < row->count; i++)
        if (row->cells[i].len > 0)
            return false;
    return rows->width > 1 || !row->quoted;
}

static bool ends_with_row_number(const struct rows *rows)
{
    return rows->index[COLUMN_ROW] + 1 == rows->width && rows->width > 1;
}

/* Many programs leave out the last line break, so that alone does not make a row torn. */
static bool is_torn(const struct rows *rows)
{
    const struct table_row *row = rows->row;
    if (!row->unended || row->count < rows->width)
        return row->unended;
    char next[24];
    const struct cell number = cell_of(rows, COLUMN_ROW);
    snprintf(next, sizeof next, "%" PRId64, rows->place.major + 1);
    return ends_with_row_number(rows) && rows->place.major == (int64_t)rows->event_count &&
           number.len < strlen(next) && memcmp(number.text, next, number.len) == 0;
}

static enum wl_status check_width(const struct rows *rows, struct wl_error *err)
{
    const struct table_row *row = rows->row;
    size_t count = row->count;
    while (count > rows->width && row->cells[count - 1].len == 0)
        count--;
    if (count == rows->width || (count < rows->width && !ends_with_row_number(rows)))
        return WL_OK;
    return wl_fail(err, WL_ERR_FILE, "%s: line %" PRIu64 ": %zu cells under a header of %zu; %s",
                   rows->name, row->line, count, rows->width,
                   count > rows->width ? "a cell that holds the delimiter needs quotes"
                                       : "part of the row is missing, so mend or remove it");
}

/* Where the kind column was dropped or never there, a sample still has the number or the status
 * that the others have. A setting, a mark or an average under the table has neither. */
static bool is_stray(struct rows *rows)
{
    if (!wl_cell_is_absent(cell_of(rows, COLUMN_SEQ))) {
        rows->seen_seq = true;
        return false;
    }
    if (!wl_cell_is_absent(cell_of(rows, COLUMN_STATUS)))
        return false;
    const bool untimed = wl_cell_is_absent(cell_of(rows, COLUMN_RTT)) &&
                         wl_cell_is_absent(cell_of(rows, COLUMN_VISIBLE)) &&
                         wl_cell_is_absent(cell_of(rows, COLUMN_SETTLE));
    if (!rows->seen_seq &&
        !(untimed && (rows_have(rows, COLUMN_SEQ) || rows_have(rows, COLUMN_STATUS))))
        return false;
    if (!rows->warned_of_kind)
        warn(rows,
             "line %" PRIu64 " has no seq and no status, so it is no sample; such rows are "
             "passed over",
             rows->row->line);
    rows->warned_of_kind = true;
    return true;
}

/* False for a row to pass over. */
static bool read_kind(struct rows *rows, enum wl_event_kind *kind)
{
    char word[WORD_SIZE];
    *kind = WL_EVENT_SAMPLE;
    if (!rows_have(rows, COLUMN_KIND))
        return !is_stray(rows);
    if (recall(rows, COLUMN_KIND, &rows->kind)) {
        *kind = (enum wl_event_kind)rows->kind.meaning;
        return true;
    }
    if (wl_event_kind_parse(read_word(rows, COLUMN_KIND, word), kind)) {
        remember(rows, COLUMN_KIND, &rows->kind, (int)*kind);
        return true;
    }
    *kind = WL_EVENT_SAMPLE;
    const bool has_status = !wl_cell_is_absent(cell_of(rows, COLUMN_STATUS));
    const bool has_time = !wl_cell_is_absent(cell_of(rows, COLUMN_RTT));
    /* A total or an average under the table has neither a kind, nor a status, nor a number. */
    if (word[0] == '\0' && (has_status || (has_time && cell_of(rows, COLUMN_SEQ).len > 0)))
        return true;
    if (has_time && !rows->warned_of_kind) {
        warn(rows,
             "line %" PRIu64 " has a time but is not of kind sample; such rows are "
             "passed over",
             rows->row->line);
        rows->warned_of_kind = true;
    }
    return false;
}

enum wl_status wl_rows_read(struct rows *rows, const struct table_row *row, bool *found,
                            struct wl_error *err)
{
    enum wl_event_kind kind = WL_EVENT_SAMPLE;
    *found = false;
    rows->line = row->line;
    rows->row = row;
    if (rows->width == 0)
        return read_header(rows, err);
    if (row->count > 0 && is_filler(rows))
        return WL_OK;
    if (is_torn(rows)) {
        warn(rows, "line %" PRIu64 ", the last row, is torn (cut short) and was passed over",
             row->line);
        return WL_OK;
    }
    if (!read_kind(rows, &kind))
        return WL_OK;
    if (check_width(rows, err) != WL_OK || !read_event(rows, kind, err))
        return WL_ERR_FILE;
    rows->event_count++;
    *found = true;
    return WL_OK;
}
