/* What this board has been seen to do: the pieces that it sends when no key is waiting for an
 * answer, those that come with keys, and the usual shape of a whole response. */
#ifndef WIRELAG_MEASURE_HABITS_H
#define WIRELAG_MEASURE_HABITS_H

#include "strip.h"

enum { WL_PATTERNS = 64, WL_SHAPES = 32 };

enum wl_piece_role {
    WL_PIECE_UNKNOWN,
    WL_PIECE_RESPONSE,
    WL_PIECE_BACKGROUND,
};

struct wl_pattern {
    uint32_t id;
    uint32_t shape;
    uint32_t inside;  /* sightings among the pieces of a response */
    uint32_t outside; /* and while no key was waiting */
    uint64_t places;
    bool unprompted; /* also seen long after any key, so it is no late part of a response */
    int64_t seen_ns;
    int64_t outside_ns; /* when it was last seen outside */
};

/* The pieces of a response before and after the one that draws the key. */
struct wl_layout {
    size_t lead_pieces;
    size_t tail_pieces;
};

/* Starts zeroed. */
struct wl_habits {
    struct wl_pattern patterns[WL_PATTERNS];
    uint32_t responses;
    int64_t inside_ns; /* time spent on each kind of sighting */
    int64_t outside_ns;
    int64_t stray_ns[2]; /* the last two occasions on which output came unasked */

    uint32_t shapes[WL_SHAPES]; /* of the latest responses to single keys */
    bool whole[WL_SHAPES];      /* nothing of the editor's had been left out of it */
    size_t shape_count;
    uint64_t places[WL_SHAPES]; /* that the latest responses of any kind wrote in */
    size_t places_count;
    struct wl_layout layout; /* of the usual response */
    struct wl_layout last_layout;
    bool bare_echo; /* the usual response is the letter and nothing else */
};

/* Forgets responses, which a knob or a workload changes, and keeps the background. */
void wl_habits_forget_responses(struct wl_habits *habits);

void wl_habits_listened(struct wl_habits *habits, int64_t duration_ns);

/* Returns the piece's pattern. `unprompted`: no key came shortly before it. */
const struct wl_pattern *wl_habits_saw_outside(struct wl_habits *habits,
                                               const struct wl_piece *piece, bool unprompted);
void wl_habits_saw_inside(struct wl_habits *habits, const struct wl_piece *piece);
void wl_habits_saw_response(struct wl_habits *habits, int64_t duration_ns, uint64_t places);
void wl_habits_saw_shape(struct wl_habits *habits, uint32_t shape, bool whole);

enum wl_piece_role wl_habits_role(const struct wl_habits *habits, const struct wl_piece *piece);

/* False for the first few responses, when a part of them may still pass for background. */
bool wl_habits_know_roles(const struct wl_habits *habits);

/* Whether its like has lately come with no key waiting. */
bool wl_habits_comes_unasked(const struct wl_habits *habits, const struct wl_piece *piece);

/* How many drawings that no key prompted are to be expected in so long. */
double wl_habits_strays_in(const struct wl_habits *habits, int64_t duration_ns);

/* Whether output keeps coming unasked, and whether any has lately. */
bool wl_habits_chatty(const struct wl_habits *habits, int64_t now_ns);
bool wl_habits_disturbed(const struct wl_habits *habits, int64_t now_ns);

/* Whether two in five of the latest responses had this shape. */
bool wl_habits_usual(const struct wl_habits *habits, uint32_t shape);

/* False where responses are so varied that an unusual shape says nothing. */
bool wl_habits_regular(const struct wl_habits *habits);

/* Whether it is a shape that has been seen, with some known background stuck to it. */
bool wl_habits_carries_background(const struct wl_habits *habits, uint32_t shape);

/* Whether a response that wrote in these places has a clock or the like in its own frame: it wrote
 * where unprompted output does, and other responses do without that. */
bool wl_habits_shares_frame(const struct wl_habits *habits, uint64_t places);

#endif
