#include "doc.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_COLUMNS = 80, OVERFLOW_INDENT = 7 };

static const struct {
    int indent; /* of plain text: its first line, and the later ones; -1 for no wrapping */
    int later_indent;
    const char *markdown;
    const char *html_start;
    const char *html_end;
} styles[] = {
    [WL_DOC_SECTION] = {0, -1, "## ", "<h2>", "</h2>"},
    [WL_DOC_TITLE] = {0, -1, "### ", "<h3>", "</h3>"},
    [WL_DOC_PARAGRAPH] = {0, 0, "", "<p>", "</p>"},
    [WL_DOC_CAVEAT] = {0, 2, "", "<p><strong>", "</strong></p>"},
    [WL_DOC_REMARK] = {0, 2, "", "<p>", "</p>"},
    [WL_DOC_ITEM] = {2, 4, "- ", "<li>", "</li>"},
    [WL_DOC_CODE] = {4, -1, "    ", "<pre>", "</pre>"},
};

/* What HTML has around a whole list or table. */
static const char html_starts[WL_DOC_RAW + 1][20] = {
    [WL_DOC_ITEM] = "<ul>\n", [WL_DOC_TABLE] = "<figure>"};
static const char html_ends[WL_DOC_RAW + 1][20] = {
    [WL_DOC_ITEM] = "</ul>\n", [WL_DOC_TABLE] = "</table></figure>\n"};

struct wl_phrase wl_for_terminal(const char *text)
{
    struct wl_phrase phrase;
    wl_text_printable(phrase.text, sizeof phrase.text, text, strlen(text));
    if (wl_locale_is_utf8())
        return phrase;
    char *to = phrase.text;
    for (const char *from = phrase.text; *from != '\0'; from++) {
        if ((uint8_t)*from < 0x80)
            *to++ = *from;
        else if ((uint8_t)*from >= 0xc0)
            *to++ = '?';
    }
    *to = '\0';
    return phrase;
}

void wl_put_xml(FILE *out, const char *text)
{
    while (*text != '\0') {
        const uint32_t code = wl_next_character(&text);
        /* XML has no way to write the last two. */
        if (wl_steers_terminal(code) || code == 0xfffe || code == 0xffff)
            fputc('?', out);
        else if (code >= 0x80 || strchr("<>&\"'", (int)code) != NULL)
            fprintf(out, "&#%" PRIu32 ";", code);
        else
            fputc((int)code, out);
    }
}

/* Code needs no backslashes: nothing can break out of an indented line that is printable. */
static void put_markdown(FILE *out, const char *text, bool is_code)
{
    for (const char *character = text; *text != '\0'; character = text) {
        char safe[8];
        wl_next_character(&text);
        wl_text_printable(safe, sizeof safe, character, (size_t)(text - character));
        fprintf(out, "%s%s", !is_code && strchr("\\`*_[]<>|&#~$", *safe) != NULL ? "\\" : "", safe);
    }
}

/* Whether plain text does without a blank line between the two. */
static bool joins(enum wl_part last, enum wl_part part)
{
    if (part == WL_DOC_ITEM)
        return last == WL_DOC_TITLE || last == WL_DOC_PARAGRAPH || last == WL_DOC_TABLE;
    if (part == WL_DOC_TABLE)
        return last == WL_DOC_TITLE;
    return part == last && (part == WL_DOC_CAVEAT || part == WL_DOC_REMARK);
}

static void start_part(struct wl_doc *doc, enum wl_part part)
{
    const enum wl_part last = doc->last;
    doc->last = part;
    if (part == WL_DOC_ITEM && last == WL_DOC_ITEM)
        return;
    if (doc->form == WL_FORM_HTML)
        fprintf(doc->out, "%s%s", html_ends[last], html_starts[part]);
    else if (last != WL_DOC_NOTHING && !(doc->form == WL_FORM_TEXT && joins(last, part)))
        fputc('\n', doc->out);
}

static void put_plain(FILE *out, const char *text, int indent, int later_indent)
{
    fprintf(out, "%*s", indent, "");
    if (later_indent < 0)
        fprintf(out, "%s\n", wl_for_terminal(text).text);
    else
        wl_put_wrapped(out, wl_for_terminal(text).text, indent, later_indent, LINE_COLUMNS);
}

void wl_doc_text(struct wl_doc *doc, enum wl_part part, const char *text)
{
    if (part == WL_DOC_ITEM && *text == '\0')
        return;
    start_part(doc, part);
    if (doc->form == WL_FORM_TEXT) {
        put_plain(doc->out, text, styles[part].indent, styles[part].later_indent);
    } else if (doc->form == WL_FORM_MARKDOWN) {
        fputs(styles[part].markdown, doc->out);
        put_markdown(doc->out, text, part == WL_DOC_CODE);
        fputc('\n', doc->out);
    } else {
        fputs(styles[part].html_start, doc->out);
        wl_put_xml(doc->out, text);
        fprintf(doc->out, "%s\n", styles[part].html_end);
    }
}

