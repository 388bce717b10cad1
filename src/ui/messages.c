/* The rows above the bottom line: a message, the alerts, or what matters most just now. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "format.h"
#include "view.h"
#include "wirelag/text.h"

#define ALERTS_SHOWN_MAX 3

static void alert_on_outcome(const struct wl_counts *counts, enum wl_outcome outcome,
                             const char *meaning, wl_alert_fn *take, void *context)
{
    if (counts->status[outcome] > 0)
        take(context, WL_ROLE_WARNING,
             wl_phrase("%" PRIu64 " of %s %s: %s", counts->status[outcome],
                       wl_count_words(counts->sent, "key").text, wl_outcome_name(outcome), meaning)
                 .text);
}

void wl_each_alert(const struct wl_scene *scene, wl_alert_fn *take, void *context)
{
    const struct wl_ui_state *state = scene->state;
    if (state->problem != NULL)
        take(context, WL_ROLE_BAD, state->problem);
    if (state->file_problem != NULL)
        take(context, WL_ROLE_BAD, wl_phrase("%s (s saves elsewhere)", state->file_problem).text);
    if (state->dropped_events > 0)
        take(context, WL_ROLE_BAD,
             wl_phrase("%s dropped while the console was held up: samples are missing",
                       wl_count_words(state->dropped_events, "event").text)
                 .text);
    const struct wl_counts *counts = &scene->summary.counts;
    alert_on_outcome(counts, WL_OUTCOME_OVERLAPPED, "mixed with other output, left out", take,
                     context);
    alert_on_outcome(counts, WL_OUTCOME_UNSETTLED, "the line never went quiet, so no settle time",
                     take, context);
    alert_on_outcome(counts, WL_OUTCOME_WRONG, "the screen showed something else (view 4)", take,
                     context);
    const struct wl_note *warning = NULL;
    for (size_t i = 0; (warning = wl_model_warning_at(scene->model, i)) != NULL; i++) {
        if (*warning->value != '\0')
            take(context, WL_ROLE_WARNING, warning->value);
    }
    for (size_t i = 0; i < WL_UI_SINKS; i++) {
        if (state->sinks[i].trouble)
            take(context, WL_ROLE_WARNING, state->sinks[i].text);
    }
}

struct alerts {
    const char *skip; /* already on the screen */
    int count;
    enum wl_role roles[ALERTS_SHOWN_MAX];
    char texts[ALERTS_SHOWN_MAX][WL_UI_TEXT_SIZE];
};

static void collect(void *context, enum wl_role role, const char *text)
{
    struct alerts *alerts = context;
    if (text == alerts->skip)
        return;
    if (alerts->count < ALERTS_SHOWN_MAX) {
        alerts->roles[alerts->count] = role;
        wl_text_copy(alerts->texts[alerts->count], WL_UI_TEXT_SIZE, text);
    }
    alerts->count++;
}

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

static bool draw_alerts(const struct wl_scene *scene, struct wl_area *area)
{
    const bool in_place_of_figures = scene->ui->view == WL_VIEW_OVERVIEW &&
                                     scene->summary.counts.sent == 0 && area->height >= 16;
    struct alerts alerts = {.skip = in_place_of_figures ? scene->state->problem : NULL};
    if (scene->ui->view != WL_VIEW_DETAILS)
        wl_each_alert(scene, collect, &alerts);
    const int shown = wl_min(alerts.count, area->height >= 36 ? ALERTS_SHOWN_MAX : 1);
    /* A lasting warning gets one row where rows are few; the details view has all in full. */
    for (int i = shown - 1; i >= 0; i--) {
        const bool grave = alerts.roles[i] == WL_ROLE_BAD;
        const int most_rows = wl_clamp(area->height / (grave ? 7 : 15), 1, 3);
        const int hidden = i == shown - 1 ? alerts.count - shown : 0;
        char pointer[32] = "";
        if (hidden > 0)
            snprintf(pointer, sizeof pointer, " +%d in view 6 ", hidden);
        else if (wl_wrapped_rows(*area, area->width - 3, alerts.texts[i]) > most_rows)
            snprintf(pointer, sizeof pointer, " see view 6 ");
        draw_sentence(area, alerts.roles[i], alerts.texts[i], most_rows, pointer);
    }
    return shown > 0;
}

