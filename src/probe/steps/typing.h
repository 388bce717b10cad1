/* Waits for the letters that are on their way, until they have shown and the response is over. One
 * that has not shown in time stays awaited, and a later letter tells what became of it. */
#pragma once

#include "steps/recovery.h"

/* Starts zeroed, and is used for all of a workload's letters. */
struct wl_typing {
    bool is_recovering;
    struct wl_recovery recovery;
    unsigned silences; /* times in a row that the last letter has not shown */
    bool went_well;    /* once it is done: the last letter showed in time, with nothing amiss */
};

struct wl_step wl_await_letters(struct wl_typing *typing, const struct wl_context *cx);

/* Done once the screen shows the scratch text and no more, and no key is awaited. */
struct wl_step wl_clear_up(struct wl_typing *typing, const struct wl_context *cx);

/* Whether letters that do not wait for each other should stop. */
bool wl_typing_went_wrong(const struct wl_context *cx);
