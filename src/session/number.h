/* Numbers as scripts and spreadsheets write them, read exactly and under any locale. */
#pragma once

#include "table.h"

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
