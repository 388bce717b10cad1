/* Takes events in, moves back and forth in them, and answers questions about them. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "history.h"
#include "notes.h"
#include "segments.h"
#include "wirelag/base/text.h"
#include "wirelag/spark/spark.h"

enum { QUICKER_TO_COUNT = 4096 }; /* samples, than to go by way of a checkpoint */

struct wl_model {
    struct wl_shared shared;
    struct wl_segments segments;
    struct wl_notes notes;
    struct wl_spark *spark;
    struct wl_model_extent position;
    bool keeps_history;
    struct wl_history history;
    struct wl_error problem; /* empty while every event has been taken */
};

/* Back to before the first event, with everything that is stored left in place. */
static void rewind_model(struct wl_model *model)
{
    for (struct wl_group *group = model->segments.groups; group != NULL; group = group->older)
        wl_group_restore(group, (struct wl_group_extent){0});
    wl_notes_reset(&model->notes);
    wl_spark_clear(model->spark);
    model->shared.settings =
        (struct wl_recorded_settings){.budget.ns = WL_NO_TIME, .records_stalls = true};
    model->position = (struct wl_model_extent){.current_segment = WL_NO_SEGMENT};
}

struct wl_model *wl_model_new(void)
{
    struct wl_model *model = calloc(1, sizeof *model);
    if (model == NULL || (model->spark = wl_spark_new()) == NULL) {
        free(model);
        return NULL;
    }
    model->shared.model = model;
    rewind_model(model);
    return model;
}

void wl_model_reset(struct wl_model *model)
{
    rewind_model(model);
    wl_segments_keep_only(&model->segments, WL_NO_SEGMENT);
    wl_shared_forget_samples(&model->shared);
    wl_history_free(&model->history);
    model->problem.text[0] = '\0';
}

void wl_model_free(struct wl_model *model)
{
    if (model == NULL)
        return;
    wl_model_reset(model);
    wl_spark_free(model->spark);
    free(model);
}

static void note_problem(struct wl_model *model)
{
    if (model->problem.text[0] != '\0')
        return;
    if (model->segments.count == WL_SEGMENTS_MAX)
        wl_error_set(&model->problem,
                     "the limit of %d segments was reached; samples under further labels are in "
                     "no figure",
                     WL_SEGMENTS_MAX);
    else if (model->shared.store.count == WL_SAMPLES_MAX)
        wl_error_set(&model->problem,
                     "the limit of %d samples was reached; further ones are in no figure",
                     WL_SAMPLES_MAX);
    else
        wl_error_set(&model->problem, "out of memory after %zu samples; some are in no figure",
                     model->shared.store.count);
    const struct wl_event warning =
        wl_event_text(WL_EVENT_WARNING, model->position.time_ns, "model", model->problem.text);
    wl_notes_add(&model->notes, &warning);
}

static void move_to(struct wl_model_extent *position, size_t segment)
{
    position->current_segment = segment;
    if (segment >= position->segments)
        position->segments = segment + 1;
}

/* Counts the stored sample that the position has reached. */
static bool count_sample(struct wl_model *model)
{
    struct wl_model_extent *position = &model->position;
    const struct wl_record record = wl_shared_record(&model->shared, position->samples);
    const enum wl_workload workload = record.sample.workload;
    struct wl_group *group =
        wl_segments_group(&model->segments, record.segment, workload, &model->shared);
    if (group == NULL || !wl_group_add(group, &record, position->samples))
        return false;
    wl_counts_add(&model->position.counts, &record.sample, record.reason,
                  model->shared.settings.budget);
    position->damaged_stages +=
        wl_stored_at(&model->shared.store, position->samples)->stages_damaged;
    position->samples++;
    position->current_workload = workload;
    position->time_ns = wl_max_ns(position->time_ns, record.time_ns);
    move_to(position, record.segment);
    return true;
}

/* In key notation it has its name, or is spelt out as a sequence that ends in A. */
static bool scrolls_up(const struct wl_event *event)
{
    if (event->sample.key_kind != WL_KEY_KIND_SCROLL || event->value_len == 0)
        return false;
    return strcasecmp(event->value, "<Up>") == 0 || event->value[event->value_len - 1] == 'A';
}

