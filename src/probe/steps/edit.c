/* The workloads of real editing, on the text that is open. A visit takes some samples of one kind
 * and leaves the text as it was. It is a list of stages, each of which is a step. */
#include <stdio.h>
#include <string.h>

#include "steps/erase_trial.h"
#include "steps/line_edits.h"
#include "steps/travel.h"
#include "wirelag/base/text.h"

enum {
    ROUND_KEYS = 10,   /* of one kind in a round of an endless block */
    ROOM_LETTERS = 6,  /* the marker and a few more */
    TRIES_IN_VAIN = 2, /* visits without a sample: one each way, or one that a lost key spoilt */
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
    struct wl_travel travel;
    union {
        struct wl_marker marker;
        struct wl_line_edit line;
        struct wl_eraser eraser;
        struct wl_erase_trial trial;
        struct wl_text_check check;
    } stage_state; /* zeroed for each stage */

    const struct visit *visit;
    stage_fn *const *stage; /* NULL once the visit is skipped */
    uint64_t counted;       /* samples and warm-up keys before the visit */
    unsigned tries;         /* of this visit, with nothing to show */
    char why[400];
};

static uint64_t wanted(const struct wl_context *cx, enum wl_workload kind)
{
    const struct wl_block_progress *progress = cx->progress;
    const struct wl_block *block = &progress->block;
    const uint64_t quota =
        block->samples > 0 ? block->samples : (progress->rounds + 1) * ROUND_KEYS;
    const bool is_asked_for = block->workload == WL_WORKLOAD_EDIT || block->workload == kind;
    if (!is_asked_for || wl_interrupted(cx) || progress->skipped[kind] != NULL ||
        progress->taken[kind] >= quota)
        return 0;
    return quota - progress->taken[kind];
}

/* Ends the visit, which has changed nothing yet. */
static struct wl_step skip(struct edit *edit, const struct wl_context *cx, const char *why)
{
    cx->progress->skipped[edit->visit->kind] = why;
    edit->stage = NULL;
    return WL_AGAIN;
}

static struct wl_step arrive(struct edit *edit, const struct wl_context *cx, struct wl_step way)
{
    WL_AWAIT(way);
    return edit->travel.obstacle != NULL ? skip(edit, cx, edit->travel.obstacle) : WL_DONE;
}

static struct wl_step survey(struct edit *edit, const struct wl_context *cx)
{
    return wl_survey(&edit->travel, cx);
}

static struct wl_step walk_out(struct edit *edit, const struct wl_context *cx)
{
    return wl_walk_out(&edit->travel, cx, edit->visit->kind, wanted(cx, edit->visit->kind));
}

static struct wl_step walk_back(struct edit *edit, const struct wl_context *cx)
{
    return wl_walk_back(&edit->travel, cx, edit->visit->kind, wanted(cx, edit->visit->kind));
}

static struct wl_step prove_alive(struct edit *edit, const struct wl_context *cx)
{
    return wl_prove_alive(&edit->travel, cx);
}

static struct wl_step go_home(struct edit *edit, const struct wl_context *cx)
{
    return wl_go_home(&edit->travel, cx);
}

static struct wl_step go_to_line(struct edit *edit, const struct wl_context *cx)
{
    return arrive(edit, cx, wl_go_to_line(&edit->travel, cx, ROOM_LETTERS));
}

static struct wl_step go_to_start(struct edit *edit, const struct wl_context *cx)
{
    return wl_go_to_line_start(&edit->travel, cx);
}

static struct wl_step go_to_end(struct edit *edit, const struct wl_context *cx)
{
    return arrive(edit, cx, wl_go_to_line_end(&edit->travel, cx));
}

static struct wl_step go_to_middle(struct edit *edit, const struct wl_context *cx)
{
    return arrive(edit, cx, wl_go_to_line_middle(&edit->travel, cx));
}

static struct wl_step require_full_screen(struct edit *edit, const struct wl_context *cx)
{
    return cx->keyboard->has_walked && wl_screen_is_full(cx) ? WL_DONE
                                                             : skip(edit, cx, edit->visit->in_vain);
}

static struct wl_step refresh_page(struct edit *edit, const struct wl_context *cx)
{
    return wl_refresh_page(&edit->stage_state.check, cx);
}

static struct wl_step try_erasing(struct edit *edit, const struct wl_context *cx)
{
    return wl_try_erasing(&edit->stage_state.trial, cx);
}

static struct wl_step plant_marker(struct edit *edit, const struct wl_context *cx)
{
    wl_press_excuse(&edit->travel.move.press, cx);
    return wl_plant_marker(&edit->stage_state.marker, cx);
}

