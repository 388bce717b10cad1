/* CSV text to rows of cells: finding the header, splitting a stream, and reading numbers. */
#pragma once

#include "wirelag/session/session.h"

struct cell {
    const char *text; /* not terminated; without its quotes or the blanks around it */
    size_t len;
};

struct table_row {
    uint64_t line; /* where it starts */
    bool unended;  /* the text stopped before its line break */
    size_t count;  /* 0 if it is plainly torn */
    struct cell cells[WL_SESSION_COLUMNS_MAX];
};

struct table_header {
    struct cell onward; /* the text from the header row on */
    uint64_t line;
    char delimiter;
    bool ends; /* that text is all that there is */
};

/* Looks among the first lines for the one that names the most columns, rtt_us among them. */
bool wl_table_find_header(const char *text, size_t len, struct table_header *header);

/* The row is only borrowed. Anything but WL_OK stops the splitting. */
typedef enum wl_status table_row_fn(void *context, const struct table_row *row,
                                    struct wl_error *err);

/* Gives the next piece of text, with a `len` of 0 at the end. */
typedef enum wl_status table_more_fn(void *context, const char **text, size_t *len,
                                     struct wl_error *err);

/* Splits the header's text, and then what `more` gives unless that is NULL. Blank lines are passed
 * over. Fails with WL_ERR_FILE past a limit or on a stray quote. */
enum wl_status wl_table_read(const char *name, const struct table_header *header,
                             table_more_fn *more, table_row_fn *take, void *context,
                             struct wl_error *err);

/* Numbers as scripts and spreadsheets write them, read exactly and under any locale. */
enum number_result {
    NUMBER_OK,
    NUMBER_ABSENT, /* empty, NA, NaN or the like */
    NUMBER_MALFORMED,
    NUMBER_TOO_LARGE,
    NUMBER_AMBIGUOUS,  /* such as 1,234 */
    NUMBER_OTHER_MARK, /* such as 12,5 in a file with decimal points */
};

/* What a file's numbers have shown of its decimal mark. */
struct notation {
    char mark;
    bool proven; /* else `mark` is only what is usual with the file's delimiter */
};

/* The decimal mark that a number proves, or 0. */
char wl_number_mark(struct cell cell);

bool wl_cell_is_absent(struct cell cell);

/* Gives the value in thousandths, rounded. For a `count`, 1,234 needs no proof to be read. */
enum number_result wl_number_read_any(struct cell cell, struct notation notation, bool count,
                                      int64_t *thousandths);

/* The same, and quick for what nearly every cell is: a few digits, at most three of them after the
 * file's own mark. */
static inline enum number_result number_read(struct cell cell, struct notation notation, bool count,
                                             int64_t *thousandths)
{
    if (cell.len == 0)
        return NUMBER_ABSENT;
    const char *at = cell.text;
    const char *end = at + cell.len;
    const char *whole_end = cell.len < 15 ? end : at + 15; /* so that thousandths fit */
    int64_t value = 0;
    for (; at < whole_end && *at >= '0' && *at <= '9'; at++)
        value = value * 10 + (*at - '0');
    int64_t scale = 1000;
    if (at > cell.text && at < end && *at == notation.mark)
        for (at++; at < end && scale > 1 && *at >= '0' && *at <= '9'; at++, scale /= 10)
            value = value * 10 + (*at - '0');
    if (at != end)
        return wl_number_read_any(cell, notation, count, thousandths);
    *thousandths = value * scale;
    return NUMBER_OK;
}
