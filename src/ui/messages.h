/* Everything that casts doubt on the figures, or needs the user's attention. */
#ifndef WIRELAG_UI_MESSAGES_H
#define WIRELAG_UI_MESSAGES_H

#include "view.h"

typedef void wl_alert_fn(void *context, enum wl_role role, const char *text);

/* Gives the alerts that hold now, the gravest first. */
void wl_each_alert(const struct wl_scene *scene, wl_alert_fn *take, void *context);

/* One line on the last sample that a replay played. */
void wl_write_chosen_sample(const struct wl_scene *scene, struct wl_pen *pen);

#endif
