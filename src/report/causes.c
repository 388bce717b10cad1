/* Why keys were slow, for the summaries. */
#include "wirelag/stats/causes.h"
#include "wirelag/diagnosis/sentences.h"

#include <inttypes.h>
#include <math.h>

#include "json_values.h"
#include "words.h"

void wl_put_causes(struct wl_doc *doc, const struct wl_group *group)
{
    const struct wl_model *model = wl_group_model(group);
    const struct wl_slow_keys *slow = &wl_group_summary(group, WL_WHOLE)->slow;
    struct wl_causes causes = wl_group_causes(group);
    for (enum wl_cause cause = 0; cause < WL_CAUSE_COUNT; cause++)
        wl_doc_text(doc, WL_DOC_ITEM, wl_cause_phrase(&causes, cause).text);
    for (const struct wl_slow_key *key = slow->slowest; key < slow->slowest + slow->listed; key++) {
        causes = wl_key_causes(model, wl_model_find_sample(model, key->seq));
        if (causes.stage_count > 0)
            wl_doc_put(doc, WL_DOC_ITEM, "#%" PRIu64 " %.600s", key->seq,
                       wl_cause_phrase(&causes, WL_CAUSE_STAGES).text);
    }
}

json_t *wl_causes_json(const struct wl_group *group)
{
    const struct wl_causes causes = wl_group_causes(group);
    const bool classified = causes.classified > 0;
    const bool paced = causes.byte_ns > 0;
    json_t *bytes = json_object();
    json_t *wire = json_object();
    json_t *stages = json_object();
    json_t *saving = json_null();
    for (enum wl_use use = 0; use < WL_USE_NONE; use++) {
        bytes = wl_json_with(bytes, wl_use_name(use), wl_json_number(causes.bytes[use]));
        wire = wl_json_with(wire, wl_use_name(use), wl_json_us(causes.bytes[use] * causes.byte_ns));
    }
    if (causes.wasted != WL_USE_NONE)
        saving = WL_OBJECT(
            {"use", json_string(wl_use_name(causes.wasted))},
            {"bytes", wl_json_number(causes.spare_bytes)},
            {"at_least", json_boolean(causes.saves_more)},
            {"wire_us", wl_json_if(paced, wl_json_us(causes.spare_bytes * causes.byte_ns))});
    for (size_t i = 0; i < causes.stage_count; i++) {
        const struct wl_stats *stats = &causes.stages[causes.stage_ids[i]];
        stages = wl_json_with(stages, wl_stage_name(causes.stage_ids[i]),
                              WL_OBJECT({"median", wl_json_us(stats->median.ns)},
                                        {"p95", wl_json_us(stats->p95.ns)},
                                        {"count", wl_json_count(stats->count)}));
    }
    return WL_OBJECT(
        {"bytes_by_use", wl_json_if(classified, bytes)},
        {"wire_us_by_use", wl_json_if(classified && paced, wire)},
        {"bytes_before_visible", wl_json_if(classified, wl_json_number(causes.early_bytes))},
        {"reference_bytes",
         wl_json_if(causes.referenced > 0, wl_json_number(causes.reference_bytes))},
        {"saving", saving}, {"stages_us", wl_json_if(causes.stage_count > 0, stages)},
        {"unexplained_us",
         wl_json_if(causes.unexplained.count > 0, wl_json_us(causes.unexplained.median.ns))});
}
