#include "segmenter.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "wirelag/report/report.h"
#include "wirelag/run/run.h"
#include "wirelag/stats/verdict.h"

/* Of the median time that a key takes. Two segments are the same once the difference is shown to be
 * under the first share, and no figure is shown to differ by more than the second. */
#define SAME_SHARE 0.1
#define SLIGHT_SHARE 0.02

void wl_segmenter_init(struct wl_segmenter *self, struct wl_segmenter_io io,
                       const struct wl_model *model, int64_t start_unix_ns)
{
    *self = (struct wl_segmenter){
        .io = io, .model = model, .start_unix_ns = start_unix_ns, .watched = WL_WORKLOAD_COUNT};
    const char *commit = wl_model_meta(model, WL_META_COMMIT);
    wl_text_copy(self->now.commit, sizeof self->now.commit, commit != NULL ? commit : "");
}

static bool splits(const struct wl_segmenter *self)
{
    return self->io.relabel != NULL;
}

static void say(const struct wl_segmenter *self, enum wl_event_kind kind, const char *topic,
                struct wl_phrase sentence)
{
    const struct wl_event event = wl_event_text(kind, self->latest_ns, topic, sentence.text);
    self->io.emit(self->io.context, &event);
}

static void emit_mark(const struct wl_segmenter *self, int64_t time_ns)
{
    struct wl_event mark = wl_event_text(WL_EVENT_MARK, time_ns, "", "");
    mark.segment = self->now.label;
    self->io.emit(self->io.context, &mark);
}

static struct wl_phrase clock_of(const struct wl_segmenter *self, const struct wl_span *span,
                                 bool with_seconds)
{
    const time_t seconds = (time_t)((self->start_unix_ns + span->since_ns) / WL_S);
    struct tm local;
    localtime_r(&seconds, &local);
    struct wl_phrase clock = wl_phrase("%02d:%02d", local.tm_hour, local.tm_min);
    if (with_seconds)
        wl_phrase_add(&clock, ":%02d", local.tm_sec);
    return clock;
}

/* The first name that no other segment has: `cap` alone, then with the commit, then the time. */
static struct wl_phrase free_name(const struct wl_segmenter *self, const struct wl_span *span,
                                  const char *cap)
{
    const bool commit_tells_apart = strcmp(self->now.commit, self->before.commit) != 0;
    const struct wl_phrase endings[] = {
        wl_phrase("%s", ""),
        wl_phrase("%s", commit_tells_apart ? span->commit : ""),
        clock_of(self, span, false),
        clock_of(self, span, true),
    };
    for (size_t i = 0;; i++) {
        struct wl_phrase name = wl_phrase("%s", cap);
        const struct wl_phrase ending = i < WL_COUNT(endings) ? endings[i] : wl_phrase("#%zu", i);
        if (ending.text[0] != '\0')
            wl_list_add(&name, " ", ending.text);
        const bool is_free = wl_model_find_segment(self->model, name.text) == WL_NO_SEGMENT;
        if (name.text[0] != '\0' && (is_free || strcmp(name.text, span->label) == 0))
            return name;
    }
}

struct wl_phrase wl_segmenter_build_name(const struct wl_segmenter *self)
{
    if (self->upset == WL_UPSET_FIRMWARE)
        return free_name(self, &(struct wl_span){.since_ns = self->upset_ns}, "");
    if (self->now.automatic && self->now.unnamed)
        return free_name(self, &self->now, "");
    return wl_phrase("%s", self->now.automatic ? self->now.label : "");
}

static void start_span(struct wl_segmenter *self, int64_t since_ns)
{
    self->before = self->now;
    self->now = (struct wl_span){.since_ns = since_ns};
    memcpy(self->now.commit, self->before.commit, sizeof self->now.commit);
    self->upset = WL_UPSET_NONE;
    self->watch = (struct wl_period_watch){0};
    self->watched = WL_WORKLOAD_COUNT;
}

void wl_segmenter_begin(struct wl_segmenter *self, const char *label, bool unnamed, int64_t now_ns)
{
    if (strcmp(label, self->now.label) == 0)
        return;
    start_span(self, now_ns);
    wl_text_copy(self->now.label, sizeof self->now.label, label);
    self->now.unnamed = unnamed;
    if (splits(self))
        emit_mark(self, now_ns);
}

static void start_unnamed_span(struct wl_segmenter *self, int64_t since_ns)
{
    start_span(self, since_ns);
    struct wl_span *span = &self->now;
    span->unnamed = span->automatic = true;
    wl_text_copy(span->commit, sizeof span->commit, self->io.commit(self->io.context).text);
    wl_text_copy(span->label, sizeof span->label, free_name(self, span, "").text);
}

