/* Each mechanism of the simulated board, and the latency that comes out of it. */
#include "host.h"

#include "wirelag/base/rng.h"

#define ROW "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static uint64_t frames(const struct host *host)
{
    return wl_sim_counters(host->sim)->frames;
}

TEST(without_a_cap_rtt_is_a_byte_out_the_thinking_and_a_byte_back)
{
    struct host *host = host_inserting("fps=off think=3ms");
    host_type(host, "q");
    assert_int_equal(host_rtt_ns(host), BYTE_NS + 3 * WL_MS + BYTE_NS);
    assert_string_equal(host->bytes,
                        "\x1b[?25l\x1b[1;1Hq\x1b[23;78H\x1b[7m2\x1b[m\x1b[1;2H\x1b[?25h");
    for (size_t i = 1; i < host->len; i++)
        assert_near(host->arrival_ns[i] - host->arrival_ns[i - 1], BYTE_NS, 1);
    host_free(host);
}

TEST(the_baud_rate_and_the_framing_pace_both_ways)
{
    struct host *host = host_inserting("fps=0 think=0 baud=10000");
    host_type(host, "\1\1\1\1q");
    assert_int_equal(host_rtt_ns(host), 6 * WL_MS);
    assert_int_equal(host_settle_ns(host), (5 + (int64_t)host->len) * WL_MS);

    struct wl_sim_config config = *wl_sim_config(host->sim);
    config.line.parity = 'E';
    config.line.stop_bits = 2;
    wl_sim_free(host->sim);
    host->sim = wl_sim_new(&config, host->now_ns);
    host_type(host, "i");
    host_type(host, "q");
    assert_int_equal(host_rtt_ns(host), 2400 * WL_US);
    host_free(host);
}

TEST(frames_start_on_a_tick_that_does_not_drift)
{
    struct host *host = host_inserting("fps=30");
    host_wait(host, WL_S * 3600 * 24 * 300);
    struct wl_rng rng = {1};
    for (int i = 0; i < 50; i++) {
        host_wait(host, (int64_t)wl_rng_below(&rng, WL_S));
        host_type(host, "q");
        int64_t start_ns = (host->arrival_ns[0] - BYTE_NS) % WL_S;
        assert_int_equal(start_ns, (start_ns * 30 + WL_S / 2) / WL_S * WL_S / 30);
        assert_true(host_rtt_ns(host) < WL_S / 30 + WL_MS);
    }
    host_free(host);
}

TEST(a_typist_waits_half_a_frame_under_any_cap)
{
    static const char *const commands[] = {"\x1b:cap 10\ri", "\x1b:cap 30\ri", "\x1b:fps 240\ri"};
    struct host *host = host_inserting("");
    for (size_t i = 0; i < WL_COUNT(commands); i++) {
        host_type(host, commands[i]);
        int64_t frame_ns = WL_S / wl_sim_config(host->sim)->fps, total_ns = 0;
        for (int key = 0; key < 200; key++) {
            host_wait(host, frame_ns / 200);
            host_type(host, key % 2 ? "\x7f" : "q");
            total_ns += host_rtt_ns(host) - 2 * BYTE_NS - wl_sim_defaults().think_ns;
        }
        assert_near(total_ns / 200, frame_ns / 2, frame_ns / 100);
    }
    assert_int_equal(wl_sim_config(host->sim)->fps, 240);
    host_free(host);
}

TEST(a_sleep_starts_when_the_last_frame_is_out)
{
    struct host *host = host_inserting("fps=50 pacing=sleep think=3ms");
    host_type(host, "q");
    for (int i = 0; i < 20; i++) {
        const int64_t ended_ns = host->arrival_ns[host->len - 1];
        host_wait(host, i * WL_MS);
        host_type(host, "q");
        assert_int_equal((host->arrival_ns[0] - BYTE_NS - 3 * WL_MS - ended_ns) % (20 * WL_MS), 0);
        assert_in_range(host_rtt_ns(host), 3 * WL_MS, 23 * WL_MS + 2 * BYTE_NS);
    }
    host_free(host);
}

TEST(a_throttle_delays_only_a_key_that_follows_a_frame_closely)
{
    struct host *host = host_inserting("fps=20 pacing=throttle think=1ms");
    host_write(host, "q");
    host_wait(host, 15 * WL_MS);
    assert_int_equal(host_rtt_ns(host), WL_MS + 2 * BYTE_NS);
    const int64_t first_ns = host->arrival_ns[0];
    host_type(host, "q");
    assert_int_equal(host->arrival_ns[0], first_ns + 50 * WL_MS);
    host_free(host);
}

