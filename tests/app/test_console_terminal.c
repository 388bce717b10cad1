/* The console and the terminal that it runs in: signals, suspending, sizes and kinds. */
#include <signal.h>
#include <sys/stat.h>

#include "tmux.h"
#include "wirelag/base/clock.h"

#define SESSION "rtt_us,settle_us,segment\n4000,5000,\"\033]0;bad\a\"\n8000,9500,\"\033]0;bad\a\"\n"

static void replay(const char *environment, const char *options)
{
    write_file(scratch_path("two.csv"), SESSION, strlen(SESSION));
    tmux_launch("%s wirelag replay two.csv %s", environment, options);
    tmux_wait_for("REPLAY ENDED");
    tmux_wait_for("q quit");
}

static void quit(void)
{
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
}

IN_TMUX(a_request_to_end_gives_the_summary)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < WL_COUNT(numbers); i++) {
        replay("", "");
        kill(tmux_pid(), numbers[i]);
        assert_int_equal(tmux_exit_status(), 0);
        tmux_wait_for("typing: 2 keys");
    }
}

IN_TMUX(a_crash_restores_the_terminal)
{
    static const int numbers[] = {SIGSEGV, SIGABRT, SIGUSR1};
    tmux_keys("'ulimit -c 0' Enter");
    for (size_t i = 0; i < WL_COUNT(numbers); i++) {
        replay("ASAN_OPTIONS=handle_segv=0", "");
        kill(tmux_pid(), numbers[i]);
        assert_int_equal(tmux_exit_status(), 128 + numbers[i]);
    }
}

IN_TMUX(plain_terminals_get_plain_ascii)
{
    static const char *const environments[] = {"LC_ALL=C", "TERM=vt100", "TERM=no-such-terminal"};
    for (size_t i = 0; i < WL_COUNT(environments); i++) {
        replay(environments[i], "");
        tmux_wait_for("| RTT       min 4.00   p50 6.00   p95 7.80   p99 7.96   max 8.00 ms");
        const char *screen = tmux_wait_for("#");
        for (; *screen != '\0'; screen++)
            assert_true((uint8_t)*screen < 0x80);
        quit();
    }
}

IN_TMUX(an_unlisted_key_is_not_taken_for_letters)
{
    replay("TERM=vt100", "");
    tmux_keys("F5 Escape '[1;5q' Home");
    tmux_wait_for("REPLAY PAUSED");
    tmux_wait_for("No samples here");
    tmux_keys("End");
    tmux_wait_for("REPLAY ENDED");
    tmux_wait_for("p50 6.00");
    quit();
}

IN_TMUX(colour_follows_the_theme_and_no_color)
{
    replay("", "");
    tmux_wait_for_styled("38;5;32m");
    tmux_keys("t");
    tmux_wait_for("Theme: dark");
    tmux_wait_for_styled("48;5;234m");
    tmux_keys("t t t t t");
    tmux_wait_for("Theme: default");
    quit();

    replay("NO_COLOR=1", "");
    tmux_keys("t");
    tmux_wait_for("NO_COLOR is set");
    tmux_wait_for("▒");
    assert_null(strstr(tmux("capture-pane -e -p"), "8;5;"));
    quit();

    write_file(scratch_path("own.ini"), "[theme]\nrtt = 99\n", 17);
    replay("NO_COLOR=1", "--theme own.ini");
    tmux_wait_for_styled("38;5;99m");
    tmux_keys("t t t t t t t");
    tmux_wait_for("Theme: own.ini");
    quit();
}

IN_TMUX(a_label_never_steers_the_terminal)
{
    replay("", "");
    tmux_wait_for("?]0;bad?");
    quit();
    assert_null(strstr(tmux("display -p '#{pane_title}'"), "bad"));
}

IN_TMUX(resizing_and_suspending_lose_no_key)
{
    tmux_launch("wirelag demo --sim-set profiler=off --samples 40");
    tmux_wait_for_keys(2);
    tmux("resize-window -x 1 -y 1");
    tmux_wait_until_gone("keys");
    tmux("resize-window -x 50 -y 2");
    tmux_wait_for("  settle ");
    tmux("resize-window -x 160 -y 48");
    tmux_wait_for("VISIBLE");
    tmux("resize-window -x 80 -y 24");
    tmux_wait_for_keys(5);
    tmux_keys("C-z");
    tmux_wait_for("Stopped");
    assert_string_equal(tmux("display -p '#{alternate_on}'"), "0\n");
    tmux_keys("fg Enter");
    tmux_wait_for("DONE");
    assert_null(strstr(tmux_wait_for("╭ 40 keys "), " lost"));
    quit();
}

static off_t size_of(const char *name)
{
    struct stat info;
    return stat(scratch_path(name), &info) == 0 ? info.st_size : 0;
}

IN_TMUX(a_paused_console_writes_nothing)
{
    tmux_launch("wirelag demo --sim-set profiler=off --sim-set clock=100ms");
    tmux_wait_for_keys(1);
    tmux_keys("Space");
    tmux_wait_for("Space go on");
    tmux("pipe-pane 'cat >%s'", scratch_path("written"));
    /* The last frame may still be on its way. A clock would tick in each of these stretches. */
    off_t before = -1;
    for (int tries = 0; size_of("written") != before; tries++) {
        assert_true(tries < 10);
        before = size_of("written");
        wl_poll_until(NULL, 0, wl_now_ns() + 3 * WL_S / 2);
    }
    tmux_keys("Space");
    assert_true(wait_for_text(scratch_path("written"), "INSERT"));
    quit();
}

IN_TMUX(live_draws_on_the_terminal_while_its_summary_is_redirected)
{
    tmux_launch("wirelag live --sim --json --output kept.csv >summary.json");
    tmux_wait_for_keys(1);
    quit();
    char *summary = read_file(scratch_path("summary.json"), NULL);
    require(summary != NULL);
    assert_int_equal(summary[0], '{');
    assert_contains(summary, "\"rtt_us\"");
    free(summary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        tmux_test(a_request_to_end_gives_the_summary),
        tmux_test(a_crash_restores_the_terminal),
        tmux_test(plain_terminals_get_plain_ascii),
        tmux_test(an_unlisted_key_is_not_taken_for_letters),
        tmux_test(colour_follows_the_theme_and_no_color),
        tmux_test(a_label_never_steers_the_terminal),
        tmux_test(resizing_and_suspending_lose_no_key),
        tmux_test(a_paused_console_writes_nothing),
        tmux_test(live_draws_on_the_terminal_while_its_summary_is_redirected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
