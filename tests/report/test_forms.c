/* The ranked table, and every form of report on sessions drawn at random. */
#include <math.h>

#include "support/unit.h"
#include "wirelag/base/rng.h"
#include "wirelag/report/compare.h"
#include "wirelag/report/report.h"

typedef enum wl_status report_fn(FILE *out, const struct wl_model *model, struct wl_error *err);

static char *written_by(report_fn *report, const struct wl_model *model)
{
    char *text = NULL;
    size_t len = 0;
    struct wl_error err;
    FILE *out = open_memstream(&text, &len);
    require(out != NULL);
    assert_int_equal(report(out, model, &err), WL_OK);
    assert_int_equal(fclose(out), 0);
    return text;
}

static void add(struct wl_model *model, const char *label, struct wl_sample sample)
{
    struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, 0, "", "a");
    event.segment = label;
    event.sample = sample;
    wl_model_add(model, &event);
}

static void add_setting(struct wl_model *model, const char *label, int64_t frame_us, int lost)
{
    for (int i = 0; i < 100; i++) {
        const int64_t ns = WL_MS + frame_us * 10 * (i * 37 % 100);
        add(model, label,
            (struct wl_sample){.rtt_ns = ns - 1,
                               .visible_ns = ns,
                               .settle_ns = ns + WL_MS,
                               .outcome = i < lost ? WL_OUTCOME_LOST : WL_OUTCOME_OK});
    }
}

TEST(the_ranking_puts_the_best_first_and_the_lossy_last)
{
    struct wl_model *model = wl_model_new();
    add_setting(model, "dead", 1000, 100);
    add_setting(model, "fps=30", 33333, 0);
    add_setting(model, "fps=240", 4167, 20);
    add_setting(model, "fps=50", 20000, 0);
    add_setting(model, "fps=60", 16667, 0);
    const struct wl_event simulated = wl_event_text(WL_EVENT_META, 0, "simulated", "yes");
    wl_model_add(model, &simulated);
    char *text = written_by(wl_report_ranking, model);
    assert_string_equal(
        text,
        "typing, ranked by median visible time; settings with lost or wrong keys come last:\n\n"
        "     segment  keys  lost   median      p95   settle  against the best (95%)\n"
        "  1  fps=60    100     0  9.25 ms  16.7 ms  10.3 ms  best\n"
        "  2  fps=50    100     0  10.9 ms  19.8 ms  11.9 ms\n"
        "       no difference shown (~180 more)\n"
        "  3  fps=30    100     0  17.5 ms  32.3 ms  18.5 ms\n"
        "       slower: +8.25 ms (+4.34 to +12.2 ms)\n"
        "  4  fps=240   100    20  3.10 ms  4.92 ms  4.10 ms\n"
        "       faster: -6.15 ms (-7.96 to -4.33 ms); more lost\n"
        "  5  dead      100   100        -        -        -  no data\n\n"
        "Not tried: Enter, scrolling and paging. --workload edit times those.\n\n"
        "The board is simulated: these figures come from a model, not from hardware.\n\n"
        "What is left to fix at fps=60:\n"
        "  The board is healthy: these keys show nothing to fix.\n");
    free(text);
    wl_model_free(model);
}

static void add_kind(struct wl_model *model, const char *label, enum wl_workload kind,
                     int64_t settle_ms, int lost)
{
    for (int i = 0; i < 10; i++)
        add(model, label,
            (struct wl_sample){.rtt_ns = WL_MS,
                               .visible_ns = 2 * WL_MS,
                               .settle_ns = settle_ms * WL_MS,
                               .bytes = (uint32_t)settle_ms * 11,
                               .workload = kind,
                               .outcome = i < lost ? WL_OUTCOME_LOST : WL_OUTCOME_OK});
}

static void expect_written(report_fn *report, const struct wl_model *model, const char *part,
                           bool present)
{
    char *text = written_by(report, model);
    if ((strstr(text, part) != NULL) != present)
        fail_msg("\"%s\" is %s:\n%s", part, present ? "not in" : "in", text);
    free(text);
}

TEST(a_long_label_leaves_the_ranking_within_80_columns)
{
    struct wl_model *model = wl_model_new();
    add_setting(model, "fps=60 drain=eager x=1", 16667, 0);
    expect_written(wl_report_ranking, model, "p95   settle\n  1  fps=60 drain", true);
    expect_written(wl_report_ranking, model, "10.3 ms  best\n", true);
    wl_model_free(model);
}

