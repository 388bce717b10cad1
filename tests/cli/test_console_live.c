/* demo and live, used as a person would. */
#include "tmux.h"

IN_TMUX(the_demo_compares_two_caps_and_quits_unasked)
{
    tmux_launch("wirelag demo");
    const char *screen = tmux_wait_for_keys(3);
    assert_contains(screen, "SIMULATED");
    assert_contains(screen, "SETTLE  p50");
    tmux_keys("+ +");
    tmux_wait_for("outline fps=30");
    tmux_wait_for("▸fps=120");
    tmux_wait_for("╰ complete");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    assert_contains(tmux("capture-pane -p -S -200"), "fps=120, typing:");
}

IN_TMUX(a_session_is_marked_cleared_saved_and_replayed_whole)
{
    write_file(scratch_path("taken.csv"), "precious", 8);
    tmux_launch("wirelag live --sim --sim-set profiler=off --samples 6 --warmup 0 --label before");
    tmux_wait_for("DONE");
    tmux_keys("c");
    assert_contains(tmux_wait_for("Cleared."), "╭ 0 keys");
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

    char *live = strdup(tmux("capture-pane -p -J -S -200"));
    struct result replayed =
        run_shell("wirelag replay taken.csv | grep -E '^  (rtt|settle) |typing:'");
    assert_contains(replayed.out, "before, typing: 6 keys");
    assert_contains(replayed.out, "by hand, typing: 6 keys");
    char *rest = NULL;
    for (char *line = strtok_r(replayed.out, "\n", &rest); line != NULL;
         line = strtok_r(NULL, "\n", &rest))
        assert_contains(live, line);
    result_free(&replayed);
    free(live);
}

IN_TMUX(a_real_editor_is_measured_and_typed_on)
{
    tmux_launch("wirelag live --exec 'busybox vi' --baud 115200 --profile vi --output vi.csv");
    assert_contains(tmux_wait_for_keys(3), "REC");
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        tmux_test(the_demo_compares_two_caps_and_quits_unasked),
        tmux_test(a_session_is_marked_cleared_saved_and_replayed_whole),
        tmux_test(a_real_editor_is_measured_and_typed_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
