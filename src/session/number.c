/* Reads decimal points and commas, thousands marks and exponents, without floating point. */
#include "table.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { NUMBER_BYTES_MAX = 64, EXPONENT_MAX = 400 };

/* A number taken apart. The spaces and apostrophes that group thousands have become '_'. */
struct parts {
    bool negative;
    int exponent;
    size_t len;
    char body[NUMBER_BYTES_MAX + 1]; /* digits and marks */
};

bool wl_cell_is_absent(struct cell cell)
{
    static const char *const words[] = {"", "NA", "N/A", "#N/A", "NaN", "null", "None", "<NA>"};
    for (size_t i = 0; i < WL_COUNT(words); i++)
        if (cell.len == strlen(words[i]) && strncasecmp(cell.text, words[i], cell.len) == 0)
            return true;
    return false;
}

static bool skip(const char **at, const char *end, const char *prefix)
{
    const size_t len = strlen(prefix);
    const bool there = (size_t)(end - *at) >= len && memcmp(*at, prefix, len) == 0;
    *at += there ? len : 0;
    return there;
}

static bool skip_spacer(const char **at, const char *end)
{
    return skip(at, end, " ") || skip(at, end, "'") || skip(at, end, "\u00a0") ||
           skip(at, end, "\u202f") || skip(at, end, "\u2009") || skip(at, end, "\u2019");
}

static bool take_apart(struct cell cell, struct parts *parts)
{
    const char *at = cell.text;
    const char *end = at + cell.len;
    if (cell.len > NUMBER_BYTES_MAX)
        return false;
    *parts = (struct parts){0};
    while (skip_spacer(&at, end))
        continue;
    parts->negative = !skip(&at, end, "+") && (skip(&at, end, "-") || skip(&at, end, "\u2212"));
    while (at < end && *at != 'e' && *at != 'E') {
        if (isdigit((uint8_t)*at) || *at == '.' || *at == ',')
            parts->body[parts->len++] = *at++;
        else if (skip_spacer(&at, end))
            parts->body[parts->len++] = '_';
        else
            return false;
    }
    while (parts->len > 0 && parts->body[parts->len - 1] == '_')
        parts->body[--parts->len] = '\0';
    if (at < end) {
        at++;
        const bool down = !skip(&at, end, "+") && skip(&at, end, "-");
        if (at == end)
            return false;
        for (; at < end && isdigit((uint8_t)*at) && parts->exponent < EXPONENT_MAX; at++)
            parts->exponent = parts->exponent * 10 + (*at - '0');
        parts->exponent = down ? -parts->exponent : parts->exponent;
    }
    return at == end && strpbrk(parts->body, "0123456789") != NULL;
}

/* Whether the number is well formed if `mark` is the decimal one and any other groups thousands. */
static bool fits(const struct parts *parts, char mark)
{
    const char *point = strchr(parts->body, mark);
    const size_t whole = point != NULL ? (size_t)(point - parts->body) : parts->len;
    if (point != NULL && point[1 + strspn(point + 1, "0123456789")] != '\0')
        return false;
    const size_t lead = strspn(parts->body, "0123456789");
    if (lead == whole)
        return true;
    if (lead == 0 || lead > 3 || parts->body[0] == '0' || (whole - lead) % 4 != 0)
        return false;
    for (size_t at = lead; at < whole; at += 4)
        if (parts->body[at] != parts->body[lead] || strspn(parts->body + at + 1, "0123456789") != 3)
            return false;
    return true;
}

/* 9.123.456 proves nothing: a spreadsheet that expects commas turns 9123.456 into it. */
char wl_number_mark(struct cell cell)
{
    struct parts parts;
    if (!take_apart(cell, &parts) || fits(&parts, '.') == fits(&parts, ','))
        return 0;
    if (fits(&parts, '.'))
        return '.';
    return strchr(parts.body, ',') != NULL ? ',' : 0;
}

static enum number_result evaluate(const struct parts *parts, char mark, int64_t *thousandths)
{
    char digits[NUMBER_BYTES_MAX];
    int count = 0;
    int whole = -1;
    for (size_t i = 0; i < parts->len; i++) {
        if (isdigit((uint8_t)parts->body[i]))
            digits[count++] = (char)(parts->body[i] - '0');
        else if (parts->body[i] == mark)
            whole = count;
    }
    const int kept = (whole < 0 ? count : whole) + parts->exponent + 3;
    int64_t value = 0;
    for (int i = 0; i < kept; i++) {
        if (value > INT64_MAX / 10 - 1)
            return NUMBER_TOO_LARGE;
        value = value * 10 + (i < count ? digits[i] : 0);
    }
    value += kept >= 0 && kept < count && digits[kept] >= 5;
    *thousandths = parts->negative ? -value : value;
    return NUMBER_OK;
}

enum number_result wl_number_read_any(struct cell cell, struct notation notation, bool count,
                                      int64_t *thousandths)
{
    struct parts parts;
    if (wl_cell_is_absent(cell))
        return NUMBER_ABSENT;
    if (!take_apart(cell, &parts))
        return NUMBER_MALFORMED;
    const char other = notation.mark == '.' ? ',' : '.';
    if (!fits(&parts, notation.mark)) {
        if (!fits(&parts, other))
            return NUMBER_MALFORMED;
        if (!count)
            return strchr(parts.body, other) != NULL ? NUMBER_OTHER_MARK : NUMBER_AMBIGUOUS;
        return evaluate(&parts, other, thousandths);
    }
    if (!notation.proven && !count && strchr(parts.body, other) != NULL &&
        strchr(parts.body, notation.mark) == NULL)
        return NUMBER_AMBIGUOUS;
    return evaluate(&parts, notation.mark, thousandths);
}
