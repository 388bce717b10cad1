/* Gives pending keys their status and figures, and emits them as samples, in order. A key that has
 * not appeared stays, overdue, until a later one shows whether the editor still took text. */
#pragma once

#include "match/pending.h"
#include "match/response_times.h"

/* The evidence in this block that --quiet is too short. */
struct wl_advice {
    int64_t response_end_ns;
    int64_t longest_pause_ns;
    unsigned long_pauses;
    unsigned responses;
    unsigned followers; /* responses with more output just past the quiet window */
    bool followed;      /* the last response is one of them */
    bool told_follower;
};

struct wl_judge {
    struct wl_channel *channel;
    struct wl_receiver *receiver;
    struct wl_pending *pending;
    struct wl_response_times times;
    struct wl_advice advice;
    char label[WL_LABEL_SIZE];
    enum wl_workload workload;
    uint64_t seq;
    uint64_t host_delays;
    bool told_chatty;
    struct wl_timer span; /* since when the next sample's share of the run's time counts */
    int64_t quiet_ns;     /* the silence that ends the pending keys' response */

    /* What the steps go by. */
    bool ever_seen;         /* a key has been */
    unsigned fruitless;     /* handshakes since then; the planner counts them */
    unsigned silent_streak; /* times in a row that the last pending key did not appear */
    bool silence_answered;  /* the editor drew something else for one of those keys */
    uint64_t noise_bytes;   /* the receiver's count when a key or marker was last seen */
    bool noise_is_usual;    /* that key came with some */
    bool needs_quiet;       /* a setup key's output may not be over */
    bool never_quiet;       /* the last sample was unsettled */
};

/* Samples belong to this label and workload from here on. Forgets what responses were like. */
void wl_judge_begin(struct wl_judge *judge, const char *label, enum wl_workload workload);
void wl_judge_forget_responses(struct wl_judge *judge);

/* The next sample's share of the run's time starts after this delay. */
void wl_judge_start_span(struct wl_judge *judge, int64_t delay_ns);

/* Looks at the bytes that have come. `listening`: no answer is awaited, so they are unsolicited.
 * With `afresh` and no key in flight, no chunk is kept, even in the middle of a burst. */
void wl_judge_receive(struct wl_judge *judge, bool listening, bool afresh);

/* Call just before a timed key is sent. A burst that has only begun stays whole, so that it can
 * still be known as background. */
void wl_judge_receive_before_key(struct wl_judge *judge, bool listening);

/* Call when a wait for a quiet line has ended. */
void wl_judge_went_quiet(struct wl_judge *judge);

/* The silence that ends a response now, which --fast shortens. */
int64_t wl_judge_quiet_window_ns(const struct wl_judge *judge);

/* Makes the key pending; a timed one that opens the list also fixes its quiet window. */
void wl_judge_expect(struct wl_judge *judge, struct wl_key key);

/* `settled`: the line went quiet before the timeout. */
void wl_judge_close(struct wl_judge *judge, bool settled);
void wl_judge_all(struct wl_judge *judge, enum wl_outcome outcome);

/* Emits a key that is no longer pending. */
void wl_judge_untimed(struct wl_judge *judge, const struct wl_key *key, enum wl_outcome outcome);

/* Emits a sample that is a stretch of listening. */
void wl_judge_idle(struct wl_judge *judge, int64_t start_ns, uint32_t bytes);

/* Whether noise has come since a key was last seen, as it does while a board boots. */
bool wl_judge_heard_boot_noise(const struct wl_judge *judge);
