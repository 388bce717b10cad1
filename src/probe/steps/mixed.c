/* The workloads that do not wait for the board. A round is a list of stages, each of which is a
 * step, and leaves the text and the caret as they were. */
#include <string.h>

#include "steps/erase_trial.h"
#include "steps/hold.h"
#include "steps/lines.h"
#include "steps/travel.h"
#include "wirelag/base/phrase.h"
#include "wirelag/timing/state.h"

#define PAUSE_NS (250 * WL_MS) /* before a held key */

enum {
    ROOM_LETTERS = 6, /* the marker, and a few to spare */
    FIRST_DOWN = WL_ROUND_TYPED_KEYS,
    FIRST_UP = FIRST_DOWN + WL_HOLD_KEYS,
    FIRST_PAGE = FIRST_UP + WL_HOLD_KEYS,
    ROUND_KEYS = FIRST_PAGE + 2,
};

struct mixed;

struct stage {
    struct wl_step (*run)(struct mixed *mixed, const struct wl_context *cx);
    bool (*is_needed)(const struct mixed *mixed,
                      const struct wl_context *cx); /* or NULL for always */
};

struct mixed {
    struct wl_travel travel;
    union {
        struct wl_marker marker;
        struct wl_eraser eraser;
        struct wl_erase_trial trial;
        struct wl_text_check check;
        struct wl_rehearser rehearser;
        struct wl_key_phrase phrase;
    } stage_state; /* zeroed for each stage */
    const struct stage *stage;
    struct wl_lines lines;
    struct wl_round round;
    uint32_t first_number;
    uint64_t sent_before; /* samples, when the round began */

    bool is_testing;      /* the marker that is in is for a flood */
    size_t unread_bytes;  /* that a held key may leave; 0 until the board has been tested */
    bool is_down;         /* at the far end of the hold, or a page on */
    struct wl_phrase why; /* held keys are left out */
};

static bool types(const struct mixed *mixed, const struct wl_context *cx)
{
    (void)mixed;
    return cx->progress->block.workload == WL_WORKLOAD_MIXED && !wl_interrupted(cx);
}

static bool has_text(const struct mixed *mixed, const struct wl_context *cx)
{
    return mixed->travel.has_text_below && !wl_screen_unseen(cx) && !wl_draws_outside(cx->activity);
}

static bool walks(const struct mixed *mixed, const struct wl_context *cx)
{
    return has_text(mixed, cx) && cx->keyboard->has_walked;
}

static bool types_in_text(const struct mixed *mixed, const struct wl_context *cx)
{
    return walks(mixed, cx) && !wl_interrupted(cx) && (types(mixed, cx) || mixed->is_testing);
}

static bool marks(const struct mixed *mixed, const struct wl_context *cx)
{
    return types(mixed, cx) || types_in_text(mixed, cx);
}

static bool has_marker(const struct mixed *mixed, const struct wl_context *cx)
{
    (void)mixed;
    return cx->scratch->len > 0;
}

static bool holds(const struct mixed *mixed, const struct wl_context *cx)
{
    return walks(mixed, cx) && cx->progress->skipped[WL_WORKLOAD_SCROLL] == NULL &&
           !wl_interrupted(cx);
}

static bool tests(const struct mixed *mixed, const struct wl_context *cx)
{
    return mixed->is_testing && !wl_interrupted(cx);
}

static bool goes_back(const struct mixed *mixed, const struct wl_context *cx)
{
    return mixed->is_down && cx->goal != WL_COMMAND_STOP;
}

static bool pages(const struct mixed *mixed, const struct wl_context *cx)
{
    return types(mixed, cx) && walks(mixed, cx) && cx->rehearsal->len > cx->config->rows &&
           wl_keyboard_has_key(cx->keyboard, WL_EDIT_KEY_PAGE_DOWN) &&
           wl_keyboard_has_key(cx->keyboard, WL_EDIT_KEY_PAGE_UP) &&
           cx->progress->skipped[WL_WORKLOAD_PAGE] == NULL;
}

static struct wl_step skip_holds(struct mixed *mixed, const struct wl_context *cx,
                                 struct wl_phrase why)
{
    mixed->is_testing = false;
    if (wl_interrupted(cx) || cx->progress->skipped[WL_WORKLOAD_SCROLL] != NULL)
        return WL_DONE;
    mixed->why = wl_phrase("skipped %s: %s",
                           cx->keyboard->has_walked && !cx->keyboard->erases_by_command
                               ? "held keys"
                               : "Enter and held keys",
                           why.text);
    cx->progress->skipped[WL_WORKLOAD_SCROLL] = "held keys are not possible here";
    if (cx->progress->block.workload == WL_WORKLOAD_MIXED)
        wl_emit_warning(cx->channel, "held", "%s", mixed->why.text);
    return WL_DONE;
}

