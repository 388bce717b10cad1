/* On a well-behaved board: the figures, the send times and the tidying. */
#include "support/unit.h"

#include <math.h>

#include "trial.h"

static const struct fake_habits in_parts = {
    .byte_ns = BYTE_NS, .first_ns = 5 * WL_MS, .glyph_ns = 12 * WL_MS, .last_ns = 30 * WL_MS};

static double mean_rtt_ns(const struct trial *trial)
{
    double sum_ns = 0;
    for (size_t i = 0; i < trial->count; i++)
        sum_ns += (double)trial->samples[i].sample.rtt_ns;
    return sum_ns / (double)trial->count;
}

static double keys_per_second(const struct trial *trial)
{
    const int64_t span_ns = trial->samples[trial->count - 1].sent_ns - trial->samples[0].sent_ns;
    return (double)(trial->count - 1) * (double)WL_S / (double)span_ns;
}

TEST(each_figure_is_the_truth_and_the_buffer_is_left_as_it_was)
{
    static const char *const texts[] = {"", "hello world", "whl whl", "wwwwwwwwwwww", "bkenjmtfvy",
                                        "l"};
    for (size_t i = 0; i < WL_COUNT(texts); i++) {
        struct fake_habits habits = in_parts;
        habits.text = texts[i];
        struct trial *trial = trial_new("modal", habits);
        trial_type(trial, 50);
        trial_stop(trial);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 50);
        assert_int_equal(trial->outcomes[WL_OUTCOME_WARMUP], 5);
        assert_int_equal(trial->samples[7].sample.rtt_ns, 5 * WL_MS + 2 * BYTE_NS);
        trial_assert_truthful(trial);
        assert_string_equal(trial->board.line, texts[i]);
        assert_false(trial->board.inserting);
        assert_string_equal(trial->told, "handshake: in insert mode, typing at row 3, column 1\n");
        trial_free(trial);
    }
}

TEST(stopping_at_any_moment_leaves_the_buffer_as_it_was)
{
    for (int64_t after_ns = 1; after_ns < 4 * WL_S; after_ns += 23 * WL_MS) {
        struct fake_habits habits = in_parts;
        habits.text = "kept";
        struct trial *trial = trial_new("modal", habits);
        trial_start(trial, (struct wl_block){0});
        trial_run_for(trial, after_ns);
        assert_true(trial_stop(trial) < 2 * WL_S);
        assert_string_equal(trial->board.line, "kept");
        assert_false(trial->board.inserting);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK], trial->count);
        trial_free(trial);
    }
}

static void assert_half_a_frame(int fps, bool fast)
{
    const struct fake_habits habits = {.style = FAKE_ECHO, .frame_ns = WL_S / fps};
    struct trial *trial = trial_new("modal", habits);
    trial->config.seed = (uint64_t)fps;
    trial->config.fast = fast;
    trial->config.columns = 20; /* a small screen makes a quick test */
    trial->config.rows = 3;
    trial_type(trial, 300);
    const double share = mean_rtt_ns(trial) / ((double)habits.frame_ns / 2);
    if (fabs(share - 1) > 0.03)
        fail_msg("at %d fps the mean is %.3f of half a frame", fps, share);
    trial_free(trial);
}

TEST(keys_land_evenly_across_a_frame_at_every_cap)
{
    for (int fps = 10; fps <= 240; fps++)
        assert_half_a_frame(fps, false);
}

TEST(fast_keys_do_too)
{
    for (int fps = 10; fps <= 240; fps += 1 + fps / 8)
        assert_half_a_frame(fps, true);
}

TEST(a_fixed_pause_locks_onto_the_frame_clock)
{
    struct trial *trial =
        trial_new("modal", (struct fake_habits){.style = FAKE_ECHO, .frame_ns = WL_S / 30});
    trial->config.jitter = false;
    trial_type(trial, 4);
    assert_in_range(mean_rtt_ns(trial), 13300 * WL_US, 13400 * WL_US);
    trial_free(trial);
}

TEST(pauses_average_the_gap_and_follow_the_seed)
{
    int64_t last_sent_ns[3];
    for (size_t i = 0; i < 3; i++) {
        struct trial *trial =
            trial_new("modal", (struct fake_habits){.style = FAKE_ECHO, .glyph_ns = 2 * WL_MS});
        trial->config.seed = i / 2;
        trial_type(trial, 1000);
        assert_in_range(keys_per_second(trial) * 10, 72, 86);
        last_sent_ns[i] = trial->samples[999].sent_ns;
        trial_free(trial);
    }
    assert_int_equal(last_sent_ns[0], last_sent_ns[1]);
    assert_int_not_equal(last_sent_ns[0], last_sent_ns[2]);
}

