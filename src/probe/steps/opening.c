#include "steps/opening.h"

#include <string.h>

/* Vim waits a second for the rest, and would take Home for the end of a pending command. */
#define LONE_ESCAPE_NS (1300 * WL_MS)

bool wl_needs_opening(const struct wl_context *cx)
{
    const struct wl_position cursor = wl_screen_cursor(cx->screen);
    const bool shows_prompt = !cx->activity->is_full_screen && cursor.column > 0;
    return cx->profile->detect && !cx->editor->ever_proved && !shows_prompt;
}

static struct wl_step send(struct wl_opening *opening, const struct wl_context *cx,
                           const char *keys, unsigned state)
{
    opening->editor_bytes = cx->receiver->counts.editor;
    opening->sent = wl_timer_start(cx->channel);
    opening->state = state;
    wl_press_script(cx->keyboard, WL_BY_WIRELAG, (const uint8_t *)keys, strlen(keys));
    return WL_AGAIN;
}

/* Whether these two characters have been drawn since the last key, and stand before the cursor. */
static bool has_typed(const struct wl_opening *opening, const struct wl_context *cx, uint32_t first,
                      uint32_t second)
{
    const int64_t sent_ns = wl_started_ns(cx->channel, opening->sent);
    const struct wl_position cursor = wl_screen_cursor(cx->screen);
    const struct wl_position before = {(uint16_t)(cursor.column - 2), cursor.row};
    return cursor.column >= 2 && cx->activity->rows[cursor.row].written_ns >= sent_ns &&
           wl_screen_shows(cx->screen, before, (const uint32_t[]){first, second}, 2);
}

static struct wl_step erase(struct wl_opening *opening, const struct wl_context *cx, size_t count)
{
    wl_keyboard_count_marker(cx->keyboard, count);
    opening->state = WL_OPENING_ERASING;
    return WL_AGAIN;
}

/* A simple line editor stores Escape as it does any byte, and echoes it as it is or as ^[. */
static struct wl_step await_escape(struct wl_opening *opening, const struct wl_context *cx)
{
    WL_AWAIT(wl_until(cx, wl_started_ns(cx->channel, opening->sent) + LONE_ESCAPE_NS));
    const uint64_t bytes = cx->receiver->counts.editor - opening->editor_bytes;
    const bool is_echoed = (bytes == 1 && wl_screen_mid_sequence(cx->screen)) ||
                           (bytes == 2 && has_typed(opening, cx, '^', '['));
    if (!is_echoed)
        return send(opening, cx, "[H", WL_OPENING_REST);
    wl_receiver_mend(cx->receiver, WL_DRAWN_RECOVER);
    return erase(opening, cx, 1);
}

struct wl_step wl_open(struct wl_opening *opening, const struct wl_context *cx)
{
    switch (opening->state) {
    case WL_OPENING_START:
        return send(opening, cx, "\033", WL_OPENING_ESCAPE);
    case WL_OPENING_ESCAPE:
        return await_escape(opening, cx);
    case WL_OPENING_REST:
        WL_AWAIT(wl_wait_drawn(cx, opening->sent));
        return has_typed(opening, cx, '[', 'H') ? erase(opening, cx, 2) : WL_DONE;
    default:
        WL_AWAIT(wl_wait_drawn(cx, opening->sent));
        if (!wl_keyboard_may_erase(cx->keyboard))
            return WL_DONE;
        wl_press_erase(cx->keyboard, NULL);
        opening->sent = wl_timer_start(cx->channel);
        return WL_AGAIN;
    }
}
