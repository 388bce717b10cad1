/* Writes an event as a row, with text that stays text in a spreadsheet and on a terminal. */
#include "columns.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "wirelag/base/text.h"

enum { SPREADSHEET_DIGITS = 15 };

#define COLUMN_HEADING(id, type, member, column, ...) [COLUMN_##id] = column,
const char *const wl_session_headings[COLUMN_COUNT] = {
    [COLUMN_KIND] = "kind",         [COLUMN_TIME] = "time_us", [COLUMN_SEGMENT] = "segment",
    [COLUMN_STIMULUS] = "stimulus", [COLUMN_NAME] = "name",    [COLUMN_VALUE] = "value",
    [COLUMN_STAGES] = "stages",     [COLUMN_ROW] = "row",      WL_SAMPLE_FIELDS(COLUMN_HEADING)};

/* A file starts with the columns that people look at. The rest follow as they are declared. */
static enum column column_at(size_t position)
{
    static const enum column leading[COLUMN_LAG] = {
        COLUMN_KIND,     COLUMN_SEQ,    COLUMN_TIME, COLUMN_SEGMENT, COLUMN_WORKLOAD,
        COLUMN_STIMULUS, COLUMN_STATUS, COLUMN_RTT,  COLUMN_VISIBLE, COLUMN_SETTLE,
        COLUMN_BYTES,    COLUMN_NAME,   COLUMN_VALUE};
    return position < WL_COUNT(leading) ? leading[position] : (enum column)position;
}

const char *wl_session_word(enum column column, size_t value)
{
    switch (column) {
    case COLUMN_KIND:
        return value < WL_EVENT_KIND_COUNT ? wl_event_kind_name((enum wl_event_kind)value) : NULL;
    case COLUMN_WORKLOAD:
        return value < WL_WORKLOAD_ACTION ? wl_workload_name_at(value) : NULL;
    case COLUMN_KEY_KIND:
        return value < WL_KEY_KIND_COUNT ? wl_key_kind_name((enum wl_key_kind)value) : NULL;
    case COLUMN_STATUS:
        return value < WL_OUTCOME_COUNT ? wl_outcome_name((enum wl_outcome)value) : NULL;
    default:
        return value == 0 ? "sent" : value == 1 ? "due" : NULL;
    }
}

/* Keeps letters and digits only, in lower case, with a micro sign as u. */
static void simplify(char *out, size_t size, const char *text, size_t len)
{
    size_t used = 0;
    for (size_t i = 0; i < len && used + 1 < size; i++) {
        const char c = text[i];
        if (i + 1 < len &&
            (memcmp(text + i, "\xc2\xb5", 2) == 0 || memcmp(text + i, "\xce\xbc", 2) == 0))
            out[used++] = 'u';
        else if (c >= 'A' && c <= 'Z')
            out[used++] = (char)(c - 'A' + 'a');
        else if ((c >= 'a' && c <= 'z') || isdigit((uint8_t)c))
            out[used++] = c;
    }
    out[used] = '\0';
}

enum column wl_session_column_of(const char *text, size_t len)
{
    char heading[32];
    char name[32];
    simplify(heading, sizeof heading, text, len);
    enum column column = 0;
    for (; column < COLUMN_COUNT; column++) {
        if (heading[0] != wl_session_headings[column][0])
            continue;
        simplify(name, sizeof name, wl_session_headings[column],
                 strlen(wl_session_headings[column]));
        if (strcmp(heading, name) == 0)
            break;
    }
    return column;
}

static char *put_time(char *out, int64_t ns)
{
    if (ns == WL_NO_TIME)
        return out;
    return out +
           sprintf(out, "%s%lld.%03lld", ns < 0 ? "-" : "", llabs(ns) / 1000, llabs(ns) % 1000);
}

static bool starts_formula(char c)
{
    return c == '=' || c == '+' || c == '-' || c == '@';
}

static bool starts_escape(const char *text, size_t len)
{
    return len >= 4 && text[0] == '\\' && text[1] == 'x' && isxdigit((uint8_t)text[2]) &&
           isxdigit((uint8_t)text[3]);
}

/* Whether a spreadsheet would run the text, or rewrite it as a number that is not the same. */
static bool needs_apostrophe(const char *text, size_t len, bool guarded)
{
    if (len == 0)
        return false;
    if (starts_formula(text[0]) || text[0] == '\'' || (guarded && isdigit((uint8_t)text[0])))
        return true;
    for (size_t i = 0; i < len; i++)
        if (!isdigit((uint8_t)text[i]))
            return false;
    return len > SPREADSHEET_DIGITS || (len > 1 && text[0] == '0');
}

/* Words that pandas and R would read as an empty cell. */
static bool means_missing(const char *text, size_t len)
{
    static const char *const words[] = {"NA",  "N/A",  "n/a",  "#N/A", "NaN",
                                        "nan", "NULL", "null", "None", "<NA>"};
    for (size_t i = 0; len >= 2 && len <= 4 && i < WL_COUNT(words); i++)
        if (len == strlen(words[i]) && memcmp(text, words[i], len) == 0)
            return true;
    return false;
}

static bool is_among(const char *word, size_t len, const char *list)
{
    for (; *list != '\0'; list += strcspn(list, " ") + 1)
        if (strcspn(list, " ") == len && strncasecmp(word, list, len) == 0)
            return true;
    return false;
}

/* Whether pandas or a spreadsheet could take a label for a number, a date, a time or a truth value.
 * That is so if it has digits and no words but those that such values have. */
