/* Sessions of successive builds: a row for each, and the builds at which things changed. */
#ifndef WIRELAG_TREND_H
#define WIRELAG_TREND_H

#include "wirelag/compare.h"

#define WL_BUILDS_MAX 1000

/* A meta row: the commit of the checkout that the run was started in. */
#define WL_META_COMMIT "commit"

/* The caller sets the first three. No two sources may share the memory of their `path`. */
struct wl_trend {
    const struct wl_source *sources; /* oldest first */
    size_t count;
    bool against_previous; /* or else against the first */
    struct wl_comparison comparison;
};

/* Fills the comparison, in the manner of wl_comparison_make. */
enum wl_status wl_trend_compare(struct wl_trend *trend, const char *baseline_label,
                                struct wl_error *err);

/* With fewer than three builds, the comparison's full tables. Only Markdown has the warnings. */
enum wl_status wl_trend_write(FILE *out, const struct wl_trend *trend, bool markdown,
                              struct wl_error *err);

#endif
