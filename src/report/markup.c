#include "markup.h"

#include <inttypes.h>
#include <string.h>

void wl_put_xml_character(FILE *out, uint32_t code)
{
    /* XML has no way to write the last two. */
    if (wl_steers_terminal(code) || code == 0xfffe || code == 0xffff)
        fputc('?', out);
    else if (code >= 0x80 || strchr("<>&\"'", (int)code) != NULL)
        fprintf(out, "&#%" PRIu32 ";", code);
    else
        fputc((int)code, out);
}

void wl_put_xml(FILE *out, const char *text)
{
    while (*text != '\0')
        wl_put_xml_character(out, wl_next_character(&text));
}

void wl_put_title(FILE *out, bool markdown, const char *text)
{
    fputs(markdown ? "### " : "", out);
    if (markdown)
        wl_put_markdown(out, text);
    else
        fputs(wl_for_terminal(text).text, out);
    fputc('\n', out);
}

void wl_put_markdown_note(FILE *out, const char *text)
{
    fputc('\n', out);
    wl_put_markdown(out, text);
    fputc('\n', out);
}

void wl_put_sentence(FILE *out, bool markdown, const char *text)
{
    (markdown ? wl_put_markdown_note : wl_put_note)(out, text);
}

static void put_cell(FILE *out, const struct wl_table *table, size_t index, const char *text)
{
    const int width = table->columns[index].width;
    const bool is_last = index + 1 == table->count;
    if (table->columns[index].heading == NULL)
        return;
    if (table->markdown) {
        wl_put_markdown(out, text);
        fputs(is_last ? " |\n" : " | ", out);
    } else if (width > 0) {
        fprintf(out, " %*s", width, wl_for_terminal(text).text);
    } else {
        fputs(index > 0 ? "  " : "", out);
        wl_put_padded(out, wl_for_terminal(text).text, -width);
    }
    fputs(is_last && !table->markdown ? "\n" : "", out);
}

void wl_put_headings(FILE *out, const struct wl_table *table)
{
    fprintf(out, "\n%s", table->markdown ? "| " : table->margin);
    for (size_t i = 0; i < table->count; i++)
        put_cell(out, table, i, table->columns[i].heading);
    for (size_t i = 0; table->markdown && i < table->count; i++)
        if (table->columns[i].heading != NULL)
            fputs(table->columns[i].width > 0 ? "|--:" : "|---", out);
    fputs(table->markdown ? "|\n" : "", out);
}

void wl_put_row(FILE *out, const struct wl_table *table, const struct wl_phrase *cells, bool marked)
{
    if (table->markdown)
        fputs(marked ? "| " WL_MARKED_ROW : "| ", out);
    else
        fputs(marked ? "> " : table->margin, out);
    for (size_t i = 0; i < table->count; i++)
        put_cell(out, table, i, cells[i].text);
}
