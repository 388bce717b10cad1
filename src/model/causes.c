/* Byte classes and stages: reading them, adding them up, and putting them into words. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "group.h"
#include "order.h"

enum { STAGE_MAX_US = 60000000, WORTH_SAVING_BYTES = 8, WORTH_SAVING_PERCENT = 10 };

static char stage_names[WL_STAGE_NAMES][WL_STAGE_NAME_MAX + 1];

const char *wl_stage_name(unsigned id)
{
    return stage_names[id];
}

const char *wl_use_name(enum wl_use use)
{
    static const char *const names[] = {"new",   "shifted", "same",   "movement",
                                        "style", "other",   "unasked"};
    return names[use];
}

/* Returns the length of NAME=DIGITS at the start of the text, or 0 if that is damaged. */
static size_t stage_len(const char *text)
{
    const size_t name_len = strcspn(text, "=;");
    char name[WL_STAGE_NAME_MAX + 1];
    if (name_len == 0 || name_len > WL_STAGE_NAME_MAX || text[name_len] != '=' ||
        strncmp(wl_text_printable(name, sizeof name, text, name_len), text, name_len) != 0)
        return 0;
    const char *digits = text + name_len + 1;
    const size_t len = strspn(digits, "0123456789");
    const bool whole = len > 0 && len == strcspn(digits, ";");
    return whole && strtoul(digits, NULL, 10) <= STAGE_MAX_US ? name_len + 1 + len : 0;
}

struct wl_stages wl_stages_parse(const char *text)
{
    struct wl_stages stages = {0};
    /* All of it is checked first, so that a damaged string takes no room among the names. */
    for (const char *at = text; *at != '\0'; at += *at == ';') {
        const size_t len = stage_len(at);
        if (len == 0 || ++stages.count > WL_STAGES_MAX)
            return (struct wl_stages){0};
        at += len;
    }
    for (size_t i = 0; i < stages.count; i++, text += strcspn(text, ";") + 1) {
        const size_t len = strcspn(text, "=");
        unsigned id = 0;
        while (stage_names[id][0] != '\0' &&
               (stage_names[id][len] != '\0' || memcmp(stage_names[id], text, len) != 0))
            if (++id == WL_STAGE_NAMES)
                return (struct wl_stages){0};
        memcpy(stage_names[id], text, len);
        stages.items[i] = (struct wl_stage){id & 63, strtoul(text + len + 1, NULL, 10) & 0x3ffffff};
    }
    return stages;
}

int64_t wl_stage_ns(const struct wl_stages *stages, unsigned id)
{
    int64_t sum_ns = WL_NO_TIME;
    for (size_t i = 0; i < stages->count; i++)
        if (id == WL_STAGE_NAMES || stages->items[i].id == id)
            sum_ns = wl_max_ns(sum_ns, 0) + stages->items[i].us * WL_US;
    return sum_ns;
}

/* A group's members, or else the one sample at `index`. */
struct keys {
    const struct wl_shared *shared;
    const struct wl_group *group;
    size_t index;
    size_t count;
};

static size_t key_at(const struct keys *keys, size_t nth)
{
    return keys->group != NULL ? wl_group_index(keys->group, nth) : keys->index;
}

