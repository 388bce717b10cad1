/* --junit and the files beside it, end to end. Python's XML parser is the independent reader. */
#include <stdio.h>

#include "support/process.h"
#include "support/unit.h"

static const char reader[] =
    "import sys, xml.etree.ElementTree as x\n"
    "suite, = x.parse(sys.argv[1]).getroot()\n"
    "assert len({case.get('name') for case in suite}) == len(suite) == int(suite.get('tests'))\n"
    "for key, tag in ('failures', 'failure'), ('errors', 'error'), ('skipped', 'skipped'):\n"
    "    assert int(suite.get(key)) == len(suite.findall('*/' + tag))\n"
    "for case in suite:\n"
    "    print(ascii([case.get('classname'), case.get('name')] + [e.tag + ': ' + e.text for e in "
    "case]))\n";

static int write_files(void **state)
{
    (void)state;
    write_file(scratch_path("cases.py"), reader, strlen(reader));
    struct result result = run_shell(
        "(echo kind,segment,rtt_us,name,value; seq -f sample,a,%%g,, 1000 10 1990) > fast.csv &&"
        "(echo kind,segment,rtt_us,name,value; seq -f sample,a,%%g,, 3000 10 3990) > slow.csv &&"
        "(cat fast.csv; echo meta,,,complete,no) > cut.csv &&"
        "(cat cut.csv; echo meta,,,complete,yes) > whole.csv &&"
        "printf 'segment,rtt_us\\n\"]]><b>&\"\"\\033\\357\\277\\277\",5\\n' > odd.csv");
    const int status = result.status;
    result_free(&result);
    return status;
}

/* `cases` is a part of the list of test cases, and `err` a part of the messages. */
static void expect(const char *arguments, int status, const char *cases, const char *err)
{
    struct result result =
        run_shell("rm -f j.xml; wirelag %s > /dev/null; status=$?;"
                  "[ ! -e j.xml ] || python3 cases.py j.xml || exit 99; exit $status",
                  arguments);
    if (result.status != status)
        fail_msg("%s: status %d\n%s%s", arguments, result.status, result.out, result.err);
    assert_contains(result.out, cases);
    assert_true(*cases != '\0' || *result.out == '\0');
    assert_contains(result.err, err);
    result_free(&result);
}

TEST(each_check_in_each_segment_is_a_case)
{
    expect("report fast.csv --check 'rtt.max<1ms' --check lost==0 --junit j.xml", 1,
           "['wirelag.report', 'rtt.max<1ms in a, typing', \"failure: check 'rtt.max<1ms' failed: "
           "rtt.max is 1.99 ms in a, typing\"]\n['wirelag.report', 'lost==0 in a, typing']\n",
           "rtt.max is 1.99 ms");
    expect("report odd.csv --check 'lost>0' --junit j.xml", 1, "'lost>0 in ]]><b>&\"??, typing'",
           "");
    expect("run --sim -n 3 --warmup 0 --check complete --check sent==3 --junit j.xml", 0,
           "['wirelag.run', 'complete']\n['wirelag.run', 'sent==3 in fps=30, typing']\n", "");
    expect("sweep --sim -n 2 --warmup 0 -k fps=60,120 -w typing --check sent==2 --junit j.xml", 0,
           "['wirelag.sweep', 'sent==2 in fps=120, typing']\n", "");
}

TEST(each_test_of_the_gate_is_a_case)
{
    expect(
        "compare fast.csv slow.csv --fail-if-slower 10% --junit j.xml", 1,
        "'rtt.p95 in slow.csv (a) against fast.csv (a), typing', 'failure: --fail-if-slower "
        "10%: rtt.p95 rose from 1.94 ms to 3.94 ms (+103.1%) in slow.csv (a) against fast.csv "
        "(a), typing']\n['wirelag.compare', 'lost in slow.csv (a) against fast.csv (a), typing']\n",
        "rtt.median rose");
    expect("compare slow.csv fast.csv --fail-if-slower 10% --junit j.xml", 0,
           "'unknown in fast.csv (a) against slow.csv (a), typing']\n", "");
}

