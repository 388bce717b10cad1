#include "steps/travel.h"

#include <stdlib.h>

enum {
    LEG_KEYS = 10, /* in one direction */
    LEG_PAGES = 2,
    LINE_MIN_COLUMNS = 4,
    SHORT_LINE_COLUMNS = 20, /* mostly the editor's gutter */
    GUTTER_COLUMNS = 8,
    PROOF_PRESSES = 4,
};

void wl_travel_note_origin(struct wl_travel *travel, const struct wl_context *cx)
{
    const struct wl_picture *origin = &travel->origin;
    travel->origin = wl_picture_take(cx->view);
    for (int y = origin->caret.row + 1; y < origin->rows; y++)
        travel->has_text_below |= origin->lens[y] > 0;
}

void wl_travel_begin(struct wl_travel *travel, const struct wl_context *cx)
{
    travel->presses = 0;
    travel->obstacle = NULL;
    travel->move.now = wl_picture_take(cx->view);
    travel->move.has_moved &= travel->move.press.misses == 0;
}

/* Done once no key is in flight. The caller is run afresh after one, which may have been a sample.
 */
static struct wl_step await_move(struct wl_travel *travel, const struct wl_context *cx,
                                 bool *has_news)
{
    if (travel->is_moving) {
        WL_AWAIT(wl_move(&travel->move, cx));
        travel->is_moving = false;
        travel->has_news = travel->move.has_moved;
        travel->has_text_below &= !travel->move.is_prompt;
        return WL_AGAIN;
    }
    *has_news = travel->has_news;
    travel->has_news = false;
    return WL_DONE;
}

static struct wl_step press(struct wl_travel *travel, const struct wl_context *cx,
                            enum wl_edit_key which, enum wl_workload workload)
{
    travel->presses++;
    travel->is_moving = true;
    return wl_move_start(&travel->move, cx, which, workload);
}

static struct wl_step press_arrow(struct wl_travel *travel, const struct wl_context *cx, bool up)
{
    return press(travel, cx, up ? WL_EDIT_KEY_UP : WL_EDIT_KEY_DOWN, WL_WORKLOAD_COUNT);
}

static struct wl_step give_up(struct wl_travel *travel, const char *obstacle)
{
    travel->obstacle = obstacle;
    return WL_DONE;
}

/* Down and back; or, where the caret is at the end of the text, Up and back. */
struct wl_step wl_survey(struct wl_travel *travel, const struct wl_context *cx)
{
    bool has_moved = false;
    WL_AWAIT(await_move(travel, cx, &has_moved));
    const bool was_up = travel->move.which == WL_EDIT_KEY_UP;
    if (travel->presses == 0) {
        travel->upward = false;
        travel->moves = 0;
    }
    if (has_moved)
        travel->moves = was_up == travel->upward ? travel->moves + 1 : travel->moves - 1;
    if (wl_move_is_at_end(&travel->move, cx)) {
        if (travel->upward || travel->moves > 0)
            return WL_DONE;
        travel->upward = true;
    }
    const bool is_back = cx->keyboard->has_walked && travel->moves == 0 && has_moved;
    const bool has_arrows = wl_keyboard_has_key(cx->keyboard, WL_EDIT_KEY_UP) &&
                            wl_keyboard_has_key(cx->keyboard, WL_EDIT_KEY_DOWN);
    const bool may_walk = travel->has_text_below && has_arrows && cx->page->has_every_row;
    if (is_back || !may_walk || travel->presses > 2 * PROOF_PRESSES || wl_interrupted(cx))
        return WL_DONE;
    return press_arrow(travel, cx, travel->upward != (travel->moves > 0));
}

static struct wl_step step_along(struct wl_travel *travel, const struct wl_context *cx, bool up,
                                 enum wl_workload kind, uint64_t wanted)
{
    const enum wl_workload timed_as = wanted > 0 ? kind : WL_WORKLOAD_COUNT;
    if (kind == WL_WORKLOAD_PAGE)
        return press(travel, cx, up ? WL_EDIT_KEY_PAGE_UP : WL_EDIT_KEY_PAGE_DOWN, timed_as);
    return press(travel, cx, up ? WL_EDIT_KEY_UP : WL_EDIT_KEY_DOWN, timed_as);
}

