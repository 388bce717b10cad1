#include "steps/diagnosis.h"

#include <stdio.h>

enum { NOISE_PERCENT = 15, PARITY_MIN_BYTES = 3 };

/* Text whose top bit evens out every byte, or is always set, has seven data bits. */
static const char *seven_bit_framing(struct wl_byte_counts from, struct wl_byte_counts to)
{
    const uint64_t total = to.total - from.total;
    const uint64_t high = to.high - from.high;
    const uint64_t odd = to.odd - from.odd;
    if (high < PARITY_MIN_BYTES || (to.text - from.text) * 10 < total * 9)
        return NULL;
    return odd == 0 ? "7E1" : odd == total ? "7O1" : high == total ? "7N2" : NULL;
}

const char *wl_diagnose(struct wl_diagnosis *diagnosis, const struct wl_context *cx)
{
    const struct wl_receiver *receiver = cx->receiver;
    const uint64_t editor_bytes = receiver->editor_bytes - diagnosis->editor_bytes;
    const char *framing = seven_bit_framing(diagnosis->counts, receiver->counts);
    char *why = diagnosis->why;
    if (framing != NULL)
        snprintf(why, sizeof diagnosis->why,
                 "parity: the board sends text with a parity or stop bit in the top bit; try "
                 "--framing %s",
                 framing);
    else if ((receiver->noise_bytes - diagnosis->noise_bytes) * 100 > editor_bytes * NOISE_PERCENT)
        return "noise: what the board sends is not text, so the baud rate is probably wrong; try "
               "another --baud";
    else if (receiver->intake.total_bytes == diagnosis->total_bytes)
        snprintf(why, sizeof diagnosis->why, "silence: %s; check that it is running its editor%s",
                 diagnosis->total_bytes == 0 ? "the board sent nothing"
                                             : "the board has sent output, but answers no key",
                 cx->channel->has_wire ? ", the wiring and the flow control" : "");
    else if (diagnosis->letters_shown)
        return "typed keys show too late or out of place, and some may remain in the buffer; try a "
               "longer --timeout, or another --profile";
    else if (editor_bytes == 0)
        return "the board prints text but no editor answers, and keys never show; for a profiler "
               "use 'wirelag spark --port', else try another --profile";
    else
        snprintf(why, sizeof diagnosis->why,
                 "the board answers, but typed keys never show on its screen; try another "
                 "--profile than '%.60s' (--help lists them; raw is for no editor)",
                 cx->profile->name);
    return why;
}
