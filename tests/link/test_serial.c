/* Serial ports through the real libserialport, under the shim: the line, the pins and the driver.
 */
#include <fcntl.h>
#include <linux/serial.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "link/system.h"
#include "link_check.h"

#define PORT "/dev/ttyUSB0"
#define BOTH (TIOCM_DTR | TIOCM_RTS)

static struct fake_pty board;
static struct fake_driver *driver;

static int plug(void **state)
{
    (void)state;
    board = fake_pty_open();
    driver = fake_port_plug(&(struct fake_port){
        .name = "ttyUSB0", .pty = board.path, .serial = "A1", .latency_timer_ms = 16});
    return 0;
}

static int unplug(void **state)
{
    (void)state;
    fake_port_unplug_all();
    close(board.master);
    return 0;
}

/* A pty's master reads and sets the other end's settings. */
static struct termios settings(void)
{
    struct termios now;
    assert_int_equal(tcgetattr(board.master, &now), 0);
    return now;
}

static uint32_t baud(void)
{
    uint32_t now = 0;
    assert_true(wl_driver_get_baud(board.master, &now));
    return now;
}

static void assert_history(const int *pins, int count)
{
    assert_int_equal(driver->history_len, count);
    assert_memory_equal(driver->history, pins, sizeof *pins * (size_t)count);
}

/* An odd rate, where there are such. */
static const uint32_t other_baud = BUILT_FOR_LINUX ? 74880 : 57600;

TEST(libserialport_opens_it_and_every_byte_passes)
{
    /* The library's debugging messages show that it, and not termios, opened the port. */
    const int saved = dup(STDERR_FILENO);
    const int log = open(scratch_path("log"), O_WRONLY | O_CREAT, 0600);
    require(saved >= 0 && log >= 0 && dup2(log, STDERR_FILENO) >= 0);
    setenv("LIBSERIALPORT_DEBUG", "1", 1);
    struct wl_link *link = open_link(port_config("/dev/serial/by-id/usb-A1-if00"));
    unsetenv("LIBSERIALPORT_DEBUG");
    dup2(saved, STDERR_FILENO);
    close(saved);
    close(log);
    assert_true(wait_for_text(scratch_path("log"), "Opening port " PORT));

    assert_string_equal(link->info.device, PORT);
    assert_true(link->info.can_reopen);
    assert_true(fcntl(link->fd, F_GETFD) & FD_CLOEXEC);
    assert_idle(link);
    assert_transparent(link, board.master);
    wl_link_close(link);
}

TEST(the_last_users_settings_do_not_carry_over)
{
    struct termios left = settings();
    left.c_cflag |= CRTSCTS | HUPCL;
    left.c_iflag |= IXON | IXOFF | IXANY | IGNPAR | ISTRIP;
    assert_int_equal(tcsetattr(board.master, TCSANOW, &left), 0);
    driver->framing = CS7 | PARENB | PARODD | CSTOPB;

    wl_link_close(open_link(port_config(PORT)));
    assert_int_equal(settings().c_iflag, 0);
    assert_int_equal(settings().c_cflag & (CRTSCTS | HUPCL), 0);
    assert_int_equal(driver->framing, CS8);
    assert_int_equal(baud(), 115200);
}

TEST(each_framing_reaches_the_driver)
{
    static const struct {
        const char *text;
        unsigned flags;
    } cases[] = {
        {"7E1", CS7 | PARENB},
        {"8M1", CS8 | PARENB | PARODD | CMSPAR},
        {"8O2", CS8 | PARENB | PARODD | CSTOPB},
        {"6S1", CS6 | PARENB | CMSPAR},
        {"5N2", CS5 | CSTOPB},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct wl_link_config config = port_config(PORT);
        struct wl_error err;
        assert_int_equal(wl_line_parse_framing(cases[i].text, &config.line, &err), WL_OK);
        if (!BUILT_FOR_LINUX && (cases[i].flags & CMSPAR) != 0) {
            open_fails(config, WL_ERR_LINK, "cannot do the framing");
            continue;
        }
        struct wl_link *link = open_link(config);
        assert_int_equal(driver->framing, cases[i].flags);
        assert_int_equal(link->info.line.parity, cases[i].text[1]);
        wl_link_close(link);
    }
}

