/* Feeds inih one clean line at a time. As built by default, inih cuts lines at 199 characters,
 * takes indentation for a continuation and ends a value at " ;". Its run-time switches for those
 * are globals that only some distributions have, so it sees each line only up to the '='. */
#include "wirelag/ini.h"

#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "wirelag/decode.h"
#include "wirelag/text.h"

struct parse {
    char *rest; /* of the text, which is cut into lines in place */
    struct wl_ini_entry entry;
    bool awaited; /* inih was given a key, and has not called back for it yet */
    bool failed;
    wl_ini_handler handler;
    void *context;
    struct wl_error *err;
};

/* With the end-of-file mark of DOS. */
static const char blanks[] = " \t\f\v\x1a";

/* Pasting from a web page leaves no-break spaces behind, and joining files byte order marks. Both
 * look like blanks, so they become blanks. */
static void clear_invisibles(char *text)
{
    char *out = text;
    while (*text != '\0') {
        const size_t len = strncmp(text, "\xc2\xa0", 2) == 0       ? 2
                           : strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3
                                                                   : 1;
        *out++ = (char)(len > 1 ? ' ' : *text);
        text += len;
    }
    *out = '\0';
}

static char *trim(char *text)
{
    text += strspn(text, blanks);
    size_t len = strlen(text);
    while (len > 0 && strchr(blanks, text[len - 1]) != NULL)
        len--;
    text[len] = '\0';
    return text;
}

static char *lower(char *text)
{
    for (char *at = text; *at != '\0'; at++)
        if (*at >= 'A' && *at <= 'Z')
            *at = (char)(*at - 'A' + 'a');
    return text;
}

/* "#" needs a blank after it too, so that a colour such as #ff8800 is a value. */
static bool starts_comment(const char *text)
{
    return text[0] == ';' || (text[0] == '#' && strchr(blanks, text[1]) != NULL);
}

/* The text between the quotes, if one pair of them encloses all but a comment; else NULL. */
static char *unquote(char *text)
{
    char *closing = text[0] == '"' || text[0] == '\'' ? strchr(text + 1, text[0]) : NULL;
    if (closing == NULL)
        return NULL;
    const char *after = closing + 1 + strspn(closing + 1, " \t");
    if (*after != '\0' && !starts_comment(after))
        return NULL;
    *closing = '\0';
    return text + 1;
}

static char *drop_comment(char *text)
{
    for (char *at = text; *at != '\0'; at++) {
        if ((at == text || at[-1] == ' ' || at[-1] == '\t') && starts_comment(at)) {
            *at = '\0';
            break;
        }
    }
    return trim(text);
}

static char *take_line(struct parse *parse)
{
    char *line = parse->rest;
    char *end = line + strcspn(line, "\r\n");
    /* A file converted twice ends its lines with CR CR LF. */
    const size_t end_len = strncmp(end, "\r\r\n", 3) == 0 ? 3
                           : strncmp(end, "\r\n", 2) == 0 ? 2
                                                          : strnlen(end, 1);
    parse->rest = end + end_len;
    *end = '\0';
    parse->entry.line++;
    return trim(line);
}

static enum wl_status prepare_heading(struct parse *parse, char *line, char *out, size_t size)
{
    char *closing = strchr(line, ']');
    if (closing == NULL)
        return wl_fail(parse->err, WL_ERR_FILE, "'%.60s' has no closing ']'", line);
    const char *after = trim(closing + 1);
    if (*after != '\0' && *after != ';' && *after != '#')
        return wl_fail(parse->err, WL_ERR_FILE, "'%.60s' needs a line of its own", after);
    *closing = '\0';
    const char *name = lower(trim(line + 1));
    if (*name == '\0' || strlen(name) > WL_INI_MAX_NAME)
        return wl_fail(parse->err, WL_ERR_FILE, "a section's name takes 1 to %d bytes",
                       WL_INI_MAX_NAME);
    parse->entry.section_line = parse->entry.line;
    snprintf(out, size, "[%s]", name);
    return WL_OK;
}

static enum wl_status prepare_key(struct parse *parse, char *line, char *out, size_t size)
{
    char *separator = strpbrk(line, "=:");
    if (separator == NULL || separator == line)
        return wl_fail(parse->err, WL_ERR_FILE,
                       "'%.60s' is not 'key = value', a [section] or a comment", line);
    *separator = '\0';
    const char *key = lower(trim(line));
    if (strlen(key) > WL_INI_MAX_NAME)
        return wl_fail(parse->err, WL_ERR_FILE, "the key '%.20s...' is longer than %d bytes", key,
                       WL_INI_MAX_NAME);
    parse->entry.verbatim = trim(separator + 1);
    parse->awaited = true;
    snprintf(out, size, "%s=", key);
    return WL_OK;
}

