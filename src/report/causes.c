/* Why keys were slow, for the summaries. */
#include "causes.h"

#include <inttypes.h>
#include <math.h>

#include "json_values.h"

static void put_under_heading(FILE *out, const char *sentence)
{
    wl_put_indented(out, 2, sentence);
}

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

void wl_put_kind_causes(FILE *out, const struct wl_model *model, const struct wl_kinds *kinds)
{
    const struct wl_group *chosen = kinds->groups[0];
    const int columns = kinds->name_columns > 4 ? kinds->name_columns : 4;
    double most = 0;
    for (size_t i = 0, rows = 0; i < kinds->count; i++) {
        const struct wl_causes causes = wl_group_causes(kinds->groups[i]);
        if (causes.classified == 0)
            continue;
        if (rows++ == 0)
            fprintf(out,
                    "\nMean bytes by use:\n\n  %-*s      new  shifted     same movement    style"
                    "    other   saving\n",
                    columns, "kind");
        fprintf(out, "  %-*s", columns, wl_workload_name(wl_group_workload(kinds->groups[i])));
        for (enum wl_use use = 0; use < WL_USE_NONE; use++)
            fprintf(out, " %8.0f", causes.bytes[use]);
        const double spare = causes.wasted != WL_USE_NONE ? causes.spare_bytes : 0;
        fprintf(out, " %8s\n",
                spare == 0           ? "-"
                : causes.byte_ns > 0 ? wl_time_phrase(spare * causes.byte_ns).text
                                     : wl_phrase("%.0f", spare).text);
        chosen = spare > most ? kinds->groups[i] : chosen;
        most = fmax(spare, most);
    }
    const struct wl_causes causes = wl_group_causes(chosen);
    if (causes.classified > 0 || causes.stage_count > 0)
        fprintf(out, "\n%s, %s:\n", wl_workload_name(wl_group_workload(chosen)),
                most > 0 ? "with the largest saving" : "the worst");
    wl_each_cause(out, model, chosen, put_under_heading);
}

/* A stage is judged as a figure is, so it stands in the place of one. */
static struct wl_verdict stage_verdict(const struct wl_stats *baseline,
                                       const struct wl_stats *candidate,
                                       enum wl_statistic statistic)
{
    return wl_verdict_latency(&(struct wl_summary){.figures = {*baseline}},
                              &(struct wl_summary){.figures = {*candidate}}, WL_FIGURE_RTT,
                              statistic);
}

void wl_each_stage_change(FILE *out, const struct wl_pair *pair, wl_sentence_fn *put)
{
    const struct wl_causes before = wl_group_causes(pair->baseline.group);
    const struct wl_causes after = wl_group_causes(pair->candidate.group);
    struct wl_phrase rest = {""};
    for (unsigned id = 0; id < WL_STAGE_NAMES && before.stage_count * after.stage_count > 0; id++) {
        const struct wl_verdict verdict =
            stage_verdict(&before.stages[id], &after.stages[id], WL_STATISTIC_MEDIAN);
        if (wl_verdict_is_shown(&verdict))
            put(out,
                wl_phrase("Stage %s is %s: a median of %s against %s (95%% interval %s).",
                          wl_stage_name(id), wl_verdict_name(&verdict),
                          wl_time_phrase(verdict.candidate).text,
                          wl_time_phrase(verdict.baseline).text, wl_interval_phrase(&verdict).text)
                    .text);
        else if (before.stages[id].count + after.stages[id].count > 0)
            wl_text_append(rest.text, sizeof rest.text, "%s%s%s", rest.text[0] != '\0' ? ", " : "",
                           wl_stage_name(id),
                           verdict.call == WL_CALL_NO_DATA   ? " (on one side only)"
                           : verdict.call == WL_CALL_TOO_FEW ? " (too few samples)"
                                                             : "");
    }
    if (rest.text[0] != '\0')
        put(out, wl_phrase("Stages with no difference shown: %.600s.", rest.text).text);
}

json_t *wl_json_with_stage_changes(json_t *entry, const struct wl_pair *pair,
                                   json_t *(*verdict_json)(const struct wl_verdict *))
{
    const struct wl_causes before = wl_group_causes(pair->baseline.group);
    const struct wl_causes after = wl_group_causes(pair->candidate.group);
    if (before.stage_count + after.stage_count == 0)
        return entry;
    json_t *stages = json_object();
    for (unsigned id = 0; id < WL_STAGE_NAMES; id++) {
        const struct wl_stats *a = &before.stages[id];
        const struct wl_stats *b = &after.stages[id];
        const struct wl_verdict median = stage_verdict(a, b, WL_STATISTIC_MEDIAN);
        const struct wl_verdict p95 = stage_verdict(a, b, WL_STATISTIC_P95);
        if (a->count + b->count > 0)
            stages = wl_json_with(
                stages, wl_stage_name(id),
                json_pack("{so so}", "median", verdict_json(&median), "p95", verdict_json(&p95)));
    }
    return wl_json_with(entry, "stages_us", stages);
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
