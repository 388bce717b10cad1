/* Output waits here, unplayed, until a sample says which of it was a response. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "classify.h"
#include "reference.h"
#include "wirelag/explain/explain.h"
#include "wirelag/stats/summary.h"

/* Past KEPT_FREELY responses, as on a board that keeps slowing, only a clear record is kept. */
enum { WAITING_MAX = 1 << 17, STRING_SLOTS = 255, KEPT_FREELY = 200 };

/* What has been kept of one segment and workload. */
struct kept {
    size_t samples; /* that the group had; it has no more next time if the model was cleared */
    uint64_t keys;
    uint64_t count;
    int64_t slowest_ns[WL_SLOWEST_MAX];
    int64_t median_ns;
    int64_t typical_off_ns; /* how far from the median the nearest one is */
};

struct wl_explainer {
    struct wl_sink sink;
    const struct wl_model *model;
    struct wl_classifier classifier;
    struct wl_reference *reference;
    const char *reference_drawing; /* of the last response, or NULL */
    uint64_t offset;               /* of the first byte that waits */
    size_t count;
    struct wl_byte waiting[WAITING_MAX];
    struct wl_drawn span; /* from the next sample's first byte to where another's may begin */
    char strings[STRING_SLOTS][WL_STAGE_TEXT_MAX + 1];
    uint64_t string_count;
    uint64_t strings_used;
    uint64_t damaged_count;
    uint64_t damaged_told;
    int64_t time_ns;
    struct kept *kept[WL_SEGMENTS_MAX]; /* for each workload */
    char response[WL_RESPONSE_MAX_BYTES];
};

struct wl_explainer *wl_explainer_new(uint16_t columns, uint16_t rows, const struct wl_model *model,
                                      struct wl_sink sink)
{
    struct wl_explainer *self = calloc(1, sizeof *self);
    if (self == NULL)
        return NULL;
    self->reference = wl_reference_new();
    self->classifier.screen = wl_screen_new(columns, rows);
    if (self->reference == NULL || self->classifier.screen == NULL) {
        wl_explainer_free(self);
        return NULL;
    }
    self->sink = sink;
    self->model = model;
    self->classifier.columns = columns;
    self->classifier.rows = rows;
    wl_classifier_forget(&self->classifier);
    return self;
}

void wl_explainer_free(struct wl_explainer *explainer)
{
    if (explainer == NULL)
        return;
    for (size_t i = 0; i < WL_SEGMENTS_MAX; i++)
        free(explainer->kept[i]);
    wl_screen_free(explainer->classifier.screen);
    wl_reference_free(explainer->reference);
    free(explainer);
}

static void warn(struct wl_explainer *self, const char *topic, const char *sentence)
{
    const struct wl_event event = wl_event_text(WL_EVENT_WARNING, self->time_ns, topic, sentence);
    self->sink.emit(self->sink.context, &event);
}

static void tell_of_damage(struct wl_explainer *explainer)
{
    const uint64_t count = explainer->damaged_count;
    const struct wl_phrase sentence = wl_phrase(
        "%" PRIu64 " damaged or oversized stage string%s passed over (the limits: %d bytes, %d "
        "stages, names of %d bytes, %d names in all, whole microseconds up to 60 s)",
        count, count == 1 ? " was" : "s were", WL_STAGE_TEXT_MAX, WL_STAGES_MAX, WL_STAGE_NAME_MAX,
        WL_STAGE_NAMES);
    if (count > explainer->damaged_told)
        warn(explainer, "stages", sentence.text);
    explainer->damaged_told = count;
}

void wl_explainer_tell_of_damage(struct wl_explainer *explainer)
{
    tell_of_damage(explainer);
    if (explainer->strings_used == 0 && explainer->string_count > 0 &&
        wl_model_counts(explainer->model)->status[WL_OUTCOME_OK] > 0)
        warn(explainer, "stage order",
             "stage strings came, but none right after a key's response, so there are no stages");
}

/* Takes the first `len` bytes off, and plays them unless that has been done. */
static void advance(struct wl_explainer *self, size_t len, bool play)
{
    for (size_t i = 0; play && i < len; i++)
        wl_classifier_step(&self->classifier, self->waiting[i].value);
    self->count -= len;
    self->offset += len;
    memmove(self->waiting, self->waiting + len, self->count * sizeof(struct wl_byte));
}

static void take_string(struct wl_explainer *self, const char *text)
{
    if (wl_stages_parse(text).count == 0) {
        if (++self->damaged_count >= 2 * self->damaged_told)
            tell_of_damage(self);
        return;
    }
    const size_t slot = self->string_count++ % STRING_SLOTS;
    if (self->count > 0 && self->waiting[self->count - 1].string == 0) {
        wl_text_copy(self->strings[slot], sizeof self->strings[slot], text);
        self->waiting[self->count - 1].string = (uint8_t)(slot + 1);
    }
}

