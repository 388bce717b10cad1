/* What a session holds besides samples: settings, warnings, the log and the link's history. */
#pragma once

#include "wirelag/model/model.h"

struct wl_note_table {
    size_t count;
    struct wl_note notes[WL_META_MAX];
    char *blocks[WL_META_MAX]; /* each holds its note's name and value */
};

/* Start it at zero. */
struct wl_notes {
    struct wl_note_table meta;
    struct wl_note_table warnings;
    bool is_logged[WL_WARNINGS_MAX]; /* each warning, since the last mark */
    struct wl_link_history link;
    int64_t down_since_ns;
    uint64_t logged; /* ever; the log holds the last WL_LOG_MAX */
    struct wl_log_entry log[WL_LOG_MAX];
};

/* Takes any event, and passes over the kinds that are not its own. False when out of memory. */
bool wl_notes_add(struct wl_notes *notes, const struct wl_event *event);
void wl_notes_reset(struct wl_notes *notes);

const char *wl_note_table_find(const struct wl_note_table *table, const char *name); /* or NULL */
