/* The keys of real editing, a profile's actions and one's own keys, against a board that notes the
 * truth. Every figure is exact or flagged, and the user's text is never eaten. */
#include "support/unit.h"

#include <stdio.h>

#include "support/text_board.h"
#include "trial.h"
#include "wirelag/base/phrase.h"
#include "wirelag/base/text.h"

#define FAST_BYTE_NS (BYTE_NS / 8)

static struct text_board board;
static char original[TEXT_BOARD_BYTES];
static char setting[64]; /* for messages */

/* Like source code: indented, with blank, short and overlong lines. */
static const char *source(int lines)
{
    original[0] = '\0';
    for (int i = 0; i < lines; i++) {
        const int kind = i % 9;
        wl_text_append(original, sizeof original, "%s%*s", i > 0 ? "\n" : "", kind == 4 ? 0 : 4,
                       "");
        for (int words = kind == 7 ? 12 : 1 + i % 3; kind != 4 && kind != 5 && words > 0; words--)
            wl_text_append(original, sizeof original, "call_%d(%c);", i, 'a' + words);
        wl_text_append(original, sizeof original, "%s", kind == 5 ? "}" : "");
    }
    return original;
}

static struct trial *open_text(struct text_habits habits, int lines)
{
    habits.byte_ns = habits.byte_ns > 0 ? habits.byte_ns : FAST_BYTE_NS;
    habits.think_ns = habits.think_ns > 0 ? habits.think_ns : 7 * WL_MS;
    struct trial *trial = trial_new("modal", (struct fake_habits){.byte_ns = habits.byte_ns});
    text_board_start(&board, habits, source(lines), trial->now_ns);
    trial->other =
        (struct trial_board){&board, text_board_write, text_board_read, text_board_next_ns};
    trial->config.seed = habits.seed;
    snprintf(setting, sizeof setting, "seed %d, %d lines", (int)habits.seed, lines);
    return trial;
}

static void measure(struct trial *trial, enum wl_workload workload, uint64_t samples)
{
    trial_start(trial, (struct wl_block){.workload = workload, .samples = samples});
    trial_finish(trial);
    trial_stop(trial);
}

static size_t count_of(const struct trial *trial, enum wl_workload workload)
{
    size_t count = 0;
    for (size_t i = 0; i < trial->count; i++)
        count += trial->samples[i].sample.workload == workload;
    return count;
}

static void assert_truthful(const struct trial *trial)
{
    for (const struct trial_sample *taken = trial->samples; taken < trial->samples + trial->count;
         taken++) {
        const struct wl_sample *sample = &taken->sample;
        const struct fake_key *key = text_board_key(&board, taken->sent_ns);
        require(key != NULL);
        const bool failed = key->dropped || key->last_ns > key->sent_ns + trial->config.timeout_ns;
        const bool exact = sample->rtt_ns == key->first_ns - key->sent_ns &&
                           sample->visible_ns == key->visible_ns - key->sent_ns &&
                           sample->settle_ns == key->last_ns - key->sent_ns &&
                           sample->bytes == key->bytes;
        const bool blamed =
            sample->outcome == WL_OUTCOME_LOST || sample->outcome == WL_OUTCOME_WRONG;
        if ((sample->outcome == WL_OUTCOME_OK && (!exact || key->dropped)) || (blamed && !failed))
            fail_msg("%s: key %d (%s, %s) has %.3f, %.3f, %.3f ms and %u bytes, but truly %.3f, "
                     "%.3f, %.3f and %u%s\n%s",
                     setting, (int)sample->seq, wl_workload_name(sample->workload),
                     wl_outcome_name(sample->outcome), (double)sample->rtt_ns / 1e6,
                     (double)sample->visible_ns / 1e6, (double)sample->settle_ns / 1e6,
                     sample->bytes, (double)(key->first_ns - key->sent_ns) / 1e6,
                     (double)(key->visible_ns - key->sent_ns) / 1e6,
                     (double)(key->last_ns - key->sent_ns) / 1e6, key->bytes,
                     key->dropped ? ", dropped" : "", trial->told);
    }
}

