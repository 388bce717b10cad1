/* What the messages say and when, as the log file and a UDP listener get them. */
#include "feed.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wirelag/base/rng.h"
#include "wirelag/model/counts.h"

struct bench {
    struct wl_telemetry *telemetry;
    int socket;
    char datagram[4097]; /* the last one; the Testbench's listener takes no more than 4,096 bytes */
    json_t *message;
    char *log;
};

static void bench_open(struct bench *bench, struct wl_telemetry_config config)
{
    *bench = (struct bench){.socket = loopback_socket("127.0.0.1", SOCK_DGRAM, &config.udp_port)};
    config.udp_host = "localhost";
    config.log_path = scratch_path("stats.log");
    unlink(config.log_path);
    bench->telemetry = must_open(&config);
}

static const json_t *receive(struct bench *bench)
{
    struct pollfd ready = {.fd = bench->socket, .events = POLLIN};
    assert_int_equal(wl_poll_until(&ready, 1, wl_now_ns() + 60 * WL_S), 1);
    ssize_t len = recv(bench->socket, bench->datagram, sizeof bench->datagram, 0);
    require(len > 0 && len < (ssize_t)sizeof bench->datagram);
    bench->datagram[len] = '\0';
    json_decref(bench->message);
    bench->message = json_loads(bench->datagram, JSON_REJECT_DUPLICATES, NULL);
    require(bench->message != NULL);
    return bench->message;
}

/* Finishes, and gives the log's lines from that one on, counted from 0. */
static const char *log_from(struct bench *bench, int64_t session_ns, size_t line)
{
    if (bench->log == NULL) {
        finish(bench->telemetry, session_ns);
        bench->log = read_file(scratch_path("stats.log"), NULL);
    }
    const char *at = bench->log;
    require(at != NULL);
    for (; line > 0; line--, at++)
        require((at = strchr(at, '\n')) != NULL);
    return at;
}

static void bench_close(struct bench *bench)
{
    wl_telemetry_free(bench->telemetry);
    close(bench->socket);
    json_decref(bench->message);
    free(bench->log);
}

TEST(a_message_has_the_testbench_shape)
{
    struct bench bench;
    bench_open(&bench, plain_config());
    add_key(bench.telemetry, WL_OUTCOME_WARMUP, 900 * WL_MS);
    add_key(bench.telemetry, WL_OUTCOME_OK, 10 * WL_MS + 1);
    add_key(bench.telemetry, WL_OUTCOME_OK, 30 * WL_MS + 1);
    add_key(bench.telemetry, WL_OUTCOME_LOST, WL_NO_TIME);
    add_key(bench.telemetry, WL_OUTCOME_UNKNOWN, WL_NO_TIME);
    tick(bench.telemetry, WL_S);
    receive(&bench);
    assert_string_equal(
        bench.datagram,
        "{\"testbench\":{\"Timestamp\":1700000001000000000,\"MeasurementName\":\"bench1\","
        "\"stats\":{\"TCName\":\"typing\",\"Segment\":\"fps=30\",\"Sequence\":1,"
        "\"Duration\":1000000,\"LinkUp\":1,\"FramesSent\":4,\"FramesReceived\":2,\"Lost\":1,"
        "\"Unknown\":1,\"Merged\":0,\"Overlapped\":0,\"Unsettled\":0,\"OutofOrderErrors\":0,"
        "\"PayloadErrors\":0,\"RoundTripOutliers\":1,\"Bytes\":80,"
        "\"RoundTripTimeMin\":10000.001,\"RoundTripMax\":30000.001,\"RoundTripAv\":20000.001,"
        "\"RoundTripP50\":20000.001,\"RoundTripP95\":29000.001,\"RoundTripP99\":29800.001,"
        "\"VisibleMin\":11000.001,\"VisibleMax\":31000.001,\"VisibleAv\":21000.001,"
        "\"VisibleP50\":21000.001,\"VisibleP95\":30000.001,\"VisibleP99\":30800.001,"
        "\"SettleMin\":14000.001,\"SettleMax\":34000.001,\"SettleAv\":24000.001,"
        "\"SettleP50\":24000.001,\"SettleP95\":33000.001,\"SettleP99\":33800.001,"
        "\"WirePercent\":1.74}}}");
    assert_contains(log_from(&bench, WL_S, 0),
                    "2023-11-14T22:13:21.000Z MeasurementName=\"bench1\" TCName=\"typing\" "
                    "Segment=\"fps=30\" Sequence=1 Duration=1000000 LinkUp=1 FramesSent=4 ");
    assert_string_equal(log_from(&bench, WL_S, 1), "");
    bench_close(&bench);
}

