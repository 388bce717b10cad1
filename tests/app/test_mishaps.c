/* A run keeps its samples, and says so truthfully, whatever happens to its terminal and files. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "served_board.h"
#include "support/fake_port.h"
#include "support/unit.h"

#define QUICK " --sim --sim-set profiler=off --watch 0 --warmup 1 --gap 5ms --timeout 20s"
#define RUN "wirelag run" QUICK
#define COMPLETE ",complete,yes,"

struct stopped_terminal {
    struct fake_pty pty;
    int fd;
};

/* As after Ctrl-S. */
static struct stopped_terminal stop_a_terminal(void)
{
    struct stopped_terminal terminal = {.pty = fake_pty_open()};
    terminal.fd = open(terminal.pty.path, O_RDWR | O_NOCTTY | O_CLOEXEC);
    require(terminal.fd >= 0 && tcflow(terminal.fd, TCOOFF) == 0);
    return terminal;
}

static void close_terminal(const struct stopped_terminal *terminal)
{
    close(terminal->fd);
    close(terminal->pty.master);
}

static void assert_status(struct result result, int status)
{
    if (result.status != status)
        fail_msg("status %d, not %d: %s", result.status, status, result.err);
    result_free(&result);
}

/* Runs that go side by side each have their own files. Valid until the next call. */
static const char *numbered(size_t number, const char *name)
{
    static char text[64];
    snprintf(text, sizeof text, "%zu-%s", number, name);
    return text;
}

TEST(a_run_saves_and_ends_on_time_while_its_terminal_is_stopped)
{
    const struct stopped_terminal terminal = stop_a_terminal();
    const struct process run = process_start(
        "exec " RUN " --duration 2s -o timed.csv --json >timed.json 2>%s", terminal.pty.path);
    wait_for_rows("timed.csv", COMPLETE, 1);
    assert_true(wait_for_text(scratch_path("timed.json"), "\"complete\": true"));
    tcflow(terminal.fd, TCOON);
    assert_status(process_wait(run), 0);
    close_terminal(&terminal);
}

TEST(a_stopped_terminal_holds_up_neither_saving_nor_telemetry_nor_a_signal)
{
    static const char *const commands[] = {"run --duration 1h", "live"};
    struct stopped_terminal terminals[WL_COUNT(commands)];
    struct process runs[WL_COUNT(commands)];
    for (size_t i = 0; i < WL_COUNT(commands); i++) {
        terminals[i] = stop_a_terminal();
        runs[i] = process_start("TERM=xterm exec wirelag %s" QUICK
                                " -o %zu-held.csv --log-file %zu-held.log <>%s >&0 2>&0",
                                commands[i], i, i, terminals[i].pty.path);
    }
    for (size_t i = 0; i < WL_COUNT(commands); i++) {
        wait_for_rows(numbered(i, "held.csv"), ",typing,", 21); /* with a meta row and a warm-up */
        wait_for_rows(numbered(i, "held.log"), "typing", 2);
        kill(runs[i].pid, SIGTERM);
    }
    for (size_t i = 0; i < WL_COUNT(commands); i++) {
        assert_status(process_wait(runs[i]), 4); /* the summary could not be printed */
        struct termios modes;
        require(tcgetattr(terminals[i].fd, &modes) == 0);
        assert_true((modes.c_lflag & ICANON) != 0);
        assert_status(run_shell("wirelag report %zu-held.csv --check 'sent>=19'", i), 0);
        close_terminal(&terminals[i]);
    }
}

TEST(a_stopped_terminal_holds_up_no_output_file)
{
    static const char *const commands[] = {
        RUN " -n 2 --check lost==0",
        "wirelag sweep -w typing" QUICK " -n 2 -k fps=60,120 --check lost==0",
        "wirelag run --exec true --check lost==0", "wirelag report open.csv --check lost==0",
        "wirelag compare open.csv open.csv --fail-if-slower 1% --html held.html"};
    assert_status(run_shell("printf 'kind,rtt_us,name,value\\nmeta,,complete,no\\nsample,5,,\\n' "
                            ">open.csv"),
                  0);
    const struct stopped_terminal terminal = stop_a_terminal();
    struct process runs[WL_COUNT(commands)];
    for (size_t i = 0; i < WL_COUNT(commands); i++)
        runs[i] = process_start("exec %s --junit %zu-held.xml >%s 2>&1", commands[i], i,
                                terminal.pty.path);
    for (size_t i = 0; i < WL_COUNT(commands); i++) {
        assert_true(wait_for_text(scratch_path(numbered(i, "held.xml")), "</testsuites>"));
        kill(runs[i].pid, SIGTERM);
    }
    for (size_t i = 0; i < WL_COUNT(commands); i++) {
        struct result result = process_wait(runs[i]);
        assert_int_not_equal(result.status, 128 + SIGKILL);
        result_free(&result);
    }
    close_terminal(&terminal);
    assert_true(wait_for_text(scratch_path("held.html"), "</html>"));
}

