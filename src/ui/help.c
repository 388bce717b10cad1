/* The two things made from the key table: the help and the bottom line. */
#include <limits.h>

#include "format.h"
#include "keymap.h"

#define BINDINGS_MAX 64
#define NAME_WIDTH 10
#define COLUMN_WIDTH 38

struct hint {
    const char *key;
    const char *text; /* NULL once it has been dropped */
    int rank;
};

static int hint_width(struct wl_area line, const struct hint *hint)
{
    return wl_text_width(line, hint->key) + wl_text_width(line, hint->text) + 3;
}

void wl_draw_key_hints(const struct wl_scene *scene, struct wl_area line)
{
    struct wl_pen pen = {line, 0, 0};
    if (scene->ui->passing_through) {
        wl_write_hint(&pen, "Ctrl-]", "back to the console");
        if (scene->workload == WL_WORKLOAD_KEYS)
            wl_write_chosen_sample(scene, &pen);
        else
            wl_write(&pen, WL_ROLE_FAINT, " Other keys go to the board, timed and recorded.");
        return;
    }
    struct hint hints[BINDINGS_MAX];
    size_t count = 0;
    int width = 0;
    const struct wl_binding *binding = NULL;
    for (size_t i = 0; (binding = wl_binding_at(i)) != NULL && count < BINDINGS_MAX; i++) {
        struct hint hint = {wl_key_name(line, binding->name), binding->hint, binding->rank};
        if (binding->hint_now != NULL)
            hint.text = binding->hint_now(scene, hint.text, &hint.rank);
        if (hint.text != NULL && wl_binding_applies(binding, scene)) {
            hints[count++] = hint;
            width += hint_width(line, &hint);
        }
    }
    while (width > line.width + 1) {
        struct hint *least = NULL;
        for (size_t i = 0; i < count; i++) {
            if (hints[i].text != NULL && (least == NULL || hints[i].rank >= least->rank))
                least = &hints[i];
        }
        if (least == NULL)
            break;
        width -= hint_width(line, least);
        least->text = NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (hints[i].text != NULL)
            wl_write_hint(&pen, hints[i].key, hints[i].text);
    }
}

/* Lists the keys in columns of about `rows`, breaking only at a heading. Returns the tallest. */
static int write_keys(const struct wl_scene *scene, struct wl_pen *pen, int columns, int rows)
{
    const int width = pen->area.width / columns;
    const int top = pen->y;
    int column = 0;
    int tallest = 0;
    const struct wl_binding *binding = NULL;
    for (size_t i = 0; (binding = wl_binding_at(i)) != NULL; i++) {
        if (!wl_binding_in_mode(binding, scene))
            continue;
        if (binding->heading != NULL && pen->y - top >= rows && column + 1 < columns) {
            column++;
            pen->y = top;
        }
        if (binding->heading != NULL) {
            pen->x = column * width;
            wl_write(pen, WL_ROLE_TITLE, "%s", binding->heading);
            pen->y++;
        }
        /* A short name leaves its spare room to the text, but the texts line up where they can. */
        const char *name = wl_key_name(pen->area, binding->name);
        const int name_width =
            wl_max(wl_text_width(pen->area, name) + 1, width > COLUMN_WIDTH + 4 ? NAME_WIDTH : 6);
        pen->x = column * width + 1;
        wl_write_left(pen, name_width, WL_ROLE_ACCENT, name);
        wl_write_left(pen, width - name_width - 1, WL_ROLE_TEXT, binding->help);
        tallest = wl_max(tallest, ++pen->y - top);
    }
    *pen = (struct wl_pen){pen->area, 0, top + tallest};
    return tallest;
}

static void write_term(struct wl_pen *pen, enum wl_role role, const char *term, const char *meaning)
{
    pen->x = 1;
    wl_write_left(pen, NAME_WIDTH + 1, role, term);
    wl_write_wrapped(pen, WL_ROLE_TEXT, meaning);
}

static void write_legend(struct wl_pen *pen)
{
    static const char *const figures[WL_FIGURE_COUNT] = {
        "from sending a key to the first byte of its response",
        "to the byte that puts the key on the board's screen",
        "to the last byte, when the line is free again"};
    wl_new_line(pen);
    wl_write_wrapped(pen, WL_ROLE_TITLE, "What it shows");
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
        write_term(pen, wl_figure_role(figure), wl_figure_heading(figure), figures[figure]);
    write_term(pen, WL_ROLE_BASELINE, "╭──╮", "the baseline's histogram; heights are % of keys");
    write_term(pen, WL_ROLE_BAD, "× lost", "never answered; counted, but in no latency figure");
    write_term(pen, WL_ROLE_WARNING, "? others",
               "wrong, overlapped with other output, or unknown; likewise left out");
    write_term(pen, WL_ROLE_TEXT, "wire", "response bytes over what the line could carry");
}

void wl_draw_help(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_area inside = wl_panel(area, "keys");
    inside = wl_area_part(inside, 1, 0, wl_min(inside.width - 2, 144), inside.height);
    const int columns = wl_clamp(inside.width / COLUMN_WIDTH, 1, 3);
    struct wl_pen dry = {wl_area_part(inside, 0, 0, 0, 0), 0, 0};
    int best_rows = 0;
    int best_height = INT_MAX;
    const int total = write_keys(scene, &dry, 1, 0);
    for (int rows = total / columns - 4; rows <= total / columns; rows += 2) {
        const int height = write_keys(scene, &dry, columns, rows);
        if (height < best_height) {
            best_height = height;
            best_rows = rows;
        }
    }
    struct wl_pen pen = wl_scroll_begin(&scene->ui->help_scroll, inside);
    write_keys(scene, &pen, columns, best_rows);
    write_legend(&pen);
    wl_scroll_end(&scene->ui->help_scroll, &pen, area);
}
