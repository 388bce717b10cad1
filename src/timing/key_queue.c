#include "key_queue.h"

#include <stdlib.h>
#include <string.h>

#include "wirelag/base/text.h"

static enum wl_reason reason_named(const char *name)
{
    for (enum wl_reason reason = WL_REASON_NONE; reason < WL_REASON_COUNT; reason++)
        if (strcmp(name, wl_reason_name(reason)) == 0)
            return reason;
    return WL_REASON_NONE;
}

static void take_fate(struct wl_key_queue *queue, const struct wl_event *event)
{
    for (size_t i = queue->count; i-- > 0;) {
        struct wl_entry *entry = &queue->entries[i];
        if (entry->number != event->note.number)
            continue;
        entry->has_fate = true;
        entry->fate_ns = event->note.time_ns;
        entry->time_ns = event->time_ns;
        entry->note = event->note;
        entry->sample = event->sample;
        entry->reason = reason_named(event->name);
        wl_text_copy(entry->label, sizeof entry->label, event->segment);
        return;
    }
}

bool wl_key_queue_add(struct wl_key_queue *queue, const struct wl_event *event, uint64_t drawn_to)
{
    if (event->note.kind == WL_NOTE_FATE) {
        take_fate(queue, event);
        return true;
    }
    if (queue->count == queue->capacity) {
        const size_t capacity = 2 * queue->capacity + 16;
        struct wl_entry *entries = realloc(queue->entries, capacity * sizeof *entries);
        if (entries == NULL)
            return false;
        queue->entries = entries;
        queue->capacity = capacity;
    }
    struct wl_entry *entry = &queue->entries[queue->count++];
    *entry = (struct wl_entry){
        .time_ns = event->time_ns, .drawn_to = drawn_to, .number = event->note.number};
    if (event->note.kind == WL_NOTE_LISTENING)
        entry->kind = WL_ENTRY_LISTENING;
    else if (entry->number == 0)
        entry->kind = WL_ENTRY_UNFOLLOWED;
    entry->len = event->value_len < sizeof entry->bytes ? event->value_len : sizeof entry->bytes;
    memcpy(entry->bytes, event->value, entry->len);
    return true;
}

void wl_key_queue_drop(struct wl_key_queue *queue, size_t count)
{
    queue->count -= count;
    memmove(queue->entries, queue->entries + count, queue->count * sizeof queue->entries[0]);
}

bool wl_entry_has_effect(const struct wl_entry *entry)
{
    return entry->kind == WL_ENTRY_KEY && entry->note.effect.kind != WL_EFFECT_NONE &&
           (entry->sample.outcome == WL_OUTCOME_OK || entry->reason == WL_REASON_LATE);
}

/* The probe holds an unfinished line of text back, so a byte may be drawn later than it came. */
uint64_t wl_first_byte_after(const struct wl_transcript *transcript, const struct wl_entry *entry)
{
    const uint64_t byte = wl_byte_at_time(transcript, entry->time_ns);
    return byte > entry->drawn_to ? byte : entry->drawn_to;
}
