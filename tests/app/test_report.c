/* wirelag report, end to end. Python's standard library is the independent reader and calculator.
 */
#include <stdio.h>

#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/rng.h"

static const char session[] =
    "kind,seq,time_us,segment,workload,status,rtt_us,visible_us,settle_us,bytes,name,value,lag_us,"
    "timed_from,span_us,baud,frame_bits\n"
    "meta,,0,,,,,,,,format,1\n"
    "meta,,0,,,,,,,,gap,80ms\n"
    "meta,,0,,,,,,,,budget,15ms\n"
    "meta,,0,,,,,,,,started_unix_ns,1700000000000000001\n"
    "meta,,0,,,,,,,,target,tcp bench:3333\n"
    "meta,,0,,,,,,,,command,wirelag run --tcp bench:3333\n"
    "sample,1,0,a,typing,warmup,90000,90000,90000,11,,,0,,100000,100000,10\n"
    "sample,2,100000,a,typing,ok,10000,10500,11000,11,,,20,,100000,100000,10\n"
    "sample,3,200000,a,typing,lost,,,,0,,,30,,100000,100000,10\n"
    "sample,4,300000,a,typing,ok,20000,20500,21000,11,,,40,,100000,100000,10\n"
    "sample,5,400000,a,typing,wrong,1000,,2000,18,order,,30,,100000,100000,10\n"
    "link,,500000,,,,,,,,down,unplugged\n"
    "link,,2500000,,,,,,,,up,back\n"
    "warning,,2500000,,,,,,,,quiet,raise --quiet to 80ms\n"
    "sample,6,3000000,b,repeat,ok,7000,,8000,11,,,5000,due,,,\n"
    "sample,7,4000000,b,idle,ok,,,,50,,,,,1000000,100000,10\n";

static void write_text(const char *name, const char *text)
{
    write_file(scratch_path(name), text, strlen(text));
}

static int write_session(void **state)
{
    (void)state;
    write_text("s.csv", session);
    return 0;
}

/* `out` must be the whole output; `err` a part of the messages, or empty for none. */
static void expect(const char *command, int status, const char *out, const char *err)
{
    struct result result = run_shell("%s", command);
    if (result.status != status)
        fail_msg("%s: status %d\n%s", command, result.status, result.err);
    if (out != NULL)
        assert_string_equal(result.out, out);
    if (*err == '\0')
        assert_string_equal(result.err, "");
    assert_contains(result.err, err);
    result_free(&result);
}

static void expect_json(const char *options, const char *expression, const char *printed)
{
    char command[1024];
    snprintf(command, sizeof command,
             "wirelag report --json %s | python3 -c 'import json, sys\n"
             "root = json.load(sys.stdin); s = root[\"segments\"]; print(%s)'",
             options, expression);
    expect(command, 0, printed, "");
}

TEST(a_part_of_a_session_has_only_its_own_stalls)
{
    static const char count[] = "sum(entry[\"stalls\"][\"count\"] for entry in s), len(s)";
    write_text("stalls.csv", "kind,seq,time_us,segment,workload,status,rtt_us,name,value\n"
                             "meta,,0,,,,,budget,50ms\n"
                             "sample,1,1000,a,typing,ok,100,,\n"
                             "stall,,1500,a,,,,typing,900000\n"
                             "sample,2,2000,a,typing,ok,100,,\n"
                             "sample,3,3000,b,enter,ok,100,,\n"
                             "stall,,3500,b,,,,edit,900000\n"
                             "sample,4,4000,b,join,ok,100,,\n");
    expect_json("stalls.csv", count, "2 3\n");
    expect_json("stalls.csv --segment a", count, "1 1\n");
    expect_json("stalls.csv --workload enter", count, "1 1\n");
    expect_json("stalls.csv --workload join", count, "0 1\n");
    expect_json("stalls.csv --start 2 --stop 2", count, "0 1\n");
}

