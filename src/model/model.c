/* Takes events into the model, and moves back and forth in them. */
#include <stdlib.h>
#include <string.h>

#include "checkpoints.h"
#include "history.h"
#include "wirelag/spark.h"
#include "wirelag/text.h"

/* Back to before the first event, with everything that is stored left in place. */
static void rewind_model(struct wl_model *model)
{
    wl_segments_reset_groups(&model->segments);
    wl_notes_reset(&model->notes);
    wl_spark_clear(model->spark);
    model->shared.budget_ns = WL_NO_TIME;
    model->shared.latency_timer_ns = 0;
    model->counts = (struct wl_counts){0};
    model->position = (struct wl_bookmark){.current_segment = WL_NO_SEGMENT};
}

struct wl_model *wl_model_new(void)
{
    struct wl_model *model = calloc(1, sizeof *model);
    if (model == NULL || (model->spark = wl_spark_new()) == NULL) {
        free(model);
        return NULL;
    }
    rewind_model(model);
    return model;
}

void wl_model_reset(struct wl_model *model)
{
    rewind_model(model);
    wl_segments_keep_only(&model->segments, WL_NO_SEGMENT);
    wl_chunks_free(&model->shared.store);
    wl_history_free(&model->history);
    wl_checkpoints_free(model);
    model->problem.text[0] = '\0';
}

