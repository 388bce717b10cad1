#include "classify.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "wirelag/base/phrase.h"

enum {
    SCROLL_BYTES = 24, /* to set margins, go there, insert a line, and undo the margins */
    INSERT_BYTES = 5,  /* ESC [ 12 @ */
    ERASE_BYTES = 3,   /* ESC [ K */
    STYLE_BYTES = 12,  /* to set one that the response did not */
    MARK_BYTES = 6,    /* two combining marks */
    GAP_BYTES = 6,     /* cheaper to write over than to jump */
    REBASES_MAX = 4,   /* each walks the screen; what is written after more counts as new */
    PROOF_CELLS = 4,   /* fewer than this in another place may be there by chance */
    CARET_CELLS = 2,   /* that a painted caret restyles as it moves */
};

void wl_classifier_forget(struct wl_classifier *classifier)
{
    wl_screen_clear(classifier->screen);
    for (int cell = 0; cell < classifier->columns * classifier->rows; cell++)
        wl_screen_feed(classifier->screen, (const uint8_t *)"\xef\xa3\xbf", 3);
    wl_screen_feed(classifier->screen, (const uint8_t *)"\033[H", 3);
    classifier->plain_style = wl_screen_cells(classifier->screen)[0].style;
}

static int cursor_cell(const struct wl_classifier *classifier)
{
    const struct wl_position cursor = wl_screen_cursor(classifier->screen);
    return cursor.row * classifier->columns + cursor.column;
}

/* The screen drops combining marks, so the cell before the cursor is made to tell of one. */
struct wl_token wl_classifier_step(struct wl_classifier *classifier, uint8_t byte)
{
    struct wl_screen *screen = classifier->screen;
    if (byte < 0x80)
        return wl_screen_step(screen, byte);
    const bool full = wl_screen_wrap_pending(screen);
    const int next = cursor_cell(classifier) + full;
    struct wl_token token = wl_screen_step(screen, byte);
    if (token.kind != WL_TOKEN_GLYPH || wl_screen_wrap_pending(screen) != full ||
        cursor_cell(classifier) + full != next || (!full && token.at.column == 0))
        return token;
    const uint32_t code = wl_screen_cells(screen)[next - 1].code;
    char marked[5] = "";
    wl_cell_utf8(WL_MARKED_CODE | (code % WL_MARKED_CODE < 0xfffd ? code : 0xfffd), marked);
    const struct wl_phrase output = wl_phrase("\033[4l\033[%c%s\033[4%c", full ? 'C' : 'D', marked,
                                              wl_screen_inserting(screen) ? 'h' : 'l');
    wl_screen_feed(screen, (const uint8_t *)output.text, strlen(output.text));
    token.edits = true;
    return token;
}

static bool is_same(const struct wl_cell *a, const struct wl_cell *b)
{
    return a->code == b->code && a->style == b->style;
}

static bool is_like(const struct wl_cell *a, const struct wl_cell *b)
{
    return is_same(a, b) || (wl_cell_is_blank(a) && wl_cell_is_blank(b) && a->code != b->code);
}

/* Where the row that begins at `start` has only blanks of one look left. */
static int text_end(const struct wl_cell *cells, int start, int columns)
{
    int end = start + columns;
    while (end > start && wl_cell_is_blank(&cells[end - 1]) &&
           is_like(&cells[end - 1], &cells[start + columns - 1]))
        end--;
    return end;
}

/* Stops counting once it is past `most`. */
static int differences(const struct wl_cell *a, const struct wl_cell *b, int count, int most)
{
    int found = 0;
    for (int i = 0; i < count && found <= most; i++)
        found += !is_like(&a[i], &b[i]);
    return found;
}

/* How many characters of `now` are in `source`, and were not already in place in `old`. */
static int proof(const struct wl_cell *now, const struct wl_cell *old, const struct wl_cell *source,
                 int count)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found += !wl_cell_is_blank(&now[i]) && is_same(&now[i], &source[i]) &&
                 !is_same(&now[i], &old[i]);
    return found;
}

/* Rows, or cells of one row, that were `by` places earlier. */
struct shift {
    int from;
    int to;
    int by;
};

/* The block of rows that one scroll would do the most for. A row belongs if that leaves at most a
 * quarter of its changes, such as a line number. */
