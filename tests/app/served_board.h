/* `wirelag run` against `wirelag board`, for the tests of links. */
#pragma once

#include <jansson.h>

#include "support/process.h"

/* A busy machine must not be taken for the end of a response, or for a lost key. */
#define PATIENT_RUN "wirelag run --profile sim --warmup 1 --gap 10ms --quiet 100ms --timeout 20s"

/* In a session file, of a key that a busy machine delayed. */
#define HOST_DELAYED_ROW ",unknown,,,,0,host,"

struct served_board {
    struct process process;
    char pty[64];
};

struct served_board board_serve(const char *options);
void board_stop(const struct served_board *board);

/* The rows of a session file, in the scratch folder, that have `part` in them. */
size_t count_rows(const char *name, const char *part);

/* Fails the test if there are not that many within a minute. */
void wait_for_rows(const char *name, const char *part, size_t count);

/* Checks the status, frees the result and returns the JSON that was printed. */
json_t *take_summary(struct result result, int status);

/* Checks that no key was lost or wrong, and returns how many were ok. */
size_t count_ok_keys(const json_t *summary);

/* Checks a session file. Keys may be unknown only if it says that this machine stalled. */
void assert_every_key_ok(const char *name, size_t keys);

/* Checks for a failure with one line, after any evidence, that has `part` in it, and frees the
 * result. */
void assert_refusal(struct result result, int status, const char *part);
