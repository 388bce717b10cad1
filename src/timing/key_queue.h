/* The keys that have no figures yet, and the spells of listening between them, in order. */
#pragma once

#include "transcript.h"
#include "wirelag/base/keys.h"

enum wl_entry_kind {
    WL_ENTRY_KEY,
    WL_ENTRY_UNFOLLOWED, /* keys whose effect is unknown, so no later byte is an earlier key's */
    WL_ENTRY_LISTENING,
};

struct wl_entry {
    enum wl_entry_kind kind;
    int64_t time_ns;   /* when it began; for a key with its fate, the time of the write */
    uint64_t drawn_to; /* the bytes that had been drawn by then */
    uint64_t number;
    uint8_t bytes[WL_KEYS_MAX_BYTES];
    size_t len;

    bool has_fate;
    int64_t fate_ns;
    struct wl_key_note note;
    struct wl_sample sample;
    enum wl_reason reason;
    char label[WL_LABEL_SIZE];
};

/* Starts zeroed. Free `entries`. */
struct wl_key_queue {
    struct wl_entry *entries;
    size_t count;
    size_t capacity;
};

/* Takes a note of WL_NOTE_SENT, WL_NOTE_FATE or WL_NOTE_LISTENING. False when out of memory. */
bool wl_key_queue_add(struct wl_key_queue *queue, const struct wl_event *event, uint64_t drawn_to);
void wl_key_queue_drop(struct wl_key_queue *queue, size_t count);

/* Whether the key did draw, in time or not. */
bool wl_entry_has_effect(const struct wl_entry *entry);

/* The first byte that came after the entry began. */
uint64_t wl_first_byte_after(const struct wl_transcript *transcript, const struct wl_entry *entry);
