/* The sentences that go with the figures, the same in every kind of report. */
#ifndef WIRELAG_REPORT_FINDINGS_H
#define WIRELAG_REPORT_FINDINGS_H

#include "words.h"

bool wl_is_over_network(const struct wl_model *model);

/* Calls back with each sentence that a reader needs to judge the whole session's figures: first
 * what they are of, then what happened. The text is not yet safe to show. */
typedef void wl_sentence_fn(FILE *out, const char *sentence);
void wl_each_caveat(FILE *out, const struct wl_model *model, wl_sentence_fn *put);
void wl_each_incident(FILE *out, const struct wl_model *model, wl_sentence_fn *put);

/* Likewise for one group: statuses other than ok, counters, the split and the frame rate. */
void wl_each_finding(FILE *out, const struct wl_model *model, const struct wl_summary *summary,
                     wl_sentence_fn *put);

#endif
