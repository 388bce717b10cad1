/* demo and live, used as a person would. */
#include "tmux.h"

#include <stdio.h>

IN_TMUX(the_demo_compares_two_caps_and_quits_unasked)
{
    tmux_launch("wirelag demo");
    tmux_wait_for_keys(3);
    tmux_wait_for("SIMULATED");
    tmux_wait_for("SETTLE  p50");
    tmux_keys("+ +");
    tmux_wait_for("outline: fps=30");
    tmux_wait_for("▸fps=120");
    tmux_wait_for("╰ complete");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    tmux_wait_for_printed("fps=120  typing");
}

IN_TMUX(a_session_is_marked_cleared_saved_and_replayed_whole)
{
    write_file(scratch_path("taken.csv"), "precious", 8);
    tmux_launch("wirelag live --sim --sim-set profiler=off --samples 6 --warmup 0 --label before");
    tmux_wait_for("DONE");
    tmux_keys("c");
    tmux_wait_for("Cleared.");
    tmux_wait_for("╭ 0 keys");
    tmux_keys("m 'by hand' Enter");
    tmux_wait_for_keys(6);
    tmux_keys("s no/such/folder.csv Enter");
    tmux_wait_for("No such file");
    tmux_keys("taken.csv Enter");
    tmux_wait_for("Overwrite it?");
    assert_file_contains("taken.csv", "precious");
    tmux_keys("y");
    tmux_wait_for("REC");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);

    struct result replayed =
        run_shell("wirelag replay taken.csv | grep -E '^  (before|by hand) +typing'");
    assert_contains(replayed.out, "before   typing       6");
    assert_contains(replayed.out, "by hand  typing       6");
    char *rest = NULL;
    for (char *line = strtok_r(replayed.out, "\n", &rest); line != NULL;
         line = strtok_r(NULL, "\n", &rest))
        tmux_wait_for_printed(line);
    result_free(&replayed);
}

IN_TMUX(a_real_editor_is_measured_and_typed_on)
{
    tmux_launch("wirelag live --exec 'busybox vi' --baud 115200 --profile vi --output vi.csv");
    tmux_wait_for_keys(3);
    tmux_wait_for("REC");
    tmux_keys("i");
    tmux_wait_for("PASSTHROUGH");
    tmux_keys("'QUITE ?q'");
    tmux_wait_for("QUITE ?q");
    tmux_keys("C-] 1 w 4");
    tmux_wait_for("INSERT  erase");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    assert_file_contains("vi.csv", ",erase,");
}

IN_TMUX(own_typing_is_timed_saved_with_a_word_and_played_again)
{
    static const char *const keys[] = {"Z", "Enter", "Y", "Up", "X", "Escape", ":w", "Enter"};
    write_file(scratch_path("own.txt"), "one\ntwo\n", 8);
    tmux_launch(
        "wirelag live --exec 'vim.tiny -i NONE -n own.txt' --profile vim --samples 1 --warmup 0");
    tmux_wait_for("DONE");
    tmux_keys("i");
    tmux_wait_for("PASSTHROUGH");
    for (size_t i = 0; i < WL_COUNT(keys); i++) {
        char number[8];
        snprintf(number, sizeof number, "#%zu ", i + 2);
        tmux_keys(keys[i]);
        tmux_wait_for(number);
    }
    tmux_wait_for("PASSTHROUGH  keys");
    tmux_keys("C-] s Tab own.csv Enter");
    tmux_wait_for("it holds every key that was typed");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    assert_file_contains("own.txt", "ZX\nYone\ntwo\n");
    assert_file_contains("own.csv", ",keys,<Up>,");

    struct result result = run_shell(
        "printf 'one\\ntwo\\n' >again.txt && wirelag run --exec 'vim.tiny -i NONE -n again.txt' "
        "--profile vim --keys own.csv && cmp own.txt again.txt");
    assert_contains(result.out, "keys: 8 keys");
    assert_int_equal(result.status, 0);
    result_free(&result);
}

IN_TMUX(a_pause_outlasts_typing_on_the_board)
{
    tmux_launch("wirelag demo --sim-set profiler=off");
    tmux_wait_for_keys(1);
    tmux_keys("Space");
    tmux_wait_for("PAUSED");
    tmux_keys("i");
    tmux_wait_for("PASSTHROUGH");
    tmux_keys("C-]");
    tmux_wait_for("PAUSED");
    tmux_keys("1 Space");
    tmux_wait_for("INSERT  typing");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        tmux_test(the_demo_compares_two_caps_and_quits_unasked),
        tmux_test(a_session_is_marked_cleared_saved_and_replayed_whole),
        tmux_test(a_real_editor_is_measured_and_typed_on),
        tmux_test(own_typing_is_timed_saved_with_a_word_and_played_again),
        tmux_test(a_pause_outlasts_typing_on_the_board),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