TEST(udp_is_cumulative_and_the_log_is_not)
{
    struct bench bench;
    bench_open(&bench, plain_config());
    add_key(bench.telemetry, WL_OUTCOME_OK, 5 * WL_MS);
    tick(bench.telemetry, WL_S - 1);
    add_key(bench.telemetry, WL_OUTCOME_OK, 6 * WL_MS);
    tick(bench.telemetry, 1100 * WL_MS);
    tick(bench.telemetry, 1900 * WL_MS);
    tick(bench.telemetry, 7 * WL_S); /* a stall makes one long interval, not six */
    add_key(bench.telemetry, WL_OUTCOME_OK, 9 * WL_MS);

    assert_contains(log_from(&bench, 7250 * WL_MS, 0), "Duration=1100000 LinkUp=1 FramesSent=2 ");
    assert_contains(log_from(&bench, 0, 1), "Duration=5900000 LinkUp=1 FramesSent=0 ");
    assert_contains(log_from(&bench, 0, 1), "RoundTripOutliers=0 Bytes=0\n");
    assert_contains(log_from(&bench, 0, 2), "Sequence=3 Duration=250000 LinkUp=1 FramesSent=1 ");
    assert_contains(log_from(&bench, 0, 2), "RoundTripTimeMin=9000.0 ");
    assert_string_equal(log_from(&bench, 0, 3), "");
    assert_true(stat_of(receive(&bench), "FramesSent") == 2);
    assert_true(stat_of(receive(&bench), "FramesSent") == 2);
    assert_true(stat_of(receive(&bench), "FramesSent") == 3);
    assert_true(stat_of(bench.message, "RoundTripTimeMin") == 5000);
    assert_true(stat_of(bench.message, "Duration") == 7250000);
    bench_close(&bench);
}

TEST(each_workload_is_a_class_with_a_timestamp_of_its_own)
{
    struct bench bench;
    bench_open(&bench, plain_config());
    struct wl_event event = key_event(WL_OUTCOME_OK, WL_MS);
    wl_telemetry_add(bench.telemetry, &event);
    event.sample.workload = WL_WORKLOAD_BURST;
    wl_telemetry_add(bench.telemetry, &event);
    tick(bench.telemetry, WL_S);
    receive(&bench);
    assert_contains(bench.datagram, ":1700000001000000000,");
    assert_true(stat_of(receive(&bench), "FramesSent") == 1);
    assert_contains(bench.datagram, ":1700000001001000000,");
    assert_contains(bench.datagram, "\"TCName\":\"burst\"");

    wl_telemetry_tick(bench.telemetry, 2 * WL_S, START_UNIX_NS - 60 * WL_S);
    receive(&bench);
    assert_contains(bench.datagram, ":1699999940000000000,");
    bench_close(&bench);
}

TEST(an_interval_never_mixes_two_segments)
{
    struct bench bench;
    bench_open(&bench, plain_config());
    add_key(bench.telemetry, WL_OUTCOME_OK, 30 * WL_MS);
    tick(bench.telemetry, 400 * WL_MS);
    struct wl_event event = key_event(WL_OUTCOME_OK, 8 * WL_MS);
    event.segment = "a \"b\"\n\x1b[2J\xff";
    wl_telemetry_add(bench.telemetry, &event);
    wl_telemetry_add(bench.telemetry, &event);
    assert_contains(log_from(&bench, WL_S, 0),
                    "Segment=\"fps=30\" Sequence=1 Duration=400000 LinkUp=1 FramesSent=1 ");
    assert_contains(log_from(&bench, 0, 1), "Segment=\"a \\\"b\\\"??[2J?\" Sequence=2 "
                                            "Duration=600000 LinkUp=1 FramesSent=2 ");
    bench_close(&bench);
}

TEST(a_silent_board_still_reports_with_no_figures)
{
    struct bench bench;
    bench_open(&bench, plain_config());
    const struct wl_event events[] = {wl_event_text(WL_EVENT_META, 0, "workload", "paste"),
                                      wl_event_text(WL_EVENT_LINK, 0, "down", "unplugged"),
                                      wl_event_text(WL_EVENT_LINK, 0, "up", "back")};
    wl_telemetry_add(bench.telemetry, &events[0]);
    wl_telemetry_add(bench.telemetry, &events[1]);
    tick(bench.telemetry, WL_S);
    assert_true(stat_of(receive(&bench), "LinkUp") == 0);
    assert_contains(bench.datagram, "\"TCName\":\"paste\"");
    assert_contains(bench.datagram, "\"Bytes\":0}}}");
    wl_telemetry_add(bench.telemetry, &events[2]);
    tick(bench.telemetry, 2 * WL_S);
    assert_true(stat_of(receive(&bench), "LinkUp") == 1);
    bench_close(&bench);
}

