/* live saves by itself, and leaves out what the user types on the board. */
#include <signal.h>

#include "tmux.h"

#define LIVE_VI "wirelag live --exec 'busybox vi' --profile vi --warmup 0 --watch 100ms"
#define STORED "\"$XDG_STATE_HOME\"/wirelag/*.csv"

static void expect(const char *command, int status, const char *text)
{
    struct result result = run_shell("(%s) 2>&1", command);
    assert_contains(result.out, text);
    assert_int_equal(result.status, status);
    result_free(&result);
}

static void quit(void)
{
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
}

IN_TMUX(a_session_outlives_a_signal_and_its_terminal)
{
    expect("wirelag report", 4, "has saved no session in");
    tmux_launch(LIVE_VI " --samples 3 --label ended");
    tmux_wait_for("DONE");
    tmux_wait_for("REC");
    kill(tmux_pid(), SIGTERM);
    assert_int_equal(tmux_exit_status(), 0);
    assert_file_contains("stderr", "saved as ");
    expect("wirelag report", 0, "ended, typing: 3 keys");

    tmux_launch("wirelag live --sim --samples 1 --warmup 0 --watch 100ms");
    tmux_wait_for("DONE");
    quit();
    expect("wirelag replay", 0, "ended, typing: 3 keys");

    tmux_launch(LIVE_VI " --samples 2 --label closed");
    tmux_wait_for("DONE");
    tmux("new-window -d \\; kill-pane");
    expect("timeout 60 sh -c 'until [ $(grep -l ,complete,yes, " STORED " | wc -l) = 2 ]; do "
           "sleep 0.1; done' && wirelag replay",
           0, "closed, typing: 2 keys");
}

IN_TMUX(a_folder_that_fails_shows_and_quitting_takes_a_second_press)
{
    tmux_launch("XDG_STATE_HOME=/dev/null " LIVE_VI " --samples 2");
    tmux_wait_for("DONE");
    tmux_wait_for("NOT SAVING");
    tmux_keys("q");
    tmux_wait_for("No file has the last 2 samples");
    quit();
    assert_file_contains("stderr", "2 of 2 samples are not saved");
}

/* The keys after the word, in a segment of their own, have it on their screens. */
static void type_a_word_and_measure_on(const char *options)
{
    tmux_launch(LIVE_VI " --samples 2 %s", options);
    tmux_wait_for("DONE");
    tmux_keys("i");
    tmux_wait_for("PASSTHROUGH");
    tmux_keys("@@@");
    tmux_wait_for("#3 ");
    tmux_keys("C-] 1 m later Enter");
    tmux_wait_for("DONE  typing  later");
}

IN_TMUX(typed_keys_are_timed_but_saved_only_on_request)
{
    type_a_word_and_measure_on("--output given.csv --log-file telemetry.log");
    tmux_keys("s without.csv Enter");
    tmux_wait_for("what you typed is left out");
    tmux_keys("s Tab with.csv Enter");
    tmux_wait_for("passwords too");
    quit();
    expect("cat given.csv without.csv telemetry.log " STORED " | grep -c @@", 1, "0");
    expect("wirelag report --segment default --workload keys", 0, "default, keys: ");
    expect("grep -q '^response.*@@' with.csv && grep ^sample with.csv", 0, "@@@");
    expect("wirelag run --sim --keys without.csv", 4, "saved without the text of its typed keys");
    expect("grep -v ,typing, without.csv >own.csv; wirelag run --sim --like own.csv", 4,
           "saved without the text of its typed keys");

    type_a_word_and_measure_on("--keep-keys");
    quit();
    assert_file_contains("stderr", "passwords too");
    expect("grep ^sample " STORED, 0, "@@@");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        tmux_test(a_session_outlives_a_signal_and_its_terminal),
        tmux_test(a_folder_that_fails_shows_and_quitting_takes_a_second_press),
        tmux_test(typed_keys_are_timed_but_saved_only_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
