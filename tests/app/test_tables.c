/* Holds every command's table to the rules that the parser and the help rely on. */
#include <glob.h>
#include <stdio.h>
#include <wordexp.h>

#include "app/commands.h"
#include "cli/option.h"
#include "support/process.h"
#include "support/unit.h"

static void check_option(const struct wl_command *command, const struct wl_option *option)
{
    struct wl_option_value value;
    struct wl_error err = {""};
    const char *fault = NULL;
    if (wl_option_named(command, option->name) != option)
        fault = "is declared twice";
    else if (option->letter != '\0' && wl_option_lettered(command, option->letter) != option)
        fault = "shares its letter";
    else if (option->help == NULL)
        fault = "has no help";
    else if ((option->type == WL_OPTION_FLAG) != (option->value_name == NULL))
        fault = "needs a value name exactly if it is not a flag";
    else if (option->type == WL_OPTION_CHOICE && option->choices == NULL)
        fault = "has no choices";
    else if (option->fallback && wl_option_read(option, option->fallback, &value, &err) != WL_OK)
        fault = err.text;
    if (fault != NULL)
        fail_msg("%s --%s: %s", command->name, option->name, fault);
}

TEST(every_option_is_well_formed)
{
    for (size_t i = 0; wl_commands[i] != NULL; i++)
        for (size_t j = 0; wl_option_at(wl_commands[i], j) != NULL; j++)
            check_option(wl_commands[i], wl_option_at(wl_commands[i], j));
}

/* Where the first wirelag command in a line of shell ends: at a pipe, a redirection or a comment.
 */
static size_t command_len(const char *text)
{
    char quote = '\0';
    size_t len = 0;
    for (; text[len] != '\0' && (quote != '\0' || strchr("|&;<>()#", text[len]) == NULL); len++) {
        if (text[len] == quote)
            quote = '\0';
        else if (quote == '\0' && strchr("'\"", text[len]) != NULL)
            quote = text[len];
    }
    return len;
}

static void check_example(char *line)
{
    char *start = strstr(line, "wirelag ");
    require(start != NULL);
    start[command_len(start)] = '\0';
    wordexp_t words;
    require(wordexp(start, &words, WRDE_NOCMD) == 0);
    const struct wl_command *command = NULL;
    struct wl_error err;
    require(wl_command_find(wl_commands, words.we_wordv[1], &command, &err) == WL_OK);
    struct wl_args *args = wl_args_new(wl_commands, command);
    if (wl_args_parse(args, (const char *const *)words.we_wordv + 2, &err) != WL_OK)
        fail_msg("%s: %s", line, err.text);
    wl_args_free(args);
    wordfree(&words);
}

TEST(every_example_parses)
{
    for (size_t i = 0; wl_commands[i] != NULL; i++) {
        char *examples = strdup(wl_commands[i]->example);
        char *rest = NULL;
        for (char *line = strtok_r(examples, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
            check_example(line);
        free(examples);
    }
}

TEST(all_help_fits_in_80_columns)
{
    char *text = NULL;
    size_t len = 0;
    FILE *out = open_memstream(&text, &len);
    wl_write_overview(out, wl_commands);
    for (size_t i = 0; wl_commands[i] != NULL; i++)
        wl_write_command_help(out, wl_commands[i]);
    fclose(out);
    assert_null(strstr(text, "(null)"));
    size_t columns = 0;
    for (size_t i = 0; i < len; i++) {
        columns = text[i] == '\n' ? 0 : columns + (((uint8_t)text[i] & 0xc0) != 0x80);
        if (columns > 80)
            fail_msg("too wide: %.80s", text + i - 80);
    }
    free(text);
}

/* A mistyped name aborts when it is looked up, but that may be on a path that no test takes. */
TEST(every_name_that_the_source_looks_up_is_an_option)
{
    glob_t files;
    require(glob(WIRELAG_SOURCE_DIR "/src/*/*.c", 0, NULL, &files) == 0);
    size_t lookups = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char *text = read_file(files.gl_pathv[i], NULL);
        for (const char *at = text; (at = strstr(at, "wl_arg_")) != NULL; at++) {
            char name[64];
            if (sscanf(at, "%*[a-z_](%*[^,()], \"%63[^\"]", name) != 1)
                continue;
            const struct wl_command *const *owner = wl_commands;
            while (*owner != NULL && wl_option_named(*owner, name) == NULL)
                owner++;
            if (*owner == NULL)
                fail_msg("%s: no command has --%s", files.gl_pathv[i], name);
            lookups++;
        }
        free(text);
    }
    globfree(&files);
    assert_true(lookups > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_option_is_well_formed),
        cmocka_unit_test(every_example_parses),
        cmocka_unit_test(every_name_that_the_source_looks_up_is_an_option),
        cmocka_unit_test(all_help_fits_in_80_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
