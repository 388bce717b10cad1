/* demo and live, used as a person would. */
#include "served_board.h"
#include "tmux.h"

IN_TMUX(the_demo_compares_two_caps_and_quits_unasked)
{
    tmux_launch("wirelag demo");
    tmux_wait_for_keys(3);
    tmux_wait_for("SIMULATED");
    tmux_wait_for("SETTLE  p50");
    tmux_keys("+ +");
    tmux_wait_for("outline fps=30");
    tmux_wait_for("▸fps=120");
    tmux_wait_for("╰ complete");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    tmux_wait_for_printed("fps=120, typing:");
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
    tmux_keys("q");
    tmux_wait_for("Quit with 12 unsaved samples?");
    tmux_keys("s no/such/folder.csv Enter");
    tmux_wait_for("No such file");
    tmux_keys("taken.csv Enter");
    tmux_wait_for("Overwrite it?");
    assert_file_contains("taken.csv", "precious");
    tmux_keys("y");
    assert_int_equal(tmux_exit_status(), 0);

    struct result replayed =
        run_shell("wirelag replay taken.csv | grep -E '^  (rtt|settle) |typing:'");
    assert_contains(replayed.out, "before, typing: 6 keys");
    assert_contains(replayed.out, "by hand, typing: 6 keys");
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
    tmux_keys("C-] 1 w 2");
    tmux_wait_for("INSERT  erase");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    assert_file_contains("vi.csv", ",erase,");
}

/* The command runs until the test lets it end, and fails for the value 3. */
#define FLASHING_PROFILE                                                                       \
    "[profile]\n[knob.fifo]\nvalues = 1 2 3\n"                                                 \
    "run = echo flashed $WIRELAG_VALUE >>flashes && until test -e go; do sleep 0.05; done && " \
    "echo no room && test $WIRELAG_VALUE != 3\n"

IN_TMUX(keys_during_a_slow_knob_wait_or_are_refused)
{
    write_file(scratch_path("board.ini"), FLASHING_PROFILE, strlen(FLASHING_PROFILE));
    const struct served_board board = board_serve("");
    tmux_launch("wirelag live --port %s --profile ./board.ini --output knob.csv", board.pty);
    tmux_wait_for_keys(1);
    tmux_keys("v 1 i");
    assert_true(wait_for_text(scratch_path("flashes"), "flashed 1"));
    tmux_wait_for("cannot be typed on");
    tmux_keys("Space");
    tmux_wait_for("A knob is being set");
    tmux_keys("+");
    tmux_wait_for("Setting fifo=2.");
    tmux_keys("-");
    tmux_wait_for("Setting fifo=1.");
    write_file(scratch_path("go"), "", 0);
    wait_for_rows("knob.csv", ",fifo=1,typing,", 1);
    assert_int_equal(count_rows("flashes", "flashed"), 1);

    tmux_keys("v 3");
    tmux_wait_for("fifo=3 failed: its command ended with status 1: no room");
    tmux_wait_for("INSERT  typing  fifo=1");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    board_stop(&board);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        tmux_test(the_demo_compares_two_caps_and_quits_unasked),
        tmux_test(a_session_is_marked_cleared_saved_and_replayed_whole),
        tmux_test(a_real_editor_is_measured_and_typed_on),
        tmux_test(keys_during_a_slow_knob_wait_or_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
