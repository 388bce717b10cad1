/* The telemetry options of wirelag run, from the simulated board to a real broker and listener. */
#include "support/unit.h"

#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>

#include "support/broker.h"

#define RUN "wirelag run --sim --sim-set profiler=off --gap 10ms --json "

static int set_up(void **state)
{
    static struct broker broker;
    broker = broker_new();
    *state = &broker;
    return 0;
}

static int tear_down(void **state)
{
    broker_free(*state);
    return 0;
}

/* The number after the text's last occurrence of `key`. */
static double last_number(const char *text, const char *key)
{
    const char *last = NULL;
    for (const char *at = text; (at = strstr(at, key)) != NULL; at++)
        last = at;
    require(last != NULL);
    return strtod(last + strlen(key), NULL);
}

static double log_total(const char *log, const char *key)
{
    double total = 0;
    for (const char *at = log; (at = strstr(at, key)) != NULL; at++)
        total += strtod(at + strlen(key), NULL);
    return total;
}

/* Over the subscriber's lines, counting a message that was sent again only once. */
static double broker_total(const char *lines, const char *key)
{
    double total = 0, sequence = 0;
    for (const char *at = lines; (at = strstr(at, "{\"testbench\"")) != NULL; at++) {
        json_t *message = json_loads(at, JSON_DISABLE_EOF_CHECK, NULL);
        const json_t *stats = json_object_get(json_object_get(message, "testbench"), "stats");
        if (json_number_value(json_object_get(stats, "Sequence")) == sequence + 1) {
            sequence++;
            total += json_number_value(json_object_get(stats, key));
        }
        json_decref(message);
    }
    return total;
}

static void await_number(const char *path, const char *before, double number, const char *after)
{
    char text[64];
    snprintf(text, sizeof text, "%s%.0f%s", before, number, after);
    assert_true(wait_for_text(path, text));
}

static char *must_read(const char *path)
{
    char *text = read_file(path, NULL);
    require(text != NULL);
    return text;
}

static double logged_intervals(void)
{
    char *log = must_read(scratch_path("stats.log"));
    double count = last_number(log, " Sequence=");
    free(log);
    return count;
}

static void every_sink_adds_up_to_the_summary_across_a_broker_restart(void **state)
{
    struct broker *broker = *state;
    uint16_t udp_port = free_port(SOCK_DGRAM);
    struct process listener = process_start("exec wirelag listen -p %u -m 'rack 1'", udp_port);
    assert_true(wait_for_text(listener.err_path, "listening"));
    struct process run = process_start(
        "exec " RUN
        "--sim-set drop=7 --timeout 300ms --budget 15ms --duration 12h --interval 200ms "
        "--measurement 'rack 1' --log-file stats.log --json-udp localhost:%u --mqtt localhost:%u",
        udp_port, broker->port);

    assert_true(wait_for_text(broker->subscriber.out_path, "\"Lost\":1,"));
    broker_stop(broker, SIGTERM);
    await_number(scratch_path("stats.log"), " Sequence=", logged_intervals() + 5, " ");
    broker_start(broker);
    await_number(broker->subscriber.out_path, "\"Sequence\":", logged_intervals() + 3, ",");
    struct result result = process_finish(&run, SIGTERM);
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "mqtt: ");
    assert_null(strstr(result.err, "dropped"));

    await_number(broker->subscriber.out_path, "\"Sequence\":", logged_intervals(), ",");
    await_number(listener.out_path, "Sequence: ", logged_intervals(), "\n");
    struct result heard = process_finish(&listener, SIGTERM);
    char *log = must_read(scratch_path("stats.log"));
    char *published = must_read(broker->subscriber.out_path);
    json_t *summary = json_loads(result.out, 0, NULL);
    const json_t *segment = json_array_get(json_object_get(summary, "segments"), 0);

    static const char *const counters[][2] = {
        {"sent", "FramesSent"}, {"lost", "Lost"}, {"outliers", "RoundTripOutliers"}};
    for (size_t i = 0; i < WL_COUNT(counters); i++) {
        const json_t *expected = json_object_get(segment, counters[i][0]);
        require(json_is_integer(expected));
        char key[32];
        assert_int_equal(broker_total(published, counters[i][1]), json_integer_value(expected));
        snprintf(key, sizeof key, " %s=", counters[i][1]);
        assert_int_equal(log_total(log, key), json_integer_value(expected));
        snprintf(key, sizeof key, " %s: ", counters[i][1]);
        assert_int_equal(last_number(heard.out, key), json_integer_value(expected));
    }
    const json_t *rtt = json_object_get(segment, "rtt_us");
    assert_float_equal(last_number(heard.out, "RoundTripMax: "),
                       json_number_value(json_object_get(rtt, "max")), 0.01);
    assert_float_equal(last_number(heard.out, "RoundTripP50: "),
                       json_number_value(json_object_get(rtt, "median")), 50);
    json_decref(summary);
    free(published);
    free(log);
    result_free(&heard);
    result_free(&result);
}