struct wl_step wl_walk_out(struct wl_travel *travel, const struct wl_context *cx,
                           enum wl_workload kind, uint64_t wanted)
{
    bool has_moved = false;
    WL_AWAIT(await_move(travel, cx, &has_moved));
    if (travel->presses == 0)
        travel->moves = travel->hits = travel->dry = 0;
    if (has_moved) {
        travel->moves++;
        travel->hits += travel->move.was == kind ? 1 : 0;
        travel->dry = travel->move.was == kind ? 0 : travel->dry + 1;
    }
    if (wl_move_is_at_end(&travel->move, cx))
        travel->reach = travel->moves + 1;
    /* The way back gives as many samples again. */
    const bool has_enough =
        travel->hits >= (kind == WL_WORKLOAD_PAGE ? LEG_PAGES : LEG_KEYS) || travel->hits >= wanted;
    const bool is_in_vain = travel->dry > (kind == WL_WORKLOAD_SCROLL ? cx->config->rows : 0U);
    const bool is_at_end = travel->moves + 1 == travel->reach;
    if (travel->move.press.misses == 0 && (has_enough || is_in_vain || is_at_end))
        return WL_DONE;
    return step_along(travel, cx, travel->upward, kind, wanted);
}

struct wl_step wl_walk_back(struct wl_travel *travel, const struct wl_context *cx,
                            enum wl_workload kind, uint64_t wanted)
{
    bool has_moved = false;
    WL_AWAIT(await_move(travel, cx, &has_moved));
    travel->moves -= has_moved ? 1 : 0;
    if (wl_move_is_at_end(&travel->move, cx) || travel->moves == 0 || cx->goal == WL_COMMAND_STOP)
        return WL_DONE;
    return step_along(travel, cx, !travel->upward, kind, wanted);
}

struct wl_step wl_prove_alive(struct wl_travel *travel, const struct wl_context *cx)
{
    bool has_moved = false;
    WL_AWAIT(await_move(travel, cx, &has_moved));
    if (travel->move.has_moved || !cx->keyboard->has_walked || wl_interrupted(cx))
        return WL_DONE;
    if (travel->presses == PROOF_PRESSES)
        return WL_EDITOR_LOST("several keys in a row had no effect");
    return press_arrow(travel, cx, travel->upward == (travel->presses % 2 == 1));
}

/* How many rows below the caret the line stands where it was found; beyond the screen if that is
 * not in sight. */
static int distance_to_origin(const struct wl_travel *travel, const struct wl_context *cx)
{
    const struct wl_picture *now = &travel->move.now;
    const struct wl_picture *origin = &travel->origin;
    int distance = travel->upward ? now->rows : -now->rows;
    for (int y = 0; y < now->rows; y++) {
        const int shift = y - origin->caret.row;
        /* A short line, such as a brace, is only recognised if many rows around it compare. */
        const bool is_telling = abs(shift) <= now->rows / 2 || now->lens[y] > 2 * LINE_MIN_COLUMNS;
        if (is_telling && abs(y - now->caret.row) < abs(distance) &&
            wl_picture_differences(cx->view, origin, now, shift) == 0)
            distance = y - now->caret.row;
    }
    return distance;
}

struct wl_step wl_go_home(struct wl_travel *travel, const struct wl_context *cx)
{
    bool has_moved = false;
    WL_AWAIT(await_move(travel, cx, &has_moved));
    const int distance = distance_to_origin(travel, cx);
    const bool has_searched = travel->presses > 3U * cx->config->rows;
    if (wl_move_is_at_end(&travel->move, cx) || distance == 0 || !cx->keyboard->has_walked ||
        has_searched || cx->goal == WL_COMMAND_STOP)
        return WL_DONE;
    return press_arrow(travel, cx, distance < 0);
}

int wl_row_room(const struct wl_picture *picture, const struct wl_context *cx, int row)
{
    const int caret = row == picture->caret.row ? picture->caret.column : 0;
    const int used = caret > picture->lens[row] ? caret : picture->lens[row];
    return cx->config->columns - WL_EDGE_COLUMNS - used;
}

