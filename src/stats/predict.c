/* Takes each key's wait for a frame and its time on the wire out, and puts the new ones in. */
#include "wirelag/stats/predict.h"

#include <math.h>
#include <string.h>

#include "order.h"
#include "pacing.h"
#include "wirelag/base/line.h"

#define DOUBT_MAX 0.1         /* of the predicted median */
#define DOUBTED_QUANTILE 0.75 /* a busy host puts a pause into some responses */
#define UNEVENNESS_MAX 0.14
#define GOLDEN_RATIO 0.6180339887498949

static bool parse_setting(char *name, struct wl_what_if *what_if)
{
    char *value = strchr(name, '=');
    if (value == NULL)
        return false;
    *value++ = '\0';
    uint64_t baud = 0;
    if (strcmp(name, "baud") == 0 && what_if->baud == 0) {
        const bool valid = wl_parse_u64(value, &baud) && baud >= WL_BAUD_MIN && baud <= WL_BAUD_MAX;
        what_if->baud = (uint32_t)baud;
        return valid;
    }
    if ((strcmp(name, "fps") != 0 && strcmp(name, "cap") != 0) || what_if->fps != 0)
        return false;
    what_if->fps = INFINITY;
    return strcmp(value, "off") == 0 ||
           (wl_parse_double(value, &what_if->fps) && what_if->fps >= 1 && what_if->fps <= 1000);
}

enum wl_status wl_what_if_parse(const char *text, struct wl_what_if *what_if, struct wl_error *err)
{
    char copy[64];
    wl_text_copy(copy, sizeof copy, text);
    *what_if = (struct wl_what_if){0};
    bool valid = strlen(text) < sizeof copy;
    for (char *rest = copy; valid && rest != NULL;)
        valid = parse_setting(strsep(&rest, ","), what_if);
    return valid ? WL_OK
                 : wl_fail(err, WL_ERR_USAGE,
                           "cannot predict for '%.64s': give fps=N (1 to 1000, or off), baud=N (%d "
                           "to %d), or both with a comma",
                           text, WL_BAUD_MIN, WL_BAUD_MAX);
}

static const char *refusal_of(const struct wl_summary *summary, size_t keys,
                              struct wl_what_if what_if)
{
    const struct wl_pacing *pacing = &summary->pacing;
    if (keys == 0)
        return "it takes keys that are sent and answered one at a time, as under --workload edit";
    if (what_if.baud != 0 && !summary->split.found)
        return "the session does not show what time the wire takes";
    if (!wl_pacing_is_known(pacing) && what_if.fps != 0)
        return "it is not known how the firmware paces its frames; more keys may show it";
    if (pacing->kind == WL_PACING_NONE && isfinite(what_if.fps) && what_if.fps != 0)
        return "the firmware has no cap, and the times would depend on the kind that it got";
    if (pacing->unevenness > UNEVENNESS_MAX && what_if.fps > WL_S / pacing->period_ns)
        return "the board's work is uneven, and the waits for a frame hide by how much";
    /* How long a throttle holds a key back follows from the probe's pauses, which would change. */
    const double longest_ns = fmax(pacing->period_ns, what_if.fps != 0 ? WL_S / what_if.fps : 0);
    if (pacing->kind == WL_PACING_THROTTLE && longest_ns > pacing->harmless_ns)
        return "keys came fast enough for a throttle to hold them back; use a longer --quiet";
    return NULL;
}

/* How far off the work may be that is left when the wait is taken out: by the gaps between the
 * keys' phases, and by longer work that the band of waits hides except at its top. */
static double doubt_about_work_ns(const struct wl_summary *summary, const struct wl_picks *picks,
                                  double top_ns)
{
    const struct wl_quantile *median = &summary->figures[WL_FIGURE_RTT].median;
    int64_t rtts_ns[WL_LATTICE_MAX] = {0};
    for (size_t i = 0; i < picks->count; i++)
        if ((double)picks->figures_ns[WL_FIGURE_RTT][i] < top_ns + summary->pacing.period_ns)
            rtts_ns[i] = picks->figures_ns[WL_FIGURE_RTT][i];
    return fmax((median->high_ns - median->low_ns) / 3.3,
                (wl_quantile_of(rtts_ns, picks->count, 0.997) - top_ns) / 2);
}

