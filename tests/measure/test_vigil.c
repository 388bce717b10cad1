#include "support/unit.h"

#include "measure/vigil.h"
#include "wirelag/clock.h"

/* A key whose answer takes so long. Returns how often the thread wakes before it comes. */
static int wakes(struct wl_vigil *vigil, int64_t *now_ns, int64_t answer_ns)
{
    const int64_t end_ns = (*now_ns += WL_S) + answer_ns;
    int count = 0;
    wl_vigil_sent(vigil, *now_ns);
    for (int64_t wake_ns; (wake_ns = wl_vigil_wake_ns(vigil, *now_ns, true)) < end_ns; count++)
        *now_ns = wl_max_ns(wake_ns, *now_ns + WL_US);
    wl_vigil_heard(vigil, *now_ns = end_ns);
    return count;
}

TEST(it_naps_only_around_the_time_of_the_last_answer)
{
    struct wl_vigil vigil = {0};
    int64_t now_ns = 0;
    assert_int_equal(wakes(&vigil, &now_ns, 20 * WL_MS), 0);
    assert_int_equal(wakes(&vigil, &now_ns, 20 * WL_MS), 6);
    assert_int_equal(wakes(&vigil, &now_ns, 2 * WL_S), 13);
    assert_int_equal(wakes(&vigil, &now_ns, 20 * WL_MS), 0);
}

TEST(it_spins_briefly_for_quick_answers_unless_the_machine_is_busy)
{
    struct wl_vigil vigil = {0};
    int64_t now_ns = 0;
    wakes(&vigil, &now_ns, 150 * WL_US);
    assert_int_equal(wakes(&vigil, &now_ns, 150 * WL_US), 150);
    assert_in_range(wakes(&vigil, &now_ns, WL_S), 500, 505);
    wakes(&vigil, &now_ns, 150 * WL_US);
    wl_vigil_yielded(&vigil, 3 * WL_MS);
    assert_int_equal(wakes(&vigil, &now_ns, 150 * WL_US), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_naps_only_around_the_time_of_the_last_answer),
        cmocka_unit_test(it_spins_briefly_for_quick_answers_unless_the_machine_is_busy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
