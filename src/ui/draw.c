/* The canvas, and drawing on it: areas, characters, text and frames. */
#include "draw.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define NOTICE_WIDTH 60

bool wl_canvas_reset(struct wl_canvas *canvas, int width, int height)
{
    const size_t count = width > 0 && height > 0 ? (size_t)width * (size_t)height : 0;
    if (width != canvas->width || height != canvas->height || canvas->cells == NULL) {
        wl_canvas_release(canvas);
        canvas->cells = count > 0 ? malloc(count * sizeof *canvas->cells) : NULL;
        if (canvas->cells == NULL)
            return false;
        canvas->width = width;
        canvas->height = height;
    }
    const struct wl_canvas_cell blank = {' ', canvas->theme.styles[WL_ROLE_TEXT]};
    for (size_t i = 0; i < count; i++)
        canvas->cells[i] = blank;
    return true;
}

void wl_canvas_release(struct wl_canvas *canvas)
{
    free(canvas->cells);
    *canvas = (struct wl_canvas){canvas->ascii, canvas->theme, 0, 0, NULL};
}

/* Views are written in Unicode; this is the one place that knows their ASCII form. */
static const struct {
    const wchar_t *codes;
    char stand_in;
} stand_ins[] = {
    {L"─–·", '-'}, {L"│", '|'},   {L"╭╮╰╯┌┐└┘├┤┬┴┼", '+'},
    {L"▁▂", '_'},  {L"▃▄▅", 'o'}, {L"▆▇█■", '#'},
    {L"░", ':'},   {L"▒━", '='},  {L"▓", '%'},
    {L"µ", 'u'},   {L"×", 'x'},   {L"…", '~'},
    {L"●", '*'},   {L"○", 'o'},   {L"◆", '@'},
    {L"▲↑", '^'},  {L"▼↓", 'v'},  {L"←«", '<'},
    {L"→»▸", '>'},
};

static uint32_t stand_in(uint32_t code)
{
    if (code >= 0x2800 && code <= 0x28ff) /* braille */
        return '.';
    for (size_t i = 0; i < WL_COUNT(stand_ins) && code != 0; i++)
        if (wcschr(stand_ins[i].codes, (wchar_t)code) != NULL)
            return (uint32_t)stand_ins[i].stand_in;
    return '?';
}

/* Replaces `*code` by a character that is safe to send, and returns the cells that it takes: 1, 2,
 * or 0 for one that is to be left out. */
static int fit_glyph(uint32_t *code, bool ascii)
{
    if (*code >= ' ' && *code < 0x7f)
        return 1;
    if (ascii) {
        *code = stand_in(*code);
        return 1;
    }
    /* Direction overrides have no width, so they are left out along with combining marks. */
    const int width = *code < 0xa0 ? -1 : wcwidth((wchar_t)*code);
    if (width < 0)
        *code = '?';
    return width < 0 ? 1 : width;
}

struct wl_area wl_area_part(struct wl_area area, int x, int y, int width, int height)
{
    const int left = wl_clamp(x, 0, area.width);
    const int top = wl_clamp(y, 0, area.height);
    return (struct wl_area){area.canvas, area.left + left, area.top + top,
                            wl_clamp(x + width - left, 0, area.width - left),
                            wl_clamp(y + height - top, 0, area.height - top)};
}

struct wl_area wl_area_take_top(struct wl_area *area, int rows)
{
    const struct wl_area strip = wl_area_part(*area, 0, 0, area->width, rows);
    area->top += strip.height;
    area->height -= strip.height;
    return strip;
}

struct wl_area wl_area_take_bottom(struct wl_area *area, int rows)
{
    const struct wl_area strip = wl_area_part(*area, 0, area->height - rows, area->width, rows);
    area->height -= strip.height;
    return strip;
}

struct wl_area wl_area_take_right(struct wl_area *area, int columns)
{
    const struct wl_area strip =
        wl_area_part(*area, area->width - columns, 0, columns, area->height);
    area->width -= strip.width;
    return strip;
}

