/* The columns of a session file, and how an event becomes a row. */
#pragma once

#include "wirelag/session/session.h"

/* The event's own columns, a sample's, and the row number. */
#define COLUMN_ID(id, ...) COLUMN_##id,
/* Before an action's name in the workload column. Each row declares its own, so that a sorted or
 * filtered file still reads, and a mistyped workload is still refused. */
#define ACTION_PREFIX "action."

enum column {
    COLUMN_KIND,
    COLUMN_TIME,
    COLUMN_SEGMENT,
    COLUMN_STIMULUS,
    COLUMN_NAME,
    COLUMN_VALUE,
    WL_SAMPLE_FIELDS(COLUMN_ID) COLUMN_STAGES,
    COLUMN_ROW,
    COLUMN_COUNT,
};

/* See WL_SAMPLE_FIELDS. */
enum form { FORM_TIME, FORM_OFFSET, FORM_COUNT, FORM_OPTIONAL, FORM_WORD };

/* The word for a value in the kind column or one of FORM_WORD; NULL past the last value. */
const char *wl_session_word(enum column column, size_t value);

extern const char *const wl_session_headings[COLUMN_COUNT];

/* The column that a heading names, whatever its case and punctuation; or COLUMN_COUNT. */
enum column wl_session_column_of(const char *text, size_t len);

static inline enum column wl_session_column_for_name(const struct wl_event *event)
{
    return event->kind == WL_EVENT_SAMPLE && event->sample.outcome == WL_OUTCOME_OK ? COLUMN_STAGES
                                                                                    : COLUMN_NAME;
}

/* Longer text is cut, so that a cell stays within WL_SESSION_FIELD_MAX however it is escaped. */
enum { TEXT_BYTES_MAX = 16000 };

/* Both write one line with its break into WL_SESSION_ROW_MAX bytes, and return its length. */
size_t wl_session_format_header(char *out);
size_t wl_session_format_row(char *out, const struct wl_event *event, uint64_t row);

/* Undoes what wl_session_format_row does to text. `out` needs len + 1 bytes. Returns the length. */
size_t wl_session_unescape(char *out, const char *text, size_t len);
