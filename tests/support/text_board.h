/* A small full-screen modal editor, 80x24, on a made-up clock. It notes the truth about each write,
 * for the probe's figures to be held against. */
#pragma once

#include "support/fake_board.h"

enum { TEXT_BOARD_ROWS = 24, TEXT_BOARD_COLUMNS = 80, TEXT_BOARD_BYTES = 1 << 14 };

/* Zero leaves a habit out. */
struct text_habits {
    int64_t byte_ns;
    int64_t think_ns; /* from a key to its response */
    int64_t frame_ns; /* which then waits for this tick */
    int64_t clock_ns; /* between ticks of a clock in the status line */
    bool repaints;    /* every row for every key, changed or not */
    bool synchronized;
    bool indents;      /* a new line like the one before */
    bool keeps_column; /* as Up and Down pass shorter lines */
    bool starts_at_end;
    bool has_no_modes;
    bool was_open; /* so that nobody saw its first paint; Ctrl-L in normal mode repeats that */

    uint64_t seed;
    unsigned drop_keys_percent; /* in insert mode */
    unsigned drop_bytes_percent;
    unsigned late_write; /* counted from 1; the board freezes on it */
    int64_t late_ns;
};

struct text_board {
    struct text_habits habits;
    struct wl_rng rng;
    char text[TEXT_BOARD_BYTES];
    bool is_typed[TEXT_BOARD_BYTES]; /* each character, if it was not there at the start */
    unsigned originals_erased;
    int cursor; /* an offset into it */
    int top;
    int left;
    int row; /* of the cursor on the screen */
    int column;
    int kept_column; /* or -1 */
    bool inserting;
    unsigned enters;
    char shown[TEXT_BOARD_ROWS][TEXT_BOARD_COLUMNS + 1];
    int64_t changed_ns[TEXT_BOARD_ROWS][TEXT_BOARD_COLUMNS]; /* when each cell last did */
    int64_t placed_ns; /* when the last frame put the cursor in its place */

    int64_t busy_until_ns;
    int64_t tick_ns;
    unsigned ticks;
    int64_t wire_ns; /* when the last byte that is queued arrives */
    struct {
        int64_t time_ns;
        char byte;
    } queue[1 << 18];
    size_t queued;
    size_t taken;

    struct fake_key keys[FAKE_KEYS]; /* one for each write */
    size_t key_count;
};

void text_board_start(struct text_board *board, struct text_habits habits, const char *text,
                      int64_t now_ns);

/* Something that is not the editor prints this, at once. */
void text_board_print(struct text_board *board, const char *text, int64_t now_ns);

/* The editor starts again on this text, and paints its screen at `ready_ns`. */
void text_board_restart(struct text_board *board, const char *text, int64_t ready_ns);

/* For a main loop of another's: takes the key at `*at` without drawing, and says if it needs a
 * frame. */
bool text_board_take(struct text_board *board, const char **at);
struct fake_key text_board_paint(struct text_board *board, int64_t start_ns);

/* These three take the board as a `void *`, to fit a table of callbacks. */
void text_board_write(void *context, const uint8_t *bytes, size_t len, int64_t now_ns);
size_t text_board_read(void *context, int64_t now_ns, uint8_t *bytes, size_t size);
int64_t text_board_next_ns(void *context, int64_t until_ns);

/* What was written at this time, or NULL. */
const struct fake_key *text_board_key(const struct text_board *board, int64_t sent_ns);
