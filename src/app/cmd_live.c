/* wirelag live: the console on a board. */
#include <stdlib.h>

#include "commands.h"
#include "wirelag/console/console.h"
#include "wirelag/link/ports.h"
#include "wirelag/run/run.h"

struct choice {
    struct wl_model *model; /* empty */
    size_t index;           /* SIZE_MAX until one is chosen */
};

static void describe(void *context, struct wl_ui_state *state)
{
    state->model = ((const struct choice *)context)->model;
}

static void act(void *context, const struct wl_ui_action *action)
{
    ((struct choice *)context)->index = action->index;
}

static enum wl_status ask(struct wl_console *console, const struct wl_ports *ports,
                          struct choice *choice, struct wl_error *err)
{
    struct wl_phrase *items = calloc(ports->count + 1, sizeof *items);
    if (items == NULL || (choice->model = wl_model_new()) == NULL) {
        free(items);
        return wl_fail(err, WL_ERR_FILE, "out of memory");
    }
    for (size_t i = 0; i < ports->count; i++) {
        const struct wl_port *port = &ports->items[i];
        items[i] = wl_phrase(
            "%-14s %s%s", port->path, port->description,
            port->usb
                ? wl_phrase("  %04x:%04x %s", port->vendor_id, port->product_id, port->serial).text
                : "");
    }
    items[ports->count] =
        wl_phrase("simulated      a board that is built in, for trying things out");
    wl_ui_choose(wl_console_ui(console), items, ports->count + 1);
    const struct wl_console_source source = {choice, .describe = describe, .act = act};
    const enum wl_status status = wl_console_run(console, &source, err);
    free(items);
    wl_model_free(choice->model);
    return status;
}

/* Offers the serial ports and the simulated board, and measures the one that is chosen. */
static enum wl_status choose_target(struct wl_console *console, struct wl_args *args,
                                    struct wl_error *err)
{
    struct wl_ports ports;
    if (wl_ports_list(&ports, err) != WL_OK)
        wl_ui_say(wl_console_ui(console), WL_ROLE_BAD, "%s", err->text);
    else if (ports.count == 0)
        wl_ui_say(wl_console_ui(console), WL_ROLE_BAD,
                  "No serial port was found. Plug the board in, or use --port, --tcp or --exec.");
    struct choice choice = {.index = SIZE_MAX};
    enum wl_status status = ask(console, &ports, &choice, err);
    if (choice.index < ports.count) {
        const struct wl_port *port = &ports.items[choice.index];
        status = wl_args_set(args, "port", *port->by_id != '\0' ? port->by_id : port->path, err);
    } else if (choice.index == ports.count) {
        status = wl_args_set(args, "sim", "yes", err);
    }
    wl_ports_free(&ports);
    return choice.index != SIZE_MAX && status == WL_OK ? wl_live_run(console, args, err) : status;
}

static enum wl_status watch(struct wl_console *console, struct wl_args *args, struct wl_error *err)
{
    if (!wl_terminal_at_hand())
        return wl_fail(err, WL_ERR_USAGE,
                       "live needs a terminal to draw on; 'wirelag run' measures without one");
    const bool has_target = wl_arg_given(args, "port") || wl_arg_given(args, "exec") ||
                            wl_arg_given(args, "tcp") || wl_arg_flag(args, "sim");
    return (has_target ? wl_live_run : choose_target)(console, args, err);
}

static enum wl_status run(struct wl_args *args, struct wl_error *err)
{
    return wl_with_console(args, watch, err);
}

const struct wl_command wl_cmd_live = {
    .name = "live",
    .summary = "measure a board and watch it in the console",
    .description =
        "Puts the board's editor into insert mode, types into it, and draws round-trip and settle "
        "times as they come, beside any SPARK profiler output. With no target it offers the serial "
        "ports and the simulated board. Press ? for the keys; q quits and prints the summary. With "
        "--samples, measuring stops after so many keys and the console stays. The session is saved "
        "as it goes, for 'wirelag replay' and 'wirelag report'.",
    .example = "wirelag live --port /dev/ttyUSB0 --baud 115200 --output run.csv\n"
               "wirelag live --port /dev/ttyUSB0 --flash 'make flash' --baseline monday.csv\n"
               "wirelag live --port /dev/ttyUSB0 --knob fps=15,30,60 --send ':cap {}<CR>'\n"
               "wirelag live --exec 'busybox vi' --baud 115200 --profile vi",
    .groups = {&wl_target_options, &wl_console_tuning_options, &wl_line_options,
               &wl_measure_options, &wl_console_record_options, &wl_console_options,
               &wl_spark_budget_options, &wl_telemetry_options},
    .run = run,
};
