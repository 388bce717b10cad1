#include "steps/move.h"

enum {
    RESTYLED_ROWS = 2, /* the one that the caret leaves and the one that it reaches may change */
    REFUSALS_MAX = 3,
};

struct wl_step wl_move_start(struct wl_move *move, const struct wl_context *cx,
                             enum wl_edit_key which, enum wl_workload workload)
{
    WL_AWAIT(wl_expect_no_restart(cx));
    /* A key that the editor does not know gets nowhere, as at the end of the text. */
    if (!wl_keyboard_has_key(cx->keyboard, which)) {
        move->press.misses = 2;
        move->has_moved = false;
        move->which = which;
        return WL_AGAIN;
    }
    move->which = which;
    move->state = WL_MOVE_PRESSING;
    wl_press_start(&move->press, cx, which, workload);
    return WL_AGAIN;
}

/* 1 for a key that goes down through the text, -1 for up, or else 0. */
static int direction(enum wl_edit_key which)
{
    if (which == WL_EDIT_KEY_DOWN || which == WL_EDIT_KEY_PAGE_DOWN)
        return 1;
    return which == WL_EDIT_KEY_UP || which == WL_EDIT_KEY_PAGE_UP ? -1 : 0;
}

static enum wl_workload classify(const struct wl_move *move, const struct wl_context *cx)
{
    const struct wl_press *press = &move->press;
    const int rows_on = (press->after.caret.row - press->before.caret.row) * direction(move->which);
    const unsigned changed = wl_page_compare(cx->page, WL_PAGE_IN_PLACE).rows;
    if (!press->took_effect || direction(move->which) == 0)
        return WL_WORKLOAD_COUNT;
    if (move->which == WL_EDIT_KEY_PAGE_UP || move->which == WL_EDIT_KEY_PAGE_DOWN)
        return changed * 3 > press->after.rows ? WL_WORKLOAD_PAGE : WL_WORKLOAD_COUNT;
    if (rows_on > 0)
        return changed <= RESTYLED_ROWS ? WL_WORKLOAD_CURSOR : WL_WORKLOAD_COUNT;
    return changed > RESTYLED_ROWS ? WL_WORKLOAD_SCROLL : WL_WORKLOAD_COUNT;
}

static struct wl_step finish(struct wl_move *move, const struct wl_context *cx)
{
    move->now = wl_picture_take(cx->view);
    move->state = WL_MOVE_IDLE;
    return WL_DONE;
}

static struct wl_step start_check(struct wl_move *move)
{
    move->check = (struct wl_text_check){.leeway = wl_leeway_of(move->which)};
    move->state = WL_MOVE_CHECKING;
    return WL_AGAIN;
}

/* If the line doubles a key's last byte, the caret moves as it should and the copy is typed. On a
 * row that has only just come into view, nothing else would show that. */
static bool has_typed_last_byte(const struct wl_move *move, const struct wl_context *cx)
{
    const struct wl_keys *keys = &cx->profile->keys[move->which];
    const struct wl_position caret = move->press.after.caret;
    const bool has_moved = caret.row != move->press.before.caret.row ||
                           wl_page_compare(cx->page, WL_PAGE_IN_PLACE).rows != 1;
    return direction(move->which) != 0 && has_moved && keys->len > 1 &&
           caret.column == move->press.before.caret.column + 1 &&
           wl_row_cells(cx->screen, caret.row)[caret.column - 1].code == keys->bytes[keys->len - 1];
}

static struct wl_step own_up(const struct wl_context *cx)
{
    char text[WL_ROW_TEXT_SIZE];
    const uint16_t row = wl_caret(cx->view).row;
    wl_note_text(cx, WL_TEXT_NOT_SEEN);
    wl_emit_warning(
        cx->channel, "changed",
        "the end of a cursor key seems to have been typed into the text: row %d now reads \"%s\"",
        row + 1, wl_quote_row(cx->screen, row, text));
    return WL_FAILED("stopped, because the text may have changed");
}

static struct wl_step after_press(struct wl_move *move, const struct wl_context *cx)
{
    struct wl_press *press = &move->press;
    move->was = classify(move, cx);
    move->has_moved = press->took_effect;
    move->refusals = press->key == NULL ? move->refusals + 1 : 0;
    if (move->refusals > REFUSALS_MAX)
        return WL_EDITOR_LOST("the screen keeps changing where the text should be");
    const bool has_typed = press->key != NULL && has_typed_last_byte(move, cx);
    const bool is_explained =
        press->key != NULL && wl_keyboard_follow_move(cx->keyboard, move->which);
    wl_press_judge(press, cx, is_explained && move->was == press->workload);
    if (has_typed)
        return own_up(cx);
    if (is_explained && press->took_effect)
        wl_keyboard_trust(cx->keyboard);
    if (is_explained)
        return finish(move, cx);
    move->state = WL_MOVE_PUZZLED;
    return WL_AGAIN;
}

/* The screen is not what the key should have made of it. */
static struct wl_step put_right(struct wl_move *move, const struct wl_context *cx)
{
    struct wl_press *press = &move->press;
    if (press->key != NULL)
        WL_AWAIT(wl_wait_drawn(cx, press->sent));
    if (press->key != NULL && wl_keyboard_adopt_typed_key(cx->keyboard, move->which)) {
        move->eraser = (struct wl_eraser){0};
        move->state = WL_MOVE_ERASING;
        return WL_AGAIN;
    }
    if (!cx->keyboard->may_take_back_up)
        return start_check(move);
    wl_press_start(press, cx, WL_EDIT_KEY_DOWN, WL_WORKLOAD_COUNT);
    move->state = WL_MOVE_TAKING_BACK;
    return WL_AGAIN;
}

struct wl_step wl_move(struct wl_move *move, const struct wl_context *cx)
{
    switch (move->state) {
    case WL_MOVE_PRESSING:
        WL_AWAIT(wl_press(&move->press, cx));
        return after_press(move, cx);
    case WL_MOVE_PUZZLED:
        return put_right(move, cx);
    case WL_MOVE_TAKING_BACK:
        WL_AWAIT(wl_press(&move->press, cx));
        wl_press_judge(&move->press, cx, false);
        move->is_prompt = wl_page_compare(cx->page, WL_PAGE_IN_PLACE).rows == 0;
        move->has_moved = false;
        move->was = WL_WORKLOAD_COUNT;
        return start_check(move);
    case WL_MOVE_ERASING:
        WL_AWAIT(wl_erase(&move->eraser, cx));
        move->has_moved = false;
        move->was = WL_WORKLOAD_COUNT;
        return start_check(move);
    case WL_MOVE_CHECKING:
        WL_AWAIT(wl_check_text(&move->check, cx));
        return finish(move, cx);
    default:
        return WL_DONE;
    }
}

bool wl_move_is_at_end(struct wl_move *move, const struct wl_context *cx)
{
    const bool is_at_end = move->press.misses >= 2;
    if (is_at_end)
        wl_press_excuse(&move->press, cx);
    return is_at_end;
}
