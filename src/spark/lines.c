/* Recognises the profiler's lines: strictly on the wire, and more loosely in logs. */
#include "lines.h"

#include <math.h>
#include <string.h>

enum { TIME_WIDTH = 7, PROGRESS_WIDTH = 3, WHOLE_DIGITS_MAX = 9, WIPE_SPACES = 62 };

struct pattern {
    enum line_kind kind;
    /* %t is " %7.3f", %p " %3u", %u "%u", %d "%d", %f "%.3f" and %s "%.6f". */
    const char *text;
    const char *ending; /* the line's own break; NULL for a form that only logs have */
};

#define MEASURING ": Measuring processing time for "
#define RX_TERM "max((nb_rx_byte - %f), 0)"
#define TX_TERM "(CMD_BYTE + MAC_HDR + nb_tx_byte)"

static const struct pattern patterns[] = {
    {LINE_PROGRESS, "Current Payload size:%p bytes", ""},
    {LINE_PAYLOAD, "< Payload size: %u bytes >", ""},
    {LINE_TX_TIME, "TX Processing Time:%t us", ""},
    {LINE_RX_TIME, "RX Processing Time:%t us", ""},
    {LINE_TX_STATISTICS, "<< TX Processing Time >>", ""},
    {LINE_RX_STATISTICS, "<< RX Processing Time >>", ""},
    {LINE_STAT_AVERAGE, "Average:%t us, count: %u", ""},
    {LINE_STAT_MAX, "Max    :%t us, index: %u", ""},
    {LINE_STAT_MIN, "Min    :%t us, index: %u", ""},
    {LINE_STAT_RANGE, "Range  :%t us", ""},
    {LINE_BANNER, "=== Running SWC Profiler ===", "\r\n"},
    {LINE_DUAL_RADIO, "**** Warning: Dual radio DUT ****", "\r\n"},
    {LINE_DUAL_ADVICE, "1. Make sure that there are two radios modules on the DUT device.", "\r\n"},
    {LINE_DUAL_ADVICE,
     "2. Make sure that both radios modules are within range of the helper device.", "\r\n\n"},
    {LINE_SCENARIO_1, "SCENARIO 1" MEASURING "unidirectional transmission link.", "\r\n"},
    {LINE_SCENARIO_2, "SCENARIO 2" MEASURING "unidirectional reception link.", "\r\n"},
    {LINE_SCENARIO_3, "SCENARIO 3" MEASURING "bidirectional link.", "\r\n"},
    {LINE_SUMMARY, "=== SWC Profiler Summary ===", "\r\n"},
    {LINE_CONSTANTS, "<<< Constants >>>", "\r\n"},
    {LINE_TX_BASE, "TX Base processing time: %f us", "\r\n"},
    {LINE_RX_BASE, "RX Base processing time: %f us", "\r\n"},
    {LINE_RX_THRESHOLD, "RX Payload processing threshold: %f Bytes", "\r\n"},
    {LINE_RX_TX_BASE, "RX-TX Base processing time: %f us", "\r\n"},
    {LINE_SPI_TIME, "SPI Time per Byte: %s us / Byte", "\r\n"},
    {LINE_SPI_SPEED, "SPI Speed: %f Mbps", "\r\n"},
    {LINE_FORMULAS, "< Processing Formulas >", "\r\n"},
    {LINE_FORMULA_TITLE, "<< TX processing formula >>", "\r\n"},
    {LINE_FORMULA_TITLE, "<< RX processing formula >>", "\r\n"},
    {LINE_FORMULA_TITLE, "<< RX-TX processing formula >>", "\r\n"},
    {LINE_TX_FORMULA, "proc = %f us + " TX_TERM " * %f us/byte", "\r\n"},
    {LINE_RX_FORMULA, "proc = %f us + " RX_TERM " * %f us/byte", "\r\n"},
    {LINE_RX_TX_FORMULA, "proc = %f us + (" RX_TERM " + " TX_TERM ") * %f us/byte", "\r\n"},
    {LINE_ERROR, "SWC Error ! Code: %d", "\n\r"},
    {LINE_RX_TX_FORMULA, "proc = %f us + (" RX_TERM " + " TX_TERM, NULL}, /* the manual's copy */
    {LINE_FORMULA_TAIL, "/byte", NULL},
    {LINE_FORMULA_TAIL, "nb_tx_byte", NULL},
};

struct cursor {
    const char *at;
    const char *end;
    bool strict; /* on the wire, where spacing is exact and more bytes may follow */
};

static size_t skip_spaces(struct cursor *cursor)
{
    const char *start = cursor->at;
    while (cursor->at < cursor->end && *cursor->at == ' ')
        cursor->at++;
    return (size_t)(cursor->at - start);
}

