/* The keys that have been sent and have no fate yet. It tells the timing of each key, of its fate,
 * and of the times when no key is awaited. */
#pragma once

#include "receive/receive.h"

enum { WL_OPEN_KEYS_MAX = 256 };

/* A key's place among the phrases of a block. */
struct wl_key_tag {
    uint32_t number; /* from 1; 0 for a key outside any phrase */
    enum wl_workload workload;
    enum wl_key_kind kind;
    bool ends_phrase;
};

struct wl_key {
    /* Given by the sender, who may change them until the key has its fate. */
    enum wl_key_role role;
    enum wl_workload workload;
    struct wl_effect effect;
    bool scheduled; /* its figures count from when it was due */
    int64_t due_ns;
    struct wl_key_tag tag;

    uint64_t number;
    bool is_open;
    bool is_stamped; /* `sent_ns` is the time of the write, no longer that of the tick before it */
    int64_t sent_ns;
    uint32_t sent_bytes;
    struct wl_position caret;
};

/* Starts with only the first two set. */
struct wl_key_log {
    struct wl_channel *channel;
    struct wl_receiver *receiver;
    char label[WL_LABEL_SIZE];
    int64_t quiet_ns; /* the silence that ends the open keys' response */

    struct wl_key keys[WL_OPEN_KEYS_MAX];
    uint64_t count;
    size_t open_count;
    bool listening;
    bool is_flushed;
    bool awaits_sample;     /* the latest key was no setup key */
    int64_t sample_sent_ns; /* of the latest key that was not a setup key */
    uint64_t shown_samples;

    /* What the next sample will carry: its share of the run's time, and what erasing has shown. */
    bool span_runs;
    struct wl_timer span_start;
    int64_t span_ns;
    uint32_t redraw_us;
    uint32_t held_us;
};

/* Call in the tick that sends the bytes, before they are queued. `key` is NULL for keys that nobody
 * follows, and then so is the result. */
struct wl_key *wl_key_log_add(struct wl_key_log *log, const struct wl_key *key,
                              const uint8_t *bytes, size_t len);

/* One of `sent_bytes` letters that went out together, and that nobody followed, has proved lost. */
void wl_key_log_add_lost(struct wl_key_log *log, enum wl_workload workload, uint8_t letter,
                         int64_t sent_ns, size_t sent_bytes);

/* Gives the newest keys the time of the channel's last write. */
void wl_key_log_stamp(struct wl_key_log *log);

/* Gives a key its fate, unless it has one or is NULL. */
void wl_key_resolve(struct wl_key_log *log, struct wl_key *key, enum wl_outcome outcome,
                    enum wl_reason reason);
void wl_key_log_abandon(struct wl_key_log *log, enum wl_outcome outcome, enum wl_reason reason);

/* The board's answer is over. That says nothing while a key is open, as its answer may yet come. */
void wl_key_log_listen(struct wl_key_log *log);

/* No key will follow for now. */
void wl_key_log_flush(struct wl_key_log *log);

/* The next sample's span counts while this is on, from `delay_ns` on. Turn it off for erasing and
 * whatever else is not the board's answer to a sample. */
void wl_key_log_count_span(struct wl_key_log *log, bool on, int64_t delay_ns);

/* A sample with no figures, for the present line. */
struct wl_sample wl_blank_sample(const struct wl_channel *channel, enum wl_workload workload);
