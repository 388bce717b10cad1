/* Boards that talk unasked, drop keys, answer late and restart. Every figure is right or flagged.
 */
#include "support/unit.h"

#include <stdio.h>

#include "trial.h"

#define CLOCK "\0337\033[1;70H12:00:%d\0338"

/* Responses of each build: in parts, in one piece, behind a frame cap, unpaced, and a bare echo. */
static const struct fake_habits builds[] = {
    {.byte_ns = BYTE_NS, .first_ns = 5 * WL_MS, .glyph_ns = 12 * WL_MS, .last_ns = 30 * WL_MS},
    {.byte_ns = BYTE_NS, .first_ns = 20 * WL_MS, .glyph_ns = 20 * WL_MS, .last_ns = 20 * WL_MS},
    {.byte_ns = BYTE_NS, .frame_ns = WL_S / 30},
    {.first_ns = 3 * WL_MS, .glyph_ns = 3 * WL_MS, .last_ns = 8 * WL_MS},
    {.style = FAKE_ECHO, .byte_ns = BYTE_NS, .glyph_ns = 15 * WL_MS},
};

static size_t dropped_samples(const struct trial *trial)
{
    size_t count = 0;
    for (size_t i = 0; i < trial->count; i++)
        count += fake_board_key(&trial->board, trial->samples[i].sent_ns, trial->samples[i].byte)
                     ->dropped;
    return count;
}

/* With and without dropped keys, which the chatter must not hide. */
static void assert_separated(const char *first, const char *second, int64_t period_ns,
                             bool at_random)
{
    for (size_t i = 0; i < 2 * WL_COUNT(builds); i++) {
        struct fake_habits habits = builds[i / 2];
        habits.chatter[0] = first;
        habits.chatter[1] = second;
        habits.chatter_ns = period_ns;
        habits.chatter_at_random = at_random;
        habits.drop_every = i % 2 == 0 ? 0 : 10;
        struct trial *trial = trial_new("modal", habits);
        trial->config.seed = i;
        trial_type(trial, 300);
        trial_stop(trial);
        trial_assert_truthful(trial);
        assert_int_equal(trial->outcomes[WL_OUTCOME_LOST], dropped_samples(trial));
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK] + trial->outcomes[WL_OUTCOME_LOST] +
                             trial->outcomes[WL_OUTCOME_OVERLAPPED],
                         300);
        assert_in_range(trial->outcomes[WL_OUTCOME_OVERLAPPED], 0, 60);
        assert_string_equal(trial->board.line, "");
        assert_null(strstr(trial->told, "--quiet"));
        trial_free(trial);
    }
}

TEST(a_status_clock_changes_no_figure)
{
    assert_separated(CLOCK, NULL, 250 * WL_MS, false);
    assert_separated("\033[s\033[24;70H%d\033[u", NULL, WL_S, false);
}

TEST(nor_does_a_clock_that_touches_most_responses)
{
    struct fake_habits habits = builds[1];
    habits.byte_ns = 20 * BYTE_NS;
    habits.chatter[0] = CLOCK;
    habits.chatter_ns = 170 * WL_MS;
    struct trial *trial = trial_new("modal", habits);

    trial_type(trial, 300);
    trial_assert_truthful(trial);
    assert_in_range(trial->outcomes[WL_OUTCOME_OK], 290, 300);
    trial_free(trial);
}

TEST(a_shell_that_prints_its_line_again_below_each_message_is_followed)
{
    struct trial *trial = trial_new("modal", builds[4]);
    trial_start(trial, (struct wl_block){.samples = 100});
    trial_run_to_sample(trial, 1);
    while (trial->count < 100) {
        trial_run_for(trial, 330 * WL_MS);
        while (trial->board.queued > 0)
            trial_run_for(trial, WL_MS);
        char text[320];
        snprintf(text, sizeof text, "\r\nsensor ready\r\n%s", trial->board.line);
        fake_board_print(&trial->board, trial->now_ns, text);
    }
    trial_stop(trial);
    trial_assert_truthful(trial);
    assert_in_range(trial->outcomes[WL_OUTCOME_OK], 80, 100);
    assert_null(strstr(trial->told, "reset"));
    assert_string_equal(trial->board.line, "");
    trial_free(trial);
}

