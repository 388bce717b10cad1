/* wirelag sweep and its knobs, end to end. */
#include "support/unit.h"

#include <signal.h>

#include "served_board.h"

#define SWEEP "wirelag sweep -w typing --watch 0 --warmup 1 --gap 5ms --timeout 20s"
#define SIM SWEEP " --sim --sim-set profiler=off"

TEST(a_grid_is_measured_in_full_and_the_baud_rate_put_back)
{
    struct result result = run_shell(SIM " -k fps=60,120 -k baud=57600,460800 -n 3 -o grid.csv");
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "fps=120 baud=57600");
    result_free(&result);
    assert_every_key_ok("grid.csv", 12);
    assert_int_equal(count_rows("grid.csv", ",fps=60 baud=460800,typing,"), 4);
    assert_int_equal(count_rows("grid.csv", ",460800,10,"), 8);
    assert_int_equal(count_rows("grid.csv", ",knob,baud=115200"), 1);
}

TEST(a_value_that_the_board_refuses_is_told_and_the_rest_measured)
{
    struct result result = run_shell(SIM " -k fps=60,fast -n 3 -o refused.csv");
    assert_int_equal(result.status, 3);
    assert_contains(result.err, "fps=fast failed: the board refused");
    assert_contains(result.out, "fps=60");
    assert_null(strstr(result.out, "fps=fast"));
    result_free(&result);
    assert_every_key_ok("refused.csv", 3);
}

TEST(a_command_has_the_port_to_itself_and_the_value_as_text)
{
    static const char profile[] = "[profile]\nextends = modal\n[knob.build]\nvalues = a\n"
                                  "run = flock -n \"$PORT\" echo \"$WIRELAG_VALUE\" >>built && "
                                  "test \"$WIRELAG_VALUE\" != bad || { printf '\\033[31mno such "
                                  "target\\n\\033[0m'; exit 2; }\n";
    write_file(scratch_path("flash.ini"), profile, strlen(profile));
    const struct served_board board = board_serve("--set profiler=off");
    struct result result =
        run_shell("PORT=%s " SWEEP " --port %s -p ./flash.ini -n 12 -o built.csv "
                  "-k 'build=a,bad,$(touch${IFS}x)'",
                  board.pty, board.pty);
    board_stop(&board);
    assert_int_equal(result.status, 3);
    assert_contains(result.err,
                    "build=bad failed: its command ended with status 2: no such target");
    result_free(&result);
    result = run_shell("LC_ALL=C sort built");
    assert_string_equal(result.out, "$(touch${IFS}x)\na\nbad\n");
    result_free(&result);
    assert_null(read_file(scratch_path("x"), NULL));
    assert_every_key_ok("built.csv", 24);
}

TEST(knobs_need_no_profile)
{
    const struct served_board board = board_serve("");
    struct result result =
        run_shell(SWEEP " --port %s -n 2 -o plain.csv -k fps=60,120 --send ':cap {}<CR>' "
                        "-k fifo=8,16 --flash 'echo $WIRELAG_VALUE >>flashed'",
                  board.pty);
    board_stop(&board);
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "fps=120 fifo=8");
    result_free(&result);
    assert_int_equal(count_rows("flashed", "8") + count_rows("flashed", "16"), 2);
    assert_every_key_ok("plain.csv", 8);
}

TEST(ctrl_c_keeps_and_reports_what_was_measured)
{
    const struct process sweep = process_start("exec " SIM " -k fps -n 5000 -o cut.csv --json");
    wait_for_rows("cut.csv", ",ok,", 3);
    json_t *summary = take_summary(process_finish(&sweep, SIGINT), 0);
    assert_int_equal(count_ok_keys(summary), count_rows("cut.csv", ",ok,"));
    assert_int_equal(json_array_size(json_object_get(summary, "ranking")),
                     json_array_size(json_object_get(summary, "segments")));
    json_decref(summary);
}

TEST(real_use_is_the_default_where_there_is_a_screen)
{
    static const char *const for_letters[] = {"--rate 20", "--stimulus ab",
                                              "-p raw --timeout 50ms"};
    for (size_t i = 0; i < WL_COUNT(for_letters); i++) {
        struct result result =
            run_shell("wirelag sweep --sim -k fps=30 -n 1 --warmup 0 --watch 0 %s", for_letters[i]);
        assert_contains(result.out, "typing, ranked by median");
        result_free(&result);
    }
    const struct process sweep =
        process_start("exec wirelag sweep --sim -k fps=30,60 --watch 0 -o real.csv");
    wait_for_rows("real.csv", ",workload,mixed,", 1);
    struct result result = process_finish(&sweep, SIGINT);
    result_free(&result);
}

TEST(mistakes_are_usage_errors)
{
    assert_refusal(run_shell(SIM), 2, "--knob");
    assert_refusal(run_shell(SIM " -k cap=1 -o no.csv"), 2, "it has fps");
    assert_refusal(run_shell(SIM " -k baud=quick"), 2, "quick");
    assert_refusal(run_shell(SIM " -k cap=1 --send :cap"), 2, "put {} where the value goes");
    assert_refusal(run_shell(SIM " -k cap=1 --flash 'make CAP={}'"), 2, "$WIRELAG_VALUE");
    assert_refusal(run_shell(SIM " -k fps --flash make"), 2, "--flash sets no --knob");
    assert_refusal(run_shell(SIM " -k 'a b=1' --send {}"), 2, "as in fps=15,30,60");
    assert_null(read_file(scratch_path("no.csv"), NULL));
}

TEST(a_failed_command_is_seen_though_the_parent_ignored_sigchld)
{
    static const char profile[] = "[knob.build]\nvalues = a\nrun = exit 2\n";
    write_file(scratch_path("broken.ini"), profile, strlen(profile));
    struct result result =
        run_shell("env --ignore-signal=CHLD " SIM " -p ./broken.ini -k build -n 1");
    assert_int_equal(result.status, 3);
    assert_contains(result.err, "build=a failed: its command ended with status 2");
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_is_measured_in_full_and_the_baud_rate_put_back),
        cmocka_unit_test(a_value_that_the_board_refuses_is_told_and_the_rest_measured),
        cmocka_unit_test(a_command_has_the_port_to_itself_and_the_value_as_text),
        cmocka_unit_test(knobs_need_no_profile),
        cmocka_unit_test(ctrl_c_keeps_and_reports_what_was_measured),
        cmocka_unit_test(real_use_is_the_default_where_there_is_a_screen),
        cmocka_unit_test(mistakes_are_usage_errors),
        cmocka_unit_test(a_failed_command_is_seen_though_the_parent_ignored_sigchld),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
