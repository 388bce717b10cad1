/* Takes the board's bytes where they belong: an editor's to the screen and on to the timing, and
 * printed text to events. */
#pragma once

#include "channel.h"
#include "receive/activity.h"
#include "receive/stage_strings.h"
#include "wirelag/spark/spark.h"

enum { WL_UNASKED_WORDS = 8 };

/* Of all the bytes so far. The last three would show a parity bit. */
struct wl_byte_counts {
    uint64_t total;
    uint64_t editor;
    uint64_t noise; /* among the editor's */
    uint64_t high;  /* with the top bit set */
    uint64_t odd;   /* with an odd number of bits set */
    uint64_t text;  /* that are text or a terminal's controls, without their top bit */
};

/* Starts with only `channel`, `screen` and the start of `activity` set. */
struct wl_receiver {
    struct wl_channel *channel;
    struct wl_screen *screen;
    struct wl_activity activity;
    struct wl_intake intake;
    struct wl_demux demux;
    struct wl_stage_cutter stages;
    struct wl_byte_counts counts;
    int64_t longest_pause_ns; /* within the answer to the latest key */

    /* Without a screen, only its words tell an answer from what the board says anyway. */
    uint32_t words; /* a hash of the letters of the latest line or burst */
    uint32_t unasked_words[WL_UNASKED_WORDS];
    size_t unasked_word_count;
    int64_t asked_words_ns; /* when any other words last came, or bytes with none */

    struct wl_spark_splitter splitter;
    enum wl_byte_source text_source;
    int64_t text_ns;       /* when the board last printed text */
    int64_t unfamiliar_ns; /* and a line that began like none before, as a crash or a boot does */
    int64_t profiler_ns;
    int64_t prompt_ns; /* and a line that ends in the profile's `start-at` */
};

/* Takes one read. It is looked at later, so as not to delay the stamps of the next. */
void wl_receiver_add(struct wl_receiver *receiver, const uint8_t *bytes, size_t len,
                     int64_t now_ns);

/* Looks at the bytes that have been added, and answers the terminal queries among them. */
void wl_receive(struct wl_receiver *receiver);

/* Says whether a key is awaited from now on. */
void wl_receiver_listen(struct wl_receiver *receiver, bool listening);

/* The only ways to change the screen, since those who follow it have to do the same. */
void wl_receiver_mend(struct wl_receiver *receiver, enum wl_drawn_kind how);
void wl_receiver_amend(struct wl_receiver *receiver, const char *drawing);

/* Call when the channel's line settings have changed. */
void wl_receiver_follow_line(struct wl_receiver *receiver);

/* Whether text ends in the profile's `start-at`, or in that and blanks. */
bool wl_ends_in_prompt(const struct wl_receiver *receiver, const char *text, size_t len);

/* Whether bytes have been looked at in this tick, so that the screen may have changed. */
bool wl_receiver_just_looked(const struct wl_receiver *receiver);

/* The time of the latest output, leaving out what a restless board draws all the time. */
int64_t wl_last_output_ns(const struct wl_receiver *receiver);

/* When there will have been no such output for so long, with all of it looked at and no
 * synchronized frame left open. */
int64_t wl_quiet_at_ns(const struct wl_receiver *receiver, int64_t since_ns, int64_t quiet_ns);