TEST(a_blinking_cursor_changes_no_figure)
{
    assert_separated("\033[?25l", "\033[?25h", 500 * WL_MS, false);
}

TEST(log_lines_change_no_figure)
{
    assert_separated("[%d] wifi: beacon timeout\r\n", NULL, 400 * WL_MS, true);
    assert_separated("\r\n\033[32mI (%d) main: tick\033[0m", NULL, 300 * WL_MS, true);
    assert_separated("heap: %d bytes free\r\n", "battery low\r\n", 350 * WL_MS, true);
}

TEST(profiler_text_changes_no_figure)
{
    assert_separated("\rCurrent Payload size: 128 bytes",
                     "\r\n< Payload size: 2 bytes >\r\n\tTX Processing Time:  48.231 us",
                     270 * WL_MS, true);
}

TEST(chatter_is_told_of_and_text_is_passed_on)
{
    struct fake_habits habits = builds[0];
    habits.chatter[0] = CLOCK;
    habits.chatter[1] = "a line of the board's log\r\n";
    habits.chatter_ns = 250 * WL_MS;
    struct trial *trial = trial_new("modal", habits);
    trial_type(trial, 50);
    assert_contains(trial->told, "draws when no key asks");
    assert_in_range(trial->kinds[WL_EVENT_LOG], trial->board.chatter_count / 2 - 3,
                    trial->board.chatter_count / 2);
    trial_free(trial);
}

TEST(a_popup_after_each_key_changes_no_figure)
{
    for (size_t i = 2; i < 4; i++) {
        struct fake_habits habits = builds[i];
        habits.popup_ns = (i == 2 ? 60 : 50) * WL_MS;
        struct trial *trial = trial_new("modal", habits);
        trial->config.warmup = 16; /* it is part of the response until a key has come without it */
        trial_type(trial, 300);
        trial_assert_truthful(trial);
        assert_in_range(trial->outcomes[WL_OUTCOME_OK], 297, 300);
        assert_true(i == 2 || strstr(trial->told, "a tail follows each key about 42 ms late"));
        trial_free(trial);
    }
}

/* The frame comes soon enough after a key to pass for its sequel, or late enough to pass for a
 * clock. Only a key that it touches may be left out. */
TEST(an_empty_frame_after_each_key_costs_only_the_keys_that_it_touches)
{
    static const int64_t delays_ns[] = {120 * WL_MS, 260 * WL_MS};
    for (size_t i = 0; i < 16; i++) {
        const struct fake_habits habits = {.style = FAKE_FRAMES,
                                           .byte_ns = BYTE_NS,
                                           .glyph_ns = 2 * WL_MS,
                                           .status_wanders = true,
                                           .idle_ns = delays_ns[i % 2],
                                           .idle_pause_ns = i / 2 % 2 == 0 ? 0 : 5 * WL_MS};
        struct trial *trial = trial_new("modal", habits);
        trial->config.seed = i;
        trial->config.gap_ns = habits.idle_ns - 40 * WL_MS;
        trial_type(trial, 200);
        trial_assert_truthful(trial);
        assert_in_range(trial->outcomes[WL_OUTCOME_OK], 190, 200);
        trial_free(trial);
    }
}

TEST(the_end_of_a_frame_is_not_taken_for_an_empty_one)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        const struct fake_habits habits = {
            .style = FAKE_FRAMES, .byte_ns = BYTE_NS, .glyph_ns = 2 * WL_MS, .text = "some text"};
        struct trial *trial = trial_new("modal", habits);
        trial->config.seed = seed;
        trial_start(trial, (struct wl_block){.workload = WL_WORKLOAD_LINE_END, .samples = 30});
        /* After the marker, helix sends two that come late enough to pass for a clock. */
        while (trial->board.letters < 3)
            trial_run_for(trial, WL_MS);
        for (int64_t delay_ns = 400 * WL_MS; delay_ns <= 600 * WL_MS; delay_ns += 200 * WL_MS)
            fake_board_print(&trial->board, trial->now_ns + delay_ns,
                             "\033[39m\033[49m\033[0m\033[3;4H\033[?25l");
        trial_finish(trial);
        trial_assert_truthful(trial);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 30);
        trial_free(trial);
    }
}

