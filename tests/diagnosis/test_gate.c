/* The regression gate on seeded boards. The gate benchmark tries many more. */
#include "support/gate_trials.h"
#include "support/unit.h"

static struct planted_board board_with(const char *fault)
{
    struct planted_board board = healthy_board(ADAPTER_NONE, 1);
    board.workload = WL_WORKLOAD_TYPING;
    board.keys = 100;
    fault_named(fault)->plant(&board, &(struct wl_rng){1});
    return board;
}

TEST(a_build_that_gains_stalls_lost_input_or_a_backlog_fails_whatever_the_limit)
{
    static const char *const cases[][2] = {
        {"stalls", "stalls in"}, {"dropped letters", "lost in"}, {"deep TX buffer", "backlog in"}};
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        const struct planted_board board = board_with(cases[i][0]);
        const struct planted_board mended = mend(fault_named(cases[i][0]), board);
        assert_contains(gate_failures(mended, board, "10s").text, cases[i][1]);
    }
}

TEST(the_hosts_drift_fails_no_build_but_a_millisecond_does)
{
    struct planted_board board = healthy_board(ADAPTER_NONE, 1);
    board.workload = WL_WORKLOAD_TYPING;
    board.keys = 100;
    board.faults.jitter_ns = 10 * WL_US;
    struct planted_board later = rerun_of(board);
    assert_string_equal(gate_failures(board, later, "0%").text, "");
    later.faults.work_ns += WL_MS;
    assert_contains(gate_failures(board, later, "0%").text, "rtt.median");
}

TEST(a_build_that_stalls_as_before_passes)
{
    const struct planted_board board = board_with("stalls");
    assert_string_equal(gate_failures(board, rerun_of(board), "10%").text, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_build_that_gains_stalls_lost_input_or_a_backlog_fails_whatever_the_limit),
        cmocka_unit_test(the_hosts_drift_fails_no_build_but_a_millisecond_does),
        cmocka_unit_test(a_build_that_stalls_as_before_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