TEST(percentiles_agree_with_an_independent_calculation)
{
    static const int counts[] = {1, 2, 10, 1000, 20000};
    write_text(
        "oracle.py",
        "import json, math, statistics, sys\n"
        "values = [float(line) for line in open('n.csv').read().split()[1:]]\n"
        "cuts = statistics.quantiles(values, n=100, method='inclusive') if values[1:] \\\n"
        "    else values * 99\n"
        "want = dict(min=min(values), median=statistics.median(values), p95=cuts[94],\n"
        "            p99=cuts[98], max=max(values), mean=statistics.fmean(values),\n"
        "            stddev=statistics.pstdev(values),\n"
        "            min_seq=len(values) - values[::-1].index(min(values)),\n"
        "            max_seq=len(values) - values[::-1].index(max(values)), count=len(values))\n"
        "got = json.load(sys.stdin)['segments'][0]['rtt_us']\n"
        "print(got.keys() == want.keys(),\n"
        "      [key for key in want if abs(got[key] - want[key]) > 1e-5])\n");
    struct wl_rng rng = {6};
    for (size_t i = 0; i < WL_COUNT(counts); i++) {
        FILE *file = fopen(scratch_path("n.csv"), "w");
        require(file != NULL);
        fputs("rtt_us\n", file);
        for (int k = 0; k < counts[i]; k++)
            fprintf(file, "%.3f\n", 500 / (1.001 - wl_rng_unit(&rng)));
        assert_int_equal(fclose(file), 0);
        expect("wirelag report n.csv --json | python3 oracle.py", 0, "True []\n", "");
    }
}

TEST(the_json_has_an_entry_for_each_segment_and_workload)
{
    expect_json("s.csv", "[(e[\"label\"], e[\"workload\"], e[\"sent\"], e[\"lost\"]) for e in s]",
                "[('a', 'typing', 4, 1), ('b', 'idle', 0, 0), ('b', 'repeat', 1, 0)]\n");
    expect_json(
        "s.csv",
        "[s[0][k] for k in \"status median_bytes wire_percent outliers order_errors\".split()]",
        "[{'ok': 2, 'lost': 1, 'wrong': 1}, 11, 1.0, 1, 1]\n");
    expect_json("s.csv", "s[0][\"split\"]",
                "{'wire_out_us': 100.0, 'board_us': 14800.0, 'wire_back_us': 1100.0, "
                "'limit': 'firmware'}\n");
    expect_json("s.csv", "[k in s[2] for k in (\"rtt_us\", \"visible_us\", \"wire_percent\")]",
                "[True, False, False]\n");
    expect_json("s.csv", "root[\"link\"][\"outage_us\"], root[\"warnings\"][0][\"topic\"]",
                "2000000.0 quiet\n");
}

TEST(part_of_a_session_can_be_chosen)
{
    expect_json("-F s.csv -s 3 -S 4", "len(s), s[0][\"sent\"], s[0][\"lost\"]", "1 2 1\n");
    expect_json("- --segment b --workload repeat < s.csv", "len(s), s[0][\"rtt_us\"][\"max\"]",
                "1 7000.0\n");
    expect("wirelag report s.csv --segment c", 2, "", "no segment 'c'; it has 'a', 'b'");
    expect("wirelag report s.csv --workload paste", 2, "", "no samples in the part asked for");
    expect("wirelag report s.csv -s 5 -S 4", 2, "", "--start 5 is after --stop 4");
    expect("(head -1 s.csv; tail -n +2 s.csv | sort -t, -k7,7nr) > sorted.csv;"
           "wirelag report sorted.csv -m -S 5 > one; wirelag report s.csv -m -S 5 | cmp - one",
           0, "", "");
}

