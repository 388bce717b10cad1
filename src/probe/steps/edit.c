/* The workloads of real editing, on the text that is open. A visit takes some samples of one kind
 * and leaves the text as it was. It is a list of stages: each is called whenever no key is in
 * flight, and either starts a press or is done. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "steps/insertion.h"
#include "wirelag/base/text.h"

enum {
    RUN_KEYS = 10,  /* in one direction, or of one kind in a round of an endless block */
    LONG_KEYS = 20, /* past the right edge */
    LEG_PAGES = 2,
    FILL_LETTERS = 6,
    LINE_MIN_COLUMNS = 4,
    EDGE_COLUMNS = 2, /* where editors already scroll or wrap */
};

struct edit;
typedef struct wl_step stage_fn(struct edit *edit, const struct wl_context *cx);

struct visit {
    enum wl_workload kind;
    unsigned needs;          /* a bit for each enum wl_edit_key */
    const char *in_vain;     /* why it may have found nothing to time */
    stage_fn *const *stages; /* NULL ends them */
};

struct edit {
    struct wl_press press;
    struct wl_insertion insertion;
    struct wl_picture origin;
    struct wl_picture now;
    bool text_below; /* the caret, as there never is at a prompt */
    bool rows_walk;  /* an arrow key has moved the caret to another row and changed no text */
    const char *skipped[WL_WORKLOAD_COUNT]; /* why */

    const struct visit *visit;
    stage_fn *const *stage;   /* NULL once the visit is skipped */
    unsigned presses;         /* in this stage */
    uint64_t counted;         /* samples and warm-up keys before the visit */
    enum wl_edit_key pressed; /* WL_EDIT_KEY_COUNT for the insertion's keys */
    enum wl_workload was;     /* what the last key proved to be */
    bool upward;
    unsigned moves; /* away from where the walk began */
    unsigned hits;
    unsigned dry;   /* moves since the last hit */
    unsigned reach; /* moves to the end of the text, plus one; 0 until that is met */
    char why[400];
};

static uint64_t wanted(const struct edit *edit, const struct wl_context *cx, enum wl_workload kind)
{
    const struct wl_progress *progress = cx->progress;
    const struct wl_block *block = &progress->block;
    const uint64_t quota = block->samples > 0 ? block->samples : (progress->rounds + 1) * RUN_KEYS;
    if ((block->workload != WL_WORKLOAD_EDIT && block->workload != kind) || wl_interrupted(cx) ||
        edit->skipped[kind] != NULL || progress->taken[kind] >= quota)
        return 0;
    return quota - progress->taken[kind];
}

static struct wl_step press_key(struct edit *edit, const struct wl_context *cx,
                                enum wl_edit_key key, bool timed)
{
    edit->pressed = key;
    return wl_press_start(&edit->press, cx, &cx->profile->keys[key], &wl_expect_text_change, timed);
}

/* Ends the visit, which has changed nothing yet. */
static struct wl_step skip(struct edit *edit, const char *why)
{
    edit->skipped[edit->visit->kind] = why;
    edit->stage = NULL;
    return WL_AGAIN;
}

static struct wl_step press_arrow(struct edit *edit, const struct wl_context *cx, bool up)
{
    return press_key(edit, cx, up ? WL_EDIT_KEY_UP : WL_EDIT_KEY_DOWN, false);
}

static struct wl_step step_along(struct edit *edit, const struct wl_context *cx, bool up)
{
    const enum wl_workload kind = edit->visit->kind;
    const bool timed = kind != WL_WORKLOAD_EDIT && wanted(edit, cx, kind) > 0;
    if (kind == WL_WORKLOAD_PAGE)
        return press_key(edit, cx, up ? WL_EDIT_KEY_PAGE_UP : WL_EDIT_KEY_PAGE_DOWN, timed);
    return press_key(edit, cx, up ? WL_EDIT_KEY_UP : WL_EDIT_KEY_DOWN, timed);
}

/* Two presses without effect mean that the text ends there. */
static bool at_end(struct edit *edit)
{
    const bool ends = edit->press.misses >= 2;
    if (ends)
        wl_press_excuse(&edit->press);
    return ends;
}