static void fail_on_text(const struct trial *trial, const char *fault)
{
    size_t at = 0;
    while (original[at] == board.text[at])
        at++;
    at = at > 20 ? at - 20 : 0;
    fail_msg("%s: %s:\n%.70s\n--- in place of\n%.70s\n%s", setting, fault, board.text + at,
             original + at, trial->told);
}

/* Frees the trial. */
static void assert_clean(struct trial *trial)
{
    assert_truthful(trial);
    if (strcmp(board.text, original) != 0)
        fail_on_text(trial, "the text has changed");
    trial_free(trial);
}

/* All of the user's text is there, and anything more has been told of. Frees the trial. */
static void assert_unharmed(struct trial *trial)
{
    const char *wanted = original;
    for (const char *at = board.text; *at != '\0'; at++)
        wanted += *at == *wanted;
    if (*wanted != '\0')
        fail_on_text(trial, "text was eaten");
    if (strcmp(board.text, original) != 0 && strstr(trial->told, "remain") == NULL &&
        strstr(trial->told, "now reads") == NULL)
        fail_on_text(trial, "text was left without a word");
    assert_truthful(trial);
    trial_free(trial);
}

static void assert_every_kind(const struct trial *trial, size_t samples)
{
    for (enum wl_workload kind = WL_WORKLOAD_LINE_END; wl_workload_edits(kind); kind++)
        if (count_of(trial, kind) != samples)
            fail_msg("%s: %zu samples of %s\n%s", setting, count_of(trial, kind),
                     wl_workload_name(kind), trial->told);
}

TEST(every_kind_has_the_boards_own_times_and_bytes)
{
    static const struct text_habits builds[] = {
        {.byte_ns = BYTE_NS},
        {.seed = 1, .frame_ns = WL_S / 30},
        {.seed = 2, .repaints = true},
        {.seed = 3, .synchronized = true},
        {.seed = 4, .indents = true},
        {.seed = 5, .starts_at_end = true},
        {.seed = 6, .think_ns = 300 * WL_MS},
    };
    for (size_t i = 0; i < WL_COUNT(builds); i++) {
        struct trial *trial = open_text(builds[i], 150);
        measure(trial, WL_WORKLOAD_EDIT, 12);
        assert_every_kind(trial, 12);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 12 * WL_EDIT_KINDS);
        assert_clean(trial);
    }
}

TEST(the_cursor_ends_on_the_line_where_it_was_found)
{
    for (uint64_t samples = 1; samples < 9; samples++) {
        struct trial *trial = open_text((struct text_habits){0}, 150);
        /* A blank first line, which looks like every other. */
        memmove(original + 1, original, strlen(original) + 1);
        original[0] = '\n';
        text_board_start(&board, board.habits, original, trial->now_ns);
        measure(trial, WL_WORKLOAD_EDIT, samples);
        assert_int_equal(board.cursor, 0);
        assert_clean(trial);
    }
}

TEST(each_kind_runs_alone)
{
    for (enum wl_workload kind = WL_WORKLOAD_LINE_END; wl_workload_edits(kind); kind++) {
        struct trial *trial = open_text((struct text_habits){.seed = kind}, 150);
        measure(trial, kind, 25);
        assert_int_equal(count_of(trial, kind), 25);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 25);
        assert_clean(trial);
    }
}

TEST(a_status_clock_changes_no_figure)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct trial *trial =
            open_text((struct text_habits){.seed = seed,
                                           .byte_ns = seed % 4 < 2 ? BYTE_NS : 0,
                                           .clock_ns = seed % 2 == 0 ? WL_S : 250 * WL_MS},
                      150);
        measure(trial, WL_WORKLOAD_EDIT, 10);
        assert_every_kind(trial, 10);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK] + trial->outcomes[WL_OUTCOME_OVERLAPPED],
                         80);
        assert_in_range(trial->outcomes[WL_OUTCOME_OK], 40, 80);
        assert_clean(trial);
    }
}

