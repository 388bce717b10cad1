/* What each key does to the board's text and cursor. */
#include "board.h"

#include <string.h>
#include <sys/param.h>

#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"

#define ESCAPE 0x1b
#define CONTROL_B 0x02
#define CONTROL_F 0x06
#define CONTROL_L 0x0c
#define LINE_MAX_CHARS (WL_EDITOR_LINE_SIZE - 1)
#define PAGE_LINES (WL_EDITOR_TEXT_ROWS - 2)
#define SEQUENCE_TIMEOUT_NS (50 * WL_MS)

void wl_editor_start(struct wl_editor *editor)
{
    static const char *const words[] = {
        "a",     "the",   "each",  "and",    "then",   "until",  "byte",  "frame",
        "key",   "line",  "timer", "buffer", "cursor", "screen", "waits", "draws",
        "sends", "reads", "fills", "slow",   "quiet",  "next",   "on",    "for",
    };
    enum { FILL_COLUMNS = 67 };
    struct wl_rng rng = {1};
    memset(editor, 0, sizeof *editor);
    while (editor->last_line < (size_t)5 * WL_EDITOR_TEXT_ROWS) {
        char *line = editor->lines[++editor->last_line];
        while (strlen(line) < FILL_COLUMNS)
            wl_text_append(line, WL_EDITOR_LINE_SIZE, "%s%s", line[0] != '\0' ? " " : "",
                           words[wl_rng_below(&rng, WL_COUNT(words))]);
    }
    wl_text_copy(editor->message, sizeof editor->message,
                 "Press i to type. After Esc, try :cap 60 or :repaint full");
}

static bool is_printable(uint8_t key)
{
    return key >= ' ' && key <= '~';
}

static bool is_erase(uint8_t key)
{
    return key == 0x7f || key == 0x08;
}

static bool is_enter(uint8_t key)
{
    return key == '\r' || key == '\n';
}

static char *current(struct wl_editor *editor)
{
    return editor->lines[editor->line];
}

static void remove_line(struct wl_editor *editor, size_t line)
{
    memmove(editor->lines + line, editor->lines + line + 1,
            (editor->last_line-- - line) * sizeof editor->lines[0]);
}

/* A full buffer gives up the line at its far end, so that endless typing is always answered. */
static void break_line(struct wl_editor *editor)
{
    if (editor->last_line == WL_EDITOR_LINES - 1) {
        bool far_from_top = editor->line > WL_EDITOR_LINES / 2;
        remove_line(editor, far_from_top ? 0 : editor->last_line);
        editor->line -= far_from_top;
    }
    char *head = current(editor);
    memmove(editor->lines + editor->line + 1, editor->lines + editor->line,
            (++editor->last_line - editor->line) * sizeof editor->lines[0]);
    editor->line++;
    memcpy(current(editor), head + editor->column, strlen(head + editor->column) + 1);
    head[editor->column] = '\0';
    editor->column = 0;
}

static void insert(struct wl_editor *editor, uint8_t key)
{
    if (strlen(current(editor)) == LINE_MAX_CHARS) {
        size_t column = editor->column;
        break_line(editor);
        if (column < LINE_MAX_CHARS) {
            editor->line--;
            editor->column = column;
        }
    }
    char *at = current(editor) + editor->column++;
    memmove(at + 1, at, strlen(at) + 1);
    *at = (char)key;
}

static bool delete_character(struct wl_editor *editor)
{
    char *at = current(editor) + editor->column;
    if (*at == '\0')
        return false;
    memmove(at, at + 1, strlen(at));
    return true;
}

static bool erase(struct wl_editor *editor)
{
    if (editor->column > 0) {
        editor->column--;
        return delete_character(editor);
    }
    if (editor->line == 0)
        return false;
    char *above = editor->lines[editor->line - 1];
    size_t above_len = strlen(above), len = strlen(current(editor));
    if (above_len + len > LINE_MAX_CHARS)
        return false;
    memcpy(above + above_len, current(editor), len + 1);
    remove_line(editor, editor->line--);
    editor->column = above_len;
    return true;
}

/* Takes any key; those that are no motion leave the cursor alone. */
static bool move(struct wl_editor *editor, uint8_t key)
{
    const char *text = current(editor);
    size_t line = editor->line, column = editor->column;
    if (key == 'h' && column > 0) {
        column--;
    } else if (key == 'l') {
        column++;
    } else if (key == 'k' || key == CONTROL_B) {
        line -= MIN(key == 'k' ? 1U : PAGE_LINES, line);
        editor->top_line -= key == 'k' ? 0 : MIN(PAGE_LINES, editor->top_line);
    } else if (key == 'j' || key == CONTROL_F) {
        line += MIN(key == 'j' ? 1U : PAGE_LINES, editor->last_line - line);
        editor->top_line += key == 'j' ? 0 : line - editor->line;
    } else if (key == 'g' || key == 'G') {
        line = key == 'g' ? 0 : editor->last_line;
    } else if (key == '0' || key == '$') {
        column = key == '0' ? 0 : LINE_MAX_CHARS;
    } else if (key == 'w') {
        column += strcspn(text + column, " ");
        column += strspn(text + column, " ");
    } else if (key == 'b') {
        while (column > 0 && text[column - 1] == ' ')
            column--;
        while (column > 0 && text[column - 1] != ' ')
            column--;
    }
    column = strnlen(editor->lines[line], line == editor->line ? column : editor->wanted_column);
    bool moved = line != editor->line || column != editor->column;
    editor->line = line;
    editor->column = column;
    return moved;
}

