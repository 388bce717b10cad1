/* A firmware's loop around the scratch editor, with faults to choose, behind a UART and an adapter.
 * It runs on a made-up clock. The loop takes keys, waits for its frame, works and sends, and does
 * not read while it is busy. */
#pragma once

#include "adapter.h"
#include "scratch_editor.h"
#include "wirelag/base/rng.h"
#include "wirelag/stats/summary.h"

#define BOARD_AWAKE_NS (500 * WL_MS)

/* Zero leaves a fault out. */
struct board_faults {
    uint32_t baud;
    enum adapter_kind adapter;
    int64_t work_ns;   /* for each frame */
    int64_t jitter_ns; /* up to so much more */

    size_t fifo_bytes;    /* that are kept while it is busy */
    unsigned drop_every;  /* letters */
    unsigned stall_every; /* edits */
    int64_t stall_ns;
    size_t tx_buffer_bytes;
    enum scratch_drawing drawing;
    enum wl_pacing_kind pacing;
    int64_t period_ns;
    int64_t delay_ns;
    int64_t growth_ns;    /* of work for each edit so far */
    int64_t column_ns;    /* likewise, for each column */
    int64_t drowsy_ns;    /* after BOARD_AWAKE_NS of silence it listens only so often */
    int64_t nap_ns;       /* its sleep grows by so much each time that there was no key */
    int64_t blank_ns;     /* it wipes a row, and draws it so much later */
    double unasked_share; /* of the line, in a piece every 100 ms */
};

enum { BOARD_INPUT_BYTES = 1 << 12 };

struct faulty_board {
    struct board_faults faults;
    struct wl_rng rng;
    struct scratch_editor editor;
    struct adapter adapter;
    int64_t byte_ns;

    int64_t arrivals_ns[BOARD_INPUT_BYTES];
    uint8_t input[BOARD_INPUT_BYTES];
    size_t written;
    size_t arrived;
    uint8_t fifo[BOARD_INPUT_BYTES];
    size_t fifo_len;
    unsigned letters;
    size_t stalled_edits; /* the count at the last stall */

    bool is_dirty;
    int64_t line_in_ns; /* these two are when the wire is next free */
    int64_t line_out_ns;
    int64_t busy_ns; /* until */
    int64_t wake_ns; /* when the loop next has something to do */
    int64_t frame_due_ns;
    int64_t epoch_ns;
    int64_t frame_began_ns;
    int64_t heard_ns;
    int64_t unasked_due_ns;
    unsigned unasked_count;
};

void faulty_board_start(struct faulty_board *board, struct board_faults faults, uint64_t seed,
                        int64_t now_ns);
void faulty_board_write(struct faulty_board *board, const uint8_t *bytes, size_t len,
                        int64_t now_ns);
size_t faulty_board_read(struct faulty_board *board, int64_t now_ns, uint8_t *bytes, size_t size);
int64_t faulty_board_next_ns(const struct faulty_board *board);
