/* A scripted editor with every bad habit on request, on a made-up clock. It notes the truth about
 * each key, for the probe's figures to be held against. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "wirelag/base/clock.h"
#include "wirelag/base/rng.h"

enum { FAKE_MESSAGES = 4096, FAKE_KEYS = 8192 };

enum fake_style {
    FAKE_ADDRESSED, /* hides the cursor, places the letter, shows the cursor */
    FAKE_ECHO,      /* the letter and nothing else */
    FAKE_FRAMES,    /* as helix: one piece, which ends just as an empty frame does */
    FAKE_LINES,     /* no editor: answers any byte with a line of text */
};

/* Zero leaves a habit out. Letters are counted from 1, the marker's included. */
struct fake_habits {
    enum fake_style style;
    int64_t byte_ns;
    int64_t first_ns; /* from the key to each of the three parts of its response */
    int64_t glyph_ns;
    int64_t last_ns;
    int64_t frame_ns;    /* responses wait for this tick */
    int64_t throttle_ns; /* or keep this far apart */
    int64_t sleep_ns;    /* or for a loop that sleeps this long after each look or response */
    int64_t think_ns;    /* before that wait */
    int64_t jitter_ns;   /* after it, up to this much work at random */
    int64_t stall_ns;    /* and this much more for `stall_share` of the responses */
    double stall_share;
    bool stalls_vary;    /* from nothing to twice that */
    bool status_wanders; /* in frames, so that no one signature is the usual one */
    const char *text;    /* in the buffer, after the cursor */

    const char *chatter[2]; /* printed in turn, with %d a count */
    int64_t chatter_ns;
    bool chatter_at_random;
    int64_t popup_ns;      /* after each letter */
    int64_t idle_ns;       /* an empty frame comes this long after a key, unless another key does */
    int64_t idle_pause_ns; /* before the last sequence of every fifth of those */

    unsigned drop_every;       /* letters */
    unsigned drop_bytes_every; /* anything, erases and Escape too */
    unsigned late_letter;
    int64_t late_ns;
    unsigned garbled_letter;
    unsigned swapped_letter; /* goes in before the one ahead of it */
    bool never_erases;
    int64_t deaf_until_ns;
};

struct fake_message {
    int64_t due_ns;
    char text[200];
    size_t len;
    size_t glyph_end; /* 0 if it draws no key */
    int key;          /* whose response it is part of, or -1 */
};

struct fake_key {
    int64_t sent_ns;
    uint8_t byte;
    bool dropped;
    int64_t first_ns;
    int64_t visible_ns;
    int64_t last_ns;
    uint32_t bytes;
};

struct fake_board {
    struct fake_habits habits;
    struct wl_rng rng;
    bool inserting;
    char line[256];
    size_t cursor;
    unsigned letters;
    unsigned bytes;
    int64_t busy_until_ns; /* frozen: keys wait, and are not lost */
    int64_t last_response_ns;
    int64_t last_frame_ns; /* when work on it began */
    int64_t chatter_due_ns;
    unsigned chatter_count;
    int64_t idle_due_ns;
    unsigned idle_count;

    struct fake_message queue[FAKE_MESSAGES];
    size_t queued;
    struct fake_message sending;
    size_t sent_len;
    int64_t wire_free_ns;

    struct fake_key keys[FAKE_KEYS];
    size_t key_count;
};

void fake_board_start(struct fake_board *board, struct fake_habits habits, int64_t now_ns);
void fake_board_write(struct fake_board *board, const uint8_t *bytes, size_t len, int64_t now_ns);
int64_t fake_board_next_ns(const struct fake_board *board);
size_t fake_board_read(struct fake_board *board, int64_t now_ns, uint8_t *bytes, size_t size);

void fake_board_print(struct fake_board *board, int64_t due_ns, const char *text);

/* Noise, a banner, a deaf second, and then an empty editor in normal mode. */
void fake_board_reboot(struct fake_board *board, int64_t now_ns);

/* The key that was sent at this time, or NULL. */
const struct fake_key *fake_board_key(const struct fake_board *board, int64_t sent_ns,
                                      uint8_t byte);
