/* wirelag run and calibrate, end to end. Only what a busy machine cannot break is asserted. */
#include "support/unit.h"

#include <signal.h>

#include "served_board.h"

#define QUICK " --watch 0 --warmup 1 --gap 5ms --timeout 20s"
#define SIM "wirelag run --sim --sim-set profiler=off" QUICK

static const json_t *segment(const json_t *summary, size_t index)
{
    const json_t *found = json_array_get(json_object_get(summary, "segments"), index);
    require(found != NULL);
    return found;
}

static double figure(const json_t *group, const char *name, const char *statistic)
{
    const json_t *value = json_object_get(json_object_get(group, name), statistic);
    require(json_is_number(value));
    return json_number_value(value);
}

TEST(a_saved_run_reports_the_same_json)
{
    json_t *live =
        take_summary(run_shell(SIM " --sim-set think=5ms -n 15 --trace -o a.csv --json"), 0);
    json_t *saved = take_summary(run_shell("wirelag report a.csv --json"), 0);
    assert_true(json_equal(live, saved));
    assert_every_key_ok("a.csv", 15);
    assert_string_equal(json_string_value(json_object_get(segment(live, 0), "label")), "fps=30");
    assert_true(figure(segment(live, 0), "rtt_us", "min") > 5000);
    assert_true(figure(segment(live, 0), "settle_us", "min") > 8000);
    assert_true(count_rows("a.csv", "rx,") > 15);
    assert_int_equal(count_rows("a.csv", ",seed,"), 1);
    json_decref(live);
    json_decref(saved);
}

TEST(mistakes_are_refused_before_the_target_is_touched)
{
    static const struct {
        const char *options;
        int status;
        const char *cause;
    } cases[] = {
        {"-o no/such/folder.csv", 4, "folder.csv"},
        {"-o taken.csv", 4, "--force"},
        {"--gap 80", 2, "80ms"},
        {"--sim", 2, "more than one target"},
        {"--check 'rtt<'", 2, "rtt<"},
        {"--size 80", 2, "--size"},
        {"-p nano -w modes", 2, "modes"},
        {"-p raw --rate 9", 2, "screen"},
        {"--stimulus '<CR>'", 2, "raw"},
        {"--like none.csv", 4, "none.csv"},
        {"--find-limit --rate 5", 2, "--rate"},
        {"--sim-set fps=1", 2, "--sim"},
    };
    write_file(scratch_path("taken.csv"), "mine", 4);
    for (size_t i = 0; i < WL_COUNT(cases); i++)
        assert_refusal(run_shell("wirelag run --exec 'touch touched; cat' %s", cases[i].options),
                       cases[i].status, cases[i].cause);
    assert_null(read_file(scratch_path("touched"), NULL));
    assert_refusal(run_shell("wirelag run"), 2, "no target");
    assert_refusal(run_shell("wirelag run --port ./absent -o new.csv"), 3, "absent");
    assert_null(read_file(scratch_path("new.csv"), NULL));
    assert_int_equal(count_rows("taken.csv", "mine"), 1);
}

TEST(a_board_that_is_no_editor_gets_one_line_and_no_file)
{
    assert_refusal(run_shell("wirelag run --exec 'sleep 600' --timeout 100ms -o none.csv"), 3,
                   "silence");
    assert_refusal(run_shell("wirelag run --exec no-such-editor"), 3, "127");
    assert_null(read_file(scratch_path("none.csv"), NULL));
}

TEST(a_failure_shows_its_evidence)
{
    static const char *const cases[][2] = {
        {"no-such-editor", "no-such-editor: not found\n"},
        {"printf 'usage: ed\\n\\t-v\\a\\n'; exit 2",
         "last output | usage: ed\nwirelag: last output |  -v?\n"},
        {"printf '\\033[3;3HBoot menu\\033[9;1H1) Go'; sleep 600",
         "last screen |   Boot menu\nwirelag: last screen | 1) Go\n"},
        {"printf '\\033[5n'; sleep 600", "last output | <Esc>[5n\n"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++)
        assert_refusal(run_shell("wirelag run --exec \"%s\" --timeout 100ms --trace -o %zu.csv",
                                 cases[i][0], i),
                       3, cases[i][1]);
    assert_true(count_rows("2.csv", "rx,") > 0);
    assert_int_equal(count_rows("2.csv", "last screen,1) Go"), 1);
}

TEST(checks_decide_the_exit_status)
{
    struct result result = run_shell(SIM " -n 5 --check 'lost==0' --check 'rtt.p95<100s'");
    assert_int_equal(result.status, 0);
    result_free(&result);
    result = run_shell(SIM " -n 5 --check 'rtt.p95<1us'");
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "rtt.p95");
    assert_contains(result.out, "5 keys");
    result_free(&result);
}

TEST(a_soak_ends_with_its_summary_on_time_or_on_sigterm)
{
    const struct process soak = process_start("exec " SIM " --duration 12h -o soak.csv --json");
    wait_for_rows("soak.csv", ",ok,", 3);
    json_t *summary = take_summary(process_finish(&soak, SIGTERM), 0);
    assert_int_equal(count_ok_keys(summary), count_rows("soak.csv", ",ok,"));
    json_decref(summary);
    json_decref(take_summary(run_shell(SIM " --duration 1s --json"), 0));
}

