/* Puts the editor into insert mode and proves it: a marker is typed letter by letter, and each
 * letter has to show up on the screen beside the last. */
#pragma once

#include "steps/erase.h"
#include "steps/found.h"

/* Starts zeroed, and is used for every handshake of a run. */
struct wl_handshake {
    /* These four last from one handshake to the next. */
    bool ever_proved;
    bool modeless; /* the profile leaves it open, and letters have shown without its `enter` */
    bool entered;  /* `enter` has been sent; whoever sends `leave` clears this */
    struct wl_found found;

    enum {
        WL_SHAKE_SETTLE,
        WL_SHAKE_ENTER,
        WL_SHAKE_LETTER,
        WL_SHAKE_QUIET,
        WL_SHAKE_ERASE,
        WL_SHAKE_UNDO_ECHO
    } state;
    struct wl_timer since;
    struct wl_send_keys enter;
    struct wl_eraser eraser;
    int64_t give_up_ns;
    bool proved;              /* when it is done; false if it was no longer wanted */
    bool crowded;             /* the cursor is too near the right edge */
    bool homed;               /* and has been sent Home */
    bool silent;              /* the pending keys got no answer at all, and no noise came */
    bool resumed;             /* and the editor proved to have kept all that was typed */
    struct wl_typed_text old; /* what was typed before things went wrong */
    bool old_shown;

    unsigned attempts;
    unsigned plain_attempts; /* in a row */
    bool plain;              /* this attempt leaves `enter` out */
    int64_t attempt_ns;
    uint64_t attempt_bytes;           /* the intake's total then */
    struct wl_typed_text origin;      /* the cursor then, and the cells from there */
    char sent[WL_MARKER_LEN * 3 + 1]; /* this attempt's letters */
    char marker[WL_MARKER_LEN + 1];   /* those that have shown, and the last one sent */
    struct wl_position cursor;        /* when that was sent */
    unsigned resends;

    /* To say why it has failed. */
    struct wl_byte_counts counts; /* when it began; zero for the first, so that all output counts */
    uint64_t settled_bytes;       /* the intake's total when its first key was sent */
    bool letters_shown;
    char why[320];
};

/* Whether keys have stopped showing with no sign of a restart or of a fall out of insert mode. If
 * the handshake then finds the typed text still there, they were dropped. */
bool wl_handshake_may_resume(const struct wl_handshake *shake, const struct wl_context *cx);

/* It keeps trying for `patience_ns`, which may be WL_NEVER. */
void wl_handshake_start(struct wl_handshake *shake, const struct wl_context *cx,
                        int64_t patience_ns);
struct wl_step wl_handshake(struct wl_handshake *shake, const struct wl_context *cx);
