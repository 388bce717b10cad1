/* The options of the commands that measure. */
#include "wirelag/base/clock.h"
#include "wirelag/run/run.h"
#include "wirelag/sim/sim.h"

static const char *flow_name(size_t index)
{
    static const char *const names[] = {
        [WL_FLOW_NONE] = "none", [WL_FLOW_RTSCTS] = "rtscts", [WL_FLOW_XONXOFF] = "xonxoff"};
    return index < WL_COUNT(names) ? names[index] : NULL;
}

static const char *pin_name(size_t index)
{
    static const char *const names[] = {
        [WL_PIN_LEAVE] = "leave", [WL_PIN_ON] = "on", [WL_PIN_OFF] = "off"};
    return index < WL_COUNT(names) ? names[index] : NULL;
}

/* Real targets come first, so that demo can take the rest of the table. */
enum { REAL_TARGETS = 3 };

static const struct wl_option target[] = {
    {"port", 0, WL_OPTION_PATH, "PATH",
     .help = "a serial port, a pty, rfc2217://HOST:PORT or socket://HOST:PORT",
     .command_line_only = true},
    {"exec", 0, WL_OPTION_TEXT, "COMMAND", .help = "a program on this machine, run on a pty",
     .command_line_only = true},
    {"tcp", 0, WL_OPTION_TEXT, "HOST:PORT", .help = "a raw TCP stream, as from ser2net or QEMU",
     .command_line_only = true},
    {"sim", 0, WL_OPTION_FLAG, .help = "the simulated board", .command_line_only = true},
    {"sim-set", 0, WL_OPTION_TEXT, "NAME=VALUE", .repeats = true, .choices = wl_sim_setting_name,
     .help = "a setting of the simulated board, such as fps=60"},
    {"spark-port", 0, WL_OPTION_PATH, "PATH", .help = "a second port that the profiler prints on",
     .command_line_only = true},
    {"spark-baud", 0, WL_OPTION_COUNT, "N", "115200", "the baud rate of --spark-port",
     .min = WL_BAUD_MIN, .max = WL_BAUD_MAX},
    {0},
};

static const struct wl_option line[] = {
    {"baud", 'b', WL_OPTION_COUNT, "N", "115200",
     "the baud rate; with --exec, giving it paces both directions", .min = WL_BAUD_MIN,
     .max = WL_BAUD_MAX},
    {"framing", 0, WL_OPTION_TEXT, "BITS", "8N1",
     .help = "data bits (5-8), parity (N, E, O, M or S) and stop bits (1-2)"},
    {"flow", 0, WL_OPTION_CHOICE, "KIND", "none", "flow control", .choices = flow_name},
    {"dtr", 0, WL_OPTION_CHOICE, "STATE", "leave", "the DTR line", .choices = pin_name},
    {"rts", 0, WL_OPTION_CHOICE, "STATE", "leave", "the RTS line", .choices = pin_name},
    {"no-low-latency", 0, WL_OPTION_FLAG, .help = "leave the adapter's latency timer as it is"},
    {"reconnect", 0, WL_OPTION_DURATION, "T", "10s",
     "how long to try for a board that went away; the console waits for ever unless it is given",
     .max = (double)WL_DURATION_MAX_NS},
    {0},
};