TEST(a_signal_fails_the_checks_of_every_kind_of_run)
{
    static const char *const commands[] = {"run --duration 12h", "run --find-limit --budget 10s",
                                           "run --duration 12h -n 9000",
                                           "sweep -w typing -k fps=30,60 -n 9000"};
    struct process runs[WL_COUNT(commands)];
    for (size_t i = 0; i < WL_COUNT(commands); i++)
        runs[i] = process_start("exec wirelag %s" QUICK " -o %zu-cut.csv --check 'sent>0'",
                                commands[i], i);
    for (size_t i = 0; i < WL_COUNT(commands); i++) {
        wait_for_rows(numbered(i, "cut.csv"), ",typing,", 4);
        kill(runs[i].pid, SIGTERM);
    }
    for (size_t i = 0; i < WL_COUNT(commands); i++) {
        struct result result = process_wait(runs[i]);
        assert_contains(result.err, "the checks failed: a signal ended the run");
        assert_contains(result.out, "The session is incomplete");
        assert_status(result, 1);
        assert_int_equal(count_rows(numbered(i, "cut.csv"), COMPLETE), 0);
    }
}

TEST(a_report_tells_a_killed_run_from_a_finished_one)
{
    const struct process run = process_start("exec " RUN " -n 9000 -o killed.csv");
    wait_for_rows("killed.csv", ",typing,", 3);
    assert_status(process_finish(&run, SIGKILL), 128 + SIGKILL);
    struct result result = run_shell("wirelag report killed.csv --json");
    assert_contains(result.out, "\"complete\": false");
    assert_contains(result.err, "killed.csv is incomplete");
    assert_status(result, 0);

    result = run_shell(RUN " -n 2 -o whole.csv >/dev/null 2>&1 && wirelag report whole.csv --json");
    assert_contains(result.out, "\"complete\": true");
    assert_string_equal(result.err, "");
    assert_status(result, 0);
    result = run_shell("wirelag report --json '" WIRELAG_SOURCE_DIR
                       "/tests/session/fixtures/version-1.csv'");
    assert_null(strstr(result.out, "\"complete\""));
    assert_status(result, 0);
}

TEST(an_emptied_file_fails_the_run_and_gets_no_hole)
{
    const struct process run = process_start("exec " RUN " --duration 1h -o emptied.csv");
    wait_for_rows("emptied.csv", ",typing,", 3);
    require(truncate(scratch_path("emptied.csv"), 0) == 0);
    const bool told = wait_for_text(run.err_path, "emptied.csv has been emptied");
    assert_status(process_finish(&run, SIGTERM), 4);
    assert_true(told);
    size_t len = 0;
    char *text = read_file(scratch_path("emptied.csv"), &len);
    assert_int_equal(strlen(text), len);
    free(text);
}

TEST(two_outputs_may_not_be_one_file)
{
    static const struct {
        const char *options;
        int status;
        const char *cause;
    } cases[] = {
        {"-o one.csv --log-file ./one.csv", 2, "--output and --log-file name the same file"},
        {"-o one.csv --log-file alias.csv", 2, "the same file"},
        {"--like old.csv --log-file old.csv", 2, "--like and --log-file"},
        {"-o out.txt --force >out.txt", 4, "standard output"},
    };
    assert_status(run_shell("ln -s one.csv alias.csv && printf 'rtt_us\\n5\\n' >old.csv"), 0);
    for (size_t i = 0; i < WL_COUNT(cases); i++)
        assert_refusal(
            run_shell("wirelag run --exec 'touch touched; cat' -p raw %s", cases[i].options),
            cases[i].status, cases[i].cause);
    assert_refusal(run_shell("wirelag report old.csv --svg p.svg --force >p.svg"), 4, "redirected");
    assert_null(read_file(scratch_path("touched"), NULL));
    assert_null(read_file(scratch_path("one.csv"), NULL));
}

