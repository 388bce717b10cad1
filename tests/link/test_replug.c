/* Ports that go away: noticing it, and taking back the same board and no other. */
#include <fcntl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "link_check.h"

struct adapter {
    struct fake_port port;
    struct fake_pty pty;
};

static void plug(struct adapter *adapter, const char *name, const char *serial, int socket)
{
    adapter->pty = fake_pty_open();
    adapter->port = (struct fake_port){
        .name = name, .pty = adapter->pty.path, .serial = serial, .socket = socket};
    fake_port_plug(&adapter->port);
}

static void unplug(struct adapter *adapter)
{
    fake_port_unplug(&adapter->port);
    close(adapter->pty.master);
}

static void lose(struct wl_link *link, struct adapter *adapter)
{
    unplug(adapter);
    read_to_end(link);
    wl_link_release(link);
}

static void find_again(struct wl_link *link, const char *device, const struct adapter *adapter)
{
    reopen_link(link);
    assert_string_equal(link->info.device, device);
    assert_transparent(link, adapter->pty.master);
}

/* Moves a file's change time on, which the kernel does only once a tick. */
static void make_newer(const char *path)
{
    struct stat old;
    struct stat new;
    require(lstat(path, &old) == 0);
    do {
        wl_poll_until(NULL, 0, wl_now_ns() + WL_MS);
        require(utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW) == 0);
        require(lstat(path, &new) == 0);
    } while (new.st_ctim.tv_nsec == old.st_ctim.tv_nsec);
}

static int clear(void **state)
{
    (void)state;
    fake_port_unplug_all();
    unlink(scratch_path("board"));
    return 0;
}

TEST(an_unplugged_port_is_down_to_a_read_and_to_a_write)
{
    struct adapter ours;
    plug(&ours, "ttyUSB0", "A1", 1);
    struct wl_link *link = open_link(port_config("/dev/ttyUSB0"));
    unplug(&ours);
    uint8_t byte = 0;
    assert_int_equal(wl_link_read(link, &byte, 1), WL_LINK_DOWN);
    assert_int_equal(wl_link_write(link, &byte, 1), WL_LINK_DOWN);
    assert_contains(link->down_reason, "/dev/ttyUSB0 was unplugged");
    reopen_fails(link, "(0403:6001, serial number A1) is not plugged in");
    wl_link_close(link);
}

TEST(an_empty_read_is_no_unplug)
{
    struct adapter ours;
    plug(&ours, "ttyUSB0", "A1", 1);
    struct wl_link *link = open_link(port_config("/dev/ttyUSB0"));
    struct termios meddled;
    assert_int_equal(tcgetattr(ours.pty.master, &meddled), 0);
    meddled.c_cc[VMIN] = 0;
    assert_int_equal(tcsetattr(ours.pty.master, TCSANOW, &meddled), 0);
    assert_idle(link);
    wl_link_close(link);
    unplug(&ours);
}

TEST(the_serial_number_finds_it_under_a_new_name_while_a_stranger_has_the_old)
{
    require(symlink("/dev/ttyUSB0", scratch_path("board")) == 0);
    const char *const paths[] = {"/dev/ttyUSB0", "/dev/serial/by-id/usb-A1-if00", "board"};
    for (size_t i = 0; i < WL_COUNT(paths); i++) {
        struct adapter ours;
        struct adapter stranger;
        plug(&ours, "ttyUSB0", "A1", 1);
        struct wl_link *link = open_link(port_config(paths[i]));
        lose(link, &ours);

        plug(&stranger, "ttyUSB0", "B2", 1);
        reopen_fails(link, "is not plugged in");
        plug(&ours, "ttyUSB1", "A1", 2);
        find_again(link, "/dev/ttyUSB1", &ours);
        wl_link_close(link);
        unplug(&ours);
        unplug(&stranger);
    }
}

TEST(without_a_serial_number_the_socket_decides)
{
    require_linux();
    struct adapter ours;
    struct adapter stranger;
    plug(&ours, "ttyACM0", NULL, 1);
    struct wl_link *link = open_link(port_config("/dev/ttyACM0"));
    lose(link, &ours);

    plug(&stranger, "ttyACM0", NULL, 2);
    reopen_fails(link, "same USB socket");
    plug(&ours, "ttyACM1", NULL, 1);
    find_again(link, "/dev/ttyACM1", &ours);
    wl_link_close(link);
    unplug(&ours);
    unplug(&stranger);
}

TEST(without_a_serial_number_a_renewed_symlink_decides_too)
{
    require_linux();
    struct adapter ours;
    plug(&ours, "ttyUSB0", NULL, 1);
    require(symlink("/dev/ttyUSB0", "board") == 0);
    struct wl_link *link = open_link(port_config("board"));
    lose(link, &ours);

    plug(&ours, "ttyUSB0", NULL, 2);
    reopen_fails(link, "same USB socket");
    make_newer("board");
    find_again(link, "/dev/ttyUSB0", &ours);
    wl_link_close(link);
    unplug(&ours);
}

