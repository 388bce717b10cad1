/* The order of a sweep's settings, and of the rates that --find-limit tries. */
#include "support/unit.h"
#include "wirelag/run/headless.h"

static const struct wl_profile profile = {
    .name = "board",
    .knobs = {{.name = "fps", .values = {"30", "60"}, .value_count = 2, .send = ":cap {}<CR>"},
              {.name = "build", .run = "make"}},
    .knob_count = 2,
};

TEST(every_round_visits_every_setting_in_a_new_order)
{
    static struct wl_grid grid;
    struct wl_error err;
    assert_int_equal(wl_grid_add(&grid, &profile, "fps=15,30,60,120", &err), WL_OK);
    size_t firsts[4] = {0};
    for (uint64_t seed = 0; seed < 400; seed++) {
        size_t count = 0;
        struct wl_visit *visits = wl_grid_visits(&grid, 103, seed, &count);
        uint64_t samples[4] = {0};
        unsigned visited = 0;
        assert_int_equal(count, 5 * 4);
        for (size_t i = 0; i < count; i++) {
            samples[visits[i].setting] += visits[i].samples;
            visited = (i % 4 == 0 ? 0 : visited) | 1U << visits[i].setting;
            assert_true(i % 4 != 3 || visited == 0xf);
        }
        for (size_t setting = 0; setting < 4; setting++)
            assert_int_equal(samples[setting], 103);
        firsts[visits[4].setting]++;
        free(visits);
    }
    for (size_t setting = 0; setting < 4; setting++)
        assert_in_range(firsts[setting], 70, 130);
}

TEST(a_command_runs_once_for_each_of_its_values)
{
    static struct wl_grid grid;
    struct wl_error err;
    assert_int_equal(wl_grid_add(&grid, &profile, "fps", &err), WL_OK);
    assert_int_equal(wl_grid_add(&grid, &profile, "build=a,b,c", &err), WL_OK);
    size_t count = 0;
    struct wl_visit *visits = wl_grid_visits(&grid, 100, 1, &count);
    size_t changes = 0;
    for (size_t i = 1; i < count; i++)
        changes += wl_grid_value(&grid, visits[i].setting, 1) !=
                   wl_grid_value(&grid, visits[i - 1].setting, 1);
    assert_int_equal(count, 6 * 4);
    assert_int_equal(changes, 2);
    char label[WL_LABEL_SIZE];
    assert_true(wl_grid_label(&grid, 5, "new", label));
    assert_string_equal(label, "new fps=60 build=c");
    free(visits);
}

TEST(a_bad_knob_is_named)
{
    static const char *const cases[][2] = {
        {"fsp=1", "it has fps, build"}, {"fps=1,,2", "between commas"}, {"fps=1,1", "twice"},
        {"fps=", "between commas"},     {"build", "between commas"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        static struct wl_grid grid;
        struct wl_error err;
        assert_int_equal(wl_grid_add(&grid, &profile, cases[i][0], &err), WL_ERR_USAGE);
        assert_contains(err.text, cases[i][1]);
    }
}

TEST(the_limit_is_found_from_below_to_within_a_tenth)
{
    for (int limit_hz = 1; limit_hz < 3000; limit_hz++) {
        struct wl_limit_search search = {0};
        int tries = 0;
        for (double rate_hz; (rate_hz = wl_limit_next_hz(&search)) > 0; tries++)
            *(rate_hz <= limit_hz ? &search.passed_hz : &search.failed_hz) = rate_hz;
        assert_in_range(tries, 1, 12);
        assert_true(search.passed_hz <= limit_hz);
        if (limit_hz >= 2)
            assert_true(search.passed_hz * 1.1 >= limit_hz || search.passed_hz == 2048);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_round_visits_every_setting_in_a_new_order),
        cmocka_unit_test(a_command_runs_once_for_each_of_its_values),
        cmocka_unit_test(a_bad_knob_is_named),
        cmocka_unit_test(the_limit_is_found_from_below_to_within_a_tenth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