static uint64_t seeds(uint64_t usual)
{
    const char *more = getenv("WIRELAG_TEST_SEEDS");
    const uint64_t count = more != NULL ? strtoull(more, NULL, 10) : 0;
    return count > 0 ? count : usual;
}

TEST(dropped_keys_are_counted_and_eat_no_text)
{
    size_t dropped = 0;
    size_t lost = 0;
    for (uint64_t seed = 0; seed < seeds(24); seed++) {
        struct trial *trial =
            open_text((struct text_habits){.seed = seed,
                                           .drop_keys_percent = seed % 3 == 0 ? 15 : 4,
                                           .indents = seed % 2 == 0},
                      100);
        measure(trial, WL_WORKLOAD_EDIT, 5);
        for (size_t i = 0; i < trial->count; i++)
            dropped += text_board_key(&board, trial->samples[i].sent_ns)->dropped;
        lost += trial->outcomes[WL_OUTCOME_LOST];
        assert_unharmed(trial);
    }
    assert_in_range(lost, seeds(24), dropped);
    assert_in_range(lost, dropped * 9 / 10, dropped);
}

TEST(dropped_bytes_eat_no_text)
{
    /* With 241, the rest of an arrow key lands in a line that is already as wide as the screen. */
    for (uint64_t seed = 210; seed < 210 + seeds(40); seed++) {
        struct trial *trial =
            open_text((struct text_habits){.seed = seed,
                                           .drop_bytes_percent = 1 + (unsigned)seed % 3,
                                           .indents = seed % 2 == 0},
                      100);
        measure(trial, WL_WORKLOAD_EDIT + seed % (WL_EDIT_KINDS + 1), 8);
        assert_unharmed(trial);
    }
}

TEST(a_late_answer_is_not_taken_for_the_next_keys)
{
    const unsigned stride = seeds(0) > 0 ? 1 : 11;
    for (unsigned late = 3; late < 260; late += stride) {
        struct trial *trial =
            open_text((struct text_habits){.seed = late,
                                           .late_write = late,
                                           .indents = late % 2 == 0,
                                           .late_ns = late % 3 == 0 ? 4500 * WL_MS : 2500 * WL_MS},
                      100);
        measure(trial, WL_WORKLOAD_EDIT, 3);
        assert_unharmed(trial);
    }
}

TEST(a_stop_or_a_pause_at_any_moment_leaves_the_text_as_it_was)
{
    for (uint64_t seed = 0; seed < seeds(40); seed++) {
        struct trial *trial = open_text((struct text_habits){.seed = seed, .indents = true}, 100);
        trial_start(trial, (struct wl_block){.workload = WL_WORKLOAD_EDIT, .samples = 3});
        trial_run_for(trial, (int64_t)seed * 16 * WL_S / (int64_t)seeds(40));
        if (seed % 2 == 1) {
            trial_command(trial, (struct wl_probe_command){.kind = WL_COMMAND_PAUSE});
            trial_run_for(trial, 20 * WL_S);
            assert_int_equal(wl_probe_status(trial->probe).phase, WL_PHASE_PAUSED);
            /* Only the handshake's marker may wait there for the pause to end. */
            assert_in_range(strlen(board.text), strlen(original), strlen(original) + 3);
            trial_command(trial, (struct wl_probe_command){.kind = WL_COMMAND_RESUME});
            trial_run_for(trial, 60 * WL_S);
            assert_every_kind(trial, 3);
        }
        assert_in_range(trial_stop(trial), 0, 8 * WL_S);
        assert_clean(trial);
    }
}