static struct shift find_scroll(const struct wl_classifier *classifier, const struct wl_cell *now,
                                const int *changes)
{
    const int columns = classifier->columns;
    const int rows = classifier->rows;
    struct shift best = {0};
    int best_proof = PROOF_CELLS - 1;
    for (int i = 2; i < 2 * rows; i++) {
        const int by = i % 2 == 0 ? i / 2 : -(i / 2);
        int from = by > 0 ? by : 0;
        int sum = 0;
        for (int row = from; row < rows && row - by < rows; row++) {
            const ptrdiff_t at = (ptrdiff_t)row * columns;
            const struct wl_cell *source = classifier->before + at - (ptrdiff_t)by * columns;
            const int most = changes[row] / 4;
            const bool fits = differences(now + at, source, columns, most) <= most;
            from = fits ? from : row + 1;
            sum = !fits ? 0
                  : changes[row] == 0
                      ? sum
                      : sum + proof(now + at, classifier->before + at, source, columns);
            if (sum > best_proof)
                best = (struct shift){from, row + 1, by};
            best_proof = MAX(sum, best_proof);
        }
    }
    /* Text that is still where it came from has been copied, not moved. */
    const int left = (best.by > 0 ? best.from - best.by : best.to) * columns;
    for (int at = left; at < left + abs(best.by) * columns; at++)
        best_proof -= !wl_cell_is_blank(&now[at]) && is_same(&now[at], &classifier->before[at]);
    return best_proof >= PROOF_CELLS ? best : (struct shift){0};
}

/* The rest of a row from its first change, if inserting or deleting characters would give it. */
static struct shift find_slide(const struct wl_cell *now, const struct wl_cell *old, int columns)
{
    int first = 0;
    while (is_like(&now[first], &old[first]))
        first++;
    for (int i = 2; i < 2 * (columns - first); i++) {
        const int by = i % 2 == 0 ? i / 2 : -(i / 2);
        const struct shift shift = {first + (by > 0 ? by : 0), columns + (by < 0 ? by : 0), by};
        const int count = shift.to - shift.from;
        const struct wl_cell *source = old + shift.from - by;
        const int wrong = differences(now + shift.from, source, count, CARET_CELLS);
        const int needed = abs(by) == 1 && wrong == 0 ? 1 : PROOF_CELLS * (1 + wrong);
        if (wrong <= CARET_CELLS &&
            proof(now + shift.from, old + shift.from, source, count) >= needed)
            return shift;
    }
    return (struct shift){0};
}

/* What the terminal would do to `count` cells if told to move them. */
static void shift_cells(struct wl_cell *cells, int count, int by)
{
    const int kept = count - abs(by);
    memmove(cells + (by > 0 ? by : 0), cells + (by < 0 ? -by : 0), (size_t)kept * sizeof *cells);
    for (int i = 0; i < abs(by); i++)
        cells[by > 0 ? i : kept + i] = (struct wl_cell){.code = WL_UNKNOWN_CODE};
}

/* Another response with the same result, of which only the length is kept. It takes over the real
 * one's styles and other sequences, so only its text and movement count. */
struct rewrite {
    int cursor; /* a cell, or -1 where that is not sure */
    int bytes;
};

static void move_to(struct rewrite *rewrite, int cell, int columns)
{
    const int row = cell / columns + 1;
    const int column = cell % columns + 1;
    if (rewrite->cursor != cell) /* ESC [ row ; column H */
        rewrite->bytes += 6 + (row > 9) + (row > 99) + (column > 9) + (column > 99);
    rewrite->cursor = cell;
}

/* Draws what differs between `old` and the row that starts at `start`. */
static void rewrite_row(const struct wl_classifier *classifier, struct rewrite *rewrite,
                        const struct wl_cell *now, const struct wl_cell *old, int start)
{
    const int end = start + classifier->columns;
    const int blank_from = text_end(now, start, classifier->columns);
    for (int at = start; at < end; at++) {
        /* A cell that was never seen drawn may have needed the blank that it got. */
        const bool written = classifier->writers[at] != 0;
        const bool marked = written && now[at].code >= WL_MARKED_CODE;
        if (!marked && (written && old == classifier->before ? is_same(&now[at], &old[at])
                                                             : is_like(&now[at], &old[at])))
            continue;
        while (rewrite->cursor >= start && rewrite->cursor < at &&
               at - rewrite->cursor <= GAP_BYTES && classifier->writers[rewrite->cursor] != 0)
            rewrite->bytes += (int)wl_cell_utf8(now[rewrite->cursor++].code, (char[4]){0});
        move_to(rewrite, at, classifier->columns);
        if (at >= blank_from) {
            rewrite->bytes += ERASE_BYTES;
            return;
        }
        rewrite->bytes += (int)wl_cell_utf8(now[at].code, (char[4]){0}) + marked * MARK_BYTES;
        rewrite->bytes += !written && now[at].style != classifier->plain_style ? STYLE_BYTES : 0;
        rewrite->cursor = at + 1 < end ? at + 1 : -1;
    }
}

