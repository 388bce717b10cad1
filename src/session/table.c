/* Finds the header, and has libcsv split the text from there on into rows. */
#include "table.h"

#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "columns.h"

enum { TITLE_LINES_MAX = 100 };

struct table {
    const char *name;
    table_row_fn *take;
    void *context;
    struct csv_parser csv;
    uint64_t line;
    char last_byte;
    bool held_back; /* the text so far ended in padding, of which `last_byte` is the last */
    bool row_ended;
    bool too_many_cells;
    size_t row_bytes; /* as written */
    size_t cell_bytes;
    struct table_row row;
    char cell_text[WL_SESSION_ROW_MAX + 1];
};

static int is_space(unsigned char c)
{
    return c == ' ';
}

static void start_parser(struct csv_parser *csv, char delimiter, unsigned char options)
{
    csv_init(csv, options);
    csv_set_delim(csv, (unsigned char)delimiter);
    csv_set_blk_size(csv, WL_SESSION_FIELD_MAX);
    if (delimiter == '\t')
        csv_set_space_func(csv, is_space);
}

struct headings {
    bool named[COLUMN_COUNT + 1];
    size_t score;
};

static void on_heading(void *text, size_t len, void *context)
{
    struct headings *headings = context;
    const enum column column = wl_session_column_of(text, len);
    headings->score += column == COLUMN_COUNT || headings->named[column] ? 1 : WL_SESSION_ROW_MAX;
    headings->named[column] = true;
}

/* How well a line does as a header: mostly by the columns that it names; 0 without rtt_us. */
static size_t header_score(const char *line, size_t len, char delimiter)
{
    struct headings headings = {0};
    struct csv_parser csv;
    start_parser(&csv, delimiter, 0);
    csv_parse(&csv, line, len, on_heading, NULL, &headings);
    csv_fini(&csv, on_heading, NULL, &headings);
    csv_free(&csv);
    return headings.named[COLUMN_RTT] ? headings.score : 0;
}

bool wl_table_find_header(const char *text, size_t len, struct table_header *header)
{
    /* A lone column gets the first, which leaves a decimal comma alone. */
    static const char delimiters[] = {';', ',', '\t', '|'};
    size_t best = 0;
    size_t start = 0;
    for (uint64_t line = 1; line <= TITLE_LINES_MAX && start < len; line++) {
        size_t end = start;
        while (end < len && text[end] != '\n' && text[end] != '\r')
            end++;
        for (size_t i = 0; i < WL_COUNT(delimiters); i++) {
            const size_t score = header_score(text + start, end - start, delimiters[i]);
            if (score > best)
                *header =
                    (struct table_header){{text + start, len - start}, line, delimiters[i], false};
            best = score > best ? score : best;
        }
        start = end + (end + 1 < len && text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1);
    }
    return best > 0;
}

bool wl_session_sniff(const char *text, size_t len)
{
    return wl_table_find_header(text, len, &(struct table_header){0});
}

static enum wl_status refuse(const struct table *table, const char *cause, struct wl_error *err)
{
    return wl_fail(err, WL_ERR_FILE, "%s: line %" PRIu64 ": %s", table->name, table->row.line,
                   cause);
}

static enum wl_status past_limit(const struct table *table, int limit, const char *what,
                                 struct wl_error *err)
{
    wl_error_set(err, "past the limit of %d %s%s", limit, what,
                 table->csv.quoted ? "; is a closing quote missing?" : "");
    return refuse(table, err->text, err);
}

static void on_cell(void *text, size_t len, void *context)
{
    struct table *table = context;
    char *copy = table->cell_text + table->cell_bytes;
    table->cell_bytes += len;
    if (table->row.count < WL_SESSION_COLUMNS_MAX)
        table->row.cells[table->row.count++] = (struct cell){copy, len};
    else if (len > 0)
        table->too_many_cells = true;
    memcpy(copy, text, len);
}

static void on_row_end(int ending, void *context)
{
    (void)ending;
    ((struct table *)context)->row_ended = true;
}

static enum wl_status deliver(struct table *table, struct wl_error *err)
{
    struct table_row *row = &table->row;
    if (table->too_many_cells)
        return past_limit(table, WL_SESSION_COLUMNS_MAX, "columns", err);
    for (size_t i = 0; table->cell_bytes > WL_SESSION_FIELD_MAX && i < row->count; i++)
        if (row->cells[i].len > WL_SESSION_FIELD_MAX)
            return past_limit(table, WL_SESSION_FIELD_MAX, "bytes in one cell", err);
    const enum wl_status status = row->count > 0 ? table->take(table->context, row, err) : WL_OK;
    row->line = table->line;
    row->count = table->row_bytes = table->cell_bytes = 0;
    table->row_ended = false;
    return status;
}

