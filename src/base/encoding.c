#include "encoding.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

#include "wirelag/base/text.h"

enum { MARK_LEN = 4 }; /* of the longest byte order mark */

bool wl_converter_open(struct wl_converter *converter)
{
    /* Encodings are built into libmagic, so it is given no database of file types. */
    converter->magic =
        magic_open(MAGIC_MIME_ENCODING | (MAGIC_NO_CHECK_BUILTIN & ~MAGIC_NO_CHECK_ENCODING) |
                   MAGIC_NO_CHECK_SOFT);
    return converter->magic != NULL && magic_load(converter->magic, "/dev/null") == 0;
}

void wl_converter_close(struct wl_converter *converter)
{
    if (converter->magic != NULL)
        magic_close(converter->magic);
}

/* iconv's name for the first bytes. libmagic calls a log with line noise binary, and tells
 * Windows-1252 from Latin-1 and ASCII only by rare characters. It names no single byte. */
static const char *name_encoding(struct wl_converter *converter, size_t len)
{
    /* glibc has UTF-8 built in, and a small system may lack its modules for the rest. */
    size_t ascii_len = 0;
    while (ascii_len < len && (uint8_t)converter->raw[ascii_len] < 0x80)
        ascii_len++;
    if (ascii_len == len)
        return "UTF-8";
    memcpy(converter->text, converter->raw, len);
    converter->text[len] = '\n';
    const char *name = magic_buffer(converter->magic, converter->text, len + 1);
    if (name == NULL || strcmp(name, "utf-8") == 0 || strcmp(name, "binary") == 0)
        return "UTF-8";
    return "WINDOWS-1252";
}

/* libmagic is shown only the byte order mark, since it would call a log with line noise binary. */
static void look_for_mark(struct wl_converter *converter)
{
    for (size_t len = MARK_LEN; len >= 2 && converter->wide[0] == '\0'; len /= 2) {
        const char *name =
            len <= converter->raw_len ? magic_buffer(converter->magic, converter->raw, len) : NULL;
        if (name != NULL && strstr(name, len == MARK_LEN ? "utf-32" : "utf-16") == name)
            wl_text_copy(converter->wide, sizeof converter->wide, name);
        converter->unit_len = converter->wide[0] != '\0' ? len : 1;
    }
}

/* A UTF-8 character that a read cut in two would pass for Latin-1, so it waits for the rest. */
static size_t len_before_cut_character(const struct wl_converter *converter)
{
    size_t len = converter->raw_len;
    while (len > 0 && (uint8_t)converter->raw[len - 1] >= 0x80)
        len--;
    return len == 0 && converter->raw_len == WL_PIECE_SIZE ? WL_PIECE_SIZE : len;
}

/* glibc's iconv lets codes above U+10FFFF through, which no JSON or XML writer takes. */
static void blank_out_non_unicode(char *text, size_t len)
{
    for (size_t at = 0; at < len;) {
        const size_t character_len = wl_utf8_decode(text + at, len - at, &(uint32_t){0});
        if (character_len == 0)
            text[at] = '?';
        at += character_len;
    }
}

bool wl_convert(struct wl_converter *converter, bool ended, size_t *len)
{
    *len = 0;
    if (converter->unit_len == 0 && converter->raw_len < MARK_LEN && !ended)
        return true;
    if (converter->unit_len == 0)
        look_for_mark(converter);
    /* Other text is named piece by piece, since a long file may have its first accent anywhere. */
    const bool wide = converter->unit_len > 1;
    size_t left = wide || ended ? converter->raw_len : len_before_cut_character(converter);
    const char *encoding = wide ? converter->wide : name_encoding(converter, left);
    iconv_t to_utf8 = iconv_open("UTF-8", encoding);
    if ((intptr_t)to_utf8 == -1)
        return false;
    char *in = converter->raw;
    char *out = converter->text;
    while (iconv(to_utf8, &in, &left, &out, &(size_t){WL_UTF8_GROWTH * left}) == (size_t)-1) {
        if (errno == EINVAL && !ended)
            break;
        const size_t skipped = left < converter->unit_len ? left : converter->unit_len;
        out = stpcpy(out, "\ufffd");
        in += skipped;
        left -= skipped;
    }
    iconv_close(to_utf8);
    *len = (size_t)(out - converter->text);
    if (strcmp(encoding, "UTF-8") == 0)
        blank_out_non_unicode(converter->text, *len);
    converter->raw_len -= (size_t)(in - converter->raw);
    memmove(converter->raw, in, converter->raw_len);
    return true;
}
