/* What one profile file says, before it is laid over the profile that it extends. */
#ifndef WIRELAG_PROFILE_LAYER_H
#define WIRELAG_PROFILE_LAYER_H

#include "wirelag/ini.h"
#include "wirelag/profile.h"

/* The keys that code names, by their place in their section's table. */
enum { WL_PROFILE_EXTENDS, WL_PROFILE_SCREEN, WL_PROFILE_ENTER, WL_PROFILE_ERASE = 5 };
enum wl_knob_key { WL_KNOB_VALUES, WL_KNOB_SEND, WL_KNOB_RUN };
enum { WL_ACTION_KEYS };
enum { WL_SECTION_KEYS_MAX = 32 };

/* Start with zeros. A line number of 0 means that the file leaves the key out. */
struct wl_layer {
    char extends[WL_INI_MAX_LINE + 1];
    struct wl_profile values;
    size_t key_count;
    int lines[WL_SECTION_KEYS_MAX];
    int action_heading_lines[WL_PROFILE_MAX_ACTIONS];
    int action_lines[WL_PROFILE_MAX_ACTIONS][WL_SECTION_KEYS_MAX];
    int knob_heading_lines[WL_PROFILE_MAX_KNOBS];
    int knob_lines[WL_PROFILE_MAX_KNOBS][WL_SECTION_KEYS_MAX];
};

/* The wl_ini_handler that fills a layer. */
enum wl_status wl_layer_take(void *context, const struct wl_ini_entry *entry, struct wl_error *err);

/* Lays it over `profile`, and checks the outcome. Fails with WL_ERR_FILE, as "PATH:LINE: cause". */
enum wl_status wl_layer_apply(const struct wl_layer *layer, const char *path,
                              struct wl_profile *profile, struct wl_error *err);

#endif