TEST(the_text_explains_itself)
{
    static const char *const parts[] = {
        "the network is in the figures",
        "a, typing: 4 keys, 1 lost, 1 left out, 11 bytes a response, wire 1.0%",
        "  rtt       10.0 ms   15.0 ms   19.5 ms   19.9 ms   20.0 ms   15.0 ms   5.00 ms\n",
        "10 ms | ################## 1",
        "1 lost (25.0%): never answered",
        "3 received, 1 with an rtt over 15ms, 1 out of order.",
        "wire out 0.10 + board 14.80 + wire back 1.10 = 16.00 ms",
        "idle: 50 bytes unprompted in 1.00 s, wire 0.5%",
        "The link went down 1 time, for 2.00 s in all",
        "Warning: raise --quiet to 80ms",
    };
    struct result result = run_shell(
        "export LC_ALL=C; wirelag report s.csv --segment a; wirelag report s.csv --segment b");
    for (size_t i = 0; i < WL_COUNT(parts); i++)
        assert_contains(result.out, parts[i]);
    result_free(&result);
    expect("LC_ALL=C.UTF-8 wirelag report s.csv --segment a | grep -c -m1 '█'", 0, "1\n", "");
}

TEST(rows_follow_the_format)
{
    expect("wirelag report s.csv -f '%d,%d\\n' -a TR", 0,
           "100000000,110000000\n300000000,320000000\n3000000000,3002000000\n",
           "left out 1 key with no answer");
    expect("wirelag report s.csv -s 2 -S 2 -f '%u %T %T %T %T %x 100%%\\t\\101\\x42\\\\' -a qBCSan",
           0, "2 1700000000.000000001 0.080000000 0.099980000 0.111000000 b 100%\tAB\\", "");
    expect("wirelag report s.csv -f '%u %d;' -a qV", 0, "2 110500000;4 320500000;",
           "left out 1 key without one of the times");
    expect("wirelag report s.csv --all -f '%u ' -a q", 0, "1 2 4 5 6 ", "with no answer");
    write_text("early.csv", "time_us,rtt_us,lag_us\n1,5,250001\n");
    expect("wirelag report early.csv -f %T -a S", 0, "-0.250000000", "");
    expect("wirelag report early.csv -f %T -a C", 4, "", "does not record its gap");
    write_text("bare.csv", "rtt_us\n5\n7\n");
    expect("wirelag report bare.csv -f '%d,%d;' -a TR", 0, "0,5000;0,7000;", "so T is 0");
    expect("wirelag report bare.csv -f '%d;' -a S", 0, "0;0;", "so S is T");
    expect("wirelag report bare.csv -f '%d;' -a n", 0, "0;0;", "so n is 0");
    expect("wirelag report bare.csv -f '%d;' -a B", 0, "0;0;", "so B is 0");
    expect("wirelag report bare.csv -f '%d;' -a q", 0, "1;2;", "");
}

TEST(metric_lines_have_isochrons_form)
{
    expect(
        "wirelag report s.csv -m --segment a", 0,
        "Summary of a, typing:\n"
        "Keys lost: 1 of 4 (25.000%)\n"
        "Keys left out: 1 (wrong, overlapped or unknown)\n"
        "rtt: min 10000000 max 20000000 mean 15000000.000 stddev 5000000.000, min at seqid 2, "
        "max at seqid 4\n"
        "visible: min 10500000 max 20500000 mean 15500000.000 stddev 5000000.000, min at seqid 2, "
        "max at seqid 4\n"
        "settle: min 11000000 max 21000000 mean 16000000.000 stddev 5000000.000, min at seqid 2, "
        "max at seqid 4\n"
        "paint: min 1000000 max 1000000 mean 1000000.000 stddev 0.000, min at seqid 4, max at "
        "seqid 4\n"
        "send lag: min 20000 max 40000 mean 30000.000 stddev 7071.068, min at seqid 2, max at "
        "seqid 4\n",
        "");
}

