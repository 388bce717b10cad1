/* wirelag board, as terminal programs meet it. */
#include "support/unit.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "support/process.h"
#include "wirelag/base/clock.h"

static struct process start_board(const char *options)
{
    struct process board = process_start("exec wirelag board --link tty %s", options);
    assert_true(wait_for_text(board.out_path, "\n"));
    return board;
}

static void stop_board(const struct process *board, int signal_number)
{
    struct result result = process_finish(board, signal_number);
    assert_int_equal(result.status, 0);
    assert_string_equal(result.err, "");
    assert_memory_equal(result.out, "/dev/", 5);
    assert_string_equal(strchr(result.out, '\n'), "\n");
    result_free(&result);
    struct stat about;
    assert_int_not_equal(lstat(scratch_path("tty"), &about), 0);
}

/* Connects, types, reads until the text has come, and leaves. */
static void visit(const char *keys, const char *expected)
{
    int fd = open(scratch_path("tty"), O_RDWR | O_NOCTTY);
    require(fd >= 0);
    assert_int_equal(write(fd, keys, strlen(keys)), strlen(keys));
    static char seen[65536];
    seen[0] = '\0';
    for (size_t len = 0; strstr(seen, expected) == NULL; seen[len] = '\0') {
        struct pollfd ready = {.fd = fd, .events = POLLIN};
        require(wl_poll_until(&ready, 1, wl_now_ns() + 60 * WL_S) == 1);
        ssize_t got = read(fd, seen + len, sizeof seen - 1 - len);
        require(got > 0);
        len += (size_t)got;
    }
    close(fd);
}

static int64_t cpu_time_ns(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    require(clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0);
    return used.tv_sec * WL_S + used.tv_nsec;
}

TEST(clients_come_and_go_and_the_text_stays)
{
    struct process board = start_board("--set fps=60 --set profiler=off");
    visit("", "simulated board  fps=60");
    visit("ihello\x0c", "hello");
    struct result result = run_shell("printf ' there' >tty");
    result_free(&result);
    visit("\x0c", "hello there");

    /* With nobody there, a loop that spun on the hang-up would use most of this time. */
    int64_t before_ns = cpu_time_ns(board.pid);
    wl_poll_until(NULL, 0, wl_now_ns() + WL_S);
    assert_true(cpu_time_ns(board.pid) - before_ns < 200 * WL_MS);
    visit("", "hello there");
    stop_board(&board, SIGTERM);
}

TEST(a_late_client_gets_a_whole_profiler_run)
{
    struct process board = start_board("");
    visit("", "SCENARIO 1");
    wl_poll_until(NULL, 0, wl_now_ns() + WL_S);
    visit("", "=== Running SWC Profiler ===\r\n\r\n\nSCENARIO 1");
    stop_board(&board, SIGHUP);
}

TEST(input_longer_than_the_hosts_buffer_is_paced_and_not_lost)
{
    static char keys[10016];
    memset(keys, '\1', 10000);
    memcpy(keys + 10000, "iend\x0c", sizeof "iend\x0c");
    struct process board = start_board("--set baud=460800 --set think=0 --set profiler=off");
    visit(keys, "end");
    stop_board(&board, SIGTERM);
}

TEST(the_link_replaces_a_dead_boards_and_nothing_else)
{
    struct process board = start_board("");
    struct result result = process_finish(&board, SIGKILL);
    result_free(&result);
    /* Another test may have been given the dead board's pty by now. */
    result = run_shell("test -L tty && ln -sfn gone tty");
    assert_int_equal(result.status, 0);
    result_free(&result);
    board = start_board("");
    visit("", "simulated");

    static const char *const taken[] = {"tty", "notes"};
    write_file(scratch_path("notes"), "mine", 4);
    for (size_t i = 0; i < WL_COUNT(taken); i++) {
        result = run_shell("wirelag board --link %s", taken[i]);
        assert_int_equal(result.status, 4);
        assert_contains(result.err, "File exists");
        assert_string_equal(result.out, "");
        result_free(&result);
    }
    assert_true(wait_for_text(scratch_path("notes"), "mine"));
    stop_board(&board, SIGTERM);
}

TEST(a_bad_setting_is_a_usage_error)
{
    struct result result = run_shell("wirelag board --set fps=fast");
    assert_int_equal(result.status, 2);
    assert_contains(result.err, "fps takes 1 to 1000, or off");
    result_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clients_come_and_go_and_the_text_stays),
        cmocka_unit_test(a_late_client_gets_a_whole_profiler_run),
        cmocka_unit_test(input_longer_than_the_hosts_buffer_is_paced_and_not_lost),
        cmocka_unit_test(the_link_replaces_a_dead_boards_and_nothing_else),
        cmocka_unit_test(a_bad_setting_is_a_usage_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
