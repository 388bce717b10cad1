#include "support/unit.h"

#include "measure/wakeup.h"
#include "wirelag/base/clock.h"

/* A key whose answer takes so long. Returns how often the thread wakes before it comes. */
static int wakes(struct wl_wakeup *wakeup, int64_t *now_ns, int64_t answer_ns)
{
    const int64_t end_ns = (*now_ns += WL_S) + answer_ns;
    int count = 0;
    wl_wakeup_sent(wakeup, *now_ns);
    for (int64_t wake_ns; (wake_ns = wl_wakeup_wake_ns(wakeup, *now_ns, true)) < end_ns; count++)
        *now_ns = wl_max_ns(wake_ns, *now_ns + WL_US);
    wl_wakeup_heard(wakeup, *now_ns = end_ns);
    return count;
}

TEST(it_naps_only_around_the_time_of_the_last_answer)
{
    struct wl_wakeup wakeup = {0};
    int64_t now_ns = 0;
    assert_int_equal(wakes(&wakeup, &now_ns, 20 * WL_MS), 0);
    assert_int_equal(wakes(&wakeup, &now_ns, 20 * WL_MS), 6);
    assert_int_equal(wakes(&wakeup, &now_ns, 2 * WL_S), 13);
    assert_int_equal(wakes(&wakeup, &now_ns, 20 * WL_MS), 0);
}

TEST(it_spins_briefly_for_quick_answers_unless_the_machine_is_busy)
{
    struct wl_wakeup wakeup = {0};
    int64_t now_ns = 0;
    wakes(&wakeup, &now_ns, 150 * WL_US);
    assert_int_equal(wakes(&wakeup, &now_ns, 150 * WL_US), 150);
    assert_in_range(wakes(&wakeup, &now_ns, WL_S), 500, 505);
    wakes(&wakeup, &now_ns, 150 * WL_US);
    wl_wakeup_yielded(&wakeup, 3 * WL_MS);
    assert_int_equal(wakes(&wakeup, &now_ns, 150 * WL_US), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_naps_only_around_the_time_of_the_last_answer),
        cmocka_unit_test(it_spins_briefly_for_quick_answers_unless_the_machine_is_busy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