TEST(flow_control_reaches_the_driver)
{
    struct wl_link_config config = port_config(PORT);
    config.line.flow = WL_FLOW_RTSCTS;
    wl_link_close(open_link(config));
    assert_true(settings().c_cflag & CRTSCTS);

    config.rts = WL_PIN_OFF;
    open_fails(config, WL_ERR_USAGE, "flow control drives it");

    config.line.flow = WL_FLOW_XONXOFF;
    wl_link_close(open_link(config));
    assert_false(settings().c_cflag & CRTSCTS);
    assert_int_equal(settings().c_iflag, IXON | IXOFF);
}

TEST(odd_and_high_rates_are_set_and_read_back)
{
    require_linux();
    static const uint32_t rates[] = {74880, 9600, 250000, 921600, 3000000, 115200};
    for (size_t i = 0; i < WL_COUNT(rates); i++) {
        struct wl_link_config config = port_config(PORT);
        config.line.baud = rates[i];
        struct wl_link *link = open_link(config);
        assert_int_equal(baud(), rates[i]);
        assert_int_equal(link->info.line.baud, rates[i]);
        wl_link_close(link);
    }
}

TEST(what_the_driver_silently_ignores_is_refused)
{
    driver->max_baud = 115200;
    driver->only_8n1 = true;
    struct wl_link_config config = port_config(PORT);
    config.line.baud = 921600;
    open_fails(config, WL_ERR_LINK, "cannot run at 921600 baud; its driver chose 38400");
    config.line = (struct wl_line){9600, 7, 'E', 1, WL_FLOW_NONE};
    open_fails(config, WL_ERR_LINK, "cannot do the framing 7E1");
    config.line = WL_LINE_8N1(7);
    open_fails(config, WL_ERR_USAGE, "baud rate must be");
    wl_link_close(open_link(port_config(PORT)));
}

TEST(a_new_rate_lasts_and_a_refused_one_changes_nothing)
{
    driver->max_baud = 230400;
    struct wl_link *link = open_link(port_config(PORT));
    struct wl_error err;
    assert_int_equal(wl_link_set_baud(link, other_baud, &err), WL_OK);
    assert_int_equal(wl_link_set_baud(link, 921600, &err), WL_ERR_LINK);
    assert_int_equal(baud(), other_baud);
    assert_int_equal(link->info.line.baud, other_baud);

    wl_link_release(link);
    assert_true(wl_driver_set_baud(board.master, 230400));
    reopen_link(link);
    assert_int_equal(baud(), other_baud);
    wl_link_close(link);
}

TEST(the_pins_are_left_alone)
{
    for (int resting = 0; resting <= BOTH; resting += TIOCM_DTR) {
        driver->pins = resting;
        struct wl_link *link = open_link(port_config(PORT));
        struct wl_error err;
        assert_int_equal(wl_link_set_baud(link, 9600, &err), WL_OK);
        wl_link_release(link);
        reopen_link(link);
        wl_link_close(link);
        assert_int_equal(driver->history_len, 0);
        assert_false(settings().c_cflag & HUPCL);
    }
}

TEST(asked_for_pins_move_together)
{
    struct wl_link_config config = port_config(PORT);
    config.dtr = WL_PIN_OFF;
    config.rts = WL_PIN_OFF;
    wl_link_close(open_link(config));
    config.dtr = WL_PIN_ON;
    config.rts = WL_PIN_LEAVE;
    wl_link_close(open_link(config));
    assert_history((const int[]){0, TIOCM_DTR}, 2);
}

TEST(a_reset_holds_rts_alone_and_gives_dtr_a_rising_edge)
{
    struct wl_link *link = open_link(port_config(PORT));
    struct wl_error err;
    const int64_t start_ns = wl_now_ns();
    assert_int_equal(wl_link_reset_board(link, &err), WL_OK);
    assert_true(wl_now_ns() - start_ns >= 100 * WL_MS);
    assert_history((const int[]){TIOCM_RTS, BOTH}, 2);

    driver->pins = 0;
    driver->history_len = 0;
    assert_int_equal(wl_link_reset_board(link, &err), WL_OK);
    assert_history((const int[]){BOTH, TIOCM_RTS, 0}, 3);
    wl_link_close(link);
}

