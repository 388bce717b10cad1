/* libmagic names the encoding of a stream of text, and iconv converts it to UTF-8. */
#pragma once

#include <magic.h>
#include <stdbool.h>
#include <stddef.h>

enum { WL_PIECE_SIZE = 64 * 1024, WL_UTF8_GROWTH = 3 /* bytes for one of input, at most */ };

struct wl_converter {
    magic_t magic;
    size_t unit_len; /* 1, or 2 or 4 after a byte order mark of UTF-16 or UTF-32; 0 until known */
    char wide[16];   /* the name of that encoding */
    size_t raw_len;
    char raw[WL_PIECE_SIZE]; /* the caller adds the stream's bytes here */
    char text[WL_PIECE_SIZE * WL_UTF8_GROWTH + 1];
};

/* Takes a zeroed converter. Close it even after a failure. */
bool wl_converter_open(struct wl_converter *converter);
void wl_converter_close(struct wl_converter *converter);

/* Moves `raw` to `text`, but for a last character that may not be whole until the stream has
 * `ended`. False if this system's iconv lacks the encoding. */
bool wl_convert(struct wl_converter *converter, bool ended, size_t *len);