TEST(like_sends_the_same_keys_under_the_same_knobs)
{
    json_decref(
        take_summary(run_shell("wirelag sweep --sim --sim-set profiler=off" QUICK
                               " --knob fps=60,120 -n 6 --stimulus 123 -o first.csv --json"),
                     0));
    json_decref(
        take_summary(run_shell("wirelag run --sim --like first.csv -o again.csv --json"), 0));
    struct result result =
        run_shell("for f in first again; do grep ^sample $f.csv | cut -d, -f2,4-6 >$f;"
                  "grep -E ',(seed|gap|sim-set|knob),' $f.csv | cut -d, -f12,13 >>$f;"
                  "done; cmp first again && wc -l <first");
    assert_string_equal(result.out, "19\n");
    result_free(&result);

    result = run_shell("sed 's/,profile,sim/,profile,evil.ini/' first.csv >evil.csv");
    result_free(&result);
    assert_refusal(run_shell("wirelag run --sim --like evil.csv"), 2, "--profile");
}

TEST(the_limit_stays_below_what_the_board_can_take)
{
    json_t *summary =
        take_summary(run_shell(SIM " --sim-set think=100ms --sim-set fps=off --find-limit -n 5 "
                                   "--budget 1ms -o limit.csv --json"),
                     0);
    json_t *saved = take_summary(run_shell("wirelag report limit.csv --json"), 0);
    assert_true(json_equal(summary, saved));
    json_decref(saved);
    assert_null(json_object_get(json_object_get(summary, "limit"), "keys_per_second"));
    assert_true(figure(summary, "limit", "fails_at") == 2);
    assert_string_equal(json_string_value(json_object_get(segment(summary, 0), "label")),
                        "rate=16");
    json_decref(summary);
}

TEST(a_second_port_feeds_the_profiler_panel)
{
    const struct served_board board = board_serve("--set profiler=on");
    const struct process run =
        process_start("exec " SIM " --duration 1h --spark-port %s -o two.csv --json", board.pty);
    wait_for_rows("two.csv", "SCENARIO 1", 1);
    json_decref(take_summary(process_finish(&run, SIGINT), 0));
    board_stop(&board);
}

TEST(calibrate_measures_and_warns_of_what_was_refused)
{
    struct result result = run_shell("wirelag calibrate -n 20 --cpu 1000");
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "round trips");
    assert_contains(result.err, "--cpu was refused");
    result_free(&result);
}

TEST(a_soak_under_nohup_outlives_a_hang_up)
{
    const struct process soak =
        process_start("exec nohup " SIM " --duration 12h -o nohup.csv --json");
    wait_for_rows("nohup.csv", ",ok,", 1);
    kill(soak.pid, SIGHUP);
    wait_for_rows("nohup.csv", ",ok,", count_rows("nohup.csv", ",ok,") + 20);
    json_decref(take_summary(process_finish(&soak, SIGTERM), 0));
}

TEST(like_puts_back_a_knob_that_left_the_label)
{
    json_decref(
        take_summary(run_shell("wirelag sweep -w typing --sim --sim-set profiler=off" QUICK
                               " --knob repaint=full,changed -n 2 --seed 1 -o both.csv --json"),
                     0));
    /* The console's labels leave out a knob that stands as it did at first. */
    struct result result = run_shell("sed '/^link/!s/repaint=changed/plain/' both.csv >plain.csv &&"
                                     "wirelag run --sim --like plain.csv -o plain-again.csv "
                                     ">/dev/null && for f in both plain-again; do "
                                     "grep ^link.*,knob, $f.csv | cut -d, -f13 >$f; done; cmp both "
                                     "plain-again && grep -c changed both");
    assert_string_equal(result.out, "1\n");
    result_free(&result);
}

TEST(like_gives_way_to_typed_options)
{
    json_decref(
        take_summary(run_shell(SIM " -n 3 --stimulus 123 --label x=1 -o old.csv --json"), 0));
    struct result result =
        run_shell("wirelag run --sim --like old.csv --stimulus 789 --rate 50 -o new.csv");
    assert_int_equal(result.status, 0);
    result_free(&result);
    assert_true(count_rows("new.csv", ",due,") >= 3);
    assert_true(count_rows("new.csv", ",typing,8,") >= 1);
    assert_int_equal(count_rows("new.csv", ",typing,2,"), 0);
    assert_true(count_rows("new.csv", ",x=1,typing,") >= 3);
}

TEST(a_run_that_a_signal_cuts_short_fails_its_checks)
{
    const struct process run = process_start("exec " SIM " -n 5000 -o short.csv --check 'sent>0'");
    wait_for_rows("short.csv", ",ok,", 2);
    struct result result = process_finish(&run, SIGTERM);
    assert_int_equal(result.status, 1);
    assert_contains(result.err, "the checks failed: a signal ended the run");
    result_free(&result);
    assert_int_equal(count_rows("short.csv", "before it had its 5000 samples"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_saved_run_reports_the_same_json),
        cmocka_unit_test(mistakes_are_refused_before_the_target_is_touched),
        cmocka_unit_test(a_board_that_is_no_editor_gets_one_line_and_no_file),
        cmocka_unit_test(checks_decide_the_exit_status),
        cmocka_unit_test(a_soak_ends_with_its_summary_on_time_or_on_sigterm),
        cmocka_unit_test(like_sends_the_same_keys_under_the_same_knobs),
        cmocka_unit_test(the_limit_stays_below_what_the_board_can_take),
        cmocka_unit_test(a_second_port_feeds_the_profiler_panel),
        cmocka_unit_test(calibrate_measures_and_warns_of_what_was_refused),
        cmocka_unit_test(a_soak_under_nohup_outlives_a_hang_up),
        cmocka_unit_test(like_puts_back_a_knob_that_left_the_label),
        cmocka_unit_test(like_gives_way_to_typed_options),
        cmocka_unit_test(a_run_that_a_signal_cuts_short_fails_its_checks),
        cmocka_unit_test(a_failure_shows_its_evidence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
