/* The language of --check. */
#include "check/condition.h"
#include "support/unit.h"
#include "wirelag/base/rng.h"
#include "wirelag/stats/summary.h"

static const struct wl_summary summary = {
    .counts = {.sent = 200,
               .received = 198,
               .status = {[WL_OUTCOME_OK] = 197, [WL_OUTCOME_LOST] = 2, [WL_OUTCOME_WRONG] = 1},
               .outliers = 4,
               .order_errors = 1,
               .wire_busy_ns = 1,
               .wire_span_ns = 8},
    .figures[WL_FIGURE_RTT] = {.count = 197,
                               .min_ns = 250 * WL_US,
                               .median.ns = 9e6,
                               .p95.ns = 20e6,
                               .p99_ns = 30e6,
                               .max_ns = 2 * WL_S,
                               .mean_ns = 11e6,
                               .stddev_ns = 5e6},
    .has_median_bytes = true,
    .median_bytes = 13,
};

static bool holds(const char *text, const struct wl_summary *figures, bool has_budget)
{
    struct wl_check check;
    struct wl_error err;
    double value = 0;
    if (wl_check_parse(text, &check, &err) != WL_OK)
        fail_msg("%s", err.text);
    struct wl_summary judged = *figures;
    judged.budget_ns = has_budget ? 50 * WL_MS : WL_NO_TIME;
    return wl_check_figure(&check, &judged, &value) && wl_check_passes(&check, value);
}

TEST(conditions_hold_or_fail_exactly_at_their_limits)
{
    static const char *const cases[][2] = {
        {"rtt.p95<=20ms", "rtt.p95<20ms"},
        {" RTT.Median == 9 ms ", "rtt.p50!=9ms"},
        {"rtt.min>=250us", "rtt.min>250us"},
        {"rtt.max=2s", "rtt.max<1.999s"},
        {"rtt.p99==30ms", "settle.p99<1h"},
        {"rtt.mean==11ms", "visible.min>=0"},
        {"rtt.stddev==5ms", "rtt.stddev==0"},
        {"lost==2", "lost==0"},
        {"lost<=1%", "lost<1%"},
        {"ok>=98.5%", "ok==100%"},
        {"wrong==1", "overlapped>0"},
        {"left_out==1", "left_out<0.5%"},
        {"sent>=200", "received>=200"},
        {"outliers==2%", "outliers==2"},
        {"order_errors==1", "payload_errors==1"},
        {"wire==12.5%", "wire_percent<12.5"},
        {"bytes<14", "median_bytes<13"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        if (!holds(cases[i][0], &summary, true) || holds(cases[i][1], &summary, true))
            fail_msg("'%s' should hold and '%s' should not", cases[i][0], cases[i][1]);
    }
}

TEST(no_data_fails)
{
    const struct wl_summary nothing = {0};
    const struct wl_summary link_down = {.counts = {.sent = 5, .status[WL_OUTCOME_UNKNOWN] = 5}};
    assert_false(holds("lost==0", &nothing, true));
    assert_false(holds("wire<100%", &nothing, true));
    assert_false(holds("bytes<100", &nothing, true));
    assert_false(holds("lost==0", &link_down, true));
    assert_false(holds("outliers<100", &summary, false));
}

TEST(mistakes_are_named)
{
    static const char *const cases[][2] = {
        {"", "needs a figure"},
        {"lost", "in quotes for the shell"},
        {"lost<", "needs a figure"},
        {"<3", "needs a figure"},
        {"lost=<3", "needs a figure"},
        {"rtt.p90<1ms", "follow rtt with one of .min .median .p95 "},
        {"settle<1ms", "as in settle.p95"},
        {"setle.max<1ms", "did you mean settle.max?"},
        {"warmup==5", "no figure 'warmup'"},
        {"rtt.p95<20", "needs a unit"},
        {"rtt.p95<20%", "is a time"},
        {"lost<2ms", "a number or a percentage"},
        {"lost<1 0", "a number"},
        {"lost>-1", "from 0 up"},
        {"lost<nan", "a number"},
        {"sent>5%", "must be a number,"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct wl_check check;
        struct wl_error err;
        assert_int_equal(wl_check_parse(cases[i][0], &check, &err), WL_ERR_USAGE);
        assert_contains(err.text, cases[i][1]);
    }
}

TEST(any_text_is_a_usable_check_or_a_one_line_error)
{
    static const char *const pieces[] = {
        "rtt", ".p95", "lost", "wire", "<",  ">=", "=",    "!",    "20",
        ".5",  "ms",   "%",    " ",    "\n", "-",  "\xff", "1e999"};
    struct wl_rng rng = {4};
    int accepted = 0;
    for (int trial = 0; trial < 50000; trial++) {
        char text[256] = "";
        size_t len = 0;
        for (uint64_t left = trial % 100 == 0 ? 40 : wl_rng_below(&rng, 6); left > 0; left--) {
            const char *piece = pieces[wl_rng_below(&rng, WL_COUNT(pieces))];
            memcpy(text + len, piece, strlen(piece) + 1);
            len += strlen(piece);
        }
        struct wl_check check;
        struct wl_error err;
        if (wl_check_parse(text, &check, &err) != WL_OK) {
            assert_null(strchr(err.text, '\n'));
            continue;
        }
        accepted++;
        assert_true(check.limit >= 0);
        assert_int_equal(wl_check_passes(&check, check.limit),
                         strchr(text, '=') && !strchr(text, '!'));
    }
    assert_true(accepted > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conditions_hold_or_fail_exactly_at_their_limits),
        cmocka_unit_test(no_data_fails),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(any_text_is_a_usable_check_or_a_one_line_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
