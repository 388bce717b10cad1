/* Lines to type, questions and menus. One is open at a time, and it takes all keys. */
#ifndef WIRELAG_UI_DIALOG_H
#define WIRELAG_UI_DIALOG_H

#include "view.h"

void wl_dialog_open(const struct wl_scene *scene, enum wl_dialog dialog);
void wl_dialog_key(const struct wl_scene *scene, int key);
wl_draw_fn wl_draw_dialog_line, wl_draw_menu;

#endif
