/* libtsm, and the few common sequences that it lacks or mistakes. */
#include "wirelag/screen/screen.h"

#include <libtsm.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "lexer.h"
#include "wirelag/base/phrase.h"

enum { CELL_WIDTH_PX = 8, CELL_HEIGHT_PX = 16 }; /* made up, for boards that ask */
enum { MODE_SYNCHRONIZED = 2026, MODE_SIZE_REPORTS = 2048 };

struct wl_screen {
    struct tsm_screen *tsm;
    struct tsm_vte *vte;
    struct wl_lexer lexer;
    uint16_t columns;
    uint16_t rows;
    locale_t utf8; /* for the widths of characters */
    struct wl_lexer last_glyph;
    bool held;
    bool reports_size;
    bool application_keys;
    bool layout_in_doubt; /* noise has come since margins, origin or wrapping were last set */
    bool erased;
    bool drawn_rows[WL_SCREEN_MAX_ROWS];
    uint8_t answers[256];
    size_t answer_len;
    bool changed;
    unsigned cursor_cell; /* during a walk; UINT_MAX if it is hidden */
    unsigned last_width;  /* of the cell before, during a walk */
    struct wl_cell cells[];
};

static void keep_answer(struct tsm_vte *vte, const char *bytes, size_t len, void *context)
{
    (void)vte;
    struct wl_screen *screen = context;
    if (len > sizeof screen->answers - screen->answer_len)
        return;
    memcpy(screen->answers + screen->answer_len, bytes, len);
    screen->answer_len += len;
}

static void answer(struct wl_screen *screen, struct wl_phrase phrase)
{
    keep_answer(screen->vte, phrase.text, strlen(phrase.text), screen);
}

bool wl_screen_parse_size(const char *text, uint16_t *columns, uint16_t *rows)
{
    char *rest = NULL;
    const unsigned long across = strtoul(text, &rest, 10);
    uint64_t down = 0;
    if ((*rest != 'x' && *rest != 'X') || !wl_parse_u64(rest + 1, &down) ||
        across < WL_SCREEN_MIN_COLUMNS || across > WL_SCREEN_MAX_COLUMNS || down < 1 ||
        down > WL_SCREEN_MAX_ROWS)
        return false;
    *columns = (uint16_t)across;
    *rows = (uint16_t)down;
    return true;
}

struct wl_screen *wl_screen_new(uint16_t columns, uint16_t rows)
{
    struct wl_screen *screen =
        calloc(1, sizeof *screen + (size_t)columns * rows * sizeof screen->cells[0]);
    if (screen == NULL)
        return NULL;
    screen->columns = columns;
    screen->rows = rows;
    screen->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (tsm_screen_new(&screen->tsm, NULL, NULL) != 0 ||
        tsm_screen_resize(screen->tsm, columns, rows) != 0 ||
        tsm_vte_new(&screen->vte, screen->tsm, keep_answer, screen, NULL, NULL) != 0) {
        wl_screen_free(screen);
        return NULL;
    }
    wl_screen_clear(screen);
    return screen;
}

void wl_screen_free(struct wl_screen *screen)
{
    if (screen == NULL)
        return;
    tsm_vte_unref(screen->vte);
    tsm_screen_unref(screen->tsm);
    if (screen->utf8 != NULL)
        freelocale(screen->utf8);
    free(screen);
}

static void send_text(struct wl_screen *screen, const char *text)
{
    tsm_vte_input(screen->vte, text, strlen(text));
}

/* xterm starts with ASCII in G1, so that a stray shift-out changes nothing. libtsm keeps Latin-1
 * there, for the codes from 0xa0; those are sent through G3 instead. */
static void reset_character_sets(struct wl_screen *screen)
{
    send_text(screen, "\033(B\033)B\033*B\033+A\033|\017");
}

/* libtsm allocates a line whenever its main screen scrolls, so only its alternate one is used.
 * It leaves that when told to, and at each kind of reset. */
