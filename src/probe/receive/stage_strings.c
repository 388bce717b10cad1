#include "receive/stage_strings.h"

#define STRING_PAUSE_NS (30 * WL_MS) /* a string that stops for so long has lost its end */

enum { ESC = 0x1b };

static void hand_on(struct wl_stage_cutter *cutter, struct wl_span span)
{
    span.starts_burst |= cutter->starts_burst;
    cutter->starts_burst = false;
    cutter->sink.deliver(cutter->sink.context, &span);
}

static void release(struct wl_stage_cutter *cutter)
{
    for (size_t i = 0; i < cutter->held_count; i++)
        hand_on(cutter, cutter->held[i]);
    cutter->held_count = 0;
}

/* `byte` is a span of one. Returns whether it is, or may be, part of a string. Within one, an ESC
 * is held: unless it ends the string, it begins the next sequence. */
static bool take(struct wl_stage_cutter *cutter, struct wl_span byte)
{
    const uint8_t value = byte.bytes[0];
    const bool goes_on = cutter->held_count == 0 && (value >= ' ' || value == ESC) &&
                         byte.time_ns - cutter->last_ns < STRING_PAUSE_NS;
    const bool whole = cutter->held_count == 1 && value == '\\';
    cutter->last_ns = byte.time_ns;
    if (cutter->in_string && !goes_on) {
        cutter->text[whole && cutter->len <= WL_STAGE_TEXT_MAX ? cutter->len : 0] = '\0';
        cutter->sink.found(cutter->sink.context, cutter->text);
    }
    if (cutter->in_string && (whole || (goes_on && value != ESC))) {
        if (cutter->len++ < WL_STAGE_TEXT_MAX)
            cutter->text[cutter->len - 1] = (char)value;
        cutter->starts_burst |= byte.starts_burst;
        cutter->in_string = !whole;
        cutter->held_count = 0;
        return true;
    }
    cutter->in_string &= goes_on;
    if (value != (uint8_t)WL_STAGES_OPENING[cutter->held_count])
        release(cutter);
    if (value != (uint8_t)WL_STAGES_OPENING[cutter->held_count])
        return false;
    byte.bytes = (const uint8_t *)&WL_STAGES_OPENING[cutter->held_count];
    cutter->held[cutter->held_count++] = byte;
    if (WL_STAGES_OPENING[cutter->held_count] == '\0') {
        cutter->starts_burst |= cutter->held[0].starts_burst;
        cutter->in_string = cutter->has_strings = true;
        cutter->held_count = cutter->len = 0;
    }
    return true;
}

void wl_cut_stages(void *context, const struct wl_span *span)
{
    struct wl_stage_cutter *cutter = context;
    /* An echo may end with ESC. From a board that sends strings, the host more likely paused. */
    if (span == NULL && cutter->held_count == 1 && !cutter->has_strings)
        release(cutter);
    for (size_t at = 0; span != NULL && at < span->len;) {
        struct wl_span part = {span->bytes + at, 1, span->source, span->time_ns,
                               span->starts_burst && at == 0};
        if (!take(cutter, part)) {
            while (at + part.len < span->len && part.bytes[part.len] != ESC)
                part.len++;
            hand_on(cutter, part);
        }
        at += part.len;
    }
}