TEST(kinds_of_key_share_one_table_with_the_worst_first)
{
    struct wl_model *model = wl_model_new();
    const struct wl_event budget = wl_event_text(WL_EVENT_META, 0, "budget", "50ms");
    enum wl_workload search = WL_WORKLOAD_TYPING;
    assert_true(wl_workload_add("search", &search));
    wl_model_add(model, &budget);
    add_kind(model, "a", WL_WORKLOAD_LINE_END, 4, 0);
    expect_written(wl_report_text, model, "\nNot tried: Enter, scrolling and paging.", true);
    add_kind(model, "a", WL_WORKLOAD_SCROLL, 148, 2);
    add_kind(model, "a", search, 20, 0);
    char *text = written_by(wl_report_text, model);
    assert_ptr_equal(strstr(text, "The worst kind is scroll: a median settle of 148 ms, with 1628 "
                                  "bytes a key.\n  loss: 2 of 10 keys"),
                     text);
    assert_contains(text, "  kind        n       rtt   visible    settle  bytes  slow  not ok\n"
                          "  scroll     10   1.00 ms   2.00 ms    148 ms   1628     8  2 lost\n"
                          "  search     10   1.00 ms   2.00 ms   20.0 ms    220     0  0\n"
                          "  line-end   10   1.00 ms   2.00 ms   4.00 ms     44     0  0\n");
    free(text);
    add_kind(model, "b", WL_WORKLOAD_LINE_END, 5, 0);
    add_kind(model, "b", WL_WORKLOAD_SCROLL, 10, 0);
    add_kind(model, "b", WL_WORKLOAD_PAGE, 150, 10);
    expect_written(wl_report_ranking, model,
                   "differs most is scroll.\nscroll, ranked by median settle", true);
    expect_written(wl_report_ranking, model, "line-end, ranked", false);
    expect_written(wl_report_ranking, model, "The worst kind is page: no key was timed (10 lost).",
                   true);
    wl_model_free(model);
}

static int64_t draw_time_ns(struct wl_rng *rng, int64_t scale_ns)
{
    return wl_rng_below(rng, 8) == 0 ? WL_NO_TIME
                                     : llround((double)scale_ns * pow(wl_rng_unit(rng), 4));
}

static void draw_session(struct wl_model *model, struct wl_rng *rng)
{
    static const char *const labels[] = {"", "fps=30", "\033]0;x\a\r\n", "\xff\xc3", "%s%d"};
    const int64_t scale_ns = INT64_C(1) << wl_rng_below(rng, 55);
    wl_model_reset(model);
    for (uint64_t left = wl_rng_below(rng, 120); left > 0; left--) {
        const char *label = labels[wl_rng_below(rng, WL_COUNT(labels))];
        const struct wl_event note = wl_event_text(left % 2 ? WL_EVENT_META : WL_EVENT_WARNING, 0,
                                                   left % 3 ? "target" : label, label);
        wl_model_add(model, &note);
        add(model, label,
            (struct wl_sample){
                .rtt_ns = draw_time_ns(rng, scale_ns),
                .visible_ns = draw_time_ns(rng, scale_ns),
                .settle_ns = draw_time_ns(rng, scale_ns),
                .lag_ns = draw_time_ns(rng, scale_ns),
                .span_ns = draw_time_ns(rng, scale_ns),
                .bytes = (uint32_t)wl_rng_below(rng, 3),
                .baud = left % 50 ? 9600 : 0,
                .frame_bits = 10,
                .outcome = (enum wl_outcome)(left % 3 ? 0 : wl_rng_below(rng, WL_OUTCOME_COUNT)),
                .workload =
                    (enum wl_workload)(left % 7 ? 0 : wl_rng_below(rng, WL_WORKLOAD_ACTION)),
            });
    }
}

static enum wl_status as_json(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    return wl_report_write_json(out, wl_report_json(model), err);
}

static enum wl_status as_rows(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    const struct wl_row_format format = {"%u %T %d %x %T\\n", "qSRVa", true};
    return wl_report_rows(out, out, model, &format, err);
}