static void stay_on_alternate(struct wl_screen *screen, bool erase)
{
    if ((tsm_screen_get_flags(screen->tsm) & TSM_SCREEN_ALTERNATE) != 0)
        return;
    tsm_screen_set_flags(screen->tsm, TSM_SCREEN_ALTERNATE);
    if (erase)
        tsm_screen_erase_screen(screen->tsm, false);
    reset_character_sets(screen);
    send_text(screen, "\0337"); /* or restoring the cursor would bring libtsm's sets back */
    screen->held = false;
}

void wl_screen_recover(struct wl_screen *screen, bool all)
{
    screen->lexer = (struct wl_lexer){0};
    screen->held = false;
    reset_character_sets(screen);
    send_text(screen, "\033[4;20l");
    if (!all && !screen->layout_in_doubt)
        return;
    const struct wl_position cursor = wl_screen_cursor(screen);
    send_text(screen, "\033[?6l\033[?7h\033[r");
    tsm_screen_move_to(screen->tsm, cursor.column, cursor.row);
}

void wl_screen_clear(struct wl_screen *screen)
{
    tsm_vte_hard_reset(screen->vte);
    stay_on_alternate(screen, true);
    screen->lexer = (struct wl_lexer){0};
    screen->reports_size = screen->application_keys = screen->erased = false;
    memset(screen->drawn_rows, 0, sizeof screen->drawn_rows);
    screen->changed = true;
}

static struct wl_token other(const char *text, size_t len, bool edits)
{
    return (struct wl_token){
        .kind = WL_TOKEN_OTHER, .code = wl_text_hash(text, len), .edits = edits};
}

/* Returns the width. libtsm's own table is too old for many emoji, and a wrong width would move
 * the rest of the row. */
static unsigned write_glyph(struct wl_screen *screen, const struct wl_lexer *glyph)
{
    if (glyph->len <= 1) {
        tsm_vte_input(screen->vte, glyph->text, glyph->len);
        return 1;
    }
    const locale_t before = uselocale(screen->utf8);
    const int known = wcwidth((wchar_t)glyph->code);
    uselocale(before);
    const unsigned drawn = tsm_ucs4_get_width(glyph->code);
    const unsigned width = known < 0 ? drawn : (unsigned)known;
    if (drawn <= width)
        tsm_vte_input(screen->vte, glyph->text, glyph->len);
    for (unsigned column = drawn <= width ? drawn : 0; column < width; column++)
        send_text(screen, column == 0 ? "\xef\xbf\xbd" : " ");
    return width;
}

static struct wl_token draw_character(struct wl_screen *screen)
{
    const struct wl_lexer *lexer = &screen->lexer;
    const unsigned width = write_glyph(screen, lexer);
    screen->last_glyph = *lexer;
    struct wl_position at = wl_screen_cursor(screen);
    screen->drawn_rows[at.row] = true;
    const unsigned after = tsm_screen_get_cursor_x(screen->tsm);
    if (width > 0 && after >= width && after - width < screen->columns)
        at.column = (uint16_t)(after - width);
    return (struct wl_token){.kind = WL_TOKEN_GLYPH, .code = lexer->code, .at = at};
}

static struct wl_token noise(struct wl_screen *screen)
{
    screen->layout_in_doubt = true;
    return (struct wl_token){.kind = WL_TOKEN_NOISE};
}

static struct wl_token obey_control(struct wl_screen *screen, uint8_t byte)
{
    const char text = (char)byte;
    if (byte == 0 || strchr("\a\b\t\n\v\f\r\016\017\021\023\177", byte) == NULL)
        return noise(screen);
    tsm_vte_input(screen->vte, &text, 1);
    return other(&text, 1, byte >= '\n' && byte <= '\f');
}

