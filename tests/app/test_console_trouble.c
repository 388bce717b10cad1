/* live, when a knob is slow or fails, the board goes away, or the disk is full. */
#include "served_board.h"
#include "tmux.h"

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
    tmux_wait_for("The board is being changed");
    tmux_keys("q");
    tmux_wait_for("The board is being flashed");
    tmux_keys("+");
    tmux_wait_for("Flashing fifo=2");
    tmux_keys("-");
    tmux_wait_for("Flashing fifo=1");
    write_file(scratch_path("go"), "", 0);
    wait_for_rows("knob.csv", ",fifo=1,typing,", 1);
    assert_int_equal(count_rows("flashes", "flashed"), 1);

    tmux_keys("v 3");
    tmux_wait_for("fifo=3 failed: its command ended with status 1: no room");
    tmux_wait_for("INSERT  typing");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    board_stop(&board);
}

IN_TMUX(an_outage_and_a_full_disk_lose_no_sample)
{
    struct served_board board = board_serve("--link board");
    tmux_launch("wirelag live --port ./board --output /dev/full --force --timeout 20s");
    tmux_wait_for_keys(2);
    tmux_wait_for("NOT SAVING");
    board_stop(&board);
    tmux_wait_for("LINK DOWN");
    tmux_wait_for("Waiting for the board to come back");
    board = board_serve("--link board");
    tmux_wait_for("INSERT");
    tmux_keys("s C-u elsewhere.csv Enter");
    tmux_wait_for("REC");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    tmux_wait_for_printed("The link went down 1 time");
    assert_int_equal(count_rows("elsewhere.csv", "sample,1,"), 1);
    assert_int_equal(count_rows("elsewhere.csv", ",lost,"), 0);
    board_stop(&board);
}

IN_TMUX(typed_knobs_are_set_again_after_new_firmware)
{
    static const char profile[] =
        "[profile]\nextends = modal\n[knob.build]\nvalues = a b\nrun = true\n"
        "[knob.fps]\nvalues = 30 60\nsend = <Esc>:cap {}<CR>\n";
    write_file(scratch_path("two.ini"), profile, strlen(profile));
    const struct served_board board = board_serve("");
    tmux_launch("wirelag live --port %s --profile ./two.ini --output two.csv", board.pty);
    tmux_wait_for_keys(1);
    tmux_keys("k 2 v 2");
    wait_for_rows("two.csv", ",fps=60,typing,", 1);
    tmux_keys("k 1 v 1");
    wait_for_rows("two.csv", ",build=a fps=60,typing,", 1);
    assert_int_equal(count_rows("two.csv", ",knob,fps=60"), 2);
    assert_int_equal(count_rows("two.csv", ",build=a,typing,"), 0);
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    board_stop(&board);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        tmux_test(keys_during_a_slow_knob_wait_or_are_refused),
        tmux_test(an_outage_and_a_full_disk_lose_no_sample),
        tmux_test(typed_knobs_are_set_again_after_new_firmware),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