void wl_model_free(struct wl_model *model)
{
    if (model == NULL)
        return;
    wl_model_reset(model);
    wl_density_cache_free(&model->shared.density);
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

static void move_to(struct wl_bookmark *position, size_t segment)
{
    position->current_segment = segment;
    if (segment >= position->segments)
        position->segments = segment + 1;
}

/* Counts the stored sample that the position has reached. */
static bool count_sample(struct wl_model *model, const struct wl_record *record)
{
    struct wl_bookmark *position = &model->position;
    struct wl_segment *segment = &model->segments.items[record->segment];
    const enum wl_workload workload = record->sample.workload;
    struct wl_group **group = &segment->groups[workload];
    if (*group == NULL)
        *group = wl_group_new(&model->shared, segment->label, record->segment, workload);
    if (*group == NULL || !wl_group_add(*group, record, position->samples))
        return false;
    wl_counts_add(&model->counts, &record->sample, record->fault, model->shared.budget_ns);
    position->samples++;
    position->current_workload = workload;
    position->time_ns = wl_max_ns(position->time_ns, record->time_ns);
    move_to(position, record->segment);
    return true;
}

static bool add_sample(struct wl_model *model, const struct wl_event *event)
{
    struct wl_chunks *store = &model->shared.store;
    const struct wl_record record = {
        .sample = event->sample,
        .time_ns = event->time_ns,
        .segment = wl_segments_enter(&model->segments, event->segment),
        .fault = wl_event_fault(event),
    };
    if (record.segment == WL_NO_SEGMENT || store->count == WL_SAMPLES_MAX ||
        !wl_store_append(store, &record))
        return false;
    const bool counted = count_sample(model, &record);
    store->count = model->position.samples;
    if (counted && model->keeps_history)
        wl_checkpoints_offer(model);
    return counted;
}

static uint64_t count_outliers(const struct wl_group *group, int64_t budget_ns)
{
    struct wl_counts counts = {0};
    for (size_t i = 0; i < group->members.count; i++) {
        const struct wl_record record = wl_group_member(group, i);
        wl_counts_add(&counts, &record.sample, record.fault, budget_ns);
    }
    return counts.outliers;
}

/* A setting holds for the whole session, wherever in it its row stands. */
static void apply_setting(struct wl_model *model, const struct wl_event *event)
{
    struct wl_shared *shared = &model->shared;
    const int64_t old_budget_ns = shared->budget_ns;
    const bool new_budget =
        wl_event_budget(event, &shared->budget_ns) && shared->budget_ns != old_budget_ns;
    if (strcmp(event->name, "latency_timer_ms") == 0) {
        double ms = 0;
        shared->latency_timer_ns = wl_parse_double(event->value, &ms) ? ms * (double)WL_MS : 0;
    } else if (!new_budget) {
        return;
    }
    if (new_budget)
        model->counts.outliers = 0;
    for (size_t i = 0; i < model->position.segments * WL_WORKLOAD_COUNT; i++) {
        struct wl_group *group =
            model->segments.items[i / WL_WORKLOAD_COUNT].groups[i % WL_WORKLOAD_COUNT];
        if (group == NULL)
            continue;
        wl_group_drop_summaries(group);
        if (new_budget) {
            group->tally.counts.outliers = count_outliers(group, shared->budget_ns);
            model->counts.outliers += group->tally.counts.outliers;
        }
    }
}

static bool apply_other(struct wl_model *model, const struct wl_event *event)
{
    model->position.time_ns = wl_max_ns(model->position.time_ns, event->time_ns);
    if (event->kind == WL_EVENT_MARK) {
        const size_t segment = wl_segments_enter(&model->segments, event->segment);
        if (segment == WL_NO_SEGMENT)
            return false;
        move_to(&model->position, segment);
    } else if (event->kind == WL_EVENT_META) {
        apply_setting(model, event);
    } else if (event->kind == WL_EVENT_PROFILER) {
        wl_spark_line(model->spark, event->value, event->value_len);
    }
    return wl_notes_add(&model->notes, event);
}

static bool add_other(struct wl_model *model, const struct wl_event *event)
{
    if (model->keeps_history && !wl_history_append(&model->history, event, model->position.samples))
        return false;
    model->position.past_events = model->history.count;
    return apply_other(model, event);
}

void wl_model_add(struct wl_model *model, const struct wl_event *event)
{
    if (event->kind == WL_EVENT_RX || event->kind == WL_EVENT_TX)
        return;
    if (model->position.samples < model->shared.store.count ||
        model->position.past_events < model->history.count)
        wl_model_seek(model, SIZE_MAX, WL_NEVER);
    if (!(event->kind == WL_EVENT_SAMPLE ? add_sample(model, event) : add_other(model, event)))
        note_problem(model);
}

static void emit_to_model(void *context, const struct wl_event *event)
{
    wl_model_add(context, event);
}

struct wl_sink wl_model_sink(struct wl_model *model)
{
    return (struct wl_sink){emit_to_model, model};
}

void wl_model_clear(struct wl_model *model)
{
    struct wl_bookmark *position = &model->position;
    wl_segments_keep_only(&model->segments, position->current_segment);
    wl_chunks_free(&model->shared.store);
    wl_history_free(&model->history);
    wl_checkpoints_free(model);
    model->counts = (struct wl_counts){0};
    position->samples = position->past_events = 0;
    position->segments = model->segments.count;
    position->current_segment = position->segments > 0 ? 0 : WL_NO_SEGMENT;
}

void wl_model_keep_history(struct wl_model *model)
{
    model->keeps_history = true;
}

/* How many of the history's events a seek takes in. */
static size_t past_events_at(const struct wl_chunks *history, size_t samples, int64_t time_ns)
{
    size_t count = 0;
    for (size_t end = history->count; count < end;) {
        const size_t middle = count + (end - count) / 2;
        if (wl_history_at(history, middle)->samples_before < samples)
            count = middle + 1;
        else
            end = middle;
    }
    while (count < history->count && wl_history_at(history, count)->samples_before == samples &&
           wl_history_at(history, count)->time_ns <= time_ns)
        count++;
    return count;
}

static void count_up_to(struct wl_model *model, size_t samples)
{
    while (model->position.samples < samples) {
        const struct wl_record record = wl_store_at(&model->shared.store, model->position.samples);
        if (!count_sample(model, &record)) {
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
    for (size_t i = 0; i < checkpoint->position.past_events; i++) {
        const struct wl_event event = wl_history_event(wl_history_at(&model->history, i));
        if (!apply_other(model, &event))
            note_problem(model);
    }
    wl_checkpoint_restore(model, checkpoint);
}

void wl_model_seek(struct wl_model *model, size_t samples, int64_t time_ns)
{
    struct wl_bookmark *position = &model->position;
    if (samples > model->shared.store.count)
        samples = model->shared.store.count;
    const size_t past_events = past_events_at(&model->history, samples, time_ns);
    if (samples == position->samples && past_events == position->past_events)
        return;
    const struct wl_checkpoint *checkpoint = wl_checkpoints_find(model, samples);
    /* Playing passes each checkpoint by a few samples, and those are quicker to count. */
    const bool far_ahead =
        checkpoint != NULL && checkpoint->position.samples > position->samples + WL_EXACT_MAX;
    if (samples < position->samples || past_events < position->past_events || far_ahead)
        jump_to(model, checkpoint);
    for (; position->past_events < past_events; position->past_events++) {
        const struct wl_past_event *past = wl_history_at(&model->history, position->past_events);
        const struct wl_event event = wl_history_event(past);
        count_up_to(model, past->samples_before);
        if (!apply_other(model, &event))
            note_problem(model);
    }
    count_up_to(model, samples);
}
