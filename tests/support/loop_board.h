/* The text board's editor in a firmware's main loop, which keys do not wait for: they queue in its
 * UART while it paints. It notes when each key showed. */
#pragma once

#include "support/text_board.h"

enum { LOOP_BOARD_WRITES = 4096, LOOP_BOARD_INPUT = 1024 };

struct loop_habits {
    struct text_habits text; /* its `frame_ns` is the least time between frames */
    size_t send_buffer_bytes;
    size_t fifo_bytes; /* 0 for plenty */
    bool drains;       /* it reads all that waits before a frame, and not just one key */
};

struct loop_write {
    int64_t sent_ns;
    int64_t visible_ns; /* or 0 */
    char last_byte;
    size_t len;
    int column; /* that a letter or an erase changes */
};

struct loop_board {
    struct loop_habits habits;
    struct text_board editor;
    int64_t free_ns;  /* when it can read again */
    int64_t frame_ns; /* when it may paint again */
    char input[LOOP_BOARD_INPUT + 1];
    size_t input_writes[LOOP_BOARD_INPUT]; /* that each of those bytes came with */
    size_t input_len;
    unsigned dropped_bytes;

    struct loop_write writes[LOOP_BOARD_WRITES];
    size_t write_count;
    size_t first_unshown; /* of those that it has read */
    size_t read_count;
    bool needs_frame;
};

void loop_board_start(struct loop_board *board, struct loop_habits habits, const char *text,
                      int64_t now_ns);

/* These three take the board as a `void *`, to fit a table of callbacks. */
void loop_board_write(void *context, const uint8_t *bytes, size_t len, int64_t now_ns);
size_t loop_board_read(void *context, int64_t now_ns, uint8_t *bytes, size_t size);
int64_t loop_board_next_ns(void *context, int64_t until_ns);

/* How long the key that was written at this time took to show. */
int64_t loop_board_wait_ns(const struct loop_board *board, int64_t sent_ns);
