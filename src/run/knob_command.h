/* Commands on the host: a knob's, such as a rebuild and flash, which is not waited for; and git. */
#pragma once

#include <sys/types.h>

#include "wirelag/base/phrase.h"
#include "wirelag/spark/spark.h"

struct wl_knob_command {
    pid_t pid; /* 0 when none is running */
    int output_fd;
    struct wl_spark_splitter lines;
    char last_line[200];
    wl_spark_line_fn *show_line;
    void *context;
};

/* The value reaches it only as $WIRELAG_VALUE. Set `show_line` first. Fails with WL_ERR_LINK. */
enum wl_status wl_knob_command_start(struct wl_knob_command *command, const char *script,
                                     const char *value, struct wl_error *err);

/* Passes its output on. True once it has ended, with `status` saying how. */
bool wl_knob_command_poll(struct wl_knob_command *command, enum wl_status *status,
                          struct wl_error *err);

/* Interrupts it, and kills it two seconds later. */
void wl_knob_command_end(struct wl_knob_command *command);

/* The commit of the git checkout that the current folder is in, such as "3f2a1c9" or
 * "3f2a1c9-dirty". Empty outside one, without git, or if git takes over three seconds. */
struct wl_phrase wl_checkout_commit(void);