static char *give_line(char *out, int size, void *stream)
{
    struct parse *parse = stream;
    if (parse->failed || parse->awaited || *parse->rest == '\0')
        return NULL;
    char *line = take_line(parse);
    enum wl_status status = WL_OK;
    if (*line == '\0' || *line == ';' || *line == '#')
        *out = '\0';
    else if (strlen(line) > WL_INI_MAX_LINE)
        status =
            wl_fail(parse->err, WL_ERR_FILE, "the line is longer than %d bytes", WL_INI_MAX_LINE);
    else if (*line == '[')
        status = prepare_heading(parse, line, out, (size_t)size);
    else
        status = prepare_key(parse, line, out, (size_t)size);
    parse->failed = status != WL_OK;
    return parse->failed ? NULL : out;
}

static int take_entry(void *user, const char *section, const char *key, const char *unused)
{
    (void)unused;
    struct parse *parse = user;
    char value[WL_INI_MAX_LINE + 1];
    wl_text_copy(value, sizeof value, parse->entry.verbatim);
    struct wl_ini_entry entry = parse->entry;
    entry.section = section;
    entry.key = key;
    const char *quoted = unquote(value);
    entry.value = quoted != NULL ? quoted : drop_comment(value);
    if (quoted != NULL && strlen(entry.verbatim) == strlen(quoted) + 2)
        entry.verbatim = quoted;
    parse->awaited = false;
    parse->failed = parse->handler(parse->context, &entry, parse->err) != WL_OK;
    return !parse->failed;
}

/* Leaves the text in `text`, which has room for the limit and a terminator. */
static enum wl_status read_whole(struct wl_decoder *decoder, char *text, struct wl_error *err)
{
    for (size_t used = 0;;) {
        const char *piece = NULL;
        size_t len = 0;
        const enum wl_status status = wl_decoder_next(decoder, &piece, &len, err);
        text[used] = '\0';
        if (status != WL_OK || len == 0)
            return status;
        if (memchr(piece, '\0', len) != NULL)
            return wl_fail(err, WL_ERR_FILE, "%s: this is not text; it holds NUL bytes",
                           wl_decoder_name(decoder));
        if (len > WL_INI_MAX_BYTES - used)
            return wl_fail(err, WL_ERR_FILE, "%s: larger than the limit of %d KiB for an INI file",
                           wl_decoder_name(decoder), WL_INI_MAX_BYTES / 1024);
        memcpy(text + used, piece, len);
        used += len;
    }
}

static enum wl_status parse_and_close(struct wl_decoder *decoder, wl_ini_handler handler,
                                      void *context, struct wl_error *err)
{
    const char *name = wl_decoder_name(decoder);
    char *text = malloc(WL_INI_MAX_BYTES + 1);
    enum wl_status status = WL_ERR_FILE;
    if (text == NULL)
        wl_error_set(err, "%s: out of memory", name);
    else
        status = read_whole(decoder, text, err);
    if (status == WL_OK) {
        clear_invisibles(text);
        struct parse parse = {.rest = text, .handler = handler, .context = context, .err = err};
        const int bad_line = ini_parse_stream(give_line, &parse, take_entry, &parse);
        if (parse.failed)
            status = wl_fail(err, WL_ERR_FILE, "%s:%d: %s", name, parse.entry.line, err->text);
        else if (bad_line != 0)
            status = wl_fail(err, WL_ERR_FILE, "%s:%d: not 'key = value', a [section] or a comment",
                             name, bad_line);
    }
    free(text);
    wl_decoder_close(decoder);
    return status;
}

enum wl_status wl_ini_parse_file(const char *path, wl_ini_handler handler, void *context,
                                 struct wl_error *err)
{
    struct wl_decoder *decoder = NULL;
    const enum wl_status status = wl_decoder_open(path, &decoder, err);
    return status == WL_OK ? parse_and_close(decoder, handler, context, err) : status;
}

enum wl_status wl_ini_parse_text(const char *name, const char *text, wl_ini_handler handler,
                                 void *context, struct wl_error *err)
{
    struct wl_decoder *decoder = NULL;
    const enum wl_status status = wl_decoder_open_memory(name, text, strlen(text), &decoder, err);
    return status == WL_OK ? parse_and_close(decoder, handler, context, err) : status;
}

const char *wl_embedded_text(const struct wl_embedded *table, const char *name)
{
    while (table->name != NULL && strcmp(table->name, name) != 0)
        table++;
    return table->text;
}
