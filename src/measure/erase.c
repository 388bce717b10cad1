/* Takes typed text back. Each erase is confirmed on the screen before more are sent, so that none
 * can reach the user's own text. */
#include <string.h>

#include "state.h"

enum { BATCH_MAX = 4, MISSES_MAX = 2 };

static int64_t erase_stage(struct wl_probe *probe, int64_t now_ns);

static int64_t send_batch(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_eraser *eraser = &probe->eraser;
    const struct wl_keys *erase = &probe->profile->erase;
    const size_t left = probe->row.len - eraser->target_len;
    if (left == 0) {
        probe->row.has_strangers = false;
        return wl_calm(probe, probe->after, now_ns);
    }
    /* A stranger may take several cells and one erase. */
    const size_t most = probe->row.has_strangers || erase->len > 1 ? 1 : eraser->batch;
    const size_t count = left < most ? left : most;
    uint8_t bytes[WL_KEYS_MAX_BYTES];
    for (size_t i = 0; i < count; i++)
        memcpy(bytes + i * erase->len, erase->bytes, erase->len);
    wl_send(probe, bytes, count * erase->len);
    eraser->expected_len = probe->row.len - count;
    eraser->progress_ns = now_ns;
    return wl_go(probe, erase_stage, now_ns);
}

static int64_t stop_erasing(struct wl_probe *probe, const char *why, int64_t now_ns)
{
    if (probe->eraser.ever_worked || probe->goal != WL_GOAL_MEASURE ||
        probe->handshake.fruitless == 0)
        return wl_lose_editor(probe, why, now_ns);
    return wl_give_up(probe,
                      "the editor shows letters but does not erase them; set `erase` in a profile, "
                      "or use --profile raw for a device that only echoes",
                      now_ns);
}

static int64_t erase_stage(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_eraser *eraser = &probe->eraser;
    struct wl_row *row = &probe->row;
    const int64_t timeout_ns = eraser->progress_ns + wl_patience_ns(probe);
    if (now_ns < timeout_ns && probe->intake.looked_ns != now_ns &&
        wl_intake_due_ns(&probe->intake) != WL_NEVER)
        return timeout_ns;

    const size_t shown_len = wl_row_shown_len(row);
    const int64_t quiet_ns = wl_quiet_at_ns(probe, probe->stage_ns, probe->config->quiet_ns);
    /* Less than expected may be a repaint in progress, so it only counts once the line is quiet. */
    const bool overshot = shown_len < eraser->expected_len;
    if (overshot && now_ns < wl_min_ns(quiet_ns, timeout_ns))
        return wl_min_ns(quiet_ns, timeout_ns);
    const bool plausible = !overshot || (row->has_strangers && shown_len >= row->marker_len);
    if (shown_len < row->len && plausible) {
        wl_typist_waited(probe, now_ns - eraser->progress_ns);
        row->len = shown_len;
        eraser->progress_ns = now_ns;
        eraser->misses = 0;
        eraser->ever_worked = true;
        return shown_len <= eraser->expected_len ? send_batch(probe, now_ns) : WL_AGAIN;
    }
    if (now_ns < timeout_ns)
        return timeout_ns;
    if (overshot)
        return wl_lose_editor(probe, "what was typed has left the screen, as after a reset",
                              now_ns);
    eraser->batch = 1;
    if (++eraser->misses >= MISSES_MAX)
        return stop_erasing(probe, "erasing had no effect", now_ns);
    return send_batch(probe, now_ns);
}

int64_t wl_erase_start(struct wl_probe *probe, size_t target_len, wl_stage_fn *after,
                       int64_t now_ns)
{
    struct wl_eraser *eraser = &probe->eraser;
    wl_hear(probe, now_ns, true);
    probe->after = after;
    probe->typist.in_step = false;
    eraser->target_len = target_len;
    eraser->misses = 0;
    if (eraser->batch == 0)
        eraser->batch = BATCH_MAX;
    const bool quiet = now_ns >= wl_quiet_at_ns(probe, 0, probe->config->quiet_ns);
    if (!wl_row_find(&probe->row) && quiet)
        return wl_lose_editor(probe, "what was typed has left the screen, as after a reset",
                              now_ns);
    return send_batch(probe, now_ns);
}
