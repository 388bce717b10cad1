#include "knob_values.h"

#include <stdio.h>
#include <string.h>

#include "sim_link.h"
#include "wirelag/text.h"

void wl_knob_values_init(struct wl_knob_values *values, const struct wl_settings *settings,
                         struct wl_link *link)
{
    values->settings = settings;
    wl_text_copy(values->own_label, sizeof values->own_label, settings->block.label);
    for (size_t i = 0; i < settings->profile.knob_count; i++) {
        struct wl_knob_value *value = &values->of[i];
        if (settings->simulated)
            wl_sim_link_setting(link, settings->profile.knobs[i].name, value->now);
        if (settings->profile.knobs[i].baud && link->info.line.baud != 0)
            snprintf(value->now, sizeof value->now, "%u", link->info.line.baud);
        memcpy(value->first, value->now, sizeof value->first);
    }
}

void wl_knob_values_label(const struct wl_knob_values *values, char label[WL_LABEL_SIZE])
{
    const struct wl_profile *profile = &values->settings->profile;
    char knobs[WL_LABEL_SIZE] = "";
    for (size_t i = 0; i < profile->knob_count; i++) {
        const struct wl_knob_value *value = &values->of[i];
        const bool always = values->settings->simulated && i == 0 && values->own_label[0] == '\0';
        if (value->now[0] != '\0' && (always || strcmp(value->now, value->first) != 0))
            wl_text_append(knobs, sizeof knobs, "%s%s=%s", knobs[0] != '\0' ? " " : "",
                           profile->knobs[i].name, value->now);
    }
    const size_t knobs_len = strlen(knobs);
    wl_text_copy(label, WL_LABEL_SIZE - knobs_len, values->own_label);
    wl_text_append(label, WL_LABEL_SIZE, "%s%s", label[0] != '\0' && knobs_len > 0 ? " " : "",
                   knobs);
    if (label[0] == '\0')
        wl_text_copy(label, WL_LABEL_SIZE, WL_DEFAULT_LABEL);
}

bool wl_knob_values_restart(struct wl_knob_values *values)
{
    const struct wl_profile *profile = &values->settings->profile;
    bool undone = false;
    for (size_t i = 0; i < profile->knob_count && !values->settings->simulated; i++) {
        if (profile->knobs[i].send[0] == '\0' || profile->knobs[i].baud)
            continue;
        undone |= values->of[i].now[0] != '\0';
        values->of[i].now[0] = '\0';
    }
    return undone;
}

uint32_t wl_knob_values_reflash(struct wl_knob_values *values)
{
    const struct wl_profile *profile = &values->settings->profile;
    uint64_t baud = 0;
    for (size_t i = 0; i < profile->knob_count && !values->settings->simulated; i++) {
        struct wl_knob_value *value = &values->of[i];
        memcpy(value->to_retype, value->now, sizeof value->now);
        if (!profile->knobs[i].baud || profile->knobs[i].send[0] == '\0' ||
            strcmp(value->now, value->first) == 0)
            continue;
        memcpy(value->now, value->first, sizeof value->now);
        wl_parse_u64(value->now, &baud);
    }
    wl_knob_values_restart(values);
    return (uint32_t)baud;
}
