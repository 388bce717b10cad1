/* Tells a text encoding from the first bytes, and converts from it to UTF-8. */
#include "encoding.h"

#include <string.h>

#include "wirelag/text.h"

enum {
    REPLACEMENT = 0xfffd,
    EVIDENCE_MIN_LEN = 16, /* a serial log may well start with a stray NUL */
    EVIDENCE_MAX_LEN = 4096,
};

#define SIGNATURE(text) (text), sizeof(text) - 1

/* Where one starts with another, the longer comes first. */
static const struct {
    const char *bytes;
    size_t len;
    struct wl_encoding encoding;
} signatures[] = {
    {SIGNATURE("\xef\xbb\xbf"), {1, false, 3, NULL}},
    {SIGNATURE("\xff\xfe\0\0"), {4, false, 4, NULL}},
    {SIGNATURE("\0\0\xfe\xff"), {4, true, 4, NULL}},
    {SIGNATURE("\xff\xfe"), {2, false, 2, NULL}},
    {SIGNATURE("\xfe\xff"), {2, true, 2, NULL}},
    {SIGNATURE("\x1f\x8b\x08"), {.refusal = "compressed with gzip; unpack it with gunzip first"}},
    {SIGNATURE("\xfd\x37zXZ"), {.refusal = "compressed with xz; unpack it with unxz first"}},
    {SIGNATURE("\x28\xb5\x2f\xfd"),
     {.refusal = "compressed with zstd; unpack it with unzstd first"}},
    {SIGNATURE("BZh91AY"), {.refusal = "compressed with bzip2; unpack it with bunzip2 first"}},
    {SIGNATURE("PK\x03\x04"),
     {.refusal = "a zip archive or a workbook (xlsx, ods); unpack it, or save the sheet as CSV"}},
    {SIGNATURE("\xd0\xcf\x11\xe0"),
     {.refusal = "an Office document (xls, doc); save it as CSV or plain text"}},
    {SIGNATURE("%PDF-"), {.refusal = "a PDF document; copy its text into a plain file"}},
    {SIGNATURE("\x89PNG"), {.refusal = "a picture, not text"}},
    {SIGNATURE("\177ELF"), {.refusal = "a program, not text"}},
};

static uint32_t unit_at(const uint8_t *bytes, size_t unit_len, bool big_endian)
{
    uint32_t value = 0;
    for (size_t i = 0; i < unit_len; i++)
        value = value << 8 | bytes[big_endian ? i : unit_len - 1 - i];
    return value;
}

/* Without a mark, wide text shows itself by its ASCII characters, which come padded with NULs. */
static struct wl_encoding guess_unmarked(const uint8_t *bytes, size_t len)
{
    static const struct wl_encoding wide[] = {
        {4, false, 0, NULL}, {4, true, 0, NULL}, {2, false, 0, NULL}, {2, true, 0, NULL}};
    struct wl_encoding best = {.unit_len = 1};
    size_t best_len = len / 3;
    for (size_t i = 0; i < WL_COUNT(wide); i++) {
        size_t ascii_len = 0;
        for (size_t at = 0; at + wide[i].unit_len <= len; at += wide[i].unit_len) {
            const uint32_t unit = unit_at(bytes + at, wide[i].unit_len, wide[i].big_endian);
            ascii_len += unit >= '\t' && unit < 0x7f ? wide[i].unit_len : 0;
        }
        if (ascii_len > best_len) {
            best = wide[i];
            best_len = ascii_len;
        }
    }
    return best;
}

bool wl_encoding_detect(const uint8_t *bytes, size_t len, bool ended, struct wl_encoding *encoding)
{
    for (size_t i = 0; i < WL_COUNT(signatures); i++) {
        const bool whole = len >= signatures[i].len;
        if (memcmp(bytes, signatures[i].bytes, whole ? signatures[i].len : len) != 0)
            continue;
        if (whole)
            *encoding = signatures[i].encoding;
        if (whole || !ended)
            return whole;
    }
    if (!ended && len < EVIDENCE_MIN_LEN && (len < 2 || memchr(bytes, 0, len) != NULL))
        return false;
    *encoding = guess_unmarked(bytes, len < EVIDENCE_MAX_LEN ? len : EVIDENCE_MAX_LEN);
    return true;
}