static struct wl_step time_letters(struct edit *edit, const struct wl_context *cx)
{
    const enum wl_workload kind = edit->visit->kind;
    return wl_time_letters(&edit->stage_state.line, cx, kind, wanted(cx, kind));
}

static struct wl_step time_long_line(struct edit *edit, const struct wl_context *cx)
{
    struct wl_line_edit *line = &edit->stage_state.line;
    WL_AWAIT(wl_time_long_line(line, cx, wanted(cx, WL_WORKLOAD_LONG_LINE)));
    cx->progress->skipped[WL_WORKLOAD_LONG_LINE] = line->obstacle;
    return WL_DONE;
}

static struct wl_step time_line_breaks(struct edit *edit, const struct wl_context *cx)
{
    struct wl_line_edit *line = &edit->stage_state.line;
    WL_AWAIT(
        wl_time_line_breaks(line, cx, wanted(cx, WL_WORKLOAD_ENTER), wanted(cx, WL_WORKLOAD_JOIN)));
    if (line->obstacle != NULL && edit->tries + 1 == TRIES_IN_VAIN)
        cx->progress->skipped[WL_WORKLOAD_ENTER] = cx->progress->skipped[WL_WORKLOAD_JOIN] =
            line->obstacle;
    return WL_DONE;
}

static struct wl_step take_back(struct edit *edit, const struct wl_context *cx)
{
    return wl_erase(&edit->stage_state.eraser, cx);
}

static struct wl_step check_text(struct edit *edit, const struct wl_context *cx)
{
    return wl_check_text(&edit->stage_state.check, cx);
}

#define NEEDS(key) (1U << WL_EDIT_KEY_##key)
#define ARROWS (NEEDS(UP) | NEEDS(DOWN))
#define SHORT_LINE                                                                               \
    "open a file with a line of text in its first rows that is well shorter than the screen is " \
    "wide"
#define FULL_SCREEN "open a file that fills the screen, in an editor that has arrow keys"
#define SEVERAL_LINES "open a file of several lines, in an editor that has arrow keys"
#define LONG_FILE                                                                            \
    "open a file of three screens or more, with lines that differ, in an editor that knows " \
    "xterm's arrow keys"

static stage_fn *const first_look[] = {survey, NULL};
static stage_fn *const homeward[] = {prove_alive, go_home, NULL};
static stage_fn *const walk[] = {go_to_start, walk_out, walk_back, prove_alive, NULL};
static stage_fn *const at_line_end[] = {refresh_page, go_to_line, go_to_end,  plant_marker,
                                        time_letters, take_back,  check_text, NULL};
static stage_fn *const in_mid_line[] = {refresh_page, go_to_line,   go_to_end,
                                        go_to_middle, plant_marker, time_letters,
                                        take_back,    check_text,   NULL};
static stage_fn *const past_edge[] = {refresh_page, go_to_line,   go_to_end,      try_erasing,
                                      check_text,   plant_marker, time_long_line, take_back,
                                      check_text,   NULL};
static stage_fn *const line_breaks[] = {require_full_screen, refresh_page, survey,     go_to_line,
                                        go_to_end,           try_erasing,  check_text, plant_marker,
                                        time_line_breaks,    take_back,    check_text, NULL};

static const struct visit first_visit = {WL_WORKLOAD_EDIT, 0, "", first_look};
static const struct visit return_trip = {WL_WORKLOAD_EDIT, 0, "", homeward};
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

static const char *obstacle(const struct edit *edit, const struct wl_context *cx,
                            const struct visit *visit)
{
    if (visit->kind == WL_WORKLOAD_EDIT)
        return NULL;
    if (visit->kind == WL_WORKLOAD_LINE_END || wl_why_no_edit_keys(cx->keyboard) != NULL)
        return wl_why_no_edit_keys(cx->keyboard);
    if (!edit->travel.has_text_below)
        return "nothing stands below the cursor, so this may be a prompt; open a file of three "
               "screens or more, with the cursor at its top";
    if (wl_draws_outside(cx->activity))
        return WL_LARGER_SCREEN;
    for (unsigned key = 0; key < WL_EDIT_KEY_COUNT; key++)
        if ((visit->needs >> key & 1U) != 0 &&
            !wl_keyboard_has_key(cx->keyboard, (enum wl_edit_key)key))
            return "the profile has no keys for it that the editor knows";
    return visit->stages == walk && !cx->keyboard->has_walked ? visit->in_vain : NULL;
}

