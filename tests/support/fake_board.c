#include "fake_board.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HIDE "\033[?25l"
#define FRAME_END "\033[39m\033[49m\033[0m\033[%d;%zuH" HIDE

enum { ROW = 3 };

static void queue(struct fake_board *board, struct fake_message message)
{
    if (board->queued == FAKE_MESSAGES)
        abort();
    size_t at = board->queued++;
    for (; at > 0 && board->queue[at - 1].due_ns > message.due_ns; at--)
        board->queue[at] = board->queue[at - 1];
    board->queue[at] = message;
}

static void queue_text(struct fake_board *board, int64_t due_ns, const char *text, int key,
                       size_t glyph_end)
{
    struct fake_message message = {.due_ns = due_ns, .key = key, .glyph_end = glyph_end};
    message.len = (size_t)snprintf(message.text, sizeof message.text, "%s", text);
    queue(board, message);
}

void fake_board_print(struct fake_board *board, int64_t due_ns, const char *text)
{
    queue_text(board, due_ns, text, -1, 0);
}

static void paint_all(struct fake_board *board, int64_t due_ns)
{
    char text[200];
    snprintf(text, sizeof text, "\033[2J\033[24;1Hfake editor\033[%d;1H%.80s\033[%d;1H", ROW,
             board->line, ROW);
    fake_board_print(board, due_ns, text);
}

void fake_board_start(struct fake_board *board, struct fake_habits habits, int64_t now_ns)
{
    memset(board, 0, sizeof *board);
    board->habits = habits;
    board->idle_due_ns = WL_NEVER;
    board->chatter_due_ns = habits.chatter_ns > 0 ? now_ns + habits.chatter_ns / 3 : WL_NEVER;
    snprintf(board->line, sizeof board->line, "%s", habits.text != NULL ? habits.text : "");
    if (habits.style != FAKE_LINES)
        paint_all(board, now_ns);
}

void fake_board_reboot(struct fake_board *board, int64_t now_ns)
{
    board->queued = 0;
    board->inserting = false;
    board->line[0] = '\0';
    board->cursor = 0;
    board->habits.deaf_until_ns = now_ns + WL_S;
    fake_board_print(board, now_ns, "\xfe\xff\x80\x1c\xf0\033]0;cut");
    fake_board_print(board, now_ns + 50 * WL_MS, "\r\nboot: rom 1.2, loading\r\n");
    paint_all(board, now_ns + WL_S);
}

static int64_t response_start_ns(struct fake_board *board, int64_t now_ns)
{
    const struct fake_habits *habits = &board->habits;
    int64_t start_ns = wl_max_ns(now_ns + habits->byte_ns + habits->think_ns, board->busy_until_ns);
    if (habits->frame_ns > 0)
        start_ns = (start_ns / habits->frame_ns + 1) * habits->frame_ns;
    if (habits->sleep_ns > 0 && start_ns <= board->last_frame_ns)
        return board->last_response_ns;
    if (habits->sleep_ns > 0) {
        const int64_t slept_ns = wl_max_ns(start_ns - board->last_response_ns - habits->last_ns, 0);
        start_ns = board->last_response_ns + habits->last_ns +
                   (slept_ns / habits->sleep_ns + 1) * habits->sleep_ns;
    }
    start_ns = wl_max_ns(start_ns, board->last_frame_ns + habits->throttle_ns);
    board->last_frame_ns = start_ns;
    if (habits->jitter_ns > 0)
        start_ns += (int64_t)wl_rng_below(&board->rng, (uint64_t)habits->jitter_ns);
    if (habits->stall_ns > 0 && wl_rng_unit(&board->rng) < habits->stall_share)
        start_ns += habits->stalls_vary
                        ? (int64_t)wl_rng_below(&board->rng, 2 * (uint64_t)habits->stall_ns)
                        : habits->stall_ns;
    start_ns = wl_max_ns(start_ns, board->last_response_ns);
    board->last_response_ns = start_ns;
    return start_ns;
}