TEST(a_drawing_with_no_text_on_a_timer_changes_no_figure)
{
    assert_separated("\033[?25l\033[0m\033[?25h", NULL, 250 * WL_MS, false);
    assert_separated("\0337\033[1;1H\0338", NULL, 250 * WL_MS, false);
}

/* With no pause at all, nothing shows where a drawing begins, and so only the key's effect is sure.
 */
TEST(a_board_that_never_goes_quiet_is_timed_all_the_same)
{
    static const int64_t periods_ns[] = {20 * WL_MS, 5 * WL_MS, 2 * WL_MS};
    for (size_t i = 0; i < WL_COUNT(periods_ns); i++) {
        struct fake_habits habits = builds[1];
        habits.chatter[0] = CLOCK;
        habits.chatter_ns = periods_ns[i];
        struct trial *trial = trial_new("modal", habits);
        trial_type(trial, 30);
        assert_in_range(trial->samples[29].sent_ns - trial->samples[0].sent_ns, 0, 6 * WL_S);
        assert_true(trial_stop(trial) < 3 * WL_S);
        assert_int_equal(trial->outcomes[i < 2 ? WL_OUTCOME_OK : WL_OUTCOME_UNSETTLED], 30);
        trial_assert_truthful(trial);
        assert_string_equal(trial->board.line, "");
        trial_free(trial);
    }
}

TEST(exactly_the_dropped_keys_are_lost)
{
    for (size_t i = 0; i < WL_COUNT(builds); i++) {
        struct fake_habits habits = builds[i];
        habits.drop_every = 10;
        struct trial *trial = trial_new("modal", habits);
        trial_type(trial, 99); /* after two markers and the warm-up, the last is a tenth */
        for (size_t k = 0; k < 99; k++)
            assert_int_equal(trial->samples[k].sample.outcome,
                             k % 10 == 8 ? WL_OUTCOME_LOST : WL_OUTCOME_OK);
        trial_assert_truthful(trial);
        assert_null(strstr(trial->told, "reset"));
        trial_free(trial);
    }
}

TEST(dropped_erases_and_escapes_do_no_harm)
{
    for (unsigned every = 4; every <= 11; every++) {
        struct fake_habits habits = builds[0];
        habits.drop_bytes_every = every;
        habits.text = "kept";
        struct trial *trial = trial_new("modal", habits);
        trial_type(trial, 60);
        trial_stop(trial);
        assert_int_equal(trial->outcomes[WL_OUTCOME_LOST], dropped_samples(trial));
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 60 - dropped_samples(trial));
        assert_string_equal(trial->board.line, "kept");
        trial_free(trial);
    }
}

TEST(a_late_answer_is_not_credited_to_the_next_key)
{
    for (size_t i = 0; i < WL_COUNT(builds); i++) {
        for (int64_t late_ns = 2010 * WL_MS; late_ns < 2400 * WL_MS; late_ns += 13 * WL_MS) {
            struct fake_habits habits = builds[i];
            habits.late_letter = 15;
            habits.late_ns = late_ns;
            struct trial *trial = trial_new("modal", habits);
            trial_type(trial, 12);
            trial_stop(trial);
            assert_int_equal(trial->samples[3].sample.outcome, WL_OUTCOME_LOST);
            assert_in_range(trial->outcomes[WL_OUTCOME_OK], 10, 11);
            trial_assert_truthful(trial);
            assert_string_equal(trial->board.line, "");
            trial_free(trial);
        }
    }
}

TEST(nor_is_it_without_a_screen)
{
    const struct fake_habits habits = {.style = FAKE_LINES,
                                       .glyph_ns = 9 * WL_MS,
                                       .late_letter = 8,
                                       .late_ns = 2100 * WL_MS,
                                       .chatter = {"uptime %d\r\n"},
                                       .chatter_ns = 250 * WL_MS};
    struct trial *trial = trial_new("raw", habits);
    trial_type(trial, 100);
    assert_int_equal(trial->outcomes[WL_OUTCOME_LOST], 1);
    assert_in_range(trial->outcomes[WL_OUTCOME_OK], 90, 99);
    trial_assert_truthful(trial);
    trial_free(trial);
}

