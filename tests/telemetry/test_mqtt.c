/* The MQTT sink against a real mosquitto, which dies, hangs and refuses. */
#include "feed.h"

#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int set_up(void **state)
{
    struct broker *broker = malloc(sizeof *broker);
    require(broker != NULL);
    *broker = broker_new();
    *state = broker;
    return 0;
}

static int tear_down(void **state)
{
    broker_free(*state);
    free(*state);
    return 0;
}

static struct wl_telemetry *open_mqtt(struct wl_mqtt_config mqtt)
{
    struct wl_telemetry_config config = plain_config();
    config.mqtt = mqtt;
    config.mqtt.host = mqtt.host != NULL ? mqtt.host : "localhost";
    config.mqtt.topic = mqtt.topic != NULL ? mqtt.topic : "testbench";
    return must_open(&config);
}

/* Interval N has N keys. */
static void feed(struct wl_telemetry *telemetry, int first, int last)
{
    for (int interval = first; interval <= last; interval++) {
        for (int key = 0; key < interval; key++)
            add_key(telemetry, WL_OUTCOME_OK, interval * WL_MS);
        tick(telemetry, interval * WL_S);
    }
}

static void await_sequence(const struct broker *broker, int sequence)
{
    char text[32];
    snprintf(text, sizeof text, "\"Sequence\":%d,", sequence);
    assert_true(wait_for_text(broker->subscriber.out_path, text));
}

static void intervals_add_up_across_a_killed_broker(void **state)
{
    struct broker *broker = *state;
    struct wl_telemetry *telemetry =
        open_mqtt((struct wl_mqtt_config){.port = broker->port, .qos = 1});
    struct wl_telemetry_status status;
    feed(telemetry, 1, 5);
    await_status(telemetry, WL_TELEMETRY_MQTT, status, status.sent == 5);
    await_sequence(broker, 5);

    broker_stop(broker, SIGKILL);
    feed(telemetry, 6, 12);
    await_status(telemetry, WL_TELEMETRY_MQTT, status, strstr(status.error, "refused"));
    assert_string_equal(wl_telemetry_describe(&status).text,
                        "mqtt: 5 sent, 7 waiting (Connection refused)");

    broker_start(broker);
    feed(telemetry, 13, 20);
    await_status(telemetry, WL_TELEMETRY_MQTT, status, status.sent == 20);
    finish(telemetry, 20 * WL_S + 1);
    status = wl_telemetry_status(telemetry, WL_TELEMETRY_MQTT);
    assert_string_equal(wl_telemetry_describe(&status).text, "mqtt: 21 sent");
    wl_telemetry_free(telemetry);

    await_sequence(broker, 21);
    char *lines = read_file(broker->subscriber.out_path, NULL), *rest = NULL;
    char *line = strtok_r(lines, "\n", &rest);
    for (int interval = 1; interval <= 20; interval++, line = strtok_r(NULL, "\n", &rest)) {
        require(line != NULL && strncmp(line, "testbench ", 10) == 0);
        json_t *message = json_loads(line + 10, 0, NULL);
        assert_int_equal(stat_of(message, "FramesSent"), interval);
        assert_int_equal(stat_of(message, "RoundTripTimeMin"), interval * 1000);
        json_decref(message);
    }
    free(lines);
}

static void a_long_outage_drops_the_oldest_and_counts_them(void **state)
{
    struct broker *broker = *state;
    broker_stop(broker, SIGKILL);
    struct wl_telemetry *telemetry =
        open_mqtt((struct wl_mqtt_config){.port = broker->port, .qos = 1});
    add_key(telemetry, WL_OUTCOME_OK, WL_MS);
    for (int second = 1; second <= 4100; second++)
        tick(telemetry, second * WL_S);
    struct wl_telemetry_status status = wl_telemetry_status(telemetry, WL_TELEMETRY_MQTT);
    assert_int_equal(status.queued, 4096);
    assert_int_equal(status.dropped, 4);

    broker_start(broker);
    await_status(telemetry, WL_TELEMETRY_MQTT, status, status.sent == 4096);
    wl_telemetry_free(telemetry);
    await_sequence(broker, 5);
    char *lines = read_file(broker->subscriber.out_path, NULL);
    require(lines != NULL);
    assert_null(strstr(lines, "\"Sequence\":4,"));
    free(lines);
}

static void a_hung_broker_holds_nobody_up(void **state)
{
    struct broker *broker = *state;
    struct wl_telemetry *telemetry =
        open_mqtt((struct wl_mqtt_config){.port = broker->port, .qos = 1});
    struct wl_telemetry_status status;
    await_status(telemetry, WL_TELEMETRY_MQTT, status, status.connected);
    assert_int_equal(kill(broker->server.pid, SIGSTOP), 0);
    siginfo_t stopped;
    assert_int_equal(waitid(P_PID, (id_t)broker->server.pid, &stopped, WSTOPPED), 0);
    feed(telemetry, 1, 30);
    finish(telemetry, 30 * WL_S);
    status = wl_telemetry_status(telemetry, WL_TELEMETRY_MQTT);
    assert_int_equal(status.sent, 0);
    assert_int_equal(status.dropped, 30);
    assert_contains(status.error, "too slow");
    wl_telemetry_free(telemetry);
}

