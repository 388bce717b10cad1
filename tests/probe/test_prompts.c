/* Line editors with no modes and with habits that mislead, mostly with no profile given. */
#include <stdio.h>

#include "support/unit.h"
#include "trial.h"
#include "wirelag/base/phrase.h"

#define DELAY_NS (20 * WL_MS)

struct prompt {
    int64_t log_ns;    /* between log lines, for which it wipes its prompt */
    int64_t redraw_ns; /* from a log line to the new prompt */
    int64_t ask_ns;    /* between queries for the cursor's position */
    int64_t doze_ns;   /* of idleness, after which it loses the byte that wakes it */
    int64_t boot_ns;   /* it is deaf until then */
    bool suggests;     /* the longest text so far, in grey after the cursor */
    bool smears;       /* bytes that come back to back */
    bool echoes_twice;
    bool has_ruler;
    bool has_parity;    /* even, in the top bit */
    bool escape_types;  /* a '?', as emacs takes Escape and i for a Tab */
    bool places_cursor; /* after each letter, on a row that it has not drawn for us */
    bool recalls;       /* a command for Up, and an empty line for Down */
    const char *banner; /* printed first */

    struct trial *trial;
    char text[256];
    char history[256];
    int64_t last_key_ns;
    int64_t next_log_ns;
    int64_t free_ns; /* when what has been queued is out */
    size_t dropped_letters;
    size_t changed;
    size_t commands;
};

static void print(struct prompt *prompt, int64_t due_ns, const char *text)
{
    char bytes[200];
    wl_text_copy(bytes, sizeof bytes, text);
    for (char *byte = bytes; prompt->has_parity && *byte != '\0'; byte++)
        *byte = (char)(*byte | __builtin_parity((uint8_t)*byte) << 7);
    prompt->free_ns = wl_max_ns(prompt->free_ns, due_ns);
    fake_board_print(&prompt->trial->board, prompt->free_ns, bytes);
}

static void draw(struct prompt *prompt, const char *change, int64_t now_ns)
{
    const size_t len = strlen(prompt->text);
    char line[200] = "";
    if (len > strlen(prompt->history))
        wl_text_copy(prompt->history, sizeof prompt->history, prompt->text);
    wl_text_append(line, sizeof line, "\r> %s\033[90m%s\033[0m\033[K\r\033[%zuC", prompt->text,
                   strncmp(prompt->history, prompt->text, len) == 0 ? prompt->history + len : "",
                   2 + len);
    if (prompt->has_ruler)
        snprintf(line, sizeof line, "\033[1;70H%02zu\033[3G\n%.60s ", len, prompt->text);
    if (prompt->places_cursor)
        snprintf(line, sizeof line, "%s\033[5;%zuH", change, 9 + len);
    const bool plain = !prompt->suggests && !prompt->has_ruler && !prompt->places_cursor;
    print(prompt, now_ns + DELAY_NS, plain ? change : line);
    if (prompt->has_ruler)
        print(prompt, now_ns + DELAY_NS + 8 * WL_MS, "\033[D");
}

static void take_key(struct prompt *prompt, uint8_t byte, int64_t now_ns)
{
    const size_t len = strlen(prompt->text);
    const char letter[2] = {(char)(byte == 0x1b && prompt->escape_types ? '?' : byte)};
    const bool is_letter = letter[0] >= ' ' && letter[0] < 0x7f;
    const bool asleep = prompt->doze_ns > 0 && now_ns > prompt->last_key_ns + prompt->doze_ns;
    prompt->last_key_ns = now_ns;
    prompt->commands += byte == '\r' || byte == '\n';
    if (asleep || now_ns < prompt->trial->config.start_ns + prompt->boot_ns) {
        prompt->dropped_letters += is_letter;
    } else if (is_letter) {
        if (prompt->echoes_twice)
            fake_board_print(&prompt->trial->board, now_ns + 2 * WL_MS, letter);
        wl_text_append(prompt->text, sizeof prompt->text, "%s", letter);
        draw(prompt, letter, now_ns);
    } else if (byte == 0x7f && len > 0) {
        prompt->text[len - 1] = '\0';
        draw(prompt, "\b \b", now_ns);
    }
}

static void write_prompt(void *context, const uint8_t *bytes, size_t len, int64_t now_ns)
{
    struct prompt *prompt = context;
    if (prompt->ask_ns > 0 && bytes[len - 1] == 'R')
        return;
    if (prompt->recalls && bytes[0] == '\033') {
        if (bytes[len - 1] == 'A' || bytes[len - 1] == 'B')
            wl_text_copy(prompt->text, sizeof prompt->text, bytes[len - 1] == 'A' ? "rm x" : "");
        draw(prompt, wl_phrase("\r> %s\033[K", prompt->text).text, now_ns);
        return;
    }
    for (size_t i = 0; i < len; i++) {
        const uint8_t byte = prompt->smears && len > 3 && i >= 2 ? bytes[len - 1] : bytes[i];
        prompt->changed += byte != bytes[i];
        take_key(prompt, byte, now_ns);
    }
}

