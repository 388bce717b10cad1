/* The constants, the formulas and the budget, against figures worked out separately. */
#include <math.h>

#include "listing.h"
#include "support/unit.h"
#include "wirelag/base/clock.h"

#define assert_near(value, expected, slack) assert_true(fabs((value) - (expected)) <= (slack))

static struct wl_spark_run run_of(struct figures figures, const char *cut_at)
{
    struct listing listing = {0};
    print_listing(&listing, &figures);
    if (cut_at != NULL)
        listing.len = (size_t)(strstr(listing.text, cut_at) - listing.text);
    struct wl_spark *spark = parse_listing(&listing);
    const struct wl_spark_run run = *wl_spark_latest(spark);
    wl_spark_free(spark);
    return run;
}

TEST(a_run_with_no_summary_still_has_its_constants)
{
    const struct wl_spark_run run = run_of(manual_figures(), "\r\n\n=== SWC Profiler Summary");
    assert_int_equal(run.time_count, 32);
    assert_false(run.complete);
    assert_near(run.constants[WL_SPARK_SPI_US_PER_BYTE], 0.200028, 5e-7);
    assert_near(run.constants[WL_SPARK_TX_BASE_US], 47.031, 5e-4);
    assert_near(run.constants[WL_SPARK_RX_BASE_US], 53.062, 5e-4);
    assert_near(run.constants[WL_SPARK_RX_THRESHOLD_BYTES], 79.899, 5e-4);
    assert_near(run.constants[WL_SPARK_RX_TX_BASE_US], 57.088, 5e-4);
}

TEST(a_disagreement_is_flagged_and_the_board_is_followed)
{
    struct figures figures = manual_figures();
    figures.constants[WL_SPARK_RX_BASE_US] = 53.162;
    const struct wl_spark_run run = run_of(figures, NULL);
    for (size_t i = 0; i < WL_SPARK_CONSTANT_COUNT; i++)
        assert_int_equal(run.disagrees[i], i == WL_SPARK_RX_BASE_US);
    assert_true(run.constants[WL_SPARK_RX_BASE_US] == 53.162);
    assert_contains(run.notes[0], "53.162 disagrees with the rows, which give 53.062");
}

TEST(the_formulas_miss_the_rows_by_under_two_microseconds)
{
    const struct wl_spark_run run = run_of(manual_figures(), NULL);
    double worst = 0;
    for (enum wl_spark_series series = 0; series < WL_SPARK_SERIES_COUNT; series++)
        for (size_t row = 0; row < run.row_count; row++)
            worst = fmax(worst, fabs(wl_spark_residual_us(&run, series, row)));
    assert_near(worst, 1.85, 0.05);
    assert_true(isnan(wl_spark_residual_us(&run, WL_SPARK_3_TX, 0)));
}

TEST(the_budget_follows_payload_header_and_margin)
{
    const struct wl_spark_run run = run_of(manual_figures(), NULL);
    struct wl_spark_budget budget = WL_SPARK_BUDGET_DEFAULT;
    struct wl_spark_estimate estimate = wl_spark_estimate(&run, &budget);
    assert_near(estimate.bare_us[WL_SPARK_TX], 67.83, 0.005);
    assert_near(estimate.bare_us[WL_SPARK_RX], 57.08, 0.005);
    assert_near(estimate.bare_us[WL_SPARK_RX_TX], 81.91, 0.005);
    assert_near(estimate.with_margin_us[WL_SPARK_TX], 74.617, 0.001);
    assert_false(estimate.extrapolated);

    budget = (struct wl_spark_budget){.tx_bytes = 300, .rx_bytes = 10, .mac_header_bytes = 9};
    estimate = wl_spark_estimate(&run, &budget);
    assert_near(estimate.with_margin_us[WL_SPARK_RX], 53.062, 1e-9);
    assert_near(estimate.bare_us[WL_SPARK_RX_TX], 57.087 + 310 * 0.200025, 1e-9);
    assert_true(estimate.extrapolated);
}

TEST(the_slot_gives_the_largest_payload_that_fits)
{
    const struct wl_spark_run run = run_of(manual_figures(), NULL);
    struct wl_spark_budget budget = WL_SPARK_BUDGET_DEFAULT;
    assert_int_equal(wl_spark_fit(&run, &budget, WL_SPARK_TX), WL_SPARK_FIT_UNKNOWN);
    budget.slot_ns = 100 * WL_US;
    assert_int_equal(wl_spark_fit(&run, &budget, WL_SPARK_TX), 215);
    assert_int_equal(wl_spark_fit(&run, &budget, WL_SPARK_RX), 250);
    assert_int_equal(wl_spark_fit(&run, &budget, WL_SPARK_RX_TX), 122);
    budget.air_ns = 45 * WL_US;
    assert_int_equal(wl_spark_fit(&run, &budget, WL_SPARK_TX), 10);
    assert_int_equal(wl_spark_fit(&run, &budget, WL_SPARK_RX), WL_SPARK_FIT_NONE);

    const struct wl_spark_run early = run_of(manual_figures(), "\r\n\nSCENARIO 2");
    assert_int_equal(wl_spark_fit(&early, &budget, WL_SPARK_TX), 10);
    assert_int_equal(wl_spark_fit(&early, &budget, WL_SPARK_RX), WL_SPARK_FIT_UNKNOWN);
}

TEST(two_radios_compare_where_their_payloads_meet)
{
    const struct wl_spark_run before = run_of(manual_figures(), NULL);
    const struct wl_spark_run after = run_of(made_up_figures(7, 0.8), NULL);
    struct wl_spark_comparison comparison;
    wl_spark_compare(&before, &after, &comparison);
    assert_int_equal(comparison.count, 36);
    assert_near(comparison.changes[0].change_us, 117.3 - 48.231, 1e-9);
    assert_int_equal(comparison.changes[6].payload, 124);
    assert_true(isnan(comparison.changes[6].change_percent));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_with_no_summary_still_has_its_constants),
        cmocka_unit_test(a_disagreement_is_flagged_and_the_board_is_followed),
        cmocka_unit_test(the_formulas_miss_the_rows_by_under_two_microseconds),
        cmocka_unit_test(the_budget_follows_payload_header_and_margin),
        cmocka_unit_test(the_slot_gives_the_largest_payload_that_fits),
        cmocka_unit_test(two_radios_compare_where_their_payloads_meet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
