/* The dialogs: what each asks, and those that are answered on the bottom line. */
#include <string.h>

#include "view.h"

#define FIELD_HINT_COLUMNS 26

enum form { FORM_NONE, FORM_HELP, FORM_LINE, FORM_QUESTION, FORM_MENU };

static const struct dialog {
    enum form form;
    const char *prompt;  /* or a menu's title */
    const char *accepts; /* what Enter or y does */
    enum wl_ui_verb verb;
    enum wl_dialog next;
    const char *offer;
    const char *note;
} dialogs[WL_DIALOG_COUNT] = {
    [WL_DIALOG_HELP] = {.form = FORM_HELP},
    [WL_DIALOG_LABEL] = {FORM_LINE, "Label of the new segment:", "mark", .verb = WL_DO_MARK},
    [WL_DIALOG_RENAME] = {FORM_LINE, "New name:", "rename", WL_DO_RENAME,
                          .note = "The name of another segment joins the two for good."},
    [WL_DIALOG_DROP] = {FORM_QUESTION, "Drop this segment, from the saved file too?", "drop",
                        .verb = WL_DO_DROP},
    [WL_DIALOG_FILE] = {FORM_LINE, "Save as:", "save", .verb = WL_DO_SAVE},
    [WL_DIALOG_OVERWRITE] = {FORM_QUESTION, "That file exists. Overwrite it?", "overwrite",
                             .verb = WL_DO_SAVE},
    [WL_DIALOG_PAYLOAD] = {FORM_LINE, "Payload in bytes, or TX/RX:", .accepts = "set"},
    [WL_DIALOG_FLASH] = {FORM_LINE, "Command:", "run", WL_DO_FLASH,
                         .note = "Type the command that builds and flashes the firmware, such as "
                                 "make flash. The port is released while it runs."},
    [WL_DIALOG_NEW_KNOB] = {FORM_LINE, "Knob:", "next", WL_DO_NAME_KNOB, WL_DIALOG_KNOB_SETTER,
                            "fps=15,30,60",
                            "A knob is a setting of the board that + and - step. Type its name "
                            "and its values."},
    [WL_DIALOG_KNOB_SETTER] = {FORM_LINE, "Set it by:", "next", WL_DO_ADD_KNOB, WL_DIALOG_KNOB_FILE,
                               .note = "Type the editor's keys, such as :cap {}<CR> with {} for "
                                       "the value, or a command, such as make flash "
                                       "FPS=$WIRELAG_VALUE"},
    [WL_DIALOG_KNOB_FILE] = {FORM_LINE, "Save as:", "save", WL_DO_SAVE_KNOB, WL_DIALOG_VALUE,
                             "board.ini",
                             "Save the knob as a profile, for --profile next time? Esc goes on "
                             "without."},
    [WL_DIALOG_KNOB] = {FORM_MENU, .prompt = "the knob that + and - step"},
    [WL_DIALOG_VALUE] = {FORM_MENU, .prompt = "set the knob to"},
    [WL_DIALOG_WORKLOAD] = {FORM_MENU, .prompt = "what to type"},
    [WL_DIALOG_SESSION] = {FORM_MENU, .prompt = "the saved session to compare with"},
    [WL_DIALOG_TARGET] = {FORM_MENU, .prompt = "wirelag types into the device that you choose"},
};

static bool takes_a_label(enum wl_dialog dialog)
{
    return dialog == WL_DIALOG_LABEL || dialog == WL_DIALOG_RENAME;
}

static bool offers_keys(const struct wl_scene *scene)
{
    return scene->ui->dialog == WL_DIALOG_FILE && scene->state->can_save_keys;
}

const char *wl_menu_title(enum wl_dialog dialog)
{
    return dialogs[dialog].form == FORM_MENU ? dialogs[dialog].prompt : NULL;
}

const char *wl_dialog_note(const struct wl_scene *scene)
{
    if (!offers_keys(scene))
        return dialogs[scene->ui->dialog].note;
    return scene->state->keeps_keys
               ? "The file gets what you typed, passwords too. Tab leaves it out."
               : "What you typed on the board is left out. Tab puts it in.";
}

static void ask(struct wl_ui *ui, enum wl_dialog dialog, const char *offer)
{
    ui->dialog = dialog;
    wl_text_copy(ui->typed, sizeof ui->typed, offer != NULL ? offer : "");
    ui->typed_is_offer = offer != NULL;
    ui->help_scroll.offset = 0;
    ui->menu_at = 0;
}

void wl_dialog_open(const struct wl_scene *scene, enum wl_dialog dialog)
{
    struct wl_ui *ui = scene->ui;
    if ((dialog == WL_DIALOG_KNOB || dialog == WL_DIALOG_VALUE) && scene->state->knob_count == 0)
        dialog = WL_DIALOG_NEW_KNOB;
    const char *offer = dialogs[dialog].offer;
    if (dialog == WL_DIALOG_FILE)
        offer = scene->state->suggested_file;
    if (dialog == WL_DIALOG_RENAME || dialog == WL_DIALOG_DROP) {
        const struct wl_group *group = wl_cursor_group(scene);
        if (group == NULL)
            return;
        wl_pick_group(&ui->cursor, group);
        wl_text_copy(ui->subject, sizeof ui->subject, wl_group_label(group));
        offer = ui->subject;
    }
    ask(ui, dialog, offer);
    wl_menu_start(scene);
}

