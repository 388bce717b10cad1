/* Wording and writing that the kinds of report share. */
#ifndef WIRELAG_REPORT_WORDS_H
#define WIRELAG_REPORT_WORDS_H

#include "wirelag/phrase.h"
#include "wirelag/report.h"
#include "wirelag/verdict.h"

/* Foreign text made safe for a terminal, where it is ASCII unless the locale is UTF-8, and for
 * Markdown, where it is UTF-8. */
struct wl_phrase wl_for_terminal(const char *text);
void wl_put_markdown(FILE *out, const char *text);

void wl_put_padded(FILE *out, const char *text, int columns); /* of wl_for_terminal's text */

/* Foreign text, wrapped at 80 columns. Later lines are indented two more than the first. */
void wl_put_indented(FILE *out, int indent, const char *text);

void wl_put_note(FILE *out, const char *sentence); /* wrapped, after a blank line */

struct wl_phrase wl_group_title(const struct wl_group *group); /* "fps=30, typing" */
struct wl_phrase wl_time_phrase(double ns);                    /* "17.4 ms" */
struct wl_phrase wl_percent_phrase(double percent);            /* never "0%" unless it is 0 */
struct wl_phrase wl_traffic_phrase(const struct wl_summary *summary); /* "100 keys, 0 lost, ..." */

/* Pieces of a verdict: a side's value, a signed difference, the interval, the conclusion. */
struct wl_phrase wl_value_phrase(const struct wl_verdict *verdict, double value);
struct wl_phrase wl_change_phrase(const struct wl_verdict *verdict, double change);
struct wl_phrase wl_interval_phrase(const struct wl_verdict *verdict);
struct wl_phrase wl_call_phrase(const struct wl_verdict *verdict);

/* Flushes, and fails with WL_ERR_FILE if any write to `out` did, unless its reader had just seen
 * enough, as head does. */
enum wl_status wl_finish_output(FILE *out, struct wl_error *err);

bool wl_is_over_network(const struct wl_model *model);

/* Calls back with each sentence that a reader needs to judge the whole session's figures: first
 * what they are of, then what happened. The text is not yet safe to show. */
typedef void wl_sentence_fn(FILE *out, const char *sentence);
void wl_each_caveat(FILE *out, const struct wl_model *model, wl_sentence_fn *put);
void wl_each_incident(FILE *out, const struct wl_model *model, wl_sentence_fn *put);

/* Likewise for one group: slow keys, statuses other than ok, counters, the split and the frame
 * rate. */
void wl_each_finding(FILE *out, const struct wl_model *model, const struct wl_group *group,
                     wl_sentence_fn *put);
void wl_each_cause(FILE *out, const struct wl_model *model, const struct wl_group *group,
                   wl_sentence_fn *put);

/* A table for each segment with several kinds of key; and a line on what letters alone leave out.
 */
void wl_put_kinds(FILE *out, const struct wl_model *model);
void wl_put_untried(FILE *out, const struct wl_model *model);

/* Whether such a table stands for the group. */
bool wl_is_in_a_table(const struct wl_model *model, const struct wl_group *group);

#endif
