/* --spark-port: profiler lines from a second UART, which may go away and come back. */
#pragma once

#include "wirelag/cli/cli.h"
#include "wirelag/link/link.h"
#include "wirelag/spark/spark.h"

struct wl_spark_port {
    struct wl_link *link; /* NULL without the option; the caller closes it */
    struct wl_spark_splitter lines;
    int64_t retry_ns; /* 0 while it is up */
};

enum wl_status wl_spark_port_open(struct wl_spark_port *port, const struct wl_args *args,
                                  struct wl_error *err);

/* Passes on the lines that have come. Returns why, if the port has just gone away; or else NULL. */
const char *wl_spark_port_pump(struct wl_spark_port *port, wl_spark_line_fn *take, void *context);
