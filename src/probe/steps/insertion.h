/* What has been put into the user's text at one place, and how to take it out again. One key goes
 * at a time, and an erase only when every earlier key is accounted for, so that none can reach the
 * user's own text. After a key with no effect a letter is typed, and where that lands tells. */
#pragma once

#include "steps/press.h"

/* Starts with only the first two set. `base` must be the screen before anything is typed. */
struct wl_insertion {
    const struct wl_context *cx;
    struct wl_press *press;
    struct wl_picture base;
    size_t len;       /* characters, with line breaks */
    bool broke_line;  /* Enter has been pressed */
    uint32_t doubted; /* the character whose key or erase had no effect, or 0 */
    enum { WL_PRESSED_NOTHING, WL_PRESSED_LETTERS, WL_PRESSED_ENTER, WL_PRESSED_ERASE } pressed;
    unsigned letters; /* typed so far */
    size_t least_len;
    unsigned stuck; /* erases without effect since `least_len` was reached */
};

/* Each starts a press. Call wl_insertion_update when it is done. */
struct wl_step wl_insert_letters(struct wl_insertion *insertion, size_t count, bool timed);
struct wl_step wl_insert_line_break(struct wl_insertion *insertion, bool timed);
struct wl_step wl_insertion_erase(struct wl_insertion *insertion, bool timed);
void wl_insertion_update(struct wl_insertion *insertion);

/* Whether neither erasing nor typing gets any further. */
bool wl_insertion_stuck(const struct wl_insertion *insertion);