/* Gives the row's written cells a class, and their writers the best class of their cells. Those
 * within `moved` may have come from elsewhere on the screen. It goes from right to left, since a
 * wide character's mark is in its second cell. */
static void judge_row(struct wl_classifier *classifier, struct wl_byte *bytes,
                      const struct wl_cell *now, int start, struct shift moved)
{
    const int end = text_end(now, start, classifier->columns);
    for (int column = classifier->columns; column-- > 0;) {
        const int at = start + column;
        if (classifier->writers[at] == 0 || !bytes[classifier->writers[at] - 1].own)
            continue;
        struct wl_byte *writer = &bytes[classifier->writers[at] - 1];
        enum wl_use use = is_same(&now[at], &classifier->before[at]) ? WL_USE_SAME : WL_USE_NEW;
        if (column >= moved.from && column < moved.to && (use == WL_USE_NEW || at < end) &&
            is_like(&now[at], &classifier->shifted[at]))
            use = WL_USE_SHIFTED;
        use = now[at].code >= WL_MARKED_CODE ? WL_USE_NEW : use;
        writer->use = use < writer->use ? (uint8_t)use : writer->use;
        classifier->cell_uses[at] = writer->token == WL_TOKEN_GLYPH ? writer->use : (uint8_t)use;
    }
}

/* `plain` draws only the cells that changed; `shifting` first has the terminal move what moved. */
static void judge_cells(struct wl_classifier *classifier, struct wl_byte *bytes,
                        struct rewrite *plain, struct rewrite *shifting)
{
    const int columns = classifier->columns;
    const struct wl_cell *now = wl_screen_cells(classifier->screen);
    struct wl_cell *shifted = classifier->shifted;
    int changes[WL_SCREEN_MAX_ROWS] = {0};
    for (int row = 0, at = 0; row < classifier->rows; row++, at += columns)
        changes[row] = differences(now + at, classifier->before + at, columns, columns);
    memcpy(shifted, classifier->before, (size_t)(columns * classifier->rows) * sizeof *shifted);

    const struct shift scroll = find_scroll(classifier, now, changes);
    const int top = scroll.from - (scroll.by > 0 ? scroll.by : 0);
    const int bottom = scroll.to - (scroll.by < 0 ? scroll.by : 0);
    shift_cells(shifted + top * columns, (bottom - top) * columns, scroll.by * columns);
    if (scroll.by != 0)
        *shifting = (struct rewrite){-1, SCROLL_BYTES};
    for (int row = 0, at = 0; row < classifier->rows; row++, at += columns) {
        struct shift moved = {0};
        if (changes[row] > 0 && row >= scroll.from && row < scroll.to)
            moved.to = columns;
        else if (changes[row] > 0 && (row < top || row >= bottom))
            moved = find_slide(now + at, classifier->before + at, columns);
        if (moved.by != 0) {
            const int first = moved.from - (moved.by > 0 ? moved.by : 0);
            shift_cells(shifted + at + first, columns - first, moved.by);
            move_to(shifting, at + first, columns);
            shifting->bytes += INSERT_BYTES;
        }
        judge_row(classifier, bytes, now, at, moved);
        rewrite_row(classifier, plain, now, classifier->before, at);
        rewrite_row(classifier, shifting, now, shifted, at);
    }
}

/* Compares with the screen as it is from here on. Nothing is proved against earlier writes. */
static void rebase(struct wl_classifier *classifier, struct wl_byte *bytes)
{
    const size_t count = (size_t)classifier->columns * (size_t)classifier->rows;
    for (size_t i = 0; bytes != NULL && i < count; i++)
        if (classifier->writers[i] != 0)
            bytes[classifier->writers[i] - 1].use = WL_USE_NEW;
    memset(classifier->writers, 0, count * sizeof(uint32_t));
    memset(classifier->cell_uses, WL_USE_NONE, count);
    memcpy(classifier->before, wl_screen_cells(classifier->screen), count * sizeof(struct wl_cell));
}

/* What a character, control or sequence did. Cells count along the rows. */
struct effect {
    enum wl_use use; /* `same` for one that writes, until a cell shows otherwise */
    int from;        /* the cells that it wrote */
    int to;
    bool moves_cells;
};