TEST(a_driver_without_pins_works_by_termios)
{
    driver->no_pins = true;
    struct wl_link_config config = port_config(PORT);
    config.line = (struct wl_line){other_baud, 8, 'E', 2, WL_FLOW_NONE};
    struct wl_link *link = open_link(config);
    assert_int_equal(baud(), other_baud);
    assert_int_equal(driver->framing, CS8 | PARENB | CSTOPB);
    assert_transparent(link, board.master);
    struct wl_error err;
    assert_int_equal(wl_link_reset_board(link, &err), WL_ERR_LINK);
    assert_contains(err.text, "no DTR and RTS");
    wl_link_close(link);
}

TEST(low_latency_is_asked_for_and_put_back)
{
    require_linux();
    struct wl_link *link = open_link(port_config(PORT));
    assert_int_equal(driver->serial_flags, ASYNC_LOW_LATENCY);
    assert_int_equal(link->info.latency_timer_found_ms, 16);
    assert_int_equal(link->info.latency_timer_ms, 1);
    assert_string_equal(link->info.warning, "");
    wl_link_release(link);
    assert_int_equal(driver->serial_flags, 0);
    reopen_link(link);
    assert_int_equal(driver->serial_flags, ASYNC_LOW_LATENCY);
    wl_link_close(link);
    assert_int_equal(driver->serial_flags, 0);
}

TEST(low_latency_that_was_there_stays)
{
    driver->serial_flags = ASYNC_LOW_LATENCY;
    wl_link_close(open_link(port_config(PORT)));
    assert_int_equal(driver->serial_flags, ASYNC_LOW_LATENCY);
}

TEST(a_timer_that_stays_high_is_a_warning)
{
    require_linux();
    struct wl_link_config config = port_config(PORT);
    config.low_latency = false;
    struct wl_link *link = open_link(config);
    assert_int_equal(driver->serial_flags, 0);
    assert_int_equal(link->info.latency_timer_ms, 16);
    assert_contains(link->info.warning, "was left at 16 ms");
    wl_link_close(link);

    driver->no_low_latency = true;
    link = open_link(port_config(PORT));
    assert_contains(link->info.warning, "could not be lowered from 16 ms");
    wl_link_close(link);
}

TEST(counters_start_at_zero_and_add_up_across_reopenings)
{
    require_linux();
    driver->overrun = -2; /* about to wrap */
    struct wl_link *link = open_link(port_config(PORT));
    struct wl_link_counters counters;
    driver->overrun = 1;
    driver->framing_errors = 5;
    wl_link_release(link);
    driver->framing_errors = 100; /* a flashing tool's */
    reopen_link(link);
    driver->framing_errors = 102;
    assert_true(wl_link_counters(link, &counters));
    assert_int_equal(counters.overrun, 3);
    assert_int_equal(counters.framing, 7);
    assert_int_equal(counters.parity, 0);
    wl_link_close(link);
}

static void use_driver(const char *name)
{
    driver =
        fake_port_plug(&(struct fake_port){.name = "ttyUSB0", .pty = board.path, .driver = name});
}

TEST(what_a_driver_cannot_confirm_is_not_claimed)
{
    require_linux();
    static const struct {
        const char *driver;
        bool counts, doubts_flow, doubts_rate;
    } cases[] = {{"ftdi_sio", true, false, false},
                 {"cp210x", false, false, false},
                 {"ch341-uart", false, true, false},
                 {"cdc_acm", false, true, true}};
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        struct wl_link_config config = port_config(PORT);
        struct wl_link_counters counters;
        config.line.flow = WL_FLOW_RTSCTS;
        use_driver(cases[i].driver);
        struct wl_link *link = open_link(config);
        assert_int_equal(strstr(link->info.warning, "RTS/CTS") != NULL, cases[i].doubts_flow);
        assert_int_equal(strstr(link->info.warning, "any baud") != NULL, cases[i].doubts_rate);
        assert_int_equal(wl_link_counters(link, &counters), cases[i].counts);
        driver->overrun = 1;
        assert_true(wl_link_counters(link, &counters));
        wl_link_close(link);
    }
}

