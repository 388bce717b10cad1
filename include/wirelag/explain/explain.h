/* Stands between the probe and the model, off the measuring thread. It follows the board's screen,
 * gives each sample its byte classes and stages, and chooses the responses that a session keeps. */
#pragma once

#include "wirelag/model/model.h"

struct wl_explainer;

/* `sink` must feed `model`. NULL when out of memory. */
struct wl_explainer *wl_explainer_new(uint16_t columns, uint16_t rows, const struct wl_model *model,
                                      struct wl_sink sink);
void wl_explainer_free(struct wl_explainer *explainer);

/* Takes each of the probe's events, and passes on those that are not meant for it alone. */
void wl_explainer_add(struct wl_explainer *explainer, const struct wl_event *event);

/* Gives its last warnings, of stage strings that it could not use. */
void wl_explainer_tell_of_damage(struct wl_explainer *explainer);
