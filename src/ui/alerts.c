#include "alerts.h"

#include <inttypes.h>
#include <stdio.h>

#include "format.h"
#include "wirelag/text.h"

#define ALERTS_SHOWN_MAX 3

static void alert_on_outcome(const struct wl_counts *counts, enum wl_outcome outcome,
                             const char *meaning, wl_alert_fn *take, void *context)
{
    char text[WL_SENTENCE_SIZE];
    snprintf(text, sizeof text, "%" PRIu64 " of %s %s: %s", counts->status[outcome],
             wl_count_words(counts->sent, "key").text, wl_outcome_name(outcome), meaning);
    if (counts->status[outcome] > 0)
        take(context, WL_ROLE_WARNING, text);
}

void wl_each_alert(const struct wl_scene *scene, wl_alert_fn *take, void *context)
{
    const struct wl_ui_state *state = scene->state;
    if (state->problem != NULL)
        take(context, WL_ROLE_BAD, state->problem);
    if (state->file_problem != NULL) {
        char text[WL_UI_TEXT_SIZE] = "";
        wl_text_append(text, sizeof text, "%s (s saves elsewhere)", state->file_problem);
        take(context, WL_ROLE_BAD, text);
    }
    if (state->dropped_events > 0) {
        char text[WL_SENTENCE_SIZE];
        snprintf(text, sizeof text, "%s dropped while the console was held up: samples are missing",
                 wl_count_words(state->dropped_events, "event").text);
        take(context, WL_ROLE_BAD, text);
    }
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

void wl_draw_sentence(struct wl_area *area, enum wl_role role, const char *text, int most_rows,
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

bool wl_draw_alerts(const struct wl_scene *scene, struct wl_area *area)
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
        wl_draw_sentence(area, alerts.roles[i], alerts.texts[i], most_rows, pointer);
    }
    return shown > 0;
}
