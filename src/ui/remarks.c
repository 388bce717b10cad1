/* What the console says in sentences: its doubts, and its diagnosis. */
#include <inttypes.h>
#include <string.h>

#include "view.h"
#include "wirelag/diagnosis/sentences.h"
#include "wirelag/stats/predict.h"

#define REMARK(role, ...) add(remarks, role, wl_phrase(__VA_ARGS__).text)
#define TIME(ns) wl_time_words((double)(ns)).text

static void add(struct wl_remarks *remarks, enum wl_role role, const char *text)
{
    if (text == NULL || *text == '\0' || remarks->count == WL_COUNT(remarks->items))
        return;
    remarks->items[remarks->count].role = role;
    remarks->items[remarks->count].brief[0] = '\0';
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

/* A warning belongs to the segment in which it was last given, or to the whole session if that was
 * before the first key. */
static bool is_of_another_segment(const struct wl_scene *scene, const char *topic)
{
    const struct wl_model *model = scene->model;
    if (scene->label == NULL || wl_model_sample_count(model) == 0)
        return false;
    bool found = false;
    for (size_t i = wl_model_log_count(model); i-- > 0;) {
        const struct wl_log_entry *entry = wl_model_log_at(model, i);
        if (found && entry->kind == WL_EVENT_MARK)
            return strcmp(entry->text, scene->label) != 0;
        if (found || entry->kind != WL_EVENT_WARNING || strcmp(entry->name, topic) != 0)
            continue;
        if (entry->time_ns <= wl_model_sample(model, 0).time_ns)
            return false;
        found = true;
    }
    return false;
}

void wl_find_alerts(const struct wl_scene *scene, bool earlier_too, struct wl_remarks *remarks)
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
    for (enum wl_outcome outcome = 0; outcome < WL_OUTCOME_COUNT; outcome++)
        if (calls_for_alert(counts, outcome))
            REMARK(WL_ROLE_WARNING, "%" PRIu64 " of %s %s: %s%s", counts->status[outcome],
                   wl_count_words(counts->sent, "key").text, wl_outcome_name(outcome),
                   wl_reasons_phrase(counts, outcome).text,
                   outcome == WL_OUTCOME_WRONG ? " (view 4)" : "");
    add(remarks, WL_ROLE_WARNING, wl_damaged_stages_phrase(scene->model).text);
    const struct wl_note *warning = NULL;
    for (size_t i = 0; (warning = wl_model_warning_at(scene->model, i)) != NULL; i++) {
        if (!is_of_another_segment(scene, warning->name))
            add(remarks, WL_ROLE_WARNING, warning->value);
        else if (earlier_too)
            REMARK(WL_ROLE_FAINT, "in another segment: %s", warning->value);
    }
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
static void say_how_it_feels(const struct wl_scene *scene, struct wl_remarks *remarks)
{
    const struct wl_summary *summary = &scene->summary;
    const bool letters = scene->workload == WL_WORKLOAD_TYPING && !scene->state->no_insert_mode;
    const struct wl_counts *counts = &summary->counts;
    const struct wl_stats *visible = &summary->figures[WL_FIGURE_VISIBLE];
    const struct wl_stats *settle = &summary->figures[WL_FIGURE_SETTLE];
    const struct wl_stats *first = visible->count > 0 ? visible : &summary->figures[WL_FIGURE_RTT];
    const uint64_t untimed = counts->sent - counts->finished;
    const bool excused = untimed <= counts->status[WL_OUTCOME_OVERLAPPED] + counts->host_delayed &&
                         (untimed <= 1 || 10 * untimed <= counts->sent);
    char text[WL_SENTENCE_SIZE];
    if (*wl_slow_text(summary, text) == '\0' && first->count > 0)
        wl_text_append(text, sizeof text, "half %s within %s%s%s",
                       first == visible ? "show" : "are answered", TIME(first->median.ns),
                       settle->count > 0 ? ", and all settle within " : "",
                       settle->count > 0 ? TIME(settle->max_ns) : "");
    if (counts->status[WL_OUTCOME_LOST] > 0)
        REMARK(WL_ROLE_BAD, "Loses %" PRIu64 " of %s%s%s.", counts->status[WL_OUTCOME_LOST],
               wl_count_words(counts->sent, "key").text, *text != '\0' ? "; " : "", text);
    else if (counts->slow > 0)
        REMARK(WL_ROLE_WARNING, "%s: %s.", mostly_slow(summary) ? "Lags" : "Stutters", text);
    else if (summary->stalls.count > 0)
        REMARK(WL_ROLE_WARNING, "Stalls for up to %s%s%s.", TIME(summary->stalls.longest_ns),
               *text != '\0' ? "; " : "", text);
    else if (wl_summary_knows_slow(summary) && excused)
        REMARK(WL_ROLE_GOOD, "%s: %s.", letters ? "Letters keep up" : "Keeps up", text);
    else if (*text != '\0')
        REMARK(WL_ROLE_TITLE, "Of the timed keys, %s.", text);
}

static void say_how_real_use_feels(const struct wl_scene *scene, struct wl_remarks *remarks)
{
    const struct wl_counts *counts = &scene->summary.counts;
    const struct wl_stats *visible = &scene->summary.figures[WL_FIGURE_VISIBLE];
    const struct wl_stats *catch_up = &scene->phrases.catch_up;
    const uint64_t lost = counts->status[WL_OUTCOME_LOST];
    struct wl_phrase text = {""};
    if (lost > 0)
        text = wl_phrase("Loses %" PRIu64 " of %s", lost, wl_count_words(counts->sent, "key").text);
    if (visible->count > 0)
        wl_list_add(&text, "; ",
                    wl_phrase("19 keys in 20 show within %s", TIME(visible->p95.ns)).text);
    if (catch_up->count > 0 && lost == 0)
        wl_phrase_add(&text, "; catching up takes up to %s", TIME(catch_up->max_ns));
    if (text.text[0] != '\0')
        REMARK(lost > 0 ? WL_ROLE_BAD : WL_ROLE_TITLE, "%s.", text.text);
}

static void add_finding(struct wl_remarks *remarks, const struct wl_finding *finding)
{
    const int at = remarks->count;
    add(remarks, WL_ROLE_TEXT, finding->text.text);
    if (remarks->count > at)
        wl_text_append(remarks->items[at].brief, sizeof remarks->items[at].brief, "%s.",
                       finding->headline);
}

static void predict_next_value(const struct wl_scene *scene, struct wl_remarks *remarks)
{
    const struct wl_ui_knob *knob = wl_chosen_knob(scene);
    const size_t next = wl_knob_value_index(knob) + 1;
    /* It knows nothing of keys that queue, and so would always favour the higher cap. */
    if (next >= knob->value_count || scene->ui->pinned.set ||
        wl_workload_has_phrases(scene->workload))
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
    remarks->count = 0;
    if (scene->kinds.count > 0)
        add(remarks, WL_ROLE_TITLE, wl_worst_kind_phrase(&scene->kinds).text);
    else if (wl_workload_has_phrases(scene->workload))
        say_how_real_use_feels(scene, remarks);
    else
        say_how_it_feels(scene, remarks);
    if (remarks->count == 0)
        return;
    struct wl_findings findings;
    wl_segment_findings(scene->model, scene->segment, &findings);
    if (findings.count > 0)
        add_finding(remarks, &findings.items[0]);
    else
        add(remarks, WL_ROLE_TEXT, wl_no_findings_phrase(scene->model, scene->segment).text);
    const bool offers_real_use = scene->state->workload == WL_WORKLOAD_TYPING &&
                                 scene->state->replay == NULL && !scene->state->no_insert_mode;
    if (offers_real_use)
        add(remarks, WL_ROLE_FAINT,
            "These are only letters. u starts real use: it presses Enter and scrolls here.");
    for (size_t i = 1; i < findings.count; i++)
        add_finding(remarks, &findings.items[i]);
    predict_next_value(scene, remarks);
}