TEST(the_longest_names_fit_a_datagram)
{
    char name[WL_MEASUREMENT_MAX_BYTES + 1] = "";
    memset(name, '"', WL_MEASUREMENT_MAX_BYTES);
    struct wl_telemetry_config config = plain_config();
    config.measurement = name;
    struct bench bench;
    bench_open(&bench, config);
    struct wl_event event = key_event(WL_OUTCOME_OK, 1234567891);
    event.segment = name;
    wl_telemetry_add(bench.telemetry, &event);
    tick(bench.telemetry, WL_S);
    assert_string_equal(json_string_value(json_object_get(stats_of(receive(&bench)), "Segment")),
                        name);
    assert_true(strlen(bench.datagram) <= 1452);
    bench_close(&bench);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

TEST(long_runs_keep_the_models_counts_and_close_percentiles)
{
    enum { KEYS = 50000 };
    static int64_t rtts_ns[KEYS];
    struct bench bench;
    bench_open(&bench, plain_config());
    struct wl_rng rng = {7};
    struct wl_counts counts = {0};
    size_t count = 0;
    for (int i = 0; i < KEYS; i++) {
        enum wl_outcome outcome = (enum wl_outcome)wl_rng_below(&rng, WL_OUTCOME_COUNT);
        struct wl_event event = key_event(outcome, (int64_t)exp(9 + 12 * wl_rng_unit(&rng)));
        event.name = i % 3 == 0 ? "order" : "";
        wl_telemetry_add(bench.telemetry, &event);
        wl_counts_add(&counts, &event.sample, wl_event_reason(&event),
                      (struct wl_budget){.ns = 20 * WL_MS});
        if (wl_sample_figure_ns(&event.sample, WL_FIGURE_RTT) != WL_NO_TIME)
            rtts_ns[count++] = event.sample.rtt_ns;
    }
    tick(bench.telemetry, WL_S);
    const json_t *message = receive(&bench);
    assert_true(counts.order_errors > 0 && counts.payload_errors > counts.order_errors);
    assert_int_equal(stat_of(message, "FramesReceived"), counts.received);
    assert_int_equal(stat_of(message, "RoundTripOutliers"), counts.outliers);
    assert_int_equal(stat_of(message, "OutofOrderErrors"), counts.order_errors);
    assert_int_equal(stat_of(message, "PayloadErrors"), counts.payload_errors);

    qsort(rtts_ns, count, sizeof rtts_ns[0], compare_times);
    static const size_t percents[] = {50, 95, 99};
    for (size_t i = 0; i < WL_COUNT(percents); i++) {
        char key[32];
        snprintf(key, sizeof key, "RoundTripP%zu", percents[i]);
        size_t rank = (count - 1) * percents[i] / 100;
        assert_in_range(stat_of(message, key) * WL_US, (double)rtts_ns[rank] * 0.999,
                        (double)rtts_ns[rank + 1] * 1.001);
    }
    bench_close(&bench);
}

TEST(udp_reaches_ipv6)
{
    struct wl_telemetry_config config = plain_config();
    struct bench bench = {.socket = loopback_socket("::1", SOCK_DGRAM, &config.udp_port)};
    if (bench.socket < 0)
        skip();
    config.udp_host = "::1";
    bench.telemetry = must_open(&config);
    add_key(bench.telemetry, WL_OUTCOME_OK, WL_MS);
    finish(bench.telemetry, 1);
    assert_true(stat_of(receive(&bench), "FramesSent") == 1);
    bench_close(&bench);
}

TEST(a_missing_listener_and_a_full_disk_are_counted_and_named)
{
    struct wl_telemetry_config config = plain_config();
    config.udp_host = "127.0.0.1";
    config.udp_port = free_port(SOCK_DGRAM);
    config.log_path = "/dev/full";
    struct wl_telemetry *telemetry = must_open(&config);
    add_key(telemetry, WL_OUTCOME_OK, WL_MS);
    for (int second = 1; second <= 5; second++)
        tick(telemetry, second * WL_S);

    struct wl_telemetry_status status;
    await_status(telemetry, WL_TELEMETRY_UDP, status, status.queued == 0);
    assert_contains(wl_telemetry_describe(&status).text, " dropped (nothing listens there)");
    await_status(telemetry, WL_TELEMETRY_FILE, status, status.queued == 0);
    assert_string_equal(wl_telemetry_describe(&status).text,
                        "file: 0 sent, 5 dropped (No space left on device)");
    assert_false(wl_telemetry_status(telemetry, WL_TELEMETRY_MQTT).enabled);
    wl_telemetry_free(telemetry);
}

TEST(a_stalled_log_file_holds_nobody_up)
{
    struct wl_telemetry_config config = plain_config();
    config.log_path = scratch_path("pipe");
    require(mkfifo(config.log_path, 0600) == 0);
    int reader = open(config.log_path, O_RDONLY | O_NONBLOCK);
    struct wl_telemetry *telemetry = must_open(&config);
    add_key(telemetry, WL_OUTCOME_OK, WL_MS);
    for (int second = 1; second <= 10000; second++)
        tick(telemetry, second * WL_S);
    struct wl_telemetry_status status = wl_telemetry_status(telemetry, WL_TELEMETRY_FILE);
    assert_true(status.dropped > 0 && status.queued <= 4097);
    assert_int_equal(status.sent + status.queued + status.dropped, 10000);

    finish(telemetry, 10000 * WL_S);
    status = wl_telemetry_status(telemetry, WL_TELEMETRY_FILE);
    assert_int_equal(status.sent + status.dropped, 10000);
    assert_contains(status.error, "too slow");
    wl_telemetry_free(telemetry);
    close(reader);
}

TEST(the_log_file_is_appended_to)
{
    struct wl_telemetry_config config = plain_config();
    config.log_path = scratch_path("old.log");
    write_file(config.log_path, "earlier\n", 8);
    struct wl_telemetry *telemetry = must_open(&config);
    add_key(telemetry, WL_OUTCOME_OK, WL_MS);
    finish(telemetry, WL_MS);
    wl_telemetry_free(telemetry);
    char *log = read_file(config.log_path, NULL);
    require(log != NULL);
    assert_contains(log, "earlier\n2023-");
    free(log);
}

TEST(stages_are_sent_by_name_and_as_the_workload)
{
    struct bench bench;
    bench_open(&bench, plain_config());
    static const char *const stages[] = {"edit=100;a \"b\"=7", "edit=300;edit=20", ""};
    for (size_t i = 0; i < WL_COUNT(stages); i++) {
        struct wl_event key = key_event(WL_OUTCOME_OK, WL_MS);
        key.name = stages[i];
        wl_telemetry_add(bench.telemetry, &key);
    }
    tick(bench.telemetry, WL_S);
    const json_t *message = receive(&bench);
    assert_true(stat_of(message, "Stage_edit_Min") == 100 &&
                stat_of(message, "Stage_edit_Av") == 210);
    assert_true(stat_of(message, "Stage2Max") == 7);
    assert_true(stat_of(message, "RxWorkloadMin") == 107 &&
                stat_of(message, "RxWorkloadMax") == 320);

    for (int i = 0; i < 30; i++) {
        struct wl_event key = key_event(WL_OUTCOME_OK, WL_MS);
        char name[64];
        snprintf(name, sizeof name, "%031d=59999999", i);
        key.name = name;
        wl_telemetry_add(bench.telemetry, &key);
    }
    tick(bench.telemetry, 2 * WL_S);
    assert_true(stat_of(receive(&bench), "RxWorkloadMax") == 59999999);
    assert_in_range(strlen(bench.datagram), 1500, 4096 - 4 * WL_MEASUREMENT_MAX_BYTES);
    bench_close(&bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_has_the_testbench_shape),
        cmocka_unit_test(udp_is_cumulative_and_the_log_is_not),
        cmocka_unit_test(each_workload_is_a_class_with_a_timestamp_of_its_own),
        cmocka_unit_test(an_interval_never_mixes_two_segments),
        cmocka_unit_test(a_silent_board_still_reports_with_no_figures),
        cmocka_unit_test(the_longest_names_fit_a_datagram),
        cmocka_unit_test(long_runs_keep_the_models_counts_and_close_percentiles),
        cmocka_unit_test(stages_are_sent_by_name_and_as_the_workload),
        cmocka_unit_test(udp_reaches_ipv6),
        cmocka_unit_test(a_missing_listener_and_a_full_disk_are_counted_and_named),
        cmocka_unit_test(a_stalled_log_file_holds_nobody_up),
        cmocka_unit_test(the_log_file_is_appended_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