/* libtsm drops a whole SGR sequence for one colon, so it gets the older form. */
static void translate_sgr(struct wl_screen *screen, const char *parameters)
{
    char text[sizeof screen->lexer.text] = "\033[";
    for (const char *at = parameters; *at != '\0'; at += strcspn(at, ";m") + 1) {
        const int len = (int)strcspn(at, ";m");
        const bool colour = strncmp(at, "38:", 3) == 0 || strncmp(at, "48:", 3) == 0;
        /* A direct colour may have an empty colour space before its three numbers. */
        const int head = colour && strncmp(at + 3, "2::", 3) == 0 ? 4 : 0;
        if (colour || memchr(at, ':', (size_t)len) == NULL)
            wl_text_append(text, sizeof text, "%.*s%.*s;", head, at, len - head - (head > 0),
                           at + head + (head > 0));
        else if (strncmp(at, "4:", 2) == 0)
            wl_text_append(text, sizeof text, at[2] == '0' ? "24;" : "4;");
    }
    if (strlen(text) == 2)
        return;
    for (char *colon = text; (colon = strchr(colon, ':')) != NULL;)
        *colon = ';';
    text[strlen(text) - 1] = 'm';
    send_text(screen, text);
}

/* libtsm knows neither faint nor struck-out text. It is given blinking in their place, so that a
 * cell that gains or loses one does not pass for unchanged. */
static void keep_faintness(struct wl_screen *screen, const char *parameters)
{
    const char *change = "";
    int skipped = 0; /* a colour's own parameters */
    for (const char *at = parameters; *at != '\0'; at += strcspn(at, ";m") + 1) {
        char *end = NULL;
        const unsigned long code = strtoul(at, &end, 10);
        if (skipped > 0)
            skipped--;
        else if ((code == 38 || code == 48 || code == 58) && *end == ';')
            skipped = end[1] == '2' ? 4 : 2;
        else if (code == 2 || code == 9)
            change = "\033[5m";
        else if (code == 0 || code == 22 || code == 29)
            change = code == 0 ? "" : "\033[25m";
    }
    send_text(screen, change);
}

/* `list` is what follows "CSI ?", up to the final h or l. */
static void set_private_modes(struct wl_screen *screen, const char *list, bool on)
{
    for (const char *at = list; *at != '\0'; at += strcspn(at, ";hl") + 1) {
        const unsigned long mode = strtoul(at, NULL, 10);
        if (mode == 1)
            screen->application_keys = on;
        if (mode == 6 || mode == 7)
            screen->layout_in_doubt = false;
        if (mode == MODE_SYNCHRONIZED)
            screen->held = on;
        if (mode == MODE_SIZE_REPORTS)
            screen->reports_size = on;
        if (mode == MODE_SIZE_REPORTS && on)
            answer(screen,
                   wl_phrase("\033[48;%d;%d;%d;%dt", screen->rows, screen->columns,
                             screen->rows * CELL_HEIGHT_PX, screen->columns * CELL_WIDTH_PX));
    }
}

/* DECRQM. Other modes get no answer, as from a terminal that lacks the query. */
static void report_mode(struct wl_screen *screen, unsigned long mode)
{
    const unsigned flags = tsm_screen_get_flags(screen->tsm);
    const struct {
        unsigned mode;
        bool on;
    } modes[] = {
        {1, screen->application_keys},
        {6, (flags & TSM_SCREEN_REL_ORIGIN) != 0},
        {7, (flags & TSM_SCREEN_AUTO_WRAP) != 0},
        {25, (flags & TSM_SCREEN_HIDE_CURSOR) == 0},
        {MODE_SYNCHRONIZED, screen->held},
        {MODE_SIZE_REPORTS, screen->reports_size},
    };
    for (size_t i = 0; i < WL_COUNT(modes); i++)
        if (modes[i].mode == mode)
            answer(screen, wl_phrase("\033[?%lu;%d$y", mode, modes[i].on ? 1 : 2));
}

