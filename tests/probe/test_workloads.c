/* The workloads, typing on a schedule, knobs, and handshakes that fail. */
#include "support/unit.h"

#include "trial.h"

static const struct fake_habits plain = {
    .byte_ns = BYTE_NS, .first_ns = 4 * WL_MS, .glyph_ns = 4 * WL_MS, .last_ns = 4 * WL_MS};

static void measure(struct trial *trial, enum wl_workload workload, double rate_hz,
                    uint64_t samples)
{
    trial_start(trial,
                (struct wl_block){.workload = workload, .rate_hz = rate_hz, .samples = samples});
    trial_finish(trial);
}

static size_t arrived(const struct trial *trial)
{
    return trial->outcomes[WL_OUTCOME_OK] + trial->outcomes[WL_OUTCOME_MERGED];
}

TEST(each_workload_times_its_keys_truly)
{
    for (int workload = 0; workload < WL_WORKLOAD_EDIT; workload++) {
        if (workload == WL_WORKLOAD_IDLE)
            continue;
        struct fake_habits habits = plain;
        habits.text = "the text after";
        struct trial *trial = trial_new("modal", habits);
        measure(trial, (enum wl_workload)workload, 0, 100);
        trial_stop(trial);
        assert_int_equal(trial->count, 100);
        assert_int_equal(arrived(trial), 100);
        assert_int_equal(trial->samples[50].sample.workload, workload);
        assert_int_equal(trial->samples[50].byte == 0x7f, workload == WL_WORKLOAD_ERASE);
        trial_assert_truthful(trial);
        assert_string_equal(trial->board.line, "the text after");
        trial_free(trial);
    }
}

TEST(each_workload_counts_exactly_the_dropped_keys)
{
    for (int workload = 0; workload < WL_WORKLOAD_EDIT; workload++) {
        if (workload == WL_WORKLOAD_IDLE || workload == WL_WORKLOAD_MODES)
            continue;
        struct fake_habits habits = plain;
        habits.drop_bytes_every = 7;
        struct trial *trial = trial_new("modal", habits);
        measure(trial, (enum wl_workload)workload, 0, 100);
        trial_stop(trial);
        assert_in_range(trial->outcomes[WL_OUTCOME_LOST], 5, 35);
        assert_int_equal(arrived(trial) + trial->outcomes[WL_OUTCOME_LOST], 100);
        trial_assert_truthful(trial);
        assert_string_equal(trial->board.line, "");
        trial_free(trial);
    }
}

TEST(idle_sends_no_keys_and_counts_what_comes)
{
    struct fake_habits habits = plain;
    habits.chatter[0] = "0123456789\r\n";
    habits.chatter_ns = 50 * WL_MS;
    struct trial *trial = trial_new("modal", habits);
    measure(trial, WL_WORKLOAD_IDLE, 0, 20);
    assert_int_equal(trial->board.letters, 3);
    for (size_t i = 0; i < 20; i++) {
        assert_int_equal(trial->samples[i].sample.bytes, 24);
        assert_int_equal(trial->samples[i].sample.rtt_ns, WL_NO_TIME);
    }
    trial_free(trial);
}

TEST(a_freeze_shows_in_every_key_that_was_due_in_it)
{
    for (int round = 0; round < 60; round++) {
        struct trial *trial = trial_new("modal", plain);
        trial->config.seed = (uint64_t)round;
        trial_start(trial, (struct wl_block){.rate_hz = 20, .samples = 150});
        trial_run_to_sample(trial, 1);
        trial_run_for(trial, round * 17 * WL_MS);
        trial->board.busy_until_ns = trial->now_ns + 2 * WL_S;
        trial_finish(trial);
        size_t slow = 0;
        int64_t slowest_ns = 0;
        for (size_t i = 0; i < trial->count; i++) {
            assert_true(trial->samples[i].sample.from_due);
            slow += trial->samples[i].sample.visible_ns > 50 * WL_MS ? 1 : 0;
            slowest_ns = wl_max_ns(slowest_ns, trial->samples[i].sample.visible_ns);
        }
        assert_int_equal(arrived(trial), 150);
        assert_in_range(slow, 34, 46);
        assert_in_range(slowest_ns, 1800 * WL_MS, 2100 * WL_MS);
        trial_assert_truthful(trial);
        trial_free(trial);
    }
}

