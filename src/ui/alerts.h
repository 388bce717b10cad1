/* Everything that casts doubt on the figures, or needs the user's attention. */
#ifndef WIRELAG_UI_ALERTS_H
#define WIRELAG_UI_ALERTS_H

#include "view.h"

typedef void wl_alert_fn(void *context, enum wl_role role, const char *text);

/* Gives the alerts that hold now, the gravest first. */
void wl_each_alert(const struct wl_scene *scene, wl_alert_fn *take, void *context);

/* Both take their rows off the bottom of `area`. `pointer` stands at the sentence's right. */
void wl_draw_sentence(struct wl_area *area, enum wl_role role, const char *text, int most_rows,
                      const char *pointer);
bool wl_draw_alerts(const struct wl_scene *scene,
                    struct wl_area *area); /* false if there are none */

#endif