/* False if libtsm can have the sequence as it is. */
static bool translate_csi(struct wl_screen *screen, char final)
{
    const char *parameters = screen->lexer.text + 2;
    const bool plain = parameters[strspn(parameters, "0123456789;") + 1] == '\0';
    if (parameters[0] == '?' && (final == 'h' || final == 'l'))
        set_private_modes(screen, parameters + 1, final == 'h');
    if (parameters[0] == '?' && strstr(parameters, "$p") != NULL)
        report_mode(screen, strtoul(parameters + 1, NULL, 10));
    if (final == 'm' && !plain && parameters[strspn(parameters, "0123456789;:")] == 'm')
        translate_sgr(screen, parameters);
    /* libtsm takes any private sequence for its plain namesake, and mode queries for a reset. */
    if (!plain)
        return strchr("hlcJK", final) == NULL && strcmp(parameters, "!p") != 0;

    const unsigned long given = strtoul(parameters, NULL, 10);
    const unsigned count = given == 0 ? 1 : given > 999 ? 999 : (unsigned)given;
    switch (final) {
    case 's':
    case 'u':
        send_text(screen, final == 's' ? "\0337" : "\0338");
        return true;
    case 'E':
    case 'F':
        send_text(screen, wl_phrase("\033[%u%c\r", count, final == 'E' ? 'B' : 'A').text);
        return true;
    case '`':
        send_text(screen, wl_phrase("\033[%uG", count).text);
        return true;
    case 'b':
        for (unsigned i = 0; i < count; i++)
            write_glyph(screen, &screen->last_glyph);
        return true;
    case 'r':
        screen->layout_in_doubt = false;
        return false;
    case 't':
        if (given == 18)
            answer(screen, wl_phrase("\033[8;%d;%dt", screen->rows, screen->columns));
        if (given == 14)
            answer(screen, wl_phrase("\033[4;%d;%dt", screen->rows * CELL_HEIGHT_PX,
                                     screen->columns * CELL_WIDTH_PX));
        return true;
    default:
        return false;
    }
}

static struct wl_token obey_csi(struct wl_screen *screen)
{
    const struct wl_lexer *lexer = &screen->lexer;
    const char final = lexer->text[lexer->len - 1];
    if (!translate_csi(screen, final)) {
        tsm_vte_input(screen->vte, lexer->text, lexer->len);
        stay_on_alternate(screen, final == 'l');
    }
    if (final == 'm' && lexer->text[2] <= ';')
        keep_faintness(screen, lexer->text + 2);
    const struct wl_position cursor = wl_screen_cursor(screen);
    screen->erased |= final == 'J' && (lexer->text[2] == '2' || cursor.row == 0);
    screen->drawn_rows[cursor.row] |= final == 'K';
    if (strchr("ABCDEFGHdef`", final) != NULL)
        return (struct wl_token){.kind = WL_TOKEN_MOVE, .at = cursor};
    return strchr("hlm", final) != NULL ? other(lexer->text, lexer->len, false)
                                        : other(&final, 1, strchr("@JKLMPSTXb", final) != NULL);
}

struct wl_token wl_screen_step(struct wl_screen *screen, uint8_t byte)
{
    const struct wl_lexer *lexer = &screen->lexer;
    const enum wl_lexeme lexeme = wl_lexer_step(&screen->lexer, byte);
    if (lexeme == WL_LEXEME_MORE)
        return (struct wl_token){.kind = WL_TOKEN_NONE};
    screen->changed = true;
    switch (lexeme) {
    case WL_LEXEME_CHARACTER:
        return draw_character(screen);
    case WL_LEXEME_CONTROL:
        return obey_control(screen, byte);
    case WL_LEXEME_CSI:
        return obey_csi(screen);
    case WL_LEXEME_ESCAPE:
        tsm_vte_input(screen->vte, lexer->text, lexer->len);
        stay_on_alternate(screen, true);
        screen->application_keys &= lexer->text[1] != 'c';
        return other(lexer->text, lexer->len, strchr("DEMc", lexer->text[1]) != NULL);
    case WL_LEXEME_SKIPPED:
        return other(lexer->text, 2, false);
    default:
        return noise(screen);
    }
}

void wl_screen_feed(struct wl_screen *screen, const uint8_t *bytes, size_t len)
{
    for (size_t i = 0; i < len; i++)
        wl_screen_step(screen, bytes[i]);
}

