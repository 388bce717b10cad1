/* The files that a command writes beside its standard output: --svg, --html, --junit and so on. */
#ifndef WIRELAG_OUTPUTS_H
#define WIRELAG_OUTPUTS_H

#include "wirelag/cli.h"

/* Call it before any work. Refuses an output that is also an input or another output, that exists
 * without --force, or that cannot be made. Fails with WL_ERR_FILE. */
enum wl_status wl_outputs_validate(const struct wl_args *args, struct wl_error *err);

/* Whether the option names standard output, with "-". */
bool wl_output_is_printed(const struct wl_args *args, const char *option);

typedef enum wl_status wl_writer_fn(FILE *out, const void *subject, struct wl_error *err);

/* Writes to what the option names, if it was given. A file is replaced whole or not at all; a pipe
 * or a device is written to. */
enum wl_status wl_output_write(const struct wl_args *args, const char *option, wl_writer_fn *write,
                               const void *subject, struct wl_error *err);

#endif
