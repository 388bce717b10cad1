/* What a sample counts towards. The console, the summaries and telemetry all use these rules. */
#pragma once

#include "wirelag/model/event.h"

enum wl_figure { WL_FIGURE_RTT, WL_FIGURE_VISIBLE, WL_FIGURE_SETTLE, WL_FIGURE_COUNT };

/* Start it at zero. Warm-up keys count in `warmup` alone, and stretches of idle listening in `idle`
 * and the bytes alone. */
struct wl_counts {
    uint64_t sent;     /* the sum of `status` */
    uint64_t received; /* sent, and known to have arrived */
    uint64_t status[WL_OUTCOME_COUNT];
    uint64_t reasons[WL_OUTCOME_COUNT][WL_REASON_COUNT]; /* each row adds up to its `status` */
    uint64_t finished; /* `ok` or `merged` keys with a visible or a settle time */
    uint64_t outliers; /* keys in the latency figures with an rtt over the budget */
    uint64_t slow;     /* see struct wl_budget */
    uint64_t order_errors;
    uint64_t payload_errors;
    uint64_t host_delayed; /* of the unknown */
    uint64_t warmup;
    uint64_t idle;
    uint64_t bytes;
    double span_ns;
    double wire_busy_ns;       /* these two cover only samples with a baud rate and a span */
    double background_busy_ns; /* likewise, of those that also know their unasked bytes */
    double background_span_ns;
    double wire_span_ns;
};

const char *wl_figure_name(enum wl_figure figure); /* "rtt", "visible" or "settle" */

/* The series of values that percentiles are taken over. */
enum wl_series {
    WL_SERIES_RTT = WL_FIGURE_RTT,
    WL_SERIES_VISIBLE = WL_FIGURE_VISIBLE,
    WL_SERIES_SETTLE = WL_FIGURE_SETTLE,
    WL_SERIES_BYTES,
    WL_SERIES_COUNT,
};

/* WL_NO_TIME if the sample is not part of the series. */
static inline int64_t wl_series_value(const struct wl_sample *sample, enum wl_series series)
{
    const enum wl_outcome outcome = sample->outcome;
    if (sample->workload == WL_WORKLOAD_IDLE)
        return series == WL_SERIES_BYTES && outcome != WL_OUTCOME_WARMUP ? sample->bytes
                                                                         : WL_NO_TIME;
    const bool settled = outcome == WL_OUTCOME_OK || outcome == WL_OUTCOME_MERGED;
    const bool answered = settled || outcome == WL_OUTCOME_UNSETTLED;
    switch (series) {
    case WL_SERIES_RTT:
        return answered ? sample->rtt_ns : WL_NO_TIME;
    case WL_SERIES_VISIBLE:
        return answered ? sample->visible_ns : WL_NO_TIME;
    case WL_SERIES_SETTLE:
        return settled ? sample->settle_ns : WL_NO_TIME;
    default:
        return outcome == WL_OUTCOME_OK && sample->bytes > 0 ? sample->bytes : WL_NO_TIME;
    }
}

/* The sample's figure if its status lets it into the statistics, or else WL_NO_TIME. */
int64_t wl_sample_figure_ns(const struct wl_sample *sample, enum wl_figure figure);

/* The time that `bytes` take on the sample's line; 0 without a baud rate. */
double wl_sample_wire_ns(const struct wl_sample *sample, double bytes);

/* Whether its response came faster than its line could carry it, as over USB with no UART. */
bool wl_sample_beat_the_line(const struct wl_sample *sample);

/* Byte classes that do not add up are absent, or have been edited. */
bool wl_sample_is_classified(const struct wl_sample *sample);

/* Wrong, overlapped or unknown: not lost, and yet in no latency figure. */
bool wl_outcome_is_left_out(enum wl_outcome outcome);

/* Left out or unsettled: not lost, and yet missing from some figure. */
bool wl_outcome_is_doubtful(enum wl_outcome outcome);

/* Why a sample is in no latency figure, if it says. */
enum wl_reason wl_event_reason(const struct wl_event *event);

/* True, with the budget, if this is the meta row that sets it. A bad value gives WL_NO_TIME. */
bool wl_event_budget(const struct wl_event *event, int64_t *budget_ns);

/* Settle if the sample has it, or else visible, or else rtt. */
enum wl_figure wl_sample_last_figure(const struct wl_sample *sample);

/* A key is slow if its last figure is over the budget. */
struct wl_budget {
    int64_t ns;       /* with WL_NO_TIME there are no slow keys and no outliers */
    bool settle_only; /* as in formats 1 and 2: a key with no settle time is not judged */
};

bool wl_budget_is_exceeded(struct wl_budget budget, const struct wl_sample *sample);
bool wl_sample_is_slow(const struct wl_sample *sample, int64_t budget_ns); /* by any last figure */

void wl_counts_add(struct wl_counts *counts, const struct wl_sample *sample, enum wl_reason reason,
                   struct wl_budget budget);

uint64_t wl_counts_left_out(const struct wl_counts *counts);
uint64_t wl_counts_left_out_for(const struct wl_counts *counts, enum wl_reason reason);

/* Response bytes over what the line could carry. False without a baud rate. */
bool wl_counts_wire_percent(const struct wl_counts *counts, double *percent);

/* The same for unasked output. False too if the session does not record it. */
bool wl_counts_background_percent(const struct wl_counts *counts, double *percent);
