#include "advice.h"

#include <stdlib.h>

/* Output that comes later than this after a response is not taken for its sequel. */
#define SEQUEL_MAX_NS (500 * WL_MS)

enum {
    LONG_PAUSE_PERCENT = 70, /* of the quiet window: a little more, and the response is cut short */
    TIMES_TO_TELL = 3,       /* less may be the host's doing */
    EARLY_ONE_IN = 50,       /* responses may be early because unasked output was taken for them */
};

static const struct wl_phrase nothing;

static double in_ms(int64_t ns)
{
    return (double)ns / (double)WL_MS;
}

/* Twice the pause, rounded up to tens. */
static long long better_quiet_ms(int64_t pause_ns)
{
    return (2 * pause_ns / (10 * WL_MS) + 1) * 10;
}

struct wl_phrase wl_advise_on_pause(struct wl_advice *advice, int64_t pause_ns)
{
    if (pause_ns * 100 < advice->quiet_ns * LONG_PAUSE_PERCENT)
        return nothing;
    const bool is_record = better_quiet_ms(pause_ns) > better_quiet_ms(advice->longest_pause_ns);
    advice->longest_pause_ns = wl_max_ns(advice->longest_pause_ns, pause_ns);
    advice->long_pauses++;
    if (advice->long_pauses < TIMES_TO_TELL || (advice->long_pauses > TIMES_TO_TELL && !is_record))
        return nothing;
    return wl_phrase("responses pause for up to %.0f ms, and %g ms of silence ends one, so settle "
                     "times may be cut short; use --quiet %lldms",
                     in_ms(advice->longest_pause_ns), in_ms(advice->quiet_ns),
                     better_quiet_ms(advice->longest_pause_ns));
}

struct wl_phrase wl_advise_on_sequel(struct wl_advice *advice, int64_t listened_ns,
                                     unsigned drawings, int64_t delay_ns)
{
    if (drawings == 0 && listened_ns < advice->sequel_ns)
        return nothing;
    /* A clock would come again in a long pause, and at other delays in the short ones. */
    const bool may_be_sequel = drawings == 1 && delay_ns <= SEQUEL_MAX_NS;
    const bool is_as_late = llabs(delay_ns - advice->sequel_ns) <= advice->sequel_ns / 20;
    advice->sequels = !may_be_sequel ? 0 : is_as_late ? advice->sequels + 1 : 1;
    advice->sequel_ns = may_be_sequel ? delay_ns : 0;
    if (advice->sequels < TIMES_TO_TELL || advice->told_of_sequels)
        return nothing;
    advice->told_of_sequels = true;
    return wl_phrase("a tail follows each key about %.0f ms late, too late to count in settle; if "
                     "it is part of the response and no pop-up, use --quiet %lldms",
                     in_ms(delay_ns), better_quiet_ms(delay_ns));
}

struct wl_phrase wl_advise_on_unasked(struct wl_advice *advice, unsigned drawings)
{
    const bool was_told = advice->unasked_drawings >= TIMES_TO_TELL;
    if (was_told || advice->sequels > 1)
        return nothing;
    advice->unasked_drawings += drawings;
    if (advice->unasked_drawings < TIMES_TO_TELL)
        return nothing;
    return wl_phrase("the board also draws when no key asks it to; that output is kept out of the "
                     "figures");
}

/* No adapter, network or stall can make an answer early. */
struct wl_phrase wl_advise_on_pace(struct wl_advice *advice, const struct wl_sample *sample,
                                   int64_t took_ns)
{
    if (advice->baud_is_emulated || sample->baud == 0)
        return nothing;
    const int64_t wire_ns = WL_S * sample->frame_bits / sample->baud * sample->bytes;
    advice->responses++;
    if (took_ns >= wire_ns - wire_ns / 10 ||
        ++advice->early_responses < TIMES_TO_TELL + advice->responses / EARLY_ONE_IN)
        return nothing;
    advice->baud_is_emulated = true;
    return wl_phrase(
        "answers come faster than %u baud allows (%u bytes in %.1f ms), as over native "
        "USB or from an emulator, so the rate means nothing here and there are no "
        "wire figures",
        sample->baud, sample->bytes, in_ms(took_ns));
}
