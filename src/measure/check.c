/* What a profile and a stimulus allow to be measured. */
#include "wirelag/measure.h"

static enum wl_status check_letters(const struct wl_keys *stimulus, struct wl_error *err)
{
    bool letters = stimulus->step_count <= 1;
    for (size_t i = 0; i < stimulus->len; i++)
        letters = letters && stimulus->bytes[i] > ' ' && stimulus->bytes[i] < 0x7f;
    if (!letters)
        return wl_fail(err, WL_ERR_USAGE,
                       "with an editor, --stimulus gives the letters to type, as printable ASCII; "
                       "for other keys use --profile raw");
    return WL_OK;
}

bool wl_workload_takes_rate(enum wl_workload workload)
{
    return workload == WL_WORKLOAD_TYPING || workload == WL_WORKLOAD_REPEAT;
}

enum wl_status wl_measure_check(const struct wl_measure_config *config,
                                const struct wl_block *block, struct wl_error *err)
{
    const struct wl_profile *profile = config->profile;
    const enum wl_workload workload = block->workload;
    const char *name = wl_workload_name(workload);
    if (block->rate_hz > 0 && !wl_workload_takes_rate(workload))
        return wl_fail(err, WL_ERR_USAGE, "--rate is for the typing and repeat workloads, not %s",
                       name);
    if (!profile->screen) {
        if (block->rate_hz > 0 || (workload != WL_WORKLOAD_TYPING && workload != WL_WORKLOAD_IDLE))
            return wl_fail(err, WL_ERR_USAGE,
                           "%s needs a screen to tell keys apart, and profile '%s' has none",
                           block->rate_hz > 0 ? "typing on a schedule" : name, profile->name);
        return WL_OK;
    }
    if (workload == WL_WORKLOAD_MODES && (profile->leave.len == 0 || profile->resume.len == 0))
        return wl_fail(
            err, WL_ERR_USAGE,
            "the modes workload needs `leave` and `resume` keys, and profile '%s' has none",
            profile->name);
    if (workload == WL_WORKLOAD_IGNORED && profile->ignored.len == 0)
        return wl_fail(err, WL_ERR_USAGE,
                       "the ignored workload needs `ignored` keys, and profile '%s' has none",
                       profile->name);
    return check_letters(&config->stimulus, err);
}