TEST(fast_takes_five_times_the_samples_and_gets_the_same_figures)
{
    const struct fake_habits habits = {
        .first_ns = 2 * WL_MS, .glyph_ns = 2 * WL_MS, .last_ns = 2 * WL_MS};
    struct trial *trial = trial_new("modal", habits);
    trial->config.fast = true;
    trial_type(trial, 500);
    assert_true(keys_per_second(trial) > 5 * 8.1);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 500);
    trial_assert_truthful(trial);
    trial_free(trial);

    trial = trial_new("modal", in_parts);
    trial->config.fast = true;
    trial_type(trial, 200);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 200);
    trial_assert_truthful(trial);
    trial_free(trial);
}

TEST(fast_backs_off_where_haste_slows_the_board)
{
    const struct fake_habits habits = {
        .style = FAKE_ECHO, .glyph_ns = WL_MS, .throttle_ns = 33 * WL_MS};
    struct trial *trial = trial_new("modal", habits);
    trial->config.fast = true;
    trial_type(trial, 100);
    assert_contains(trial->told, "ordinary pace");
    size_t slowed = 0;
    for (size_t i = 0; i < trial->count; i++)
        slowed += trial->samples[i].sample.rtt_ns > WL_MS ? 1 : 0;
    assert_in_range(slowed, 1, 6);
    trial_free(trial);
}

TEST(cues_dictate_letters_and_intervals)
{
    static const struct wl_cue cues[] = {
        {WL_NO_TIME, .letter = 'q'}, {300 * WL_MS, .letter = 'z'}, {111 * WL_MS, .letter = 'e'}};
    struct trial *trial = trial_new("modal", in_parts);
    trial->config.warmup = 0;
    trial_start(trial, (struct wl_block){.samples = 3, .cues = cues, .cue_count = 3});
    trial_finish(trial);
    for (size_t i = 1; i < 3; i++) {
        assert_int_equal(trial->samples[i].byte, cues[i].letter);
        assert_int_equal(trial->samples[i].sent_ns - trial->samples[i - 1].sent_ns,
                         cues[i].interval_ns);
    }
    trial_free(trial);
}

TEST(a_pause_sends_nothing_and_keys_passed_through_are_timed_apart)
{
    struct trial *trial = trial_new("modal", in_parts);
    trial_start(trial, (struct wl_block){0});
    trial_run_to_sample(trial, 3);
    trial_command(trial, (struct wl_probe_command){.kind = WL_COMMAND_PAUSE});
    trial_run_for(trial, WL_S);
    const size_t keys = trial->board.key_count;
    trial_run_for(trial, 60 * WL_S);
    assert_int_equal(trial->board.key_count, keys);
    assert_int_equal(wl_probe_tick(trial->probe, trial->now_ns), WL_NEVER);

    trial_command(trial, (struct wl_probe_command){.kind = WL_COMMAND_PASSTHROUGH});
    trial_run_for(trial, WL_S);
    const size_t count = trial->count;
    trial_command(trial, (struct wl_probe_command){.kind = WL_COMMAND_TYPE,
                                                   .keys = {.bytes = "mine", .len = 4}});
    trial_run_for(trial, WL_S);
    assert_int_equal(trial->count, count + 1);
    assert_int_equal(trial->samples[count].sample.workload, WL_WORKLOAD_KEYS);
    trial_command(trial, (struct wl_probe_command){.kind = WL_COMMAND_RESUME});
    trial_run_to_sample(trial, 20);
    trial_stop(trial);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], trial->count);
    assert_string_equal(trial->board.line, "mine");
    trial_free(trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_figure_is_the_truth_and_the_buffer_is_left_as_it_was),
        cmocka_unit_test(stopping_at_any_moment_leaves_the_buffer_as_it_was),
        cmocka_unit_test(keys_land_evenly_across_a_frame_at_every_cap),
        cmocka_unit_test(fast_keys_do_too),
        cmocka_unit_test(a_fixed_pause_locks_onto_the_frame_clock),
        cmocka_unit_test(pauses_average_the_gap_and_follow_the_seed),
        cmocka_unit_test(fast_takes_five_times_the_samples_and_gets_the_same_figures),
        cmocka_unit_test(fast_backs_off_where_haste_slows_the_board),
        cmocka_unit_test(cues_dictate_letters_and_intervals),
        cmocka_unit_test(a_pause_sends_nothing_and_keys_passed_through_are_timed_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
