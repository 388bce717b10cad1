/* Commands on a pty. Times are asserted only from below, which a busy machine cannot break. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "link_check.h"

static struct wl_link *start(const char *command, uint32_t baud)
{
    return open_link((struct wl_link_config){.kind = WL_LINK_EXEC,
                                             .address = command,
                                             .line = WL_LINE_8N1(baud),
                                             .columns = 100,
                                             .rows = 31});
}

static const char *output_of(const char *command)
{
    struct wl_link *link = start(command, 0);
    const char *output = read_to_end(link);
    wl_link_close(link);
    return output;
}

/* An orphan stays a zombie for as long as nobody reaps it. */
static bool is_running(long pid)
{
    char path[64];
    char line[256] = "";
    snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    FILE *file = fopen(path, "r");
    if (file == NULL)
        return false;
    const bool read = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    return read && strstr(line, ") Z") == NULL;
}

TEST(the_terminal_has_raw_input_processed_output_and_the_given_size)
{
    const char *output = output_of("stty -a");
    static const char *const parts[] = {"rows 31;", "columns 100;", "erase = ^?",
                                        "-icanon",  " echo ",       "\nopost",
                                        " onlcr",   "-icrnl",       "-ixon"};
    for (size_t i = 0; i < WL_COUNT(parts); i++)
        assert_contains(output, parts[i]);
}

TEST(the_environment_describes_that_terminal)
{
    setenv("TERM", "dumb", 1);
    setenv("LINES", "5", 1);
    setenv("COLUMNS", "6", 1);
    setenv("LINES_OF_CODE", "kept", 1);
    assert_string_equal(output_of("echo $TERM ${LINES-no} ${COLUMNS-no} $LINES_OF_CODE >/dev/tty"),
                        "xterm no no kept\r\n");
}

TEST(no_signal_setting_or_descriptor_is_inherited)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGPIPE, SIG_IGN);
    assert_string_equal(output_of("kill -USR1 $$; echo blocked"), "");
    assert_string_equal(output_of("kill -PIPE $$; echo ignored"), "");

    const int leaky = open("/dev/null", O_RDONLY);
    assert_string_equal(output_of("ls -1 --color=never /proc/$$/fd; :"), "0\r\n1\r\n2\r\n");
    close(leaky);
}

TEST(the_end_is_told_after_the_last_output)
{
    static const struct {
        const char *command;
        const char *output;
        const char *reason;
    } cases[] = {
        {"echo bye; exit 7", "bye\r\n", "exited with status 7"},
        {"no-such-editor", "not found", "status 127 (command not found)"},
        {"echo oh; kill -KILL $$", "oh\r\n", "killed by signal 9"},
        {"trap '' HUP; echo left; sleep 600 & exit 5", "left\r\n", "exited with status 5"},
    };
    for (size_t i = 0; i < 2 * WL_COUNT(cases); i++) {
        struct wl_link *link = start(cases[i / 2].command, i % 2 == 0 ? 0 : 9600);
        const char *output = read_to_end(link);
        assert_contains(output, cases[i / 2].output);
        assert_contains(link->down_reason, cases[i / 2].reason);
        assert_int_equal(wl_link_write(link, (const uint8_t *)"x", 1), WL_LINK_DOWN);
        assert_false(link->info.can_reopen);
        reopen_fails(link, cases[i / 2].reason);
        wl_link_close(link);
    }
}

TEST(a_quiet_command_is_waited_for_and_a_wake_up_is_no_end)
{
    for (uint32_t baud = 0; baud <= 9600; baud += 9600) {
        struct wl_link *link = start("cat", baud);
        assert_idle(link);

        int wake[2];
        uint8_t byte;
        require(pipe(wake) == 0 && write(wake[1], "", 1) == 1);
        wl_link_wait(link, wake[0], WL_NEVER);
        assert_int_equal(wl_link_read(link, &byte, 1), 0);
        close(wake[0]);
        close(wake[1]);

        wl_link_release(link);
        reopen_link(link);
        send_text(link, "a\x03\r\x7fz");
        assert_string_equal(read_until(link, "z"), "a\x03\r\x7fz");
        wl_link_close(link);
    }
}

