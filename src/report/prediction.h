/* What wl_report_what_if asked for. Both do nothing if it was not called. */
#ifndef WIRELAG_REPORT_PREDICTION_H
#define WIRELAG_REPORT_PREDICTION_H

#include "words.h"

void wl_each_prediction(FILE *out, const struct wl_model *model, const struct wl_group *group,
                        wl_sentence_fn *put);

/* Takes and gives `entry` as wl_json_with does. */
json_t *wl_json_with_prediction(json_t *entry, const struct wl_model *model,
                                const struct wl_group *group);

#endif