static struct wl_step walk_out(struct edit *edit, const struct wl_context *cx)
{
    const enum wl_workload kind = edit->visit->kind;
    if (edit->presses == 0)
        edit->moves = edit->hits = edit->dry = 0;
    if (edit->presses > 0 && edit->press.took_effect) {
        edit->moves++;
        edit->hits += edit->was == kind ? 1 : 0;
        edit->dry = edit->was == kind ? 0 : edit->dry + 1;
    }
    if (at_end(edit))
        edit->reach = edit->moves + 1;
    /* The way back gives as many samples again. */
    const bool enough = edit->hits >= (kind == WL_WORKLOAD_PAGE ? LEG_PAGES : RUN_KEYS) ||
                        (kind != WL_WORKLOAD_EDIT && edit->hits >= wanted(edit, cx, kind));
    const bool in_vain = edit->dry > (kind == WL_WORKLOAD_SCROLL ? edit->now.rows : 0U);
    if (edit->press.misses == 0 && (enough || in_vain || edit->moves + 1 == edit->reach))
        return WL_DONE;
    return step_along(edit, cx, edit->upward);
}

static struct wl_step walk_back(struct edit *edit, const struct wl_context *cx)
{
    edit->moves -= edit->presses > 0 && edit->press.took_effect ? 1 : 0;
    if (at_end(edit) || edit->moves == 0 || cx->goal == WL_COMMAND_STOP)
        return WL_DONE;
    return step_along(edit, cx, !edit->upward);
}

/* Keys without effect have been taken for an end of the text, but a dead board looks the same. */
static struct wl_step prove_alive(struct edit *edit, const struct wl_context *cx)
{
    if (edit->press.took_effect || !edit->rows_walk || wl_interrupted(cx))
        return WL_DONE;
    if (edit->presses == 4)
        return wl_press_give_up(&edit->press, cx);
    return press_arrow(edit, cx, edit->upward == (edit->presses % 2 == 1));
}

/* Brings the caret back to the line where it was found. Pages do not always return it there. */
static struct wl_step go_home(struct edit *edit, const struct wl_context *cx)
{
    const int row = edit->now.caret.row;
    int distance = edit->upward ? edit->now.rows : -edit->now.rows;
    for (int y = 0; y < edit->now.rows; y++) {
        uint16_t first = 0;
        const int shift = y - edit->origin.caret.row;
        /* A short line, such as a brace, is only recognised if many rows around it compare. */
        const bool telling =
            abs(shift) <= edit->now.rows / 2 || edit->now.lens[y] > 2 * LINE_MIN_COLUMNS;
        if (telling && abs(y - row) < abs(distance) &&
            edit->now.hashes[y] == edit->origin.hashes[edit->origin.caret.row] &&
            wl_picture_differences(&edit->origin, &edit->now, shift, &first) == 0)
            distance = y - row;
    }
    if (at_end(edit) || distance == 0 || !edit->rows_walk || edit->presses > 3U * edit->now.rows ||
        cx->goal == WL_COMMAND_STOP)
        return WL_DONE;
    return press_arrow(edit, cx, distance < 0);
}

/* Letters that fit on a row before the editor scrolls or wraps it. */
static int room(const struct edit *edit, const struct wl_context *cx, int row)
{
    const int caret = row == edit->now.caret.row ? edit->now.caret.column : 0;
    const int used = caret > edit->now.lens[row] ? caret : edit->now.lens[row];
    return cx->config->columns - EDGE_COLUMNS - used;
}

/* Goes to the nearest line of text in the upper half that has room for a letter. */
static struct wl_step find_line(struct edit *edit, const struct wl_context *cx)
{
    const struct wl_picture *now = &edit->now;
    int distance = now->rows;
    for (int y = 0; y < now->rows; y++) {
        const bool reachable = edit->rows_walk ? y < now->rows / 2 : y == now->caret.row;
        const bool has_text = now->lens[y] >= LINE_MIN_COLUMNS || !edit->text_below;
        if (reachable && wl_picture_in_body(now, y) && has_text && room(edit, cx, y) > 0 &&
            abs(y - now->caret.row) < abs(distance))
            distance = y - now->caret.row;
    }
    if (at_end(edit) || distance == now->rows || edit->presses > now->rows)
        return skip(edit, edit->visit->in_vain);
    return distance == 0 ? WL_DONE : press_arrow(edit, cx, distance < 0);
}

