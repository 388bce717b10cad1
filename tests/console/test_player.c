/* A replay's position, on a made-up clock. */
#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/text.h"
#include "wirelag/console/console.h"

#define KEYS 20

struct fixture {
    struct wl_recording *recording;
    struct wl_player *player;
    struct wl_ui_state state;
};

static void record_bytes(struct wl_recorder *recorder, int64_t time_ns, const char *bytes)
{
    const struct wl_event event = wl_event_text(WL_EVENT_RX, time_ns, "", bytes);
    wl_recorder_event(recorder, &event);
}

/* A key a second, answered in two pieces. Keys 4 and 15 are lost, 7 is the slowest, and the second
 * segment starts with 11. */
static void record_key(struct wl_recorder *recorder, int seq)
{
    const char letter[] = {(char)('a' + seq - 1), '\0'};
    const bool lost = seq == 4 || seq == 15;
    const int64_t rtt_ns = (seq == 7 ? 300 : 10) * WL_MS;
    struct wl_event key = wl_event_text(WL_EVENT_SAMPLE, seq * WL_S, "", letter);
    key.segment = seq <= 10 ? "first" : "second";
    key.sample = (struct wl_sample){.seq = (uint64_t)seq,
                                    .rtt_ns = lost ? WL_NO_TIME : rtt_ns,
                                    .visible_ns = lost ? WL_NO_TIME : rtt_ns + 20 * WL_MS,
                                    .settle_ns = lost ? WL_NO_TIME : rtt_ns + 20 * WL_MS,
                                    .outcome = lost ? WL_OUTCOME_LOST : WL_OUTCOME_OK};
    if (!lost) {
        record_bytes(recorder, key.time_ns + rtt_ns, "\033[");
        record_bytes(recorder, key.time_ns + rtt_ns + 100 * WL_US, "m");
        record_bytes(recorder, key.time_ns + rtt_ns + 20 * WL_MS, letter);
    }
    wl_recorder_event(recorder, &key);
}

static int open_player(void **state)
{
    const struct wl_recorder_setup setup = {scratch_path("s.csv"), .force = true, .trace = true};
    struct wl_recorder *recorder = NULL;
    struct wl_error err;
    assert_int_equal(wl_recorder_open(&setup, &recorder, &err), WL_OK);
    for (int seq = 1; seq <= KEYS; seq++)
        record_key(recorder, seq);
    const struct wl_event budget = wl_event_text(WL_EVENT_META, KEYS * WL_S, "budget", "50ms");
    wl_recorder_event(recorder, &budget);
    assert_int_equal(wl_recorder_close(recorder, &err), WL_OK);
    wl_recorder_free(recorder);
    struct fixture *f = calloc(1, sizeof *f);
    require(f != NULL);
    assert_int_equal(wl_recording_load(setup.path, NULL, &f->recording, &err), WL_OK);
    assert_int_equal(wl_player_new(f->recording, 1, &f->player, &err), WL_OK);
    *state = f;
    return 0;
}

static int close_player(void **state)
{
    struct fixture *f = *state;
    wl_player_free(f->player);
    wl_recording_free(f->recording);
    free(f);
    return 0;
}

static size_t keys_played(struct fixture *f)
{
    while (wl_player_update_screen(f->player))
        continue;
    f->state = (struct wl_ui_state){0};
    wl_player_describe(f->player, &f->state);
    return wl_model_sample_count(f->state.model);
}

static size_t press(struct fixture *f, enum wl_ui_verb verb, int amount)
{
    const char *refusal = wl_player_act(f->player, &(struct wl_ui_action){verb, .amount = amount});
    return refusal == NULL ? keys_played(f) : SIZE_MAX;
}

static void it_plays_at_its_speed_and_stops_when_paused(void **state)
{
    struct fixture *f = *state;
    assert_int_equal(keys_played(f), 0);
    wl_player_advance(f->player, 2500 * WL_MS);
    assert_int_equal(press(f, WL_DO_SPEED, 1), 2);
    wl_player_advance(f->player, 3 * WL_S);
    assert_int_equal(press(f, WL_DO_PAUSE, 1), 8);
    assert_false(wl_player_advance(f->player, WL_S));
    assert_int_equal(f->state.phase, WL_UI_HELD);
    press(f, WL_DO_PAUSE, 1);
    wl_player_advance(f->player, INT64_MAX);
    assert_int_equal(keys_played(f), KEYS);
    assert_int_equal(f->state.phase, WL_UI_ENDED);
    assert_int_equal(press(f, WL_DO_PAUSE, 1), 0);
    assert_int_equal(f->state.phase, WL_UI_PLAYING);
}

