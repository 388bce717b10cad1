/* The board's recent output as chunks: stretches of one source with no pause inside. A chunk's
 * signature sums the hashes of its controls and sequences. It leaves text out, so that every key's
 * response has much the same signature, and it adds up, so that it does not matter where a response
 * happened to be cut. */
#pragma once

#include "receive/intake.h"

enum { WL_CHUNKS_MAX = 256, WL_CUTOUTS = 4, WL_CUTOUT_TOKENS = 64 };

struct wl_chunk {
    int64_t first_ns;
    int64_t last_ns;
    int64_t moved_ns; /* when it last moved the cursor, if a key was watching; or 0 */
    uint32_t bytes;
    uint32_t signature;
    uint32_t tokens; /* other than text */
    uint32_t glyphs;
    uint32_t frames;       /* how often the list's `frame_closing` came */
    uint64_t places;       /* a bit for each part of the screen written in, off the typed row */
    uint32_t closing;      /* its last token */
    uint32_t opening;      /* its first token */
    uint8_t opening_count; /* how often that came before the key was drawn */
    uint8_t source;

    bool queued; /* it came right behind other output, which may have held it up */
    bool draws_key;
};

/* A place where the last chunk could be cut: the chunk up to there, and when the rest began. */
struct wl_cut {
    struct wl_chunk head;
    int64_t rest_ns;
};

/* Starts zeroed. */
struct wl_chunk_list {
    struct wl_chunk chunks[WL_CHUNKS_MAX]; /* the last one grows when they run out */
    size_t count;
    /* What parts responses that come back to back; each is 0 if it is not known. */
    uint32_t frame_opening; /* the token that the chunk with the key starts with */
    uint32_t lead_opening; /* the one that a response starts with, where that is an earlier chunk */
    uint32_t frame_closing;   /* the one that the first response ended with */
    bool several_keys;        /* several keys are in flight, so frames have to be parted */
    size_t first_token_count; /* how often the list's first token has come */

    /* Unsolicited drawings, such as a clock. Each is cut out as a chunk of its own, even when no
     * pause parts it from a response. */
    struct wl_chunk cutouts[WL_CUTOUTS];
    size_t cutout_count;

    struct wl_cut before_token; /* the one now arriving */
    struct wl_cut before_frame; /* its `rest_ns` is 0 if the chunk has no frame opening */
    struct wl_cut before[WL_CUTOUT_TOKENS]; /* each of the latest tokens */
    size_t uncut_tokens;                    /* since the chunk began or drew a key */
    bool sealed;                            /* the next byte starts a new chunk */
};

void wl_chunk_list_clear(struct wl_chunk_list *list);

/* Returns whether it is new, and distinct enough to be known inside other output. */
bool wl_chunk_list_add_cutout(struct wl_chunk_list *list, const struct wl_chunk *chunk);

/* Call for each span, then for each byte of it, and after a byte for the token that it completes.
 * A `token` of 0 is text. */
void wl_chunk_list_span(struct wl_chunk_list *list, const struct wl_span *span, bool mid_sequence);
void wl_chunk_list_bytes(struct wl_chunk_list *list, size_t len, int64_t time_ns,
                         bool starts_token);
void wl_chunk_list_token(struct wl_chunk_list *list, uint32_t token, uint64_t place);

/* The last token drew a key; returns its chunk. With several keys, frames that came back to back
 * are parted at the last opening. Where the answer is a bare echo, each read of one is a frame. */
size_t wl_chunk_list_key_drawn(struct wl_chunk_list *list, bool bare_echo);

static inline struct wl_chunk *wl_last_chunk(struct wl_chunk_list *list)
{
    return &list->chunks[list->count - 1];
}