static size_t read_prompt(void *context, int64_t now_ns, uint8_t *bytes, size_t size)
{
    struct prompt *prompt = context;
    if (now_ns >= prompt->next_log_ns && prompt->ask_ns > 0) {
        print(prompt, now_ns, "\033[6n");
        prompt->next_log_ns += prompt->ask_ns;
    } else if (now_ns >= prompt->next_log_ns) {
        char text[200] = "";
        wl_text_append(text, sizeof text, "\033[%zuD\033[J\033[0m[%06d] <inf> sensor: ready\r\n",
                       2 + strlen(prompt->text), (int)(now_ns / WL_MS % 1000000));
        print(prompt, now_ns, text);
        snprintf(text, sizeof text, "\033[1;32m> \033[m%.100s", prompt->text);
        print(prompt, prompt->free_ns + prompt->redraw_ns, text);
        prompt->next_log_ns += prompt->log_ns;
    }
    return fake_board_read(&prompt->trial->board, now_ns, bytes, size);
}

static int64_t prompt_next_ns(void *context, int64_t until_ns)
{
    const struct prompt *prompt = context;
    (void)until_ns;
    return wl_min_ns(prompt->next_log_ns, fake_board_next_ns(&prompt->trial->board));
}

static struct trial *start(const char *profile, struct prompt *prompt)
{
    struct trial *trial =
        trial_new(profile, (struct fake_habits){.style = FAKE_LINES, .byte_ns = BYTE_NS});
    trial->other = (struct trial_board){prompt, write_prompt, read_prompt, prompt_next_ns};
    prompt->trial = trial;
    prompt->next_log_ns = prompt->log_ns > 0 ? trial->now_ns + prompt->log_ns / 2 : WL_NEVER;
    if (prompt->banner != NULL)
        print(prompt, trial->now_ns, prompt->banner);
    char text[200];
    snprintf(text, sizeof text, "> %.100s", prompt->text);
    print(prompt, trial->now_ns + prompt->boot_ns, text);
    return trial;
}

static void measure(struct trial *trial, enum wl_workload workload, uint64_t samples)
{
    trial_start(trial, (struct wl_block){.workload = workload, .samples = samples});
    trial_finish(trial);
    trial_stop(trial);
}

/* Every timed key has the board's own delay, and the prompt is empty again, with nothing run. */
static void assert_clean(struct trial *trial, const struct prompt *prompt)
{
    /* The prompt that follows a log line shows a key before its own echo does. */
    const int64_t least_ns = prompt->log_ns > 0 ? 0 : DELAY_NS;
    for (size_t i = 0; i < trial->count; i++)
        if (trial->samples[i].sample.outcome == WL_OUTCOME_OK)
            assert_in_range(trial->samples[i].sample.visible_ns, least_ns, DELAY_NS + 25 * WL_MS);
    assert_int_equal(prompt->commands, 0);
    if (prompt->text[0] != '\0' || strstr(trial->told, "reset:") != NULL ||
        strstr(trial->told, "changed:") != NULL || strstr(trial->told, "leftover:") != NULL)
        fail_msg("left '%s'\n%s", prompt->text, trial->told);
    trial_free(trial);
}

TEST(a_prompt_gets_no_escape_and_a_modal_editor_does)
{
    struct prompt prompt = {.escape_types = true};
    struct trial *trial = start("auto", &prompt);
    measure(trial, WL_WORKLOAD_TYPING, 20);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 20);
    assert_clean(trial, &prompt);

    trial = trial_new("auto", (struct fake_habits){.byte_ns = BYTE_NS, .text = "kept"});
    measure(trial, WL_WORKLOAD_TYPING, 20);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 20);
    assert_string_equal(trial->board.line, "kept");
    assert_false(trial->board.inserting);
    trial_free(trial);
}

TEST(a_prompt_that_comes_up_in_the_handshake_is_left_empty)
{
    for (int64_t boot_ns = 0; boot_ns < 4 * WL_S; boot_ns += 70 * WL_MS) {
        struct prompt prompt = {.boot_ns = boot_ns};
        struct trial *trial = start("auto", &prompt);
        measure(trial, WL_WORKLOAD_TYPING, 3);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 3);
        assert_clean(trial, &prompt);
    }
}

TEST(a_first_letter_drawn_before_the_cursor_is_known_is_erased_too)
{
    struct prompt prompt = {.places_cursor = true, .escape_types = true};
    struct trial *trial = start("auto", &prompt);
    measure(trial, WL_WORKLOAD_TYPING, 20);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 20);
    assert_clean(trial, &prompt);
}

