/* Playing, stepping and seeking. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "wirelag/console/console.h"
#include "wirelag/stats/summary.h"

#define SEEK_STEPS 20
#define REST_NS (100 * WL_MS)
#define CHUNKS_MAX 64
#define RESPONSE_MAX_BYTES 8192
#define PAUSE_MIN_NS 5e5
#define SCREEN_WORK_BYTES (256 * 1024) /* some 15 ms of libtsm's */
#define EVENT_WORK_BYTES 8             /* what looking at an event costs, by the same measure */
#define LOOK_BACK_MAX 20000            /* events, for the start of a response */

/* The board's screen after so many events. */
struct keyframe {
    size_t played;
    struct wl_screen_snapshot *snapshot;
};

struct wl_player {
    const struct wl_recording *recording;
    struct wl_model *model;
    struct wl_budget budget; /* the session's, wherever the model is */
    size_t played;           /* events */
    int64_t time_ns;
    bool playing;
    int64_t rested_ns; /* at the end, up to REST_NS */
    bool simulated;

    struct wl_screen *screen; /* NULL without a trace */
    size_t screen_played;
    struct keyframe *keyframes; /* in order, made as the screen first passes each place */
    size_t keyframe_count;
    size_t work_since_keyframe;
    struct wl_phrase screen_note;
    struct wl_phrase refusal;

    struct wl_ui_replay replay;
    struct wl_ui_chunk chunks[CHUNKS_MAX];
    uint8_t response[RESPONSE_MAX_BYTES];
};

static bool at_end(const struct wl_player *player)
{
    return player->played == wl_recording_count(player->recording);
}

static void move_to(struct wl_player *player, size_t played, int64_t time_ns)
{
    player->rested_ns = 0;
    player->played = played;
    player->time_ns = time_ns;
    wl_model_seek(player->model, wl_recording_samples_before(player->recording, played),
                  at_end(player) ? WL_NEVER : time_ns);
}

static void move_to_time(struct wl_player *player, int64_t time_ns)
{
    time_ns = wl_max_ns(0, wl_min_ns(time_ns, player->replay.duration_ns));
    move_to(player, wl_recording_count_at(player->recording, time_ns), time_ns);
}

/* Stops just after a sample, which makes it the chosen one. Gives no refusal. */
static const char *hold_at_sample(struct wl_player *player, size_t nth)
{
    const size_t index = wl_recording_sample_index(player->recording, nth);
    player->playing = false;
    move_to(player, index + 1, wl_recording_time_ns(player->recording, index));
    return NULL;
}

/* The enum wl_ui_landmark bits of a sample. */
static unsigned landmarks_of(const struct wl_player *player, size_t nth)
{
    const struct wl_record key = wl_model_sample(player->model, nth);
    const bool starts = nth == 0 || key.segment != wl_model_sample(player->model, nth - 1).segment;
    return (starts ? WL_UI_SEGMENT_STARTS : 0U) |
           (wl_budget_is_exceeded(player->budget, &key.sample) ? WL_UI_KEY_SLOW : 0U) |
           (key.sample.outcome == WL_OUTCOME_LOST ? WL_UI_KEY_LOST : 0U);
}

/* Call it while the model is at the end of the session. */
static void find_landmarks(struct wl_player *player)
{
    const double slice_ns = ((double)player->replay.duration_ns + 1) / WL_UI_SLICES;
    player->budget = wl_model_settings(player->model)->budget;
    for (size_t nth = 0; nth < wl_model_stored_count(player->model); nth++) {
        const unsigned marks = landmarks_of(player, nth) & ~(nth == 0 ? WL_UI_SEGMENT_STARTS : 0U);
        if (marks == 0)
            continue;
        const size_t index = wl_recording_sample_index(player->recording, nth);
        const double slice = (double)wl_recording_time_ns(player->recording, index) / slice_ns;
        player->replay.landmarks[(size_t)fmin(fmax(slice, 0), WL_UI_SLICES - 1)] |= (uint8_t)marks;
    }
}

enum wl_status wl_player_new(const struct wl_recording *recording, double speed,
                             struct wl_player **player, struct wl_error *err)
{
    struct wl_player *made = calloc(1, sizeof *made);
    if (made == NULL || (made->model = wl_model_new()) == NULL) {
        free(made);
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    }
    wl_model_keep_history(made->model);
    for (size_t i = 0; i < wl_recording_count(recording); i++) {
        struct wl_event event;
        wl_recording_event(recording, i, &event);
        wl_model_add(made->model, &event);
    }
    if (wl_model_status(made->model, err) != WL_OK) {
        wl_player_free(made);
        return WL_ERR_FILE;
    }
    made->simulated = wl_model_is_simulated(made->model);
    if (wl_recording_kind_count(recording, WL_EVENT_RX) > 0)
        made->screen = wl_board_screen_new(wl_model_meta(made->model, "size"));
    made->recording = recording;
    made->playing = true;
    made->replay.speed = speed;
    made->replay.chunks = made->chunks;
    made->replay.duration_ns = wl_recording_duration_ns(recording);
    find_landmarks(made);
    move_to_time(made, 0);
    *player = made;
    return WL_OK;
}

