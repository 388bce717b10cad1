/* Where `wirelag spark` gets profiler text from. Each call feeds a parser and finishes it. A signal
 * ends a wait as the end of the input would. */
#pragma once

#include "wirelag/cli.h"
#include "wirelag/spark.h"

/* A log or a saved session; "-" is standard input. Fails with WL_ERR_FILE. */
enum wl_status wl_spark_read_file(const char *path, struct wl_spark *spark, struct wl_error *err);

/* Listens to --port, across resets and replugging, until so many runs have finished or one has
 * failed. Never writes to it. Shows progress on stderr. Fails with WL_ERR_LINK if the port cannot
 * be opened or the runs do not come in time; the parser then holds what did come. */
enum wl_status wl_spark_listen(const struct wl_args *args, const char *name, size_t runs,
                               struct wl_spark *spark, struct wl_error *err);
