#include "privacy.h"

#include <string.h>

#include "wirelag/base/phrase.h"
#include "wirelag/run/run.h"
#include "wirelag/spark/spark.h"

void wl_privacy_note_keys(struct wl_privacy *privacy)
{
    privacy->typed = privacy->typing = true;
}

static void record_with_value(struct wl_recorder *recorder, const struct wl_event *event,
                              const char *value)
{
    struct wl_event cover = *event;
    cover.value = value;
    cover.value_len = strlen(value);
    wl_recorder_withhold(recorder, event, &cover);
}

/* wirelag's sentences put text from the screen in double quotes. The text may hold quotes itself,
 * or have been cut short, so all that follows the first one goes. */
static void record_sentence(struct wl_recorder *recorder, const struct wl_event *event)
{
    const char *quote = strchr(event->value, '"');
    if (quote == NULL)
        wl_recorder_event(recorder, event);
    else
        record_with_value(
            recorder, event,
            wl_phrase("%.*s(not saved)", (int)(quote - event->value), event->value).text);
}

/* Any line that follows the profiler's closely is taken for one of its own, an echo too. */
static bool is_safe_profiler_line(const struct wl_privacy *privacy, const struct wl_event *event)
{
    return !privacy->typing || wl_spark_resembles(event->value, event->value_len);
}

/* A kind of event is withheld unless it is known to be safe. */
static bool is_safe(const struct wl_privacy *privacy, const struct wl_event *event)
{
    switch (event->kind) {
    case WL_EVENT_META:
    case WL_EVENT_MARK:
    case WL_EVENT_STALL:
        return true;
    case WL_EVENT_SAMPLE:
        return event->sample.workload != WL_WORKLOAD_KEYS;
    case WL_EVENT_PROFILER:
        return is_safe_profiler_line(privacy, event);
    case WL_EVENT_LOG: /* neither of these comes from the board */
        return strcmp(event->name, "knob") == 0 || strcmp(event->name, WL_LOG_SEGMENT) == 0;
    default:
        return false;
    }
}

void wl_privacy_record(struct wl_privacy *privacy, struct wl_recorder *recorder,
                       const struct wl_event *event)
{
    /* A handshake's event can be on its way while the first key is typed, so a key counts again. */
    if (wl_link_event_of(event) == WL_LINK_EVENT_HANDSHAKE)
        privacy->typing = false;
    else if (event->kind == WL_EVENT_SAMPLE && event->sample.workload == WL_WORKLOAD_KEYS)
        privacy->typing = true;
    if (!privacy->typed || is_safe(privacy, event))
        wl_recorder_event(recorder, event);
    else if (event->kind == WL_EVENT_SAMPLE)
        record_with_value(recorder, event, "");
    else if (event->kind == WL_EVENT_WARNING || event->kind == WL_EVENT_LINK)
        record_sentence(recorder, event);
    else
        wl_recorder_withhold(recorder, event, NULL);
}
