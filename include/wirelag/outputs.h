/* The files that a command writes beside its standard output: --svg, --html, --junit and so on. */
#pragma once

#include "wirelag/cli.h"
#include "wirelag/file.h"

/* Call it before any work. Refuses an output that is also an input or another output, that exists
 * without --force, or that cannot be made. Fails with WL_ERR_FILE. */
enum wl_status wl_outputs_validate(const struct wl_args *args, struct wl_error *err);

/* Whether the option names standard output, with "-". */
bool wl_output_is_printed(const struct wl_args *args, const char *option);

struct wl_output {
    FILE *file;
    const char *path;
    struct wl_replacement replacement; /* of a file; a pipe or a device is written to */
};

/* True if what the option names is now open. False if it was not given, if `status` is a failure
 * already, or if it has become one. */
bool wl_output_open(struct wl_output *output, const struct wl_args *args, const char *option,
                    enum wl_status *status, struct wl_error *err);

/* `status` and `err` say how the writing went. A file is replaced whole or not at all. */
enum wl_status wl_output_close(struct wl_output *output, enum wl_status status,
                               struct wl_error *err);
