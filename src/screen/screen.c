/* Turns the board's output into tokens and into calls on the terminal, and answers its queries. */
#include "wirelag/screen/screen.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "lexer.h"
#include "snapshot.h"
#include "vt.h"
#include "wirelag/base/phrase.h"

enum { CELL_WIDTH_PX = 8, CELL_HEIGHT_PX = 16 }; /* made up, for boards that ask */
enum { MOST_REPEATS = 999 }; /* bounds the work that a few bytes of noise can cause */

/* What the board has set, besides the terminal's own state. */
struct settings {
    uint32_t last_glyph; /* 0 if there is none to repeat */
    bool held;
    bool reports_size;
    bool application_keys;
    bool layout_in_doubt; /* noise has come since margins, origin or wrapping were last set */
};

struct wl_screen {
    struct wl_vt vt;
    struct wl_lexer lexer;
    locale_t utf8; /* for the widths of characters */
    struct settings settings;
    bool erased;
    bool drawn_rows[WL_SCREEN_MAX_ROWS];
    uint8_t answers[256];
    size_t answer_len;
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
    keep_answer(screen->vt.vte, phrase.text, strlen(phrase.text), screen);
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
    struct wl_screen *screen = calloc(1, sizeof *screen);
    if (screen == NULL)
        return NULL;
    screen->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (!wl_vt_open(&screen->vt, columns, rows, keep_answer, screen)) {
        wl_screen_free(screen);
        return NULL;
    }
    return screen;
}

void wl_screen_free(struct wl_screen *screen)
{
    if (screen == NULL)
        return;
    wl_vt_close(&screen->vt);
    if (screen->utf8 != NULL)
        freelocale(screen->utf8);
    free(screen);
}

void wl_screen_recover(struct wl_screen *screen, bool all)
{
    struct wl_vt *vt = &screen->vt;
    screen->lexer = (struct wl_lexer){0};
    screen->settings.held = false;
    wl_vt_reset_character_sets(vt);
    wl_vt_set_mode(vt, WL_MODE_INSERT, false);
    wl_vt_set_mode(vt, WL_MODE_NEWLINE, false);
    if (!all && !screen->settings.layout_in_doubt)
        return;
    wl_vt_set_private_mode(vt, WL_MODE_WRAP, true);
    struct wl_vt_layout layout = vt->layout;
    layout.cursor = (struct wl_vt_cursor){.at = layout.cursor.at};
    layout.top_row = 0;
    layout.bottom_row = (uint16_t)(vt->rows - 1);
    wl_vt_set_layout(vt, layout);
}

void wl_screen_clear(struct wl_screen *screen)
{
    wl_vt_escape(&screen->vt, "\033c");
    screen->lexer = (struct wl_lexer){0};
    screen->settings = (struct settings){0};
    screen->erased = false;
    memset(screen->drawn_rows, 0, sizeof screen->drawn_rows);
}

static struct wl_token other(const char *text, size_t len, bool edits)
{
    return (struct wl_token){
        .kind = WL_TOKEN_OTHER, .code = wl_text_hash(text, len), .edits = edits};
}

/* Returns where it went. libtsm's table of widths is too old for many emoji, and a wrong width
 * would move the rest of the row, so the C library's decides. */
static struct wl_position write_glyph(struct wl_screen *screen, uint32_t code)
{
    struct wl_vt *vt = &screen->vt;
    if (code < 0x80)
        return wl_vt_draw(vt, code, 1);
    const locale_t before = uselocale(screen->utf8);
    const int known = wcwidth((wchar_t)code);
    uselocale(before);
    const unsigned drawn = tsm_ucs4_get_width(code);
    const unsigned width = known < 0 ? drawn : (unsigned)known;
    if (width == 0)
        return vt->layout.cursor.at;
    if (width == drawn)
        return wl_vt_draw(vt, code, width);
    if (width == 2)
        wl_vt_make_room(vt, width);
    const struct wl_position at = wl_vt_draw(vt, drawn == 1 ? code : U'\ufffd', 1);
    if (width == 2)
        wl_vt_draw(vt, ' ', 1);
    return at;
}

static struct wl_token draw_character(struct wl_screen *screen)
{
    const uint32_t code = screen->lexer.code;
    const struct wl_position at = write_glyph(screen, code);
    screen->settings.last_glyph = code;
    screen->drawn_rows[at.row] = true;
    return (struct wl_token){.kind = WL_TOKEN_GLYPH, .code = code, .at = at};
}

static struct wl_token noise(struct wl_screen *screen)
{
    screen->settings.layout_in_doubt = true;
    return (struct wl_token){.kind = WL_TOKEN_NOISE};
}

static struct wl_token obey_control(struct wl_screen *screen, uint8_t byte)
{
    const char text = (char)byte;
    if (byte == 0 || strchr("\a\b\t\n\v\f\r\016\017\021\023\177", byte) == NULL)
        return noise(screen);
    wl_vt_control(&screen->vt, text);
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
    wl_vt_set_pen(&screen->vt, text);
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
    if (*change != '\0')
        wl_vt_set_pen(&screen->vt, change);
}