struct wl_step wl_go_to_line(struct wl_travel *travel, const struct wl_context *cx, int letters)
{
    bool has_moved = false;
    WL_AWAIT(await_move(travel, cx, &has_moved));
    const struct wl_picture *now = &travel->move.now;
    int distance = now->rows;
    for (int y = 0; y < now->rows; y++) {
        const bool is_text = y == now->caret.row || wl_row_in_body(cx->view, y);
        const bool is_reachable =
            cx->keyboard->has_walked ? y < now->rows / 2 : y == now->caret.row;
        const bool has_text = now->lens[y] >= LINE_MIN_COLUMNS || !travel->has_text_below;
        if (is_text && is_reachable && has_text && wl_row_room(now, cx, y) >= letters &&
            abs(y - now->caret.row) < abs(distance))
            distance = y - now->caret.row;
    }
    if (wl_move_is_at_end(&travel->move, cx) || distance == now->rows ||
        travel->presses > now->rows)
        return give_up(travel, "open a file with a line of text in its first rows that is well "
                               "shorter than the screen is wide");
    return distance == 0 ? WL_DONE : press_arrow(travel, cx, distance < 0);
}

/* Every line has a first column, so from there Up and Down leave the column alone. */
struct wl_step wl_go_to_line_start(struct wl_travel *travel, const struct wl_context *cx)
{
    bool has_moved = false;
    WL_AWAIT(await_move(travel, cx, &has_moved));
    const bool is_there = travel->move.now.caret.column <= travel->origin.caret.column &&
                          travel->origin.caret.column <= GUTTER_COLUMNS;
    if (travel->presses == 0 && !is_there && wl_keyboard_has_key(cx->keyboard, WL_EDIT_KEY_HOME))
        return press(travel, cx, WL_EDIT_KEY_HOME, WL_WORKLOAD_COUNT);
    wl_press_excuse(&travel->move.press, cx);
    return WL_DONE;
}

/* Some editors' End stops on the last character, and Right goes the rest of the way. */
struct wl_step wl_go_to_line_end(struct wl_travel *travel, const struct wl_context *cx)
{
    bool has_moved = false;
    WL_AWAIT(await_move(travel, cx, &has_moved));
    const struct wl_position caret = travel->move.now.caret;
    const int len = travel->move.now.lens[caret.row];
    const struct wl_cell *cell = wl_row_cells(cx->screen, caret.row) + caret.column;
    const bool is_at_suggestion =
        !travel->has_text_below && caret.column > 0 && cell->style != cell[-1].style;
    const bool is_there = caret.column >= len || is_at_suggestion;
    const bool has_tried_end =
        travel->move.which != WL_EDIT_KEY_END || has_moved || wl_move_is_at_end(&travel->move, cx);
    const bool uses_end = wl_keyboard_has_key(cx->keyboard, WL_EDIT_KEY_END) &&
                          (travel->presses == 0 || !has_tried_end);
    if (is_there && travel->move.press.misses > 0)
        wl_press_excuse(&travel->move.press, cx);
    if (is_there)
        return WL_DONE;
    if (!uses_end &&
        (wl_move_is_at_end(&travel->move, cx) || travel->presses > cx->config->columns ||
         !wl_keyboard_has_key(cx->keyboard, WL_EDIT_KEY_RIGHT)))
        return give_up(
            travel,
            wl_draws_outside(cx->activity)
                ? WL_LARGER_SCREEN
                : "neither End nor Right goes to the end of the line; set `end` in a profile");
    return press(travel, cx, uses_end ? WL_EDIT_KEY_END : WL_EDIT_KEY_RIGHT, WL_WORKLOAD_COUNT);
}

struct wl_step wl_go_to_line_middle(struct wl_travel *travel, const struct wl_context *cx)
{
    bool has_moved = false;
    WL_AWAIT(await_move(travel, cx, &has_moved));
    const struct wl_position caret = travel->move.now.caret;
    const unsigned len = travel->move.now.lens[caret.row];
    if (wl_move_is_at_end(&travel->move, cx) || travel->presses > 2 * len)
        return give_up(travel, "Left does not move the cursor; set `left` in a profile");
    const unsigned middle = len > SHORT_LINE_COLUMNS ? len / 2 : len - 2;
    if (caret.column <= middle && travel->move.press.misses == 0)
        return WL_DONE;
    return press(travel, cx, WL_EDIT_KEY_LEFT, WL_WORKLOAD_COUNT);
}

bool wl_screen_is_full(const struct wl_context *cx)
{
    const struct wl_picture now = wl_picture_take(cx->view);
    unsigned filled = 0;
    for (int y = now.rows / 2; y < now.rows; y++)
        filled += wl_row_in_body(cx->view, y) && now.lens[y] >= LINE_MIN_COLUMNS;
    return filled * 6 >= now.rows;
}
