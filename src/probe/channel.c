#include "channel.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define LONG_STALL_NS (50 * WL_MS) /* timeouts and schedules stand still for one this long */

bool wl_channel_has_room(const struct wl_channel *channel, size_t len)
{
    return len <= sizeof channel->outbox - channel->outbox_len;
}

static bool is_cursor_key(const uint8_t *bytes)
{
    return bytes[0] == '\033' && bytes[1] == WL_KEYS_CURSOR_MODE && bytes[2] != 0 &&
           strchr("ABCDHF", bytes[2]) != NULL;
}

void wl_send(struct wl_channel *channel, const uint8_t *bytes, size_t len)
{
    channel->queued_ns = channel->now_ns;
    if (!wl_channel_has_room(channel, len))
        return;
    uint8_t *queued = memcpy(channel->outbox + channel->outbox_len, bytes, len);
    for (size_t i = 0; i + 2 < len; i++)
        if (is_cursor_key(bytes + i))
            queued[i + 1] = channel->application_keys ? 'O' : '[';
    channel->outbox_len += len;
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
    char text[600];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    wl_emit(channel, wl_event_text(kind, channel->now_ns, name, text));
}

void wl_emit_note(struct wl_channel *channel, struct wl_event event, struct wl_key_note note)
{
    event.kind = WL_EVENT_KEY_NOTE;
    event.note = note;
    event.note.time_ns = channel->now_ns - channel->config->start_ns;
    wl_emit(channel, event);
}

void wl_channel_stalled(struct wl_channel *channel, struct wl_host_stall stall)
{
    const int64_t new_ns = stall.to_ns - wl_max_ns(stall.from_ns, channel->stall_end_ns);
    channel->stall_end_ns = stall.to_ns;
    if (new_ns > wl_min_ns(LONG_STALL_NS, channel->config->timeout_ns / 8))
        channel->stalled_ns += new_ns;
    stall.from_ns -= channel->config->start_ns;
    stall.to_ns -= channel->config->start_ns;
    wl_emit_note(channel, wl_event_text(WL_EVENT_KEY_NOTE, channel->now_ns, "", ""),
                 (struct wl_key_note){WL_NOTE_HOST_STALL, .stall = stall});
}
