/* A full-screen editor without modes, 80x24, as text in and text out. It has no clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SCRATCH_ROWS = 23, SCRATCH_COLUMNS = 80, SCRATCH_LINES = 256, SCRATCH_LINE_SIZE = 256 };
enum { SCRATCH_FRAME_SIZE = 4096 };

enum scratch_drawing {
    SCRATCH_THRIFTY,   /* only what changed, with the terminal moving what has moved */
    SCRATCH_NO_SCROLL, /* the same, but rows that move are written again */
    SCRATCH_REPAINT,   /* every row, every time */
    SCRATCH_STYLED,    /* thrifty, but for 200 bytes of styles that change nothing */
};

struct scratch_editor {
    char lines[SCRATCH_LINES][SCRATCH_LINE_SIZE];
    int line_count;
    int line;
    int column;
    int top;
    char sequence[8]; /* of a key that has not all come */
    size_t edits;
    char shown[SCRATCH_ROWS][SCRATCH_COLUMNS];
};

void scratch_start(struct scratch_editor *editor, uint64_t seed);

/* Returns whether the byte ended a key. */
bool scratch_take(struct scratch_editor *editor, uint8_t byte);

/* Erases the row below the cursor, which the next frame has to draw again. */
void scratch_wipe_row(struct scratch_editor *editor, char out[SCRATCH_FRAME_SIZE]);

void scratch_draw(struct scratch_editor *editor, enum scratch_drawing drawing,
                  char out[SCRATCH_FRAME_SIZE]);
