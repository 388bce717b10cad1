/* What the rules work from: a group's keys, each with what went on around it. */
#pragma once

#include "wirelag/diagnosis/findings.h"
#include "wirelag/stats/times.h"

/* A time that is not known is WL_NO_TIME. */
struct wl_clue {
    struct wl_sample sample;
    size_t index; /* in the group */
    int64_t sent_ns;
    int64_t first_ns; /* these three are moments, like `sent_ns` */
    int64_t shown_ns;
    int64_t finished_ns;    /* when its response was over */
    int64_t pause_ns;       /* since the key before was finished */
    bool is_lost;           /* for good, and not merely late */
    bool is_alone;          /* every earlier key was finished when it was sent */
    bool is_shared;         /* its response drew later keys too */
    bool starts_frame;      /* it showed apart from the key before */
    uint32_t frames;        /* of an `ok` key: how many its bytes are for */
    uint32_t frames_ahead;  /* of earlier keys, that showed while it waited */
    uint32_t waiting_bytes; /* of earlier keys, that were not finished when it was sent */
    uint32_t leading_bytes; /* that went before the first sample of its write, and have none */
    /* Of a key that came alone: its time off the wire, less what the rules so far explain. */
    int64_t rest_ns;
};

struct wl_clues {
    const struct wl_group *group;
    const struct wl_summary *summary;
    const struct wl_recorded_settings *settings;
    struct wl_pacing pacing; /* the board's, from whichever workload of the segment shows it */
    double byte_ns;          /* 0 unless a line paced the bytes */
    double batch_ns;         /* how long the adapter may hold a byte, where that is known */
    double budget_ns;
    double noticeable_ns; /* the least cost that makes a finding */
    double weight;        /* how many of the group's keys each of these stands for */
    size_t count;
    struct wl_clue keys[WL_LATTICE_MAX];

    /* Each rule leaves these for the later ones. */
    double explained_silence_ns; /* on a key that is not timed, one so long is no stall */
    double doubt_ns;             /* so much of the rests may belong to what is explained */
    size_t found;
};

/* Of a large group it takes stretches of consecutive keys, from the first to the last. */
void wl_gather_clues(const struct wl_group *group, struct wl_clues *clues);

static inline bool wl_has_rest(const struct wl_clue *key)
{
    return key->rest_ns != WL_NO_TIME;
}

/* It went out at a set time, whatever the board was doing. */
static inline bool wl_is_scheduled(const struct wl_clue *key)
{
    return key->sample.from_due || key->sample.key_number != 0;
}

/* Outside phrases all keys are of one kind, and count as letters. */
static inline bool wl_is_letter(const struct wl_clue *key)
{
    return key->sample.key_kind == WL_KEY_KIND_NONE || key->sample.key_kind == WL_KEY_KIND_LETTER;
}

/* Whether its response is long, on a line of no known rate. Its rest then ends at the first byte.
 */
bool wl_may_be_on_the_wire(const struct wl_clues *clues, const struct wl_clue *key);

/* Takes up to `ns` off the key's rest, and returns how much that was. */
int64_t wl_explain_rest(struct wl_clue *key, double ns);

void wl_list_rests(const struct wl_clues *clues, struct wl_times *rests);
void wl_list_letter_rests(const struct wl_clues *clues, struct wl_times *rests);

/* The rest that nearly every key has at least. */
double wl_floor_ns(const struct wl_times *rests);

/* From when the board has a response ready until the host has all of it, on average. */
double wl_delivery_ns(const struct wl_clues *clues, double bytes);

/* The length of one frame of a key's response, and of the reference for it; 0 if not known. */
double wl_frame_bytes(const struct wl_clue *key);
double wl_frame_reference_bytes(const struct wl_clue *key);

/* "Enter", "A letter" and so on, to begin a sentence with. */
struct wl_phrase wl_key_subject(const struct wl_clues *clues, enum wl_key_kind kind);

void wl_set_headline(struct wl_finding *finding, const char *format, ...) WL_PRINTF(2, 3);
