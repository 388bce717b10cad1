#include "find_limit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "wirelag/model.h"
#include "wirelag/text.h"

enum { FIRST_HZ = 16, SLOWEST_HZ = 2, FASTEST_HZ = 2048 };

double wl_limit_next_hz(const struct wl_limit_search *search)
{
    if (search->failed_hz == 0) {
        const double next_hz = search->passed_hz == 0 ? FIRST_HZ : 2 * search->passed_hz;
        return next_hz <= FASTEST_HZ ? next_hz : 0;
    }
    if (search->passed_hz == 0)
        return search->failed_hz > SLOWEST_HZ ? search->failed_hz / 2 : 0;
    const double middle_hz = round(sqrt(search->passed_hz * search->failed_hz));
    const bool between = middle_hz > search->passed_hz && middle_hz < search->failed_hz;
    return between && search->failed_hz > 1.1 * search->passed_hz ? middle_hz : 0;
}

/* Writes why a rate fails, or nothing if it passes. The visible time is the one that every key has,
 * and rtt is never longer. */
static void judge(const struct wl_model *model, const struct wl_block *block, char *why,
                  size_t size)
{
    const size_t segment = wl_model_find_segment(model, block->label);
    const struct wl_summary *summary =
        wl_group_summary(wl_model_group(model, segment, block->workload), WL_WHOLE);
    const uint64_t *status = summary->counts.status;
    const uint64_t missing =
        status[WL_OUTCOME_LOST] + status[WL_OUTCOME_WRONG] + status[WL_OUTCOME_UNKNOWN];
    const struct wl_stats *visible = &summary->figures[WL_FIGURE_VISIBLE];
    char time[WL_TIME_TEXT_SIZE];
    why[0] = '\0';
    if (missing > 0)
        snprintf(why, size, "%" PRIu64 " of %" PRIu64 " keys did not arrive intact", missing,
                 summary->counts.sent);
    else if (visible->count * 2 < summary->counts.sent || visible->count == 0)
        snprintf(why, size, "too few keys could be timed");
    else if (visible->p95.ns > (double)wl_model_budget_ns(model))
        snprintf(why, size, "visible p95 was %s", wl_time_text(visible->p95.ns, time));
}

static void describe(const struct wl_limit_search *search, bool complete, const char *why,
                     int64_t budget_ns, char *out, size_t size)
{
    char budget[WL_TIME_TEXT_SIZE];
    wl_time_text((double)budget_ns, budget);
    if (search->passed_hz == 0)
        snprintf(out, size, "No rate that was tried loses nothing with visible p95 under %s.",
                 budget);
    else
        snprintf(out, size,
                 "Limit: %s%g keys a second, with nothing lost and visible p95 under %s.",
                 search->failed_hz == 0 || !complete ? "at least " : "", search->passed_hz, budget);
    if (search->failed_hz != 0)
        wl_text_append(out, size, "\nAt %g, %s.", search->failed_hz, why);
}

enum wl_status wl_find_limit(struct wl_headless *run, struct wl_block block, struct wl_error *err)
{
    const struct wl_model *model = wl_rig_model(run->rig);
    struct wl_limit_search search = {0};
    enum wl_status status = WL_OK;
    char last_why[128] = "";
    while ((block.rate_hz = wl_limit_next_hz(&search)) > 0) {
        snprintf(block.label, sizeof block.label, "rate=%g", block.rate_hz);
        status = wl_headless_measure(run, &block, err);
        if (status != WL_OK || !wl_headless_going(run))
            break;
        char why[sizeof last_why];
        judge(model, &block, why, sizeof why);
        wl_headless_say(run, "%g keys a second: %s", block.rate_hz,
                        why[0] == '\0' ? "passes" : why);
        *(why[0] == '\0' ? &search.passed_hz : &search.failed_hz) = block.rate_hz;
        if (why[0] != '\0')
            wl_text_copy(last_why, sizeof last_why, why);
    }

    const bool complete = block.rate_hz == 0;
    char sentence[320];
    describe(&search, complete, last_why, wl_model_budget_ns(model), sentence, sizeof sentence);
    json_t *limit = json_pack("{s:b, s:f}", "complete", complete, "budget_us",
                              (double)wl_model_budget_ns(model) / (double)WL_US);
    if (search.passed_hz != 0)
        json_object_set_new(limit, "keys_per_second", json_real(search.passed_hz));
    if (search.failed_hz != 0)
        json_object_set_new(limit, "fails_at", json_real(search.failed_hz));
    const struct wl_headless_ending ending = {status, true, sentence,
                                              json_pack("{s:o}", "limit", limit)};
    return wl_headless_finish(run, ending, err);
}
