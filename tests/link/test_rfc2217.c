/* rfc2217:// and socket:// against the real ser2net, on loopback. Its port is the shim's. */
#include <asm/termbits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "link_check.h"
#include "support/broker.h"

#define RFC2217 "telnet(rfc2217),"

static struct fake_pty board;
static struct fake_driver *driver;
static struct process server;
static uint16_t port;

static void start_server(const char *protocol)
{
    char text[512];
    const int len = snprintf(text, sizeof text,
                             "connection: &board\n"
                             "  accepter: %stcp(nodelay),127.0.0.1,%u\n"
                             "  connector: serialdev,/dev/ttyUSB0,9600n81,local\n"
                             "  options:\n"
                             "    chardelay: false\n",
                             protocol, port);
    write_file(scratch_path("ser2net.yaml"), text, (size_t)len);
    unlink(scratch_path("ser2net.pid"));
    server = process_start("exec %s ser2net -n -u -c ser2net.yaml -P ser2net.pid", shim_env());
    require(wait_for_text(scratch_path("ser2net.pid"), "\n"));
}

static void stop_server(void)
{
    struct result result = process_finish(&server, SIGKILL);
    result_free(&result);
}

static int plug(void **state)
{
    (void)state;
    board = fake_pty_open();
    driver = fake_port_plug(&(struct fake_port){.name = "ttyUSB0", .pty = board.path});
    port = free_port(SOCK_STREAM);
    return 0;
}

static int unplug(void **state)
{
    (void)state;
    stop_server();
    fake_port_unplug_all();
    close(board.master);
    return 0;
}

static struct wl_link_config config_for(const char *scheme)
{
    static char address[64];
    snprintf(address, sizeof address, "%s://127.0.0.1:%u", scheme, port);
    return (struct wl_link_config){
        .kind = WL_LINK_PORT, .address = address, .line = WL_LINE_8N1(115200)};
}

static struct termios2 line_at_the_board(void)
{
    struct termios2 settings = {0};
    require(ioctl(board.master, TCGETS2, &settings) == 0);
    return settings;
}

TEST(every_byte_passes_and_the_line_is_set)
{
    start_server(RFC2217);
    struct wl_link_config config = config_for("rfc2217");
    config.line = (struct wl_line){74880, 8, 'O', 2, WL_FLOW_NONE};
    struct wl_link *link = open_link(config);
    assert_true(link->info.over_network);
    assert_string_equal(link->info.device, config.address);
    assert_string_equal(link->info.warning, "");
    assert_int_equal(line_at_the_board().c_ospeed, 74880);
    assert_int_equal(line_at_the_board().c_cflag & (PARODD | CSTOPB), PARODD | CSTOPB);
    assert_transparent(link, board.master);
    assert_idle(link);
    wl_link_close(link);
}

TEST(the_baud_rate_moves_and_output_meanwhile_is_kept)
{
    start_server(RFC2217);
    struct wl_link *link = open_link(config_for("rfc2217"));
    struct wl_error err;
    require(write(board.master, "meanwhile", 9) == 9);
    assert_int_equal(wl_link_set_baud(link, 230400, &err), WL_OK);
    assert_int_equal(line_at_the_board().c_ospeed, 230400);
    assert_string_equal(read_until(link, "while"), "meanwhile");
    wl_link_close(link);
}

static void assert_reset_gives(enum wl_pin resting, const int *expected, size_t count)
{
    struct wl_link_config config = config_for("rfc2217");
    config.dtr = config.rts = resting;
    struct wl_link *link = open_link(config);
    struct wl_error err;
    driver->history_len = 0;
    assert_int_equal(wl_link_reset_board(link, &err), WL_OK);
    assert_int_equal(driver->history_len, count);
    assert_memory_equal(driver->history, expected, count * sizeof *expected);
    wl_link_close(link);
}

