/* Each way in which a port cannot be had has a message of its own, and changes nothing. */
#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "link_check.h"

#define PORT "/dev/ttyUSB0"
#define NOBODY 65534

static struct fake_pty board;
static struct fake_driver *driver;

static int plug(void **state)
{
    (void)state;
    board = fake_pty_open();
    driver = fake_port_plug(&(struct fake_port){.name = "ttyUSB0", .pty = board.path});
    return 0;
}

static int unplug(void **state)
{
    (void)state;
    fake_port_unplug_all();
    close(board.master);
    return 0;
}

/* The message that a child process gets, after it has prepared itself. */
static const char *refusal_in_child(const char *path, bool (*prepare)(void))
{
    static struct wl_error err;
    int channel[2];
    require(pipe(channel) == 0);
    const pid_t child = fork();
    if (child == 0) {
        const struct wl_link_config config = port_config(path);
        struct wl_link *link = NULL;
        const bool refused = prepare() && wl_link_open(&config, &link, &err) == WL_ERR_LINK;
        _exit(refused && write(channel[1], &err, sizeof err) > 0 ? 0 : 1);
    }
    close(channel[1]);
    const ssize_t len = read(channel[0], &err, sizeof err);
    close(channel[0]);
    waitpid(child, NULL, 0);
    assert_int_equal(len, sizeof err);
    return err.text;
}

