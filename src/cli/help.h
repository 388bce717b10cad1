/* Everything that is written from the option tables: help, the man page and completion scripts. */
#ifndef WIRELAG_CLI_HELP_H
#define WIRELAG_CLI_HELP_H

#include <stdio.h>

#include "wirelag/cli.h"

#define WL_OPTION_HELP_SIZE 1024

/* What the overview and the man page both say about the program, a paragraph each. */
extern const char wl_about_program[];
extern const char wl_about_values[];

/* What each exit status means, from 0; then NULL. */
const char *wl_exit_status_meaning(size_t status);

/* An option's help phrase with its choices and its default. Returns `out`. */
const char *wl_option_help(const struct wl_option *option, char out[WL_OPTION_HELP_SIZE]);

#endif
