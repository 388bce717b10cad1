/* The grid of a sweep, and the order in which its settings are visited. */
#pragma once

#include "wirelag/event.h"
#include "wirelag/profile.h"

enum { WL_SWEEP_SETTINGS_MAX = 1024 };

struct wl_grid_axis {
    const struct wl_knob *knob;
    char values[WL_KNOB_MAX_VALUES][WL_KNOB_VALUE_SIZE];
    size_t count;
};

/* Starts zeroed. A setting is a number below `settings` that picks one value on each axis. */
struct wl_grid {
    struct wl_grid_axis axes[WL_PROFILE_MAX_KNOBS];
    size_t axis_count;
    size_t settings;
};

/* Adds "fps=15,30,60", or "fps" for the profile's values. Fails with WL_ERR_USAGE. */
enum wl_status wl_grid_add(struct wl_grid *grid, const struct wl_profile *profile, const char *text,
                           struct wl_error *err);

const char *wl_grid_value(const struct wl_grid *grid, size_t setting, size_t axis);

/* "fps=30 drain=on", after the prefix if there is one. False if that is too long for a label. */
bool wl_grid_label(const struct wl_grid *grid, size_t setting, const char *prefix,
                   char label[WL_LABEL_SIZE]);

struct wl_visit {
    size_t setting;
    uint64_t samples;
};

/* Splits each setting's samples over rounds, and visits every setting once a round in shuffled
 * order, so that drift favours none. Knobs that run a command change only between all the rounds
 * of the others. Returns the visits, to be freed, or NULL when out of memory. */
struct wl_visit *wl_grid_visits(const struct wl_grid *grid, uint64_t samples, uint64_t seed,
                                size_t *count);
