/* Menus, and the dialogs on the bottom line. */
#include "dialog.h"

#include <string.h>

#include "format.h"
#include "wirelag/text.h"

#define ITEM_SIZE 512

#define NOTE_OF(id, name, ops, note) note,
static const char *const workload_notes[WL_WORKLOAD_COUNT] = {WL_WORKLOADS(NOTE_OF)};

size_t wl_knob_value_index(const struct wl_ui_knob *knob)
{
    for (size_t i = 0; knob->value != NULL && i < knob->value_count; i++) {
        if (strcmp(knob->values[i], knob->value) == 0)
            return i;
    }
    return knob->value_count;
}

static const struct wl_ui_knob *chosen_knob(const struct wl_scene *scene)
{
    return &scene->state->knobs[scene->ui->knob];
}

static size_t item_count(const struct wl_scene *scene)
{
    switch (scene->ui->dialog) {
    case WL_DIALOG_KNOB:
        return scene->state->knob_count;
    case WL_DIALOG_VALUE:
        return chosen_knob(scene)->value_count;
    case WL_DIALOG_WORKLOAD:
        return WL_WORKLOAD_KEYS + scene->state->action_count;
    case WL_DIALOG_TARGET:
        return scene->ui->target_count;
    default:
        return 0;
    }
}

/* The profile's actions follow the workloads that wirelag types by itself. */
static enum wl_workload workload_at(const struct wl_scene *scene, size_t index)
{
    return index < WL_WORKLOAD_KEYS ? (enum wl_workload)index
                                    : scene->state->actions[index - WL_WORKLOAD_KEYS];
}

static void knob_item(const struct wl_ui_knob *knob, char out[ITEM_SIZE])
{
    wl_text_append(out, ITEM_SIZE, "%-10s", knob->name);
    for (size_t i = 0; i < knob->value_count; i++) {
        const bool set = i == wl_knob_value_index(knob);
        wl_text_append(out, ITEM_SIZE, " %s%s%s", set ? "[" : "", knob->values[i], set ? "]" : "");
    }
}

static const char *item_text(const struct wl_scene *scene, size_t index, char out[ITEM_SIZE])
{
    *out = '\0';
    if (scene->ui->dialog == WL_DIALOG_KNOB)
        knob_item(&scene->state->knobs[index], out);
    else if (scene->ui->dialog == WL_DIALOG_VALUE)
        wl_text_append(out, ITEM_SIZE, "%s=%s", chosen_knob(scene)->name,
                       chosen_knob(scene)->values[index]);
    else if (scene->ui->dialog == WL_DIALOG_WORKLOAD)
        wl_text_append(out, ITEM_SIZE, "%-12s %s", wl_workload_name(workload_at(scene, index)),
                       index < WL_WORKLOAD_KEYS ? workload_notes[index]
                                                : "an action of the profile");
    else
        wl_text_copy(out, ITEM_SIZE, scene->ui->targets[index]);
    return out;
}

void wl_ui_choose(struct wl_ui *ui, const char *const *items, size_t count)
{
    ui->dialog = WL_DIALOG_TARGET;
    ui->targets = items;
    ui->target_count = count;
    ui->menu_at = 0;
}

static size_t menu_start(const struct wl_scene *scene)
{
    size_t at = 0;
    if (scene->ui->dialog == WL_DIALOG_KNOB)
        at = scene->ui->knob;
    else if (scene->ui->dialog == WL_DIALOG_VALUE)
        at = wl_knob_value_index(chosen_knob(scene));
    else if (scene->ui->dialog == WL_DIALOG_WORKLOAD)
        while (at < item_count(scene) &&
               workload_at(scene, at) != wl_model_current_workload(scene->model))
            at++;
    return at < item_count(scene) ? at : 0;
}

static struct wl_ui_action choose(const struct wl_scene *scene, size_t index)
{
    struct wl_ui *ui = scene->ui;
    const enum wl_dialog menu = ui->dialog;
    ui->dialog = WL_DIALOG_NONE;
    if (menu == WL_DIALOG_VALUE)
        return (struct wl_ui_action){WL_DO_TURN, .index = ui->knob,
                                     .text = chosen_knob(scene)->values[index]};
    if (menu == WL_DIALOG_WORKLOAD)
        return (struct wl_ui_action){WL_DO_WORKLOAD, .index = workload_at(scene, index)};
    if (menu == WL_DIALOG_TARGET)
        return (struct wl_ui_action){WL_DO_CHOOSE, .index = index};
    ui->knob = index;
    wl_ui_say(ui, WL_ROLE_TEXT, "+ and - now step %s; v lists its values.",
              chosen_knob(scene)->name);
    return NOTHING;
}

