/* The list of commands, and the two that describe it: help and generate. */
#include "commands.h"

static const char *command_name(size_t index)
{
    return wl_commands[index] != NULL ? wl_commands[index]->name : NULL;
}

static enum wl_status run_help(struct wl_args *args, struct wl_error *err)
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
    .run = run_help,
    .operand_choices = command_name,
};

static const struct {
    const char *name;
    void (*write)(FILE *out, const struct wl_command *const *commands);
} products[] = {
    {"man", wl_write_man_page},
    {"bash", wl_write_bash_completion},
    {"zsh", wl_write_zsh_completion},
};

static const char *product_name(size_t index)
{
    return index < WL_COUNT(products) ? products[index].name : NULL;
}

static enum wl_status run_generate(struct wl_args *args, struct wl_error *err)
{
    uint64_t index = 0;
    const enum wl_status status =
        wl_choice_find(product_name, wl_arg_operand(args, 0), &index, err);
    if (status == WL_OK)
        products[index].write(stdout, wl_commands);
    return status;
}

static const struct wl_command generate = {
    .name = "generate",
    .operands = "man|bash|zsh",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "print the man page or a shell completion script",
    .description = "Prints the man page, or the completion script for bash or zsh. An installation "
                   "has them in place already; this is for a binary that was only copied.",
    .example = "source <(wirelag generate bash)\n"
               "wirelag generate man | man -l -",
    .run = run_generate,
    .operand_choices = product_name,
};

const struct wl_command *const wl_commands[] = {
    &wl_cmd_demo,      &wl_cmd_live,    &wl_cmd_run,   &wl_cmd_sweep, &wl_cmd_replay,
    &wl_cmd_report,    &wl_cmd_compare, &wl_cmd_spark, &wl_cmd_ports, &wl_cmd_board,
    &wl_cmd_calibrate, &wl_cmd_listen,  &wl_cmd_help,  &generate,     NULL,
};
