/* What a group's times would be at another frame-rate cap or baud rate. */
#pragma once

#include "wirelag/stats/summary.h"

/* 0 leaves a setting as it is. */
struct wl_what_if {
    double fps; /* INFINITY for no cap */
    uint32_t baud;
};

/* Reads such as "fps=120,baud=921600" or "cap=off". Fails with WL_ERR_USAGE. */
enum wl_status wl_what_if_parse(const char *text, struct wl_what_if *what_if, struct wl_error *err);

struct wl_prediction {
    const char *refusal;    /* why there is none, as a clause; or NULL */
    const char *assumption; /* what the session cannot show; likewise */
    struct {
        double median_ns; /* 0 if the group lacks the figure */
        double p95_ns;
    } figures[WL_FIGURE_COUNT];
};

/* It goes over at most 1,024 keys. A NULL group is an empty one. */
struct wl_prediction wl_group_predict(const struct wl_group *group, struct wl_what_if what_if);
