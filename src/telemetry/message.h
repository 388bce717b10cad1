/* A period as a message: JSON for the network, or a line for the log file. */
#ifndef WIRELAG_TELEMETRY_MESSAGE_H
#define WIRELAG_TELEMETRY_MESSAGE_H

#include "period.h"

/* The two texts must be valid UTF-8. */
struct wl_message {
    int64_t unix_ns;
    const char *measurement;
    const char *segment;
    enum wl_workload workload;
    uint64_t sequence;
    int64_t duration_ns;
    bool link_up;
    const struct wl_period *period;
};

/* Each gives a string to free, or NULL when out of memory. Only the line ends in a newline. */
char *wl_message_json(const struct wl_message *message);
char *wl_message_line(const struct wl_message *message);

#endif