static size_t take_digits(struct cursor *cursor, size_t most, double *value)
{
    size_t count = 0;
    for (; count < most && cursor->at < cursor->end; count++, cursor->at++) {
        if (*cursor->at < '0' || *cursor->at > '9')
            break;
        *value = *value * 10 + (*cursor->at - '0');
    }
    return count;
}

static enum wl_spark_match stopped(const struct cursor *cursor)
{
    return cursor->at == cursor->end ? WL_SPARK_PARTIAL : WL_SPARK_NO;
}

static enum wl_spark_match take_number(struct cursor *cursor, bool sign, size_t decimals,
                                       double *value)
{
    const bool negative = sign && cursor->at < cursor->end && *cursor->at == '-';
    cursor->at += negative;
    const char *first = cursor->at;
    *value = 0;
    const size_t whole = take_digits(cursor, WHOLE_DIGITS_MAX, value);
    if (whole == 0)
        return stopped(cursor);
    if (whole > 1 && *first == '0') /* what is left of 1062.5, say */
        return WL_SPARK_NO;
    if (decimals > 0) {
        if (cursor->at == cursor->end || *cursor->at != '.')
            return stopped(cursor);
        cursor->at++;
        if (take_digits(cursor, decimals, value) < decimals)
            return stopped(cursor);
        *value /= decimals == 3 ? 1e3 : 1e6;
    } else if (cursor->strict && cursor->at == cursor->end) {
        return WL_SPARK_PARTIAL;
    }
    *value = negative ? -*value : *value;
    return WL_SPARK_LINE;
}

/* One space, then a number that is padded to `width`. */
static enum wl_spark_match take_padded(struct cursor *cursor, size_t width, size_t decimals,
                                       double *value, enum padding *padding)
{
    const size_t spaces = skip_spaces(cursor);
    if (spaces == 0)
        return stopped(cursor);
    if (cursor->strict && spaces > width)
        return WL_SPARK_NO;
    const char *first = cursor->at;
    const enum wl_spark_match match = take_number(cursor, false, decimals, value);
    if (match != WL_SPARK_LINE)
        return match;
    const size_t len = (size_t)(cursor->at - first);
    if (spaces == 1)
        *padding = len >= width ? PADDING_FULL : PADDING_SQUEEZED;
    else
        *padding = spaces - 1 + len == width ? PADDING_INTACT : PADDING_BROKEN;
    return cursor->strict && *padding > PADDING_INTACT ? WL_SPARK_NO : WL_SPARK_LINE;
}

static enum wl_spark_match take_field(struct cursor *cursor, char code, double *value,
                                      enum padding *padding)
{
    switch (code) {
    case 't':
        return take_padded(cursor, TIME_WIDTH, 3, value, padding);
    case 'p':
        return take_padded(cursor, PROGRESS_WIDTH, 0, value, padding);
    case 'f':
        return take_number(cursor, true, 3, value);
    case 's':
        return take_number(cursor, true, 6, value);
    default:
        return take_number(cursor, code == 'd', 0, value);
    }
}

static enum wl_spark_match take_line(struct cursor *cursor, const struct pattern *pattern,
                                     struct line *line)
{
    *line = (struct line){.kind = pattern->kind, .numbers = {NAN, NAN, NAN}};
    double *number = line->numbers;
    for (const char *want = pattern->text; *want != '\0'; want++) {
        if (*want == '%') {
            const enum wl_spark_match match = take_field(cursor, *++want, number++, &line->padding);
            if (match != WL_SPARK_LINE)
                return match;
        } else if (cursor->at == cursor->end || *cursor->at != *want) {
            return stopped(cursor);
        } else if (*want == ' ' && !cursor->strict) {
            skip_spaces(cursor);
            want += strspn(want, " ") - 1;
        } else {
            cursor->at++;
        }
    }
    return WL_SPARK_LINE;
}

/* Tries every pattern at the cursor, which must not be at the end, and moves it only for a line. */
static enum wl_spark_match take_any(struct cursor *cursor, const struct pattern **found,
                                    struct line *line)
{
    enum wl_spark_match best = WL_SPARK_NO;
    for (size_t i = 0; i < WL_COUNT(patterns); i++) {
        if (patterns[i].text[0] != *cursor->at || (cursor->strict && patterns[i].ending == NULL))
            continue;
        struct cursor trial = *cursor;
        const enum wl_spark_match match = take_line(&trial, &patterns[i], line);
        if (match == WL_SPARK_LINE) {
            *cursor = trial;
            *found = &patterns[i];
            return match;
        }
        best = match == WL_SPARK_PARTIAL ? match : best;
    }
    return best;
}