TEST(a_schedule_is_not_charged_for_erasing_and_does_not_lock_onto_frames)
{
    struct trial *trial =
        trial_new("modal", (struct fake_habits){.style = FAKE_ECHO, .frame_ns = WL_S / 30});
    measure(trial, WL_WORKLOAD_REPEAT, 0, 3000);
    double sum_ns = 0;
    for (size_t i = 0; i < trial->count; i++) {
        assert_in_range(trial->samples[i].sample.visible_ns, 0, WL_S / 30);
        sum_ns += (double)trial->samples[i].sample.visible_ns;
    }
    assert_in_range(sum_ns / 3000, 15800 * WL_US, 17500 * WL_US);
    trial_free(trial);
}

TEST(a_board_that_falls_behind_stays_behind_across_rows)
{
    struct trial *trial = trial_new(
        "modal",
        (struct fake_habits){.style = FAKE_ECHO, .glyph_ns = WL_MS, .throttle_ns = 3 * WL_MS});
    measure(trial, WL_WORKLOAD_TYPING, 500, 200);
    assert_int_equal(arrived(trial), 200);
    assert_in_range(trial->samples[199].sample.visible_ns, 170 * WL_MS, 220 * WL_MS);
    trial_free(trial);
}

TEST(erasing_flatters_no_figure_unless_it_is_called_a_lower_bound)
{
    static const int keys_ms[] = {10, 25, 35, 40, 100};
    for (size_t i = 0; i < 2 * WL_COUNT(keys_ms); i++) {
        const int64_t key_ns = keys_ms[i / 2] * WL_MS;
        struct trial *trial =
            trial_new("modal", (struct fake_habits){.style = FAKE_ECHO,
                                                    .glyph_ns = i % 2 == 0 ? WL_MS : key_ns,
                                                    .throttle_ns = key_ns});
        measure(trial, WL_WORKLOAD_REPEAT, 0, 150);
        const int64_t backlog_ns = 149 * wl_max_ns(key_ns - WL_S / 30, 0);
        if (strstr(trial->told, "lower bound") != NULL)
            assert_true(backlog_ns > 0);
        else
            assert_in_range(trial->samples[149].sample.visible_ns, backlog_ns * 3 / 4,
                            backlog_ns + 3 * key_ns);
        trial_free(trial);
    }
    /* A board that is slow to answer but keeps up gets no such warning. */
    for (int fps = 10; fps <= 60; fps += 5) {
        struct trial *trial = trial_new("modal", (struct fake_habits){.style = FAKE_ECHO,
                                                                      .glyph_ns = 90 * WL_MS,
                                                                      .frame_ns = WL_S / fps});
        measure(trial, WL_WORKLOAD_REPEAT, 0, 300);
        assert_null(strstr(trial->told, "lower bound"));
        trial_free(trial);
    }
}

TEST(a_late_erase_is_lost_and_does_no_harm)
{
    for (int64_t late_ns = 2010 * WL_MS; late_ns < 4 * WL_S; late_ns += 97 * WL_MS) {
        struct fake_habits habits = plain;
        habits.text = "kept";
        struct trial *trial = trial_new("modal", habits);
        trial_start(trial, (struct wl_block){.workload = WL_WORKLOAD_ERASE, .samples = 20});
        trial_run_to_sample(trial, 2);
        trial->board.busy_until_ns = trial->now_ns + late_ns + 200 * WL_MS;
        trial_finish(trial);
        trial_stop(trial);
        assert_int_equal(trial->outcomes[WL_OUTCOME_LOST], 1);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 19);
        assert_string_equal(trial->board.line, "kept");
        trial_free(trial);
    }
}

