/* The option groups that several commands share. */
#pragma once

#include "wirelag/cli.h"
#include "wirelag/measure.h"
#include "wirelag/spark.h"
#include "wirelag/telemetry.h"

extern const struct wl_option_group wl_target_options;
extern const struct wl_option_group wl_demo_target_options; /* without --port, --exec and --tcp */
extern const struct wl_option_group wl_line_options;
extern const struct wl_option_group wl_measure_options;
extern const struct wl_option_group wl_record_options;
extern const struct wl_option_group wl_priority_options; /* --realtime and --cpu alone */
extern const struct wl_option_group wl_telemetry_options;
extern const struct wl_option_group wl_spark_budget_options;

void wl_settings_read_priority(const struct wl_args *args, struct wl_probe_config *config);

/* Also reads --budget. Gives WL_OK and NULL when no sink was asked for. Fails with WL_ERR_USAGE or
 * WL_ERR_FILE, and then leaves no file behind. No option holds a password. */
enum wl_status wl_telemetry_from_args(const struct wl_args *args, struct wl_telemetry **telemetry,
                                      struct wl_error *err);

/* Fails with WL_ERR_USAGE if the options contradict each other. */
enum wl_status wl_spark_budget_from_args(const struct wl_args *args, struct wl_spark_budget *budget,
                                         struct wl_error *err);
