/* The phrases and the parts that reports are made of. Their models have been refined. */
#pragma once

#include "doc.h"
#include "wirelag/report/compare.h"
#include "wirelag/stats/kinds.h"

struct wl_phrase wl_traffic_phrase(const struct wl_summary *summary); /* "100 keys, 0 lost, ..." */
struct wl_phrase wl_bar_phrase(double columns, bool utf8); /* never empty unless that is 0 */

/* Pieces of a verdict: a side's value, a signed difference, the interval, the conclusion. */
struct wl_phrase wl_value_phrase(const struct wl_verdict *verdict, double value);
struct wl_phrase wl_change_phrase(const struct wl_verdict *verdict, double change);
struct wl_phrase wl_interval_phrase(const struct wl_verdict *verdict);
struct wl_phrase wl_call_phrase(const struct wl_verdict *verdict);

/* What a reader needs to judge the whole session's figures: what they are of, and what happened. */
void wl_put_caveats(struct wl_doc *doc, const struct wl_model *model);
void wl_put_incidents(struct wl_doc *doc, const struct wl_model *model);

/* Items on one group. The first has slow keys, statuses other than ok, counters, the split and the
 * frame rate, and then the other two. */
void wl_put_findings(struct wl_doc *doc, const struct wl_model *model,
                     const struct wl_group *group);
void wl_put_prediction(struct wl_doc *doc, const struct wl_model *model,
                       const struct wl_group *group);
void wl_put_causes(struct wl_doc *doc, const struct wl_model *model, const struct wl_group *group);

/* A table for each segment with several kinds of key; and a line on what letters leave out. */
void wl_put_kinds(struct wl_doc *doc, const struct wl_model *model);
void wl_put_untried(struct wl_doc *doc, const struct wl_model *model);

/* For each group of keys in phrases: what a typist would notice, and the kinds of key. */
void wl_put_phrases(struct wl_doc *doc, const struct wl_model *model);

/* Whether such a table stands for the group. */
bool wl_is_in_a_table(const struct wl_model *model, const struct wl_group *group);

/* A table of the kinds' bytes, then the causes of the kind with the largest saving. */
void wl_put_kind_causes(struct wl_doc *doc, const struct wl_model *model,
                        const struct wl_kinds *kinds);

/* The two halves of the evidence page. */
void wl_put_environment(struct wl_doc *doc, const struct wl_model *model);
void wl_put_evidence(struct wl_doc *doc, const struct wl_model *model);

/* What wl_comparison_write writes, and its row for each build. Both fail when out of memory. */
enum wl_status wl_put_comparison(struct wl_doc *doc, const struct wl_comparison *comparison,
                                 struct wl_error *err);
enum wl_status wl_put_trend(struct wl_doc *doc, const struct wl_comparison *comparison,
                            struct wl_error *err);

/* A stretch of estimates that are taken to be of one value. */
struct wl_level {
    size_t first; /* the caller's number for the first of them */
    size_t count;
    double mean;
    double variance; /* of that mean */
};

/* Give it up to WL_BUILDS_MAX levels of one estimate each. Joins neighbours until every step that
 * is left is over 5% and beyond chance, allowing for how many places there were to look. Returns
 * the number of levels that are left. */
size_t wl_join_levels(struct wl_level *levels, size_t count);

/* Pictures: each group; each key in the order of sending; both sides of the pairs whose candidate
 * is from that file. */
void wl_svg_histograms(FILE *out, const struct wl_model *model);
void wl_svg_timeline(FILE *out, const struct wl_model *model);
void wl_svg_pairs(FILE *out, const struct wl_comparison *comparison, const char *path);