/* This editor falls out of insert mode without a sign, so to its user the keys are lost. */
TEST(a_restart_is_no_loss_but_keys_that_vanish_are)
{
    for (int round = 0; round < 200; round++) {
        struct trial *trial = trial_new("modal", builds[round / 2 % 5]);
        trial_start(trial, (struct wl_block){.samples = 40});
        trial_run_for(trial, 2000 * WL_MS + round * 11 * WL_MS);
        if (round % 2 == 0)
            fake_board_reboot(&trial->board, trial->now_ns);
        else
            trial->board.inserting = false;
        trial_finish(trial);
        trial_stop(trial);
        const size_t lost = trial->outcomes[WL_OUTCOME_LOST];
        if (round % 2 == 0)
            assert_contains(trial->told, "shaking hands again");
        assert_int_equal(trial->count, 40);
        assert_int_equal(lost, round % 2 == 0 ? 0 : 40 - trial->outcomes[WL_OUTCOME_OK]);
        assert_int_equal(trial->outcomes[WL_OUTCOME_WRONG], 0);
        assert_in_range(trial->outcomes[WL_OUTCOME_OK], 36, 40);
        assert_string_equal(trial->board.line, "");
        trial_free(trial);
    }
}

TEST(nor_is_a_deaf_second_after_boot_noise)
{
    struct trial *trial = trial_new("modal", builds[0]);
    trial_start(trial, (struct wl_block){.samples = 20});
    trial_run_to_sample(trial, 3);
    fake_board_print(&trial->board, trial->now_ns, "\xff\xfe\x1c\x80");
    trial->board.habits.deaf_until_ns = trial->now_ns + WL_S;
    trial_finish(trial);
    trial_stop(trial);
    assert_string_equal(trial->samples[3].reason, "editor");
    assert_int_equal(trial->outcomes[WL_OUTCOME_UNKNOWN], 1);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 19);
    assert_string_equal(trial->board.line, "");
    trial_free(trial);
}

TEST(a_board_that_is_still_booting_is_waited_for)
{
    struct trial *trial = trial_new("modal", builds[0]);
    fake_board_reboot(&trial->board, trial->now_ns);
    trial_type(trial, 10);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 10);
    trial_free(trial);
}

TEST(a_board_that_stops_reading_loses_its_keys_and_cannot_block_stopping)
{
    for (int give_up = 0; give_up < 2; give_up++) {
        struct trial *trial = trial_new("modal", builds[0]);
        trial_start(trial, (struct wl_block){0});
        trial_run_to_sample(trial, 7);
        trial->board_blocked = true;
        trial_run_for(trial, give_up == 1 ? 60 * WL_S : WL_S);
        assert_true(trial_stop(trial) < 3 * WL_S);
        assert_int_equal(wl_probe_status(trial->probe).gave_up, true);
        assert_int_equal(trial->outcomes[WL_OUTCOME_LOST], give_up == 1 ? 3 : 1);
        assert_string_equal(trial->text, "letters left");
        assert_contains(trial->told, give_up == 1 ? "silence" : "may remain");
        trial_free(trial);
    }
}

TEST(pauses_near_the_quiet_window_bring_a_better_value)
{
    static const int64_t pauses_ns[] = {35 * WL_MS, 48 * WL_MS};
    static const char *const advice[] = {"--quiet 80ms", "--quiet 100ms"};
    for (size_t i = 0; i < WL_COUNT(pauses_ns); i++) {
        struct trial *trial = trial_new("modal", (struct fake_habits){.last_ns = pauses_ns[i]});
        trial_type(trial, 20);
        assert_contains(trial->told, advice[i]);
        trial_free(trial);
    }
}

TEST(a_stalled_host_spoils_only_the_key_in_flight)
{
    struct trial *trial = trial_new("modal", builds[0]);
    trial_start(trial, (struct wl_block){.samples = 10});
    trial_run_to_sample(trial, 2);
    while (!wl_probe_timing(trial->probe))
        trial_run_for(trial, WL_MS);
    trial->now_ns += 5 * WL_S;
    wl_probe_stalled(trial->probe, (struct wl_host_stall){trial->now_ns - 5 * WL_S, trial->now_ns,
                                                          .read_late = true});
    trial_finish(trial);
    assert_int_equal(trial->outcomes[WL_OUTCOME_UNKNOWN], 1);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 9);
    trial_assert_truthful(trial);
    trial_free(trial);
}