static void every_qos_and_way_of_logging_in_delivers(void **state)
{
    struct broker *broker = *state;
    const char *authority = scratch_path("server.crt");
    const struct wl_mqtt_config cases[] = {
        {.topic = "lab/qos0", .port = broker->port, .qos = 0},
        {.topic = "lab/qos2", .port = broker->port, .qos = 2},
        {.topic = "lab/password",
         .port = broker->password_port,
         .qos = 1,
         .tls = true,
         .ca_file = authority,
         .user = BROKER_USER,
         .password = BROKER_PASSWORD},
        {.topic = "lab/certificate",
         .port = broker->certificate_port,
         .qos = 1,
         .tls = true,
         .ca_file = authority,
         .cert_file = scratch_path("client.crt"),
         .key_file = scratch_path("client.key")},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct wl_telemetry *telemetry = open_mqtt(cases[i]);
        struct wl_telemetry_status status;
        feed(telemetry, 1, 3);
        await_status(telemetry, WL_TELEMETRY_MQTT, status, status.sent == 3);
        wl_telemetry_free(telemetry);
        assert_true(wait_for_text(broker->subscriber.out_path, cases[i].topic));
    }
}

static void a_refusal_is_named_and_nothing_gets_through(void **state)
{
    struct broker *broker = *state;
    const struct wl_mqtt_config good = {.port = broker->password_port,
                                        .tls = true,
                                        .ca_file = scratch_path("server.crt"),
                                        .user = BROKER_USER,
                                        .password = BROKER_PASSWORD};
    struct wl_mqtt_config cases[] = {good, good, good, good, good, good};
    cases[0].password = "wrong";
    cases[1].ca_file = NULL;
    cases[2].host = "127.0.0.1";
    cases[3].port = broker->port;
    cases[4].tls = false;
    cases[5].port = broker->certificate_port;
    /* Where the broker hangs up in mid-handshake, the words depend on who notices first. */
    static const char *const causes[] = {"not authorised", "TLS: certificate verify failed",
                                         "TLS: host name", "",
                                         "expect TLS?",    ""};
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct wl_telemetry *telemetry = open_mqtt(cases[i]);
        struct wl_telemetry_status status;
        feed(telemetry, 1, 2);
        await_status(telemetry, WL_TELEMETRY_MQTT, status, status.error[0] != '\0');
        finish(telemetry, 2 * WL_S);
        status = wl_telemetry_status(telemetry, WL_TELEMETRY_MQTT);
        wl_telemetry_free(telemetry);
        assert_int_equal(status.sent, 0);
        assert_int_equal(status.dropped, 2);
        assert_contains(status.error, causes[i]);
    }
}

static int64_t cpu_time_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return used.tv_sec * WL_S + used.tv_nsec;
}

/* The kernel takes one connection for a server that accepts none, and leaves the next in connect.
 * So the first sink hangs in its TLS handshake, and the second where nothing can wake it. */
static void a_connection_that_hangs_neither_spins_nor_keeps_the_run_from_ending(void **state)
{
    (void)state;
    struct wl_mqtt_config mqtt = {.host = "127.0.0.1", .tls = true};
    struct pollfd server = {loopback_socket(mqtt.host, SOCK_STREAM, &mqtt.port), POLLIN, 0};
    require(server.fd >= 0 && listen(server.fd, 0) == 0);
    for (int i = 0; i < 2; i++) {
        struct wl_telemetry *telemetry = open_mqtt(mqtt);
        assert_int_equal(wl_poll_until(&server, 1, wl_now_ns() + 60 * WL_S), 1);
        feed(telemetry, 1, 2);
        int64_t before_ns = 0;
        /* Loading the system's certificates takes a while, and is no spinning. */
        for (int pauses = 0; pauses < 15 && cpu_time_ns() - before_ns > 20 * WL_MS; pauses++) {
            before_ns = cpu_time_ns();
            wl_poll_until(NULL, 0, wl_now_ns() + 200 * WL_MS);
        }
        before_ns = cpu_time_ns();
        finish(telemetry, 2 * WL_S);
        assert_true(cpu_time_ns() - before_ns < 600 * WL_MS);
        assert_int_equal(wl_telemetry_status(telemetry, WL_TELEMETRY_MQTT).dropped, 2);
        wl_telemetry_free(telemetry);
        mqtt.tls = false;
    }
    close(server.fd);
}

int main(void)
{
#define WITH_BROKER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_connection_that_hangs_neither_spins_nor_keeps_the_run_from_ending),
        WITH_BROKER(intervals_add_up_across_a_killed_broker),
        WITH_BROKER(a_long_outage_drops_the_oldest_and_counts_them),
        WITH_BROKER(a_hung_broker_holds_nobody_up),
        WITH_BROKER(every_qos_and_way_of_logging_in_delivers),
        WITH_BROKER(a_refusal_is_named_and_nothing_gets_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
