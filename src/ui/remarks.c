/* What the console says in sentences: its doubts, and its diagnosis. */
#include <inttypes.h>

#include "view.h"
#include "wirelag/diagnosis/sentences.h"
#include "wirelag/stats/causes.h"
#include "wirelag/stats/predict.h"

#define REMARK(role, ...) add(remarks, role, wl_phrase(__VA_ARGS__).text)
#define TIME(ns) wl_time_words((double)(ns)).text

static void add(struct wl_remarks *remarks, enum wl_role role, const char *text)
{
    if (text == NULL || *text == '\0' || remarks->count == WL_COUNT(remarks->items))
        return;
    remarks->items[remarks->count].role = role;
    wl_text_copy(remarks->items[remarks->count++].text, WL_PHRASE_SIZE, text);
}

/* Unknown keys come of a pause, an outage or a busy host, and each of those has its own notice. */
static bool calls_for_alert(const struct wl_counts *counts, enum wl_outcome outcome)
{
    return counts->status[outcome] > 0 && wl_outcome_is_doubtful(outcome) &&
           outcome != WL_OUTCOME_UNKNOWN;
}

static void alert_to_text(const struct wl_model *model, struct wl_remarks *remarks)
{
    enum wl_text_state text;
    if (wl_model_text_state(model, &text) && text == WL_TEXT_CHANGED)
        add(remarks, WL_ROLE_BAD, wl_text_state_sentence(text));
}

/* Under a table of kinds, the kind on show is only the one that was typed last. */
static void alert_to_stalls(const struct wl_scene *scene, struct wl_remarks *remarks)
{
    struct wl_stalls all = scene->kinds.count > 0 ? (struct wl_stalls){0} : scene->summary.stalls;
    for (size_t i = 0; i < scene->kinds.count; i++) {
        const struct wl_stalls *kind = &wl_group_summary(scene->kinds.groups[i], WL_WHOLE)->stalls;
        all.count += kind->count;
        all.besides_slow += kind->besides_slow;
        all.longest_ns = wl_max_ns(all.longest_ns, kind->longest_ns);
    }
    add(remarks, WL_ROLE_WARNING, wl_stalls_phrase(&all).text);
}

void wl_find_alerts(const struct wl_scene *scene, struct wl_remarks *remarks)
{
    const struct wl_ui_state *state = scene->state;
    const struct wl_counts *counts = &scene->summary.counts;
    remarks->count = 0;
    add(remarks, WL_ROLE_BAD, state->problem);
    if (state->file_problem != NULL)
        REMARK(WL_ROLE_BAD, "%s (s saves elsewhere)", state->file_problem);
    if (state->dropped_events > 0)
        REMARK(WL_ROLE_BAD, "%s dropped while the console was held up: samples are missing",
               wl_count_words(state->dropped_events, "event").text);
    alert_to_text(scene->model, remarks);
    alert_to_stalls(scene, remarks);
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
        if (calls_for_alert(counts, outcome))
            REMARK(WL_ROLE_WARNING, "%" PRIu64 " of %s %s: %s%s", counts->status[outcome],
                   wl_count_words(counts->sent, "key").text, wl_outcome_name(outcome),
                   wl_reasons_phrase(counts, outcome).text,
                   outcome == WL_OUTCOME_WRONG ? " (view 4)" : "");
    add(remarks, WL_ROLE_WARNING, wl_damaged_stages_phrase(scene->model).text);
    for (size_t i = 0; wl_model_warning_at(scene->model, i) != NULL; i++)
        add(remarks, WL_ROLE_WARNING, wl_model_warning_at(scene->model, i)->value);
    for (size_t i = 0; i < WL_UI_SINKS; i++)
        add(remarks, WL_ROLE_WARNING, state->sinks[i].trouble ? state->sinks[i].text : NULL);
}

static bool mostly_slow(const struct wl_summary *summary)
{
    return 2 * summary->counts.slow >
           summary->counts.finished + summary->counts.status[WL_OUTCOME_UNSETTLED];
}

/* It keeps up only if every key is known to have settled within the budget, but for one key or a
 * tenth that other output or the host kept from being timed. */
static void say_how_it_feels(const struct wl_summary *summary, struct wl_remarks *remarks)
{
    const struct wl_counts *counts = &summary->counts;
    const struct wl_stats *visible = &summary->figures[WL_FIGURE_VISIBLE];
    const struct wl_stats *settle = &summary->figures[WL_FIGURE_SETTLE];
    const struct wl_stats *first = visible->count > 0 ? visible : &summary->figures[WL_FIGURE_RTT];
    const uint64_t untimed = counts->sent - counts->finished;
    const bool excused = untimed <= counts->status[WL_OUTCOME_OVERLAPPED] + counts->host_delayed &&
                         (untimed <= 1 || 10 * untimed <= counts->sent);
    char text[WL_SENTENCE_SIZE];
    if (*wl_slow_text(summary, text) == '\0' && first->count > 0)
        wl_text_append(text, sizeof text, "keys %s in %s (p50)%s%s",
                       first == visible ? "show" : "are answered", TIME(first->median.ns),
                       settle->count > 0 ? " and settle within " : "",
                       settle->count > 0 ? TIME(settle->max_ns) : "");
    if (counts->status[WL_OUTCOME_LOST] > 0)
        REMARK(WL_ROLE_BAD, "Loses %" PRIu64 " of %s%s%s.", counts->status[WL_OUTCOME_LOST],
               wl_count_words(counts->sent, "key").text, *text != '\0' ? "; " : "", text);
    else if (counts->slow > 0)
        REMARK(WL_ROLE_WARNING, "%s: %s.", mostly_slow(summary) ? "Lags" : "Stutters", text);
    else if (summary->stalls.count > 0)
        REMARK(WL_ROLE_WARNING, "Stalls for up to %s%s%s.", TIME(summary->stalls.longest_ns),
               *text != '\0' ? "; timed " : "", text);
    else if (wl_summary_knows_slow(summary) && excused)
        REMARK(WL_ROLE_GOOD, "Keeps up: %s%s.",
               untimed > 0 ? wl_phrase("%" PRIu64 " timed ", counts->finished).text : "", text);
    else if (*text != '\0')
        REMARK(WL_ROLE_TITLE, "Timed %s.", text);
}