TEST(a_clock_on_the_frame_tick_does_not_steer_the_keys)
{
    static const char *const boards[] = {"fps=30 clock=50ms", "fps=10 clock=50ms"};
    static const double frames_ns[] = {1e9 / 30, 1e9 / 10};
    for (size_t i = 0; i < WL_COUNT(boards); i++) {
        struct trial *trial = trial_on_sim(boards[i]);
        trial_type(trial, 2000);
        double sum_ns = 0;
        for (size_t k = 0; k < trial->count; k++)
            if (trial->samples[k].sample.outcome == WL_OUTCOME_OK)
                sum_ns += (double)trial->samples[k].sample.rtt_ns;
        assert_in_range(trial->outcomes[WL_OUTCOME_OK], 1900, 2000);
        /* The key's byte, the board's thinking and the first byte back come on top of the wait. */
        const double wait_ns = sum_ns / (double)trial->outcomes[WL_OUTCOME_OK] - 374e3;
        assert_in_range((int)(100 * wait_ns / frames_ns[i]), 48, 51);
        trial_free(trial);
    }
}

TEST(a_clock_in_most_of_the_keys_own_frames_stretches_none)
{
    struct trial *trial = trial_on_sim("fps=30 clock=100ms profiler=off");
    trial_type(trial, 400);
    assert_in_range(trial->outcomes[WL_OUTCOME_OK], 100, 400);
    for (size_t i = 0; i < trial->count; i++)
        if (trial->samples[i].sample.outcome == WL_OUTCOME_OK)
            assert_in_range(trial->samples[i].sample.bytes, 41, 44);
    trial_free(trial);
}

TEST(a_line_that_is_faster_than_its_rate_is_named_and_costs_no_key)
{
    for (int fast = 0; fast < 2; fast++) {
        struct trial *trial = trial_on_sim(fast ? "fps=off profiler=off repaint=full baud=12000000"
                                                : "fps=off profiler=off repaint=full");
        if (fast)
            wl_sim_set_host_baud(trial->sim, trial->now_ns, 12000000);
        trial->config.warmup = 0;
        trial_type(trial, 200);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 200);
        assert_int_equal(strstr(trial->told, "unpaced: answers come faster") != NULL, fast);
        assert_int_equal(trial->samples[3].sample.baud, fast ? 0 : 115200);
        trial_free(trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_status_clock_changes_no_figure),
        cmocka_unit_test(nor_does_a_clock_that_touches_most_responses),
        cmocka_unit_test(a_shell_that_prints_its_line_again_below_each_message_is_followed),
        cmocka_unit_test(a_blinking_cursor_changes_no_figure),
        cmocka_unit_test(log_lines_change_no_figure),
        cmocka_unit_test(profiler_text_changes_no_figure),
        cmocka_unit_test(chatter_is_told_of_and_text_is_passed_on),
        cmocka_unit_test(a_popup_after_each_key_changes_no_figure),
        cmocka_unit_test(an_empty_frame_after_each_key_costs_only_the_keys_that_it_touches),
        cmocka_unit_test(the_end_of_a_frame_is_not_taken_for_an_empty_one),
        cmocka_unit_test(a_drawing_with_no_text_on_a_timer_changes_no_figure),
        cmocka_unit_test(a_board_that_never_goes_quiet_is_timed_all_the_same),
        cmocka_unit_test(exactly_the_dropped_keys_are_lost),
        cmocka_unit_test(dropped_erases_and_escapes_do_no_harm),
        cmocka_unit_test(a_late_answer_is_not_credited_to_the_next_key),
        cmocka_unit_test(nor_is_it_without_a_screen),
        cmocka_unit_test(a_restart_is_no_loss_but_keys_that_vanish_are),
        cmocka_unit_test(nor_is_a_deaf_second_after_boot_noise),
        cmocka_unit_test(a_board_that_is_still_booting_is_waited_for),
        cmocka_unit_test(a_board_that_stops_reading_loses_its_keys_and_cannot_block_stopping),
        cmocka_unit_test(pauses_near_the_quiet_window_bring_a_better_value),
        cmocka_unit_test(a_stalled_host_spoils_only_the_key_in_flight),
        cmocka_unit_test(a_clock_on_the_frame_tick_does_not_steer_the_keys),
        cmocka_unit_test(a_clock_in_most_of_the_keys_own_frames_stretches_none),
        cmocka_unit_test(a_line_that_is_faster_than_its_rate_is_named_and_costs_no_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
