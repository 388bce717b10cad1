/* Splits CSV text into rows. libcsv reads every row with a quoted cell; the rest, which in a long
 * session is nearly all, are only cut at their delimiters, several times as fast. */
#include "table.h"

#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "columns.h"

enum { TITLE_LINES_MAX = 100 };

struct table {
    const char *name;
    char delimiter;
    table_row_fn *take;
    void *context;
    uint64_t line;
    bool after_cr;
    struct table_row row;
    uint32_t cell_ends[WL_SESSION_ROW_MAX + 1];

    struct csv_parser csv;
    bool in_quoted_row;
    bool too_many_cells;
    size_t quoted_bytes; /* of the row so far, as written */
    size_t cell_bytes;
    char cell_text[WL_SESSION_ROW_MAX + 1];

    size_t carried; /* the start of a line that the last piece did not end */
    char carry[WL_SESSION_ROW_MAX];
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static struct cell trimmed(const char *start, const char *end)
{
    while (start < end && is_blank(*start))
        start++;
    while (start < end && is_blank(end[-1]))
        end--;
    return (struct cell){start, (size_t)(end - start)};
}

/* How well a line does as a header: mostly by the columns that it names; 0 without rtt_us. */
static size_t header_score(const char *line, const char *end, char delimiter)
{
    bool named[COLUMN_COUNT + 1] = {false};
    size_t score = 0;
    for (const char *at = line; at <= end;) {
        const char *stop = memchr(at, delimiter, (size_t)(end - at));
        stop = stop != NULL ? stop : end;
        const enum column column = wl_session_column_of(at, (size_t)(stop - at));
        score += column == COLUMN_COUNT || named[column] ? 1 : WL_SESSION_ROW_MAX;
        named[column] = true;
        at = stop + 1;
    }
    return named[COLUMN_RTT] ? score : 0;
}

static bool mentions_rtt(const char *line, const char *end)
{
    for (const char *at = line; end - at >= 3; at++)
        if ((*at | ' ') == 'r' && strncasecmp(at, "rtt", 3) == 0)
            return true;
    return false;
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
        const bool candidate = mentions_rtt(text + start, text + end);
        for (size_t i = 0; candidate && i < WL_COUNT(delimiters); i++) {
            const size_t score = header_score(text + start, text + end, delimiters[i]);
            if (score > best)
                *header = (struct table_header){start, line, delimiters[i]};
            best = score > best ? score : best;
        }
        start = end + (end + 1 < len && text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1);
    }
    return best > 0;
}

bool wl_session_sniff(const char *text, size_t len)
{
    struct table_header header;
    return wl_table_find_header(text, len, &header);
}

static int is_space_only(unsigned char c)
{
    return c == ' ';
}

struct table *wl_table_new(const char *name, const struct table_header *header, table_row_fn *take,
                           void *context)
{
    struct table *table = malloc(sizeof *table);
    if (table == NULL)
        return NULL;
    table->name = name;
    table->delimiter = header->delimiter;
    table->take = take;
    table->context = context;
    table->line = header->line;
    table->after_cr = table->in_quoted_row = table->too_many_cells = false;
    table->carried = 0;
    csv_init(&table->csv, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&table->csv, (unsigned char)header->delimiter);
    csv_set_blk_size(&table->csv, WL_SESSION_FIELD_MAX);
    if (header->delimiter == '\t')
        csv_set_space_func(&table->csv, is_space_only);
    return table;
}

void wl_table_free(struct table *table)
{
    if (table != NULL)
        csv_free(&table->csv);
    free(table);
}

static enum wl_status past_limit(const struct table *table, uint64_t line, const char *what,
                                 int limit, struct wl_error *err)
{
    return wl_fail(err, WL_ERR_FILE, "%s: line %" PRIu64 ": past the limit of %d %s%s", table->name,
                   line, limit, what, table->in_quoted_row ? "; is a closing quote missing?" : "");
}

static enum wl_status row_too_long(const struct table *table, struct wl_error *err)
{
    return past_limit(table, table->in_quoted_row ? table->row.line : table->line,
                      "bytes in one row", WL_SESSION_ROW_MAX, err);
}

static enum wl_status deliver(struct table *table, size_t row_bytes, struct wl_error *err)
{
    const struct table_row *row = &table->row;
    if (table->too_many_cells)
        return past_limit(table, row->line, "columns", WL_SESSION_COLUMNS_MAX, err);
    for (size_t i = 0; row_bytes > WL_SESSION_FIELD_MAX && i < row->count; i++)
        if (row->cells[i].len > WL_SESSION_FIELD_MAX)
            return past_limit(table, row->line, "bytes in one cell", WL_SESSION_FIELD_MAX, err);
    return table->take(table->context, row, err);
}

static void add_cell(struct table *table, struct cell cell)
{
    if (table->row.count < WL_SESSION_COLUMNS_MAX)
        table->row.cells[table->row.count++] = cell;
    else if (cell.len > 0)
        table->too_many_cells = true;
}

static void on_quoted_cell(void *text, size_t len, void *context)
{
    struct table *table = context;
    char *copy = table->cell_text + table->cell_bytes;
    if (len > 0)
        memcpy(copy, text, len);
    table->cell_bytes += len;
    add_cell(table, (struct cell){copy, len});
}

static void on_quoted_row(int ending, void *context)
{
    (void)ending;
    ((struct table *)context)->in_quoted_row = false;
}

