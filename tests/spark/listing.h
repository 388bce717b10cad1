/* Prints a profiler run byte for byte as a board does, from a table of times. */
#pragma once

#include "wirelag/spark/spark.h"

struct figures {
    size_t rows;
    unsigned payloads[WL_SPARK_ROWS];
    double times_us[WL_SPARK_SERIES_COUNT][WL_SPARK_ROWS];
    double constants[WL_SPARK_CONSTANT_COUNT];
    bool all_statistics;
    bool dual_radio;
};

/* The SR1120 run that SPARK Microsystems gives in its SDK manual. */
struct figures manual_figures(void);

/* A made-up board with its own SPI time; seven rows make it an SR1000. */
struct figures made_up_figures(size_t rows, double spi_us_per_byte);

struct listing {
    size_t len;
    char text[32768]; /* terminated */
};

/* Appends a run. */
void print_listing(struct listing *listing, const struct figures *figures);

/* Each changes the first place where `from` is; it must be there. The second removes everything
 * from the end of `from` up to the next `to`. */
void replace_text(struct listing *listing, const char *from, const char *to);
void lose_between(struct listing *listing, const char *from, const char *to);

/* A finished parser that has been fed the listing. */
struct wl_spark *parse_listing(const struct listing *listing);

/* Fails unless every time and constant that the run has is the true one. */
void assert_truthful(const struct wl_spark_run *run, const struct figures *figures);
