/* What typing in phrases comes to: a sentence, and the kinds of key beneath it. */
#include "wirelag/stats/phrases.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "words.h"

static const char *ending_words(const struct wl_record *key)
{
    static const char *const words[WL_KEY_KIND_COUNT] = {
        [WL_KEY_KIND_NONE] = "a phrase",      [WL_KEY_KIND_LETTER] = "a word",
        [WL_KEY_KIND_ERASE] = "erasing",      [WL_KEY_KIND_ENTER] = "Enter",
        [WL_KEY_KIND_SCROLL] = "a held Down", [WL_KEY_KIND_PAGE] = "paging",
    };
    return key->scrolls_up ? "a held Up" : words[key->sample.key_kind];
}

struct wl_phrase wl_phrases_headline(const struct wl_group *group)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    const struct wl_phrase_stats phrases = wl_group_phrases(group);
    const struct wl_stats *visible = &summary->figures[WL_FIGURE_VISIBLE];
    struct wl_phrase text =
        wl_phrase("19 keys in 20 show within %s", wl_time_phrase(visible->p95.ns).text);
    if (phrases.catch_up.count > 0)
        wl_phrase_add(&text, "; after %s the screen needs %s to catch up",
                      ending_words(&phrases.slowest_ending),
                      wl_time_phrase((double)phrases.catch_up.max_ns).text);
    wl_phrase_add(&text, ".");
    if (visible->count < summary->counts.sent)
        wl_phrase_add(&text, " That leaves out %" PRIu64 " of %s, lost or not timed.",
                      summary->counts.sent - visible->count,
                      wl_count_words(summary->counts.sent, "key").text);
    return text;
}

static struct wl_phrase timed_keys(const struct wl_phrase_stats *phrases, enum wl_key_kind kind)
{
    const uint64_t timed = phrases->kinds[kind].visible.count;
    if (timed == phrases->kinds[kind].sent)
        return wl_phrase("%" PRIu64, timed);
    return wl_phrase("%" PRIu64 " of %" PRIu64, timed, phrases->kinds[kind].sent);
}

void wl_put_key_kinds(struct wl_doc *doc, const struct wl_group *group)
{
    const struct wl_phrase_stats phrases = wl_group_phrases(group);
    struct wl_column columns[] = {
        {"visible", -7}, {"keys", 5}, {"median", 9}, {"p95", 9}, {"max", 9}};
    for (enum wl_key_kind kind = WL_KEY_KIND_LETTER; kind < WL_KEY_KIND_COUNT; kind++)
        columns[1].width = MAX(columns[1].width, (int)strlen(timed_keys(&phrases, kind).text));
    for (enum wl_key_kind kind = WL_KEY_KIND_LETTER; kind < WL_KEY_KIND_COUNT; kind++) {
        const struct wl_stats *visible = &phrases.kinds[kind].visible;
        if (phrases.kinds[kind].sent == 0)
            continue;
        if (doc->last != WL_DOC_TABLE)
            wl_doc_table(doc, "  ", columns, WL_COUNT(columns));
        wl_cell(doc, wl_key_kind_name(kind));
        wl_cell(doc, timed_keys(&phrases, kind).text);
        wl_cell_if(doc, visible->count > 0, wl_time_phrase(visible->median.ns));
        wl_cell_if(doc, visible->count > 0, wl_time_phrase(visible->p95.ns));
        wl_cell_if(doc, visible->count > 0, wl_time_phrase((double)visible->max_ns));
    }
}

void wl_put_phrases(struct wl_doc *doc, const struct wl_model *model)
{
    size_t written = 0;
    for (const struct wl_group *group = NULL; (group = wl_model_next_group(model, group));) {
        const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
        if (!wl_workload_has_phrases(wl_group_workload(group)) ||
            summary->figures[WL_FIGURE_VISIBLE].count == 0)
            continue;
        if (written++ == 0)
            wl_doc_text(doc, WL_DOC_SECTION, "In real use");
        wl_doc_put(doc, WL_DOC_PARAGRAPH, "%.300s: %.300s", wl_group_title(group).text,
                   wl_phrases_headline(group).text);
        wl_put_key_kinds(doc, group);
    }
}
