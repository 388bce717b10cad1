/* The program's front door: help, mistakes, a failing standard output, and the config file. */
#include "support/process.h"
#include "support/unit.h"

/* A failure says one line on stderr and nothing else; a success says nothing there. */
static void expect(const char *command, int status, const char *part)
{
    struct result result = run_shell("XDG_CONFIG_HOME=$PWD; export XDG_CONFIG_HOME; %s", command);
    if (result.status != status)
        fail_msg("%s: exit %d\n%s", command, result.status, result.err);
    assert_contains(status == 0 ? result.out : result.err, part);
    assert_string_equal(status == 0 ? result.err : result.out, "");
    if (status != 0) {
        assert_memory_equal(result.err, "wirelag: ", 9);
        assert_string_equal(strchr(result.err, '\n'), "\n");
    }
    result_free(&result);
}

static void configure(const char *text)
{
    expect("mkdir -p wirelag; printf 'rtt_us\\n1000\\n2000\\n3000\\n' >s.csv", 0, "");
    write_file(scratch_path("wirelag/config.ini"), text, strlen(text));
}

TEST(gives_help_and_its_version)
{
    expect("wirelag", 0, "Usage: wirelag COMMAND");
    expect("wirelag --help", 0, "\n  sweep ");
    expect("wirelag --version", 0, "wirelag " WIRELAG_VERSION "\n");
    expect("wirelag help run", 0, "(default: 80ms)");
    expect("wirelag compare -h", 0, "Examples:\n  wirelag compare");
    expect("wirelag generate man", 0, ".SS wirelag run");
    expect("wirelag generate bash >c.bash && bash -n c.bash && cat c.bash", 0, "--workload");
}

TEST(suggests_what_was_meant)
{
    expect("wirelag reprot", 2, "unknown command 'reprot'; did you mean 'report'?");
    expect("wirelag help sweeep", 2, "did you mean 'sweep'?");
    expect("wirelag run --sim --smaples 5", 2, "did you mean --samples?");
    expect("wirelag run --sim --workload brust", 2, "did you mean 'burst'?");
    expect("wirelag run --sim --profile nanno", 2, "did you mean 'nano'?");
    expect("wirelag run --sim --svg a.svg", 2, "--svg is not an option of run, only of report");
    expect("wirelag run /dev/null", 2, "put --port before it");
    expect("wirelag --sim run", 2, "a command comes before '--sim'");
}

TEST(a_failed_write_is_an_error_but_a_closed_pipe_is_not)
{
    expect("wirelag --version >/dev/full", 4, "cannot write to standard output: No space left");
    expect("wirelag generate man >/dev/full", 4, "cannot write to standard output");
    expect("wirelag --version >&-", 4, "cannot write to standard output");
    /* Descriptor 4 is a pipe whose only reader has gone. */
    expect("mkfifo p; exec 3<>p 4>p 3<&-; trap '' PIPE; wirelag generate man >&4", 0, "");
}

TEST(the_command_line_beats_a_section_which_beats_the_rest)
{
    configure("[run]\nlabel = from section ; a comment\n"
              "[all]\nlabel = from all\nJSON = yes\n--samples = 1\nwarmup = 0\nprofile = raw\n");
    expect("wirelag run --exec cat 2>/dev/null", 0, "\"from section\"");
    expect("wirelag run --exec cat --label typed 2>/dev/null", 0, "\"typed\"");
    expect("wirelag report s.csv", 0, "\"segments\"");
    expect("! wirelag report s.csv --no-json | grep '\"segments\"'", 0, "");
    expect("! wirelag report s.csv --no-config | grep '\"segments\"'", 0, "");
    expect("echo 'markdown = on' >o.ini; wirelag report s.csv --config o.ini", 0, "\n| ");
    expect("wirelag report s.csv --config absent.ini", 4, "absent.ini: no such file");
}

TEST(a_default_for_measuring_does_not_filter_a_report)
{
    configure("workload = burst\n");
    expect("wirelag report s.csv --json | tr -d ' '", 0, "\"sent\":3");
}

TEST(a_path_in_the_config_file_may_start_at_home)
{
    configure("profile = ~/board.ini\n");
    expect("HOME=/no/such/home wirelag run --exec cat", 4, "/no/such/home/board.ini: no such file");
}

TEST(a_mistake_in_the_config_file_names_its_line)
{
    static const char *const cases[][2] = {
        {"\nsmaples = 5",
         "config.ini:2: no command has an option 'smaples'; did you mean 'samples'?"},
        {"[run]\ngap = 80", "config.ini:2: gap: '80' needs a unit"},
        {"[run]\nspeed = 2", "config.ini:2: run has no option 'speed'"},
        {"[reprot]\njson = yes",
         "config.ini:2: in the heading on line 1: unknown command 'reprot'"},
        {"json = perhaps", "config.ini:1: json: 'perhaps' is neither yes nor no"},
        {"port = /dev/null", "config.ini:1: --port can be given only on the command line"},
    };
    for (size_t i = 0; i < WL_COUNT(cases); i++) {
        configure(cases[i][0]);
        expect("wirelag report s.csv", 4, cases[i][1]);
    }
    expect("wirelag report --help", 0, "Usage: wirelag report");
    expect("wirelag help", 0, "Usage");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_help_and_its_version),
        cmocka_unit_test(suggests_what_was_meant),
        cmocka_unit_test(a_failed_write_is_an_error_but_a_closed_pipe_is_not),
        cmocka_unit_test(the_command_line_beats_a_section_which_beats_the_rest),
        cmocka_unit_test(a_default_for_measuring_does_not_filter_a_report),
        cmocka_unit_test(a_path_in_the_config_file_may_start_at_home),
        cmocka_unit_test(a_mistake_in_the_config_file_names_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