static void the_password_reaches_the_broker_and_nothing_else(void **state)
{
    const struct broker *broker = *state;
    static const char saved_on_windows[] = "\xef\xbb\xbf" BROKER_PASSWORD "\r\n";
    write_file(scratch_path("secret"), saved_on_windows, strlen(saved_on_windows));
    static const char *const ways[][3] = {
        {"lab/a", "WIRELAG_MQTT_PASSWORD='" BROKER_PASSWORD "'", "--mqtt-ca-file server.crt"},
        {"lab/b", "WIRELAG_MQTT_PASSWORD=wrong SSL_CERT_FILE=server.crt",
         "--mqtt-tls --mqtt-password-file secret"},
    };
    for (size_t i = 0; i < WL_COUNT(ways); i++) {
        struct process run =
            process_start("%s exec " RUN "--samples 10 --interval 100ms --output run.csv --force "
                          "--mqtt localhost:%u --mqtt-user " BROKER_USER " --mqtt-topic %s %s",
                          ways[i][1], broker->password_port, ways[i][0], ways[i][2]);
        assert_true(wait_for_text(broker->subscriber.out_path, ways[i][0]));
        struct result result = process_finish(&run, 0);
        char *session = must_read(scratch_path("run.csv"));
        assert_null(strstr(session, BROKER_PASSWORD));
        assert_null(strstr(result.out, BROKER_PASSWORD));
        assert_null(strstr(result.err, BROKER_PASSWORD));
        free(session);
        result_free(&result);
    }
}

static void a_dead_broker_is_reported_and_is_no_failure(void **state)
{
    (void)state;
    struct result result = run_shell(RUN "--samples 5 --mqtt 127.0.0.1:%u", free_port(SOCK_STREAM));
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "mqtt: 0 sent, ");
    assert_contains(result.err, " dropped (Connection refused)");
    result_free(&result);
}

static void mistakes_are_named_before_anything_starts(void **state)
{
    const struct broker *broker = *state;
    static const struct {
        bool with_broker;
        const char *options;
        int status;
        const char *cause;
    } cases[] = {
        {false, "--json-udp localhost", 2, "--json-udp: "},
        {false, "--mqtt mqtt://lab:hunter2@localhost", 2, "not a URL"},
        {false, "--mqtt-tls", 2, "--mqtt-tls needs --mqtt"},
        {false, "--interval 1ms", 2, "--interval"},
        {false, "--measurement ''", 2, "measurement"},
        {false, "--log-file missing/stats.log", 4, "missing/stats.log: No such file"},
        {true, "--mqtt-topic 'lab/#'", 2, "no + or #"},
        {true, "--mqtt-qos 3", 2, "--mqtt-qos"},
        {true, "--mqtt-ca-file missing.crt", 4, "missing.crt: No such file"},
        {true, "--mqtt-cert-file client.crt", 2, "go together"},
        {true, "--mqtt-password-file passwords", 2, "needs --mqtt-user"},
        {true, "--mqtt-user lab --mqtt-password-file /dev/null", 4, "no password"},
    };
    char with_broker[64];
    snprintf(with_broker, sizeof with_broker, "--mqtt 127.0.0.1:%u", broker->port);
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct result result = run_shell(RUN "--log-file left.log --output left.csv %s %s",
                                         cases[i].with_broker ? with_broker : "", cases[i].options);
        assert_contains(result.err, cases[i].cause);
        assert_int_equal(result.status, cases[i].status);
        assert_null(strstr(result.err, "hunter2"));
        assert_null(read_file(scratch_path("left.log"), NULL));
        assert_null(read_file(scratch_path("left.csv"), NULL));
        result_free(&result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sink_adds_up_to_the_summary_across_a_broker_restart),
        cmocka_unit_test(the_password_reaches_the_broker_and_nothing_else),
        cmocka_unit_test(a_dead_broker_is_reported_and_is_no_failure),
        cmocka_unit_test(mistakes_are_named_before_anything_starts),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
