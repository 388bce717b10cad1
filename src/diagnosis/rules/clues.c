#include "clues.h"

#include <math.h>
#include <string.h>

#define USUAL_BUDGET_NS (50 * WL_MS) /* for a session that has none */
#define NOTICEABLE_SHARE 0.2         /* of the budget */
#define FLOOR_QUANTILE 0.1
#define REPEAT_INTERVAL_NS (50 * WL_MS) /* a held key repeats sooner */
#define FRAME_GAP_NS (5 * WL_MS)        /* keys that show closer together were drawn in one frame */
#define SANE_TIME_NS (INT64_MAX / 8)    /* sums and differences of such times cannot overflow */

/* An interval that outlasts the later key's span by so much has erasing or a handshake in it. */
#define INTERRUPTION_NS (20 * WL_MS)

enum {
    PACKET_BYTES = 64,
    FTDI_PACKET_BYTES = 62,
    STRETCHES = 8,
    STRETCH_KEYS = WL_LATTICE_MAX / STRETCHES
};

static bool is_sane(int64_t ns)
{
    return ns >= 0 && ns < SANE_TIME_NS;
}

static int64_t moment_of(const struct wl_record *record, enum wl_figure figure)
{
    const struct wl_sample *sample = &record->sample;
    const int64_t ns = wl_sample_figure_ns(sample, figure);
    const int64_t lag_ns = sample->from_due && is_sane(sample->lag_ns) ? sample->lag_ns : 0;
    if (!is_sane(ns) || !is_sane(record->time_ns))
        return WL_NO_TIME;
    return record->time_ns + wl_max_ns(ns - lag_ns, 0);
}

/* With no better knowledge, a key shows with the last byte of its response. */
static double bytes_to_show(const struct wl_sample *sample)
{
    return sample->early_bytes < sample->bytes ? sample->early_bytes + 1.0 : sample->bytes;
}

static int64_t wire_ns(const struct wl_clues *clues, double bytes)
{
    return llround(fmin(clues->byte_ns * bytes, (double)SANE_TIME_NS));
}

static struct wl_clue read_key(const struct wl_clues *clues, size_t index)
{
    const struct wl_record record = wl_group_sample(clues->group, index);
    const struct wl_sample *sample = &record.sample;
    struct wl_clue key = {
        .sample = *sample,
        .index = index,
        .sent_ns = is_sane(record.time_ns) ? record.time_ns : 0,
        .first_ns = moment_of(&record, WL_FIGURE_RTT),
        .shown_ns = moment_of(&record, WL_FIGURE_VISIBLE),
        .finished_ns = moment_of(&record, WL_FIGURE_SETTLE),
        .pause_ns = WL_NO_TIME,
        .is_lost = sample->outcome == WL_OUTCOME_LOST && record.reason == WL_REASON_NONE,
        .frames = 1,
        .rest_ns = WL_NO_TIME,
    };
    if (key.shown_ns == WL_NO_TIME)
        key.shown_ns = key.finished_ns;
    else if (key.finished_ns == WL_NO_TIME)
        key.finished_ns = key.shown_ns + wire_ns(clues, sample->bytes - bytes_to_show(sample));
    return key;
}

/* A sample counts all that was written at once, up to and including its key. */
static bool share_a_write(const struct wl_clue *earlier, const struct wl_clue *later)
{
    return earlier->sent_ns == later->sent_ns &&
           earlier->sample.sent_bytes < later->sample.sent_bytes;
}

static uint32_t own_input_bytes(const struct wl_clue *key, const struct wl_clue *first)
{
    const bool follows_in_write = key > first && share_a_write(key - 1, key);
    const uint32_t earlier = follows_in_write ? key[-1].sample.sent_bytes : 0;
    return key->sample.sent_bytes > earlier ? key->sample.sent_bytes - earlier : 1;
}

/* It was sent on a schedule, and nobody knows when it showed. */
static bool is_in_doubt(const struct wl_clue *key)
{
    return key->sample.outcome == WL_OUTCOME_UNKNOWN && wl_is_scheduled(key);
}

