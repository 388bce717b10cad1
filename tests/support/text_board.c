#include "text_board.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "wirelag/base/error.h"

enum { BODY_ROWS = TEXT_BOARD_ROWS - 1, PAGE_ROWS = BODY_ROWS - 2, SIDE_STEP = 20 };
enum { UP = 256, DOWN, RIGHT, LEFT, HOME, END, PAGE_UP, PAGE_DOWN, UNKNOWN };

static int clamp(int value, int low, int high)
{
    return value > high ? high : value < low ? low : value;
}

static int line_of(const struct text_board *board, int offset)
{
    int line = 0;
    for (int i = 0; i < offset; i++)
        line += board->text[i] == '\n';
    return line;
}

/* The offset, or -1 past the last line. */
static int start_of(const struct text_board *board, int line)
{
    const char *at = board->text;
    for (; line > 0; line--, at++)
        if ((at = strchr(at, '\n')) == NULL)
            return -1;
    return (int)(at - board->text);
}

static int len_at(const struct text_board *board, int offset)
{
    return (int)strcspn(board->text + offset, "\n");
}

/* Returns when its last byte arrives. `key` is the response that it is part of, or NULL. */
static int64_t put(struct text_board *board, struct fake_key *key, const char *text)
{
    for (; *text != '\0'; text++) {
        if (board->queued - board->taken == WL_COUNT(board->queue))
            abort();
        board->wire_ns += board->habits.byte_ns;
        board->queue[board->queued % WL_COUNT(board->queue)].time_ns = board->wire_ns;
        board->queue[board->queued++ % WL_COUNT(board->queue)].byte = *text;
        if (key != NULL) {
            key->first_ns = key->bytes++ == 0 ? board->wire_ns : key->first_ns;
            key->last_ns = board->wire_ns;
        }
    }
    return board->wire_ns;
}

static int64_t move_to(struct text_board *board, struct fake_key *key, int row, int column)
{
    char text[32];
    snprintf(text, sizeof text, "\033[%d;%dH", row + 1, column + 1);
    return put(board, key, text);
}

static void tick_until(struct text_board *board, int64_t now_ns)
{
    for (; board->tick_ns <= now_ns; board->tick_ns += board->habits.clock_ns) {
        char text[48];
        snprintf(text, sizeof text, "\0337\033[24;70H12:%05u\0338", ++board->ticks);
        board->wire_ns = wl_max_ns(board->wire_ns, board->tick_ns);
        put(board, NULL, text);
    }
}

/* Returns whether the row has changed. */
static bool paint_row(struct text_board *board, struct fake_key *key, int row, const char *text,
                      int len)
{
    char wanted[TEXT_BOARD_COLUMNS + 1];
    char *shown = board->shown[row];
    snprintf(wanted, sizeof wanted, "%-80.*s", len, text);
    const bool changed = strcmp(wanted, shown) != 0;
    if (!changed && !board->habits.repaints)
        return false;
    int x = 0;
    while (!board->habits.repaints && wanted[x] == shown[x])
        x++;
    move_to(board, key, row, x);
    for (; x < len; x++) {
        const int64_t time_ns = put(board, key, (char[]){wanted[x], '\0'});
        if (wanted[x] != shown[x])
            key->visible_ns = board->changed_ns[row][x] = time_ns;
    }
    if (strcmp(wanted + x, shown + x) != 0)
        key->visible_ns = put(board, key, "\033[K");
    for (; x < TEXT_BOARD_COLUMNS; x++)
        board->changed_ns[row][x] =
            wanted[x] != shown[x] ? key->visible_ns : board->changed_ns[row][x];
    memcpy(shown, wanted, sizeof wanted);
    return changed;
}

static void paint(struct text_board *board, struct fake_key *key)
{
    const int line = line_of(board, board->cursor);
    const int column = board->cursor - start_of(board, line);
    board->top = clamp(board->top, line - BODY_ROWS + 1, line);
    if (column < board->left || column >= board->left + TEXT_BOARD_COLUMNS - 1)
        board->left = column < TEXT_BOARD_COLUMNS - 1 ? 0 : column - TEXT_BOARD_COLUMNS + SIDE_STEP;
    put(board, key, board->habits.synchronized ? "\033[?2026h" : "\033[?25l");
    const int row = line - board->top;
    bool only_moved = row != board->row || column - board->left != board->column;
    for (int y = 0; y < BODY_ROWS; y++) {
        const int start = start_of(board, board->top + y);
        const int len =
            start < 0 ? 1 : clamp(len_at(board, start) - board->left, 0, TEXT_BOARD_COLUMNS);
        const char *text = start < 0 ? "~" : len > 0 ? board->text + start + board->left : "";
        if (paint_row(board, key, y, text, len) && (y == row || y == board->row))
            only_moved = false;
    }
    board->row = row;
    board->column = column - board->left;
    char ruler[32];
    paint_row(board, key, BODY_ROWS, ruler,
              snprintf(ruler, sizeof ruler, "%04d,%04d", line, column));
    const int64_t moved_ns = board->placed_ns = move_to(board, key, board->row, board->column);
    const int64_t end_ns =
        put(board, key, board->habits.synchronized ? "\033[?2026l" : "\033[?25h");
    key->visible_ns = board->habits.synchronized ? end_ns : only_moved ? moved_ns : key->visible_ns;
}