TEST(a_command_that_breaks_down_leaves_an_error_case)
{
    expect("report missing.csv --check lost==0 --junit j.xml", 4, "'wirelag report', 'error: ", "");
    expect("compare fast.csv missing.csv --fail-if-slower 1% --junit j.xml", 4, "missing.csv", "");
    expect("run --port ./missing --check lost==0 --junit j.xml", 3, "'wirelag run', ", "missing");
    expect("run --exec true --check lost==0 --junit j.xml", 3, "'wirelag run', ", "");
    expect("run --sim -n 2 --warmup 0 --check sent==2 --junit j.xml >/dev/full; (exit $?)", 4,
           "'wirelag run', 'error: ", "cannot write");
}

TEST(an_incomplete_session_is_noted_and_fails_if_asked_to)
{
    expect("report cut.csv --check lost==0 --junit j.xml", 0, "'complete', 'skipped: ",
           "note: the checks saw only the 100 keys of an incomplete session; add --check complete");
    expect("report cut.csv --check complete --junit j.xml", 1,
           "'complete', \"failure: ", "cut off");
    expect("report fast.csv --check complete", 1, "", "does not say whether its run finished");
    expect("report whole.csv --check complete --junit j.xml", 0, "'complete']\n", "");
}

TEST(an_output_that_would_lose_something_is_refused_before_any_work)
{
    expect("report fast.csv --junit j.xml", 2, "", "would hold no tests");
    expect("report fast.csv --check lost==0 --junit -", 2, "", "needs a file");
    expect("report fast.csv --check lost==0 --junit slow.csv", 4, "", "add --force");
    expect("report fast.csv --check lost==0 --junit j.xml --svg ./j.xml", 2, "",
           "--svg and --junit name the same file");
    expect("compare fast.csv slow.csv --fail-if-slower 1% --junit ./slow.csv --force", 4, "",
           "is the session itself");
    expect("run --sim --check lost==0 --junit j.xml -o j.xml", 2, "", "--junit and --output name");
    expect("report -F fast.csv --svg fast.csv", 4, "", "name the same file");
    expect("run --sim --check lost==0 --junit no/j.xml -o j.xml", 4, "", "cannot write no/j.xml");
}

/* The recipe's own lines, on the simulated board. Prints the job's status, and then the `think` of
 * the baseline that it leaves. */
static void expect_job(const char *branch, const char *think, const char *outcome)
{
    struct result result = run_shell(
        "mkdir -p home && rm -rf job && mkdir job && cd job && export HOME=$PWD/../home &&"
        "sed -n '/^```yaml/,/artifacts:/s/^    - //p' '" WIRELAG_SOURCE_DIR "/docs/reports.md' |"
        "sed 's/^make flash//; s|--port [^ ]* --workload edit -n 100|--sim --sim-set fps=off "
        "--sim-set profiler=off --sim-set think=%s -n 16 --warmup 0 --watch 0 --gap 5ms|' > job.sh "
        "&&"
        "grep -q -e --sim job.sh && ! grep -q /dev/ job.sh &&"
        "{ CI_COMMIT_BRANCH=%s sh -e job.sh > log; echo $?; grep -som1 'think=[0-9]*ms' "
        "~/main.csv; }",
        think, branch);
    if (strcmp(result.out, outcome) != 0)
        fail_msg("%s with think=%s:\n%s%s", branch, think, result.out, result.err);
    result_free(&result);
}

TEST(the_documented_job_starts_without_a_baseline_and_keeps_a_good_one)
{
    expect_job("feature", "1ms", "0\n");
    expect_job("main", "1ms", "0\nthink=1ms\n");
    expect_job("main", "60ms", "1\nthink=1ms\n");
}

TEST(each_case_has_a_time)
{
    struct result result =
        run_shell("wirelag report fast.csv --check lost==0 --junit timed.xml > /dev/null && "
                  "python3 -c 'import "
                  "xml.etree.ElementTree as x; print([float(case.get(\"time\")) for case in "
                  "x.parse(\"timed.xml\").iter(\"testcase\")])'");
    assert_string_equal(result.out, "[0.0]\n");
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_check_in_each_segment_is_a_case),
        cmocka_unit_test(each_test_of_the_gate_is_a_case),
        cmocka_unit_test(a_command_that_breaks_down_leaves_an_error_case),
        cmocka_unit_test(an_incomplete_session_is_noted_and_fails_if_asked_to),
        cmocka_unit_test(an_output_that_would_lose_something_is_refused_before_any_work),
        cmocka_unit_test(the_documented_job_starts_without_a_baseline_and_keeps_a_good_one),
        cmocka_unit_test(each_case_has_a_time),
    };
    return cmocka_run_group_tests(tests, write_files, NULL);
}
