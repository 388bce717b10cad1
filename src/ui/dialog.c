/* Menus, and the dialogs on the bottom line. */
#include <string.h>

#include "view.h"

#define NOTE_OF(id, name, ops, note) note,
static const char *const workload_notes[WL_WORKLOAD_COUNT] = {WL_WORKLOADS(NOTE_OF)};

static const struct {
    const char *prompt;      /* or a menu's title */
    const char *hints[3][2]; /* keys, and what they do */
} dialogs[] = {
    [WL_DIALOG_HELP] = {"", {{"↑/↓", "scroll"}, {"Esc", "close"}}},
    [WL_DIALOG_LABEL] = {"Label of the new segment:", {{"Enter", "mark"}, {"Esc", "cancel"}}},
    [WL_DIALOG_FILE] = {"Save as:", {{"Enter", "save"}, {"Esc", "cancel"}}},
    [WL_DIALOG_PAYLOAD] = {"Payload in bytes, or TX/RX:", {{"Enter", "set"}, {"Esc", "cancel"}}},
    [WL_DIALOG_OVERWRITE] = {"That file exists. Overwrite it?",
                             {{"y", "overwrite"}, {"n", "another name"}, {"Esc", "cancel"}}},
    [WL_DIALOG_KNOB] = {"the knob that + and - step", {{"Esc", "cancel"}}},
    [WL_DIALOG_VALUE] = {"set the knob to", {{"Esc", "cancel"}}},
    [WL_DIALOG_WORKLOAD] = {"workload", {{"Esc", "cancel"}}},
    [WL_DIALOG_TARGET] = {"wirelag types into the device that you choose", {{"Esc", "quit"}}},
};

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
    if (ui->dialog == WL_DIALOG_TARGET && at < ui->target_count)
        return (struct item){ui->targets[at], false, {WL_DO_CHOOSE, .index = at}};
    if (ui->dialog != WL_DIALOG_WORKLOAD || at >= WL_WORKLOAD_KEYS + state->action_count)
        return (struct item){0};
    /* The profile's actions follow the workloads that wirelag types by itself. */
    const bool own = at < WL_WORKLOAD_KEYS;
    const enum wl_workload workload =
        own ? (enum wl_workload)at : state->actions[at - WL_WORKLOAD_KEYS];
    return (struct item){wl_phrase("%-12s %s", wl_workload_name(workload),
                                   own ? workload_notes[at] : "an action of the profile"),
                         workload == wl_model_current_workload(scene->model),
                         {WL_DO_WORKLOAD, .index = workload}};
}

static int item_count(const struct wl_scene *scene)
{
    int count = 0;
    while (item_at(scene, count).text.text[0] != '\0')
        count++;
    return count;
}

void wl_ui_choose(struct wl_ui *ui, const struct wl_phrase *items, size_t count)
{
    ui->dialog = WL_DIALOG_TARGET;
    ui->targets = items;
    ui->target_count = count;
    ui->menu_at = 0;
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

static void menu_key(const struct wl_scene *scene, int key)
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

void wl_draw_menu(const struct wl_scene *scene, struct wl_area area)
{
    const int count = item_count(scene);
    if (count == 0)
        return;
    const char *title = dialogs[scene->ui->dialog].prompt;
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
        wl_write(&pen, WL_ROLE_TEXT, "%s", item_at(scene, i).text.text);
    }
    wl_restyle(wl_area_part(inside, 0, at - first, inside.width, 1), WL_ROLE_SELECTED);
    wl_scroll_marks(box, first > 0, first + inside.height < count);
}

void wl_dialog_open(const struct wl_scene *scene, enum wl_dialog dialog)
{
    struct wl_ui *ui = scene->ui;
    const char *offer = dialog == WL_DIALOG_FILE ? scene->state->suggested_file : NULL;
    if ((dialog == WL_DIALOG_KNOB || dialog == WL_DIALOG_VALUE) && scene->state->knob_count == 0) {
        wl_ui_say(ui, WL_ROLE_TEXT,
                  "This profile has no knobs. Change the board by hand, then press m.");
        return;
    }
    ui->dialog = dialog;
    wl_text_copy(ui->typed, sizeof ui->typed, offer != NULL ? offer : "");
    ui->typed_is_offer = offer != NULL;
    ui->help_scroll.offset = 0;
    ui->menu_at = wl_max(item_count(scene) - 1, 0);
    while (ui->menu_at > 0 && !item_at(scene, ui->menu_at).current)
        ui->menu_at--;
}

