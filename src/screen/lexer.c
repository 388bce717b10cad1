#include "lexer.h"

#include <string.h>

#include "wirelag/base/text.h"

enum { BEL = 0x07, CAN = 0x18, SUB = 0x1a, ESC = 0x1b, DEL = 0x7f };

static void keep(struct wl_lexer *lexer, uint8_t byte)
{
    if (lexer->len < sizeof lexer->text - 1) {
        lexer->text[lexer->len] = (char)byte;
        lexer->text[lexer->len + 1] = '\0';
    }
    lexer->len++;
}

static enum wl_lexeme finish(struct wl_lexer *lexer, enum wl_lexeme lexeme)
{
    lexer->state = WL_LEX_GROUND;
    return lexer->len < sizeof lexer->text ? lexeme : WL_LEXEME_SKIPPED;
}

static enum wl_lexeme start(struct wl_lexer *lexer, uint8_t byte)
{
    lexer->len = 0;
    lexer->code = byte;
    keep(lexer, byte);
    if (byte == ESC || (byte >= 0xc2 && byte <= 0xf4)) {
        lexer->state = byte == ESC ? WL_LEX_ESCAPE : WL_LEX_UTF8;
        return WL_LEXEME_MORE;
    }
    if (byte > DEL)
        return finish(lexer, WL_LEXEME_INVALID);
    return finish(lexer, byte < ' ' || byte == DEL ? WL_LEXEME_CONTROL : WL_LEXEME_CHARACTER);
}

static enum wl_lexeme continue_utf8(struct wl_lexer *lexer, uint8_t byte)
{
    if (byte < 0x80)
        return start(lexer, byte);
    keep(lexer, byte);
    if (wl_utf8_decode(lexer->text, lexer->len, &lexer->code) > 0)
        return finish(lexer, lexer->code >= 0xa0 ? WL_LEXEME_CHARACTER : WL_LEXEME_INVALID);
    return byte >= 0xc0 || lexer->len == 4 ? finish(lexer, WL_LEXEME_INVALID) : WL_LEXEME_MORE;
}

static enum wl_lexeme continue_sequence(struct wl_lexer *lexer, uint8_t byte)
{
    if (byte > DEL)
        return finish(lexer, WL_LEXEME_INVALID);
    if (byte < ' ' || byte == DEL)
        return WL_LEXEME_CONTROL;
    keep(lexer, byte);
    if (lexer->state == WL_LEX_CSI)
        return byte >= '@' ? finish(lexer, WL_LEXEME_CSI) : WL_LEXEME_MORE;
    if (lexer->len == 2 && strchr("[]PX^_", byte) != NULL) {
        lexer->state = byte == '[' ? WL_LEX_CSI : WL_LEX_STRING;
        return WL_LEXEME_MORE;
    }
    return byte >= '0' ? finish(lexer, WL_LEXEME_ESCAPE) : WL_LEXEME_MORE;
}

enum wl_lexeme wl_lexer_step(struct wl_lexer *lexer, uint8_t byte)
{
    if (lexer->state == WL_LEX_GROUND || byte == ESC || byte == CAN || byte == SUB)
        return start(lexer, byte);
    if (lexer->state == WL_LEX_UTF8)
        return continue_utf8(lexer, byte);
    if (lexer->state != WL_LEX_STRING)
        return continue_sequence(lexer, byte);
    /* A string has no longest length, since it may hold an image. */
    return byte == BEL ? finish(lexer, WL_LEXEME_SKIPPED) : WL_LEXEME_MORE;
}

unsigned wl_lexer_parameter_count(const struct wl_lexer *csi)
{
    unsigned count = 1;
    for (const char *at = csi->text; *at != '\0'; at++)
        count += *at == ';';
    return count;
}

unsigned wl_lexer_parameter(const struct wl_lexer *csi, unsigned index)
{
    unsigned value = 0;
    unsigned passed = 0;
    for (const char *at = csi->text; *at != '\0' && passed <= index; at++) {
        passed += *at == ';';
        if (passed == index && *at >= '0' && *at <= '9')
            value = 10 * value + (unsigned)(*at - '0');
        if (value > UINT16_MAX)
            return UINT16_MAX;
    }
    return value;
}
