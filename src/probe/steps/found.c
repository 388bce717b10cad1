#include "steps/found.h"

#include <string.h>

#define ESCAPE_NS (1100 * WL_MS) /* an editor may take this long to act on a lone Escape */

void wl_found_before_keys(struct wl_found *found, const struct wl_context *cx, bool enters)
{
    /* Until a key may have changed the text, look again: a starting board may have drawn more. */
    if (found->state == WL_FOUND_MARKED || found->entered)
        return;
    found->state = WL_FOUND_UNTOUCHED;
    found->untouched = wl_picture_now(cx->changes);
    found->entered = enters;
    /* On an editor that was open already, a key may have drawn just a part of its row. */
    if (wl_screen_unseen(cx))
        memset(found->untouched.lens, 0, sizeof found->untouched.lens);
}

void wl_found_marker_typed(struct wl_found *found, const struct wl_context *cx)
{
    const struct wl_position at = cx->typed->at;
    const struct wl_picture *untouched = &found->untouched;
    if (found->state != WL_FOUND_UNTOUCHED)
        return;
    found->state = WL_FOUND_MARKED;
    found->marked = wl_picture_take(cx->screen, at);
    found->text_ns = cx->receiver->text_ns;
    /* On an editor that was running already, a blank row is one that it has not drawn for us. */
    found->knows_row = found->entered ? untouched->lens[at.row] > 0 || cx->config->speaks_first
                                      : untouched->lens[untouched->caret.row] > 0 &&
                                            untouched->left_hash == found->marked.left_hash;
}

static bool was_shown(const struct wl_found *found, uint32_t hash)
{
    for (uint16_t y = 0; y < found->marked.rows; y++)
        if (found->marked.hashes[y] == hash || found->untouched.hashes[y] == hash)
            return true;
    return false;
}

static bool typed_row_differs(const struct wl_found *found, const struct wl_picture *now,
                              uint16_t row, const struct wl_context *cx)
{
    const struct wl_picture *untouched = &found->untouched;
    if (wl_typed_suggests_at(cx->typed, 0) && now->left_hash == untouched->left_hash)
        return false;
    return found->knows_row && now->hashes[row] != untouched->hashes[found->marked.caret.row] &&
           now->hashes[row] != untouched->hashes[untouched->caret.row];
}

/* The first row of the body that neither picture has, or -1. It must stand between rows that they
 * do have, or it may have scrolled in. On a board that draws by itself, rows prove nothing. */
static int other_row(const struct wl_found *found, const struct wl_picture *now, int shift,
                     const struct wl_context *cx)
{
    if (cx->receiver->text_ns != found->text_ns ||
        wl_background_chatty(&cx->receiver->background, wl_now(cx)))
        return -1;
    for (int y = 0, above = 0, unknown = -1; y < now->rows; y++) {
        const int was = y - shift;
        const bool known = was_shown(found, now->hashes[y]);
        if (known && now->lens[y] > 0 && wl_picture_in_body(now, y)) {
            if (unknown >= 0)
                return unknown;
            above++;
        } else if (!known && above > 0 && unknown < 0 && was != found->marked.caret.row &&
                   y != now->caret.row && wl_picture_in_body(&found->marked, was) &&
                   (found->marked.lens[was] > 0 || cx->config->speaks_first)) {
            unknown = y;
        }
    }
    return -1;
}

struct wl_step wl_found_compare(struct wl_found *found, const struct wl_context *cx,
                                int64_t left_ns)
{
    const struct wl_picture now = wl_picture_now(cx->changes);
    int row = -1;
    if (found->state == WL_FOUND_MARKED) {
        /* Leaving insert mode may take the cursor off the text, as to a command line. */
        const uint16_t typed_row = cx->typed->at.row;
        const bool differs = typed_row_differs(found, &now, typed_row, cx) &&
                             typed_row_differs(found, &now, now.caret.row, cx);
        row = differs ? typed_row
                      : other_row(found, &now, now.caret.row - found->marked.caret.row, cx);
    }
    char text[WL_ROW_TEXT_SIZE];
    if (row >= 0) {
        /* Answers to the board's queries are queued too, and may never stop. */
        WL_AWAIT(wl_until(cx, wl_min_ns(cx->channel->queued_ns, left_ns) + ESCAPE_NS));
        wl_emit_warning(cx->channel, "changed",
                        "the screen is not as wirelag found it, so the text may have changed: row "
                        "%d now reads \"%s\"",
                        row + 1, wl_row_text(cx->screen, (uint16_t)row, text));
    }
    *found = (struct wl_found){0};
    return WL_DONE;
}