static bool looks_like_value(const char *text, size_t len)
{
    static const char months[] =
        "jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june "
        "july august september october november december ";
    const bool is_word = is_among(text, len, "true false inf infinity ");
    bool has_digit = false;
    for (size_t at = 0, end = 0; at < len && !is_word; at = end > at ? end : at + 1) {
        for (end = at; end < len && (text[end] | 0x20) >= 'a' && (text[end] | 0x20) <= 'z';)
            end++;
        if (end > at && !is_among(text + at, end - at, months) &&
            !(has_digit && is_among(text + at, end - at, "e t z a p am pm ")))
            return false;
        has_digit |= isdigit((uint8_t)text[at]) != 0;
    }
    return is_word || has_digit;
}

/* The length of the character at `at` if it can be written as it is, or else 0. */
static size_t plain_length(const char *text, size_t at, size_t len)
{
    uint32_t code = 0;
    const size_t count = wl_utf8_decode(text + at, len - at, &code);
    const bool hidden = wl_steers_terminal(code) || code == 0xfeff;
    const bool trimmed = (code == ' ' || code == 0xa0) && (at == 0 || at + count == len);
    /* Where the list separator is a semicolon, a spreadsheet starts a new cell there. */
    const bool splits = code == ';' && at + 1 < len && starts_formula(text[at + 1]);
    return hidden || trimmed || splits || starts_escape(text + at, len - at) ? 0 : count;
}

enum text_kind { TEXT_PLAIN, TEXT_LABEL, TEXT_RAW };

static char *put_text(char *out, const char *text, size_t len, enum text_kind kind)
{
    len = len < TEXT_BYTES_MAX ? len : TEXT_BYTES_MAX;
    const bool quoted = memchr(text, ',', len) != NULL || memchr(text, '"', len) != NULL ||
                        memchr(text, ';', len) != NULL;
    if (quoted)
        *out++ = '"';
    const bool value = kind == TEXT_LABEL && looks_like_value(text, len);
    const bool apostrophe = needs_apostrophe(text, len, value || kind == TEXT_RAW);
    /* Readers drop an apostrophe only before a digit or a sign. */
    const bool escape_first = means_missing(text, len) || (value && !apostrophe);
    if (apostrophe)
        *out++ = '\'';
    for (size_t at = 0; at < len;) {
        const size_t count = at == 0 && escape_first ? 0 : plain_length(text, at, len);
        if (count == 0) {
            out += sprintf(out, "\\x%02x", (uint8_t)text[at++]);
            continue;
        }
        if (text[at] == '"')
            *out++ = '"';
        memcpy(out, text + at, count);
        out += count;
        at += count;
    }
    return stpcpy(out, quoted ? "\"" : "");
}

size_t wl_session_unescape(char *out, const char *text, size_t len)
{
    const bool guarded = len >= 2 && text[0] == '\'' &&
                         (starts_formula(text[1]) || text[1] == '\'' || isdigit((uint8_t)text[1]));
    size_t used = 0;
    for (size_t at = guarded; at < len; at++) {
        if (text[at] == '\\' && starts_escape(text + at, len - at)) {
            out[used++] = (char)strtol((char[]){text[at + 2], text[at + 3], 0}, NULL, 16);
            at += 3;
        } else {
            out[used++] = text[at];
        }
    }
    out[used] = '\0';
    return used;
}

size_t wl_session_format_header(char *out)
{
    char *at = out;
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        at = stpcpy(stpcpy(at, wl_session_headings[column_at(i)]), i < COLUMN_ROW ? "," : "\n");
    return (size_t)(at - out);
}

static char *put_field(char *at, enum column column, enum form form, int64_t value, int64_t none)
{
    if (value == none && form != FORM_COUNT && column != COLUMN_WORKLOAD)
        return at;
    if (column == COLUMN_WORKLOAD && value >= WL_WORKLOAD_ACTION)
        return stpcpy(stpcpy(at, ACTION_PREFIX), wl_workload_name((enum wl_workload)value));
    if (form == FORM_WORD)
        return stpcpy(at, wl_session_word(column, (size_t)value));
    return form == FORM_TIME || form == FORM_OFFSET ? put_time(at, value)
                                                    : at + sprintf(at, "%" PRIu64, (uint64_t)value);
}

#define PUT_FIELD(id, type, member, heading, form, none)                                        \
    case COLUMN_##id:                                                                           \
        return sample ? put_field(at, column, FORM_##form, (int64_t)event->sample.member, none) \
                      : at;

static char *put_cell(char *at, enum column column, const struct wl_event *event, uint64_t row)
{
    const bool sample = event->kind == WL_EVENT_SAMPLE;
    const bool raw = event->kind >= WL_EVENT_RX;
    switch (column) {
        WL_SAMPLE_FIELDS(PUT_FIELD)
    case COLUMN_KIND:
        return stpcpy(at, wl_event_kind_name(event->kind));
    case COLUMN_TIME:
        return put_time(at, event->time_ns);
    case COLUMN_SEGMENT:
        return put_text(at, event->segment, strlen(event->segment), TEXT_LABEL);
    case COLUMN_NAME:
    case COLUMN_STAGES:
        return column == wl_session_column_for_name(event)
                   ? put_text(at, event->name, strlen(event->name), TEXT_PLAIN)
                   : at;
    case COLUMN_STIMULUS:
        return sample ? put_text(at, event->value, event->value_len, TEXT_PLAIN) : at;
    case COLUMN_VALUE:
        return sample ? at
                      : put_text(at, event->value, event->value_len, raw ? TEXT_RAW : TEXT_PLAIN);
    default:
        return at + sprintf(at, "%" PRIu64, row);
    }
}

size_t wl_session_format_row(char *out, const struct wl_event *event, uint64_t row)
{
    char *at = out;
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        at = put_cell(at, column_at(i), event, row);
        *at++ = i < COLUMN_ROW ? ',' : '\n';
    }
    return (size_t)(at - out);
}