TEST(a_short_file_skips_with_reasons_and_loses_no_key_at_its_ends)
{
    static const int lengths[] = {0, 1, 2, 6, 20, 25, 30, 45};
    for (size_t i = 0; i < 2 * WL_COUNT(lengths); i++) {
        const int lines = lengths[i / 2];
        struct trial *trial =
            open_text((struct text_habits){.seed = i, .starts_at_end = i % 2 == 1}, lines);
        measure(trial, WL_WORKLOAD_EDIT, 6);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK], trial->count);
        assert_int_equal(count_of(trial, WL_WORKLOAD_LINE_END), lines > 0 ? 6 : 0);
        for (enum wl_workload kind = WL_WORKLOAD_LINE_END; lines > 0 && wl_workload_edits(kind);
             kind++)
            if (count_of(trial, kind) < 6)
                assert_contains(strstr(trial->told, "skipped "), wl_workload_name(kind));
        if (lines <= 20)
            assert_contains(trial->told, "open a file of three screens or more");
        /* One line above a status bar is also what a prompt with a toolbar looks like. */
        if (lines <= 6)
            assert_int_equal(board.enters, 0);
        assert_clean(trial);
    }
}

TEST(a_kind_that_cannot_be_measured_at_all_fails_with_the_reason)
{
    struct trial *trial = open_text((struct text_habits){0}, 5);
    measure(trial, WL_WORKLOAD_SCROLL, 5);
    assert_true(wl_probe_status(trial->probe).gave_up);
    assert_contains(trial->told, "failed: skipped scroll: open a file of three screens");
    assert_clean(trial);
}

TEST(an_editor_that_was_open_already_is_asked_to_redraw_or_refused)
{
    struct trial *trial = open_text((struct text_habits){.was_open = true}, 300);
    measure(trial, WL_WORKLOAD_EDIT, 3);
    assert_contains(trial->told, "failed: the editor has not drawn its whole screen");
    assert_int_equal(trial->count, 0);
    assert_clean(trial);

    trial = open_text((struct text_habits){.was_open = true, .frame_ns = WL_S / 5}, 300);
    assert_int_equal(wl_keys_parse("<C-l>", &trial->profile.redraw, &(struct wl_error){0}), WL_OK);
    measure(trial, WL_WORKLOAD_EDIT, 3);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 3 * WL_EDIT_KINDS);
    assert_null(strstr(trial->told, "changed:"));
    assert_clean(trial);
}

TEST(a_board_that_dies_is_not_taken_for_a_short_file)
{
    for (int64_t seconds = 3; seconds < 17; seconds++) {
        struct trial *trial = open_text((struct text_habits){.seed = (uint64_t)seconds}, 100);
        trial_start(trial, (struct wl_block){.workload = WL_WORKLOAD_EDIT, .samples = 6});
        trial_run_for(trial, seconds * WL_S);
        trial->board_blocked = true;
        trial_finish(trial);
        assert_true(wl_probe_status(trial->probe).gave_up);
        assert_null(strstr(trial->told, "skipped"));
        trial_free(trial);
    }
}

TEST(a_broken_link_says_that_text_may_remain)
{
    struct trial *trial = open_text((struct text_habits){0}, 100);
    trial_start(trial, (struct wl_block){.workload = WL_WORKLOAD_LONG_LINE, .samples = 6});
    trial_run_to_sample(trial, 2);
    wl_probe_link_down(trial->probe, trial->now_ns);
    assert_string_not_equal(board.text, original);
    assert_unharmed(trial);
}

TEST(an_endless_block_ends_once_the_text_has_gone)
{
    struct trial *trial = open_text((struct text_habits){0}, 100);
    trial_start(trial, (struct wl_block){.workload = WL_WORKLOAD_SCROLL});
    trial_run_to_sample(trial, 12);
    board.text[100] = '\0';
    board.cursor = board.top = 0;
    trial_finish(trial);
    assert_contains(trial->told, "changed: the screen is not as it was");
    trial_free(trial);
}

static struct trial *try_action(struct text_habits habits, const char *keys, const char *undo)
{
    struct trial *trial = open_text(habits, 100);
    struct wl_action *action = &trial->profile.actions[trial->profile.action_count++];
    enum wl_workload workload = WL_WORKLOAD_COUNT;
    struct wl_error err;
    wl_text_copy(action->name, sizeof action->name, "own");
    require(wl_workload_add("own", &workload) &&
            wl_keys_parse("<Down><End>", &action->setup, &err) == WL_OK &&
            wl_keys_parse(keys, &action->keys, &err) == WL_OK &&
            wl_keys_parse(undo, &action->undo, &err) == WL_OK);
    measure(trial, workload, 10);
    assert_int_equal(count_of(trial, workload), trial->count);
    return trial;
}

