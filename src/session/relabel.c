/* Rows are edited as the text that the recorder made of them, so that every other cell stays as it
 * was, and a withheld row stays withheld. */
#include "relabel.h"

#include <stdlib.h>
#include <string.h>

#include "columns.h"

/* The cells before the label are kind, seq and time_us. None of them is ever quoted. */
enum { CELLS_BEFORE_TIME = 2, LABEL_CELL_SIZE = 4 * WL_LABEL_SIZE + 4 };

struct text {
    const char *at;
    size_t len;
};

struct editor {
    const struct wl_relabel *edit;
    struct journal *copy;
    char from[LABEL_CELL_SIZE]; /* as cells */
    char to[LABEL_CELL_SIZE];
    uint64_t dropped_samples;
    bool dropped_last_sample;
    char row[WL_SESSION_ROW_MAX + LABEL_CELL_SIZE];
    char secret[WL_SESSION_ROW_MAX + LABEL_CELL_SIZE];
};

static const char *next_cell(const char *at, const char *end)
{
    for (bool quoted = false; at < end && (quoted || *at != ','); at++)
        quoted ^= *at == '"';
    return at < end ? at + 1 : end;
}

static const char *time_cell(struct text row)
{
    const char *at = row.at;
    for (int cell = 0; cell < CELLS_BEFORE_TIME; cell++)
        at = next_cell(at, row.at + row.len);
    return at;
}

/* With the comma after it. */
static struct text label_cell(struct text row)
{
    const char *at = next_cell(time_cell(row), row.at + row.len);
    return (struct text){at, (size_t)(next_cell(at, row.at + row.len) - at)};
}

static void format_label(struct editor *editor, const char *label, char cell[LABEL_CELL_SIZE])
{
    struct wl_event mark = wl_event_text(WL_EVENT_MARK, 0, "", "");
    mark.segment = label;
    const struct text row = {editor->row, wl_session_format_row(editor->row, &mark, 0)};
    const struct text found = label_cell(row);
    memcpy(cell, found.at, found.len);
    cell[found.len] = '\0';
}

static bool is_of_kind(struct text row, enum wl_event_kind kind)
{
    const char *name = wl_event_kind_name(kind);
    return row.len > strlen(name) && memcmp(row.at, name, strlen(name)) == 0 &&
           row.at[strlen(name)] == ',';
}

static bool is_to_change(const struct editor *editor, struct text row)
{
    if (!is_of_kind(row, WL_EVENT_SAMPLE) && !is_of_kind(row, WL_EVENT_MARK) &&
        !is_of_kind(row, WL_EVENT_STALL))
        return false;
    const struct text label = label_cell(row);
    return label.len == strlen(editor->from) && memcmp(label.at, editor->from, label.len) == 0 &&
           strtoll(time_cell(row), NULL, 10) >= editor->edit->since_ns / WL_US;
}

static struct text with_new_label(const struct editor *editor, struct text row, char *out)
{
    if (row.len == 0)
        return row;
    const struct text label = label_cell(row);
    const char *rest = label.at + label.len;
    char *end = mempcpy(out, row.at, (size_t)(label.at - row.at));
    end = mempcpy(stpcpy(end, editor->to), rest, (size_t)(row.at + row.len - rest));
    return (struct text){out, (size_t)(end - out)};
}

static bool take_row(void *context, const struct journal_row *taken)
{
    struct editor *editor = context;
    struct text row = {taken->bytes, taken->len};
    struct text secret = {taken->secret, taken->secret_len};
    const struct text whole = secret.len > 0 ? secret : row;
    const bool changes = is_to_change(editor, whole);
    const bool drops = changes && editor->edit->to == NULL;
    if (is_of_kind(whole, WL_EVENT_SAMPLE)) {
        editor->dropped_last_sample = drops;
        editor->dropped_samples += drops;
    }
    if (drops || (editor->dropped_last_sample && is_of_kind(whole, WL_EVENT_RESPONSE)))
        return true;
    if (changes) {
        row = with_new_label(editor, row, editor->row);
        secret = with_new_label(editor, secret, editor->secret);
    }
    return wl_journal_append_secret(editor->copy, NULL, row.at, row.len, secret.at, secret.len);
}

struct journal *wl_journal_relabel(struct journal *journal, const struct wl_relabel *edit,
                                   size_t memory_bytes, uint64_t *dropped_samples)
{
    const char *to = edit->to != NULL ? edit->to : "";
    if (strlen(edit->from) >= WL_LABEL_SIZE || strlen(to) >= WL_LABEL_SIZE)
        return NULL;
    struct editor *editor = calloc(1, sizeof *editor);
    if (editor == NULL)
        return NULL;
    editor->edit = edit;
    format_label(editor, edit->from, editor->from);
    format_label(editor, to, editor->to);
    struct journal *copy = editor->copy = wl_journal_new(memory_bytes, true);
    if (copy != NULL && wl_journal_each_row(journal, take_row, editor)) {
        *dropped_samples += editor->dropped_samples;
    } else {
        wl_journal_free(copy);
        copy = NULL;
    }
    free(editor);
    return copy;
}
