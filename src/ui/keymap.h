/* Every key of the console is declared once, in keymap.c. Dispatch, the help and the bottom line
 * all come from that table. */
#ifndef WIRELAG_UI_KEYMAP_H
#define WIRELAG_UI_KEYMAP_H

#include "view.h"

#define WL_KEY_LEAVE_BOARD WL_CONTROL(']')

enum wl_mode { WL_LIVE = 1, WL_REPLAY = 2, WL_ALWAYS = 3 };

/* Changes what the console shows, or works out an action. `step` is 1, or -1 for a `back` key. */
typedef struct wl_ui_action wl_key_handler(const struct wl_scene *scene, int key, int step);

struct wl_binding {
    const char *heading; /* starts a part of the help; may be NULL */
    const char *name;    /* of the keys, as the help shows them */
    int keys[WL_VIEW_COUNT + 1];
    int back[3];
    enum wl_mode modes;
    unsigned views; /* a bit for each view that it is for; 0 for all */
    enum wl_ui_verb verb;
    wl_key_handler *handler; /* or NULL, to pass on `verb` with the step as its amount */
    const char *help;
    const char *hint; /* for the bottom line; NULL to leave it to the help */
    int rank;         /* the lowest stay longest as that line gets shorter */
    /* If set, gives the hint for this moment, or NULL for none. It may change the rank. */
    const char *(*hint_now)(const struct wl_scene *scene, const char *hint, int *rank);
};

/* NULL past the last. */
const struct wl_binding *wl_binding_at(size_t index);

bool wl_binding_in_mode(const struct wl_binding *binding, const struct wl_scene *scene);
bool wl_binding_applies(const struct wl_binding *binding, const struct wl_scene *scene);

#endif
