/* Prints telemetry datagrams, from wirelag or from the Testbench whose message shape it shares. */
#pragma once

#include <stddef.h>
#include <stdio.h>

/* Each is a shell pattern, such as "RoundTrip*". NULL, or no statistics, matches all. */
struct wl_listener_filter {
    const char *measurement;
    const char *traffic_class;
    const char *const *statistics;
    size_t statistic_count;
};

enum wl_heard { WL_HEARD_SHOWN, WL_HEARD_FILTERED, WL_HEARD_MALFORMED, WL_HEARD_COUNT };

/* Takes any bytes. Prints a heading and the chosen statistics by name, as printable text. */
enum wl_heard wl_listener_print(FILE *out, const struct wl_listener_filter *filter,
                                const char *datagram, size_t len);
