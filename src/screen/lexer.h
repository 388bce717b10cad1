/* Cuts terminal output into whole characters, controls and sequences. libtsm gets only whole ones,
 * so a sequence that a reset cut short can be dropped without disturbing the screen. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum wl_lexeme {
    WL_LEXEME_MORE,
    WL_LEXEME_CHARACTER,
    WL_LEXEME_CONTROL,
    WL_LEXEME_ESCAPE,
    WL_LEXEME_CSI,
    WL_LEXEME_SKIPPED, /* a string such as a window title, or an overlong sequence */
    WL_LEXEME_INVALID,
};

enum wl_lexer_state { WL_LEX_GROUND, WL_LEX_UTF8, WL_LEX_ESCAPE, WL_LEX_CSI, WL_LEX_STRING };

/* Starts zeroed. After a character, escape or CSI, `text` holds its `len` bytes and a NUL. */
struct wl_lexer {
    enum wl_lexer_state state;
    char text[96];
    size_t len;
    uint32_t code; /* of a character */
};

enum wl_lexeme wl_lexer_step(struct wl_lexer *lexer, uint8_t byte);

/* The numbers of a CSI that has just ended. One that is left out is 0, and none is above 65535. */
unsigned wl_lexer_parameter_count(const struct wl_lexer *csi);
unsigned wl_lexer_parameter(const struct wl_lexer *csi, unsigned index);
