/* wirelag ports: the serial ports of this machine. */
#include <jansson.h>
#include <stdio.h>

#include "commands.h"
#include "wirelag/ports.h"
#include "wirelag/report.h"

static void print_detail(const char *name, const char *value)
{
    if (value[0] != '\0')
        printf("  %-14s %s\n", name, value);
}

static void print_port(const struct wl_port *port)
{
    char text[64];
    printf("%-16s %s\n", port->path, port->description);
    if (port->usb) {
        snprintf(text, sizeof text, "%04x:%04x", port->vendor_id, port->product_id);
        print_detail("USB id", text);
    }
    print_detail("manufacturer", port->manufacturer);
    print_detail("serial number", port->serial);
    print_detail("stable path", port->by_id);
    print_detail("driver", port->driver);
    if (port->latency_timer_ms >= 0) {
        snprintf(text, sizeof text, "%d ms", port->latency_timer_ms);
        print_detail("latency timer", text);
    }
}

static void print_ports(const struct wl_ports *ports)
{
    for (size_t i = 0; i < ports->count; i++) {
        if (i > 0 && ports->items[i - 1].usb)
            putchar('\n');
        print_port(&ports->items[i]);
    }
    if (ports->count == 0)
        fputs("No serial ports found. Plug the board in, or try 'wirelag demo' without one.\n",
              stderr);
}

/* What is not known is left out. These give false when out of memory. */
static bool put_text(json_t *object, const char *key, const char *text)
{
    return text[0] == '\0' || json_object_set_new(object, key, json_string(text)) == 0;
}

static bool put_number(json_t *object, const char *key, int number)
{
    return number < 0 || json_object_set_new(object, key, json_integer(number)) == 0;
}

static bool append_port(json_t *list, const struct wl_port *port)
{
    char vendor[8] = "";
    char product[8] = "";
    if (port->usb) {
        snprintf(vendor, sizeof vendor, "%04x", port->vendor_id);
        snprintf(product, sizeof product, "%04x", port->product_id);
    }
    json_t *entry = json_object();
    return json_array_append_new(list, entry) == 0 && put_text(entry, "path", port->path) &&
           put_text(entry, "description", port->description) &&
           put_text(entry, "by_id", port->by_id) && put_text(entry, "driver", port->driver) &&
           put_text(entry, "vendor_id", vendor) && put_text(entry, "product_id", product) &&
           put_text(entry, "manufacturer", port->manufacturer) &&
           put_text(entry, "serial_number", port->serial) &&
           put_number(entry, "interface", port->interface) &&
           put_number(entry, "latency_timer_ms", port->latency_timer_ms);
}

/* NULL when out of memory. */
static json_t *ports_json(const struct wl_ports *ports)
{
    json_t *list = json_array();
    for (size_t i = 0; i < ports->count; i++) {
        if (!append_port(list, &ports->items[i])) {
            json_decref(list);
            return NULL;
        }
    }
    return json_pack("{s:o}", "ports", list);
}

static enum wl_status run(const struct wl_args *args, struct wl_error *err)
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
        {.name = "json", .type = WL_OPTION_FLAG, .help = "print JSON instead of text"},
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
