#include "steps/insertion.h"

enum { MISSES_MAX = 3 };

/* In the vi family these only move the cursor, should the editor have left insert mode. */
static const char letters[] = "bkenjwhl";

struct wl_step wl_insert_letters(struct wl_insertion *insertion, size_t count, bool timed)
{
    struct wl_keys keys = {0};
    while (keys.len < count) {
        const uint8_t letter = (uint8_t)letters[insertion->letters++ % (sizeof letters - 1)];
        /* A letter that stands there already could not be seen to arrive. */
        if (letter != wl_before_caret(insertion->cx->changes, 1) &&
            letter != wl_before_caret(insertion->cx->changes, 2))
            keys.bytes[keys.len++] = letter;
    }
    insertion->pressed = WL_PRESSED_LETTERS;
    return wl_press_start(insertion->press, insertion->cx, &keys, &wl_expect_letter_at_caret,
                          timed);
}

struct wl_step wl_insert_line_break(struct wl_insertion *insertion, bool timed)
{
    insertion->pressed = WL_PRESSED_ENTER;
    insertion->broke_line = true;
    return wl_press_start(insertion->press, insertion->cx,
                          &insertion->cx->profile->keys[WL_EDIT_KEY_NEWLINE],
                          &wl_expect_text_change, timed);
}

struct wl_step wl_insertion_erase(struct wl_insertion *insertion, bool timed)
{
    if (insertion->press->misses > 0)
        return wl_insert_letters(insertion, 1, false);
    insertion->pressed = WL_PRESSED_ERASE;
    insertion->doubted = wl_before_caret(insertion->cx->changes, 1);
    return wl_press_start(insertion->press, insertion->cx, &insertion->cx->profile->erase,
                          &wl_expect_text_change, timed);
}

/* In doubt a character counts as absent: that may leave one behind, but never erases the user's. */
static void count_key(struct wl_insertion *insertion, const struct wl_press *press)
{
    if (insertion->pressed == WL_PRESSED_ERASE) {
        insertion->len--;
        insertion->stuck += press->took_effect ? 0 : 1;
    } else if (press->took_effect) {
        insertion->len += insertion->pressed == WL_PRESSED_ENTER ? 1 : press->keys.len;
        insertion->len += insertion->doubted != 0 &&
                          insertion->doubted == wl_before_caret(insertion->cx->changes, 2);
    } else if (insertion->pressed == WL_PRESSED_LETTERS && insertion->doubted == 0) {
        insertion->doubted = press->keys.bytes[0];
    }
    if (press->took_effect)
        insertion->doubted = 0;
}

void wl_insertion_update(struct wl_insertion *insertion)
{
    const struct wl_press *press = insertion->press;
    const struct wl_position base = insertion->base.caret;
    const struct wl_position caret = press->after.caret;
    if (insertion->pressed == WL_PRESSED_NOTHING)
        return;
    const bool erased = insertion->pressed == WL_PRESSED_ERASE;
    count_key(insertion, press);
    insertion->pressed = WL_PRESSED_NOTHING;
    if (!press->took_effect)
        return;
    /* The screen knows better than the count, unless the line has scrolled or wrapped. An editor
     * may indent a new line, so the line break counts as there until the caret is back. */
    if (caret.row == base.row && caret.column >= base.column &&
        wl_row_hash(insertion->cx->screen, base.row, base.column) == insertion->base.left_hash)
        insertion->len = (size_t)(caret.column - base.column);
    else if (insertion->broke_line && caret.row > base.row && insertion->len < 2)
        insertion->len = 2;
    const size_t len = insertion->len + (caret.row > base.row ? caret.column : 0);
    if (!erased && insertion->stuck == 0)
        insertion->least_len = len;
    if (erased && len < insertion->least_len) {
        insertion->least_len = len;
        insertion->stuck = 0;
    }
}

bool wl_insertion_stuck(const struct wl_insertion *insertion)
{
    return insertion->press->misses >= MISSES_MAX || insertion->stuck >= MISSES_MAX;
}
