/* The list of targets. */
#include "wirelag/console.h"

#include <stdlib.h>

#include "wirelag/ports.h"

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

enum wl_status wl_live_choose(struct wl_console *console, struct wl_args *args,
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