static bool add_sample(struct wl_model *model, const struct wl_event *event)
{
    struct wl_chunks *store = &model->shared.store;
    const struct wl_record record = {
        .sample = event->sample,
        .time_ns = event->time_ns,
        .segment = wl_segments_enter(&model->segments, event->segment),
        .reason = wl_event_reason(event),
        .scrolls_up = scrolls_up(event),
    };
    if (record.segment == WL_NO_SEGMENT || store->count == WL_SAMPLES_MAX ||
        !wl_store_append(store, &record))
        return false;
    const bool has_stages = wl_shared_add_stages(&model->shared, event);
    const bool counted = count_sample(model);
    store->count = model->position.samples;
    if (counted && model->keeps_history)
        wl_history_offer(&model->history, &model->position, model->segments.groups);
    return counted && has_stages;
}

static void recount(struct wl_model *model)
{
    struct wl_counts *counts = &model->position.counts;
    *counts = (struct wl_counts){0};
    for (size_t i = 0; i < model->position.samples; i++) {
        const struct wl_record record = wl_shared_record(&model->shared, i);
        wl_counts_add(counts, &record.sample, record.reason, model->shared.settings.budget);
    }
}

static bool is_of_kind(const char *target, const char *kind)
{
    const size_t len = strcspn(target, " ");
    return len == strlen(kind) && memcmp(target, kind, len) == 0;
}

/* A session records its target as the option's name, a space and its value. */
static void read_target(struct wl_recorded_settings *settings, const char *target)
{
    const bool is_port_url = is_of_kind(target, "port") && strstr(target, "://") != NULL;
    settings->baud_is_emulated = is_of_kind(target, "sim") || is_of_kind(target, "exec");
    settings->over_network = is_of_kind(target, "tcp") || is_port_url;
}

static void apply_setting(struct wl_model *model, const struct wl_event *event)
{
    struct wl_recorded_settings *settings = &model->shared.settings;
    const int64_t old_budget_ns = settings->budget.ns;
    if (wl_event_budget(event, &settings->budget.ns) && settings->budget.ns != old_budget_ns) {
        recount(model);
    } else if (strcmp(event->name, "format") == 0) {
        uint64_t format = 0;
        const bool is_old = wl_parse_u64(event->value, &format) && format <= 2;
        settings->records_stalls = !is_old;
        if (settings->budget.settle_only != is_old) {
            settings->budget.settle_only = is_old;
            recount(model);
        }
    } else if (strcmp(event->name, "latency_timer_ms") == 0) {
        double ms = 0;
        settings->latency_timer_ns = wl_parse_double(event->value, &ms) ? ms * (double)WL_MS : 0;
    } else if (strcmp(event->name, "target") == 0) {
        read_target(settings, event->value);
    } else if (strcmp(event->name, WL_META_PACED) == 0 && strcmp(event->value, "no") == 0) {
        settings->unpaced = true;
        recount(model);
    } else {
        return;
    }
    for (struct wl_group *group = model->segments.groups; group != NULL; group = group->older)
        group->revision++;
}

static bool apply_stall(struct wl_model *model, const struct wl_event *event)
{
    const size_t segment = wl_segments_enter(&model->segments, event->segment);
    enum wl_workload workload;
    if (segment == WL_NO_SEGMENT || !wl_workload_parse(event->name, &workload))
        return false;
    if (segment >= model->position.segments)
        model->position.segments = segment + 1;
    struct wl_group *group = wl_segments_group(&model->segments, segment, workload, &model->shared);
    return group != NULL && wl_group_add_stall(group, event);
}

static bool apply_other(struct wl_model *model, const struct wl_event *event)
{
    model->position.time_ns = wl_max_ns(model->position.time_ns, event->time_ns);
    if (event->kind == WL_EVENT_MARK) {
        const size_t segment = wl_segments_enter(&model->segments, event->segment);
        if (segment == WL_NO_SEGMENT)
            return false;
        move_to(&model->position, segment);
    } else if (event->kind == WL_EVENT_STALL) {
        if (!apply_stall(model, event))
            return false;
    } else if (event->kind == WL_EVENT_META) {
        apply_setting(model, event);
    } else if (event->kind == WL_EVENT_PROFILER) {
        wl_spark_line(model->spark, event->value, event->value_len);
    }
    return wl_notes_add(&model->notes, event);
}

static bool add_other(struct wl_model *model, const struct wl_event *event)
{
    if (event->kind == WL_EVENT_RESPONSE || event->kind == WL_EVENT_LATEST)
        return wl_shared_add_response(&model->shared, event);
    if (model->keeps_history && !wl_history_append(&model->history, event, model->position.samples))
        return false;
    model->position.past_events = model->history.events.count;
    return apply_other(model, event);
}