static struct wl_step go_to_end(struct edit *edit, const struct wl_context *cx)
{
    const struct wl_position caret = edit->now.caret;
    const struct wl_cell *cell = wl_row_cells(cx->screen, caret.row) + caret.column;
    const bool suggestion = !edit->text_below && caret.column > 0 && cell->style != cell[-1].style;
    const bool there = caret.column >= edit->now.lens[caret.row] || suggestion;
    const bool has_end = cx->profile->keys[WL_EDIT_KEY_END].len > 0;
    if (at_end(edit) ||
        (edit->presses > (has_end ? 0 : cx->config->columns) && edit->press.took_effect && !there))
        return skip(edit, "End does not go to the end of the line; set `end` in a profile");
    if (there && edit->press.misses == 0)
        return room(edit, cx, caret.row) > 0 ? WL_DONE : skip(edit, edit->visit->in_vain);
    return press_key(edit, cx, has_end ? WL_EDIT_KEY_END : WL_EDIT_KEY_RIGHT, false);
}

static struct wl_step go_to_middle(struct edit *edit, const struct wl_context *cx)
{
    const struct wl_position caret = edit->now.caret;
    const unsigned len = edit->now.lens[caret.row];
    if (at_end(edit) || edit->presses > 2 * len)
        return skip(edit, "Left does not move the cursor; set `left` in a profile");
    /* A short line is mostly the editor's gutter, so stop soon on that. */
    const unsigned middle = len > 2 * RUN_KEYS ? len / 2 : len - 2;
    return caret.column <= middle && edit->press.misses == 0
               ? WL_DONE
               : press_key(edit, cx, WL_EDIT_KEY_LEFT, false);
}

/* Call before a key of the insertion, which the first call starts. Returns how long that is. */
static size_t inserted(struct edit *edit)
{
    if (edit->insertion.letters == 0)
        edit->insertion.base = edit->now;
    edit->pressed = WL_EDIT_KEY_COUNT;
    return edit->insertion.len;
}

static struct wl_step type(struct edit *edit, const struct wl_context *cx, size_t count, bool timed)
{
    inserted(edit);
    cx->progress->owes_undo = true;
    if (wl_insertion_stuck(&edit->insertion))
        return WL_DONE;
    return wl_insert_letters(&edit->insertion, edit->press.misses > 0 ? 1 : count, timed);
}

static struct wl_step type_letters(struct edit *edit, const struct wl_context *cx)
{
    const bool is_long = edit->visit->kind == WL_WORKLOAD_LONG_LINE;
    if (wanted(edit, cx, edit->visit->kind) == 0 ||
        edit->presses >= (is_long ? LONG_KEYS : RUN_KEYS) ||
        (!is_long && room(edit, cx, edit->now.caret.row) <= 0))
        return WL_DONE;
    return type(edit, cx, 1, true);
}

/* Up to the last column, so that every letter from there on is at or past the edge. */
static struct wl_step fill_line(struct edit *edit, const struct wl_context *cx)
{
    const size_t len = inserted(edit);
    const int left = cx->config->columns - 1 - edit->insertion.base.caret.column - (int)len;
    if (left <= 0 || wl_interrupted(cx))
        return WL_DONE;
    /* Only on a line that has not scrolled can a letter dropped from a batch be told. */
    return type(edit, cx, left > FILL_LETTERS + EDGE_COLUMNS ? FILL_LETTERS : 1, false);
}

static struct wl_step require_full_screen(struct edit *edit, const struct wl_context *cx)
{
    (void)cx;
    unsigned filled = 0;
    for (int y = edit->now.rows / 2; y < edit->now.rows; y++)
        filled += wl_picture_in_body(&edit->now, y) && edit->now.lens[y] >= LINE_MIN_COLUMNS;
    return edit->rows_walk && filled * 6 >= edit->now.rows ? WL_DONE
                                                           : skip(edit, edit->visit->in_vain);
}

/* A letter comes first: it proves insert mode, and keeps the editor from trimming the line. */
static struct wl_step break_and_join(struct edit *edit, const struct wl_context *cx)
{
    struct wl_insertion *insertion = &edit->insertion;
    const bool joins = wanted(edit, cx, WL_WORKLOAD_JOIN) > 0;
    const bool enters = wanted(edit, cx, WL_WORKLOAD_ENTER) > 0;
    if ((!enters && !joins) || edit->presses > 4 * RUN_KEYS || wl_insertion_stuck(insertion))
        return WL_DONE;
    if (inserted(edit) == 0)
        return type(edit, cx, 1, false);
    if (insertion->len > 1 || edit->press.misses > 0)
        return wl_insertion_erase(insertion,
                                  joins && edit->now.caret.row > insertion->base.caret.row);
    return wl_insert_line_break(insertion, enters);
}

