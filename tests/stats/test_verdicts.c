/* Verdicts, by seeded simulation. The rates that it prints are those of docs/statistics.md. */
#include <math.h>
#include <stdio.h>

#include "support/feed.h"
#include "support/unit.h"
#include "wirelag/stats/verdict.h"

enum { TRIALS = 1000 };

/* Each shape is its quantile function, in ms, so the true percentiles are known exactly. */
static double uniform(double p)
{
    return 1 + 33.3 * p;
}

static double bimodal(double p)
{
    return p < 0.6 ? 4 + p : 20 + 3 * p;
}

static double split_at_the_median(double p)
{
    return p <= 0.5 ? 4 + p : 20 + 3 * p;
}

static double tied(double p)
{
    return 2 + floor(7 * p);
}

static double heavy_tailed(double p)
{
    return 2 / pow(1 - p, 1 / 1.2);
}

static const struct {
    const char *name;
    double (*ms_at)(double p);
} shapes[] = {{"uniform", uniform},
              {"bimodal", bimodal},
              {"half and half", split_at_the_median},
              {"tied", tied},
              {"heavy-tailed", heavy_tailed}};

static void draw(struct wl_model *model, const char *label, double (*ms_at)(double), double scale,
                 size_t count, struct wl_rng *rng)
{
    for (size_t i = 0; i < count; i++) {
        struct wl_sample key = key_with_rtt(llround(scale * ms_at(wl_rng_unit(rng)) * WL_MS));
        key.visible_ns = key.settle_ns = WL_NO_TIME;
        feed_sample(model, label, key);
    }
}

static struct wl_verdict rtt_verdict(const struct wl_model *model, const char *candidate,
                                     enum wl_statistic statistic)
{
    return wl_verdict_latency(typing_summary(model, "a"), typing_summary(model, candidate),
                              WL_FIGURE_RTT, statistic);
}

static bool is_decided(struct wl_verdict verdict)
{
    return verdict.call == WL_CALL_BETTER || verdict.call == WL_CALL_WORSE;
}

static void simulate(struct wl_model *model, size_t shape, size_t count)
{
    static const double fractions[WL_VERDICTS_A_FIGURE] = {0.5, 0.95};
    double (*ms_at)(double) = shapes[shape].ms_at;
    struct wl_rng rng = {1000 * shape + count};
    int different[WL_VERDICTS_A_FIGURE] = {0};
    int covered[WL_VERDICTS_A_FIGURE] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        wl_model_reset(model);
        draw(model, "a", ms_at, 1, count, &rng);
        draw(model, "same", ms_at, 1, count, &rng);
        draw(model, "halved", ms_at, 0.5, count, &rng);
        for (size_t i = 0; i < WL_VERDICTS_A_FIGURE; i++) {
            const struct wl_verdict halved =
                rtt_verdict(model, "halved", wl_compared_statistics[i]);
            const double truth_ns = -0.5 * ms_at(fractions[i]) * WL_MS;
            different[i] += is_decided(rtt_verdict(model, "same", wl_compared_statistics[i]));
            covered[i] += halved.low <= truth_ns && truth_ns <= halved.high;
        }
    }
    for (size_t i = 0; i < (count >= 72 ? 2 : 1); i++) {
        printf("%-14s %-6s %4zu keys: called different %.1f%%, covered %.1f%%\n",
               shapes[shape].name, wl_statistic_name(wl_compared_statistics[i]), count,
               different[i] / 10.0, covered[i] / 10.0);
        assert_in_range(different[i], 0, 70);
        assert_in_range(covered[i], 930, TRIALS);
    }
}

TEST(intervals_cover_the_truth_and_rarely_cry_wolf)
{
    static const size_t counts[] = {10, 100, 400};
    struct wl_model *model = wl_model_new();
    for (size_t shape = 0; shape < WL_COUNT(shapes); shape++) {
        for (size_t i = 0; i < WL_COUNT(counts); i++)
            simulate(model, shape, counts[i]);
    }
    wl_model_free(model);
}

TEST(thirty_against_sixty_fps_is_decided_with_100_keys)
{
    struct wl_model *model = wl_model_new();
    struct wl_rng rng = {30};
    int faster[WL_VERDICTS_A_FIGURE] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        wl_model_reset(model);
        draw(model, "a", uniform, 1, 100, &rng);
        draw(model, "b", uniform, 0.5, 100, &rng);
        for (size_t i = 0; i < WL_VERDICTS_A_FIGURE; i++)
            faster[i] += rtt_verdict(model, "b", wl_compared_statistics[i]).call == WL_CALL_BETTER;
    }
    printf("30 against 60 fps: median decided %.1f%%, p95 %.1f%%\n", faster[0] / 10.0,
           faster[1] / 10.0);
    assert_in_range(faster[0], 980, TRIALS);
    assert_int_equal(faster[1], TRIALS);
    wl_model_free(model);
}