static bool normal_key(struct wl_editor *editor, uint8_t key)
{
    switch (key) {
    case 'x':
        return delete_character(editor);
    case ':':
        editor->mode = WL_EDITOR_COMMAND;
        editor->command[0] = editor->message[0] = '\0';
        return true;
    case 'i':
        break;
    case 'a':
        move(editor, 'l');
        break;
    case 'A':
        move(editor, '$');
        break;
    case 'o':
        move(editor, '$');
        break_line(editor);
        break;
    default:
        return move(editor, key);
    }
    editor->mode = WL_EDITOR_INSERT;
    editor->message[0] = '\0';
    return true;
}

static bool insert_key(struct wl_editor *editor, uint8_t key)
{
    if (is_printable(key))
        insert(editor, key);
    else if (is_enter(key))
        break_line(editor);
    else
        return is_erase(key) && erase(editor);
    return true;
}

static bool command_key(struct wl_editor *editor, uint8_t key)
{
    size_t len = strlen(editor->command);
    if (is_printable(key) && len + 1 < sizeof editor->command) {
        editor->command[len] = (char)key;
        editor->command[len + 1] = '\0';
    } else if (is_erase(key) && len > 0) {
        editor->command[len - 1] = '\0';
    } else if (is_erase(key)) {
        editor->mode = WL_EDITOR_NORMAL;
    } else {
        return false;
    }
    return true;
}

/* The rest of ESC [ or ESC O: the cursor and paging keys move, and any other is passed over. */
static bool sequence_key(struct wl_editor *editor, uint8_t key)
{
    static const uint8_t by_letter[] = {'k', 'j', 'l', 'h', 0, '$', 0, '0'}; /* from A */
    static const uint8_t by_number[] = {0, '0', 0, 0, '$', CONTROL_B, CONTROL_F, '0', '$'};
    const uint8_t number = editor->sequence_number;
    if (key < '@') {
        editor->escape = WL_ESCAPE_SEQUENCE;
        editor->sequence_number = number == 0 ? (uint8_t)(key - '0') : UINT8_MAX;
        return false;
    }
    if (editor->mode == WL_EDITOR_COMMAND)
        return false;
    if (key == '~')
        return number < sizeof by_number && move(editor, by_number[number]);
    return key >= 'A' && key <= 'H' && move(editor, by_letter[key - 'A']);
}

/* Escape acts at once, and is taken back if it turns out to have begun a sequence. */
static bool dispatch(struct wl_editor *editor, int64_t now_ns, uint8_t key)
{
    enum wl_editor_mode mode = editor->mode;
    bool prompt = now_ns - editor->escape_ns <= SEQUENCE_TIMEOUT_NS;
    bool after_escape = prompt && editor->escape == WL_ESCAPE_SEEN;
    bool in_sequence = prompt && editor->escape == WL_ESCAPE_SEQUENCE;
    editor->escape = WL_ESCAPE_NONE;
    editor->escape_ns = now_ns;
    if (key == ESCAPE) {
        editor->escape = WL_ESCAPE_SEEN;
        editor->mode_before_escape = mode;
        editor->mode = WL_EDITOR_NORMAL;
        return editor->mode != mode;
    }
    if (after_escape && (key == '[' || key == 'O')) {
        editor->sequence_number = 0;
        editor->escape = WL_ESCAPE_SEQUENCE;
        editor->mode = editor->mode_before_escape;
        return editor->mode != mode;
    }
    if (in_sequence)
        return sequence_key(editor, key);
    if (mode == WL_EDITOR_INSERT)
        return insert_key(editor, key);
    return mode == WL_EDITOR_COMMAND ? command_key(editor, key) : normal_key(editor, key);
}

enum wl_editor_effect wl_editor_key(struct wl_editor *editor, int64_t now_ns, uint8_t key)
{
    if (key == CONTROL_L)
        return WL_EDITOR_REDRAW;
    if (editor->mode == WL_EDITOR_COMMAND && is_enter(key)) {
        editor->mode = WL_EDITOR_NORMAL;
        return WL_EDITOR_RUN;
    }
    const size_t line = editor->line, column = editor->column, last_line = editor->last_line;
    if (!dispatch(editor, now_ns, key))
        return WL_EDITOR_NOTHING;
    if (editor->last_line != last_line || (editor->line == line && editor->column != column))
        editor->wanted_column = editor->column;
    editor->top_line = MIN(editor->top_line, editor->line);
    if (editor->line >= editor->top_line + WL_EDITOR_TEXT_ROWS)
        editor->top_line = editor->line - WL_EDITOR_TEXT_ROWS + 1;
    return WL_EDITOR_CHANGED;
}

bool wl_editor_would_insert(const struct wl_editor *editor, uint8_t key)
{
    return editor->mode == WL_EDITOR_INSERT && editor->escape != WL_ESCAPE_SEQUENCE &&
           is_printable(key);
}
