/* The rows above the bottom line: a message, the alerts, and what the console is waiting for. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "view.h"

#define OUTPUT_LINES_MAX 8
#define MESSAGE_NS (5 * WL_S)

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
    wl_find_alerts(scene, false, &alerts);
    /* A problem comes first, and may be on the screen already in place of the figures. */
    const int first = scene->state->problem != NULL && scene->ui->view == WL_VIEW_OVERVIEW &&
                      scene->summary.counts.sent == 0 && area->height >= 16;
    const int end = wl_min(alerts.count, first + (area->height >= 36 ? 3 : 1));
    for (int i = end - 1; i >= first; i--) {
        const struct wl_remark *alert = &alerts.items[i];
        const int most_rows = wl_clamp(area->height / (alert->role == WL_ROLE_BAD ? 7 : 15), 1, 3);
        const bool cut = wl_wrapped_rows(*area, area->width - 3, alert->text) > most_rows;
        const struct wl_phrase pointer = i == end - 1 && end < alerts.count
                                             ? wl_phrase(" %d more in details ", alerts.count - end)
                                             : wl_phrase("%s", cut ? " see details " : "");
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

/* The last lines that a knob's or the flash command printed, newest first. Returns how many. */
static int find_output(const struct wl_model *model, const char **lines, int most)
{
    int count = 0;
    for (size_t i = wl_model_log_count(model); i-- > 0 && count < most;) {
        const struct wl_log_entry *entry = wl_model_log_at(model, i);
        const struct wl_event event = wl_event_text(entry->kind, 0, entry->name, "");
        if (wl_link_event_of(&event) == WL_LINK_EVENT_RELEASED)
            break;
        if (entry->kind == WL_EVENT_LOG && strcmp(entry->name, WL_LOG_COMMAND) == 0)
            lines[count++] = entry->text;
    }
    return count;
}

static void draw_output(const struct wl_scene *scene, struct wl_area *area)
{
    const char *lines[OUTPUT_LINES_MAX];
    const int count = find_output(scene->model, lines, wl_min(OUTPUT_LINES_MAX, area->height / 2));
    if (count == 0)
        return;
    const struct wl_area inside =
        wl_panel(wl_area_take_bottom(area, count + 2), "its last lines").inside;
    for (int i = 0; i < count; i++)
        wl_write_as(&(struct wl_pen){inside, 1, count - 1 - i}, WL_ROLE_TEXT, 0, lines[i]);
}

static void write_turn(const struct wl_scene *scene, struct wl_pen *pen)
{
    const struct wl_ui_state *state = scene->state;
    const bool flashing = state->phase == WL_UI_FLASHING;
    wl_write(pen, WL_ROLE_TEXT, flashing ? " Flashing" : " Setting");
    for (size_t i = 0; i < state->knob_count; i++)
        if (state->knobs[i].moving)
            wl_write(pen, WL_ROLE_ACCENT, " %s=%s", state->knobs[i].name, state->knobs[i].value);
    const char *line = NULL;
    if (flashing && find_output(scene->model, &line, 1) > 0)
        wl_write(pen, WL_ROLE_FAINT, ": %s", line);
    else
        wl_write(pen, WL_ROLE_TEXT, ". Measuring goes on after that.");
}

static bool is_turning(enum wl_ui_phase phase)
{
    return phase == WL_UI_TURNING || phase == WL_UI_FLASHING;
}

static bool is_preparing_real_use(const struct wl_scene *scene)
{
    const struct wl_ui_state *state = scene->state;
    const size_t segment = wl_model_current_segment(scene->model);
    return state->phase == WL_UI_MEASURING && wl_workload_has_phrases(state->workload) &&
           wl_model_group(scene->model, segment, state->workload) == NULL;
}

static void draw_advice(const struct wl_scene *scene, bool alerted, struct wl_area *area)
{
    const enum wl_view view = scene->ui->view;
    const enum wl_ui_phase phase = scene->state->phase;
    const bool stepping = phase == WL_UI_HELD && view != WL_VIEW_BOARD && view != WL_VIEW_INSPECTOR;
    const char *advice = alerted && wl_phases[phase].space != NULL ? NULL : wl_phases[phase].advice;
    if (is_preparing_real_use(scene))
        advice = "Real use starts with a walk through the text; it will press Enter and scroll.";
    if (!stepping && advice == NULL && !is_turning(phase))
        return;
    struct wl_pen pen = {wl_area_take_bottom(area, 1), 0, 0};
    if (stepping)
        wl_write_sample(scene, &pen, wl_model_sample_count(scene->model) - 1);
    else if (is_turning(phase))
        write_turn(scene, &pen);
    else
        wl_write(&pen, WL_ROLE_TEXT, " %s", advice);
}

static void draw_first_finding(const struct wl_scene *scene, struct wl_area *area)
{
    struct wl_findings findings;
    wl_segment_findings(scene->model, scene->segment, &findings);
    if (findings.count == 0)
        return;
    struct wl_pen pen = {wl_area_take_bottom(area, 1), 1, 0};
    wl_write(&pen, WL_ROLE_FAINT, "Fix first: ");
    wl_write(&pen, WL_ROLE_TEXT, "%s.", findings.items[0].headline);
}

void wl_draw_messages(const struct wl_scene *scene, struct wl_area *area)
{
    const struct wl_ui *ui = scene->ui;
    const bool said = ui->message[0] != '\0';
    const char *note = wl_dialog_note(scene);
    const bool reveals = ui->dialog == WL_DIALOG_FILE && scene->state->keeps_keys;
    if (note != NULL)
        draw_sentence(area, reveals ? WL_ROLE_WARNING : WL_ROLE_ACCENT, note, 2, "");
    if (said)
        draw_sentence(area, ui->message_role, ui->message, wl_clamp(area->height / 4, 1, 4), "");
    if (ui->shows_output)
        draw_output(scene, area);
    if (ui->dialog == WL_DIALOG_TARGET || ui->dialog == WL_DIALOG_HELP || ui->passing_through)
        return;
    const bool alerted = ui->view != WL_VIEW_DETAILS && draw_alerts(scene, area);
    if (!said)
        draw_advice(scene, alerted, area);
    /* These two views have the findings in full. */
    if (ui->view != WL_VIEW_OVERVIEW && ui->view != WL_VIEW_DETAILS && area->height >= 12)
        draw_first_finding(scene, area);
}

void wl_ui_show_failed_command(struct wl_ui *ui, const char *failure)
{
    wl_ui_say(ui, WL_ROLE_BAD, "%s", failure);
    ui->shows_output = true;
}

void wl_ui_say(struct wl_ui *ui, enum wl_role role, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(ui->message, sizeof ui->message, format, args);
    va_end(args);
    ui->message_role = role;
    ui->message_since_ns = WL_NO_TIME;
    ui->shows_output = false;
}

void wl_ui_remark(struct wl_ui *ui, const char *news)
{
    if (ui->message[0] == '\0' || ui->message_role != WL_ROLE_BAD)
        wl_ui_say(ui, WL_ROLE_ACCENT, "%s", news);
}

bool wl_ui_warn_of_quitting(struct wl_ui *ui, const struct wl_ui_state *state)
{
    if (state->phase == WL_UI_FLASHING)
        wl_ui_say(ui, WL_ROLE_BAD, "The board is being flashed. q again cuts that short.");
    else if (state->phase == WL_UI_TURNING)
        wl_ui_say(ui, WL_ROLE_BAD, "A knob is being set. q again cuts that short.");
    else if (state->file_problem != NULL && state->unsaved_samples > 0)
        wl_ui_say(ui, WL_ROLE_BAD, "No file has the last %s. s saves elsewhere; q again quits.",
                  wl_count_words(state->unsaved_samples, "sample").text);
    else
        return false;
    return true;
}

void wl_ui_age_message(struct wl_ui *ui, int64_t now_ns)
{
    if (ui->message_since_ns == WL_NO_TIME)
        ui->message_since_ns = now_ns;
    if (ui->message_role != WL_ROLE_BAD && now_ns - ui->message_since_ns > MESSAGE_NS)
        ui->message[0] = '\0';
}
