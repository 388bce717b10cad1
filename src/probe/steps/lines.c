#include "steps/lines.h"

#include "steps/travel.h"

enum { ROW_LETTERS_MIN = 10 }; /* as many as `typing` puts into a line of the user's */

static struct wl_step go(struct wl_lines *lines, unsigned state)
{
    lines->state = state;
    return WL_AGAIN;
}

/* Erases follow each other without an answer only if a lost byte cannot turn one into text. */
static bool may_overlap_erases(const struct wl_context *cx)
{
    return cx->keyboard->erase.len == 1 && !cx->scratch->has_unexpected &&
           !wl_scratch_is_broken(cx->scratch);
}

static size_t letters_on_row(const struct wl_lines *lines, const struct wl_context *cx)
{
    const struct wl_scratch *scratch = cx->scratch;
    const size_t kept_len = scratch->has_own_line ? 0 : lines->marker_len;
    return scratch->len > kept_len ? scratch->len - kept_len : 0;
}

/* On its own line it erases as many letters at once as the board is known to take. */
static struct wl_step start_clearing(struct wl_lines *lines, const struct wl_context *cx,
                                     bool at_once)
{
    const size_t safe_len = cx->keyboard->safe_bytes < WL_PHRASE_KEYS_MAX ? cx->keyboard->safe_bytes
                                                                          : WL_PHRASE_KEYS_MAX;
    const size_t len = letters_on_row(lines, cx) < safe_len ? letters_on_row(lines, cx) : safe_len;
    lines->needs_clearing = false;
    if (at_once && len > 1 && cx->scratch->has_own_line && may_overlap_erases(cx)) {
        lines->phrase = (struct wl_key_phrase){.len = len};
        return go(lines, WL_LINES_ERASE_MANY);
    }
    lines->eraser = (struct wl_eraser){.target_len = lines->marker_len};
    return go(lines, WL_LINES_ERASE);
}

static struct wl_step clear(struct wl_lines *lines, const struct wl_context *cx)
{
    if (lines->state == WL_LINES_ERASE_MANY) {
        WL_AWAIT(wl_erase_phrase(&lines->phrase, cx));
        return start_clearing(lines, cx, lines->phrase.went_well);
    }
    WL_AWAIT(wl_erase(&lines->eraser, cx));
    /* What could not be erased stays until the end, as the marker does. */
    lines->has_enter &= cx->scratch->len == lines->marker_len && !cx->scratch->has_own_line;
    lines->is_stuck = cx->scratch->has_own_line || wl_scratch_is_broken(cx->scratch);
    lines->marker_len = cx->scratch->len;
    return go(lines, WL_LINES_PLAN);
}

struct wl_step wl_rehearse_enter(struct wl_lines *lines, const struct wl_context *cx)
{
    struct wl_scratch *scratch = cx->scratch;
    if (lines->state == WL_LINES_PLAN) {
        lines->marker_len = scratch->len;
        if (lines->has_tried_enter || wl_interrupted(cx))
            return WL_DONE;
        lines->has_tried_enter = true;
        wl_press_start(&lines->press, cx, WL_EDIT_KEY_NEWLINE, WL_WORKLOAD_COUNT);
        return go(lines, WL_LINES_ENTER);
    }
    if (lines->state != WL_LINES_ENTER)
        return clear(lines, cx);
    struct wl_press *press = &lines->press;
    WL_AWAIT(wl_press(press, cx));
    if (press->key == NULL)
        return go(lines, WL_LINES_PLAN);
    const struct wl_position caret = wl_caret(cx->view);
    lines->has_enter = press->took_effect && wl_scratch_follow(scratch, scratch->len) &&
                       caret.row == scratch->at.row + 1;
    lines->enter = wl_view_state(cx->view, 0, scratch->at.row);
    lines->enter_column = scratch->break_column = caret.column;
    lines->enter_ns =
        wl_max_ns(wl_last_output_ns(cx->receiver), press->shown_ns) - press->key->sent_ns;
    wl_press_judge(press, cx, false);
    wl_press_excuse(press, cx);
    if (lines->has_enter)
        wl_keyboard_trust(cx->keyboard);
    return start_clearing(lines, cx, false);
}

