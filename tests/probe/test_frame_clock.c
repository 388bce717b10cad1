/* The frame clock from the probe to the verdict, in a few of the trials that the benchmark has many
 * of. */
#include "support/unit.h"

#include <math.h>

#include "support/frame_trials.h"
#include "wirelag/diagnosis/sentences.h"

#define TICK(rate) .kind = WL_PACING_TICK, .fps = (rate), .jitter_ns = 500 * WL_US
#define SLEEP(rate) .kind = WL_PACING_SLEEP, .fps = (rate), .jitter_ns = 500 * WL_US
#define NONE .kind = WL_PACING_NONE, .jitter_ns = 500 * WL_US

static struct wl_summary summary_of(struct paced_board board, size_t keys)
{
    struct wl_model *model = wl_model_new();
    const struct wl_summary summary =
        *wl_group_summary(frame_trial(model, board, keys, 1), WL_WHOLE);
    wl_model_free(model);
    return summary;
}

TEST(each_kind_is_told_with_its_period_and_the_median_is_close)
{
    static const double caps[] = {10, 60, 240};
    for (enum wl_pacing_kind kind = WL_PACING_TICK; kind <= WL_PACING_THROTTLE; kind++) {
        for (size_t i = 0; i < WL_COUNT(caps); i++) {
            const struct frame_accuracy got = frame_accuracy(
                (struct paced_board){kind, caps[i], .jitter_ns = 500 * WL_US}, 100, 10);
            assert_true(got.kind_right > 89 && got.kind_wrong == 0 && got.period_covered > 89);
            assert_true(got.period_worst < (kind == WL_PACING_TICK ? 0.1 : 2));
            /* At random phases it would be 5. */
            assert_true(kind == WL_PACING_THROTTLE || got.median_rms < (caps[i] < 100 ? 1.5 : 3));
        }
    }
}

TEST(keys_spread_over_the_whole_frame_of_a_slow_cap)
{
    for (int fps = 2; fps <= 5; fps += 3) {
        const struct frame_accuracy got = frame_accuracy(
            (struct paced_board){WL_PACING_TICK, fps, .jitter_ns = 500 * WL_US}, 60, 20);
        assert_true(fabs(got.median_bias) < 3);
    }
}

TEST(the_simulated_boards_pacing_is_told_and_its_time_divided)
{
    static const struct {
        const char *settings;
        const char *sentence;
        double wait_ms;
    } cases[] = {
        {"think=3ms", "Frames are on a timer, every 33.333 ms (+/-0.001): 30.00 fps.", 16.7},
        {"think=3ms pacing=sleep fps=50 stages=on",
         "The firmware's loop sleeps for 19.98 ms (+/-0.02): 50.0 fps", 10},
        {"think=3ms pacing=throttle fps=15", "Frames are throttled to one in 66.7 ms", 0},
        {"think=3ms fps=off", "No frame cap shows: frames come at once", 0},
        {"think=3ms fps=off coalesce=off stages=on", "No frame cap", 0},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        const struct wl_summary summary =
            summary_of((struct paced_board){.sim = cases[i].settings}, 100);
        assert_contains(wl_pacing_text(&summary.pacing).text, cases[i].sentence);
        assert_true(summary.split.knows_wait && fabs(summary.split.work_ns - 3e6) < 0.3e6);
        assert_true(fabs(summary.split.frame_wait_ns / 1e6 - cases[i].wait_ms) < 0.7);
    }
}

/* Responses differ by a byte, which at 9600 baud shifts a sleep by a sixteenth of its period. */
TEST(keys_that_miss_their_aim_do_not_pile_up)
{
    const struct paced_board board = {.sim = "fps=60 pacing=sleep baud=9600"};
    const double truth_ns = 1e9 / 60 / 2 + 2 * 1e10 / 9600 + 200e3;
    struct wl_model *model = wl_model_new();
    for (uint64_t seed = 1; seed <= 6; seed++) {
        const struct wl_summary *summary =
            wl_group_summary(frame_trial(model, board, 400, seed), WL_WHOLE);
        assert_true(fabs(summary->figures[WL_FIGURE_RTT].median.ns - truth_ns) < 250e3);
    }
    wl_model_free(model);
}

