/* The options of a timeslot budget, which spark, live, demo and replay share. */
#ifndef WIRELAG_APP_SPARK_OPTIONS_H
#define WIRELAG_APP_SPARK_OPTIONS_H

#include "cli.h"
#include "wirelag/spark.h"

/* --payload --tx-bytes --rx-bytes --mac-header --margin --slot --air-time */
extern const struct wl_option_group wl_spark_budget_options;

/* Fails with WL_ERR_USAGE if the options contradict each other. */
enum wl_status wl_spark_budget_from_args(const struct wl_args *args, struct wl_spark_budget *budget,
                                         struct wl_error *err);

#endif