TEST(both_directions_are_paced)
{
    struct wl_link *link = start("echo ready; cat", 1000);
    read_until(link, "ready\r\n");
    int64_t start_ns = wl_now_ns();
    send_text(link, "abcde");
    read_until(link, "a");
    assert_true(wl_now_ns() - start_ns >= 20 * WL_MS);
    wl_link_close(link);

    link = start("cat", 115200);
    struct wl_error err;
    assert_int_equal(wl_link_set_baud(link, 1000, &err), WL_OK);
    start_ns = wl_now_ns();
    send_text(link, "abcde");
    read_until(link, "abcde");
    assert_true(wl_now_ns() - start_ns >= 60 * WL_MS);
    wl_link_close(link);
}

TEST(the_line_holds_back_a_fast_writer_and_loses_nothing)
{
    /* 198,894 bytes, far more than the pty and the queue hold. */
    const int64_t start_ns = wl_now_ns();
    struct wl_link *link = start("seq 30000; touch written", 3000000);
    const size_t first_len = strlen(read_until(link, "\n100\r\n"));
    assert_int_equal(access("written", F_OK), -1);
    assert_int_equal(first_len + strlen(read_to_end(link)), 198894);
    assert_true(wl_now_ns() - start_ns >= wl_line_time_ns(&link->info.line, 198894));
    wl_link_close(link);
}

TEST(a_command_that_does_not_read_fills_the_line_without_a_spin)
{
    static const uint8_t keys[1024];
    struct wl_link *link = start("exec sleep 600", WL_BAUD_MAX);
    const int64_t deadline_ns = wl_now_ns() + PATIENCE_NS;
    for (int refusals = 0; refusals < 20;) {
        require(wl_now_ns() < deadline_ns);
        refusals = wl_link_write(link, keys, sizeof keys) == 0 ? refusals + 1 : 0;
        wl_link_wait(link, -1, wl_now_ns() + 5 * WL_MS);
    }
    assert_idle(link);
    wl_link_close(link);
}

TEST(closing_delivers_the_last_keys_and_then_hangs_up)
{
    for (uint32_t baud = 0; baud <= 2400; baud += 2400) {
        struct wl_link *link =
            start("trap '' HUP; exec 3>keys; echo ready; exec head -c 4 >&3", baud);
        read_until(link, "ready");
        send_text(link, "last");
        wl_link_close(link);
        assert_true(wait_for_text("keys", "last"));
    }
    struct wl_link *link = start("trap 'echo HUP >signal; exit' HUP; echo ready; read key", 0);
    read_until(link, "ready");
    wl_link_close(link);
    assert_true(wait_for_text("signal", "HUP"));
}

TEST(closing_kills_a_group_that_ignores_the_hang_up)
{
    struct wl_link *link = start("trap '' HUP; sleep 600 & echo $!; wait", 0);
    const long grandchild = strtol(read_until(link, "\n"), NULL, 10);
    assert_true(is_running(grandchild));
    wl_link_close(link);
    for (const int64_t deadline_ns = wl_now_ns() + PATIENCE_NS; is_running(grandchild);) {
        require(wl_now_ns() < deadline_ns);
        wl_poll_until(NULL, 0, wl_now_ns() + WL_MS);
    }
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
}