static void add_up_bytes(const struct keys *keys, struct wl_causes *causes)
{
    double spare[WL_USE_NONE] = {0};
    double wire_ns = 0;
    uint64_t unpaced = 0;
    for (size_t nth = 0; nth < keys->count; nth++) {
        const struct wl_sample key = wl_store_at(&keys->shared->store, key_at(keys, nth)).sample;
        const uint32_t bytes[] = {key.new_bytes,      key.shifted_bytes, key.same_bytes,
                                  key.movement_bytes, key.style_bytes,   key.other_bytes};
        /* Classes that do not add up are absent, or have been edited. */
        if (bytes[0] + bytes[1] + bytes[2] + bytes[3] + bytes[4] + bytes[5] != key.bytes ||
            key.bytes == 0 || key.bytes >= UINT16_MAX)
            continue;
        causes->classified++;
        causes->total_bytes += key.bytes;
        for (size_t i = 0; i < WL_USE_NONE; i++)
            causes->bytes[i] += bytes[i];
        const int wasted = key.shifted_bytes > key.same_bytes ? WL_USE_SHIFTED : WL_USE_SAME;
        spare[wasted] += key.spare_bytes <= bytes[wasted] ? key.spare_bytes : 0;
        causes->early_bytes += key.early_bytes <= key.bytes ? key.early_bytes : 0;
        wire_ns += wl_sample_wire_ns(&key, key.bytes);
        unpaced += key.baud == 0 || wl_sample_beat_the_line(&key);
    }
    const double count = fmax(1, (double)causes->classified);
    causes->byte_ns = 2 * unpaced < causes->classified ? wire_ns / causes->total_bytes : 0;
    causes->total_bytes /= count;
    causes->early_bytes /= count;
    for (size_t i = 0; i < WL_USE_NONE; i++)
        causes->bytes[i] /= count;
    causes->wasted = spare[WL_USE_SHIFTED] > spare[WL_USE_SAME] ? WL_USE_SHIFTED : WL_USE_SAME;
    causes->spare_bytes = spare[causes->wasted] / count;
    causes->saves_more =
        causes->bytes[WL_USE_MOVEMENT] + causes->bytes[WL_USE_STYLE] > causes->spare_bytes / 4;
    /* Most of the text may be wasted and yet be little beside the movement that serves it. */
    const double text =
        causes->bytes[WL_USE_NEW] + causes->bytes[WL_USE_SHIFTED] + causes->bytes[WL_USE_SAME];
    const double worth = fmin(causes->total_bytes * (double)WORTH_SAVING_PERCENT / 100, text / 2);
    if (causes->spare_bytes < fmax(worth, WORTH_SAVING_BYTES))
        causes->wasted = WL_USE_NONE;
}

static int64_t unexplained_ns(struct wl_sample key, int64_t stages_ns)
{
    const double bytes = wl_sample_beat_the_line(&key) ? 0 : (double)key.bytes + key.sent_bytes;
    if (key.settle_ns == WL_NO_TIME)
        return WL_NO_TIME;
    return key.settle_ns - (key.from_due ? wl_max_ns(key.lag_ns, 0) : 0) - stages_ns -
           (int64_t)fmin(wl_sample_wire_ns(&key, bytes), (double)WL_DURATION_MAX_NS);
}

/* Of one stage, or of what is unexplained if `id` is WL_STAGE_NAMES. */
static struct wl_stats stage_stats(const struct keys *keys, unsigned id, int64_t *values)
{
    size_t count = 0;
    for (size_t nth = 0; nth < keys->count; nth++) {
        const size_t index = key_at(keys, nth);
        const struct wl_stages stages = wl_shared_stages(keys->shared, index);
        values[count] = wl_stage_ns(&stages, id);
        if (id == WL_STAGE_NAMES && stages.count > 0)
            values[count] =
                unexplained_ns(wl_store_at(&keys->shared->store, index).sample, values[count]);
        count += values[count] != WL_NO_TIME;
    }
    struct wl_stats stats = {.count = count, .independent = count};
    for (int i = 0; i < 2 && count > 0; i++) {
        const struct wl_ranks ranks = wl_ranks_of(i == 0 ? 0.5 : 0.95, count, count);
        wl_select(values, count, (size_t[]){ranks.below, ranks.above, ranks.low, ranks.high}, 4);
        *(i == 0 ? &stats.median : &stats.p95) = wl_exact_quantile(values, &ranks);
    }
    return stats;
}

static struct wl_causes causes_of(struct keys keys)
{
    struct wl_causes causes = {0};
    add_up_bytes(&keys, &causes);
    int64_t *values = keys.count > 0 ? malloc(keys.count * sizeof *values) : NULL;
    for (size_t nth = 0; values != NULL && nth < keys.count; nth++) {
        const struct wl_stages stages = wl_shared_stages(keys.shared, key_at(&keys, nth));
        for (const struct wl_stage *at = stages.items; at < stages.items + stages.count; at++) {
            if (causes.stages[at->id].count > 0)
                continue;
            causes.stage_ids[causes.stage_count++] = at->id;
            causes.stages[at->id] = stage_stats(&keys, at->id, values);
        }
    }
    if (values != NULL && causes.stage_count > 0)
        causes.unexplained = stage_stats(&keys, WL_STAGE_NAMES, values);
    free(values);
    return causes;
}

