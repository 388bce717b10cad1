/* The profile's knobs: what each is set to, the label that follows, and the steps of turning one.
 * The caller sends the commands that these steps ask for. */
#pragma once

#include "knob_command.h"
#include "settings.h"

struct wl_knob_value {
    char now[WL_KNOB_VALUE_SIZE]; /* each is empty if it is not known */
    char first[WL_KNOB_VALUE_SIZE];
    char to_retype[WL_KNOB_VALUE_SIZE]; /* into new firmware */
};

struct wl_turn {
    enum { WL_TURN_NONE, WL_TURN_RELEASING, WL_TURN_RUNNING, WL_TURN_SETTING } step;
    const struct wl_knob *knob;
    char value[WL_KNOB_VALUE_SIZE];
    struct wl_probe_command command; /* types the value, or takes the port back */
    uint32_t sent_id;                /* of the last command sent for it */
    bool go_on;
    bool keeps_label;  /* it flashes the board as it was set, or types a knob again after that */
    char failure[512]; /* the first, or empty */
    char why[400];     /* from the measuring thread */
};

struct wl_knobs {
    const struct wl_settings *settings;
    char own_label[WL_LABEL_SIZE];   /* the user's, which the knobs' values are added to */
    char plain_label[WL_LABEL_SIZE]; /* if set, the label while no knob has been turned */
    struct wl_knob_value of[WL_PROFILE_MAX_KNOBS];
    struct wl_turn turn;
    struct wl_knob_command script;
};

void wl_knobs_init(struct wl_knobs *knobs, const struct wl_settings *settings,
                   struct wl_link *link);

/* Knobs that stand as they did at first are left out, so that going back gives the same label. */
void wl_knobs_label(const struct wl_knobs *knobs, char label[WL_LABEL_SIZE]);

/* From now on the board as it is, knobs and all, is called `plain_label`. */
void wl_knobs_start_from(struct wl_knobs *knobs, const char *own_label, const char *plain_label);

/* What was typed into a board does not outlive its restart. Returns whether that undid any. */
bool wl_knobs_restart(struct wl_knobs *knobs);

/* The first step is WL_TURN_RELEASING, for which the caller releases the port, or WL_TURN_SETTING,
 * for which it sends the turn's command. */
enum wl_status wl_knobs_turn(struct wl_knobs *knobs, const struct wl_knob *knob, const char *value,
                             bool go_on, struct wl_error *err);

/* The knob that --flash sets; without that option, the first with a command. May be NULL. */
const struct wl_knob *wl_knobs_flashed_one(const struct wl_knobs *knobs);

/* Starts a turn that flashes the board as it is set now. */
enum wl_status wl_knobs_flash(struct wl_knobs *knobs, struct wl_error *err);

/* Starts on the next typed knob that new firmware forgot. False if there is none. */
bool wl_knobs_retype(struct wl_knobs *knobs);

/* Returns whether the turn has moved on to WL_TURN_SETTING, or has ended. */
bool wl_knobs_advance(struct wl_knobs *knobs, const struct wl_probe_status *probe);
