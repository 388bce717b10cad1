/* wirelag run on a serial port: the real libserialport under the shim, the simulated board behind.
 */
#include <linux/serial.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

#include "served_board.h"
#include "support/fake_port.h"
#include "support/unit.h"

#define BY_ID "/dev/serial/by-id/usb-A1-if00"

static struct served_board board;
static struct fake_driver *driver;

static int plug(void **state)
{
    (void)state;
    board = board_serve("");
    driver = fake_port_plug(&(struct fake_port){
        .name = "ttyUSB0", .pty = board.pty, .serial = "A1", .latency_timer_ms = 16});
    return 0;
}

static int unplug(void **state)
{
    (void)state;
    fake_port_unplug_all();
    board_stop(&board);
    unlink(scratch_path("run.csv"));
    return 0;
}

static struct process start_run(const char *options)
{
    return process_start("exec %s " PATIENT_RUN " --json --output run.csv %s", shim_env(), options);
}

TEST(every_key_is_ok_and_the_adapter_is_left_as_it_was)
{
    json_t *summary = take_summary(process_wait(start_run("--port " BY_ID " --samples 10")), 0);
    assert_every_key_ok("run.csv", 10);
    assert_int_equal(count_rows("run.csv", ",device,/dev/ttyUSB0"), 1);
    assert_int_equal(count_rows("run.csv", ",latency_timer_ms,1"), 1);
    assert_int_equal(count_rows("run.csv", "latency timer"), 0);
    assert_int_equal(driver->serial_flags, 0);
    assert_int_equal(driver->history_len, 0);
    json_decref(summary);
}

TEST(the_line_options_reach_the_driver_and_a_high_timer_is_a_warning)
{
    struct result result = run_shell("%s " PATIENT_RUN " --port /dev/ttyUSB0 --samples 2 --output "
                                     "run.csv --framing 8E2 --dtr off --rts off --no-low-latency",
                                     shim_env());
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "latency timer was left at 16 ms");
    assert_int_equal(count_rows("run.csv", ",latency_timer_ms,16"), 1);
    assert_int_equal(driver->framing, CS8 | PARENB | CSTOPB);
    assert_int_equal(driver->pins, 0);
    result_free(&result);
}

TEST(while_it_runs_the_port_is_locked_and_the_hosts_losses_are_counted)
{
    const struct process run = start_run("--port /dev/ttyUSB0 --samples 100000");
    wait_for_rows("run.csv", ",ok,", 1);
    assert_int_equal(driver->serial_flags, ASYNC_LOW_LATENCY);
    assert_refusal(run_shell("%s wirelag run --port " BY_ID, shim_env()), 3,
                   "is busy: held by wirelag (pid ");
    driver->overrun += 37;

    json_t *summary = take_summary(process_finish(&run, SIGTERM), 0);
    const char *counters =
        json_string_value(json_object_get(json_object_get(summary, "link"), "counters"));
    require(counters != NULL);
    assert_contains(counters, "37");
    assert_int_equal(driver->serial_flags, 0);
    json_decref(summary);
}

TEST(a_port_that_cannot_be_had_is_one_line_and_leaves_no_file)
{
    static const struct {
        const char *options;
        int status;
        const char *cause;
    } cases[] = {
        {"--port /dev/ttyUSB5", 3, "/dev/ttyUSB5 does not exist"},
        {"--port /dev/null", 3, "/dev/null is not a terminal"},
        {"--port /dev/ttyUSB0 --baud 921600", 3, "cannot run at 921600 baud"},
        {"--port /dev/ttyUSB0 --framing 7E1", 3, "cannot do the framing 7E1"},
        {"--port /dev/ttyUSB0 --framing 9N1", 2, "not a framing"},
        {"--port /dev/ttyUSB0 --flow rtscts --rts on", 2, "flow control"},
        {"--port ''", 2, "empty"},
        {"--tcp 127.0.0.1", 2, "has no port"},
    };
    driver->max_baud = 115200;
    driver->only_8n1 = true;
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        assert_refusal(process_wait(start_run(cases[i].options)), cases[i].status, cases[i].cause);
        assert_int_equal(access(scratch_path("run.csv"), F_OK), -1);
    }
}

TEST(a_command_that_is_not_found_says_so)
{
    struct result result = run_shell("wirelag run --exec no-such-editor");
    assert_int_equal(result.status, 3);
    assert_contains(result.err, "status 127 (command not found)");
    result_free(&result);
}

TEST(a_run_leaves_no_rescue_file)
{
    struct result result =
        run_shell("mkdir edit && cd edit && echo mine >text && "
                  "wirelag run --exec 'nano text' -p nano -n 3 >/dev/null && ls -A && cat text");
    assert_string_equal(result.out, "text\nmine\n");
    result_free(&result);
}

#define PLUGGED(name) cmocka_unit_test_setup_teardown(name, plug, unplug)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLUGGED(every_key_is_ok_and_the_adapter_is_left_as_it_was),
        PLUGGED(the_line_options_reach_the_driver_and_a_high_timer_is_a_warning),
        PLUGGED(while_it_runs_the_port_is_locked_and_the_hosts_losses_are_counted),
        PLUGGED(a_port_that_cannot_be_had_is_one_line_and_leaves_no_file),
        cmocka_unit_test(a_command_that_is_not_found_says_so),
        cmocka_unit_test(a_run_leaves_no_rescue_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
