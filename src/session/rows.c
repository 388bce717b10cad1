/* Tells the header, events, filler and torn rows apart, and refuses cells that cannot be true. */
#include "rows.h"

#include <inttypes.h>
#include <string.h>

#include "wirelag/base/phrase.h"

#define TIME_MAX_NS (100 * WL_DURATION_MAX_NS)
#define COUNT_MAX INT64_C(999999999999999)

enum { SHOWN_BYTES_MAX = 40, WORD_SIZE = 64 };
enum topic { VISIBLE_ASTRAY, SECOND_SESSION, EMPTY_ROW, NO_SAMPLE, TORN_ROW };

static inline struct cell cell_of(const struct rows *rows, enum column column)
{
    const size_t index = rows->index[column];
    return index < rows->row->count ? rows->row->cells[index] : (struct cell){"", 0};
}

/* Each topic is warned of once, and not of a line that an earlier pass has covered. */
static void warn(struct rows *rows, enum topic topic, const char *after_line)
{
    const bool known = rows->warned & 1U << topic;
    rows->warned |= 1U << topic;
    if (!known && rows->line > rows->quiet_through && rows->reader->warn != NULL)
        rows->reader->warn(
            rows->reader->sink.context,
            wl_phrase("%s: line %" PRIu64 "%s", rows->name, rows->line, after_line).text);
}

/* Always false, so that a reader of one cell can return it. */
static bool refuse(const struct rows *rows, enum column column, const char *cause,
                   struct wl_error *err)
{
    const struct cell cell = cell_of(rows, column);
    char shown[SHOWN_BYTES_MAX];
    wl_text_printable(shown, sizeof shown, cell.text, cell.len);
    wl_error_set(err, "%s: line %" PRIu64 ": %s \"%s%s\" %s", rows->name, rows->row->line,
                 wl_session_headings[column], shown, cell.len >= sizeof shown ? "..." : "", cause);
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

/* The readers of one cell leave `*value` alone for an empty cell. */
static inline bool read_time(const struct rows *rows, enum column column, enum form form,
                             int64_t *value, struct wl_error *err)
{
    const enum number_result result =
        number_read(cell_of(rows, column), rows->notation, false, value);
    if (result != NUMBER_OK)
        return result == NUMBER_ABSENT || refuse_number(rows, column, result, err);
    if (*value < 0 && form != FORM_OFFSET)
        return refuse(rows, column, "is negative; leave the cell empty where there is no time",
                      err);
    const int64_t most = column == COLUMN_TIME ? TIME_MAX_NS : WL_DURATION_MAX_NS;
    return (*value <= most && *value >= -most) ||
           refuse_number(rows, column, NUMBER_TOO_LARGE, err);
}

static inline bool read_count(const struct rows *rows, enum column column, int64_t *value,
                              struct wl_error *err)
{
    int64_t thousandths = 0;
    const enum number_result result =
        number_read(cell_of(rows, column), rows->notation, true, &thousandths);
    if (result != NUMBER_OK)
        return result == NUMBER_ABSENT || refuse_number(rows, column, result, err);
    if (thousandths < 0 || thousandths % 1000 != 0)
        return refuse(rows, column, thousandths < 0 ? "is negative" : "is not a whole number", err);
    *value = thousandths / 1000;
    return *value <= COUNT_MAX || refuse_number(rows, column, NUMBER_TOO_LARGE, err);
}

/* The cell in lower case and without spaces; empty if it stands for no value. */
static const char *word_of(const struct rows *rows, enum column column, char word[WORD_SIZE])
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
    word[wl_cell_is_absent((struct cell){word, len}) ? 0 : len] = '\0';
    return word;
}

/* False if the cell holds a word that the column does not have. */
static bool find_word(struct rows *rows, enum column column, int64_t *value)
{
    const struct cell cell = cell_of(rows, column);
    struct last_word *last = &rows->last_words[column];
    if (cell.len == 0)
        return true;
    if (cell.len != last->len || memcmp(cell.text, last->text, cell.len) != 0) {
        char word[WORD_SIZE];
        if (word_of(rows, column, word)[0] == '\0')
            return true;
        enum wl_workload action = WL_WORKLOAD_COUNT;
        if (column == COLUMN_WORKLOAD && strncmp(word, ACTION_PREFIX, strlen(ACTION_PREFIX)) == 0) {
            const bool added = wl_workload_add(word + strlen(ACTION_PREFIX), &action);
            *value = action;
            return added && action >= WL_WORKLOAD_ACTION;
        }
        size_t i = 0;
        while (wl_session_word(column, i) != NULL && strcmp(wl_session_word(column, i), word) != 0)
            i++;
        if (wl_session_word(column, i) == NULL)
            return false;
        *last = (struct last_word){wl_session_word(column, i), strlen(word), (int64_t)i};
    }
    *value = last->value;
    return true;
}

