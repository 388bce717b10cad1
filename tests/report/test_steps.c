/* Finding the build at which things changed, in seeded series whose truth is known. */
#include <math.h>
#include <stdio.h>

#include "report/words.h"
#include "support/unit.h"
#include "wirelag/base/error.h"
#include "wirelag/base/rng.h"

enum { TRIALS = 1000 };

struct series {
    size_t count;
    double noise;   /* the deviation of each estimate, around 18 */
    double claimed; /* what its interval says that the deviation is */
    size_t from;    /* estimates from here up to `to` are higher by `step` */
    size_t to;
    double step;
};

/* The number of trials in which exactly the true steps were found. */
static int rightly_found(struct series series)
{
    struct wl_rng rng = {18};
    int right = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct wl_level levels[100];
        for (size_t i = 0; i < series.count; i++) {
            const double radius = sqrt(-2 * log(1 - wl_rng_unit(&rng)));
            const double error = series.noise * radius * cos(2 * M_PI * wl_rng_unit(&rng));
            const double truth = 18 + (i >= series.from && i < series.to ? series.step : 0);
            levels[i] = (struct wl_level){i, 1, truth + error, series.claimed * series.claimed};
        }
        const size_t count = wl_join_levels(levels, series.count);
        const size_t expected = series.step == 0 ? 1 : series.to < series.count ? 3 : 2;
        right += count == expected && (count < 2 || levels[1].first == series.from) &&
                 (count < 3 || levels[2].first == series.to);
    }
    print_message("%zu builds, step %g: %d of %d\n", series.count, series.step, right, TRIALS);
    return right;
}

TEST(equal_builds_seldom_show_a_step)
{
    static const size_t counts[] = {3, 10, 100};
    for (size_t i = 0; i < WL_COUNT(counts); i++)
        assert_in_range(rightly_found((struct series){counts[i], 1.65, .claimed = 1.65}), 985,
                        TRIALS);
}

TEST(scatter_that_the_intervals_do_not_cover_is_allowed_for)
{
    assert_in_range(rightly_found((struct series){30, 1.65, .claimed = 0.01}), 850, TRIALS);
}

TEST(a_step_and_a_single_bad_build_are_found_where_they_are)
{
    assert_in_range(rightly_found((struct series){10, 1.65, 1.65, 6, 10, 10}), 930, TRIALS);
    assert_in_range(rightly_found((struct series){100, 1.65, 1.65, 60, 100, 10}), 950, TRIALS);
    assert_in_range(rightly_found((struct series){100, 1.65, 1.65, 60, 61, 17}), 950, TRIALS);
}

TEST(a_slight_step_is_passed_over_however_sure)
{
    struct wl_level levels[] = {{0, 1, 100, 0}, {1, 1, 104, 0}, {2, 1, 120, 0}};
    assert_int_equal(wl_join_levels(levels, 3), 2);
    assert_int_equal(levels[1].first, 2);
    assert_true(levels[0].mean == 102);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_builds_seldom_show_a_step),
        cmocka_unit_test(scatter_that_the_intervals_do_not_cover_is_allowed_for),
        cmocka_unit_test(a_step_and_a_single_bad_build_are_found_where_they_are),
        cmocka_unit_test(a_slight_step_is_passed_over_however_sure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
