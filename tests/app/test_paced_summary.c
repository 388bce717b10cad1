/* What the summary says of a board with a frame-rate cap, on a made-up clock. */
#include "support/unit.h"

#include "support/frame_trials.h"
#include "wirelag/report.h"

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
    expect_said(board, 20, ": Waiting for a frame is the limit", ": 10.0");
    board.sim = "fps=30";
    expect_said(board, 20, ": Waiting for a frame is the limit", ": The link is the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_of_kinds_names_the_cap_that_keys_wait_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
