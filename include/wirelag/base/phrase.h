/* Text for people: phrases that can be passed by value, their width, and word wrapping. */
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "wirelag/base/text.h"

#define WL_PHRASE_SIZE 640

/* A struct, so that a call can stand among printf's arguments. */
struct wl_phrase {
    char text[WL_PHRASE_SIZE];
};

struct wl_phrase wl_phrase(const char *format, ...) WL_PRINTF(1, 2);
struct wl_phrase wl_vphrase(const char *format, va_list args) WL_PRINTF(1, 0);
void wl_phrase_add(struct wl_phrase *phrase, const char *format, ...) WL_PRINTF(2, 3);

/* Adds an item to the end, after the separator unless it is the first. */
void wl_list_add(struct wl_phrase *list, const char *separator, const char *item);

const char *wl_plural(uint64_t count);                             /* "s" or "" */
struct wl_phrase wl_count_words(uint64_t count, const char *noun); /* "1 key", "2 keys" */

bool wl_locale_is_utf8(void);

/* Moves past one character of a terminated string. An invalid byte reads as '?'. */
uint32_t wl_next_character(const char **text);

/* The terminal columns of `len` bytes. With `ascii`, every character takes one. */
int wl_columns(const char *text, size_t len, bool ascii);

/* Where a line of at most `width` columns ends: at a space, or within a word that is too long. */
const char *wl_line_end(const char *text, int width, bool ascii);

/* Writes a paragraph that starts in `column`, with later lines indented, and ends its last line. A
 * word that is too long stays whole, since it may be a path to copy. */
void wl_put_wrapped(FILE *out, const char *text, int column, int indent, int width);
