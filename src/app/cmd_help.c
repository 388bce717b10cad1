/* wirelag help: the overview, or one command's options. */
#include "commands.h"
#include "wirelag/cli.h"

static const char *command_name(size_t index)
{
    return wl_commands[index] != NULL ? wl_commands[index]->name : NULL;
}

static enum wl_status run(struct wl_args *args, struct wl_error *err)
{
    const char *name = wl_arg_operand(args, 0);
    const struct wl_command *command = NULL;
    if (name == NULL)
        wl_write_overview(stdout, wl_commands);
    else if (wl_command_find(wl_commands, name, &command, err) == WL_OK)
        wl_write_command_help(stdout, command);
    else
        return WL_ERR_USAGE;
    return WL_OK;
}

const struct wl_command wl_cmd_help = {
    .name = "help",
    .operands = "[COMMAND]",
    .max_operands = 1,
    .summary = "show a command's options, with examples",
    .description = "Lists the commands, or shows one command's options with their defaults.",
    .example = "wirelag help sweep",
    .run = run,
    .operand_choices = command_name,
};