TEST(mistakes_are_named_before_the_file_is_read)
{
    static const char *const cases[][2] = {
        {"-f '%s' -a q", "'%s' is not a code"},
        {"-f '%5d' -a q", "with no width"},
        {"-f 'x%' ", "'%' is not a code"},
        {"-f '\\q'", "'\\q' is not an escape"},
        {"-f '%d %d' -a T", "2 codes, but --printf-args has 1 variable"},
        {"-f '%d' -a z", "no variable 'z'"},
        {"-f '%d' -a w", "T stands for w, s and t"},
        {"-f '%T' -a n", "'n' is not a time"},
        {"-a TR", "goes with a format"},
        {"--json --markdown", "takes one of"},
        {"-F s.csv", "one session file"},
        {"--check rtt.p95", "needs a figure"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        char command[128];
        snprintf(command, sizeof command, "wirelag report missing.csv %s", cases[i][0]);
        expect(command, 2, "", cases[i][1]);
    }
    expect("wirelag report missing.csv", 4, "", "missing.csv");
    expect("wirelag report s.csv > /dev/full", 4, "", "No space left");
}

TEST(a_picture_replaces_nothing_unasked)
{
    write_text("old.svg", "precious");
    expect("wirelag report s.csv --svg old.svg", 4, "", "add --force");
    expect("cat old.svg", 0, "precious", "");
    expect("wirelag report s.csv --svg ./s.csv --force", 4, "", "is the session itself");
    expect("wirelag report s.csv --svg no/such.svg", 4, "", "cannot write no/such.svg");
    expect("wirelag report s.csv --svg old.svg --force > /dev/null &&"
           "wirelag report s.csv --svg - | cmp - old.svg && grep -c 'a, typing' old.svg",
           0, "1\n", "");
}

TEST(one_key_is_printed_in_full)
{
    expect("wirelag report s.csv --key 4 | head -1", 0,
           "#4 (a, typing): ok, rtt 20.0 ms, visible 20.5 ms, settle 21.0 ms, 11 bytes\n", "");
    expect("wirelag report s.csv --key 99", 2, "", "no key has the number 99");
    expect("wirelag report s.csv --key 4 --svg -", 2, "", "standard output takes one of");
}

TEST(a_trace_is_written_like_any_other_file)
{
    expect("wirelag report s.csv --perfetto t.json > /dev/null && wirelag report s.csv --perfetto "
           "- | cmp - t.json &&"
           "python3 -c 'import json; print(len(json.load(open(\"t.json\"))[\"traceEvents\"]) > 5)'",
           0, "True\n", "");
    expect("wirelag report s.csv --perfetto t.json", 4, "", "add --force");
    expect("wirelag report s.csv --perfetto u --html u", 2, "",
           "--html and --perfetto name the same");
}

TEST(a_prediction_is_added_to_the_summary_and_checks_ignore_it)
{
    expect("awk 'BEGIN { print \"rtt_us,settle_us,bytes,sent_bytes,baud,frame_bits\";"
           "for (i = 0; i < 100; i++) print 3000 + i \",\" 102000 + i \",100,1,10000,10\" }' > "
           "paced.csv",
           0, "", "");
    expect_json("paced.csv --what-if baud=100000 --check 'settle.min>100ms'",
                "round(s[0][\"prediction\"][\"settle_us\"][\"median\"] / 1000)", "11\n");
    expect("wirelag report paced.csv --what-if baud=100000 --html - | grep -c 'Predicted'", 0,
           "1\n", "");
    expect("sed '1s/$/,workload/; 2,51s/$/,enter/; 52,$s/$/,page/' paced.csv | wirelag report - "
           "--what-if baud=100000 | grep -c ': median rtt'",
           0, "2\n", "");
    expect("wirelag report paced.csv --what-if baud=100000 | grep -c 'assumes.*hides no pause'", 0,
           "1\n", "");
    expect_json("paced.csv --what-if baud=100000", "\"prediction_assumes\" in s[0]", "True\n");
    expect_json("paced.csv --what-if baud=5000", "\"prediction_assumes\" in s[0]", "False\n");
    expect_json("paced.csv --what-if fps=120", "s[0][\"prediction_refused\"][:15]",
                "it is not known\n");
    expect("wirelag report paced.csv --what-if fps=120 > out && grep -c 'no prediction' out", 0,
           "1\n", "");
    expect("wirelag report paced.csv --what-if colour=red", 2, "", "give fps=N");
    expect("wirelag report paced.csv --what-if baud=100000 -m", 2, "", "does not go with");
}

TEST(the_evidence_page_has_its_sections)
{
    expect("wirelag report s.csv --markdown | grep '^## \\|^| a | typing | [1r]\\|^    '", 0,
           "## Environment\n## Findings\n## Warm-up and counts\n| a | typing | 1 | 4 | 2 | 1 | 11 "
           "| 1.0% |\n"
           "## Timings\n| a | typing | rtt | 15.0 ms | too few samples | 19.5 ms | 20.0 ms |\n"
           "## Notes\n## What these figures do not claim\n## Repeating the run\n"
           "    wirelag run --tcp bench:3333\n",
           "");
}

TEST(a_label_stays_text_in_every_form)
{
    write_text("odd.csv", "segment,rtt_us\n\"<b>&|\033[2J\xc2\x9b \xc3\xa9\xef\xbf\xbf\",5\n");
    expect("LC_ALL=C wirelag report odd.csv | grep typing:", 0, "<b>&|?[2J? ??, typing: 1 key\n",
           "");
    expect_json("odd.csv", "ascii(s[0][\"label\"])", "'<b>&|\\x1b[2J\\x9b \\xe9\\uffff'\n");
    expect("wirelag report odd.csv --markdown | grep -c '^| \\\\<b\\\\>\\\\&\\\\|?\\\\\\[2J'", 0,
           "2\n", "");
    expect("wirelag report odd.csv --svg - | python3 -c 'import sys, xml.etree.ElementTree as x\n"
           "print(ascii([t for t in x.parse(sys.stdin).getroot().itertext() if \"typing\" in t]))'",
           0, "['<b>&|?[2J? \\xe9?, typing']\n", "");
}

TEST(checks_set_the_exit_status)
{
    expect("wirelag report s.csv --check 'rtt.p95<20ms' --check 'lost<=25%' --check 'sent>0'", 0,
           NULL, "passed without 1 of the 4 keys");
    expect("wirelag report s.csv --check 'rtt.p95<19.5ms' --check 'sent>0'", 1, NULL,
           "check 'rtt.p95<19.5ms' failed: rtt.p95 is 19.5 ms in a, typing\n");
    expect("wirelag report s.csv --check 'lost==0' --check 'visible.max<1s' 2>&1 >/dev/null", 1,
           "wirelag: note: check 'visible.max<1s' passed without 1 of the 4 keys in a, which were "
           "wrong, overlapped or unknown\n"
           "wirelag: check 'lost==0' failed: lost is 1 in a, typing\n"
           "wirelag: check 'visible.max<1s' failed: visible.max has no data in b, repeat\n",
           "");
    expect("printf 'rtt_us\\n34741.655\\n' | wirelag report - --check 'rtt.p95<20ms' --check "
           "'rtt.p95<34.7ms' --check 'rtt.p95>34.7417ms' 2>&1 >/dev/null | cut -d' ' -f7",
           0, "34.7\n34.74\n34.7\n", "");
    expect("wirelag report s.csv --workload idle --check 'wire<1%'", 0, NULL, "");
    expect("wirelag report s.csv --workload idle --check 'lost==0'", 1, NULL, "no data");
    expect("wirelag report s.csv -s 99 --check 'lost==0'", 1, NULL, "no data");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_part_of_a_session_has_only_its_own_stalls),
        cmocka_unit_test(percentiles_agree_with_an_independent_calculation),
        cmocka_unit_test(the_json_has_an_entry_for_each_segment_and_workload),
        cmocka_unit_test(part_of_a_session_can_be_chosen),
        cmocka_unit_test(the_text_explains_itself),
        cmocka_unit_test(rows_follow_the_format),
        cmocka_unit_test(metric_lines_have_isochrons_form),
        cmocka_unit_test(mistakes_are_named_before_the_file_is_read),
        cmocka_unit_test(a_picture_replaces_nothing_unasked),
        cmocka_unit_test(one_key_is_printed_in_full),
        cmocka_unit_test(a_trace_is_written_like_any_other_file),
        cmocka_unit_test(a_prediction_is_added_to_the_summary_and_checks_ignore_it),
        cmocka_unit_test(the_evidence_page_has_its_sections),
        cmocka_unit_test(a_label_stays_text_in_every_form),
        cmocka_unit_test(checks_set_the_exit_status),
    };
    return cmocka_run_group_tests(tests, write_session, NULL);
}
