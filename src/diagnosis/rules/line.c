/* What the board puts on the line: too many frames, too many bytes, and output that nobody asked
 * for. */
#include <inttypes.h>
#include <math.h>

#include "rules.h"
#include "wirelag/model/responses.h"

#define BUSY_LINE_SHARE (2.0 / 3) /* with less, it is the board's work that keys queue for */
#define WASTE_RATIO 1.5           /* of the reference, which a good editor comes this close to */

/* A board that waits for the line lets a key sit out half a frame, and then sends its own. */
#define FRAMES_WITHOUT_BACKLOG 1.5

enum {
    BACKLOG_FRAMES =
        3,             /* such a board has one ahead of a key, and two if one is told apart badly */
    SUFFERERS_MIN = 2, /* one key may be a redraw that something else asked for */
};

/* Keys that overlap, from one that came alone. */
struct spell {
    const struct wl_clue *end;
    double bytes;
    double frames;
    double length_ns; /* from the first byte of a key that was timed */
    size_t deep_keys; /* with BACKLOG_FRAMES ahead of them */
};

static struct spell spell_from(const struct wl_clues *clues, const struct wl_clue *first)
{
    struct spell spell = {.end = first};
    double began_ns = INFINITY;
    do {
        const struct wl_clue *key = spell.end++;
        if (key->finished_ns == WL_NO_TIME)
            continue;
        began_ns = fmin(began_ns, (double)wl_max_ns(key->first_ns, key->sent_ns));
        spell.bytes += key->sample.bytes;
        spell.frames += key->starts_frame;
        spell.length_ns = fmax(spell.length_ns, (double)key->finished_ns - began_ns);
        spell.deep_keys += key->frames_ahead >= BACKLOG_FRAMES;
    } while (spell.end < clues->keys + clues->count && !spell.end->is_alone);
    return spell;
}

bool wl_find_backlog(struct wl_clues *clues, struct wl_finding *finding)
{
    struct wl_times gains = {0};
    struct wl_times frames = {0};
    double longest_ns = 0;
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count;) {
        const struct spell spell = spell_from(clues, key);
        const double wire_ns = spell.bytes * clues->byte_ns;
        const bool fills_line = wire_ns > 0 && wire_ns >= BUSY_LINE_SHARE * spell.length_ns;
        const bool is_queue = fills_line && spell.deep_keys >= SUFFERERS_MIN;
        for (; key < spell.end; key++) {
            if (!is_queue || key->shown_ns == WL_NO_TIME)
                continue;
            const double frame_ns = fmin(wire_ns, spell.length_ns) / spell.frames;
            const double took_ns = (double)(key->shown_ns - key->sent_ns);
            const double gain_ns = took_ns - FRAMES_WITHOUT_BACKLOG * frame_ns;
            if (gain_ns >= clues->noticeable_ns)
                wl_times_add(&gains, llround(gain_ns));
            wl_times_add(&frames, llround(frame_ns));
            longest_ns = fmax(longest_ns, took_ns);
        }
    }
    finding->cost_ns = wl_times_median(&gains);
    if (finding->cost_ns < clues->budget_ns)
        return false;
    finding->total_ns = wl_times_sum(&gains) * clues->weight;
    const double frame_ns = wl_times_median(&frames);
    const double fps = fmax(floor(WL_S / frame_ns), 1);
    wl_set_headline(finding, "Frames queue for up to %s; the line carries %.0f fps",
                    WL_TIME(longest_ns), fps);
    finding->text = wl_phrase(
        "Frames are made faster than the line carries them, so the screen falls up to %s behind. "
        "At %s bytes a frame it can sustain %.0f fps. Cap it there, or draw only once the last "
        "frame has left; a queued key would gain %s.",
        WL_TIME(longest_ns), WL_BYTES(round(frame_ns / clues->byte_ns)), fps,
        WL_TIME(finding->cost_ns));
    return true;
}

