/* The workloads that do not wait for the board, against a main loop's own record of each key. */
#include "support/unit.h"

#include <stdlib.h>

#include "support/loop_board.h"
#include "trial.h"
#include "wirelag/base/text.h"

enum { LINES = 150, HELD_KEYS = 120 };

static struct loop_board board;
static char original[TEXT_BOARD_BYTES];

static struct trial *start(struct loop_habits habits, int lines)
{
    original[0] = '\0';
    for (int i = 0; i < lines; i++) {
        if (i % 9 < 7)
            wl_text_append(original, sizeof original, "%*sstep_%d(\"%.*s\");\n", i % 4 == 0 ? 0 : 4,
                           "", i, 20 + i * 7 % 25,
                           "the quick brown fox jumps over the lazy old dog");
        else
            wl_text_append(original, sizeof original, "%s\n", i % 9 == 7 ? "}" : "");
    }
    habits.text.byte_ns = BYTE_NS;
    habits.text.think_ns = 2 * WL_MS;
    struct trial *trial = trial_new("modal", (struct fake_habits){.byte_ns = BYTE_NS});
    loop_board_start(&board, habits, original, trial->now_ns);
    trial->other =
        (struct trial_board){&board, loop_board_write, loop_board_read, loop_board_next_ns};
    trial->config.speaks_first = true;
    trial->config.watch_ns = habits.text.clock_ns > 0 ? WL_S : 0;
    return trial;
}

static void play(struct trial *trial, enum wl_workload workload, uint64_t samples)
{
    trial_start(trial, (struct wl_block){.workload = workload, .samples = samples});
    trial_finish(trial);
}

static void finish_unharmed(struct trial *trial)
{
    trial_stop(trial);
    assert_string_equal(board.editor.text, original);
    assert_string_equal(trial->text, "unchanged");
    assert_int_equal(board.editor.originals_erased, 0);
    trial_free(trial);
}

static size_t count_kind(const struct trial *trial, enum wl_key_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < trial->count; i++)
        count += trial->samples[i].sample.key_kind == kind;
    return count;
}

/* Nearly every key has a time, and that is the board's own to within 3% or a few bytes. */
static void assert_truthful(const struct trial *trial)
{
    size_t timed = 0;
    for (size_t i = 0; i < trial->count; i++) {
        const struct wl_sample *sample = &trial->samples[i].sample;
        const int64_t true_ns = loop_board_wait_ns(&board, trial->samples[i].sent_ns) +
                                (sample->from_due ? sample->lag_ns : 0);
        if (sample->visible_ns == WL_NO_TIME)
            continue;
        timed++;
        /* Of keys that went out in one write, the board notes only the last. */
        if (i + 1 < trial->count && trial->samples[i + 1].sent_ns == trial->samples[i].sent_ns)
            continue;
        if (llabs(sample->visible_ns - true_ns) > wl_max_ns(true_ns * 3 / 100, 12 * BYTE_NS))
            fail_msg("key %u of kind %d showed after %.1f ms, not %.1f", sample->key_number,
                     sample->key_kind, (double)true_ns / WL_MS, (double)sample->visible_ns / WL_MS);
    }
    assert_in_range(timed * 100, trial->count * 98, trial->count * 100);
}

static int64_t longest_catch_up_ns(const struct trial *trial)
{
    int64_t longest_ns = 0;
    for (size_t i = 0; i < trial->count; i++)
        if (trial->samples[i].sample.ends_phrase)
            longest_ns = wl_max_ns(longest_ns, trial->samples[i].sample.visible_ns);
    return longest_ns;
}

