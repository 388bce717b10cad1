/* Begins the scratch text with a marker. It is typed letter by letter, and each letter has to show
 * up on the screen beside the last. That proves insert mode, and shows where typing lands. */
#pragma once

#include "steps/redraw.h"

enum { WL_STRAYS_MAX = 16 };

/* Where the cursor was before keys that may have been taken for text, and the cells from there. */
struct wl_origin {
    struct wl_position at;
    uint32_t cells[WL_TAIL_CELLS];
    char sent[WL_STRAYS_MAX]; /* the printable ones among those keys */
};

void wl_origin_note(struct wl_origin *origin, const struct wl_context *cx);
void wl_origin_add_sent(struct wl_origin *origin, const uint8_t *bytes, size_t len);

/* Starts with only the first three set. */
struct wl_marker {
    struct wl_origin origin;
    bool is_trial;    /* the editor may not be in insert mode, so the first letter goes only once */
    int64_t pause_ns; /* to listen after each letter */

    enum {
        WL_MARKER_SEND,
        WL_MARKER_AWAIT,
        WL_MARKER_REENTER,
        WL_MARKER_QUIET,
        WL_MARKER_LISTEN
    } state;
    struct wl_timer since;
    int64_t shown_ns;
    struct wl_redraw redraw;
    struct wl_position cursor;          /* when the latest letter was sent */
    struct wl_key *keys[WL_STRAYS_MAX]; /* of the letters that have not shown */
    char awaited[WL_STRAYS_MAX];
    unsigned sent_count;
    unsigned misses;
    unsigned doubles; /* letters that showed twice */
    bool first_wiped_screen;
    bool has_redrawn;
    bool has_drawn; /* a letter has come into the text, and the caret has not merely stepped over
                       one */
    bool is_in;     /* once it is done; if not, the scratch text has what did show */
    char why[500];
};

/* Fails if a letter has replaced text, or if every key is echoed twice. */
struct wl_step wl_type_marker(struct wl_marker *marker, const struct wl_context *cx);

/* For an editor that is known to be in insert mode: loses it if the marker does not show. */
struct wl_step wl_plant_marker(struct wl_marker *marker, const struct wl_context *cx);
