/* Why keys were slow, for the summaries. */
#include <inttypes.h>

#include "json_values.h"
#include "wirelag/causes.h"
#include "words.h"

static void each_sentence(FILE *out, const struct wl_causes *causes, wl_sentence_fn *put)
{
    for (enum wl_cause cause = 0; cause < WL_CAUSE_COUNT; cause++)
        if (wl_cause_phrase(causes, cause).text[0] != '\0')
            put(out, wl_cause_phrase(causes, cause).text);
}

void wl_each_cause(FILE *out, const struct wl_model *model, const struct wl_group *group,
                   wl_sentence_fn *put)
{
    const struct wl_slow_keys *slow = &wl_group_summary(group, WL_WHOLE)->slow;
    struct wl_causes causes = wl_group_causes(group);
    each_sentence(out, &causes, put);
    for (const struct wl_slow_key *key = slow->slowest; key < slow->slowest + slow->listed; key++) {
        causes = wl_key_causes(model, wl_model_find_sample(model, key->seq));
        if (causes.stage_count > 0)
            put(out, wl_phrase("#%" PRIu64 " %.600s", key->seq,
                               wl_cause_phrase(&causes, WL_CAUSE_STAGES).text)
                         .text);
    }
}

json_t *wl_json_with_causes(json_t *entry, const struct wl_causes *causes)
{
    const bool paced = causes->byte_ns > 0;
    json_t *bytes = NULL;
    json_t *wire = NULL;
    json_t *stages = NULL;
    json_t *saving = NULL;
    for (enum wl_use use = 0; causes->classified > 0 && use < WL_USE_NONE; use++) {
        bytes = wl_json_with(use == 0 ? json_object() : bytes, wl_use_name(use),
                             wl_json_number(causes->bytes[use]));
        wire = wl_json_with(use == 0 && paced ? json_object() : wire, wl_use_name(use),
                            wl_json_us(causes->bytes[use] * causes->byte_ns));
    }
    if (causes->wasted != WL_USE_NONE)
        saving = json_pack("{ss so so*}", "use", wl_use_name(causes->wasted), "bytes",
                           wl_json_number(causes->spare_bytes), "wire_us",
                           paced ? wl_json_us(causes->spare_bytes * causes->byte_ns) : NULL);
    for (size_t i = 0; i < causes->stage_count; i++) {
        const struct wl_stats *stats = &causes->stages[causes->stage_ids[i]];
        stages = wl_json_with(i == 0 ? json_object() : stages, wl_stage_name(causes->stage_ids[i]),
                              json_pack("{so so so}", "median", wl_json_us(stats->median.ns), "p95",
                                        wl_json_us(stats->p95.ns), "count",
                                        wl_json_count(stats->count)));
    }
    json_t *more = json_pack(
        "{so* so* so* so* so* so*}", "bytes_by_use", bytes, "wire_us_by_use", wire,
        "bytes_before_visible", bytes != NULL ? wl_json_number(causes->early_bytes) : NULL,
        "saving", saving, "stages_us", stages, "unexplained_us",
        causes->unexplained.count > 0 ? wl_json_us(causes->unexplained.median.ns) : NULL);
    if (json_object_update_new(entry, more) == 0)
        return entry;
    json_decref(entry);
    return NULL;
}
