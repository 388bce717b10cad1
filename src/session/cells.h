/* Gives the cells of the row being read their meaning, and refuses what cannot be true. */
#ifndef WIRELAG_SESSION_CELLS_H
#define WIRELAG_SESSION_CELLS_H

#include <string.h>

#include "rows.h"

enum { WORD_SIZE = 16 };

static inline struct cell cell_of(const struct rows *rows, enum column column)
{
    const size_t index = rows->index[column];
    return index < rows->row->count ? rows->row->cells[index] : (struct cell){"", 0};
}

/* A column of words mostly repeats the row before, which saves looking the word up again. */
static inline bool recall(const struct rows *rows, enum column column, const struct memo *memo)
{
    const struct cell cell = cell_of(rows, column);
    return cell.len > 0 && cell.len == memo->len && memcmp(cell.text, memo->text, cell.len) == 0;
}

static inline void remember(const struct rows *rows, enum column column, struct memo *memo,
                            int meaning)
{
    const struct cell cell = cell_of(rows, column);
    memo->len = cell.len <= sizeof memo->text ? cell.len : 0;
    memcpy(memo->text, cell.text, memo->len);
    memo->meaning = meaning;
}

/* One of the format's own words, in lower case; empty if there is none, and cut if it is too long
 * to be one. */
const char *wl_cells_word(const struct rows *rows, enum column column, char word[WORD_SIZE]);

/* Sets the event and its place. False, with the cause, if a cell is refused. */
bool wl_cells_event(struct rows *rows, enum wl_event_kind kind, struct wl_error *err);

#endif
