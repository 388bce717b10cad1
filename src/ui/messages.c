/* The rows above the bottom line: a message, the alerts, or what matters most just now. */

#include <inttypes.h>

#include "alerts.h"
#include "format.h"

void wl_write_chosen_sample(const struct wl_scene *scene, struct wl_pen *pen)
{
    const size_t count = wl_model_sample_count(scene->model);
    if (count == 0)
        return;
    const struct wl_sample sample = wl_model_sample(scene->model, count - 1).sample;
    const int64_t times_ns[WL_FIGURE_COUNT] = {sample.rtt_ns, sample.visible_ns, sample.settle_ns};
    const char *stimulus = scene->state->replay->stimulus;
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

static void write_conclusion(const struct wl_scene *scene, struct wl_pen *pen)
{
    const struct wl_summary *before = wl_group_summary(scene->baseline, WL_WHOLE);
    const struct wl_summary *after = wl_group_summary(scene->group, WL_WHOLE);
    const enum wl_figure figure =
        after->figures[WL_FIGURE_VISIBLE].count > 0 ? WL_FIGURE_VISIBLE : WL_FIGURE_RTT;
    const struct wl_verdict time = wl_verdict_latency(before, after, figure, WL_STATISTIC_MEDIAN);
    const struct wl_verdict loss = wl_verdict_loss(before, after);
    if (time.call == WL_CALL_NO_DATA)
        return;
    wl_write(pen, WL_ROLE_TEXT, " %s against %s: ", wl_label_or_none(scene->label),
             wl_label_or_none(wl_group_label(scene->baseline)));
    wl_write(pen, wl_verdict_role(&time), "%s", wl_verdict_name(&time));
    wl_write(pen, WL_ROLE_TEXT, ", with a median %s time of %s instead of %s",
             wl_figure_name(figure), wl_time_words(time.candidate).text,
             wl_time_words(time.baseline).text);
    if (loss.call == WL_CALL_WORSE || loss.call == WL_CALL_BETTER)
        wl_write(pen, wl_verdict_role(&loss), "; %s", wl_verdict_name(&loss));
}

void wl_draw_messages(const struct wl_scene *scene, struct wl_area *area)
{
    const struct wl_ui *ui = scene->ui;
    const enum wl_ui_phase phase = scene->state->phase;
    const bool said = ui->message[0] != '\0';
    if (said)
        wl_draw_sentence(area, ui->message_role, ui->message, wl_clamp(area->height / 4, 1, 4), "");
    if (ui->dialog == WL_DIALOG_TARGET || ui->dialog == WL_DIALOG_HELP || ui->passing_through)
        return;
    const bool alerted = wl_draw_alerts(scene, area);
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