TEST(the_screen_tells_merged_lost_and_wrong_apart)
{
    struct trial *trial = trial_on_sim("profiler=off fps=10 drop=10");
    measure(trial, WL_WORKLOAD_TYPING, 50, 100);
    assert_int_equal(trial->outcomes[WL_OUTCOME_LOST], 10);
    assert_in_range(trial->outcomes[WL_OUTCOME_MERGED], 55, 80);
    assert_int_equal(arrived(trial), 90);
    trial_free(trial);

    for (int swap = 0; swap < 2; swap++) {
        struct fake_habits habits = plain;
        *(swap == 1 ? &habits.swapped_letter : &habits.garbled_letter) = 15;
        trial = trial_new("modal", habits);
        measure(trial, WL_WORKLOAD_TYPING, 50, 30);
        trial_stop(trial);
        assert_int_equal(trial->samples[3].sample.outcome, WL_OUTCOME_WRONG);
        assert_int_equal(strcmp(trial->samples[3].reason, "order") == 0, swap);
        assert_in_range(arrived(trial), 29, 29);
        assert_int_equal(trial->outcomes[WL_OUTCOME_LOST], 0);
        assert_string_equal(trial->board.line, "");
        trial_free(trial);
    }
}

TEST(a_garbled_key_is_wrong_and_not_lost)
{
    struct fake_habits habits = plain;
    habits.garbled_letter = 15;
    struct trial *trial = trial_new("modal", habits);
    trial_type(trial, 20);
    trial_stop(trial);
    assert_int_equal(trial->samples[3].sample.outcome, WL_OUTCOME_WRONG);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 19);
    assert_string_equal(trial->board.line, "");
    trial_free(trial);
}

TEST(a_paste_loses_what_the_fifo_overflows)
{
    struct trial *trial = trial_on_sim("profiler=off fps=off coalesce=off drain=off fifo=16");
    measure(trial, WL_WORKLOAD_PASTE, 0, 192);
    assert_true(trial->outcomes[WL_OUTCOME_LOST] > 50);
    assert_int_equal(trial->outcomes[WL_OUTCOME_LOST], wl_sim_counters(trial->sim)->overrun);
    assert_int_equal(arrived(trial) + trial->outcomes[WL_OUTCOME_LOST], 192);
    trial_free(trial);
}

TEST(the_profiler_run_is_heard_whole_between_keys)
{
    static const char *const settings[] = {"", "repaint=full", "fps=10 clock=250ms", "fps=off"};
    for (size_t i = 0; i < 4 * WL_COUNT(settings); i++) {
        struct trial *trial = trial_on_sim(settings[i / 4]);
        trial->config.seed = i;
        trial_type(trial, 100);
        assert_in_range(trial->outcomes[WL_OUTCOME_OK], 97, 100);
        assert_int_equal(trial->outcomes[WL_OUTCOME_LOST] + trial->outcomes[WL_OUTCOME_UNKNOWN], 0);
        assert_int_equal(trial->kinds[WL_EVENT_PROFILER], 99);
        assert_int_equal(trial->kinds[WL_EVENT_LOG], 0);
        trial_free(trial);
    }
}

static bool turn(struct trial *trial, const char *name, const char *value, uint32_t baud)
{
    const struct wl_knob *knob = wl_profile_knob(&trial->profile, name);
    struct wl_probe_command order = {
        .kind = WL_COMMAND_KNOB, .baud = baud, .refusal = knob->refusal};
    struct wl_error err;
    assert_int_equal(wl_knob_keys(knob, value, &order.keys, &err), WL_OK);
    trial_command(trial, order);
    trial_finish(trial);
    return !wl_probe_status(trial->probe).done_badly;
}

TEST(knobs_take_effect_soon_and_failures_lose_nothing)
{
    struct trial *trial = trial_on_sim("profiler=off");
    trial_type(trial, 13);
    const int64_t start_ns = trial->now_ns;
    assert_true(turn(trial, "fps", "120", 0));
    trial_type(trial, 1);
    assert_true(trial->now_ns - start_ns < 3 * WL_S);
    assert_int_equal(wl_sim_config(trial->sim)->fps, 120);

    for (int again = 0; again < 2; again++)
        assert_false(turn(trial, "fps", "many", 0));
    assert_contains(trial->told, "refused");
    assert_true(turn(trial, "fps", "10", 0));
    assert_true(turn(trial, "baud", "9600", 9600));
    trial_type(trial, 5);
    assert_int_equal(trial->samples[trial->count - 1].sample.baud, 9600);

    /* The host moves and the board does not, so the host has to move back. */
    assert_false(turn(trial, "fps", "30", 57600));
    trial_type(trial, 5);
    assert_int_equal(trial->samples[trial->count - 1].sample.baud, 9600);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 24);
    trial_free(trial);
}

