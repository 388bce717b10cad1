/* wirelag spark on files, pipes, sessions and a port. */
#include "support/unit.h"

#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <unistd.h>

#include "support/process.h"

#define SR1120 WIRELAG_SOURCE_DIR "/tests/spark/fixtures/sr1120.log"
#define SR1000 WIRELAG_SOURCE_DIR "/tests/spark/fixtures/sr1000-statistics.log"

/* Follows keys and indexes separated by dots. */
static json_t *find(json_t *json, const char *path)
{
    while (*path != '\0') {
        const size_t len = strcspn(path, ".");
        json = json_is_array(json) ? json_array_get(json, strtoul(path, NULL, 10))
                                   : json_object_getn(json, path, len);
        path += len + (path[len] == '.');
    }
    return json;
}

static json_t *json_of(struct result result)
{
    if (result.status != 0)
        fail_msg("status %d: %s", result.status, result.err);
    json_t *json = json_loads(result.out, 0, NULL);
    require(json != NULL);
    result_free(&result);
    return json;
}

static void assert_number(json_t *json, const char *path, double expected)
{
    require(json_is_number(find(json, path)));
    assert_float_equal(json_number_value(find(json, path)), expected, 0.0001);
}

static void expect(struct result result, int status, const char *out, const char *err)
{
    assert_contains(result.err, err);
    assert_contains(result.out, out);
    assert_int_equal(result.status, status);
    result_free(&result);
}

TEST(json_has_the_times_the_constants_and_the_budget)
{
    json_t *json =
        json_of(run_shell("wirelag spark '%s' --json --payload 100 --slot 100us", SR1120));
    assert_true(json_is_true(find(json, "runs.0.complete")));
    assert_number(json, "runs.0.scenarios.2.id", 3);
    assert_number(json, "runs.0.scenarios.2.rows.0.tx_us", 41.981);
    assert_number(json, "runs.0.scenarios.2.rows.7.rx_us", 140.062);
    assert_null(find(json, "runs.0.scenarios.0.rows.0.rx_us"));
    assert_number(json, "runs.0.constants.rx_threshold_bytes", 79.896);
    assert_number(json, "runs.0.derived.rx_threshold_bytes", 79.899);
    assert_number(json, "runs.0.estimate.rx_tx_us", 81.911);
    assert_number(json, "runs.0.estimate.with_margin.tx_us", 74.617);
    assert_number(json, "runs.0.slot.max_payload.tx", 215);
    json_decref(json);
}

TEST(the_table_and_the_csv_say_what_they_count)
{
    expect(run_shell("wirelag spark '%s'", SR1120), 0, "the maximum of about 1,000 frames", "");
    expect(run_shell("wirelag spark '%s' --slot 1ms", SR1120), 0, "processing time alone", "");
    expect(run_shell("wirelag spark '%s' --slot 100us --air-time 45us", SR1120), 0, "nothing fits",
           "");
    expect(run_shell("wirelag spark '%s' --tx-bytes 100 --margin 20", SR1120), 0, "81.40", "");
    expect(run_shell("wirelag spark '%s' --csv", SR1000), 0,
           "\n1,1,tx,124,214.900,214.900,0.000,213.650,212.900,1000\n", "");
    expect(run_shell("sed 's/140.062/40.062/' '%s' | wirelag spark -", SR1120), 0,
           "! scenario 3, 250 bytes: left out", "");
    expect(run_shell("sed 's/47.031/49.031/' '%s' | wirelag spark - --payload 100", SR1120), 0,
           "us\n\n! The budget uses the board's constants", "");
}

TEST(utf16_and_sessions_read_like_a_log)
{
    static const char *const commands[] = {
        "iconv -t UTF-16 in.log >in.txt && wirelag spark --json in.txt",
        ("(echo kind,rtt_us,value; tr -d '\\t' <in.log | tr '\\r' '\\n' |"
         " sed 's/.*/profiler,,\"&\"/') >in.csv && wirelag spark --json in.csv"),
        "cat in.csv | wirelag spark --json -",
    };
    for (size_t i = 0; i < WL_COUNT(commands); i++) {
        json_t *json = json_of(run_shell("cp '%s' in.log && %s", SR1120, commands[i]));
        assert_true(json_is_true(find(json, "runs.0.complete")));
        json_decref(json);
    }
}