/* Draws the line from `column` on; the cell there is the one that the key changed. */
static void respond(struct fake_board *board, size_t column, bool erased, int64_t now_ns)
{
    const struct fake_habits *habits = &board->habits;
    const int key = (int)board->key_count - 1;
    const int64_t start_ns = response_start_ns(board, now_ns);
    char text[200];
    if (habits->style == FAKE_ECHO) {
        snprintf(text, sizeof text, "%s", erased ? "\b \b" : board->line + column);
        queue_text(board, start_ns + habits->glyph_ns, text, key, erased ? 2 : 1);
        return;
    }
    if (habits->style == FAKE_FRAMES) {
        const int lead =
            snprintf(text, sizeof text, "\033[24;%zuH%zu\033[%d;%zuH",
                     habits->status_wanders ? 1 + column / 3 % 8 * 8 : 1, column, ROW, column + 1);
        snprintf(text + lead, sizeof text - (size_t)lead, "%.*s " FRAME_END, 78 - (int)column,
                 board->line + column, ROW, board->cursor + 1);
        queue_text(board, start_ns + habits->glyph_ns, text, key, (size_t)lead + 1);
        board->idle_due_ns = habits->idle_ns > 0 ? now_ns + habits->idle_ns : WL_NEVER;
        return;
    }
    queue_text(board, start_ns + habits->first_ns, "\033[?25l", key, 0);
    const int lead = snprintf(text, sizeof text, "\033[%d;%zuH", ROW, column + 1);
    snprintf(text + lead, sizeof text - (size_t)lead, "%.*s ", 78 - (int)column,
             board->line + column);
    queue_text(board, start_ns + habits->glyph_ns, text, key, (size_t)lead + 1);
    snprintf(text, sizeof text, "\033[24;60H%zu\033[%d;%zuH\033[?25h", board->cursor, ROW,
             board->cursor + 1);
    queue_text(board, start_ns + habits->last_ns, text, key, 0);
    if (habits->popup_ns > 0 && !erased)
        fake_board_print(board, now_ns + habits->popup_ns, "\0337\033[5;2H[ completions ]\0338");
}

static void type_letter(struct fake_board *board, uint8_t letter, int64_t now_ns)
{
    const struct fake_habits *habits = &board->habits;
    const unsigned count = ++board->letters;
    if (habits->drop_every > 0 && count % habits->drop_every == 0)
        return;
    if (count == habits->late_letter)
        board->busy_until_ns = now_ns + habits->late_ns;
    const size_t column = board->cursor++ - (count == habits->swapped_letter ? 1 : 0);
    memmove(board->line + column + 1, board->line + column, strlen(board->line + column) + 1);
    board->line[column] = (char)(count == habits->garbled_letter ? '#' : letter);
    board->keys[board->key_count - 1].dropped = false;
    respond(board, column, false, now_ns);
}

static void draw_empty_frame(struct fake_board *board)
{
    const int64_t pause_ns = ++board->idle_count % 5 == 0 ? board->habits.idle_pause_ns : 0;
    char text[64];
    const int len = snprintf(text, sizeof text, FRAME_END, ROW, board->cursor + 1);
    if (pause_ns > 0) {
        text[(size_t)len - strlen(HIDE)] = '\0';
        fake_board_print(board, board->idle_due_ns + pause_ns, HIDE);
    }
    fake_board_print(board, board->idle_due_ns, text);
    board->idle_due_ns = WL_NEVER;
}

static void take_byte(struct fake_board *board, uint8_t byte, int64_t now_ns)
{
    const struct fake_habits *habits = &board->habits;
    if (board->key_count == FAKE_KEYS)
        abort();
    if (board->idle_due_ns <= now_ns + habits->byte_ns + habits->glyph_ns)
        draw_empty_frame(board);
    board->keys[board->key_count++] = (struct fake_key){now_ns, byte, .dropped = true};
    if (now_ns < habits->deaf_until_ns ||
        (habits->drop_bytes_every > 0 && ++board->bytes % habits->drop_bytes_every == 0))
        return;
    if (habits->style == FAKE_LINES) {
        const int64_t late_ns = ++board->letters == habits->late_letter ? habits->late_ns : 0;
        board->keys[board->key_count - 1].dropped = false;
        queue_text(board, now_ns + habits->glyph_ns + late_ns, "OK\r\n", (int)board->key_count - 1,
                   0);
    } else if (byte == 0x1b || !board->inserting) {
        board->inserting = byte == 'i';
    } else if (byte == 0x7f && board->cursor > 0 && !habits->never_erases) {
        char *at = board->line + --board->cursor;
        memmove(at, at + 1, strlen(at));
        board->keys[board->key_count - 1].dropped = false;
        respond(board, board->cursor, true, now_ns);
    } else if (byte >= ' ' && byte < 0x7f) {
        type_letter(board, byte, now_ns);
    }
}

