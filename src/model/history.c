#include "history.h"

#include <stdlib.h>
#include <string.h>

/* A large checkpoint puts the next one off, which bounds their memory. */
enum { SPACING_MIN = 1024, BYTES_PER_SAMPLE = 4 };

/* A group's members need no copy: a seek only changes how many of them count. */
struct wl_saved_group {
    struct wl_group *group;
    struct wl_group_extent extent;
};

bool wl_history_append(struct wl_history *history, const struct wl_event *event,
                       size_t samples_before)
{
    char *texts = calloc(1, strlen(event->segment) + strlen(event->name) + event->value_len + 3);
    struct wl_past_event *past =
        texts != NULL ? wl_chunks_append(&history->events, sizeof *past) : NULL;
    if (past == NULL) {
        free(texts);
        return false;
    }
    char *name = stpcpy(texts, event->segment) + 1;
    char *value = stpcpy(name, event->name) + 1;
    *past = (struct wl_past_event){samples_before, *event, texts};
    past->event.segment = texts;
    past->event.name = name;
    past->event.value = memcpy(value, event->value, event->value_len);
    return true;
}

const struct wl_past_event *wl_history_at(const struct wl_history *history, size_t index)
{
    return wl_chunks_at(&history->events, sizeof(struct wl_past_event), index);
}

size_t wl_history_count_at(const struct wl_history *history, size_t samples, int64_t time_ns)
{
    size_t count = 0;
    for (size_t end = history->events.count; count < end;) {
        const size_t middle = count + (end - count) / 2;
        if (wl_history_at(history, middle)->samples_before < samples)
            count = middle + 1;
        else
            end = middle;
    }
    while (count < history->events.count &&
           wl_history_at(history, count)->samples_before == samples &&
           wl_history_at(history, count)->event.time_ns <= time_ns)
        count++;
    return count;
}

static struct wl_checkpoint *checkpoint_at(const struct wl_history *history, size_t index)
{
    return wl_chunks_at(&history->checkpoints, sizeof(struct wl_checkpoint), index);
}

void wl_history_offer(struct wl_history *history, const struct wl_model_extent *position,
                      struct wl_group *groups)
{
    const size_t taken = history->checkpoints.count;
    if (position->samples <
        (taken > 0 ? checkpoint_at(history, taken - 1)->next_samples : SPACING_MIN))
        return;
    size_t count = 1;
    for (const struct wl_group *group = groups->older; group != NULL; group = group->older)
        count++;
    struct wl_saved_group *saved = malloc(count * sizeof *saved);
    struct wl_checkpoint *checkpoint =
        saved != NULL ? wl_chunks_append(&history->checkpoints, sizeof *checkpoint) : NULL;
    if (checkpoint == NULL) {
        free(saved);
        return;
    }
    const size_t bytes = count * sizeof *saved;
    for (size_t i = 0; i < count; i++, groups = groups->older)
        saved[i] = (struct wl_saved_group){groups, wl_group_extent(groups)};
    *checkpoint = (struct wl_checkpoint){
        *position, position->samples + SPACING_MIN + bytes / BYTES_PER_SAMPLE, count, saved};
}

const struct wl_checkpoint *wl_history_checkpoint(const struct wl_history *history, size_t samples)
{
    for (size_t i = history->checkpoints.count; i-- > 0;)
        if (checkpoint_at(history, i)->position.samples <= samples)
            return checkpoint_at(history, i);
    return NULL;
}

void wl_checkpoint_restore(const struct wl_checkpoint *checkpoint)
{
    for (size_t i = 0; i < checkpoint->group_count; i++)
        wl_group_restore(checkpoint->groups[i].group, checkpoint->groups[i].extent);
}

void wl_history_free(struct wl_history *history)
{
    for (size_t i = 0; i < history->events.count; i++)
        free(wl_history_at(history, i)->texts);
    for (size_t i = 0; i < history->checkpoints.count; i++)
        free(checkpoint_at(history, i)->groups);
    wl_chunks_free(&history->events);
    wl_chunks_free(&history->checkpoints);
}