static size_t room_for_letters(const struct wl_lines *lines, const struct wl_context *cx)
{
    const struct wl_picture now = wl_picture_take(cx->view);
    const int row_room = wl_row_room(&now, cx, cx->scratch->at.row);
    const int least = ROW_LETTERS_MIN - (int)letters_on_row(lines, cx);
    const int room = row_room > least ? row_room : least;
    const size_t cells = wl_scratch_room(cx->scratch);
    return room <= 0 ? 0 : (size_t)room < cells ? (size_t)room : cells;
}

static struct wl_step plan_phrase(struct wl_lines *lines, const struct wl_context *cx,
                                  const struct wl_planned_phrase *plan, uint32_t first_number)
{
    const bool is_clear = letters_on_row(lines, cx) == 0 && !cx->scratch->has_own_line;
    const bool enters = plan->kind == WL_KEY_KIND_ENTER && lines->has_enter;
    const size_t skipped = plan->kind == WL_KEY_KIND_ENTER && !enters ? 1 : 0;
    size_t most = enters ? plan->len : room_for_letters(lines, cx);
    if (plan->kind == WL_KEY_KIND_ERASE)
        most = may_overlap_erases(cx) ? letters_on_row(lines, cx) : 0;
    else if (!is_clear && (plan->kind == WL_KEY_KIND_ENTER || most < plan->len))
        return start_clearing(lines, cx, true);
    const size_t len = plan->len - skipped < most ? plan->len - skipped : most;
    lines->phrase = (struct wl_key_phrase){len, first_number + plan->offset + (uint32_t)skipped,
                                           wl_now(cx) + plan->pause_ns, .gaps = plan->gaps};
    lines->next += len == 0 ? 1 : 0;
    return go(lines, len > 0 ? WL_LINES_PHRASE : WL_LINES_PLAN);
}

static struct wl_step follow_phrase(struct wl_lines *lines, const struct wl_context *cx,
                                    const struct wl_planned_phrase *plan)
{
    struct wl_key_phrase *phrase = &lines->phrase;
    const bool enters = plan->kind == WL_KEY_KIND_ENTER && lines->has_enter;
    if (plan->kind == WL_KEY_KIND_ERASE)
        WL_AWAIT(wl_erase_phrase(phrase, cx));
    else
        WL_AWAIT(wl_type_phrase(phrase, cx, enters ? &lines->enter : NULL));
    /* The keyboard has refused Enter, so the word goes behind the marker. */
    const bool is_refused = enters && phrase->sent == 0;
    lines->has_enter &= !is_refused;
    lines->next += is_refused ? 0 : 1;
    lines->needs_clearing = phrase->sent > 0 && !phrase->went_well;
    return go(lines, WL_LINES_PLAN);
}

struct wl_step wl_type_round(struct wl_lines *lines, const struct wl_context *cx,
                             const struct wl_round *round, uint32_t first_number)
{
    const struct wl_planned_phrase *plan = &round->phrases[lines->next];
    if (lines->state == WL_LINES_PHRASE)
        return follow_phrase(lines, cx, plan);
    if (lines->state != WL_LINES_PLAN)
        return clear(lines, cx);
    if (lines->is_stuck)
        return WL_DONE;
    if (lines->needs_clearing)
        return start_clearing(lines, cx, false);
    if (lines->next < round->count && !wl_interrupted(cx))
        return plan_phrase(lines, cx, plan, first_number);
    return cx->scratch->has_own_line ? start_clearing(lines, cx, true) : WL_DONE;
}

struct wl_step wl_prove_room(struct wl_lines *lines, const struct wl_context *cx, size_t bytes)
{
    const size_t safe_bytes = cx->keyboard->safe_bytes;
    if (lines->state == WL_LINES_FLOOD) {
        WL_AWAIT(wl_flood(&lines->flood, cx));
        lines->flooded_bytes = lines->flood.len;
        if (lines->flood.len > 0 && lines->flood.whole_len == lines->flood.len)
            cx->keyboard->safe_bytes = lines->flood.len;
        lines->has_enter &= lines->flood.len > 0;
        return start_clearing(lines, cx, true);
    }
    if (lines->state != WL_LINES_PLAN)
        return clear(lines, cx);
    if (safe_bytes >= bytes || safe_bytes < lines->flooded_bytes || !lines->has_enter ||
        !may_overlap_erases(cx) || wl_interrupted(cx))
        return WL_DONE;
    lines->flood = (struct wl_flood){bytes, safe_bytes, true, .column = lines->enter_column};
    return go(lines, WL_LINES_FLOOD);
}
