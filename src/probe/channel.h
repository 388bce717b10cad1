/* The probe's two ways out: bytes to the editor, and events to whoever runs it; and its
 * time, with the stalls in it. It calls nothing else in the probe, so every part may call it. */
#pragma once

#include "wirelag/probe/probe.h"

struct wl_channel {
    const struct wl_probe_config *config;
    struct wl_probe_io io;
    struct wl_link_info link;
    bool up;
    bool application_keys; /* the cursor-key mode that the board has set */
    int64_t now_ns;        /* the time of the latest call into the probe */
    int64_t stalled_ns;    /* how long this process has been kept from running, in all */
    int64_t queued_ns;     /* when bytes were last queued */
    int64_t flushed_ns;    /* the time just before the last write */
    int64_t stall_end_ns;  /* of the latest */

    uint8_t outbox[1024];
    size_t outbox_len;
    size_t taken_len; /* how much of the outbox the last write took */
};

/* Whether so many bytes can be queued. A board that has left the outbox full will not miss more. */
bool wl_channel_has_room(const struct wl_channel *channel, size_t len);

/* Queues bytes for the next flush. Only the keyboard and the terminal's answers may call it. */
void wl_send(struct wl_channel *channel, const uint8_t *bytes, size_t len);
void wl_channel_flush(struct wl_channel *channel);

/* Reports and forgets what the flush wrote. Doing so in the flush would delay a quick answer. */
void wl_channel_finish_flush(struct wl_channel *channel);

/* The event's time is on the probe's clock. */
void wl_emit(struct wl_channel *channel, struct wl_event event);
void wl_emit_bytes(struct wl_channel *channel, enum wl_event_kind kind, const uint8_t *bytes,
                   size_t len, int64_t time_ns);
void wl_emit_message(struct wl_channel *channel, enum wl_event_kind kind, const char *name,
                     const char *format, ...) WL_PRINTF(4, 5);

#define wl_emit_warning(channel, ...) wl_emit_message(channel, WL_EVENT_WARNING, __VA_ARGS__)
#define wl_emit_link(channel, what, ...) \
    wl_emit_message(channel, WL_EVENT_LINK, wl_link_event_name(what), __VA_ARGS__)

/* Tells the timing. The note gets the time; `event` has whatever else it needs. */
void wl_emit_note(struct wl_channel *channel, struct wl_event event, struct wl_key_note note);

void wl_channel_stalled(struct wl_channel *channel, struct wl_host_stall stall);

/* The start of a wait. Time in which this process was kept from running does not count. */
struct wl_timer {
    int64_t running_ns;
};

static inline struct wl_timer wl_timer_start(const struct wl_channel *channel)
{
    return (struct wl_timer){channel->now_ns - channel->stalled_ns};
}

/* When it started, moved on by every stall since. */
static inline int64_t wl_started_ns(const struct wl_channel *channel, struct wl_timer timer)
{
    return timer.running_ns + channel->stalled_ns;
}
