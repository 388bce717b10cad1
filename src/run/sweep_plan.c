#include "wirelag/run/headless.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"

enum { BLOCK_SAMPLES = 25, ROUNDS_MAX = 20, TWO_ROUNDS_SAMPLES = 10 };

static enum wl_status find_knob(const struct wl_profile *profile, const char *name,
                                const struct wl_knob **knob, struct wl_error *err)
{
    *knob = wl_profile_knob(profile, name);
    if (*knob != NULL)
        return WL_OK;
    char names[256] = "";
    for (size_t i = 0; i < profile->knob_count; i++)
        wl_text_append(names, sizeof names, "%s%s", i > 0 ? ", " : "it has ",
                       profile->knobs[i].name);
    return wl_fail(err, WL_ERR_USAGE, "profile '%s' has no knob '%s'; %s", profile->name, name,
                   names[0] != '\0' ? names : "knobs are [knob.NAME] sections of a --profile file");
}

static enum wl_status read_values(struct wl_grid_axis *axis, const char *list, struct wl_error *err)
{
    for (const char *at = list;; at++) {
        const size_t len = strcspn(at, ",");
        if (len == 0 || len >= WL_KNOB_VALUE_SIZE || axis->count == WL_KNOB_MAX_VALUES)
            return wl_fail(err, WL_ERR_USAGE,
                           "--knob %s takes up to %d values of 1 to %d bytes, between commas",
                           axis->knob->name, WL_KNOB_MAX_VALUES, WL_KNOB_VALUE_SIZE - 1);
        char *value = axis->values[axis->count];
        snprintf(value, WL_KNOB_VALUE_SIZE, "%.*s", (int)len, at);
        for (size_t i = 0; i < axis->count; i++)
            if (strcmp(axis->values[i], value) == 0)
                return wl_fail(err, WL_ERR_USAGE, "--knob %s has '%s' twice", axis->knob->name,
                               value);
        struct wl_keys keys;
        if (wl_knob_keys(axis->knob, value, &keys, err) != WL_OK)
            return WL_ERR_USAGE;
        axis->count++;
        at += len;
        if (*at == '\0')
            return WL_OK;
    }
}

enum wl_status wl_grid_add(struct wl_grid *grid, const struct wl_profile *profile, const char *text,
                           struct wl_error *err)
{
    char name[2 * WL_KNOB_NAME_SIZE];
    const size_t name_len = strcspn(text, "=");
    snprintf(name, sizeof name, "%.*s", (int)name_len, text);
    const struct wl_knob *knob = NULL;
    if (find_knob(profile, name, &knob, err) != WL_OK)
        return WL_ERR_USAGE;
    for (size_t i = 0; i < grid->axis_count; i++)
        if (grid->axes[i].knob == knob)
            return wl_fail(err, WL_ERR_USAGE, "--knob %s is given twice", knob->name);

    struct wl_grid_axis *axis = &grid->axes[grid->axis_count];
    *axis = (struct wl_grid_axis){.knob = knob};
    if (text[name_len] == '\0' && knob->value_count > 0) {
        memcpy(axis->values, knob->values, sizeof axis->values);
        axis->count = knob->value_count;
    } else if (read_values(axis, text + name_len + (text[name_len] == '=' ? 1 : 0), err) != WL_OK) {
        return WL_ERR_USAGE;
    }
    grid->settings = (grid->axis_count++ == 0 ? 1 : grid->settings) * axis->count;
    if (grid->settings > WL_SWEEP_SETTINGS_MAX)
        return wl_fail(err, WL_ERR_USAGE, "the knobs make more than %d settings",
                       WL_SWEEP_SETTINGS_MAX);
    return WL_OK;
}

const char *wl_grid_value(const struct wl_grid *grid, size_t setting, size_t axis)
{
    for (size_t i = 0; i < axis; i++)
        setting /= grid->axes[i].count;
    return grid->axes[axis].values[setting % grid->axes[axis].count];
}

bool wl_grid_label(const struct wl_grid *grid, size_t setting, const char *prefix,
                   char label[WL_LABEL_SIZE])
{
    char text[2 * WL_LABEL_SIZE];
    wl_text_copy(text, sizeof text, prefix != NULL ? prefix : "");
    for (size_t i = 0; i < grid->axis_count; i++)
        wl_text_append(text, sizeof text, "%s%s=%s", text[0] != '\0' ? " " : "",
                       grid->axes[i].knob->name, wl_grid_value(grid, setting, i));
    return wl_text_copy(label, WL_LABEL_SIZE, text);
}

static bool same_firmware(const struct wl_grid *grid, size_t a, size_t b)
{
    for (size_t i = 0; i < grid->axis_count; i++)
        if (grid->axes[i].knob->run[0] != '\0' &&
            wl_grid_value(grid, a, i) != wl_grid_value(grid, b, i))
            return false;
    return true;
}

static void shuffle(size_t *items, size_t count, struct wl_rng *rng)
{
    for (size_t i = count; i > 1; i--) {
        const size_t j = wl_rng_below(rng, i);
        const size_t item = items[i - 1];
        items[i - 1] = items[j];
        items[j] = item;
    }
}

static uint64_t round_count(const struct wl_grid *grid, uint64_t samples, size_t settings)
{
    if (settings == 1 || samples < TWO_ROUNDS_SAMPLES || samples < grid->round_keys)
        return 1;
    if (grid->round_keys > 0)
        return MIN(samples / grid->round_keys, ROUNDS_MAX);
    const uint64_t rounds = (samples + BLOCK_SAMPLES - 1) / BLOCK_SAMPLES;
    return rounds < 2 ? 2 : rounds > ROUNDS_MAX ? ROUNDS_MAX : rounds;
}

struct wl_visit *wl_grid_visits(const struct wl_grid *grid, uint64_t samples, uint64_t seed,
                                size_t *count)
{
    struct wl_visit *visits = calloc(grid->settings * ROUNDS_MAX, sizeof *visits);
    struct wl_rng rng = {~seed};
    size_t order[WL_SWEEP_SETTINGS_MAX];
    bool planned[WL_SWEEP_SETTINGS_MAX] = {false};
    for (size_t i = 0; i < grid->settings; i++)
        order[i] = i;
    shuffle(order, grid->settings, &rng);

    *count = 0;
    for (size_t i = 0; i < grid->settings && visits != NULL; i++) {
        size_t family[WL_SWEEP_SETTINGS_MAX];
        size_t size = 0;
        for (size_t j = i; j < grid->settings && !planned[order[i]]; j++)
            if (same_firmware(grid, order[i], order[j]))
                family[size++] = order[j];
        const uint64_t rounds = round_count(grid, samples, size);
        for (uint64_t round = 0; round < rounds; round++) {
            shuffle(family, size, &rng);
            for (size_t j = 0; j < size; j++) {
                visits[(*count)++] = (struct wl_visit){family[j], (samples + round) / rounds};
                planned[family[j]] = true;
            }
        }
    }
    return visits;
}
