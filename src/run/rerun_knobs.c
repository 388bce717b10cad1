#include "rerun_knobs.h"

#include <string.h>

#include "wirelag/text.h"

static bool is_listed(const struct wl_knob *knob, const char *value)
{
    for (size_t i = 0; i < knob->value_count; i++)
        if (strcmp(knob->values[i], value) == 0)
            return true;
    return false;
}

/* Splits NAME=VALUE in place, and returns the value; NULL for any other text. */
static const char *split_setting(char *word)
{
    char *value = strchr(word, '=');
    if (value == NULL || strchr(word, ' ') != NULL)
        return NULL;
    *value = '\0';
    return value + 1;
}

static enum wl_status set_knob(struct wl_headless *headless, const char *name, const char *value,
                               struct wl_error *err)
{
    const struct wl_knob *knob = wl_profile_knob(wl_run_profile(headless->run), name);
    if (knob != NULL && (knob->run[0] == '\0' || is_listed(knob, value)))
        return wl_headless_going(headless) ? wl_headless_turn(headless, knob, value, err) : WL_OK;
    wl_run_say(headless->run, WL_EVENT_WARNING, "like",
               "the profile cannot set %s=%s, so the board may not be as its label says", name,
               value);
    return WL_OK;
}

enum wl_status wl_rerun_set_labelled_knobs(struct wl_headless *headless, const char *label,
                                           struct wl_error *err)
{
    char words[WL_LABEL_SIZE];
    char *rest = NULL;
    enum wl_status status = WL_OK;
    wl_text_copy(words, sizeof words, label);
    for (char *word = strtok_r(words, " ", &rest); word != NULL && status == WL_OK;
         word = strtok_r(NULL, " ", &rest)) {
        const char *value = split_setting(word);
        if (value != NULL && strcmp(word, "rate") != 0)
            status = set_knob(headless, word, value, err);
    }
    return status;
}

/* The value, if the event is of a knob that was set; its name is then in `name`. */
static const char *turn_at(const struct wl_recording *recording, size_t index,
                           char name[static WL_LABEL_SIZE])
{
    struct wl_event event;
    if (wl_recording_kind(recording, index) != WL_EVENT_LINK)
        return NULL;
    wl_recording_event(recording, index, &event);
    wl_text_copy(name, WL_LABEL_SIZE, event.value);
    return wl_link_event_of(&event) == WL_LINK_EVENT_KNOB ? split_setting(name) : NULL;
}

static bool is_turned_again(const struct wl_recording *recording, const char *name, size_t from,
                            size_t end)
{
    char other[WL_LABEL_SIZE];
    for (size_t i = from; i < end; i++)
        if (turn_at(recording, i, other) != NULL && strcmp(other, name) == 0)
            return true;
    return false;
}

static bool is_typed_baud(const struct wl_headless *headless, const char *name)
{
    const struct wl_knob *knob = wl_profile_knob(wl_run_profile(headless->run), name);
    return knob != NULL && knob->baud && knob->run[0] == '\0';
}

enum wl_status wl_rerun_repeat_turns(const struct wl_recording *recording,
                                     struct wl_headless *headless, size_t from, size_t end,
                                     struct wl_error *err)
{
    const bool last = end == wl_recording_count(recording);
    enum wl_status status = WL_OK;
    for (size_t i = from; i < end && status == WL_OK; i++) {
        char name[WL_LABEL_SIZE];
        const char *value = turn_at(recording, i, name);
        if (value != NULL && !is_turned_again(recording, name, i + 1, end) &&
            (!last || is_typed_baud(headless, name)))
            status = set_knob(headless, name, value, err);
    }
    return status;
}
