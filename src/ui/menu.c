/* The dialogs that are a list to choose from. */
#include "view.h"

#define NOTE_OF(id, name, ops, note) [WL_WORKLOAD_##id] = (note),
static const char *const workload_notes[WL_WORKLOAD_COUNT] = {WL_WORKLOADS(NOTE_OF)};

static const enum wl_workload leading_workloads[] = {WL_WORKLOAD_TYPING, WL_WORKLOAD_MIXED,
                                                     WL_WORKLOAD_EDIT};

struct item {
    struct wl_phrase text; /* empty past the last */
    bool current;
    struct wl_ui_action action;
};

static struct wl_phrase knob_words(const struct wl_ui_knob *knob)
{
    struct wl_phrase words = wl_phrase("%-10s", knob->name);
    for (size_t i = 0; i < knob->value_count; i++)
        wl_text_append(words.text, sizeof words.text,
                       i == wl_knob_value_index(knob) ? " [%s]" : " %s", knob->values[i]);
    return words;
}

static bool leads(enum wl_workload workload)
{
    for (size_t i = 0; i < WL_COUNT(leading_workloads); i++)
        if (leading_workloads[i] == workload)
            return true;
    return false;
}

static const char *note_on(enum wl_workload workload)
{
    if (workload == WL_WORKLOAD_TYPING)
        return "letters, one at a time: safe anywhere";
    if (workload == WL_WORKLOAD_EDIT)
        return "each kind of key by itself, to find the worst";
    return workload_notes[workload] != NULL ? workload_notes[workload] : "an action of the profile";
}

/* The three that most people need, the profile's actions, and the rest. */
static struct item workload_at(const struct wl_ui_state *state, size_t at)
{
    enum wl_workload listed[WL_WORKLOAD_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < WL_COUNT(leading_workloads); i++)
        listed[count++] = leading_workloads[i];
    for (size_t i = 0; i < state->action_count; i++)
        listed[count++] = state->actions[i];
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++)
        if (workload_notes[workload] != NULL && workload != WL_WORKLOAD_KEYS && !leads(workload))
            listed[count++] = workload;
    if (at >= count)
        return (struct item){0};
    return (struct item){wl_phrase("%-14s %s", wl_workload_name(listed[at]), note_on(listed[at])),
                         listed[at] == state->workload,
                         {WL_DO_WORKLOAD, .index = listed[at]}};
}

static struct item item_at(const struct wl_scene *scene, int index)
{
    const struct wl_ui *ui = scene->ui;
    const struct wl_ui_state *state = scene->state;
    const struct wl_ui_knob *knob = wl_chosen_knob(scene);
    const size_t at = (size_t)index;
    if (ui->dialog == WL_DIALOG_KNOB && at < state->knob_count)
        return (struct item){knob_words(&state->knobs[at]), at == ui->knob, {.index = at}};
    if (ui->dialog == WL_DIALOG_VALUE && at < knob->value_count)
        return (struct item){wl_phrase("%s=%s", knob->name, knob->values[at]),
                             at == wl_knob_value_index(knob),
                             {WL_DO_TURN, index, .index = ui->knob}};
    if (ui->dialog == WL_DIALOG_TARGET && at < ui->item_count)
        return (struct item){ui->items[at], false, {WL_DO_CHOOSE, .index = at}};
    if (ui->dialog == WL_DIALOG_SESSION && at < ui->item_count)
        return (struct item){ui->items[at], false, {WL_DO_OPEN_BASELINE, .index = at}};
    return ui->dialog == WL_DIALOG_WORKLOAD ? workload_at(state, at) : (struct item){0};
}

static int item_count(const struct wl_scene *scene)
{
    int count = 0;
    while (item_at(scene, count).text.text[0] != '\0')
        count++;
    return count;
}

void wl_menu_start(const struct wl_scene *scene)
{
    struct wl_ui *ui = scene->ui;
    ui->menu_at = wl_max(item_count(scene) - 1, 0);
    while (ui->menu_at > 0 && !item_at(scene, ui->menu_at).current)
        ui->menu_at--;
}

static void offer(struct wl_ui *ui, enum wl_dialog dialog, const struct wl_phrase *items,
                  size_t count)
{
    ui->dialog = dialog;
    ui->items = items;
    ui->item_count = count;
    ui->menu_at = 0;
}

void wl_ui_choose(struct wl_ui *ui, const struct wl_phrase *items, size_t count)
{
    offer(ui, WL_DIALOG_TARGET, items, count);
}

void wl_ui_choose_session(struct wl_ui *ui, const struct wl_phrase *items, size_t count)
{
    offer(ui, WL_DIALOG_SESSION, items, count);
}

void wl_ui_use_knob(struct wl_ui *ui, size_t index)
{
    ui->knob = index;
}

void wl_ui_choose_value(struct wl_ui *ui, size_t index)
{
    ui->knob = index;
    offer(ui, WL_DIALOG_VALUE, NULL, 0);
}

static void choose(const struct wl_scene *scene, int index)
{
    struct wl_ui *ui = scene->ui;
    ui->action = item_at(scene, index).action;
    if (ui->dialog == WL_DIALOG_KNOB) {
        ui->knob = ui->action.index;
        wl_ui_say(ui, WL_ROLE_TEXT, "+ and - now step %s; v lists its values.",
                  wl_chosen_knob(scene)->name);
    }
    ui->dialog = WL_DIALOG_NONE;
}

void wl_menu_key(const struct wl_scene *scene, int key)
{
    struct wl_ui *ui = scene->ui;
    const int count = wl_max(item_count(scene), 1);
    if (key == WL_KEY_ENTER)
        choose(scene, ui->menu_at);
    else if (key >= '1' && key <= '9' && key - '1' < count)
        choose(scene, key - '1');
    else if (key == WL_KEY_DOWN || key == '\t' || key == 'j' || key == 'w' || key == '+')
        ui->menu_at = (ui->menu_at + 1) % count;
    else if (key == WL_KEY_UP || key == WL_KEY_BACK_TAB || key == 'k' || key == '-')
        ui->menu_at = (ui->menu_at + count - 1) % count;
}

void wl_draw_menu(const struct wl_scene *scene, const char *title, struct wl_area area)
{
    const int count = item_count(scene);
    if (count == 0)
        return;
    int width = wl_text_width(area, title);
    for (int i = 0; i < count; i++)
        width = wl_max(width, wl_text_width(area, item_at(scene, i).text.text));
    width = wl_min(width + 8, area.width);
    const int height = wl_min(count + 2, area.height);
    const struct wl_area box =
        wl_area_part(area, (area.width - width) / 2, (area.height - height) / 2, width, height);
    wl_fill(box, WL_ROLE_TEXT, ' ');
    const struct wl_area inside = height >= 3 ? wl_panel(box, title).inside : box;
    const int at = scene->ui->menu_at;
    const int first = wl_max(0, at - inside.height + 1);
    for (int i = first; i < count; i++) {
        struct wl_pen pen = {inside, 0, i - first};
        wl_write(&pen, WL_ROLE_ACCENT, "%s%c ", i == at ? "▸ " : "  ", i < 9 ? '1' + i : ' ');
        const bool lesser =
            scene->ui->dialog == WL_DIALOG_WORKLOAD && i >= (int)WL_COUNT(leading_workloads);
        wl_write(&pen, lesser ? WL_ROLE_FAINT : WL_ROLE_TEXT, "%s", item_at(scene, i).text.text);
    }
    wl_restyle(wl_area_part(inside, 0, at - first, inside.width, 1), WL_ROLE_SELECTED);
    wl_scroll_marks(box, first > 0, first + inside.height < count);
}