TEST(an_action_is_timed_and_undone)
{
    static const char *const pairs[][2] = {
        {"<CR>", "<Del>"}, {"<PageDown>", "<PageUp>"}, {"x<Wait 100ms>y", "<Del><Del>"}};
    for (size_t i = 0; i < 2 * WL_COUNT(pairs); i++) {
        struct trial *trial =
            try_action((struct text_habits){.seed = i, .think_ns = i % 2 == 0 ? 0 : 250 * WL_MS},
                       pairs[i / 2][0], pairs[i / 2][1]);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 10);
        assert_clean(trial);
    }
}

TEST(an_action_with_a_bad_undo_or_no_effect_ends_at_once_and_says_so)
{
    struct trial *trial = try_action((struct text_habits){0}, "xy", "<Del>");
    assert_contains(trial->told, "the undo of [action.own] does not put the text back: row 2 read");
    assert_int_equal(strlen(board.text), strlen(original) + 1);
    assert_unharmed(trial);
    trial = try_action((struct text_habits){0}, "<Right>", "<Del>");
    assert_contains(trial->told, "change nothing on the screen");
    assert_int_equal(trial->count, 0);
    assert_clean(trial);
}

TEST(an_action_undoes_only_what_took_effect)
{
    for (uint64_t seed = 0; seed < seeds(20); seed++) {
        assert_unharmed(
            try_action((struct text_habits){.seed = seed, .drop_keys_percent = 8}, "x", "<Del>"));
        assert_unharmed(try_action((struct text_habits){.seed = seed,
                                                        .late_write = 8 + (unsigned)seed,
                                                        .late_ns = 2500 * WL_MS},
                                   "x", "<Del>"));
    }
}

/* Plays arrows, pages and letters at random, from `least_ns` to `most_ns` apart. */
static struct trial *play(struct text_habits habits, int64_t least_ns, int64_t most_ns)
{
    static const char *const keys[] = {"a", "b", "\r", "\033\377B", "\033[6~", "\033[5~", "\001"};
    static struct wl_cue cues[100];
    struct wl_rng rng = {habits.seed};
    struct trial *trial = open_text(habits, 300);
    for (size_t i = 0; i < WL_COUNT(cues); i++) {
        const char *key = keys[i > 0 ? wl_rng_below(&rng, WL_COUNT(keys)) : 0];
        cues[i] =
            (struct wl_cue){least_ns + (int64_t)wl_rng_below(&rng, (uint64_t)(most_ns - least_ns)),
                            .keys_len = (uint16_t)strlen(key), .keys = (const uint8_t *)key};
    }
    cues[1].interval_ns = WL_S; /* so that one response is seen whole */
    trial_start(trial, (struct wl_block){.workload = WL_WORKLOAD_KEYS,
                                         .samples = WL_COUNT(cues),
                                         .cues = cues,
                                         .cue_count = WL_COUNT(cues)});
    trial_finish(trial);
    assert_int_equal(trial->count, WL_COUNT(cues));
    for (size_t i = 1; i < trial->count; i++)
        assert_int_equal(trial->samples[i].sent_ns - trial->samples[i - 1].sent_ns,
                         cues[i].interval_ns);
    assert_truthful(trial);
    return trial;
}

TEST(own_keys_keep_their_timing_and_those_that_do_nothing_are_unknown)
{
    struct trial *trial = play((struct text_habits){.byte_ns = BYTE_NS}, 400 * WL_MS, WL_S);
    /* The key after one of those may have got its late answer. */
    for (size_t i = 0; i < trial->count; i++) {
        const bool answered = text_board_key(&board, trial->samples[i].sent_ns)->bytes > 0;
        if (i > 0 && trial->samples[i - 1].sample.outcome == WL_OUTCOME_OK)
            assert_string_equal(trial->samples[i].reason, answered ? "" : "no-effect");
    }
    assert_in_range(trial->outcomes[WL_OUTCOME_OK], 50, 90);
    trial_free(trial);
}