TEST(every_key_has_the_boards_own_time_whatever_its_main_loop)
{
    for (unsigned habit = 0; habit < 16; habit++) {
        const struct loop_habits habits = {
            .text = {.frame_ns = (habit & 1U) != 0 ? WL_S / 15 : 0,
                     .repaints = (habit & 2U) != 0,
                     .indents = true,
                     .synchronized = habit % 5 == 4},
            .send_buffer_bytes = (habit & 4U) != 0 ? 8192 : 0,
            .drains = (habit & 8U) != 0,
        };
        struct trial *trial = start(habits, LINES);
        trial->config.seed = habit;
        play(trial, WL_WORKLOAD_MIXED, 1);
        assert_int_equal(count_kind(trial, WL_KEY_KIND_SCROLL), HELD_KEYS);
        assert_int_equal(count_kind(trial, WL_KEY_KIND_ENTER), 2);
        assert_int_equal(count_kind(trial, WL_KEY_KIND_PAGE), 2);
        assert_in_range(count_kind(trial, WL_KEY_KIND_ERASE), 4, 6);
        assert_in_range(count_kind(trial, WL_KEY_KIND_LETTER), 66, 72);
        assert_truthful(trial);
        finish_unharmed(trial);
    }
}

TEST(a_remembered_column_does_not_lead_held_keys_astray)
{
    struct trial *trial =
        start((struct loop_habits){{.keeps_column = true}, .drains = true}, LINES);
    memmove(original + 1, original, strlen(original) + 1);
    original[0] = '\n';
    loop_board_start(&board, board.habits, original, trial->now_ns);
    play(trial, WL_WORKLOAD_MIXED, 1);
    assert_int_equal(count_kind(trial, WL_KEY_KIND_SCROLL), HELD_KEYS);
    assert_truthful(trial);
    finish_unharmed(trial);
}

TEST(a_key_that_is_taken_for_text_is_erased_and_done_without)
{
    struct trial *trial =
        start((struct loop_habits){{.has_no_modes = true}, .drains = true}, LINES);
    require(wl_profile_load("modeless", &trial->profile, &(struct wl_error){0}) == WL_OK);
    require(wl_keys_parse("<Esc>OF", &trial->profile.keys[WL_EDIT_KEY_END],
                          &(struct wl_error){0}) == WL_OK);
    play(trial, WL_WORKLOAD_MIXED, 1);
    assert_int_equal(count_kind(trial, WL_KEY_KIND_ENTER), 2);
    finish_unharmed(trial);
}

TEST(a_letter_is_not_typed_where_the_line_below_had_the_same)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        struct trial *trial =
            start((struct loop_habits){{.frame_ns = WL_S / 3}, .drains = true}, 4);
        wl_text_copy(original, sizeof original, "first line\nb line\nthird line\n");
        loop_board_start(&board, board.habits, original, trial->now_ns);
        trial->config.seed = seed;
        play(trial, WL_WORKLOAD_MIXED, 1);
        assert_int_equal(trial->samples[1].byte, 'v');
        assert_int_equal(trial->outcomes[WL_OUTCOME_UNKNOWN], 0);
        finish_unharmed(trial);
    }
}

TEST(a_status_clock_costs_no_keys)
{
    struct trial *trial = start(
        (struct loop_habits){{.frame_ns = WL_S / 15, .clock_ns = 250 * WL_MS}, .drains = true},
        LINES);
    play(trial, WL_WORKLOAD_MIXED, 1);
    assert_int_equal(count_kind(trial, WL_KEY_KIND_SCROLL), HELD_KEYS);
    assert_truthful(trial);
    finish_unharmed(trial);
}

TEST(behind_a_send_buffer_a_low_cap_catches_up_sooner)
{
    int64_t catch_up_ns[2];
    for (size_t i = 0; i < 2; i++) {
        const struct text_habits text = {.frame_ns = WL_S / (i == 0 ? 6 : 60), .repaints = true};
        struct trial *trial = start((struct loop_habits){text, 16384, .drains = true}, LINES);
        play(trial, WL_WORKLOAD_REPEAT_SCROLL, 1);
        assert_int_equal(trial->count, HELD_KEYS);
        assert_truthful(trial);
        catch_up_ns[i] = longest_catch_up_ns(trial);
        finish_unharmed(trial);
    }
    assert_in_range(catch_up_ns[0], 80 * WL_MS, 280 * WL_MS);
    assert_in_range(catch_up_ns[1], 1400 * WL_MS, 1600 * WL_MS);
}

