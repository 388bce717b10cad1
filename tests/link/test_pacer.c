/* The modelled UART, on a made-up clock. */
#include "link/pacer.h"
#include "support/unit.h"
#include "wirelag/base/clock.h"
#include "wirelag/base/rng.h"

static struct wl_pacer pacer;
static const uint8_t zeros[WL_PACER_SIZE + 1];

static void start(struct wl_line line)
{
    memset(&pacer, 0, sizeof pacer);
    wl_pacer_set_line(&pacer, &line);
}

static size_t take(int64_t now_ns)
{
    uint8_t bytes[WL_PACER_SIZE];
    const size_t len = wl_pacer_peek(&pacer, bytes, sizeof bytes, now_ns);
    wl_pacer_drop(&pacer, len);
    return len;
}

TEST(a_byte_takes_one_frame)
{
    start(WL_LINE_8N1(10000));
    assert_int_equal(wl_pacer_next_ns(&pacer), WL_NEVER);
    wl_pacer_write(&pacer, zeros, 1, 7 * WL_S);
    assert_int_equal(wl_pacer_next_ns(&pacer), 7 * WL_S + WL_MS);
    assert_int_equal(take(7 * WL_S + WL_MS - 1), 0);
    assert_int_equal(take(7 * WL_S + WL_MS), 1);

    start((struct wl_line){10000, 8, 'E', 2, WL_FLOW_NONE});
    wl_pacer_write(&pacer, zeros, 1, 0);
    assert_int_equal(wl_pacer_next_ns(&pacer), 1200 * WL_US);
}

TEST(a_busy_line_queues_and_an_idle_one_saves_nothing_up)
{
    start(WL_LINE_8N1(10000));
    wl_pacer_write(&pacer, zeros, 2, 0);
    wl_pacer_write(&pacer, zeros, 1, 500 * WL_US);
    assert_int_equal(take(2 * WL_MS), 2);
    assert_int_equal(wl_pacer_next_ns(&pacer), 3 * WL_MS);

    wl_pacer_write(&pacer, zeros, 2, WL_S);
    assert_int_equal(take(WL_S + WL_MS), 2);
    assert_int_equal(wl_pacer_next_ns(&pacer), WL_S + 2 * WL_MS);
}

TEST(a_full_queue_refuses)
{
    start(WL_LINE_8N1(10000));
    assert_int_equal(wl_pacer_write(&pacer, zeros, sizeof zeros, 0), WL_PACER_SIZE);
    assert_int_equal(wl_pacer_write(&pacer, zeros, 1, 0), 0);
    assert_int_equal(take(3 * WL_MS), 3);
    assert_int_equal(wl_pacer_room(&pacer), 3);
}

TEST(a_minute_of_output_does_not_drift_by_a_nanosecond)
{
    start(WL_LINE_8N1(115200));
    const size_t total = 11520 * 60;
    size_t written = 0;
    size_t arrived = 0;
    for (int64_t now_ns = 0; now_ns < 60 * WL_S; now_ns += 7 * WL_MS) {
        arrived += take(now_ns);
        written += wl_pacer_write(&pacer, zeros, total - written, now_ns);
    }
    assert_int_equal(arrived + take(60 * WL_S - 1), total - 1);
    assert_int_equal(wl_pacer_next_ns(&pacer), 60 * WL_S);
}

TEST(a_new_rate_applies_to_later_bytes)
{
    start(WL_LINE_8N1(10000));
    wl_pacer_write(&pacer, zeros, 1, 0);
    wl_pacer_set_line(&pacer, &WL_LINE_8N1(1000));
    wl_pacer_write(&pacer, zeros, 1, 0);
    assert_int_equal(take(WL_MS), 1);
    assert_int_equal(wl_pacer_next_ns(&pacer), 11 * WL_MS);
}

TEST(random_traffic_keeps_its_order_and_follows_the_rule)
{
    enum { TOTAL = 3 * WL_PACER_SIZE };
    static double expected_ns[TOTAL];
    struct wl_rng rng = {7};
    for (int round = 0; round < 40; round++) {
        const uint32_t baud = 50 + (uint32_t)wl_rng_below(&rng, 3000000);
        const double frame_ns = 1e10 / baud;
        start(WL_LINE_8N1(baud));
        double free_ns = 0;
        size_t written = 0;
        size_t arrived = 0;
        for (int64_t now_ns = 0; arrived < TOTAL;) {
            now_ns += (int64_t)wl_rng_below(&rng, (uint64_t)(20 * frame_ns));
            for (uint64_t n = wl_rng_below(&rng, 20); n > 0 && written < TOTAL; n--) {
                if (wl_pacer_write(&pacer, &(uint8_t){(uint8_t)written}, 1, now_ns) == 0)
                    break;
                free_ns = (free_ns > (double)now_ns ? free_ns : (double)now_ns) + frame_ns;
                expected_ns[written++] = free_ns;
            }
            for (uint8_t byte; wl_pacer_peek(&pacer, &byte, 1, now_ns) == 1; arrived++) {
                assert_int_equal(byte, (uint8_t)arrived);
                assert_in_range(wl_pacer_next_ns(&pacer), (int64_t)expected_ns[arrived] - 1,
                                (int64_t)expected_ns[arrived] + 1);
                wl_pacer_drop(&pacer, 1);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_byte_takes_one_frame),
        cmocka_unit_test(a_busy_line_queues_and_an_idle_one_saves_nothing_up),
        cmocka_unit_test(a_full_queue_refuses),
        cmocka_unit_test(a_minute_of_output_does_not_drift_by_a_nanosecond),
        cmocka_unit_test(a_new_rate_applies_to_later_bytes),
        cmocka_unit_test(random_traffic_keeps_its_order_and_follows_the_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
