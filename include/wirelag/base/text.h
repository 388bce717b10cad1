/* Small string helpers. None allocates. The program sets only LC_CTYPE, so printf and strtod use a
 * decimal point under any locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "wirelag/base/error.h"

/* Decodes one UTF-8 character. Returns its length, or 0 if the bytes are not valid UTF-8. */
size_t wl_utf8_decode(const char *text, size_t len, uint32_t *code);

/* Copies with a terminator, cutting between characters. False if it had to cut. */
bool wl_text_copy(char *out, size_t size, const char *text);

/* Appends to a terminated string, as far as there is room. */
void wl_text_append(char *out, size_t size, const char *format, ...) WL_PRINTF(3, 4);

/* Whether it is a control character or a direction override. */
bool wl_steers_terminal(uint32_t code);

/* Copies text for display: control characters, direction overrides and invalid UTF-8 become '?'.
 * `out` may be `text`. Returns `out`. */
const char *wl_text_printable(char *out, size_t size, const char *text, size_t len);

/* The length of the escape sequence that the text starts with, or of as much of it as is there. */
size_t wl_escape_len(const char *text, size_t len);

/* Copies text without its escape sequences, adds a terminator and returns the length. `out` needs
 * room for `len` + 1. */
size_t wl_text_plain(char *out, const char *text, size_t len);

uint32_t wl_text_hash(const char *text, size_t len); /* FNV-1a */

/* Whole-string decimal numbers. wl_parse_double refuses nan, inf and hexadecimal. */
bool wl_parse_u64(const char *text, uint64_t *value);
bool wl_parse_double(const char *text, double *value);

/* yes/no, on/off, true/false or 1/0, in any case. */
bool wl_parse_bool(const char *text, bool *value);

/* Finds the nearest of the names offered to it, for "did you mean". Start with only `typed` set. */
struct wl_suggestion {
    const char *typed;
    const char *best; /* NULL while nothing offered is near */
    size_t distance;
};

void wl_suggest(struct wl_suggestion *suggestion, const char *name);
