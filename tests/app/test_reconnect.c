/* wirelag run while the board goes away, and comes back or does not. */
#include <signal.h>

#include "served_board.h"
#include "support/fake_port.h"
#include "support/unit.h"
#include "wirelag/base/clock.h"

#define ENDLESS_RUN PATIENT_RUN " --samples 100000 --json"

static void wait_for_more_keys(const char *name)
{
    wait_for_rows(name, ",ok,", count_rows(name, ",ok,") + 3);
}

static void assert_one_outage_and_no_loss(struct result result, int status, size_t keys)
{
    json_t *summary = take_summary(result, status);
    assert_true(count_ok_keys(summary) >= keys);
    const json_t *link = json_object_get(summary, "link");
    assert_int_equal(json_integer_value(json_object_get(link, "outages")), 1);
    json_decref(summary);
}

TEST(a_board_that_returns_behind_a_symlink)
{
    struct served_board board = board_serve("--link board");
    const struct process run =
        process_start("exec " ENDLESS_RUN " --port board --reconnect 5m --output symlink.csv");
    wait_for_more_keys("symlink.csv");
    board_stop(&board);
    wait_for_rows("symlink.csv", ",down,", 1);
    board = board_serve("--link board");
    wait_for_more_keys("symlink.csv");

    const struct result result = process_finish(&run, SIGINT);
    board_stop(&board);
    assert_contains(result.err, "was closed by the program behind it");
    assert_one_outage_and_no_loss(result, 0, 6);
}

TEST(an_adapter_that_returns_under_another_name)
{
    struct served_board board = board_serve("");
    struct fake_port adapter = {.name = "ttyUSB0", .pty = board.pty, .serial = "A1", .socket = 1};
    fake_port_plug(&adapter);
    const struct process run = process_start(
        "exec %s " ENDLESS_RUN " --port /dev/ttyUSB0 --reconnect 5m --output usb.csv", shim_env());
    wait_for_more_keys("usb.csv");
    fake_port_unplug(&adapter);
    board_stop(&board);
    wait_for_rows("usb.csv", ",down,", 1);

    board = board_serve("");
    adapter.name = "ttyUSB1";
    fake_port_plug(&adapter);
    wait_for_more_keys("usb.csv");

    const struct result result = process_finish(&run, SIGINT);
    board_stop(&board);
    assert_one_outage_and_no_loss(result, 0, 6);
    assert_int_equal(count_rows("usb.csv", "back on /dev/ttyUSB1"), 1);
}

TEST(giving_up_still_prints_and_saves)
{
    const struct served_board board = board_serve("--link gone");
    const struct process run =
        process_start("exec " ENDLESS_RUN " --port gone --reconnect 300ms --output gone.csv");
    wait_for_more_keys("gone.csv");
    board_stop(&board);

    const struct result result = process_wait(run);
    assert_contains(result.err, "gone does not exist");
    struct result report = run_shell("wirelag report gone.csv --json");
    assert_string_equal(report.out, result.out);
    json_t *summary = take_summary(report, 0);
    assert_true(json_number_value(json_object_get(json_object_get(summary, "link"), "outage_us")) >=
                300e3);
    json_decref(summary);
    assert_one_outage_and_no_loss(result, 3, 3);
}

TEST(a_bare_pty_is_not_waited_for)
{
    const struct served_board board = board_serve("");
    const struct process run =
        process_start("exec " ENDLESS_RUN " --port %s --reconnect 1h --output pty.csv", board.pty);
    wait_for_more_keys("pty.csv");
    board_stop(&board);
    assert_one_outage_and_no_loss(process_wait(run), 3, 3);
}

TEST(an_outage_lasts_until_the_run_is_stopped)
{
    const struct served_board board = board_serve("--link away");
    const struct process run =
        process_start("exec " ENDLESS_RUN " --port away --reconnect 1h --output away.csv");
    wait_for_more_keys("away.csv");
    board_stop(&board);
    wait_for_rows("away.csv", ",down,", 1);
    wl_poll_until(NULL, 0, wl_now_ns() + 300 * WL_MS);
    json_t *summary = take_summary(process_finish(&run, SIGINT), 0);
    assert_true(json_number_value(json_object_get(json_object_get(summary, "link"), "outage_us")) >=
                300e3);
    json_decref(summary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_board_that_returns_behind_a_symlink),
        cmocka_unit_test(an_adapter_that_returns_under_another_name),
        cmocka_unit_test(giving_up_still_prints_and_saves),
        cmocka_unit_test(a_bare_pty_is_not_waited_for),
        cmocka_unit_test(an_outage_lasts_until_the_run_is_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
