/* A list of measured values and its percentiles, for the benchmarks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct timings {
    double values[8192]; /* further ones are passed over */
    size_t count;
};

void sort_values(double *values, size_t count);

void timings_add(struct timings *timings, double value);

/* Interpolates linearly. NAN with no values. */
double timings_percentile(struct timings *timings, double percent);

/* Adds a column of a session's ok samples, through `wirelag report`, as `a` less `b` in
 * microseconds. */
void timings_load(struct timings *timings, const char *session, char a, char b);

void print_environment(void);

/* "holds" or "MISSED". */
const char *verdict(bool holds);
