/* An explainer and its model, fed by hand with what the probe would tell it. */
#pragma once

#include "wirelag/diagnosis/inspect.h"
#include "wirelag/explain/explain.h"

#define DESK_BYTE_NS INT64_C(86806) /* at 115200 8N1 */

struct desk {
    struct wl_model *model;
    struct wl_explainer *explainer;
    uint64_t drawn;
    int64_t now_ns;
    uint64_t seq;
    size_t kept; /* responses */

    /* These apply to the keys that follow. */
    const char *segment;
    enum wl_workload workload;
    int64_t board_ns;    /* from a key's arrival to its response's start */
    const char *stages;  /* or NULL */
    const char *opening; /* or NULL; the start of the response, which comes this much earlier: */
    int64_t pause_ns;
};

/* On a blank screen of 80x24, unless `blank` is false: then nothing is known of it. */
struct desk *desk_new(bool blank);
void desk_free(struct desk *desk);

void desk_draw(struct desk *desk, const char *output); /* that no key asked for */

/* A key x, whose response comes in one read. */
struct wl_sample desk_key(struct desk *desk, const char *response);

/* A part of the last key's description, valid until the next. A run with a class is in brackets,
 * after its letter, as in "[n:x]". */
const char *desk_describe(const struct desk *desk, enum wl_key_part part, int width);
