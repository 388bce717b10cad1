/* Reads a command's words. getopt_long will not do: it keeps global state, and takes abbreviations,
 * which break a script when a new option makes them ambiguous. */
#include <stdio.h>
#include <string.h>

#include "args.h"
#include "option.h"
#include "wirelag/text.h"

struct parser {
    struct wl_args *args;
    const struct wl_command *command;
    const char *const *words; /* those not yet taken */
    struct wl_error *err;
};

static enum wl_status refuse_unknown(const struct parser *parser, const char *name)
{
    char owners[160] = "";
    const struct wl_command *other = NULL;
    for (size_t i = 0; (other = wl_args_commands(parser->args)[i]) != NULL; i++)
        if (wl_option_named(other, name) != NULL)
            wl_text_append(owners, sizeof owners, "%s%s", owners[0] ? ", " : "", other->name);
    const char *command = parser->command->name;
    if (owners[0] != '\0')
        return wl_fail(parser->err, WL_ERR_USAGE, "--%s is not an option of %s, only of %s", name,
                       command, owners);
    const char *nearest =
        wl_option_nearest((const struct wl_command *[]){parser->command, NULL}, name);
    if (nearest != NULL)
        return wl_fail(parser->err, WL_ERR_USAGE, "unknown option --%s; did you mean --%s?", name,
                       nearest);
    return wl_fail(parser->err, WL_ERR_USAGE, "unknown option --%s; 'wirelag help %s' lists them",
                   name, command);
}

/* `attached` is a value in the option's own word, or NULL. */
static enum wl_status take_option(struct parser *parser, const struct wl_option *option,
                                  const char *attached, bool negated)
{
    const char *text = attached;
    if (text == NULL && option->type == WL_OPTION_FLAG) {
        text = "yes";
    } else if (text == NULL) {
        text = *parser->words;
        /* Otherwise `--output --json` would make a file of that name. */
        if (text == NULL || (strncmp(text, "--", 2) == 0 && text[2] >= 'a' && text[2] <= 'z'))
            return wl_fail(parser->err, WL_ERR_USAGE, "--%s needs a value: --%s %s", option->name,
                           option->name, wl_option_value_name(option));
        parser->words++;
    }
    if (wl_args_add(parser->args, option, text, negated, WL_SOURCE_COMMAND_LINE, parser->err) !=
        WL_OK)
        return wl_fail(parser->err, WL_ERR_USAGE, "--%s: %s", option->name, parser->err->text);
    return WL_OK;
}

static enum wl_status take_long(struct parser *parser, const char *word)
{
    const size_t name_len = strcspn(word, "=");
    char name[64];
    wl_text_copy(name, name_len < sizeof name ? name_len + 1 : sizeof name, word);
    bool negated = false;
    const struct wl_option *option = wl_option_spelled(parser->command, name, &negated);
    if (option == NULL)
        return refuse_unknown(parser, name);
    return take_option(parser, option, word[name_len] == '=' ? word + name_len + 1 : NULL, negated);
}

static enum wl_status take_letters(struct parser *parser, const char *letters)
{
    /* Read as letters, `-output x` would quietly mean `-o utput x`. */
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(letters, "="), letters);
    if (strlen(name) > 2 && wl_option_named(parser->command, name) != NULL)
        return wl_fail(parser->err, WL_ERR_USAGE, "unknown option -%s; did you mean --%s?", name,
                       name);

    for (const char *at = letters; *at != '\0'; at++) {
        const struct wl_option *option = wl_option_lettered(parser->command, *at);
        if (option == NULL)
            return wl_fail(parser->err, WL_ERR_USAGE,
                           "unknown option -%c; 'wirelag help %s' lists them", *at,
                           parser->command->name);
        if (option->type != WL_OPTION_FLAG || at[1] == '=')
            return take_option(parser, option, at[1] == '\0' ? NULL : at + 1 + (at[1] == '='),
                               false);
        if (take_option(parser, option, NULL, false) != WL_OK)
            return WL_ERR_USAGE;
    }
    return WL_OK;
}

static enum wl_status check_operands(const struct parser *parser)
{
    const struct wl_command *command = parser->command;
    const char *extra = wl_arg_operand(parser->args, command->max_operands);
    if (extra != NULL && command->max_operands == 0) {
        const bool is_device =
            strncmp(extra, "/dev/", 5) == 0 && wl_option_named(command, "port") != NULL;
        return wl_fail(parser->err, WL_ERR_USAGE, "unexpected '%.200s': %s takes only options%s",
                       extra, command->name, is_device ? "; put --port before it" : "");
    }
    if (extra != NULL)
        return wl_fail(parser->err, WL_ERR_USAGE, "unexpected '%.200s': %s takes at most %zu (%s)",
                       extra, command->name, command->max_operands, command->operands);
    if (command->min_operands > 0 &&
        wl_arg_operand(parser->args, command->min_operands - 1) == NULL)
        return wl_fail(parser->err, WL_ERR_USAGE, "%s needs %s; see 'wirelag help %s'",
                       command->name, command->operands, command->name);
    return WL_OK;
}

enum wl_status wl_args_parse(struct wl_args *args, const char *const *words, struct wl_error *err)
{
    struct parser parser = {args, wl_args_command(args), words, err};
    for (size_t i = 0; words[i] != NULL && strcmp(words[i], "--") != 0; i++)
        if (strcmp(words[i], "--help") == 0)
            return take_long(&parser, "help");

    bool options_ended = false;
    enum wl_status status = WL_OK;
    while (*parser.words != NULL && status == WL_OK && !wl_arg_flag(args, "help")) {
        const char *word = *parser.words++;
        if (options_ended || word[0] != '-' || word[1] == '\0')
            status = wl_args_add_operand(args, word, err);
        else if (word[1] != '-')
            status = take_letters(&parser, word + 1);
        else if (word[2] != '\0')
            status = take_long(&parser, word + 2);
        else
            options_ended = true;
    }
    return status != WL_OK || wl_arg_flag(args, "help") ? status : check_operands(&parser);
}
