/* The simulated board's SPARK profiler run, read back by the real parser. */
#include "host.h"

#include <math.h>

#include "wirelag/spark/spark.h"

static struct wl_spark_run parse(const struct host *host)
{
    struct wl_spark *spark = wl_spark_new();
    require(spark != NULL);
    wl_spark_feed(spark, (const uint8_t *)host->bytes, host->len);
    require(wl_spark_run_count(spark) == 1);
    struct wl_spark_run run = *wl_spark_latest(spark);
    wl_spark_free(spark);
    return run;
}

TEST(one_complete_run_arrives_within_ten_seconds_and_fits_its_formulas)
{
    struct host *host = host_new("profiler=on");
    host_wait(host, 10 * WL_S);
    assert_int_equal(wl_sim_next_ns(host->sim), WL_NEVER);
    assert_contains(host->bytes, "\r\n\n=== Running SWC Profiler ===\r\n\r\n\nSCENARIO 1: ");
    assert_contains(host->bytes, "\rCurrent Payload size:   2 bytes\r");
    assert_contains(host->bytes, " us\r\n\n=== SWC Profiler Summary ===\r\n");

    struct wl_spark_run run = parse(host);
    assert_true(run.complete);
    assert_int_equal(run.time_count, 32);
    assert_int_equal(run.note_count, 0);
    for (size_t i = 0; i < WL_SPARK_CONSTANT_COUNT; i++)
        assert_false(run.disagrees[i]);
    for (size_t row = 0; row < run.row_count; row++)
        assert_true(fabs(wl_spark_residual_us(&run, WL_SPARK_3_RX, row)) < 0.3);
    host_free(host);
}

TEST(the_seed_decides_the_noise)
{
    static const char *const settings[] = {"profiler=on", "profiler=on", "profiler=on seed=2"};
    struct host *hosts[WL_COUNT(settings)];
    for (size_t i = 0; i < WL_COUNT(settings); i++) {
        hosts[i] = host_new(settings[i]);
        host_wait(hosts[i], 10 * WL_S);
    }
    assert_string_equal(hosts[0]->bytes, hosts[1]->bytes);
    assert_string_not_equal(hosts[0]->bytes, hosts[2]->bytes);
    for (size_t i = 0; i < WL_COUNT(settings); i++)
        host_free(hosts[i]);
}

TEST(messages_stay_out_of_frames_and_the_screen_is_mended_afterwards)
{
    struct host *host = host_new("profiler=on");
    host_write(host, "i");
    for (int i = 0; i < 410; i++) {
        const char *key = i < 10 ? "q" : i % 2 ? "\x7f" : "z";
        wl_sim_write(host->sim, host->now_ns, (const uint8_t *)key, 1);
        host_wait(host, 25 * WL_MS);
    }
    host_wait(host, WL_S);

    size_t between = 0;
    for (const char *at = host->bytes, *start; (start = strstr(at, "\x1b[?25l")) != NULL;) {
        between += start != at;
        const char *end = strstr(start, "\x1b[?25h");
        require(end != NULL);
        assert_null(memchr(start, '\r', (size_t)(end - start)));
        at = end + strlen("\x1b[?25h");
    }
    assert_int_equal(between, 13);
    assert_string_equal(host_row(host, 0), "qqqqqqqqqq");
    assert_contains(host_row(host, 1), "reads frame byte buffer");
    assert_contains(host_row(host, 22), "INSERT");
    host_free(host);
}

TEST(a_late_terminal_and_a_reset_each_get_a_run_of_their_own)
{
    struct host *host = host_new("profiler=on");
    host_type(host, "ikept");
    wl_screen_clear(host->screen);
    wl_sim_greet(host->sim, host->now_ns);
    host_write(host, "");
    host_wait(host, 500 * WL_MS);
    assert_string_equal(host_row(host, 0), "kept");
    host_wait(host, 10 * WL_S);
    assert_true(parse(host).complete);

    wl_sim_reset(host->sim, host->now_ns);
    host_write(host, "");
    host_wait(host, 10 * WL_S);
    assert_true(parse(host).complete);
    host_free(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_complete_run_arrives_within_ten_seconds_and_fits_its_formulas),
        cmocka_unit_test(the_seed_decides_the_noise),
        cmocka_unit_test(messages_stay_out_of_frames_and_the_screen_is_mended_afterwards),
        cmocka_unit_test(a_late_terminal_and_a_reset_each_get_a_run_of_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