/* The responses of one kind of key that would gain noticeably. */
struct sufferers {
    enum wl_key_kind kind;
    size_t responses; /* of that kind, the others included */
    struct wl_times bytes;
    struct wl_times reference_bytes;
    double uses[WL_USE_NONE];
    double total_bytes; /* that they and the keys merged with them would no longer wait for */
};

/* How many of a frame's bytes a remedy takes off the wait. */
typedef double saving_of(const struct wl_clue *key);

static void gather_sufferers(const struct wl_clues *clues, saving_of *saving,
                             struct sufferers *sufferers)
{
    double saved_bytes = 0;
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        const struct wl_sample *sample = &key->sample;
        if (sample->outcome != WL_OUTCOME_MERGED)
            saved_bytes = saving(key);
        if (sample->key_kind != sufferers->kind)
            continue;
        sufferers->responses += sample->outcome == WL_OUTCOME_OK;
        if (saved_bytes * clues->byte_ns < clues->noticeable_ns)
            continue;
        sufferers->total_bytes += saved_bytes;
        if (sample->outcome != WL_OUTCOME_OK)
            continue;
        wl_times_add(&sufferers->bytes, llround(wl_frame_bytes(key)));
        wl_times_add(&sufferers->reference_bytes, llround(wl_frame_reference_bytes(key)));
        sufferers->uses[WL_USE_SHIFTED] += sample->shifted_bytes;
        sufferers->uses[WL_USE_SAME] += sample->same_bytes;
        sufferers->uses[WL_USE_MOVEMENT] += sample->movement_bytes;
        sufferers->uses[WL_USE_STYLE] += sample->style_bytes;
        sufferers->uses[WL_USE_OTHER] += sample->other_bytes;
    }
}

/* Finds the kind that would gain most, and sets the finding's total for all kinds. */
static bool find_worst_kind(const struct wl_clues *clues, saving_of *saving,
                            struct sufferers *worst, struct wl_finding *finding)
{
    *worst = (struct sufferers){0};
    for (enum wl_key_kind kind = 0; kind < WL_KEY_KIND_COUNT; kind++) {
        struct sufferers sufferers = {.kind = kind};
        gather_sufferers(clues, saving, &sufferers);
        if (sufferers.bytes.count < SUFFERERS_MIN)
            continue;
        finding->total_ns += sufferers.total_bytes * clues->byte_ns * clues->weight;
        if (sufferers.total_bytes > worst->total_bytes)
            *worst = sufferers;
    }
    return worst->total_bytes > 0;
}

static struct wl_phrase if_few(const struct sufferers *sufferers)
{
    if (2 * sufferers->bytes.count >= sufferers->responses)
        return (struct wl_phrase){""};
    return wl_phrase(" (%zu times in %zu)", sufferers->bytes.count, sufferers->responses);
}

static double wasted_bytes(const struct wl_clue *key)
{
    const double bytes = wl_frame_bytes(key);
    const double reference = wl_frame_reference_bytes(key);
    return reference > 0 && bytes >= WASTE_RATIO * reference ? bytes - reference : 0;
}

static const char *remedy_for_waste(const double uses[WL_USE_NONE])
{
    static const char *const remedies[WL_USE_NONE] = {
        [WL_USE_SHIFTED] = "Most redraw text that only moved: use a scroll region, or insert and "
                           "delete.",
        [WL_USE_SAME] = "Most leave cells as they were: draw only what changed.",
        [WL_USE_MOVEMENT] = "Most move the cursor: place it only where a change begins.",
        [WL_USE_STYLE] = "Most set colours and attributes: send those only when they change.",
        [WL_USE_OTHER] = "Most draw nothing, as modes and titles do: send those only when they "
                         "change.",
    };
    enum wl_use most = WL_USE_SHIFTED;
    for (enum wl_use use = 0; use < WL_USE_NONE; use++)
        if (uses[use] > uses[most])
            most = use;
    return remedies[most];
}