/* Takes text with no line break but at its end. */
static enum wl_status parse(struct table *table, const char *text, size_t len, struct wl_error *err)
{
    struct csv_parser *csv = &table->csv;
    table->row_bytes += len;
    if (table->row_bytes > WL_SESSION_ROW_MAX + 1)
        return past_limit(table, WL_SESSION_ROW_MAX, "bytes in one row", err);
    for (size_t at = 0;
         (at += csv_parse(csv, text + at, len - at, on_cell, on_row_end, table)) < len;) {
        if (csv_error(csv) != CSV_EPARSE)
            return refuse(table, "out of memory", err);
        if (csv->quoted)
            return refuse(
                table, "a quote is stray or unclosed; inside a quoted cell, write it twice", err);
        /* In a cell without quotes, such as 5" panel, a quote is only a character. */
        const unsigned char strict = (unsigned char)csv_get_opts(csv);
        csv_set_opts(csv, 0);
        at += csv_parse(csv, text + at, 1, on_cell, on_row_end, table);
        csv_set_opts(csv, strict);
    }
    return table->row_ended ? deliver(table, err) : WL_OK;
}

static const char *find(const char *at, const char *end, char c)
{
    const char *found = memchr(at, c, (size_t)(end - at));
    return found != NULL ? found : end;
}

/* A file may end in padding: DOS's end-of-file mark, or any number of zeros after a power cut. So
 * padding is held back, and counts as one byte if text follows after all. */
static enum wl_status feed(struct table *table, const char *text, size_t len, struct wl_error *err)
{
    const char *end = text + len;
    while (end > text && (end[-1] == '\0' || end[-1] == '\x1a'))
        end--;
    if (end > text && table->held_back && parse(table, &table->last_byte, 1, err) != WL_OK)
        return WL_ERR_FILE;
    const char *cr = find(text, end, '\r');
    const char *lf = find(text, end, '\n');
    for (const char *at = text, *stop = NULL; at < end; at = stop) {
        cr = cr < at ? find(at, end, '\r') : cr;
        lf = lf < at ? find(at, end, '\n') : lf;
        stop = lf < cr ? lf : cr;
        const bool breaks = stop < end;
        table->line += breaks && !(*at == '\n' && table->last_byte == '\r');
        stop += breaks;
        table->last_byte = stop[-1];
        if (parse(table, at, (size_t)(stop - at), err) != WL_OK)
            return WL_ERR_FILE;
    }
    if (len > 0) {
        table->held_back = end < text + len;
        table->last_byte = text[len - 1];
    }
    return WL_OK;
}

static enum wl_status finish(struct table *table, struct wl_error *err)
{
    const bool zeroed = table->held_back && table->last_byte == '\0';
    const bool in_quotes = csv_fini(&table->csv, on_cell, NULL, table) != 0;
    if (in_quotes && table->row.line != table->line)
        return refuse(table, "a quote is never closed", err);
    table->row.unended = true;
    if (!in_quotes && !zeroed)
        return deliver(table, err);
    table->row.count = 0;
    return table->take(table->context, &table->row, err);
}

enum wl_status wl_table_read(const char *name, const struct table_header *header,
                             table_more_fn *more, table_row_fn *take, void *context,
                             struct wl_error *err)
{
    struct table *table = calloc(1, sizeof *table);
    if (table == NULL)
        return wl_fail(err, WL_ERR_FILE, "%s: out of memory", name);
    table->name = name;
    table->take = take;
    table->context = context;
    table->line = table->row.line = header->line;
    start_parser(&table->csv, header->delimiter, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    struct cell piece = header->onward;
    enum wl_status status = feed(table, piece.text, piece.len, err);
    while (status == WL_OK && more != NULL &&
           (status = more(context, &piece.text, &piece.len, err)) == WL_OK && piece.len > 0)
        status = feed(table, piece.text, piece.len, err);
    if (status == WL_OK && (more != NULL || header->ends))
        status = finish(table, err);
    csv_free(&table->csv);
    free(table);
    return status;
}