void wl_segmenter_upset(struct wl_segmenter *self, enum wl_upset upset, int64_t now_ns)
{
    if (self->upset != WL_UPSET_FIRMWARE)
        self->upset = upset;
    self->upset_ns = now_ns;
}

static void split_after_upset(struct wl_segmenter *self, const struct wl_event *key)
{
    const bool harmless = self->upset == WL_UPSET_HARMLESS;
    self->upset = WL_UPSET_NONE;
    if (!self->now.has_keys) {
        self->now.may_join &= harmless;
    } else if (splits(self)) {
        start_unnamed_span(self, key->time_ns);
        self->now.may_join = harmless && strcmp(self->now.commit, self->before.commit) == 0;
        emit_mark(self, key->time_ns);
    } else if (!harmless) {
        say(self, WL_EVENT_WARNING, "firmware",
            wl_phrase("the board restarted before key %" PRIu64
                      "; if its firmware changed, the figures of '%s' mix two builds",
                      key->sample.seq, self->now.label));
    }
}

static void follow_link(struct wl_segmenter *self, const struct wl_event *event)
{
    const enum wl_link_event what = wl_link_event_of(event);
    /* A replug may restart the board too, so a restart is news only if nothing came before it. */
    if (what == WL_LINK_EVENT_RESET && self->upset == WL_UPSET_NONE)
        wl_segmenter_upset(self, WL_UPSET_FIRMWARE, event->time_ns);
    else if (what == WL_LINK_EVENT_DOWN || what == WL_LINK_EVENT_UP)
        wl_segmenter_upset(self, WL_UPSET_HARMLESS, event->time_ns);
}

static size_t keys_so_far(const struct wl_segmenter *self, enum wl_workload workload)
{
    const struct wl_group *group =
        wl_model_group(self->model, wl_model_find_segment(self->model, self->now.label), workload);
    return group != NULL ? wl_group_sample_count(group) : 0;
}

static void follow_key(struct wl_segmenter *self, const struct wl_event *key)
{
    const enum wl_workload workload = key->sample.workload;
    if (workload == WL_WORKLOAD_KEYS && splits(self)) {
        wl_segmenter_upset(self, WL_UPSET_HARMLESS, key->time_ns);
        return;
    }
    if (self->upset != WL_UPSET_NONE && key->time_ns > self->upset_ns)
        split_after_upset(self, key);
    self->now.has_keys |= key->sample.outcome != WL_OUTCOME_WARMUP;
    if (workload != self->watched)
        wl_period_watch_follow(&self->watch, keys_so_far(self, workload));
    self->watched = workload;
    self->has_news = true;
}

void wl_segmenter_add(struct wl_segmenter *self, const struct wl_event *event)
{
    self->latest_ns = wl_max_ns(self->latest_ns, event->time_ns);
    follow_link(self, event);
    if (event->kind == WL_EVENT_SAMPLE && event->time_ns >= self->now.since_ns)
        follow_key(self, event);
    struct wl_event labelled = *event;
    if (splits(self) && (event->kind == WL_EVENT_SAMPLE || event->kind == WL_EVENT_STALL))
        labelled.segment =
            event->time_ns >= self->now.since_ns ? self->now.label : self->before.label;
    /* The measuring thread's own marks know nothing of the segments that began here. */
    if (!splits(self) || event->kind != WL_EVENT_MARK)
        self->io.emit(self->io.context, &labelled);
}

static enum wl_status relabel(struct wl_segmenter *self, const char *from, const char *to,
                              struct wl_error *err)
{
    const struct wl_phrase old = wl_phrase("%s", from); /* which may be the model's, or a span's */
    const struct wl_relabel edit = {old.text, to, 0};
    const enum wl_status status = self->io.relabel(self->io.context, &edit, err);
    struct wl_span *const spans[] = {&self->before, &self->now};
    for (size_t i = 0; i < WL_COUNT(spans) && status == WL_OK && to != NULL; i++)
        if (strcmp(spans[i]->label, old.text) == 0)
            wl_text_copy(spans[i]->label, sizeof spans[i]->label, to);
    return status;
}

enum wl_status wl_segmenter_rename(struct wl_segmenter *self, const char *from, const char *to,
                                   struct wl_error *err)
{
    const bool is_now = strcmp(from, self->now.label) == 0;
    const bool is_before = strcmp(from, self->before.label) == 0;
    const enum wl_status status = relabel(self, from, to, err);
    if (status != WL_OK)
        return status;
    self->watched = WL_WORKLOAD_COUNT; /* its group may have gained or lost keys */
    self->now.may_join &= !is_now && !is_before;
    self->before.unnamed &= !is_before;
    if (is_now && to != NULL) {
        self->now.unnamed = false;
    } else if (is_now) {
        self->now.has_keys = false;
        emit_mark(self, self->latest_ns);
    }
    return WL_OK;
}

