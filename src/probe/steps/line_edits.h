/* The keys of real editing that change a line. Each step starts behind a marker, from a zeroed
 * `struct wl_line_edit`, and leaves its text for the eraser. */
#pragma once

#include "steps/erase.h"
#include "steps/press.h"
#include "steps/typing.h"

struct wl_line_edit {
    enum {
        WL_LINE_PLAN,
        WL_LINE_PAUSE,
        WL_LINE_LETTER,
        WL_LINE_ENTER,
        WL_LINE_JOIN,
        WL_LINE_CLEAR_UP
    } state;
    struct wl_pause pause;
    struct wl_typing typing;
    struct wl_press press;
    struct wl_erase erase;
    struct wl_recovery recovery;
    struct wl_picture before;
    const struct wl_key *timed; /* the letter, if it is */
    unsigned keys;              /* that were timed, or meant to be */
    unsigned stuck_letters;     /* in a row at the right edge, which moved nothing */
    const char *obstacle;       /* once it is done: why the kind cannot be measured, or NULL */
};

/* `wanted` is how many more samples of the kind are. */
struct wl_step wl_time_letters(struct wl_line_edit *edit, const struct wl_context *cx,
                               enum wl_workload kind, uint64_t wanted);
struct wl_step wl_time_long_line(struct wl_line_edit *edit, const struct wl_context *cx,
                                 uint64_t wanted);

/* Only the way there: it fills the line until letters have shown past the edge. */
struct wl_step wl_fill_past_edge(struct wl_line_edit *edit, const struct wl_context *cx);

struct wl_step wl_time_line_breaks(struct wl_line_edit *edit, const struct wl_context *cx,
                                   uint64_t enters_wanted, uint64_t joins_wanted);