struct wl_causes wl_group_causes(const struct wl_group *group)
{
    return causes_of((struct keys){group != NULL ? group->shared : NULL, group, 0,
                                   wl_group_sample_count(group)});
}

struct wl_causes wl_key_causes(const struct wl_model *model, size_t index)
{
    return causes_of((struct keys){wl_model_shared(model), NULL, index, 1});
}

static struct wl_phrase bytes_phrase(double bytes)
{
    const long long whole = llround(bytes);
    if (whole >= 1000)
        return wl_phrase("%lld,%03lld", whole / 1000, whole % 1000);
    return wl_phrase(bytes < 9.95 && bytes != (double)whole ? "%.1f" : "%.0f", bytes);
}

struct wl_phrase wl_cause_phrase(const struct wl_causes *causes, enum wl_cause cause)
{
    struct wl_phrase phrase = {""};
    const double byte_ns = causes->byte_ns;
    for (enum wl_use use = 0; cause == WL_CAUSE_USES && use < WL_USE_NONE; use++) {
        if (causes->bytes[use] < 0.05)
            continue;
        wl_phrase_add(&phrase, "%s %s %s",
                      *phrase.text != '\0'     ? ","
                      : causes->classified > 1 ? "Mean bytes:"
                                               : "Bytes:",
                      bytes_phrase(causes->bytes[use]).text, wl_use_name(use));
        if (byte_ns > 0)
            wl_phrase_add(&phrase, " (%s)", wl_time_phrase(causes->bytes[use] * byte_ns).text);
    }
    if (cause == WL_CAUSE_SAVING && causes->wasted != WL_USE_NONE)
        wl_phrase_add(&phrase, "%s of %s bytes %s would save %s %s %s",
                      bytes_phrase(causes->bytes[causes->wasted]).text,
                      bytes_phrase(causes->total_bytes).text,
                      causes->wasted == WL_USE_SAME
                          ? "leave cells as they were; drawing only what changed"
                          : "redraw text that only moved; a scroll region or insert-character",
                      causes->saves_more ? "at least" : "about",
                      byte_ns > 0 ? wl_time_phrase(causes->spare_bytes * byte_ns).text
                                  : bytes_phrase(causes->spare_bytes).text,
                      byte_ns > 0 ? "on the wire" : "bytes");
    if (cause == WL_CAUSE_EARLY && causes->early_bytes >= 1.5)
        wl_phrase_add(&phrase, "%s bytes come before the key shows%s%s",
                      bytes_phrase(causes->early_bytes).text,
                      byte_ns > 0 ? ", and delay it by " : "",
                      byte_ns > 0 ? wl_time_phrase(causes->early_bytes * byte_ns).text : "");
    const struct wl_stats *rest = &causes->unexplained;
    for (size_t i = 0; cause == WL_CAUSE_STAGES && i < causes->stage_count; i++)
        wl_phrase_add(&phrase, "%s %s %s",
                      i > 0             ? ","
                      : rest->count > 1 ? "Median stages:"
                                        : "Stages:",
                      stage_names[causes->stage_ids[i]],
                      wl_time_phrase(causes->stages[causes->stage_ids[i]].median.ns).text);
    /* Two clocks never quite agree, so a little below zero is no overlap. */
    if (cause == WL_CAUSE_STAGES && rest->count > 0)
        wl_phrase_add(&phrase, "; %s unexplained%s", wl_time_phrase(rest->median.ns).text,
                      rest->median.ns < -(double)WL_MS
                          ? ", so they overlap the wire or their clock is fast"
                          : "");
    wl_phrase_add(&phrase, "%s", *phrase.text != '\0' ? "." : "");
    return phrase;
}