static struct wl_ui_action cancel(struct wl_ui *ui)
{
    if (ui->dialog == WL_DIALOG_TARGET)
        return (struct wl_ui_action){.verb = WL_DO_QUIT};
    ui->dialog = WL_DIALOG_NONE;
    return NOTHING;
}

static struct wl_ui_action menu_key(const struct wl_scene *scene, int key)
{
    struct wl_ui *ui = scene->ui;
    const size_t count = item_count(scene);
    if (key == 'q' || count == 0)
        return cancel(ui);
    if (key == WL_KEY_ENTER)
        return choose(scene, ui->menu_at);
    if (key >= '1' && key <= '9' && (size_t)(key - '1') < count)
        return choose(scene, (size_t)(key - '1'));
    if (key == WL_KEY_DOWN || key == '\t' || key == 'j' || key == 'w' || key == '+')
        ui->menu_at = (ui->menu_at + 1) % count;
    else if (key == WL_KEY_UP || key == WL_KEY_BACK_TAB || key == 'k' || key == '-')
        ui->menu_at = (ui->menu_at + count - 1) % count;
    return NOTHING;
}

static const char *menu_title(enum wl_dialog menu)
{
    if (menu == WL_DIALOG_TARGET)
        return "wirelag types into the device that you choose";
    if (menu == WL_DIALOG_WORKLOAD)
        return "workload";
    return menu == WL_DIALOG_KNOB ? "the knob that + and - step" : "set the knob to";
}

void wl_draw_menu(const struct wl_scene *scene, struct wl_area area)
{
    const int count = (int)item_count(scene);
    if (count == 0)
        return;
    char text[ITEM_SIZE];
    const char *title = menu_title(scene->ui->dialog);
    int width = wl_text_width(area, title);
    for (int i = 0; i < count; i++)
        width = wl_max(width, wl_text_width(area, item_text(scene, (size_t)i, text)));
    width = wl_min(width + 8, area.width);
    const int height = wl_min(count + 2, area.height);
    const struct wl_area box =
        wl_area_part(area, (area.width - width) / 2, (area.height - height) / 2, width, height);
    wl_fill(box, WL_ROLE_TEXT, ' ');
    const struct wl_area inside = height >= 3 ? wl_panel(box, title) : box;
    const int at = (int)scene->ui->menu_at;
    const int first = wl_max(0, at - inside.height + 1);
    for (int i = first; i < count; i++) {
        struct wl_pen pen = {inside, 0, i - first};
        wl_write(&pen, WL_ROLE_ACCENT, "%s%c ", i == at ? "▸ " : "  ", i < 9 ? '1' + i : ' ');
        wl_write(&pen, WL_ROLE_TEXT, "%s", item_text(scene, (size_t)i, text));
    }
    wl_restyle(wl_area_part(inside, 0, at - first, inside.width, 1), WL_ROLE_SELECTED);
    wl_scroll_marks(box, first > 0, first + inside.height < count);
}

struct wl_ui_action wl_dialog_open(const struct wl_scene *scene, enum wl_dialog dialog)
{
    struct wl_ui *ui = scene->ui;
    const char *offer = dialog == WL_DIALOG_FILE ? scene->state->suggested_file : NULL;
    ui->dialog = dialog;
    wl_text_copy(ui->typed, sizeof ui->typed, offer != NULL ? offer : "");
    ui->typed_is_offer = offer != NULL;
    ui->menu_at = menu_start(scene);
    ui->help_scroll.offset = 0;
    return NOTHING;
}

void wl_ui_ask_overwrite(struct wl_ui *ui)
{
    ui->dialog = WL_DIALOG_OVERWRITE;
}

void wl_ui_ask_file_again(struct wl_ui *ui, const char *cause)
{
    ui->dialog = WL_DIALOG_FILE;
    ui->typed_is_offer = true;
    wl_ui_say(ui, WL_ROLE_BAD, "%s", cause);
}

