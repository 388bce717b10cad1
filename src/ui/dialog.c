/* The dialogs that live on the bottom line. */
#include "dialog.h"

#include <string.h>

#include "format.h"
#include "wirelag/text.h"

#define NOTHING ((struct wl_ui_action){.verb = WL_DO_NOTHING})

struct wl_ui_action wl_dialog_open(const struct wl_scene *scene, enum wl_dialog dialog)
{
    struct wl_ui *ui = scene->ui;
    const char *offer = dialog == WL_DIALOG_FILE ? scene->state->suggested_file : NULL;
    ui->dialog = dialog;
    wl_text_copy(ui->typed, sizeof ui->typed, offer != NULL ? offer : "");
    ui->typed_is_offer = offer != NULL;
    ui->menu_at = wl_menu_start(scene);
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
    if (key == WL_KEY_ESCAPE || (key == WL_CONTROL('c') && ui->dialog != WL_DIALOG_QUIT)) {
        if (ui->dialog == WL_DIALOG_TARGET)
            return (struct wl_ui_action){.verb = WL_DO_QUIT};
        ui->dialog = WL_DIALOG_NONE;
        return NOTHING;
    }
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
        return wl_menu_key(scene, key);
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
