/* The command line. Each command and each option is declared once, in a table beside the code that
 * uses it; parsing, the config file, --help, the man page and completion derive from the tables. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "wirelag/base/error.h"
#include "wirelag/base/file.h"

enum wl_option_type {
    WL_OPTION_FLAG,
    WL_OPTION_TEXT,
    WL_OPTION_PATH,     /* text that completes as a file name */
    WL_OPTION_CHOICE,   /* one of `choices` */
    WL_OPTION_COUNT,    /* a whole number from `min` to `max` */
    WL_OPTION_NUMBER,   /* a decimal number from `min` to `max` */
    WL_OPTION_DURATION, /* with a unit, from `min` to `max` nanoseconds */
};

struct wl_option {
    const char *name; /* without the dashes; NULL ends a table */
    char letter;      /* the short form, or 0 */
    enum wl_option_type type;
    const char *value_name; /* such as "FILE"; a PERCENT may end in % */
    const char *fallback;   /* the default, as the user would type it; NULL for none */
    const char *help;       /* one phrase, without the default */
    double min;
    double max;                           /* 0 for no limit */
    const char *(*choices)(size_t index); /* names, then NULL; for other types only completion */
    bool repeats;                         /* every use counts, not only the last */
    bool command_line_only;               /* a config file may not set it */
};

struct wl_option_group {
    const char *title;
    const struct wl_option *options;
};

struct wl_args;

struct wl_command {
    const char *name;
    const char *operands; /* for the usage line, such as "FILE [FILE...]"; may be NULL */
    size_t min_operands;
    size_t max_operands;
    const char *summary;                     /* one line */
    const char *description;                 /* a paragraph, unwrapped */
    const char *example;                     /* whole command lines, one a line */
    const struct wl_option_group *groups[8]; /* up to the first NULL */
    /* main prints `err` for any status but WL_OK, unless its text was left empty. */
    enum wl_status (*run)(struct wl_args *args, struct wl_error *err);
    const char *(*operand_choices)(size_t index); /* for completion; without it, file names */
};

/* Values were checked against their table before the command runs. Each comes from the command
 * line, or else the config file, or else the fallback. With none of those, or for an option that
 * only other commands have, the result is false, NULL, 0 or WL_NO_TIME. A name that no command has
 * aborts the program. */
bool wl_arg_flag(const struct wl_args *args, const char *name);
const char *wl_arg_text(const struct wl_args *args, const char *name);
uint64_t wl_arg_count(const struct wl_args *args, const char *name);
double wl_arg_number(const struct wl_args *args, const char *name);
int64_t wl_arg_duration_ns(const struct wl_args *args, const char *name);
size_t wl_arg_choice(const struct wl_args *args, const char *name); /* its index */

/* Whether the user set it at all, and whether on the command line itself. */
bool wl_arg_given(const struct wl_args *args, const char *name);
bool wl_arg_typed(const struct wl_args *args, const char *name);

/* The uses of a repeating option, and the operands, by index; then NULL. */
const char *wl_arg_nth(const struct wl_args *args, const char *name, size_t index);
const char *wl_arg_operand(const struct wl_args *args, size_t index);

const struct wl_command *wl_args_command(const struct wl_args *args);

/* Gives an option a value that ranks below the command line and above the config file, as a saved
 * session's settings do. Checks the value and copies it; a flag takes yes or no. Fails with
 * WL_ERR_USAGE. */
enum wl_status wl_args_set(struct wl_args *args, const char *name, const char *value,
                           struct wl_error *err);

/* Here and below, `commands` lists all of the program's, up to a NULL. Fails with WL_ERR_USAGE,
 * suggesting the nearest name. */
enum wl_status wl_command_find(const struct wl_command *const *commands, const char *name,
                               const struct wl_command **command, struct wl_error *err);

/* NULL when out of memory. */
struct wl_args *wl_args_new(const struct wl_command *const *commands,
                            const struct wl_command *command);
void wl_args_free(struct wl_args *args);

/* Reads the words after the command's name, up to a NULL. With --help among them, nothing else is
 * checked. Fails with WL_ERR_USAGE. */
enum wl_status wl_args_parse(struct wl_args *args, const char *const *words, struct wl_error *err);

/* Adds the defaults from the file that --config and --no-config leave. Fails with WL_ERR_FILE. */
enum wl_status wl_args_read_config(struct wl_args *args, struct wl_error *err);

/* The index of `text` among the names. Fails with WL_ERR_USAGE, suggesting the nearest. */
enum wl_status wl_choice_find(const char *(*choices)(size_t index), const char *text,
                              uint64_t *index, struct wl_error *err);

void wl_write_command_help(FILE *out, const struct wl_command *command);
void wl_write_overview(FILE *out, const struct wl_command *const *commands);
void wl_write_man_page(FILE *out, const struct wl_command *const *commands);
void wl_write_bash_completion(FILE *out, const struct wl_command *const *commands);
void wl_write_zsh_completion(FILE *out, const struct wl_command *const *commands);

/* A line on standard error, after "wirelag: ", with control characters made harmless. Neither this
 * nor progress waits while the output queue is open. */
void wl_say(const char *format, ...) WL_PRINTF(1, 2);

/* The first failure decides the exit status; later ones are still told. */
void wl_keep_first(enum wl_status *status, struct wl_error *err, enum wl_status later,
                   const struct wl_error *later_err);

/* Printable text on standard error. On a terminal it lasts until the next progress or message, and
 * "" takes it away; elsewhere it is a line. */
void wl_show_progress(const char *text);

/* Call it once nothing is left to save, before printing the result: lets queued output go first. */
void wl_prepare_to_print(void);

/* The files that a command writes beside its standard output: --svg, --html, --junit and so on. */

/* Call it before any work. Refuses an output that is also an input or another output, that exists
 * without --force, or that cannot be made. Fails with WL_ERR_USAGE or WL_ERR_FILE. */
enum wl_status wl_outputs_validate(const struct wl_args *args, struct wl_error *err);

/* Whether the option names standard output, with "-". */
bool wl_output_is_printed(const struct wl_args *args, const char *option);

/* Whether it exists and is no regular file. */
bool wl_is_special_file(const char *path);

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

/* Turns SIGINT, SIGTERM, SIGHUP and SIGQUIT into a request that the main loop ends cleanly. */

/* Installs the handlers, without SA_RESTART so that a wait ends, and ignores SIGPIPE. Under nohup,
 * SIGHUP stays ignored. */
void wl_signals_catch(void);

/* How many requests have arrived; signals within a tenth of a second are one. */
int wl_signals_count(void);

/* From now on, output that is still blocked two seconds after a request, past or future, ends the
 * program with WL_ERR_FILE. */
void wl_signals_end_blocked_output(void);