/* Edits a file in a new folder, and closes. Returns what is then in the folder. */
static const char *left_behind_by(const char *editor, const char *keys, bool disposable)
{
    char command[256];
    snprintf(command, sizeof command,
             "rm -rf edit; mkdir edit; cd edit; echo mine | tee text >text.save; HOME=$PWD/.. %s",
             editor);
    struct wl_link *link = start(command, 0);
    link->edits_are_disposable = disposable;
    read_until(link, "mine");
    send_text(link, keys);
    read_until(link, "Q");
    wl_link_close(link);
    assert_string_equal(output_of("cat edit/text edit/text.save"), "mine\r\nmine\r\n");
    return output_of("echo $(LC_ALL=C ls -A edit)");
}

TEST(closing_removes_only_the_rescue_files_of_disposable_edits)
{
    require_linux();
    assert_string_equal(left_behind_by("nano text", "Q", true), "text text.save\r\n");
    assert_string_equal(left_behind_by("vim.tiny -N text", "iQ", true), "text text.save\r\n");
    assert_string_equal(left_behind_by("emacs -Q ./text", "Q", true), "text text.save\r\n");
    assert_string_equal(left_behind_by("nano text", "Q", false), "text text.save text.save.1\r\n");
}

TEST(what_a_command_cannot_do_is_refused)
{
    open_fails((struct wl_link_config){.kind = WL_LINK_EXEC, .address = ""}, WL_ERR_USAGE, "empty");
    struct wl_link *link = start("cat", 0);
    struct wl_link_counters counters;
    struct wl_error err;
    assert_false(wl_link_counters(link, &counters));
    assert_int_equal(wl_link_reset_board(link, &err), WL_ERR_LINK);
    assert_int_equal(wl_link_set_baud(link, 0, &err), WL_ERR_USAGE);
    wl_link_close(link);
}

TEST(only_the_command_echoes_however_late_it_starts)
{
    struct wl_link *link = start("until [ -e go ]; do sleep 0.01; done; head -c 3 | tr a-z A-Z", 0);
    send_text(link, "abc");
    assert_idle(link);
    close(creat("go", 0600));
    assert_string_equal(read_to_end(link), "ABC");
    wl_link_close(link);
}

TEST(readline_draws_what_is_typed)
{
    struct wl_link *link = start("PS1=ready exec bash --norc", 0);
    read_until(link, "ready");
    send_text(link, "xyz");
    assert_string_equal(read_until(link, "z"), "xyz");
    wl_link_close(link);
}

TEST(a_command_that_sets_its_terminal_up_gets_what_it_asked_for)
{
    for (uint32_t baud = 0; baud <= 9600; baud += 9600) {
        struct wl_link *link = start("stty -echo isig; echo ready; exec sleep 600", baud);
        read_until(link, "ready");
        send_text(link, "\x03");
        read_to_end(link);
        assert_contains(link->down_reason, "signal 2");
        wl_link_close(link);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_terminal_has_raw_input_processed_output_and_the_given_size),
        cmocka_unit_test(the_environment_describes_that_terminal),
        cmocka_unit_test(no_signal_setting_or_descriptor_is_inherited),
        cmocka_unit_test(the_end_is_told_after_the_last_output),
        cmocka_unit_test(a_quiet_command_is_waited_for_and_a_wake_up_is_no_end),
        cmocka_unit_test(both_directions_are_paced),
        cmocka_unit_test(the_line_holds_back_a_fast_writer_and_loses_nothing),
        cmocka_unit_test(a_command_that_does_not_read_fills_the_line_without_a_spin),
        cmocka_unit_test(closing_delivers_the_last_keys_and_then_hangs_up),
        cmocka_unit_test(closing_kills_a_group_that_ignores_the_hang_up),
        cmocka_unit_test(closing_removes_only_the_rescue_files_of_disposable_edits),
        cmocka_unit_test(what_a_command_cannot_do_is_refused),
        cmocka_unit_test(only_the_command_echoes_however_late_it_starts),
        cmocka_unit_test(readline_draws_what_is_typed),
        cmocka_unit_test(a_command_that_sets_its_terminal_up_gets_what_it_asked_for),
    };
    return chdir(scratch_dir()) == 0 ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