/* The median says nothing of a few slow keys, so the middle one of those stands for them. */
static void say_why_slow(const struct wl_model *model, const struct wl_summary *summary,
                         struct wl_remarks *remarks)
{
    const struct wl_slow_key *key = &summary->slow.slowest[summary->slow.listed / 2];
    const size_t index =
        summary->slow.listed > 0 ? wl_model_find_sample(model, key->seq) : SIZE_MAX;
    if (index == SIZE_MAX)
        return;
    const struct wl_causes causes = wl_key_causes(model, index);
    const int64_t rtt_ns = wl_model_sample(model, index).sample.rtt_ns;
    const bool wasteful =
        causes.wasted != WL_USE_NONE && causes.spare_bytes * causes.byte_ns >= (double)key->ns / 10;
    if (wasteful || causes.stage_count > 0)
        REMARK(WL_ROLE_TEXT, "Key #%" PRIu64 ": %s", key->seq,
               wl_cause_phrase(&causes, wasteful ? WL_CAUSE_SAVING : WL_CAUSE_STAGES).text);
    else if (!mostly_slow(summary) && rtt_ns != WL_NO_TIME && key->figure == WL_FIGURE_SETTLE)
        REMARK(WL_ROLE_TEXT, "Key #%" PRIu64 " waited %s for an answer, whose %s took %s more.",
               key->seq, TIME(rtt_ns), wl_count_words(key->bytes, "byte").text,
               TIME(key->ns - rtt_ns));
    remarks->essential = remarks->count;
}

static void predict_next_value(const struct wl_scene *scene, struct wl_remarks *remarks)
{
    const struct wl_ui_knob *knob = wl_chosen_knob(scene);
    const size_t next = wl_knob_value_index(knob) + 1;
    if (next >= knob->value_count || scene->ui->pinned.set)
        return;
    const struct wl_phrase setting = wl_phrase("%s=%s", knob->name, knob->values[next]);
    struct wl_what_if what_if;
    if (wl_what_if_parse(setting.text, &what_if, &(struct wl_error){""}) != WL_OK)
        return;
    const struct wl_prediction prediction = wl_group_predict(scene->worst, what_if);
    if (prediction.refusal == NULL && prediction.figures[WL_FIGURE_SETTLE].median_ns > 0)
        REMARK(WL_ROLE_ACCENT, "Predicted for %s: a median rtt of %s, and settle of %s%s%s.",
               setting.text, TIME(prediction.figures[WL_FIGURE_RTT].median_ns),
               TIME(prediction.figures[WL_FIGURE_SETTLE].median_ns),
               prediction.assumption != NULL ? ", if " : "",
               prediction.assumption != NULL ? prediction.assumption : "");
}

void wl_find_diagnosis(const struct wl_scene *scene, struct wl_remarks *remarks)
{
    const struct wl_summary summary =
        scene->kinds.count > 0 ? *wl_group_summary(scene->worst, WL_WHOLE) : scene->summary;
    char sentence[WL_SENTENCE_SIZE];
    remarks->count = 0;
    if (scene->kinds.count > 0)
        add(remarks, WL_ROLE_TITLE, wl_worst_kind_phrase(&scene->kinds).text);
    else
        say_how_it_feels(&summary, remarks);
    remarks->essential = 2;
    /* The cap comes first if the slow keys are strays, or if the wait for a frame made them slow.
     */
    const bool capped = wl_split_waits_for_frame(&summary.split);
    const int64_t slow_ns = summary.slow.slowest[summary.slow.listed / 2].ns;
    const bool cap_leads =
        capped && (summary.counts.slow <= 1 + summary.counts.sent / 20 ||
                   (double)slow_ns - summary.pacing.period_ns <= (double)summary.budget_ns);
    if (!cap_leads)
        say_why_slow(scene->model, &summary, remarks);
    if (capped || summary.counts.slow == 0 || mostly_slow(&summary))
        add(remarks, WL_ROLE_TEXT, wl_split_text(&summary.split, sentence));
    predict_next_value(scene, remarks);
    if (cap_leads)
        say_why_slow(scene->model, &summary, remarks);
    add(remarks, WL_ROLE_TEXT, wl_pacing_text(&summary.pacing).text);
    add(remarks, WL_ROLE_TEXT, wl_throttle_text(&summary.pacing).text);
    if (remarks->count > 0 && scene->workload == WL_WORKLOAD_TYPING &&
        scene->state->replay == NULL && !scene->state->no_insert_mode)
        add(remarks, WL_ROLE_FAINT,
            "These are only letters. For Enter, scrolling and paging, press w and then 9.");
}