TEST(no_cap_is_claimed_without_a_clock)
{
    static const struct paced_board boards[] = {
        {NONE},
        {NONE, .stall_ns = 8 * WL_MS, .stall_share = 0.4},
        {.kind = WL_PACING_NONE, .jitter_ns = 20 * WL_MS},
    };
    for (size_t i = 0; i < WL_COUNT(boards); i++) {
        const struct frame_accuracy got = frame_accuracy(boards[i], 100, 20);
        assert_true(got.cap_claimed == 0 && got.kind_wrong == 0 && got.median_covered > 84);
    }
}

TEST(keys_in_step_with_the_board_show_nothing)
{
    assert_false(wl_pacing_is_known((struct wl_pacing[]){
        summary_of((struct paced_board){TICK(30), .fixed_pauses = true}, 100).pacing}));
}

TEST(keys_at_random_with_no_record_of_erasing_show_what_they_can)
{
    assert_int_equal(summary_of((struct paced_board){TICK(30), .at_random = true}, 60).pacing.kind,
                     WL_PACING_TICK);
    assert_int_equal(summary_of((struct paced_board){NONE, .at_random = true}, 100).pacing.kind,
                     WL_PACING_UNKNOWN);
}

TEST(small_changes_are_decided_and_equal_boards_are_not)
{
    const struct paced_board tick = {TICK(30)};
    const struct paced_board stalling = {SLEEP(30), .stall_ns = 77 * WL_MS, .stall_share = 0.03};
    assert_true(frame_calls(tick, (struct paced_board){TICK(30), .extra_ns = 2 * WL_MS}, 100, 0, 20)
                    .slower > 89);
    assert_true(
        frame_calls((struct paced_board){SLEEP(50)}, (struct paced_board){SLEEP(60)}, 60, 0, 20)
            .faster > 89);
    const struct frame_calls once = frame_calls(stalling, stalling, 100, 0, 20);
    const struct frame_calls watched = frame_calls(tick, tick, 200, 10, 20);
    assert_true(once.slower + once.faster < 11 && watched.slower + watched.faster < 11);
}

TEST(predictions_are_close_or_refused)
{
    const struct paced_board none = {NONE};
    const struct paced_board uneven = {TICK(30), .stall_ns = 8 * WL_MS, .stall_share = 0.15};
    const double errors[] = {
        frame_prediction_error((struct paced_board){SLEEP(30)}, "fps=60",
                               (struct paced_board){SLEEP(60)}, 1),
        frame_prediction_error((struct paced_board){.sim = "fps=30"}, "fps=120,baud=921600",
                               (struct paced_board){.sim = "fps=120 baud=921600"}, 1),
        frame_prediction_error((struct paced_board){.sim = "think=9ms"}, "cap=off",
                               (struct paced_board){.sim = "fps=off think=9ms"}, 1),
    };
    for (size_t i = 0; i < WL_COUNT(errors); i++)
        assert_true(errors[i] >= 0 && errors[i] < 10);
    assert_true(frame_prediction_error((struct paced_board){TICK(10)}, "fps=240", none, 1) < 0);
    assert_true(frame_prediction_error(uneven, "fps=120", none, 1) < 0);
    assert_true(frame_prediction_error(none, "fps=60", none, 1) < 0);
    assert_true(frame_prediction_error((struct paced_board){.sim = "pacing=throttle"}, "fps=10",
                                       none, 1) < 0);
}

TEST(nothing_is_predicted_where_a_throttle_holds_keys_back)
{
    const struct paced_board uncapped = {.sim = "fps=off think=2ms"};
    struct paced_board held = {.sim = "pacing=throttle think=2ms", .pause_ns = 10 * WL_MS};
    assert_int_equal(summary_of(held, 100).pacing.kind, WL_PACING_THROTTLE);
    assert_true(frame_prediction_error(held, "fps=off", uncapped, 1) < 0);
    assert_true(frame_prediction_error(held, "baud=921600", uncapped, 1) < 0);
    held.pause_ns = 0;
    const double error = frame_prediction_error(held, "fps=off", uncapped, 1);
    assert_true(error >= 0 && error < 10);
    held.fast = true;
    assert_true(frame_prediction_error(held, "fps=off", uncapped, 1) < 0);

    const struct paced_board not_yet = {.sim = "pacing=throttle fps=120", .pause_ns = 10 * WL_MS};
    assert_true(frame_prediction_error(not_yet, "fps=240", not_yet, 1) >= 0);
    assert_true(frame_prediction_error(not_yet, "fps=30", not_yet, 1) < 0);
}

