/* Every form of intact profiler output. */
#include <math.h>
#include <stdio.h>

#include "listing.h"
#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"

static void assert_complete(const struct listing *listing, const struct figures *figures)
{
    struct wl_spark *spark = parse_listing(listing);
    assert_int_equal(wl_spark_run_count(spark), 1);
    const struct wl_spark_run *run = wl_spark_latest(spark);
    assert_true(run->complete);
    assert_int_equal(run->time_count, figures->rows * WL_SPARK_SERIES_COUNT);
    assert_int_equal(run->note_count, 0);
    assert_int_equal(run->dual_radio, figures->dual_radio);
    assert_int_equal(run->all_statistics, figures->all_statistics);
    assert_truthful(run, figures);
    wl_spark_free(spark);
}

static void feed(struct wl_spark *spark, const char *from, const char *to)
{
    wl_spark_feed(spark, (const uint8_t *)from, (size_t)(to - from));
}

TEST(every_build_and_radio_is_read_whole)
{
    for (unsigned form = 0; form < 16; form++) {
        const struct figures boards[] = {manual_figures(), made_up_figures(7, 0.8),
                                         made_up_figures(8, 8), made_up_figures(8, 64)};
        struct figures figures = boards[form / 4];
        figures.all_statistics = form & 1;
        figures.dual_radio = form & 2;
        struct listing listing = {0};
        print_listing(&listing, &figures);
        assert_complete(&listing, &figures);
    }
}

TEST(the_fixtures_are_what_the_generator_prints)
{
    struct figures boards[] = {manual_figures(), made_up_figures(7, 0.8)};
    static const char *const paths[] = {WIRELAG_SOURCE_DIR "/tests/spark/fixtures/sr1120.log",
                                        WIRELAG_SOURCE_DIR
                                        "/tests/spark/fixtures/sr1000-statistics.log"};
    boards[1].all_statistics = boards[1].dual_radio = true;
    for (size_t i = 0; i < WL_COUNT(paths); i++) {
        struct listing listing = {0};
        print_listing(&listing, &boards[i]);
        if (getenv("WIRELAG_WRITE_FIXTURES") != NULL)
            write_file(paths[i], listing.text, listing.len);
        char *text = read_file(paths[i], NULL);
        require(text != NULL);
        assert_string_equal(text, listing.text);
        free(text);
    }
}

TEST(the_split_of_the_bytes_makes_no_difference)
{
    struct wl_rng rng = {5};
    for (int trial = 0; trial < 200; trial++) {
        struct figures figures = manual_figures();
        figures.all_statistics = trial % 4 == 0;
        struct listing listing = {0};
        print_listing(&listing, &figures);
        for (int k = 0; k < trial % 5; k++)
            listing.text[wl_rng_below(&rng, listing.len)] = (char)wl_rng_below(&rng, 256);
        struct wl_spark *whole = parse_listing(&listing);
        struct wl_spark *split = wl_spark_new();
        for (size_t at = 0; at < listing.len;) {
            const size_t most = trial % 2 == 0 ? 1 : 1 + wl_rng_below(&rng, 90);
            const size_t len = most < listing.len - at ? most : listing.len - at;
            feed(split, listing.text + at, listing.text + at + len);
            at += len;
        }
        wl_spark_finish(split);
        assert_int_equal(wl_spark_run_count(split), wl_spark_run_count(whole));
        const struct wl_spark_run *a = wl_spark_latest(whole);
        const struct wl_spark_run *b = wl_spark_latest(split);
        struct wl_spark_comparison comparison;
        wl_spark_compare(a, b, &comparison);
        assert_int_equal(comparison.count, a->time_count);
        for (size_t i = 0; i < comparison.count; i++)
            assert_true(comparison.changes[i].change_us == 0);
        assert_int_equal(a->note_count, b->note_count);
        wl_spark_free(whole);
        wl_spark_free(split);
    }
}

/* Rewrites each line, and squeezes its spaces to `space` if that is given. */
static struct listing reworded(const char *before, const char *after, const char *space)
{
    const struct figures figures = manual_figures();
    struct listing wire = {0};
    struct listing out = {0};
    print_listing(&wire, &figures);
    char *rest = wire.text;
    for (char *line; (line = strtok_r(rest, "\r\n", &rest)) != NULL;) {
        wl_text_append(out.text, sizeof out.text, "%s", before);
        for (char *word; space != NULL && (word = strtok_r(line, " \t", &line)) != NULL;)
            wl_text_append(out.text, sizeof out.text, "%s%s", word, space);
        wl_text_append(out.text, sizeof out.text, "%s%s", space == NULL ? line : "", after);
    }
    out.len = strlen(out.text);
    return out;
}

TEST(logs_and_pastes_read_like_the_wire)
{
    static const char *const forms[][3] = {
        {"[12:04:55.120] ", "\n", NULL},
        {"2026-03-01T12:04:55.120 -> ", "\r\n", NULL},
        {"\x1b[1;32m", "\x1b[0m\n", NULL},
        {"\x1b(B\x1b[K", "\r", NULL},
        {"> ", "  \n", NULL},
        {"", "\n", " "},
        {"", "\n", "\xc2\xa0"},
    };
    const struct figures figures = manual_figures();
    for (size_t i = 0; i < WL_COUNT(forms); i++) {
        const struct listing listing = reworded(forms[i][0], forms[i][1], forms[i][2]);
        assert_complete(&listing, &figures);
    }
    struct listing listing = reworded("", "\n", NULL);
    replace_text(&listing, "nb_tx_byte)) * 0.200 us/byte", "nb_tx_byte)");
    assert_complete(&listing, &figures);
}

