#include "scratch_editor.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"

#define PUT(...) wl_text_append(out, SCRATCH_FRAME_SIZE, __VA_ARGS__)

enum { FIRST_LINES = 200, TEXT_COLUMNS = 48, NEEDLESS_STYLES = 10 };

void scratch_start(struct scratch_editor *editor, uint64_t seed)
{
    static const char *const words[] = {"radio",  "buffer", "the",   "frame", "of",
                                        "packet", "and",    "timer", "slot",  "payload"};
    struct wl_rng rng = {seed};
    memset(editor, 0, sizeof *editor);
    editor->line_count = FIRST_LINES;
    for (int i = 0; i < FIRST_LINES; i++)
        for (char *line = editor->lines[i]; strlen(line) < TEXT_COLUMNS;)
            wl_text_append(line, SCRATCH_LINE_SIZE, "%s%s", *line != '\0' ? " " : "",
                           words[wl_rng_below(&rng, WL_COUNT(words))]);
}

static int line_len(const struct scratch_editor *editor, int line)
{
    return (int)strlen(editor->lines[line]);
}

static void split_line(struct scratch_editor *editor)
{
    char(*line)[SCRATCH_LINE_SIZE] = &editor->lines[editor->line];
    if (editor->line_count == SCRATCH_LINES)
        abort();
    memmove(line + 1, line, (size_t)(editor->line_count++ - editor->line) * sizeof *line);
    wl_text_copy(line[1], sizeof *line, line[0] + editor->column);
    line[0][editor->column] = '\0';
    editor->line++;
    editor->column = 0;
}

static void erase(struct scratch_editor *editor)
{
    char(*line)[SCRATCH_LINE_SIZE] = &editor->lines[editor->line];
    if (editor->column > 0) {
        char *at = *line + --editor->column;
        memmove(at, at + 1, strlen(at));
    } else if (editor->line > 0) {
        editor->column = line_len(editor, --editor->line);
        wl_text_append(line[-1], sizeof *line, "%s", line[0]);
        memmove(line, line + 1, (size_t)(--editor->line_count - editor->line - 1) * sizeof *line);
    }
}

static void edit(struct scratch_editor *editor, char key)
{
    char *at = editor->lines[editor->line] + editor->column;
    editor->edits++;
    if (key == '\r') {
        split_line(editor);
    } else if (key == '\177') {
        erase(editor);
    } else if (key >= ' ' && line_len(editor, editor->line) + 1 < SCRATCH_LINE_SIZE) {
        memmove(at + 1, at, strlen(at) + 1);
        *at = key;
        editor->column++;
    }
}

static void move(struct scratch_editor *editor, char key)
{
    const int page = key == '6' ? SCRATCH_ROWS : key == '5' ? -SCRATCH_ROWS : 0;
    editor->line += page + (key == 'B') - (key == 'A');
    editor->line = MAX(MIN(editor->line, editor->line_count - 1), 0);
    editor->top = MAX(editor->top + page, 0);
    editor->column += (key == 'C') - (key == 'D');
    editor->column = key == 'H' ? 0 : key == 'F' ? SCRATCH_LINE_SIZE : editor->column;
    editor->column = MAX(MIN(editor->column, line_len(editor, editor->line)), 0);
}

bool scratch_take(struct scratch_editor *editor, uint8_t byte)
{
    char *sequence = editor->sequence;
    const size_t len = byte == '\033' ? 0 : strlen(sequence);
    const bool continues = len == 1 ? byte == '[' : len > 1 && len < 4 && byte > ' ' && byte < 0x7f;
    if (byte == '\033' || (continues && (len == 1 || byte < '@'))) {
        sequence[len] = (char)byte;
        sequence[len + 1] = '\0';
        return false;
    }
    if (continues)
        move(editor, (char)(len > 2 ? sequence[2] : byte));
    else
        edit(editor, (char)byte);
    sequence[0] = '\0';
    editor->top = MAX(MIN(editor->top, editor->line), editor->line - SCRATCH_ROWS + 1);
    return true;
}