TEST(keys_that_beat_against_the_frames_are_not_taken_for_independent)
{
    const struct paced_board held_key = {TICK(30), .workload = WL_WORKLOAD_REPEAT};
    const struct paced_board typist = {TICK(10), .rate_hz = 10};
    const struct frame_calls calls[] = {frame_calls(held_key, held_key, 100, 0, 50),
                                        frame_calls(typist, typist, 100, 0, 50)};
    for (size_t i = 0; i < WL_COUNT(calls); i++)
        assert_true(calls[i].slower + calls[i].faster < 11);
    struct paced_board slower = held_key;
    slower.extra_ns = 25 * WL_MS;
    assert_true(frame_calls(held_key, slower, 100, 0, 10).slower > 89);
    const struct wl_summary uncapped = summary_of((struct paced_board){NONE, .rate_hz = 30}, 100);
    assert_int_equal(uncapped.figures[WL_FIGURE_RTT].independent, 100);
}

TEST(work_is_given_with_an_interval_that_holds_it)
{
    static const struct {
        const char *settings;
        size_t keys;
        double work_ns, most_doubt_ns;
    } cases[] = {
        {"fps=5 pacing=throttle think=2ms", 100, 2e6, 0.1e6},
        {"fps=15", 40, 0.2e6, 6e6},
        {"fps=60 pacing=sleep think=3ms", 100, 3e6, 1e6},
    };
    struct wl_model *model = wl_model_new();
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        for (uint64_t seed = 1; seed <= 5; seed++) {
            const struct wl_group *group = frame_trial(
                model, (struct paced_board){.sim = cases[i].settings}, cases[i].keys, seed);
            const struct wl_split split = wl_group_summary(group, WL_WHOLE)->split;
            assert_true(split.knows_wait && split.doubt_ns < cases[i].most_doubt_ns);
            assert_true(fabs(split.work_ns - cases[i].work_ns) < split.doubt_ns + WL_US);
        }
    }
    wl_model_free(model);
    const struct wl_split rough = {.frame_wait_ns = 33.2e6, .work_ns = 2.18e6, .doubt_ns = 2.8e6};
    assert_string_equal(
        wl_work_text(&rough).text,
        "On the board: about 33 ms waiting for a frame, and 0.0 to 5.0 ms of work.");
    assert_string_equal(wl_work_text(&(struct wl_split){.work_ns = 2e6}).text, "");
}

TEST(line_breaks_and_joins_each_cover_the_frame)
{
    enum { TRIALS = 6 };
    const struct paced_board board = {.sim = "fps=10 scroll=region baud=921600",
                                      .workload = WL_WORKLOAD_EDIT};
    struct wl_model *model = wl_model_new();
    double squares[2] = {0};
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        frame_trial(model, board, 40, seed);
        for (enum wl_workload kind = WL_WORKLOAD_ENTER; kind <= WL_WORKLOAD_JOIN; kind++) {
            const struct wl_summary *summary =
                wl_group_summary(wl_model_group(model, 0, kind), WL_WHOLE);
            squares[kind - WL_WORKLOAD_ENTER] +=
                pow(summary->figures[WL_FIGURE_RTT].median.ns - 50.2e6, 2);
        }
    }
    /* At random phases it would be 8 ms. */
    assert_true(sqrt(fmax(squares[0], squares[1]) / (double)TRIALS) < 2.5e6);
    wl_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_is_told_with_its_period_and_the_median_is_close),
        cmocka_unit_test(keys_spread_over_the_whole_frame_of_a_slow_cap),
        cmocka_unit_test(the_simulated_boards_pacing_is_told_and_its_time_divided),
        cmocka_unit_test(keys_that_miss_their_aim_do_not_pile_up),
        cmocka_unit_test(no_cap_is_claimed_without_a_clock),
        cmocka_unit_test(keys_in_step_with_the_board_show_nothing),
        cmocka_unit_test(keys_at_random_with_no_record_of_erasing_show_what_they_can),
        cmocka_unit_test(small_changes_are_decided_and_equal_boards_are_not),
        cmocka_unit_test(predictions_are_close_or_refused),
        cmocka_unit_test(nothing_is_predicted_where_a_throttle_holds_keys_back),
        cmocka_unit_test(keys_that_beat_against_the_frames_are_not_taken_for_independent),
        cmocka_unit_test(work_is_given_with_an_interval_that_holds_it),
        cmocka_unit_test(line_breaks_and_joins_each_cover_the_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
