/* How demo and live start, and how they fail to. */
#include <unistd.h>

#include "served_board.h"
#include "support/fake_port.h"
#include "tmux.h"

IN_TMUX(a_silent_board_is_explained_and_fails_the_run)
{
    tmux_launch(
        "wirelag live --exec 'sh -c \"stty raw -echo; exec cat >/dev/null\"' --timeout 200ms");
    tmux_wait_for("No editor answered");
    tmux_wait_for("Space try again");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 3);
    assert_file_contains("stderr", "wirelag: ");
}

IN_TMUX(a_port_is_chosen_released_and_taken_back)
{
    tmux_launch("%s wirelag live", shim_env());
    tmux_wait_for("No serial port was found");
    tmux_keys("Escape");
    assert_int_equal(tmux_exit_status(), 0);

    const struct served_board board = board_serve("");
    fake_port_plug(
        &(struct fake_port){.name = "ttyUSB0", .pty = board.pty, .serial = "A1", .socket = 1});
    tmux_launch("%s wirelag live", shim_env());
    tmux_wait_for("2 simulated");
    tmux_wait_for("1 /dev/ttyUSB0");
    tmux_keys("Enter");
    tmux_wait_for_keys(1);
    tmux_keys("r");
    tmux_wait_for("r take the port back");
    tmux_keys("r");
    tmux_wait_for("INSERT");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    board_stop(&board);
}

TEST(without_a_terminal_demo_summarises_and_live_points_to_run)
{
    struct result result = run_shell("wirelag demo --samples 3 --warmup 0 --json");
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "\"sent\": 3");
    result_free(&result);
    result = run_shell("wirelag live --sim --output never.csv");
    assert_int_equal(result.status, 2);
    assert_contains(result.err, "wirelag run");
    assert_int_not_equal(access(scratch_path("never.csv"), F_OK), 0);
    result_free(&result);
}

TEST(demo_neither_offers_nor_takes_another_target)
{
    struct result result = run_shell("wirelag help demo");
    assert_contains(result.out, "  --sim ");
    assert_null(strstr(result.out, "  --port "));
    assert_null(strstr(result.out, "  --exec "));
    assert_null(strstr(result.out, "  --tcp "));
    result_free(&result);
    assert_refusal(run_shell("wirelag demo --exec true"), 2, "only of live");
}

IN_TMUX(a_mistake_is_reported_before_the_console_opens)
{
    static const struct {
        const char *options;
        int status;
        const char *cause;
    } cases[] = {{"--sim --theme neon", 2, "no theme 'neon'"},
                 {"--sim --theme missing.ini", 4, "missing.ini"},
                 {"--sim --output no/folder.csv", 4, "no/folder.csv"},
                 {"--port ./no-port", 3, "no-port"}};
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        tmux_launch("wirelag live %s", cases[i].options);
        assert_int_equal(tmux_exit_status(), cases[i].status);
        assert_file_contains("stderr", cases[i].cause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        tmux_test(a_silent_board_is_explained_and_fails_the_run),
        tmux_test(a_port_is_chosen_released_and_taken_back),
        cmocka_unit_test(without_a_terminal_demo_summarises_and_live_points_to_run),
        cmocka_unit_test(demo_neither_offers_nor_takes_another_target),
        tmux_test(a_mistake_is_reported_before_the_console_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
