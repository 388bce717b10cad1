/* A model's figures, written out. Percentiles are exact. Those that return a status fail with
 * WL_ERR_FILE when out of memory or when `out` cannot be written; they flush it. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "wirelag/spark/spark.h"
#include "wirelag/stats/summary.h"

/* A meta row that says, in a phrase, that the model holds only part of its session. */
#define WL_META_SELECTION "selection"

/* A meta row that is "no" from the start of a run, and "yes" once it has ended as planned. */
#define WL_META_COMPLETE "complete"

/* A meta row: the commit of the checkout that the run was started in. */
#define WL_META_COMMIT "commit"

/* False also if the session does not say. */
bool wl_is_cut_off(const struct wl_model *model);

/* The meta rows of a search for the fastest typing: its result in words, whether it finished, and
 * the fastest rate that passed and the slowest that failed, where there are any. */
#define WL_META_LIMIT "limit"
#define WL_META_LIMIT_COMPLETE "limit_complete"
#define WL_META_LIMIT_PASSED "limit_passed_hz"
#define WL_META_LIMIT_FAILED "limit_failed_hz"

/* Makes the text, Markdown and JSON reports predict the times at other settings, such as
 * "fps=120,baud=921600". Fails with WL_ERR_USAGE if they are bad. */
enum wl_status wl_report_what_if(struct wl_model *model, const char *settings,
                                 struct wl_error *err);

/* The readable summary; in detail if the model is a selection of one group. Its histograms are
 * plain ASCII unless LC_CTYPE is UTF-8. */
enum wl_status wl_report_text(FILE *out, const struct wl_model *model, struct wl_error *err);

/* Each workload's segments, best first by median visible time (rtt where that is missing, and
 * settle where that is what differs), each with its verdict against the best. Segments with lost or
 * wrong keys come last. The session's caveats and warnings follow. Keys in phrases are ranked by
 * the p95 of visible, and the report ends with the setting to ship. */
enum wl_status wl_report_ranking(FILE *out, const struct wl_model *model, struct wl_error *err);

/* The readable summary, then the ranking of each workload that is in several segments. */
enum wl_status wl_report_closing(FILE *out, const struct wl_model *model, struct wl_error *err);

/* The summary JSON. NULL when out of memory. */
json_t *wl_report_json(const struct wl_model *model);

/* The summary JSON with a sweep's `ranking` and `ship`. NULL when out of memory. */
json_t *wl_report_ranking_json(const struct wl_model *model);

/* Writes `root` and a line break, and releases it. A NULL root is reported as out of memory. */
enum wl_status wl_report_write_json(FILE *out, json_t *root, struct wl_error *err);

/* A picture of the histograms. */
enum wl_status wl_report_svg(FILE *out, const struct wl_model *model, struct wl_error *err);

/* An evidence page. */
enum wl_status wl_report_markdown(FILE *out, const struct wl_model *model, struct wl_error *err);

/* What the console's inspector shows. Fails with WL_ERR_USAGE if no key has that number. */
enum wl_status wl_report_key(FILE *out, const struct wl_model *model, uint64_t seq,
                             struct wl_error *err);

/* Every key, response and stage as trace-event JSON. */
enum wl_status wl_report_perfetto(FILE *out, const struct wl_model *model, struct wl_error *err);

/* Output for scripts, in the manner of isochron's report: a formatted row for each key, and a line
 * for each metric. Times are nanoseconds. */
#define WL_ROW_CODES_MAX 256

struct wl_row_format {
    const char *format;    /* text, C escapes, %% and the codes %d %u %x %T */
    const char *variables; /* a letter for each code */
    bool all;              /* also keys that have times but are not in the figures */
};

/* Fails with WL_ERR_USAGE. */
enum wl_status wl_row_format_check(const struct wl_row_format *format, struct wl_error *err);

/* Takes a format that passed that check. Keys that get no row are counted on `notes`. Fails with
 * WL_ERR_FILE if `out` cannot be written, or if the session lacks a setting that is asked for. */
enum wl_status wl_report_rows(FILE *out, FILE *notes, const struct wl_model *model,
                              const struct wl_row_format *format, struct wl_error *err);

enum wl_status wl_report_metrics(FILE *out, const struct wl_model *model, struct wl_error *err);

/* Profiler results, as a table, JSON or CSV. The caller checks `out` for errors. */
struct wl_spark_entry {
    const struct wl_spark_run *run;
    const char *source; /* a file or a port; printable */
    uint64_t number;    /* within its source, from 1 */
};

struct wl_spark_report {
    const struct wl_spark_entry *entries;
    size_t count;
    const struct wl_spark_entry *before; /* two to compare, or both NULL */
    const struct wl_spark_entry *after;
    struct wl_spark_budget budget;
};

void wl_spark_write_table(FILE *out, const struct wl_spark_report *report);

/* One line a time; or, where there are two runs to compare, one line a pair of times. */
void wl_spark_write_csv(FILE *out, const struct wl_spark_report *report);

/* NULL when out of memory. */
json_t *wl_spark_json(const struct wl_spark_report *report);