TEST(progress_and_the_last_row_show_at_once)
{
    const struct figures figures = manual_figures();
    struct listing listing = {0};
    print_listing(&listing, &figures);
    struct wl_spark *spark = wl_spark_new();
    const char *measuring = strstr(listing.text, " 32 bytes") + strlen(" 32 bytes");
    feed(spark, listing.text, measuring);
    const struct wl_spark_run *run = wl_spark_latest(spark);
    assert_string_equal(wl_spark_describe(run).text, "scenario 1, measuring 32 bytes");
    assert_float_equal(run->progress, 4.0 / 24, 1e-6);

    const char *last = strstr(listing.text, "97.838 us") + strlen("97.838 us");
    feed(spark, measuring, last);
    assert_int_equal(wl_spark_latest(spark)->time_count, 8);
    for (const char *at = last; *at != '\0'; at++) {
        const size_t before = wl_spark_latest(spark)->time_count;
        feed(spark, at, at + 1);
        assert_true(wl_spark_latest(spark)->time_count >= before);
        assert_int_equal(wl_spark_latest(spark)->note_count, 0);
    }
    assert_true(wl_spark_latest(spark)->complete);
    wl_spark_free(spark);
}

TEST(resets_and_errors_end_a_run)
{
    const struct figures figures = manual_figures();
    struct listing listing = {0};
    print_listing(&listing, &figures);
    print_listing(&listing, &figures);
    lose_between(&listing, "reception link.\r\n", "\r\n\n=== Running");
    print_listing(&listing, &figures);
    wl_text_append(listing.text, sizeof listing.text,
                   "\r\n\n=== Running SWC Profiler ===\r\nSWC Error ! Code: -21\n\r");
    listing.len = strlen(listing.text);

    struct wl_spark *spark = parse_listing(&listing);
    assert_int_equal(wl_spark_run_count(spark), 4);
    assert_int_equal(wl_spark_run(spark, 0)->state, WL_SPARK_INTERRUPTED);
    assert_int_equal(wl_spark_run(spark, 0)->time_count, 8);
    assert_int_equal(wl_spark_run(spark, 0)->note_count, 0);
    assert_true(wl_spark_run(spark, 1)->complete && wl_spark_run(spark, 2)->complete);
    assert_int_equal(wl_spark_run(spark, 3)->state, WL_SPARK_FAILED);
    assert_int_equal(wl_spark_run(spark, 3)->error_code, -21);
    wl_spark_free(spark);
}

TEST(joining_late_gives_the_rest)
{
    const struct figures figures = manual_figures();
    struct listing listing = {0};
    print_listing(&listing, &figures);
    lose_between(&listing, "", "sing Time:  53.156");
    struct wl_spark *spark = parse_listing(&listing);
    const struct wl_spark_run *run = wl_spark_latest(spark);
    assert_true(run->joined_late && !run->complete);
    assert_int_equal(run->time_count, 4 + 16);
    assert_int_equal(run->note_count, 0);
    assert_true(run->constants[WL_SPARK_TX_BASE_US] == 47.031);
    assert_truthful(run, &figures);
    wl_spark_free(spark);
}

TEST(other_text_is_no_run_and_old_runs_are_forgotten)
{
    static const char banner[] = "=== Running SWC Profiler ===";
    static const char other[] = "Range  :  12.000 us, at 0.200 us/byte; Processing Time";
    struct wl_spark *spark = wl_spark_new();
    wl_spark_line(spark, other, strlen(other));
    assert_null(wl_spark_latest(spark));
    for (int i = 0; i < WL_SPARK_RUNS_MAX + 5; i++) {
        char error[32];
        wl_spark_line(spark, banner, strlen(banner));
        wl_spark_line(spark, error,
                      (size_t)snprintf(error, sizeof error, "SWC Error ! Code: %d", i));
    }
    assert_int_equal(wl_spark_forgotten_runs(spark), 5);
    assert_int_equal(wl_spark_run(spark, 0)->error_code, 5);
    assert_int_equal(wl_spark_latest(spark)->error_code, WL_SPARK_RUNS_MAX + 4);
    wl_spark_clear(spark);
    assert_int_equal(wl_spark_run_count(spark), 0);
    wl_spark_free(spark);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_build_and_radio_is_read_whole),
        cmocka_unit_test(the_fixtures_are_what_the_generator_prints),
        cmocka_unit_test(the_split_of_the_bytes_makes_no_difference),
        cmocka_unit_test(logs_and_pastes_read_like_the_wire),
        cmocka_unit_test(progress_and_the_last_row_show_at_once),
        cmocka_unit_test(resets_and_errors_end_a_run),
        cmocka_unit_test(joining_late_gives_the_rest),
        cmocka_unit_test(other_text_is_no_run_and_old_runs_are_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