void scratch_wipe_row(struct scratch_editor *editor, char out[SCRATCH_FRAME_SIZE])
{
    const int row = (editor->line - editor->top + 1) % SCRATCH_ROWS;
    out[0] = '\0';
    PUT("\033[%dH\033[K", row + 1);
    editor->shown[row][0] = '\0';
}

static int rows_that_match(const char (*wanted)[SCRATCH_COLUMNS],
                           const struct scratch_editor *editor, int from, int by)
{
    int count = 0;
    for (int row = from + MAX(by, 0); row < SCRATCH_ROWS + MIN(by, 0); row++)
        count += strcmp(wanted[row], editor->shown[row - by]) == 0;
    return count;
}

/* Inserts or deletes rows where the first one differs, if that saves more than it spoils. */
static void scroll(struct scratch_editor *editor, const char (*wanted)[SCRATCH_COLUMNS], char *out)
{
    int from = 0;
    while (from < SCRATCH_ROWS - 1 && strcmp(wanted[from], editor->shown[from]) == 0)
        from++;
    int best = 0;
    for (int by = 1 - SCRATCH_ROWS; by < SCRATCH_ROWS; by++)
        if (rows_that_match(wanted, editor, from, by) > rows_that_match(wanted, editor, from, best))
            best = by;
    if (best == 0)
        return;
    const int kept = SCRATCH_ROWS - from - abs(best);
    PUT("\033[1;%dr\033[%dH\033[%d%c\033[r", SCRATCH_ROWS, from + 1, abs(best),
        best > 0 ? 'L' : 'M');
    memmove(editor->shown[from + MAX(best, 0)], editor->shown[from + MAX(-best, 0)],
            (size_t)kept * SCRATCH_COLUMNS);
    for (int i = 0; i < abs(best); i++)
        editor->shown[best > 0 ? from + i : from + kept + i][0] = '\0';
}

static void draw_change(const char *wanted, const char *shown, int row, char *out)
{
    int at = 0;
    while (wanted[at] != '\0' && wanted[at] == shown[at])
        at++;
    if (wanted[at] == shown[at])
        return;
    PUT("\033[%d;%dH", row + 1, at + 1);
    if (wanted[at] != '\0' && shown[at] != '\0' && strcmp(wanted + at + 1, shown + at) == 0)
        PUT("\033[@%c", wanted[at]);
    else if (shown[at] != '\0' && strcmp(wanted + at, shown + at + 1) == 0)
        PUT("\033[P");
    else
        PUT("%s%s", wanted + at, strlen(shown) > strlen(wanted) ? "\033[K" : "");
}

void scratch_draw(struct scratch_editor *editor, enum scratch_drawing drawing,
                  char out[SCRATCH_FRAME_SIZE])
{
    char rows[SCRATCH_ROWS][SCRATCH_COLUMNS];
    const char(*wanted)[SCRATCH_COLUMNS] = (const char(*)[SCRATCH_COLUMNS])rows;
    const int left = MAX(editor->column - SCRATCH_COLUMNS + 2, 0);
    for (int row = 0, line = editor->top; row < SCRATCH_ROWS; row++, line++)
        wl_text_copy(rows[row], sizeof rows[row],
                     line < editor->line_count
                         ? editor->lines[line] + MIN(left, line_len(editor, line))
                         : "~");
    out[0] = '\0';
    for (int i = 0; drawing == SCRATCH_STYLED && i < NEEDLESS_STYLES; i++)
        PUT("\033[38;2;200;10;1%dm\033[m", i);
    if (drawing == SCRATCH_THRIFTY || drawing == SCRATCH_STYLED)
        scroll(editor, wanted, out);
    for (int row = 0; row < SCRATCH_ROWS; row++) {
        if (drawing == SCRATCH_REPAINT)
            PUT("\033[%dH%s\033[K", row + 1, wanted[row]);
        else
            draw_change(wanted[row], editor->shown[row], row, out);
    }
    memcpy(editor->shown, rows, sizeof rows);
    PUT("\033[24H%3d:%-3d\033[%d;%dH", editor->line + 1, editor->column + 1,
        editor->line - editor->top + 1, editor->column - left + 1);
}
