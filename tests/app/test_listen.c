/* wirelag listen, with datagrams good and bad. */
#include "support/unit.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "support/broker.h"

static void send_text(uint16_t port, const char *text)
{
    const struct sockaddr_in to = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    require(fd >= 0);
    assert_int_equal(sendto(fd, text, strlen(text), 0, (const struct sockaddr *)&to, sizeof to),
                     strlen(text));
    close(fd);
}

static void send_message(uint16_t port, const char *measurement, const char *class)
{
    char text[256];
    snprintf(text, sizeof text,
             "{\"testbench\":{\"MeasurementName\":\"%s\",\"stats\":{\"TCName\":\"%s\","
             "\"RoundTripMax\":2.5,\"Lost\":0,\"FramesSent\":8}}}",
             measurement, class);
    send_text(port, text);
}

TEST(it_prints_what_is_asked_for_and_counts_the_rest)
{
    uint16_t port = free_port(SOCK_DGRAM);
    struct process listener = process_start(
        "exec wirelag listen -p %u -m bench1 -t typing -s 'RoundTrip*' -s FramesSent", port);
    assert_true(wait_for_text(listener.err_path, " 127.0.0.1,"));
    send_text(port, "");
    send_text(port, "{\"testbench\":");
    send_message(port, "bench2", "typing");
    send_message(port, "bench1", "burst");
    send_message(port, "bench1", "typing");
    assert_true(wait_for_text(listener.out_path, "RoundTripMax"));

    struct result second = run_shell("wirelag listen -p %u --bind 127.0.0.1", port);
    assert_int_equal(second.status, 3);
    assert_contains(second.err, "Address already in use");
    result_free(&second);

    struct result result = process_finish(&listener, SIGTERM);
    assert_int_equal(result.status, 0);
    assert_string_equal(
        result.out, "Measurement: bench1 -- TC: typing\n  FramesSent: 8\n  RoundTripMax: 2.5\n");
    assert_contains(result.err, "1 shown, 2 filtered out, 2 malformed\n");
    result_free(&result);
}

TEST(it_needs_a_port)
{
    static const char *const options[] = {"", "-p 0", "-p 65536"};
    for (size_t i = 0; i < WL_COUNT(options); i++) {
        struct result result = run_shell("wirelag listen %s", options[i]);
        assert_int_equal(result.status, 2);
        assert_contains(result.err, "port");
        result_free(&result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_prints_what_is_asked_for_and_counts_the_rest),
        cmocka_unit_test(it_needs_a_port),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
