/* The options that ask for interval statistics, shared by the commands that measure. */
#ifndef WIRELAG_APP_TELEMETRY_OPTIONS_H
#define WIRELAG_APP_TELEMETRY_OPTIONS_H

#include "cli.h"
#include "wirelag/telemetry.h"

extern const struct wl_option_group wl_telemetry_options;

/* Reads that group and --budget. Gives WL_OK and NULL when no sink was asked for. Fails with
 * WL_ERR_USAGE or WL_ERR_FILE, and then leaves no file behind. No option holds a password. */
enum wl_status wl_telemetry_from_args(const struct wl_args *args, struct wl_telemetry **telemetry,
                                      struct wl_error *err);

#endif
