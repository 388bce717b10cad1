/* The serial ports of this machine. Listing opens none of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "wirelag/base/error.h"

/* All text is safe to print, and empty where it is not known. */
struct wl_port {
    char path[128];        /* such as /dev/ttyUSB0 */
    char by_id[256];       /* a name under /dev/serial/by-id, which outlasts replugging */
    char description[160]; /* never empty */
    char driver[32];       /* such as ftdi_sio */
    bool usb;              /* the rest is about USB adapters only */
    uint16_t vendor_id;
    uint16_t product_id;
    char manufacturer[128];
    char serial[128];
    char socket[64];      /* where it is plugged in, such as 1-2:1.0 */
    int interface;        /* tells the ports of one adapter apart; -1 if not known */
    int latency_timer_ms; /* -1 if it has none */
};

struct wl_ports {
    struct wl_port *items; /* USB adapters first, then by name with ttyUSB2 before ttyUSB10 */
    size_t count;
};

/* Finding none is no failure. Fails with WL_ERR_LINK, and then leaves `ports` empty. */
enum wl_status wl_ports_list(struct wl_ports *ports, struct wl_error *err);
void wl_ports_free(struct wl_ports *ports);
