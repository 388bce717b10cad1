/* The rows above the bottom line: a message, the alerts, and what the console is waiting for. */
#include <inttypes.h>
#include <stdarg.h>

#include "view.h"

/* Takes its rows off the bottom of `area`. `pointer` stands at the sentence's right. */
static void draw_sentence(struct wl_area *area, enum wl_role role, const char *text, int most_rows,
                          const char *pointer)
{
    const int pointer_width = area->width >= 40 ? wl_text_width(*area, pointer) : 0;
    const int rows =
        wl_min(wl_wrapped_rows(*area, area->width - pointer_width - 3, text), most_rows);
    struct wl_pen pen = {wl_area_take_bottom(area, rows), 1, 0};
    struct wl_pen aside = {wl_area_take_right(&pen.area, pointer_width), 0, rows - 1};
    wl_write(&aside, WL_ROLE_FAINT, "%s", pointer);
    if (role == WL_ROLE_BAD || role == WL_ROLE_WARNING)
        wl_write(&pen, role, "! ");
    if (rows > 1)
        wl_write_wrapped(&pen, role, text);
    else
        wl_write(&pen, role, "%s", text);
}

/* A lasting warning gets one row where rows are few; the details view has all in full. */
static bool draw_alerts(const struct wl_scene *scene, struct wl_area *area)
{
    struct wl_remarks alerts;
    wl_find_alerts(scene, &alerts);
    /* A problem comes first, and may be on the screen already in place of the figures. */
    const int first = scene->state->problem != NULL && scene->ui->view == WL_VIEW_OVERVIEW &&
                      scene->summary.counts.sent == 0 && area->height >= 16;
    const int end = wl_min(alerts.count, first + (area->height >= 36 ? 3 : 1));
    for (int i = end - 1; i >= first; i--) {
        const struct wl_remark *alert = &alerts.items[i];
        const int most_rows = wl_clamp(area->height / (alert->role == WL_ROLE_BAD ? 7 : 15), 1, 3);
        const bool cut = wl_wrapped_rows(*area, area->width - 3, alert->text) > most_rows;
        const struct wl_phrase pointer = i == end - 1 && end < alerts.count
                                             ? wl_phrase(" +%d in view 6 ", alerts.count - end)
                                             : wl_phrase("%s", cut ? " see view 6 " : "");
        draw_sentence(area, alert->role, alert->text, most_rows, pointer.text);
    }
    return end > first;
}

void wl_write_sample(const struct wl_scene *scene, struct wl_pen *pen, size_t index)
{
    const size_t count = wl_model_sample_count(scene->model);
    const struct wl_ui_replay *replay = scene->state->replay;
    if (index >= count)
        return;
    const struct wl_sample sample = wl_model_sample(scene->model, index).sample;
    const int64_t times_ns[WL_FIGURE_COUNT] = {sample.rtt_ns, sample.visible_ns, sample.settle_ns};
    wl_write(pen, WL_ROLE_TITLE, " #%" PRIu64 " ", sample.seq);
    if (replay != NULL && index + 1 == count && replay->stimulus != NULL &&
        *replay->stimulus != '\0')
        wl_write(pen, WL_ROLE_TEXT, "'%s' ", wl_label_words(replay->stimulus, 24).text);
    wl_write(pen, wl_outcome_role(sample.outcome), "%s", wl_outcome_name(sample.outcome));
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++) {
        if (times_ns[figure] == WL_NO_TIME)
            continue;
        wl_write(pen, wl_figure_role(figure), "  %s ", wl_figure_name(figure));
        wl_write(pen, WL_ROLE_TEXT, "%s", wl_time_words((double)times_ns[figure]).text);
    }
    if (sample.bytes > 0)
        wl_write(pen, WL_ROLE_TEXT, "  %s", wl_count_words(sample.bytes, "byte").text);
}

static void draw_choice_of_keys(struct wl_area *area, bool kept)
{
    if (kept)
        draw_sentence(area, WL_ROLE_WARNING,
                      "The file gets what you typed, passwords too. Tab leaves it out.", 2, "");
    else
        draw_sentence(area, WL_ROLE_TEXT,
                      "What you typed on the board is left out. Tab puts it in.", 2, "");
}

void wl_draw_messages(const struct wl_scene *scene, struct wl_area *area)
{
    const struct wl_ui *ui = scene->ui;
    const enum wl_ui_phase phase = scene->state->phase;
    const bool said = ui->message[0] != '\0';
    if (ui->dialog == WL_DIALOG_FILE && scene->state->can_save_keys)
        draw_choice_of_keys(area, scene->state->keeps_keys);
    if (said)
        draw_sentence(area, ui->message_role, ui->message, wl_clamp(area->height / 4, 1, 4), "");
    if (ui->dialog == WL_DIALOG_TARGET || ui->dialog == WL_DIALOG_HELP || ui->passing_through)
        return;
    const bool alerted = ui->view != WL_VIEW_DETAILS && draw_alerts(scene, area);
    const bool stepping =
        phase == WL_UI_HELD && ui->view != WL_VIEW_BOARD && ui->view != WL_VIEW_INSPECTOR;
    const bool advising = wl_phases[phase].advice != NULL && (!alerted || !wl_phases[phase].space);
    if (said || !(stepping || advising))
        return;
    struct wl_pen pen = {wl_area_take_bottom(area, 1), 0, 0};
    if (stepping) {
        wl_write_sample(scene, &pen, wl_model_sample_count(scene->model) - 1);
    } else if (phase == WL_UI_TURNING) {
        const struct wl_ui_knob *knobs = scene->state->knobs;
        wl_write(&pen, WL_ROLE_TEXT, " Setting");
        for (size_t i = 0; i < scene->state->knob_count; i++)
            if (knobs[i].moving)
                wl_write(&pen, WL_ROLE_ACCENT, " %s=%s", knobs[i].name, knobs[i].value);
        wl_write(&pen, WL_ROLE_TEXT, ". Measuring goes on after that; view 7 has the log.");
    } else {
        wl_write(&pen, WL_ROLE_TEXT, " %s", wl_phases[phase].advice);
    }
}

void wl_ui_say(struct wl_ui *ui, enum wl_role role, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(ui->message, sizeof ui->message, format, args);
    va_end(args);
    ui->message_role = role;
}

bool wl_ui_warn_of_quitting(struct wl_ui *ui, const struct wl_ui_state *state)
{
    if (state->phase == WL_UI_TURNING)
        wl_ui_say(ui, WL_ROLE_BAD,
                  "A knob is being set. q again cuts that short, even in mid-flash.");
    else if (state->file_problem != NULL && state->unsaved_samples > 0)
        wl_ui_say(ui, WL_ROLE_BAD, "No file has the last %s. s saves elsewhere; q again quits.",
                  wl_count_words(state->unsaved_samples, "sample").text);
    else
        return false;
    return true;
}

void wl_ui_hush(struct wl_ui *ui)
{
    if (ui->message_role != WL_ROLE_BAD)
        ui->message[0] = '\0';
}