TEST(a_reset_pulses_the_lines_and_leaves_them_as_they_were)
{
    enum { BOTH = TIOCM_DTR | TIOCM_RTS };
    start_server(RFC2217);
    assert_reset_gives(WL_PIN_ON, (const int[]){TIOCM_RTS, BOTH}, 2);
    assert_reset_gives(WL_PIN_OFF, (const int[]){TIOCM_RTS, BOTH, TIOCM_RTS, 0}, 4);
}

TEST(a_port_without_the_lines_is_not_said_to_be_reset)
{
    driver->no_pins = true;
    start_server(RFC2217);
    struct wl_link *link = open_link(config_for("rfc2217"));
    struct wl_error err;
    assert_int_equal(wl_link_reset_board(link, &err), WL_ERR_LINK);
    assert_contains(err.text, "DTR");
    assert_transparent(link, board.master);
    wl_link_close(link);
}

TEST(after_an_outage_the_line_is_set_again)
{
    start_server(RFC2217);
    struct wl_link *link = open_link(config_for("rfc2217"));
    struct wl_error err;
    assert_int_equal(wl_link_set_baud(link, 38400, &err), WL_OK);
    stop_server();
    read_to_end(link);
    assert_contains(link->down_reason, "closed the connection");
    reopen_fails(link, "Connection refused");
    start_server(RFC2217);
    reopen_link(link);
    assert_int_equal(line_at_the_board().c_ospeed, 38400);
    assert_transparent(link, board.master);
    wl_link_close(link);
}

TEST(a_raw_server_gets_no_telnet_and_is_reached_by_socket)
{
    start_server("");
    open_fails(config_for("rfc2217"), WL_ERR_LINK, "use socket://");
    struct wl_link *link = open_link(config_for("socket"));
    assert_true(link->info.over_network);
    assert_transparent(link, board.master);
    wl_link_close(link);
}

TEST(other_servers_and_addresses_are_refused)
{
    start_server("telnet,");
    open_fails(config_for("rfc2217"), WL_ERR_LINK, "has RFC 2217 turned off");
    open_fails(config_for("loop"), WL_ERR_USAGE, "is not a path, rfc2217://");
    open_fails(port_config("rfc2217://127.0.0.1"), WL_ERR_USAGE, "has no port");
}

#ifdef __SANITIZE_ADDRESS__
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __sanitizer_install_malloc_and_free_hooks(void (*allocated)(const volatile void *, size_t),
                                              void (*freed)(const volatile void *));

static size_t allocations;

static void count_allocation(const volatile void *memory, size_t size)
{
    (void)memory;
    (void)size;
    allocations++;
}

static void ignore_free(const volatile void *memory)
{
    (void)memory;
}

TEST(nothing_is_allocated_while_the_link_is_up)
{
    start_server(RFC2217);
    __sanitizer_install_malloc_and_free_hooks(count_allocation, ignore_free);
    struct wl_link *link = open_link(config_for("rfc2217"));
    const size_t before = allocations;
    struct wl_error err;
    assert_true(before > 0);
    assert_transparent(link, board.master);
    assert_int_equal(wl_link_set_baud(link, 230400, &err), WL_OK);
    assert_int_equal(wl_link_reset_board(link, &err), WL_OK);
    assert_transparent(link, board.master);
    assert_int_equal(allocations, before);
    wl_link_close(link);
}
#endif

#define PLUGGED(name) cmocka_unit_test_setup_teardown(name, plug, unplug)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLUGGED(every_byte_passes_and_the_line_is_set),
        PLUGGED(the_baud_rate_moves_and_output_meanwhile_is_kept),
        PLUGGED(a_reset_pulses_the_lines_and_leaves_them_as_they_were),
        PLUGGED(a_port_without_the_lines_is_not_said_to_be_reset),
        PLUGGED(after_an_outage_the_line_is_set_again),
        PLUGGED(a_raw_server_gets_no_telnet_and_is_reached_by_socket),
        PLUGGED(other_servers_and_addresses_are_refused),
#ifdef __SANITIZE_ADDRESS__
        PLUGGED(nothing_is_allocated_while_the_link_is_up),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
