#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "wirelag/base/phrase.h"
#include "wirelag/base/text.h"
#include "wirelag/model/model.h"
#include "wirelag/report/report.h"
#include "wirelag/run/headless.h"
#include "wirelag/stats/summary.h"

#define FIRST_HZ 16
#define SLOWEST_HZ 2
#define FASTEST_HZ 2048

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

enum finding { PASSES, FAILS, UNDECIDED };

/* The visible time is the one that every key has, and rtt is never longer. Keys that an outage or
 * the host left unknown say nothing about the rate; otherwise the board fell over under it. */
static enum finding judge(const struct wl_model *model, const struct wl_block *block, bool outage,
                          struct wl_phrase *why)
{
    const size_t segment = wl_model_find_segment(model, block->label);
    const struct wl_summary *summary =
        wl_group_summary(wl_model_group(model, segment, block->workload), WL_WHOLE);
    const uint64_t *status = summary->counts.status;
    const uint64_t missing =
        status[WL_OUTCOME_LOST] + status[WL_OUTCOME_WRONG] +
        (outage ? 0 : status[WL_OUTCOME_UNKNOWN] - summary->counts.host_delayed);
    const struct wl_stats *visible = &summary->figures[WL_FIGURE_VISIBLE];
    if (missing > 0) {
        *why = wl_phrase("%" PRIu64 " of %" PRIu64 " keys did not arrive intact", missing,
                         summary->counts.sent);
        return FAILS;
    }
    if (visible->count * 2 < summary->counts.sent || visible->count == 0) {
        *why = wl_phrase("too few keys could be timed to judge it");
        return UNDECIDED;
    }
    *why = wl_phrase("visible p95 was %s", wl_time_phrase(visible->p95.ns).text);
    return visible->p95.ns > (double)wl_model_budget_ns(model) ? FAILS : PASSES;
}

/* As rows of the session, so that a report of its file has the result too. */
static void record(struct wl_run *run, const struct wl_limit_search *search, bool complete,
                   const char *why)
{
    const struct wl_phrase budget = wl_time_phrase((double)wl_model_budget_ns(wl_run_model(run)));
    struct wl_phrase text = {""};
    if (search->passed_hz != 0)
        wl_phrase_add(&text,
                      "Limit: %s%g keys a second for %" PRIu64
                      " keys, with nothing lost and visible p95 under %s. ",
                      search->failed_hz == 0 || !complete ? "at least " : "", search->passed_hz,
                      wl_run_status(run)->block.samples, budget.text);
    else if (search->failed_hz != 0)
        wl_phrase_add(&text, "No rate that was tried loses nothing with visible p95 under %s. ",
                      budget.text);
    if (search->failed_hz != 0)
        wl_phrase_add(&text, "At %g, %s. ", search->failed_hz, why);
    if (!complete)
        wl_phrase_add(&text, "The search for the limit did not finish. ");

    wl_run_say(run, WL_EVENT_META, WL_META_LIMIT, "%.*s", (int)strlen(text.text) - 1, text.text);
    wl_run_say(run, WL_EVENT_META, WL_META_LIMIT_COMPLETE, "%s", complete ? "yes" : "no");
    if (search->passed_hz != 0)
        wl_run_say(run, WL_EVENT_META, WL_META_LIMIT_PASSED, "%g", search->passed_hz);
    if (search->failed_hz != 0)
        wl_run_say(run, WL_EVENT_META, WL_META_LIMIT_FAILED, "%g", search->failed_hz);
}

static struct wl_phrase paste_words(const struct wl_model *model)
{
    const char *bytes = wl_model_meta(model, WL_META_PASTE_BYTES);
    const char *gap = wl_model_meta(model, WL_META_PASTE_GAP);
    bool loses = false;
    double gap_us = 0;
    if (bytes == NULL)
        return wl_phrase("The search for the limit did not finish.");
    wl_parse_bool(wl_model_meta(model, WL_META_PASTE_LOSES), &loses);
    if (!loses)
        return wl_phrase("Limit: a paste of at least %s bytes arrives whole.", bytes);
    if (gap == NULL || !wl_parse_double(gap, &gap_us))
        return wl_phrase("Limit: a paste of %s bytes arrives whole. No gap between bytes that was "
                         "tried saves a longer one.",
                         bytes);
    return wl_phrase(
        "Limit: a paste of %s bytes arrives whole, and a longer one with %s between its bytes.",
        bytes, wl_time_phrase(gap_us * WL_US).text);
}

/* Ordinary pastes come first, for the figures and the findings. */
static enum wl_status find_paste_limit(struct wl_headless *headless, struct wl_block block,
                                       struct wl_error *err)
{
    const struct wl_model *model = wl_run_model(headless->run);
    enum wl_status status = wl_headless_measure(headless, &block, err);
    block.finds_paste_limit = true;
    if (status == WL_OK && wl_headless_going(headless))
        status = wl_headless_measure(headless, &block, err);
    wl_run_say(headless->run, WL_EVENT_META, WL_META_LIMIT, "%s", paste_words(model).text);
    wl_run_say(headless->run, WL_EVENT_META, WL_META_LIMIT_COMPLETE, "%s",
               wl_model_meta(model, WL_META_PASTE_BYTES) != NULL ? "yes" : "no");
    return wl_headless_finish(headless, status, false, err);
}

enum wl_status wl_find_limit(struct wl_headless *headless, struct wl_block block,
                             struct wl_error *err)
{
    if (block.workload == WL_WORKLOAD_PASTE)
        return find_paste_limit(headless, block, err);
    const struct wl_model *model = wl_run_model(headless->run);
    struct wl_limit_search search = {0};
    enum wl_status status = WL_OK;
    struct wl_phrase last_why = {""};
    while ((block.rate_hz = wl_limit_next_hz(&search)) > 0) {
        const uint64_t outages = wl_model_link(model)->outages;
        snprintf(block.label, sizeof block.label, "rate=%g", block.rate_hz);
        wl_run_say(headless->run, WL_EVENT_META, WL_META_SEGMENT_RATE, "%g", block.rate_hz);
        status = wl_headless_measure(headless, &block, err);
        if (status != WL_OK || !wl_headless_going(headless))
            break;
        struct wl_phrase why;
        const enum finding finding =
            judge(model, &block, wl_model_link(model)->outages > outages, &why);
        wl_say("%g keys a second: %s", block.rate_hz, finding == PASSES ? "passes" : why.text);
        if (finding == UNDECIDED)
            break;
        *(finding == PASSES ? &search.passed_hz : &search.failed_hz) = block.rate_hz;
        if (finding == FAILS)
            last_why = why;
    }
    record(headless->run, &search, block.rate_hz == 0, last_why.text);
    return wl_headless_finish(headless, status, true, err);
}
