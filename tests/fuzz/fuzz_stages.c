/* Any bytes, by themselves and as the inside of a stage string: the reads' sizes make no
 * difference, and no more comes out than went in. */
#include "support/stage_trial.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len);

static void try(const void *bytes, size_t len)
{
    static struct stage_trial whole;
    static struct stage_trial split;
    stage_trial_run(&whole, bytes, len, STAGE_TRIAL_BYTES);
    stage_trial_run(&split, bytes, len, 1 + len % 7);
    if (whole.rest_len > len || whole.rest_len != split.rest_len ||
        memcmp(whole.rest, split.rest, whole.rest_len) != 0 ||
        strcmp(whole.found, split.found) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len)
{
    char string[STAGE_TRIAL_BYTES];
    if (len > STAGE_TRIAL_BYTES / 2)
        return 0;
    try(bytes, len);
    const char *end = stpcpy(mempcpy(stpcpy(string, WL_STAGES_OPENING), bytes, len), "\033\\");
    try(string, (size_t)(end - string));
    return 0;
}