/* Says what is left in the text. */
static const char *leftover(struct edit *edit, const struct wl_context *cx, const char *cause,
                            uint16_t row)
{
    char text[WL_ROW_TEXT_SIZE];
    snprintf(edit->why, sizeof edit->why, "%s: row %d now reads \"%s\"", cause, row + 1,
             wl_row_text(cx->screen, row, text));
    return edit->why;
}

static struct wl_step take_back(struct edit *edit, const struct wl_context *cx)
{
    struct wl_insertion *insertion = &edit->insertion;
    if (inserted(edit) == 0 && edit->press.misses == 0)
        return WL_DONE;
    if (!wl_insertion_stuck(insertion))
        return wl_insertion_erase(insertion, false);
    if (edit->press.misses < 2)
        return WL_FAILED(
            leftover(edit, cx, "the editor does not erase what was typed", edit->now.caret.row));
    if (insertion->len > 0)
        wl_emit_warning(cx->channel, "leftover", "%s",
                        leftover(edit, cx, "the editor stopped answering, so typed text may remain",
                                 insertion->base.caret.row));
    return wl_press_give_up(&edit->press, cx);
}

/* A view that has scrolled sideways comes back with Home. */
static struct wl_step check_text(struct edit *edit, const struct wl_context *cx)
{
    const struct wl_picture *base = &edit->insertion.base;
    uint16_t row = 0;
    wl_press_excuse(&edit->press);
    /* After a prompt's cursor there may be a suggestion. */
    if ((!edit->text_below && edit->now.left_hash == base->left_hash) ||
        wl_picture_differences(base, &edit->now, edit->now.caret.row - base->caret.row, &row) == 0)
        return WL_DONE;
    if (edit->presses < 2 && edit->visit->kind == WL_WORKLOAD_LONG_LINE)
        return press_key(edit, cx, WL_EDIT_KEY_HOME, false);
    return WL_FAILED(leftover(
        edit, cx,
        "the text may have changed, unless a pop-up or a mark of the editor's has come or gone",
        row));
}

#define NEEDS(key) (1U << WL_EDIT_KEY_##key)
#define ARROWS (NEEDS(UP) | NEEDS(DOWN))
#define SHORT_LINE \
    "open a file with a line of text in its first rows that is shorter than the screen is wide"
#define FULL_SCREEN "open a file that fills the screen, in an editor that has arrow keys"
#define SEVERAL_LINES "open a file of several lines, in an editor that has arrow keys"
#define LONG_FILE                                                                            \
    "open a file of three screens or more, with lines that differ, in an editor that knows " \
    "xterm's arrow keys"

static stage_fn *const out_and_back[] = {walk_out, walk_back, NULL};
static stage_fn *const homeward[] = {prove_alive, go_home, NULL};
static stage_fn *const walk[] = {walk_out, walk_back, prove_alive, NULL};
static stage_fn *const at_line_end[] = {find_line, go_to_end,  type_letters,
                                        take_back, check_text, NULL};
static stage_fn *const in_mid_line[] = {find_line, go_to_end,  go_to_middle, type_letters,
                                        take_back, check_text, NULL};
static stage_fn *const past_edge[] = {find_line, go_to_end,  fill_line, type_letters,
                                      take_back, check_text, NULL};
static stage_fn *const line_breaks[] = {require_full_screen, find_line,  go_to_end, break_and_join,
                                        take_back,           check_text, NULL};

/* The survey only learns whether the arrow keys walk through rows of text. */
static const struct visit survey = {WL_WORKLOAD_EDIT, ARROWS, "", out_and_back};
static const struct visit return_trip = {WL_WORKLOAD_EDIT, ARROWS, "", homeward};
static const struct visit visits[] = {
    {WL_WORKLOAD_LINE_END, 0, SHORT_LINE, at_line_end},
    {WL_WORKLOAD_LINE_MIDDLE, NEEDS(LEFT), SHORT_LINE, in_mid_line},
    {WL_WORKLOAD_LONG_LINE, NEEDS(HOME), SHORT_LINE, past_edge},
    {WL_WORKLOAD_ENTER, NEEDS(NEWLINE), FULL_SCREEN, line_breaks},
    {WL_WORKLOAD_JOIN, NEEDS(NEWLINE), FULL_SCREEN, line_breaks},
    {WL_WORKLOAD_CURSOR, ARROWS, SEVERAL_LINES, walk},
    {WL_WORKLOAD_SCROLL, ARROWS, LONG_FILE, walk},
    {WL_WORKLOAD_PAGE, NEEDS(PAGE_UP) | NEEDS(PAGE_DOWN), LONG_FILE, walk},
};