static void set_private_mode(struct wl_screen *screen, unsigned mode, bool on)
{
    wl_vt_set_private_mode(&screen->vt, mode, on);
    if (mode == WL_MODE_APPLICATION_KEYS)
        screen->settings.application_keys = on;
    if (mode == WL_MODE_ORIGIN || mode == WL_MODE_WRAP)
        screen->settings.layout_in_doubt = false;
    if (mode == WL_MODE_SYNCHRONIZED)
        screen->settings.held = on;
    if (mode == WL_MODE_SIZE_REPORTS)
        screen->settings.reports_size = on;
    if (mode == WL_MODE_SIZE_REPORTS && on)
        answer(screen,
               wl_phrase("\033[48;%d;%d;%d;%dt", screen->vt.rows, screen->vt.columns,
                         screen->vt.rows * CELL_HEIGHT_PX, screen->vt.columns * CELL_WIDTH_PX));
}

/* DECRQM. Other modes get no answer, as from a terminal that lacks the query. */
static void report_mode(struct wl_screen *screen, unsigned mode)
{
    const struct {
        unsigned mode;
        bool on;
    } modes[] = {
        {WL_MODE_APPLICATION_KEYS, screen->settings.application_keys},
        {WL_MODE_ORIGIN, screen->vt.layout.cursor.origin_mode},
        {WL_MODE_WRAP, wl_vt_has(&screen->vt, TSM_SCREEN_AUTO_WRAP)},
        {WL_MODE_CURSOR_SHOWN, !wl_vt_has(&screen->vt, TSM_SCREEN_HIDE_CURSOR)},
        {WL_MODE_SYNCHRONIZED, screen->settings.held},
        {WL_MODE_SIZE_REPORTS, screen->settings.reports_size},
    };
    for (size_t i = 0; i < WL_COUNT(modes); i++)
        if (modes[i].mode == mode)
            answer(screen, wl_phrase("\033[?%u;%d$y", mode, modes[i].on ? 1 : 2));
}

static void report_status(struct wl_screen *screen, unsigned query)
{
    enum { HEALTH = 5, CURSOR = 6 };
    const struct wl_vt_layout *layout = &screen->vt.layout;
    const struct wl_position at = layout->cursor.at;
    const int row = layout->cursor.origin_mode ? at.row - layout->top_row : at.row;
    if (query == HEALTH)
        answer(screen, wl_phrase("\033[0n"));
    if (query == CURSOR)
        answer(screen, wl_phrase("\033[%d;%dR", row < 0 ? 1 : row + 1, at.column + 1));
}

static void report_size(struct wl_screen *screen, unsigned query)
{
    enum { IN_PIXELS = 14, IN_CELLS = 18 };
    if (query == IN_CELLS)
        answer(screen, wl_phrase("\033[8;%d;%dt", screen->vt.rows, screen->vt.columns));
    if (query == IN_PIXELS)
        answer(screen, wl_phrase("\033[4;%d;%dt", screen->vt.rows * CELL_HEIGHT_PX,
                                 screen->vt.columns * CELL_WIDTH_PX));
}

static void repeat_glyph(struct wl_screen *screen, unsigned count)
{
    count = count == 0 ? 1 : count;
    for (unsigned i = 0; screen->settings.last_glyph != 0 && i < count && i < MOST_REPEATS; i++)
        write_glyph(screen, screen->settings.last_glyph);
}

/* For a CSI with nothing but numbers before its final byte. */
static void obey_plain_csi(struct wl_screen *screen, char final)
{
    const struct wl_lexer *csi = &screen->lexer;
    switch (final) {
    case 'b':
        repeat_glyph(screen, wl_lexer_parameter(csi, 0));
        break;
    case 'h':
    case 'l':
        for (unsigned i = 0; i < wl_lexer_parameter_count(csi); i++)
            wl_vt_set_mode(&screen->vt, wl_lexer_parameter(csi, i), final == 'h');
        break;
    case 'm':
        wl_vt_set_pen(&screen->vt, csi->text);
        break;
    case 'n':
        report_status(screen, wl_lexer_parameter(csi, 0));
        break;
    case 't':
        report_size(screen, wl_lexer_parameter(csi, 0));
        break;
    default:
        wl_vt_csi(&screen->vt, csi);
    }
    if (final == 'r')
        screen->settings.layout_in_doubt = false;
}

/* For a CSI that starts with "?". `ending` is what follows its numbers. */
static void obey_private_csi(struct wl_screen *screen, const char *ending)
{
    const struct wl_lexer *csi = &screen->lexer;
    if (*ending == 'h' || *ending == 'l') {
        for (unsigned i = 0; i < wl_lexer_parameter_count(csi); i++)
            set_private_mode(screen, wl_lexer_parameter(csi, i), *ending == 'h');
    } else if (*ending == 'J' || *ending == 'K') {
        wl_vt_csi(&screen->vt, csi);
    } else if (strcmp(ending, "$p") == 0) {
        report_mode(screen, wl_lexer_parameter(csi, 0));
    }
}

