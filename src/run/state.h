/* The run's state, shared by the files that implement it. */
#ifndef WIRELAG_RUN_STATE_H
#define WIRELAG_RUN_STATE_H

#include "knob_command.h"
#include "settings.h"
#include "wirelag/run.h"

enum wl_turn_step { WL_TURN_NONE, WL_TURN_RELEASING, WL_TURN_RUNNING, WL_TURN_SETTING };

struct wl_turn {
    enum wl_turn_step step;
    const struct wl_knob *knob;
    char value[WL_KNOB_VALUE_SIZE];
    struct wl_probe_command order;
    bool go_on;
    bool failed;
    char why[400]; /* from the measuring thread */
    struct wl_knob_command command;
};

struct wl_run {
    struct wl_run_setup setup;
    struct wl_settings settings;
    struct wl_run_status status;
    struct wl_link *link;
    struct wl_line line; /* as it is now; the link's own belongs to the measuring thread */
    struct wl_measure *measure;
    struct wl_model *model;
    struct wl_recorder *recorder;
    struct wl_telemetry *telemetry;
    bool has_samples;
    bool stopped;

    struct wl_link *spark_link;
    struct wl_spark_splitter spark_lines;
    int64_t spark_retry_ns; /* 0 while that port is up */

    struct wl_probe_status gauges;
    uint32_t last_id;
    uint32_t block_id; /* of a block with a number of samples, until it is done */
    uint64_t reported_drops;

    struct wl_turn turn;
    char own_label[WL_LABEL_SIZE]; /* the user's, which the knobs' values are added to */
    char values[WL_PROFILE_MAX_KNOBS][WL_KNOB_VALUE_SIZE]; /* empty if not known */
    char first_values[WL_PROFILE_MAX_KNOBS][WL_KNOB_VALUE_SIZE];
    char to_retype[WL_PROFILE_MAX_KNOBS][WL_KNOB_VALUE_SIZE]; /* into new firmware; or empty */
};

/* run.c */
int64_t wl_run_elapsed_ns(const struct wl_run *run);
void wl_run_deliver(void *context, const struct wl_event *event); /* a sink; `context` is the run */
void wl_run_notice(struct wl_run *run, const char *text);
uint32_t wl_run_order(struct wl_run *run, struct wl_probe_command order); /* returns its id */
void wl_run_describe_target(struct wl_run *run);

/* run.c */
enum wl_status wl_run_spark_open(struct wl_run *run, struct wl_error *err);
void wl_run_spark_pump(struct wl_run *run);

/* run.c */
void wl_run_knobs_init(struct wl_run *run);
void wl_run_knobs_pump(struct wl_run *run);
void wl_run_knobs_after_reset(struct wl_run *run);
void wl_run_label(const struct wl_run *run, char label[WL_LABEL_SIZE]);

#endif
