/* An editor that a profile starts from the board's shell. */
#include "support/unit.h"

#include "support/text_board.h"
#include "trial.h"
#include "wirelag/base/text.h"

#define TEXT "first line\nsecond line\nthird line\n"

static struct {
    struct text_board board;
    bool is_shell;
    char line[128];
    char commands[256]; /* that have been run, each with a semicolon */
} rig;

static void boot(const char *prompt, int64_t now_ns)
{
    rig.is_shell = true;
    rig.line[0] = '\0';
    text_board_print(&rig.board, "\r\nNuttShell (NSH)\r\n", now_ns);
    text_board_print(&rig.board, prompt, now_ns);
}

static void run_command(int64_t now_ns)
{
    wl_text_append(rig.commands, sizeof rig.commands, "%s;", rig.line);
    rig.is_shell = strcmp(rig.line, "vi notes") != 0;
    rig.line[0] = '\0';
    if (rig.is_shell)
        text_board_print(&rig.board, "\r\nnot found\r\nnsh> ", now_ns);
    else
        text_board_restart(&rig.board, TEXT, now_ns + 1500 * WL_MS);
}

static void write_line(void *context, const uint8_t *bytes, size_t len, int64_t now_ns)
{
    (void)context;
    if (!rig.is_shell) {
        text_board_write(&rig.board, bytes, len, now_ns);
        return;
    }
    for (size_t i = 0; i < len; i++) {
        const char typed[] = {(char)bytes[i], '\0'};
        if (bytes[i] == '\r') {
            run_command(now_ns);
        } else if (bytes[i] == 0x7f && rig.line[0] != '\0') {
            rig.line[strlen(rig.line) - 1] = '\0';
            text_board_print(&rig.board, "\b \b", now_ns);
        } else if (bytes[i] >= ' ' && bytes[i] < 0x7f) {
            wl_text_append(rig.line, sizeof rig.line, "%s", typed);
            text_board_print(&rig.board, typed, now_ns);
        }
    }
}

static struct trial *start(const char *keys, const char *prompt)
{
    struct trial *trial = trial_new("auto", (struct fake_habits){.byte_ns = BYTE_NS});
    const struct text_habits habits = {
        .byte_ns = BYTE_NS, .think_ns = 2 * WL_MS, .was_open = prompt != NULL};
    wl_text_copy(trial->profile.start_at, sizeof trial->profile.start_at, "nsh>");
    require(wl_keys_parse(keys, &trial->profile.start, &(struct wl_error){0}) == WL_OK);
    text_board_start(&rig.board, habits, TEXT, trial->now_ns);
    rig.board.wire_ns = prompt != NULL ? trial->now_ns : rig.board.wire_ns;
    rig.is_shell = prompt != NULL;
    rig.line[0] = rig.commands[0] = '\0';
    if (prompt != NULL && prompt[0] != '\0')
        boot(prompt, trial->now_ns);
    trial->other =
        (struct trial_board){&rig.board, write_line, text_board_read, text_board_next_ns};
    trial_start(trial, (struct wl_block){.workload = WL_WORKLOAD_TYPING, .samples = 20});
    return trial;
}

static void finish(struct trial *trial, const char *commands, size_t least_timed)
{
    trial_finish(trial);
    trial_stop(trial);
    assert_string_equal(rig.commands, commands);
    assert_string_equal(rig.board.text, TEXT);
    assert_int_equal(wl_probe_status(trial->probe).gave_up, least_timed == 0);
    assert_in_range(trial->outcomes[WL_OUTCOME_OK], least_timed, least_timed > 0 ? 20 : 0);
    trial_free(trial);
}

TEST(the_editor_is_started_at_the_prompt_and_again_after_a_reset)
{
    struct trial *trial = start("vi notes<CR>", "nsh> ");
    trial_run_to_sample(trial, 8);
    trial_run_for(trial, 5 * WL_MS);
    boot("nsh> ", trial->now_ns);
    finish(trial, "vi notes;vi notes;", 19);
}

TEST(an_editor_that_is_open_gets_no_start_keys)
{
    finish(start("vi notes<CR>", NULL), "", 20);
}

TEST(another_prompt_gets_no_enter_and_is_not_measured)
{
    finish(start("vi notes<CR>", "login: "), "", 0);
}

TEST(a_prompt_that_was_never_seen_is_waited_for)
{
    struct trial *trial = start("vi notes<CR>", "");
    trial_run_for(trial, 10 * WL_S);
    assert_non_null(strstr(trial->told, "reset it now"));
    boot("nsh> ", trial->now_ns);
    finish(trial, "vi notes;", 20);
}

TEST(keys_that_start_no_editor_are_tried_twice)
{
    finish(start("ed<CR>", "nsh> "), "ed;ed;", 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_editor_is_started_at_the_prompt_and_again_after_a_reset),
        cmocka_unit_test(an_editor_that_is_open_gets_no_start_keys),
        cmocka_unit_test(another_prompt_gets_no_enter_and_is_not_measured),
        cmocka_unit_test(a_prompt_that_was_never_seen_is_waited_for),
        cmocka_unit_test(keys_that_start_no_editor_are_tried_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