bool wl_screen_mid_sequence(const struct wl_screen *screen)
{
    return screen->lexer.state != WL_LEX_GROUND;
}

bool wl_screen_held(const struct wl_screen *screen)
{
    return screen->held;
}

bool wl_screen_painted(const struct wl_screen *screen)
{
    unsigned drawn = 0;
    for (unsigned row = 0; row < screen->rows; row++)
        drawn += screen->drawn_rows[row];
    return screen->erased || 2 * drawn > screen->rows;
}

size_t wl_screen_take_answers(struct wl_screen *screen, uint8_t *bytes, size_t size)
{
    const size_t len = screen->answer_len < size ? screen->answer_len : size;
    memcpy(bytes, screen->answers, len);
    screen->answer_len -= len;
    memmove(screen->answers, screen->answers + len, screen->answer_len);
    return len;
}

uint16_t wl_screen_columns(const struct wl_screen *screen)
{
    return screen->columns;
}

uint16_t wl_screen_rows(const struct wl_screen *screen)
{
    return screen->rows;
}

struct wl_position wl_screen_cursor(const struct wl_screen *screen)
{
    const unsigned column = tsm_screen_get_cursor_x(screen->tsm);
    const unsigned row = tsm_screen_get_cursor_y(screen->tsm);
    return (struct wl_position){
        .column = (uint16_t)(column < screen->columns ? column : screen->columns - 1U),
        .row = (uint16_t)(row < screen->rows ? row : screen->rows - 1U),
    };
}

bool wl_screen_wrap_pending(const struct wl_screen *screen)
{
    return tsm_screen_get_cursor_x(screen->tsm) >= screen->columns;
}

bool wl_screen_inserting(const struct wl_screen *screen)
{
    return (tsm_screen_get_flags(screen->tsm) & TSM_SCREEN_INSERT_MODE) != 0;
}

size_t wl_cell_utf8(uint32_t code, char out[4])
{
    return tsm_ucs4_to_utf8(code, out);
}

bool wl_screen_application_keys(const struct wl_screen *screen)
{
    return screen->application_keys;
}

#define SPREAD UINT32_C(2654435761) /* makes the top bits depend on all the others */

static uint32_t colour_key(int8_t code, uint8_t red, uint8_t green, uint8_t blue)
{
    return code >= 0 ? (uint32_t)code
                     : UINT32_C(1) << 24 | (uint32_t)red << 16 | (uint32_t)green << 8 | blue;
}

/* libtsm shows the cursor by inverting its cell, which is no part of the cell's style. */
static uint32_t style_of(const struct tsm_screen_attr *attr, bool blank, bool under_cursor)
{
    const bool inverse = attr->inverse != under_cursor;
    const bool ink_shows = !blank || inverse || attr->underline;
    const uint32_t ink = 16 * colour_key(attr->fccode, attr->fr, attr->fg, attr->fb) +
                         8U * attr->blink + 4U * attr->italic + 2U * attr->underline + attr->bold;
    const uint32_t paper = colour_key(attr->bccode, attr->br, attr->bg, attr->bb);
    const uint32_t paper_hash = (paper * SPREAD >> 16) + inverse;
    return (ink_shows ? ink * SPREAD & ~WL_STYLE_PAPER : 0) | (paper_hash & WL_STYLE_PAPER);
}

static int8_t basic_colour(int8_t code)
{
    return (int8_t)(code >= 0 && code < 16 ? code : -1);
}

static int copy_cell(struct tsm_screen *tsm, uint64_t id, const uint32_t *codes, size_t len,
                     unsigned width, unsigned column, unsigned row,
                     const struct tsm_screen_attr *attr, tsm_age_t age, void *context)
{
    (void)tsm, (void)id, (void)age;
    struct wl_screen *screen = context;
    /* libtsm leaves the old character in a wide one's second half, and that half standing when the
     * first is written over. */
    const bool second_half = width == 0 && column > 0 && screen->last_width == 2;
    screen->last_width = width;
    screen->cells[row * screen->columns + column] = (struct wl_cell){
        .code = second_half            ? 0
                : len > 0 && width > 0 ? codes[0]
                                       : ' ',
        .style = style_of(attr, len == 0 || codes[0] == ' ',
                          row * screen->columns + column == screen->cursor_cell),
        .colour = basic_colour(attr->fccode),
        .background = basic_colour(attr->bccode),
        .bold = attr->bold,
        .underline = attr->underline,
        .inverse = attr->inverse,
    };
    return 0;
}