TEST(knobs_work_on_the_slowest_board)
{
    struct trial *trial = trial_on_sim("profiler=off coalesce=off repaint=full drain=off fps=10");
    assert_true(turn(trial, "baud", "57600", 57600));
    assert_false(turn(trial, "drain", "maybe", 0));
    assert_true(turn(trial, "repaint", "changed", 0));
    trial_type(trial, 5);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 5);
    trial_free(trial);
}

static void assert_gives_up(struct trial *trial, const char *why)
{
    trial_type(trial, 30);
    assert_true(wl_probe_status(trial->probe).gave_up);
    assert_true(trial->now_ns - trial->config.start_ns < 20 * WL_S);
    assert_contains(trial->told, why);
    trial_free(trial);
}

TEST(a_failed_handshake_says_which_it_was)
{
    assert_gives_up(
        trial_new("modal", (struct fake_habits){.style = FAKE_LINES, .deaf_until_ns = WL_NEVER}),
        "failed: silence");
    assert_gives_up(trial_new("modal", (struct fake_habits){.deaf_until_ns = WL_NEVER}),
                    "failed: silence");
    assert_gives_up(trial_on_sim("baud=9600 profiler=off"), "--baud");
    assert_gives_up(trial_on_sim("baud=921600"), "--baud");
    assert_gives_up(trial_new("modal", (struct fake_habits){.style = FAKE_LINES}), "--profile");
    assert_gives_up(trial_new("modal", (struct fake_habits){.never_erases = true}),
                    "does not erase");
}

TEST(frames_with_pauses_inside_are_parted_when_they_come_back_to_back)
{
    static const int64_t glyphs_ns[] = {21 * WL_MS, 6 * WL_MS, WL_MS};
    for (size_t i = 0; i < 2 * WL_COUNT(glyphs_ns); i++) {
        struct trial *trial = trial_new("modal", (struct fake_habits){.byte_ns = BYTE_NS,
                                                                      .first_ns = WL_MS,
                                                                      .glyph_ns = glyphs_ns[i / 2],
                                                                      .last_ns = 21 * WL_MS,
                                                                      .throttle_ns = 22 * WL_MS});
        measure(trial, i % 2 == 0 ? WL_WORKLOAD_BURST : WL_WORKLOAD_REPEAT, i % 2 == 0 ? 0 : 50,
                60);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 60);
        for (size_t k = 0; k < trial->count; k++)
            assert_true(trial->samples[k].sample.rtt_ns > 0 &&
                        trial->samples[k].sample.settle_ns > 0);
        trial_assert_truthful(trial);
        trial_free(trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_workload_times_its_keys_truly),
        cmocka_unit_test(each_workload_counts_exactly_the_dropped_keys),
        cmocka_unit_test(idle_sends_no_keys_and_counts_what_comes),
        cmocka_unit_test(a_freeze_shows_in_every_key_that_was_due_in_it),
        cmocka_unit_test(a_schedule_is_not_charged_for_erasing_and_does_not_lock_onto_frames),
        cmocka_unit_test(a_board_that_falls_behind_stays_behind_across_rows),
        cmocka_unit_test(erasing_flatters_no_figure_unless_it_is_called_a_lower_bound),
        cmocka_unit_test(a_late_erase_is_lost_and_does_no_harm),
        cmocka_unit_test(the_screen_tells_merged_lost_and_wrong_apart),
        cmocka_unit_test(a_garbled_key_is_wrong_and_not_lost),
        cmocka_unit_test(a_paste_loses_what_the_fifo_overflows),
        cmocka_unit_test(the_profiler_run_is_heard_whole_between_keys),
        cmocka_unit_test(knobs_take_effect_soon_and_failures_lose_nothing),
        cmocka_unit_test(knobs_work_on_the_slowest_board),
        cmocka_unit_test(a_failed_handshake_says_which_it_was),
        cmocka_unit_test(frames_with_pauses_inside_are_parted_when_they_come_back_to_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