/* The cursor stood at `here` before it. */
static struct effect effect_of(const struct wl_classifier *classifier, struct wl_token token,
                               const struct wl_byte *bytes, size_t len, int here)
{
    const int columns = classifier->columns;
    const int start = here - here % columns;
    const int cursor = cursor_cell(classifier);
    const int next = cursor + wl_screen_wrap_pending(classifier->screen);
    const bool stayed = cursor / columns == here / columns;
    const char final = (char)bytes[len - 1].value;
    if (token.kind == WL_TOKEN_GLYPH && token.edits)
        return (struct effect){.use = WL_USE_NEW};
    if (token.kind == WL_TOKEN_GLYPH) {
        const int at = token.at.row * columns + token.at.column;
        const bool moves = (at < here && stayed) || wl_screen_inserting(classifier->screen);
        return (struct effect){moves || next <= at ? WL_USE_NEW : WL_USE_SAME, at, next, moves};
    }
    if (token.kind != WL_TOKEN_OTHER || final == '\0')
        return (struct effect){.use = token.kind == WL_TOKEN_MOVE ? WL_USE_MOVEMENT : WL_USE_OTHER};
    if (len <= 2 && strchr(len == 1 ? "\b\t\n\v\f\r" : "78DEM", final) != NULL)
        return (struct effect){WL_USE_MOVEMENT, .moves_cells = token.edits && stayed};
    if (len < 3 || bytes[1].value != '[' || (len > 3 && bytes[2].value > ';'))
        return (struct effect){.use = WL_USE_OTHER};

    int count = 0;
    for (size_t i = 2; bytes[i].value >= '0' && bytes[i].value <= '9' && count < 1000; i++)
        count = 10 * count + bytes[i].value - '0';
    const int first = final == 'J' ? 0 : start;
    const int end = final == 'J' ? columns * classifier->rows : start + columns;
    if ((final == 'J' || final == 'K') && count <= 2)
        return (struct effect){WL_USE_SAME, count == 0 ? here : first, count == 1 ? here + 1 : end,
                               false};
    if (final == 'X' || (final == 'b' && stayed && next > here)) {
        const int to = final == 'b' ? next : here + MAX(count, 1);
        return (struct effect){WL_USE_SAME, here, MIN(to, end), false};
    }
    if (strchr("@LMPSTb", final) != NULL)
        return (struct effect){WL_USE_NEW, .moves_cells = true};
    return (struct effect){.use = final == 'm'                    ? WL_USE_STYLE
                                  : strchr("suIZ", final) != NULL ? WL_USE_MOVEMENT
                                                                  : WL_USE_OTHER};
}

/* Each byte takes the class of the one that ends its token. Returns how many from `base` on are
 * text or movement. */
static int add_up(struct wl_byte *bytes, size_t len, size_t base, struct wl_sample *sample)
{
    uint16_t counts[WL_USE_NONE + 1] = {0};
    int drawing = 0;
    uint8_t use = WL_USE_OTHER;
    for (size_t i = len; i-- > 0;) {
        use = bytes[i].token != WL_TOKEN_NONE ? bytes[i].use : use;
        bytes[i].use = bytes[i].own ? use : WL_USE_NONE;
        counts[bytes[i].use]++;
        drawing += i >= base && bytes[i].use <= WL_USE_MOVEMENT;
    }
    sample->new_bytes = counts[WL_USE_NEW];
    sample->shifted_bytes = counts[WL_USE_SHIFTED];
    sample->same_bytes = counts[WL_USE_SAME];
    sample->movement_bytes = counts[WL_USE_MOVEMENT];
    sample->style_bytes = counts[WL_USE_STYLE];
    sample->other_bytes = counts[WL_USE_OTHER];
    return drawing;
}

static void take_picture(const struct wl_classifier *classifier, struct wl_picture *picture)
{
    picture->columns = classifier->columns;
    picture->rows = classifier->rows;
    picture->plain_style = classifier->plain_style;
    picture->cursor = wl_screen_cursor(classifier->screen);
    memcpy(picture->cells, wl_screen_cells(classifier->screen),
           wl_picture_cell_count(picture) * sizeof *picture->cells);
}

