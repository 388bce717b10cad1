/* A bounded queue of messages, and the thread that hands them to one sink. Whatever the sink waits
 * for, the owner never does. */
#pragma once

#include "wirelag/telemetry/telemetry.h"

#define WL_OUTBOX_CAPACITY 4096         /* messages; past these the oldest are dropped */
#define WL_OUTBOX_WAIT_NS (100 * WL_MS) /* the most that a sink waits without asking to go on */

struct wl_outbox;

enum wl_delivery {
    WL_DELIVERED,
    WL_UNDELIVERABLE, /* drop the message and go on */
    WL_DISCONNECTED,  /* connect again, then send it again */
};

typedef bool wl_sink_call(void *sink, struct wl_error *err);

/* All run on the outbox's thread, and set `err` when they fail. */
struct wl_sink_ops {
    wl_sink_call *connect;    /* may be NULL */
    wl_sink_call *keep_alive; /* twice a second; may be NULL */
    enum wl_delivery (*send)(void *sink, const char *text, struct wl_error *err);
    void (*destroy)(void *sink);
};

/* Keeps a copy of the sink, and owns what that holds from here on, even if it fails. */
enum wl_status wl_outbox_start(const struct wl_sink_ops *ops, void *sink, size_t size,
                               struct wl_outbox **outbox, struct wl_error *err);

/* Takes a string to free. NULL counts as a dropped message. */
void wl_outbox_post(struct wl_outbox *outbox, char *text);

/* Fills in all but the name. */
struct wl_telemetry_status wl_outbox_status(struct wl_outbox *outbox);

/* Lets the thread end once it has sent everything or a last attempt to connect has failed. */
void wl_outbox_close(struct wl_outbox *outbox);

/* Waits for that until the deadline, then counts what is left as dropped and frees the outbox. A
 * thread that is stuck in the kernel or the resolver is left to clean up after itself. */
struct wl_telemetry_status wl_outbox_end(struct wl_outbox *outbox, int64_t deadline_ns);

/* For a sink that waits, as its calls get it: false once the owner has given up. */
bool wl_outbox_wanted(void *sink);

/* The three kinds of sink. Opening one checks what can be checked without the network. */
enum wl_status wl_file_sink_open(const char *path, struct wl_outbox **outbox, struct wl_error *err);
enum wl_status wl_udp_sink_open(const char *host, uint16_t port, struct wl_outbox **outbox,
                                struct wl_error *err);
enum wl_status wl_mqtt_sink_open(const struct wl_mqtt_config *config, struct wl_outbox **outbox,
                                 struct wl_error *err);
