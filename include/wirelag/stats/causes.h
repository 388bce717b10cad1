/* Why keys took as long as they did: what their bytes were spent on, and the stages that the
 * firmware reported. docs/causes.md gives the methods. Only for the main thread. */
#pragma once

#include "wirelag/model/responses.h"
#include "wirelag/stats/summary.h"

/* Bytes are means over the responses that were classified. */
struct wl_causes {
    uint64_t classified;
    double total_bytes;
    double bytes[WL_USE_NONE];
    double early_bytes;  /* that came before the key showed */
    enum wl_use wasted;  /* the class with the largest saving, or WL_USE_NONE if that is slight */
    double spare_bytes;  /* that saving */
    bool saves_more;     /* it leaves out movement and style that are large beside it */
    uint64_t referenced; /* responses, of which this is the median reference: */
    double reference_bytes;
    double byte_ns; /* 0 unless a line is known to have paced them */
    size_t stage_count;
    unsigned stage_ids[WL_STAGE_NAMES];     /* in the firmware's order */
    struct wl_stats stages[WL_STAGE_NAMES]; /* by id; only the counts, median and p95 */
    struct wl_stats unexplained;            /* settle less the wire and the stages */
};

/* The first goes over all the group's samples. */
struct wl_causes wl_group_causes(const struct wl_group *group);
struct wl_causes wl_key_causes(const struct wl_model *model, size_t index);

/* The index of the kept key that is nearest to the median, or SIZE_MAX. */
size_t wl_model_typical_key(const struct wl_model *model, const struct wl_group *group);
