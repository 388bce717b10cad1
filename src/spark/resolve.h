/* Works out a run's results from all of its lines so far. It is done afresh as lines come,
 * because a later line can show that an earlier one is not what it seemed. */
#pragma once

#include <math.h>

#include "lines.h"

#define NO_SPARK_TIME ((struct wl_spark_time){.max_us = NAN, .average_us = NAN, .min_us = NAN})

#define RUN_LINES_MAX 320 /* an all-statistics run has about 200 */
#define OVERHEAD_BYTES 4  /* of command and header in the profiler's own frames */
#define SMALL_PAYLOAD_MAX 124

enum ending {
    ENDING_OPEN,  /* more lines may come */
    ENDING_CLEAN, /* a banner, an error or the end of the input */
    ENDING_JUMP,  /* lines of another run, whose start was lost */
};

struct transcript {
    enum ending ending;
    size_t count;
    struct line lines[RUN_LINES_MAX];
};

/* The row that a payload has with either radio, or -1. */
int wl_spark_row_of(double payload);

/* The first sets the rows and their counts; the second, which needs them, the constants. */
void wl_spark_resolve_rows(const struct transcript *transcript, struct wl_spark_run *run);
void wl_spark_resolve_constants(const struct transcript *transcript, struct wl_spark_run *run);

void wl_spark_note(struct wl_spark_run *run, const char *format, ...) WL_PRINTF(2, 3);