static void set_cell(struct wl_canvas *canvas, int x, int y, struct wl_canvas_cell cell)
{
    struct wl_canvas_cell *at = &canvas->cells[y * canvas->width + x];
    /* Half of a wide character cannot stay behind. */
    if (at->code == 0 && x > 0)
        at[-1].code = ' ';
    if (x + 1 < canvas->width && at[1].code == 0)
        at[1].code = ' ';
    *at = cell;
}

int wl_put_styled(struct wl_area area, int x, int y, struct wl_style style, uint32_t code)
{
    const int width = fit_glyph(&code, area.canvas->ascii);
    if (width == 0 || x < 0 || x + width > area.width || y < 0 || y >= area.height)
        return width;
    set_cell(area.canvas, area.left + x, area.top + y, (struct wl_canvas_cell){code, style});
    if (width == 2)
        set_cell(area.canvas, area.left + x + 1, area.top + y, (struct wl_canvas_cell){0, style});
    return width;
}

void wl_put(struct wl_area area, int x, int y, enum wl_role role, uint32_t code)
{
    wl_put_styled(area, x, y, wl_style_of(area, role), code);
}

void wl_fill(struct wl_area area, enum wl_role role, uint32_t code)
{
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            wl_put(area, x, y, role, code);
}

void wl_restyle(struct wl_area area, enum wl_role role)
{
    for (int y = area.top; y < area.top + area.height; y++)
        for (int x = area.left; x < area.left + area.width; x++)
            area.canvas->cells[y * area.canvas->width + x].style = wl_style_of(area, role);
}

int wl_text_width(struct wl_area area, const char *text)
{
    return wl_columns(text, strlen(text), area.canvas->ascii);
}

static void write_span(struct wl_pen *pen, struct wl_style style, const char *text, const char *end)
{
    const int start = pen->x;
    bool cut = false;
    while (text < end) {
        const uint32_t code = wl_next_character(&text);
        pen->x += wl_put_styled(pen->area, pen->x, pen->y, style, code);
        cut |= pen->x > pen->area.width && code != ' ';
    }
    if (cut && start <= pen->area.width && pen->area.width > 1)
        wl_put_styled(pen->area, pen->area.width - 1, pen->y, style, U'…');
}

void wl_write_as(struct wl_pen *pen, enum wl_role role, unsigned attributes, const char *text)
{
    struct wl_style style = wl_style_of(pen->area, role);
    style.attributes |= (uint16_t)attributes;
    write_span(pen, style, text, text + strlen(text));
}

void wl_write_flush(struct wl_pen *pen, int width, enum wl_role role, const char *text)
{
    /* A number that is too wide pushes the rest along, and never touches the one before it. */
    pen->x += wl_max(width - wl_text_width(pen->area, text), pen->x > 0 ? 1 : 0);
    wl_write_as(pen, role, 0, text);
}

void wl_write_left(struct wl_pen *pen, int width, enum wl_role role, const char *text)
{
    struct wl_pen field = {wl_area_part(pen->area, pen->x, pen->y, width, 1), 0, 0};
    wl_write_as(&field, role, 0, text);
    pen->x += width;
}

void wl_write_wrapped(struct wl_pen *pen, enum wl_role role, const char *text)
{
    const int indent = pen->x;
    do {
        const char *end =
            wl_line_end(text, wl_max(pen->area.width - indent, 8), pen->area.canvas->ascii);
        pen->x = indent;
        write_span(pen, wl_style_of(pen->area, role), text, end);
        wl_new_line(pen);
        text = end + strspn(end, " ");
    } while (*text != '\0');
}

void wl_write_paragraph(struct wl_pen *pen, enum wl_role role, const char *text)
{
    pen->x = *text != '\0';
    if (*text != '\0')
        wl_write_wrapped(pen, role, text);
}

int wl_wrapped_rows(struct wl_area area, int width, const char *text)
{
    struct wl_pen dry = {{area.canvas, 0, 0, width, 0}, 0, 0};
    wl_write_wrapped(&dry, WL_ROLE_TEXT, text);
    return dry.y;
}

void wl_new_line(struct wl_pen *pen)
{
    pen->x = 0;
    pen->y++;
}

