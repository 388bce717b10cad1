/* The options of a timeslot budget. */
#include "wirelag/options.h"

#include "wirelag/clock.h"

enum { PAYLOAD_OPTION_MAX = 65535 };

static const struct wl_option options[] = {
    {"payload", 0, WL_OPTION_COUNT, "BYTES",
     .help = "estimate processing times for this payload, both ways", .max = PAYLOAD_OPTION_MAX},
    {"tx-bytes", 0, WL_OPTION_COUNT, "BYTES",
     .help = "the payload sent, where it differs from --payload", .max = PAYLOAD_OPTION_MAX},
    {"rx-bytes", 0, WL_OPTION_COUNT, "BYTES",
     .help = "the payload received, where it differs from --payload", .max = PAYLOAD_OPTION_MAX},
    {"mac-header", 0, WL_OPTION_COUNT, "BYTES", "3", "the size of the MAC header", .max = 255},
    {"margin", 0, WL_OPTION_NUMBER, "PERCENT", "10%", "the safety margin on processing times",
     .max = 1000},
    {"slot", 0, WL_OPTION_DURATION, "TIME",
     .help = "find the largest payload that fits this timeslot", .min = 1, .max = (double)WL_S},
    {"air-time", 0, WL_OPTION_DURATION, "TIME",
     .help = "the part of --slot that the radio spends on the air", .max = (double)WL_S},
    {0},
};

const struct wl_option_group wl_spark_budget_options = {"Timeslot budget", options};

static unsigned payload_of(const struct wl_args *args, const char *direction)
{
    return (unsigned)wl_arg_count(args, wl_arg_given(args, direction) ? direction : "payload");
}

enum wl_status wl_spark_budget_from_args(const struct wl_args *args, struct wl_spark_budget *budget,
                                         struct wl_error *err)
{
    *budget = WL_SPARK_BUDGET_DEFAULT;
    budget->has_payload = wl_arg_given(args, "payload") || wl_arg_given(args, "tx-bytes") ||
                          wl_arg_given(args, "rx-bytes");
    if (budget->has_payload) {
        budget->tx_bytes = payload_of(args, "tx-bytes");
        budget->rx_bytes = payload_of(args, "rx-bytes");
    }
    budget->mac_header_bytes = (unsigned)wl_arg_count(args, "mac-header");
    if (wl_arg_given(args, "slot"))
        budget->slot_ns = wl_arg_duration_ns(args, "slot");
    else if (wl_arg_typed(args, "air-time"))
        return wl_fail(err, WL_ERR_USAGE, "--air-time is part of a timeslot: give --slot too");
    if (budget->slot_ns > 0 && wl_arg_given(args, "air-time"))
        budget->air_ns = wl_arg_duration_ns(args, "air-time");
    budget->margin_percent = wl_arg_number(args, "margin");
    return WL_OK;
}