/* Of the cursor keys, only Home and End do anything. */
static void move_cursor(struct fake_board *board, uint8_t final, int64_t now_ns)
{
    char text[64];
    board->cursor = final == 'H' ? 0 : final == 'F' ? strlen(board->line) : board->cursor;
    snprintf(text, sizeof text, FRAME_END, ROW, board->cursor + 1);
    fake_board_print(board, now_ns + board->habits.glyph_ns, text);
}

void fake_board_write(struct fake_board *board, const uint8_t *bytes, size_t len, int64_t now_ns)
{
    if (board->habits.style == FAKE_FRAMES && len == 3 && memcmp(bytes, "\033[", 2) == 0) {
        move_cursor(board, bytes[2], now_ns);
        return;
    }
    for (size_t i = 0; i < len; i++)
        take_byte(board, bytes[i], now_ns);
}

int64_t fake_board_next_ns(const struct fake_board *board)
{
    if (board->sent_len < board->sending.len)
        return board->wire_free_ns + board->habits.byte_ns;
    const int64_t due_ns = wl_min_ns(board->queued > 0 ? board->queue[0].due_ns : WL_NEVER,
                                     wl_min_ns(board->chatter_due_ns, board->idle_due_ns));
    return due_ns == WL_NEVER ? WL_NEVER
                              : wl_max_ns(due_ns, board->wire_free_ns) + board->habits.byte_ns;
}

static void chatter(struct fake_board *board)
{
    const struct fake_habits *habits = &board->habits;
    const char *form = habits->chatter[habits->chatter[1] != NULL ? board->chatter_count % 2 : 0];
    const char *count_at = strstr(form, "%d");
    char text[200];
    snprintf(text, sizeof text, "%s", form);
    if (count_at != NULL)
        snprintf(text + (count_at - form), 100, "%u%s", board->chatter_count, count_at + 2);
    board->chatter_count++;
    fake_board_print(board, board->chatter_due_ns, text);
    board->chatter_due_ns +=
        habits->chatter_at_random
            ? (int64_t)wl_rng_below(&board->rng, 2 * (uint64_t)habits->chatter_ns)
            : habits->chatter_ns;
}

static void note_truth(struct fake_board *board, int64_t time_ns)
{
    if (board->sending.key < 0)
        return;
    struct fake_key *key = &board->keys[board->sending.key];
    key->first_ns = key->first_ns == 0 ? time_ns : key->first_ns;
    key->last_ns = time_ns;
    key->bytes++;
    if (board->sent_len == board->sending.glyph_end)
        key->visible_ns = time_ns;
}

size_t fake_board_read(struct fake_board *board, int64_t now_ns, uint8_t *bytes, size_t size)
{
    size_t len = 0;
    for (int64_t time_ns; len < size && (time_ns = fake_board_next_ns(board)) <= now_ns;) {
        if (board->sent_len == board->sending.len) {
            if (board->idle_due_ns <= time_ns)
                draw_empty_frame(board);
            if (board->queued == 0 || board->chatter_due_ns < board->queue[0].due_ns)
                chatter(board);
            board->sending = board->queue[0];
            board->sent_len = 0;
            memmove(board->queue, board->queue + 1, --board->queued * sizeof board->queue[0]);
        }
        bytes[len++] = (uint8_t)board->sending.text[board->sent_len++];
        board->wire_free_ns = time_ns;
        note_truth(board, time_ns);
    }
    return len;
}

const struct fake_key *fake_board_key(const struct fake_board *board, int64_t sent_ns, uint8_t byte)
{
    for (size_t i = 0; i < board->key_count; i++)
        if (board->keys[i].sent_ns == sent_ns && board->keys[i].byte == byte)
            return &board->keys[i];
    return NULL;
}
