/* A table's rows to events, each with its place in the order of recording. */
#pragma once

#include "columns.h"
#include "table.h"

struct place {
    uint32_t part; /* which of several sessions that were joined into one file */
    int64_t major; /* the row number, or else the time */
    int64_t minor; /* without row numbers, a sample's number */
};

static inline bool place_before(struct place a, struct place b)
{
    if (a.part != b.part)
        return a.part < b.part;
    return a.major != b.major ? a.major < b.major : a.minor < b.minor;
}

/* A column of words mostly repeats the row before, which saves looking the word up again. */
struct last_word {
    const char *text;
    size_t len;
    int64_t value;
};

/* Start with all but `name`, `reader`, `quiet_through` and the usual decimal mark zeroed. */
struct rows {
    const char *name;
    const struct wl_session_reader *reader; /* for its warnings */
    uint64_t quiet_through;                 /* the last line whose warnings an earlier pass gave */
    uint64_t line;
    struct notation notation;
    size_t width;                /* 0 until the header has been read */
    size_t index[COLUMN_COUNT];  /* of each column; SIZE_MAX if it is missing */
    const struct table_row *row; /* the one being read */
    struct last_word last_words[COLUMN_COUNT];
    bool seen_format;
    bool seen_seq;
    unsigned warned; /* a bit a topic */
    uint64_t event_count;
    uint64_t last_seq;
    int64_t last_time_ns;
    struct place place; /* of the last event */
    struct wl_event event;
    char segment[WL_SESSION_FIELD_MAX + 1];
    char event_name[WL_SESSION_FIELD_MAX + 1];
    char value[WL_SESSION_FIELD_MAX + 1];
};

static inline bool rows_have(const struct rows *rows, enum column column)
{
    return rows->index[column] != SIZE_MAX;
}

/* A table_row_fn that only learns the header and the decimal mark. */
enum wl_status wl_rows_survey(void *context, const struct table_row *row, struct wl_error *err);

/* If the row holds an event, `event_count` goes up, and `event` and `place` are set. */
enum wl_status wl_rows_read(struct rows *rows, const struct table_row *row, struct wl_error *err);

/* ---- How the reader fills a recording ---- */

struct wl_recording *wl_recording_new(void); /* NULL when out of memory, as false is below */
bool wl_recording_add(struct wl_recording *recording, const struct wl_event *event,
                      struct place place);

/* Both put the events in order of place, after which none may be added. The first gives them all to
 * the sink and leaves the recording empty. The second lets them be found by time and by sample. */
void wl_recording_drain(struct wl_recording *recording, struct wl_sink sink);
bool wl_recording_index(struct wl_recording *recording, bool has_times);