/* What the key that has just been pressed did. One without effect is what it was meant to be. */
static enum wl_workload classify(const struct edit *edit)
{
    const struct wl_press *press = &edit->press;
    const int rows_down = press->after.caret.row - press->before.caret.row;
    uint16_t first = 0;
    const unsigned changed = wl_picture_differences(&press->before, &press->after, 0, &first);
    if (edit->pressed == WL_EDIT_KEY_COUNT && edit->insertion.pressed == WL_PRESSED_ENTER)
        return rows_down > 0 || !press->took_effect ? WL_WORKLOAD_ENTER : WL_WORKLOAD_COUNT;
    if (edit->pressed == WL_EDIT_KEY_COUNT && edit->insertion.pressed == WL_PRESSED_ERASE)
        return rows_down < 0 || !press->took_effect ? WL_WORKLOAD_JOIN : WL_WORKLOAD_COUNT;
    if (edit->pressed == WL_EDIT_KEY_COUNT || !press->took_effect)
        return edit->visit->kind;
    if (edit->pressed == WL_EDIT_KEY_PAGE_UP || edit->pressed == WL_EDIT_KEY_PAGE_DOWN)
        return changed * 3 > press->after.rows ? WL_WORKLOAD_PAGE : WL_WORKLOAD_COUNT;
    if (edit->pressed != WL_EDIT_KEY_UP && edit->pressed != WL_EDIT_KEY_DOWN)
        return WL_WORKLOAD_COUNT;
    if ((edit->pressed == WL_EDIT_KEY_DOWN ? rows_down : -rows_down) > 0)
        return changed <= 2 ? WL_WORKLOAD_CURSOR : WL_WORKLOAD_COUNT;
    return changed > 2 ? WL_WORKLOAD_SCROLL : WL_WORKLOAD_COUNT;
}

static struct wl_step finish_press(struct edit *edit, const struct wl_context *cx)
{
    const struct wl_press *press = &edit->press;
    const struct wl_position caret = press->after.caret;
    edit->was = classify(edit);
    edit->rows_walk |= edit->was == WL_WORKLOAD_CURSOR && press->took_effect;
    const bool counts = edit->was == edit->visit->kind || edit->was == WL_WORKLOAD_JOIN;
    wl_press_judge(&edit->press, cx, counts ? edit->was : WL_WORKLOAD_COUNT);
    wl_insertion_update(&edit->insertion);
    edit->now = press->after;
    edit->presses++;
    uint16_t row = 0;
    const bool grew = edit->pressed != WL_EDIT_KEY_COUNT && caret.row == press->before.caret.row &&
                      (press->after.lens[caret.row] > press->before.lens[caret.row] ||
                       room(edit, cx, caret.row) <= 0) &&
                      caret.column > press->before.caret.column &&
                      wl_picture_differences(&press->before, &press->after, 0, &row) == 1;
    /* Down did nothing and Up has brought text: that is a shell's history. The way back undoes it.
     */
    if (grew && edit->visit == &survey && edit->upward)
        edit->text_below = false;
    else if (grew)
        return WL_FAILED(
            leftover(edit, cx,
                     "the editor took a cursor key for text; give its own keys in a profile", row));
    return WL_AGAIN;
}

static const char *obstacle(const struct edit *edit, const struct wl_context *cx,
                            const struct visit *visit)
{
    if (!edit->text_below)
        return visit->kind == WL_WORKLOAD_LINE_END
                   ? NULL
                   : "nothing stands below the cursor, so this may be a prompt; open a file of "
                     "three screens or more, with the cursor at its top";
    for (unsigned key = 0; key < WL_EDIT_KEY_COUNT; key++)
        if ((visit->needs >> key & 1U) != 0 && cx->profile->keys[key].len == 0)
            return "the profile has no keys for it";
    /* An editor may run an unknown key's bytes as commands, and ~ changes text in vi. */
    return visit->kind == WL_WORKLOAD_PAGE && !edit->rows_walk ? LONG_FILE : NULL;
}