const struct wl_cell *wl_screen_cells(struct wl_screen *screen)
{
    if (!screen->changed)
        return screen->cells;
    const struct wl_position cursor = wl_screen_cursor(screen);
    const bool hidden = (tsm_screen_get_flags(screen->tsm) & TSM_SCREEN_HIDE_CURSOR) != 0;
    screen->cursor_cell =
        hidden ? UINT_MAX : (unsigned)cursor.row * screen->columns + cursor.column;
    tsm_screen_draw(screen->tsm, copy_cell, screen);
    screen->changed = false;
    return screen->cells;
}

/* libtsm cannot copy its state, and hides much of it. So a snapshot is the output that rebuilds
 * the state, which is found out by trying things on the screen. */
struct wl_screen_snapshot {
    struct wl_lexer last_glyph;
    size_t len;
    uint8_t bytes[];
};

static void put_style(FILE *out, struct wl_cell cell)
{
    fprintf(out, "\033[0%s%s%sm", cell.bold ? ";1" : "", cell.underline ? ";4" : "",
            cell.inverse ? ";7" : "");
    if (cell.colour >= 0)
        fprintf(out, "\033[38;5;%dm", cell.colour);
    if (cell.background >= 0)
        fprintf(out, "\033[48;5;%dm", cell.background);
}

static void put_cell(FILE *out, struct wl_cell cell)
{
    char text[4];
    put_style(out, cell);
    fwrite(text, 1, tsm_ucs4_to_utf8(cell.code, text), out);
}

/* Feeds `before`, and gives what a q then looks like. A line-drawing set shows it as a dash. */
static struct wl_cell try_letter(struct wl_screen *screen, const char *before)
{
    send_text(screen, before);
    tsm_screen_reset_flags(screen->tsm, TSM_SCREEN_REL_ORIGIN);
    tsm_screen_move_to(screen->tsm, 0, 0);
    send_text(screen, "q");
    screen->changed = true;
    return wl_screen_cells(screen)[0];
}

/* What saving the cursor saves. */
struct pen {
    unsigned column; /* one past the last while a wrap is pending */
    unsigned row;
    unsigned flags;
    struct wl_cell look;
};

static struct pen try_pen(struct wl_screen *screen)
{
    struct pen pen = {tsm_screen_get_cursor_x(screen->tsm), tsm_screen_get_cursor_y(screen->tsm),
                      .flags = tsm_screen_get_flags(screen->tsm)};
    pen.look = try_letter(screen, "");
    return pen;
}

/* Only drawing the last of the row's `cells` leaves a wrap pending. In libtsm, origin mode does not
 * move the cursor. */
static void put_pen(FILE *out, struct pen pen, const struct wl_cell *cells, unsigned columns)
{
    const struct wl_cell *row = &cells[pen.row * columns];
    const bool pending = pen.column >= columns;
    const unsigned column = !pending ? pen.column : columns - (row[columns - 1].code == 0 ? 2 : 1);
    fprintf(out, "\033[?6l\033[?7%c\033[%u;%uH",
            (pen.flags & TSM_SCREEN_AUTO_WRAP) != 0 ? 'h' : 'l', pen.row + 1, column + 1);
    if (pending)
        put_cell(out, row[column]);
    put_style(out, pen.look);
    fputs((pen.flags & TSM_SCREEN_REL_ORIGIN) != 0 ? "\033[?6h" : "", out);
}

