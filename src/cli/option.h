/* Looks options up in the commands' tables, and checks values against them. */
#pragma once

#include "wirelag/base/phrase.h"
#include "wirelag/cli/cli.h"

/* What every command takes besides its own options. */
extern const struct wl_option_group wl_common_options;

/* A command's groups and its options by index, the common ones last; then NULL. */
const struct wl_option_group *wl_group_at(const struct wl_command *command, size_t index);
const struct wl_option *wl_option_at(const struct wl_command *command, size_t index);

/* NULL if the command has none of that name or letter. */
const struct wl_option *wl_option_named(const struct wl_command *command, const char *name);
const struct wl_option *wl_option_lettered(const struct wl_command *command, char letter);

/* Like wl_option_named, but a flag also answers to its opposite: "no-json" for "json", and
 * "jitter" for "no-jitter". */
const struct wl_option *wl_option_spelled(const struct wl_command *command, const char *name,
                                          bool *negated);

/* The name of the option that was most likely meant among those of `commands`, or NULL. */
const char *wl_option_nearest(const struct wl_command *const *commands, const char *name);

/* What stands for the value in help, such as "FILE". */
const char *wl_option_value_name(const struct wl_option *option);

/* A path, or a value such as NAME|FILE. */
bool wl_option_takes_file(const struct wl_option *option);

/* The names from a `choices` function, which may be NULL, with `separator` between them. */
struct wl_phrase wl_choices_join(const char *(*choices)(size_t index), const char *separator);

/* A checked value. Only the member for the option's type is set; a choice's index is a count. */
struct wl_option_value {
    bool flag;
    uint64_t count;
    double number;
    int64_t duration_ns;
};

/* Fails with WL_ERR_USAGE and a cause that does not name the option. */
enum wl_status wl_option_read(const struct wl_option *option, const char *text,
                              struct wl_option_value *value, struct wl_error *err);
