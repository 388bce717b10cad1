/* What the summary says of a board with a frame-rate cap, on a made-up clock. */
#include "support/unit.h"

#include "support/frame_trials.h"
#include "wirelag/report/compare.h"

static void expect_said(struct paced_board board, size_t keys, const char *first,
                        const char *second)
{
    struct wl_model *model = wl_model_new();
    struct wl_error err;
    char *text = NULL;
    size_t len = 0;
    FILE *out = open_memstream(&text, &len);
    require(out != NULL);
    frame_trial(model, board, keys, 1);
    assert_int_equal(wl_report_text(out, model, &err), WL_OK);
    assert_int_equal(fclose(out), 0);
    assert_contains(text, first);
    assert_contains(text, second);
    free(text);
    wl_model_free(model);
}

TEST(the_table_of_kinds_names_the_cap_that_keys_wait_for)
{
    struct paced_board board = {.sim = "fps=10 scroll=region baud=921600",
                                .workload = WL_WORKLOAD_EDIT};
    expect_said(board, 20, "  frame-wait: Keys wait 50.0 ms", ": 10.0");
    board.sim = "fps=30";
    expect_said(board, 20, "  frame-wait: Keys wait 16.7 ms", "shorten those before");
}

TEST(the_firmware_is_blamed_only_if_it_is_known_not_to_wait)
{
    static const struct paced_board unknown[] = {
        {.sim = "think=3ms", .workload = WL_WORKLOAD_REPEAT},
        {.sim = "think=3ms", .rate_hz = 10},
    };
    for (size_t i = 0; i < WL_COUNT(unknown); i++)
        expect_said(unknown[i], 100, "  unexplained: Keys spend from", "frame clock, uneven work");
    expect_said((struct paced_board){.sim = "think=15ms", .fixed_pauses = true}, 100,
                "  delay: ", "fixed");
    expect_said((struct paced_board){.sim = "fps=off think=19ms"}, 100, "It is the firmware's",
                "No frame cap");
}

TEST(the_json_has_the_usual_cap_that_fits_and_the_error_of_the_work)
{
    struct wl_model *model = wl_model_new();
    double fps = 0, low = 0, high = 0, cap = 0, work_us = 0, error_us = 0;
    frame_trial(model, (struct paced_board){WL_PACING_SLEEP, .fps = 1000.0 / 33}, 100, 1);
    json_t *root = wl_report_json(model);
    assert_int_equal(json_unpack(root, "{s[{s{sF sF sF sF} s{sF sF}}]}", "segments", "frame_rate",
                                 "fps", &fps, "low", &low, "high", &high, "cap", &cap, "split",
                                 "work_us", &work_us, "work_error_us", &error_us),
                     0);
    assert_true(30.2 < low && low < fps && fps < high && high < 30.4 && cap == 30);
    assert_true(work_us - error_us < 500 && 500 < work_us + error_us && error_us < 1000);
    json_decref(root);
    wl_model_free(model);
}

static void expect_compared(struct paced_board before, struct paced_board after, const char *text,
                            const char *warning)
{
    struct wl_model *models[] = {wl_model_new(), wl_model_new()};
    const struct wl_source sources[] = {{"a.csv", models[0]}, {"b.csv", models[1]}};
    struct wl_comparison comparison;
    struct wl_error err;
    frame_trial(models[0], before, 60, 1);
    frame_trial(models[1], after, 60, 2);
    assert_int_equal(wl_comparison_make(sources, 2, NULL, false, &comparison, &err), WL_OK);
    char *written = NULL;
    size_t len = 0;
    FILE *out = open_memstream(&written, &len);
    require(out != NULL);
    assert_int_equal(wl_comparison_write(out, &comparison, false, &err), WL_OK);
    assert_int_equal(fclose(out), 0);
    assert_contains(written, text);
    assert_string_equal(comparison.warning_count > 0 ? comparison.warnings[0].text : "", warning);
    free(written);
    wl_comparison_free(&comparison);
    wl_model_free(models[0]);
    wl_model_free(models[1]);
}

TEST(a_comparison_tells_of_other_caps_and_of_findings_that_came_or_went)
{
    const struct paced_board slow = {WL_PACING_TICK, .fps = 20};
    const struct paced_board quick = {WL_PACING_TICK, .fps = 120};
    expect_compared(
        slow, quick, "  Gone, frame-wait: Keys wait 25.0 ms",
        "measured under different frame caps: 20 fps in a.csv but 120 fps in b.csv (typing)");
    expect_compared(
        quick, slow, "  New, frame-wait: Keys wait 25.0 ms",
        "measured under different frame caps: 120 fps in a.csv but 20 fps in b.csv (typing)");
    expect_compared(slow, slow, "60 and 60 keys\nfigure", "");
}

TEST(a_faster_line_is_predicted_from_the_few_keys_of_each_kind)
{
    struct wl_model *model = wl_model_new();
    frame_trial(model, (struct paced_board){.sim = "fps=off", .workload = WL_WORKLOAD_EDIT}, 6, 1);
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));)
        assert_null(wl_group_predict(group, (struct wl_what_if){.baud = 921600}).refusal);
    assert_non_null(wl_model_group(model, 0, WL_WORKLOAD_PAGE));
    wl_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_of_kinds_names_the_cap_that_keys_wait_for),
        cmocka_unit_test(the_firmware_is_blamed_only_if_it_is_known_not_to_wait),
        cmocka_unit_test(the_json_has_the_usual_cap_that_fits_and_the_error_of_the_work),
        cmocka_unit_test(a_comparison_tells_of_other_caps_and_of_findings_that_came_or_went),
        cmocka_unit_test(a_faster_line_is_predicted_from_the_few_keys_of_each_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
