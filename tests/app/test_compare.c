/* wirelag compare, end to end. */
#include <stdio.h>

#include "support/process.h"
#include "support/unit.h"

struct segment {
    const char *label; /* NULL ends a list */
    int keys;
    double frame_us; /* RTTs are spread evenly from 1 ms over this much */
    int lost;
};

static void write_session(const char *name, const char *gap, const struct segment *segments)
{
    FILE *file = fopen(scratch_path(name), "w");
    require(file != NULL);
    fprintf(file, "kind,segment,status,rtt_us,settle_us,name,value\nmeta,,,,,gap,%s\n", gap);
    for (const struct segment *segment = segments; segment->label != NULL; segment++) {
        for (int i = 0; i < segment->keys; i++) {
            const double rtt_us = 1000 + segment->frame_us * (i + 0.5) / segment->keys;
            fprintf(file, "sample,%s,ok,%.3f,%.3f,,\n", segment->label, rtt_us, rtt_us + 1000);
        }
        for (int i = 0; i < segment->lost; i++)
            fprintf(file, "sample,%s,lost,,,,\n", segment->label);
    }
    assert_int_equal(fclose(file), 0);
}

static int write_sessions(void **state)
{
    (void)state;
    write_session("sweep.csv", "80ms",
                  (struct segment[]){{"fps=30", 100, 32000, 0}, {"fps=60", 100, 16000, 0}, {0}});
    write_session("slow.csv", "80ms", (struct segment[]){{"fps=30", 100, 32000, 0}, {0}});
    write_session("fast.csv", "80ms", (struct segment[]){{"fps=60", 100, 16000, 0}, {0}});
    write_session("close.csv", "50ms", (struct segment[]){{"", 50, 20000, 0}, {0}});
    write_session("lossy.csv", "80ms", (struct segment[]){{"fps=60", 100, 16000, 20}, {0}});
    write_session("dead.csv", "80ms", (struct segment[]){{"fps=60", 0, 0, 20}, {0}});
    write_session("few.csv", "80ms", (struct segment[]){{"fps=60", 3, 16000, 0}, {0}});
    write_session("short.csv", "80ms", (struct segment[]){{"fps=60", 20, 26000, 0}, {0}});
    write_session("stalls.csv", "80ms",
                  (struct segment[]){{"fps=60", 92, 16000, 0}, {"fps=60", 8, 9e6, 0}, {0}});
    write_session("hiccups.csv", "80ms",
                  (struct segment[]){{"fps=60", 47, 16000, 0}, {"fps=60", 3, 9e6, 0}, {0}});
    write_session("prompt.csv", "80ms", (struct segment[]){{"", 100, 20, 0}, {0}});
    write_session("drifted.csv", "80ms", (struct segment[]){{"", 100, 300, 0}, {0}});
    write_session("empty.csv", "80ms", (struct segment[]){{0}});
    struct result result = run_shell("sed s/lost/wrong/ lossy.csv > garbled.csv &&"
                                     "sed s/gap,80ms/budget,50ms/ fast.csv > lax.csv &&"
                                     "sed s/gap,80ms/budget,2ms/ fast.csv > strict.csv &&"
                                     "sed s/lost/unknown/ lossy.csv > crashing.csv &&"
                                     "sed '/unknown/s/,$/host,/' crashing.csv > busy.csv &&"
                                     "sed s/lost/overlapped/ lossy.csv > chatty.csv &&"
                                     "sed s/lost/unsettled/ lossy.csv > restless.csv");
    const int status = result.status;
    result_free(&result);
    return status;
}

/* Both texts are looked for as parts; an empty `err` means that there must be no message. */
static void expect(const char *arguments, int status, const char *out, const char *err)
{
    struct result result = run_shell("wirelag compare %s", arguments);
    if (result.status != status)
        fail_msg("%s: status %d\n%s%s", arguments, result.status, result.out, result.err);
    assert_contains(result.out, out);
    assert_contains(result.err, err);
    assert_true(*err != '\0' || *result.err == '\0');
    result_free(&result);
}

TEST(one_files_segments_are_compared_with_its_first)
{
    expect("sweep.csv", 0, "fps=60 against fps=30, typing: 100 and 100 keys", "");
    expect("sweep.csv", 0,
           "rtt median      17.0 ms   9.00 ms  -8.00 ms -11.8 to -4.24 ms  faster\n", "");
    expect("sweep.csv --baseline fps=60", 0, "+8.00 ms +4.24 to +11.8 ms  slower\n", "");
    expect("sweep.csv --baseline 60", 2, "", "it has 'fps=30', 'fps=60'");
    expect("slow.csv", 2, "", "name a second file");
}

TEST(files_are_paired_by_label_where_they_share_one)
{
    expect("slow.csv fast.csv", 0, "fast.csv (fps=60) against slow.csv (fps=30), typing", "");
    expect("sweep.csv fast.csv", 0, "fast.csv (fps=60) against sweep.csv (fps=60)", "");
    expect("sweep.csv fast.csv --baseline fps=30", 0, "(fps=60) against sweep.csv (fps=30)", "");
    expect("fast.csv sweep.csv", 0, "no difference shown", "fast.csv has no baseline for fps=30");
    expect("slow.csv fast.csv lossy.csv", 0, "more lost", "");
    expect("slow.csv empty.csv", 4, "", "empty.csv has no samples");
    expect("slow.csv missing.csv", 4, "", "missing.csv");
}

