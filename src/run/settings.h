/* What the measuring options ask for, checked and turned into the forms that others take. */
#pragma once

#include "wirelag/measure/measure.h"
#include "wirelag/run/run.h"

#define WL_DEFAULT_LABEL "default"

/* `measure.profile` points into it, so it is not to be copied. */
struct wl_settings {
    bool simulated;
    struct wl_link_config link; /* for the simulated board, only its line */
    struct wl_profile profile;
    struct wl_knob flash; /* --flash, as a knob with no values; or one with no command */
    struct wl_probe_config measure;
    struct wl_block block;
};

/* Fails with WL_ERR_USAGE, or WL_ERR_FILE for a profile. */
enum wl_status wl_settings_read(const struct wl_args *args, struct wl_settings *settings,
                                struct wl_error *err);

enum wl_status wl_settings_open_link(const struct wl_args *args, const struct wl_settings *settings,
                                     struct wl_link **link, struct wl_error *err);

/* Emits the meta rows that describe a run. `info` is the open link's. */
void wl_settings_emit(const struct wl_args *args, const struct wl_settings *settings,
                      const struct wl_link_info *info, struct wl_sink sink);