static struct wl_step begin_visit(struct edit *edit, const struct wl_context *cx,
                                  const struct visit *visit)
{
    if (visit != edit->visit) {
        edit->upward &= visit == &return_trip;
        edit->reach = 0;
    }
    edit->visit = visit;
    edit->stage = visit->stages;
    edit->presses = 0;
    edit->counted = cx->progress->sent + cx->progress->warmed;
    cx->progress->owes_undo = false;
    edit->insertion = (struct wl_insertion){cx, .press = &edit->press};
    edit->now = wl_picture_now(cx->changes);
    const char *why = obstacle(edit, cx, visit);
    return why != NULL ? skip(edit, why) : WL_AGAIN;
}

/* One warning for each reason. Returns the first, or NULL. */
static const char *tell_skipped(struct edit *edit, const struct wl_context *cx)
{
    const char *told = NULL;
    for (size_t i = 0; i < WL_COUNT(visits); i++) {
        const char *why = edit->skipped[visits[i].kind];
        char names[128] = "";
        for (size_t k = 0; k < WL_COUNT(visits) && why != NULL; k++) {
            const char *other = edit->skipped[visits[k].kind];
            if (other != NULL && strcmp(other, why) == 0 && k < i)
                why = NULL;
            else if (other != NULL && strcmp(other, why) == 0)
                wl_text_append(names, sizeof names, "%s%s", k > i ? ", " : "",
                               wl_workload_name(visits[k].kind));
        }
        if (why == NULL)
            continue;
        /* With no sample at all, the first reason is the run's failure. */
        if (told != NULL || cx->progress->sent > 0)
            wl_emit_warning(cx->channel, wl_workload_name(visits[i].kind), "skipped %s: %s", names,
                            why);
        if (told == NULL)
            snprintf(edit->why, sizeof edit->why, "skipped %s: %s", names, why);
        told = edit->why;
    }
    return told;
}

static struct wl_step next_visit(struct edit *edit, const struct wl_context *cx)
{
    struct wl_progress *progress = cx->progress;
    const struct visit *last = edit->visit;
    const char *skipped = last == &return_trip ? tell_skipped(edit, cx) : NULL;
    if (last == &return_trip) {
        if (skipped != NULL && progress->sent == 0 && !wl_interrupted(cx))
            return WL_FAILED(skipped);
        if (progress->block.samples > 0 || wl_interrupted(cx))
            return WL_DONE;
        progress->rounds++;
    } else if (edit->skipped[last->kind] == NULL && !wl_interrupted(cx) &&
               (last == &survey ? !edit->rows_walk
                                : progress->sent + progress->warmed == edit->counted)) {
        /* The cursor may be at the end of the text, so a walk is also tried upward. */
        const bool turns = last->stages[0] == walk_out && !edit->upward;
        edit->upward = turns;
        edit->reach = 0;
        if (turns)
            return begin_visit(edit, cx, last);
        edit->skipped[last->kind] = last->in_vain;
    }
    for (size_t i = 0; i < WL_COUNT(visits); i++)
        if (wanted(edit, cx, visits[i].kind) > 0)
            return begin_visit(edit, cx, &visits[i]);
    /* A new round with nothing left to visit would never end. */
    return skipped != NULL ? WL_FAILED(skipped) : begin_visit(edit, cx, &return_trip);
}

static struct wl_step run(void *state, const struct wl_context *cx)
{
    struct edit *edit = state;
    if (edit->visit == NULL) {
        if (wl_screen_unseen(cx) && !wl_interrupted(cx))
            return WL_FAILED("the editor has not drawn its whole screen since wirelag connected; "
                             "give its --profile, set `redraw` in one, or restart the editor");
        edit->origin = wl_picture_now(cx->changes);
        for (int y = edit->origin.caret.row + 1; y < edit->origin.rows; y++)
            edit->text_below |= edit->origin.lens[y] > 0;
        return begin_visit(edit, cx, &survey);
    }
    if (edit->press.state != WL_PRESS_IDLE) {
        WL_AWAIT(wl_press(&edit->press, cx));
        return finish_press(edit, cx);
    }
    if (edit->stage == NULL || *edit->stage == NULL)
        return next_visit(edit, cx);
    WL_AWAIT((*edit->stage)(edit, cx));
    edit->stage++;
    edit->presses = 0;
    return WL_AGAIN;
}

const struct wl_workload_ops wl_edit_workload = {run, sizeof(struct edit), .unmarked = true};
