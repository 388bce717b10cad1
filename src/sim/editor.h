/* The board's modal editor: its text, its cursor and what each key does to them. */
#pragma once

#include "wirelag/sim.h"

#define WL_EDITOR_LINES 200
#define WL_EDITOR_LINE_SIZE 256
#define WL_EDITOR_TEXT_ROWS (WL_SIM_ROWS - 2)
#define WL_EDITOR_COMMAND_SIZE 64

enum wl_editor_mode { WL_EDITOR_NORMAL, WL_EDITOR_INSERT, WL_EDITOR_COMMAND };

enum wl_editor_effect {
    WL_EDITOR_NOTHING,
    WL_EDITOR_CHANGED,
    WL_EDITOR_REDRAW, /* the user asks for the whole screen */
    WL_EDITOR_RUN,    /* `command` was entered; put the answer in `message` */
};

struct wl_editor {
    char lines[WL_EDITOR_LINES][WL_EDITOR_LINE_SIZE];
    size_t last_line;
    size_t line, column;  /* of the cursor, which may stand just past a line's end */
    size_t wanted_column; /* where moving up or down puts it, if the line is long enough */
    size_t top_line;
    enum wl_editor_mode mode;
    char command[WL_EDITOR_COMMAND_SIZE];
    char message[WL_EDITOR_COMMAND_SIZE];

    enum { WL_ESCAPE_NONE, WL_ESCAPE_SEEN, WL_ESCAPE_SEQUENCE } escape;
    enum wl_editor_mode mode_before_escape;
    int64_t escape_ns;
    uint8_t sequence_number; /* as in ESC [ 5 ~; over 9 if it is not one digit */
};

/* Five screens of text, with the cursor on an empty line above them, in normal mode. */
void wl_editor_start(struct wl_editor *editor);

enum wl_editor_effect wl_editor_key(struct wl_editor *editor, int64_t now_ns, uint8_t key);

/* Whether the key would add a character to the text. */
bool wl_editor_would_insert(const struct wl_editor *editor, uint8_t key);
