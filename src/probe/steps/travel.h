/* Ways through the user's text, one key at a time. Each is a step that is run until it is done,
 * from a `struct wl_travel` on which wl_travel_begin has been called. */
#pragma once

#include "steps/move.h"

#define WL_LARGER_SCREEN "the editor draws on a larger screen than wirelag models; give its --size"

/* Starts zeroed. */
struct wl_travel {
    struct wl_move move;
    struct wl_picture origin; /* where the caret was found */
    bool has_text_below;      /* it, as there never is at a prompt */
    bool upward;              /* walks start that way */

    unsigned presses; /* since the way began */
    bool is_moving;
    bool has_news;        /* a move has had its effect, and has not been counted yet */
    unsigned moves;       /* away from where the walk began */
    unsigned hits;        /* moves of the wanted kind */
    unsigned dry;         /* moves since the last of those */
    unsigned reach;       /* moves to the end of the text, plus one; 0 until that is met */
    const char *obstacle; /* once a way is done: why it did not get there, or NULL */
};

/* Notes where the caret is found. */
void wl_travel_note_origin(struct wl_travel *travel, const struct wl_context *cx);
void wl_travel_begin(struct wl_travel *travel, const struct wl_context *cx);

/* Learns whether Up and Down walk through rows of text; the keyboard then knows. */
struct wl_step wl_survey(struct wl_travel *travel, const struct wl_context *cx);

/* Up to `wanted` moves of that kind away, and then as many back. */
struct wl_step wl_walk_out(struct wl_travel *travel, const struct wl_context *cx,
                           enum wl_workload kind, uint64_t wanted);
struct wl_step wl_walk_back(struct wl_travel *travel, const struct wl_context *cx,
                            enum wl_workload kind, uint64_t wanted);

/* Keys without effect have been taken for an end of the text, but a dead board looks the same. */
struct wl_step wl_prove_alive(struct wl_travel *travel, const struct wl_context *cx);

/* To the line where the caret was found. Pages do not always return it there. */
struct wl_step wl_go_home(struct wl_travel *travel, const struct wl_context *cx);

/* To the nearest line of text in the upper half that has room for so many letters. */
struct wl_step wl_go_to_line(struct wl_travel *travel, const struct wl_context *cx, int letters);
struct wl_step wl_go_to_line_start(struct wl_travel *travel, const struct wl_context *cx);
struct wl_step wl_go_to_line_end(struct wl_travel *travel, const struct wl_context *cx);
struct wl_step wl_go_to_line_middle(struct wl_travel *travel, const struct wl_context *cx);

/* Letters that fit on the caret's row before the editor scrolls or wraps it. */
int wl_row_room(const struct wl_picture *picture, const struct wl_context *cx, int row);

/* Whether the lower half of the screen has text, which a line break has to move. */
bool wl_screen_is_full(const struct wl_context *cx);
