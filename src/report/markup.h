/* Text as XML and HTML, and tables that are either plain or Markdown. */
#ifndef WIRELAG_REPORT_MARKUP_H
#define WIRELAG_REPORT_MARKUP_H

#include "words.h"

/* Foreign text as ASCII that is safe in an element and in a quoted attribute. */
void wl_put_xml(FILE *out, const char *text);
void wl_put_xml_character(FILE *out, uint32_t code);

/* Foreign text, either for a terminal or as Markdown. A blank line comes before a sentence. */
void wl_put_title(FILE *out, bool markdown, const char *text);
void wl_put_sentence(FILE *out, bool markdown, const char *text);
void wl_put_markdown_note(FILE *out, const char *text);

struct wl_column {
    const char *heading; /* NULL leaves the column out */
    int width;           /* in plain text; negative for text, which is aligned to the left */
};

struct wl_table {
    const struct wl_column *columns;
    size_t count;
    bool markdown;
    const char *margin; /* before each row of plain text; a mark takes its place */
};

#define WL_MARKED_ROW "\\> " /* how its first cell starts in Markdown */

void wl_put_headings(FILE *out, const struct wl_table *table); /* after a blank line */
void wl_put_row(FILE *out, const struct wl_table *table, const struct wl_phrase *cells,
                bool marked);

/* wl_put_kinds, in either form. */
void wl_put_kinds_as(FILE *out, const struct wl_model *model, bool markdown);

#endif