/* Decided once, as it comes, so that a replay finds the stall in the same group from any side. */
static enum wl_workload workload_of_stall(const struct wl_model *model, const char *name)
{
    const enum wl_workload current = model->position.current_workload;
    enum wl_workload workload;
    if (!wl_workload_add(name, &workload))
        return current;
    if (workload != WL_WORKLOAD_EDIT)
        return workload;
    return wl_workload_edits(current) ? current : WL_WORKLOAD_LINE_END;
}

static bool add_event(struct wl_model *model, const struct wl_event *event)
{
    if (event->kind == WL_EVENT_SAMPLE)
        return add_sample(model, event);
    if (event->kind != WL_EVENT_STALL)
        return add_other(model, event);
    struct wl_event stall = *event;
    stall.name = wl_workload_name(workload_of_stall(model, event->name));
    return add_other(model, &stall);
}

void wl_model_add(struct wl_model *model, const struct wl_event *event)
{
    if (event->kind == WL_EVENT_RX || event->kind == WL_EVENT_TX)
        return;
    if (model->position.samples < model->shared.store.count ||
        model->position.past_events < model->history.events.count)
        wl_model_seek(model, SIZE_MAX, WL_NEVER);
    if (!add_event(model, event))
        note_problem(model);
}

void wl_model_clear(struct wl_model *model)
{
    struct wl_model_extent *position = &model->position;
    wl_segments_keep_only(&model->segments, position->current_segment);
    wl_shared_forget_samples(&model->shared);
    wl_history_free(&model->history);
    model->position.counts = (struct wl_counts){0};
    position->damaged_stages = 0;
    position->samples = position->past_events = 0;
    position->segments = model->segments.count;
    position->current_segment = position->segments > 0 ? 0 : WL_NO_SEGMENT;
}

void wl_model_keep_history(struct wl_model *model)
{
    model->keeps_history = true;
}

bool wl_model_keeps_history(const struct wl_model *model)
{
    return model->keeps_history;
}

static void count_up_to(struct wl_model *model, size_t samples)
{
    while (model->position.samples < samples) {
        if (!count_sample(model)) {
            note_problem(model);
            model->position.samples++;
        }
    }
}

/* A checkpoint holds what samples add up to. The other events are few, and are taken in again. */
static void jump_to(struct wl_model *model, const struct wl_checkpoint *checkpoint)
{
    rewind_model(model);
    if (checkpoint == NULL)
        return;
    for (size_t i = 0; i < checkpoint->position.past_events; i++)
        if (!apply_other(model, &wl_history_at(&model->history, i)->event))
            note_problem(model);
    model->position = checkpoint->position;
    wl_checkpoint_restore(checkpoint);
}

void wl_model_seek(struct wl_model *model, size_t samples, int64_t time_ns)
{
    struct wl_model_extent *position = &model->position;
    if (samples > model->shared.store.count)
        samples = model->shared.store.count;
    const size_t past_events = wl_history_count_at(&model->history, samples, time_ns);
    if (samples == position->samples && past_events == position->past_events)
        return;
    const struct wl_checkpoint *checkpoint = wl_history_checkpoint(&model->history, samples);
    /* Playing passes each checkpoint by a few samples, and those are quicker to count. */
    const bool far_ahead =
        checkpoint != NULL && checkpoint->position.samples > position->samples + QUICKER_TO_COUNT;
    if (samples < position->samples || past_events < position->past_events || far_ahead)
        jump_to(model, checkpoint);
    for (; position->past_events < past_events; position->past_events++) {
        const struct wl_past_event *past = wl_history_at(&model->history, position->past_events);
        count_up_to(model, past->samples_before);
        if (!apply_other(model, &past->event))
            note_problem(model);
    }
    count_up_to(model, samples);
}

enum wl_status wl_model_status(const struct wl_model *model, struct wl_error *err)
{
    if (model->problem.text[0] == '\0')
        return WL_OK;
    return wl_fail(err, WL_ERR_FILE, "%s", model->problem.text);
}

size_t wl_model_sample_count(const struct wl_model *model)
{
    return model->position.samples;
}

size_t wl_model_stored_count(const struct wl_model *model)
{
    return model->shared.store.count;
}

struct wl_record wl_model_sample(const struct wl_model *model, size_t index)
{
    return wl_shared_record(&model->shared, index);
}

const struct wl_shared *wl_model_shared(const struct wl_model *model)
{
    return &model->shared;
}

const struct wl_counts *wl_model_counts(const struct wl_model *model)
{
    return &model->position.counts;
}

size_t wl_model_segment_count(const struct wl_model *model)
{
    return model->position.segments;
}

