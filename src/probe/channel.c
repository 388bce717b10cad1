#include "channel.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define LONG_STALL_NS (50 * WL_MS) /* timeouts and schedules stand still for one this long */

void wl_send(struct wl_channel *channel, const uint8_t *bytes, size_t len)
{
    /* A board that has left this much unread will not miss more. */
    if (len <= sizeof channel->outbox - channel->outbox_len) {
        uint8_t *queued = memcpy(channel->outbox + channel->outbox_len, bytes, len);
        for (size_t i = 1; i + 1 < len; i++)
            if (bytes[i - 1] == '\033' && bytes[i] == WL_KEYS_CURSOR_MODE && bytes[i + 1] != 0 &&
                strchr("ABCDHF", bytes[i + 1]) != NULL)
                queued[i] = channel->application_keys ? 'O' : '[';
        channel->outbox_len += len;
    }
    channel->queued_ns = channel->now_ns;
}

void wl_channel_flush(struct wl_channel *channel)
{
    if (channel->outbox_len > 0 && channel->taken_len == 0)
        channel->taken_len = channel->io.write(channel->io.context, channel->outbox,
                                               channel->outbox_len, &channel->flushed_ns);
}

void wl_channel_finish_flush(struct wl_channel *channel)
{
    if (channel->taken_len == 0)
        return;
    wl_emit_bytes(channel, WL_EVENT_TX, channel->outbox, channel->taken_len, channel->flushed_ns);
    channel->outbox_len -= channel->taken_len;
    memmove(channel->outbox, channel->outbox + channel->taken_len, channel->outbox_len);
    channel->taken_len = 0;
}

void wl_emit(struct wl_channel *channel, struct wl_event event)
{
    event.time_ns -= channel->config->start_ns;
    channel->io.emit(channel->io.context, &event);
}

void wl_emit_bytes(struct wl_channel *channel, enum wl_event_kind kind, const uint8_t *bytes,
                   size_t len, int64_t time_ns)
{
    if (channel->config->report_bytes && len > 0)
        wl_emit(channel,
                (struct wl_event){kind, time_ns, "", "", (const char *)bytes, .value_len = len});
}

void wl_emit_message(struct wl_channel *channel, enum wl_event_kind kind, const char *name,
                     const char *format, ...)
{
    char text[400];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    wl_emit(channel, wl_event_text(kind, channel->now_ns, name, text));
}

void wl_channel_stalled(struct wl_channel *channel, struct wl_stall stall)
{
    struct wl_stalls *stalls = &channel->stalls;
    const int64_t known_ns = stalls->latest[(stalls->count - 1) % WL_STALLS_KEPT].to_ns;
    const int64_t new_ns = stall.to_ns - wl_max_ns(stall.from_ns, known_ns);
    struct wl_stall *slot = &stalls->latest[stalls->count++ % WL_STALLS_KEPT];
    stalls->forgotten_ns = slot->to_ns;
    *slot = stall;
    if (new_ns > wl_min_ns(LONG_STALL_NS, channel->config->timeout_ns / 8))
        channel->stalled_ns += new_ns;
}

static bool touches(const struct wl_stall *stall, const struct wl_stamps *key)
{
    if (stall->to_ns < key->origin_ns + WL_STALL_MIN_NS)
        return false;
    if (stall->from_ns <= key->origin_ns && key->sent_ns >= key->origin_ns + WL_STALL_MIN_NS)
        return true;
    if (stall->held_line && stall->from_ns <= key->last_ns + key->quiet_ns)
        return true;
    return stall->read_late &&
           (stall->to_ns == key->first_ns || stall->to_ns == key->visible_ns ||
            (stall->to_ns >= key->last_ns && stall->from_ns <= key->last_ns + key->quiet_ns));
}

bool wl_stalls_touch(const struct wl_stalls *stalls, const struct wl_stamps *key)
{
    for (size_t i = 0; i < WL_STALLS_KEPT; i++)
        if (touches(&stalls->latest[i], key))
            return true;
    return stalls->forgotten_ns > key->origin_ns;
}