static enum wl_status take_quoted_line(struct table *table, const char *text, size_t len,
                                       struct wl_error *err)
{
    table->quoted_bytes += len + 1;
    if (table->quoted_bytes > WL_SESSION_ROW_MAX + 1)
        return row_too_long(table, err);
    if (csv_parse(&table->csv, text, len, on_quoted_cell, on_quoted_row, table) != len ||
        csv_parse(&table->csv, "\n", 1, on_quoted_cell, on_quoted_row, table) != 1) {
        if (csv_error(&table->csv) != CSV_EPARSE)
            return wl_fail(err, WL_ERR_FILE, "%s: out of memory", table->name);
        return wl_fail(err, WL_ERR_FILE,
                       "%s: line %" PRIu64 ": a quote is stray or unclosed; inside a quoted cell, "
                       "write it twice",
                       table->name, table->row.line);
    }
    return table->in_quoted_row ? WL_OK : deliver(table, table->quoted_bytes, err);
}

/* False at a quoted cell. */
static bool cut_at_delimiters(struct table *table, const char *text, size_t len)
{
    const char delimiter = table->delimiter;
    uint32_t *ends = table->cell_ends;
    size_t count = 0;
    /* No branch here: where the delimiters fall is hard for a processor to guess. */
    for (uint32_t i = 0; i < len; i++) {
        ends[count] = i;
        count += text[i] == delimiter;
    }
    ends[count++] = (uint32_t)len;

    struct cell *cells = table->row.cells;
    const char *start = text;
    for (size_t i = 0; i < count; i++) {
        const char *end = text + ends[i];
        struct cell cell = {start, (size_t)(end - start)};
        if (cell.len > 0 && (start[0] <= '"' || end[-1] <= ' ')) {
            cell = trimmed(start, end);
            if (cell.len > 0 && cell.text[0] == '"')
                return false;
        }
        if (i < WL_SESSION_COLUMNS_MAX)
            cells[i] = cell;
        else if (cell.len > 0)
            table->too_many_cells = true;
        start = end + 1;
    }
    table->row.count = count < WL_SESSION_COLUMNS_MAX ? count : WL_SESSION_COLUMNS_MAX;
    return true;
}

static enum wl_status take_line(struct table *table, const char *text, size_t len, bool unended,
                                struct wl_error *err)
{
    struct table_row *row = &table->row;
    if (len > WL_SESSION_ROW_MAX)
        return row_too_long(table, err);
    row->unended = unended;
    if (!table->in_quoted_row) {
        if (len == 0)
            return WL_OK;
        row->line = table->line;
        row->quoted = !cut_at_delimiters(table, text, len);
        if (!row->quoted)
            return deliver(table, len, err);
        row->count = table->quoted_bytes = table->cell_bytes = 0;
        table->too_many_cells = false;
        table->in_quoted_row = true;
    }
    return take_quoted_line(table, text, len, err);
}

/* A run of zeros is kept as one: a power cut can leave any number where the last rows should be. */
static enum wl_status carry(struct table *table, const char *text, size_t len, struct wl_error *err)
{
    for (size_t i = 0; i < len; i++) {
        if (table->carried == sizeof table->carry)
            return row_too_long(table, err);
        if (text[i] != '\0' || table->carried == 0 || table->carry[table->carried - 1] != '\0')
            table->carry[table->carried++] = text[i];
    }
    return WL_OK;
}

static const char *find(const char *at, const char *end, char c)
{
    const char *found = memchr(at, c, (size_t)(end - at));
    return found != NULL ? found : end;
}

enum wl_status wl_table_feed(struct table *table, const char *text, size_t len,
                             struct wl_error *err)
{
    const char *end = text + len;
    const char *lf = find(text, end, '\n');
    const char *cr = find(text, end, '\r');
    for (const char *at = text; at < end;) {
        lf = lf < at ? find(at, end, '\n') : lf;
        cr = cr < at ? find(at, end, '\r') : cr;
        const char *stop = lf < cr ? lf : cr;
        const bool second_half = table->after_cr && *at == '\n';
        table->after_cr = stop < end && *stop == '\r';
        enum wl_status status = WL_OK;
        if (stop == end || table->carried > 0)
            status = carry(table, at, (size_t)(stop - at), err);
        if (status != WL_OK || stop == end)
            return status;
        if (table->carried > 0)
            status = take_line(table, table->carry, table->carried, false, err);
        else if (!second_half)
            status = take_line(table, at, (size_t)(stop - at), false, err);
        if (status != WL_OK)
            return status;
        table->carried = 0;
        table->line += !second_half;
        at = stop + 1;
    }
    return WL_OK;
}

enum wl_status wl_table_finish(struct table *table, struct wl_error *err)
{
    const bool unended = table->carried > 0;
    if (unended && table->carry[table->carried - 1] == '\x1a')
        table->carried--;
    const bool zeroed = table->carried > 0 && table->carry[table->carried - 1] == '\0';
    if (zeroed && !table->in_quoted_row) {
        table->row.line = table->line;
    } else {
        const enum wl_status status = take_line(table, table->carry, table->carried, true, err);
        if (status != WL_OK || !table->in_quoted_row)
            return status;
    }
    if (!unended || table->row.line != table->line)
        return wl_fail(err, WL_ERR_FILE, "%s: line %" PRIu64 ": a quote is never closed",
                       table->name, table->row.line);
    table->row.count = 0;
    table->row.unended = true;
    return table->take(table->context, &table->row, err);
}
