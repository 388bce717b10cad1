/* A saved session for the console to compare with, and the list that one is picked from. */
#pragma once

#include "wirelag/session/store.h"
#include "wirelag/ui/ui.h"

/* Start it at zero. */
struct wl_baseline {
    struct wl_model *model; /* NULL while there is none */
    struct wl_phrase name;
    size_t listed;
    struct wl_listed_session {
        char path[PATH_MAX];
        struct wl_phrase name;
    } sessions[WL_STORE_SESSIONS_MAX];
    struct wl_phrase items[WL_STORE_SESSIONS_MAX];
};

/* Before the console is open, since warnings go to standard error. Fails with WL_ERR_FILE. */
enum wl_status wl_baseline_load(struct wl_baseline *baseline, const char *path,
                                struct wl_error *err);

/* Offers the sessions in the store, but for the one at `own_path`; and opens the one chosen. */
void wl_baseline_offer(struct wl_baseline *baseline, const char *own_path, struct wl_ui *ui);
void wl_baseline_open(struct wl_baseline *baseline, size_t index, struct wl_ui *ui);