static struct wl_ui_action save_action(struct wl_ui *ui, bool overwrite)
{
    return (struct wl_ui_action){WL_DO_SAVE, .text = ui->typed, .overwrite = overwrite,
                                 .then_quit = ui->quit_after_save};
}

static void take_payload(struct wl_ui *ui)
{
    char *slash = strchr(ui->typed, '/');
    if (slash != NULL)
        *slash = '\0';
    uint64_t tx = 0;
    uint64_t rx = 0;
    if (wl_parse_u64(ui->typed, &tx) && wl_parse_u64(slash != NULL ? slash + 1 : ui->typed, &rx) &&
        tx <= WL_SPARK_PAYLOAD_MAX && rx <= WL_SPARK_PAYLOAD_MAX) {
        ui->setup.budget.tx_bytes = (unsigned)tx;
        ui->setup.budget.rx_bytes = (unsigned)rx;
        return;
    }
    wl_ui_say(ui, WL_ROLE_BAD, "A payload is 0 to %d bytes, such as 100, or 100/20 for TX/RX.",
              WL_SPARK_PAYLOAD_MAX);
}

static struct wl_ui_action accept_line(struct wl_ui *ui)
{
    const enum wl_dialog dialog = ui->dialog;
    ui->dialog = WL_DIALOG_NONE;
    size_t len = strlen(ui->typed);
    while (len > 0 && ui->typed[len - 1] == ' ')
        ui->typed[--len] = '\0';
    if (len == 0)
        return NOTHING;
    if (dialog == WL_DIALOG_FILE)
        return save_action(ui, false);
    if (dialog == WL_DIALOG_LABEL) {
        wl_text_printable(ui->typed, WL_LABEL_SIZE, ui->typed, len);
        return (struct wl_ui_action){WL_DO_MARK, .text = ui->typed};
    }
    take_payload(ui);
    return NOTHING;
}

static struct wl_ui_action edit_line(struct wl_ui *ui, int key)
{
    if (key == WL_KEY_ENTER)
        return accept_line(ui);
    const bool is_text = key >= ' ' && key <= UINT8_MAX && key != WL_KEY_BACKSPACE;
    size_t len = is_text && ui->typed_is_offer ? 0 : strlen(ui->typed);
    const size_t room = ui->dialog == WL_DIALOG_LABEL ? WL_LABEL_SIZE - 1 : sizeof ui->typed - 1;
    ui->typed_is_offer = false;
    if (key == WL_CONTROL('u')) {
        len = 0;
    } else if (key == WL_KEY_BACKSPACE) {
        while (len > 0 && ((uint8_t)ui->typed[--len] & 0xc0) == 0x80)
            continue;
    } else if (is_text && len >= room) {
        wl_ui_say(ui, WL_ROLE_WARNING, "The limit is %zu bytes.", room);
    } else if (is_text && (len > 0 || key != ' ')) {
        ui->typed[len++] = (char)key;
    }
    ui->typed[len] = '\0';
    return NOTHING;
}

static struct wl_ui_action answer_overwrite(struct wl_ui *ui, int key)
{
    if (key == 'y' || key == 'Y') {
        ui->dialog = WL_DIALOG_NONE;
        return save_action(ui, true);
    }
    if (key == 'n' || key == 'N') {
        ui->dialog = WL_DIALOG_FILE;
        ui->typed_is_offer = true;
    }
    return NOTHING;
}

/* The question is whether to quit, so that yes, or the quit key again, does. */
static struct wl_ui_action answer_quit(const struct wl_scene *scene, int key)
{
    if (key == 'y' || key == 'Y' || key == 'q' || key == WL_CONTROL('c'))
        return (struct wl_ui_action){.verb = WL_DO_QUIT};
    if (key == 'n' || key == 'N')
        scene->ui->dialog = WL_DIALOG_NONE;
    if (key != 's' && key != 'S')
        return NOTHING;
    scene->ui->quit_after_save = true;
    return wl_dialog_open(scene, WL_DIALOG_FILE);
}