TEST(a_picture_is_replaced_whole_or_not_at_all)
{
    assert_status(run_shell("mkdir art && cd art && printf 'rtt_us\\n5\\n' >s.csv && echo old "
                            ">real.svg && chmod 640 real.svg && ln -s real.svg p.svg"),
                  0);
    assert_refusal(run_shell("cd art && ulimit -f 1 && wirelag report s.csv --svg p.svg --force"),
                   4, "File too large");
    assert_refusal(run_shell("cd art && ulimit -f 1 && wirelag report s.csv --svg new.svg"), 4,
                   "File too large");
    struct result result =
        run_shell("cd art && cat p.svg && wirelag report s.csv --svg p.svg --force >/dev/null && "
                  "head -c 4 real.svg && stat -c %%a real.svg && ls -AF");
    assert_string_equal(result.out, "old\n<svg640\np.svg@\nreal.svg\ns.csv\n");
    assert_status(result, 0);
}

TEST(a_label_is_never_taken_for_a_setting)
{
    assert_status(run_shell(RUN " -n 3 --label rate=200 -o rate.csv && wirelag run --sim --like "
                                "rate.csv -o rate-again.csv"),
                  0);
    assert_int_equal(count_rows("rate-again.csv", ",rate=200,typing,"), 4);
    assert_int_equal(count_rows("rate-again.csv", ",due,"), 0);
    assert_status(
        run_shell(
            RUN
            " -n 3 --label fps=60 -o fps.csv && wirelag run --sim --like fps.csv -o fps-again.csv"),
        0);
    assert_int_equal(count_rows("fps-again.csv", ",knob,fps=60"), 0);
    assert_int_equal(count_rows("fps-again.csv", "does not record setting fps=60"), 1);
}

/* Three searches down to two keys a second take long, so they go on behind the other tests. */
static struct process searches;

static int start_searches(void **state)
{
    (void)state;
    searches = process_start(RUN " --find-limit -n 2 --budget 1us -o search.csv && grep -v "
                                 "segment_rate search.csv >v010.csv && "
                                 "wirelag run --sim --like v010.csv -o second.csv && wirelag run "
                                 "--sim --like second.csv -o third.csv");
    return 0;
}

TEST(a_search_is_repeated_at_its_own_rates)
{
    assert_status(process_wait(searches), 0);
    assert_int_equal(count_rows("third.csv", ",segment_rate,4,"), 1);
    assert_int_equal(count_rows("third.csv", ",due,"), 8);
}

TEST(no_command_is_given_the_password)
{
    static const char profile[] = "[profile]\nextends = sim\n[knob.build]\nvalues = a\nrun = echo "
                                  "\"[$WIRELAG_MQTT_PASSWORD]$WIRELAG_VALUE\"\n";
    write_file(scratch_path("leak.ini"), profile, strlen(profile));
    assert_status(run_shell("export WIRELAG_MQTT_PASSWORD=swordfish; wirelag sweep -w typing" QUICK
                            " -p leak.ini -k build -n 1 -o leak.csv && "
                            "wirelag run --exec 'env >inherited; cat' -p raw -n 1 --watch 0"),
                  0);
    assert_int_equal(count_rows("leak.csv", ",knob,[]a"), 1);
    assert_true(count_rows("inherited", "TERM=xterm") > 0);
    assert_int_equal(count_rows("inherited", "swordfish"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_saves_and_ends_on_time_while_its_terminal_is_stopped),
        cmocka_unit_test(a_stopped_terminal_holds_up_neither_saving_nor_telemetry_nor_a_signal),
        cmocka_unit_test(a_stopped_terminal_holds_up_no_output_file),
        cmocka_unit_test(a_signal_fails_the_checks_of_every_kind_of_run),
        cmocka_unit_test(a_report_tells_a_killed_run_from_a_finished_one),
        cmocka_unit_test(an_emptied_file_fails_the_run_and_gets_no_hole),
        cmocka_unit_test(two_outputs_may_not_be_one_file),
        cmocka_unit_test(a_picture_is_replaced_whole_or_not_at_all),
        cmocka_unit_test(a_label_is_never_taken_for_a_setting),
        cmocka_unit_test(a_search_is_repeated_at_its_own_rates),
        cmocka_unit_test(no_command_is_given_the_password),
    };
    return cmocka_run_group_tests(tests, start_searches, NULL);
}
