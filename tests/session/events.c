/* Made-up events, and a sink that writes down what it gets. */
#include "events.h"

#include <inttypes.h>
#include <string.h>

#include "support/process.h"
#include "wirelag/base/text.h"

struct wl_event sample_event(uint64_t seq)
{
    struct wl_event event = wl_event_text(WL_EVENT_SAMPLE, (int64_t)seq * 120000001, "", "k");
    const int64_t rtt_ns = 1000003 + (int64_t)(seq * 7919 % 30000) * 1001;
    event.segment = "fps=30";
    event.sample = (struct wl_sample){.seq = seq,
                                      .rtt_ns = rtt_ns,
                                      .visible_ns = rtt_ns + 520833,
                                      .settle_ns = rtt_ns + 1041667,
                                      .lag_ns = 61250,
                                      .span_ns = 120000001,
                                      .bytes = 13,
                                      .sent_bytes = 1,
                                      .baud = 115200,
                                      .frame_bits = 10};
    return event;
}

void describe_event(char *text, size_t size, const struct wl_event *event)
{
    const struct wl_sample *sample = &event->sample;
    wl_text_append(text, size, "%s %" PRId64 " [%s] [%s] [", wl_event_kind_name(event->kind),
                   event->time_ns, event->segment, event->name);
    for (size_t i = 0; i < event->value_len; i++)
        wl_text_append(text, size, event->value[i] == '\0' ? "<NUL>" : "%c", event->value[i]);
    if (event->kind == WL_EVENT_SAMPLE) {
        wl_text_append(text, size, "] %s %s [", wl_workload_name(sample->workload),
                       wl_outcome_name(sample->outcome));
#define DESCRIBE(id, type, member, ...) \
    wl_text_append(text, size, " %" PRId64, (int64_t)sample->member);
        WL_SAMPLE_FIELDS(DESCRIBE)
    }
    wl_text_append(text, size, "]\n");
}

static void take(void *context, const struct wl_event *event)
{
    struct reading *reading = context;
    if (reading->samples < 500 && event->value_len < 1000)
        describe_event(reading->events, sizeof reading->events, event);
    if (event->kind == WL_EVENT_SAMPLE) {
        reading->samples++;
        reading->last = event->sample;
    }
}

static void restart(void *context)
{
    struct reading *reading = context;
    reading->restarts++;
    reading->samples = 0;
    reading->events[0] = '\0';
}

static void warn(void *context, const char *sentence)
{
    struct reading *reading = context;
    wl_text_append(reading->warnings, sizeof reading->warnings, "%s\n", sentence);
}

const struct reading *read_path(const char *path)
{
    static struct reading reading;
    memset(&reading, 0, sizeof reading);
    const struct wl_session_reader reader = {
        .sink = {take, &reading}, .restart = restart, .warn = warn};
    reading.status = wl_session_read(path, &reader, &reading.err);
    return &reading;
}

const struct reading *read_text(const char *text)
{
    const char *path = scratch_path("text.csv");
    write_file(path, text, strlen(text));
    return read_path(path);
}