/* A saving is what a rewrite is shorter by, and no more than the bytes of its class. */
void wl_classify(struct wl_classifier *classifier, struct wl_byte *bytes, size_t len,
                 struct wl_sample *sample)
{
    struct rewrite plain = {cursor_cell(classifier), 0};
    size_t base = 0;
    int rebases = 0;
    rebase(classifier, NULL);
    take_picture(classifier, &classifier->first_picture);
    wl_flicker_start(&classifier->flicker, &classifier->first_picture, bytes[0].time_ns);
    for (size_t i = 0, start = 0; i < len; i++) {
        wl_flicker_stay(&classifier->flicker, classifier->screen, bytes[i].time_ns);
        const int was = cursor_cell(classifier);
        const bool held = wl_screen_held(classifier->screen);
        const struct wl_token token = wl_classifier_step(classifier, bytes[i].value);
        bytes[i].shows = held && !wl_screen_held(classifier->screen);
        bytes[i].token = (uint8_t)token.kind;
        if (token.kind == WL_TOKEN_NONE)
            continue;
        const struct effect effect =
            effect_of(classifier, token, bytes + start, i + 1 - start, was);
        if (effect.moves_cells && rebases++ <= REBASES_MAX) {
            rebase(classifier, bytes);
            plain.cursor = cursor_cell(classifier);
            base = i + 1;
        }
        const bool followed = rebases <= REBASES_MAX;
        bytes[i].use = effect.use == WL_USE_SAME && !followed ? WL_USE_NEW : (uint8_t)effect.use;
        for (int cell = effect.from; cell < effect.to && followed; cell++)
            classifier->writers[cell] = (uint32_t)i + 1;
        start = i + 1;
    }
    take_picture(classifier, &classifier->last_picture);
    const int64_t blank_ns = wl_flicker_end(&classifier->flicker, &classifier->last_picture);
    sample->blank_us = (uint32_t)wl_min_ns(blank_ns / WL_US, UINT32_MAX);
    struct rewrite shifting = plain;
    judge_cells(classifier, bytes, &plain, &shifting);
    move_to(&plain, cursor_cell(classifier), classifier->columns);
    move_to(&shifting, cursor_cell(classifier), classifier->columns);
    const int drawing = add_up(bytes, len, rebases <= REBASES_MAX ? base : len, sample);
    classifier->needless_bytes = MAX(drawing - MIN(plain.bytes, shifting.bytes), 0);
    const bool shifts = sample->shifted_bytes > sample->same_bytes;
    const int spare = shifts ? MIN(drawing, plain.bytes) - shifting.bytes : drawing - plain.bytes;
    sample->spare_bytes =
        (uint16_t)MIN(MAX(spare, 0), shifts ? sample->shifted_bytes : sample->same_bytes);
}

/* A step is one token, or characters of one class. A few that were left the same do not part it. */
static size_t step_end(const struct wl_byte *bytes, size_t from, size_t len)
{
    size_t to = from;
    for (size_t i = from; i < len; i++) {
        const bool alike = bytes[i].use == bytes[from].use;
        if (!alike && (bytes[i].use != WL_USE_SAME || bytes[from].use > WL_USE_SAME || to == from ||
                       i >= to + GAP_BYTES))
            break;
        if (bytes[i].token == WL_TOKEN_GLYPH)
            to = alike ? i + 1 : to;
        else if (bytes[i].token != WL_TOKEN_NONE)
            return to > from ? to : i + 1;
    }
    return to > from ? to : from + 1;
}

bool wl_describe_response(struct wl_classifier *classifier, const struct wl_byte *bytes, size_t len,
                          int64_t sent_ns, char out[WL_RESPONSE_MAX_BYTES])
{
    const char *limit = out + WL_RESPONSE_MAX_BYTES - 32; /* room for the head of an item */
    for (size_t i = 0, to = 0; i < len && out < limit; i++) {
        if (i == to) {
            to = step_end(bytes, i, len);
            out += sprintf(out, "%c%c%" PRId64 " ", WL_ITEM_SEPARATOR, WL_USE_LETTERS[bytes[i].use],
                           (bytes[to - 1].time_ns - sent_ns) / WL_US);
        }
        const uint8_t value = bytes[i].value;
        *out++ = (char)(value == 0 || value == WL_ITEM_SEPARATOR ? '\037' : value);
    }
    const struct wl_cell *cells = wl_screen_cells(classifier->screen);
    const uint8_t *uses = classifier->cell_uses;
    for (int row = 0, use = -1; row < classifier->rows && out < limit; row++) {
        int i = row * classifier->columns;
        int end = i + classifier->columns;
        while (end > i + 1 && uses[end - 1] == WL_USE_NONE && wl_cell_is_blank(&cells[end - 1]))
            end--;
        for (; i < end && out < limit; use = uses[i++]) {
            if (uses[i] != use)
                out += sprintf(out, "%c%c", WL_ITEM_SEPARATOR, WL_CELL_LETTERS[uses[i]]);
            const uint32_t code = cells[i].code % WL_MARKED_CODE;
            if (code != 0)
                out += wl_cell_utf8(code == WL_UNKNOWN_CODE ? ' ' : code, out);
        }
        *out++ = '\n';
    }
    *out = '\0';
    return out < limit;
}
