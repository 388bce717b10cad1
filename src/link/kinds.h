/* The kinds of link that wl_link_open chooses from. */
#pragma once

#include "wirelag/link/link.h"

enum wl_status wl_port_link_open(const struct wl_link_config *config, struct wl_link **link,
                                 struct wl_error *err);
enum wl_status wl_exec_link_open(const struct wl_link_config *config, struct wl_link **link,
                                 struct wl_error *err);
enum wl_status wl_tcp_link_open(const struct wl_link_config *config, struct wl_link **link,
                                struct wl_error *err);
enum wl_status wl_rfc2217_link_open(const struct wl_link_config *config, struct wl_link **link,
                                    struct wl_error *err);

/* For a TCP link that has not been read yet. Waits up to the deadline for the server to speak. */
bool wl_tcp_link_speaks_telnet(struct wl_link *link, int64_t deadline_ns);
