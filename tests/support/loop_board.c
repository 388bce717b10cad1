#include "loop_board.h"

#include <stdlib.h>
#include <string.h>

void loop_board_start(struct loop_board *board, struct loop_habits habits, const char *text,
                      int64_t now_ns)
{
    board->habits = habits;
    board->free_ns = board->frame_ns = now_ns;
    board->input_len = board->write_count = board->first_unshown = board->read_count = 0;
    board->dropped_bytes = 0;
    board->needs_frame = false;
    text_board_start(&board->editor, habits.text, text, now_ns);
}

static bool may_read(const struct loop_board *board)
{
    return board->input_len > 0 && (board->habits.drains || !board->needs_frame);
}

static int64_t next_read_ns(const struct loop_board *board)
{
    return may_read(board)
               ? wl_max_ns(board->free_ns, board->writes[board->input_writes[0]].sent_ns)
               : WL_NEVER;
}

static int64_t next_frame_ns(const struct loop_board *board)
{
    if (!board->needs_frame)
        return WL_NEVER;
    const int64_t ready_ns =
        board->writes[board->first_unshown].sent_ns + board->habits.text.think_ns;
    return wl_max_ns(wl_max_ns(board->free_ns, board->frame_ns), ready_ns);
}

static void read_key(struct loop_board *board)
{
    struct text_board *editor = &board->editor;
    const char *at = board->input;
    const size_t index = board->input_writes[0];
    board->input[board->input_len] = '\0';
    board->first_unshown = board->needs_frame ? board->first_unshown : index;
    board->needs_frame |= text_board_take(editor, &at);
    board->read_count = index + 1;

    const char *line = memrchr(editor->text, '\n', (size_t)editor->cursor);
    const int column = editor->cursor - (line != NULL ? (int)(line + 1 - editor->text) : 0);
    board->writes[index].column = board->input[0] == 0x7f ? column : column - 1;
    const size_t len = (size_t)(at - board->input);
    board->input_len -= len;
    memmove(board->input, at, board->input_len);
    memmove(board->input_writes, board->input_writes + len, board->input_len * sizeof(size_t));
}

/* A letter or an erase shows with its own cell, and any other key once the cursor is in place. */
static void paint(struct loop_board *board, int64_t start_ns)
{
    const struct text_board *editor = &board->editor;
    const struct fake_key frame = text_board_paint(&board->editor, start_ns);
    int64_t later_ns = WL_NEVER;
    for (size_t i = board->read_count; i-- > board->first_unshown;) {
        struct loop_write *write = &board->writes[i];
        const bool changes_cell = write->len == 1 && write->last_byte >= ' ' &&
                                  write->column >= 0 && write->column < TEXT_BOARD_COLUMNS;
        const int64_t own_ns =
            changes_cell ? editor->changed_ns[editor->row][write->column] : editor->placed_ns;
        later_ns = write->visible_ns =
            board->habits.text.synchronized ? frame.last_ns : wl_min_ns(own_ns, later_ns);
    }
    board->free_ns = wl_max_ns(start_ns, frame.last_ns - (int64_t)board->habits.send_buffer_bytes *
                                                             board->habits.text.byte_ns);
    board->frame_ns = start_ns + board->habits.text.frame_ns;
    board->needs_frame = false;
}

static void run_until(struct loop_board *board, int64_t now_ns)
{
    while (wl_min_ns(next_read_ns(board), next_frame_ns(board)) <= now_ns) {
        if (next_read_ns(board) <= next_frame_ns(board))
            read_key(board);
        else
            paint(board, next_frame_ns(board));
    }
}

void loop_board_write(void *context, const uint8_t *bytes, size_t len, int64_t now_ns)
{
    struct loop_board *board = context;
    const size_t room = board->habits.fifo_bytes > 0 ? board->habits.fifo_bytes : LOOP_BOARD_INPUT;
    if (board->write_count == LOOP_BOARD_WRITES)
        abort();
    run_until(board, now_ns);
    board->writes[board->write_count++] =
        (struct loop_write){now_ns, .last_byte = (char)bytes[len - 1], .len = len};
    for (size_t i = 0; i < len; i++) {
        if (board->input_len == room) {
            board->dropped_bytes++;
            continue;
        }
        board->input_writes[board->input_len] = board->write_count - 1;
        board->input[board->input_len++] = (char)bytes[i];
    }
}

size_t loop_board_read(void *context, int64_t now_ns, uint8_t *bytes, size_t size)
{
    struct loop_board *board = context;
    run_until(board, now_ns);
    return text_board_read(&board->editor, now_ns, bytes, size);
}

int64_t loop_board_next_ns(void *context, int64_t until_ns)
{
    struct loop_board *board = context;
    return wl_min_ns(text_board_next_ns(&board->editor, until_ns),
                     wl_min_ns(next_read_ns(board), next_frame_ns(board)));
}

int64_t loop_board_wait_ns(const struct loop_board *board, int64_t sent_ns)
{
    for (size_t i = 0; i < board->write_count; i++)
        if (board->writes[i].sent_ns == sent_ns)
            return board->writes[i].visible_ns - sent_ns;
    abort();
}
