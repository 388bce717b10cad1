#include "faulty_board.h"

#include <stdlib.h>
#include <string.h>

#define UNASKED_PERIOD_NS (100 * WL_MS)
#define LONGEST_NAP_NS (250 * WL_MS)

enum { BITS_A_BYTE = 10, METER_COLUMNS = 40 };

static void send_text(struct faulty_board *board, const char *text, int64_t time_ns)
{
    board->line_out_ns = wl_max_ns(board->line_out_ns, time_ns);
    for (; *text != '\0'; text++)
        adapter_put(&board->adapter, (uint8_t)*text, board->line_out_ns += board->byte_ns);
}

void faulty_board_start(struct faulty_board *board, struct board_faults faults, uint64_t seed,
                        int64_t now_ns)
{
    memset(board, 0, sizeof *board);
    board->faults = faults;
    board->rng.state = seed;
    board->byte_ns = BITS_A_BYTE * WL_S / faults.baud;
    board->epoch_ns = now_ns - (int64_t)wl_rng_below(&board->rng, WL_S);
    board->heard_ns = board->busy_ns = board->frame_began_ns = now_ns;
    board->wake_ns = board->frame_due_ns = WL_NEVER;
    board->unasked_due_ns = faults.unasked_share > 0 ? now_ns + UNASKED_PERIOD_NS : WL_NEVER;
    adapter_start(&board->adapter, faults.adapter, board->byte_ns, now_ns);
    scratch_start(&board->editor, seed);
    char frame[SCRATCH_FRAME_SIZE];
    scratch_draw(&board->editor, SCRATCH_REPAINT, frame);
    send_text(board, "\033[2J", now_ns);
    send_text(board, frame, now_ns);
}

void faulty_board_write(struct faulty_board *board, const uint8_t *bytes, size_t len,
                        int64_t now_ns)
{
    board->line_in_ns = wl_max_ns(board->line_in_ns, now_ns);
    for (size_t i = 0; i < len; i++) {
        if (board->written - board->arrived == BOARD_INPUT_BYTES)
            abort();
        board->arrivals_ns[board->written % BOARD_INPUT_BYTES] = board->line_in_ns +=
            board->byte_ns;
        board->input[board->written++ % BOARD_INPUT_BYTES] = bytes[i];
    }
}

static int64_t next_tick_ns(int64_t origin_ns, int64_t period_ns, int64_t now_ns)
{
    return origin_ns + ((now_ns - origin_ns) / period_ns + 1) * period_ns;
}

static int64_t frame_due_ns(const struct faulty_board *board, int64_t now_ns)
{
    const struct board_faults *faults = &board->faults;
    if (faults->nap_ns > 0) {
        int64_t look_ns = board->busy_ns;
        for (int64_t nap_ns = faults->nap_ns; look_ns <= now_ns; nap_ns += faults->nap_ns)
            look_ns += wl_min_ns(nap_ns, LONGEST_NAP_NS);
        return look_ns;
    }
    switch (faults->pacing) {
    case WL_PACING_TICK:
        return next_tick_ns(board->epoch_ns, faults->period_ns, now_ns);
    case WL_PACING_SLEEP:
        return next_tick_ns(board->busy_ns, faults->period_ns, now_ns);
    case WL_PACING_THROTTLE:
        return wl_max_ns(now_ns, board->frame_began_ns + faults->period_ns);
    default:
        return now_ns;
    }
}

static void draw_frame(struct faulty_board *board, int64_t now_ns)
{
    const struct board_faults *faults = &board->faults;
    struct scratch_editor *editor = &board->editor;
    char text[SCRATCH_FRAME_SIZE];
    int64_t ready_ns = now_ns + faults->work_ns + faults->delay_ns +
                       (int64_t)wl_rng_below(&board->rng, (uint64_t)faults->jitter_ns + 1) +
                       faults->growth_ns * (int64_t)editor->edits +
                       faults->column_ns * editor->column;
    if (faults->blank_ns > 0) {
        scratch_wipe_row(editor, text);
        send_text(board, text, ready_ns);
        ready_ns = board->line_out_ns + faults->blank_ns;
    }
    scratch_draw(editor, faults->drawing, text);
    send_text(board, text, ready_ns);
    board->is_dirty = false;
    board->frame_due_ns = WL_NEVER;
    board->frame_began_ns = now_ns;
    const int64_t buffered_ns = (int64_t)faults->tx_buffer_bytes * board->byte_ns;
    board->busy_ns = wl_max_ns(ready_ns, board->line_out_ns - buffered_ns);
}

