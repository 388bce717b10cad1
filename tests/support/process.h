/* Child processes and scratch files for tests and benchmarks. Any failure to set up aborts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "wirelag/base/error.h"

/* This program's scratch folder. It is made on first use and removed at exit. */
const char *scratch_dir(void);

/* A path in it, valid until sixteen more have been asked for. */
const char *scratch_path(const char *name);

void write_file(const char *path, const void *bytes, size_t len);

/* The contents with a terminator, to be freed; NULL if there is no such file. `len` may be NULL. */
char *read_file(const char *path, size_t *len);

/* Waits up to a minute for a file to contain the text. */
bool wait_for_text(const char *path, const char *text);

struct process {
    pid_t pid;
    char out_path[256];
    char err_path[256];
};

struct result {
    int status; /* the exit status, or 128 plus the signal */
    char *out;
    char *err;
};

/* Runs a shell command in the scratch folder, with no input and with the built wirelag first on
 * PATH. Begin it with "exec" where `pid` has to be the program's own. */
struct process process_start(const char *format, ...) WL_PRINTF(1, 2);

/* Sends the signal, unless it is 0, and waits. A process that lasts five more minutes is killed. */
struct result process_finish(const struct process *process, int signal_number);

#define run_shell(...) process_wait(process_start(__VA_ARGS__))
struct result process_wait(struct process process);

void result_free(struct result *result);
