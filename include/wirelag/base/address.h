/* Network addresses as users write them. Nothing here looks a name up. */
#pragma once

#include <stdint.h>

#include "wirelag/base/error.h"

struct wl_address {
    char host[256]; /* a name or a numeric address, without brackets */
    uint16_t port;
    char service[6]; /* the port in decimal, for getaddrinfo */
};

/* Reads "HOST:PORT" or "[IPV6]:PORT". Unless `default_port` is 0 the port may be left out, and then
 * an IPv6 address needs no brackets. Fails with WL_ERR_USAGE. */
enum wl_status wl_address_parse(const char *text, uint16_t default_port, struct wl_address *address,
                                struct wl_error *err);
