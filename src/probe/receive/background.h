/* Tells a key's response from background. It counts each signature while no key is pending and
 * among responses, and remembers the usual signature of a whole response. From those it picks a
 * response out of the chunks, and says whether that can be trusted. */
#pragma once

#include "receive/chunks.h"

enum { WL_PATTERNS = 64, WL_SIGNATURES = 32 };

enum wl_chunk_role {
    WL_CHUNK_UNKNOWN,
    WL_CHUNK_RESPONSE,
    WL_CHUNK_BACKGROUND,
};

struct wl_pattern {
    uint32_t id;
    uint32_t signature;
    uint32_t inside;  /* sightings among the chunks of a response */
    uint32_t outside; /* and while no key was waiting */
    uint64_t places;
    uint32_t closing; /* its last token, or the one a pause cut off; 0 if it has text */
    bool unprompted;  /* also seen long after any key, so it is no late part of a response */
    int64_t seen_ns;
    int64_t outside_ns; /* when it was last seen outside */
};

/* The chunks of a response before and after the one that draws the key. */
struct wl_layout {
    size_t lead_chunks;
    size_t tail_chunks;
};

/* Starts zeroed. */
struct wl_background {
    struct wl_pattern patterns[WL_PATTERNS];
    uint32_t responses;
    uint32_t fewest_frames; /* in any of them */
    int64_t inside_ns;      /* time spent on each kind of sighting */
    int64_t outside_ns;
    int64_t unsolicited_ns[2]; /* the last two occasions on which output came unasked */

    uint32_t signatures[WL_SIGNATURES]; /* of the latest responses to single keys */
    bool whole[WL_SIGNATURES];          /* nothing of the editor's had been left out of it */
    size_t signature_count;
    uint64_t places[WL_SIGNATURES]; /* that the latest responses of any kind wrote in */
    size_t places_count;
    struct wl_layout layout; /* of the usual response */
    struct wl_layout last_layout;
    bool bare_echo; /* the usual response is the letter and nothing else */
};

struct wl_response {
    size_t from; /* the chunks that it spans, background among them */
    size_t to;
    size_t key_chunk;
    int64_t first_ns;
    int64_t last_ns;
    int64_t longest_pause_ns;
    uint32_t bytes;
    uint32_t frames;
    uint32_t signature;
    uint64_t places;
    struct wl_layout layout;
    bool has_extras; /* chunks, other than the key's, that nothing is known about */
    uint32_t extras_signature;
    bool has_lookalike; /* one with a usual signature, which also comes unsolicited or twice */
    bool trimmed;       /* some of the editor's output was left out as background */
    bool doubtful;      /* it could not be told apart from other output */
    bool lacks_start;   /* among several keys' responses, that may have gone to a neighbour */
    bool lacks_end;
};

/* Forgets responses, which a knob or a workload changes, and keeps the background. */
void wl_background_forget_responses(struct wl_background *background);

void wl_background_listened(struct wl_background *background, int64_t duration_ns);

/* Learns from a chunk that came while no key was pending, and returns its pattern. `unprompted`: no
 * key came shortly before it. A drawing that keeps coming becomes one of the list's cutouts. */
const struct wl_pattern *wl_background_saw_outside(struct wl_background *background,
                                                   struct wl_chunk_list *list,
                                                   const struct wl_chunk *chunk, bool unprompted);

enum wl_chunk_role wl_background_role(const struct wl_background *background,
                                      const struct wl_chunk *chunk);

/* True if output with this signature recently arrived while no key was pending. */
bool wl_background_comes_unasked(const struct wl_background *background,
                                 const struct wl_chunk *chunk);

/* Whether unsolicited output has come twice in the last 30 s, and whether it has come once. */
bool wl_background_chatty(const struct wl_background *background, int64_t now_ns);
bool wl_background_disturbed(const struct wl_background *background, int64_t now_ns);

/* Whether two in five of the latest responses had this signature. */
bool wl_background_usual(const struct wl_background *background, uint32_t signature);

/* Whether a chunk in a response's span belongs to it. */
bool wl_response_has(const struct wl_background *background, const struct wl_chunk *chunk);

/* Builds the response around the chunk that drew a key which was sent at `sent_ns`. */
struct wl_response wl_response_around(const struct wl_chunk_list *list,
                                      const struct wl_background *background, size_t key_chunk,
                                      int64_t sent_ns, int64_t quiet_ns);

/* Teaches the background what a response looks like. `alone`: it answered a single key, and the
 * line went quiet after it. */
void wl_response_learn(const struct wl_response *response, struct wl_chunk_list *list,
                       struct wl_background *background, int64_t watched_ns, bool alone);