static bool refuse_word(const struct rows *rows, enum column column, struct wl_error *err)
{
    char cause[256] = "is not ";
    const size_t first = wl_session_word(column, 0)[0] == '\0' ? 1 : 0; /* none has no word */
    for (size_t i = first; wl_session_word(column, i) != NULL; i++)
        wl_text_append(cause, sizeof cause, "%s%s",
                       i == first                               ? ""
                       : wl_session_word(column, i + 1) != NULL ? ", "
                                                                : " or ",
                       wl_session_word(column, i));
    if (column == COLUMN_WORKLOAD)
        wl_text_append(cause, sizeof cause, ", nor " ACTION_PREFIX "NAME for up to %d actions",
                       WL_ACTIONS_MAX);
    return refuse(rows, column, cause, err);
}

static inline bool read_field(struct rows *rows, enum column column, enum form form, int64_t *value,
                              struct wl_error *err)
{
    if (form == FORM_WORD)
        return find_word(rows, column, value) || refuse_word(rows, column, err);
    return form == FORM_TIME || form == FORM_OFFSET ? read_time(rows, column, form, value, err)
                                                    : read_count(rows, column, value, err);
}

static size_t read_text(const struct rows *rows, enum column column, char *out)
{
    const struct cell cell = cell_of(rows, column);
    /* R writes NA into empty cells. The recorder, which numbers its rows, never does. */
    const bool empty =
        cell.len == 2 && memcmp(cell.text, "NA", 2) == 0 && rows_have(rows, COLUMN_ROW);
    return wl_session_unescape(out, cell.text, empty ? 0 : cell.len);
}