/* A response that outlasts its bytes has pauses, which another rate may hide or lay bare. Returns
 * the change in the figure, and sets by how much it may be off. */
static double wire_change_ns(const struct wl_sample *key, enum wl_figure figure, uint32_t baud,
                             double *doubt_ns)
{
    const double byte_ns = wl_sample_wire_ns(key, 1);
    if (baud == 0 || byte_ns == 0)
        return 0;
    const double gain = (double)key->baud / baud - 1;
    const double length_ns = (double)wl_sample_figure_ns(key, figure) - (double)key->rtt_ns;
    const double busy_ns = fmin(length_ns, byte_ns * fmax((double)key->bytes - 1, 0));
    *doubt_ns = fmin(length_ns - busy_ns, fabs(gain) * busy_ns);
    return gain * (busy_ns + byte_ns * (fmax(key->sent_bytes, 1) + 1));
}

struct wl_prediction wl_group_predict(const struct wl_group *group, struct wl_what_if what_if)
{
    const struct wl_summary *summary = wl_group_summary(group, WL_WHOLE);
    struct wl_picks picks = {0};
    if (group != NULL)
        wl_pick_keys(group, 0, summary, &picks);
    struct wl_prediction prediction = {.refusal = refusal_of(summary, picks.count, what_if)};
    const struct wl_quantile *rtt = &summary->figures[WL_FIGURE_RTT].median;
    const bool waits = wl_pacing_has_phase(&summary->pacing);
    const double period_ns = waits ? summary->pacing.period_ns : 0;
    const double new_period_ns = waits && what_if.fps != 0 ? WL_S / what_if.fps : period_ns;
    const double work_ns = rtt->ns + rtt->shift_ns - period_ns / 2;
    for (enum wl_figure figure = 0; figure < WL_FIGURE_COUNT && prediction.refusal == NULL;
         figure++) {
        int64_t times_ns[WL_LATTICE_MAX];
        int64_t doubts_ns[WL_LATTICE_MAX];
        size_t count = 0;
        for (size_t i = 0; i < picks.count; i++) {
            const struct wl_sample key =
                wl_model_sample(wl_group_model(group), picks.indexes[i]).sample;
            if (picks.figures_ns[figure][i] == WL_NO_TIME)
                continue;
            if (what_if.baud > key.baud)
                prediction.assumption = "the slower line hides no pause inside a response";
            const double wait_ns = fmin((double)key.rtt_ns - work_ns, period_ns);
            const double new_wait_ns = new_period_ns * fmod((double)i * GOLDEN_RATIO + 0.5, 1);
            double doubt_ns = 0;
            const double ns = (double)picks.figures_ns[figure][i] +
                              (waits ? new_wait_ns - wait_ns : 0) +
                              wire_change_ns(&key, figure, what_if.baud, &doubt_ns);
            doubts_ns[count] = llround(fmin(doubt_ns, 1e18));
            times_ns[count++] = llround(fmin(ns, 1e18));
        }
        if (count == 0)
            continue;
        const double median_ns = wl_quantile_of(times_ns, count, 0.5);
        prediction.figures[figure].median_ns = median_ns;
        prediction.figures[figure].p95_ns = wl_quantile_of(times_ns, count, 0.95);
        if (wl_quantile_of(doubts_ns, count, DOUBTED_QUANTILE) > DOUBT_MAX * median_ns)
            prediction.refusal =
                "responses have pauses in them, which another rate may hide or not";
        else if (waits && what_if.fps != 0 &&
                 doubt_about_work_ns(summary, &picks, work_ns + period_ns) > DOUBT_MAX * median_ns)
            prediction.refusal = "the board's work is not known closely enough; more keys or a "
                                 "higher cap would show it";
    }
    return prediction;
}
