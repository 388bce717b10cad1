#include "wirelag/base/text.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

size_t wl_utf8_decode(const char *text, size_t len, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (len == 0)
        return 0;
    if (bytes[0] < 0x80) {
        *code = bytes[0];
        return 1;
    }
    const size_t count = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || count > len)
        return 0;
    uint32_t value = bytes[0] & (0x7fU >> count);
    for (size_t i = 1; i < count; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < smallest[count] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code = value;
    return count;
}

bool wl_text_copy(char *out, size_t size, const char *text)
{
    size_t len = strnlen(text, size);
    const bool fits = len < size;
    if (!fits) {
        len = size - 1;
        while (len > 0 && ((uint8_t)text[len] & 0xc0) == 0x80)
            len--;
    }
    memmove(out, text, len);
    out[len] = '\0';
    return fits;
}

void wl_text_append(char *out, size_t size, const char *format, ...)
{
    const size_t len = strlen(out);
    va_list args;
    va_start(args, format);
    vsnprintf(out + len, size - len, format, args);
    va_end(args);
}

bool wl_steers_terminal(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

const char *wl_text_printable(char *out, size_t size, const char *text, size_t len)
{
    size_t used = 0;
    for (size_t at = 0; at < len;) {
        uint32_t code = 0;
        const size_t count = wl_utf8_decode(text + at, len - at, &code);
        const bool keep = count > 0 && !wl_steers_terminal(code);
        if (used + (keep ? count : 1) >= size)
            break;
        memmove(out + used, keep ? text + at : "?", keep ? count : 1);
        used += keep ? count : 1;
        at += count > 0 ? count : 1;
    }
    out[used] = '\0';
    return out;
}

void wl_error_set(struct wl_error *err, const char *format, ...)
{
    /* Formatted aside, so that an argument may be the cause that is being wrapped. */
    char text[sizeof err->text];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    wl_text_printable(err->text, sizeof err->text, text, strlen(text));
}

size_t wl_escape_len(const char *text, size_t len)
{
    const uint8_t *bytes = (const uint8_t *)text;
    const bool csi = len > 1 && bytes[1] == '[';
    size_t at = csi ? 2 : 1;
    while (at < len && bytes[at] >= ' ' && bytes[at] < (csi ? '@' : '0'))
        at++;
    return at < len && bytes[at] >= '0' ? at + 1 : at;
}

size_t wl_text_plain(char *out, const char *text, size_t len)
{
    size_t used = 0;
    for (size_t at = 0; at < len;) {
        if (text[at] == '\033')
            at += wl_escape_len(text + at, len - at);
        else
            out[used++] = text[at++];
    }
    out[used] = '\0';
    return used;
}

uint32_t wl_text_hash(const char *text, size_t len)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < len; i++)
        hash = (hash ^ (uint8_t)text[i]) * 16777619U;
    return hash;
}

bool wl_parse_u64(const char *text, uint64_t *value)
{
    if (*text == '\0' || text[strspn(text, "0123456789")] != '\0')
        return false;
    errno = 0;
    *value = strtoull(text, NULL, 10);
    return errno == 0;
}

bool wl_parse_double(const char *text, double *value)
{
    if (*text == '\0' || text[strspn(text, "0123456789.+-eE")] != '\0')
        return false;
    char *end = NULL;
    *value = strtod(text, &end);
    return *end == '\0' && isfinite(*value);
}

bool wl_parse_bool(const char *text, bool *value)
{
    static const char *const words[] = {"no", "yes", "off", "on", "false", "true", "0", "1"};
    for (size_t i = 0; i < WL_COUNT(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *value = i % 2 == 1;
            return true;
        }
    }
    return false;
}

enum { SUGGEST_MAX_LEN = 40 };

/* Edits from one to the other, where swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_len, const char *b, size_t b_len)
{
    size_t cost[SUGGEST_MAX_LEN + 1][SUGGEST_MAX_LEN + 1] = {{0}};
    for (size_t i = 0; i <= a_len; i++) {
        for (size_t j = 0; j <= b_len; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t change = strncasecmp(a + i - 1, b + j - 1, 1) == 0 ? 0 : 1;
            cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + change);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_len][b_len];
}

void wl_suggest(struct wl_suggestion *suggestion, const char *name)
{
    const size_t typed_len = strlen(suggestion->typed);
    const size_t name_len = strlen(name);
    if (typed_len > SUGGEST_MAX_LEN || name_len > SUGGEST_MAX_LEN)
        return;
    const size_t distance = edit_distance(suggestion->typed, typed_len, name, name_len);
    const size_t shared_len = MIN(typed_len, name_len);
    const bool same_start = shared_len >= 3 && strncmp(suggestion->typed, name, shared_len) == 0;
    if (distance > 1 + typed_len / 4 && !same_start)
        return;
    if (suggestion->best == NULL || distance < suggestion->distance) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}