TEST(a_first_paint_is_no_background_to_the_repaints_of_keys_as_found)
{
    struct trial *trial = open_text((struct text_habits){.repaints = true}, 300);
    const struct wl_cue down = {WL_S, .keys_len = 1, .keys = (const uint8_t *)"j"};
    const struct wl_cue cues[] = {down, down, down, down, down};
    trial_start(trial, (struct wl_block){.workload = WL_WORKLOAD_KEYS,
                                         .samples = WL_COUNT(cues),
                                         .cues = cues,
                                         .cue_count = WL_COUNT(cues),
                                         .as_found = true});
    trial_finish(trial);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], WL_COUNT(cues));
    assert_clean(trial);
}

TEST(own_keys_that_overlap_get_no_wrong_figure)
{
    for (uint64_t seed = 0; seed < seeds(12); seed++) {
        struct trial *trial =
            play((struct text_habits){.seed = seed,
                                      .byte_ns = BYTE_NS,
                                      .think_ns = (int64_t)(seed % 6) * 70 * WL_MS,
                                      .frame_ns = seed % 2 == 0 ? 0 : WL_S / 30},
                 5 * WL_MS, 400 * WL_MS);
        assert_in_range(trial->outcomes[WL_OUTCOME_OK], seed % 6 == 0 ? 25 : 0, 90);
        trial_free(trial);
    }
}

TEST(a_command_that_the_user_left_on_vis_last_line_gets_no_escape)
{
    struct trial *trial = open_text((struct text_habits){0}, 60);
    require(wl_profile_load("vi", &trial->profile, &(struct wl_error){0}) == WL_OK);
    trial_type(trial, 2);
    trial_command(trial, (struct wl_probe_command){.kind = WL_COMMAND_PASSTHROUGH});
    trial_run_for(trial, WL_S);
    text_board_print(&board, "\033[24;1H\033[K:1d", trial->now_ns);
    trial_run_for(trial, WL_S);
    const size_t keys = board.key_count;
    trial_type(trial, 2);
    assert_contains(trial->told, "a command stands on the editor's : line");
    assert_int_equal(board.key_count, keys);
    trial_free(trial);
}

TEST(a_first_screen_that_takes_many_seconds_is_waited_for)
{
    enum { SLOWDOWN_TO_1200_BAUD = 96 };
    struct trial *trial =
        open_text((struct text_habits){.byte_ns = BYTE_NS * SLOWDOWN_TO_1200_BAUD}, 60);
    trial_type(trial, 4);
    trial_stop(trial);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 4);
    assert_string_equal(board.text, original);
    assert_string_equal(trial->text, "unchanged");
    trial_free(trial);
}

TEST(keys_that_only_a_profile_knows_are_not_guessed)
{
    struct trial *trial = trial_new("auto", (struct fake_habits){0});
    const enum wl_workload workloads[] = {WL_WORKLOAD_MODES, WL_WORKLOAD_IGNORED};
    for (size_t i = 0; i < WL_COUNT(workloads); i++) {
        struct wl_error err;
        const struct wl_block block = {.workload = workloads[i]};
        assert_int_equal(wl_probe_check(&trial->config, &block, &err), WL_ERR_USAGE);
        assert_contains(err.text, "profile 'auto' has none");
    }
    trial_free(trial);
}

TEST(rows_behind_a_pause_in_the_first_screen_are_not_lost_as_log_lines)
{
    struct trial *trial = open_text((struct text_habits){.was_open = true}, 300);
    require(wl_keys_parse("<C-l>", &trial->profile.redraw, &(struct wl_error){0}) == WL_OK);
    text_board_print(&board, "\033[2J\033[1;5Hcall_0(b);\r\n", trial->now_ns);
    text_board_print(&board, "    call_1(c);call_1(b);\r\n    call_2(d);\r\n\033[24;1Hst\033[H",
                     trial->now_ns + 20 * WL_MS);
    measure(trial, WL_WORKLOAD_ENTER, 3);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 3);
    assert_clean(trial);
}

