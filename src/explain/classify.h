/* Plays a response over the screen as it was, and says what each byte was good for. */
#pragma once

#include "flicker.h"
#include "wirelag/model/responses.h"

struct wl_byte {
    int64_t time_ns;
    uint8_t value;
    bool own;       /* it is part of the response, and did not only come during it */
    bool shows;     /* it ends synchronized output, so that the held picture appears */
    uint8_t string; /* 1 + the slot of a stage string that followed it, or 0 */
    uint8_t token;  /* the enum wl_token_kind that it completes */
    uint8_t use;    /* enum wl_use */
};

struct wl_classifier {
    struct wl_screen *screen;
    int columns;
    int rows;
    uint32_t plain_style;
    struct wl_cell before[WL_CELLS_MAX];  /* the response, or since the terminal last moved cells */
    struct wl_cell shifted[WL_CELLS_MAX]; /* the same, had the terminal moved what has moved */
    uint32_t writers[WL_CELLS_MAX];       /* 1 + the index of the last byte to write each since */
    uint8_t cell_uses[WL_CELLS_MAX];
    struct wl_picture first_picture; /* these two are around the last response */
    struct wl_picture last_picture;
    struct wl_flicker flicker;
    int needless_bytes; /* of the last response: what the shorter rewrite spares, of any class */
};

/* No cell counts as left the same until it has been drawn again. */
void wl_classifier_forget(struct wl_classifier *classifier);

/* Plays one byte. Of the glyphs, only a combining mark `edits`. */
struct wl_token wl_classifier_step(struct wl_classifier *classifier, uint8_t byte);

/* Sets each byte's `token` and `use`, and the sample's classes, spare bytes and blank time. */
void wl_classify(struct wl_classifier *classifier, struct wl_byte *bytes, size_t len,
                 struct wl_sample *sample);

/* Writes what was last classified as a kept response. False if it is too long for one. */
bool wl_describe_response(struct wl_classifier *classifier, const struct wl_byte *bytes, size_t len,
                          int64_t sent_ns, char out[WL_RESPONSE_MAX_BYTES]);
