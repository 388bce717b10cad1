/* compare with three files or more, and the commit that names a build, end to end. */
#include <malloc.h>
#include <stdio.h>

#include "support/process.h"
#include "support/unit.h"
#include "wirelag/report/compare.h"

/* 100 keys whose rtt is spread over 4 ms from `from_ms`; the last few settle late, or are lost. */
static void write_build(const char *name, const char *label, double from_ms, int slow, int lost)
{
    FILE *file = fopen(scratch_path(name), "w");
    require(file != NULL);
    fprintf(file,
            "kind,segment,status,rtt_us,settle_us,name,value\nmeta,,,,,budget,50ms\n"
            "meta,,,,,commit,c0ffee%c\n",
            name[0]);
    for (int i = 0; i < 100; i++) {
        const double rtt_us = 1000 * from_ms + 40 * (i + 0.5);
        fprintf(file, "sample,%s,%s,%.3f,%.3f,,\n", label, i < 100 - lost ? "ok" : "lost", rtt_us,
                rtt_us + (i < 100 - slow ? 1000 : 90000));
    }
    assert_int_equal(fclose(file), 0);
}

static int write_builds(void **state)
{
    (void)state;
    write_build("a.csv", "x", 10, 0, 0);
    write_build("b.csv", "x", 10.1, 0, 0);
    write_build("c.csv", "x", 20, 0, 0);
    write_build("d.csv", "x", 20.1, 0, 0);
    write_build("e.csv", "x", 10, 25, 0);
    write_build("f.csv", "v2", 10, 0, 30);
    write_build("1.csv", "x", 10.5, 0, 0);
    write_build("2.csv", "x", 11, 0, 0);
    return 0;
}

static void expect(const char *arguments, int status, const char *out, const char *err)
{
    struct result result = run_shell("LC_ALL=C wirelag compare %s", arguments);
    if (result.status != status)
        fail_msg("%s: status %d\n%s%s", arguments, result.status, result.out, result.err);
    assert_contains(result.out, out);
    assert_contains(result.err, err);
    result_free(&result);
}

TEST(each_build_has_a_row_and_the_change_is_pointed_to)
{
    expect("./a.csv ./b.csv ./c.csv ./d.csv", 0,
           "x, typing: medians, and the change in settle against the first build\n"
           "  build              rtt   settle    change  trend   verdict\n"
           "  a.csv c0ffeea  12.0 ms  13.0 ms         -  ####    baseline\n"
           "  b.csv c0ffeeb  12.1 ms  13.1 ms   +100 us  ####    no difference shown\n"
           "> c.csv c0ffeec  22.0 ms  23.0 ms  +10.0 ms  ######  slower\n"
           "  d.csv c0ffeed  22.1 ms  23.1 ms  +10.1 ms  ######  slower\n\n"
           "Changed at c.csv c0ffeec: settle median from 13.1 ms to 23.1 ms, rtt median",
           "");
    expect("a.csv c.csv b.csv --markdown", 0,
           "| \\> b.csv c0ffeeb | 12.1 ms | 13.1 ms | +100 us | ███▌ |", "");
    expect("a.csv b.csv a.csv", 0, "No one build stands out.\n", "");
    expect("a.csv 1.csv 2.csv --against previous", 0,
           "but the last is slower than the first (+1.00 ms).", "");
    expect("a.csv $(cat a.csv f.csv | sed 104d > both.csv; echo both.csv) b.csv --baseline x", 0,
           "pick one --segment", "");
    expect("a.csv b.csv c.csv -S 3", 0, "too few samples to tell where", "");
}

TEST(what_a_median_hides_is_in_the_row_too)
{
    expect("a.csv b.csv e.csv", 0, "no difference shown; settle p95 slower; more slow\n", "");
    expect("a.csv b.csv e.csv", 0, "Changed at e.csv c0ffeee: slow keys from 0% to 25.0%.", "");
    expect("a.csv b.csv f.csv", 0, "Changed at f.csv c0ffeef (v2): lost keys from 0% to 30.0%.",
           "");
}

TEST(the_baseline_is_the_first_or_the_previous_also_for_the_gate_and_json)
{
    expect("a.csv c.csv d.csv --against previous", 0,
           "23.1 ms   +100 us  ######  no difference shown\n", "");
    expect("c.csv a.csv d.csv --fail-if-slower 10%", 0, "", "");
    expect("c.csv a.csv d.csv --fail-if-slower 10% --against previous", 1, "",
           "in d.csv (x) against a.csv (x)");
    expect("a.csv b.csv c.csv --against previous --json | python3 -c 'import json, sys\n"
           "root = json.load(sys.stdin)\n"
           "print(*root, *[c[s][\"file\"] for c in root[\"comparisons\"] for s in (\"baseline\", "
           "\"candidate\")])'",
           0, "comparisons simulated warnings a.csv b.csv b.csv c.csv\n", "");
    expect("a.csv --against previous", 2, "", "use --baseline");
    expect("a.csv b.csv --against last", 2, "", "previous");
    expect("$(yes a.csv | head -1001)", 2, "", "1000");
}

TEST(a_run_in_a_checkout_records_its_commit)
{
    struct result result = run_shell(
        "measure() { wirelag run --exec cat -p raw -n 1 --warmup 0 -o ../$1 > /dev/null || exit; };"
        "export GIT_CEILING_DIRECTORIES=$PWD; mkdir firmware; cd firmware; measure none.csv;"
        "git init -q; echo 1 > main.c; git add .; git -c user.name=t -c user.email=t@example.com "
        "commit -qm 1;"
        "measure clean.csv; echo 2 > main.c; measure dirty.csv; cd ..;"
        "grep -o ',commit,[^,]*' none.csv clean.csv dirty.csv | sed s/$(git -C firmware rev-parse "
        "--short HEAD)/HEAD/");
    assert_string_equal(result.out, "clean.csv:,commit,HEAD\ndirty.csv:,commit,HEAD-dirty\n");
    result_free(&result);
}

/* A runner may limit address space, which counts memory that is never touched. */
TEST(the_empty_models_of_the_most_builds_take_under_half_a_gigabyte)
{
    struct wl_model *model = wl_model_new();
    assert_true(malloc_usable_size(model) * WL_BUILDS_MAX < 500000000);
    wl_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_build_has_a_row_and_the_change_is_pointed_to),
        cmocka_unit_test(what_a_median_hides_is_in_the_row_too),
        cmocka_unit_test(the_baseline_is_the_first_or_the_previous_also_for_the_gate_and_json),
        cmocka_unit_test(a_run_in_a_checkout_records_its_commit),
        cmocka_unit_test(the_empty_models_of_the_most_builds_take_under_half_a_gigabyte),
    };
    return cmocka_run_group_tests(tests, write_builds, NULL);
}
