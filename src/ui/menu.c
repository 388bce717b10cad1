/* The lists to choose from: knobs, their values, workloads and targets. */
#include <string.h>

#include "dialog.h"
#include "wirelag/text.h"

#define ITEM_SIZE 512

static const char *const workload_notes[WL_WORKLOAD_COUNT] = {
    [WL_WORKLOAD_TYPING] = "one key at a time",
    [WL_WORKLOAD_ERASE] = "one erase at a time",
    [WL_WORKLOAD_IDLE] = "no keys: what the board sends anyway",
    [WL_WORKLOAD_REPEAT] = "a held key",
    [WL_WORKLOAD_BURST] = "several keys back to back",
    [WL_WORKLOAD_PASTE] = "a row at line rate",
    [WL_WORKLOAD_IGNORED] = "keys that draw nothing, then one that must",
    [WL_WORKLOAD_MODES] = "leave and enter insert mode, then a key",
};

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
        return WL_WORKLOAD_COUNT;
    case WL_DIALOG_TARGET:
        return scene->ui->target_count;
    default:
        return 0;
    }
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
        wl_text_append(out, ITEM_SIZE, "%-9s %s", wl_workload_name((enum wl_workload)index),
                       workload_notes[index]);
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

size_t wl_menu_start(const struct wl_scene *scene)
{
    size_t at = 0;
    if (scene->ui->dialog == WL_DIALOG_KNOB)
        at = scene->ui->knob;
    else if (scene->ui->dialog == WL_DIALOG_VALUE)
        at = wl_knob_value_index(chosen_knob(scene));
    else if (scene->ui->dialog == WL_DIALOG_WORKLOAD)
        at = wl_model_current_workload(scene->model);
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
    if (menu != WL_DIALOG_KNOB)
        return (struct wl_ui_action){menu == WL_DIALOG_TARGET ? WL_DO_CHOOSE : WL_DO_WORKLOAD,
                                     .index = index};
    ui->knob = index;
    wl_ui_say(ui, WL_ROLE_TEXT, "+ and - now step %s; v lists its values.",
              chosen_knob(scene)->name);
    return (struct wl_ui_action){.verb = WL_DO_NOTHING};
}

struct wl_ui_action wl_menu_key(const struct wl_scene *scene, int key)
{
    struct wl_ui *ui = scene->ui;
    const size_t count = item_count(scene);
    if (key == 'q' || count == 0)
        return wl_dialog_key(scene, WL_KEY_ESCAPE);
    if (key == WL_KEY_ENTER)
        return choose(scene, ui->menu_at);
    if (key >= '1' && key <= '9' && (size_t)(key - '1') < count)
        return choose(scene, (size_t)(key - '1'));
    if (key == WL_KEY_DOWN || key == '\t' || key == 'j' || key == 'w' || key == '+')
        ui->menu_at = (ui->menu_at + 1) % count;
    else if (key == WL_KEY_UP || key == WL_KEY_BACK_TAB || key == 'k' || key == '-')
        ui->menu_at = (ui->menu_at + count - 1) % count;
    return (struct wl_ui_action){.verb = WL_DO_NOTHING};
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