TEST(repeated_looks_find_differences_that_are_not_there)
{
    struct wl_model *model = wl_model_new();
    struct wl_rng rng = {7};
    int ever = 0;
    int at_the_end = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        wl_model_reset(model);
        bool seen = false;
        for (int look = 0; look < 30; look++) {
            draw(model, "a", uniform, 1, 10, &rng);
            draw(model, "b", uniform, 1, 10, &rng);
            seen |= is_decided(rtt_verdict(model, "b", WL_STATISTIC_MEDIAN));
        }
        ever += seen;
        at_the_end += is_decided(rtt_verdict(model, "b", WL_STATISTIC_MEDIAN));
    }
    printf("30 looks: different at some look %.1f%%, at the last %.1f%%\n", ever / 10.0,
           at_the_end / 10.0);
    assert_in_range(at_the_end, 0, 70);
    assert_true(ever > 2 * at_the_end);
    wl_model_free(model);
}

TEST(too_few_samples_give_no_interval_and_say_how_many_would)
{
    struct wl_model *model = wl_model_new();
    struct wl_rng rng = {1};
    assert_int_equal(rtt_verdict(model, "b", WL_STATISTIC_MEDIAN).call, WL_CALL_NO_DATA);
    draw(model, "a", uniform, 1, 200, &rng);
    draw(model, "b", uniform, 100, 5, &rng);
    assert_int_equal(rtt_verdict(model, "b", WL_STATISTIC_MEDIAN).call, WL_CALL_TOO_FEW);
    assert_int_equal(rtt_verdict(model, "b", WL_STATISTIC_MEDIAN).more_samples, 1);
    draw(model, "b", uniform, 100, 1, &rng);
    assert_int_equal(rtt_verdict(model, "b", WL_STATISTIC_MEDIAN).call, WL_CALL_WORSE);
    assert_int_equal(rtt_verdict(model, "b", WL_STATISTIC_P95).more_samples, 66);
    draw(model, "b", uniform, 100, 65, &rng);
    assert_int_equal(rtt_verdict(model, "b", WL_STATISTIC_P95).call, WL_CALL_TOO_FEW);
    draw(model, "b", uniform, 100, 1, &rng);
    assert_int_equal(rtt_verdict(model, "b", WL_STATISTIC_P95).call, WL_CALL_WORSE);
    wl_model_free(model);
}

/* The ranks are those of the binomial tables: 40 and 61 of 100 for a median, 90 and 100 for a p95.
 */
TEST(intervals_are_the_textbook_order_statistics)
{
    struct wl_model *model = wl_model_new();
    for (int64_t ms = 100; ms >= 1; ms--)
        feed_sample(model, "a", key_with_rtt(ms * WL_MS));
    const struct wl_stats *rtt = &typing_summary(model, "a")->figures[WL_FIGURE_RTT];
    assert_near(rtt->median.low_ns, 40 * WL_MS, 0);
    assert_near(rtt->median.high_ns, 61 * WL_MS, 0);
    assert_near(rtt->p95.low_ns, 90 * WL_MS, 0);
    assert_near(rtt->p95.high_ns, 100 * WL_MS, 0);
    wl_model_free(model);
}

static struct wl_verdict shifted_by_2_ms(struct wl_model *model, uint64_t count)
{
    wl_model_reset(model);
    for (uint64_t i = 0; i < count; i++) {
        const int64_t rtt_ns = llround(uniform((double)i / (double)count) * WL_MS);
        feed_sample(model, "a", key_with_rtt(rtt_ns));
        feed_sample(model, "b", key_with_rtt(rtt_ns + 2 * WL_MS));
    }
    return rtt_verdict(model, "b", WL_STATISTIC_MEDIAN);
}

TEST(the_forecast_is_about_what_it_takes)
{
    struct wl_model *model = wl_model_new();
    const struct wl_verdict verdict = shifted_by_2_ms(model, 100);
    assert_string_equal(wl_verdict_name(&verdict), "no difference shown");
    assert_int_equal(shifted_by_2_ms(model, 100 + verdict.more_samples).call, WL_CALL_WORSE);
    assert_int_equal(shifted_by_2_ms(model, 100 + verdict.more_samples / 2).call,
                     WL_CALL_NOT_SHOWN);
    wl_model_free(model);
}