static struct wl_step survey(struct mixed *mixed, const struct wl_context *cx)
{
    if (has_text(mixed, cx) || mixed->travel.is_moving)
        WL_AWAIT(wl_survey(&mixed->travel, cx));
    if (walks(mixed, cx))
        return WL_DONE;
    if (wl_why_no_edit_keys(cx->keyboard) != NULL)
        return skip_holds(mixed, cx, wl_phrase("%s", wl_why_no_edit_keys(cx->keyboard)));
    if (wl_screen_unseen(cx))
        return skip_holds(mixed, cx,
                          wl_phrase("the editor has not drawn its whole screen since wirelag "
                                    "connected; give its --profile, or restart it"));
    if (wl_draws_outside(cx->activity))
        return skip_holds(mixed, cx, wl_phrase(WL_LARGER_SCREEN));
    return skip_holds(mixed, cx,
                      wl_phrase("Down does not walk through text here; open a file of three "
                                "screens or more, with the cursor at its top"));
}

static struct wl_step refresh_page(struct mixed *mixed, const struct wl_context *cx)
{
    return wl_refresh_page(&mixed->stage_state.check, cx);
}

static struct wl_step go_to_line(struct mixed *mixed, const struct wl_context *cx)
{
    return wl_go_to_line(&mixed->travel, cx, ROOM_LETTERS);
}

static struct wl_step go_to_end(struct mixed *mixed, const struct wl_context *cx)
{
    return wl_go_to_line_end(&mixed->travel, cx);
}

static struct wl_step try_erasing(struct mixed *mixed, const struct wl_context *cx)
{
    WL_AWAIT(wl_try_erasing(&mixed->stage_state.trial, cx));
    if (!cx->keyboard->erases_by_command)
        return WL_DONE;
    return skip_holds(mixed, cx, wl_phrase("%s", wl_why_no_enter(cx->keyboard)));
}

static struct wl_step plant_marker(struct mixed *mixed, const struct wl_context *cx)
{
    wl_press_excuse(&mixed->travel.move.press, cx);
    WL_AWAIT(wl_plant_marker(&mixed->stage_state.marker, cx));
    /* Enter is pressed only at the end of a line, so that none of the user's text moves down. */
    const struct wl_picture now = wl_picture_take(cx->view);
    mixed->lines = (struct wl_lines){.has_tried_enter = !walks(mixed, cx) ||
                                                        now.lens[now.caret.row] > now.caret.column};
    return WL_DONE;
}

static struct wl_step rehearse_enter(struct mixed *mixed, const struct wl_context *cx)
{
    return wl_rehearse_enter(&mixed->lines, cx);
}

static struct wl_step type_round(struct mixed *mixed, const struct wl_context *cx)
{
    WL_AWAIT(wl_type_round(&mixed->lines, cx, &mixed->round, mixed->first_number));
    if (walks(mixed, cx) && !mixed->lines.has_enter && !wl_interrupted(cx) &&
        !cx->keyboard->erases_by_command)
        wl_emit_warning(cx->channel, "enter", "skipped Enter: %s", wl_why_no_enter(cx->keyboard));
    return WL_DONE;
}

static struct wl_step test_input(struct mixed *mixed, const struct wl_context *cx)
{
    mixed->unread_bytes = wl_hold_unread_bytes(cx, mixed->lines.enter_ns);
    WL_AWAIT(wl_prove_room(&mixed->lines, cx, mixed->unread_bytes));
    mixed->is_testing = false;
    if (cx->keyboard->safe_bytes >= mixed->unread_bytes)
        return WL_DONE;
    if (mixed->lines.flooded_bytes <= cx->keyboard->safe_bytes)
        return skip_holds(mixed, cx,
                          wl_phrase("without Enter, letters cannot show that the board loses no "
                                    "input while it paints"));
    return skip_holds(mixed, cx,
                      wl_phrase("the board lost some of %zu bytes that came while it painted, and "
                                "what is left of an arrow key would be typed",
                                mixed->lines.flooded_bytes));
}

static struct wl_step take_back(struct mixed *mixed, const struct wl_context *cx)
{
    return wl_erase(&mixed->stage_state.eraser, cx);
}

static struct wl_step check_text(struct mixed *mixed, const struct wl_context *cx)
{
    return wl_check_text(&mixed->stage_state.check, cx);
}

static struct wl_step go_home(struct mixed *mixed, const struct wl_context *cx)
{
    return wl_go_home(&mixed->travel, cx);
}

static struct wl_step go_to_start(struct mixed *mixed, const struct wl_context *cx)
{
    struct wl_travel *travel = &mixed->travel;
    const struct wl_rehearsal *rehearsal = cx->rehearsal;
    if (travel->presses == 0 && rehearsal->len > 0 &&
        wl_state_shows(&rehearsal->origin, cx->screen))
        return WL_DONE;
    /* Home has to lead to the same place every time, so it is pressed even near the line's start.
     */
    travel->origin.caret.column = 0;
    return wl_go_to_line_start(travel, cx);
}

static struct wl_step rehearse(struct mixed *mixed, const struct wl_context *cx)
{
    WL_AWAIT(wl_rehearse(&mixed->stage_state.rehearser, &mixed->travel.move, cx));
    if (cx->rehearsal->len == 0)
        return skip_holds(
            mixed, cx,
            wl_phrase("Down and Up did not go ten lines and back, one line a key; open a file of "
                      "three screens or more, with the cursor at its top"));
    mixed->is_testing = mixed->unread_bytes == 0;
    return WL_DONE;
}

