/* The frame clock behind USB bridges. The frames benchmark tries many more. */
#include "support/frame_trials.h"
#include "support/unit.h"

#define JITTER .jitter_ns = (500 * WL_US)

enum { KEYS = 100, TRIALS = 2 };

TEST(a_bridges_timer_is_no_cap)
{
    static const struct paced_board boards[] = {
        {WL_PACING_NONE, JITTER, .adapter = ADAPTER_UNO},
        {WL_PACING_NONE, .sim = "fps=off", .adapter = ADAPTER_UNO},
        {WL_PACING_NONE, .sim = "fps=off baud=9600", .adapter = ADAPTER_DEBUG_PROBE},
        {WL_PACING_NONE, .sim = "fps=off baud=9600", .adapter = ADAPTER_FTDI},
        {WL_PACING_NONE, .jitter_ns = 20 * WL_MS, .adapter = ADAPTER_FTDI},
    };
    for (size_t i = 0; i < WL_COUNT(boards); i++)
        assert_true(frame_accuracy(boards[i], KEYS, TRIALS).cap_claimed == 0);
}

TEST(a_cap_is_found_behind_one_and_keeps_its_kind)
{
    static const struct paced_board boards[] = {
        {WL_PACING_TICK, 60, .sim = "fps=60", .adapter = ADAPTER_UNO},
        {WL_PACING_THROTTLE, 30, JITTER, .adapter = ADAPTER_UNO},
        {WL_PACING_SLEEP, 1000.0 / 17, JITTER, .adapter = ADAPTER_1_MS},
        {WL_PACING_TICK, 20, .sim = "fps=20", .adapter = ADAPTER_1_MS},
        {WL_PACING_SLEEP, 10, JITTER, .adapter = ADAPTER_1_MS},
        {WL_PACING_SLEEP, 30, JITTER, .adapter = ADAPTER_FTDI},
        {WL_PACING_TICK, 50, JITTER, .adapter = ADAPTER_FTDI},
    };
    for (size_t i = 0; i < WL_COUNT(boards); i++) {
        const struct frame_accuracy got = frame_accuracy(boards[i], KEYS, TRIALS);
        /* Longer batches may hide whether it is a timer or a sleep. */
        const double right = boards[i].adapter == ADAPTER_1_MS ? got.kind_right : got.cap_claimed;
        if (right < 100 || got.cap_wrong > 0)
            fail_msg("board %zu: %.0f%% right, %.0f%% wrong", i, right, got.cap_wrong);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bridges_timer_is_no_cap),
        cmocka_unit_test(a_cap_is_found_behind_one_and_keeps_its_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
