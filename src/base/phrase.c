#include "wirelag/base/phrase.h"

#include <langinfo.h>
#include <string.h>
#include <wchar.h>

struct wl_phrase wl_vphrase(const char *format, va_list args)
{
    struct wl_phrase phrase;
    vsnprintf(phrase.text, sizeof phrase.text, format, args);
    return phrase;
}

struct wl_phrase wl_phrase(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const struct wl_phrase phrase = wl_vphrase(format, args);
    va_end(args);
    return phrase;
}

void wl_phrase_add(struct wl_phrase *phrase, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    wl_text_append(phrase->text, sizeof phrase->text, "%s", wl_vphrase(format, args).text);
    va_end(args);
}

void wl_list_add(struct wl_phrase *list, const char *separator, const char *item)
{
    wl_text_append(list->text, sizeof list->text, "%s%s", list->text[0] ? separator : "", item);
}

const char *wl_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

struct wl_phrase wl_count_words(uint64_t count, const char *noun)
{
    return wl_phrase("%llu %s%s", (unsigned long long)count, noun, wl_plural(count));
}

bool wl_locale_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

uint32_t wl_next_character(const char **text)
{
    uint32_t code = '?';
    const size_t len = wl_utf8_decode(*text, strnlen(*text, 4), &code);
    *text += len > 0 ? len : 1;
    return code;
}

int wl_columns(const char *text, size_t len, bool ascii)
{
    int columns = 0;
    for (const char *end = text + len; text < end;) {
        const uint32_t code = wl_next_character(&text);
        const int width = ascii || code < 0xa0 ? 1 : wcwidth((wchar_t)code);
        columns += width < 0 ? 1 : width;
    }
    return columns;
}

const char *wl_line_end(const char *text, int width, bool ascii)
{
    const char *space = NULL;
    const char *at = text;
    for (int used = 0; *at != '\0';) {
        const char *before = at;
        if (wl_next_character(&at) == ' ' && before > text)
            space = before;
        used += wl_columns(before, (size_t)(at - before), ascii);
        if (used > width && before > text)
            return space != NULL ? space : before;
    }
    return at;
}

void wl_put_wrapped(FILE *out, const char *text, int column, int indent, int width)
{
    for (;; column = indent) {
        const char *end = wl_line_end(text, width - column, false);
        end += strcspn(end, " ");
        fprintf(out, "%.*s\n", (int)(end - text), text);
        text = end + strspn(end, " ");
        if (*text == '\0')
            return;
        fprintf(out, "%*s", indent, "");
    }
}
