/* Sessions through the program itself: the version 1 file, other programs' copies of it, a killed
 * run and a full disk. */
#include "support/unit.h"

#include <signal.h>
#include <stdio.h>

#include "support/process.h"

#define VERSION_1 WIRELAG_SOURCE_DIR "/tests/session/fixtures/version-1.csv"

/* Rewrites in.csv as out.csv, after `change` has had its way with `rows` and `style`. */
#define REWRITE(change)                                                 \
    "python3 -c 'import csv, random\n"                                  \
    "rows = list(csv.reader(open(\"in.csv\", newline=\"\")))\n"         \
    "style, encoding = {}, \"utf-8\"\n" change "\n"                     \
    "out = open(\"out.csv\", \"w\", newline=\"\", encoding=encoding)\n" \
    "csv.writer(out, **style).writerows(rows); out.close()'"

static char *output_of(struct result result)
{
    if (result.status != 0)
        fail_msg("status %d: %s", result.status, result.err);
    assert_string_equal(result.err, "");
    free(result.err);
    return result.out;
}

TEST(the_version_1_file_still_reads)
{
    char *out = output_of(run_shell("wirelag spark '%s'", VERSION_1));
    assert_contains(out, "run 1: complete");
    assert_contains(out, "45.531");
    free(out);
    out = output_of(run_shell("wirelag report --json '%s'", VERSION_1));
    assert_contains(out, "\"label\": \"fps=60\"");
    assert_contains(out, "\"sent\": 10");
    assert_contains(out, "\"median\": 6475.745");
    free(out);
}

TEST(a_copy_that_has_been_through_a_spreadsheet_reads_the_same)
{
    static const char *const rewrites[] = {
        REWRITE("rows[1:] = sorted(rows[1:], key=lambda row: row[12], reverse=True)"),
        REWRITE("rows[1:] = random.Random(1).sample(rows[1:], len(rows) - 1)"),
        REWRITE("rows = [row for row in rows if row[0] not in (\"rx\", \"tx\")]"),
        REWRITE(
            "rows = [row[:-1] for row in rows]; rows[1:] = sorted(rows[1:], key=lambda r: r[7])"),
        REWRITE("rows = [row[::-1] for row in rows]; rows[0] = [c.upper() for c in rows[0]]"),
        REWRITE("rows = [[\"Monday\"], []] + rows + [[\"\"] * 20]\n"
                "style, encoding = dict(delimiter=\"\\t\", quoting=csv.QUOTE_ALL), \"utf-16\""),
        REWRITE("rows = [[c.replace(\".\", \",\") if rows[0][i].endswith(\"_us\") else c\n"
                "         for i, c in enumerate(row)] for row in rows]\n"
                "style, encoding = dict(delimiter=\";\"), \"utf-8-sig\""),
    };
    static const char show[] = "wirelag report --json out.csv && wirelag spark --csv out.csv";
    char *expected =
        output_of(run_shell("cp '%s' in.csv && cp in.csv out.csv && %s", VERSION_1, show));
    for (size_t i = 0; i < WL_COUNT(rewrites); i++) {
        char *out = output_of(run_shell("%s && %s", rewrites[i], show));
        assert_string_equal(out, expected);
        free(out);
    }
    free(expected);
}

TEST(a_killed_run_leaves_a_session)
{
    const struct process run =
        process_start("exec wirelag run --sim --samples 5000 --output killed.csv");
    const bool written = wait_for_text(scratch_path("killed.csv"), "\nsample,9,");
    struct result result = process_finish(&run, SIGKILL);
    assert_true(written);
    result_free(&result);
    result = run_shell("wirelag report --json killed.csv");
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "\"median\"");
    result_free(&result);
}

TEST(a_full_disk_does_not_stop_the_run)
{
    struct result result = run_shell("wirelag run --sim --samples 4 --json --output /dev/full");
    assert_int_equal(result.status, 4);
    assert_contains(result.out, "\"sent\": 4");
    assert_contains(result.err, "No space left on device");
    result_free(&result);
}

/* The cast answers a query, types a word into vi, and leaves it with the keys that are given. */
static struct result play_cast(const char *command, const char *last_keys)
{
    char cast[512];
    const int len = snprintf(cast, sizeof cast,
                             "{\"version\": 2, \"width\": 400, \"height\": 24}\n"
                             "[0.01, \"i\", \"\\u001b[?2026;2$y\\u001b]11;rgb:0/0/0\\u0007\"]\n"
                             "[0.1, \"i\", \"iword\"]\n[0.3, \"i\", \"\\u001b\"]\n"
                             "[0.8, \"i\", \"%s\"]\n",
                             last_keys);
    write_file(scratch_path("vi.cast"), cast, (size_t)len);
    return run_shell(": >cast.txt && wirelag run --exec '%s' --keys vi.cast --size 80x24 "
                     "--watch 100ms --output cast.csv --force",
                     command);
}

TEST(keys_may_end_by_quitting_the_editor_but_not_by_its_failure)
{
    struct result result = play_cast("busybox vi cast.txt", ":wq\\r");
    assert_int_equal(result.status, 0);
    assert_null(strstr(result.err, "last screen"));
    assert_null(strstr(result.out, "went down"));
    result_free(&result);
    char *out = output_of(run_shell("cat cast.txt && grep -c ,complete,yes, cast.csv"));
    assert_string_equal(out, "word\n1\n");
    free(out);

    result = play_cast("busybox vi cast.txt; exit 1", ":wq\\r");
    assert_int_equal(result.status, 3);
    result_free(&result);
    result = play_cast("busybox vi cast.txt", ":wq\\r\"]\n[30, \"i\", \"more");
    assert_int_equal(result.status, 3);
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_version_1_file_still_reads),
        cmocka_unit_test(a_copy_that_has_been_through_a_spreadsheet_reads_the_same),
        cmocka_unit_test(a_killed_run_leaves_a_session),
        cmocka_unit_test(keys_may_end_by_quitting_the_editor_but_not_by_its_failure),
        cmocka_unit_test(a_full_disk_does_not_stop_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