TEST(the_stages_add_up_to_the_time_on_the_board)
{
    static const char *const settings[] = {"stages=on", "stages=on pacing=sleep",
                                           "stages=on pacing=throttle"};
    static const char *const keys[] = {"q", "\x1b[D"};
    for (size_t i = 0; i < 2 * WL_COUNT(settings); i++) {
        struct host *host = host_inserting(settings[i / 2]);
        host_type(host, "q");
        host_type(host, keys[i % 2]);
        int64_t sum_ns = 0;
        const char *at = strstr(host->bytes, "\x1b[?25h\x1b_wirelag;");
        require(at != NULL);
        while ((at = strchr(at + 1, '=')) != NULL)
            sum_ns += strtol(at + 1, NULL, 10) * WL_US;
        const int64_t wire_ns = (int64_t)(strlen(keys[i % 2]) + 1) * BYTE_NS;
        assert_near(sum_ns, host_rtt_ns(host) - wire_ns, 3 * WL_US);
        host_free(host);
    }
}

TEST(coalescing_draws_a_burst_in_one_frame)
{
    static const struct {
        const char *settings;
        uint64_t frames;
    } cases[] = {{"fps=30", 1}, {"fps=off", 1}, {"coalesce=off", 6}, {"coalesce=off fps=0", 6}};
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct host *host = host_inserting(cases[i].settings);
        uint64_t before = frames(host);
        host_type(host, "abcdef");
        assert_int_equal(frames(host) - before, cases[i].frames);
        assert_string_equal(host_row(host, 0), "abcdef");
        if (i == 2)
            assert_true(host_settle_ns(host) > 6 * WL_S / 30);
        host_free(host);
    }
}

TEST(endless_input_cannot_put_a_frame_off_for_ever)
{
    struct host *host = host_inserting("fps=off");
    char flood[4001] = "";
    memset(flood, 'q', 4000);
    host_type(host, flood);
    assert_true(host_rtt_ns(host) < 60 * WL_MS);
    host_free(host);
}

TEST(keys_overflow_the_fifo_while_tx_blocks_unless_it_is_drained)
{
    static const char *const settings[] = {"repaint=full drain=off", "repaint=full drain=on",
                                           "repaint=full drain=off fifo=40"};
    static const size_t kept[] = {16, sizeof ROW - 1, 40};
    for (size_t i = 0; i < WL_COUNT(settings); i++) {
        struct host *host = host_inserting(settings[i]);
        host_write(host, "\x0c");
        host_wait(host, 50 * WL_MS);
        host_type(host, ROW);
        assert_int_equal(strlen(host_row(host, 0)), kept[i]);
        assert_memory_equal(host_row(host, 0), ROW, kept[i]);
        assert_int_equal(wl_sim_counters(host->sim)->overrun, sizeof ROW - 1 - kept[i]);
        host_free(host);
    }
}

TEST(keys_overflow_the_fifo_while_the_board_thinks)
{
    struct host *host = host_inserting("think=10ms");
    host_type(host, ROW);
    assert_string_equal(host_row(host, 0), "abcdefghijklmnopq");
    host_free(host);
}

TEST(a_full_repaint_starts_as_soon_and_settles_much_later)
{
    struct host *changed = host_inserting("");
    struct host *full = host_inserting("repaint=full");
    host_type(changed, "q");
    host_type(full, "q");
    assert_int_equal(host_rtt_ns(full), host_rtt_ns(changed));
    assert_true(full->len > WL_SIM_COLUMNS * WL_SIM_ROWS);
    assert_true(host_settle_ns(full) - host_settle_ns(changed) > 160 * WL_MS);
    assert_string_equal(host_row(full, 0), "q");
    host_free(changed);
    host_free(full);
}

static void assert_noise(const struct host *host)
{
    assert_true(host->len > 0);
    for (size_t i = 0; i < host->len; i++)
        assert_true((uint8_t)host->bytes[i] >= 0x80);
}

TEST(a_baud_mismatch_garbles_both_ways_until_the_host_follows)
{
    struct host *host = host_new("");
    wl_sim_set_host_baud(host->sim, 0, 115200);
    host_type(host, ":baud 9600");
    host_type(host, "\r");
    assert_noise(host);
    host_type(host, "ilost");
    assert_int_equal(host->len, 0);

    wl_sim_set_host_baud(host->sim, host->now_ns, 9700);
    host_type(host, "\x0cikept");
    assert_string_equal(host_row(host, 0), "kept");
    assert_contains(host_row(host, 22), "9600 baud");
    host_free(host);
}

