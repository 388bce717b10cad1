/* Lines to type, questions and menus. One is open at a time, and it takes all keys. */
#ifndef WIRELAG_UI_DIALOG_H
#define WIRELAG_UI_DIALOG_H

#include "view.h"

#define NOTHING ((struct wl_ui_action){.verb = WL_DO_NOTHING})

/* Always gives WL_DO_NOTHING, for a key handler to return. */
struct wl_ui_action wl_dialog_open(const struct wl_scene *scene, enum wl_dialog dialog);
struct wl_ui_action wl_dialog_key(const struct wl_scene *scene, int key);
void wl_draw_dialog_line(const struct wl_scene *scene, struct wl_area line);

void wl_draw_menu(const struct wl_scene *scene, struct wl_area area); /* if one is open */

/* `value_count` if its value is not known or not one of its own. */
size_t wl_knob_value_index(const struct wl_ui_knob *knob);

#endif
