/* Fills the arguments that cli.h lets a command read: from the command line and the config file. */
#ifndef WIRELAG_APP_CLI_ARGS_H
#define WIRELAG_APP_CLI_ARGS_H

#include "cli.h"

/* Where a value came from. A later source hides the earlier ones, even for a repeating option. */
enum wl_arg_source {
    WL_SOURCE_DEFAULT,
    WL_SOURCE_CONFIG,
    WL_SOURCE_CONFIG_SECTION,
    WL_SOURCE_SESSION,
    WL_SOURCE_COMMAND_LINE,
};

/* NULL when out of memory. */
struct wl_args *wl_args_new(const struct wl_command *command);

/* Checks the value and copies it; `negated` turns a flag's value round. Fails as wl_option_read. */
enum wl_status wl_args_add(struct wl_args *args, const struct wl_option *option, const char *text,
                           bool negated, enum wl_arg_source source, struct wl_error *err);
enum wl_status wl_args_add_operand(struct wl_args *args, const char *text, struct wl_error *err);

/* Reads the words after the command's name, up to a NULL. With --help among them, nothing else is
 * checked. Fails with WL_ERR_USAGE. */
enum wl_status wl_args_parse(struct wl_args *args, const char *const *words, struct wl_error *err);

/* Adds the defaults from the file that --config and --no-config leave. Fails with WL_ERR_FILE. */
enum wl_status wl_args_read_config(struct wl_args *args, struct wl_error *err);

#endif
