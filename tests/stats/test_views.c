/* Percentiles, histograms and the density grid, against a plain sort and plain counting. */
#include <math.h>

#include "support/feed.h"
#include "support/unit.h"
#include "wirelag/stats/bins.h"

enum { MOST = 30000, SHAPES = 6, BINS = 24 };

static int64_t draw_ns(int shape, size_t index, struct wl_rng *rng)
{
    switch (shape) {
    case 0:
        return (int64_t)wl_rng_below(rng, 33 * WL_MS);
    case 1:
        return 16 * WL_MS + (int64_t)wl_rng_below(rng, 3); /* all in one fine bin */
    case 2:
        return llround(1e5 / pow(1 - wl_rng_unit(rng), 1.5));
    case 3:
        return (int64_t)index * 1000;
    case 4:
        return (MOST - (int64_t)index) * 1000;
    default:
        return 5 * WL_MS;
    }
}

static int rising(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static double percentile(const int64_t *sorted, size_t count, double fraction)
{
    const double position = fraction * (double)(count - 1);
    const double share = position - floor(position);
    return (1 - share) * (double)sorted[(size_t)floor(position)] +
           share * (double)sorted[(size_t)ceil(position)];
}

static void check_stats(const struct wl_stats *stats, int64_t *values, size_t count, double error)
{
    qsort(values, count, sizeof *values, rising);
    double mean = 0;
    double variance = 0;
    for (size_t i = 0; i < count; i++)
        mean += (double)values[i];
    mean /= (double)count;
    for (size_t i = 0; i < count; i++)
        variance += pow((double)values[i] - mean, 2) / (double)count;
    assert_int_equal(stats->count, count);
    assert_int_equal(stats->min_ns, values[0]);
    assert_int_equal(stats->max_ns, values[count - 1]);
    assert_near(stats->mean_ns, mean, 1e-12 * mean);
    assert_near(stats->stddev_ns, sqrt(variance), 1e-6 * sqrt(variance));
    assert_near(stats->median.ns, percentile(values, count, 0.5), error * stats->median.ns);
    assert_near(stats->p95.ns, percentile(values, count, 0.95), error * stats->p95.ns);
    assert_near(stats->p99_ns, percentile(values, count, 0.99), error * stats->p99_ns);
}

static void check_percentiles(int shape, size_t count, int64_t *values)
{
    struct wl_model *model = wl_model_new();
    struct wl_rng rng = {count};
    struct wl_error err;
    for (size_t i = 0; i < count; i++) {
        values[i] = draw_ns(shape, i, &rng);
        feed_sample(model, "a", key_with_rtt(values[i]));
    }
    const size_t last = count / 3 + 1;
    check_stats(wl_group_summary(typing_group(model, "a"), last)->figures, values + count - last,
                last, 1e-12);
    const struct wl_summary live = *typing_summary(model, "a");
    assert_int_equal(live.exact, count <= WL_EXACT_MAX);
    check_stats(live.figures, values, count, live.exact ? 1e-12 : 1e-3);

    assert_int_equal(wl_model_refine(model, &err), WL_OK);
    const struct wl_summary *refined = typing_summary(model, "a");
    assert_true(refined->exact);
    check_stats(refined->figures, values, count, 1e-12);
    assert_true(live.figures->median.low_ns <= refined->figures->median.low_ns);
    assert_true(live.figures->p95.high_ns >= refined->figures->p95.high_ns);
    wl_model_free(model);
}

TEST(percentiles_agree_with_a_sort)
{
    static const size_t counts[] = {1, 2, 3, 10, 17, 1000, WL_EXACT_MAX, WL_EXACT_MAX + 1, MOST};
    int64_t *values = malloc(MOST * sizeof *values);
    require(values != NULL);
    for (int shape = 0; shape < SHAPES; shape++) {
        for (size_t i = 0; i < WL_COUNT(counts); i++)
            check_percentiles(shape, counts[i], values);
    }
    free(values);
}

TEST(ties_name_the_last_key)
{
    static const int64_t rtts_ns[] = {5, 9, 5, 9, 7};
    struct wl_model *model = wl_model_new();
    for (size_t i = 0; i < WL_COUNT(rtts_ns); i++)
        feed_sample(model, "a", key_with_rtt(rtts_ns[i]));
    assert_int_equal(typing_summary(model, "a")->figures->min_seq, 3);
    assert_int_equal(typing_summary(model, "a")->figures->max_seq, 4);
    wl_model_free(model);
}

/* Bins of 1 ms from 4 ms, with what is outside them clamped. */
static size_t bin_of(int64_t ns)
{
    return (size_t)wl_min_ns(wl_max_ns(ns / WL_MS - 4, 0), BINS - 1);
}

static void check_views(const struct wl_group *group, size_t last, struct wl_bins bins)
{
    uint64_t want[BINS] = {0};
    uint64_t want_grid[BINS * BINS] = {0};
    uint64_t inside = 0;
    const size_t count = wl_group_sample_count(group);
    for (size_t i = last == WL_WHOLE ? 0 : count - last; i < count; i++) {
        const struct wl_sample key = wl_group_sample(group, i).sample;
        want[bin_of(key.rtt_ns)]++;
        want_grid[bin_of(key.settle_ns) * BINS + bin_of(key.rtt_ns)]++;
        inside += key.rtt_ns >= 4 * WL_MS && key.rtt_ns < (4 + BINS) * WL_MS;
    }
    const int slack = last == WL_WHOLE && count > WL_EXACT_MAX ? 10 : 0;
    uint64_t got[BINS * BINS];
    uint64_t surplus = 0;
    wl_group_histogram(group, last, WL_FIGURE_RTT, bins, true, got);
    for (size_t i = 0; i < BINS; i++) {
        assert_near(got[i], want[i], slack);
        surplus += got[i] - want[i];
    }
    assert_int_equal(surplus, 0);
    wl_group_histogram(group, last, WL_FIGURE_RTT, bins, false, got);
    for (size_t i = 1; i < BINS; i++)
        got[0] += got[i];
    assert_near(got[0], inside, slack);
    wl_group_density(group, last, bins, bins, got);
    assert_memory_equal(got, want_grid, sizeof want_grid);
    wl_group_exact_histogram(group, WL_FIGURE_RTT, bins, got);
    assert_true(last != WL_WHOLE || memcmp(got, want, sizeof want) == 0);
}

TEST(histograms_and_the_grid_agree_with_counting)
{
    double edges_ns[BINS + 1];
    for (int i = 0; i <= BINS; i++)
        edges_ns[i] = (double)((4 + i) * WL_MS);
    const struct wl_bins bins = {edges_ns, BINS};
    struct wl_model *model = wl_model_new();
    struct wl_rng rng = {5};
    check_views(NULL, WL_WHOLE, bins);
    for (size_t i = 1; i <= MOST; i++) {
        feed_sample(model, "a", key_with_rtt(draw_ns(0, i, &rng)));
        if (i % 3000 == 0) {
            check_views(typing_group(model, "a"), WL_WHOLE, bins);
            check_views(typing_group(model, "a"), 200, bins);
        }
    }
    uint64_t coarse[4];
    wl_group_density(typing_group(model, "a"), WL_WHOLE, (struct wl_bins){edges_ns, 2},
                     (struct wl_bins){edges_ns, 2}, coarse);
    assert_int_equal(coarse[0] + coarse[1] + coarse[2] + coarse[3], MOST);
    check_views(typing_group(model, "a"), WL_WHOLE, bins);
    wl_model_seek(model, 9000, WL_NEVER);
    check_views(typing_group(model, "a"), WL_WHOLE, bins);
    wl_model_free(model);
}

TEST(extreme_times_break_nothing)
{
    static const int64_t extremes_ns[] = {0, 1, -5, INT64_MAX, INT64_MIN + 1};
    struct wl_model *model = wl_model_new();
    struct wl_error err;
    for (size_t i = 0; i < 2 * WL_EXACT_MAX; i++) {
        struct wl_sample key = key_with_rtt(0);
        key.rtt_ns = extremes_ns[i % 5];
        key.settle_ns = INT64_MAX;
        feed_sample(model, "a", key);
    }
    assert_near(typing_summary(model, "a")->figures->median.ns, 0, 0);
    assert_int_equal(wl_model_refine(model, &err), WL_OK);
    assert_near(typing_summary(model, "a")->figures->p99_ns, INT64_MAX, 0);
    wl_model_free(model);
}

TEST(times_read_in_three_digits)
{
    static const struct {
        double ns;
        const char *text;
    } cases[] = {{0, "0 us"},          {412e3, "412 us"},      {999.6e3, "1.00 ms"},
                 {9.996e6, "10.0 ms"}, {-17.44e6, "-17.4 ms"}, {99.96e6, "100 ms"},
                 {2e9, "2.00 s"},      {3600e9, "3600 s"}};
    for (size_t i = 0; i < WL_COUNT(cases); i++)
        assert_string_equal(wl_time_phrase(cases[i].ns).text, cases[i].text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_agree_with_a_sort),
        cmocka_unit_test(ties_name_the_last_key),
        cmocka_unit_test(histograms_and_the_grid_agree_with_counting),
        cmocka_unit_test(extreme_times_break_nothing),
        cmocka_unit_test(times_read_in_three_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