TEST(a_command_that_up_recalls_above_a_status_bar_is_put_back)
{
    struct prompt prompt = {.recalls = true, .banner = "\033[2J\033[24H[0] bash\033[H"};
    struct trial *trial = start("auto", &prompt);
    measure(trial, WL_WORKLOAD_EDIT, 3);
    assert_contains(trial->told, "this may be a prompt");
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 3);
    assert_clean(trial, &prompt);
}

TEST(what_the_wrong_profile_leaves_is_named)
{
    struct prompt prompt = {.escape_types = true};
    struct trial *trial = start("modal", &prompt);
    measure(trial, WL_WORKLOAD_TYPING, 3);
    assert_contains(trial->told, "row 1 read \">\" and now reads \"> ?");
    assert_true(wl_probe_status(trial->probe).gave_up);
    trial_free(trial);
}

TEST(a_board_that_keeps_asking_for_the_cursor_cannot_hold_up_a_stop)
{
    struct prompt prompt = {.ask_ns = 700 * WL_MS};
    struct trial *trial = start("auto", &prompt);
    trial_type(trial, 3);
    prompt.next_log_ns = trial->now_ns + prompt.ask_ns;
    assert_in_range(trial_stop(trial), 0, 5 * WL_S);
    assert_clean(trial, &prompt);
}

TEST(a_prompt_that_pushes_the_marker_to_the_edge_ends_the_run)
{
    struct prompt prompt = {0};
    struct trial *trial = start("auto", &prompt);
    trial_start(trial, (struct wl_block){.samples = 10});
    while (trial->kinds[WL_EVENT_LINK] == 0 || strcmp(prompt.text, "whl") != 0)
        trial_run_for(trial, WL_MS);
    print(&prompt, trial->now_ns, "\r\033[K\033[73C> whl");
    trial_finish(trial);
    assert_contains(trial->told, "failed: there is no room left to type on this row");
    assert_string_equal(prompt.text, "");
    trial_free(trial);
}

TEST(a_prompt_that_is_redrawn_round_log_lines_has_not_restarted)
{
    static const char many_rows[] = "\033[24;1H";
    for (int round = 0; round < 60; round++) {
        struct prompt prompt = {.log_ns = (170 + 7 * round) * WL_MS,
                                .redraw_ns = round % 3 * 8 * WL_MS,
                                .banner = round % 2 == 0 ? many_rows : NULL};
        struct trial *trial = start("auto", &prompt);
        measure(trial, round % 5 == 0 ? WL_WORKLOAD_ERASE : WL_WORKLOAD_TYPING, 40);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK] + trial->outcomes[WL_OUTCOME_OVERLAPPED],
                         40);
        assert_in_range(trial->outcomes[WL_OUTCOME_OK], 20, 40);
        assert_in_range(trial->kinds[WL_EVENT_LOG], 10, 200);
        assert_clean(trial, &prompt);
    }
}

TEST(a_suggestion_is_not_typed_text)
{
    static const enum wl_workload workloads[] = {WL_WORKLOAD_TYPING, WL_WORKLOAD_ERASE,
                                                 WL_WORKLOAD_BURST, WL_WORKLOAD_LINE_END};
    for (size_t i = 0; i < 2 * WL_COUNT(workloads); i++) {
        struct prompt prompt = {.suggests = true};
        wl_text_copy(prompt.history, sizeof prompt.history, i % 2 == 0 ? "" : "whlbkenjmtfvy");
        struct trial *trial = start("auto", &prompt);
        measure(trial, workloads[i / 2], 24);
        /* No key was waited for in vain. */
        assert_in_range(trial->now_ns - trial->config.start_ns, 0, 9 * WL_S);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK] + trial->outcomes[WL_OUTCOME_MERGED], 24);
        /* In a burst each letter has its own frame, and so shows after the one before. */
        for (size_t k = 1; workloads[i / 2] == WL_WORKLOAD_BURST && k < trial->count; k++)
            assert_true(k % 6 == 0 || trial->samples[k].sample.visible_ns >
                                          trial->samples[k - 1].sample.visible_ns + WL_MS);
        assert_clean(trial, &prompt);
    }
}

/* As joe draws: the ruler, a line feed to come back, the text, and after a pause the rest. */
TEST(a_line_feed_in_a_drawing_starts_no_log_line)
{
    struct prompt prompt = {.has_ruler = true, .banner = "\033[2;1H"};
    struct trial *trial = start("auto", &prompt);
    measure(trial, WL_WORKLOAD_TYPING, 20);
    assert_int_equal(trial->outcomes[WL_OUTCOME_OK], 20);
    assert_int_equal(trial->kinds[WL_EVENT_LOG], 0);
    assert_clean(trial, &prompt);
}