bool wl_spark_scan(const char *text, size_t len, size_t *at, struct line *line)
{
    const struct pattern *pattern = NULL;
    /* Most of a terminal's log is other text, and most of its characters can start no pattern. */
    bool starts[UINT8_MAX + 1] = {false};
    for (size_t i = 0; *at < len && i < WL_COUNT(patterns); i++)
        starts[(uint8_t)patterns[i].text[0]] = true;
    for (struct cursor cursor = {text + *at, text + len, false}; cursor.at < cursor.end;
         cursor.at++) {
        if (starts[(uint8_t)*cursor.at] && take_any(&cursor, &pattern, line) == WL_SPARK_LINE) {
            *at = (size_t)(cursor.at - text);
            return true;
        }
    }
    return false;
}

static bool is_break(char c)
{
    return c == '\r' || c == '\n';
}

/* Blank space and then a line, or blank space that ends in the wipe. */
static enum wl_spark_match take_piece(struct cursor *cursor, const char **ending)
{
    *ending = "";
    while (cursor->at < cursor->end) {
        const char c = *cursor->at;
        if (!is_break(c) && c != ' ' && c != '\t') {
            const struct pattern *pattern = NULL;
            struct line line;
            const enum wl_spark_match match = take_any(cursor, &pattern, &line);
            if (match == WL_SPARK_LINE)
                *ending = pattern->ending;
            return match;
        }
        cursor->at++;
        if (c == '\r' && skip_spaces(cursor) == WIPE_SPACES && cursor->at < cursor->end &&
            *cursor->at == '\r') {
            cursor->at++;
            return WL_SPARK_LINE;
        }
    }
    return WL_SPARK_PARTIAL;
}

/* Whether the text, after its indent, is exactly one line that nothing more could extend. */
static bool is_whole(const char *text, size_t len)
{
    struct cursor cursor = {text, text + len, true};
    const char *ending = NULL;
    return take_piece(&cursor, &ending) == WL_SPARK_LINE && cursor.at == cursor.end;
}

enum wl_spark_match wl_spark_match(const uint8_t *bytes, size_t len, size_t *line_len)
{
    const char *start = (const char *)bytes;
    const char *ending = NULL;
    *line_len = 0;
    if (len == 0)
        return WL_SPARK_PARTIAL;
    struct cursor cursor = {start, start + len, true};
    const enum wl_spark_match match = take_piece(&cursor, &ending);
    if (match != WL_SPARK_LINE)
        return match;

    /* Without this wait, the line's own break could arrive alone and pass for the editor's. */
    for (; *ending != '\0'; ending++) {
        if (cursor.at == cursor.end)
            return WL_SPARK_PARTIAL;
        if (*cursor.at != *ending)
            break;
        cursor.at++;
    }
    struct cursor next = cursor;
    if (cursor.at < cursor.end && is_break(*cursor.at) && take_piece(&next, &ending) == WL_SPARK_NO)
        while (cursor.at < cursor.end && is_break(*cursor.at))
            cursor.at++;
    *line_len = (size_t)(cursor.at - start);
    return WL_SPARK_LINE;
}

bool wl_spark_resembles(const char *line, size_t len)
{
    static const char *const phrases[] = {
        "SWC Profiler", "SWC Error",   "SCENARIO ",  "Payload size", " bytes >",  "rocessing Time",
        "rocessing t",  "rocessing f", "us, index:", "us, count:",   "SPI Speed", "SPI Time",
        "Dual radio",   "_byte",       "/byte",      "Range  :",
    };
    for (size_t i = 0; i < WL_COUNT(phrases); i++)
        if (memmem(line, len, phrases[i], strlen(phrases[i])) != NULL)
            return true;
    return false;
}

void wl_spark_split_flush(struct wl_spark_splitter *splitter, wl_spark_line_fn *deliver,
                          void *context)
{
    splitter->line[splitter->len] = '\0';
    if (strspn(splitter->line, " \t") < splitter->len)
        deliver(context, splitter->line, splitter->len);
    splitter->len = 0;
}

/* What it delivers depends on the bytes, not on their grouping. */
void wl_spark_split(struct wl_spark_splitter *splitter, const uint8_t *bytes, size_t len,
                    wl_spark_line_fn *deliver, void *context)
{
    for (size_t i = 0; i < len; i++) {
        const char c = (char)bytes[i];
        const bool ends = is_break(c);
        if (!ends)
            splitter->line[splitter->len++] = c;
        /* The lines that have no break of their own end in "us" or "bytes". */
        if (ends || splitter->len == WL_SPARK_LINE_MAX ||
            (c == 's' && is_whole(splitter->line, splitter->len)))
            wl_spark_split_flush(splitter, deliver, context);
    }
}