void wl_doc_put(struct wl_doc *doc, enum wl_part part, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    wl_doc_text(doc, part, wl_vphrase(format, args).text);
    va_end(args);
}

FILE *wl_doc_raw(struct wl_doc *doc)
{
    start_part(doc, WL_DOC_RAW);
    return doc->out;
}

static int columns_of(const char *text)
{
    const struct wl_phrase safe = wl_for_terminal(text);
    return wl_columns(safe.text, strlen(safe.text), false);
}

void wl_column_fit(struct wl_column *column, const char *text)
{
    column->width = columns_of(text) > -column->width ? -columns_of(text) : column->width;
}

static void put_plain_cell(struct wl_doc *doc, const struct wl_column *column, const char *text,
                           bool is_last)
{
    const int used = columns_of(text);
    const int heading = (int)strlen(column->heading);
    const int width = abs(column->width) > heading ? abs(column->width) : heading;
    const int spare = width > used ? width - used : 0;
    const int before = column->width > 0 ? 1 + spare : doc->column > 0 ? 2 : 0;
    const int after = column->width < 0 && !is_last ? spare : 0;
    if (doc->column == 0)
        doc->used = fprintf(doc->out, "%s", doc->marked ? "> " : doc->margin);
    doc->used += before + used + after;
    if (column->width == 0 && doc->used > LINE_COLUMNS) {
        fputc('\n', doc->out);
        if (text != column->heading)
            put_plain(doc->out, text, OVERFLOW_INDENT, OVERFLOW_INDENT + 2);
    } else {
        fprintf(doc->out, "%*s%s%*s%s", before, "", wl_for_terminal(text).text, after, "",
                is_last ? "\n" : "");
    }
}

static void put_cell(struct wl_doc *doc, const char *tag, const char *text)
{
    const struct wl_column *column = &doc->columns[doc->column];
    const bool is_last = doc->column + 1 == doc->column_count;
    if (column->heading != NULL && doc->form == WL_FORM_TEXT) {
        put_plain_cell(doc, column, text, is_last);
    } else if (column->heading != NULL && doc->form == WL_FORM_MARKDOWN) {
        fputs(doc->marked ? "| \\> " : "| ", doc->out);
        put_markdown(doc->out, text, false);
        fputs(is_last ? " |\n" : " ", doc->out);
    } else if (column->heading != NULL) {
        fputs(doc->marked ? "<tr class=\"marked\">" : doc->column == 0 ? "<tr>" : "", doc->out);
        fprintf(doc->out, "<%s%s>%s", tag, column->width > 0 ? " class=\"number\"" : "",
                doc->marked ? "&#62; " : "");
        wl_put_xml(doc->out, text);
        fprintf(doc->out, "</%s>%s", tag, is_last ? "</tr>\n" : "");
    }
    doc->marked = false;
    doc->column = is_last ? 0 : doc->column + 1;
}

void wl_doc_table(struct wl_doc *doc, const char *margin, const struct wl_column *columns,
                  size_t count)
{
    start_part(doc, WL_DOC_TABLE);
    /* On a narrow page their rows fold, since the last columns matter most. */
    const char *last = columns[count - 1].heading;
    const bool verdicts = last != NULL && strcmp(last, "verdict") == 0;
    if (doc->form == WL_FORM_HTML)
        fprintf(doc->out, "<table%s>\n", verdicts ? " class=\"verdicts\"" : "");
    doc->margin = margin;
    doc->columns = columns;
    doc->column_count = count;
    for (size_t i = 0; i < count; i++)
        put_cell(doc, "th", columns[i].heading);
    for (size_t i = 0; doc->form == WL_FORM_MARKDOWN && i < count; i++)
        if (columns[i].heading != NULL)
            fprintf(doc->out, "|%s%s", columns[i].width > 0 ? "--:" : "---",
                    i + 1 == count ? "|\n" : "");
}

void wl_cell(struct wl_doc *doc, const char *text)
{
    put_cell(doc, "td", text);
}

void wl_cell_if(struct wl_doc *doc, bool known, struct wl_phrase text)
{
    wl_cell(doc, known ? text.text : "-");
}

void wl_count_cell(struct wl_doc *doc, uint64_t count)
{
    wl_cell(doc, wl_phrase("%" PRIu64, count).text);
}

enum wl_status wl_finish_output(FILE *out, struct wl_error *err)
{
    if ((fflush(out) != 0 || ferror(out)) && errno != EPIPE)
        return wl_fail(err, WL_ERR_FILE, "cannot write the report: %s", strerror(errno));
    return WL_OK;
}
