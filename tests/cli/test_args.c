/* The option parser and the ranking of sources, on a command made up for it. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/clock.h"
#include "wirelag/base/rng.h"
#include "wirelag/cli/cli.h"

static const char *shape_name(size_t index)
{
    static const char *const names[] = {"round", "square", NULL};
    return names[index];
}

static const struct wl_option options[] = {
    {.name = "mute", .letter = 'm'},
    {.name = "no-wobble"},
    {.name = "file", .letter = 'F', .type = WL_OPTION_PATH, .value_name = "FILE"},
    {.name = "tag", .type = WL_OPTION_TEXT, .repeats = true},
    {.name = "shape", .type = WL_OPTION_CHOICE, .choices = shape_name, .fallback = "square"},
    {.name = "laps", .type = WL_OPTION_COUNT, .min = 1, .max = 99, .fallback = "5"},
    {.name = "tilt", .type = WL_OPTION_NUMBER, .value_name = "PERCENT", .min = -5, .max = 50},
    {.name = "rest", .type = WL_OPTION_DURATION, .min = WL_MS, .max = WL_S},
    {0},
};
static const struct wl_option_group group = {"Options", options};
static const struct wl_command command = {
    .name = "toy", .operands = "A [B]", .min_operands = 1, .max_operands = 2, .groups = {&group}};

static const struct wl_option_group other_group = {
    "Other", (const struct wl_option[]){{.name = "borrowed"}, {0}}};
static const struct wl_command other = {.name = "other", .groups = {&other_group}};
static const struct wl_command *const commands[] = {&command, &other, NULL};

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static struct wl_args *parse(const char *const *words)
{
    struct wl_args *args = wl_args_new(commands, &command);
    struct wl_error err;
    require(args != NULL);
    if (wl_args_parse(args, words, &err) != WL_OK)
        fail_msg("%s", err.text);
    return args;
}

static void expect_refusal(const char *const *words, const char *message)
{
    struct wl_args *args = wl_args_new(commands, &command);
    struct wl_error err = {""};
    assert_int_equal(wl_args_parse(args, words, &err), WL_ERR_USAGE);
    assert_contains(err.text, message);
    wl_args_free(args);
}

TEST(takes_options_in_every_form_among_the_operands)
{
    struct wl_args *args =
        parse(WORDS("--laps=7", "-", "-mF", "a b", "--tilt", "-2.5%", "--rest", "80ms", "--shape",
                    "Round", "--tag=", "--tag=--x=1", "--", "--help"));
    assert_int_equal(wl_arg_count(args, "laps"), 7);
    assert_true(wl_arg_flag(args, "mute"));
    assert_string_equal(wl_arg_text(args, "file"), "a b");
    assert_true(wl_arg_number(args, "tilt") == -2.5);
    assert_int_equal(wl_arg_duration_ns(args, "rest"), 80 * WL_MS);
    assert_int_equal(wl_arg_choice(args, "shape"), 0);
    assert_string_equal(wl_arg_text(args, "shape"), "round");
    assert_string_equal(wl_arg_nth(args, "tag", 0), "");
    assert_string_equal(wl_arg_nth(args, "tag", 1), "--x=1");
    assert_null(wl_arg_nth(args, "tag", 2));
    assert_string_equal(wl_arg_operand(args, 0), "-");
    assert_string_equal(wl_arg_operand(args, 1), "--help");
    assert_false(wl_arg_flag(args, "help"));
    wl_args_free(args);

    args = parse(WORDS("a", "-Fone", "-mFtwo", "--no-mute", "--no-wobble", "--wobble"));
    assert_string_equal(wl_arg_text(args, "file"), "two");
    assert_false(wl_arg_flag(args, "mute"));
    assert_true(wl_arg_typed(args, "mute"));
    assert_false(wl_arg_flag(args, "no-wobble"));
    wl_args_free(args);
}

TEST(falls_back_to_the_default_and_then_to_nothing)
{
    struct wl_args *args = parse(WORDS("a"));
    assert_int_equal(wl_arg_count(args, "laps"), 5);
    assert_int_equal(wl_arg_choice(args, "shape"), 1);
    assert_false(wl_arg_given(args, "laps"));
    assert_null(wl_arg_text(args, "file"));
    assert_null(wl_arg_nth(args, "borrowed", 0));
    assert_int_equal(wl_arg_duration_ns(args, "rest"), WL_NO_TIME);
    wl_args_free(args);
}

TEST(a_session_ranks_between_the_config_file_and_the_command_line)
{
    struct wl_error err;
    const char config[] = "tag = config\n[toy]\nfile = config\n";
    write_file(scratch_path("config.ini"), config, strlen(config));
    struct wl_args *args =
        parse(WORDS("a", "--laps", "7", "--tag", "typed", "--config", scratch_path("config.ini")));
    assert_int_equal(wl_args_read_config(args, &err), WL_OK);
    assert_string_equal(wl_arg_text(args, "file"), "config");
    assert_int_equal(wl_args_set(args, "laps", "8", &err), WL_OK);
    assert_int_equal(wl_args_set(args, "file", "session", &err), WL_OK);
    assert_int_equal(wl_args_set(args, "rest", "2s", &err), WL_ERR_USAGE);
    assert_int_equal(wl_args_set(args, "absent", "1", &err), WL_ERR_USAGE);

    assert_int_equal(wl_arg_count(args, "laps"), 7);
    assert_string_equal(wl_arg_text(args, "file"), "session");
    assert_true(wl_arg_given(args, "file") && !wl_arg_typed(args, "file"));
    assert_string_equal(wl_arg_nth(args, "tag", 0), "typed");
    assert_null(wl_arg_nth(args, "tag", 1));
    wl_args_free(args);
}

TEST(looking_up_a_name_that_no_command_has_aborts)
{
    struct wl_args *args = parse(WORDS("a"));
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGABRT, SIG_DFL);
        _exit((int)wl_arg_count(args, "lpas"));
    }
    int how = 0;
    require(waitpid(child, &how, 0) == child);
    assert_true(WIFSIGNALED(how) && WTERMSIG(how) == SIGABRT);
    wl_args_free(args);
}

TEST(says_what_is_wrong)
{
    expect_refusal(WORDS("--lpas", "1"), "unknown option --lpas; did you mean --laps?");
    expect_refusal(WORDS("--sha=round"), "unknown option --sha; did you mean --shape?");
    expect_refusal(WORDS("--no-laps"), "unknown option --no-laps");
    expect_refusal(WORDS("-mute"), "did you mean --mute?");
    expect_refusal(WORDS("-mz"), "unknown option -z");
    expect_refusal(WORDS("--file"), "--file needs a value");
    expect_refusal(WORDS("--file", "--mute"), "--file needs a value");
    expect_refusal(WORDS("--file="), "--file: the name is empty");
    expect_refusal(WORDS("--mute=loud"), "--mute: 'loud' is neither yes nor no");
    expect_refusal(WORDS("--shape", "sqare"), "not one of round, square; did you mean 'square'?");
    expect_refusal(WORDS("--laps", "0"), "--laps: 0 is below the minimum of 1");
    expect_refusal(WORDS("--laps", "-1"), "-1 is negative");
    expect_refusal(WORDS("--laps", "1.5"), "not a whole number");
    expect_refusal(WORDS("--laps", "99999999999999999999"), "too large");
    expect_refusal(WORDS("--tilt", "nan"), "not a number");
    expect_refusal(WORDS("--rest", "80"), "needs a unit");
    expect_refusal(WORDS("--rest", "2s"), "2s is above the maximum of 1s");
    expect_refusal(WORDS("--mute"), "toy needs A [B]");
    expect_refusal(WORDS("a", "b", "c\033[2J"), "unexpected 'c?[2J'");
}

TEST(help_wins_over_mistakes)
{
    struct wl_args *args = parse(WORDS("--laps", "many", "--help"));
    assert_true(wl_arg_flag(args, "help"));
    wl_args_free(args);
}

TEST(random_words_are_refused_with_a_cause_or_are_in_range)
{
    static const char *const pool[] = {
        "--laps", "--laps=100", "-mF",   "-m",  "--",    "-",     "7",           "0",
        "",       "--=",        "--tag", "-F=", "--no-", "-\xff", "--no-mute=no"};
    struct wl_rng rng = {1};
    for (int round = 0; round < 2000; round++) {
        const char *words[5] = {NULL};
        for (int i = 0; i <= round % 4; i++)
            words[i] = pool[wl_rng_below(&rng, WL_COUNT(pool))];
        struct wl_args *args = wl_args_new(commands, &command);
        struct wl_error err = {""};
        if (wl_args_parse(args, words, &err) == WL_OK) {
            assert_in_range(wl_arg_count(args, "laps"), 1, 99);
            assert_non_null(wl_arg_operand(args, 0));
        } else {
            assert_true(err.text[0] != '\0');
        }
        wl_args_free(args);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_options_in_every_form_among_the_operands),
        cmocka_unit_test(falls_back_to_the_default_and_then_to_nothing),
        cmocka_unit_test(a_session_ranks_between_the_config_file_and_the_command_line),
        cmocka_unit_test(looking_up_a_name_that_no_command_has_aborts),
        cmocka_unit_test(says_what_is_wrong),
        cmocka_unit_test(help_wins_over_mistakes),
        cmocka_unit_test(random_words_are_refused_with_a_cause_or_are_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
