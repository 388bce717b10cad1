/* What one profile file says, before it is laid over the profile that it extends. */
#ifndef WIRELAG_PROFILE_LAYER_H
#define WIRELAG_PROFILE_LAYER_H

#include "wirelag/ini.h"
#include "wirelag/profile.h"

enum wl_profile_key {
    WL_PROFILE_EXTENDS,
    WL_PROFILE_SCREEN,
    WL_PROFILE_ENTER,
    WL_PROFILE_LEAVE,
    WL_PROFILE_RESUME,
    WL_PROFILE_ERASE,
    WL_PROFILE_IGNORED,
    WL_PROFILE_KEY_COUNT,
};

enum wl_knob_key {
    WL_KNOB_VALUES,
    WL_KNOB_SEND,
    WL_KNOB_RUN,
    WL_KNOB_BAUD,
    WL_KNOB_REFUSAL,
    WL_KNOB_KEY_COUNT,
};

/* Start with zeros. A line number of 0 means that the file leaves the key out. */
struct wl_layer {
    char extends[WL_INI_MAX_LINE + 1];
    struct wl_profile values;
    size_t key_count;
    int lines[WL_PROFILE_KEY_COUNT];
    int knob_heading_lines[WL_PROFILE_MAX_KNOBS];
    int knob_lines[WL_PROFILE_MAX_KNOBS][WL_KNOB_KEY_COUNT];
};

/* The wl_ini_handler that fills a layer. */
enum wl_status wl_layer_take(void *context, const struct wl_ini_entry *entry, struct wl_error *err);

/* Lays it over `profile`, and checks the outcome. Fails with WL_ERR_FILE, as "PATH:LINE: cause". */
enum wl_status wl_layer_apply(const struct wl_layer *layer, const char *path,
                              struct wl_profile *profile, struct wl_error *err);

#endif
