/* What to type. Letters in flight are all different, so the screen shows which key went missing. */
#pragma once

#include "steps/step.h"

struct wl_letters {
    size_t next;
    bool told;          /* that one of the user's letters was left out */
    bool are_past_edge; /* where only lower-case letters are read, and a pair of them tells the
                           place */
    bool beyond_safe;   /* also those that an editor out of insert mode could act on */
};

size_t wl_letters_left(const struct wl_letters *letters, const struct wl_context *cx);

/* `wish` if that is free, else the next in turn; 0 when the row is full. */
uint8_t wl_letters_next(struct wl_letters *letters, const struct wl_context *cx, uint8_t wish);

/* The harmless letter for that offset of the text. The first ten are lower-case. */
uint8_t wl_letter_at(size_t offset);

/* A lower-case letter that is neither awaited nor among the last of the text, or 0. */
uint8_t wl_letters_spare(const struct wl_context *cx);