void wl_write_chosen_sample(const struct wl_scene *scene, struct wl_pen *pen)
{
    const size_t count = wl_model_sample_count(scene->model);
    if (count == 0)
        return;
    const struct wl_sample sample = wl_model_sample(scene->model, count - 1).sample;
    const int64_t times_ns[WL_FIGURE_COUNT] = {sample.rtt_ns, sample.visible_ns, sample.settle_ns};
    const char *stimulus = scene->state->replay != NULL ? scene->state->replay->stimulus : NULL;
    wl_write(pen, WL_ROLE_TITLE, " #%" PRIu64 " ", sample.seq);
    if (stimulus != NULL && *stimulus != '\0')
        wl_write(pen, WL_ROLE_TEXT, "'%s' ", wl_cut_words(stimulus, 24).text);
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

static void write_turn(const struct wl_ui_state *state, struct wl_pen *pen)
{
    wl_write(pen, WL_ROLE_TEXT, " Setting");
    for (size_t i = 0; i < state->knob_count; i++) {
        if (state->knobs[i].moving)
            wl_write(pen, WL_ROLE_ACCENT, " %s=%s", state->knobs[i].name, state->knobs[i].value);
    }
    wl_write(pen, WL_ROLE_TEXT, ". Measuring goes on after that; view 7 has the log.");
}

static void write_split(const struct wl_split *split, struct wl_pen *pen)
{
    const struct wl_unit unit =
        wl_column_unit(split->wire_out_ns + split->board_ns + split->wire_back_ns);
    const char *limit = split->link_is_limit ? "link" : "firmware";
    if (pen->area.width < 76) {
        wl_write(pen, WL_ROLE_TEXT, " The %s is the limit.", limit);
        return;
    }
    wl_write(pen, WL_ROLE_FAINT, " wire out ");
    wl_write(pen, WL_ROLE_TEXT, "%s", wl_number(split->wire_out_ns, unit).text);
    wl_write(pen, WL_ROLE_FAINT, " + board ");
    wl_write(pen, WL_ROLE_TEXT, "%s", wl_number(split->board_ns, unit).text);
    wl_write(pen, WL_ROLE_FAINT, " + wire back ");
    wl_write(pen, WL_ROLE_TEXT, "%s %s", wl_number(split->wire_back_ns, unit).text, unit.name);
    wl_write(pen, WL_ROLE_TEXT, ": the %s is the limit", limit);
}

static void write_move(struct wl_pen *pen, const struct wl_verdict *verdict)
{
    wl_write(pen, wl_verdict_role(verdict), "%s", wl_verdict_name(verdict));
    if (wl_verdict_is_time(verdict))
        wl_write(pen, WL_ROLE_TEXT, ", with a median %s of %s instead of %s",
                 wl_subject_name(verdict->subject), wl_time_words(verdict->candidate).text,
                 wl_time_words(verdict->baseline).text);
    else
        wl_write(pen, WL_ROLE_TEXT, " keys, %s instead of %s",
                 wl_percent_words(verdict->candidate).text,
                 wl_percent_words(verdict->baseline).text);
}

static void write_conclusion(const struct wl_scene *scene, struct wl_pen *pen)
{
    const struct wl_summary *before = wl_group_summary(scene->baseline, WL_WHOLE);
    const struct wl_summary *after = wl_group_summary(scene->group, WL_WHOLE);
    const struct wl_outlook outlook = wl_outlook_of(before, after);
    const struct wl_verdict loss = wl_verdict_loss(before, after);
    if (outlook.lead.call == WL_CALL_NO_DATA)
        return;
    wl_write(pen, WL_ROLE_TEXT, " %s against %s: ", wl_label_or_none(scene->label),
             wl_label_or_none(wl_group_label(scene->baseline)));
    write_move(pen, &outlook.lead);
    if (wl_verdict_is_shown(&loss))
        wl_write(pen, wl_verdict_role(&loss), "; %s", wl_verdict_name(&loss));
    if (wl_verdict_is_shown(&outlook.against))
        wl_write(pen, wl_verdict_role(&outlook.against), "; but %s is %s",
                 wl_subject_name(outlook.against.subject),
                 outlook.against.call == WL_CALL_WORSE ? "up" : "down");
}

void wl_draw_slow_keys(const struct wl_scene *scene, struct wl_area *area)
{
    const struct wl_slow_keys *slow = &scene->summary.slow;
    char sentence[WL_SENTENCE_SIZE];
    if (slow->listed == 0)
        return;
    struct wl_pen pen = {wl_area_take_bottom(area, 1), 1, 0};
    wl_write(&pen, WL_ROLE_WARNING, "%s", wl_slow_text(&scene->summary, sentence));
    for (size_t i = 0; i < slow->listed && pen.x + 18 < area->width; i++)
        wl_write(&pen, WL_ROLE_FAINT, "  #%" PRIu64, slow->slowest[i].seq);
    if (pen.x + 9 <= area->width)
        wl_write(&pen, WL_ROLE_FAINT, " (view 6)");
}

void wl_draw_messages(const struct wl_scene *scene, struct wl_area *area)
{
    const struct wl_ui *ui = scene->ui;
    const enum wl_ui_phase phase = scene->state->phase;
    const bool said = ui->message[0] != '\0';
    if (said)
        draw_sentence(area, ui->message_role, ui->message, wl_clamp(area->height / 4, 1, 4), "");
    if (ui->dialog == WL_DIALOG_TARGET || ui->dialog == WL_DIALOG_HELP || ui->passing_through)
        return;
    const bool alerted = draw_alerts(scene, area);
    const bool stepping = phase == WL_UI_HELD && ui->view != WL_VIEW_BOARD;
    const bool waiting = phase == WL_UI_TURNING || phase == WL_UI_RELEASED ||
                         phase == WL_UI_LINK_DOWN || phase == WL_UI_STOPPED;
    if (said || (alerted && !stepping && !waiting))
        return;
    struct wl_pen pen = {wl_area_take_bottom(area, 1), 0, 0};
    if (stepping)
        wl_write_chosen_sample(scene, &pen);
    else if (phase == WL_UI_TURNING)
        write_turn(scene->state, &pen);
    else if (wl_phase_advice(phase) != NULL)
        wl_write(&pen, WL_ROLE_TEXT, " %s", wl_phase_advice(phase));
    else if (wl_overview_shows_split(scene, *area))
        write_conclusion(scene, &pen);
    else if (scene->summary.split.found)
        write_split(&scene->summary.split, &pen);
}

void wl_ui_say(struct wl_ui *ui, enum wl_role role, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(ui->message, sizeof ui->message, format, args);
    va_end(args);
    ui->message_role = role;
}

void wl_ui_hush(struct wl_ui *ui)
{
    if (ui->message_role != WL_ROLE_BAD)
        ui->message[0] = '\0';
}
