/* libtsm, and the few common sequences that it lacks or mistakes. */
#include "wirelag/screen.h"

#include <libtsm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lexer.h"
#include "wirelag/text.h"

struct wl_screen {
    struct tsm_screen *tsm;
    struct tsm_vte *vte;
    struct wl_lexer lexer;
    uint16_t columns;
    uint16_t rows;
    char last_glyph[8];
    uint8_t answers[256];
    size_t answer_len;
    bool changed;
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
    free(screen);
}

/* libtsm allocates a line whenever its main screen scrolls, so only its alternate one is used. */
static void stay_on_alternate(struct wl_screen *screen, bool erase)
{
    if ((tsm_screen_get_flags(screen->tsm) & TSM_SCREEN_ALTERNATE) != 0)
        return;
    tsm_screen_set_flags(screen->tsm, TSM_SCREEN_ALTERNATE);
    if (erase)
        tsm_screen_erase_screen(screen->tsm, false);
}

void wl_screen_reset_parser(struct wl_screen *screen)
{
    screen->lexer = (struct wl_lexer){0};
}

void wl_screen_clear(struct wl_screen *screen)
{
    tsm_vte_hard_reset(screen->vte);
    stay_on_alternate(screen, true);
    wl_screen_reset_parser(screen);
    screen->changed = true;
}

static void send_text(struct wl_screen *screen, const char *text)
{
    tsm_vte_input(screen->vte, text, strlen(text));
}

static struct wl_token other(const char *text, size_t len)
{
    return (struct wl_token){.kind = WL_TOKEN_OTHER, .code = wl_text_hash(text, len)};
}

static struct wl_token draw_character(struct wl_screen *screen)
{
    const struct wl_lexer *lexer = &screen->lexer;
    tsm_vte_input(screen->vte, lexer->text, lexer->len);
    memcpy(screen->last_glyph, lexer->text, sizeof screen->last_glyph);
    struct wl_position at = wl_screen_cursor(screen);
    const unsigned after = tsm_screen_get_cursor_x(screen->tsm);
    const unsigned width = lexer->len == 1 ? 1 : tsm_ucs4_get_width(lexer->code);
    if (width > 0 && after >= width && after - width < screen->columns)
        at.column = (uint16_t)(after - width);
    return (struct wl_token){.kind = WL_TOKEN_GLYPH, .code = lexer->code, .at = at};
}

static struct wl_token obey_control(struct wl_screen *screen, uint8_t byte)
{
    const char text = (char)byte;
    if (byte == 0 || strchr("\a\b\t\n\v\f\r\016\017\021\023\177", byte) == NULL)
        return (struct wl_token){.kind = WL_TOKEN_NOISE};
    tsm_vte_input(screen->vte, &text, 1);
    return other(&text, 1);
}

/* False if libtsm can have the sequence as it is. */
static bool translate_csi(struct wl_screen *screen, char final)
{
    const char *parameters = screen->lexer.text + 2;
    const bool plain = parameters[strspn(parameters, "0123456789;") + 1] == '\0';
    /* libtsm takes any private sequence for its plain namesake, and mode queries for a reset. */
    if (!plain)
        return strchr("hlcJK", final) == NULL && strcmp(parameters, "!p") != 0 &&
               !(final == 'm' && parameters[0] <= ';');

    const unsigned long given = strtoul(parameters, NULL, 10);
    const unsigned count = given == 0 ? 1 : given > 999 ? 999 : (unsigned)given;
    char text[24];
    switch (final) {
    case 's':
    case 'u':
        send_text(screen, final == 's' ? "\0337" : "\0338");
        return true;
    case 'E':
    case 'F':
        snprintf(text, sizeof text, "\033[%u%c\r", count, final == 'E' ? 'B' : 'A');
        send_text(screen, text);
        return true;
    case '`':
        snprintf(text, sizeof text, "\033[%uG", count);
        send_text(screen, text);
        return true;
    case 'b':
        for (unsigned i = 0; i < count; i++)
            send_text(screen, screen->last_glyph);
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
    if (strchr("ABCDEFGHdef`", final) != NULL)
        return (struct wl_token){.kind = WL_TOKEN_MOVE, .at = wl_screen_cursor(screen)};
    return strchr("hlm", final) != NULL ? other(lexer->text, lexer->len) : other(&final, 1);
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
        return other(lexer->text, lexer->len);
    case WL_LEXEME_SKIPPED:
        return other(lexer->text, 2);
    default:
        return (struct wl_token){.kind = WL_TOKEN_NOISE};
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
    const uint32_t empty = width == 0 ? 0 : ' ';
    screen->cells[row * screen->columns + column] = (struct wl_cell){
        .code = len > 0 ? codes[0] : empty,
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
    if (screen->changed)
        tsm_screen_draw(screen->tsm, copy_cell, screen);
    screen->changed = false;
    return screen->cells;
}
