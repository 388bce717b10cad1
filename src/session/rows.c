/* Tells the header, events, filler and torn rows apart. */
#include "rows.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cells.h"

void wl_rows_start(struct rows *rows, const char *name, const struct wl_session_reader *reader,
                   char delimiter)
{
    memset(rows, 0, offsetof(struct rows, segment));
    rows->name = name;
    rows->reader = reader;
    rows->notation.mark = delimiter == ';' ? ',' : '.';
}

void wl_rows_warn(const struct rows *rows, const char *format, ...)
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

/* Where only times were kept, a lost key looks like an empty row. */
static void warn_if_it_may_be_a_key(struct rows *rows)
{
    if (rows->warned_of_empty || rows->row->count < 2 || cell_of(rows, COLUMN_RTT).len > 0 ||
        rows_have(rows, COLUMN_KIND) || rows_have(rows, COLUMN_SEQ) ||
        rows_have(rows, COLUMN_STATUS))
        return;
    wl_rows_warn(rows,
                 "line %" PRIu64 " has only empty cells; such rows are passed over, so if they "
                 "are lost keys, keep the seq or status column",
                 rows->row->line);
    rows->warned_of_empty = true;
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
        wl_rows_warn(rows,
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
    if (wl_event_kind_parse(wl_cells_word(rows, COLUMN_KIND, word), kind)) {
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
        wl_rows_warn(rows,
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
    if (row->count > 0 && is_filler(rows)) {
        warn_if_it_may_be_a_key(rows);
        return WL_OK;
    }
    if (is_torn(rows)) {
        wl_rows_warn(rows,
                     "line %" PRIu64 ", the last row, is torn (cut short) and was passed over",
                     row->line);
        return WL_OK;
    }
    if (!read_kind(rows, &kind))
        return WL_OK;
    if (check_width(rows, err) != WL_OK || !wl_cells_event(rows, kind, err))
        return WL_ERR_FILE;
    rows->event_count++;
    *found = true;
    return WL_OK;
}