TEST(keys_of_one_burst_count_as_one_draw)
{
    struct wl_model *model = wl_model_new();
    struct wl_rng rng = {6};
    int different = 0;
    for (int trial = 0; trial < 400; trial++) {
        wl_model_reset(model);
        for (int burst = 0; burst < 40; burst++) {
            struct wl_sample key = key_with_rtt(llround(uniform(wl_rng_unit(&rng)) * WL_MS));
            key.workload = WL_WORKLOAD_BURST;
            for (key.sent_bytes = 1; key.sent_bytes <= 6; key.sent_bytes++)
                feed_sample(model, burst % 2 == 0 ? "a" : "b", key);
        }
        const struct wl_summary *a =
            wl_group_summary(wl_model_group(model, 0, WL_WORKLOAD_BURST), 0);
        const struct wl_summary *b =
            wl_group_summary(wl_model_group(model, 1, WL_WORKLOAD_BURST), 0);
        assert_int_equal(a->figures[WL_FIGURE_RTT].independent, 20);
        different += is_decided(wl_verdict_latency(a, b, WL_FIGURE_RTT, WL_STATISTIC_MEDIAN));
    }
    assert_in_range(different, 0, 28);
    wl_model_free(model);
}

static struct wl_summary losing(uint64_t lost, uint64_t sent)
{
    return (struct wl_summary){.counts = {.sent = sent, .status[WL_OUTCOME_LOST] = lost},
                               .batches = sent};
}

static struct wl_summary draw_losses(double chance, struct wl_rng *rng)
{
    uint64_t lost = 0;
    for (int i = 0; i < 100; i++)
        lost += wl_rng_unit(rng) < chance;
    return losing(lost, 100);
}

TEST(loss_intervals_cover_the_truth)
{
    static const double chances[] = {0.01, 0.1, 0.4};
    struct wl_rng rng = {4};
    for (size_t i = 0; i < WL_COUNT(chances); i++) {
        int different = 0;
        int covered = 0;
        for (int trial = 0; trial < 10 * TRIALS; trial++) {
            const struct wl_summary a = draw_losses(chances[i], &rng);
            const struct wl_summary same = draw_losses(chances[i], &rng);
            const struct wl_summary doubled = draw_losses(2 * chances[i], &rng);
            const struct wl_verdict verdict = wl_verdict_loss(&a, &doubled);
            different += is_decided(wl_verdict_loss(&a, &same));
            covered += verdict.low <= 100 * chances[i] && 100 * chances[i] <= verdict.high;
        }
        printf("loss of %.0f%%, 100 keys: called different %.1f%%, covered %.1f%%\n",
               100 * chances[i], different / 100.0, covered / 100.0);
        assert_in_range(different, 0, 700);
        assert_in_range(covered, 9300, 10 * TRIALS);
    }
}

TEST(loss_is_named_as_loss)
{
    const struct wl_summary clean = losing(0, 100);
    const struct wl_summary lossy = losing(10, 100);
    const struct wl_summary empty = losing(0, 0);
    const struct wl_verdict worse = wl_verdict_loss(&clean, &lossy);
    const struct wl_verdict better = wl_verdict_loss(&lossy, &clean);
    assert_string_equal(wl_verdict_name(&worse), "more lost");
    assert_string_equal(wl_verdict_name(&better), "fewer lost");
    assert_near(worse.difference, 10, 1e-9);
    assert_int_equal(wl_verdict_loss(&clean, &clean).call, WL_CALL_NOT_SHOWN);
    assert_int_equal(wl_verdict_loss(&clean, &clean).more_samples, 0);
    assert_int_equal(wl_verdict_loss(&clean, &empty).call, WL_CALL_NO_DATA);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_cover_the_truth_and_rarely_cry_wolf),
        cmocka_unit_test(thirty_against_sixty_fps_is_decided_with_100_keys),
        cmocka_unit_test(repeated_looks_find_differences_that_are_not_there),
        cmocka_unit_test(too_few_samples_give_no_interval_and_say_how_many_would),
        cmocka_unit_test(intervals_are_the_textbook_order_statistics),
        cmocka_unit_test(the_forecast_is_about_what_it_takes),
        cmocka_unit_test(keys_of_one_burst_count_as_one_draw),
        cmocka_unit_test(loss_intervals_cover_the_truth),
        cmocka_unit_test(loss_is_named_as_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
