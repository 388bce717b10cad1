/* wirelag generate: the man page and the completion scripts, for the installation to put in place.
 */
#include "commands.h"
#include "wirelag/cli.h"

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

static enum wl_status run(struct wl_args *args, struct wl_error *err)
{
    uint64_t index = 0;
    const enum wl_status status =
        wl_choice_find(product_name, wl_arg_operand(args, 0), &index, err);
    if (status == WL_OK)
        products[index].write(stdout, wl_commands);
    return status;
}

const struct wl_command wl_cmd_generate = {
    .name = "generate",
    .operands = "man|bash|zsh",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "print the man page or a shell completion script",
    .description = "Prints the man page, or the completion script for bash or zsh. An installation "
                   "has them in place already; this is for a binary that was only copied.",
    .example = "source <(wirelag generate bash)\n"
               "wirelag generate man | man -l -",
    .run = run,
    .operand_choices = product_name,
};
