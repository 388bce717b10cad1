/* Segments set against each other, within a session or across sessions. */
#pragma once

#include "wirelag/report/report.h"
#include "wirelag/report/results.h"
#include "wirelag/stats/verdict.h"

#define WL_BUILDS_MAX 1000
#define WL_HOST_DRIFT_NS 200e3 /* between runs; as large as the host's whole share of a figure */
#define WL_COMPARISON_WARNINGS_MAX 64

struct wl_source {
    const char *path;
    const struct wl_model *model;
};

struct wl_side {
    const char *path;
    const struct wl_group *group;
};

struct wl_pair {
    struct wl_side baseline;
    struct wl_side candidate; /* its group is NULL if that file lacks the baseline's */
};

/* It borrows from the sources. */
struct wl_comparison {
    const struct wl_source *sources; /* no two share the memory of their `path` */
    size_t source_count;
    bool against_previous;
    bool simulated; /* any of them */
    size_t pair_count;
    struct wl_pair *pairs;
    size_t warning_count;
    struct wl_error warnings[WL_COMPARISON_WARNINGS_MAX]; /* the last says so if there were more */
};

/* Only like workloads are paired. One source: each segment against the baseline, which is the first
 * unless `baseline_label` names one. Several: each later source against the first, label by label
 * where they share a label and none is named, and otherwise against the first source's baseline.
 * With `against_previous`, the source before each takes the place of the first.
 * Fails with WL_ERR_USAGE for an unknown label, or WL_ERR_FILE when out of memory. There may be no
 * pairs. Free the comparison even after a failure. */
enum wl_status wl_comparison_make(const struct wl_source *sources, size_t source_count,
                                  const char *baseline_label, bool against_previous,
                                  struct wl_comparison *comparison, struct wl_error *err);
void wl_comparison_free(struct wl_comparison *comparison);

/* One of the WL_VERDICTS. Both sides' slow keys are counted by the baseline's budget. */
struct wl_verdict wl_pair_verdict(const struct wl_pair *pair, size_t index);

/* "fps=30, typing", and "b.csv (fps=60) against a.csv (fps=30), typing"; not yet safe to show. */
struct wl_phrase wl_group_title(const struct wl_group *group);
struct wl_phrase wl_pair_title(const struct wl_comparison *comparison, const struct wl_pair *pair);

/* A row for each build; or with fewer than three, a table for each pair. Only Markdown has the
 * warnings. Fails with WL_ERR_FILE. */
enum wl_status wl_comparison_write(FILE *out, const struct wl_comparison *comparison, bool markdown,
                                   struct wl_error *err);
json_t *wl_comparison_json(const struct wl_comparison *comparison); /* NULL when out of memory */

/* One web page that needs no script, no network and no other file. Both fail with WL_ERR_FILE. */
enum wl_status wl_report_html(FILE *out, const struct wl_model *model,
                              const struct wl_results *results, struct wl_error *err);
enum wl_status wl_comparison_html(FILE *out, const struct wl_comparison *comparison,
                                  const struct wl_results *results, struct wl_error *err);