static void put_state(FILE *out, struct wl_screen *screen, struct wl_cell *cells)
{
    const size_t columns = screen->columns;
    const unsigned flags = tsm_screen_get_flags(screen->tsm);
    send_text(screen, "\033[?25l\033[?5l\033[4l");
    screen->changed = true;
    memcpy(cells, wl_screen_cells(screen), columns * screen->rows * sizeof *cells);
    for (size_t i = 0; i < columns * screen->rows; i++) {
        const struct wl_cell cell = cells[i];
        if (cell.code == 0 || (cell.code == ' ' && cell.colour < 0 && cell.background < 0 &&
                               !cell.bold && !cell.underline && !cell.inverse))
            continue;
        fprintf(out, "\033[%zu;%zuH", i / columns + 1, i % columns + 1);
        put_cell(out, cell);
    }

    const struct pen pen = try_pen(screen);
    const uint32_t sets[] = {try_letter(screen, "\017").code, try_letter(screen, "\016").code};
    send_text(screen, "\0338");
    const struct pen saved = try_pen(screen);
    fputs("\033[3g", out);
    send_text(screen, "\r\t");
    for (unsigned x = 0; (x = tsm_screen_get_cursor_x(screen->tsm)) + 1 < columns;
         send_text(screen, "\t"))
        fprintf(out, "\033[%uG\033H", x + 1);
    send_text(screen, "\033[?6h\033[H");
    const unsigned top = tsm_screen_get_cursor_y(screen->tsm);
    send_text(screen, "\033[999H");
    fprintf(out, "\033[%u;%ur", top + 1, tsm_screen_get_cursor_y(screen->tsm) + 1);
    send_text(screen, "\033[H \n");
    const bool newline_mode = tsm_screen_get_cursor_x(screen->tsm) == 0;

    put_pen(out, saved, cells, screen->columns);
    fputs("\0337", out);
    put_pen(out, pen, cells, screen->columns);
    fprintf(out, "\033(%c\033)%c", sets[0] == U'─' ? '0' : 'B', sets[1] == U'─' ? '0' : 'B');
    fprintf(out, "%s\033[?25%c\033[?5%c\033[4%c\033[20%c", pen.look.code != sets[0] ? "\016" : "",
            (flags & TSM_SCREEN_HIDE_CURSOR) != 0 ? 'l' : 'h',
            (flags & TSM_SCREEN_INVERSE) != 0 ? 'h' : 'l',
            (flags & TSM_SCREEN_INSERT_MODE) != 0 ? 'h' : 'l', newline_mode ? 'h' : 'l');
    fputs(screen->held ? "\033[?2026h" : "", out);
    fputs(screen->layout_in_doubt ? "\001" : "", out); /* noise */
}

struct wl_screen_snapshot *wl_screen_snapshot(struct wl_screen *screen)
{
    /* No cell takes more than 64 bytes, nor any tab stop. */
    const size_t count = (size_t)screen->columns * screen->rows;
    const size_t room = 64 * (count + screen->columns) + 1024;
    struct wl_screen_snapshot *snapshot = malloc(sizeof *snapshot + room);
    struct wl_cell *cells = calloc(count, sizeof *cells);
    FILE *out = snapshot != NULL && cells != NULL ? fmemopen(snapshot->bytes, room, "w") : NULL;
    if (out == NULL) {
        free(cells);
        free(snapshot);
        return NULL;
    }
    snapshot->last_glyph = screen->last_glyph;
    put_state(out, screen, cells);
    snapshot->len = (size_t)ftell(out);
    fclose(out);
    free(cells);
    wl_screen_restore(screen, snapshot);
    struct wl_screen_snapshot *smaller = realloc(snapshot, sizeof *snapshot + snapshot->len);
    return smaller != NULL ? smaller : snapshot;
}

void wl_screen_restore(struct wl_screen *screen, const struct wl_screen_snapshot *snapshot)
{
    wl_screen_clear(screen);
    wl_screen_feed(screen, snapshot->bytes, snapshot->len);
    screen->last_glyph = snapshot->last_glyph;
}
