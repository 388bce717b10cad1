/* Byte classes and stages, where a report has several groups side by side. */
#ifndef WIRELAG_REPORT_CAUSES_H
#define WIRELAG_REPORT_CAUSES_H

#include "wirelag/compare.h"
#include "wirelag/kinds.h"
#include "words.h"

/* A table of the kinds' bytes, then the causes of the kind with the largest saving. */
void wl_put_kind_causes(FILE *out, const struct wl_model *model, const struct wl_kinds *kinds);

/* A sentence for each stage whose median is shown to have moved, and one for the rest. */
void wl_each_stage_change(FILE *out, const struct wl_pair *pair, wl_sentence_fn *put);

/* Adds "stages_us" if there are stages; it takes and gives `entry` as wl_json_with does. */
json_t *wl_json_with_stage_changes(json_t *entry, const struct wl_pair *pair,
                                   json_t *(*verdict_json)(const struct wl_verdict *));

#endif