TEST(a_host_that_follows_a_baud_change_in_time_hears_no_noise)
{
    struct host *host = host_inserting("");
    wl_sim_set_host_baud(host->sim, host->now_ns, 115200);
    host_type(host, "\x1b:baud 9600");
    host_write(host, "\r");
    host_wait(host, 300 * WL_MS);
    assert_int_equal(host->len, 0);
    wl_sim_set_host_baud(host->sim, host->now_ns, 9600);
    host_type(host, "\x1b");
    assert_true(host_rtt_ns(host) < 40 * WL_MS);
    assert_contains(host->bytes, "9600 baud");
    host_free(host);
}

TEST(the_status_clock_draws_unprompted_once_a_period)
{
    struct host *host = host_inserting("clock=250ms fps=off");
    host_wait(host, 100 * WL_MS);
    uint64_t before = frames(host);
    host_type(host, "");
    assert_int_equal(frames(host) - before, 20);
    assert_int_equal(host_rtt_ns(host), 150 * WL_MS + BYTE_NS);
    assert_contains(host_row(host, 23), "00:10.00");

    host_write(host, "q");
    host_wait(host, 100 * WL_MS);
    assert_null(strstr(host->bytes, "[24;"));
    host_free(host);
}

TEST(drop_loses_exactly_every_nth_character)
{
    struct host *host = host_inserting("drop=3");
    host_type(host, "abcd\x7f\x1biefghi");
    assert_string_equal(host_row(host, 0), "abegh");
    assert_int_equal(wl_sim_counters(host->sim)->dropped, 3);
    host_free(host);
}

TEST(a_reset_cuts_the_output_is_deaf_for_a_while_and_keeps_the_settings)
{
    struct host *host = host_new("boot=1s");
    host_wait(host, 2 * WL_S);
    host_type(host, ":repaint full\ritext");
    host_write(host, "s");
    host_wait(host, 50 * WL_MS);
    wl_sim_reset(host->sim, host->now_ns);
    host_type(host, "ideaf");
    assert_int_equal(host_rtt_ns(host), WL_S + BYTE_NS);
    assert_string_equal(host_row(host, 0), "");
    assert_contains(host_row(host, 22), "NORMAL");
    assert_true(wl_sim_config(host->sim)->full_repaint);
    assert_int_equal(wl_sim_next_ns(host->sim), WL_NEVER);
    host_free(host);
}

TEST(the_hosts_buffers_are_finite)
{
    static uint8_t bytes[100000];
    struct host *host = host_new("repaint=full clock=100ms");
    assert_int_equal(wl_sim_write(host->sim, 0, bytes, sizeof bytes), 4096);
    assert_int_equal(wl_sim_write(host->sim, 10 * BYTE_NS, bytes, sizeof bytes), 10);
    assert_int_equal(wl_sim_read(host->sim, 60 * WL_S, bytes, sizeof bytes), 65536);
    host_free(host);
}

/* One host wakes for every event; the other only now and then, and at random. */
TEST(what_arrives_by_any_time_does_not_depend_on_polling)
{
    static const char *const settings[] = {
        "profiler=on", "profiler=on fps=0 coalesce=off drain=off fifo=4 clock=70ms",
        "repaint=full think=0 baud=921600 clock=10ms", "think=7ms drop=4 baud=57600 profiler=on"};
    static const char keys[] = "iiabcdxo:hjkl \r\x7f\x7f\x1b[A\x0c";
    static uint8_t lazy_bytes[32768];
    for (size_t i = 0; i < WL_COUNT(settings); i++) {
        struct host *eager = host_new(settings[i]);
        struct wl_sim *lazy = wl_sim_new(wl_sim_config(eager->sim), 0);
        struct wl_rng rng = {i};
        for (int round = 0; round < 150; round++) {
            char typed[32] = "";
            for (size_t n = wl_rng_below(&rng, sizeof typed); n-- > 0;)
                typed[n] = keys[wl_rng_below(&rng, sizeof keys - 1)];
            wl_sim_write(lazy, eager->now_ns, (const uint8_t *)typed, strlen(typed));
            host_write(eager, typed);
            host_wait(eager, (int64_t)wl_rng_below(&rng, 150 * WL_MS));
            assert_int_equal(wl_sim_read(lazy, eager->now_ns, lazy_bytes, sizeof lazy_bytes),
                             eager->len);
            assert_memory_equal(lazy_bytes, eager->bytes, eager->len);
        }
        assert_true(frames(eager) > 10);
        wl_sim_free(lazy);
        host_free(eager);
    }
}

