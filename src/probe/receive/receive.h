/* Takes the board's bytes where they belong: an editor's to the screen, printed text to events, and
 * all of them to the list of chunks. */
#pragma once

#include "channel.h"
#include "receive/background.h"
#include "receive/stage_strings.h"
#include "wirelag/screen/screen.h"
#include "wirelag/spark/spark.h"

/* Of all the bytes so far. The last three would show a parity bit. */
struct wl_byte_counts {
    uint64_t total;
    uint64_t editor;
    uint64_t noise; /* among the editor's */
    uint64_t high;  /* with the top bit set */
    uint64_t odd;   /* with an odd number of bits set */
    uint64_t text;  /* that are text or a terminal's controls, without their top bit */
};

struct wl_receiver {
    struct wl_channel *channel;
    struct wl_screen *screen;
    void (*saw)(void *watcher, struct wl_token token, int64_t time_ns); /* for each that is drawn */
    void *watcher;
    struct wl_intake intake;
    struct wl_demux demux;
    struct wl_stage_cutter stages;
    struct wl_chunk_list list;
    struct wl_background background;
    struct wl_byte_counts counts;
    bool has_screen;  /* as the profile says */
    bool full_screen; /* the cursor has been placed by its row, as no prompt does */
    uint64_t answers;
    uint64_t early_answers; /* that came faster than the baud rate allows */
    bool unpaced;           /* so many did that the rate no longer counts */

    struct wl_position typed_end; /* moves up to here on its row all have one signature */
    struct wl_spark_splitter splitter;
    enum wl_byte_source text_source;
    int64_t drawn_ns;
    int64_t text_ns;
    int64_t profiler_ns;
};

/* Looks at the bytes that the intake holds, and answers the terminal queries among them. */
void wl_receive(struct wl_receiver *receiver, struct wl_position typed_end);

/* The only way to recover or clear the screen, since the explainer has to do the same. */
void wl_receiver_mend(struct wl_receiver *receiver, enum wl_drawn_kind how);

/* Says which of these chunks' bytes are the response of the sample that is emitted next. */
void wl_receiver_tell_parts(struct wl_receiver *receiver, size_t from, size_t to);

/* Call when the channel's line settings have changed. */
void wl_receiver_follow_line(struct wl_receiver *receiver);

/* Call with each response that is a key's own, and how long after the key it ended. */
void wl_receiver_check_pace(struct wl_receiver *receiver, uint32_t bytes, int64_t took_ns);

/* Whether the latest burst of bytes is over. */
bool wl_receiver_paused(const struct wl_receiver *receiver);

/* Whether bytes have been looked at in this tick, so that the screen may have changed. */
bool wl_receiver_just_looked(const struct wl_receiver *receiver);

/* When the line will have been silent for so long, with all its bytes looked at and no
 * synchronized frame left open. */
int64_t wl_quiet_at_ns(const struct wl_receiver *receiver, int64_t since_ns, int64_t quiet_ns);