static enum wl_status as_comparisons(FILE *out, const struct wl_model *model, struct wl_error *err)
{
    const struct wl_source source = {"a.csv", model};
    struct wl_comparison comparison;
    assert_int_equal(wl_comparison_make(&source, 1, NULL, false, &comparison, err), WL_OK);
    assert_int_equal(wl_comparison_write(out, &comparison, false, err), WL_OK);
    assert_int_equal(wl_comparison_write(out, &comparison, true, err), WL_OK);
    assert_int_equal(wl_comparison_html(out, &comparison, &(struct wl_results){0}, err), WL_OK);
    const enum wl_status status = wl_report_write_json(out, wl_comparison_json(&comparison), err);
    wl_comparison_free(&comparison);
    return status;
}

TEST(any_session_gives_plain_text_and_real_numbers)
{
    static report_fn *const reports[] = {
        wl_report_text,    wl_report_ranking, wl_report_svg, wl_report_markdown,
        wl_report_metrics, as_json,           as_rows,       as_comparisons};
    struct wl_model *model = wl_model_new();
    struct wl_rng rng = {8};
    for (int trial = 0; trial < 300; trial++) {
        draw_session(model, &rng);
        for (size_t i = 0; i < WL_COUNT(reports); i++) {
            char *text = written_by(reports[i], model);
            for (const char *at = text; *at != '\0'; at++)
                require(*at == '\n' || (*at >= ' ' && *at <= '~'));
            if (strstr(text, "nan") || strstr(text, "inf") || strstr(text, "9223372036854"))
                fail_msg("%s", text);
            free(text);
        }
    }
    wl_model_free(model);
}

TEST(any_builds_give_a_trend_with_real_numbers)
{
    static const char *const paths[] = {"a.csv", "b.csv", "c.csv", "d.csv", "e.csv", "f.csv"};
    struct wl_model *models[WL_COUNT(paths)];
    struct wl_source sources[WL_COUNT(paths)];
    struct wl_rng rng = {18};
    struct wl_error err;
    for (size_t i = 0; i < WL_COUNT(paths); i++)
        sources[i] = (struct wl_source){paths[i], models[i] = wl_model_new()};
    for (size_t trial = 0; trial < 60; trial++) {
        struct wl_comparison comparison;
        char *text = NULL;
        size_t len = 0;
        FILE *out = open_memstream(&text, &len);
        draw_session(models[trial % WL_COUNT(paths)], &rng);
        assert_int_equal(
            wl_comparison_make(sources, 3 + trial % 4, NULL, trial % 3 == 0, &comparison, &err),
            WL_OK);
        assert_int_equal(wl_comparison_write(out, &comparison, false, &err), WL_OK);
        assert_int_equal(wl_comparison_html(out, &comparison, &(struct wl_results){0}, &err),
                         WL_OK);
        fclose(out);
        if (strstr(text, "nan") || strstr(text, "inf"))
            fail_msg("%s", text);
        free(text);
        wl_comparison_free(&comparison);
    }
    for (size_t i = 0; i < WL_COUNT(paths); i++)
        wl_model_free(models[i]);
}

TEST(any_format_is_refused_or_prints)
{
    static const char alphabet[] = "%%%\\\\duxTn07a ";
    struct wl_model *model = wl_model_new();
    struct wl_rng rng = {3};
    struct wl_error err;
    FILE *out = fopen("/dev/null", "w");
    require(out != NULL);
    add(model, "", (struct wl_sample){0});
    int accepted = 0;
    for (int trial = 0; trial < 20000; trial++) {
        char text[8] = "";
        for (uint64_t i = wl_rng_below(&rng, sizeof text); i > 0; i--)
            text[i - 1] = alphabet[wl_rng_below(&rng, sizeof alphabet - 1)];
        const struct wl_row_format format = {text, &"qTR"[wl_rng_below(&rng, 4)], false};
        if (wl_row_format_check(&format, &err) != WL_OK)
            continue;
        accepted++;
        assert_int_equal(wl_report_rows(out, out, model, &format, &err), WL_OK);
    }
    assert_in_range(accepted, 1000, 19000);
    fclose(out);
    wl_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kinds_of_key_share_one_table_with_the_worst_first),
        cmocka_unit_test(the_ranking_puts_the_best_first_and_the_lossy_last),
        cmocka_unit_test(a_long_label_leaves_the_ranking_within_80_columns),
        cmocka_unit_test(any_session_gives_plain_text_and_real_numbers),
        cmocka_unit_test(any_builds_give_a_trend_with_real_numbers),
        cmocka_unit_test(any_format_is_refused_or_prints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