void text_board_print(struct text_board *board, const char *text, int64_t now_ns)
{
    board->wire_ns = wl_max_ns(board->wire_ns, now_ns);
    put(board, NULL, text);
}

static void open_text(struct text_board *board, const char *text)
{
    snprintf(board->text, sizeof board->text, "%s", text);
    memset(board->is_typed, 0, sizeof board->is_typed);
    board->cursor = board->habits.starts_at_end ? (int)strlen(text) : 0;
    board->top = board->left = 0;
    board->kept_column = -1;
    board->inserting = board->habits.has_no_modes;
    for (int y = 0; y < TEXT_BOARD_ROWS; y++)
        memset(board->shown[y], ' ', TEXT_BOARD_COLUMNS);
    paint(board, &(struct fake_key){0});
}

void text_board_restart(struct text_board *board, const char *text, int64_t ready_ns)
{
    text_board_print(board, "\033[H\033[2J", ready_ns);
    open_text(board, text);
}

void text_board_start(struct text_board *board, struct text_habits habits, const char *text,
                      int64_t now_ns)
{
    memset(board, 0, offsetof(struct text_board, queue));
    board->queued = board->key_count = 0;
    board->habits = habits;
    board->rng.state = habits.seed;
    board->wire_ns = now_ns;
    board->tick_ns = habits.clock_ns > 0 ? now_ns + habits.clock_ns / 3 : WL_NEVER;
    open_text(board, text);
    board->taken = habits.was_open ? board->queued : 0;
}

static void insert(struct text_board *board, char character)
{
    const size_t at = (size_t)board->cursor++;
    const size_t rest = strlen(board->text + at) + 1;
    if (at + rest == sizeof board->text)
        abort();
    memmove(board->text + at + 1, board->text + at, rest);
    memmove(board->is_typed + at + 1, board->is_typed + at, rest);
    board->text[at] = character;
    board->is_typed[at] = true;
}

static void erase(struct text_board *board)
{
    const size_t at = (size_t)--board->cursor;
    const size_t rest = strlen(board->text + at);
    board->originals_erased += !board->is_typed[at];
    memmove(board->text + at, board->text + at + 1, rest);
    memmove(board->is_typed + at, board->is_typed + at + 1, rest);
}

static void move(struct text_board *board, int key)
{
    const int line = line_of(board, board->cursor);
    const int last = line_of(board, (int)strlen(board->text));
    const bool is_vertical = key == UP || key == DOWN;
    const int column = is_vertical && board->kept_column >= 0
                           ? board->kept_column
                           : board->cursor - start_of(board, line);
    board->kept_column = is_vertical && board->habits.keeps_column ? column : -1;
    const int rows = key == UP        ? -1
                     : key == DOWN    ? 1
                     : key == PAGE_UP ? -PAGE_ROWS
                                      : (key == PAGE_DOWN ? PAGE_ROWS : 0);
    const int start = start_of(board, clamp(line + rows, 0, last));
    const int to = key == HOME  ? 0
                   : key == END ? TEXT_BOARD_BYTES
                                : column + (key == RIGHT) - (key == LEFT);
    board->cursor = start + clamp(to, 0, len_at(board, start));
    if (abs(rows) > 1 && clamp(line + rows, 0, last) != line)
        board->top = clamp(board->top + rows, 0, last);
}

/* As in vi, some keys move the cursor in normal mode. */
static void take_key(struct text_board *board, int key)
{
    static const char movers[] = "kjlh\177\r";
    static const int moves[] = {UP, DOWN, RIGHT, LEFT, LEFT, DOWN};
    const char *mover = key > 0 && key < UP ? strchr(movers, key) : NULL;
    board->enters += key == '\r';
    board->kept_column = key >= UP ? board->kept_column : -1;
    if (key >= UP || (!board->inserting && mover != NULL)) {
        move(board, key >= UP ? key : moves[mover - movers]);
    } else if (key == '\033' || !board->inserting) {
        board->inserting = key == 'i' || board->habits.has_no_modes;
    } else if (key == 0x7f && board->cursor > 0) {
        erase(board);
    } else if (key == '\r') {
        const char *start = board->text + start_of(board, line_of(board, board->cursor));
        size_t indent = board->habits.indents ? strspn(start, " ") : 0;
        for (insert(board, '\n'); indent > 0; indent--)
            insert(board, ' ');
    } else if (key >= ' ' && key < 0x7f) {
        insert(board, (char)key);
    }
}