/* A key in doubt is taken to have lasted as long as the later one. */
static bool was_over(const struct wl_clue *earlier, const struct wl_clue *key)
{
    if (earlier->finished_ns != WL_NO_TIME)
        return earlier->finished_ns <= key->sent_ns;
    if (is_in_doubt(earlier) && key->finished_ns != WL_NO_TIME)
        return key->finished_ns - key->sent_ns <= key->sent_ns - earlier->sent_ns;
    return earlier->is_alone;
}

/* Keys finish in the order of sending, so the first that was finished ends the search. */
static void look_back(struct wl_clue *key, const struct wl_clue *first)
{
    for (const struct wl_clue *earlier = key; earlier-- > first;) {
        const bool is_timed = earlier->finished_ns != WL_NO_TIME;
        const bool shares_write = share_a_write(earlier, key);
        const bool order_is_known = shares_write || earlier->sent_ns < key->sent_ns;
        if (!order_is_known || (was_over(earlier, key) && !shares_write))
            break;
        if (earlier->is_lost || (!is_timed && !shares_write && !is_in_doubt(earlier)))
            continue;
        key->waiting_bytes += own_input_bytes(earlier, first);
        key->frames_ahead += earlier->starts_frame && earlier->shown_ns > key->sent_ns &&
                             earlier->shown_ns + FRAME_GAP_NS <= key->shown_ns;
    }
}

static int64_t pause_before(const struct wl_clue *key, const struct wl_clue *before)
{
    if (before->finished_ns == WL_NO_TIME || before->finished_ns > key->sent_ns)
        return WL_NO_TIME;
    const int64_t gap_ns = key->sent_ns - before->finished_ns;
    const bool is_in_phrase = key->sample.key_number != 0; /* its span runs on from it */
    if (is_in_phrase || key->sample.span_ns == WL_NO_TIME)
        return gap_ns;
    const int64_t interval_ns = wl_max_ns(key->finished_ns, key->sent_ns) - before->finished_ns;
    return interval_ns - INTERRUPTION_NS > key->sample.span_ns ? WL_NO_TIME : gap_ns;
}

bool wl_may_be_on_the_wire(const struct wl_clues *clues, const struct wl_clue *key)
{
    return clues->byte_ns == 0 && key->sample.bytes > PACKET_BYTES;
}

/* A response that the next key ran into may have drawn that key too, so only its start counts. */
static int64_t time_off_the_wire(const struct wl_clues *clues, const struct wl_clue *key,
                                 const struct wl_clue *next)
{
    const struct wl_sample *sample = &key->sample;
    const bool shares_write = next != NULL && share_a_write(key, next);
    if (!key->is_alone || key->shown_ns == WL_NO_TIME || shares_write)
        return WL_NO_TIME;
    if (wl_may_be_on_the_wire(clues, key)) {
        const int64_t rtt_ns = wl_sample_figure_ns(sample, WL_FIGURE_RTT);
        return is_sane(rtt_ns) ? rtt_ns : WL_NO_TIME;
    }
    const bool was_joined = next != NULL && !next->is_alone && next->sent_ns < key->finished_ns;
    if (!was_joined)
        return wl_max_ns(key->finished_ns - key->sent_ns -
                             wire_ns(clues, (double)sample->bytes + sample->sent_bytes),
                         0);
    /* Only a letter has one byte at which it shows. */
    const bool by_first_byte = !wl_is_letter(key) && key->first_ns != WL_NO_TIME;
    const int64_t end_ns = by_first_byte ? key->first_ns : key->shown_ns;
    const double bytes = by_first_byte ? 1 : bytes_to_show(sample);
    return wl_max_ns(end_ns - key->sent_ns - wire_ns(clues, bytes + sample->sent_bytes), 0);
}