static const char *after_numbers(const char *text)
{
    return text + strspn(text, "0123456789;");
}

/* libtsm would take any other sequence for its plain namesake. */
static void dispatch_csi(struct wl_screen *screen, char final)
{
    const char *parameters = screen->lexer.text + 2;
    if (*after_numbers(parameters) == final) {
        obey_plain_csi(screen, final);
    } else if (parameters[0] == '?') {
        obey_private_csi(screen, after_numbers(parameters + 1));
    } else if (parameters[strspn(parameters, "0123456789;:")] == 'm') {
        translate_sgr(screen, parameters);
    } else if (parameters[0] == '>' && final == 'c') {
        wl_vt_csi(&screen->vt, &screen->lexer);
    } else if (strcmp(parameters, "!p") == 0) {
        wl_vt_soft_reset(&screen->vt);
        screen->settings.held = screen->settings.application_keys = false;
    }
}

static struct wl_token obey_csi(struct wl_screen *screen)
{
    const struct wl_lexer *lexer = &screen->lexer;
    const char final = lexer->text[lexer->len - 1];
    dispatch_csi(screen, final);
    if (final == 'm' && lexer->text[2] <= ';')
        keep_faintness(screen, lexer->text + 2);
    const struct wl_position cursor = wl_screen_cursor(screen);
    screen->erased |= final == 'J' && (lexer->text[2] == '2' || cursor.row == 0);
    screen->drawn_rows[cursor.row] |= final == 'K';
    if (strchr("ABCDEFGHadef`", final) != NULL)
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
    switch (lexeme) {
    case WL_LEXEME_CHARACTER:
        return draw_character(screen);
    case WL_LEXEME_CONTROL:
        return obey_control(screen, byte);
    case WL_LEXEME_CSI:
        return obey_csi(screen);
    case WL_LEXEME_ESCAPE:
        wl_vt_escape(&screen->vt, lexer->text);
        if (lexer->text[1] == 'c')
            screen->settings = (struct settings){0};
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
    return screen->settings.held;
}

bool wl_screen_painted(const struct wl_screen *screen)
{
    unsigned drawn = 0;
    for (unsigned row = 0; row < screen->vt.rows; row++)
        drawn += screen->drawn_rows[row];
    return screen->erased || 2 * drawn > screen->vt.rows;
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
    return screen->vt.columns;
}

uint16_t wl_screen_rows(const struct wl_screen *screen)
{
    return screen->vt.rows;
}

struct wl_position wl_screen_cursor(const struct wl_screen *screen)
{
    return screen->vt.layout.cursor.at;
}

bool wl_screen_wrap_pending(const struct wl_screen *screen)
{
    return screen->vt.layout.cursor.wrap_pending;
}

bool wl_screen_inserting(const struct wl_screen *screen)
{
    return wl_vt_has(&screen->vt, TSM_SCREEN_INSERT_MODE);
}

size_t wl_cell_utf8(uint32_t code, char out[4])
{
    return tsm_ucs4_to_utf8(code, out);
}

bool wl_screen_shows_cursor(const struct wl_screen *screen)
{
    return !wl_vt_has(&screen->vt, TSM_SCREEN_HIDE_CURSOR);
}

bool wl_screen_application_keys(const struct wl_screen *screen)
{
    return screen->settings.application_keys;
}

const struct wl_cell *wl_screen_cells(struct wl_screen *screen)
{
    return wl_cells_read(screen->vt.cells);
}

struct wl_screen_snapshot {
    struct settings settings;
    struct wl_vt_layout layout;
    size_t len;
    uint8_t bytes[];
};

struct wl_screen_snapshot *wl_screen_snapshot(struct wl_screen *screen)
{
    /* No cell takes more than 64 bytes, nor any tab stop. */
    const size_t count = (size_t)screen->vt.columns * screen->vt.rows;
    const size_t room = 64 * (count + screen->vt.columns) + 1024;
    struct wl_screen_snapshot *snapshot = malloc(sizeof *snapshot + room);
    FILE *out = snapshot != NULL ? fmemopen(snapshot->bytes, room, "w") : NULL;
    if (out == NULL) {
        free(snapshot);
        return NULL;
    }
    snapshot->settings = screen->settings;
    snapshot->layout = screen->vt.layout;
    wl_snapshot_write(out, &screen->vt);
    snapshot->len = (size_t)ftell(out);
    fclose(out);
    wl_screen_restore(screen, snapshot);
    struct wl_screen_snapshot *smaller = realloc(snapshot, sizeof *snapshot + snapshot->len);
    return smaller != NULL ? smaller : snapshot;
}

void wl_screen_restore(struct wl_screen *screen, const struct wl_screen_snapshot *snapshot)
{
    wl_screen_clear(screen);
    wl_screen_feed(screen, snapshot->bytes, snapshot->len);
    screen->settings = snapshot->settings;
    wl_vt_set_layout(&screen->vt, snapshot->layout);
}
