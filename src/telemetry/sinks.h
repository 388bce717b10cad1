/* The three kinds of sink. Opening one checks what can be checked without the network. */
#ifndef WIRELAG_TELEMETRY_SINKS_H
#define WIRELAG_TELEMETRY_SINKS_H

#include "outbox.h"

enum wl_status wl_file_sink_open(const char *path, struct wl_outbox **outbox, struct wl_error *err);
enum wl_status wl_udp_sink_open(const char *host, uint16_t port, struct wl_outbox **outbox,
                                struct wl_error *err);
enum wl_status wl_mqtt_sink_open(const struct wl_mqtt_config *config, struct wl_outbox **outbox,
                                 struct wl_error *err);

#endif