TEST(the_same_seed_sends_the_same_keys_at_the_same_times_to_any_board)
{
    struct trial *fast = start((struct loop_habits){.drains = true}, LINES);
    play(fast, WL_WORKLOAD_MIXED, 1);
    struct trial *slow = start(
        (struct loop_habits){{.frame_ns = WL_S / 6, .repaints = true}, .drains = true}, LINES);
    play(slow, WL_WORKLOAD_MIXED, 1);
    assert_int_equal(fast->count, slow->count);
    for (size_t i = 0; i + 1 < fast->count; i++) {
        const struct trial_sample *a = &fast->samples[i];
        const struct trial_sample *b = &slow->samples[i];
        assert_int_equal(a->sample.key_number, b->sample.key_number);
        assert_int_equal(a->byte, b->byte);
        if (!a->sample.ends_phrase)
            assert_int_equal(a[1].sent_ns - a->sent_ns, b[1].sent_ns - b->sent_ns);
    }
    trial_free(fast);
    finish_unharmed(slow);
}

TEST(samples_are_rounded_up_to_whole_rounds_and_only_the_first_is_rehearsed)
{
    struct trial *trial = start((struct loop_habits){.drains = true}, LINES);
    play(trial, WL_WORKLOAD_MIXED, 250);
    assert_int_equal(count_kind(trial, WL_KEY_KIND_SCROLL), 2 * HELD_KEYS);
    for (size_t i = 1; i < trial->count; i++)
        assert_true(trial->samples[i].sample.key_number > trial->samples[i - 1].sample.key_number);
    const int64_t start_ns = trial->now_ns;
    play(trial, WL_WORKLOAD_MIXED, 1);
    assert_in_range(trial->now_ns - start_ns, 15 * WL_S, 30 * WL_S);
    finish_unharmed(trial);
}

TEST(letters_find_a_board_that_drops_input_before_an_arrow_key_is_held)
{
    static const size_t fifos[] = {8, 16, 64, 100};
    for (size_t i = 0; i < WL_COUNT(fifos); i++) {
        struct trial *trial =
            start((struct loop_habits){{.repaints = true}, .fifo_bytes = fifos[i]}, LINES);
        play(trial, WL_WORKLOAD_MIXED, 1);
        assert_int_equal(count_kind(trial, WL_KEY_KIND_SCROLL), 0);
        assert_true(board.dropped_bytes > 0);
        assert_int_equal(trial->outcomes[WL_OUTCOME_LOST], board.dropped_bytes);
        assert_non_null(strstr(trial->told, "skipped held keys: the board lost some of"));
        finish_unharmed(trial);
    }
}

TEST(an_arrow_key_that_the_user_holds_is_timed_too)
{
    struct wl_cue cues[60];
    for (size_t i = 0; i < WL_COUNT(cues); i++)
        cues[i] = (struct wl_cue){
            .interval_ns = WL_S / 30, .keys = (const uint8_t *)"\033[B", .keys_len = 3};
    for (unsigned habit = 0; habit < 4; habit++) {
        struct trial *trial = start(
            (struct loop_habits){{.repaints = true}, (habit & 1U) * 8192, .drains = habit > 1},
            LINES);
        trial_start(trial, (struct wl_block){.workload = WL_WORKLOAD_KEYS,
                                             .cues = cues,
                                             .cue_count = WL_COUNT(cues)});
        trial_finish(trial);
        assert_int_equal(trial->count, WL_COUNT(cues));
        assert_truthful(trial);
        trial_free(trial);
    }
}

TEST(a_board_that_falls_behind_a_held_letter_gets_a_long_line)
{
    struct trial *trial = start((struct loop_habits){.text.frame_ns = 40 * WL_MS}, 0);
    play(trial, WL_WORKLOAD_REPEAT, 250);
    assert_null(strstr(trial->told, "lower bound"));
    assert_int_equal(trial->count, 250);
    assert_truthful(trial);
    /* Each letter falls 6.7 ms further behind. */
    assert_in_range(trial->samples[249].sample.visible_ns, 1550 * WL_MS, 1750 * WL_MS);
    finish_unharmed(trial);

    trial = start((struct loop_habits){.text.frame_ns = 40 * WL_MS}, LINES);
    play(trial, WL_WORKLOAD_REPEAT, 100);
    assert_non_null(strstr(trial->told, "lower bound; with the cursor at the end of a line"));
    finish_unharmed(trial);
}