TEST(different_settings_are_warned_of_in_every_form)
{
    static const char warning[] = "gap is 80ms in fast.csv but 50ms in close.csv";
    expect("fast.csv close.csv", 0, "no difference shown (~", warning);
    expect("fast.csv close.csv --json", 0, warning, warning);
    expect("lax.csv strict.csv", 0, "100 keys\nfigure",
           "budget is 50ms in lax.csv but 2ms in strict");
    expect("strict.csv lax.csv", 0, "slow (2ms)", "budget is 2ms");
    expect("fast.csv close.csv --markdown", 0, warning, warning);
    expect("fast.csv close.csv --markdown", 0, "| - | too few samples (\\~22 more) |", warning);
}

TEST(the_json_gives_each_verdict)
{
    expect("sweep.csv --json | python3 -c 'import json, sys\n"
           "c, = json.load(sys.stdin)[\"comparisons\"]; m = c[\"rtt_us\"][\"median\"]\n"
           "print(c[\"candidate\"], m[\"verdict\"], m[\"low\"] < m[\"difference\"] == -8000 < "
           "m[\"high\"],"
           "      \"visible_us\" in c, c[\"lost_percent\"][\"verdict\"])'",
           0,
           "{'file': 'sweep.csv', 'label': 'fps=60', 'sent': 100, 'status': {'ok': 100}} faster "
           "True False no difference "
           "shown",
           "");
}

TEST(a_change_as_small_as_the_hosts_drift_is_warned_of)
{
    expect("prompt.csv drifted.csv --fail-if-slower 10%", 1, "slower", "the host's drift");
    expect("prompt.csv fast.csv", 0, "slower", "");
}

TEST(the_gate_fails_on_a_slowdown_that_is_shown_and_over_the_limit)
{
    expect("slow.csv fast.csv --fail-if-slower 10%", 0, "faster", "");
    expect("fast.csv fast.csv --fail-if-slower 0%", 0, "no difference shown", "");
    expect("fast.csv slow.csv --fail-if-slower 10%", 1, "slower",
           "rtt.median rose from 9.00 ms to 17.0 ms (+88.9%) in slow.csv (fps=30)");
    expect("fast.csv slow.csv --fail-if-slower 100%", 0, "slower", "");
    expect("fast.csv slow.csv --fail-if-slower 10ms", 1, "", "10ms: rtt.p95 rose");
    expect("fast.csv close.csv --fail-if-slower 19%", 1, "", "note: rtt.median rose");
    expect("fast.csv short.csv --fail-if-slower 10%", 1, "too few samples", "10%: rtt.p95 rose");
    expect("fast.csv stalls.csv --fail-if-slower 10%", 1, "no difference shown",
           "10%: rtt.p95 rose");
    expect("fast.csv hiccups.csv --fail-if-slower 10%", 0, "", "note: rtt.p95 rose");
    expect("fast.csv slow.csv --fail-if-slower 10", 2, "", "a percentage or a time");
}

TEST(the_gate_fails_on_loss_and_on_what_it_cannot_judge)
{
    expect("fast.csv lossy.csv --fail-if-slower 10%", 1, "", "lost rose from 0% to 16.7%");
    expect("fast.csv - --fail-if-slower 10% < garbled.csv", 1, "", "wrong rose from 0% to 16.7%");
    expect("fast.csv restless.csv --fail-if-slower 10%", 1, "", "unsettled rose from 0% to 16.7%");
    expect("fast.csv busy.csv --fail-if-slower 10%", 0, "unknown", "");
    expect("fast.csv crashing.csv --fail-if-slower 10%", 1, "", "unknown rose from 0% to 16.7%");
    expect("fast.csv chatty.csv --fail-if-slower 10%", 1, "", "overlapped rose from 0% to 16.7%");
    expect("garbled.csv garbled.csv --fail-if-slower 10%", 0, "", "");
    expect("fast.csv dead.csv --fail-if-slower 10%", 1, "no data", "rtt has no data");
    expect("fast.csv few.csv --fail-if-slower 10%", 1, "", "too few samples to judge");
    expect("fast.csv empty.csv --fail-if-slower 10%", 1, "", "no data");
    expect("slow.csv --fail-if-slower 10%", 1, "", "no data to compare");
    expect("sweep.csv fast.csv --fail-if-slower 10%", 1, "", "against sweep.csv (fps=30)");
    expect("sweep.csv fast.csv --segment fps=60 --fail-if-slower 10%", 0, "", "");
}

TEST(a_report_and_a_passing_check_say_how_many_keys_were_left_out)
{
    struct result result = run_shell(
        "wirelag report chatty.csv --check 'rtt.p95<20ms' && wirelag report chatty.csv -m");
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "120 keys, 20 left out");
    assert_contains(result.out, "Keys left out: 20");
    assert_contains(result.err, "passed without 20 of the 120 keys");
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_files_segments_are_compared_with_its_first),
        cmocka_unit_test(files_are_paired_by_label_where_they_share_one),
        cmocka_unit_test(different_settings_are_warned_of_in_every_form),
        cmocka_unit_test(the_json_gives_each_verdict),
        cmocka_unit_test(a_change_as_small_as_the_hosts_drift_is_warned_of),
        cmocka_unit_test(the_gate_fails_on_a_slowdown_that_is_shown_and_over_the_limit),
        cmocka_unit_test(the_gate_fails_on_loss_and_on_what_it_cannot_judge),
        cmocka_unit_test(a_report_and_a_passing_check_say_how_many_keys_were_left_out),
    };
    return cmocka_run_group_tests(tests, write_sessions, NULL);
}