static struct wl_step begin_stage(struct edit *edit, const struct wl_context *cx,
                                  stage_fn *const *stage)
{
    edit->stage = stage;
    memset(&edit->stage_state, 0, sizeof edit->stage_state);
    wl_travel_begin(&edit->travel, cx);
    return WL_AGAIN;
}

static struct wl_step begin_visit(struct edit *edit, const struct wl_context *cx,
                                  const struct visit *visit)
{
    if (visit != edit->visit) {
        edit->travel.upward &= visit == &return_trip;
        edit->travel.reach = edit->tries = 0;
    }
    edit->visit = visit;
    edit->counted = cx->progress->sent + cx->progress->warmed;
    const char *why = obstacle(edit, cx, visit);
    return why != NULL ? skip(edit, cx, why) : begin_stage(edit, cx, visit->stages);
}

/* The kinds that are skipped for the same reason as this one; none if an earlier kind is too. */
static void name_alike(const struct wl_context *cx, size_t first, char *names, size_t size)
{
    const char *const *skipped = cx->progress->skipped;
    const char *why = skipped[visits[first].kind];
    names[0] = '\0';
    for (size_t i = 0; i < WL_COUNT(visits) && why != NULL; i++) {
        const char *other = skipped[visits[i].kind];
        if (other == NULL || strcmp(other, why) != 0)
            continue;
        if (i < first)
            return;
        wl_text_append(names, size, "%s%s", i > first ? ", " : "",
                       wl_workload_name(visits[i].kind));
    }
}

/* One warning for each reason. Returns the first, or NULL. */
static const char *tell_skipped(struct edit *edit, const struct wl_context *cx)
{
    const char *told = NULL;
    for (size_t i = 0; i < WL_COUNT(visits); i++) {
        const char *why = cx->progress->skipped[visits[i].kind];
        char names[128];
        name_alike(cx, i, names, sizeof names);
        if (names[0] == '\0')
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

static const struct visit *next_wanted(const struct wl_context *cx)
{
    for (size_t i = 0; i < WL_COUNT(visits); i++)
        if (wanted(cx, visits[i].kind) > 0)
            return &visits[i];
    return NULL;
}

static struct wl_step end_round(struct edit *edit, const struct wl_context *cx)
{
    struct wl_block_progress *progress = cx->progress;
    const char *skipped = tell_skipped(edit, cx);
    wl_press_excuse(&edit->travel.move.press, cx);
    if (skipped != NULL && progress->sent == 0 && !wl_interrupted(cx))
        return WL_FAILED(skipped);
    if (progress->block.samples > 0 || wl_interrupted(cx))
        return WL_DONE;
    progress->rounds++;
    /* A new round with nothing left to visit would never end. */
    return next_wanted(cx) != NULL ? begin_visit(edit, cx, next_wanted(cx)) : WL_FAILED(skipped);
}

static struct wl_step next_visit(struct edit *edit, const struct wl_context *cx)
{
    const struct visit *last = edit->visit;
    if (last == &return_trip)
        return end_round(edit, cx);
    const bool was_in_vain = wanted(cx, last->kind) > 0 && last != &first_visit &&
                             cx->progress->sent + cx->progress->warmed == edit->counted;
    edit->tries = was_in_vain ? edit->tries + 1 : 0;
    if (was_in_vain) {
        /* The caret may be at the end of the text, so a walk is also tried upward. */
        edit->travel.upward = !edit->travel.upward;
        edit->travel.reach = 0;
    }
    if (edit->tries == TRIES_IN_VAIN)
        cx->progress->skipped[last->kind] = last->in_vain;
    const struct visit *next = next_wanted(cx);
    return begin_visit(edit, cx, next != NULL ? next : &return_trip);
}

static struct wl_step run(void *state, const struct wl_context *cx)
{
    struct edit *edit = state;
    if (edit->visit == NULL) {
        if (wl_screen_unseen(cx) && !wl_interrupted(cx))
            return WL_FAILED("the editor has not drawn its whole screen since wirelag connected; "
                             "set `redraw` in a profile, or restart the editor");
        wl_travel_note_origin(&edit->travel, cx);
        return begin_visit(edit, cx, &first_visit);
    }
    if (edit->stage == NULL || *edit->stage == NULL)
        return next_visit(edit, cx);
    WL_AWAIT((*edit->stage)(edit, cx));
    return begin_stage(edit, cx, edit->stage + 1);
}

const struct wl_workload_ops wl_edit_workload = {run, .state_size = sizeof(struct edit),
                                                 .needs_whole_screen = true};
