/* Made-up samples for the model's tests. */
#include "feed.h"

#include <math.h>

#include "wirelag/stats/summary.h"

struct wl_sample key_with_rtt(int64_t rtt_ns)
{
    return (struct wl_sample){.rtt_ns = rtt_ns,
                              .visible_ns = rtt_ns + WL_MS,
                              .settle_ns = rtt_ns + 2 * WL_MS,
                              .span_ns = 100 * WL_MS,
                              .bytes = 13,
                              .sent_bytes = 1};
}

void feed_sample(struct wl_model *model, const char *label, struct wl_sample sample)
{
    sample.seq = wl_model_stored_count(model) + 1;
    struct wl_event event =
        wl_event_text(WL_EVENT_SAMPLE, (int64_t)sample.seq * 100 * WL_MS, "", "a");
    event.segment = label;
    event.sample = sample;
    wl_model_add(model, &event);
}

void feed_text(struct wl_model *model, enum wl_event_kind kind, int64_t time_ns, const char *name,
               const char *value)
{
    const struct wl_event event = wl_event_text(kind, time_ns, name, value);
    wl_model_add(model, &event);
}

void feed_mark(struct wl_model *model, int64_t time_ns, const char *label)
{
    struct wl_event event = wl_event_text(WL_EVENT_MARK, time_ns, "", "");
    event.segment = label;
    wl_model_add(model, &event);
}

const struct wl_group *typing_group(const struct wl_model *model, const char *label)
{
    return wl_model_group(model, wl_model_find_segment(model, label), WL_WORKLOAD_TYPING);
}

const struct wl_summary *typing_summary(const struct wl_model *model, const char *label)
{
    return wl_group_summary(typing_group(model, label), WL_WHOLE);
}

double draw_normal(struct wl_rng *rng)
{
    const double radius = sqrt(-2 * log(1 - wl_rng_unit(rng)));
    return radius * cos(2 * M_PI * wl_rng_unit(rng));
}