static void note_limit(void *context, const struct wl_event *event)
{
    long *figures = context;
    if (event->kind == WL_EVENT_META && strcmp(event->name, WL_META_PASTE_BYTES) == 0)
        figures[0] = strtol(event->value, NULL, 10);
    if (event->kind == WL_EVENT_META && strcmp(event->name, WL_META_PASTE_GAP) == 0)
        figures[1] = strtol(event->value, NULL, 10);
}

TEST(the_longest_safe_paste_is_what_the_board_holds)
{
    static const size_t fifos[] = {16, 61, 255, 0};
    for (size_t i = 0; i < WL_COUNT(fifos); i++) {
        long figures[2] = {0, 0};
        struct trial *trial = start((struct loop_habits){.fifo_bytes = fifos[i]}, 0);
        trial->tap = (struct wl_sink){note_limit, figures};
        trial_start(trial,
                    (struct wl_block){.workload = WL_WORKLOAD_PASTE, .finds_paste_limit = true});
        trial_finish(trial);
        assert_int_equal(figures[0], fifos[i] > 0 ? fifos[i] : 1024);
        /* A letter's frame of some 32 bytes takes 2.8 ms. */
        assert_in_range(figures[1], fifos[i] > 0 ? 2500 : 0, fifos[i] > 0 ? 3500 : 0);
        finish_unharmed(trial);
    }
}

TEST(a_short_text_gets_letters_and_says_why)
{
    struct trial *trial = start((struct loop_habits){.drains = true}, 0);
    play(trial, WL_WORKLOAD_MIXED, 1);
    assert_int_equal(count_kind(trial, WL_KEY_KIND_LETTER) + count_kind(trial, WL_KEY_KIND_ERASE),
                     trial->count);
    assert_in_range(trial->count, 70, 78);
    assert_non_null(strstr(trial->told, "skipped Enter and held keys"));
    assert_truthful(trial);
    finish_unharmed(trial);

    trial = start((struct loop_habits){.drains = true}, 6);
    play(trial, WL_WORKLOAD_REPEAT_SCROLL, 1);
    assert_non_null(
        strstr(trial->told, "failed: skipped held keys: Down and Up did not go ten lines"));
    finish_unharmed(trial);
}

TEST(stopping_at_any_moment_leaves_the_text_as_it_was)
{
    for (int64_t after_ns = WL_S; after_ns < 45 * WL_S; after_ns += 1237 * WL_MS) {
        struct trial *trial = start((struct loop_habits){{.indents = true}, .drains = true}, LINES);
        trial_start(trial, (struct wl_block){.workload = WL_WORKLOAD_MIXED});
        trial_run_for(trial, after_ns);
        finish_unharmed(trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_has_the_boards_own_time_whatever_its_main_loop),
        cmocka_unit_test(a_remembered_column_does_not_lead_held_keys_astray),
        cmocka_unit_test(a_key_that_is_taken_for_text_is_erased_and_done_without),
        cmocka_unit_test(a_letter_is_not_typed_where_the_line_below_had_the_same),
        cmocka_unit_test(a_status_clock_costs_no_keys),
        cmocka_unit_test(behind_a_send_buffer_a_low_cap_catches_up_sooner),
        cmocka_unit_test(the_same_seed_sends_the_same_keys_at_the_same_times_to_any_board),
        cmocka_unit_test(samples_are_rounded_up_to_whole_rounds_and_only_the_first_is_rehearsed),
        cmocka_unit_test(letters_find_a_board_that_drops_input_before_an_arrow_key_is_held),
        cmocka_unit_test(an_arrow_key_that_the_user_holds_is_timed_too),
        cmocka_unit_test(a_board_that_falls_behind_a_held_letter_gets_a_long_line),
        cmocka_unit_test(the_longest_safe_paste_is_what_the_board_holds),
        cmocka_unit_test(a_short_text_gets_letters_and_says_why),
        cmocka_unit_test(stopping_at_any_moment_leaves_the_text_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