TEST(a_rate_that_ch341_would_lower_unsaid_is_refused)
{
    require_linux();
    struct wl_link_config config = port_config(PORT);
    struct wl_error err;
    use_driver("ch341-uart");
    config.line.baud = 4000000;
    open_fails(config, WL_ERR_LINK, "stops at 3000000");
    config.line.baud = 3000000;
    struct wl_link *link = open_link(config);
    assert_int_equal(wl_link_set_baud(link, 4000000, &err), WL_ERR_LINK);
    assert_int_equal(baud(), 3000000);
    wl_link_close(link);
}

TEST(closing_does_not_wait_for_a_stopped_line)
{
    struct wl_link *link = open_link(port_config(PORT));
    driver->unsent = 3;
    const int64_t start_ns = wl_now_ns();
    wl_link_close(link);
    assert_in_range(wl_now_ns() - start_ns, 100 * WL_MS, 20 * WL_S);
    assert_int_equal(driver->serial_flags, 0);
}

TEST(the_port_is_exclusive_until_it_is_released)
{
    require_linux();
    struct wl_link *link = open_link(port_config(PORT));
    assert_true(wl_driver_is_exclusive(link->fd));
    open_fails(port_config(PORT), WL_ERR_LINK, "is busy");
    wl_link_release(link);

    struct wl_link *flasher = open_link(port_config(PORT));
    reopen_fails(link, "is busy");
    wl_link_close(flasher);
    reopen_link(link);
    assert_transparent(link, board.master);
    wl_link_close(link);
}

TEST(a_reader_that_takes_no_lock_is_a_warning)
{
    require_linux();
    const struct process reader = process_start("exec 3<%s; echo open; exec sleep 60", board.path);
    assert_true(wait_for_text(reader.out_path, "open"));
    struct wl_link *link = open_link(port_config(PORT));
    char pid[32];
    snprintf(pid, sizeof pid, "(pid %d)", reader.pid);
    struct result result = process_finish(&reader, SIGKILL);
    assert_contains(link->info.warning, "also open in");
    assert_contains(link->info.warning, pid);
    result_free(&result);
    wl_link_close(link);
}

#define PLUGGED(name) cmocka_unit_test_setup_teardown(name, plug, unplug)

int main(int argc, char **argv)
{
    (void)argc;
    shim_enter(argv);
    const struct CMUnitTest tests[] = {
        PLUGGED(libserialport_opens_it_and_every_byte_passes),
        PLUGGED(the_last_users_settings_do_not_carry_over),
        PLUGGED(each_framing_reaches_the_driver),
        PLUGGED(flow_control_reaches_the_driver),
        PLUGGED(odd_and_high_rates_are_set_and_read_back),
        PLUGGED(what_the_driver_silently_ignores_is_refused),
        PLUGGED(a_new_rate_lasts_and_a_refused_one_changes_nothing),
        PLUGGED(the_pins_are_left_alone),
        PLUGGED(asked_for_pins_move_together),
        PLUGGED(a_reset_holds_rts_alone_and_gives_dtr_a_rising_edge),
        PLUGGED(a_driver_without_pins_works_by_termios),
        PLUGGED(low_latency_is_asked_for_and_put_back),
        PLUGGED(low_latency_that_was_there_stays),
        PLUGGED(a_timer_that_stays_high_is_a_warning),
        PLUGGED(counters_start_at_zero_and_add_up_across_reopenings),
        PLUGGED(what_a_driver_cannot_confirm_is_not_claimed),
        PLUGGED(a_rate_that_ch341_would_lower_unsaid_is_refused),
        PLUGGED(closing_does_not_wait_for_a_stopped_line),
        PLUGGED(the_port_is_exclusive_until_it_is_released),
        PLUGGED(a_reader_that_takes_no_lock_is_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
