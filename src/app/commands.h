/* The commands, each defined in cmd_NAME.c but for those in commands.c. */
#pragma once

#include "wirelag/cli/cli.h"

extern const struct wl_command wl_cmd_demo;
extern const struct wl_command wl_cmd_live;
extern const struct wl_command wl_cmd_run;
extern const struct wl_command wl_cmd_sweep;
extern const struct wl_command wl_cmd_replay;
extern const struct wl_command wl_cmd_report;
extern const struct wl_command wl_cmd_compare;
extern const struct wl_command wl_cmd_spark;
extern const struct wl_command wl_cmd_ports;
extern const struct wl_command wl_cmd_board;
extern const struct wl_command wl_cmd_calibrate;
extern const struct wl_command wl_cmd_listen;
extern const struct wl_command wl_cmd_help;

/* All of them, in the order that help lists them; then NULL. */
extern const struct wl_command *const wl_commands[];