static void take_drawn(struct wl_explainer *self, const struct wl_event *event)
{
    const struct wl_drawn *drawn = &event->drawn;
    if (drawn->kind == WL_DRAWN_PART) {
        self->span.from = self->span.to == 0 ? drawn->from : self->span.from;
        self->span.to = drawn->to;
        for (uint64_t at = drawn->from; at < drawn->to; at++)
            if (at - self->offset < self->count)
                self->waiting[at - self->offset].own = true;
        return;
    }
    if (drawn->from != self->offset + self->count) {
        wl_classifier_forget(&self->classifier);
        self->count = 0;
        self->offset = drawn->from;
        warn(self, "bytes",
             "output came faster than it could be classified, so some keys have no byte classes, "
             "and bytes count as new until the screen has been drawn again");
    }
    if (drawn->kind == WL_DRAWN_BYTES) {
        if (self->count + event->value_len > WAITING_MAX)
            advance(self, WAITING_MAX / 4, true);
        for (size_t i = 0; i < event->value_len; i++)
            self->waiting[self->count++] =
                (struct wl_byte){event->time_ns, .value = (uint8_t)event->value[i]};
    } else if (drawn->kind == WL_DRAWN_STAGES) {
        take_string(self, event->value);
    } else {
        advance(self, self->count, true);
        if (drawn->kind == WL_DRAWN_CLEAR)
            wl_classifier_forget(&self->classifier);
        wl_screen_recover(self->classifier.screen, drawn->kind == WL_DRAWN_RECOVER_ALL);
    }
}

/* Whether the key is among its group's slowest so far, or the nearest yet to its median. */
static bool is_worth_keeping(struct wl_explainer *self, const struct wl_sample *sample)
{
    const size_t segment = wl_model_current_segment(self->model);
    const struct wl_group *group = wl_model_group(self->model, segment, sample->workload);
    if (group != NULL && self->kept[segment] == NULL)
        self->kept[segment] = calloc(WL_WORKLOAD_COUNT, sizeof(struct kept));
    if (group == NULL || self->kept[segment] == NULL)
        return false;
    struct kept *kept = &self->kept[segment][sample->workload];
    if (wl_group_sample_count(group) <= kept->samples)
        *kept = (struct kept){0};
    kept->samples = wl_group_sample_count(group);
    kept->keys++;
    if ((kept->keys & (kept->keys - 1)) == 0) {
        const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
        const int64_t median_ns =
            (int64_t)summary->figures[wl_summary_last_figure(summary)].median.ns;
        kept->typical_off_ns += llabs(median_ns - kept->median_ns);
        kept->median_ns = median_ns;
    }
    int64_t *least_ns = kept->slowest_ns;
    for (size_t i = 1; i < WL_SLOWEST_MAX; i++)
        least_ns = kept->slowest_ns[i] < *least_ns ? &kept->slowest_ns[i] : least_ns;
    const int64_t took_ns =
        wl_max_ns(wl_sample_figure_ns(sample, wl_sample_last_figure(sample)), 0);
    const int64_t off_ns = llabs(took_ns - kept->median_ns);
    const bool typical = off_ns < kept->typical_off_ns / 2 && kept->count < KEPT_FREELY;
    const bool slow = took_ns > *least_ns + (kept->count < KEPT_FREELY ? 0 : *least_ns / 10);
    kept->typical_off_ns = typical ? off_ns : kept->typical_off_ns;
    *least_ns = slow ? took_ns : *least_ns;
    kept->count += typical || slow;
    return typical || slow;
}

/* A time says only in which read the key showed. There, a held picture shows as it is let go, a
 * typed letter with its own byte, an erase with the first change, and any other key with the last
 * change or else the last movement. */
static uint16_t count_early(const struct wl_byte *bytes, size_t len, const struct wl_event *event)
{
    const struct wl_sample *sample = &event->sample;
    const int64_t origin_ns = event->time_ns - (sample->from_due ? sample->lag_ns : 0);
    const bool typed = sample->workload < WL_WORKLOAD_EDIT && event->value_len > 0;
    uint16_t early = UINT16_MAX;
    uint16_t own = 0;
    int best = -1;
    for (const struct wl_byte *at = bytes; at < bytes + len; own += at++->own) {
        if (at->token == WL_TOKEN_NONE || at->time_ns - origin_ns != sample->visible_ns)
            continue;
        const bool is_letter = typed && at->token == WL_TOKEN_GLYPH &&
                               at->value == (uint8_t)event->value[event->value_len - 1];
        const int rank = at->shows               ? 4
                         : at->use < WL_USE_SAME ? 2 + is_letter
                                                 : at->use == WL_USE_MOVEMENT;
        if (rank > best || (rank == best && !typed)) {
            best = rank;
            early = own;
        }
    }
    return early;
}