void wl_player_free(struct wl_player *player)
{
    if (player == NULL)
        return;
    for (size_t i = 0; i < player->keyframe_count; i++)
        free(player->keyframes[i].snapshot);
    free(player->keyframes);
    wl_screen_free(player->screen);
    wl_model_free(player->model);
    free(player);
}

/* Exact percentiles of a long session take longer than a seek may, so they follow it. */
static bool rest(struct wl_player *player, int64_t elapsed_ns)
{
    if (player->rested_ns >= REST_NS)
        return false;
    player->rested_ns += wl_min_ns(elapsed_ns, REST_NS);
    struct wl_error unused; /* without the memory for it, they stay within 0.1% */
    return player->rested_ns >= REST_NS && wl_model_refine(player->model, &unused) == WL_OK;
}

bool wl_player_advance(struct wl_player *player, int64_t elapsed_ns)
{
    if (at_end(player))
        return rest(player, elapsed_ns);
    if (!player->playing)
        return false;
    const double left_ns = (double)(player->replay.duration_ns - player->time_ns);
    const double step_ns = (double)elapsed_ns * player->replay.speed;
    move_to_time(player, step_ns >= left_ns ? player->replay.duration_ns
                                            : player->time_ns + (int64_t)step_ns);
    return true;
}

/* Without the memory for one, going back only takes longer. */
static void add_keyframe(struct wl_player *player)
{
    const size_t count = player->keyframe_count;
    struct keyframe *keyframes = realloc(player->keyframes, (count + 1) * sizeof *keyframes);
    player->work_since_keyframe = 0;
    if (keyframes == NULL)
        return;
    player->keyframes = keyframes;
    keyframes[count] = (struct keyframe){player->screen_played, wl_screen_snapshot(player->screen)};
    player->keyframe_count += keyframes[count].snapshot != NULL;
}

/* Goes to the last keyframe before the position, unless the screen is already between the two. */
static void jump_to_keyframe(struct wl_player *player)
{
    size_t count = player->keyframe_count;
    while (count > 0 && player->keyframes[count - 1].played > player->played)
        count--;
    const size_t played = count > 0 ? player->keyframes[count - 1].played : 0;
    if (player->screen_played >= played && player->screen_played <= player->played)
        return;
    if (count > 0)
        wl_screen_restore(player->screen, player->keyframes[count - 1].snapshot);
    else
        wl_screen_clear(player->screen);
    player->screen_played = played;
    player->work_since_keyframe = 0;
}

bool wl_player_update_screen(struct wl_player *player)
{
    if (player->screen == NULL || player->screen_played == player->played)
        return false;
    jump_to_keyframe(player);
    for (size_t work = 0; player->screen_played < player->played && work < SCREEN_WORK_BYTES;) {
        struct wl_event event;
        wl_recording_event(player->recording, player->screen_played++, &event);
        wl_board_screen_add(player->screen, &event);
        work += EVENT_WORK_BYTES + event.value_len;
        const size_t count = player->keyframe_count;
        if (count == 0 || player->screen_played > player->keyframes[count - 1].played)
            player->work_since_keyframe += EVENT_WORK_BYTES + event.value_len;
        if (player->work_since_keyframe >= SCREEN_WORK_BYTES / 2 &&
            !wl_screen_mid_sequence(player->screen))
            add_keyframe(player);
    }
    return true;
}

static void change_speed(struct wl_player *player, int step)
{
    static const double speeds[] = {WL_SPEED_MIN, 0.03, 0.1, 0.25, 0.5,   1,           2, 4, 8,
                                    16,           60,   300, 3000, 20000, WL_SPEED_MAX};
    const double from = player->replay.speed;
    for (size_t i = 0; i < WL_COUNT(speeds); i++) {
        const double speed = speeds[step > 0 ? i : WL_COUNT(speeds) - 1 - i];
        if (step > 0 ? speed > from : speed < from) {
            player->replay.speed = speed;
            return;
        }
    }
}

/* Goes to the nearest such landmark after the chosen sample, or before it, if there is one. */
static const char *find(struct wl_player *player, int step, unsigned landmark, const char *none)
{
    const size_t played = wl_model_sample_count(player->model);
    const size_t stored = wl_model_stored_count(player->model);
    /* Going back past the first sample wraps around, and so ends the loop too. */
    for (size_t nth = step > 0 ? played : played - 2; nth < stored; nth += (size_t)step)
        if (landmark == 0 || (landmarks_of(player, nth) & landmark) != 0)
            return hold_at_sample(player, nth);
    player->refusal = wl_phrase("%s %s this point.", none, step > 0 ? "after" : "before");
    return player->refusal.text;
}

