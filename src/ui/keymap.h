/* Every key of the console is declared once, in keymap.c. Dispatch, the help and the bottom line
 * all come from that table. */
#pragma once

#include "view.h"

#define WL_KEY_LEAVE_BOARD WL_CONTROL(']')

enum wl_mode { WL_LIVE = 1, WL_REPLAY = 2, WL_ALWAYS = 3 };

struct wl_binding {
    const char *name; /* of the keys, as the help shows them; alone in a heading of the help */
    enum wl_mode modes;
    unsigned views; /* a bit for each view that it is for; 0 for all */
    int keys[WL_VIEW_COUNT + 1];
    int back[3];
    const char *help; /* empty to leave it out */

    /* A key passes on a verb, opens a dialog or calls a handler. `step` is -1 for a `back` key. */
    enum wl_ui_verb verb;
    enum wl_dialog dialog;
    void (*handler)(const struct wl_scene *scene, struct wl_ui *ui, int step);

    const char *hint; /* for the bottom line; NULL to leave it to the help */
    int rank;         /* the lowest stay longest as that line gets shorter */
    unsigned only;    /* bits of a moment, one of which the hint needs; 0 for none */
    unsigned urgent;  /* those that lift it to the second rank */
};

extern const struct wl_binding wl_bindings[]; /* up to one with no name */

static inline bool wl_binding_in_mode(const struct wl_binding *binding,
                                      const struct wl_scene *scene)
{
    return (binding->modes & (scene->state->replay != NULL ? WL_REPLAY : WL_LIVE)) != 0;
}

/* The hint for this moment, or NULL, and its rank. */
const char *wl_binding_hint(const struct wl_binding *binding, const struct wl_scene *scene,
                            int *rank);

/* Lines to type, questions and menus. One is open at a time, and it takes all keys. */
void wl_dialog_open(const struct wl_scene *scene, enum wl_dialog dialog);
void wl_dialog_key(const struct wl_scene *scene, int key);
wl_draw_fn wl_draw_dialog_line, wl_draw_menu;