void wl_write_notice(struct wl_area area, enum wl_role role, const char *heading, const char *text)
{
    const int widest = wl_max(wl_text_width(area, heading), wl_text_width(area, text));
    const int width = wl_min(wl_min(widest, NOTICE_WIDTH), area.width - (area.width > 20 ? 2 : 0));
    const int rows = 1 + wl_wrapped_rows(area, width, text);
    const int top = wl_max(0, (area.height - rows) / 2);
    struct wl_pen pen = {wl_area_part(area, (area.width - width) / 2, top, width, rows), 0, 0};
    wl_write_as(&pen, role, WL_BOLD, heading);
    wl_new_line(&pen);
    wl_write_wrapped(&pen, WL_ROLE_TEXT, text);
}

struct wl_panel wl_panel(struct wl_area area, const char *title)
{
    const int right = area.width - 1;
    const int bottom = area.height - 1;
    wl_fill(wl_area_part(area, 1, 0, right - 1, 1), WL_ROLE_BORDER, U'─');
    wl_fill(wl_area_part(area, 1, bottom, right - 1, 1), WL_ROLE_BORDER, U'─');
    wl_fill(wl_area_part(area, 0, 1, 1, bottom - 1), WL_ROLE_BORDER, U'│');
    wl_fill(wl_area_part(area, right, 1, 1, bottom - 1), WL_ROLE_BORDER, U'│');
    wl_put(area, 0, bottom, WL_ROLE_BORDER, U'╰');
    wl_put(area, right, bottom, WL_ROLE_BORDER, U'╯');
    wl_put(area, 0, 0, WL_ROLE_BORDER, U'╭');
    wl_put(area, right, 0, WL_ROLE_BORDER, U'╮');
    struct wl_panel panel = {area,
                             wl_area_part(area, 1, 1, right - 1, bottom - 1),
                             {wl_area_part(area, 1, 0, right - 1, 1), 0, 0},
                             {wl_area_part(area, 1, bottom, right - 1, 1), 0, 0}};
    if (title != NULL)
        wl_write(&panel.top, WL_ROLE_TITLE, " %s ", title);
    return panel;
}

void wl_panel_widen(struct wl_panel *panel, int columns)
{
    if (panel->inside.width < columns)
        panel->inside = wl_area_part(panel->frame, 0, 1, panel->frame.width, panel->inside.height);
    wl_fill(panel->inside, WL_ROLE_TEXT, ' ');
}

void wl_edge_note(const struct wl_pen *edge, enum wl_role role, const char *text)
{
    struct wl_pen pen = {edge->area, edge->area.width - wl_text_width(edge->area, text) - 2, 0};
    if (pen.x >= edge->x && *text != '\0')
        wl_write(&pen, role, " %s ", text);
}

void wl_scroll_marks(struct wl_area frame, bool above, bool below)
{
    if (above)
        wl_put(frame, frame.width - 1, 1, WL_ROLE_ACCENT, U'▲');
    if (below)
        wl_put(frame, frame.width - 1, frame.height - 2, WL_ROLE_ACCENT, U'▼');
}

void wl_scroll_end(struct wl_scroll *scroll, const struct wl_pen *pen, struct wl_area frame)
{
    scroll->limit = wl_max(0, pen->y + scroll->offset - pen->area.height);
    scroll->page = wl_max(1, pen->area.height - 1);
    scroll->offset = wl_min(scroll->offset, scroll->limit);
    wl_scroll_marks(frame, scroll->offset > 0, scroll->offset < scroll->limit);
}

const char *wl_key_name(struct wl_area area, const char *name)
{
    if (area.canvas->ascii && strcmp(name, "↑/↓") == 0)
        return "Up/Down";
    return area.canvas->ascii && strcmp(name, "←/→") == 0 ? "Left/Right" : name;
}

void wl_write_hint(struct wl_pen *pen, const char *key, const char *hint)
{
    wl_write(pen, WL_ROLE_ACCENT, " %s", wl_key_name(pen->area, key));
    wl_write(pen, WL_ROLE_TEXT, " %s ", hint);
}
