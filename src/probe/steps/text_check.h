/* Compares the screen with the page, and says what has become of the user's text. A difference may
 * be only the line's damage, a pop-up or a view that has scrolled sideways, so it is believed only
 * once the editor has left insert mode, drawn its screen again and been sent Home. */
#pragma once

#include "steps/redraw.h"

/* Records it for the summary. An earlier finding that is worse stands. */
void wl_note_text(const struct wl_context *cx, enum wl_text_state state);

/* The same, with a warning that letters may remain, and why. */
void wl_tell_of_leftovers(const struct wl_context *cx, enum wl_text_state state, const char *why);

/* Takes the screen as the page, with as many of its rows as can be compared later. */
void wl_take_page(const struct wl_context *cx);

/* Starts with only the first three set. */
struct wl_text_check {
    bool stays_out;    /* of insert mode; it has been left already */
    bool wants_redraw; /* the page has new rows, and they are to be replaced by fresh ones */
    enum wl_page_leeway leeway; /* that of the last key, if it was to move the caret */

    enum {
        WL_CHECK_START,
        WL_CHECK_SETTLING,
        WL_CHECK_REDRAWING,
        WL_CHECK_HOMING,
        WL_CHECK_RESUMING
    } state;
    struct wl_timer since;
    struct wl_redraw redraw;
    struct wl_key *home;
    unsigned attempts;
};

/* Has the page drawn afresh if it has new rows: a row is typed on only once it is known for sure
 * what it reads. */
struct wl_step wl_refresh_page(struct wl_text_check *check, const struct wl_context *cx);

/* Done if the text is as it was, or has only some of the scratch text left in it. The page is then
 * the screen, and the scratch text is forgotten. If it fails, a warning quotes the row before and
 * after. */
struct wl_step wl_check_text(struct wl_text_check *check, const struct wl_context *cx);