TEST(corrupted_keys_are_wrong_and_are_erased)
{
    struct prompt prompt = {.smears = true};
    struct trial *trial = start("auto", &prompt);
    measure(trial, WL_WORKLOAD_BURST, 24);
    assert_int_equal(prompt.changed, 12);
    assert_int_equal(trial->outcomes[WL_OUTCOME_WRONG], 12);
    assert_int_equal(trial->outcomes[WL_OUTCOME_LOST], 0);
    assert_clean(trial, &prompt);
}

TEST(keys_that_a_dozing_board_drops_are_lost)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct prompt prompt = {.doze_ns = 200 * WL_MS};
        struct trial *trial = start("auto", &prompt);
        trial->config.seed = seed;
        trial->config.timeout_ns = 500 * WL_MS;
        trial->config.gap_ns = 115 * WL_MS;
        measure(trial, WL_WORKLOAD_TYPING, 40);
        assert_in_range(trial->outcomes[WL_OUTCOME_LOST], 1, prompt.dropped_letters);
        assert_int_equal(trial->outcomes[WL_OUTCOME_OK] + trial->outcomes[WL_OUTCOME_LOST], 40);
        assert_string_equal(prompt.text, "");
        trial_free(trial);
    }
}

TEST(double_echo_and_parity_are_named)
{
    struct prompt prompt = {.echoes_twice = true};
    struct trial *trial = start("auto", &prompt);
    trial_type(trial, 10);
    assert_contains(trial->told, "failed: double echo");
    assert_string_equal(prompt.text, "");
    trial_free(trial);

    prompt = (struct prompt){.has_parity = true};
    trial = start("auto", &prompt);
    trial_type(trial, 10);
    assert_contains(trial->told, "failed: parity");
    assert_contains(trial->told, "--framing 7E1");
    trial_free(trial);
}

TEST(the_stimulus_is_typed_as_given_or_the_run_says_why_not)
{
    for (int burst = 0; burst < 2; burst++) {
        struct prompt prompt = {0};
        struct trial *trial = start("auto", &prompt);
        struct wl_error err;
        char typed[16] = "";
        wl_keys_parse("hello", &trial->config.stimulus, &err);
        trial->config.warmup = 0;
        measure(trial, burst == 1 ? WL_WORKLOAD_BURST : WL_WORKLOAD_TYPING, 10);
        for (size_t i = 0; i < trial->count; i++)
            typed[i] = (char)trial->samples[i].byte;
        if (burst == 1)
            assert_contains(trial->told, "'l' of --stimulus was left out");
        else
            assert_string_equal(typed, "hellohello");
        assert_clean(trial, &prompt);
    }
}

TEST(raw_answers_queries_and_soon_says_that_nothing_answers)
{
    struct trial *trial =
        trial_new("raw", (struct fake_habits){.style = FAKE_LINES, .deaf_until_ns = WL_NEVER});
    fake_board_print(&trial->board, trial->now_ns, "\033[6n");
    trial_type(trial, 100);
    assert_int_equal(trial->board.keys[0].byte, 0x1b);
    assert_int_equal(trial->board.keys[5].byte, 'R');
    assert_contains(trial->told, "failed: silence: no key has been answered");
    assert_in_range(trial->now_ns - trial->config.start_ns, 5 * WL_S, 9 * WL_S);
    trial_free(trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prompt_gets_no_escape_and_a_modal_editor_does),
        cmocka_unit_test(a_prompt_that_comes_up_in_the_handshake_is_left_empty),
        cmocka_unit_test(a_first_letter_drawn_before_the_cursor_is_known_is_erased_too),
        cmocka_unit_test(a_command_that_up_recalls_above_a_status_bar_is_put_back),
        cmocka_unit_test(what_the_wrong_profile_leaves_is_named),
        cmocka_unit_test(a_board_that_keeps_asking_for_the_cursor_cannot_hold_up_a_stop),
        cmocka_unit_test(a_prompt_that_pushes_the_marker_to_the_edge_ends_the_run),
        cmocka_unit_test(a_prompt_that_is_redrawn_round_log_lines_has_not_restarted),
        cmocka_unit_test(a_suggestion_is_not_typed_text),
        cmocka_unit_test(a_line_feed_in_a_drawing_starts_no_log_line),
        cmocka_unit_test(corrupted_keys_are_wrong_and_are_erased),
        cmocka_unit_test(keys_that_a_dozing_board_drops_are_lost),
        cmocka_unit_test(double_echo_and_parity_are_named),
        cmocka_unit_test(the_stimulus_is_typed_as_given_or_the_run_says_why_not),
        cmocka_unit_test(raw_answers_queries_and_soon_says_that_nothing_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
