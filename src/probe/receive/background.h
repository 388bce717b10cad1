/* Learns which output is background: it counts each signature while no key is pending and among
 * responses, and remembers the usual signature of a whole response. */
#ifndef WIRELAG_PROBE_BACKGROUND_H
#define WIRELAG_PROBE_BACKGROUND_H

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
    bool unprompted; /* also seen long after any key, so it is no late part of a response */
    bool always_cut; /* a cutout with no text, which cannot hide in a response's own frame */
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
    int64_t inside_ns; /* time spent on each kind of sighting */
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

/* Forgets responses, which a knob or a workload changes, and keeps the background. */
void wl_background_forget_responses(struct wl_background *background);

void wl_background_listened(struct wl_background *background, int64_t duration_ns);

/* Learns from a chunk that came while no key was pending, and returns its pattern. `unprompted`: no
 * key came shortly before it. A drawing that keeps coming becomes one of the list's cutouts. */
const struct wl_pattern *wl_background_saw_outside(struct wl_background *background,
                                                   struct wl_chunk_list *list,
                                                   const struct wl_chunk *chunk, bool unprompted);
void wl_background_saw_inside(struct wl_background *background, const struct wl_chunk *chunk);
void wl_background_saw_response(struct wl_background *background, int64_t duration_ns,
                                uint64_t places);
void wl_background_saw_signature(struct wl_background *background, uint32_t signature, bool whole);

enum wl_chunk_role wl_background_role(const struct wl_background *background,
                                      const struct wl_chunk *chunk);

/* False for the first few responses, when a part of them may still pass for background. */
bool wl_background_know_roles(const struct wl_background *background);

/* True if output with this signature recently arrived while no key was pending. */
bool wl_background_comes_unasked(const struct wl_background *background,
                                 const struct wl_chunk *chunk);

/* How many unsolicited drawings to expect in that time. */
double wl_background_unsolicited_in(const struct wl_background *background, int64_t duration_ns);

/* Whether unsolicited output has come twice in the last 30 s, and whether it has come once. */
bool wl_background_chatty(const struct wl_background *background, int64_t now_ns);
bool wl_background_disturbed(const struct wl_background *background, int64_t now_ns);

/* Whether two in five of the latest responses had this signature. */
bool wl_background_usual(const struct wl_background *background, uint32_t signature);

/* False where responses are so varied that an unusual signature says nothing. */
bool wl_background_regular(const struct wl_background *background);

/* Whether recent background could be inside a response that wrote in these places. */
bool wl_background_fits_in(const struct wl_background *background, uint64_t places, int64_t now_ns);

/* True if the signature is that of an earlier response plus that of some known background. */
bool wl_background_stuck_to(const struct wl_background *background, uint32_t signature);

/* Whether a response that wrote in these places has a clock or the like in its own frame: it wrote
 * where unprompted output does, and other responses do without that. */
bool wl_background_shares_frame(const struct wl_background *background, uint64_t places);

#endif
