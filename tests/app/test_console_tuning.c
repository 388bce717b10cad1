/* Edit, flash and read the verdict: segments that start by themselves, --flash, a knob with no
 * profile, and a saved baseline. */
#include <math.h>

#include "served_board.h"
#include "tmux.h"
#include "wirelag/base/phrase.h"

#define LIVE "wirelag live --watch 0 --warmup 1 --gap 10ms"

/* With the handshake and the warm-up, so many keys take under ten seconds. */
enum { KEYS_TO_A_VERDICT_MAX = 45 };

static double number_after(const char *screen, const char *text)
{
    const char *found = strstr(screen, text);
    require(found != NULL);
    return strtod(found + strlen(text), NULL);
}

/* A key waits half a frame, and the board works for under a millisecond. */
static void assert_median_fits(const char *screen, const char *label, double fps)
{
    const double frame_ms = 1000 / fps;
    if (fabs(number_after(screen, label) - frame_ms / 2) > 1 + frame_ms / 6)
        fail_msg("the median of %s is wrong in:\n%s", label, screen);
}

IN_TMUX(a_new_build_is_called_faster_with_no_key_pressed)
{
    struct served_board board = board_serve("--link board --set fps=20");
    tmux_launch("wirelag live --port ./board --label old --output loop.csv");
    tmux_wait_for_keys(40);
    board_stop(&board);
    board = board_serve("--link board --set fps=60");
    assert_true(number_after(tmux_wait_for("faster"), "\n╭ ") <= KEYS_TO_A_VERDICT_MAX);
    tmux_wait_for("▸60 fps");
    tmux_wait_for("outline: old");
    const char *screen = tmux_wait_for_keys(30);
    assert_median_fits(screen, "│ old ", 20);
    assert_median_fits(screen, "▸60 fps ", 60);

    tmux_keys("2 n 'quick, at last' Enter Up d y");
    tmux_wait_until_gone("old");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    struct result saved = run_shell("cmp loop.csv \"$XDG_STATE_HOME\"/wirelag/*.csv && "
                                    "wirelag report loop.csv | grep ', typing:'");
    assert_contains(saved.out, "quick, at last, typing:");
    assert_ptr_equal(strchr(saved.out, '\n'), strrchr(saved.out, '\n'));
    result_free(&saved);
    board_stop(&board);
}

IN_TMUX(a_failed_flash_shows_its_last_lines_and_loses_nothing)
{
    static const char script[] = "echo compiling; test -e mended && exit\n"
                                 "echo 'editor.c:12: no semicolon' >&2; echo stopping; exit 2\n";
    write_file(scratch_path("flash"), script, strlen(script));
    const struct served_board board = board_serve("");
    tmux_launch(LIVE " --port %s --flash 'sh flash' --label old -o flash.csv", board.pty);
    tmux_wait_for_keys(3);
    tmux_keys("f");
    tmux_wait_for("flash failed: its command ended with status 2");
    tmux_wait_for("editor.c:12: no semicolon");
    tmux_wait_for("INSERT");
    write_file(scratch_path("mended"), "", 0);
    tmux_keys("f");
    wait_for_rows("flash.csv", ",knob,flash,", 1);
    tmux_wait_for("outline: ");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    assert_int_equal(count_rows("flash.csv", "sample,1,"), 1);
    assert_true(count_rows("flash.csv", ",old,typing,") >= 3);
    assert_int_equal(count_rows("flash.csv", ",lost,"), 0);
    board_stop(&board);
}

IN_TMUX(a_knob_is_made_in_the_console_and_saved_as_a_profile)
{
    const struct served_board board = board_serve("");
    tmux_launch(LIVE " --port %s --output made.csv", board.pty);
    tmux_wait_for_keys(1);
    tmux_keys("+ Enter ':cap' Enter");
    tmux_wait_for("put {} where the value goes");
    tmux_keys("':cap {}<CR>' Enter made.ini Enter");
    tmux_wait_for("--profile made.ini");
    tmux_keys("2");
    wait_for_rows("made.csv", ",fps=30,typing,", 1);
    tmux_keys("+");
    wait_for_rows("made.csv", ",fps=60,typing,", 1);
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    assert_file_contains("made.ini", "[knob.fps]\nvalues = 15 30 60\nsend = \":cap {}<CR>\"\n");
    board_stop(&board);
}

IN_TMUX(a_saved_session_is_the_baseline_by_option_or_by_key)
{
    struct served_board board = board_serve("--set fps=10");
    tmux_launch(LIVE " --port %s --output monday.csv --samples 30 --warmup 0", board.pty);
    tmux_wait_for("DONE");
    tmux_keys("o");
    tmux_wait_for("No other session is saved yet");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);

    tmux_launch(LIVE " --port %s --baseline monday.csv --knob fps=120 --send ':cap {}<CR>'",
                board.pty);
    tmux_wait_for("outline: monday.csv");
    tmux_keys("+ Enter");
    tmux_wait_for("▸fps=120");
    tmux_wait_for("faster");
    tmux_keys("o");
    tmux_wait_for(wl_phrase("port %s", board.pty).text);
    tmux_keys("Enter");
    tmux_wait_until_gone("monday.csv");
    tmux_wait_for("faster");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);

    tmux_launch(LIVE " --port %s --baseline tuesday.csv", board.pty);
    assert_int_equal(tmux_exit_status(), 4);
    assert_file_contains("stderr", "tuesday.csv");
    board_stop(&board);
}

IN_TMUX(real_use_is_drawn_inspected_and_compared)
{
    tmux_launch("wirelag demo --sim-set profiler=off --sim-set fps=120 --baud 921600 --watch 0");
    tmux_wait_for("u real use");
    tmux_keys("u");
    tmux_wait_for("19 keys in 20 show within");
    tmux_wait_for("VISIBLE");
    tmux_keys("Enter");
    tmux_wait_for("until the key shows");
    tmux_keys("1 -");
    tmux_wait_for("INSERT  mixed  fps=60");
    tmux_wait_for("outline: fps=120");
    tmux_keys("q");
    assert_int_equal(tmux_exit_status(), 0);
    tmux_wait_for_printed("text is unchanged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        tmux_test(a_new_build_is_called_faster_with_no_key_pressed),
        tmux_test(a_failed_flash_shows_its_last_lines_and_loses_nothing),
        tmux_test(a_knob_is_made_in_the_console_and_saved_as_a_profile),
        tmux_test(a_saved_session_is_the_baseline_by_option_or_by_key),
        tmux_test(real_use_is_drawn_inspected_and_compared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