TEST(a_screen_that_is_joined_in_the_middle_of_a_row_is_not_believed)
{
    struct trial *trial = open_text((struct text_habits){.was_open = true}, 300);
    text_board_print(&board, "_9(b);", trial->now_ns);
    for (int row = 11; row <= TEXT_BOARD_ROWS; row++)
        text_board_print(&board, wl_phrase("\033[%d;1H    call();\033[H", row).text, trial->now_ns);
    trial_type(trial, 3);
    trial_stop(trial);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 3);
    assert_string_equal(trial->text, "not seen");
    assert_string_equal(board.text, original);
    trial_free(trial);
}

TEST(a_key_whose_quiet_window_an_outage_cuts_short_is_not_unsettled)
{
    struct trial *trial = open_text((struct text_habits){0}, 60);
    trial_start(trial, (struct wl_block){0});
    trial_run_to_sample(trial, 3);
    for (const size_t keys = board.key_count; board.key_count == keys;)
        trial_run_for(trial, WL_MS);
    trial_run_for(trial, 20 * WL_MS);
    wl_probe_link_down(trial->probe, trial->now_ns);
    trial_run_for(trial, WL_S);
    assert_int_equal(trial->count, 4);
    assert_string_equal(trial->samples[3].reason, "interrupted");
    trial_free(trial);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_has_the_boards_own_times_and_bytes),
        cmocka_unit_test(the_cursor_ends_on_the_line_where_it_was_found),
        cmocka_unit_test(each_kind_runs_alone),
        cmocka_unit_test(a_key_whose_quiet_window_an_outage_cuts_short_is_not_unsettled),
        cmocka_unit_test(a_screen_that_is_joined_in_the_middle_of_a_row_is_not_believed),
        cmocka_unit_test(rows_behind_a_pause_in_the_first_screen_are_not_lost_as_log_lines),
        cmocka_unit_test(a_first_screen_that_takes_many_seconds_is_waited_for),
        cmocka_unit_test(keys_that_only_a_profile_knows_are_not_guessed),
        cmocka_unit_test(a_command_that_the_user_left_on_vis_last_line_gets_no_escape),
        cmocka_unit_test(a_status_clock_changes_no_figure),
        cmocka_unit_test(dropped_keys_are_counted_and_eat_no_text),
        cmocka_unit_test(dropped_bytes_eat_no_text),
        cmocka_unit_test(a_late_answer_is_not_taken_for_the_next_keys),
        cmocka_unit_test(a_stop_or_a_pause_at_any_moment_leaves_the_text_as_it_was),
        cmocka_unit_test(a_short_file_skips_with_reasons_and_loses_no_key_at_its_ends),
        cmocka_unit_test(a_kind_that_cannot_be_measured_at_all_fails_with_the_reason),
        cmocka_unit_test(an_editor_that_was_open_already_is_asked_to_redraw_or_refused),
        cmocka_unit_test(a_board_that_dies_is_not_taken_for_a_short_file),
        cmocka_unit_test(a_broken_link_says_that_text_may_remain),
        cmocka_unit_test(an_endless_block_ends_once_the_text_has_gone),
        cmocka_unit_test(an_action_is_timed_and_undone),
        cmocka_unit_test(an_action_with_a_bad_undo_or_no_effect_ends_at_once_and_says_so),
        cmocka_unit_test(an_action_undoes_only_what_took_effect),
        cmocka_unit_test(own_keys_keep_their_timing_and_those_that_do_nothing_are_unknown),
        cmocka_unit_test(a_first_paint_is_no_background_to_the_repaints_of_keys_as_found),
        cmocka_unit_test(own_keys_that_overlap_get_no_wrong_figure),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