static struct wl_step hold(struct mixed *mixed, const struct wl_context *cx)
{
    struct wl_key_phrase *phrase = &mixed->stage_state.phrase;
    if (phrase->first_number == 0) {
        phrase->first_number = mixed->first_number + (mixed->is_down ? FIRST_UP : FIRST_DOWN);
        phrase->due_ns = wl_now(cx) + PAUSE_NS;
    }
    WL_AWAIT(wl_hold(phrase, cx, mixed->is_down, mixed->unread_bytes));
    mixed->is_down = !mixed->is_down && phrase->sent > 0;
    return WL_DONE;
}

static struct wl_step turn_page(struct mixed *mixed, const struct wl_context *cx)
{
    struct wl_move *move = &mixed->travel.move;
    if (mixed->travel.presses++ == 0) {
        move->press.tag = (struct wl_key_tag){mixed->first_number + FIRST_PAGE + mixed->is_down,
                                              WL_WORKLOAD_MIXED, WL_KEY_KIND_PAGE, true};
        move->press.pause.follows_sample = false;
        return wl_move_start(move, cx, mixed->is_down ? WL_EDIT_KEY_PAGE_UP : WL_EDIT_KEY_PAGE_DOWN,
                             WL_WORKLOAD_PAGE);
    }
    WL_AWAIT(wl_move(move, cx));
    wl_press_excuse(&move->press, cx);
    wl_key_log_count_span(cx->log, false, 0);
    if (move->was != WL_WORKLOAD_PAGE && !mixed->is_down) {
        cx->progress->skipped[WL_WORKLOAD_PAGE] = "Page Down does not turn the page";
        wl_emit_warning(cx->channel, "page", "skipped pages: %s",
                        cx->progress->skipped[WL_WORKLOAD_PAGE]);
    }
    mixed->is_down = !mixed->is_down && move->has_moved;
    return WL_DONE;
}

/* The board is tested before the first words, since erases then need not go one at a time. */
static const struct stage stages[] = {
    {survey, NULL},
    {try_erasing, holds},
    {check_text, holds},
    {go_to_start, holds},
    {rehearse, holds},

    {refresh_page, types_in_text},
    {go_to_line, types_in_text},
    {go_to_end, types_in_text},
    {plant_marker, marks},
    {rehearse_enter, has_marker},
    {test_input, tests},
    {type_round, types},
    {take_back, has_marker},
    {check_text, NULL},

    {go_to_start, holds}, /* or Up and Down would keep to the column where the typing was */
    {go_home, walks},
    {go_to_start, holds},
    {rehearse, holds},
    {hold, holds},
    {hold, goes_back},
    {turn_page, pages},
    {turn_page, goes_back},
    {go_home, walks},
};

static struct wl_step begin_stage(struct mixed *mixed, const struct wl_context *cx,
                                  const struct stage *stage)
{
    while (stage < stages + WL_COUNT(stages) && stage->is_needed != NULL &&
           !stage->is_needed(mixed, cx))
        stage++;
    mixed->stage = stage;
    memset(&mixed->stage_state, 0, sizeof mixed->stage_state);
    wl_travel_begin(&mixed->travel, cx);
    return WL_AGAIN;
}

static struct wl_step begin_round(struct mixed *mixed, const struct wl_context *cx)
{
    struct wl_block_progress *progress = cx->progress;
    progress->warmed = cx->config->warmup;
    mixed->round = wl_plan_round(cx->config->seed, progress->rounds);
    mixed->first_number = (uint32_t)(progress->rounds++ * ROUND_KEYS + 1);
    mixed->sent_before = progress->sent;
    return begin_stage(mixed, cx, stages);
}

static struct wl_step end_round(struct mixed *mixed, const struct wl_context *cx)
{
    const struct wl_block_progress *progress = cx->progress;
    wl_press_excuse(&mixed->travel.move.press, cx);
    if (wl_interrupted(cx))
        return WL_DONE;
    if (progress->sent == mixed->sent_before)
        return WL_FAILED(mixed->why.text[0] != '\0' ? mixed->why.text
                                                    : "no key of a whole round could be sent");
    return progress->block.samples > 0 && progress->sent >= progress->block.samples
               ? WL_DONE
               : begin_round(mixed, cx);
}

static struct wl_step run(void *state, const struct wl_context *cx)
{
    struct mixed *mixed = state;
    if (mixed->stage == NULL) {
        wl_travel_note_origin(&mixed->travel, cx);
        return begin_round(mixed, cx);
    }
    if (mixed->stage == stages + WL_COUNT(stages))
        return end_round(mixed, cx);
    WL_AWAIT(mixed->stage->run(mixed, cx));
    return begin_stage(mixed, cx, mixed->stage + 1);
}

const struct wl_workload_ops wl_mixed_workload = {run, .state_size = sizeof(struct mixed),
                                                  .needs_whole_screen = true};
const struct wl_workload_ops wl_repeat_scroll_workload = {run, .state_size = sizeof(struct mixed),
                                                          .needs_whole_screen = true};
