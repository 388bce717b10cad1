/* A phrase is some keys that go out on schedule, whatever the board does. It is over once the
 * screen has caught up. Here are the schedule, and the phrases of letters and of erases. */
#pragma once

#include "steps/typing.h"

enum { WL_PHRASE_KEYS_MAX = 60 };

/* Starts with only the first five set. */
struct wl_key_phrase {
    size_t len;
    uint32_t first_number; /* 0 if it gives no samples, and then its keys go out at once */
    int64_t due_ns;
    int64_t interval_ns; /* 0 for the gaps of a typist, which are drawn from `gaps` */
    struct wl_rng gaps;

    size_t sent;
    struct wl_timer last_sent;
    struct wl_key *keys[WL_PHRASE_KEYS_MAX];
    enum { WL_PHRASE_SENDING, WL_PHRASE_AWAITED, WL_PHRASE_IN_DOUBT } state;
    size_t len_before; /* of the scratch text */
    union {
        struct wl_typing typing;
        struct wl_recovery recovery;
        struct wl_redraw redraw;
    };
    bool went_well; /* once it is done */
};

/* The key that is due. */
struct wl_key wl_phrase_key(struct wl_key_phrase *phrase, const struct wl_context *cx,
                            enum wl_key_kind kind);

/* Notes that it has gone out; or, for NULL, that the phrase ends before it. */
void wl_phrase_note_sent(struct wl_key_phrase *phrase, const struct wl_context *cx,
                         struct wl_key *key);

/* Gives every key its fate. Where some were lost, it is unknown which, and so when the others
 * showed. */
void wl_phrase_resolve(struct wl_key_phrase *phrase, const struct wl_context *cx,
                       size_t lost_count);

/* When a board that has drawn nothing more has stopped answering the phrase. */
int64_t wl_phrase_overdue_ns(const struct wl_key_phrase *phrase, const struct wl_context *cx);

/* Letters behind the scratch text. Unless `enter` is NULL, the first key is Enter, which leads to
 * that state; the scratch text then goes on in a line of its own, if all went well. */
struct wl_step wl_type_phrase(struct wl_key_phrase *phrase, const struct wl_context *cx,
                              const struct wl_screen_state *enter);

/* Erases from the end of the scratch text, which has at least so many letters on the caret's row.
 */
struct wl_step wl_erase_phrase(struct wl_key_phrase *phrase, const struct wl_context *cx);
