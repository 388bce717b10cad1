#include "steps/line_fault.h"

#include <stdio.h>

enum {
    NOISE_PERCENT = 15,   /* at a wrong rate it is over a third; a boot leaves far less */
    PARITY_MIN_BYTES = 3, /* with the top bit set */
};

/* Text whose top bit evens out every byte, or is always set, has seven data bits. */
static const char *seven_bit_framing(struct wl_byte_counts from, struct wl_byte_counts to)
{
    const uint64_t total = to.total - from.total;
    const uint64_t high = to.high - from.high;
    const uint64_t odd = to.odd - from.odd;
    if (high < PARITY_MIN_BYTES || (to.text - from.text) * 10 < total * 9)
        return NULL;
    if (odd == 0)
        return "7E1";
    if (odd == total)
        return "7O1";
    return high == total ? "7N2" : NULL;
}

const char *wl_line_fault(const struct wl_line_evidence *evidence, const struct wl_context *cx,
                          char *out, size_t size)
{
    const struct wl_byte_counts *counts = &cx->receiver->counts;
    const uint64_t editor_bytes = counts->editor - evidence->before.editor;
    const char *framing = seven_bit_framing(evidence->before, *counts);
    if (framing != NULL)
        snprintf(out, size,
                 "parity: the board sends text with a parity or stop bit in the top bit; try "
                 "--framing %s",
                 framing);
    else if ((counts->noise - evidence->before.noise) * 100 > editor_bytes * NOISE_PERCENT)
        return "noise: what the board sends is not text, so the baud rate is probably wrong; try "
               "another --baud";
    else if (cx->receiver->intake.total_bytes == evidence->bytes_before_keys)
        snprintf(out, size, "silence: %s; check that it is running its editor%s",
                 evidence->bytes_before_keys == 0 ? "the board sent nothing"
                                                  : "the board has sent output, but answers no key",
                 cx->channel->link.has_wire ? ", the wiring and the flow control" : "");
    else if (evidence->letters_have_shown)
        return "typed keys show too late or out of place, and some may remain in the buffer; try a "
               "longer --timeout, or another --profile";
    else if (editor_bytes == 0)
        return "the board prints text but no editor answers, and keys never show; for a profiler "
               "use 'wirelag spark --port', else try another --profile";
    else
        snprintf(out, size,
                 "the board answers, but typed keys never show on its screen; try another "
                 "--profile than '%.60s' (--help lists them; raw is for no editor)",
                 cx->profile->name);
    return out;
}
