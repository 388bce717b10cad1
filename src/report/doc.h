/* One writer for reports as plain text, Markdown and HTML. It takes foreign text, makes it safe for
 * the form, and sees to the space and the marks between one part and the next. */
#pragma once

#include "wirelag/base/phrase.h"

enum wl_form { WL_FORM_TEXT, WL_FORM_MARKDOWN, WL_FORM_HTML };

enum wl_part {
    WL_DOC_NOTHING,
    WL_DOC_SECTION,
    WL_DOC_TITLE, /* within a section */
    WL_DOC_PARAGRAPH,
    WL_DOC_CAVEAT, /* what a reader must know before the figures */
    WL_DOC_REMARK, /* a paragraph that plain text sets close to the next such */
    WL_DOC_ITEM,
    WL_DOC_CODE, /* one line */
    WL_DOC_TABLE,
    WL_DOC_RAW,
};

/* `width` is for plain text. It is negative for words, which are aligned to the left, and 0 for a
 * last column that goes on a line of its own when it does not fit, and then has no heading. */
struct wl_column {
    const char *heading; /* NULL leaves the column out */
    int width;
};

/* Start it with `out` and `form`. */
struct wl_doc {
    FILE *out;
    enum wl_form form;
    enum wl_part last;
    const struct wl_column *columns;
    size_t column_count;
    size_t column;      /* of the next cell */
    int used;           /* terminal columns, by the cells before it */
    const char *margin; /* before each row of plain text */
    bool marked;        /* set it to make the next row stand out */
};

/* An empty item is left out. */
void wl_doc_put(struct wl_doc *doc, enum wl_part part, const char *format, ...) WL_PRINTF(3, 4);
void wl_doc_text(struct wl_doc *doc, enum wl_part part, const char *text);

/* Starts a part that the caller writes to the stream itself. */
FILE *wl_doc_raw(struct wl_doc *doc);

/* Writes the headings. The cells follow row by row, while `columns` lasts. */
void wl_doc_table(struct wl_doc *doc, const char *margin, const struct wl_column *columns,
                  size_t count);
void wl_cell(struct wl_doc *doc, const char *text);
void wl_cell_if(struct wl_doc *doc, bool known, struct wl_phrase text); /* or else a dash */
void wl_count_cell(struct wl_doc *doc, uint64_t count);

/* Widens a column of words to hold the text. */
void wl_column_fit(struct wl_column *column, const char *text);

/* Foreign text made safe for a terminal, where it is ASCII unless the locale is UTF-8. */
struct wl_phrase wl_for_terminal(const char *text);

/* Foreign text as ASCII that is safe in an element and in a quoted attribute. */
void wl_put_xml(FILE *out, const char *text);

/* Flushes, and fails with WL_ERR_FILE if any write to `out` did, unless its reader had just seen
 * enough, as head does. */
enum wl_status wl_finish_output(FILE *out, struct wl_error *err);
