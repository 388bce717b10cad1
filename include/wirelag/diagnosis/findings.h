/* What to fix first. Every report and the console take their diagnosis from here, and
 * docs/causes.md gives the rules. A group's findings are kept until it changes, and cost about a
 * millisecond otherwise. Only for the main thread. */
#pragma once

#include "wirelag/stats/summary.h"

#define WL_FINDING_CAUSES(X)      \
    X(OVERFLOW, "overflow")       \
    X(LOSS, "loss")               \
    X(STALL, "stall")             \
    X(BACKLOG, "backlog")         \
    X(BYTES, "bytes")             \
    X(LINE_RATE, "line-rate")     \
    X(FRAME_WAIT, "frame-wait")   \
    X(DELAY, "delay")             \
    X(GROWTH, "growth")           \
    X(LINE_LENGTH, "line-length") \
    X(WAKE_UP, "wake-up")         \
    X(FLICKER, "flicker")         \
    X(BACKGROUND, "background")   \
    X(UNEXPLAINED, "unexplained")

#define WL_FINDING_CONSTANT(id, name) WL_FINDING_##id,
enum wl_finding_cause { WL_FINDING_CAUSES(WL_FINDING_CONSTANT) WL_FINDING_CAUSE_COUNT };

const char *wl_finding_cause_name(enum wl_finding_cause cause);

enum { WL_HEADLINE_COLUMNS = 60, WL_FINDINGS_MAX = 32 };

/* The headline and the text are printable UTF-8. The label is as it came. */
struct wl_finding {
    enum wl_finding_cause cause;
    const struct wl_group *group; /* this and the label last as the model's pointers do */
    const char *label;
    enum wl_workload workload;
    double cost_ns;  /* what a key that suffers from it would gain; 0 for lost input */
    double total_ns; /* what all keys together would gain */
    uint64_t count;  /* of stalls or lost keys; otherwise 0 */
    char headline[WL_HEADLINE_COLUMNS + 1]; /* with no full stop */
    struct wl_phrase text; /* what was seen, what it costs and what to try; it stands alone */
};

/* Worst first: lost input, then by `total_ns`. Past WL_FINDINGS_MAX the least are left out. */
struct wl_findings {
    size_t count;
    struct wl_finding items[WL_FINDINGS_MAX];
};

bool wl_finding_loses_input(const struct wl_finding *finding);

/* The worst with that cause, or NULL. */
const struct wl_finding *wl_findings_find(const struct wl_findings *findings,
                                          enum wl_finding_cause cause);

/* A NULL group has none, and so has WL_NO_SEGMENT. A segment lists each cause once, for the
 * workload that suffers most from it. A model lists those of all its segments. */
void wl_group_findings(const struct wl_group *group, struct wl_findings *findings);
void wl_segment_findings(const struct wl_model *model, size_t segment,
                         struct wl_findings *findings);
void wl_model_findings(const struct wl_model *model, struct wl_findings *findings);

/* What to say in place of an empty list: that the board is healthy, or that too few keys have been
 * timed to tell. It fits WL_HEADLINE_COLUMNS. */
struct wl_phrase wl_no_findings_phrase(const struct wl_model *model, size_t segment);
