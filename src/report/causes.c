/* Why keys were slow, for the summaries. */
#include "wirelag/stats/causes.h"
#include "wirelag/diagnosis/sentences.h"

#include <inttypes.h>
#include <math.h>

#include "json_values.h"
#include "words.h"

void wl_put_causes(struct wl_doc *doc, const struct wl_model *model, const struct wl_group *group)
{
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

void wl_put_kind_causes(struct wl_doc *doc, const struct wl_model *model,
                        const struct wl_kinds *kinds)
{
    const struct wl_column columns[] = {{"kind", -kinds->name_columns},
                                        {"new", 8},
                                        {"shifted", 8},
                                        {"same", 8},
                                        {"movement", 8},
                                        {"style", 8},
                                        {"other", 8},
                                        {"saving", 8}};
    const struct wl_group *chosen = kinds->groups[0];
    double most = 0;
    for (size_t i = 0, rows = 0; i < kinds->count; i++) {
        const struct wl_causes causes = wl_group_causes(kinds->groups[i]);
        if (causes.classified == 0)
            continue;
        if (rows++ == 0) {
            wl_doc_text(doc, WL_DOC_TITLE, "Mean bytes by use:");
            wl_doc_table(doc, "  ", columns, WL_COUNT(columns));
        }
        wl_cell(doc, wl_workload_name(wl_group_workload(kinds->groups[i])));
        for (enum wl_use use = 0; use < WL_USE_NONE; use++)
            wl_cell(doc, wl_phrase("%.0f", causes.bytes[use]).text);
        const double spare = causes.wasted != WL_USE_NONE ? causes.spare_bytes : 0;
        const struct wl_phrase saving =
            causes.byte_ns > 0 ? wl_time_phrase(spare * causes.byte_ns) : wl_phrase("%.0f", spare);
        wl_cell_if(doc, spare != 0, wl_phrase("%s%s", causes.saves_more ? ">" : "", saving.text));
        chosen = spare > most ? kinds->groups[i] : chosen;
        most = fmax(spare, most);
    }
    const struct wl_causes causes = wl_group_causes(chosen);
    if (causes.classified > 0 || causes.stage_count > 0)
        wl_doc_put(doc, WL_DOC_TITLE, "%s, %s:", wl_workload_name(wl_group_workload(chosen)),
                   most > 0 ? "with the largest saving" : "the worst");
    wl_put_causes(doc, model, chosen);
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
        {"saving", saving}, {"stages_us", wl_json_if(causes.stage_count > 0, stages)},
        {"unexplained_us",
         wl_json_if(causes.unexplained.count > 0, wl_json_us(causes.unexplained.median.ns))});
}