void wl_ui_refuse(struct wl_ui *ui, const char *cause)
{
    ask(ui, ui->answered, ui->answer);
    wl_ui_say(ui, WL_ROLE_BAD, "%s", cause);
}

void wl_ui_ask_to_overwrite(struct wl_ui *ui)
{
    ask(ui, WL_DIALOG_OVERWRITE, ui->answer);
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

static void accept(struct wl_ui *ui)
{
    const struct dialog *dialog = &dialogs[ui->dialog];
    size_t len = strlen(ui->typed);
    while (len > 0 && ui->typed[len - 1] == ' ')
        ui->typed[--len] = '\0';
    if (len == 0 && dialog->form == FORM_LINE) {
        ui->dialog = WL_DIALOG_NONE;
        return;
    }
    if (takes_a_label(ui->dialog))
        wl_text_printable(ui->answer, WL_LABEL_SIZE, ui->typed, len);
    else
        wl_text_copy(ui->answer, sizeof ui->answer, ui->typed);
    if (ui->dialog == WL_DIALOG_PAYLOAD)
        take_payload(ui);
    const bool overwrites = ui->dialog == WL_DIALOG_OVERWRITE;
    ui->action = (struct wl_ui_action){dialog->verb, .text = ui->answer, .label = ui->subject,
                                       .overwrite = overwrites};
    ui->answered = overwrites ? WL_DIALOG_FILE : ui->dialog;
    ask(ui, dialog->next, dialogs[dialog->next].offer);
}

static void edit_line(struct wl_ui *ui, int key)
{
    const bool is_text = key >= ' ' && key <= UINT8_MAX && key != WL_KEY_BACKSPACE;
    size_t len = is_text && ui->typed_is_offer ? 0 : strlen(ui->typed);
    const size_t room = takes_a_label(ui->dialog) ? WL_LABEL_SIZE - 1 : sizeof ui->typed - 1;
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

static void answer_question(struct wl_ui *ui, int key)
{
    if (key == 'y' || key == 'Y')
        accept(ui);
    else if (key == 'n' || key == 'N')
        ask(ui, ui->dialog == WL_DIALOG_OVERWRITE ? WL_DIALOG_FILE : WL_DIALOG_NONE, ui->answer);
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
    const enum form form = dialogs[ui->dialog].form;
    const bool cancels =
        key == WL_KEY_ESCAPE || key == WL_CONTROL('c') || (key == 'q' && form == FORM_MENU);
    if (cancels && ui->dialog == WL_DIALOG_TARGET)
        ui->action.verb = WL_DO_QUIT;
    else if (cancels)
        ask(ui, ui->dialog == WL_DIALOG_KNOB_FILE ? WL_DIALOG_VALUE : WL_DIALOG_NONE, NULL);
    else if (form == FORM_MENU)
        wl_menu_key(scene, key);
    else if (form == FORM_QUESTION)
        answer_question(ui, key);
    else if (form == FORM_HELP)
        read_help(ui, key);
    else if (key == '\t' && offers_keys(scene))
        ui->action.verb = WL_DO_SAVE_KEYS;
    else if (key == WL_KEY_ENTER)
        accept(ui);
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
    const bool has_room = pen->area.width - pen->x >= FIELD_HINT_COLUMNS;
    pen->x = pen->area.width + (has_room ? -FIELD_HINT_COLUMNS : 1);
}

void wl_draw_dialog_line(const struct wl_scene *scene, struct wl_area line)
{
    const enum wl_dialog which = scene->ui->dialog;
    const struct dialog *dialog = &dialogs[which];
    struct wl_pen pen = {line, 0, 0};
    if (dialog->form == FORM_HELP) {
        wl_write_hint(&pen, "↑/↓", "scroll");
        wl_write_hint(&pen, "Esc", "close");
        return;
    }
    if (dialog->form == FORM_QUESTION) {
        wl_write(&pen, WL_ROLE_WARNING, " %s ", dialog->prompt);
        wl_write_hint(&pen, "y", dialog->accepts);
        if (which == WL_DIALOG_OVERWRITE)
            wl_write_hint(&pen, "n", "another name");
    } else if (dialog->form == FORM_MENU) {
        wl_write_hint(&pen, "↑/↓", "select");
        wl_write_hint(&pen, "Enter", "choose");
    } else {
        write_field(&pen, scene->ui);
        wl_write_hint(&pen, "Enter", dialog->accepts);
    }
    wl_write_hint(&pen, "Esc", which == WL_DIALOG_TARGET ? "quit" : "cancel");
}
