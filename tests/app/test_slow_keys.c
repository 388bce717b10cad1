/* A repaint that only a few keys cause moves no median, and must still be seen and fail a gate. */
#include <stdio.h>

#include "support/process.h"
#include "support/unit.h"

/* An editor of one line. Every Nth letter also redraws 21 rows, which is 130 ms at 115200 baud. */
static const char editor[] =
    "import os, sys\n"
    "period, line, typed = int(sys.argv[1]), bytearray(), 0\n"
    "filler = b''.join(b'\\033[%dH' % row + b'~' * 66 for row in range(3, 24))\n"
    "os.write(1, b'\\033[2J' + filler + b'\\033[H')\n"
    "for key in iter(lambda: os.read(0, 1), b''):\n"
    "    extra = b''\n"
    "    if key.isalpha():\n"
    "        line += key\n"
    "        typed += 1\n"
    "        extra = filler if typed % period == 0 else b''\n"
    "    elif key == b'\\177':\n"
    "        del line[-1:]\n"
    "    os.write(1, b'\\r' + line + b'\\033[K' + extra + b'\\033[1;%dH' % (len(line) + 1))\n";

/* 200 keys that settle in 9 ms, but for every `period`th. Their rtt is `rtt_us` and a little. */
static void write_session(const char *name, const char *budget, int period, int rtt_us)
{
    FILE *file = fopen(scratch_path(name), "w");
    require(file != NULL);
    fprintf(file, "kind,seq,segment,rtt_us,settle_us,bytes,name,value\nmeta,,,,,,budget,%s\n",
            budget);
    for (int seq = 1; seq <= 200; seq++) {
        const bool repaints = seq % period == 0;
        fprintf(file, "sample,%d,%s,%d,%d,%d,,\n", seq, name, rtt_us + seq,
                (repaints ? 131000 : 9000) + seq, repaints ? 1508 : 96);
    }
    assert_int_equal(fclose(file), 0);
}

static int write_sessions(void **state)
{
    (void)state;
    write_session("even", "50ms", 1000, 500);
    write_session("rare", "50ms", 25, 500);
    write_session("once", "50ms", 200, 500);
    write_session("lenient", "1s", 25, 500);
    write_session("always", "50ms", 1, 100);
    return 0;
}

static void expect(const char *command, int status, const char *part)
{
    struct result result = run_shell("(export LC_ALL=C; %s) 2>&1", command);
    assert_contains(result.out, part);
    assert_int_equal(result.status, status);
    result_free(&result);
}

TEST(a_summary_counts_lists_and_draws_them)
{
    expect("wirelag report rare", 0, "unexplained: Responses of 1,508 bytes last 130 ms");
    expect("wirelag report rare --workload typing", 0,
           "8 of 200 keys took over 50 ms to settle, with about 1,500 bytes each.\n"
           "  The slowest, by seq: #200=131ms, #175=131ms,");
    expect("wirelag report rare --workload typing", 0, " 131 ms : ");
    expect("wirelag report always --json | tr -d ' \\n'", 0,
           "\"slow_keys\":{\"count\":200,\"keys\":[{\"seq\":200,\"settle_us\":131200.0,\"bytes\":"
           "1508},");
    expect("wirelag report always --json | tr -d ' \\n'", 0,
           "{\"seq\":191,\"settle_us\":131191.0,\"bytes\":1508}]}");
    expect("wirelag report even --json | tr -d ' \\n'", 0,
           "\"slow_keys\":{\"count\":0,\"keys\":[]}");
}

TEST(a_check_fails_on_them_and_without_data)
{
    expect("wirelag report rare --check slow==0", 1, "slow is 8 in rare, typing");
    expect("wirelag report rare --check 'slow<=4%' --check outliers==0", 0, "");
    expect("grep -v budget rare | wirelag report - --check slow==0", 1,
           "the session has no budget");
    expect("cut -d, -f1-4,7- rare | wirelag report - --check slow==0", 1, "slow has no data");
}

TEST(a_comparison_has_rows_for_them_and_the_gate_fails)
{
    expect("wirelag compare even rare", 0,
           "slow (50ms)          0%      4.0%     +4.0%    +1.3% to +7.7%  more slow\n");
    expect("wirelag compare even always", 0,
           "bytes median         96      1508     +1412    +1412 to +1412  more bytes\n");
    expect("wirelag compare even rare --fail-if-slower 10%", 1, "slow keys rose from 0% to 4%");
    expect("wirelag compare even lenient --fail-if-slower 10%", 1, "slow keys rose from 0% to 4%");
    expect("wirelag compare even once --fail-if-slower 10%", 0, "more samples to tell from chance");
    expect("wirelag compare rare even --fail-if-slower 10%", 0, "fewer slow");
}

TEST(a_replay_ends_on_a_ranking_by_the_figure_that_moved)
{
    expect("(cat always; tail -n +2 even) | awk -F, -v OFS=, 'NR > 2 { $2 = NR } 1' > both && "
           "wirelag replay both | tail -n 6",
           0, "typing, ranked by median settle time:");
    expect("wirelag replay both | tail -n 1", 0,
           "slower: +122 ms (+122 to +122 ms); but rtt -400 us; 200 slow");
}

/* A busy host can make other keys slow too, so these are counted by their bytes. It can also
 * have one left out. */
TEST(a_run_finds_each_rare_repaint)
{
    write_file(scratch_path("editor.py"), editor, strlen(editor));
    const char profile[] = "[profile]\nenter = <C-e>\nleave =\nignored =\n";
    write_file(scratch_path("plain.ini"), profile, strlen(profile));
    expect("wirelag run --exec 'python3 editor.py 25' --baud 115200 --profile plain.ini -n 200 "
           "--fast -o run.csv --check slow==0",
           1, "check 'slow==0' failed");
    expect("awk -F, '$7 == \"ok\" && $10 > 50000 && $11 > 1400 { n++ } $12 == \"host\" && $7 == "
           "\"unknown\" { delayed++ } "
           "END { print (n < 8 && n + delayed >= 8 ? 8 : n) \" repaints\" }' run.csv",
           0, "8 repaints");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_summary_counts_lists_and_draws_them),
        cmocka_unit_test(a_check_fails_on_them_and_without_data),
        cmocka_unit_test(a_comparison_has_rows_for_them_and_the_gate_fails),
        cmocka_unit_test(a_replay_ends_on_a_ranking_by_the_figure_that_moved),
        cmocka_unit_test(a_run_finds_each_rare_repaint),
    };
    return cmocka_run_group_tests(tests, write_sessions, NULL);
}
