/* edit, a profile's actions and typed keys through run, sweep, report and the session file. */
#include <signal.h>

#include "support/process.h"
#include "support/unit.h"

#define RUN                                                                                   \
    "wirelag run --sim --sim-set profiler=off --sim-set scroll=region --warmup 0 --watch 0s " \
    "--gap 20ms "
#define VERSION_2 "'" WIRELAG_SOURCE_DIR "/tests/session/fixtures/version-2.csv'"
#define VERSION_3 "'" WIRELAG_SOURCE_DIR "/tests/session/fixtures/version-3.csv'"
#define KINDS                                                                                    \
    " | python3 -c 'import json, sys; print(*(e[\"workload\"] + \"=\" + str(e[\"sent\"]) for e " \
    "in json.load(sys.stdin)[\"segments\"]), end=\".\")'"
#define EIGHT(n)                                                                        \
    "line-end=" n " line-middle=" n " long-line=" n " enter=" n " join=" n " cursor=" n \
    " scroll=" n " page=" n

static void expect(const char *command, int status, const char *out, const char *err)
{
    struct result result = run_shell("%s", command);
    if (result.status != status)
        fail_msg("%s: exit %d\n%s", command, result.status, result.err);
    assert_contains(result.out, out);
    assert_contains(result.err, err);
    result_free(&result);
}

TEST(edit_takes_its_samples_of_each_kind_and_so_does_a_rerun)
{
    expect(RUN "-w edit -n 2 --json -o edit.csv --log-file edit.log" KINDS, 0, EIGHT("2") ".",
           " of 16, ");
    expect("grep -c complete,yes edit.csv", 0, "1", "");
    expect("cat edit.log", 0, "page", "");
    expect("! grep -w edit edit.log", 0, "", "");
    expect("wirelag run --sim --like edit.csv --json" KINDS, 0, EIGHT("2") ".", " of 16, ");
}

TEST(edit_takes_twenty_of_each_kind_unless_told)
{
    const struct process run = process_start("exec wirelag run --sim -w edit --warmup 0");
    const struct process sweep =
        process_start("exec wirelag sweep --sim -w edit -k fps=30,60 --warmup 0");
    const bool told =
        wait_for_text(run.err_path, " of 160, ") && wait_for_text(sweep.err_path, " of 320, ");
    struct result results[] = {process_finish(&run, SIGTERM), process_finish(&sweep, SIGTERM)};
    assert_true(told);
    assert_contains(results[0].err, "before it had its 160 samples");
    result_free(&results[0]);
    result_free(&results[1]);
}

TEST(an_action_is_a_workload_everywhere)
{
    static const char profile[] =
        "[profile]\nextends = sim\n[action.break]\nkeys = <CR>\nundo = <Del>\n";
    write_file(scratch_path("own.ini"), profile, strlen(profile));
    expect(RUN "-p own.ini -w braek", 2, "", "did you mean 'break'?");
    expect(RUN "-p own.ini -w break -n 3 --json -o own.csv" KINDS, 0, "break=3.", "");
    expect("wirelag run --sim -p own.ini --like own.csv --json" KINDS, 0, "break=3.", "");
    expect("wirelag report own.csv --workload break --check 'rtt.max<1us'", 1, "", "break");
    expect("wirelag compare own.csv own.csv --workload break", 0, "break", "");
    expect("wirelag report own.csv --workload braek", 2, "", "did you mean 'break'?");
    expect("grep '^kind\\|^sample' own.csv | wirelag report --json -" KINDS, 0, "break=3.", "");
    expect("sed 's/action.break/break/' own.csv | wirelag report -", 4, "", "nor action.NAME");
    expect("sed 's/action.break/action.page/' own.csv | wirelag report -", 4, "",
           "nor action.NAME");
    expect("(echo workload,rtt_us; seq -f action.a%g,1 33) | wirelag report -", 4, "", "line 34");
}

TEST(only_the_keys_option_sends_typed_keys)
{
    expect("printf '%s\\n' '{\"version\": 2}' '[0.5, \"i\", \"i\"]' '[0.9, \"i\", \"Q\"]' >a.cast "
           "&& " RUN "--keys a.cast --json --trace -o typed.csv" KINDS,
           0, "keys=2.", "typed.csv holds every key that was typed");
    expect("grep -c ^tx typed.csv", 0, "2\n", "");
    expect(RUN "--keys typed.csv --trace -o again.csv >/dev/null && grep -c ^tx again.csv", 0,
           "2\n", "");
    expect("wirelag run --sim --like typed.csv", 4, "", "which only --keys sends");
    expect("printf '%s\\n' workload,stimulus,rtt_us keys,Q,900 typing,k,900 >mixed.csv && "
           "wirelag run --sim --like mixed.csv --trace -o like.csv --json" KINDS,
           0, "typing=1.", "typed keys are left out");
    expect("! grep '^tx.*Q' like.csv", 0, "", "");
    expect(RUN "-w keys", 2, "", "give --keys FILE");
    expect(RUN "--keys a.cast -n 5", 2, "", "--samples does not go with --keys");
    expect("echo 'keys = a.cast' >keys.ini && " RUN "--config keys.ini", 4, "", "command line");
}

TEST(fixed_pauses_come_with_a_warning)
{
    expect(RUN "-n 2 --no-jitter --json", 0, "\"topic\": \"no-jitter\"", "lock onto one phase");
}

TEST(the_version_2_file_still_reads)
{
    expect("wirelag report --json " VERSION_2 KINDS, 0, EIGHT("2") " keys=3 break=2.", "");
    expect("wirelag report --json --workload edit " VERSION_2 KINDS, 0, EIGHT("2") ".", "");
    expect("wirelag report --json --workload page " VERSION_2, 0, "\"median\": 8043.2135", "");
}

/* One round of real use in busybox vi, during which the editor and then wirelag were stopped for a
 * moment. The medians are also what Python's statistics.median makes of the rows. */
TEST(the_version_3_file_still_reads)
{
    static const char *const parts[] = {
        "\"workload\":\"mixed\",\"sent\":201,",
        "\"status\":{\"ok\":169,\"merged\":5,\"unknown\":27}",
        "\"left_out\":{\"host\":27}",
        "\"letter\":{\"count\":71,\"visible_us\":{\"min\":832.241,\"median\":1226.7545,",
        "\"scroll\":{\"count\":120,\"visible_us\":{\"min\":904.8,\"median\":16384.347,",
        "\"stalls\":{\"count\":1,\"longest_us\":1475355.0}",
        "\"complete\":true",
        "\"text\":\"unchanged\"",
    };
    struct result result = run_shell("wirelag report --json " VERSION_3 " | tr -d ' \\n'");
    for (size_t i = 0; i < WL_COUNT(parts); i++)
        assert_contains(result.out, parts[i]);
    assert_string_equal(result.err, "");
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edit_takes_its_samples_of_each_kind_and_so_does_a_rerun),
        cmocka_unit_test(edit_takes_twenty_of_each_kind_unless_told),
        cmocka_unit_test(an_action_is_a_workload_everywhere),
        cmocka_unit_test(only_the_keys_option_sends_typed_keys),
        cmocka_unit_test(fixed_pauses_come_with_a_warning),
        cmocka_unit_test(the_version_2_file_still_reads),
        cmocka_unit_test(the_version_3_file_still_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
