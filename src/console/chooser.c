/* The list of targets. */
#include "wirelag/console.h"

#include <stdio.h>
#include <stdlib.h>

#include "wirelag/ports.h"
#include "wirelag/text.h"

#define ITEM_SIZE 512

struct choice {
    const struct wl_model *model; /* empty */
    bool made;
    size_t index;
};

static void describe(void *context, struct wl_ui_state *state)
{
    state->model = ((const struct choice *)context)->model;
}

static void act(void *context, const struct wl_ui_action *action)
{
    struct choice *choice = context;
    choice->made = action->verb == WL_DO_CHOOSE;
    choice->index = action->index;
}

static void describe_port(const struct wl_port *port, char out[ITEM_SIZE])
{
    snprintf(out, ITEM_SIZE, "%-14s %s", port->path, port->description);
    if (port->usb)
        wl_text_append(out, ITEM_SIZE, "  %04x:%04x %s", port->vendor_id, port->product_id,
                       port->serial);
}

static enum wl_status ask(struct wl_console *console, const struct wl_ports *ports,
                          struct choice *choice, struct wl_error *err)
{
    struct wl_model *model = wl_model_new();
    char(*texts)[ITEM_SIZE] = calloc(ports->count + 1, sizeof *texts);
    const char **items = calloc(ports->count + 1, sizeof *items);
    enum wl_status status = WL_OK;
    if (model == NULL || texts == NULL || items == NULL) {
        status = wl_fail(err, WL_ERR_FILE, "out of memory");
    } else {
        for (size_t i = 0; i < ports->count; i++) {
            describe_port(&ports->items[i], texts[i]);
            items[i] = texts[i];
        }
        items[ports->count] = "simulated      a board that is built in, for trying things out";
        choice->model = model;
        wl_ui_choose(wl_console_ui(console), items, ports->count + 1);
        const struct wl_console_source source = {choice, .describe = describe, .act = act};
        status = wl_console_run(console, &source, err);
    }
    free(items);
    free(texts);
    wl_model_free(model);
    return status;
}

enum wl_status wl_choose_target(struct wl_console *console, struct wl_args *args, bool *chosen,
                                struct wl_error *err)
{
    struct wl_ports ports;
    if (wl_ports_list(&ports, err) != WL_OK)
        wl_ui_say(wl_console_ui(console), WL_ROLE_BAD, "%s", err->text);
    else if (ports.count == 0)
        wl_ui_say(wl_console_ui(console), WL_ROLE_BAD,
                  "No serial port was found. Plug the board in, or use --port, --tcp or --exec.");
    struct choice choice = {0};
    enum wl_status status = ask(console, &ports, &choice, err);
    *chosen = status == WL_OK && choice.made;
    if (*chosen && choice.index < ports.count) {
        const struct wl_port *port = &ports.items[choice.index];
        status = wl_args_set(args, "port", *port->by_id != '\0' ? port->by_id : port->path, err);
    } else if (*chosen) {
        status = wl_args_set(args, "sim", "yes", err);
    }
    wl_ports_free(&ports);
    return status;
}