static void it_steps_seeks_and_jumps_both_ways(void **state)
{
    static const struct {
        enum wl_ui_verb verb;
        int amount;
        size_t keys;
    } moves[] = {
        {WL_DO_STEP, -1, SIZE_MAX}, {WL_DO_STEP, 1, 1},           {WL_DO_STEP, 1, 2},
        {WL_DO_STEP, -1, 1},        {WL_DO_LOSS, 1, 4},           {WL_DO_LOSS, 1, 15},
        {WL_DO_LOSS, 1, SIZE_MAX},  {WL_DO_SEGMENT, -1, 11},      {WL_DO_SEGMENT, -1, 1},
        {WL_DO_SEGMENT, 1, 11},     {WL_DO_SEGMENT, 1, SIZE_MAX}, {WL_DO_LOSS, -1, 4},
        {WL_DO_SLOWEST, 1, 7},      {WL_DO_SEEK, 1, 8},           {WL_DO_SEEK, -1, 7},
        {WL_DO_EDGE, 1, KEYS},      {WL_DO_STEP, 1, SIZE_MAX},    {WL_DO_EDGE, -1, 0},
        {WL_DO_SLOW, 1, 7},         {WL_DO_SLOW, 1, SIZE_MAX},    {WL_DO_LOSS, 1, 15},
        {WL_DO_SLOW, -1, 7},
    };
    for (size_t i = 0; i < WL_COUNT(moves); i++)
        assert_int_equal(press(*state, moves[i].verb, moves[i].amount), moves[i].keys);
}

static void the_position_bar_knows_segments_and_losses(void **state)
{
    struct fixture *f = *state;
    keys_played(f);
    char found[8] = "";
    for (size_t slice = 0; slice < WL_UI_SLICES; slice++) {
        const uint8_t landmark = f->state.replay->landmarks[slice];
        if (landmark != 0)
            wl_text_append(found, sizeof found,
                           landmark == WL_UI_KEY_LOST   ? "x"
                           : landmark == WL_UI_KEY_SLOW ? "!"
                                                        : "|");
    }
    assert_string_equal(found, "x!|x");
}

static void going_back_shows_the_screen_and_the_response_of_that_moment(void **state)
{
    struct fixture *f = *state;
    press(f, WL_DO_EDGE, 1);
    press(f, WL_DO_SLOWEST, 1);
    const struct wl_cell *cells = wl_screen_cells(f->state.screen);
    for (size_t i = 0; i < 8; i++)
        assert_int_equal(cells[i].code, "abcefg  "[i]);
    const struct wl_ui_replay *replay = f->state.replay;
    assert_string_equal(replay->stimulus, "g");
    assert_int_equal(replay->chunk_count, 2);
    assert_int_equal(replay->chunks[0].after_ns, 300 * WL_MS);
    assert_int_equal(replay->chunks[0].len, 3);
    assert_memory_equal(replay->chunks[0].bytes, "\033[m", 3);
    assert_int_equal(replay->chunks[1].after_ns, 320 * WL_MS);
    press(f, WL_DO_LOSS, -1);
    assert_int_equal(f->state.replay->chunk_count, 0);
    assert_int_equal(wl_model_counts(wl_player_finish(f->player))->sent, KEYS);
}

TEST(a_step_back_in_a_long_trace_takes_one_bounded_update)
{
    enum { LONG_KEYS = 600 };
    const struct wl_recorder_setup setup = {scratch_path("long.csv"), .trace = true};
    struct wl_recorder *recorder = NULL;
    struct wl_recording *recording = NULL;
    struct wl_player *player = NULL;
    struct wl_error err;
    require(wl_recorder_open(&setup, &recorder, &err) == WL_OK);
    record_bytes(recorder, 0, "title\033[2;24r\033[24H");
    for (int seq = 1; seq <= LONG_KEYS; seq++) {
        char page[2048] = "";
        wl_text_append(page, sizeof page, "%1900s\r\n%d", "", seq % 10);
        record_bytes(recorder, seq * WL_S + WL_MS, page);
        struct wl_event key = wl_event_text(WL_EVENT_SAMPLE, seq * WL_S, "", "a");
        key.sample = (struct wl_sample){
            .seq = (uint64_t)seq, .rtt_ns = WL_MS, .visible_ns = WL_MS, .settle_ns = WL_MS};
        wl_recorder_event(recorder, &key);
    }
    wl_recorder_free(recorder);
    require(wl_recording_load(setup.path, NULL, &recording, &err) == WL_OK);
    require(wl_player_new(recording, 1, &player, &err) == WL_OK);
    wl_player_finish(player);
    while (wl_player_update_screen(player))
        continue;
    for (int seq = LONG_KEYS - 1; seq > LONG_KEYS - 80; seq--) {
        struct wl_ui_state shown = {0};
        wl_player_act(player, &(struct wl_ui_action){WL_DO_STEP, .amount = -1});
        wl_player_update_screen(player);
        wl_player_describe(player, &shown);
        require(shown.screen != NULL);
        assert_int_equal(wl_screen_cells(shown.screen)[0].code, 't');
        assert_int_equal(wl_screen_cells(shown.screen)[23 * 80].code, '0' + seq % 10);
    }
    wl_player_free(player);
    wl_recording_free(recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(it_plays_at_its_speed_and_stops_when_paused, open_player,
                                        close_player),
        cmocka_unit_test_setup_teardown(it_steps_seeks_and_jumps_both_ways, open_player,
                                        close_player),
        cmocka_unit_test_setup_teardown(the_position_bar_knows_segments_and_losses, open_player,
                                        close_player),
        cmocka_unit_test_setup_teardown(going_back_shows_the_screen_and_the_response_of_that_moment,
                                        open_player, close_player),
        cmocka_unit_test(a_step_back_in_a_long_trace_takes_one_bounded_update),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
