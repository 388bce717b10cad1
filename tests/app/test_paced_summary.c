/* What the summary says of a board with a frame-rate cap, on a made-up clock. */
#include "support/unit.h"

#include "support/frame_trials.h"
#include "wirelag/report/report.h"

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
    expect_said(board, 20, "  frame-wait: Keys wait 16.7 ms", "long frame takes 150 ms");
}

TEST(the_firmware_is_blamed_only_if_it_is_known_not_to_wait)
{
    static const struct paced_board unknown[] = {
        {.sim = "think=3ms", .workload = WL_WORKLOAD_REPEAT},
        {.sim = "think=3ms", .rate_hz = 10},
    };
    for (size_t i = 0; i < WL_COUNT(unknown); i++)
        expect_said(unknown[i], 100, "  unexplained: Keys spend from", "That may be");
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_of_kinds_names_the_cap_that_keys_wait_for),
        cmocka_unit_test(the_firmware_is_blamed_only_if_it_is_known_not_to_wait),
        cmocka_unit_test(the_json_has_the_usual_cap_that_fits_and_the_error_of_the_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
