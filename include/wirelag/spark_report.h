/* Profiler results, written out as a table, JSON or CSV. The caller checks `out` for errors. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "wirelag/spark.h"

struct wl_spark_entry {
    const struct wl_spark_run *run;
    const char *source; /* a file or a port; printable */
    uint64_t number;    /* within its source, from 1 */
};

struct wl_spark_report {
    const struct wl_spark_entry *entries;
    size_t count;
    const struct wl_spark_entry *before; /* two to compare, or both NULL */
    const struct wl_spark_entry *after;
    struct wl_spark_budget budget;
};

void wl_spark_write_table(FILE *out, const struct wl_spark_report *report);

/* One line a time; or, where there are two runs to compare, one line a pair of times. */
void wl_spark_write_csv(FILE *out, const struct wl_spark_report *report);

/* NULL when out of memory. */
json_t *wl_spark_json(const struct wl_spark_report *report);
