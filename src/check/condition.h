/* One --check: its text, as a condition on a group's summary. */
#pragma once

#include "wirelag/stats/summary.h"

enum wl_check_subject {
    WL_CHECK_LATENCY,
    WL_CHECK_STATUS,
    WL_CHECK_SENT,
    WL_CHECK_RECEIVED,
    WL_CHECK_LEFT_OUT,
    WL_CHECK_OUTLIERS,
    WL_CHECK_SLOW,
    WL_CHECK_ORDER_ERRORS,
    WL_CHECK_PAYLOAD_ERRORS,
    WL_CHECK_BYTES,
    WL_CHECK_WIRE,
    WL_CHECK_COMPLETE, /* of the session; it has no relation and no limit */
};

struct wl_check {
    char name[32]; /* such as "rtt.p95" */
    enum wl_check_subject subject;
    enum wl_figure figure;
    enum wl_statistic statistic;
    enum wl_outcome outcome;
    bool allows_less;
    bool allows_equal;
    bool allows_more;
    bool in_percent;
    double limit; /* nanoseconds, a count or a percentage */
};

/* Fails with WL_ERR_USAGE. */
enum wl_status wl_check_parse(const char *text, struct wl_check *check, struct wl_error *err);

/* The figure, in the unit of the limit. False if there is no data for it. */
bool wl_check_figure(const struct wl_check *check, const struct wl_summary *summary, double *value);

bool wl_check_passes(const struct wl_check *check, double value);
