/* Why keys were slow, for the summaries; and one key in full. */
#include <inttypes.h>
#include <string.h>

#include "json_values.h"
#include "wirelag/causes.h"
#include "words.h"

enum { BAR_COLUMNS = 76 };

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

/* Under each row that the response wrote in, a line gives its cells' classes. */
static void put_response(FILE *out, const char *response)
{
    struct wl_item item;
    char marks[2 * WL_PHRASE_SIZE] = "";
    size_t count = 0;
    size_t marked = 0;
    for (bool first = true; wl_next_item(&response, &item); first &= item.is_step) {
        if (item.is_step)
            fprintf(out, "%10s  %-8s  %s\n", wl_time_phrase((double)item.after_ns).text,
                    wl_use_name(item.use), wl_for_terminal(wl_step_phrase(&item).text).text);
        else if (first)
            fputs("\nThe screen afterwards:\n|", out);
        for (const char *at = item.text; !item.is_step && at < item.text + item.len;) {
            const char *from = at;
            if (wl_next_character(&at) == '\n') {
                fprintf(out, marked > 0 ? "\n %.*s\n|" : "%.*s\n|", (int)marked, marks);
                count = marked = 0;
                continue;
            }
            const struct wl_phrase cell =
                wl_for_terminal(wl_phrase("%.*s", (int)(at - from), from).text);
            fputs(cell.text, out);
            for (int i = wl_columns(cell.text, strlen(cell.text), false);
                 i > 0 && count < sizeof marks; i--)
                marks[count++] = (char)(item.use == WL_USE_NONE ? ' ' : WL_STEP_LETTERS[item.use]);
            marked = item.use == WL_USE_NONE ? marked : count;
        }
    }
    fputc('\n', out);
}

enum wl_status wl_report_key(FILE *out, const struct wl_model *model, uint64_t seq,
                             struct wl_error *err)
{
    const size_t index = wl_model_find_sample(model, seq);
    if (index == SIZE_MAX)
        return wl_fail(err, WL_ERR_USAGE, "no key has the number %" PRIu64, seq);
    const struct wl_record key = wl_model_sample(model, index);
    const struct wl_causes causes = wl_key_causes(model, index);
    const int64_t times_ns[] = {key.sample.rtt_ns, key.sample.visible_ns, key.sample.settle_ns};
    fprintf(out, "#%" PRIu64 " (%s, %s): %s", seq,
            wl_for_terminal(wl_label_or_none(wl_model_segment_label(model, key.segment))).text,
            wl_workload_name(key.sample.workload), wl_outcome_name(key.sample.outcome));
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT; figure++)
        if (times_ns[figure] != WL_NO_TIME)
            fprintf(out, ", %s %s", wl_figure_name(figure),
                    wl_time_phrase((double)times_ns[figure]).text);
    fprintf(out, ", %" PRIu32 " byte%s\n", key.sample.bytes, wl_plural(key.sample.bytes));
    wl_each_caveat(out, model, wl_put_note);
    each_sentence(out, &causes, wl_put_note);
    char bar[BAR_COLUMNS + 1];
    wl_key_bar(model, index, bar, BAR_COLUMNS);
    if (key.sample.settle_ns != WL_NO_TIME)
        fprintf(out,
                "\nFrom send to settle (1, 2: stages; n new, h shifted, s same, m movement, t "
                "style):\n[%s]\n\n",
                bar);
    if (*wl_model_response(model, index) == '\0')
        fputs(WL_NOT_KEPT "\n", out);
    else
        put_response(out, wl_model_response(model, index));
    return wl_finish_output(out, err);
}
