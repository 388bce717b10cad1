/* The board's recent output as pieces: stretches of one source with no pause inside. A piece's
 * shape sums the hashes of its controls and sequences. It leaves text out, so that every key's
 * response has much the same shape, and it adds up, so that it does not matter where a response
 * happened to be cut. */
#ifndef WIRELAG_MEASURE_STRIP_H
#define WIRELAG_MEASURE_STRIP_H

#include "intake.h"

enum { WL_STRIP_PIECES = 256 };

struct wl_piece {
    int64_t first_ns;
    int64_t last_ns;
    uint32_t bytes;
    uint32_t shape;
    uint32_t opening;      /* its first token */
    uint8_t opening_count; /* how often that came before the key was drawn */
    uint8_t source;
    bool has_text;
    bool queued; /* it came right behind other output, which may have held it up */
    bool draws_key;
};

/* Starts zeroed. */
struct wl_strip {
    struct wl_piece pieces[WL_STRIP_PIECES]; /* the last one grows when they run out */
    size_t count;
    uint32_t frame_opening; /* the token that a frame starts with, or 0 if that is not known */

    /* The last piece as it was before the token now arriving, and before its last frame opening. */
    struct wl_piece before_token;
    struct wl_piece before_frame;
    int64_t token_ns;
    int64_t frame_ns; /* 0 if there is no such opening */
};

void wl_strip_clear(struct wl_strip *strip);

/* Call for each span, then for each byte of it, and after a byte for the token that it completes.
 * A `token` of 0 is text. */
void wl_strip_span(struct wl_strip *strip, const struct wl_span *span, bool mid_sequence);
void wl_strip_bytes(struct wl_strip *strip, size_t len, int64_t time_ns, bool starts_token);
void wl_strip_token(struct wl_strip *strip, uint32_t token);

/* The last token drew a key; returns its piece. With `split`, frames that came back to back are
 * parted at the last opening. Where the answer is a bare echo, each read of one is a frame. */
size_t wl_strip_key_drawn(struct wl_strip *strip, bool split, bool bare_echo);

#endif
