/* Finds a knob or an action, and turns a knob's value into the keys that set it. */
#include <string.h>
#include <strings.h>

#include "wirelag/base/line.h"
#include "wirelag/base/text.h"
#include "wirelag/profile/profile.h"

const struct wl_knob *wl_profile_knob(const struct wl_profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->knob_count; i++)
        if (strcasecmp(profile->knobs[i].name, name) == 0)
            return &profile->knobs[i];
    return NULL;
}

const struct wl_action *wl_profile_action(const struct wl_profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->action_count; i++)
        if (strcasecmp(profile->actions[i].name, name) == 0)
            return &profile->actions[i];
    return NULL;
}

static enum wl_status check_value(const struct wl_knob *knob, const char *value,
                                  struct wl_error *err)
{
    const size_t len = strlen(value);
    if (len == 0 || len >= WL_KNOB_VALUE_SIZE)
        return wl_fail(err, WL_ERR_USAGE, "a value for %s takes 1 to %d bytes", knob->name,
                       WL_KNOB_VALUE_SIZE - 1);
    /* A control character would be a key of its own; the others separate values and labels. */
    char printable[WL_KNOB_VALUE_SIZE];
    if (strcmp(wl_text_printable(printable, sizeof printable, value, len), value) != 0 ||
        strpbrk(value, " ,") != NULL)
        return wl_fail(err, WL_ERR_USAGE,
                       "'%s' for %s holds a space, a comma or a control character", value,
                       knob->name);
    uint64_t baud = 0;
    if (knob->baud && (!wl_parse_u64(value, &baud) || baud < WL_BAUD_MIN || baud > WL_BAUD_MAX))
        return wl_fail(err, WL_ERR_USAGE, "'%s' for %s is not a baud rate from %d to %d", value,
                       knob->name, WL_BAUD_MIN, WL_BAUD_MAX);
    return WL_OK;
}

enum wl_status wl_knob_keys(const struct wl_knob *knob, const char *value, struct wl_keys *keys,
                            struct wl_error *err)
{
    *keys = (struct wl_keys){0};
    char send[sizeof knob->send];
    wl_text_copy(send, sizeof send, knob->send);
    enum wl_status status = check_value(knob, value, err);
    for (char *piece = send; status == WL_OK;) {
        char *slot = strstr(piece, "{}");
        if (slot == NULL)
            return wl_keys_add_text(keys, piece, err);
        *slot = '\0';
        status = wl_keys_add_text(keys, piece, err);
        if (status == WL_OK)
            status = wl_keys_add(keys, (const uint8_t *)value, strlen(value), err);
        piece = slot + 2;
    }
    return status;
}