/* The last two are also calibrate's, as wl_priority_options. */
static const struct wl_option measure[] = {
    {"profile", 'p', WL_OPTION_PATH, "NAME|FILE", "auto", "how to drive the editor",
     .choices = wl_profile_builtin_name},
    {"workload", 'w', WL_OPTION_TEXT, "NAME", "typing", "an action of the profile, or what to type",
     .choices = wl_workload_name_at},
    {"samples", 'n', WL_OPTION_COUNT, "N",
     .help = "keys to measure, of each kind under edit: 100 (edit: 20) for run and for each "
             "setting of a sweep, no end in the console",
     .min = 1, .max = 1e9},
    {"warmup", 0, WL_OPTION_COUNT, "N", "5", "keys at the start of a block that do not count",
     .max = 1e6},
    {"rate", 0, WL_OPTION_NUMBER, "N", .help = "type N keys a second without waiting for answers",
     .min = 0.1, .max = 10000},
    {"gap", 0, WL_OPTION_DURATION, "T", "80ms", "the mean pause between keys",
     .max = 3600.0 * WL_S},
    {"quiet", 0, WL_OPTION_DURATION, "T", "40ms", "the silence that ends a response",
     .min = 100.0 * WL_US, .max = 60.0 * WL_S},
    {"timeout", 0, WL_OPTION_DURATION, "T", "2s", "the wait after which a key is lost",
     .min = (double)WL_MS, .max = 600.0 * WL_S},
    {"watch", 0, WL_OPTION_DURATION, "T", "1100ms", "how long to watch the idle board at first",
     .max = 600.0 * WL_S},
    {"stimulus", 0, WL_OPTION_TEXT, "KEYS",
     .help = "the letters to type; with the raw profile, any keys, and x if not given"},
    {"no-jitter", 0, WL_OPTION_FLAG, .help = "fixed pauses, which lock onto a board's frame clock"},
    {"fast", 0, WL_OPTION_FLAG, .help = "learn the quiet window and shorten the pauses"},
    {"seed", 0, WL_OPTION_COUNT, "N", .help = "of the random pauses; a new one if not given",
     .max = 9e15},
    {"size", 0, WL_OPTION_TEXT, "COLSxROWS", "80x24", .help = "the board's screen"},
    {"budget", 0, WL_OPTION_DURATION, "T", "50ms", "a key is slow if it takes longer than this",
     .min = (double)WL_US, .max = 600.0 * WL_S},
    {"realtime", 0, WL_OPTION_FLAG, .help = "ask for real-time priority and locked memory"},
    {"cpu", 0, WL_OPTION_COUNT, "N", .help = "pin the measuring thread to this CPU", .max = 1023},
    {0},
};

/* The first is the console's alone. */
static const struct wl_option record[] = {
    {"keep-keys", 0, WL_OPTION_FLAG, .help = "also save what you type on the board, passwords too"},
    {"label", 'l', WL_OPTION_TEXT, "TEXT", .help = "the name of the first segment"},
    {"output", 'o', WL_OPTION_PATH, "FILE", .help = "save the session as CSV while it runs",
     .command_line_only = true},
    {"force", 0, WL_OPTION_FLAG, .help = "overwrite that file", .command_line_only = true},
    {"trace", 0, WL_OPTION_FLAG, .help = "also save every byte with its time, typed keys too"},
    {0},
};

/* The first is the console's alone. */
static const struct wl_option tuning[] = {
    {"baseline", 0, WL_OPTION_PATH, "FILE", .command_line_only = true,
     .help = "compare with the last segment of this saved session"},
    {"knob", 'k', WL_OPTION_TEXT, "NAME=A,B,...", .repeats = true, .command_line_only = true,
     .help = "a setting of the board and the values to try; a profile's knob needs only its name"},
    {"send", 0, WL_OPTION_TEXT, "KEYS", .command_line_only = true,
     .help = "the keys that set the first --knob, with {} for the value"},
    {"flash", 0, WL_OPTION_TEXT, "COMMAND",
     .help = "builds and flashes the firmware while the port is released; it sets a --knob that "
             "has no keys, whose value is in $WIRELAG_VALUE"},
    {0},
};

const struct wl_option_group wl_tuning_options = {"Tuning", &tuning[1]};
const struct wl_option_group wl_console_tuning_options = {"Tuning", tuning};
const struct wl_option_group wl_target_options = {"Target", target};
const struct wl_option_group wl_demo_target_options = {"Target", &target[REAL_TARGETS]};
const struct wl_option_group wl_line_options = {"Line", line};
const struct wl_option_group wl_measure_options = {"Measuring", measure};
const struct wl_option_group wl_record_options = {"Session", &record[1]};
const struct wl_option_group wl_console_record_options = {"Session", record};
const struct wl_option_group wl_priority_options = {"Priority", &measure[WL_COUNT(measure) - 3]};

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