static bool drop_privileges(void)
{
    return geteuid() != 0 ||
           (setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
}

static bool adopt_terminal(void)
{
    return setsid() > 0 && open(board.path, O_RDWR) >= 0;
}

static void assert_busy_and_untouched(const char *path, pid_t holder)
{
    struct termios before = {0};
    struct termios after = {0};
    char pid[32];
    snprintf(pid, sizeof pid, "(pid %d)", holder);
    struct wl_link_config config = port_config(path);
    config.dtr = WL_PIN_OFF;

    assert_int_equal(tcgetattr(board.master, &before), 0);
    open_fails(config, WL_ERR_LINK, "is busy: held by");
    open_fails(config, WL_ERR_LINK, pid);
    assert_int_equal(tcgetattr(board.master, &after), 0);
    assert_memory_equal(&before, &after, sizeof before);
    assert_int_equal(driver->history_len, 0);
    assert_int_equal(driver->serial_flags, 0);
}

static struct process start_holder(const char *then)
{
    const struct process holder =
        process_start("exec 3<%s && %s && echo held && exec sleep 600", board.path, then);
    assert_true(wait_for_text(holder.out_path, "held"));
    return holder;
}

static void stop_holder(const struct process *holder)
{
    struct result result = process_finish(holder, SIGKILL);
    result_free(&result);
}

TEST(missing)
{
    open_fails(port_config("/dev/ttyUSB7"), WL_ERR_LINK, "/dev/ttyUSB7 does not exist");
    open_fails(port_config("/dev/ttyUSB7\033[2J"), WL_ERR_LINK, "/dev/ttyUSB7?[2J does not exist");
    require(symlink("/dev/ttyUSB7", scratch_path("dangling")) == 0);
    open_fails(port_config(scratch_path("dangling")), WL_ERR_LINK, "leads to a port that does not");
    open_fails(port_config(""), WL_ERR_USAGE, "path is empty");
}

TEST(not_a_terminal)
{
    write_file(scratch_path("notes"), "mine", 4);
    require(mkfifo(scratch_path("pipe"), 0600) == 0);
    open_fails(port_config(scratch_path("notes")), WL_ERR_LINK, "not a terminal but an ordinary");
    open_fails(port_config(scratch_path("pipe")), WL_ERR_LINK, "not a terminal but a pipe");
    open_fails(port_config(scratch_dir()), WL_ERR_LINK, "not a terminal but a folder");
    open_fails(port_config("/dev/null"), WL_ERR_LINK, "not a terminal but another kind");
}

TEST(wirelag_does_not_type_into_its_own_terminal)
{
    const char *message = refusal_in_child(board.path, adopt_terminal);
    assert_contains(message, "the terminal that wirelag runs in");
    open_fails(port_config("/dev/ptmx"), WL_ERR_LINK, "this computer's own terminals");
}

TEST(no_permission_and_no_group_that_helps)
{
    require(chmod(scratch_dir(), 0711) == 0 && chmod(board.path, 0) == 0);
    const char *message = refusal_in_child(PORT, drop_privileges);
    assert_contains(message, "no permission to open " PORT ", and no group");
}

TEST(no_permission_names_the_group_to_join)
{
    const struct group *dialout = getgrnam("dialout");
    if (geteuid() != 0 || dialout == NULL) {
        skip(); /* only root can give a pty to another group */
        return;
    }
    require(chmod(scratch_dir(), 0711) == 0 && chown(board.path, 0, dialout->gr_gid) == 0 &&
            chmod(board.path, 0660) == 0);
    const char *message = refusal_in_child(PORT, drop_privileges);
    assert_contains(message, "join the group 'dialout' (sudo usermod -aG dialout $USER)");
}

TEST(busy_by_flock)
{
    const struct process holder = start_holder("flock 3");
    open_fails(port_config(PORT), WL_ERR_LINK, "is busy");
    if (BUILT_FOR_LINUX) {
        assert_busy_and_untouched(PORT, holder.pid);
        assert_busy_and_untouched(board.path, holder.pid);
    }
    stop_holder(&holder);
    wl_link_close(open_link(port_config(PORT)));
}

TEST(busy_by_tiocexcl)
{
    require_linux();
    const struct process holder = start_holder("true");
    const int fd = open(board.path, O_RDWR | O_NOCTTY);
    require(fd >= 0 && ioctl(fd, TIOCEXCL) == 0);
    close(fd);
    assert_busy_and_untouched(PORT, holder.pid);

    /* Anybody but root is stopped earlier, by the kernel. */
    require(chmod(scratch_dir(), 0711) == 0 && chmod(board.path, 0666) == 0);
    const char *message = refusal_in_child(PORT, drop_privileges);
    assert_contains(message, "is busy");
    stop_holder(&holder);
}

TEST(busy_by_a_lock_file_only_while_its_owner_lives)
{
    const struct process holder = start_holder("true");
    char line[16];
    snprintf(line, sizeof line, "%10d\n", holder.pid);
    write_file(fake_path("/var/lock/LCK..ttyUSB0"), line, strlen(line));
    assert_busy_and_untouched(PORT, holder.pid);
    stop_holder(&holder);
    wl_link_close(open_link(port_config(PORT)));
}

TEST(other_programs_see_the_lock)
{
    const char *const paths[] = {PORT, board.path};
    for (size_t i = 0; i < WL_COUNT(paths); i++) {
        struct wl_link *link = open_link(port_config(paths[i]));
        struct result locked = run_shell("flock -n 3 3<%s", board.path);
        wl_link_close(link);
        struct result unlocked = run_shell("flock -n 3 3<%s", board.path);
        assert_int_not_equal(locked.status, 0);
        assert_int_equal(unlocked.status, 0);
        result_free(&locked);
        result_free(&unlocked);
    }
}

#define PLUGGED(name) cmocka_unit_test_setup_teardown(name, plug, unplug)

int main(int argc, char **argv)
{
    (void)argc;
    shim_enter(argv);
    const struct CMUnitTest tests[] = {
        PLUGGED(missing),
        PLUGGED(not_a_terminal),
        PLUGGED(wirelag_does_not_type_into_its_own_terminal),
        PLUGGED(no_permission_and_no_group_that_helps),
        PLUGGED(no_permission_names_the_group_to_join),
        PLUGGED(busy_by_flock),
        PLUGGED(busy_by_tiocexcl),
        PLUGGED(busy_by_a_lock_file_only_while_its_owner_lives),
        PLUGGED(other_programs_see_the_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
