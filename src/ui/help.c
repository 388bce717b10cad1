/* The two things made from the key table: the help and the bottom line. */
#include "view.h"

#define NAME_WIDTH 10
#define COLUMN_WIDTH 38
#define RANKS 13

/* Writes the hints below a rank, and those of that rank while they fit in `spare` cells. Returns
 * the cells that the first take. */
static int write_hints(const struct wl_scene *scene, struct wl_area line, int below, int spare)
{
    struct wl_pen pen = {line, 0, 0};
    for (const struct wl_binding *binding = wl_bindings; binding->name != NULL; binding++) {
        int rank = 0;
        const char *hint = wl_binding_hint(binding, scene, &rank);
        if (hint != NULL && rank == below)
            spare -= wl_text_width(line, wl_key_name(line, binding->name)) +
                     wl_text_width(line, hint) + 3;
        if (hint != NULL && (rank < below || (rank == below && spare >= 0)))
            wl_write_hint(&pen, binding->name, hint);
    }
    return pen.x;
}

void wl_draw_key_hints(const struct wl_scene *scene, struct wl_area line)
{
    struct wl_pen pen = {line, 0, 0};
    if (scene->ui->passing_through && scene->workload == WL_WORKLOAD_KEYS) {
        wl_write_hint(&pen, "Ctrl-]", "back");
        wl_write_sample(scene, &pen, wl_model_sample_count(scene->model) - 1);
    } else if (scene->ui->passing_through) {
        wl_write_hint(&pen, "Ctrl-]", "back to the console");
        wl_write(&pen, WL_ROLE_FAINT, " Other keys go to the board, timed %s.",
                 scene->state->keeps_keys ? "and saved" : "but not saved");
    } else {
        int below = RANKS + 1;
        int spare = -1;
        while (spare < 0 && --below >= 0)
            spare = line.width + 1 - write_hints(scene, wl_area_part(line, 0, 0, 0, 0), below, 0);
        write_hints(scene, line, below, spare);
    }
}

/* Lists the keys in columns of about `rows`, breaking only at a heading. Returns the tallest. */
static int write_keys(const struct wl_scene *scene, struct wl_pen *pen, int columns, int rows)
{
    const int width = pen->area.width / columns;
    const int top = pen->y;
    int column = 0;
    int tallest = 0;
    for (const struct wl_binding *binding = wl_bindings; binding->name != NULL; binding++) {
        const bool heading = binding->help == NULL;
        if (!wl_binding_in_mode(binding, scene) || (!heading && *binding->help == '\0'))
            continue;
        if (heading && pen->y - top >= rows && column + 1 < columns) {
            column++;
            pen->y = top;
        }
        /* A short name leaves its spare room to the text, but the texts line up where they can. */
        const char *name = wl_key_name(pen->area, binding->name);
        const int name_width =
            wl_max(wl_text_width(pen->area, name) + 1, width > COLUMN_WIDTH + 4 ? NAME_WIDTH : 6);
        pen->x = column * width + !heading;
        wl_write_left(pen, name_width, heading ? WL_ROLE_TITLE : WL_ROLE_ACCENT, name);
        wl_write_left(pen, width - name_width - 1, WL_ROLE_TEXT, heading ? "" : binding->help);
        tallest = wl_max(tallest, ++pen->y - top);
    }
    *pen = (struct wl_pen){pen->area, 0, top + tallest};
    return tallest;
}

static void write_term(struct wl_pen *pen, enum wl_role role, const char *term, const char *meaning)
{
    pen->x = 1;
    wl_write_left(pen, NAME_WIDTH + 2, role, term);
    wl_write_wrapped(pen, WL_ROLE_TEXT, meaning);
}

void wl_draw_help(const struct wl_scene *scene, struct wl_area area)
{
    struct wl_area inside = wl_panel(area, "keys").inside;
    inside = wl_area_part(inside, 1, 0, wl_min(inside.width - 2, 144), inside.height);
    const int columns = wl_clamp(inside.width / COLUMN_WIDTH, 1, 3);
    struct wl_pen dry = {wl_area_part(inside, 0, 0, 0, 0), 0, 0};
    const int even_rows = write_keys(scene, &dry, 1, 0) / columns;
    int rows = even_rows - 4;
    for (int more = rows + 2; more <= even_rows; more += 2)
        if (write_keys(scene, &dry, columns, more) < write_keys(scene, &dry, columns, rows))
            rows = more;
    struct wl_pen pen = {inside, 0, -scene->ui->help_scroll.offset};
    write_keys(scene, &pen, columns, rows);
    static const char *const figures[WL_FIGURE_COUNT] = {
        "from sending a key to the first byte of its response",
        "to the byte that puts the key on the board's screen",
        "to the last byte, when the line is free again"};
    wl_new_line(&pen);
    wl_write_wrapped(&pen, WL_ROLE_TITLE, "What it shows");
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
        write_term(&pen, wl_figure_role(figure), wl_figure_headings[figure], figures[figure]);
    write_term(&pen, WL_ROLE_BASELINE, "╭──╮", "the baseline's histogram; heights are % of keys");
    write_term(&pen, WL_ROLE_BAD, "× lost", "never answered; counted, but in no latency figure");
    write_term(&pen, WL_ROLE_WARNING, "? not timed", "likewise left out; the details say why");
    write_term(&pen, WL_ROLE_TEXT, "p50, p95", "half of the keys, or 19 in 20, take no longer");
    write_term(&pen, WL_ROLE_TEXT, "segment", "the keys under one build or one setting");
    wl_scroll_end(&scene->ui->help_scroll, &pen, area);
}