static bool changes_styled_cells(const struct wl_classifier *classifier)
{
    const struct wl_picture *before = &classifier->first_picture;
    const struct wl_picture *after = &classifier->last_picture;
    const uint32_t plain_blank = after->plain_style & WL_STYLE_PAPER;
    for (size_t i = 0; i < wl_picture_cell_count(after); i++) {
        const struct wl_cell *cell = &after->cells[i];
        const bool changed =
            cell->code != before->cells[i].code || cell->style != before->cells[i].style;
        if (changed && cell->style != after->plain_style && cell->style != plain_blank)
            return true;
    }
    return false;
}

/* Of the response that has just been classified. */
static void find_reference(struct wl_explainer *self, struct wl_sample *sample)
{
    const struct wl_classifier *classifier = &self->classifier;
    const char *drawing =
        wl_reference_draw(self->reference, &classifier->first_picture, &classifier->last_picture);
    size_t len = sample->bytes - (size_t)classifier->needless_bytes;
    if (!changes_styled_cells(classifier))
        len -= sample->style_bytes;
    if (drawing != NULL && strlen(drawing) < len)
        len = strlen(drawing);
    sample->reference_bytes = (uint16_t)(len > 0 ? len : 1); /* 0 stands for none */
    self->reference_drawing = drawing != NULL && strlen(drawing) < sample->bytes ? drawing : NULL;
}

static void append_reference(struct wl_explainer *self)
{
    const char *drawing = self->reference_drawing;
    const size_t used = strlen(self->response);
    if (drawing != NULL &&
        used + strlen(WL_REFERENCE_ITEM) + strlen(drawing) < sizeof self->response)
        wl_text_append(self->response, sizeof self->response, "%s%s", WL_REFERENCE_ITEM, drawing);
}

/* Returns how many bytes it has classified: none unless the response's are all there. Its stages
 * are those of the first string after its first byte. */
static size_t explain(struct wl_explainer *self, struct wl_event *event)
{
    struct wl_sample *sample = &event->sample;
    if (sample->bytes == 0 || self->span.to <= self->span.from ||
        self->span.from - self->offset >= self->count)
        return 0;
    advance(self, self->span.from - self->offset, true);
    size_t len = 0;
    size_t own = 0;
    for (size_t i = 0; i < self->span.to - self->span.from && i < self->count; i++) {
        const struct wl_byte *byte = &self->waiting[i];
        if (byte->string != 0 && event->name[0] == '\0' && sample->outcome == WL_OUTCOME_OK)
            event->name = self->strings[byte->string - 1];
        len = byte->own ? i + 1 : len;
        own += byte->own;
    }
    self->strings_used += sample->outcome == WL_OUTCOME_OK && event->name[0] != '\0';
    /* Only a profile without a screen leaves the cursor out. */
    if (own != sample->bytes || own >= UINT16_MAX || sample->cursor_row == 0)
        return 0;
    wl_classify(&self->classifier, self->waiting, len, sample);
    sample->early_bytes = count_early(self->waiting, len, event);
    find_reference(self, sample);
    return len;
}

static void take_sample(struct wl_explainer *self, struct wl_event event)
{
    struct wl_sample *sample = &event.sample;
    sample->new_bytes = sample->shifted_bytes = sample->same_bytes = sample->movement_bytes =
        sample->style_bytes = sample->other_bytes = sample->spare_bytes = sample->early_bytes =
            UINT16_MAX;
    sample->reference_bytes = 0;
    sample->blank_us = 0;
    const size_t len = explain(self, &event);
    self->sink.emit(self->sink.context, &event);
    if (len > 0 && wl_describe_response(&self->classifier, self->waiting, len, event.time_ns,
                                        self->response)) {
        append_reference(self);
        const bool keep = sample->outcome == WL_OUTCOME_OK && is_worth_keeping(self, sample);
        const struct wl_phrase seq = wl_phrase("%" PRIu64, sample->seq);
        const struct wl_event response = wl_event_text(keep ? WL_EVENT_RESPONSE : WL_EVENT_LATEST,
                                                       event.time_ns, seq.text, self->response);
        self->sink.emit(self->sink.context, &response);
    }
    advance(self, len, false);
    self->span = (struct wl_drawn){0};
}

void wl_explainer_add(struct wl_explainer *explainer, const struct wl_event *event)
{
    explainer->time_ns = event->time_ns;
    if (event->kind == WL_EVENT_DRAWN)
        take_drawn(explainer, event);
    else if (event->kind == WL_EVENT_SAMPLE)
        take_sample(explainer, *event);
    else
        explainer->sink.emit(explainer->sink.context, event);
}
