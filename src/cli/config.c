/* Default options from the config file: for every command, and in a section for one of them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "args.h"
#include "option.h"
#include "wirelag/ini.h"
#include "wirelag/text.h"

/* A line of the file, with its key spelled as an option's name. */
struct line {
    const struct wl_ini_entry *entry;
    char name[WL_INI_MAX_NAME + 1];
    const struct wl_command *const *commands;
    struct wl_error *err;
};

/* With no `args`, only checks the value. */
static enum wl_status apply(struct wl_args *args, const struct wl_option *option, bool negated,
                            enum wl_arg_source source, const struct line *line)
{
    const char *text = line->entry->value;

    char expanded[WL_PATH_SIZE + WL_INI_MAX_LINE];
    if (wl_option_takes_file(option) && wl_path_expand(text, expanded, sizeof expanded))
        text = expanded;
    struct wl_option_value unused;
    if ((args != NULL ? wl_args_add(args, option, text, negated, source, line->err)
                      : wl_option_read(option, text, &unused, line->err)) != WL_OK)
        return wl_fail(line->err, WL_ERR_FILE, "%s: %s", line->name, line->err->text);
    return WL_OK;
}

/* `command` is NULL outside a command's section. */
static enum wl_status refuse(const struct wl_command *command, bool exists, const struct line *line)
{
    if (exists)
        return wl_fail(line->err, WL_ERR_FILE, "--%s can be given only on the command line",
                       line->name);
    const struct wl_command *const only[] = {command, NULL};
    const char *nearest = wl_option_nearest(command != NULL ? only : line->commands, line->name);
    wl_error_set(line->err, "%s has %s option '%s'", command != NULL ? command->name : "no command",
                 command != NULL ? "no" : "an", line->name);
    if (nearest != NULL)
        wl_error_set(line->err, "%s; did you mean '%s'?", line->err->text, nearest);
    return WL_ERR_FILE;
}

/* Two commands may use a name for different things. The first in the list decides, and the line
 * passes over those where the option is of another type or only for the command line. */
static enum wl_status take_for_all(struct wl_args *args, const struct line *line)
{
    bool negated = false;
    const struct wl_option *first = NULL;
    for (size_t i = 0; first == NULL && line->commands[i] != NULL; i++)
        first = wl_option_spelled(line->commands[i], line->name, &negated);
    if (first == NULL || first->command_line_only)
        return refuse(NULL, first != NULL, line);
    const struct wl_option *own = wl_option_spelled(wl_args_command(args), line->name, &negated);
    if (own == NULL || own->type != first->type || own->command_line_only)
        return WL_OK;
    return apply(args, own, negated, WL_SOURCE_CONFIG, line);
}

static enum wl_status take_for_one(struct wl_args *args, const struct line *line)
{
    const struct wl_command *command = NULL;
    if (wl_command_find(line->commands, line->entry->section, &command, line->err) != WL_OK)
        return wl_fail(line->err, WL_ERR_FILE, "in the heading on line %d: %s",
                       line->entry->section_line, line->err->text);
    bool negated = false;
    const struct wl_option *option = wl_option_spelled(command, line->name, &negated);
    if (option == NULL || option->command_line_only)
        return refuse(command, option != NULL, line);
    return apply(command == wl_args_command(args) ? args : NULL, option, negated,
                 WL_SOURCE_CONFIG_SECTION, line);
}

static enum wl_status take_entry(void *context, const struct wl_ini_entry *entry,
                                 struct wl_error *err)
{
    struct line line = {.entry = entry, .commands = wl_args_commands(context), .err = err};
    wl_text_copy(line.name, sizeof line.name, entry->key + strspn(entry->key, "-"));
    for (char *at = line.name; (at = strchr(at, '_')) != NULL;)
        *at = '-';
    const bool for_all = entry->section[0] == '\0' || strcmp(entry->section, "all") == 0;
    return for_all ? take_for_all(context, &line) : take_for_one(context, &line);
}

enum wl_status wl_args_read_config(struct wl_args *args, struct wl_error *err)
{
    if (wl_arg_flag(args, "no-config"))
        return WL_OK;
    if (wl_arg_given(args, "config"))
        return wl_ini_parse_file(wl_arg_text(args, "config"), take_entry, args, err);

    /* A folder that cannot be entered is another user's, as after su without a login. */
    char path[WL_PATH_SIZE];
    if (!wl_config_path("config.ini", path) || access(path, F_OK) != 0)
        return WL_OK;
    return wl_ini_parse_file(path, take_entry, args, err);
}
