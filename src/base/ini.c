/* inih parses the lines. What is added here is their numbers, and comments and quotes in values. */
#include "wirelag/base/ini.h"

#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wirelag/base/decode.h"
#include "wirelag/base/text.h"

struct parse {
    char *rest; /* of the text, which is cut into lines in place */
    const char *line;
    bool line_is_pending; /* it is neither a comment nor a heading, and gave no entry yet */
    struct wl_ini_entry entry;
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

static const char *name_of(const char *text, char out[WL_INI_MAX_NAME + 2])
{
    wl_text_copy(out, WL_INI_MAX_NAME + 2, text);
    for (char *at = out; *at != '\0'; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    return trim(out);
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

/* As it is usually built, inih cuts a line at 200 bytes, and a value at a ';' even inside quotes or
 * a shell command. So it is given a line only up to the end of its name. */
static void copy_name(const char *line, char *out, int size)
{
    const int name_len = (int)strcspn(line, *line == '[' ? "]" : "=:");
    const int room = size - 4;
    snprintf(out, (size_t)size, "%.*s%.1s", name_len < room ? name_len : room, line,
             line + name_len);
}

/* inih's own readers know only LF. It would also go on after a mistake, and pass over what follows
 * a heading without a word. */
static char *give_line(char *out, int size, void *stream)
{
    struct parse *parse = stream;
    char *start = parse->rest;
    if (*start == '\0' || parse->failed || parse->line_is_pending)
        return NULL;
    char *end = start + strcspn(start, "\r\n");
    /* A file converted twice ends its lines with CR CR LF. */
    parse->rest = end + (strncmp(end, "\r\r\n", 3) == 0 ? 3
                         : strncmp(end, "\r\n", 2) == 0 ? 2
                                                        : strnlen(end, 1));
    *end = '\0';
    const char *line = parse->line = trim(start);
    const char *after = *line == '[' && strchr(line, ']') != NULL ? strchr(line, ']') + 1 : "";
    after += strspn(after, blanks);
    parse->entry.line++;
    if (*line == '[')
        parse->entry.section_line = parse->entry.line;
    parse->failed = true;
    if (strlen(line) > WL_INI_MAX_LINE && strchr(";#", *line) == NULL)
        wl_error_set(parse->err, "the line is longer than %d bytes", WL_INI_MAX_LINE);
    else if (strchr(";#", *after) == NULL)
        wl_error_set(parse->err, "'%.60s' needs a line of its own", after);
    else
        parse->failed = false;
    const bool is_heading = *line == '[' && line[strcspn(line, ";]")] == ']';
    parse->line_is_pending = !is_heading && strchr(";#", *line) == NULL;
    copy_name(line, out, size);
    return parse->failed ? NULL : out;
}

static int take_entry(void *user, const char *section, const char *key, const char *no_value)
{
    struct parse *parse = user;
    (void)no_value;
    const char *verbatim = strpbrk(parse->line, "=:") + 1;
    verbatim += strspn(verbatim, " \t\f\v");
    char names[2][WL_INI_MAX_NAME + 2];
    char value[WL_INI_MAX_LINE + 1];
    wl_text_copy(value, sizeof value, verbatim);
    const char *quoted = unquote(value);
    struct wl_ini_entry *entry = &parse->entry;
    entry->section = name_of(section, names[0]);
    entry->key = name_of(key, names[1]);
    entry->value = quoted != NULL ? quoted : drop_comment(value);
    entry->verbatim = quoted != NULL && strlen(verbatim) == strlen(quoted) + 2 ? quoted : verbatim;
    if (*key == '\0')
        return false;
    parse->line_is_pending = false;
    parse->failed = strlen(key) > WL_INI_MAX_NAME || strlen(section) > WL_INI_MAX_NAME ||
                    (entry->section_line > 0 && *entry->section == '\0');
    if (parse->failed)
        wl_error_set(parse->err, "a key and its section's name take 1 to %d bytes each",
                     WL_INI_MAX_NAME);
    else
        parse->failed = parse->handler(parse->context, entry, parse->err) != WL_OK;
    return !parse->failed;
}

static enum wl_status parse_text(const char *name, char *text, size_t len, struct parse *parse)
{
    struct wl_error *err = parse->err;
    if (strlen(text) < len)
        return wl_fail(err, WL_ERR_FILE, WL_NOT_TEXT, name);
    if (len > WL_INI_MAX_BYTES)
        return wl_fail(err, WL_ERR_FILE, "%s: larger than the limit of %d KiB for an INI file",
                       name, WL_INI_MAX_BYTES / 1024);
    clear_invisibles(text);
    parse->rest = text;
    if (ini_parse_stream(give_line, parse, take_entry, parse) == 0 && !parse->failed)
        return WL_OK;
    if (!parse->failed)
        wl_error_set(err, "'%.60s' %s", parse->line,
                     *parse->line == '[' ? "has no closing ']'"
                                         : "is not 'key = value', a [section] or a comment");
    return wl_fail(err, WL_ERR_FILE, "%s:%d: %s", name, parse->entry.line, err->text);
}

static enum wl_status parse_and_close(struct wl_decoder *decoder, wl_ini_handler handler,
                                      void *context, struct wl_error *err)
{
    struct parse parse = {.line = "", .handler = handler, .context = context, .err = err};
    char *text = NULL;
    size_t len = 0;
    enum wl_status status = wl_decoder_read(decoder, WL_INI_MAX_BYTES + 1, &text, &len, err);
    if (status == WL_OK)
        status = parse_text(wl_decoder_name(decoder), text, len, &parse);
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

/* By the XDG base directory rules. */
bool wl_config_path(const char *relative, char out[WL_PATH_SIZE])
{
    const char *base = getenv("XDG_CONFIG_HOME");
    const char *middle = "";
    if (base == NULL || base[0] != '/') { /* the rules say to pass over a relative one */
        base = getenv("HOME");
        middle = "/.config";
    }
    if (base == NULL || base[0] == '\0')
        return false;
    return snprintf(out, WL_PATH_SIZE, "%s%s/wirelag/%s", base, middle, relative) < WL_PATH_SIZE;
}

bool wl_config_find(const char *folder, const char *name, char out[WL_PATH_SIZE])
{
    char relative[WL_PATH_SIZE];
    return strchr(name, '/') == NULL &&
           snprintf(relative, sizeof relative, "%s/%s.ini", folder, name) < WL_PATH_SIZE &&
           wl_config_path(relative, out) && access(out, F_OK) == 0;
}

bool wl_path_expand(const char *path, char *out, size_t size)
{
    const char *home = strncmp(path, "~/", 2) == 0 ? getenv("HOME") : NULL;
    const int len = home != NULL ? snprintf(out, size, "%s%s", home, path + 1)
                                 : snprintf(out, size, "%s", path);
    return (size_t)len < size;
}