static const char *find_slowest(struct wl_player *player)
{
    int64_t slowest_ns = WL_NO_TIME;
    size_t slowest = 0;
    for (size_t nth = 0; nth < wl_model_stored_count(player->model); nth++) {
        const struct wl_sample sample = wl_model_sample(player->model, nth).sample;
        int64_t ns = wl_sample_figure_ns(&sample, WL_FIGURE_VISIBLE);
        ns = ns != WL_NO_TIME ? ns : wl_sample_figure_ns(&sample, WL_FIGURE_RTT);
        if (ns >= slowest_ns) {
            slowest_ns = ns;
            slowest = nth;
        }
    }
    return slowest_ns != WL_NO_TIME ? hold_at_sample(player, slowest)
                                    : "No key of this session was timed.";
}

const char *wl_player_act(struct wl_player *player, const struct wl_ui_action *action)
{
    const int step = action->amount;
    const int64_t duration_ns = player->replay.duration_ns;
    player->playing &= !at_end(player);
    switch (action->verb) {
    case WL_DO_PAUSE:
        player->playing = !player->playing;
        if (at_end(player))
            move_to_time(player, 0);
        return NULL;
    case WL_DO_SPEED:
        change_speed(player, step);
        return NULL;
    case WL_DO_SEEK:
        move_to_time(player, player->time_ns + step * (duration_ns / SEEK_STEPS + 1));
        return NULL;
    case WL_DO_EDGE:
        move_to_time(player, step * duration_ns);
        return NULL;
    case WL_DO_STEP:
        return find(player, step, 0, "There is no sample");
    case WL_DO_LOSS:
        return find(player, step, WL_UI_KEY_LOST, "No key is lost");
    case WL_DO_SLOW:
        if (player->budget.ns == WL_NO_TIME)
            return "This session has no budget, so no key counts as slow.";
        return find(player, step, WL_UI_KEY_SLOW, "No key is slow");
    case WL_DO_SEGMENT:
        return find(player, step, WL_UI_SEGMENT_STARTS, "No segment starts");
    case WL_DO_SLOWEST:
        return find_slowest(player);
    default:
        return NULL;
    }
}

/* The key, and the reads from its sending to its last byte, or to its status if it has no bytes. */
static void describe_chosen(struct wl_player *player, size_t index)
{
    struct wl_event key;
    wl_recording_event(player->recording, index, &key);
    player->replay.stimulus = key.value;
    if (player->screen == NULL)
        return;
    const struct wl_sample *sample = &key.sample;
    const int64_t lag_ns = sample->from_due && sample->lag_ns != WL_NO_TIME ? sample->lag_ns : 0;
    const int64_t end_ns =
        sample->settle_ns != WL_NO_TIME ? key.time_ns - lag_ns + sample->settle_ns : WL_NEVER;
    struct wl_event event;
    size_t from = index;
    for (; from > 0 && index - from < LOOK_BACK_MAX; from--) {
        wl_recording_event(player->recording, from - 1, &event);
        if (event.kind == WL_EVENT_RX && event.time_ns < key.time_ns)
            break;
    }
    /* Reads are joined unless the line fell silent between them. */
    size_t used = 0;
    int64_t before_ns = 0;
    for (struct wl_ui_replay *replay = &player->replay; from < index; from++) {
        wl_recording_event(player->recording, from, &event);
        if (event.kind != WL_EVENT_RX || event.time_ns > end_ns || used == RESPONSE_MAX_BYTES)
            continue;
        const double busy_ns = wl_sample_wire_ns(sample, (double)event.value_len + 2);
        const bool paused = (double)(event.time_ns - before_ns) > busy_ns + PAUSE_MIN_NS;
        if (replay->chunk_count == 0 || (paused && replay->chunk_count < CHUNKS_MAX))
            player->chunks[replay->chunk_count++] =
                (struct wl_ui_chunk){event.time_ns - key.time_ns, player->response + used, 0};
        const size_t room = RESPONSE_MAX_BYTES - used;
        const size_t len = event.value_len < room ? event.value_len : room;
        memcpy(player->response + used, event.value, len);
        player->chunks[replay->chunk_count - 1].len += len;
        used += len;
        before_ns = event.time_ns;
    }
}

void wl_player_describe(struct wl_player *player, struct wl_ui_state *state)
{
    const size_t samples = wl_model_sample_count(player->model);
    player->replay.stimulus = NULL;
    player->replay.chunk_count = 0;
    if (samples > 0)
        describe_chosen(player, wl_recording_sample_index(player->recording, samples - 1));
    state->model = player->model;
    state->phase = at_end(player) ? WL_UI_ENDED : player->playing ? WL_UI_PLAYING : WL_UI_HELD;
    state->simulated = player->simulated;
    state->clock_ns = player->time_ns;
    state->replay = &player->replay;
    if (player->screen == NULL) {
        state->screen_note = "This session was recorded without --trace. View 8 has the screen "
                             "after a typical key and after the slowest.";
    } else if (player->screen_played != player->played) {
        const size_t done = player->screen_played < player->played ? player->screen_played : 0;
        player->screen_note = wl_phrase("Drawing it up to this point for the first time: %zu%%",
                                        100 * done / (player->played + 1));
        state->screen_note = player->screen_note.text;
    } else {
        state->screen = player->screen;
    }
}

const struct wl_model *wl_player_finish(struct wl_player *player)
{
    move_to_time(player, player->replay.duration_ns);
    return player->model;
}
