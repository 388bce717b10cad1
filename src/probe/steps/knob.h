/* Sets a knob on an editor that has been tidied: its keys, then the host's baud rate. The handshake
 * that follows is what shows that it went well. */
#pragma once

#include "steps/script.h"

/* Starts with only `command` set. */
struct wl_knob_turn {
    struct wl_probe_command command;
    enum { WL_TURN_START, WL_TURN_SENDING, WL_TURN_ANSWER } state;
    struct wl_script script;
    struct wl_timer sent;
    bool refused; /* the board showed the knob's refusal */
    uint32_t old_baud;
    struct wl_error err;
};

struct wl_step wl_turn_knob(struct wl_knob_turn *turn, const struct wl_context *cx);

/* Puts the host's baud rate back after a failure. */
void wl_knob_turn_back(const struct wl_knob_turn *turn, const struct wl_context *cx);
