/* What each of the profile's knobs is set to, and the label that follows from that. */
#pragma once

#include "settings.h"

struct wl_knob_value {
    char now[WL_KNOB_VALUE_SIZE]; /* each is empty if it is not known */
    char first[WL_KNOB_VALUE_SIZE];
    char to_retype[WL_KNOB_VALUE_SIZE]; /* into new firmware */
};

struct wl_knob_values {
    const struct wl_settings *settings;
    char own_label[WL_LABEL_SIZE]; /* the user's, which the knobs' values are added to */
    struct wl_knob_value of[WL_PROFILE_MAX_KNOBS];
};

void wl_knob_values_init(struct wl_knob_values *values, const struct wl_settings *settings,
                         struct wl_link *link);

/* Knobs that stand as they did at first are left out, so that going back gives the same label. */
void wl_knob_values_label(const struct wl_knob_values *values, char label[WL_LABEL_SIZE]);

/* What was typed into a board does not outlive its restart. Returns whether that undid any. */
bool wl_knob_values_restart(struct wl_knob_values *values);

/* The same for new firmware, which also starts at the first baud rate again. Returns that rate if
 * another had been typed, or 0. */
uint32_t wl_knob_values_reflash(struct wl_knob_values *values);
