/* Fills the arguments that cli.h lets a command read: from the command line and the config file. */
#ifndef WIRELAG_CLI_ARGS_H
#define WIRELAG_CLI_ARGS_H

#include "wirelag/cli.h"

/* Where a value came from. A later source hides the earlier ones, even for a repeating option. */
enum wl_arg_source {
    WL_SOURCE_DEFAULT,
    WL_SOURCE_CONFIG,
    WL_SOURCE_CONFIG_SECTION,
    WL_SOURCE_SESSION,
    WL_SOURCE_COMMAND_LINE,
};

/* Checks the value and copies it; `negated` turns a flag's value round. Fails as wl_option_read. */
enum wl_status wl_args_add(struct wl_args *args, const struct wl_option *option, const char *text,
                           bool negated, enum wl_arg_source source, struct wl_error *err);
enum wl_status wl_args_add_operand(struct wl_args *args, const char *text, struct wl_error *err);

const struct wl_command *const *wl_args_commands(const struct wl_args *args);

#endif
