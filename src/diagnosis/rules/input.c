/* Lost input. */
#include <inttypes.h>

#include "rules.h"

static uint64_t lost_keys(const struct wl_clues *clues)
{
    return clues->summary->counts.reasons[WL_OUTCOME_LOST][WL_REASON_NONE];
}

static uint32_t bytes_ahead(const struct wl_clue *key)
{
    return key->waiting_bytes > key->leading_bytes ? key->waiting_bytes : key->leading_bytes;
}

/* How much input waited when each spell of overlapping keys first lost one. */
static void list_first_losses(const struct wl_clues *clues, struct wl_times *waiting)
{
    bool has_lost = false;
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        has_lost = has_lost && !key->is_alone;
        if (key->is_lost && !has_lost)
            wl_times_add(waiting, bytes_ahead(key));
        has_lost = has_lost || key->is_lost;
    }
}

static bool losses_fall_on_a_full_buffer(const struct wl_clues *clues, double full_bytes)
{
    size_t full = 0;
    size_t lost = 0;
    size_t lost_when_full = 0;
    for (const struct wl_clue *key = clues->keys; key < clues->keys + clues->count; key++) {
        const bool is_full = bytes_ahead(key) >= full_bytes;
        full += is_full;
        lost += key->is_lost;
        lost_when_full += key->is_lost && is_full;
    }
    const double share_full = (double)full / (double)clues->count;
    return lost > 0 && wl_binomial_tail(lost_when_full, lost, share_full) < WL_CHANCE_MAX;
}

bool wl_find_overflow(struct wl_clues *clues, struct wl_finding *finding)
{
    struct wl_times waiting = {0};
    list_first_losses(clues, &waiting);
    if (!losses_fall_on_a_full_buffer(clues, wl_times_quantile(&waiting, 0.25)))
        return false;
    const double bytes = wl_times_median(&waiting);
    finding->count = lost_keys(clues);
    wl_set_headline(finding, "Input is lost once about %.0f bytes wait", bytes);
    finding->text = wl_phrase(
        "%" PRIu64 " of %s were lost while the board was busy: it holds about %.0f bytes of input. "
        "Read the UART from an interrupt into a larger buffer, or use flow control.",
        lost_keys(clues), wl_count_words(clues->summary->counts.sent, "key").text, bytes);
    return true;
}

bool wl_find_loss(struct wl_clues *clues, struct wl_finding *finding)
{
    const uint64_t lost = lost_keys(clues);
    const bool is_overflow = clues->found > 0;
    if (lost == 0 || is_overflow)
        return false;
    finding->count = lost;
    wl_set_headline(finding, "%" PRIu64 " of %s never showed", lost,
                    wl_count_words(clues->summary->counts.sent, "key").text);
    finding->text = wl_phrase(
        "%s, and no full buffer shows as the reason. The line may damage them, or the firmware "
        "drop them. A lower baud rate would mend the first, and --workload paste finds a small "
        "buffer.",
        finding->headline);
    return true;
}