static void follow_new_period(struct wl_segmenter *self, const struct wl_group *group,
                              const struct wl_period_change *change)
{
    const struct wl_record key = wl_group_sample(group, change->key);
    const struct wl_phrase seen = wl_phrase("the board went from %s to %s at key %" PRIu64,
                                            wl_period_name(&change->before).text,
                                            wl_period_name(&change->after).text, key.sample.seq);
    const struct wl_phrase mixed =
        wl_phrase("%s, so the figures of '%s' mix the two", seen.text, self->now.label);
    if (!splits(self)) {
        say(self, WL_EVENT_WARNING, "firmware", mixed);
        return;
    }
    const struct wl_regime settled = self->watch.settled;
    start_unnamed_span(self, key.time_ns);
    self->watch = (struct wl_period_watch){.settled = settled, .confirmed = true};
    self->now.has_keys = true;
    const struct wl_relabel edit = {self->before.label, self->now.label, key.time_ns};
    struct wl_error err;
    const bool moved = self->io.relabel(self->io.context, &edit, &err) == WL_OK;
    emit_mark(self, self->latest_ns);
    if (moved)
        say(self, WL_EVENT_LOG, WL_LOG_SEGMENT, seen);
    else
        say(self, WL_EVENT_WARNING, "firmware", wl_phrase("%s: %s", mixed.text, err.text));
}

static const struct wl_group *group_of(const struct wl_segmenter *self, const struct wl_span *span)
{
    return wl_model_group(self->model, wl_model_find_segment(self->model, span->label),
                          self->watched);
}

/* An equivalence test, which holds however often it is looked at. */
static bool proves_the_same(const struct wl_segmenter *self)
{
    const struct wl_summary *before = wl_group_summary(group_of(self, &self->before), WL_WHOLE);
    struct wl_summary after = *wl_group_summary(group_of(self, &self->now), WL_WHOLE);
    after.watched = true;
    const enum wl_figure last = wl_summary_last_figure(before);
    const double key_ns = before->figures[last].median.ns;
    const struct wl_verdict time = wl_outlook_of(before, &after).lead;
    if (!wl_verdict_has_interval(&time) || fmax(-time.low, time.high) > SAME_SHARE * key_ns)
        return false;
    for (size_t i = 0; i < WL_VERDICTS; i++) {
        const struct wl_verdict verdict = wl_verdict_at(before, &after, i);
        const bool slight =
            wl_verdict_is_time(&verdict) && fabs(verdict.difference) < SLIGHT_SHARE * key_ns;
        if (wl_verdict_is_shown(&verdict) && !slight)
            return false;
    }
    return !wl_periods_differ(&before->pacing, &after.pacing);
}

static void join(struct wl_segmenter *self)
{
    const struct wl_phrase sentence = wl_phrase("'%s' proved the same as '%s', and has joined it",
                                                self->now.label, self->before.label);
    const struct wl_span before = self->before;
    self->now.may_join = false;
    if (relabel(self, self->now.label, before.label, &(struct wl_error){""}) != WL_OK)
        return;
    self->now = before;
    self->watched = WL_WORKLOAD_COUNT;
    say(self, WL_EVENT_LOG, WL_LOG_SEGMENT, sentence);
}

/* One try: a session that cannot be edited keeps the name that it has. */
static void name_by_cap(struct wl_segmenter *self, struct wl_span *span)
{
    if (!span->unnamed || span->named_by_cap || span->cap[0] == '\0')
        return;
    span->named_by_cap = true;
    const struct wl_phrase name = free_name(self, span, span->cap);
    if (strcmp(name.text, span->label) != 0)
        relabel(self, span->label, name.text, &(struct wl_error){""});
}

/* Other kinds of key take more work, which could pass for another period. */
static void watch_letters(struct wl_segmenter *self)
{
    const struct wl_group *letters = group_of(self, &self->now);
    if (self->watched != WL_WORKLOAD_TYPING || letters == NULL)
        return;
    struct wl_span *span = &self->now;
    struct wl_period_change change;
    if (wl_period_watch_look(&self->watch, letters, &change))
        follow_new_period(self, letters, &change);
    else if (splits(self) && span->unnamed && span->cap[0] == '\0')
        wl_text_copy(span->cap, sizeof span->cap, wl_period_watch_name(&self->watch, letters).text);
}

void wl_segmenter_review(struct wl_segmenter *self)
{
    if (!self->has_news)
        return;
    self->has_news = false;
    watch_letters(self);
    /* The first segment keeps its label for as long as it is the only one. */
    if (!splits(self) || wl_model_segment_count(self->model) < 2)
        return;
    name_by_cap(self, &self->before);
    name_by_cap(self, &self->now);
    if (self->now.may_join && proves_the_same(self))
        join(self);
}