void wl_ui_save_refused(struct wl_ui *ui, const char *cause)
{
    ui->dialog = cause != NULL ? WL_DIALOG_FILE : WL_DIALOG_OVERWRITE;
    ui->typed_is_offer = true;
    wl_ui_say(ui, WL_ROLE_BAD, "%s", cause != NULL ? cause : "");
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

static void accept_line(struct wl_ui *ui)
{
    size_t len = strlen(ui->typed);
    while (len > 0 && ui->typed[len - 1] == ' ')
        ui->typed[--len] = '\0';
    if (len > 0 && ui->dialog == WL_DIALOG_LABEL)
        ui->action = (struct wl_ui_action){
            WL_DO_MARK, .text = wl_text_printable(ui->typed, WL_LABEL_SIZE, ui->typed, len)};
    else if (len > 0 && ui->dialog == WL_DIALOG_PAYLOAD)
        take_payload(ui);
    else if (len > 0)
        ui->action = (struct wl_ui_action){WL_DO_SAVE, .text = ui->typed,
                                           .overwrite = ui->dialog == WL_DIALOG_OVERWRITE};
    ui->dialog = WL_DIALOG_NONE;
}

static void edit_line(struct wl_ui *ui, int key)
{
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
}

static void answer_overwrite(struct wl_ui *ui, int key)
{
    if (key == 'y' || key == 'Y')
        accept_line(ui);
    else if (key == 'n' || key == 'N')
        ui->dialog = WL_DIALOG_FILE;
    ui->typed_is_offer = true;
}

static bool offers_keys(const struct wl_scene *scene)
{
    return scene->ui->dialog == WL_DIALOG_FILE && scene->state->can_save_keys;
}

static void read_help(struct wl_ui *ui, int key)
{
    struct wl_scroll *scroll = &ui->help_scroll;
    const int rows = key == WL_KEY_UP || key == WL_KEY_DOWN ? 1 : scroll->page;
    if (key == WL_KEY_DOWN || key == WL_KEY_PAGE_DOWN)
        scroll->offset = wl_min(scroll->offset + rows, scroll->limit);
    else if (key == WL_KEY_UP || key == WL_KEY_PAGE_UP)
        scroll->offset = wl_max(scroll->offset - rows, 0);
    else
        ui->dialog = WL_DIALOG_NONE;
}

void wl_dialog_key(const struct wl_scene *scene, int key)
{
    struct wl_ui *ui = scene->ui;
    const bool cancels = key == WL_KEY_ESCAPE || key == WL_CONTROL('c') ||
                         (key == 'q' && ui->dialog >= WL_DIALOG_KNOB);
    if (cancels && ui->dialog == WL_DIALOG_TARGET)
        ui->action.verb = WL_DO_QUIT;
    else if (cancels)
        ui->dialog = WL_DIALOG_NONE;
    else if (ui->dialog >= WL_DIALOG_KNOB)
        menu_key(scene, key);
    else if (ui->dialog == WL_DIALOG_OVERWRITE)
        answer_overwrite(ui, key);
    else if (key == '\t' && offers_keys(scene))
        ui->action.verb = WL_DO_SAVE_KEYS;
    else if (ui->dialog == WL_DIALOG_HELP)
        read_help(ui, key);
    else if (key == WL_KEY_ENTER)
        accept_line(ui);
    else
        edit_line(ui, key);
}

/* A long text scrolls, so that its end stays in sight. */
static void write_field(struct wl_pen *pen, const struct wl_ui *ui)
{
    wl_write(pen, WL_ROLE_TITLE, " %s ", dialogs[ui->dialog].prompt);
    const int room = pen->area.width - pen->x - 1;
    const int width = wl_text_width(pen->area, ui->typed);
    struct wl_pen field = {wl_area_part(pen->area, pen->x, 0, room, 1), wl_min(0, room - width), 0};
    wl_write_as(&field, ui->typed_is_offer ? WL_ROLE_SELECTED : WL_ROLE_TEXT, 0, ui->typed);
    pen->x += field.x;
    wl_write(pen, WL_ROLE_ACCENT, "_");
    /* The hints stand at the right while there is room for them. */
    pen->x = pen->area.width + (pen->area.width - pen->x < 26 ? 1 : -26);
}

void wl_draw_dialog_line(const struct wl_scene *scene, struct wl_area line)
{
    const enum wl_dialog dialog = scene->ui->dialog;
    struct wl_pen pen = {line, 0, 0};
    if (dialog == WL_DIALOG_OVERWRITE) {
        wl_write(&pen, WL_ROLE_WARNING, " %s ", dialogs[dialog].prompt);
    } else if (dialog >= WL_DIALOG_KNOB) {
        wl_write_hint(&pen, "↑/↓", "select");
        wl_write_hint(&pen, "Enter", "choose");
    } else if (dialog != WL_DIALOG_HELP) {
        write_field(&pen, scene->ui);
    }
    for (size_t i = 0; i < 3 && dialogs[dialog].hints[i][0] != NULL; i++)
        wl_write_hint(&pen, dialogs[dialog].hints[i][0], dialogs[dialog].hints[i][1]);
}