TEST(two_files_or_two_runs_are_compared)
{
    expect(
        run_shell("sed 's/60.562/66.562/' '%s' >b.log; cat '%s' b.log >both.log", SR1120, SR1120),
        0, "", "");
    json_t *json = json_of(run_shell("wirelag spark --json '%s' b.log", SR1120));
    assert_number(json, "comparison.rows.5.change_us", 6);
    json_decref(json);
    expect(run_shell("wirelag spark both.log"), 0, "66.562      +6.000     +9.9", "");
    expect(run_shell("wirelag spark both.log --run 2 --run 1 --csv"), 0,
           "1,tx,64,66.562,60.562,-6.000,-9.014", "");
    expect(run_shell("wirelag spark both.log --run 3"), 2, "", "runs 1 to 2");
    expect(run_shell("wirelag spark b.log --compare"), 4, "", "fewer than two runs");
}

TEST(mistakes_get_a_cause_and_a_status)
{
    expect(run_shell("echo hello >x.log; wirelag spark x.log"), 4, "",
           "no profiler output in x.log");
    expect(run_shell("wirelag spark -"), 4, "", "no profiler output in standard input");
    expect(run_shell("wirelag spark missing.log"), 4, "", "missing.log");
    expect(run_shell("wirelag spark '%s' >/dev/full", SR1120), 4, "", "cannot write");
    expect(run_shell("wirelag spark"), 2, "", "--port");
    expect(run_shell("wirelag spark x.log --air-time 5us"), 2, "", "--slot");
    expect(run_shell("wirelag spark x.log --margin lots"), 2, "",
           "--margin: 'lots' is not a number");
    expect(run_shell("wirelag spark x.log --json --csv"), 2, "", "one of");
    expect(run_shell("wirelag spark --port ./no-such-port -o left.csv"), 3, "", "no-such-port");
    assert_int_not_equal(access(scratch_path("left.csv"), F_OK), 0);
}

static struct process listen_to_board(int *board, const char *options)
{
    *board = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    require(*board >= 0 && grantpt(*board) == 0 && unlockpt(*board) == 0);
    const struct process process =
        process_start("exec wirelag spark --port %s %s", ptsname(*board), options);
    assert_true(wait_for_text(process.err_path, "reset the board"));
    return process;
}

static void send_text(int board, const char *from, const char *to)
{
    assert_int_equal(write(board, from, (size_t)(to - from)), to - from);
}

TEST(a_port_shows_progress_and_is_sent_nothing)
{
    int board = -1;
    size_t len = 0;
    char *log = read_file(SR1120, &len);
    require(log != NULL);
    const struct process process = listen_to_board(&board, "--json --output port.csv");
    const char *middle = strstr(log, " 64 bytes") + strlen(" 64 bytes");
    send_text(board, log, middle);
    assert_true(wait_for_text(process.err_path, "scenario 1, measuring 64 bytes"));
    send_text(board, middle, log + len);
    json_t *live = json_of(process_wait(process));
    json_t *saved = json_of(run_shell("wirelag spark --json port.csv"));
    assert_true(json_is_true(find(live, "runs.0.complete")));
    assert_true(json_equal(find(live, "runs.0.scenarios"), find(saved, "runs.0.scenarios")));
    assert_true(read(board, log, 1) <= 0);
    json_decref(live);
    json_decref(saved);
    free(log);
    close(board);
}

TEST(a_port_that_fails_or_stays_silent_is_status_3)
{
    static const char failure[] = "\r\n\n=== Running SWC Profiler ===\r\nSWC Error ! Code: 9\n\r";
    int board = -1;
    struct process process = listen_to_board(&board, "");
    send_text(board, failure, failure + strlen(failure));
    expect(process_wait(process), 3, "SWC Error 9", "SWC Error 9");
    close(board);
    expect(process_wait(listen_to_board(&board, "--wait 50ms")), 3, "", "no profiler output");
    close(board);
    process = listen_to_board(&board, "");
    expect(process_finish(&process, SIGINT), 3, "", "no profiler output");
    close(board);
}

TEST(a_row_above_the_margin_is_pointed_out)
{
    struct result result = run_shell("wirelag spark '%s' --payload 100 --json", SR1120);
    assert_string_equal(result.err, "");
    result_free(&result);
    expect(run_shell("sed s/60.562/79.562/ '%s' >slow.log; wirelag spark slow.log --slot 100us",
                     SR1120),
           0, "! the margin is too small: scenario", "");
    expect(run_shell("wirelag spark slow.log --payload 64 --json"), 0, "the margin is too small",
           "took 79.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_has_the_times_the_constants_and_the_budget),
        cmocka_unit_test(the_table_and_the_csv_say_what_they_count),
        cmocka_unit_test(utf16_and_sessions_read_like_a_log),
        cmocka_unit_test(two_files_or_two_runs_are_compared),
        cmocka_unit_test(mistakes_get_a_cause_and_a_status),
        cmocka_unit_test(a_port_shows_progress_and_is_sent_nothing),
        cmocka_unit_test(a_port_that_fails_or_stays_silent_is_status_3),
        cmocka_unit_test(a_row_above_the_margin_is_pointed_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
