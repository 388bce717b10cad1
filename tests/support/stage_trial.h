/* Runs output through the stage-string cutter and parser, for the property tests and the fuzzer. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "receive/stage_strings.h"
#include "wirelag/base/phrase.h"
#include "wirelag/model/responses.h"

enum { STAGE_TRIAL_BYTES = 8192 };

struct stage_trial {
    char rest[STAGE_TRIAL_BYTES + 1]; /* the output without its strings */
    size_t rest_len;
    char found[STAGE_TRIAL_BYTES + 1]; /* each string's text, and a line break */
};

static inline void stage_trial_deliver(void *context, const struct wl_span *span)
{
    struct stage_trial *trial = context;
    memcpy(trial->rest + trial->rest_len, span->bytes, span->len);
    trial->rest_len += span->len;
}

/* Aborts if the parser gives anything past its limits, or a name that is not plain text. */
static inline void stage_trial_found(void *context, const char *text)
{
    struct stage_trial *trial = context;
    const struct wl_stages stages = wl_stages_parse(text);
    for (size_t i = 0; i < stages.count; i++) {
        const char *name = wl_stage_name(stages.items[i].id);
        char shown[WL_STAGE_NAME_MAX + 1];
        if (i >= WL_STAGES_MAX || stages.items[i].us > 60000000 || strstr(text, name) == NULL ||
            *name == '\0' ||
            strcmp(wl_text_printable(shown, sizeof shown, name, strlen(name)), name) != 0)
            abort();
    }
    wl_text_append(trial->found, sizeof trial->found, "%s\n", text);
}

/* Feeds reads of `step` bytes, all at one time. */
static inline void stage_trial_run(struct stage_trial *trial, const void *bytes, size_t len,
                                   size_t step)
{
    struct wl_stage_cutter cutter = {.sink = {stage_trial_deliver, stage_trial_found, trial}};
    *trial = (struct stage_trial){0};
    for (size_t at = 0; at < len; at += step)
        wl_cut_stages(&cutter, &(struct wl_span){(const uint8_t *)bytes + at,
                                                 step < len - at ? step : len - at,
                                                 .source = WL_FROM_EDITOR});
}
