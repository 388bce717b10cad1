/* The lines that the profiler prints, how to find them in text, and a run's results from them. */
#pragma once

#include <math.h>

#include "wirelag/spark/spark.h"

/* From LINE_SUMMARY to LINE_RX_TX_FORMULA they are in the order that the board prints them. */
enum line_kind {
    LINE_BANNER,
    LINE_DUAL_RADIO,
    LINE_DUAL_ADVICE,
    LINE_SCENARIO_1,
    LINE_SCENARIO_2,
    LINE_SCENARIO_3,
    LINE_PROGRESS,
    LINE_PAYLOAD,
    LINE_TX_TIME,
    LINE_RX_TIME,
    LINE_TX_STATISTICS,
    LINE_RX_STATISTICS,
    LINE_STAT_AVERAGE,
    LINE_STAT_MAX,
    LINE_STAT_MIN,
    LINE_STAT_RANGE,
    LINE_SUMMARY,
    LINE_CONSTANTS,
    LINE_TX_BASE, /* the six constants, as in enum wl_spark_constant */
    LINE_RX_BASE,
    LINE_RX_THRESHOLD,
    LINE_RX_TX_BASE,
    LINE_SPI_TIME,
    LINE_SPI_SPEED,
    LINE_FORMULAS,
    LINE_FORMULA_TITLE,
    LINE_TX_FORMULA,
    LINE_RX_FORMULA,
    LINE_RX_TX_FORMULA,
    LINE_ERROR,
    LINE_FORMULA_TAIL, /* the end of a formula, found without its start */
};

/* The board pads a time to seven characters, which is what gives a lost digit away. */
enum padding {
    PADDING_FULL,     /* seven or more characters of number, so there is none to see */
    PADDING_INTACT,   /* spaces make up the seven */
    PADDING_SQUEEZED, /* as after a paste from a web page, or after 140.062 lost a digit */
    PADDING_BROKEN,
};

struct line {
    enum line_kind kind;
    enum padding padding;
    double numbers[3]; /* in the order printed; NAN past the last */
};

static inline bool line_in_summary(enum line_kind kind)
{
    return kind >= LINE_SUMMARY && kind <= LINE_RX_TX_FORMULA;
}

/* Finds the next line from `*at`, wherever it starts and however it is spaced, and passes it. */
bool wl_spark_scan(const char *text, size_t len, size_t *at, struct line *line);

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

/* The first sets the rows and their counts; the second, which needs them, the constants. Both start
 * afresh as lines come, because a later line can show that an earlier one is not what it seemed. */
void wl_spark_resolve_rows(const struct transcript *transcript, struct wl_spark_run *run);
void wl_spark_resolve_constants(const struct transcript *transcript, struct wl_spark_run *run);

void wl_spark_note(struct wl_spark_run *run, const char *format, ...) WL_PRINTF(2, 3);