static void gather_stretch(struct wl_clues *clues, size_t from, size_t count)
{
    struct wl_clue *first = &clues->keys[clues->count];
    struct wl_clue *end = first + count;
    struct wl_clue *owner = NULL; /* of the bytes that are being drawn */
    int64_t frame_ns = -FRAME_GAP_NS;
    clues->count += count;
    for (struct wl_clue *key = first; key < end; key++) {
        *key = read_key(clues, from + (size_t)(key - first));
        key->starts_frame = key->shown_ns != WL_NO_TIME && key->shown_ns >= frame_ns + FRAME_GAP_NS;
        if (key->starts_frame)
            frame_ns = key->shown_ns;
        if (key->sample.outcome == WL_OUTCOME_OK)
            owner = key;
        if (owner != NULL && key->sample.outcome == WL_OUTCOME_MERGED) {
            owner->frames += key->starts_frame;
            owner->is_shared = true;
        }
        look_back(key, first);
        const bool starts_write = key == first || !share_a_write(key - 1, key);
        key->leading_bytes = starts_write ? own_input_bytes(key, first) - 1 : key[-1].leading_bytes;
        key->is_alone = key->waiting_bytes == 0 && key->sample.outcome != WL_OUTCOME_MERGED &&
                        (key > first || from == 0);
        if (key > first && key->is_alone)
            key->pause_ns = pause_before(key, key - 1);
    }
    for (struct wl_clue *key = first; key < end; key++)
        key->rest_ns = time_off_the_wire(clues, key, key + 1 < end ? key + 1 : NULL);
}

/* Of held keys that mostly overlap, the few that come alone all follow a frame closely, and so are
 * no fair sample. */
static void forget_stray_held_keys(struct wl_clues *clues)
{
    size_t held = 0;
    size_t alone = 0;
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        held += key->sample.key_kind == WL_KEY_KIND_SCROLL;
        alone += key->sample.key_kind == WL_KEY_KIND_SCROLL && key->is_alone;
    }
    if (alone >= held * 9 / 10)
        return;
    for (struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        if (key->sample.key_kind == WL_KEY_KIND_SCROLL && key->pause_ns < REPEAT_INTERVAL_NS)
            key->rest_ns = WL_NO_TIME;
}

/* Of the latest keys, as a knob may have changed the rate. */
static double byte_ns_of(const struct wl_group *group)
{
    const size_t samples = wl_group_sample_count(group);
    size_t responses = 0;
    size_t too_quick = 0;
    double byte_ns = 0;
    for (size_t i = samples > STRETCH_KEYS ? samples - STRETCH_KEYS : 0; i < samples; i++) {
        const struct wl_sample sample = wl_group_sample(group, i).sample;
        responses += sample.bytes > 0;
        too_quick += wl_sample_beat_the_line(&sample);
        byte_ns = wl_sample_wire_ns(&sample, 1);
    }
    return 2 * too_quick > responses ? 0 : byte_ns;
}

static struct wl_pacing pacing_of(const struct wl_group *group)
{
    struct wl_pacing pacing = wl_group_summary(group, WL_WHOLE)->pacing;
    for (enum wl_workload workload = 0; workload < WL_WORKLOAD_COUNT; workload++) {
        if (wl_pacing_is_known(&pacing))
            break;
        const struct wl_group *other =
            wl_model_group(wl_group_model(group), wl_group_segment(group), workload);
        pacing = wl_group_summary(other, WL_WHOLE)->pacing;
    }
    return pacing;
}

void wl_gather_clues(const struct wl_group *group, struct wl_clues *clues)
{
    clues->group = group;
    clues->summary = wl_group_summary(group, WL_WHOLE);
    clues->settings = wl_model_settings(wl_group_model(group));
    clues->pacing = pacing_of(group);
    clues->byte_ns = byte_ns_of(group);
    clues->batch_ns = fmax(clues->settings->latency_timer_ns, clues->summary->pacing.batch_ns);
    const int64_t budget_ns = clues->settings->budget.ns;
    clues->budget_ns = (double)(budget_ns > 0 ? budget_ns : USUAL_BUDGET_NS);
    clues->noticeable_ns = NOTICEABLE_SHARE * clues->budget_ns;
    clues->explained_silence_ns = 0;
    clues->doubt_ns = 0;
    clues->found = 0;
    clues->count = 0;

    const bool has_keys = wl_group_workload(group) != WL_WORKLOAD_IDLE;
    const size_t samples = has_keys ? wl_group_sample_count(group) : 0;
    if (samples <= WL_LATTICE_MAX)
        gather_stretch(clues, 0, samples);
    for (size_t i = 0; samples > WL_LATTICE_MAX && i < STRETCHES; i++)
        gather_stretch(clues, (samples - STRETCH_KEYS) * i / (STRETCHES - 1), STRETCH_KEYS);
    forget_stray_held_keys(clues);
    clues->weight = samples > 0 ? (double)samples / (double)clues->count : 1;
}

