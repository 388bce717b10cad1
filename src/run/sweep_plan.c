#include "wirelag/run/headless.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "wirelag/base/rng.h"
#include "wirelag/base/text.h"

enum { BLOCK_SAMPLES = 25, ROUNDS_MAX = 20, TWO_ROUNDS_SAMPLES = 10 };

enum wl_status wl_grid_add(struct wl_grid *grid, const struct wl_profile *profile, const char *text,
                           struct wl_error *err)
{
    struct wl_knob asked;
    if (wl_knob_parse(profile, text, &asked, err) != WL_OK ||
        wl_knob_require_setter(profile, &asked, err) != WL_OK)
        return WL_ERR_USAGE;
    const struct wl_knob *knob = wl_profile_knob(profile, asked.name);
    for (size_t i = 0; i < grid->axis_count; i++)
        if (grid->axes[i].knob == knob)
            return wl_fail(err, WL_ERR_USAGE, "--knob %s is given twice", knob->name);

    struct wl_grid_axis *axis = &grid->axes[grid->axis_count];
    *axis = (struct wl_grid_axis){.knob = knob, .count = asked.value_count};
    memcpy(axis->values, asked.values, sizeof axis->values);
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
