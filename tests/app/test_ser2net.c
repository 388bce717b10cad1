/* wirelag run through the real ser2net, on loopback. */
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "served_board.h"
#include "support/broker.h"
#include "support/unit.h"

static struct served_board board;
static uint16_t port;

static int start_board(void **state)
{
    (void)state;
    board = board_serve("");
    port = free_port(SOCK_STREAM);
    return 0;
}

static int stop_board(void **state)
{
    (void)state;
    board_stop(&board);
    return 0;
}

/* With the settings that docs/links.md recommends. It writes its pid file once it listens. */
static struct process start_ser2net(const char *protocol, const char *device)
{
    char text[512];
    const int len = snprintf(text, sizeof text,
                             "connection: &board\n"
                             "  accepter: %stcp(nodelay),127.0.0.1,%u\n"
                             "  connector: serialdev,%s,115200n81,local\n"
                             "  options:\n"
                             "    chardelay: false\n",
                             protocol, port, device);
    write_file(scratch_path("ser2net.yaml"), text, (size_t)len);
    unlink(scratch_path("ser2net.pid"));
    const struct process server =
        process_start("exec ser2net -n -u -c ser2net.yaml -P ser2net.pid");
    require(wait_for_text(scratch_path("ser2net.pid"), "\n"));
    return server;
}

static void stop_ser2net(const struct process *server)
{
    struct result result = process_finish(server, SIGKILL);
    result_free(&result);
}

TEST(every_key_is_ok_and_the_summary_names_the_network)
{
    const struct process server = start_ser2net("", board.pty);
    struct result result =
        run_shell(PATIENT_RUN " --port socket://127.0.0.1:%u --samples 10 --output raw.csv", port);
    stop_ser2net(&server);
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "the network is in the figures");
    assert_every_key_ok("raw.csv", 10);
    assert_int_equal(count_rows("raw.csv", "Telnet"), 0);
    result_free(&result);
}

static void outlast_a_restart(const char *protocol, const char *target)
{
    unlink(scratch_path("restart.csv"));
    struct process server = start_ser2net(protocol, board.pty);
    const struct process run = process_start(
        "exec " PATIENT_RUN " %s127.0.0.1:%u --samples 100000 --reconnect 5m --json --output "
        "restart.csv",
        target, port);
    wait_for_rows("restart.csv", ",ok,", 3);
    stop_ser2net(&server);
    wait_for_rows("restart.csv", ",down,", 1);
    server = start_ser2net(protocol, board.pty);
    wait_for_rows("restart.csv", ",ok,", count_rows("restart.csv", ",ok,") + 3);

    const struct result result = process_finish(&run, SIGINT);
    stop_ser2net(&server);
    json_t *summary = take_summary(result, 0);
    assert_true(count_ok_keys(summary) >= 6);
    json_decref(summary);
}

TEST(a_restarted_server_costs_no_key)
{
    outlast_a_restart("", "--tcp ");
}

TEST(a_restarted_rfc2217_server_costs_no_key)
{
    outlast_a_restart("telnet(rfc2217),", "--port rfc2217://");
}

TEST(a_server_without_its_port_is_a_link_error)
{
    const struct process server = start_ser2net("", scratch_path("missing"));
    struct result result = run_shell(PATIENT_RUN " --tcp 127.0.0.1:%u --reconnect 0", port);
    stop_ser2net(&server);
    assert_int_equal(result.status, 3);
    assert_contains(result.err, "127.0.0.1");
    result_free(&result);
}

#define SERVED(name) cmocka_unit_test_setup_teardown(name, start_board, stop_board)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVED(every_key_is_ok_and_the_summary_names_the_network),
        SERVED(a_restarted_server_costs_no_key),
        SERVED(a_restarted_rfc2217_server_costs_no_key),
        SERVED(a_server_without_its_port_is_a_link_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