int64_t wl_explain_rest(struct wl_clue *key, double ns)
{
    if (!wl_has_rest(key))
        return 0;
    const int64_t taken_ns = llround(fmin(fmax(ns, 0), (double)key->rest_ns));
    key->rest_ns -= taken_ns;
    return taken_ns;
}

void wl_list_rests(const struct wl_clues *clues, struct wl_times *rests)
{
    rests->count = 0;
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        if (wl_has_rest(key))
            wl_times_add(rests, key->rest_ns);
}

void wl_list_letter_rests(const struct wl_clues *clues, struct wl_times *rests)
{
    rests->count = 0;
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        if (wl_has_rest(key) && wl_is_letter(key))
            wl_times_add(rests, key->rest_ns);
}

double wl_floor_ns(const struct wl_times *rests)
{
    return wl_times_quantile(rests, FLOOR_QUANTILE);
}

/* A short response waits half the latency timer. A full packet goes at once and restarts the timer,
 * so what is left after it waits nearly all of that. */
double wl_delivery_ns(const struct wl_clues *clues, double bytes)
{
    const double timer_ns = clues->settings->latency_timer_ns;
    const double after_packet_ns =
        bytes > FTDI_PACKET_BYTES ? timer_ns - FTDI_PACKET_BYTES * clues->byte_ns / 2 : 0;
    return bytes * clues->byte_ns + fmax(timer_ns / 2, after_packet_ns);
}

double wl_frame_bytes(const struct wl_clue *key)
{
    return key->sample.outcome == WL_OUTCOME_OK ? (double)key->sample.bytes / key->frames : 0;
}

/* A session of format 2 has only wirelag's own redrawing. */
double wl_frame_reference_bytes(const struct wl_clue *key)
{
    const struct wl_sample *sample = &key->sample;
    if (sample->reference_bytes > 0)
        return fmax((double)sample->reference_bytes / key->frames, 1);
    if (!wl_sample_is_classified(sample) || sample->spare_bytes > sample->bytes)
        return 0;
    return fmax((double)(sample->bytes - sample->spare_bytes) / key->frames, 1);
}

struct wl_phrase wl_key_subject(const struct wl_clues *clues, enum wl_key_kind kind)
{
    static const char *const kinds[WL_KEY_KIND_COUNT] = {
        [WL_KEY_KIND_LETTER] = "A letter", [WL_KEY_KIND_ERASE] = "An erase",
        [WL_KEY_KIND_ENTER] = "Enter",     [WL_KEY_KIND_SCROLL] = "Scrolling",
        [WL_KEY_KIND_PAGE] = "Paging",
    };
    static const char *const workloads[WL_WORKLOAD_ACTION] = {
        [WL_WORKLOAD_TYPING] = "A letter",       [WL_WORKLOAD_ERASE] = "An erase",
        [WL_WORKLOAD_LINE_END] = "A letter",     [WL_WORKLOAD_LINE_MIDDLE] = "A letter in mid-line",
        [WL_WORKLOAD_LONG_LINE] = "A long line", [WL_WORKLOAD_ENTER] = "Enter",
        [WL_WORKLOAD_JOIN] = "Joining lines",    [WL_WORKLOAD_CURSOR] = "An arrow key",
        [WL_WORKLOAD_SCROLL] = "Scrolling",      [WL_WORKLOAD_PAGE] = "Paging",
    };
    const enum wl_workload workload = wl_group_workload(clues->group);
    if (kinds[kind] != NULL)
        return wl_phrase("%s", kinds[kind]);
    if (workload >= WL_WORKLOAD_ACTION)
        return wl_phrase("'%.18s'", wl_workload_name(workload));
    return wl_phrase("%s", workloads[workload] != NULL ? workloads[workload] : "A key");
}

void wl_set_headline(struct wl_finding *finding, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    wl_text_copy(finding->headline, sizeof finding->headline, wl_vphrase(format, args).text);
    va_end(args);
}
