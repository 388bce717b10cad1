/* Saves and restores the groups' running figures. Their members need no copy: a seek only changes
 * how many of them count. */
#include "checkpoints.h"

#include <stdlib.h>

/* A large checkpoint puts the next one off, which bounds their memory. */
enum { SPACING_MIN = 1024, BYTES_PER_SAMPLE = 4 };

struct wl_saved_group {
    struct wl_group *group;
    size_t members;
    struct wl_tally tally;
    struct wl_fine *fine;
};

static struct wl_checkpoint *checkpoint_at(const struct wl_model *model, size_t index)
{
    return wl_chunks_at(&model->checkpoints, sizeof(struct wl_checkpoint), index);
}

static struct wl_group *group_at(const struct wl_model *model, size_t index)
{
    return model->segments.items[index / WL_WORKLOAD_COUNT].groups[index % WL_WORKLOAD_COUNT];
}

/* NULL for NULL or when out of memory; a group works without its histograms. */
static struct wl_fine *copy_fine(const struct wl_fine *fine, size_t *bytes)
{
    struct wl_fine *copy = fine != NULL ? calloc(WL_SERIES_COUNT, sizeof *copy) : NULL;
    for (size_t i = 0; copy != NULL && i < (size_t)WL_SERIES_COUNT * WL_FINE_PAGES; i++) {
        const struct wl_fine_page *page = fine[i / WL_FINE_PAGES].pages[i % WL_FINE_PAGES];
        struct wl_fine_page **target = &copy[i / WL_FINE_PAGES].pages[i % WL_FINE_PAGES];
        if (page == NULL)
            continue;
        *target = malloc(sizeof *page);
        if (*target == NULL) {
            wl_series_fine_free(copy);
            return NULL;
        }
        **target = *page;
        *bytes += sizeof *page;
    }
    return copy;
}

void wl_checkpoints_offer(struct wl_model *model)
{
    const size_t taken = model->checkpoints.count;
    const size_t samples = model->position.samples;
    if (samples < (taken > 0 ? checkpoint_at(model, taken - 1)->next_samples : SPACING_MIN))
        return;
    const size_t slots = model->segments.count * WL_WORKLOAD_COUNT;
    size_t count = 0;
    for (size_t i = 0; i < slots; i++)
        count += group_at(model, i) != NULL;
    struct wl_saved_group *groups = count > 0 ? malloc(count * sizeof *groups) : NULL;
    struct wl_checkpoint *checkpoint =
        groups != NULL ? wl_chunks_append(&model->checkpoints, sizeof *checkpoint) : NULL;
    if (checkpoint == NULL) {
        free(groups);
        return;
    }
    size_t bytes = count * sizeof *groups;
    for (size_t i = 0, saved = 0; i < slots; i++) {
        struct wl_group *group = group_at(model, i);
        if (group != NULL)
            groups[saved++] = (struct wl_saved_group){group, group->members.count, group->tally,
                                                      copy_fine(group->fine, &bytes)};
    }
    *checkpoint =
        (struct wl_checkpoint){model->position, model->counts,
                               samples + SPACING_MIN + bytes / BYTES_PER_SAMPLE, count, groups};
}

const struct wl_checkpoint *wl_checkpoints_find(const struct wl_model *model, size_t samples)
{
    for (size_t i = model->checkpoints.count; i-- > 0;) {
        if (checkpoint_at(model, i)->position.samples <= samples)
            return checkpoint_at(model, i);
    }
    return NULL;
}

void wl_checkpoint_restore(struct wl_model *model, const struct wl_checkpoint *checkpoint)
{
    size_t bytes = 0;
    model->position = checkpoint->position;
    model->counts = checkpoint->counts;
    for (size_t i = 0; i < checkpoint->group_count; i++) {
        const struct wl_saved_group *saved = &checkpoint->groups[i];
        saved->group->members.count = saved->members;
        saved->group->tally = saved->tally;
        saved->group->fine = copy_fine(saved->fine, &bytes);
    }
}

void wl_checkpoints_free(struct wl_model *model)
{
    for (size_t i = 0; i < model->checkpoints.count; i++) {
        const struct wl_checkpoint *checkpoint = checkpoint_at(model, i);
        for (size_t k = 0; k < checkpoint->group_count; k++)
            wl_series_fine_free(checkpoint->groups[k].fine);
        free(checkpoint->groups);
    }
    wl_chunks_free(&model->checkpoints);
}
