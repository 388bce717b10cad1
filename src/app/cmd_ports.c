/* wirelag ports: the serial ports of this machine. */
#include <jansson.h>

#include "commands.h"
#include "wirelag/link/ports.h"
#include "wirelag/report/report.h"

static void print_detail(const char *name, const char *value)
{
    if (value[0] != '\0')
        printf("  %-14s %s\n", name, value);
}

static void print_ports(const struct wl_ports *ports)
{
    for (size_t i = 0; i < ports->count; i++) {
        const struct wl_port *port = &ports->items[i];
        if (i > 0 && port[-1].usb)
            putchar('\n');
        printf("%-16s %s\n", port->path, port->description);
        if (port->usb)
            print_detail("USB id", wl_phrase("%04x:%04x", port->vendor_id, port->product_id).text);
        print_detail("manufacturer", port->manufacturer);
        print_detail("serial number", port->serial);
        print_detail("stable path", port->by_id);
        print_detail("driver", port->driver);
        if (port->latency_timer_ms >= 0)
            print_detail("latency timer", wl_phrase("%d ms", port->latency_timer_ms).text);
    }
    if (ports->count == 0)
        fputs("No serial ports found. Plug the board in, or try 'wirelag demo' without one.\n",
              stderr);
}

/* For json_pack's "o*", which leaves a NULL value out. */
static json_t *known_text(const char *text)
{
    return text[0] != '\0' ? json_string(text) : NULL;
}

static json_t *known_number(int number)
{
    return number >= 0 ? json_integer(number) : NULL;
}

static json_t *port_json(const struct wl_port *port)
{
    return json_pack(
        "{ss ss so* so* so* so* so* so* so* so*}", "path", port->path, "description",
        port->description, "by_id", known_text(port->by_id), "driver", known_text(port->driver),
        "vendor_id", port->usb ? json_sprintf("%04x", port->vendor_id) : NULL, "product_id",
        port->usb ? json_sprintf("%04x", port->product_id) : NULL, "manufacturer",
        known_text(port->manufacturer), "serial_number", known_text(port->serial), "interface",
        known_number(port->interface), "latency_timer_ms", known_number(port->latency_timer_ms));
}

/* NULL when out of memory. */
static json_t *ports_json(const struct wl_ports *ports)
{
    json_t *list = json_array();
    for (size_t i = 0; i < ports->count; i++) {
        if (json_array_append_new(list, port_json(&ports->items[i])) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return json_pack("{s:o}", "ports", list);
}

static enum wl_status run(struct wl_args *args, struct wl_error *err)
{
    struct wl_ports ports;
    enum wl_status status = wl_ports_list(&ports, err);
    if (status != WL_OK)
        return status;
    if (wl_arg_flag(args, "json"))
        status = wl_report_write_json(stdout, ports_json(&ports), err);
    else
        print_ports(&ports);
    wl_ports_free(&ports);
    return status;
}

static const struct wl_option_group output_options = {
    "Output",
    (const struct wl_option[]){
        {"json", 0, WL_OPTION_FLAG, .help = "print JSON instead of text"},
        {0},
    },
};

const struct wl_command wl_cmd_ports = {
    .name = "ports",
    .summary = "list the serial ports of this machine",
    .description = "Lists each serial port with its description, USB ids, serial number and stable "
                   "path, USB adapters first. No port is opened, so no board is reset. The stable "
                   "path names the same adapter after it is plugged in again, which suits scripts.",
    .example = "wirelag ports\nwirelag ports --json",
    .groups = {&output_options},
    .run = run,
};