static struct wl_ui_action read_help(struct wl_ui *ui, int key)
{
    struct wl_scroll *scroll = &ui->help_scroll;
    const int rows = key == WL_KEY_UP || key == WL_KEY_DOWN ? 1 : scroll->page;
    if (key == WL_KEY_DOWN || key == WL_KEY_PAGE_DOWN)
        scroll->offset = wl_min(scroll->offset + rows, scroll->limit);
    else if (key == WL_KEY_UP || key == WL_KEY_PAGE_UP)
        scroll->offset = wl_max(scroll->offset - rows, 0);
    else
        ui->dialog = WL_DIALOG_NONE;
    return NOTHING;
}

struct wl_ui_action wl_dialog_key(const struct wl_scene *scene, int key)
{
    struct wl_ui *ui = scene->ui;
    if (key == WL_KEY_ESCAPE || (key == WL_CONTROL('c') && ui->dialog != WL_DIALOG_QUIT))
        return cancel(ui);
    switch (ui->dialog) {
    case WL_DIALOG_HELP:
        return read_help(ui, key);
    case WL_DIALOG_LABEL:
    case WL_DIALOG_FILE:
    case WL_DIALOG_PAYLOAD:
        return edit_line(ui, key);
    case WL_DIALOG_OVERWRITE:
        return answer_overwrite(ui, key);
    case WL_DIALOG_QUIT:
        return answer_quit(scene, key);
    default:
        return menu_key(scene, key);
    }
}

static void write_field(struct wl_pen *pen, const struct wl_ui *ui, const char *prompt,
                        const char *verb)
{
    wl_write(pen, WL_ROLE_TITLE, " %s ", prompt);
    /* A long text scrolls, so that its end stays in sight. */
    const int room = pen->area.width - pen->x - 1;
    const int width = wl_text_width(pen->area, ui->typed);
    struct wl_pen field = {wl_area_part(pen->area, pen->x, 0, room, 1), wl_min(0, room - width), 0};
    wl_write(&field, ui->typed_is_offer ? WL_ROLE_SELECTED : WL_ROLE_TEXT, "%s", ui->typed);
    pen->x += field.x;
    wl_write(pen, WL_ROLE_ACCENT, "_");
    if (pen->area.width - pen->x < 26)
        return;
    pen->x = pen->area.width - 26;
    wl_write_hint(pen, "Enter", verb);
    wl_write_hint(pen, "Esc", "cancel");
}

void wl_draw_dialog_line(const struct wl_scene *scene, struct wl_area line)
{
    const struct wl_ui *ui = scene->ui;
    struct wl_pen pen = {line, 0, 0};
    switch (ui->dialog) {
    case WL_DIALOG_LABEL:
        write_field(&pen, ui, "Label of the new segment:", "mark");
        break;
    case WL_DIALOG_FILE:
        write_field(&pen, ui, "Save as:", "save");
        break;
    case WL_DIALOG_PAYLOAD:
        write_field(&pen, ui, "Payload in bytes, or TX/RX:", "set");
        break;
    case WL_DIALOG_OVERWRITE:
        wl_write(&pen, WL_ROLE_WARNING, " That file exists. Overwrite it? ");
        wl_write_hint(&pen, "y", "overwrite");
        wl_write_hint(&pen, "n", "another name");
        wl_write_hint(&pen, "Esc", "cancel");
        break;
    case WL_DIALOG_QUIT:
        if (scene->state->unsaved_samples > 0) {
            wl_write(&pen, WL_ROLE_WARNING, " Quit with %s? ",
                     wl_count_words(scene->state->unsaved_samples, "unsaved sample").text);
            wl_write_hint(&pen, "s", "save first");
        } else {
            wl_write(&pen, WL_ROLE_WARNING, " Quit now? ");
        }
        wl_write_hint(&pen, "y", "quit anyway");
        wl_write_hint(&pen, "n", "stay");
        break;
    case WL_DIALOG_HELP:
        if (ui->help_scroll.limit > 0)
            wl_write_hint(&pen, "↑/↓", "scroll");
        wl_write_hint(&pen, "Esc", "close");
        break;
    default:
        wl_write_hint(&pen, "↑/↓", "select");
        wl_write_hint(&pen, "Enter", "choose");
        wl_write_hint(&pen, "Esc", ui->dialog == WL_DIALOG_TARGET ? "quit" : "cancel");
        break;
    }
}