/* A sequence ends with its write at the latest, as if by a timeout. */
static int next_key(const char **at)
{
    static const char *const sequences[] = {"A", "B", "C", "D", "H", "F", "5~", "6~"};
    if (strncmp(*at, "\033[", 2) != 0)
        return (uint8_t)((*at)++)[0];
    const char *body = *at + 2;
    *at = body + strspn(body, "0123456789;");
    *at += **at != '\0';
    for (size_t i = 0; i < WL_COUNT(sequences); i++)
        if (strncmp(body, sequences[i], strlen(sequences[i])) == 0)
            return UP + (int)i;
    return UNKNOWN;
}

static void forget_screen(struct text_board *board)
{
    for (int y = 0; y < TEXT_BOARD_ROWS; y++)
        memset(board->shown[y], '#', TEXT_BOARD_COLUMNS);
}

bool text_board_take(struct text_board *board, const char **at)
{
    const int key = next_key(at);
    const int cursor = board->cursor;
    take_key(board, key);
    if (key == '\f')
        forget_screen(board);
    return board->cursor != cursor || key == '\f';
}

struct fake_key text_board_paint(struct text_board *board, int64_t start_ns)
{
    struct fake_key frame = {0};
    tick_until(board, start_ns);
    board->wire_ns = wl_max_ns(board->wire_ns, start_ns);
    paint(board, &frame);
    return frame;
}

static bool by_chance(struct text_board *board, unsigned percent)
{
    return board->inserting && wl_rng_below(&board->rng, 100) < percent;
}

void text_board_write(void *context, const uint8_t *bytes, size_t len, int64_t now_ns)
{
    struct text_board *board = context;
    const struct text_habits *habits = &board->habits;
    char received[512] = "";
    if (board->key_count == FAKE_KEYS || len >= sizeof received)
        abort();
    struct fake_key *truth = &board->keys[board->key_count++];
    *truth = (struct fake_key){now_ns, bytes[len - 1], .dropped = false};
    for (size_t i = 0, kept = 0; i < len; i++)
        if (!by_chance(board, habits->drop_bytes_percent))
            received[kept++] = (char)bytes[i];
    truth->dropped = strlen(received) < len;
    if (board->key_count == habits->late_write)
        board->busy_until_ns = now_ns + habits->late_ns;
    int64_t start_ns = wl_max_ns(now_ns + habits->think_ns, board->busy_until_ns);
    if (habits->frame_ns > 0)
        start_ns = (start_ns / habits->frame_ns + 1) * habits->frame_ns;
    for (const char *at = received; *at != '\0';) {
        const int key = next_key(&at);
        const int cursor = board->cursor;
        const bool dropped = by_chance(board, habits->drop_keys_percent);
        truth->dropped |= dropped;
        if (!dropped)
            take_key(board, key);
        const bool redraws = key == '\f' && (!board->inserting || habits->has_no_modes);
        if (board->cursor == cursor && !redraws)
            continue;
        tick_until(board, start_ns);
        board->wire_ns = wl_max_ns(board->wire_ns, start_ns);
        if (redraws)
            forget_screen(board);
        paint(board, truth);
    }
}

int64_t text_board_next_ns(void *context, int64_t until_ns)
{
    const struct text_board *board = context;
    (void)until_ns;
    return board->taken < board->queued
               ? board->queue[board->taken % WL_COUNT(board->queue)].time_ns
               : board->tick_ns;
}

size_t text_board_read(void *context, int64_t now_ns, uint8_t *bytes, size_t size)
{
    struct text_board *board = context;
    size_t len = 0;
    tick_until(board, now_ns);
    while (len < size && board->taken < board->queued && text_board_next_ns(board, 0) <= now_ns)
        bytes[len++] = (uint8_t)board->queue[board->taken++ % WL_COUNT(board->queue)].byte;
    return len;
}

const struct fake_key *text_board_key(const struct text_board *board, int64_t sent_ns)
{
    for (size_t i = 0; i < board->key_count; i++)
        if (board->keys[i].sent_ns == sent_ns)
            return &board->keys[i];
    return NULL;
}