bool wl_find_bytes(struct wl_clues *clues, struct wl_finding *finding)
{
    struct sufferers worst;
    if (!find_worst_kind(clues, wasted_bytes, &worst, finding))
        return false;
    const bool may_be_unasked =
        wl_heavy_background_percent(clues) > 0 && 10 * worst.bytes.count < clues->count;
    if (may_be_unasked)
        return false;
    const double bytes = round(wl_times_median(&worst.bytes));
    const double reference = round(wl_times_median(&worst.reference_bytes));
    finding->cost_ns = wl_delivery_ns(clues, bytes) - wl_delivery_ns(clues, reference);
    wl_set_headline(finding, "%s sends %s bytes; %s would do",
                    wl_key_subject(clues, worst.kind).text, WL_BYTES(bytes), WL_BYTES(reference));
    finding->text = wl_phrase("%s, and save %s%s. %s", finding->headline, WL_TIME(finding->cost_ns),
                              if_few(&worst).text, remedy_for_waste(worst.uses));
    return true;
}

/* Past the end of the table, twice the rate. */
static double next_usual_baud(uint32_t baud)
{
    static const uint32_t usual[] = {9600,   19200,  38400,  57600,  115200,
                                     230400, 460800, 921600, 2000000};
    for (size_t i = 0; i < WL_COUNT(usual); i++)
        if (usual[i] >= WASTE_RATIO * baud)
            return usual[i];
    return 2.0 * baud;
}

static double bytes_gained_by_rate(const struct wl_clue *key)
{
    const uint32_t baud = key->sample.baud;
    /* A frame that catches up with many keys is long because it is late. */
    return wasted_bytes(key) > 0 || key->is_shared
               ? 0
               : wl_frame_bytes(key) * (1 - baud / next_usual_baud(baud));
}

bool wl_find_line_rate(struct wl_clues *clues, struct wl_finding *finding)
{
    struct sufferers worst;
    if (!find_worst_kind(clues, bytes_gained_by_rate, &worst, finding))
        return false;
    const uint32_t baud = clues->keys[clues->count - 1].sample.baud;
    const double bytes = round(wl_times_median(&worst.bytes));
    const double now_ns = bytes * clues->byte_ns;
    const double then_ns = now_ns * baud / next_usual_baud(baud);
    const bool knows_reference = wl_times_median(&worst.reference_bytes) > 0;
    const struct wl_phrase subject = wl_key_subject(clues, worst.kind);
    finding->cost_ns = now_ns - then_ns;
    wl_set_headline(finding, "%s takes %s on the wire", subject.text, WL_TIME(now_ns));
    finding->text = wl_phrase("%s sends %s bytes%s, %s. They take %s at %" PRIu32
                              " baud, and would take %s at %.0f.",
                              subject.text, WL_BYTES(bytes), if_few(&worst).text,
                              knows_reference ? "and needs most of them"
                                              : "and this session cannot show if fewer would do",
                              WL_TIME(now_ns), baud, WL_TIME(then_ns), next_usual_baud(baud));
    return true;
}

/* The time from the first byte to the last that is not spent on the wire. */
static double pause_inside_ns(const struct wl_clues *clues, const struct wl_sample *sample)
{
    if (sample->rtt_ns == WL_NO_TIME || sample->settle_ns == WL_NO_TIME)
        return 0;
    return (double)sample->settle_ns - (double)sample->rtt_ns - sample->bytes * clues->byte_ns;
}

/* An adapter's timer parts any response now and then, and so lengthens the briefest wipe. It also
 * holds what is drawn again, which a key that wipes nothing is spared. */
