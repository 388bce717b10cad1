/* The phrases and the parts that reports are made of. Their models have been refined. */
#pragma once

#include "doc.h"
#include "wirelag/diagnosis/findings.h"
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
/* Leaves out the warning with that topic, if one is given. */
void wl_put_incidents(struct wl_doc *doc, const struct wl_model *model, const char *but_topic);

/* The group that speaks for a segment; NULL if it has none. */
const struct wl_group *wl_leading_group(const struct wl_model *model, size_t segment);

/* How many segments have a group, and the last of those. */
size_t wl_measured_segments(const struct wl_model *model, size_t *last);

/* How a segment feels, and then its findings; those after the first `in_full` as headlines. */
void wl_put_conclusion(struct wl_doc *doc, const struct wl_model *model, size_t segment,
                       size_t in_full);
void wl_put_segment_findings(struct wl_doc *doc, const struct wl_model *model, size_t segment,
                             size_t in_full);
void wl_put_segments(struct wl_doc *doc, const struct wl_model *model); /* a row for each */

/* Which of several segments is best, and its findings. Nothing if they share no workload. */
void wl_put_best_setting(struct wl_doc *doc, const struct wl_model *model);
void wl_put_page_conclusion(struct wl_doc *doc, const struct wl_model *model);

/* Items on one group. The notes are the keys that are in no figure, the split and the frame rate.
 * The details are those, the slow keys, the counters and the causes. */
void wl_put_notes(struct wl_doc *doc, const struct wl_group *group);
void wl_put_details(struct wl_doc *doc, const struct wl_group *group);
void wl_put_causes(struct wl_doc *doc, const struct wl_group *group);
void wl_put_bars(FILE *out, const struct wl_group *group); /* histograms, in plain text */

void wl_put_predictions(struct wl_doc *doc, const struct wl_model *model);

/* A row of medians for each of the groups, and then their notes. */
void wl_put_workloads(struct wl_doc *doc, const struct wl_kinds *rows);

/* A table for each segment with several kinds of key; and a line on what letters leave out. */
void wl_put_kinds(struct wl_doc *doc, const struct wl_model *model);
void wl_put_untried(struct wl_doc *doc, const struct wl_model *model);

/* Of keys that were typed in phrases: a sentence, and a table by kind of key. The last has both
 * for each such group. */
struct wl_phrase wl_phrases_headline(const struct wl_group *group);
void wl_put_key_kinds(struct wl_doc *doc, const struct wl_group *group);
void wl_put_phrases(struct wl_doc *doc, const struct wl_model *model);

/* Whether a table of kinds stands for the group. */
bool wl_is_in_a_table(const struct wl_model *model, const struct wl_group *group);

/* The two halves of the evidence page. */
void wl_put_environment(struct wl_doc *doc, const struct wl_model *model);
void wl_put_evidence(struct wl_doc *doc, const struct wl_model *model);

/* A sentence for each pair whose candidate is from that file. */
void wl_put_outlooks(struct wl_doc *doc, const struct wl_comparison *comparison, const char *path);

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

/* Pictures: the group that leads each segment; each group; each key in the order of sending; both
 * sides of the pairs whose candidate is from that file. */
void wl_svg_leaders(FILE *out, const struct wl_model *model);
void wl_svg_histograms(FILE *out, const struct wl_model *model);
void wl_svg_timeline(FILE *out, const struct wl_model *model);
void wl_svg_pairs(FILE *out, const struct wl_comparison *comparison, const char *path);