static void take_keys(struct faulty_board *board, int64_t now_ns)
{
    const struct board_faults *faults = &board->faults;
    for (size_t i = 0; i < board->fifo_len; i++) {
        const uint8_t byte = board->fifo[i];
        const bool is_letter = byte >= 'a' && byte <= 'z';
        if (is_letter && faults->drop_every > 0 && ++board->letters % faults->drop_every == 0)
            continue;
        board->is_dirty |= scratch_take(&board->editor, byte);
    }
    board->fifo_len = 0;
    if (faults->stall_every > 0 &&
        board->editor.edits >= board->stalled_edits + faults->stall_every) {
        board->stalled_edits += faults->stall_every;
        board->busy_ns = now_ns + faults->stall_ns;
        board->frame_due_ns = WL_NEVER;
    }
}

static void run_loop(struct faulty_board *board, int64_t now_ns)
{
    if (now_ns >= board->busy_ns)
        take_keys(board, now_ns);
    if (now_ns >= board->busy_ns && board->is_dirty) {
        if (board->frame_due_ns == WL_NEVER)
            board->frame_due_ns = frame_due_ns(board, now_ns);
        if (board->frame_due_ns <= now_ns)
            draw_frame(board, now_ns);
    }
    board->wake_ns = now_ns < board->busy_ns ? board->busy_ns : board->frame_due_ns;
}

static void take_arrival(struct faulty_board *board, int64_t now_ns)
{
    const struct board_faults *faults = &board->faults;
    const uint8_t byte = board->input[board->arrived++ % BOARD_INPUT_BYTES];
    if (faults->drowsy_ns > 0 && now_ns > board->heard_ns + BOARD_AWAKE_NS)
        board->busy_ns =
            wl_max_ns(board->busy_ns, next_tick_ns(board->epoch_ns, faults->drowsy_ns, now_ns));
    board->heard_ns = now_ns;
    if (board->fifo_len < (faults->fifo_bytes > 0 ? faults->fifo_bytes : BOARD_INPUT_BYTES))
        board->fifo[board->fifo_len++] = byte;
    run_loop(board, now_ns);
}

/* A level meter in the status row, drawn over and over. */
static void send_unasked(struct faulty_board *board, int64_t now_ns)
{
    const int64_t length_ns = (int64_t)(board->faults.unasked_share * (double)UNASKED_PERIOD_NS);
    const int64_t end_ns = wl_max_ns(board->line_out_ns, now_ns) + length_ns;
    char meter[METER_COLUMNS + 1] = "";
    send_text(board, "\0337", now_ns);
    while (board->line_out_ns + METER_COLUMNS * board->byte_ns < end_ns) {
        memset(meter, "#%+=:*@"[board->unasked_count++ % 7], METER_COLUMNS);
        send_text(board, "\033[24;30H", now_ns);
        send_text(board, meter, now_ns);
    }
    send_text(board, "\0338", now_ns);
    board->unasked_due_ns = wl_max_ns(now_ns + UNASKED_PERIOD_NS, board->line_out_ns);
}

static int64_t next_arrival_ns(const struct faulty_board *board)
{
    return board->arrived < board->written ? board->arrivals_ns[board->arrived % BOARD_INPUT_BYTES]
                                           : WL_NEVER;
}

static int64_t next_event_ns(const struct faulty_board *board)
{
    return wl_min_ns(wl_min_ns(next_arrival_ns(board), board->wake_ns), board->unasked_due_ns);
}

int64_t faulty_board_next_ns(const struct faulty_board *board)
{
    return wl_min_ns(next_event_ns(board), adapter_next_ns(&board->adapter));
}

size_t faulty_board_read(struct faulty_board *board, int64_t now_ns, uint8_t *bytes, size_t size)
{
    for (int64_t time_ns = 0; (time_ns = next_event_ns(board)) <= now_ns;) {
        if (time_ns == board->wake_ns)
            run_loop(board, time_ns);
        else if (time_ns == board->unasked_due_ns)
            send_unasked(board, time_ns);
        else
            take_arrival(board, time_ns);
    }
    return adapter_read(&board->adapter, now_ns, bytes, size);
}