TEST(a_send_buffer_lets_the_loop_run_ahead_of_the_line)
{
    struct host *host = host_inserting("fps=off coalesce=off repaint=full buffer=5000");
    const uint64_t before = frames(host);
    host_write(host, "abcd");
    host_wait(host, 10 * WL_MS);
    assert_int_equal(frames(host) - before, 3); /* of over 2,000 bytes: the third does not fit */
    host_wait(host, 5 * WL_S);
    assert_string_equal(host_row(host, 0), "abcd");
    for (size_t i = 1; i < host->len; i++)
        assert_near(host->arrival_ns[i] - host->arrival_ns[i - 1], BYTE_NS, 1);
    host_free(host);
}

/* The mean over several phases of the frame clock. */
static int64_t catch_up_after_held_down_ns(const char *settings)
{
    enum { PHASES = 5, KEYS = 60 };
    int64_t sum_ns = 0;
    for (int phase = 0; phase < PHASES; phase++) {
        struct host *host = host_inserting(settings);
        host_wait(host, phase * WL_S / 3 / PHASES);
        for (int key = 0; key < KEYS; key++) {
            host_write(host, "\x1b[B");
            host_wait(host, key + 1 < KEYS ? WL_S / 30 : 5 * WL_S);
        }
        sum_ns += host_settle_ns(host);
        host_free(host);
    }
    return sum_ns / PHASES;
}

TEST(with_the_demos_buffer_a_middle_cap_catches_up_soonest)
{
    const int64_t middle_ns = catch_up_after_held_down_ns("buffer=4096 fps=6");
    assert_true(middle_ns < catch_up_after_held_down_ns("buffer=4096 fps=3"));
    assert_true(2 * middle_ns < catch_up_after_held_down_ns("buffer=4096 fps=240"));
}

TEST(the_text_has_new_lines_for_a_held_down_and_two_pages)
{
    enum { LINES = 60 + 2 * 20 };
    static char lines[LINES][WL_SIM_COLUMNS + 1];
    struct host *host = host_inserting("scroll=region");
    for (size_t line = 0; line < LINES; line++) {
        host_type(host, "\x1b[B");
        const size_t row = line + 1 < WL_SIM_ROWS - 3 ? line + 1 : WL_SIM_ROWS - 3;
        memcpy(lines[line], host_row(host, row), sizeof lines[line]);
        for (size_t earlier = 0; earlier < line; earlier++)
            assert_string_not_equal(lines[earlier], lines[line]);
    }
    host_free(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_cap_rtt_is_a_byte_out_the_thinking_and_a_byte_back),
        cmocka_unit_test(the_baud_rate_and_the_framing_pace_both_ways),
        cmocka_unit_test(frames_start_on_a_tick_that_does_not_drift),
        cmocka_unit_test(a_typist_waits_half_a_frame_under_any_cap),
        cmocka_unit_test(a_sleep_starts_when_the_last_frame_is_out),
        cmocka_unit_test(a_throttle_delays_only_a_key_that_follows_a_frame_closely),
        cmocka_unit_test(the_stages_add_up_to_the_time_on_the_board),
        cmocka_unit_test(coalescing_draws_a_burst_in_one_frame),
        cmocka_unit_test(endless_input_cannot_put_a_frame_off_for_ever),
        cmocka_unit_test(keys_overflow_the_fifo_while_tx_blocks_unless_it_is_drained),
        cmocka_unit_test(keys_overflow_the_fifo_while_the_board_thinks),
        cmocka_unit_test(a_full_repaint_starts_as_soon_and_settles_much_later),
        cmocka_unit_test(a_baud_mismatch_garbles_both_ways_until_the_host_follows),
        cmocka_unit_test(a_host_that_follows_a_baud_change_in_time_hears_no_noise),
        cmocka_unit_test(the_status_clock_draws_unprompted_once_a_period),
        cmocka_unit_test(drop_loses_exactly_every_nth_character),
        cmocka_unit_test(a_reset_cuts_the_output_is_deaf_for_a_while_and_keeps_the_settings),
        cmocka_unit_test(a_send_buffer_lets_the_loop_run_ahead_of_the_line),
        cmocka_unit_test(with_the_demos_buffer_a_middle_cap_catches_up_soonest),
        cmocka_unit_test(the_text_has_new_lines_for_a_held_down_and_two_pages),
        cmocka_unit_test(the_hosts_buffers_are_finite),
        cmocka_unit_test(what_arrives_by_any_time_does_not_depend_on_polling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