static size_t ascii_run(const uint8_t *bytes, size_t len)
{
    size_t at = 0;
    for (uint64_t words[4]; len - at >= sizeof words; at += sizeof words) {
        memcpy(words, bytes + at, sizeof words);
        if ((words[0] | words[1] | words[2] | words[3]) & UINT64_C(0x8080808080808080))
            break;
    }
    while (at < len && bytes[at] < 0x80)
        at++;
    return at;
}

size_t wl_encoding_valid_utf8(const uint8_t *bytes, size_t len)
{
    size_t at = 0;
    for (;;) {
        at += ascii_run(bytes + at, len - at);
        uint32_t code = 0;
        const size_t count = wl_utf8_decode((const char *)bytes + at, len - at, &code);
        if (count == 0)
            return at;
        at += count;
    }
}

static size_t put_utf8(uint32_t code, char *out)
{
    if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        code = REPLACEMENT;
    static const uint8_t leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    const size_t count = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = count - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(leads[count] | code);
    return count;
}

/* Windows-1252 differs from Latin-1 only from 0x80 to 0x9f. */
static uint32_t from_windows_1252(uint8_t byte)
{
    static const uint16_t codes[] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178,
    };
    return byte >= 0x80 && byte < 0xa0 ? codes[byte - 0x80] : byte;
}

/* Whether more bytes could still make these a UTF-8 character. */
static bool is_cut_short(const uint8_t *bytes, size_t len)
{
    const size_t count = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || len >= count)
        return false;
    for (size_t i = 1; i < len; i++)
        if ((bytes[i] & 0xc0) != 0x80)
            return false;
    return true;
}

static size_t convert_narrow(const uint8_t *bytes, size_t len, bool ended, size_t *used, char *out)
{
    size_t at = 0;
    size_t out_len = 0;
    while (at < len) {
        const size_t valid_len = wl_encoding_valid_utf8(bytes + at, len - at);
        memcpy(out + out_len, bytes + at, valid_len);
        at += valid_len;
        out_len += valid_len;
        if (at == len || (!ended && is_cut_short(bytes + at, len - at)))
            break;
        out_len += put_utf8(from_windows_1252(bytes[at++]), out + out_len);
    }
    *used = at;
    return out_len;
}

static size_t convert_wide(const struct wl_encoding *encoding, const uint8_t *bytes, size_t len,
                           bool ended, size_t *used, char *out)
{
    const size_t unit_len = encoding->unit_len;
    size_t at = 0;
    size_t out_len = 0;
    while (len - at >= unit_len) {
        uint32_t code = unit_at(bytes + at, unit_len, encoding->big_endian);
        if (unit_len == 2 && (code & 0xfc00) == 0xd800) {
            if (len - at < 4 && !ended)
                break;
            const uint32_t low =
                len - at < 4 ? 0 : unit_at(bytes + at + 2, 2, encoding->big_endian);
            if ((low & 0xfc00) == 0xdc00) {
                code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
                at += 2;
            }
        }
        out_len += put_utf8(code, out + out_len);
        at += unit_len;
    }
    if (ended && at < len) {
        out_len += put_utf8(REPLACEMENT, out + out_len);
        at = len;
    }
    *used = at;
    return out_len;
}

size_t wl_encoding_convert(const struct wl_encoding *encoding, const uint8_t *bytes, size_t len,
                           bool ended, size_t *used, char *out)
{
    return encoding->unit_len == 1 ? convert_narrow(bytes, len, ended, used, out)
                                   : convert_wide(encoding, bytes, len, ended, used, out);
}
