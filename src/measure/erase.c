/* Takes typed text back. Each erase is confirmed on the screen before more are sent, so that none
 * can reach the user's own text. One that shows no effect may be lost or merely late, so it is
 * never just sent again: a letter is typed behind it, and where that lands tells which it was. */
#include <string.h>

#include "state.h"

enum { BATCH_MAX = 4, MISSES_MAX = 4 };

static wl_stage_fn erase_stage, fence_stage;

/* Less than the marker would be found anywhere. */
static void follow_row(struct wl_probe *probe)
{
    if (probe->eraser.expected_len >= WL_MARKER_LEN)
        wl_row_follow(&probe->row, probe->eraser.expected_len);
}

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
    /* The marker goes last and by itself, so that the row can be followed until then. */
    const size_t letters = probe->row.len > WL_MARKER_LEN ? probe->row.len - WL_MARKER_LEN : left;
    const size_t wanted = letters < left ? letters : left;
    const size_t count = wanted < most ? wanted : most;
    uint8_t bytes[WL_KEYS_MAX_BYTES];
    for (size_t i = 0; i < count; i++)
        memcpy(bytes + i * erase->len, erase->bytes, erase->len);
    wl_send(probe, bytes, count * erase->len);
    eraser->expected_len = probe->row.len - count;
    eraser->progress_ns = now_ns;
    return wl_go(probe, erase_stage, now_ns);
}

/* Only getting further than before counts, since each miss adds a letter. */
static void note_length(struct wl_eraser *eraser, size_t len)
{
    if (len >= eraser->least_len)
        return;
    eraser->least_len = len;
    eraser->misses = 0;
}

static int64_t stop_erasing(struct wl_probe *probe, int64_t now_ns)
{
    if (probe->eraser.ever_worked || probe->goal != WL_GOAL_MEASURE)
        return wl_lose_editor(probe, "erasing had no effect", now_ns);
    return wl_give_up(probe,
                      "the editor shows letters but does not erase them; set `erase` in a profile, "
                      "or use --profile raw for a device that only echoes",
                      now_ns);
}

static int64_t send_fence(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_eraser *eraser = &probe->eraser;
    const uint8_t letter = wl_letters_spare(probe, eraser->fence_count);
    const size_t most = probe->goal == WL_GOAL_STOP ? 2 : WL_COUNT(eraser->fences);
    if (eraser->fence_count >= most || letter == 0 ||
        eraser->fence_count >= wl_row_room(&probe->row))
        return wl_lose_editor(probe, "neither erases nor letters had any effect", now_ns);
    eraser->fences[eraser->fence_count++] = letter;
    wl_send(probe, &letter, 1);
    return wl_go(probe, fence_stage, now_ns);
}

/* Whether the screen shows `len` of the text and then the last fence, perhaps after earlier ones.
 * If so, they are the row now. */
static bool take_fences_at(struct wl_probe *probe, size_t len)
{
    const struct wl_eraser *eraser = &probe->eraser;
    struct wl_row row = probe->row;
    row.len = len;
    for (size_t i = 0; i < eraser->fence_count; i++)
        if (wl_row_cell(&row, row.len) == eraser->fences[i])
            row.text[row.len++] = eraser->fences[i];
    const bool shown = row.len > len &&
                       row.text[row.len - 1] == eraser->fences[eraser->fence_count - 1] &&
                       wl_screen_shows(probe->screen, row.at, row.text, row.len);
    if (shown)
        probe->row = row;
    return shown;
}

static int64_t fence_stage(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_eraser *eraser = &probe->eraser;
    const size_t old_len = probe->row.len;
    if (probe->intake.looked_ns == now_ns)
        follow_row(probe);
    for (size_t len = eraser->expected_len; len <= old_len && probe->intake.looked_ns == now_ns;
         len++) {
        if (!take_fences_at(probe, len))
            continue;
        if (len == eraser->expected_len)
            wl_schedule_waited(probe, now_ns - eraser->progress_ns);
        else
            eraser->batch = 1;
        note_length(eraser, probe->row.len);
        eraser->misses++;
        return eraser->misses < MISSES_MAX ? send_batch(probe, now_ns)
                                           : stop_erasing(probe, now_ns);
    }
    const int64_t timeout_ns = probe->stage_ns + wl_patience_ns(probe);
    return now_ns < timeout_ns ? timeout_ns : send_fence(probe, now_ns);
}

static int64_t erase_stage(struct wl_probe *probe, int64_t now_ns)
{
    struct wl_eraser *eraser = &probe->eraser;
    struct wl_row *row = &probe->row;
    const int64_t timeout_ns = eraser->progress_ns + wl_patience_ns(probe);
    if (now_ns < timeout_ns && probe->intake.looked_ns != now_ns &&
        wl_intake_due_ns(&probe->intake) != WL_NEVER)
        return timeout_ns;

    follow_row(probe);
    const size_t shown_len = wl_row_shown_len(row);
    const int64_t quiet_ns = wl_quiet_at_ns(probe, probe->stage_ns, probe->config->quiet_ns);
    /* Less than expected may be a repaint in progress, so it only counts once the line is quiet. */
    const bool overshot = shown_len < eraser->expected_len;
    if (overshot && now_ns < wl_min_ns(quiet_ns, timeout_ns))
        return wl_min_ns(quiet_ns, timeout_ns);
    const bool plausible = !overshot || (row->has_strangers && shown_len >= row->marker_len);
    if (shown_len < row->len && plausible) {
        wl_schedule_waited(probe, now_ns - eraser->progress_ns);
        row->len = shown_len;
        eraser->progress_ns = now_ns;
        note_length(eraser, shown_len);
        eraser->ever_worked = true;
        return shown_len <= eraser->expected_len ? send_batch(probe, now_ns) : WL_AGAIN;
    }
    if (now_ns < timeout_ns)
        return timeout_ns;
    if (overshot)
        return wl_lose_row(probe, now_ns);
    eraser->fence_count = 0;
    return send_fence(probe, now_ns);
}

int64_t wl_erase_start(struct wl_probe *probe, size_t target_len, wl_stage_fn *after,
                       int64_t now_ns)
{
    struct wl_eraser *eraser = &probe->eraser;
    wl_hear(probe, now_ns, true);
    probe->after = after;
    probe->typist.in_step = false;
    eraser->target_len = target_len;
    eraser->least_len = probe->row.len;
    eraser->misses = 0;
    if (eraser->batch == 0)
        eraser->batch = BATCH_MAX;
    const bool quiet = now_ns >= wl_quiet_at_ns(probe, 0, probe->config->quiet_ns);
    if (!wl_row_find(&probe->row) && quiet)
        return wl_lose_row(probe, now_ns);
    return send_batch(probe, now_ns);
}