TEST(a_twin_with_the_same_serial_number_is_not_taken)
{
    require_linux();
    struct adapter ours;
    struct adapter twin;
    plug(&ours, "ttyUSB0", "0001", 1);
    plug(&twin, "ttyUSB1", "0001", 2);
    struct wl_link *link = open_link(port_config("/dev/ttyUSB0"));
    lose(link, &ours);
    reopen_fails(link, "same USB socket");
    plug(&ours, "ttyUSB2", "0001", 1);
    find_again(link, "/dev/ttyUSB2", &ours);
    wl_link_close(link);
    unplug(&ours);
    unplug(&twin);
}

TEST(the_other_port_of_a_dual_adapter_is_not_taken)
{
    require_linux();
    struct adapter ours = {.pty = fake_pty_open()};
    ours.port = (struct fake_port){
        .name = "ttyUSB1", .pty = ours.pty.path, .serial = "A1", .socket = 1, .interface = 1};
    fake_port_plug(&ours.port);
    struct wl_link *link = open_link(port_config("/dev/ttyUSB1"));
    lose(link, &ours);

    struct adapter debugger;
    plug(&debugger, "ttyUSB1", "A1", 1);
    reopen_fails(link, "is not plugged in");
    wl_link_close(link);
    unplug(&debugger);
}

TEST(a_pty_passes_every_byte_and_keeps_what_was_waiting)
{
    const struct fake_pty board = fake_pty_open();
    struct termios raw;
    assert_int_equal(tcgetattr(board.master, &raw), 0);
    raw.c_lflag &= ~(tcflag_t)ECHO;
    assert_int_equal(tcsetattr(board.master, TCSANOW, &raw), 0);
    assert_int_equal(write(board.master, "profiler", 8), 8);

    struct wl_link_config config = port_config(board.path);
    config.line = (struct wl_line){74880, 7, 'E', 1, WL_FLOW_NONE};
    struct wl_link *link = open_link(config);
    assert_string_equal(read_until(link, "profiler"), "profiler");
    assert_int_equal(wl_line_time_ns(&link->info.line, 7488), WL_S);
    assert_int_equal(link->info.latency_timer_ms, -1);
    assert_idle(link);
    wl_link_release(link);
    reopen_link(link);
    assert_transparent(link, board.master);

    /* Its number will go to whoever asks next. */
    close(board.master);
    read_to_end(link);
    assert_false(link->info.can_reopen);
    reopen_fails(link, "was closed by the program behind it");
    wl_link_close(link);
}

TEST(a_symlink_to_a_pty_is_followed_afresh)
{
    struct fake_pty board = fake_pty_open();
    require(symlink(board.path, "board") == 0);
    struct wl_link *link = open_link(port_config("board"));
    assert_true(link->info.can_reopen);
    close(board.master);
    unlink("board");
    read_to_end(link);
    reopen_fails(link, "does not exist");

    board = fake_pty_open();
    require(symlink(board.path, "board") == 0);
    make_newer("board");
    reopen_link(link);
    assert_string_equal(link->info.device, board.path);
    assert_transparent(link, board.master);
    wl_link_close(link);
    close(board.master);
}

TEST(a_stale_symlink_to_a_newer_pty_is_not_followed)
{
    const struct fake_pty board = fake_pty_open();
    require(symlink(board.path, "board") == 0);
    struct wl_link *link = open_link(port_config("board"));
    wl_link_release(link);

    /* Another test might get a freed number first, so the same pty is made to look new. */
    make_newer(board.path);
    reopen_fails(link, "is now another program's terminal");
    wl_link_close(link);
    close(board.master);
}

#define CLEARED(name) cmocka_unit_test_teardown(name, clear)

int main(int argc, char **argv)
{
    (void)argc;
    shim_enter(argv);
    const struct CMUnitTest tests[] = {
        CLEARED(an_unplugged_port_is_down_to_a_read_and_to_a_write),
        CLEARED(an_empty_read_is_no_unplug),
        CLEARED(the_serial_number_finds_it_under_a_new_name_while_a_stranger_has_the_old),
        CLEARED(without_a_serial_number_the_socket_decides),
        CLEARED(without_a_serial_number_a_renewed_symlink_decides_too),
        CLEARED(a_twin_with_the_same_serial_number_is_not_taken),
        CLEARED(the_other_port_of_a_dual_adapter_is_not_taken),
        CLEARED(a_pty_passes_every_byte_and_keeps_what_was_waiting),
        CLEARED(a_symlink_to_a_pty_is_followed_afresh),
        CLEARED(a_stale_symlink_to_a_newer_pty_is_not_followed),
    };
    return chdir(scratch_dir()) == 0 ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
