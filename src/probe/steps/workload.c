#include "steps/step.h"

#define OPS_OF(id, name, ops, note) &(ops),

static const struct wl_workload_ops *const table[] = {WL_WORKLOADS(OPS_OF) & wl_action_workload};

const struct wl_workload_ops *wl_workload_ops(enum wl_workload workload)
{
    return table[workload < WL_WORKLOAD_ACTION ? workload : WL_WORKLOAD_ACTION];
}

size_t wl_workload_state_size_max(void)
{
    size_t size = wl_paste_limit_search.state_size;
    for (size_t i = 0; i < WL_COUNT(table); i++)
        size = table[i]->state_size > size ? table[i]->state_size : size;
    return size;
}

bool wl_workload_takes_rate(enum wl_workload workload)
{
    return wl_workload_ops(workload)->takes_rate;
}

enum wl_status wl_probe_check(const struct wl_probe_config *config, const struct wl_block *block,
                              struct wl_error *err)
{
    const struct wl_profile *profile = config->profile;
    const struct wl_workload_ops *ops = wl_workload_ops(block->workload);
    const char *name = wl_workload_name(block->workload);
    if (block->rate_hz > 0 && !ops->takes_rate)
        return wl_fail(err, WL_ERR_USAGE, "--rate is for the typing and repeat workloads, not %s",
                       name);
    if (!profile->screen && (block->rate_hz > 0 || !ops->works_without_screen))
        return wl_fail(err, WL_ERR_USAGE,
                       "%s needs a screen to tell keys apart, and profile '%s' has none",
                       block->rate_hz > 0 ? "typing on a schedule" : name, profile->name);
    if (block->workload == WL_WORKLOAD_KEYS && block->cue_count == 0)
        return wl_fail(
            err, WL_ERR_USAGE,
            "the keys workload is your own typing: press i in the console, or give --keys FILE");
    if (block->workload >= WL_WORKLOAD_ACTION && wl_profile_action(profile, name) == NULL)
        return wl_fail(err, WL_ERR_USAGE, "profile '%s' has no [action.%s]", profile->name, name);
    const char *lacking = ops->lacks != NULL ? ops->lacks(profile) : NULL;
    if (lacking != NULL)
        return wl_fail(err, WL_ERR_USAGE,
                       "the %s workload needs %s keys, and profile '%s' has none", name, lacking,
                       profile->name);
    bool letters = config->stimulus.step_count <= 1;
    for (size_t i = 0; i < config->stimulus.len; i++)
        letters &= config->stimulus.bytes[i] > ' ' && config->stimulus.bytes[i] < 0x7f;
    if (profile->screen && !letters)
        return wl_fail(err, WL_ERR_USAGE,
                       "with an editor, --stimulus gives the letters to type, as printable ASCII "
                       "with no space; "
                       "for other keys use --profile raw");
    return WL_OK;
}