bool wl_find_flicker(struct wl_clues *clues, struct wl_finding *finding)
{
    struct wl_times blanks = {0};
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        if ((double)(key->sample.blank_us * WL_US) >= clues->noticeable_ns && key->frames == 1)
            wl_times_add(&blanks, key->sample.blank_us * WL_US);
    const double blank_ns = wl_times_median(&blanks);
    const bool may_be_the_adapter =
        blank_ns - clues->batch_ns < clues->noticeable_ns && 4 * blanks.count < clues->count;
    if (blanks.count < SUFFERERS_MIN || (clues->batch_ns > 0 && may_be_the_adapter))
        return false;
    struct wl_times gains = {0};
    for (struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        const double gone_ns = (double)(key->sample.blank_us * WL_US);
        const double pause_ns =
            fmin(pause_inside_ns(clues, &key->sample), gone_ns + clues->batch_ns);
        if (gone_ns > 0)
            wl_explain_rest(key, pause_ns);
        if (gone_ns > 0 && gone_ns + clues->batch_ns >= clues->noticeable_ns && key->frames == 1)
            wl_times_add(&gains, llround(fmax(gone_ns, pause_ns)));
    }
    finding->cost_ns = wl_times_median(&gains);
    finding->total_ns = wl_times_sum(&gains) * clues->weight;
    wl_set_headline(finding, "Text is wiped, and gone for %s", WL_TIME(blank_ns));
    finding->text = wl_phrase(
        "Text that stays is wiped and drawn again, and is gone for %s (%.0f%% of keys). Write over "
        "it without clearing first, and do the work before the first byte.",
        WL_TIME(blank_ns), 100 * (double)blanks.count / (double)clues->count);
    return true;
}

#define BACKGROUND_PERCENT_MIN 25 /* less holds up too few keys to matter */
#define IDLE_LINE_QUANTILE 0.02   /* some keys find the line idle, even when it is nearly full */

double wl_heavy_background_percent(const struct wl_clues *clues)
{
    double percent = 0;
    wl_counts_background_percent(&clues->summary->counts, &percent);
    return percent >= BACKGROUND_PERCENT_MIN ? percent : 0;
}

/* Only a key that finds the line busy queues, whereas nearly every key waits for a frame. */
bool wl_find_background(struct wl_clues *clues, struct wl_finding *finding)
{
    const double percent = wl_heavy_background_percent(clues);
    if (percent == 0 || clues->byte_ns == 0)
        return false;
    struct wl_times rests;
    wl_list_rests(clues, &rests);
    /* The quickest keys have also just caught their batch, which the mean key waits half of. */
    const double idle_ns = wl_times_quantile(&rests, IDLE_LINE_QUANTILE) + clues->batch_ns / 3;
    struct wl_times waits = {0};
    for (size_t i = 0; i < rests.count; i++)
        if ((double)rests.ns[i] - idle_ns >= clues->noticeable_ns)
            wl_times_add(&waits, llround((double)rests.ns[i] - idle_ns));
    /* A key follows the last answer, and so does not meet that output quite at random. */
    const double busy_chance = (1 + percent / 100) / 2;
    const bool too_few_wait = waits.count < SUFFERERS_MIN || 10 * waits.count < rests.count;
    if (too_few_wait || wl_binomial_tail(waits.count, rests.count, busy_chance) < WL_CHANCE_MAX)
        return false;
    clues->explained_silence_ns = 2 * wl_times_quantile(&waits, 0.75);
    for (struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++)
        wl_explain_rest(key, fmin((double)key->rest_ns - idle_ns, clues->explained_silence_ns));
    finding->cost_ns = wl_times_median(&waits);
    finding->total_ns = finding->cost_ns * (double)waits.count * clues->weight;
    wl_set_headline(finding, "Unasked output takes %.0f%% of the line", percent);
    finding->text = wl_phrase("%s, and %.0f%% of keys queue behind it, for %s. Send less of it, or "
                              "send it in short pieces and let a key's answer go first.",
                              finding->headline, 100 * (double)waits.count / (double)rests.count,
                              WL_TIME(finding->cost_ns));
    return true;
}