#define READ_FIELD(id, type, member, heading, form, none)         \
    value = (none);                                               \
    if (!read_field(rows, COLUMN_##id, FORM_##form, &value, err)) \
        return false;                                             \
    sample->member = (type)value;                                 \
    if ((int64_t)sample->member != value)                         \
        return refuse_number(rows, COLUMN_##id, NUMBER_TOO_LARGE, err);

static bool read_sample(struct rows *rows, struct wl_error *err)
{
    struct wl_sample *sample = &rows->event.sample;
    int64_t value = 0;
    WL_SAMPLE_FIELDS(READ_FIELD)
    if (sample->seq == 0 && wl_cell_is_absent(cell_of(rows, COLUMN_SEQ)))
        sample->seq = rows->last_seq + 1;
    rows->last_seq = sample->seq;
    if (sample->outcome == WL_OUTCOME_COUNT) {
        const bool timed = sample->rtt_ns != WL_NO_TIME || sample->visible_ns != WL_NO_TIME ||
                           sample->settle_ns != WL_NO_TIME;
        sample->outcome =
            timed || sample->workload == WL_WORKLOAD_IDLE ? WL_OUTCOME_OK : WL_OUTCOME_LOST;
    }
    if (sample->outcome == WL_OUTCOME_OK && sample->settle_ns != WL_NO_TIME &&
        sample->settle_ns < sample->rtt_ns)
        return refuse(rows, COLUMN_SETTLE,
                      "is less than rtt_us, but a response cannot end before it starts", err);
    if (sample->outcome == WL_OUTCOME_OK && sample->visible_ns != WL_NO_TIME &&
        (sample->visible_ns < sample->rtt_ns ||
         (sample->settle_ns != WL_NO_TIME && sample->visible_ns > sample->settle_ns)))
        warn(rows, VISIBLE_ASTRAY,
             ": visible_us is not between rtt_us and settle_us; was one column changed or sorted "
             "alone?");
    return true;
}

static bool read_format(struct rows *rows, struct wl_error *err)
{
    int64_t version = 0;
    if (!read_count(rows, COLUMN_VALUE, &version, err) || version < 1)
        return refuse(rows, COLUMN_VALUE, "is not a format version that this wirelag knows", err);
    if (version > WL_SESSION_FORMAT) {
        wl_error_set(err,
                     "%s: line %" PRIu64 ": session format %" PRId64 " is newer than format %d, "
                     "which this wirelag reads; use a newer version of wirelag",
                     rows->name, rows->row->line, version, WL_SESSION_FORMAT);
        return false;
    }
    if (rows->seen_format) {
        warn(rows, SECOND_SESSION, " starts a second session; they are read as one");
        rows->place = (struct place){.part = rows->place.part + 1};
    }
    rows->seen_format = true;
    return true;
}

/* A row with nothing to place it by stays after the one before. */
static bool read_place(struct rows *rows, struct wl_error *err)
{
    if (rows_have(rows, COLUMN_ROW))
        return read_count(rows, COLUMN_ROW, &rows->place.major, err);
    const bool moved = rows->place.major != rows->last_time_ns;
    rows->place.major = rows->last_time_ns;
    if (rows->event.kind == WL_EVENT_SAMPLE)
        rows->place.minor = (int64_t)rows->event.sample.seq;
    else if (moved)
        rows->place.minor = -1;
    return true;
}

/* Sets the event and its place. */
static bool read_event(struct rows *rows, enum wl_event_kind kind, struct wl_error *err)
{
    struct wl_event *event = &rows->event;
    const bool sample = kind == WL_EVENT_SAMPLE;
    *event = (struct wl_event){
        .kind = kind, .segment = rows->segment, .name = rows->event_name, .value = rows->value};
    if (!read_time(rows, COLUMN_TIME, FORM_OFFSET, &rows->last_time_ns, err))
        return false;
    event->time_ns = rows->last_time_ns;
    if (read_text(rows, COLUMN_SEGMENT, rows->segment) >= WL_LABEL_SIZE)
        return refuse(rows, COLUMN_SEGMENT, "is past the limit of 127 bytes", err);
    event->value_len = read_text(rows, sample ? COLUMN_STIMULUS : COLUMN_VALUE, rows->value);

    char word[WORD_SIZE];
    if (kind == WL_EVENT_META && strcmp(word_of(rows, COLUMN_NAME, word), "format") == 0 &&
        !read_format(rows, err))
        return false;
    if (sample && !read_sample(rows, err))
        return false;
    read_text(rows, wl_session_column_for_name(event), rows->event_name);
    return read_place(rows, err);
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
                           rows->name, row->line, wl_session_headings[column]);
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
    return rows->width > 1 || row->count > 1;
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
    const struct cell number = cell_of(rows, COLUMN_ROW);
    const struct wl_phrase next = wl_phrase("%" PRId64, rows->place.major + 1);
    return ends_with_row_number(rows) && rows->place.major == (int64_t)rows->event_count &&
           number.len < strlen(next.text) && memcmp(number.text, next.text, number.len) == 0;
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
    warn(rows, NO_SAMPLE,
         " has no seq and no status, so it is no sample; such rows are passed over");
    return true;
}

/* False for a row to pass over. Leaves `*kind` alone where the row names none. */
static bool read_kind(struct rows *rows, enum wl_event_kind *kind)
{
    int64_t value = -1;
    if (!rows_have(rows, COLUMN_KIND))
        return !is_stray(rows);
    const bool known = find_word(rows, COLUMN_KIND, &value);
    if (value >= 0) {
        *kind = (enum wl_event_kind)value;
        return true;
    }
    const bool has_status = !wl_cell_is_absent(cell_of(rows, COLUMN_STATUS));
    const bool has_time = !wl_cell_is_absent(cell_of(rows, COLUMN_RTT));
    /* A total or an average under the table has neither a kind, nor a status, nor a number. */
    if (known && (has_status || (has_time && cell_of(rows, COLUMN_SEQ).len > 0)))
        return true;
    if (has_time)
        warn(rows, NO_SAMPLE, " has a time but is not of kind sample; such rows are passed over");
    return false;
}

enum wl_status wl_rows_read(struct rows *rows, const struct table_row *row, struct wl_error *err)
{
    enum wl_event_kind kind = WL_EVENT_SAMPLE;
    rows->line = row->line;
    rows->row = row;
    if (rows->width == 0)
        return read_header(rows, err);
    if (row->count > 0 && is_filler(rows)) {
        /* Where only times were kept, a lost key looks like an empty row. */
        if (row->count >= 2 && cell_of(rows, COLUMN_RTT).len == 0 &&
            !rows_have(rows, COLUMN_KIND) && !rows_have(rows, COLUMN_SEQ) &&
            !rows_have(rows, COLUMN_STATUS))
            warn(rows, EMPTY_ROW,
                 " has only empty cells; such rows are passed over, so if they are lost keys, keep "
                 "the seq or status column");
        return WL_OK;
    }
    if (is_torn(rows)) {
        warn(rows, TORN_ROW, ", the last row, is torn (cut short) and was passed over");
        return WL_OK;
    }
    if (!read_kind(rows, &kind))
        return WL_OK;
    if (check_width(rows, err) != WL_OK || !read_event(rows, kind, err))
        return WL_ERR_FILE;
    rows->event_count++;
    return WL_OK;
}