const char *wl_model_segment_label(const struct wl_model *model, size_t segment)
{
    return segment < model->segments.count ? model->segments.items[segment].label : "";
}

size_t wl_model_find_segment(const struct wl_model *model, const char *label)
{
    const size_t segment = wl_segments_find(&model->segments, label);
    return segment < model->position.segments ? segment : WL_NO_SEGMENT;
}

enum wl_status wl_model_require_segment(const struct wl_model *model, const char *path,
                                        const char *label, struct wl_error *err)
{
    if (wl_model_find_segment(model, label) != WL_NO_SEGMENT)
        return WL_OK;
    char labels[240] = "";
    for (size_t i = 0; i < wl_model_segment_count(model) && i < 8; i++)
        wl_text_append(labels, sizeof labels, "%s'%s'", i > 0 ? ", " : "; it has ",
                       wl_model_segment_label(model, i));
    return wl_fail(err, WL_ERR_USAGE, "%.100s has no segment '%.128s'%s%s", path, label, labels,
                   wl_model_segment_count(model) > 8 ? " and more" : "");
}

size_t wl_model_current_segment(const struct wl_model *model)
{
    return model->position.current_segment;
}

enum wl_workload wl_model_current_workload(const struct wl_model *model)
{
    return model->position.current_workload;
}

const struct wl_group *wl_model_group(const struct wl_model *model, size_t segment,
                                      enum wl_workload workload)
{
    if (segment >= model->position.segments || workload >= WL_WORKLOAD_COUNT)
        return NULL;
    struct wl_group *const *groups = model->segments.items[segment].groups;
    const struct wl_group *group = groups != NULL ? groups[workload] : NULL;
    if (group == NULL || group->members.count + group->warmup + group->stall_count == 0)
        return NULL;
    return group;
}

const struct wl_group *wl_model_next_group(const struct wl_model *model,
                                           const struct wl_group *after)
{
    size_t at = after == NULL ? 0 : after->segment * WL_WORKLOAD_COUNT + after->workload + 1;
    for (; at < model->position.segments * WL_WORKLOAD_COUNT; at++) {
        const struct wl_group *group = wl_model_group(model, at / WL_WORKLOAD_COUNT,
                                                      (enum wl_workload)(at % WL_WORKLOAD_COUNT));
        if (group != NULL)
            return group;
    }
    return NULL;
}

const char *wl_model_meta(const struct wl_model *model, const char *name)
{
    return wl_note_table_find(&model->notes.meta, name);
}

const struct wl_note *wl_model_meta_at(const struct wl_model *model, size_t index)
{
    return index < model->notes.meta.count ? &model->notes.meta.notes[index] : NULL;
}

const struct wl_note *wl_model_warning_at(const struct wl_model *model, size_t index)
{
    return index < model->notes.warnings.count ? &model->notes.warnings.notes[index] : NULL;
}

bool wl_model_text_state(const struct wl_model *model, enum wl_text_state *state)
{
    const char *name = wl_model_meta(model, WL_META_TEXT);
    for (*state = 0; name != NULL && *state < WL_TEXT_STATE_COUNT; (*state)++)
        if (strcasecmp(name, wl_text_state_name(*state)) == 0)
            return true;
    return false;
}

uint64_t wl_model_damaged_stages(const struct wl_model *model)
{
    return model->position.damaged_stages;
}

bool wl_model_is_simulated(const struct wl_model *model)
{
    const char *text = wl_model_meta(model, "simulated");
    bool simulated = false;
    return text != NULL && wl_parse_bool(text, &simulated) && simulated;
}

int64_t wl_model_budget_ns(const struct wl_model *model)
{
    return model->shared.settings.budget.ns;
}

const struct wl_recorded_settings *wl_model_settings(const struct wl_model *model)
{
    return &model->shared.settings;
}

size_t wl_model_log_count(const struct wl_model *model)
{
    return model->notes.logged < WL_LOG_MAX ? (size_t)model->notes.logged : WL_LOG_MAX;
}

const struct wl_log_entry *wl_model_log_at(const struct wl_model *model, size_t index)
{
    const size_t count = wl_model_log_count(model);
    if (index >= count)
        return NULL;
    return &model->notes.log[(model->notes.logged - count + index) % WL_LOG_MAX];
}

const struct wl_link_history *wl_model_link(const struct wl_model *model)
{
    return &model->notes.link;
}

const struct wl_spark *wl_model_spark(const struct wl_model *model)
{
    return model->spark;
}
