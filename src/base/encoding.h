/* Tells a text encoding from the first bytes, and converts from it to UTF-8. No input or output. */
#ifndef WIRELAG_BASE_ENCODING_H
#define WIRELAG_BASE_ENCODING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A byte of input never becomes more than this many bytes of UTF-8. */
#define WL_ENCODING_GROWTH 3

struct wl_encoding {
    size_t unit_len; /* 1 for UTF-8 mixed with Windows-1252, 2 for UTF-16, 4 for UTF-32 */
    bool big_endian;
    size_t mark_len;     /* of the byte order mark */
    const char *refusal; /* if it is not text at all: what it is, and what to do */
};

/* False if it takes more bytes to tell, which is never so once the input has `ended`. */
bool wl_encoding_detect(const uint8_t *bytes, size_t len, bool ended, struct wl_encoding *encoding);

/* How many of the leading bytes are whole, valid UTF-8 characters. */
size_t wl_encoding_valid_utf8(const uint8_t *bytes, size_t len);

/* Converts all but a last character that is not whole yet. Returns the length written to `out`,
 * and in `used` the length read. */
size_t wl_encoding_convert(const struct wl_encoding *encoding, const uint8_t *bytes, size_t len,
                           bool ended, size_t *used, char *out);

#endif
