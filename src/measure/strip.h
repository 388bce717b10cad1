/* The board's recent output as pieces: stretches of one source with no pause inside. A piece's
 * shape sums the hashes of its controls and sequences. It leaves text out, so that every key's
 * response has much the same shape, and it adds up, so that it does not matter where a response
 * happened to be cut. */
#ifndef WIRELAG_MEASURE_STRIP_H
#define WIRELAG_MEASURE_STRIP_H

#include "intake.h"

enum { WL_STRIP_PIECES = 256, WL_MOTIFS = 4, WL_MOTIF_TOKENS = 64 };

struct wl_piece {
    int64_t first_ns;
    int64_t last_ns;
    uint32_t bytes;
    uint32_t shape;
    uint32_t tokens; /* other than text */
    uint32_t glyphs;
    uint64_t
        places; /* a bit for each part of the screen that it writes in, but for the typed row */
    uint32_t closing;      /* its last token */
    uint32_t opening;      /* its first token */
    uint8_t opening_count; /* how often that came before the key was drawn */
    uint8_t source;

    bool queued; /* it came right behind other output, which may have held it up */
    bool draws_key;
};

/* A place where the last piece could be cut: the piece up to there, and when the rest began. */
struct wl_cut {
    struct wl_piece head;
    int64_t rest_ns;
};

/* Starts zeroed. */
struct wl_strip {
    struct wl_piece pieces[WL_STRIP_PIECES]; /* the last one grows when they run out */
    size_t count;
    /* What parts responses that come back to back; each is 0 if it is not known. */
    uint32_t frame_opening; /* the token that the piece with the key starts with */
    uint32_t lead_opening; /* the one that a response starts with, where that is an earlier piece */
    bool several_keys;     /* are in flight, so parting is called for */
    size_t first_token_count; /* how often the strip's first token has come */

    /* Drawings that come unasked, such as a clock. One gets a piece of its own even when it comes
     * in the same breath as a response. */
    struct wl_piece motifs[WL_MOTIFS];
    size_t motif_count;

    struct wl_cut before_token; /* the one now arriving */
    struct wl_cut before_frame; /* its `rest_ns` is 0 if the piece has no frame opening */
    struct wl_cut before[WL_MOTIF_TOKENS]; /* each of the latest tokens */
    size_t uncut_tokens;                   /* since the piece began or drew a key */
    bool sealed;                           /* the next byte starts a new piece */
};

void wl_strip_clear(struct wl_strip *strip);

/* Returns whether it is new, and distinct enough to be known inside other output. */
bool wl_strip_add_motif(struct wl_strip *strip, const struct wl_piece *piece);

/* Call for each span, then for each byte of it, and after a byte for the token that it completes.
 * A `token` of 0 is text. */
void wl_strip_span(struct wl_strip *strip, const struct wl_span *span, bool mid_sequence);
void wl_strip_bytes(struct wl_strip *strip, size_t len, int64_t time_ns, bool starts_token);
void wl_strip_token(struct wl_strip *strip, uint32_t token, uint64_t place);

/* The last token drew a key; returns its piece. With several keys, frames that came back to back
 * are parted at the last opening. Where the answer is a bare echo, each read of one is a frame. */
size_t wl_strip_key_drawn(struct wl_strip *strip, bool bare_echo);

#endif
