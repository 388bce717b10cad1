/* The columns of a session file, and how an event becomes a row. */
#ifndef WIRELAG_SESSION_COLUMNS_H
#define WIRELAG_SESSION_COLUMNS_H

#include "wirelag/session.h"

/* In the order that they are written. */
enum column {
    COLUMN_KIND,
    COLUMN_SEQ,
    COLUMN_TIME,
    COLUMN_SEGMENT,
    COLUMN_WORKLOAD,
    COLUMN_STIMULUS,
    COLUMN_STATUS,
    COLUMN_RTT,
    COLUMN_VISIBLE,
    COLUMN_SETTLE,
    COLUMN_BYTES,
    COLUMN_NAME,
    COLUMN_VALUE,
    COLUMN_LAG,
    COLUMN_TIMED_FROM,
    COLUMN_SPAN,
    COLUMN_SENT_BYTES,
    COLUMN_BAUD,
    COLUMN_FRAME_BITS,
    COLUMN_ROW,
    COLUMN_COUNT,
};

const char *wl_session_column_name(enum column column);

/* The column that a heading names, whatever its case and punctuation; or COLUMN_COUNT. */
enum column wl_session_column_of(const char *text, size_t len);

/* Longer text is cut, so that a cell stays within WL_SESSION_FIELD_MAX however it is escaped. */
enum { TEXT_BYTES_MAX = 16000 };

/* Both write one line with its break into WL_SESSION_ROW_MAX bytes, and return its length. */
size_t wl_session_format_header(char *out);
size_t wl_session_format_row(char *out, const struct wl_event *event, uint64_t row);

/* Undoes what wl_session_format_row does to text. `out` needs len + 1 bytes. Returns the length. */
size_t wl_session_unescape(char *out, const char *text, size_t len);

#endif
